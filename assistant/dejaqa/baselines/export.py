"""Baselines that live in git: writing them out, and checking against them.

A file and the store may each be ahead of the other, and the one behind never replaces the other.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from dejaqa.baselines.deciding import make_versions
from dejaqa.baselines.revising import Draft, Step, captured_at, is_after, is_same_moment, sampled_at
from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.id_map import IdMap
from dejaqa.compare.revision import ids_between
from dejaqa.compare.rules import Rules
from dejaqa.compare.values import Json
from dejaqa.context.context import Context
from dejaqa.context.provenance import path_in_repository
from dejaqa.context.suite_names import name_in_folder
from dejaqa.errors import UsageError
from dejaqa.findings import Report
from dejaqa.history import files
from dejaqa.history.baselines import (
    NewVersions,
    baselines_by_name,
    current_baselines,
    current_versions,
    list_versions,
    load_baselines,
)
from dejaqa.history.file_layout import Layout
from dejaqa.history.records import Address, NewVersion
from dejaqa.history.responses import requests_of
from dejaqa.history.snapshots import packed
from dejaqa.privacy.privacy import KEY, PATHS, STAMPS, Privacy
from dejaqa.privacy.screen import Screen
from dejaqa.records import Baseline, Version
from dejaqa.suite.model import Suite
from dejaqa.summary import Summary
from dejaqa.wording import listing
from dejaqa.writing import naming_failure, write_all

# How the version of a file ends at once, where the store is ahead of that file.
_OUTDATED = "outdated"
UNDONE = "undone"
_ANY_TIME = datetime.fromtimestamp(0, UTC)


class Exported(list[Path]):
    """The files that now hold the store's baselines."""

    def __init__(self) -> None:
        # Those of them, and of their notes, whose bytes are new.
        self.changed: list[Path] = []
        # Files that are ahead of the store, as after a `git pull`.
        self.kept: list[Path] = []
        # Files whose every version has been undone.
        self.removed: list[Path] = []
        # Files that could not be read, as with a merge conflict, and now hold the store's alone.
        self.replaced: list[Path] = []
        # Whether a check elsewhere needs the key that hashed their personal data.
        self.needs_key = False


def _version_of(baseline: Baseline) -> NewVersion:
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


class _Sides:
    """What the files and the store hold of one suite's requests."""

    def __init__(
        self,
        connection: Connection,
        screen: Screen,
        address: Address,
        suite: Suite | None,
        read: dict[str, NewVersion],
        stored: dict[str, Baseline],
    ) -> None:
        self._connection, self._screen, self._address = connection, screen, address
        self._rules = {r.name: suite.rules_for(r) for r in suite.requests} if suite else {}
        self._read, self._stored = read, stored
        self._revisions: dict[int, tuple[NewVersion, bool]] = {}

    def privacy(self, name: str) -> Privacy:
        return self._screen.privacy(self._address.suite, self._address.environment, name)

    @cached_property
    def _ids(self) -> IdMap | None:
        return ids_between(
            (read.variants, self._stored[name].variants, self._rules.get(name, Rules()))
            for name, read in self._read.items()
            if name in self._stored and read.variants
        )

    @property
    def is_reseeded(self) -> bool:
        return bool(self._ids and (self._ids.is_reseeded or self._ids.is_recreated))

    @cached_property
    def _versions(self) -> dict[str, dict[int, Version]]:
        """On any branch, by name and id."""
        found: dict[str, dict[int, Version]] = {}
        for version in list_versions(self._connection, requests_of(self._address)):
            found.setdefault(version.name, {})[version.id] = version
        return found

    def _load(self, versions: list[Version]) -> list[Baseline]:
        return load_baselines(self._connection, versions, self._address.line)

    def _chain(self, version: Version) -> list[Version]:
        """Back to the recording or the file that it was built on."""
        chain = [version]
        while chain[-1].action not in (files.IMPORT, "record"):
            if not (earlier := self._versions[version.name].get(chain[-1].replaces_id or 0)):
                break
            chain.append(earlier)
        return chain

    def draft(self, stored: Baseline) -> Draft:
        name, chain = stored.version.name, self._chain(stored.version)
        # A path may hold a key that is redacted today.
        made = (self._screen.version(v) for v in chain if v.action != files.IMPORT)
        steps = [Step(v.summary, v.reason, v.created_at) for v in made]
        draft = Draft(_version_of(stored), self._rules.get(name, Rules()), steps[::-1])
        if name in self._read:
            draft.rules = replace(draft.rules, ids=self._ids)
            if chain[1:]:
                draft.is_accepted = self.are_alike(self._load(chain[-1:])[0])
        return draft

    def are_alike(self, stored: Baseline) -> bool:
        """Whether an export would leave the file as it is. One may be from before a `redact`."""
        read = self._read[stored.version.name]
        if _is_same_sample(read, stored):
            return True
        privacy = self.privacy(read.name)
        read, stored = privacy.baseline(read), privacy.baseline(stored)
        if _is_same_sample(read, stored):
            return True
        revised, _ = self.revision(read, stored)
        before, after = (files.to_document(replace(v, sightings=[])) for v in (read, revised))
        return before == after

    def revision(self, read: NewVersion, stored: Baseline) -> tuple[NewVersion, bool]:
        """Both are redacted by today's rules."""
        if stored.version.id not in self._revisions:
            self._revisions[stored.version.id] = self.draft(stored).revision_of(read)
        return self._revisions[stored.version.id]

    def sources(self, name: str) -> list[Baseline]:
        """The store's versions, on any branch, that the file was made of. The oldest is first."""
        moment = captured_at(self._read[name])
        loaded = self._load([*self._versions.get(name, {}).values()])
        found = (b for b in loaded if is_same_moment(captured_at(_version_of(b)), moment))
        return sorted(filter(self.are_alike, found), key=lambda baseline: baseline.version.id)

    def is_ahead(self, file: Path, known: list[Baseline], stored: Baseline) -> bool:
        """`known` has the file's sources. A checkout gives an old file a new date, so the dates of
        the responses count first.
        """
        theirs, own = captured_at(self._read[stored.version.name]), captured_at(_version_of(stored))
        held = [b.version for b in known if b.version.ended_as != _OUTDATED]
        if not held and (is_after(theirs, own) or self._have_diverged(file, stored)):
            return True
        if stored.version.action != files.IMPORT and is_after(own, theirs):
            return False
        if held:
            in_force = (version.id for version in held if version.ended_as != UNDONE)
            return next(in_force, 0) > stored.version.id
        touched = max(p.stat().st_mtime for p in (file, *files.notes_of(file).glob("*.json")))
        return touched > stored.version.created_at.timestamp()

    def _have_diverged(self, file: Path, stored: Baseline) -> bool:
        """The store's accepts, however new, were made without one that the file has since got."""
        (base,) = self._load(self._chain(stored.version)[-1:])
        layout = files.read_layout(files.texts_at(file))
        return self.draft(stored).lacks_accepts(layout, captured_at(_version_of(base)))


def export(context: Context, suites: dict[str, Suite | None], folder: Path) -> Exported:
    """One file per request, for this environment and as this branch sees it."""
    done, texts = Exported(), dict[Path, str]()
    for name, suite in suites.items():
        for file, layout in _layouts(context, name, suite, folder, done).items():
            texts |= files.texts_of(layout, file)
            done.append(file)
    before = {p: text for f in [*done, *done.removed] for p, text in files.texts_at(f).items()}
    # Git may have checked them out with the line ends of Windows.
    done.changed = [p for p in texts if texts[p] != before.get(p, "").replace("\r\n", "\n")]
    write_all({path: texts[path].encode() for path in done.changed})
    for path in before.keys() - texts.keys():
        with naming_failure(path):
            path.unlink()
    for file in [*done, *done.removed]:
        with suppress(OSError):
            files.notes_of(file).rmdir()
    return done


def _layouts(
    context: Context, suite_name: str, suite: Suite | None, folder: Path, done: Exported
) -> dict[Path, Layout]:
    address, screen = context.address(suite_name), Screen(context, suite, is_thorough=True)
    home = name_in_folder(context, suite, folder) if suite else suite_name
    drafts, revised = dict[str, Draft](), dict[str, tuple[NewVersion, bool]]()
    with context.store.database.read() as connection:
        names = [i.name for i in suite.items()] if suite else current_versions(connection, address)
        places = {name: files.file_of(folder, home, address.environment, name) for name in names}
        found = {name: whole for name in names if (whole := _read_if_whole(places[name], name))}
        olds = {name: version for name, (_, version) in found.items()}
        baselines = current_baselines(connection, address, set(names))
        sides = _Sides(connection, screen, address, suite, olds, baselines)
        for name, file in places.items():
            old, baseline = olds.get(name), baselines.get(name)
            if not baseline:
                ends = {b.version.ended_as for b in sides.sources(name)} if old else set()
                done.removed += [file] if ends - {_OUTDATED} == {UNDONE} else []
                continue
            is_alike = old and sides.are_alike(baseline)
            if old and not is_alike and sides.is_ahead(file, sides.sources(name), baseline):
                done.kept.append(file)
                continue
            done.replaced += [file] if file.exists() and not old else []
            privacy = sides.privacy(name)
            baseline = privacy.for_keeping(baseline)
            done.needs_key |= KEY in baseline.definition
            drafts[name] = sides.draft(baseline)
            if old and files.is_current(found[name][0]) and _may_stay(old, baseline, privacy):
                revised[name] = sides.revision(old, baseline)
            if old and is_alike:
                # Someone else may have exported a field that this store has not seen.
                version = revised[name][0] if name in revised else drafts[name].version
                seen = {(s.variant, s.path) for s in version.sightings}
                theirs = privacy.baseline(old).sightings if old.sightings else []
                version.sightings += [s for s in theirs if (s.variant, s.path) not in seen]
        # Ids are followed from file to file, so all must be of one seeding of the data.
        recorded = (name for name in revised if not drafts[name].is_accepted)
        is_mixed = any(revised[name][1] for name in recorded) and sides.is_reseeded
    return {
        places[name]: draft.laid_out(
            revised[name][0] if name in revised and not is_mixed else draft.whole(),
            found[name][0] if name in revised else None,
        )
        for name, draft in drafts.items()
    }


def _may_stay(old: NewVersion, new: Baseline, privacy: Privacy) -> bool:
    """Nothing is kept of files that hold what is redacted today."""
    stamps = (old.definition.get(part) == new.definition.get(part) for part in (*STAMPS, PATHS))
    return all(stamps) and _essence(privacy.baseline(old)) == _essence(old)


def _read_if_whole(file: Path, name: str) -> tuple[Layout, NewVersion] | None:
    """A damaged baseline, such as one with a merge conflict, is there to be replaced."""
    if not file.is_file():
        return None
    texts = files.texts_at(file)
    try:
        layout = files.read_layout(texts)
        return layout, files.from_layout(layout, name, str(file))
    except UsageError:
        if files.is_foreign(texts[file]):
            raise UsageError(
                f"{file} exists, and is no baseline that this dejaqa wrote. "
                "Name another folder, or delete it first."
            ) from None
        return None


def _essence(version: NewVersion | Baseline) -> Json:
    """The responses alone, since what is learned from them varies with the suite's rules."""
    variants = [
        Variant([replace(v.latest, captured_at=_ANY_TIME)], Carried(name=v.carried.name))
        for v in packed(version)
    ]
    definition = {n: v for n, v in version.definition.items() if n not in STAMPS}
    return files.to_document(NewVersion("", "", variants, definition, Summary()))


def _is_same_sample(read: NewVersion, stored: Baseline) -> bool:
    is_as_old = is_same_moment(sampled_at(read), sampled_at(stored))
    return is_as_old and _essence(read) == _essence(stored)


def baselines_from(
    context: Context, suite: Suite, names: Collection[str], folder: Path
) -> dict[str, Baseline]:
    """The files are what is judged by. The store follows each, unless it is ahead of that file."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is no folder. Make it with `dejaqa baseline export {folder}`.")
    address, top = context.address(suite.name), path_in_repository(folder)
    home, screen = name_in_folder(context, suite, folder), Screen(context, suite)
    places = {name: files.file_of(folder, home, address.environment, name) for name in names}
    wanted = {
        name: files.load(file, name, str(top / file.relative_to(folder)))
        for name, file in places.items()
        if file.exists()
    }
    ready: dict[str, Baseline] = {}

    def decide(connection: Connection, new: NewVersions) -> None:
        current = current_baselines(connection, address, wanted)
        sides = _Sides(connection, screen, address, suite, wanted, current)
        ready.clear()
        for name, read in wanted.items():
            stored, reason = current.get(name), None
            if stored and _is_same(stored, read):
                ready[name] = stored
                continue
            if stored and not sides.are_alike(stored):
                known = sides.sources(name)
                is_undone = any(b.version.ended_as == UNDONE for b in known)
                if stored.version.action != files.IMPORT or is_undone:
                    if not sides.is_ahead(places[name], known, stored):
                        ready.update(_kept_aside(new, read, known))
                        continue
                    reason = "the file is newer than what was accepted or recorded here"
            new.add(replace(read, replaces_id=stored.version.id if stored else None), reason)

    made = make_versions(context, address, wanted, decide)
    with context.store.database.read() as connection:
        return ready | baselines_by_name(connection, made, address.line)


def _kept_aside(new: NewVersions, read: NewVersion, known: list[Baseline]) -> dict[str, Baseline]:
    """A result must be able to name the file as a version, while the store's own stays in force.

    Gives that version by its name, if there is one already.
    """
    for baseline in known:
        if baseline.version.ended_as != UNDONE and _is_same(baseline, read):
            return {read.name: baseline}
    new.add(read, None)
    new.end(new.rows[read.name], _OUTDATED)
    return {}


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
    if (stored.version.action, stored.version.summary) != (files.IMPORT, read.summary):
        return False
    return files.to_document(as_imported(stored)) == files.to_document(read)


def as_imported(stored: Baseline) -> NewVersion:
    exported = [sighting for sighting in stored.sightings if sighting.is_exported]
    return replace(_version_of(stored), sightings=exported)
