"""`rename`: one request's name, in the suite, the store and the exported files, or in none."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from dejaqa.compare.values import quote
from dejaqa.context.context import Context
from dejaqa.context.suite_names import name_in_folder
from dejaqa.errors import DejaqaError, UsageError, closest_or_all
from dejaqa.history import files
from dejaqa.history.erasing import Eraser
from dejaqa.history.renaming import rename_requests
from dejaqa.history.schema import baselines, requests
from dejaqa.suite.model import Suite
from dejaqa.suite.project import project_of
from dejaqa.suite.renaming import renamed_content, result_names, written_names
from dejaqa.suite.request import Repeat, Request, written_name
from dejaqa.suite.text import read_bytes
from dejaqa.writing import naming_failure, write_all

_NAME_LINE = re.compile(r'^\s*"name": (".*")', re.MULTILINE)


@dataclass
class Renamed:
    # False where somebody had changed the name in the suite already.
    is_edited: bool
    # The new names by the old, of the results that have a history.
    in_store: dict[str, str]
    # The exported files, by where they were.
    files: dict[Path, Path]


def rename(context: Context, suite: Suite, old: str, new: str) -> Renamed:
    if suite.path is None:
        raise UsageError("a bare URL has no name to change. Name a suite file.")
    if not new.strip() or new == old:
        raise UsageError("the new name is empty, or is the old one. Give another.")
    is_edited = old in written_names(suite.path)
    names = _names(suite, suite.path, old, new, is_edited)
    contents = {suite.path: renamed_content(suite.path, old, new)} if is_edited else {}
    moved = {}
    for file, name in _exported(context, suite, suite.path, names):
        moved[file] = file.with_name(files.file_names(names[name])[0])
        contents |= _moved(file, moved[file], names[name])
    eraser = Eraser(context.store)
    with eraser.database.read() as connection:
        _require_free(connection, suite.name, names, is_edited)
    with ExitStack() as undo:
        for path in contents:
            undo.callback(_restore, path, read_bytes(path) if path.exists() else None)
        write_all(contents)
        with eraser.database.write() as connection:
            # Asked again, since a baseline may have been made while the files were written.
            _require_free(connection, suite.name, names, is_edited)
            found = rename_requests(connection, suite.name, names)
            if not (is_edited or found or moved):
                raise UsageError(
                    f'"{old}" is not in {suite.path}, and has no history. '
                    "`dejaqa history --baselines` lists the names that have one."
                )
            # Every machine's search index holds the old name.
            eraser.renew_identity(connection)
        undo.pop_all()
    for file in moved:
        for path in files.texts_at(file):
            with naming_failure(path):
                path.unlink()
        with suppress(OSError):
            files.notes_of(file).rmdir()
    eraser.discard_indexes()
    return Renamed(is_edited, {name: names[name] for name in found}, moved)


def _names(suite: Suite, path: Path, old: str, new: str, is_edited: bool) -> dict[str, str]:
    written, items = written_names(path), {item.name: item for item in suite.items()}
    if is_edited:
        if new in written or new in items:
            raise UsageError(f'{path} has a request "{new}" already. Choose another name.')
        names = result_names(path, old, new)
        if shared := sorted(names.keys() & names.values()):
            raise UsageError(f'"{shared[0]}" would go from one row to another. Rename it twice.')
        return names
    if item := items.get(old):
        entry = written_name(item.entry) if isinstance(item.entry, Request) else item.group
        if entry not in written:
            raise UsageError(
                f'"{old}" is included from {suite.source_of(item)}. Change its name there, '
                "and then run this again for each suite that includes it."
            )
        raise UsageError(f'"{old}" takes its name from "{entry}". Rename that.')
    if new in written:
        return {was: now for now, was in result_names(path, new, old).items()}
    if new in items:
        # A row, whose cell in the table has changed.
        repeats = (r.name for r in suite.requests if isinstance(r, Repeat) and r.original == new)
        return {old + name.removeprefix(new): name for name in (new, *repeats)}
    raise UsageError(f'suite "{suite.name}" has no request "{old}".{closest_or_all(old, written)}')


def _require_free(
    connection: Connection, suite: str, names: dict[str, str], is_edited: bool
) -> None:
    """No baseline may take the place of another. A renamed file's is the same one."""
    in_force = select(requests.c.environment, requests.c.name, baselines.c.action).join(baselines)
    rows = connection.execute(
        in_force.where(requests.c.suite == suite, baselines.c.ended_as.is_(None)).distinct()
    ).all()
    due = {(row.environment, names[row.name]) for row in rows if row.name in names}
    news = set(names.values())
    for environment, name, action in rows:
        if is_edited and name in news:
            raise UsageError(
                f'an earlier request has left a baseline under "{name}". Choose another name.'
            )
        if (environment, name) in due and action != files.IMPORT:
            raise UsageError(
                f'"{name}" has a baseline of its own in environment "{environment}". '
                "Take that back with `dejaqa undo`, and rename again."
            )


def _exported(
    context: Context, suite: Suite, path: Path, names: dict[str, str]
) -> Iterator[tuple[Path, str]]:
    """Under the folder that was named, or else anywhere in the project."""
    named = context.options.baselines
    if named and not named.is_dir():
        raise UsageError(f"{named} is no folder. Name the one that holds the exported baselines.")
    wanted = {file: name for name in names for file in files.file_names(name)}
    for folder, folders, found in os.walk(named or project_of(path.resolve())):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        for file in (Path(folder, name) for name in sorted(wanted.keys() & found)):
            home = file.parent.parent
            if home == files.folder_of(home.parent, name_in_folder(context, suite, home.parent)):
                yield file, wanted[file.name]


def _moved(file: Path, target: Path, name: str) -> dict[Path, bytes]:
    """Only one line changes, so that git sees a rename."""
    files.load(file, name)
    (_, text), *notes = files.texts_at(file).items()
    line = _NAME_LINE.search(text)
    text = text[: line.start(1)] + quote(name) + text[line.end(1) :] if line else text
    contents = {target: text} | {files.notes_of(target) / p.name: note for p, note in notes}
    # A rename that was killed may have left the same files.
    if not files.texts_at(target).items() <= contents.items():
        raise UsageError(f"{target} exists already. Delete it, or choose another name.")
    return {path: content.encode() for path, content in contents.items()}


def _restore(path: Path, content: bytes | None) -> None:
    with suppress(OSError, DejaqaError):
        if content is None:
            path.unlink()
        elif read_bytes(path) != content:
            write_all({path: content})
