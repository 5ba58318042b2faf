"""Where conversations are kept, and the queue that gives each one message at a time."""

from __future__ import annotations

import re
import sqlite3
import threading
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import FileLock
from langgraph.checkpoint.sqlite import SqliteSaver

from dejaqa.api.personal.text import blanker
from dejaqa.errors import StoreError
from dejaqa.history.folder import CACHE_FOLDER, CONVERSATIONS_FILE, TYPED_FILE, make_private
from dejaqa.history.store import Store
from dejaqa.upkeep.checkpoints import NAMES, Checkpoints, lock_key
from dejaqa.writing import write_whole


class Conversations:
    """With no store, they last as long as the process."""

    def __init__(self, store: Store | None) -> None:
        self._waiting: dict[str, deque[object]] = {}
        self._changed = threading.Condition()
        self._typed = store.folder / TYPED_FILE if store else None
        self._checkpoints: Checkpoints
        if store and store.location.url:
            from dejaqa.upkeep.postgres import InPostgres

            self._checkpoints = InPostgres(store.location.url, store.database.explain)
        else:
            self._checkpoints = _InSqlite(store.folder if store else None)
        self.checkpointer = self._checkpoints.checkpointer

    def close(self) -> None:
        self._checkpoints.close()

    def latest(self, prefix: str) -> str | None:
        """The conversation with such a name that was last spoken in."""
        return next(iter(self._checkpoints.names(prefix)), None)

    def copy_to(self, other: Conversations) -> int:
        """Returns how many there were."""
        names = set()
        for saved in reversed(list(self.checkpointer.list(None))):
            place = saved.config["configurable"]
            names.add(place["thread_id"])
            parent: Any = saved.parent_config or {"configurable": {**place, "checkpoint_id": None}}
            versions = saved.checkpoint["channel_versions"]
            config = other.checkpointer.put(parent, saved.checkpoint, saved.metadata, versions)
            for task, writes in groupby(saved.pending_writes or [], key=lambda write: write[0]):
                other.checkpointer.put_writes(config, [write[1:] for write in writes], task)
        return len(names)

    def forget(self, values: Collection[str], dry_run: bool) -> int:
        """Deletes those that quote one of these, and says how many. A long one may be cut short."""
        blank = blanker(
            value if len(value) < 40 else value[:24].rsplit(" ", 1)[0] for value in values
        )
        saved = self.checkpointer.list(None) if values else ()
        texts = (
            (s.config["configurable"]["thread_id"], repr((s.checkpoint, s.pending_writes)))
            for s in saved
        )
        names = {name for name, text in texts if blank(text) != text}
        if names and not dry_run:
            for name in names:
                self.checkpointer.delete_thread(name)
            self._checkpoints.compact()
            if self._typed and self._typed.exists():
                typed = self._typed.read_text("utf-8", "replace")
                write_whole(self._typed, blanker(values)(typed).encode())
        return len(names)

    def prune(self, before: datetime, dry_run: bool) -> int:
        """Deletes those in which nothing was said since, and says how many."""

        def is_old(name: str) -> bool:
            last = self.checkpointer.get_tuple({"configurable": {"thread_id": name}})
            return bool(last and datetime.fromisoformat(last.checkpoint["ts"]) < before)

        pruned = 0
        for name in filter(is_old, self._checkpoints.names("")):
            with self.turn_in(name):
                if is_old(name):
                    pruned += 1
                    if not dry_run:
                        self.checkpointer.delete_thread(name)
        if pruned and not dry_run:
            self._checkpoints.compact()
        if self._typed and self._typed.exists() and not dry_run:
            # The terminal heads each line with the local time at which it was typed.
            since = f"\n# {before.astimezone():%Y-%m-%d %H:%M:%S}".encode()
            lines = re.split(rb"(?=\n# \d{4}-)", self._typed.read_bytes())
            write_whole(self._typed, b"".join(line for line in lines if line >= since))
        return pruned

    @contextmanager
    def turn_in(self, conversation: str) -> Iterator[None]:
        """First come, first served. Two turns at once would each overwrite the other's messages."""
        ticket = object()
        with self._changed:
            queue = self._waiting.setdefault(conversation, deque())
            queue.append(ticket)
        try:
            with self._changed:
                self._changed.wait_for(lambda: queue[0] is ticket)
            with self._checkpoints.alone_in(conversation):
                yield
        finally:
            with self._changed:
                queue.remove(ticket)
                if not queue:
                    del self._waiting[conversation]
                self._changed.notify_all()


class _InSqlite:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._file = folder / CONVERSATIONS_FILE if folder else ":memory:"
        with self._translating():
            if isinstance(self._file, Path):
                make_private(self._file)
            self._connection = sqlite3.connect(self._file, timeout=60, check_same_thread=False)
        self.checkpointer = SqliteSaver(self._connection)
        with self.alone_in(""):
            self.checkpointer.setup()

    def close(self) -> None:
        self._connection.close()

    def compact(self) -> None:
        with self._translating():
            self._connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def names(self, prefix: str) -> list[str]:
        with self._translating(), self.checkpointer.cursor(transaction=False) as cursor:
            return [row[0] for row in cursor.execute(NAMES.format("?"), (f"{prefix}%",))]

    @contextmanager
    def alone_in(self, conversation: str) -> Iterator[None]:
        name = f"{lock_key(conversation).hex()}.lock"
        with (
            self._translating(),
            FileLock(make_private(self._folder / CACHE_FOLDER / name))
            if self._folder
            else nullcontext(),
        ):
            yield

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, PermissionError) as error:
            raise StoreError(
                f"{self._file} cannot be used: {error}. Make it writable, or delete it to "
                f"start afresh."
            ) from None
