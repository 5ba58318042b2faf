"""Conversations in PostgreSQL, where any number of bots may share them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from dejaqa.errors import StoreError
from dejaqa.history import backends
from dejaqa.history.backends import patience, postgres_settings
from dejaqa.upkeep.checkpoints import NAMES, lock_key

_POLL_SECONDS = 0.05
_WAIT_SECONDS = 15


class _Pool(ConnectionPool[Any]):
    """Each use is one transaction, which the server ends if this machine falls silent."""

    @contextmanager
    def connection(self, timeout: float | None = None) -> Iterator[Any]:
        with super().connection(timeout) as connection, connection.transaction():
            connection.execute(patience())
            yield connection


class InPostgres:
    def __init__(self, url: str, explain: Callable[[BaseException], StoreError]) -> None:
        settings = postgres_settings(url)
        settings.update(autocommit=True, row_factory=dict_row)
        self._explain = explain
        self._locks = _Locks(settings)
        self._pool = _Pool(
            kwargs=settings,
            min_size=1,
            max_size=2,
            open=True,
            timeout=_WAIT_SECONDS,
            check=ConnectionPool.check_connection,
        )
        self.checkpointer = PostgresSaver(self._pool)
        self.checkpointer.supports_pipeline = False
        # It makes indexes in a way that no transaction allows.
        with self.alone_in(""), psycopg.connect(**settings) as connection:
            PostgresSaver(cast(Any, connection)).setup()

    def close(self) -> None:
        self._pool.close()
        self._locks.close()

    def compact(self) -> None:
        """The server's autovacuum does it."""

    def names(self, prefix: str) -> list[str]:
        with self._pool.connection() as connection:
            rows = connection.execute(NAMES.format("%s"), (f"{prefix}%",)).fetchall()
        return [row["thread_id"] for row in rows]

    @contextmanager
    def alone_in(self, conversation: str) -> Iterator[None]:
        key = int.from_bytes(lock_key(conversation), signed=True)
        try:
            while not self._locks.take(key):
                time.sleep(_POLL_SECONDS)
            try:
                yield
            finally:
                self._locks.release(key)
        except psycopg.Error as error:
            raise self._explain(error) from None


class _Locks:
    """One connection holds all of this process's locks, in a transaction that is kept from idling.

    So they end with a process that crashes or vanishes, and a pooler keeps them on one session.
    A query with parameters would keep a snapshot open, which holds up the making of an index.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._connection: psycopg.Connection[Any] | None = None
        self._held: set[int] = set()
        self._using = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def take(self, key: int) -> bool:
        with self._using:
            if self._connection:
                with suppress(psycopg.Error):
                    return self._take(self._connection, key)
                self._disconnect()
            self._connection = psycopg.connect(**self._settings)
            return self._take(self._connection, key)

    def _take(self, connection: psycopg.Connection[Any], key: int) -> bool:
        if not self._held:
            connection.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {patience()}")
        if connection.execute(f"SELECT pg_try_advisory_lock('{key}') AS got").fetchall()[0]["got"]:
            self._held.add(key)
            return True
        if not self._held:
            connection.execute("COMMIT")
        return False

    def release(self, key: int) -> None:
        with self._using:
            if key in self._held:
                self._held.remove(key)
                self._send(f"SELECT pg_advisory_unlock('{key}')" + "; COMMIT" * (not self._held))

    def close(self) -> None:
        self._closed.set()
        with self._using:
            self._disconnect()

    def _beat(self) -> None:
        while not self._closed.wait(backends.SILENT_SECONDS / 5):
            with self._using:
                if self._held:
                    self._send("SELECT 1")

    def _send(self, query: str) -> None:
        try:
            if self._connection:
                self._connection.execute(query)
        except psycopg.Error:
            self._disconnect()

    def _disconnect(self) -> None:
        """A connection that is gone has let go of all."""
        if self._connection:
            self._connection.close()
        self._connection, self._held = None, set()
