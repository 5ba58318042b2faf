"""Finding a service's OpenAPI document, and where its paths start."""

from __future__ import annotations

import os
import re
from itertools import product
from pathlib import Path

from dejaqa.compare.values import plain
from dejaqa.discovery.harm import plain_reads
from dejaqa.discovery.operations import Api
from dejaqa.discovery.session import Session
from dejaqa.errors import CallError, UsageError
from dejaqa.importers.documents import Table, table
from dejaqa.spec.reading import Spec, read_spec, refs_of
from dejaqa.suite.templates import literal

_OPENAPI = re.compile(r"(openapi|swagger)\W?\s*:")
_USUAL = """/openapi.json /openapi.yaml /swagger.json /swagger.yaml /api/openapi.json /api/schema/
/schema/ /v3/api-docs /v2/api-docs /swagger/v1/swagger.json /swagger.v1.json /api-json /docs-json
/api-docs /api-docs.json /api/swagger.json /api/v1/openapi.json /api/v1/swagger.json /api/v1/schema/
/api/openapi.yaml /openapi /openapi/v1.json /q/openapi /apispec_1.json /docs/openapi.json /docs/json
/swagger/doc.json /documentation/json /swagger/?format=openapi /docs/api/schema/
/v1/openapi.json /v1/swagger.json /v1/__api__ /api-docs/v1/swagger.yaml /schema/openapi.json
/api/docs/openapi.json /api/v2/openapi.json /api/v3/openapi.json /docs/api.json"""
_SECONDS = 30


def find_spec(session: Session, named: str | None, auth: Table | None) -> tuple[Spec, str] | None:
    """The spec, and what the suite calls it. `auth` is tried where an address asks for a login."""
    base = session.settings["base_url"]
    if named and "://" not in named:
        spec = read_spec(Path(named), session.sender, None, _SECONDS)
        return spec, os.path.relpath(named, session.output.parent)
    if named and not named.startswith(f"{base}/"):
        return read_spec(literal(named), session.sender, None, _SECONDS), named
    broken = None
    for address in [named.removeprefix(base)] if named else _USUAL.split():
        session.checkpoint()
        reply = session.call({"path": literal(address)})
        if reply.status in (401, 403) and auth:
            reply = session.call({"path": literal(address), "auth": auth})
        if not reply.status:
            raise CallError(f"{base}{address}: {reply.said}")
        content = reply.response.text if reply.response and reply.ok else "<"
        if named and not reply.ok:
            raise UsageError(f"{named} gave no spec: {reply.said}. Pass it as a file with --spec.")
        if named or (content.lstrip()[:1] != "<" and _OPENAPI.search(content)):
            try:
                return Spec(content, base + address), address
            except UsageError as error:
                broken = broken or error
    if broken:
        raise broken
    return None


def api_of(session: Session, spec: Spec) -> Api:
    """Only the path of a spec's server counts, and only if the service answers there."""
    document = table(plain(spec.document))
    api = Api(document, refs_of(document, spec.source))
    base, listed = session.settings["base_url"], [*spec.stated_prefixes[:1], "", *spec.prefixes]
    choices = [path for path in dict.fromkeys(listed) if not (path and base.endswith(path))]
    api.prefix = choices[0]
    for prefix, op in product(choices, plain_reads(api)[:3]):
        reply = session.call({"path": prefix + op.path})
        if reply.status != 404 and "html" not in reply.headers.get("content-type", ""):
            api.prefix = prefix
            break
    return api
