"""Parsed bodies that hold only once what they have in common. None of them may be changed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import is_
from typing import Any

from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Body, Response
from dejaqa.compare.values import (
    ABSENT,
    Json,
    children,
    decoder_with,
    require_depth,
    without_repeats,
)
from dejaqa.limits import max_depth

# Below this many characters, looking for equal parts costs more than it saves.
_LARGE = 1_000_000
# A body is read in about this many parts at least, so that two whole ones are never held.
_PARTS = 64
_SPACE = lazy(r"[ \t\n\r]*")
_MARK = lazy(r"[ \t\n\r]*([,:\]}])[ \t\n\r]*")
# A decoder shares equal keys only within one part.
_key = lru_cache(maxsize=4096)(str)
_DECODER = decoder_with(lambda pairs: without_repeats([(_key(k), v) for k, v in pairs]))


def parsed_alike(
    responses: Sequence[Response],
    model: Response | None = None,
    rules: Iterable[tuple[str, str]] = (),
) -> list[Response]:
    """These, or copies of them."""
    # A filter may select a part in one body, and not the same part in another.
    in_parts = not any("?" in path for _, path in rules)
    done = [model] if model else []
    for response in reversed(responses):
        same = next((other for other in done if _reads_as(other, response)), None)
        is_large = in_parts and len(response.text) >= _LARGE
        if response.is_parsed or not (same or is_large):
            done.append(response)
        else:
            body = same.body if same else _body_like(response, done[-1]) if done else None
            done.append(response.with_body(body))
    return done[::-1][: len(responses)]


def _reads_as(one: Response, other: Response) -> bool:
    return one.text == other.text and _envelope(one) == _envelope(other)


def _envelope(response: Response) -> tuple[str, bool]:
    return response.media_type, response.binary


def _body_like(response: Response, model: Response) -> Body | None:
    """None for all but valid JSON that names no key twice, which is then read as usual."""
    text, like = response.text, model.body
    if _envelope(response) == _envelope(model) and (like.kind, like.syntax) == ("json", "JSON"):
        with suppress(ValueError, RecursionError):
            value, end = _read(text, _skip(text, 0), like.value, _PARTS)
            if _skip(text, end) == len(text) and isinstance(value, dict | list):
                return Body("json", require_depth(value, text, max_depth()), may_repeat_keys=False)
    return None


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _read(text: str, at: int, like: Any, parts: int) -> tuple[Json, int]:
    """The value that starts at this position, and where it ends."""
    brackets = "{}" if type(like) is dict else "[]" if type(like) is list else ""
    if not (brackets and like and parts > 1 and text.startswith(brackets[0], at)):
        value, end = _DECODER.raw_decode(text, at)
        return _shared(value, like), end
    at, mark, parts = _skip(text, at + 1), ",", parts // len(like)
    if text.startswith(brackets[1], at):
        return type(like)(), at + 1
    members: list[Any] = []
    while mark == ",":
        if brackets == "[]":
            member, at = _read(
                text, at, like[len(members)] if len(members) < len(like) else None, parts
            )
            members.append(member)
        else:
            name, at = _DECODER.raw_decode(text, at)
            if not isinstance(name, str):
                raise ValueError("a key must be a string")
            member, at = _read(text, _mark(text, at, ":")[1], like.get(name), parts)
            members.append((name, member))
        mark, at = _mark(text, at, "," + brackets[1])
    whole = members if brackets == "[]" else without_repeats(members)
    is_same = len(whole) == len(like) and all(map(is_, children(whole), children(like)))
    return like if is_same and list(whole) == list(like) else whole, at


def _mark(text: str, at: int, allowed: str) -> tuple[str, int]:
    if not (found := _MARK.match(text, at)) or found[1] not in allowed:
        raise ValueError(f"one of {allowed} is missing")
    return found[1], found.end()


def _shared(value: Any, like: Any) -> Any:
    """The value, with the other's part wherever that is the same and in the same place."""
    kind = type(value)
    if kind is not type(like):
        return value
    if kind is dict:
        is_same = list(value) == list(like)
        for name, child in value.items():
            if child is not (other := like.get(name, ABSENT)):
                value[name] = child = _shared(child, other)
                is_same = is_same and child is other
    elif kind is list:
        is_same = len(value) == len(like)
        for at, (child, other) in enumerate(zip(value, like, strict=False)):
            if child is not other:
                value[at] = child = _shared(child, other)
                is_same = is_same and child is other
    else:
        is_same = value == like
    return like if is_same else value
