"""Inserting many rows while others wait for the lock. SQLAlchemy takes several times as long."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import JSON, Column, Connection, Dialect, Table, func, select

from dejaqa.history.database import in_batches
from dejaqa.history.schema import Moment, Text, encoded

_ROWS_AT_ONCE = 2000
_LONGEST_TEXT = 2**25


def insert_all(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """The rows have the same keys."""
    dialect, columns = connection.dialect, [table.c[name] for name in (rows[0] if rows else ())]
    names = ", ".join(f'"{column.name}"' for column in columns)
    start = f"INSERT INTO {table.name} ({names})"
    for batch in in_batches(rows, _ROWS_AT_ONCE):
        by_column = (_stored(c, [row[c.name] for row in batch], dialect) for c in columns)
        values = list(zip(*by_column, strict=True))
        if dialect.name == "sqlite":
            connection.exec_driver_sql(f"{start} VALUES ({', '.join('?' * len(columns))})", values)
            continue
        casts = (f"CAST(r ->> {at} AS {c.type.compile(dialect)})" for at, c in enumerate(columns))
        query = f"{start} SELECT {', '.join(casts)} FROM jsonb_array_elements(%s::jsonb) AS r"
        for text in _as_json(values):
            connection.exec_driver_sql(query, (text,))


def _as_json(values: Sequence[tuple[Any, ...]]) -> list[str]:
    """In parts, where one would be too long for PostgreSQL's jsonb."""
    text, half = json.dumps(values, ensure_ascii=False), len(values) // 2
    is_long = half and len(text) > _LONGEST_TEXT
    return _as_json(values[:half]) + _as_json(values[half:]) if is_long else [text]


def _stored(column: Column[Any], values: list[Any], dialect: Dialect) -> list[Any]:
    kind = column.type
    if isinstance(kind, JSON):
        return [None if v is None and kind.none_as_null else str(encoded(v)) for v in values]
    if isinstance(kind, Moment):
        moments = (kind.process_bind_param(value, dialect) for value in values)
        return [moment and moment.isoformat(" ", "microseconds") for moment in moments]
    if isinstance(kind, Text):
        return [kind.process_bind_param(value, dialect) for value in values]
    return values


def insert_numbered(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Gives each row its "id"."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        first = (connection.scalar(select(func.max(table.c.id))) or 0) + 1
        ids: Iterable[int] = range(first, first + len(rows))
    else:
        following = func.nextval(func.pg_get_serial_sequence(table.name, "id"))
        series = select(following).select_from(func.generate_series(1, len(rows)))
        ids = sorted(connection.scalars(series))
    for row, at in zip(rows, ids, strict=True):
        row["id"] = at
    insert_all(connection, table, rows)
