"""Copying a whole ledger into an empty one, of either kind."""

from __future__ import annotations

from sqlalchemy import Connection, Table, func, select

from dejaqa.errors import UsageError
from dejaqa.history.database import Database
from dejaqa.history.inserting import insert_all
from dejaqa.history.schema import identity, metadata

_ROWS_AT_ONCE = 500


def copy_ledger(source: Database, target: Database) -> dict[str, int]:
    """One snapshot into one transaction, so the source may be in use. Returns rows by table."""
    tables = [table for table in metadata.sorted_tables if table is not identity]
    with source.read() as reading, target.write() as writing:
        if any(writing.execute(select(table).limit(1)).first() for table in tables):
            raise UsageError(
                f"{target.location} holds a history already. Copy into an empty store."
            )
        return {table.name: _copy_table(reading, writing, table) for table in tables}


def _copy_table(reading: Connection, writing: Connection, table: Table) -> int:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
    copied = 0
    for rows in reading.execute(query).mappings().partitions():
        insert_all(writing, table, [dict(row) for row in rows])
        copied += len(rows)
    if copied and "id" in table.c and writing.dialect.name == "postgresql":
        counter = func.pg_get_serial_sequence(table.name, "id")
        writing.execute(select(func.setval(counter, func.max(table.c.id))))
    return copied
