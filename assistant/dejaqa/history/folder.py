"""A store's files on this machine: private, hidden from git, and apart from anyone else's.

The default folder is also where many people keep a Chroma database of their own.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from dejaqa.errors import WriteError
from dejaqa.writing import PRIVATE, write_whole

LEDGER_FILE = "ledger.sqlite3"
LOCK_FILE = "ledger.lock"
KEY_FILE = "redact.key"
CONVERSATIONS_FILE = "conversations.sqlite3"
TYPED_FILE = "chat-history.txt"
ARTIFACTS = f"artifacts/{'[0-9]' * 8}-{'[0-9]' * 6}-????-*"
# All that can be made again: the search index, and locks.
CACHE_FOLDER = "dejaqa-cache"
_INNER_FOLDER = "dejaqa-store"
_PRIVATE_FOLDER = 0o700
_IGNORE_FILE = ".gitignore"
_IGNORE_HEADER = "# Made by dejaqa, to keep its own files out of git."
# The ledger is last, so that a move that is cut short is taken up again.
_OWN = (
    CACHE_FOLDER,
    ARTIFACTS,
    TYPED_FILE,
    KEY_FILE,
    LOCK_FILE,
    *(
        f"{database}{end}"
        for database in (CONVERSATIONS_FILE, LEDGER_FILE)
        for end in ("-journal", "-wal", "-shm", "")
    ),
)
_IGNORED = (_IGNORE_FILE, ".dejaqa-*", *_OWN)
_NAMES = {pattern.partition("/")[0] for pattern in _IGNORED}
_OLD_COLLECTIONS = {"responses"} | {
    name + end for name in ("findings", "decisions") for end in ("", "-offline")
}


def own_folder(named: Path) -> Path:
    """The folder itself, or one inside it where a name that the store needs is someone else's."""
    # Looked at first, since another process that is making the store writes the header first.
    is_free = not any(os.path.lexists(named / name) for name in _NAMES)
    ignored, inner = _ignored_in(named), named / _INNER_FOLDER
    if _IGNORE_HEADER in (ignored or ()):
        return named
    if (inner / LEDGER_FILE).exists():
        return own_folder(inner)
    if is_free:
        return named
    if not _has_ledger(named):
        return inner
    if ignored is None or (ignored[:1] == ["*"] and set(ignored) <= {"*", f"!{_IGNORE_FILE}"}):
        return named
    # Its owner's .gitignore is not ours to edit, and so cannot hide the store where it is.
    with suppress(OSError, WriteError):
        _move(named, inner)
    return inner if (inner / LEDGER_FILE).exists() else named


def prepare(folder: Path) -> None:
    """A file that only its owner's group may read was shared on purpose, and stays so."""
    folder.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
    is_used = (folder / LEDGER_FILE).exists() or _ignored_in(folder) == ["*"]
    if is_used and not (folder / CACHE_FOLDER).exists():
        _remove_old_cache(folder)
    _ignore_own(folder)
    (folder / CACHE_FOLDER).mkdir(_PRIVATE_FOLDER, exist_ok=True)
    own = _own_in(folder)
    if _ignored_in(folder) == ["*"] and {path.name for path in folder.iterdir()} <= _NAMES:
        own += [folder, folder / _IGNORE_FILE]
    for path in own:
        with suppress(OSError):
            if (mode := path.stat().st_mode) & 0o007:
                path.chmod(mode & _PRIVATE_FOLDER)


def make_private(file: Path) -> Path:
    """Before a library makes it for all to read. SQLite gives its -wal and -shm the same mode."""
    with suppress(FileExistsError):
        file.touch(PRIVATE, exist_ok=False)
    return file


def ledger_lock(folder: Path) -> FileLock:
    return FileLock(make_private(folder / LOCK_FILE))


def _ignore_own(folder: Path) -> None:
    if not os.path.lexists(folder / _IGNORE_FILE):
        lines = [_IGNORE_HEADER, *(f"/{pattern}" for pattern in _IGNORED), ""]
        write_whole(folder / _IGNORE_FILE, "\n".join(lines).encode(), PRIVATE)


def _ignored_in(folder: Path) -> list[str] | None:
    file = folder / _IGNORE_FILE
    return file.read_text("utf-8", "replace").splitlines() if file.exists() else None


def _own_in(folder: Path) -> list[Path]:
    return [path for pattern in _OWN for path in folder.glob(pattern)]


def _column(database: Path, query: str, access: str) -> set[str] | None:
    """None where there is no such database, or it is damaged."""
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?{access}", uri=True)) as read:
            return {row[0] for row in read.execute(query)}
    except sqlite3.Error:
        return None


def _has_ledger(folder: Path) -> bool:
    """A damaged one counts, so that it is reported and not passed over for an empty store."""
    tables = _column(folder / LEDGER_FILE, "SELECT name FROM sqlite_master", "mode=rw")
    is_foreign = tables and not {"identity", "alembic_version"} <= tables
    return (folder / LEDGER_FILE).exists() and not is_foreign


def _move(folder: Path, inner: Path) -> None:
    with ledger_lock(folder):
        _remove_old_cache(folder)
        inner.mkdir(_PRIVATE_FOLDER, exist_ok=True)
        _ignore_own(inner)
        for path in _own_in(folder):
            target = inner / path.relative_to(folder)
            target.parent.mkdir(_PRIVATE_FOLDER, exist_ok=True)
            if not target.exists():
                path.rename(target)


def _remove_old_cache(folder: Path) -> None:
    """Release 0.1 kept it under common names, where only its content says whose it is."""
    index, locks = folder / "index", folder / "locks"
    doomed = [*locks.glob(f"{'[0-9a-f]' * 16}.lock"), folder / "index.lock", folder / "served.json"]
    if _is_old_index(index):
        for header in index.glob("*-*-*-*-*/header.bin"):
            shutil.rmtree(header.parent, ignore_errors=True)
        doomed += [*index.glob("chroma.sqlite3*"), index / "clean.json"]
    for file in doomed:
        with suppress(OSError):
            file.unlink()
            # Which fails for as long as anything else is in it.
            file.parent.rmdir()


def _is_old_index(index: Path) -> bool:
    """By the mark of a clean close, or after a crash by what only dejaqa keeps of a response."""
    database, mark = index / "chroma.sqlite3", index / "clean.json"
    held = _column(database, "SELECT name FROM collections", "immutable=1") or set()
    if not held <= _OLD_COLLECTIONS:
        return False
    keys = _column(database, "SELECT DISTINCT key FROM embedding_metadata", "immutable=1") or set()
    is_marked = mark.is_file() and mark.read_bytes().startswith(b'{"store": ')
    return is_marked or keys >= {"endpoint", "status", "features"}
