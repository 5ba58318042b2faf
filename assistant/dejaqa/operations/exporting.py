"""Baselines that live in git: writing them out, checking against them, and patching them."""

from __future__ import annotations

import difflib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from dejaqa.compare.accepting import condense
from dejaqa.compare.rules import Rules
from dejaqa.errors import UsageError
from dejaqa.history import files
from dejaqa.history.baselines import current_baselines, current_versions, save_versions
from dejaqa.history.records import Baseline, NewVersion
from dejaqa.operations.context import Context
from dejaqa.operations.privacy import still_in_clear
from dejaqa.operations.provenance import path_in_repository
from dejaqa.suite.model import Suite
from dejaqa.suite.text import read_text
from dejaqa.writing import write_all


def _text(version: NewVersion, rules: Rules) -> str:
    variants = [v if v.latest.is_snapshot else condense(v, rules) for v in version.variants]
    return files.render(replace(version, variants=variants))


def _draft(baseline: Baseline) -> NewVersion:
    version = baseline.version
    return NewVersion(
        version.name,
        version.action,
        baseline.variants,
        baseline.definition,
        version.summary,
        sightings=baseline.sightings,
    )


def export(context: Context, suite_name: str, suite: Suite | None, folder: Path) -> list[Path]:
    """One file per request, for this environment and as this branch sees it."""
    address = context.address(suite_name)
    rules = {request.name: suite.rules_for(request) for request in suite.requests} if suite else {}
    with context.store.database.read() as connection:
        names = (
            {item.name for item in suite.items()}
            if suite
            else current_versions(connection, address)
        )
        baselines = current_baselines(connection, address, names)
    for name, baseline in baselines.items():
        if late := still_in_clear(rules.get(name, Rules()), baseline.definition):
            raise UsageError(
                f'the baseline of "{name}" is older than `redact: {late[0]}`, and holds that data '
                "in the clear. Record it again, and then export."
            )
    texts = {
        folder / files.file_of(suite_name, address.environment, name): _text(
            _draft(baseline), rules.get(name, Rules())
        ).encode()
        for name, baseline in baselines.items()
    }
    write_all(texts)
    return list(texts)


def baselines_from(
    context: Context, suite: Suite, names: Collection[str], folder: Path
) -> dict[str, Baseline]:
    """The files are the truth. The store takes a version for each that it does not have yet."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder. Make it with `dejaqa baseline export {folder}`.")
    address, home = context.address(suite.name), path_in_repository(folder)
    wanted = {}
    for name in names:
        file = files.file_of(suite.name, address.environment, name)
        if (folder / file).exists():
            wanted[name] = files.read(read_text(folder / file), name, str(home / file))
    with context.store.database.write() as connection:
        current = current_baselines(connection, address, wanted)
        changed = [
            replace(version, replaces_id=current[name].version.id if name in current else None)
            for name, version in wanted.items()
            if name not in current or not _is_same(current[name], version)
        ]
        save_versions(
            connection, address, changed, context.provenance.author, None, context.options.clock()
        )
        return current_baselines(connection, address, wanted)


def _is_same(stored: Baseline, read: NewVersion) -> bool:
    """Fields sighted since the import are watched in the store, and make no new version."""
    if (stored.version.action, stored.version.summary) != (files.IMPORT, read.summary):
        return False
    return _as_imported(stored) == files.render(read)


def _as_imported(stored: Baseline) -> str:
    exported = [sighting for sighting in stored.sightings if sighting.is_exported]
    return files.render(replace(_draft(stored), sightings=exported))


def patch_for(old: Baseline, new: NewVersion, rules: Rules) -> str:
    """What `git apply` needs to turn an imported baseline's file into the accepted one."""
    path = old.version.summary
    # Only "\n" ends a line for git, and a body may hold other breaks.
    before, after = (
        [f"{line}\n" for line in text.split("\n")[:-1]]
        for text in (_as_imported(old), _text(new, rules))
    )
    return "".join(difflib.unified_diff(before, after, f"a/{path}", f"b/{path}"))
