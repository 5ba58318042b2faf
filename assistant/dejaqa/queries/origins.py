"""Where each failing change came from: between which commits, and which of them is a suspect."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import PurePosixPath

from dejaqa.context.context import Context
from dejaqa.context.work_tree import is_ours
from dejaqa.errors import StoreError
from dejaqa.findings import AGAINST, Change, RunInfo
from dejaqa.history.dating import error_dates
from dejaqa.history.files import folder_names
from dejaqa.origin import Between, Origin
from dejaqa.queries.commits import Repository
from dejaqa.queries.suspects import Suspects

# The changes come with the gravest first, and these get git's time.
_MOST_CHANGES = 30
# A check must not keep a pipeline waiting. A question waits, so that load cannot alter its answer.
_HURRIED_RANGES, _HURRIED_SECONDS = 4, 2.0


def trace(
    context: Context,
    changes: Sequence[Change],
    run: RunInfo | None,
    is_thorough: bool = False,
    is_hurried: bool = False,
) -> None:
    """Gives each that fails its `origin`, or if thorough, each that has a last good run.

    Git is asked only where two commits differ.
    """
    if run is None or run.kind == AGAINST:
        return
    # These get no origin, since a service that gave no answer may only have been down.
    for change in [change for change in changes if not change.occurrences][:_MOST_CHANGES]:
        with suppress(StoreError), context.store.database.read() as connection:
            line = context.provenance.line_of(run.branch)
            change.error_dates = error_dates(connection, run, line, change.unchecked[0])
    ranges: dict[tuple[str, str], list[Change]] = {}
    for change in (c for c in changes if c.occurrences and (c.fails or is_thorough)):
        origin = change.origin = _by_runs(change, run)
        if origin and origin.between is Between.UNREAD:
            ranges.setdefault((origin.good, origin.bad), []).append(change)
    _ask_git(ranges, run, is_hurried)


def _by_runs(change: Change, run: RunInfo) -> Origin | None:
    first, good = change.first_seen, change.last_good
    # What was uncommitted when it was first seen may have been committed since.
    bad = run if first and first.is_dirty else first
    if not (good and good.commit and bad and bad.commit):
        return None
    is_same = good.commit == bad.commit
    if bad.is_dirty or (is_same and good.is_dirty):
        return Origin(good.commit, bad.commit, Between.UNCOMMITTED)
    return Origin(good.commit, bad.commit, Between.NOTHING if is_same else Between.UNREAD)


def _ask_git(ranges: dict[tuple[str, str], list[Change]], run: RunInfo, is_hurried: bool) -> None:
    most, seconds = (_HURRIED_RANGES, _HURRIED_SECONDS) if is_hurried else (len(ranges), math.inf)
    repository = Repository((name for pair in ranges for name in pair), seconds)
    room = _MOST_CHANGES
    # The checkout may lack a baseline's file, but its folder shows what it was.
    exported = set(product(folder_names(run.suite), folder_names(run.environment)))

    @cache
    def is_wanted(file: str) -> bool:
        is_baseline = PurePosixPath(file).parts[-3:-1] in exported
        return not (is_baseline or is_ours(repository.top / file, run.suite_file))

    for at, (pair, changes) in enumerate(ranges.items()):
        between, commits = repository.between(*pair) if at < most else (Between.CUT, [])
        is_read = commits and room > 0 and repository.read_diffs(commits, is_wanted)
        suspects = Suspects(commits if is_read else [])
        number = sum(not commit.is_dropped for commit in commits) if commits else None
        for change in changes:
            room -= 1
            if commits and not (is_read and room >= 0):
                change.origin = Origin(*pair, Between.CUT, number)
            else:
                change.origin = Origin(*pair, between, number, suspects.of(change))
