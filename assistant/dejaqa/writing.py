"""The one way in which a file is written: whole, or not at all."""

from __future__ import annotations

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from dejaqa.errors import WriteError

PRIVATE = 0o600


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """`mode` is for a new file. An old one keeps its mode, its owner and the links to it."""
    write_all({path: content}, mode)


def write_all(contents: Mapping[Path, bytes], mode: int = 0o666) -> None:
    """All are drafted before any is replaced, so a full disk leaves them all as they were."""
    with ExitStack() as drafts:
        ready = {}
        for path, content in contents.items():
            with naming_failure(path):
                ready[path] = drafts.enter_context(_draft(path, content, mode))
        for path, draft in ready.items():
            with naming_failure(path):
                if not (draft and _rename(draft, path)):
                    _write_in_place(path, contents[path])


@contextmanager
def naming_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(path, error) from None


def is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, which holds nothing that could be replaced."""
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return is_special or _descriptor(path) is not None


def _descriptor(path: Path) -> int | None:
    """/dev/stdout is 1, even where the shell has pointed that at a file."""
    if not path.exists():
        return None
    if re.fullmatch(rf"/(dev|proc/{os.getpid()})/fd", os.path.realpath(path.parent)):
        return int(path.name)
    return _descriptor(path.parent / path.readlink()) if path.is_symlink() else None


def _rename(draft: Path, path: Path) -> bool:
    """False for a file that is mounted by itself, as into a container."""
    try:
        draft.replace(path.resolve())
    except OSError as error:
        if error.errno == errno.EBUSY:
            return False
        raise
    return True


@contextmanager
def _draft(path: Path, content: bytes, mode: int) -> Iterator[Path | None]:
    target = Path(os.path.realpath(path))
    if is_stream(path) or (target.is_file() and not os.access(target.parent, os.W_OK)):
        yield None
        return
    if is_old := os.path.lexists(target):
        # Renaming would replace even a file that is marked read-only.
        target.open("ab").close()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".dejaqa-{secrets.token_hex(8)}")
    try:
        draft.touch(PRIVATE if is_old else mode, exist_ok=False)
        draft.write_bytes(content)
        if is_old:
            shutil.copymode(target, draft)
            with suppress(OSError, AttributeError):
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def _write_in_place(path: Path, content: bytes) -> None:
    if is_stream(path):
        number = _descriptor(path)
        with path.open("wb") if number is None else os.fdopen(os.dup(number), "wb") as stream:
            stream.write(content)
        return
    # The room is taken first, while the old content is still whole.
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content[size:])
    except OSError:
        os.truncate(path, size)
        raise
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
