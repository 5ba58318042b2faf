"""The embedded Chroma index. It is disposable: whatever is doubtful is rebuilt from the ledger.

Embedded Chroma loses vectors when two processes hold it open, and a crash inside a write can leave
a folder that kills the next process to open it. So each use takes a lock, opens, works and closes,
and a folder is opened only if it is exactly as a clean close left it.
"""

from __future__ import annotations

import json
import os
import shutil
import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock, Timeout

from dejaqa.errors import DejaqaError, StoreError
from dejaqa.history.folder import make_private
from dejaqa.history.search.index import Source
from dejaqa.telemetry import chroma_settings, load_chromadb

if TYPE_CHECKING:
    from langchain_chroma import Chroma

T = TypeVar("T")
_CLEAN_MARK = "clean.json"
_LOCK_SECONDS = 120
# Format version, offset, capacity, slots in use, bytes per slot.
_HNSW_HEADER = struct.Struct("<iQQQQ")


def _blank_unused_slots(folder: Path) -> None:
    """Chroma writes a new collection's empty slots from uninitialised memory.

    That memory may hold a secret from before it was redacted, so the slots are overwritten.
    """
    for header in folder.glob("*/header.bin"):
        version, _, _, used, slot_size = _HNSW_HEADER.unpack_from(header.read_bytes())
        for name, size in (
            (("data_level0.bin", slot_size), ("length.bin", 4)) if version == 1 else ()
        ):
            with header.with_name(name).open("r+b") as file:
                unused = file.seek(0, os.SEEK_END) - used * size
                if unused > 0:
                    file.seek(used * size)
                    file.write(bytes(unused))


class _Held(StoreError):
    pass


class EmbeddedIndex:
    def __init__(self, store: Path, store_id: Callable[[], str]) -> None:
        self._folder = store / "index"
        self._lock_file = store / "index.lock"
        self._store_id = store_id

    def catch_up(self, source: Source) -> None:
        newest = source.newest()
        known = (self._read_mark() or {}).get(source.collection)
        if newest and known != [source.embedder_name, newest]:
            with suppress(_Held):
                self.use(source, lambda _: None, patience=0)

    def use(
        self, source: Source, action: Callable[[Chroma], T], patience: float = _LOCK_SECONDS
    ) -> T:
        try:
            with FileLock(make_private(self._lock_file), timeout=patience):
                try:
                    return self._use(source, action)
                except DejaqaError:
                    raise
                # Chroma's errors share no base class. The mark is gone, so this try rebuilds.
                except Exception:  # noqa: BLE001
                    return self._use(source, action)
        except Timeout:
            raise _Held("another process is holding the search index. Try again.") from None
        except DejaqaError:
            raise
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise StoreError(
                f"the search index in {self._folder} cannot be rebuilt: {cause}. "
                "Make the folder writable, or delete it."
            ) from error

    def discard(self, earlier: Collection[str] = ()) -> None:
        try:
            with FileLock(make_private(self._lock_file), timeout=_LOCK_SECONDS):
                if self._folder.exists():
                    shutil.rmtree(self._folder)
        except OSError as error:
            raise StoreError(
                f"{self._folder} cannot be removed ({error}). Delete it yourself."
            ) from None

    def _use(self, source: Source, action: Callable[[Chroma], T]) -> T:
        with self._open() as (client, progress):
            embedder, position = progress.get(source.collection, (source.embedder_name, 0))
            if embedder != source.embedder_name or position > source.newest():
                client.delete_collection(source.collection)
                position = 0
            vectors = source.open(client, source.collection)
            progress[source.collection] = [source.embedder_name, position]
            for reached in source.add_to(vectors, position):
                progress[source.collection][1] = reached
            return action(vectors)

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        chromadb = load_chromadb()
        store_id, progress = self._store_id(), self._read_mark()
        (self._folder / _CLEAN_MARK).unlink(missing_ok=True)
        if progress is None and self._folder.exists():
            shutil.rmtree(self._folder)
        progress = progress or {}
        client: Any = chromadb.PersistentClient(self._folder, chroma_settings())
        is_sound = False
        try:
            yield client, progress
            is_sound = True
        except DejaqaError:
            # The ledger or the embedder failed between two of Chroma's writes, not inside one.
            is_sound = True
            raise
        finally:
            client.close()
            _blank_unused_slots(self._folder)
            if is_sound:
                mark = {"store": store_id, "files": self._files(), "progress": progress}
                (self._folder / _CLEAN_MARK).write_text(json.dumps(mark), encoding="utf-8")
            for path in (self._folder, *self._folder.rglob("*")):
                path.chmod(0o700 if path.is_dir() else 0o600)

    def _files(self) -> dict[str, list[int]]:
        found = {
            p: p.stat() for p in self._folder.rglob("*") if p.is_file() and p.name != _CLEAN_MARK
        }
        return {
            path.relative_to(self._folder).as_posix(): [stat.st_size, stat.st_mtime_ns]
            for path, stat in found.items()
        }

    def _read_mark(self) -> dict[str, Any] | None:
        """How far each collection has got, or None if the index is dirty, damaged or foreign."""
        try:
            mark = json.loads((self._folder / _CLEAN_MARK).read_bytes())
            if mark["store"] == self._store_id() and mark["files"] == self._files():
                return dict(mark["progress"])
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None
