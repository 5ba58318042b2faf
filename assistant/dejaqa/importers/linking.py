"""Values that one response gave and a later request sends, as captures."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dejaqa.compare.names import entity_of, identity_rank, is_envelope, words
from dejaqa.compare.values import dump, field_path, parse
from dejaqa.importers.documents import Table, table
from dejaqa.importers.slots import Numbering, slot

WHOLE = ""
"""The name of a row that is a bare value, and so has no fields."""
RUN = "run"
"""The variable that makes a name differ from pass to pass."""
_ORDINALS = {"index", "number", "iid"}


@dataclass(eq=False)
class Source:
    """An object in the response to `entry`, at the JSONPath `at`."""

    name: str
    entry: Table
    at: str
    fields: Table
    slots: dict[tuple[str, ...], str] = field(default_factory=dict)

    def value(self, route: tuple[str, ...]) -> Any:
        found: Any = self.fields
        for name in route:
            found = table(found).get(name)
        return found


class Links:
    def __init__(self) -> None:
        self.known: dict[str, Any] = {}
        self.names = Numbering("_")

    def unused(self, label: str) -> str:
        return self.names.unused("_".join(words(label)) or "value")

    def capture(self, entry: Table, name: str, at: str, value: Any) -> str:
        name = self.unused(name)
        entry.setdefault("capture", {})[name] = at
        self.known[name] = parse(dump(value))
        return slot(name)

    def slot(self, source: Source, route: tuple[str, ...]) -> str:
        if route not in source.slots:
            at = source.at
            for name in filter(None, route):
                at = field_path(at, name)
            label = " ".join((source.name, *route))
            source.slots[route] = self.capture(source.entry, label, at, source.value(route))
        return source.slots[route]


def is_key(value: Any) -> bool:
    return type(value) in (str, int) and value != ""


def keys_for(wanted: str, is_number: bool, fields: Table) -> list[tuple[str, ...]]:
    """The fields of a record that a parameter of that name may stand for, likeliest first."""
    asked, ranked = words(wanted), list[tuple[int, tuple[str, ...]]]()
    for name, value in fields.items():
        own, rank = words(name), identity_rank(name)
        if isinstance(value, dict) and own == asked:
            ranked += [(0, (name, *inner)) for inner in keys_for("", is_number, value)[:1]]
        elif not is_key(value) or "://" in str(value) or (is_number and not str(value).isdigit()):
            continue
        elif own == asked:
            ranked.append((0, (name,)))
        elif own == asked[-1:] or (len(own) == 1 and {*own, *asked[-1:]} <= _ORDINALS):
            ranked.append((1, (name,)))
        elif rank is not None and (len(own) == 1 or entity_of(name) == entity_of(wanted)):
            ranked.append((2 + rank + 5 * (isinstance(value, int) and not is_number), (name,)))
    return [route for _, route in sorted(ranked, key=lambda pair: pair[0])]


def record_in(body: Any, noun: str) -> tuple[str, Table]:
    """The record in a response, inside its envelope if it has one."""
    at, found = "$", table(body)
    if isinstance(body, list) and len(body) == 1:
        return "$[0]", table(body[0])
    if not any(identity_rank(name) == 0 for name in found):
        for name, value in found.items():
            if isinstance(value, dict) and (is_envelope(name) or entity_of(name) == noun):
                return field_path(at, name), value
    return at, found


def rows_in(body: Any, at: str = "$") -> tuple[str, list[Any]] | None:
    """The list that a response is or wraps. A record's own lists do not count."""
    if isinstance(body, list):
        return at, body
    if any(identity_rank(name) == 0 for name in table(body)):
        return None
    for name in sorted(table(body), key=lambda name: not is_envelope(name)):
        is_inside = isinstance(body[name], list) or is_envelope(name) or name == "_embedded"
        if is_inside and (found := rows_in(body[name], field_path(at, name))):
            return found
    return None
