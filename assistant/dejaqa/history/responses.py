"""Storing and loading responses. A body is stored once per content hash."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from dejaqa.compare.names import endpoint_of
from dejaqa.compare.response import Response
from dejaqa.compare.shapes import gist_of, shape_of
from dejaqa.compare.values import quote
from dejaqa.history.database import in_batches, insert_all, insert_for_ids
from dejaqa.history.records import Address
from dejaqa.history.schema import bodies, requests, responses, shape_fields, shapes
from dejaqa.history.snapshots import SNAPSHOT, from_row
from dejaqa.records import RecallSnapshot, StoredResponse

# PostgreSQL indexes no longer text.
_LONGEST_NAME = 500
# Beside a row's definition, and missing from the rows that earlier versions wrote.
_MARKS = "marks"


class Captured(NamedTuple):
    request_id: int
    response: Response
    definition: dict[str, str]


class Saved(NamedTuple):
    response: StoredResponse
    shape_id: int | None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def request_ids(connection: Connection, address: Address, names: Iterable[str]) -> dict[str, int]:
    """The ids of these requests, which are created where they are new."""
    where = {"suite": address.suite, "environment": address.environment}
    rows = connection.execute(select(requests.c.name, requests.c.id).filter_by(**where))
    known = {row.name: row.id for row in rows}
    missing = [name for name in names if name not in known]
    created = insert_for_ids(connection, requests, [{**where, "name": name} for name in missing])
    return known | dict(zip(missing, created, strict=True))


def save_responses(
    connection: Connection, run_id: int | None, captured: Sequence[Captured]
) -> list[Saved]:
    rows = response_rows(connection, run_id, captured)
    ids = insert_for_ids(connection, responses, rows)
    return [
        Saved(
            StoredResponse(**own_fields(item.response), id=found, definition=item.definition),
            row["shape_id"],
        )
        for item, found, row in zip(captured, ids, rows, strict=True)
    ]


def response_rows(
    connection: Connection, run_id: int | None, captured: Sequence[Captured]
) -> list[dict[str, Any]]:
    """Stores the bodies and shapes that the rows refer to."""
    hashes = [_hash(item.response.text) for item in captured]
    _save_bodies(
        connection, {h: item.response.text for h, item in zip(hashes, captured, strict=True)}
    )
    sent = [at for at, item in enumerate(captured) if run_id and item.response.method != SNAPSHOT]
    found_shapes = _save_shapes(
        connection, [captured[at].response for at in sent], [hashes[at] for at in sent]
    )
    by_position = dict(zip(sent, found_shapes, strict=True))
    shape_ids = [by_position.get(at) for at in range(len(captured))]
    return [
        {
            "request_id": request_id,
            "run_id": run_id,
            "shape_id": shape_id,
            "gist": (_hash(gist_of(response)) if shape_id else body_hash)[:16],
            "method": response.method,
            "url": response.url,
            "status": response.status,
            "headers": response.headers,
            "body_hash": body_hash,
            "is_binary": response.binary,
            "elapsed_ms": response.elapsed_ms,
            "captured_at": response.captured_at,
            "definition": definition if response.is_coarse else definition | {_MARKS: "fine"},
            "echoes": response.echoes,
        }
        for (request_id, response, definition), body_hash, shape_id in zip(
            captured, hashes, shape_ids, strict=True
        )
    ]


def own_fields(response: Response) -> dict[str, Any]:
    return {field.name: getattr(response, field.name) for field in fields(Response)}


def _save_bodies(connection: Connection, texts: dict[str, str]) -> None:
    for batch in in_batches(list(texts)):
        known = set(connection.scalars(select(bodies.c.hash).where(bodies.c.hash.in_(batch))))
        insert_all(
            connection, bodies, [{"hash": h, "text": texts[h]} for h in batch if h not in known]
        )


def _save_shapes(connection: Connection, seen: list[Response], body_hashes: list[str]) -> list[int]:
    keys = []
    first: dict[str, tuple[dict[str, Any], list[tuple[str, str, str]]]] = {}
    for response, body_hash in zip(seen, body_hashes, strict=True):
        endpoint = endpoint_of(response.method, response.url)
        shape = sorted(shape_of(response.body))
        keys.append(_hash(repr((endpoint, response.status, shape))))
        row = {"endpoint": endpoint, "status": response.status, "kind": response.body.kind}
        response.forget_body()
        first.setdefault(keys[-1], ({**row, "hash": keys[-1], "body_hash": body_hash}, shape))
    ids: dict[str, int] = {}
    for batch in in_batches(list(first)):
        rows = connection.execute(
            select(shapes.c.hash, shapes.c.id).where(shapes.c.hash.in_(batch))
        )
        ids |= {row.hash: row.id for row in rows}
    new = [key for key in first if key not in ids]
    ids.update(
        zip(new, insert_for_ids(connection, shapes, [first[key][0] for key in new]), strict=True)
    )
    insert_all(
        connection,
        shape_fields,
        [
            {
                "shape_id": ids[key],
                "path": path,
                "name": quote(name)[1:-1][:_LONGEST_NAME],
                "type": kind,
            }
            for key in new
            for path, name, kind in first[key][1]
        ],
    )
    return [ids[key] for key in keys]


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
    for batch in in_batches(list(set(ids))):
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
                echoes=row.echoes or {},
                is_coarse=not row.definition.pop(_MARKS, None) and row.method != SNAPSHOT,
                id=row.id,
                definition=_interned(row.definition),
            )
    return found
