"""Bodies and shapes. Each is stored once, under its hash, whichever responses have it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from dejaqa.compare.names import endpoint_of
from dejaqa.compare.response import Response
from dejaqa.compare.sketch import sketch_of
from dejaqa.compare.values import quote
from dejaqa.history.database import Step, in_batches
from dejaqa.history.inserting import insert_all, insert_numbered
from dejaqa.history.schema import bodies, shape_fields, shapes

# In a shape, the type of an object whose keys it leaves out.
UNNAMED_KEYS = "changing"
# PostgreSQL indexes no longer text.
_LONGEST_NAME = 500
_BODIES_AT_ONCE = 500
_TEXT_AT_ONCE = 2**22
_SHAPES_AT_ONCE = 50


class Shape(NamedTuple):
    endpoint: str
    status: int
    kind: str
    # Each path, with its field's name and a type that it holds.
    fields: list[tuple[str, str, str]]

    @classmethod
    def of(cls, response: Response) -> Shape:
        endpoint, sketch = endpoint_of(response.method, response.url), sketch_of(response)
        return cls(endpoint, response.status, sketch.kind, list(sketch.shape))


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


class Contents:
    """Those of some responses that are about to be stored."""

    def __init__(self) -> None:
        self.bodies: dict[str, str] = {}
        # Each with the hash of a body that has it.
        self.shapes: dict[str, tuple[Shape, str]] = {}

    def add_body(self, text: str) -> str:
        self.bodies[key := hash_of(text)] = text
        return key

    def add_shape(self, shape: Shape, body_hash: str) -> str:
        key = hash_of(repr((shape.endpoint, shape.status, shape.fields)))
        self.shapes.setdefault(key, (shape, body_hash))
        return key

    def ahead(self) -> list[Step]:
        """Steps that store them bit by bit, unless there are so few that `save` is quick."""
        parts: list[list[str]] = [[]]
        size = 0
        for key, text in self.bodies.items():
            if len(parts[-1]) == _BODIES_AT_ONCE or size > _TEXT_AT_ONCE:
                parts.append([])
                size = 0
            parts[-1].append(key)
            size += len(text)
        steps: list[Step] = [partial(self._save_bodies, keys=keys) for keys in parts]
        batches = in_batches(list(self.shapes), _SHAPES_AT_ONCE)
        steps += [partial(self._save_shapes, keys=keys) for keys in batches]
        return steps if steps[2:] else []

    def save(self, connection: Connection) -> dict[str, int]:
        """Gives the shapes' ids. A pruning may have taken what was stored ahead."""
        self._save_bodies(connection, list(self.bodies))
        return self._save_shapes(connection, list(self.shapes))

    def _save_bodies(self, connection: Connection, keys: Sequence[str]) -> None:
        for batch in in_batches(keys):
            known = set(connection.scalars(select(bodies.c.hash).where(bodies.c.hash.in_(batch))))
            new = [{"hash": key, "text": self.bodies[key]} for key in batch if key not in known]
            insert_all(connection, bodies, new)

    def _save_shapes(self, connection: Connection, keys: Sequence[str]) -> dict[str, int]:
        ids = shape_ids(connection, keys)
        new = {key: self.shapes[key] for key in keys if key not in ids}
        self._save_bodies(connection, list({body_hash for _, body_hash in new.values()}))
        rows: list[dict[str, Any]] = [
            {"hash": key, "endpoint": endpoint, "status": status, "kind": kind, "body_hash": body}
            for key, ((endpoint, status, kind, _), body) in new.items()
        ]
        insert_numbered(connection, shapes, rows)
        ids |= {row["hash"]: row["id"] for row in rows}
        fields = [
            {"shape_id": ids[key], "path": at, "name": quote(name)[1:-1][:_LONGEST_NAME], "type": t}
            for key, (shape, _) in new.items()
            for at, name, t in shape.fields
        ]
        insert_all(connection, shape_fields, fields)
        return ids


def shape_ids(connection: Connection, keys: Sequence[str]) -> dict[str, int]:
    """Of those that are stored, by their hashes."""
    query = select(shapes.c.hash, shapes.c.id)
    return {
        key: at
        for batch in in_batches(keys)
        for key, at in connection.execute(query.where(shapes.c.hash.in_(batch)))
    }
