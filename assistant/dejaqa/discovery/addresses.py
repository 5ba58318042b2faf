"""Filling a path's parameters from the records and lists that came back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from dejaqa.compare.names import identity_rank, words
from dejaqa.compare.values import field_path, quote
from dejaqa.discovery.operations import PARAMETER, Operation, Place, noun_of, stem
from dejaqa.importers.documents import Table, members, table, text
from dejaqa.importers.linking import WHOLE, Links, Source, is_key, keys_for, rows_in
from dejaqa.wording import singular

_ROWS_TRIED = 4
_PEOPLE = "username login user owner member collaborator assignee reviewer author"


@dataclass(eq=False)
class Listing:
    op: Operation
    entry: Table
    at: str
    rows: list[Any]
    is_own: bool
    _sources: dict[int, Source] = field(default_factory=dict)

    @classmethod
    def of(cls, op: Operation, entry: Table, body: Any, is_own: bool) -> Listing | None:
        found = rows_in(body)
        return found and cls(op, entry, *found, is_own)

    def row(self, n: int) -> Source:
        name = f"{'listed' if self.is_own else 'existing'} {singular(self.op.title)}"
        at = f"{self.at}[{self._selector(n)}]"
        fields = table(self.rows[n]) or {WHOLE: self.rows[n]}
        return self._sources.setdefault(n, Source(name, self.entry, at, fields))

    def first(self, most: int) -> Iterator[Source]:
        return map(self.row, range(min(len(self.rows), most)))

    def _selector(self, n: int) -> str:
        """A list in the order of random ids has another order on a fresh database."""
        ids = [table(row).get("id") for row in self.rows]
        name = table(self.rows[n]).get("name")
        is_random = all(isinstance(one, str) and len(one) >= 32 for one in ids)
        if is_random and ids[3:] and ids == sorted(map(text, ids)) and isinstance(name, str):
            return f"?{field_path('@', 'name')}=={quote(name)}"
        return str(n)


@dataclass
class Scope:
    """What can be read: either records that were there before, or what hangs on new ones."""

    is_own: bool
    paths: dict[Place, str] = field(default_factory=lambda: {(): ""})
    lists: list[Listing] = field(default_factory=list)
    # What the first tree lists at its root, as `/files/{path}` does with an empty path.
    root: Listing | None = None
    # What each read that is no list gave.
    seen: dict[Operation, Source] = field(default_factory=dict)


def parent_of(op: Operation, home: Place) -> Place:
    return [(), *op.homes][op.homes.index(home)]


def between(op: Operation, start: Place, end: Place) -> str:
    return "".join(f"/{segment}" for segment in op.segments[len(start) : len(end)])


def whole(op: Operation, home_path: str) -> str:
    """From the path of its record to its own."""
    return home_path + between(op, op.home, op.place) + "/" * op.path.endswith("/")


def fill(op: Operation, piece: str, source: Source, links: Links) -> Iterator[str]:
    """The ways in which a record's fields may stand for the parameters in a piece of a path."""
    names, inputs, choices = PARAMETER.findall(piece), op.inputs("path"), []
    for name in names:
        schema = inputs[name]["schema"]
        is_number, longer = schema["type"] in ("integer", "number"), f"{noun_of(op.home)} {name}"
        routes = [r for n in (name, longer) for r in keys_for(n, is_number, source.fields)]
        stated = linked_route(source, op.links[name].route) if name in op.links else None
        routes = list(dict.fromkeys([stated, *routes] if stated else routes))[:3]
        routes += [(WHOLE,)] * is_key(source.fields.get(WHOLE))
        listed = list(map(text, members(schema.get("enum"))[:1]))
        choices.append(listed or [links.slot(source, route) for route in routes])
    for values in islice((v for v in product(*choices) if len(set(v)) == len(v)), 4):
        yield with_values(piece, dict(zip(names, values, strict=True)))


def linked_route(source: Source, route: tuple[str, ...]) -> tuple[str, ...] | None:
    """A link's pointer starts at the body, and a source inside its envelope."""
    return next((route[n:] for n in range(len(route)) if is_key(source.value(route[n:]))), None)


def with_values(piece: str, values: dict[str, str]) -> str:
    return PARAMETER.sub(lambda found: values[found[1]], piece)


def readable(op: Operation, home: Place, scope: Scope, links: Links) -> Iterator[str]:
    """Paths that may name a record there: the one that worked, and then rows of its lists."""
    if home in scope.paths:
        yield scope.paths[home]
    if not home or (home in scope.paths and scope.is_own):
        return
    parent = parent_of(op, home)
    piece, start = between(op, parent, home), scope.paths.get(parent)
    names = PARAMETER.findall(piece)
    nouns = {noun_of(home), stem(names[-1])}
    lists = [one for one in scope.lists if one.op.noun in nouns or one.op.place == home[:-1]]
    for listing in sorted(lists, key=lambda one: one.op.place != home[:-1])[:2]:
        if listing.op.place == home[:-1]:
            own, rest = listing.entry["path"].rstrip("/"), between(op, home[:-1], home)
        elif start is not None and listing.op.home in ((), parent):
            own, rest = start, piece
        else:
            continue
        for row in listing.first(_ROWS_TRIED):
            yield from (own + filled for filled in fill(op, rest, row, links))


def is_tree(op: Operation) -> bool:
    """Whether its one parameter is a path, which may be empty, at the end of its own."""
    name = PARAMETER.fullmatch(op.segments[-1]) if op.homes == [op.place] else None
    return bool(name and words(name[1])[-1:] == ("path",))


def is_person(name: str) -> bool:
    return name.lower() in _PEOPLE.split()


def identity(fields: Table) -> str:
    """Of a record's fields, the one that best tells it from others."""
    ranked = [(identity_rank(n), text(v)) for n, v in fields.items() if type(v) in (str, int)]
    return min(((rank, v) for rank, v in ranked if rank is not None), default=(0, ""))[1]
