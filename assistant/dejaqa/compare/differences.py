"""Single differences between two bodies, and their grouping into findings."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

from dejaqa.compare.profile import EMBEDDED, Node
from dejaqa.compare.rules import Container, Tolerance, child_at
from dejaqa.compare.values import (
    ABSENT,
    Absent,
    Json,
    Number,
    brief,
    digest,
    dump,
    field_path,
    quote,
    shared_length,
    type_label,
)
from dejaqa.findings import Cause, Finding, Kind, Move
from dejaqa.wording import listing

_EXAMPLES = 3
_LONGEST_CONTAINER = 40


@dataclass(slots=True)
class Scope:
    """What holds at a place because of what lies above it."""

    # The tag of the variant that this lies in.
    label: str = ""
    # The path of the list or map members that this lies in, and which of them it is.
    collection: str = ""
    member: str = ""
    owners: tuple[str, ...] = ()
    exact: bool = False
    tolerance: Tolerance | None = None
    # The string whose JSON this lies in, and its old self.
    carrier: tuple[Place, Json] | None = None


class Place(NamedTuple):
    """`parent[key]` in the new body."""

    node: Node
    parent: Container
    key: str | int
    scope: Scope

    @property
    def value(self) -> Json | Absent:
        if isinstance(self.parent, dict) and self.key not in self.parent:
            return ABSENT
        return child_at(self.parent, self.key)


class Member(NamedTuple):
    key: str | int
    name: str
    value: Json


class Change(NamedTuple):
    kind: Kind
    note: str = ""
    lost: tuple[Member, ...] = ()
    gained: tuple[Member, ...] = ()
    # Where a list has only a new order: the position that each member has now, in the old one.
    positions: tuple[int, ...] = ()


@dataclass(slots=True)
class Difference:
    place: Place
    change: Change
    before: Json | Absent
    after: Json | Absent
    # Set where the field is no part of the baseline, but is watched since it first appeared.
    watched: bool = False
    # `before` is no value that this one had to keep: another member's, or one under `shape`.
    is_example: bool = False
    cause: Hashable = None
    move: Move | None = None

    @property
    def old_self(self) -> Json | Absent:
        return ABSENT if self.is_example else self.before

    @property
    def kind(self) -> Kind:
        return self.change.kind

    @property
    def path(self) -> str:
        return self.place.node.path


def difference_at(place: Place, change: Change, before: Json | Absent) -> Difference:
    """Whatever differs in the JSON inside a string is a change of that string."""
    found = Difference(place, change, before, place.value)
    if not place.scope.carrier:
        return found
    outer, old = place.scope.carrier
    inside = "$" + found.path.rpartition(field_path("", EMBEDDED))[2]
    change = Change(Kind.VALUE, f"in its JSON, {inside} {found.kind}: {_describe(found)}")
    return Difference(outer, change, old, outer.value)


def group(differences: list[Difference], sizes: Mapping[str, int]) -> list[Finding]:
    """One finding per path and kind. `sizes` counts the members of each collection."""
    groups: dict[tuple[str, Kind], list[Difference]] = {}
    for difference in differences:
        groups.setdefault((difference.path, difference.kind), []).append(difference)
    return [
        _finding(alike, sizes.get(alike[0].place.scope.collection, 0)) for alike in groups.values()
    ]


def _finding(alike: list[Difference], total: int) -> Finding:
    first = alike[0]
    message = _describe(first)
    if total > 1:
        message += f", in {len(alike)} of {total} members"
    named = [d.place.scope.member for d in alike if d.place.scope.member]
    if named and len(alike) < total:
        message += f" ({_some(named)})"
    if first.kind is Kind.VALUE and (others := _other_values(alike)):
        message += f"; also {listing(others, _EXAMPLES)}"
    causes = sorted(map(str, {difference.cause for difference in alike}))
    cause = Cause(digest(*causes), first.move) if first.cause else None
    before, after = _text(first.before), _text(first.after)
    return Finding(first.kind, first.path, before, after, message, len(alike), cause=cause)


def _other_values(alike: list[Difference]) -> list[str]:
    """They are accepted together, so each is shown, and the least like the rest comes first."""
    distinct = {(_text(d.before), _text(d.after)): d for d in alike}
    usual = median_low(map(_growth, alike))
    ranked = sorted([*distinct.values()][1:], key=lambda d: -abs(_growth(d) - usual))
    return [
        contrast(_text(d.before) or "absent", _text(d.after) or "absent")
        + f" ({_both_ends(d.place.scope.member)})" * bool(d.place.scope.member)
        for d in ranked
    ]


def _growth(difference: Difference) -> float:
    """From -1 to 1, and 0 for what is no number."""
    sides = [float(v.text) for v in (difference.before, difference.after) if isinstance(v, Number)]
    size = sum(map(abs, sides))
    return (sides[1] - sides[0]) / size if sides[1:] and 0 < size < math.inf else 0


def _text(value: Json | Absent) -> str | None:
    return None if value is ABSENT else dump(value)


def _typed(value: Json | Absent) -> str:
    if value is ABSENT:
        return "absent"
    if value is None:
        return "null"
    text = dump(value)
    if isinstance(value, dict) and len(text) > _LONGEST_CONTAINER:
        return f"an object with {_some([quote(name) for name in value])}"
    if isinstance(value, list) and len(text) > _LONGEST_CONTAINER:
        return f"an array of {len(value)}"
    return f"{brief(text)} ({type_label(value)})"


def _both_ends(name: str) -> str:
    """Long names, such as links, often differ only at the end."""
    return name if len(name) <= 56 else f"{name[:30]}...{name[-23:]}"


def _some(items: list[str]) -> str:
    return listing(list(map(_both_ends, items)), _EXAMPLES)


def _describe(difference: Difference) -> str:
    before, after = difference.before, difference.after
    if difference.kind is Kind.REMOVED:
        parts = ["" if before is ABSENT else f"was {_typed(before)}"]
    elif difference.kind is Kind.ADDED:
        parts = [f"now {_typed(after)}"]
    elif difference.kind is Kind.TYPE:
        parts = [f"{_typed(before)} -> {_typed(after)}"]
    elif difference.kind in (Kind.MEMBERS, Kind.ORDER):
        sides = (("lost", difference.change.lost), ("gained", difference.change.gained))
        parts = [
            "; ".join(
                f"{verb} {len(ms)}: {_some([m.name for m in ms])}" for verb, ms in sides if ms
            )
        ]
    else:
        parts = [contrast(_text(before) or "absent", _text(after) or "absent")]
    return ", ".join(filter(None, [*parts, difference.change.note]))


def contrast(before: str, after: str) -> str:
    """Two texts side by side, cut so that the place where they part stays in view."""
    start = shared_length(before, after)
    if start > 40:
        before, after = ("..." + text[start - 20 :] for text in (before, after))
    return f"{brief(before)} -> {brief(after)}"
