"""Baselines that live in git: writing them out, checking against them, and patching them.

A file and the store may each be ahead of the other, and the one behind never replaces the other.
"""

from __future__ import annotations

import difflib
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from dejaqa.compare.acceptance import condense
from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context
from dejaqa.context.provenance import path_in_repository
from dejaqa.context.suite_names import name_in_folder
from dejaqa.errors import UsageError
from dejaqa.findings import Report
from dejaqa.history import files, schema
from dejaqa.history.baselines import (
    current_baselines,
    current_versions,
    end_versions,
    list_versions,
    load_baselines,
    save_versions,
)
from dejaqa.history.records import Address, NewVersion
from dejaqa.history.snapshots import packed
from dejaqa.privacy.privacy import KEY, STAMPS, Privacy
from dejaqa.privacy.screen import Screen
from dejaqa.records import Baseline
from dejaqa.suite.model import Suite
from dejaqa.suite.text import read_text
from dejaqa.summary import Summary
from dejaqa.wording import listing
from dejaqa.writing import naming_failure, write_all

# How the version of a file ends at once, where the store is ahead of that file.
_OUTDATED = "outdated"
UNDONE = "undone"


class Exported(list[Path]):
    """The files that were written."""

    def __init__(self) -> None:
        # Files that are ahead of the store, as after a `git pull`.
        self.kept: list[Path] = []
        # Files whose every version has been undone.
        self.removed: list[Path] = []
        # Whether a check elsewhere needs the key that hashed their personal data.
        self.needs_key = False


def _text(version: NewVersion, rules: Rules) -> str:
    variants = [condense(variant, rules) for variant in version.variants]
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
        snapshot=baseline.snapshot,
    )


def export(context: Context, suites: dict[str, Suite | None], folder: Path) -> Exported:
    """One file per request, for this environment and as this branch sees it."""
    done, texts = Exported(), dict[Path, bytes]()
    for name, suite in suites.items():
        texts |= _texts(context, name, suite, folder, done)
    write_all(texts)
    for file in done.removed:
        with naming_failure(file):
            file.unlink()
    done.extend(texts)
    return done


def _texts(
    context: Context, suite_name: str, suite: Suite | None, folder: Path, done: Exported
) -> dict[Path, bytes]:
    address, screen, texts = (
        context.address(suite_name),
        Screen(context, suite, is_thorough=True),
        {},
    )
    home = name_in_folder(context, suite, folder) if suite else suite_name
    rules = {request.name: suite.rules_for(request) for request in suite.requests} if suite else {}
    with context.store.database.read() as connection:
        names = [i.name for i in suite.items()] if suite else current_versions(connection, address)
        baselines = current_baselines(connection, address, set(names))
        for name in names:
            file = folder / files.file_of(home, address.environment, name)
            old, baseline = _read_if_whole(file, name), baselines.get(name)
            privacy = screen.privacy(suite_name, address.environment, name)
            if old and baseline and _are_alike(old, baseline, privacy):
                # Someone else may have exported a field that this store has not seen.
                seen = {(s.variant, s.path) for s in baseline.sightings}
                baseline.sightings += [s for s in old.sightings if (s.variant, s.path) not in seen]
            elif old:
                known = _versions_like(connection, address, old, privacy)
                if not baseline:
                    ends = {b.version.ended_as for b in known} - {_OUTDATED}
                    done.removed += [file] if ends == {UNDONE} else []
                elif _is_ahead(old, file, known, baseline):
                    done.kept.append(file)
                    continue
            if baseline:
                baseline = privacy.for_keeping(baseline)
                done.needs_key |= KEY in baseline.definition
                texts[file] = _text(_draft(baseline), rules.get(name, Rules())).encode()
    return texts


def _read_if_whole(file: Path, name: str) -> NewVersion | None:
    """A damaged baseline, such as one with a merge conflict, is there to be replaced."""
    if not file.is_file():
        return None
    text = read_text(file)
    try:
        return files.read(text, name, str(file))
    except UsageError:
        if files.is_foreign(text):
            raise UsageError(
                f"{file} exists, and is no baseline that this dejaqa wrote. "
                "Name another folder, or delete it first."
            ) from None
        return None


def _essence(version: NewVersion | Baseline) -> str:
    """The responses alone, since what is learned from them varies with the suite's rules."""
    variants = [Variant([v.latest], Carried(name=v.carried.name)) for v in packed(version)]
    definition = {n: v for n, v in sorted(version.definition.items()) if n not in STAMPS}
    return files.render(NewVersion("", "", variants, definition, Summary()))


def _are_alike(read: NewVersion, stored: Baseline, privacy: Privacy) -> bool:
    """One of them may be from before a `redact` rule."""
    if _essence(read) == _essence(stored):
        return True
    return _essence(privacy.baseline(read)) == _essence(privacy.baseline(stored))


def _versions_like(
    connection: Connection, address: Address, read: NewVersion, privacy: Privacy
) -> list[Baseline]:
    """The store's versions, on any branch, that hold what the file does. The oldest is first."""
    wanted = {"suite": address.suite, "environment": address.environment, "name": read.name}
    versions = list_versions(connection, *(schema.requests.c[k] == v for k, v in wanted.items()))
    loaded = load_baselines(connection, versions, address.line)
    return sorted((b for b in loaded if _are_alike(read, b, privacy)), key=lambda b: b.version.id)


def _is_ahead(read: NewVersion, file: Path, known: list[Baseline], stored: Baseline) -> bool:
    """A checkout gives an old file a new date, so the dates of the responses count too."""

    def captured(variants: list[Variant]) -> datetime:
        return max(variant.latest.captured_at for variant in variants).replace(microsecond=0)

    is_decided = stored.version.action != files.IMPORT
    if is_decided and captured(packed(read)) < captured(packed(stored)):
        return False
    if held := [b.version for b in known if b.version.ended_as != _OUTDATED]:
        in_force = (version.id for version in held if version.ended_as != UNDONE)
        return next(in_force, 0) > stored.version.id
    return file.stat().st_mtime > stored.version.created_at.timestamp()


def baselines_from(
    context: Context, suite: Suite, names: Collection[str], folder: Path
) -> dict[str, Baseline]:
    """The files are what is judged by. The store follows each, unless it is ahead of that file."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder. Make it with `dejaqa baseline export {folder}`.")
    address, top = context.address(suite.name), path_in_repository(folder)
    home, author = name_in_folder(context, suite, folder), context.provenance.author
    screen = Screen(context, suite)
    places = {name: files.file_of(home, address.environment, name) for name in names}
    wanted = {
        name: files.read(read_text(folder / file), name, str(top / file))
        for name, file in places.items()
        if (folder / file).exists()
    }
    with context.store.database.write() as connection:
        current, now = current_baselines(connection, address, wanted), context.options.clock()
        behind, followed = {}, dict[str | None, list[NewVersion]]()
        for name, read in wanted.items():
            stored, reason = current.get(name), None
            if stored and _is_same(stored, read):
                continue
            privacy = screen.privacy(suite.name, address.environment, name)
            if stored and not _are_alike(read, stored, privacy):
                known = _versions_like(connection, address, read, privacy)
                is_undone = any(b.version.ended_as == UNDONE for b in known)
                if stored.version.action != files.IMPORT or is_undone:
                    if not _is_ahead(read, folder / places[name], known, stored):
                        behind[name] = _kept_aside(connection, context, address, read, known)
                        continue
                    reason = "the file is newer than what was accepted or recorded here"
            version = replace(read, replaces_id=stored.version.id if stored else None)
            followed.setdefault(reason, []).append(version)
        for reason, versions in followed.items():
            save_versions(connection, address, versions, author, reason, now)
        return current_baselines(connection, address, wanted) | behind


def _kept_aside(
    connection: Connection,
    context: Context,
    address: Address,
    read: NewVersion,
    known: list[Baseline],
) -> Baseline:
    """The file as a version that a result can name, while the store's own stays in force."""
    for baseline in known:
        if baseline.version.ended_as != UNDONE and _is_same(baseline, read):
            return baseline
    author, now = context.provenance.author, context.options.clock()
    (version,) = save_versions(connection, address, [read], author, None, now)
    end_versions(connection, schema.baselines.c.id == version.id, _OUTDATED, author, now)
    return load_baselines(connection, [version], address.line)[0]


def disagreements(context: Context, report: Report, since: datetime) -> list[str]:
    """Warnings on where the store differs from the files that a check begun then was judged by."""
    if not (folder := context.options.baselines):
        return []
    with context.store.database.read() as connection:
        current = current_versions(connection, context.address(report.suite))
    ahead, replaced = [], []
    for result in (result for result in report.results if result.name in current):
        version = current[result.name]
        if version.action != files.IMPORT or result.baseline_version not in (None, version.number):
            ahead.append(result.name)
        elif version.reason and version.created_at >= since:
            replaced.append(result.name)
    warnings = []
    if ahead:
        warnings.append(
            f"what was accepted or recorded for {listing(ahead, 5)} is kept, but is not in "
            f"{folder}, and this check went by those files, as CI will. "
            f"Run `dejaqa baseline export {folder}`, and commit the change."
        )
    if replaced:
        warnings.append(
            f"{folder} has a newer baseline of {listing(replaced, 5)} than the one that was "
            "accepted or recorded here, and that has taken its place. `dejaqa undo` takes it back."
        )
    return warnings


def _is_same(stored: Baseline, read: NewVersion) -> bool:
    """Fields sighted since the import are watched in the store, and make no new version."""
    if (stored.version.action, stored.version.summary.file) != (files.IMPORT, read.summary.file):
        return False
    return _as_imported(stored) == files.render(read)


def _as_imported(stored: Baseline) -> str:
    exported = [sighting for sighting in stored.sightings if sighting.is_exported]
    return files.render(replace(_draft(stored), sightings=exported))


def patch_for(old: Baseline, new: NewVersion, rules: Rules) -> str:
    """What `git apply` needs to turn an imported baseline's file into the accepted one."""
    path = old.version.summary.file
    # Only "\n" ends a line for git, and a body may hold other breaks.
    before, after = (
        [f"{line}\n" for line in text.split("\n")[:-1]]
        for text in (_as_imported(old), _text(new, rules))
    )
    return "".join(difflib.unified_diff(before, after, f"a/{path}", f"b/{path}"))
