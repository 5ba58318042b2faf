"""Getting a spec from a file or an address. Nothing that it refers to is fetched."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dejaqa.api.client import HostGuard
from dejaqa.api.loop import wait_for
from dejaqa.api.sender import Sender
from dejaqa.api.variables import ABSOLUTE
from dejaqa.compare.response import bare_type
from dejaqa.errors import CallError, UsageError
from dejaqa.importers.documents import Table, is_on, read_document, table, tables, text
from dejaqa.importers.draft import Draft
from dejaqa.importers.fetching import MOST_MB, fetch
from dejaqa.importers.formats.openapi.reading import media_of, operations_in
from dejaqa.importers.formats.openapi.refs import Refs
from dejaqa.operations import Operation
from dejaqa.spec.graphql_schema import introspection, is_endpoint, queries_of, schema_in
from dejaqa.suite.text import read_text


def _server_path(server: Table) -> str:
    url = text(server.get("url"))
    for name, variable in table(server.get("variables")).items():
        url = url.replace(f"{{{name}}}", text(table(variable).get("default")))
    return re.sub(r"^([^/]*//)?[^/]*", "", url).rstrip("/")


def _begins_any(prefix: str, paths: Iterable[str]) -> bool:
    return any(path.startswith(f"{prefix}/") for path in paths)


def refs_of(document: Table, source: Path | str) -> Refs:
    place = source if isinstance(source, Path) else Path("spec")
    return Refs(document, Draft(place, place), reads_files=place is source)


def spec_text(file: Path) -> str:
    if file.is_file() and file.stat().st_size > MOST_MB * 2**20:
        raise UsageError(f"{file} is larger than {MOST_MB} MB. Name a part of the spec.")
    return read_text(file)


class Spec:
    def __init__(self, content: str, source: Path | str) -> None:
        """`source` is a file, or how an address may be shown."""
        schema = schema_in(content, str(source))
        self._queries = queries_of(schema) if schema else []
        is_other = schema or content.lstrip().startswith("<")
        self.document = document = {} if is_other else table(read_document(content, Path(source)))
        version = text(document.get("openapi", document.get("swagger")))
        if not schema and is_endpoint(str(source)):
            raise UsageError(f"{source} did not give its GraphQL schema. Name the schema's file.")
        if not (schema or version.startswith(("2", "3"))):
            raise UsageError(
                f"{source} is no OpenAPI 3 or Swagger 2 document, and no GraphQL schema. "
                "Name the spec's JSON or YAML, and not a page that shows it."
            )
        self.is_swagger = version.startswith("2")
        self.marks_fields = "deprecated" in content
        self.source, self.refs = source, refs_of(document, source)
        self._written = {
            (method, path): (item, operation)
            for method, path, item, operation in operations_in(document, self.refs)
        }
        if not (schema or self._written):
            raise UsageError(f'{source} has no operations under "paths". Name the whole spec.')

    @cached_property
    def operations(self) -> list[Operation]:
        found = list(self._queries)
        for (method, path), (_, written) in self._written.items():
            classes = {code[:1] for code in table(written.get("responses"))}
            redirects = "3" in classes and "2" not in classes
            found.append(Operation(method, path, is_on(written.get("deprecated")), redirects))
        return found

    @cached_property
    def stated_prefixes(self) -> list[str]:
        holders = [self.document, *(part for pair in self._written.values() for part in pair)]
        paths = [_server_path(s) for holder in holders for s in tables(holder.get("servers"))]
        return list(filter(None, [*paths, text(self.document.get("basePath")).rstrip("/")]))

    @cached_property
    def prefixes(self) -> list[str]:
        """Where its paths may start. Many specs leave that out."""
        folder = "" if isinstance(self.source, Path) else urlsplit(self.source).path
        starts = [path for _, path in self._written]
        likely = (p for p in (folder.rpartition("/")[0], "/api") if not _begins_any(p, starts))
        return list(dict.fromkeys(filter(None, [*self.stated_prefixes, *likely])))

    def responses(self, operation: Operation) -> Table:
        """By status, such as 200, 2XX or DEFAULT."""
        listed = table(self._written[operation.method, operation.path][1].get("responses"))
        return {code.upper(): response for code, response in listed.items()}

    def contents(self, response: Any) -> dict[str, Any]:
        """The schema for each media type of a response."""
        response = self.refs.resolved(response)
        if self.is_swagger:
            return {"*/*": response["schema"]} if "schema" in response else {}
        return {
            bare_type(kind): media.get("schema")
            for kind, media in media_of(response, self.refs).items()
        }


def read_spec(named: Path | str, sender: Sender, guard: HostGuard | None, seconds: float) -> Spec:
    """A text is a URL, or a path that follows base_url."""
    if isinstance(named, Path):
        return Spec(spec_text(named), named)
    shown = sender.redactor.url(named)
    asking = introspection(named) if is_endpoint(named) else {"path": named}
    try:
        return Spec(wait_for(fetch(asking, sender, guard, seconds)).text, shown)
    except CallError as error:
        said = sender.redactor.text(str(error))
        raise CallError(f"the spec at {shown} could not be fetched: {said}") from None


def stated_spec(written: str, folder: Path) -> Path | str:
    """What the suite's key means."""
    return written if written.startswith("/") or ABSOLUTE.match(written) else folder / written
