"""A spec's operations, and what their paths say about records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import unquote

from dejaqa.compare.names import entity_of, identity_rank, words
from dejaqa.importers.documents import Table, members, table, tables, text
from dejaqa.importers.formats.openapi.inputs import schema_of
from dejaqa.importers.formats.openapi.reading import (
    content_of,
    operations_in,
    parameters_of,
    security_schemes,
)
from dejaqa.importers.formats.openapi.refs import Refs
from dejaqa.importers.formats.openapi.schemas import merged
from dejaqa.importers.messages import FORM
from dejaqa.suite.request import METHODS, path_segments
from dejaqa.wording import singular

PARAMETER = re.compile(r"\{([^{}]+)\}")
Place = tuple[str, ...]
"""A path's segments, with {} for each parameter."""
CREATING = ("create", "new", "add")
_FROM_BODY = "$response.body#/"


class Link(NamedTuple):
    """Where the spec says that a parameter's value comes from."""

    source: Operation
    route: tuple[str, ...]


@dataclass(eq=False)
class Operation:
    method: str
    path: str
    parameters: list[Table]
    # The suite's key for its body, such as `json`. It is empty where there is none.
    encoding: str
    media_type: str
    body: Table
    responses: Table
    # The first word of its name or its summary, such as `create`.
    verb: str = ""
    # Whether a path just below it names a record.
    has_rows: bool = False
    links: dict[str, Link] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @cached_property
    def segments(self) -> list[str]:
        return [segment for segment in self.path.split("/") if segment]

    @cached_property
    def place(self) -> Place:
        return tuple(PARAMETER.sub("{}", segment) for segment in self.segments)

    @cached_property
    def homes(self) -> list[Place]:
        """Each start of its path that names a record, outermost first."""
        marks = ["{}" in segment for segment in self.place] + [False]
        return [self.place[: n + 1] for n in range(len(self.place)) if marks[n] > marks[n + 1]]

    @property
    def home(self) -> Place:
        return self.homes[-1] if self.homes else ()

    @property
    def tail(self) -> Place:
        return self.place[len(self.home) :]

    @cached_property
    def noun(self) -> str:
        return noun_of(self.place)

    @cached_property
    def nouns(self) -> set[str]:
        """Its own, and those of the records that it is below."""
        return {self.noun, *map(noun_of, self.homes)}

    @cached_property
    def title(self) -> str:
        """`customer contacts` for /api/customers/{id}/contacts."""
        parts = path_segments("/".join(self.place))
        named = [
            singular(part) if "{}" in after else part
            for part, after in zip(parts, [*parts[1:], ""], strict=False)
            if "{}" not in part
        ]
        return " ".join(words(" ".join(named))) or "root"

    @property
    def resource(self) -> str:
        return next((part for part in path_segments(self.path) if "{" not in part), "root")

    def inputs(self, where: str) -> dict[str, Table]:
        return {text(p.get("name")): p for p in self.parameters if p.get("in") == where}


def noun_of(place: Place) -> str:
    """What its last name is about, the same in the singular and the plural."""
    names = [s for s in place if "{}" not in s and s not in CREATING]
    # /flows/name/{} and /users/by-email/{} are other addresses of a flow and a user.
    if names[1:] and (words(names[-1])[:1] == ("by",) or identity_rank(names[-1]) in (0, 1, 2)):
        names.pop()
    return stem(names[-1] if names else "")


def stem(name: str) -> str:
    parts = [word for word in words(name) if entity_of(word)]
    return " ".join([*parts[:-1], *map(singular, parts[-1:])])


class Api:
    def __init__(self, document: Table, refs: Refs) -> None:
        self.document, self.refs = document, refs
        self.schemes = list(security_schemes(document, refs).values())
        written = [found for found in operations_in(document, refs) if found[0] in METHODS]
        self.operations = [self._operation(*found) for found in written]
        collections = {home[:-1] for op in self.operations for home in op.homes}
        # The kinds of record that have an address.
        self.nouns = {noun_of(home) for op in self.operations for home in op.homes}
        named: dict[str, Operation] = {}
        for op, (method, path, _, own) in zip(self.operations, written, strict=True):
            op.has_rows = op.place in collections
            pointer = f"#/paths/{path.replace('/', '~1')}/{method.lower()}"
            named |= {text(own.get("operationId")) or pointer: op, pointer: op}
        for op in self.operations:
            self._follow_links(op, named)
        self._by_place = {(op.method, op.place): op for op in self.operations}
        # What stands between the base URL and each path.
        self.prefix = ""

    def at(self, method: str, place: Place) -> Operation | None:
        return self._by_place.get((method, place))

    def schema(self, node: Any) -> Table:
        """With its references followed, and the first of its alternatives chosen."""
        schema = merged(node, self.refs)
        for _ in range(4):
            branches = [*tables(schema.pop("oneOf", None)), *tables(schema.pop("anyOf", None))]
            if real := [b for b in branches if b.get("type", "") not in ("null", None)]:
                schema, node = merged({"allOf": [real[0], schema]}, self.refs), real[0]
        if tag := text(table(schema.get("discriminator")).get("propertyName")):
            own = text(table(node).get("$ref")).rpartition("/")[2]
            mapping = table(schema["discriminator"].get("mapping")).items()
            value = next((k for k, ref in mapping if text(ref).rpartition("/")[2] == own), own)
            stated = self.refs.resolved(table(schema.get("properties")).get(tag))
            if value in members(stated.get("enum", stated.get("const", value))):
                schema["properties"] = table(schema.get("properties")) | {tag: {"const": value}}
        kind = next((k for k in members(schema.get("type")) if k not in ("null", None)), None)
        usual = "object" if schema.get("properties") else "array" if "items" in schema else ""
        return schema | {"type": text(kind) or usual}

    def fields(self, schema: Table) -> dict[str, Table]:
        """Those that may be sent."""
        found = {name: self.schema(node) for name, node in table(schema.get("properties")).items()}
        return {name: own for name, own in found.items() if not own.get("readOnly")}

    def _parameters(self, parameter: Table) -> Iterator[Table]:
        """An object in the query is a parameter for each of its fields."""
        said = {key: parameter[key] for key in ("description", "example") if key in parameter}
        schema = self.schema(schema_of(parameter)) | said
        place, content = parameter.get("in"), table(parameter.get("content"))
        is_spread = FORM in content if place == "querystring" else place == "query" and not content
        if not (is_spread and (fields := self.fields(schema))):
            yield parameter | {"schema": schema}
            return
        for name, own in fields.items():
            is_deep = parameter.get("style") == "deepObject"
            spelled = f"{parameter.get('name')}[{name}]" if is_deep else name
            needed = parameter.get("required") and name in members(schema.get("required"))
            yield {"in": "query", "name": spelled, "schema": own, "required": needed}

    def _follow_links(self, source: Operation, named: dict[str, Operation]) -> None:
        """A link to one operation on a record holds for all that share its address."""
        responses = map(self.refs.resolved, source.responses.values())
        listed = (table(own.get("links", own.get("x-links"))).values() for own in responses)
        for link in map(self.refs.resolved, chain.from_iterable(listed)):
            target = named.get(unquote(text(link.get("operationId", link.get("operationRef")))))
            if target is None:
                continue
            given = table(link.get("parameters")) | table(link.get("requestBody"))
            for written, value in given.items():
                name, route = written.rpartition(".")[2], text(value).strip("{}").split(_FROM_BODY)
                for op in self.operations if route[1:] else ():
                    is_shared = target.home in op.homes and name in op.inputs("path")
                    if op is target or is_shared:
                        op.links.setdefault(name, Link(source, tuple(route[1].split("/"))))

    def _operation(self, method: str, path: str, item: Table, operation: Table) -> Operation:
        given = parameters_of(path, item, operation, self.refs, "string")
        content = content_of(self.document, operation, given, self.refs)
        encodings = {"json": "json", "*/*": "json", "urlencoded": "form", "multipart": "multipart"}
        kinds = sorted(content, key=lambda kind: kind != "application/json")
        known = [(key, kind) for mark, key in encodings.items() for kind in kinds if mark in kind]
        encoding, kind = known[0] if known else ("", "")
        return Operation(
            method,
            "/" + path.partition("#")[0].removeprefix("/"),
            [own for parameter in given for own in self._parameters(parameter)],
            encoding,
            kind,
            self.schema(table(content.get(kind)).get("schema")),
            table(operation.get("responses")),
            "".join(words(text(operation.get("summary") or operation.get("operationId")))[:1]),
        )
