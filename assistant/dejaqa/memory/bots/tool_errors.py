"""Telling from an event that one of the bot's tools failed. The bot may still answer."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejaqa.compare.values import Json, as_text, children, parse_embedded, plain

_KINDS = ("type", "role", "event", "node_type", "state", "status")
_TOOL = re.compile(r"tool|function|retriev", re.I)
_FAILED = re.compile(r"error|fail|exception", re.I)
_ID = re.compile(r"tool_?(?:call|use)_?id|tool(?:_?name)?", re.I)
_LISTING = re.compile(r"tools?_?(?:call|result|output|invocation|error)?s?", re.I)
_FLAGS = ("isError", "is_error")
_PROBLEMS = ("errorText", "error")
_RESULTS = ("content", "output", "result", "observation")
# As LangChain, a Python traceback and Dify word one.
_READS_AS_ERROR = re.compile(
    r"\W*(?:\w*(?:error|exception) ?[:(]|error (?:invoking|executing|calling)|traceback \("
    r"|(?:tool [a-z ]+|unknown )error:|there is not a tool named)",
    re.I,
)


def tool_errors_in(value: Json, name: str = "") -> Iterator[str]:
    """`name` is the event's. Of a whole conversation, only the last turn counts."""
    if problem := tool_error(value, name):
        yield problem
        return
    # Chainlit marks any step that failed, whatever its type.
    if isinstance(value, dict) and value.get("isError") is True:
        yield _problem(value)
        return
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _under(key, member)
        return
    members = children(value)
    asked = [at for at, member in enumerate(members) if is_from(member, "user", "human")]
    for member in members[asked[-1] if asked else 0 :]:
        yield from tool_errors_in(member)


def _under(key: str, value: Json) -> Iterator[str]:
    """A body may list its tools' calls or errors beside the reply, under a key that says so."""
    if not _LISTING.fullmatch(key):
        yield from tool_errors_in(value)
        return
    for member in value if isinstance(value, list) else [value]:
        if not _FAILED.search(key):
            yield from tool_errors_in(member, "tool")
        elif plain(member):
            yield as_text(member)


def is_from(message: Json, *roles: str) -> bool:
    return isinstance(message, dict) and any(message.get(k) in roles for k in ("type", "role"))


def tool_error(record: Json, name: str = "") -> str | None:
    if not isinstance(record, dict):
        return None
    kinds = " ".join([name, *(kind for key in _KINDS if isinstance(kind := record.get(key), str))])
    if not (_TOOL.search(kinds) or any(_ID.fullmatch(key) and record[key] for key in record)):
        return None
    if _FAILED.search(kinds) or any(plain(record.get(key)) for key in (*_FLAGS, *_PROBLEMS)):
        return _problem(record)
    return _problem(record) if any(_is_error(record.get(key)) for key in _RESULTS) else None


def _problem(record: dict[str, Json]) -> str:
    said = (record[key] for key in (*_PROBLEMS, *_RESULTS) if plain(record.get(key)))
    return as_text(next(said, record))


def _is_error(result: Json) -> bool:
    """A result may be wrapped once: in a list of blocks, or under its tool's name."""
    result = parse_embedded(result) or result
    if isinstance(result, dict) and any(plain(result.get(k)) for k in (*_FLAGS, *_PROBLEMS)):
        return True
    parts = children(result) if len(children(result)) == 1 else [result]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return any(isinstance(text, str) and _READS_AS_ERROR.match(text) for text in texts)
