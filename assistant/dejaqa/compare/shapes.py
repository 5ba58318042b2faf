"""The shape and the words of a body, by which responses are indexed and ranked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dejaqa.compare.names import is_entry_key, words
from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Body, Response
from dejaqa.compare.values import Json, field_path, type_of

_DIGITS = lazy(r"\b[^\W\d]*+\d\w*")
_ASCII_DIGITS = lazy(r"\b[A-Za-z_]*+\d\w*", re.ASCII)
_TERM = lazy(r"[A-Za-z]+|[^\W\d_]")
_LONGEST_TEXT = 20_000


class Spot(NamedTuple):
    """One value in a body. Members of a list or a map share a path."""

    path: str
    name: str
    value: Json


@lru_cache(maxsize=8192)
def _step(path: str, key: str) -> tuple[str, str]:
    """The path and the name of what an object holds under a key."""
    return (f"{path}.*", "") if is_entry_key(key) else (field_path(path, key), key)


def spots(value: Json, path: str = "$", name: str = "") -> Iterator[Spot]:
    yield Spot(path, name, value)
    if isinstance(value, dict):
        for key, child in value.items():
            yield from spots(child, *_step(path, key))
    elif isinstance(value, list):
        for child in value:
            yield from spots(child, f"{path}[*]")


def shape_of(body: Body) -> set[tuple[str, str, str]]:
    """Each path, with its field's name and a type that it holds."""
    if body.kind != "json":
        return {("$", "", "text" if body.kind == "malformed" else body.kind)}
    found: set[tuple[str, str, str]] = set()
    _add_shape(found, body.value, "$", "")
    return found


def _add_shape(found: set[tuple[str, str, str]], value: Json, path: str, name: str) -> None:
    """As `spots` walks, at a third of the cost, since every stored response passes here."""
    found.add((path, name, type_of(value)))
    if isinstance(value, dict):
        for key, child in value.items():
            _add_shape(found, child, *_step(path, key))
    elif isinstance(value, list):
        path += "[*]"
        for child in value:
            _add_shape(found, child, path, "")


def gist_of(response: Response) -> str:
    """The body without its numbers and ids: the same for responses that say the same thing."""
    text = response.text[:_LONGEST_TEXT]
    return (_ASCII_DIGITS if text.isascii() else _DIGITS).sub("", text)


def terms_of(response: Response) -> set[str]:
    """What the body says, as opposed to how it is built."""
    if response.body.kind != "json":
        return set(_TERM.findall(gist_of(response).lower()))
    terms = set()
    for path, _, value in spots(response.body.value):
        if not isinstance(value, dict | list):
            terms.add(f"{path}={value}")
        if isinstance(value, str):
            terms.update(_TERM.findall(_DIGITS.sub("", value[:1000]).lower()))
    return terms


def shape_features(body: Body) -> set[str]:
    """Names count apart from their paths, so that a body in an envelope is still near itself."""
    shape = shape_of(body)
    features = {f"{path}:{kind}" for path, _, kind in shape}
    return features | {"_".join(words(name)) or name for _, name, _ in shape if name}


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0
