"""A request's body, as bytes."""

from __future__ import annotations

import mimetypes
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode

import httpx

from dejaqa.api.variables import Known, Variables
from dejaqa.compare.response import read_body
from dejaqa.compare.values import Json, dump
from dejaqa.errors import CallError, UsageError
from dejaqa.suite.request import GraphQL, Step
from dejaqa.suite.text import read_bytes

# A larger file is an upload, and would be searched for secrets again at every call.
_LARGEST_SEARCHED = 100_000


@dataclass(frozen=True)
class Payload:
    """`fields` holds what it sends by name, so that the secrets among them can be found."""

    content: bytes = b""
    media_type: str = ""
    fields: Json = None


def utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def url_encoded(pairs: list[tuple[str, str]]) -> str:
    return urlencode([(name, utf8(value)) for name, value in pairs], quote_via=quote)


def filled_pairs(
    fields: dict[str, list[str]], variables: Variables, known: Known
) -> list[tuple[str, str]]:
    return [(name, variables.text(v, known)) for name, values in fields.items() for v in values]


def graphql_template(graphql: GraphQL) -> dict[str, Json]:
    parts: dict[str, Json] = {
        "query": graphql.query,
        "variables": graphql.variables,
        "operationName": graphql.operation,
    }
    return {name: part for name, part in parts.items() if part}


def make_payload(step: Step, variables: Variables, known: Known, folder: Path) -> Payload:
    if step.has_json or (step.graphql and step.method != "GET"):
        template = graphql_template(step.graphql) if step.graphql else step.json_body
        value = variables.json(template, known)
        return Payload(utf8(dump(value)), "application/json", value)
    if step.form is not None:
        pairs = filled_pairs(step.form, variables, known)
        return Payload(utf8(url_encoded(pairs)), "application/x-www-form-urlencoded", _named(pairs))
    if step.multipart is not None:
        return _multipart(step, variables, known, folder)
    if step.body_file:
        name = variables.text(step.body_file, known)
        content = _file(folder / name)
        is_searched = len(content) <= _LARGEST_SEARCHED and 0 not in content
        fields = _fields_of(content.decode(errors="replace")) if is_searched else None
        return Payload(content, mimetypes.guess_type(name)[0] or "", fields)
    text = variables.text(step.body or "", known)
    return Payload(utf8(text), fields=_fields_of(text))


def _named(pairs: list[tuple[str, str]]) -> Json:
    return [{name: value} for name, value in pairs]


def _fields_of(text: str) -> Json:
    try:
        body = read_body(text, "application/xml" if text.startswith("<") else "")
    except CallError:
        return None
    return body.value if body.kind == "json" else [_named(parse_qsl(text)), text]


def _file(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except UsageError as error:
        raise CallError(str(error)) from None


def _multipart(step: Step, variables: Variables, known: Known, folder: Path) -> Payload:
    parts: list[tuple[str, tuple[str | None, bytes, str | None]]] = []
    values = []
    for name, listed in (step.multipart or {}).items():
        for part in listed:
            filename = variables.text(part.filename, known) if part.filename else None
            if part.file:
                path = folder / variables.text(part.file, known)
                parts.append((name, (filename or path.name, _file(path), part.content_type)))
            else:
                values.append((name, variables.text(part.value or "", known)))
                parts.append((name, (filename, utf8(values[-1][1]), part.content_type)))
    encoded = httpx.Request("POST", "http://localhost", files=parts)
    return Payload(encoded.read(), encoded.headers.get("content-type", ""), _named(values))
