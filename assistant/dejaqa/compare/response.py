"""A response as dejaqa keeps it: decoded, redacted, and parsed on first use."""

from __future__ import annotations

import json
import re
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Literal, Self
from urllib.parse import urlsplit

from dejaqa.compare.patterns import lazy
from dejaqa.compare.times import parse_time
from dejaqa.compare.values import Json, dump, parse, parse_noting_repeats

BodyKind = Literal["json", "malformed", "text", "binary", "empty"]


EVENT_STREAM = "text/event-stream"
_DECLARATION = lazy(r"\A\ufeff?\s*<\?xml\s[^>]*\?>\s*")
_COMMENTS = lazy(r"(?m)(?:\A|(?<=\n\n))(?::.*\n)+\n|^:.*\n")
_HTML = lazy(
    r"<(!doctype html|(html|head|body|div|span|p|a|h[1-6]|[uo]l|li|pre|form|table|script)[\s>])",
    re.IGNORECASE,
)
_MARK = lazy(r"<((?:redacted|personal)(?::[^<>\s]*)?>)")
_NDJSON = lazy(r".*[/-](nd-?json|jsonl(ines)?)")
_XML = lazy(r"(application|text)/xml|(?!application/xhtml).*\+xml")


@dataclass(frozen=True)
class Body:
    """XML and NDJSON are of the kind "json" too, since they are compared by structure."""

    kind: BodyKind
    value: Json = None
    problem: str = ""
    syntax: Literal["JSON", "NDJSON", "XML"] = "JSON"
    may_repeat_keys: bool = field(default=True, compare=False)


_PLAIN_TEXT = Body("text", problem="it does not start with { or [")


def read_body(text: str, media_type: str) -> Body:
    """A body is known by its content type, or by its looks under any other."""
    stripped = text.removeprefix("\ufeff").lstrip()
    if _NDJSON.fullmatch(media_type) and stripped:
        return _read_lines(stripped)
    if not stripped:
        return Body("empty")
    declared = media_type.endswith(("/json", "+json"))
    if stripped[0] == "<" and not declared:
        return _read_markup(stripped, media_type)
    if not declared and stripped[0] not in "{[":
        return _PLAIN_TEXT
    try:
        value, repeats_keys = parse_noting_repeats(text)
        return Body("json", value, may_repeat_keys=repeats_keys)
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at line {error.lineno}, column {error.colno}"
        if error.msg == "Extra data" and (lines := _read_lines(stripped)).kind == "json":
            return lines
        # Some services label a plain sentence as JSON. That is text; a broken object is not.
        return Body("malformed" if declared and stripped[0] in '{["' else "text", problem=problem)


def _read_lines(text: str) -> Body:
    values = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            values += [parse(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            problem = f"{error.msg} at line {number}, column {error.colno}"
            return Body("malformed", problem=problem, syntax="NDJSON")
    return Body("json", values, syntax="NDJSON")


def _read_markup(text: str, media_type: str) -> Body:
    declared = bool(_XML.fullmatch(media_type))
    is_announced = declared or text.startswith("<?xml")
    looks_so = "html" not in media_type and not _HTML.match(text)
    # Entities can expand without bound, so a document that declares any stays text.
    if not (declared or looks_so) or "<!ENTITY" in text:
        return _PLAIN_TEXT
    from xml.etree.ElementTree import ParseError

    from dejaqa.compare.markup import parse_xml

    try:
        # Stored baselines hold XML that did not announce itself as text, with bare marks in it.
        return Body(
            "json", parse_xml(text if is_announced else _MARK.sub(r"&lt;\1", text)), syntax="XML"
        )
    except ParseError as error:
        if not is_announced:
            return _PLAIN_TEXT
        return Body("malformed" if declared else "text", problem=str(error), syntax="XML")


def write_body(value: Json, media_type: str, in_lines: bool = False) -> str:
    """Text that `read_body` reads as this value. XML is written as its JSON form."""
    if isinstance(value, list) and (_NDJSON.fullmatch(media_type) or (in_lines and value[1:])):
        return "".join(f"{dump(line)}\n" for line in value)
    return dump(value)


def media_type_of(headers: dict[str, str]) -> str:
    return bare_type(headers.get("content-type", ""))


@lru_cache(maxsize=256)
def bare_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@dataclass(frozen=True)
class Response:
    """Header names are in lower case. For a binary body, `text` is its hash and size."""

    status: int
    text: str
    captured_at: datetime
    headers: dict[str, str] = field(default_factory=dict)
    binary: bool = False
    method: str = "GET"
    url: str = ""
    elapsed_ms: float = 0.0
    # The captured values that the body repeats, by name.
    echoes: dict[str, str] = field(default_factory=dict)
    # An earlier version redacted its body, with coarse marks: see secrets/marks.py.
    is_coarse: bool = False

    @property
    def media_type(self) -> str:
        return media_type_of(self.headers)

    @cached_property
    def body(self) -> Body:
        return Body("binary") if self.binary else read_body(self.text, self.media_type)

    @property
    def compared_text(self) -> str:
        """For comparing by line: without an XML declaration, or an event stream's comments."""
        if self.media_type == EVENT_STREAM:
            return _COMMENTS.sub("", self.text.replace("\r\n", "\n"))
        return _DECLARATION.sub("", self.text)

    @property
    def is_parsed(self) -> bool:
        return "body" in vars(self)

    def with_body(self, body: Body | None) -> Self:
        """A copy that need not parse its text, or with None, that does so for itself."""
        twin = copy(self)
        twin.forget_body()
        vars(twin).update({"body": body} if body else {})
        return twin

    def forget_body(self) -> None:
        """Parsed, a body takes several times the memory. It is parsed again if it is needed."""
        vars(self).pop("body", None)

    def with_value(self, value: Json) -> Self:
        return replace(self, text=write_body(value, self.media_type, self.body.syntax == "NDJSON"))

    @cached_property
    def clock(self) -> float:
        """The server's time, in seconds since 1970."""
        stated = parse_time(self.headers.get("date", ""))
        return self.captured_at.timestamp() if stated is None else stated

    @property
    def origin(self) -> str:
        return _origin_of(self.url)


@lru_cache(maxsize=256)
def _origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else ""
