"""Parsed bodies that hold only once what they have in common. None of them may be changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dejaqa.compare.response import Body, Response
from dejaqa.compare.values import ABSENT, Json

# Below this many characters, looking for equal parts costs more than it saves.
_LARGE = 1_000_000


def parsed_alike(
    responses: Sequence[Response], model: Response | None = None, in_parts: bool = True
) -> list[Response]:
    """These, or copies of them. Without `in_parts`, only equal texts share anything."""
    done = [model] if model else []
    for response in reversed(responses):
        same = next((other for other in done if _reads_as(other, response)), None)
        is_large = in_parts and len(response.text) >= _LARGE
        if response.is_parsed or not (same or is_large):
            done.append(response)
        elif same:
            done.append(response.with_body(same.body))
        else:
            like = done[-1].body.value if done else None
            body = response.with_body(None).body
            done.append(response.with_body(_like(body, like)))
    return done[::-1][: len(responses)]


def _reads_as(one: Response, other: Response) -> bool:
    return one.text == other.text and (one.media_type, one.binary) == (
        other.media_type,
        other.binary,
    )


def _like(body: Body, like: Json) -> Body:
    """A walk rewrites some lists of XML in place."""
    return body if body.syntax == "XML" else replace(body, value=_shared(body.value, like))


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
            value[at] = child = _shared(child, other)
            is_same = is_same and child is other
    else:
        # As dicts, two objects with duplicate keys are equal where their last values are.
        is_same = value == like and not isinstance(value, dict)
    return like if is_same else value
