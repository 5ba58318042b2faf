"""Opening the ledger, bringing it up to date, and its transactions."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar
from uuid import uuid4

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    exc,
    inspect,
    select,
)

from dejaqa.errors import DejaqaError, StoreError, UsageError, WriteError
from dejaqa.history.backends import Backend, Postgres, Sqlite, require_sqlite
from dejaqa.history.folder import LEDGER_FILE, prepare
from dejaqa.history.schema import REVISION, identity, metadata
from dejaqa.location import Location

T = TypeVar("T")
Step = Callable[[Connection], object]
_MOST_PARAMETERS = 5000
_TRIES = 3
_TURN_SECONDS = 0.25
# A writer that waits for SQLite asks again every 0.1 s.
_PAUSE_SECONDS = 0.12
# Alembic keeps the running migration in a global.
_ALEMBIC = threading.Lock()
_VERSION = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
_FORMAT = _VERSION.select()


@dataclass(frozen=True)
class Planned(Generic[T]):
    """A write that has been worked out, and only has to be made."""

    write: Callable[[Connection], T]
    # What `write` would do itself, and no reader notices. It may be stored beforehand.
    ahead: Sequence[Step] = ()


class Database:
    def __init__(self, location: Location, must_exist: bool = False) -> None:
        require_sqlite()
        self.location = location
        self._backend: Backend = Postgres(location.url) if location.url else Sqlite(location)
        try:
            is_there = location.url or (location.folder / LEDGER_FILE).exists()
            found = self._revision() if is_there else None
            if must_exist and found is None:
                raise UsageError(
                    f"there is no store in {location}. Run `dejaqa record` first, or pass --store."
                )
            self._require_readable(found)
            prepare(location.folder)
            if found != REVISION:
                self._migrate()
        except (OSError, WriteError) as error:
            self.close()
            remedy = (
                "Set XDG_CACHE_HOME to a writable folder."
                if location.url
                else "Make the folder writable, free some disk space, or pass another --store."
            )
            raise StoreError(
                f"the folder {location.folder} cannot be used: {error.strerror}. {remedy}"
            ) from None
        except DejaqaError:
            self.close()
            raise

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction(self._backend.begin_read) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A process that runs for days must not write to a store that a newer one has upgraded."""
        with self._transaction(self._backend.begin_write) as connection:
            self._require_readable(connection.scalar(_FORMAT))
            yield connection

    def change(
        self, basis: Callable[[Connection], object], plan: Callable[[Connection], Planned[T] | None]
    ) -> T | None:
        """Plans without the lock, and writes in one transaction if the plan's basis still holds.

        `basis` quickly gives a value that changes with anything that the plan relies on. Where
        other writers keep getting there first, the last plan is made under the lock.
        """

        def state(connection: Connection) -> object:
            # Pruning, redacting and renaming change the past, and so the store's identity.
            return (own := basis(connection)) and (own, store_id(connection))

        for _ in range(_TRIES):
            with self.read() as connection:
                before, planned = state(connection), plan(connection)
            if planned is None:
                return None
            self.in_turns(planned.ahead)
            with self.write() as connection:
                if state(connection) == before:
                    return planned.write(connection)
        with self.write() as connection:
            planned = plan(connection)
            return planned.write(connection) if planned else None

    def in_turns(self, steps: Iterable[Step], each_turn: Step | None = None) -> None:
        """Each step is whole, and other writers get the lock between short turns of them."""
        left = iter(steps)
        step = next(left, None)
        while step is not None:
            with self.write() as connection:
                end = time.monotonic() + _TURN_SECONDS
                if each_turn:
                    each_turn(connection)
                while step is not None:
                    step(connection)
                    step = next(left, None)
                    if time.monotonic() >= end:
                        break
            if time.monotonic() >= end:
                time.sleep(_PAUSE_SECONDS)

    @contextmanager
    def unlocked(self) -> Iterator[Connection]:
        """For what SQLite cannot run in a transaction, such as VACUUM."""
        with self._translating(), self._backend.engine.connect() as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._translating(), self._backend.engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise self.explain(getattr(error, "orig", None) or error) from None

    def explain(self, error: BaseException) -> StoreError:
        cause = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
        return StoreError(
            f"the store {self.location} cannot be used: {cause}. {self._backend.remedy(cause)}"
        )

    def _revision(self) -> str | None:
        with self.read() as connection:
            tables = inspect(connection).get_table_names()
            if _VERSION.name in tables and "identity" not in tables:
                raise StoreError(
                    f"{self.location} belongs to another program. Give dejaqa a database of "
                    f"its own."
                )
            return str(connection.scalar(_FORMAT)) if _VERSION.name in tables else None

    def _require_readable(self, revision: str | None) -> None:
        if revision is not None and revision > REVISION:
            raise StoreError(
                f"the store {self.location} has format {revision}, and this dejaqa reads up to "
                f"{REVISION}. Upgrade dejaqa; the store was not touched."
            )

    def _migrate(self) -> None:
        with (
            self._translating(),
            self._backend.migrating(),
            self._transaction(self._backend.begin_write) as connection,
        ):
            # Asked again under the lock, since another process may have made it meanwhile.
            is_made = inspect(connection).has_table(_VERSION.name)
            (upgrade if is_made else _create)(connection)


def _create(connection: Connection) -> None:
    """What the migrations would build, without the wait for Alembic."""
    metadata.create_all(connection, checkfirst=False)
    _VERSION.create(connection)
    connection.execute(_VERSION.insert().values(version_num=REVISION))
    connection.execute(identity.insert().values(store_id=uuid4().hex))


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "dejaqa.history:migrations")
    with _ALEMBIC:
        command.upgrade(config, "head")


def store_id(connection: Connection) -> str:
    """An index made under another identity is rebuilt, on whichever machine it is."""
    return str(connection.execute(select(identity.c.store_id)).scalar_one())


def in_batches(items: Sequence[T], size: int = _MOST_PARAMETERS) -> Iterator[Sequence[T]]:
    """A statement takes only so many parameters."""
    for start in range(0, len(items), size):
        yield items[start : start + size]
