"""What differs between a ledger in SQLite and one in PostgreSQL."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol

from sqlalchemy import URL, Dialect, Engine, NullPool, QueuePool, create_engine
from sqlalchemy.util import LRUCache

from dejaqa.errors import StoreError, UsageError
from dejaqa.history.folder import LEDGER_FILE, ledger_lock, make_private
from dejaqa.history.schema import encoded
from dejaqa.location import Location

_BUSY_SECONDS = 60
# PostgreSQL ends a writer that is silent for so long, well before those who wait for it give up.
SILENT_SECONDS = 20
_OLDEST_SQLITE = (3, 35)
_WRITE_LOCK = int.from_bytes(b"dejaqa")
_WRITABLE = "Make the folder writable, or pass another --store."
_BUSY = "Another process is holding it; try again."
_COMPILED: LRUCache[Any, Any] = LRUCache(500)


class Backend(Protocol):
    """A write takes the store's one lock at once, so what it reads cannot go stale."""

    engine: Engine
    begin_read: str
    begin_write: str

    def migrating(self) -> Any:
        """A context in which this process alone may create or upgrade the tables."""

    def remedy(self, cause: str) -> str: ...


def _first_remedy(cause: str, remedies: dict[str, str], otherwise: str) -> str:
    return next((text for words, text in remedies.items() if re.search(words, cause)), otherwise)


@cache
def _sqlite_dialect() -> Dialect:
    """Statements are compiled per dialect object, so all ledgers that a process opens share one."""
    engine = create_engine("sqlite://", poolclass=NullPool, json_serializer=encoded)
    with engine.connect() as connection:
        return connection.dialect


def require_sqlite() -> None:
    """Chroma's index needs it too, wherever the ledger is."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise StoreError(
            f"dejaqa needs SQLite 3.35 or newer, and this Python has {found}. Upgrade the "
            "system's SQLite, or install dejaqa in a Python that brings its own, such as uv's "
            "or conda's."
        )


class Sqlite:
    begin_read, begin_write = "BEGIN", "BEGIN IMMEDIATE"

    def __init__(self, location: Location) -> None:
        self._file = location.folder.absolute() / LEDGER_FILE
        self.engine = Engine(
            QueuePool(self._connect, max_overflow=-1, dialect=_sqlite_dialect()),
            _sqlite_dialect(),
            URL.create("sqlite", database=str(self._file)),
            execution_options={"compiled_cache": _COMPILED},
        )

    def _connect(self) -> Any:
        connection = sqlite3.connect(
            self._file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA secure_delete=ON")
        return connection

    @contextmanager
    def migrating(self) -> Iterator[None]:
        with ledger_lock(self._file.parent):
            make_private(self._file)
            with self.engine.connect() as connection:
                # An older file takes this on at its next VACUUM.
                connection.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            yield

    def remedy(self, cause: str) -> str:
        remedies = {
            "full|I/O": "Free some disk space.",
            "readonly|unable to open": _WRITABLE,
            "locked": _BUSY,
        }
        return _first_remedy(
            cause, remedies, f"Restore {LEDGER_FILE} from a backup, or pass another --store."
        )


def postgres_settings(url: str) -> dict[str, Any]:
    """libpq reads the URL itself, so its options, PGPASSWORD and .pgpass all work."""
    import psycopg

    try:
        stated = psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:
        # libpq's own message may quote the password.
        raise UsageError(
            "the store's URL is not valid. Write it like postgresql://user:password@host/database, "
            "with %, @ and / in the password percent-encoded."
        ) from None
    usual: dict[str, Any] = {
        "connect_timeout": 10,
        "application_name": "dejaqa",
        "client_encoding": "utf8",
    }

    class Unpipelined(psycopg.Cursor[Any]):
        """In the midst of a pipeline a session is never idle, so the server would wait for ever."""

        def executemany(self, query: Any, params_seq: Iterable[Any], **_: Any) -> None:
            for values in params_seq:
                self.execute(query, values)

    # A pooler such as PgBouncer cannot keep prepared statements.
    return usual | stated | {"prepare_threshold": None, "cursor_factory": Unpipelined}


def patience(seconds: float | None = None) -> str:
    """For one transaction: a pooler refuses it at the start of a session, or hands it to others."""
    return f"SET LOCAL idle_in_transaction_session_timeout = '{seconds or SILENT_SECONDS}s'"


class Postgres:
    """One writer at a time also makes ids appear in order, which the index relies on."""

    def __init__(self, url: str) -> None:
        # A reader may think for long, and keeps only a migration waiting.
        self.begin_read = f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {patience(3600)}"
        self.begin_write = (
            f"SET TRANSACTION ISOLATION LEVEL READ COMMITTED; {patience()}; "
            f"SET LOCAL lock_timeout = '{_BUSY_SECONDS}s'; "
            f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        )
        try:
            self.engine = create_engine(
                "postgresql+psycopg://",
                connect_args=postgres_settings(url),
                json_serializer=encoded,
                pool_pre_ping=True,
                max_overflow=15,
                pool_timeout=_BUSY_SECONDS,
            )
        except ImportError:
            raise UsageError(
                'a PostgreSQL store needs the extra "postgres". '
                'In the clone, run: pip install ".[postgres]"'
            ) from None

    @contextmanager
    def migrating(self) -> Iterator[None]:
        yield

    def remedy(self, cause: str) -> str:
        remedies = {
            "password|role .* does not exist|pg_hba": "Check the user and the password.",
            "database .* does not exist": "Create it with `createdb`.",
            "permission denied": "Let this user create and change tables there.",
            "already exists": "Give dejaqa a database or a schema of its own.",
            "No space|disk full": "Free some disk space on the server.",
            "read-only": "Point the URL at the primary.",
            "lock timeout": _BUSY,
            "idle.in.transaction": "Nothing of that write was kept; try again.",
            "index row": "Use a shorter name for the branch or the conversation.",
        }
        return _first_remedy(
            cause, remedies, "Check that the server is up and the URL is right, and try again."
        )
