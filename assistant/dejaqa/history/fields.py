"""The life of a field: where it was ever returned, and when it came and went."""

from __future__ import annotations

from sqlalchemy import ColumnElement, Connection, func, or_, select

from dejaqa.compare.values import is_within
from dejaqa.history.contents import UNNAMED_KEYS
from dejaqa.history.database import in_batches
from dejaqa.history.runs import load_runs
from dejaqa.history.schema import requests, shape_fields, shapes
from dejaqa.history.search.past import Past, shapes_by_request
from dejaqa.records import FieldLife, Spell

_MOST_SPELLS = 10


def field_names(connection: Connection) -> list[str]:
    query = select(shape_fields.c.name).where(shape_fields.c.name != "").distinct()
    return list(connection.scalars(query))


def _named(field: str) -> ColumnElement[bool]:
    """By its whole path, by its name, or by the end of its path, as in `author.name`."""
    if field == "$" or field.startswith(("$.", "$[")):
        return shape_fields.c.path == field
    return or_(
        func.lower(shape_fields.c.name) == field.lower(),
        func.replace(shape_fields.c.path, "[*]", "").endswith(f".{field}", autoescape=True),
    )


def field_lives(
    connection: Connection, field: str, line: str, *of_requests: ColumnElement[bool]
) -> list[FieldLife]:
    """As this branch saw it, and before that, the default branch."""
    named: dict[int, set[str]] = {}
    having = select(shape_fields.c.shape_id, shape_fields.c.path).where(_named(field))
    for shape_id, path in connection.execute(having):
        named.setdefault(shape_id, set()).add(path)
    shown = shapes_by_request(connection) if named else {}
    lives = []
    for row in connection.execute(select(requests).where(*of_requests).order_by("id")).all():
        own = shown.get(row.id, set())
        for path in sorted({path for shape_id in own for path in named.get(shape_id, ())}):
            past = Past(connection, row.id, line)
            has, lacks = _sort_shapes(connection, own, path)
            if past.last(has):
                spells = _spells(connection, past, has, lacks)
                where = row.suite, row.environment, row.name, path
                lives.append(FieldLife(*where, spells[-_MOST_SPELLS:], len(spells) <= _MOST_SPELLS))
    return lives


def _spells(connection: Connection, past: Past, has: set[int], lacks: set[int]) -> list[Spell]:
    """Walks back from one change to the one before, so a long steady history costs no rows."""
    edges: list[tuple[bool, int, int]] = []
    end = past.last(has | lacks)
    while end and len(edges) <= _MOST_SPELLS:
        same, other = (has, lacks) if end.shape_id in has else (lacks, has)
        before = past.last(other, before=end.id)
        start = past.first(same, after=before.id if before else 0) or end
        edges.append((same is has, start.run_id, end.run_id))
        end = before
    known = load_runs(connection, (at for _, *ids in edges for at in ids))
    return [Spell(there, known[first], known[final]) for there, first, final in reversed(edges)]


def _sort_shapes(connection: Connection, own: set[int], path: str) -> tuple[set[int], set[int]]:
    """The shapes with the path, and those without. An error or an empty list is neither."""
    columns = shapes.c.id, shapes.c.status, shapes.c.kind, shape_fields.c.path, shape_fields.c.type
    query = select(*columns).join(shape_fields)
    paths: dict[int, set[str]] = {}
    good, unnamed = set(), set()
    for batch in in_batches(list(own)):
        for row in connection.execute(query.where(shapes.c.id.in_(batch))):
            paths.setdefault(row.id, set()).add(row.path)
            if row.status < 300 and row.kind == "json":
                good.add(row.id)
            if row.type == UNNAMED_KEYS:
                unnamed.add((row.id, row.path))
    has = {at for at, found in paths.items() if path in found}

    def is_emptied(found: set[str]) -> bool:
        members = (f"{parent}{step}" for parent in found for step in ("[*]", ".*"))
        return any(is_within(path, member) and member not in found for member in members)

    def is_unnamed(at: int) -> bool:
        """Whether it may be among the keys that a shape leaves out."""
        nearest = max((own for own in paths[at] if is_within(path, own)), key=len, default="")
        return (at, nearest) in unnamed

    return has, {at for at in good - has if not (is_emptied(paths[at]) or is_unnamed(at))}
