"""`include`: the files that a suite is made of, and the one suite that they make."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dejaqa.errors import SuiteError, UsageError
from dejaqa.suite.model import Environment, Suite
from dejaqa.suite.text import read_text
from dejaqa.suite.validation import validated
from dejaqa.suite.yaml_tree import Table, read_tree

_NOT_INHERITED = {"name", "description", "json_schema", "include"}


@dataclass(frozen=True)
class SuiteFile:
    """What one file says, without what it includes."""

    path: Path
    tree: Table
    suite: Suite


def files_of(tree: object, path: Path) -> list[SuiteFile]:
    """Each once, after all that it includes. So the suite's own is the last."""
    found: dict[str, SuiteFile] = {}

    def visit(file: SuiteFile, outer: list[Path]) -> None:
        for name in file.suite.include:
            where, other = f"{file.path}:{file.tree.lines['include']}", file.path.parent / name
            if "\0" in name or "{{" in name:
                raise SuiteError(f'{where}: "include" takes the name of a file, with no slot.')
            chain, real = [*outer, file.path], os.path.realpath(other)
            if real in map(os.path.realpath, chain):
                circle = " -> ".join(step.name for step in [*chain, other])
                raise SuiteError(f"{where}: the files include each other ({circle}). Remove one.")
            if real not in found:
                visit(_included(other, where), chain)
        found[os.path.realpath(file.path)] = file

    visit(_read(tree, path), [])
    # `visit` refers to itself, and would keep the trees until the collector next runs.
    return [found.pop(name) for name in list(found)]


def _read(tree: object, path: Path) -> SuiteFile:
    if not isinstance(tree, Table):
        raise SuiteError(
            f'{path}:1: this is no suite. A suite has "name", "base_url" and "requests".'
        )
    tree["name"] = tree.get("name") or path.stem
    return SuiteFile(path, tree, validated(Suite, tree, "the suite", path))


def _included(path: Path, where: str) -> SuiteFile:
    try:
        text = read_text(path)
    except UsageError as error:
        raise SuiteError(f'{where}: "include": {error}') from None
    file = _read(read_tree(text, str(path)), path)
    for key in (key for key in ("chat", "recall") if file.tree.get(key)):
        raise SuiteError(
            f'{path}:{file.tree.lines[key]}: "{key}" cannot be included. Move it to the suite.'
        )
    return file


def merged(files: list[SuiteFile]) -> Suite:
    """Lists are joined, and a later file's setting wins."""
    *included, own = files
    if not included:
        return own.suite
    for file in included:
        _relocate(file.suite, os.path.relpath(file.path.parent, own.path.parent))
    values: dict[str, Any] = {}
    for file in files:
        for key in file.suite.model_fields_set - _NOT_INHERITED:
            earlier, later = values.get(key), getattr(file.suite, key)
            if key == "headers" and earlier:
                stated = set(map(str.lower, later))
                earlier = {name: v for name, v in earlier.items() if name.lower() not in stated}
            # What was set up first is cleaned up last.
            values[key] = later + (earlier or []) if key == "cleanup" else _joined(earlier, later)
    return own.suite.model_copy(update=values)


def _joined(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, list):
        return earlier + later
    if isinstance(earlier, dict):
        both = {n: _joined(earlier[n], v) for n, v in later.items() if _is_environment(earlier, n)}
        return earlier | later | both
    if isinstance(earlier, Environment):
        stated = {key: getattr(later, key) for key in later.model_fields_set}
        return earlier.model_copy(
            update=stated | {"variables": earlier.variables | later.variables}
        )
    return later


def _is_environment(mapping: dict[str, Any], name: str) -> bool:
    return isinstance(mapping.get(name), Environment)


def _relocate(suite: Suite, folder: str) -> None:
    """The files that it names stay those beside it."""

    def move(holder: object, *keys: str) -> None:
        for key in keys if holder and folder != os.curdir else ():
            name = getattr(holder, key)
            if name and not name.startswith(("{{", "~", "/", "http://", "https://")):
                setattr(holder, key, Path(folder, name).as_posix())

    steps = [*suite.steps, *filter(None, [suite.ready, suite.version])]
    move(suite, "spec")
    for step in steps:
        move(step, "body_file")
        for part in (part for parts in (step.multipart or {}).values() for part in parts):
            move(part, "file")
    auths = [suite.auth, *(s.auth for s in steps), *(e.auth for e in suite.environments.values())]
    for profile in (*auths, *suite.auth_profiles.values()):
        move(profile, "ca", "client_cert", "client_key")


def where_stated(files: list[SuiteFile], key: str, name: str | None = None) -> str:
    """The file and the line of a key at the top, or of one entry under it."""
    for file in reversed(files):
        table = file.tree if name is None else file.tree.get(key)
        if isinstance(table, Table) and (line := table.lines.get(key if name is None else name)):
            return f"{file.path}:{line}"
    return str(files[-1].path)
