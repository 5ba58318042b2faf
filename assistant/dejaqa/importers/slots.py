"""Working on templates without harming their slots. Other tools allow spaces in a slot."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from functools import cache, partial
from itertools import chain, count
from typing import Any
from urllib.parse import quote, unquote_plus

from dejaqa.compare.values import Number, make_object, pairs_of
from dejaqa.suite.templates import literal

SLOT = re.compile(r"\\\{\{|\{\{([^{}]+)\}\}")


def slot(name: str) -> str:
    return "{{" + name + "}}"


def has_slot(template: str) -> bool:
    return any(found[1] for found in SLOT.finditer(template))


def leading_slot(template: str) -> str | None:
    found = SLOT.match(template)
    return found[1] if found else None


def map_literals(template: str, change: Callable[[str], str]) -> str:
    """Changes the text between the slots."""
    pieces, at = [], 0
    for found in (found for found in SLOT.finditer(template) if found[1]):
        pieces += [template[at : found.start()], found[0]]
        at = found.end()
    pieces.append(template[at:])
    return "".join(
        piece if n % 2 else literal(change(piece.replace("\\{{", "{{")))
        for n, piece in enumerate(pieces)
    )


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A slot that JSON has outside quotes is kept as a Number, which is written as it is."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Number):
        return Number(change(value.text)) if has_slot(value.text) else value
    if isinstance(value, dict):
        return make_object(
            [(change(n) if has_slot(n) else n, map_texts(v, change)) for n, v in pairs_of(value)]
        )
    return [map_texts(child, change) for child in value] if isinstance(value, list) else value


def replace_slots(value: Any, replacement: Callable[[str], str | None]) -> Any:
    """A slot for which there is no replacement stays."""

    def replace(found: re.Match[str]) -> str:
        new = replacement(found[1].strip()) if found[1] else None
        return found[0] if new is None else new

    return map_texts(value, lambda template: SLOT.sub(replace, template))


def slots_in(value: Any) -> list[str]:
    names: dict[str, None] = {}
    replace_slots(value, names.setdefault)
    return list(names)


def url_decoded(template: str) -> str:
    """Raises UnicodeDecodeError for bytes in another encoding."""
    return map_literals(template, lambda text: unquote_plus(text, errors="strict"))


def url_quoted(template: str, safe: str = "") -> str:
    return map_literals(template, lambda text: quote(text, safe=safe, errors="replace"))


def variable_name(written: str) -> str:
    """A name that a suite reads as one of its own variables."""
    return re.sub(r"[\s{}&#?]+|^\$|(?<=^env)\.", "_", written.strip()) or "_"


def unused_name(wanted: str, taken: Container[str], separator: str = "_") -> str:
    return next(name for name in _numbered(wanted, separator) if name not in taken)


def _numbered(wanted: str, separator: str) -> Iterator[str]:
    return chain([wanted], (f"{wanted}{separator}{number}" for number in count(2)))


class Numbering:
    """Gives each name once, and stays quick where thousands ask for the same."""

    def __init__(self, separator: str) -> None:
        self.taken: set[str] = set()
        self._names = cache(partial(_numbered, separator=separator))

    def unused(self, wanted: str) -> str:
        self.taken.add(name := next(n for n in self._names(wanted) if n not in self.taken))
        return name
