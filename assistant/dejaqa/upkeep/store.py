"""`store copy`, `store prune`, `store redact` and `store reindex`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection

from dejaqa.context.context import Context
from dejaqa.errors import StoreError, UsageError
from dejaqa.history.copying import copy_ledger, renew_identity
from dejaqa.history.folder import KEY_FILE
from dejaqa.history.pruning import Pruned, prune
from dejaqa.history.search.similar import count_indexed_shapes
from dejaqa.privacy.screen import Screen
from dejaqa.privacy.store_redaction import Redacted, redact_ledger
from dejaqa.upkeep.chat_log import ChatLog
from dejaqa.writing import PRIVATE, write_whole

if TYPE_CHECKING:
    from dejaqa.upkeep.conversations import Conversations

T = TypeVar("T")


class Upkeep:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def copy_to(self, other: Upkeep) -> dict[str, int]:
        """How many conversations were copied, and how many rows of each table."""
        target = other._store
        if target.identity() == self._store.identity():
            raise UsageError("those are one store. Name an empty one to copy into.")
        copied = copy_ledger(self._store.database, target.database)
        if (key := self._store.folder / KEY_FILE).exists():
            write_whole(target.folder / KEY_FILE, key.read_bytes(), PRIVATE)
        with self._conversations() as old, other._conversations() as new:
            return copied | {"conversations": old.copy_to(new)}

    def _conversations(self) -> closing[Conversations]:
        return closing(ChatLog(self._context).conversations())

    def prune(self, age: timedelta, dry_run: bool = False) -> tuple[Pruned, list[str]]:
        before = self._context.options.clock() - age
        return self._erase(lambda connection: prune(connection, before), dry_run)

    def redact(self, dry_run: bool = False) -> tuple[Redacted, int, list[str]]:
        """With the number of conversations that quoted what went, and warnings."""
        screen = Screen(self._context, is_thorough=True)
        done, warnings = self._erase(lambda connection: redact_ledger(connection, screen), dry_run)
        for file in map(Path, () if dry_run else done.files):
            if file.is_relative_to(self._store.folder.resolve()):
                file.unlink(missing_ok=True)
        warnings += [
            f'the file that "{name}" last ran from is missing or broken, so no rule that is newer '
            "than that run was applied. Check that suite once from here, and redact again."
            for name in screen.unread_suites()
        ]
        with self._conversations() as conversations:
            return done, conversations.forget(done.values, dry_run), warnings

    def _erase(self, change: Callable[[Connection], T], dry_run: bool) -> tuple[T, list[str]]:
        """With warnings. The indexes hold copies of what goes, so they all go too."""
        database, warnings = self._store.database, []
        with database.write() as connection:
            done = change(connection)
            renew_identity(connection)
            if dry_run:
                connection.rollback()
                return done, []
            try:
                self._store.index.discard()
            except StoreError as error:
                warnings.append(f"{error} Its old collections are no longer used.")
        if not self._store.location.url:
            try:
                with database.unlocked() as connection:
                    connection.exec_driver_sql("VACUUM")
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            except StoreError as error:
                warnings.append(f"the file still holds what was taken out: {error}")
        return done, warnings

    def reindex(self) -> int:
        """Returns how many shapes it holds. Words are indexed when they are next searched."""
        self._store.index.discard()
        return count_indexed_shapes(self._store.database, self._store.index)
