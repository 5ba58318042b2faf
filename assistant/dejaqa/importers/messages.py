"""From an HTTP message's address, headers and body to the suite's keys."""

from __future__ import annotations

import base64
import mimetypes
import re
from collections.abc import Iterable
from email.message import Message
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from dejaqa.compare.response import bare_type
from dejaqa.compare.values import Number, map_leaves
from dejaqa.importers.documents import json_in
from dejaqa.importers.draft import Call, Draft
from dejaqa.importers.slots import SLOT, has_slot, map_literals, url_decoded
from dejaqa.suite.fields import HeaderName
from dejaqa.suite.graphql import holds_query
from dejaqa.suite.templates import literal

FORM, JSON, MULTIPART = (
    "application/x-www-form-urlencoded",
    "application/json",
    "multipart/form-data",
)
NAMELESS = "A piece of its query that has no name is left out"
ORIGIN = re.compile(r"(?:\w+|\{\{[^{}]+\}\})://[^/?#]*")
_OF_THE_CONNECTION = re.compile(
    r":.*|content-length|(proxy-)?connection|keep-alive|transfer-encoding|accept-encoding|te|expect"
)
SEQUENCE = re.compile(r"jsonl|ndjson|json-seq|json-?lines")
_SIGNS_THE_BODY = re.compile(r"signature|hmac|digest|content-md5|content-sha", re.IGNORECASE)
_USER_INFO = re.compile(r"^(\w+://)([^/?#]*)@")
_FIELD_NAME = re.compile(r'[^=,<{"\n]+=')
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/|(?:\{\{[^{}"]+\}\}\d*)+', re.DOTALL)
_HEADER_NAME: TypeAdapter[str] = TypeAdapter(HeaderName)
_BARE = "\0bare:"


@lru_cache(maxsize=1024)
def is_header_name(name: str) -> bool:
    try:
        return bool(_HEADER_NAME.validate_python(name))
    except ValidationError:
        return False


def set_url(call: Call, url: str) -> None:
    address, _, query = url.strip().partition("#")[0].partition("?")
    if user_info := _USER_INFO.match(address):
        address = user_info[1] + address[user_info.end() :]
        set_basic(call, *(map_literals(part, unquote) for part in user_info[2].split(":", 1)))
    if re.search(r"/\.\.?(/|$)", address):
        call.note("A . or .. in its path is resolved before it is sent")
    if re.search("^&|&&|&$", query):
        call.note(NAMELESS)
    call.sent["url"] = address
    add_query(call, query)


def add_query(call: Call, encoded: str) -> None:
    for piece in filter(None, encoded.split("&")):
        call.spelled.setdefault("query", []).append(piece)
        if field := field_of(piece):
            call.add("query", *field)
        else:
            call.sent["url"] += "&?"["?" not in call.url] + piece


def field_of(piece: str) -> tuple[str, str] | None:
    """None for what a mapping of names to texts could not send again."""
    name, equals, value = piece.partition("=")
    try:
        name, value = url_decoded(name), url_decoded(value)
    except UnicodeDecodeError:
        return None
    return (name, value) if name and equals and "{{" not in name else None


def set_body_file(call: Call, file: str) -> None:
    call.sent["body_file"] = file
    if call.header("content-type") is None and (guess := mimetypes.guess_type(file)[0]):
        call.note(f"The source sends no Content-Type, and dejaqa sends {guess} for its file")


def set_basic(call: Call, username: str, password: str = "") -> None:
    set_credential(call, basic={"username": username, "password": password})


def set_credential(call: Call, **credential: Any) -> None:
    """A profile holds one, so this replaces any other."""
    for kind in ("bearer", "basic", "api_key", "oauth2"):
        call.sent.get("auth", {}).pop(kind, None)
    call.configure(**credential)


def add_headers(call: Call, headers: Iterable[tuple[str, str]]) -> None:
    for name, value in ((name.strip(), value.strip()) for name, value in headers):
        if not name or _OF_THE_CONNECTION.fullmatch(name.lower()):
            continue
        if not is_header_name(name):
            call.note("A header whose name is not valid, or is a variable, is left out")
        elif name.lower() == "cookie" and (cookies := _cookies(value)):
            call.sent.setdefault("cookies", {}).update(cookies)
        elif name.lower() == "host" and f"://{value}/" in f"{call.url}/":
            continue
        elif not (name.lower() == "authorization" and _adopt_credential(call, value)):
            earlier = call.header(name)
            joined = value if earlier is None else f"{earlier}, {value}"
            call.sent.setdefault("headers", {})[call.header_name(name) or name] = joined


def add_typed_headers(call: Call, headers: list[tuple[str, str]]) -> None:
    """Unlike a client, a person who writes a header of the connection means it."""
    add_headers(call, headers)
    for name, value in ((name.strip(), value.strip()) for name, value in headers):
        if name.lower() == "accept-encoding":
            call.default_header(name, value)
        elif value and name.lower() in ("transfer-encoding", "expect"):
            call.note("A header of the connection is left out", name)


def _cookies(header: str) -> dict[str, str] | None:
    """None if they could not be sent one by one just as they are."""
    parts = [piece.strip().partition("=") for piece in header.split(";") if piece.strip()]
    is_plain = all(is_header_name(n) and equals and v.isascii() for n, equals, v in parts)
    cookies = {name: value for name, _, value in parts}
    return cookies if is_plain and len(cookies) == len(parts) else None


def _adopt_credential(call: Call, header: str) -> bool:
    scheme, _, rest = (part.strip() for part in header.partition(" "))
    if scheme == "Bearer" and rest:
        set_credential(call, bearer=rest)
        return True
    try:
        pair = base64.b64decode(rest, validate=True).decode() if scheme.lower() == "basic" else ""
    except ValueError:
        return False
    if ":" in pair:
        set_basic(call, *literal(pair).split(":", 1))
    return ":" in pair


def is_json(media: str) -> bool:
    return "json" in media and not SEQUENCE.search(media)


def media_type(call: Call) -> str:
    return bare_type(call.header("content-type") or "")


def set_body(call: Call, template: str, draft: Draft | None = None) -> None:
    """By the request's Content-Type. With a draft, `< name` in a part stands for a file."""
    media = media_type(call)
    if not template or (media == MULTIPART and _set_parts(call, template, draft)):
        return
    is_signed = any(map(_SIGNS_THE_BODY.search, call.sent.get("headers", ())))
    # curl calls any body a form.
    pieces = template.split("&") if media == FORM else []
    if pieces and all(_FIELD_NAME.match(piece) and field_of(piece) for piece in pieces):
        call.spelled["form"] = pieces
        for field in filter(None, map(field_of, pieces)):
            call.add("form", *field)
    elif is_json(media) and not is_signed and (value := json_template(template)) is not None:
        call.sent["json"] = value
        if holds_query(value) and value.keys() <= {"query", "variables", "operationName"}:
            set_graphql(call, value["query"], value.get("variables"), value.get("operationName"))
    else:
        call.sent["body"] = template


def set_graphql(call: Call, query: str, variables: Any, operation: Any = None) -> None:
    parts = {"query": query, "variables": variables, "operation": operation}
    if isinstance(variables, dict | None) and isinstance(operation, str | None):
        call.sent.pop("json", None)
        call.sent["graphql"] = {name: part for name, part in parts.items() if part}
    else:
        call.sent.setdefault("json", {"query": query, "variables": variables})


def json_template(template: str) -> Any:
    """JSON that may have comments, and slots outside quotes. None if it is something else."""

    def standard(token: re.Match[str]) -> str:
        if token[0].startswith('"'):
            return token[0].replace("\\{{", "\\\\{{")
        return f'"\\u0000bare:{token[0]}"' if token[0].startswith("{") else ""

    return map_leaves(json_in(_JSON_TOKEN.sub(standard, template)), _bare_slot)


def _bare_slot(value: Any) -> Any:
    is_bare = isinstance(value, str) and value.startswith(_BARE) and SLOT.search(value)
    return Number(value.removeprefix(_BARE)) if is_bare else value


def _parameter(header: str, name: str) -> str:
    message = Message()
    message["content-type"] = header.strip()
    found = message.get_param(name)
    return found if isinstance(found, str) else ""


def _set_parts(call: Call, template: str, draft: Draft | None) -> bool:
    boundary = _parameter(call.header("content-type") or "", "boundary")
    chunks = re.split(rf"(?:^|\r?\n)--{re.escape(boundary)}", template)[1:] if boundary else []
    parts = []
    for chunk in (chunk for chunk in chunks if not chunk.startswith("--")):
        head, *content = re.split(r"\r?\n(?:\r?\n|$)", chunk, maxsplit=1)
        lines = (line.partition(":") for line in head.splitlines())
        headers = {name.strip().lower(): value.strip() for name, _, value in lines}
        disposition = headers.get("content-disposition", "")
        name = _parameter(disposition, "name")
        if not name or has_slot(name):
            return False
        if headers.keys() - {"", "content-disposition", "content-type", "content-length"}:
            call.note("A part's own headers are not carried over", name)
        part = {"value": "".join(content), "filename": _parameter(disposition, "filename")}
        if draft and (file := re.fullmatch(r"<\s+(.+)", part["value"].strip())):
            # A suite sends a file under its name, which would make an upload of a plain field.
            field = None if part["filename"] else draft.text_of(file[1])
            upload = {"file": draft.file(call, file[1]), "filename": part["filename"]}
            part = upload if field is None else {"value": literal(field)}
        parts.append((name, part | {"content_type": headers.get("content-type", "")}))
    for name, part in parts:
        add_part(call, name, **part)
    return bool(parts)


def add_part(call: Call, name: str, **part: str) -> None:
    if part.get("filename") and part.get("value") == "":
        call.note(f'The source lacks the content of the upload "{name}". Give that part a `file`')
    if name in [*call.sent.get("multipart", ())][:-1]:
        call.note("Parts of one name are sent together, and not in their places", name)
    stated = {key: value for key, value in part.items() if value or key == "value"}
    call.add("multipart", name, stated["value"] if stated.keys() == {"value"} else stated)


def path_of(url: str) -> str:
    found = ORIGIN.match(url) or SLOT.match(url)
    return url[found.end() if found else 0 :].partition("?")[0] or "/"


def default_name(call: Call) -> str:
    operation = call.sent.get("graphql", {}).get("operation")
    return str(operation or f"{call.method.upper()} {path_of(call.url)}")
