"""`store copy`, `store prune`, `store redact` and `store reindex`."""

from __future__ import annotations

from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from dejaqa.context.context import Context
from dejaqa.errors import UsageError
from dejaqa.history.copying import copy_ledger
from dejaqa.history.erasing import Eraser
from dejaqa.history.folder import ARTIFACTS, CONVERSATIONS_FILE, KEY_FILE
from dejaqa.history.pruning import Pruned, count_prunable, prune, shown_files
from dejaqa.history.search.similar import count_indexed_shapes
from dejaqa.privacy.screen import Screen
from dejaqa.privacy.store_redaction import Redacted, plan_redaction
from dejaqa.upkeep.chat_log import ChatLog
from dejaqa.writing import PRIVATE, naming_failure, write_whole

if TYPE_CHECKING:
    from dejaqa.upkeep.conversations import Conversations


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
        """With warnings."""
        before, eraser = self._context.options.clock() - age, Eraser(self._store)
        if dry_run:
            with self._store.database.read() as connection:
                pruned, doomed = count_prunable(connection, before)
        else:
            pruned, doomed = prune(eraser, before), set()
            eraser.finish()
        with self._store.database.read() as connection:
            shown = shown_files(connection, doomed)
        for file in self._store.folder.glob(ARTIFACTS):
            with naming_failure(file), suppress(FileNotFoundError):
                is_old = file.is_file() and file.stat().st_mtime < before.timestamp()
                if is_old and file.name not in shown:
                    pruned.artifacts += 1
                    if not dry_run:
                        file.unlink()
        if self._store.location.url or (self._store.folder / CONVERSATIONS_FILE).exists():
            with self._conversations() as conversations:
                pruned.conversations = conversations.prune(before, dry_run)
        return pruned, eraser.warnings

    def redact(self, dry_run: bool = False) -> tuple[Redacted, int, list[str]]:
        """With the number of conversations that quoted what went, and warnings."""
        eraser, screen = Eraser(self._store), Screen(self._context, is_thorough=True)
        with self._store.database.read() as connection:
            done, rewrite = plan_redaction(connection, screen)
        # These go first, since only the ledger's old responses say what to look for.
        with self._conversations() as conversations:
            quoting = conversations.forget(done.values, dry_run)
        if not dry_run:
            for file in map(Path, done.files):
                if file.is_relative_to(self._store.folder.resolve()):
                    file.unlink(missing_ok=True)
            eraser.apply(rewrite.steps())
            while rewrite.is_overtaken:
                with self._store.database.read() as connection:
                    _, rewrite = plan_redaction(connection, screen)
                eraser.apply(rewrite.steps())
            eraser.finish(is_thorough=True)
        unread = [
            f'the file that "{name}" last ran from is missing or broken, so no rule that is newer '
            "than that run was applied. Check that suite once from here, and redact again."
            for name in screen.unread_suites()
        ]
        return done, quoting, eraser.warnings + unread

    def reindex(self) -> int:
        """Returns how many shapes it holds. Words are indexed when they are next searched."""
        self._store.index.discard()
        return count_indexed_shapes(self._store.database, self._store.index)
