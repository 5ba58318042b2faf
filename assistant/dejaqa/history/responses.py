"""Storing and loading responses."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from dejaqa.compare.response import Response
from dejaqa.compare.sketch import sketch_of
from dejaqa.history.contents import Contents, Shape
from dejaqa.history.database import in_batches
from dejaqa.history.inserting import insert_numbered
from dejaqa.history.records import Address
from dejaqa.history.schema import bodies, encoded, requests, responses
from dejaqa.history.snapshots import SNAPSHOT, from_row
from dejaqa.records import RecallSnapshot, StoredResponse

# Beside a row's definition, and missing from the rows that earlier versions wrote.
_MARKS = "marks"

NewRow = dict[str, Any]
"""A row that is made before the lock is taken. Saving it adds its "id", and the ids it links to."""


def requests_of(address: Address) -> ColumnElement[bool]:
    return (requests.c.suite == address.suite) & (requests.c.environment == address.environment)


def request_ids(
    connection: Connection, address: Address, names: Iterable[str] = ()
) -> dict[str, int]:
    """The ids of a suite's requests. Those with these names are created where they are new."""
    where = {"suite": address.suite, "environment": address.environment}
    rows = connection.execute(select(requests.c.name, requests.c.id).filter_by(**where))
    known: dict[str, int] = dict(rows.all())
    new: list[NewRow] = [{**where, "name": name} for name in names if name not in known]
    insert_numbered(connection, requests, new)
    return known | {row["name"]: row["id"] for row in new}


class Added(NamedTuple):
    name: str
    response: Response
    row: NewRow


class NewResponses:
    """Responses that are about to be stored."""

    def __init__(self) -> None:
        self.contents = Contents()
        self.added: list[Added] = []

    def add(
        self, name: str, response: Response, definition: dict[str, str], is_sent: bool
    ) -> NewRow:
        row = response_row(self.contents, response, definition, is_sent)
        self.added.append(Added(name, response, row))
        return row

    def sample(self, name: str, response: Response, definition: dict[str, str]) -> NewRow:
        """One that is stored already, or else one that no service sent."""
        if isinstance(response, StoredResponse):
            return {"id": response.id}
        return self.add(name, response, definition, is_sent=False)

    def save(
        self, connection: Connection, ids: Mapping[str, int], run_id: int | None = None
    ) -> None:
        shape_ids = self.contents.save(connection)
        for name, _, row in self.added:
            shape_id = shape_ids.get(row.pop("shape"))
            row.update(request_id=ids[name], run_id=run_id, shape_id=shape_id)
        insert_numbered(connection, responses, [added.row for added in self.added])


def response_row(
    contents: Contents, response: Response, definition: dict[str, str], is_sent: bool
) -> NewRow:
    """In place of its shape's id, it has the hash under "shape"."""
    body_hash, shape = contents.add_body(response.text), None
    if is_sent and response.method != SNAPSHOT:
        shape = contents.add_shape(Shape.of(response), body_hash)
        response.forget_body()
    return {
        "shape": shape,
        "gist": sketch_of(response).gist_hash if shape else body_hash[:16],
        "method": response.method,
        "url": response.url,
        "status": response.status,
        "headers": encoded(response.headers),
        "body_hash": body_hash,
        "is_binary": response.binary,
        "elapsed_ms": response.elapsed_ms,
        "captured_at": response.captured_at,
        "definition": definition_column(response, definition),
        "echoes": encoded(response.echoes),
    }


def definition_column(response: Response, definition: dict[str, str]) -> str:
    return encoded(definition if response.is_coarse else definition | {_MARKS: "fine"})


def own_fields(response: Response) -> dict[str, Any]:
    return {field.name: getattr(response, field.name) for field in fields(Response)}


def _interned(table: dict[str, str]) -> dict[str, str]:
    """Thousands of samples repeat the same few names and values."""
    return {sys.intern(name): sys.intern(value) for name, value in table.items()}


def load_responses(connection: Connection, ids: Iterable[int]) -> dict[int, StoredResponse]:
    return {at: row for at, row in load_rows(connection, ids).items() if row.method != SNAPSHOT}


def load_snapshots(connection: Connection, ids: Iterable[int]) -> dict[int, RecallSnapshot]:
    rows = load_rows(connection, ids, responses.c.method == SNAPSHOT)
    return {at: from_row(row) for at, row in rows.items()}


def load_rows(
    connection: Connection, ids: Iterable[int], *conditions: ColumnElement[bool]
) -> dict[int, StoredResponse]:
    found = {}

    @lru_cache(maxsize=4096)
    def shared(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
        """The samples of a request mostly have the same."""
        return _interned(dict(pairs))

    for batch in in_batches(sorted(set(ids))):
        query = select(responses, bodies.c.text).join(bodies).where(responses.c.id.in_(batch))
        for row in connection.execute(query.where(*conditions)):
            found[row.id] = StoredResponse(
                status=row.status,
                text=row.text,
                captured_at=row.captured_at,
                headers=_interned(row.headers),
                binary=row.is_binary,
                method=sys.intern(row.method),
                url=sys.intern(row.url),
                elapsed_ms=row.elapsed_ms,
                echoes=shared(tuple((row.echoes or {}).items())),
                is_coarse=not row.definition.pop(_MARKS, None) and row.method != SNAPSHOT,
                id=row.id,
                definition=shared(tuple(row.definition.items())),
            )
    return found
