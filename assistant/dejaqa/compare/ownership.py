"""Which records two users' answers to one request have in common."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from dejaqa.compare.names import identity_rank, is_entry_key, words
from dejaqa.compare.values import Json, Number, field_path

Record = dict[str, Json]
Rows = dict[str, Record]
"""By the value of the field that identifies each."""

_OWNERS = {"owner", "owned", "user", "account", "customer", "tenant"}
_OF_AN_OWNER = {"id", "uuid", "name", "email", "by"}


@dataclass(frozen=True)
class Overlap:
    """How many rows of a list both users see, and how many only one of them does."""

    shared: int = 0
    owners: int = 0
    others: int = 0


@lru_cache(maxsize=1024)
def _id_fields(names: tuple[str, ...]) -> list[str]:
    ranks = {name: rank for name in names if (rank := identity_rank(name)) is not None}
    return sorted(ranks, key=lambda name: (ranks[name], name))


def identity(record: Record) -> str | None:
    for value in (record[name] for name in _id_fields(tuple(record))):
        if isinstance(value, str | Number):
            return value if isinstance(value, str) else value.text
    return None


def record_in(value: Json) -> Record | None:
    """The one record that a body is about, inside any envelope."""
    while isinstance(value, dict):
        inner = [child for child in value.values() if isinstance(child, dict)]
        # An envelope may have a `code` or a `request_id`, and a record an `address`.
        ranked = [r for r in (value, *inner) if identity(r)]
        if ranked:
            return min(ranked, key=lambda r: identity_rank(_id_fields(tuple(r))[0]) or 0)
        value = inner[0] if len(inner) == 1 else None
    return None


def lists_in(value: Json, path: str = "$") -> Iterator[tuple[str, Rows]]:
    """The outermost lists, each with those of its members that are records."""
    if isinstance(value, list):
        records = (record_in(member) for member in value)
        yield path, {identity(record) or "": record for record in records if record}
    elif isinstance(value, dict):
        for name, child in value.items():
            if isinstance(child, dict | list) and not is_entry_key(name):
                yield from lists_in(child, field_path(path, name))


def is_same(one: Record, other: Record) -> bool:
    """Each user's ids may start at 1, and a field such as `can_edit` depends on who asks."""
    if identity(one) != identity(other):
        return False
    telling = [n for n in one.keys() & other.keys() if isinstance(one[n], str | Number)]
    # The id is one of them, and of the rest at least half must agree.
    return 2 * (sum(one[name] == other[name] for name in telling) - 1) >= len(telling) - 1


def common(owners: Rows, others: Rows) -> Rows:
    return {key: row for key, row in owners.items() if key in others and is_same(row, others[key])}


def overlaps(owners: Json, others: Json) -> dict[str, Overlap]:
    """By the path of each list that both bodies have."""
    theirs, found = dict(lists_in(others)), {}
    for path, rows in lists_in(owners):
        if path in theirs:
            shared = len(common(rows, theirs[path]))
            found[path] = Overlap(shared, len(rows) - shared, len(theirs[path]) - shared)
    return found


def says_public(record: Record) -> bool:
    for name, value in record.items():
        last = words(name)[-1:]
        if (last, value) in ((("public",), True), (("private",), False), (("published",), True)):
            return True
        if last == ("visibility",) and str(value).lower() == "public":
            return True
    return False


def is_owned(record: Record, is_open: bool) -> bool:
    """Whether it names an owner, as `owner`, `user_id` or `ownedBy` do, and is not public.

    Where it is open even to a stranger, a whole profile in it is taken for its author's.
    """
    return not says_public(record) and any(
        value and not isinstance(value, bool) and not _OWNERS.isdisjoint(parts[:1])
        for name, value in record.items()
        if not (is_open and isinstance(value, dict))
        if _OF_AN_OWNER.issuperset((parts := words(name))[1:])
    )
