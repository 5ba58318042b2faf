"""Conversations in PostgreSQL, where any number of bots may share them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from dejaqa.errors import StoreError
from dejaqa.history.backends import postgres_settings
from dejaqa.upkeep.checkpoints import LATEST, lock_key

_POLL_SECONDS = 0.05
_WAIT_SECONDS = 15


class InPostgres:
    """One connection holds all of this process's locks, so a crash releases them."""

    def __init__(self, url: str, explain: Callable[[BaseException], StoreError]) -> None:
        self._settings = postgres_settings(url)
        self._settings.update(autocommit=True, row_factory=dict_row)
        self._explain = explain
        self._holder: psycopg.Connection[Any] | None = None
        self._holding = threading.Lock()
        self._pool: Any = ConnectionPool(
            kwargs=self._settings,
            min_size=1,
            max_size=2,
            open=True,
            timeout=_WAIT_SECONDS,
            check=ConnectionPool.check_connection,
        )
        self.checkpointer = PostgresSaver(self._pool)
        with self.alone_in(""):
            self.checkpointer.setup()

    def close(self) -> None:
        self._pool.close()
        if self._holder:
            self._holder.close()

    def compact(self) -> None:
        """The server's autovacuum does it."""

    def latest(self, prefix: str) -> str | None:
        with self._pool.connection() as connection:
            row = connection.execute(LATEST.format("%s"), (f"{prefix}%",)).fetchone()
        return str(row["thread_id"]) if row else None

    @contextmanager
    def alone_in(self, conversation: str) -> Iterator[None]:
        key = int.from_bytes(lock_key(conversation), signed=True)
        try:
            while not self._ask("pg_try_advisory_lock", key):
                time.sleep(_POLL_SECONDS)
            try:
                yield
            finally:
                # A connection that is gone has let go already.
                with suppress(psycopg.OperationalError):
                    self._ask("pg_advisory_unlock", key)
        except psycopg.Error as error:
            raise self._explain(error) from None

    def _ask(self, function: str, key: int) -> bool:
        query = f"SELECT {function}(%s) AS done"
        with self._holding:
            if self._holder:
                with suppress(psycopg.OperationalError):
                    return bool(self._holder.execute(query, (key,)).fetchall()[0]["done"])
            self._holder = psycopg.connect(**self._settings)
            return bool(self._holder.execute(query, (key,)).fetchall()[0]["done"])
