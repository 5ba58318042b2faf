"""Changing the past in short turns, and leaving no copy in an index or in the ledger's file."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from uuid import uuid4

from sqlalchemy import Connection, exists, select

from dejaqa.errors import StoreError
from dejaqa.history.database import Step, in_batches, store_id
from dejaqa.history.schema import bodies, identity, responses, shape_fields, shapes
from dejaqa.history.store import Store

_AT_ONCE = 100
_PAGES_AT_ONCE = 200
_INCREMENTAL = 2
_READERS_SECONDS = 60
_SHAPE_IS_UNUSED = ~exists().where(responses.c.shape_id == shapes.c.id)
_EXAMPLE_IS_UNUSED = ~exists().where(responses.c.body_hash == shapes.c.body_hash)
_BODY_IS_UNUSED = ~exists().where(responses.c.body_hash == bodies.c.hash)


class Eraser:
    def __init__(self, store: Store) -> None:
        self.database = store.database
        self.warnings: list[str] = []
        self._store = store
        self._identities: set[str] = set()

    def renew_identity(self, connection: Connection) -> None:
        """Each machine's index is then built anew, and so is each write that is being planned."""
        self._identities.add(store_id(connection))
        connection.execute(identity.update().values(store_id=uuid4().hex))

    def discard_indexes(self) -> None:
        try:
            self._store.index.discard(self._identities)
        except StoreError as error:
            self.warnings.append(f"{error} Its old collections are no longer used.")

    def apply(self, steps: Iterable[Step]) -> None:
        self.database.in_turns(steps, self.renew_identity)

    def finish(self, is_thorough: bool = False) -> None:
        """Only SQLite's VACUUM is thorough, and that holds the lock while it copies the file."""
        self._drop_unused()
        self.apply([lambda _: None])
        self.discard_indexes()
        if self._store.location.url:
            return
        try:
            with self.database.unlocked() as connection:
                if is_thorough or _pragma(connection, "auto_vacuum") != _INCREMENTAL:
                    connection.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
                    connection.exec_driver_sql("VACUUM")
                free = _pragma(connection, "freelist_count")
            self.database.in_turns([_shrink] * -(-free // _PAGES_AT_ONCE))
            self._empty_log()
        except StoreError as error:
            self.warnings.append(f"the file still holds what was taken out: {error}")

    def _drop_unused(self) -> None:
        """The shapes and bodies that no response has. Each step looks again before it deletes."""
        with self.database.read() as connection:
            unsure = select(shapes.c.id).where(_SHAPE_IS_UNUSED | _EXAMPLE_IS_UNUSED)
            ids = connection.scalars(unsure).all()
            hashes = connection.scalars(select(bodies.c.hash).where(_BODY_IS_UNUSED)).all()
        self.apply(partial(_drop_shapes, batch) for batch in in_batches(ids, _AT_ONCE))
        self.apply(partial(_drop_bodies, batch) for batch in in_batches(hashes, _AT_ONCE))

    def _empty_log(self) -> None:
        """That has to wait for readers, and keeps writers out while it does."""
        end = time.monotonic() + _READERS_SECONDS
        with self.database.unlocked() as connection, _impatient(connection):
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")
            while _pragma(connection, "wal_checkpoint(TRUNCATE)"):
                if time.monotonic() > end:
                    raise StoreError("another process is reading it. Run this again later.")
                time.sleep(0.3)


def _drop_shapes(ids: Sequence[int], connection: Connection) -> None:
    own = shapes.c.id.in_(ids)
    unused = connection.scalars(select(shapes.c.id).where(own, _SHAPE_IS_UNUSED)).all()
    connection.execute(shape_fields.delete().where(shape_fields.c.shape_id.in_(unused)))
    connection.execute(shapes.delete().where(shapes.c.id.in_(unused)))
    # A shape's example may be a body that is about to go.
    having = select(responses.c.body_hash).where(responses.c.shape_id == shapes.c.id)
    connection.execute(
        shapes.update().where(own).values(body_hash=having.limit(1).scalar_subquery())
    )


def _drop_bodies(hashes: Sequence[str], connection: Connection) -> None:
    is_example = exists().where(shapes.c.body_hash == bodies.c.hash)
    connection.execute(
        bodies.delete().where(bodies.c.hash.in_(hashes), _BODY_IS_UNUSED, ~is_example)
    )


def _pragma(connection: Connection, name: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {name}").all()[0][0])


def _shrink(connection: Connection) -> None:
    # Python's driver takes one step of this statement, and a step frees one page.
    with closing(connection.connection.cursor()) as cursor:
        for _ in range(_PAGES_AT_ONCE):
            cursor.execute("PRAGMA incremental_vacuum(1)")
            cursor.fetchall()


@contextmanager
def _impatient(connection: Connection) -> Iterator[None]:
    usual = _pragma(connection, "busy_timeout")
    _pragma(connection, "busy_timeout=100")
    try:
        yield
    finally:
        _pragma(connection, f"busy_timeout={usual}")
