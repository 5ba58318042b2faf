"""`import --update`: the source's news go in, and whatever the user has touched stays."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from dejaqa.errors import UsageError
from dejaqa.importers.converting import Converted
from dejaqa.importers.documents import Table, table, tables, text
from dejaqa.importers.slots import slots_in, unused_name
from dejaqa.importers.writing import (
    MEMO_LINE,
    entry_lines,
    fingerprint,
    identity,
    memo_lines,
    read_memo,
)
from dejaqa.importers.yaml_text import mapping_lines, member_lines
from dejaqa.suite.revision import Revision
from dejaqa.suite.yaml_tree import as_json

_DEFINITIONS = ("variables", "environments", "auth_profiles")


@dataclass
class Changes:
    """Each holds the names of requests."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    # The entries, as imported, that were written this time.
    written: list[Table] = field(default_factory=list)


def update(path: Path, converted: Converted) -> Changes:
    revision, changes = Revision(path), Changes()
    tree = table(as_json(revision.tree))
    memo, present = read_memo(revision.text), tables(tree.get("requests"))
    steps = [*tables(tree.get("setup")), *tables(tree.get("cleanup"))]
    matches = _match(converted.entries, [*present, *steps])
    taken = {text(entry.get("name")) for entry in (*present, *steps)}
    after = -1
    for entry in converted.entries:
        at = matches.get(entry["imported"])
        if at is None and identity(entry) in memo:
            changes.deleted.append(entry["name"])
        elif at is None:
            _add(revision, after, entry, converted, taken, changes)
        elif at < len(present):
            after = max(after, at)
            _refresh(revision, at, present[at], entry, memo, changes)
    if converted.entries:
        unmatched = (entry for at, entry in enumerate(present) if at not in matches.values())
        changes.gone = [text(entry["name"]) for entry in unmatched if "imported" in entry]
        revision.replace_comment(MEMO_LINE, memo_lines(converted.entries))
    if changes.written or not converted.entries:
        _add_definitions(revision, tree, converted.settings)
        _add_cleanup(revision, tree, converted.settings, changes.written, taken)
    try:
        revision.save()
    except UsageError as error:
        lacking = f" It does not cover: {', '.join(changes.added)}." if changes.added else ""
        raise UsageError(f"{error}{lacking}") from None
    return changes


def _operation(entry: Table) -> tuple[str, str]:
    """The same whatever its parameters are called."""
    address = text(entry.get("path", entry.get("url"))).partition("?")[0]
    return text(entry.get("method", "GET")).upper(), re.sub(r"\{\{.*?\}\}", "{}", address)


def _match(entries: list[Table], present: list[Table]) -> dict[str, int]:
    """By `imported`. Failing that by method and path: renamed in the source, or hand-written."""
    places = {text(entry.get("imported")): at for at, entry in reversed([*enumerate(present)])}
    matches = {e["imported"]: places[e["imported"]] for e in entries if e["imported"] in places}
    origins = {entry["imported"] for entry in entries}
    free = {
        at: _operation(e) for at, e in enumerate(present) if text(e.get("imported")) not in origins
    }
    for entry in (entry for entry in entries if entry["imported"] not in matches):
        operation = _operation(entry)
        if (at := next((at for at in free if free[at] == operation), None)) is not None:
            matches[entry["imported"]] = at
            del free[at]
    return matches


def _add(
    revision: Revision,
    after: int,
    entry: Table,
    converted: Converted,
    taken: set[str],
    changes: Changes,
) -> None:
    entry = entry | {"name": unused_name(entry["name"], taken, " ")}
    taken.add(entry["name"])
    changes.added.append(entry["name"])
    notes = converted.request_notes[entry["imported"]]
    revision.insert_request(after, ["", *entry_lines(entry, notes, 0)])
    changes.written.append(entry)


def _refresh(
    revision: Revision, at: int, old: Table, new: Table, memo: dict[str, str], changes: Changes
) -> None:
    """A request that only the source has changed follows it, under the user's name and `skip`."""
    name = text(old["name"])
    if old.get("skip") is True:
        changes.skipped.append(name)
    was = memo.get(identity(new)) or ("imported" in old and memo.get(identity(old)))
    if not was or fingerprint(new) in (was, fingerprint(old)):
        return
    if fingerprint(old) != was or revision.request_has_comments(at):
        changes.conflicting.append(name)
        return
    kept = {key: old[key] for key in ("name", "skip") if key in old}
    entry = {k: v for k, v in new.items() if k != "skip" or _is_another_operation(old, new)} | kept
    revision.replace_request(at, member_lines(entry, 0))
    changes.refreshed.append(name)
    changes.written.append(entry)


def _is_another_operation(old: Table, new: Table) -> bool:
    """GraphQL has one address, so leave to send one document says nothing of the next."""
    was, now = (table(entry.get("graphql")).get("query") for entry in (old, new))
    return was != now or old.get("safe") != new.get("safe")


def _add_cleanup(
    revision: Revision, tree: Table, settings: Table, written: list[Table], taken: set[str]
) -> None:
    """The steps that remove what the new requests make. They go first, as a child does."""
    captured = {name for entry in written for name in table(entry.get("capture"))}
    steps = [step for step in tables(settings.get("cleanup")) if step["name"] not in taken]
    if not (steps := [step for step in steps if captured.intersection(slots_in(step))]):
        return
    if tree.get("cleanup"):
        revision.prepend("cleanup", [line for step in steps for line in member_lines(step, 0)])
    elif "cleanup" not in tree:
        revision.add_keys(None, mapping_lines({"cleanup": steps}))


def _add_definitions(revision: Revision, tree: Table, settings: Table) -> None:
    for key in (key for key in _DEFINITIONS if key in tree):
        known = table(tree[key])
        if new := {name: v for name, v in settings.get(key, {}).items() if name not in known}:
            revision.add_keys(key, mapping_lines(new))
    if absent := {
        k: settings[k] for k in ("base_url", *_DEFINITIONS) if k in settings.keys() - tree
    }:
        revision.add_keys(None, mapping_lines(absent))
