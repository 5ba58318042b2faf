"""Finding a service's OpenAPI document, and where its paths start."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from dejaqa.compare.values import plain
from dejaqa.discovery.harm import reason_to_leave
from dejaqa.discovery.operations import PARAMETER, Api
from dejaqa.discovery.session import Reply, Session
from dejaqa.errors import CallError, UsageError
from dejaqa.importers.documents import Table, read_document, table, tables, text
from dejaqa.importers.draft import Draft
from dejaqa.importers.openapi_refs import Refs
from dejaqa.suite.templates import literal
from dejaqa.suite.text import read_text

_USUAL = """/openapi.json /openapi.yaml /swagger.json /swagger.yaml /api/openapi.json /api/schema/
/schema/ /v3/api-docs /v2/api-docs /swagger/v1/swagger.json /swagger.v1.json /api-json /docs-json
/api-docs /api-docs.json /api/swagger.json /api/v1/openapi.json /api/v1/swagger.json /api/v1/schema/
/api/openapi.yaml /openapi /openapi/v1.json /q/openapi /apispec_1.json /docs/openapi.json /docs/json
/swagger/doc.json /documentation/json /swagger/?format=openapi /docs/api/schema/"""
_MOST_MB = 32


def find_spec(session: Session, named: str | None, auth: Table | None) -> tuple[Api, str] | None:
    """The spec, and its address or file. `auth` is tried where the address asks for a login."""
    if named and "://" not in named:
        path = Path(named)
        if path.is_file() and path.stat().st_size > _MOST_MB * 2**20:
            raise UsageError(f"{named} is larger than {_MOST_MB} MB. Pass a part of the spec.")
        return _read(read_text(path), named, is_local=True), named
    base = session.settings["base_url"]
    if named and not named.startswith(f"{base}/"):
        # The service's credentials are not for this address.
        origin = "://".join(urlsplit(named)[:2])
        apart = Session({"base_url": origin}, session.output, session.progress)
        try:
            return _fetched(apart.call({"url": literal(named)}), named), named
        finally:
            apart.close()
    broken = None
    for address in [named.removeprefix(base)] if named else _USUAL.split():
        session.checkpoint()
        reply = session.call({"path": literal(address)})
        if reply.status in (401, 403) and auth:
            reply = session.call({"path": literal(address), "auth": auth})
        if not reply.status:
            raise CallError(f"{base}{address}: {reply.said}")
        start = reply.response.text if reply.response and reply.ok else "<"
        if named or (start.lstrip()[:1] != "<" and re.search(r"(openapi|swagger)\W?\s*:", start)):
            try:
                return _fetched(reply, base + address), address
            except UsageError as error:
                broken = broken or error
    if broken:
        raise broken
    return None


def _fetched(reply: Reply, url: str) -> Api:
    if not (reply.ok and reply.response):
        raise UsageError(f"{url} gave no spec: {reply.said[:80]}. Pass it as a file with --spec.")
    return _read(reply.response.text, url, is_local=False)


def _read(content: str, source: str, is_local: bool) -> Api:
    path = Path(source if is_local else urlsplit(source).path.strip("/") or "spec")
    document = table(plain(read_document(content, path)))
    if not text(document.get("openapi", document.get("swagger"))).startswith(("2", "3")):
        raise UsageError(f"{source} is no OpenAPI 2 or 3 document. Pass one with --spec.")
    api = Api(document, Refs(document, Draft(path, path), reads_files=is_local))
    if not api.operations:
        raise UsageError(f'{source} has no operation under "paths". Pass another with --spec.')
    return api


def find_prefix(session: Session, api: Api, address: str) -> str:
    """Only the path of a spec's server counts, and only if the service answers there."""
    server = next(iter(tables(api.document.get("servers"))), {})
    url = PARAMETER.sub(
        lambda found: text(table(table(server.get("variables")).get(found[1])).get("default")),
        text(server.get("url", api.document.get("basePath"))),
    )
    stated = ""
    with suppress(ValueError):
        stated = urlsplit(url).path.strip("./")
    folder = address.rpartition("/")[0] if address.startswith("/") else ""
    is_in_base = session.settings["base_url"].endswith(f"/{stated}")
    usual = "" if is_in_base or not stated else f"/{stated}"
    choices = list(dict.fromkeys([usual, "", folder, "/api"]))
    reads = [op for op in api.operations if op.method == "GET" and not op.home]
    reads = [op for op in reads if not reason_to_leave(op)][:3]
    for prefix in choices:
        for op in reads:
            reply = session.call({"path": prefix + op.path})
            if reply.status != 404 and "html" not in reply.headers.get("content-type", ""):
                return prefix
    return choices[0]
