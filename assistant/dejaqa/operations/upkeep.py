"""`store copy`, `store prune` and `store reindex`."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta

from dejaqa.errors import StoreError, UsageError
from dejaqa.history.copying import copy_ledger, renew_identity
from dejaqa.history.folder import KEY_FILE
from dejaqa.history.pruning import Pruned, prune
from dejaqa.history.similar import count_indexed_shapes
from dejaqa.history.store import Store
from dejaqa.operations.context import Context
from dejaqa.writing import PRIVATE, write_whole


@dataclass(frozen=True)
class Pruning:
    deleted: Pruned
    warnings: list[str] = field(default_factory=list)


class Upkeep:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def copy_to(self, target: Store) -> dict[str, int]:
        """The rows copied, by table."""
        if target.identity() == self._store.identity():
            raise UsageError("those are one store. Name an empty one to copy into.")
        copied = copy_ledger(self._store.database, target.database)
        if (key := self._store.folder / KEY_FILE).exists():
            write_whole(target.folder / KEY_FILE, key.read_bytes(), PRIVATE)
        return copied

    def prune(self, age: timedelta, dry_run: bool = False) -> Pruning:
        """The indexes hold copies of bodies and ids that may be used again, so they all go too."""
        database, warnings = self._store.database, []
        if not dry_run:
            try:
                self._store.index.discard()
            except StoreError as error:
                warnings.append(f"{error} Its old collections are no longer used.")
        with database.write() as connection:
            deleted = prune(connection, self._context.options.clock() - age)
            renew_identity(connection)
            if dry_run:
                connection.rollback()
                return Pruning(deleted)
        if not self._store.location.url:
            try:
                with database.unlocked() as connection:
                    connection.exec_driver_sql("VACUUM")
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            except StoreError as error:
                warnings.append(f"the runs are deleted, but the file did not shrink: {error}")
        return Pruning(deleted, warnings)

    def reindex(self) -> int:
        """Returns how many shapes it holds. Words are indexed when they are next searched."""
        self._store.index.discard()
        return count_indexed_shapes(self._store.database, self._store.index)
