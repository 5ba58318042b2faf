"""`accept`: a checked response becomes the baseline."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import Connection

from dejaqa.baselines.deciding import make_versions
from dejaqa.baselines.export import UNDONE
from dejaqa.baselines.patches import patch_for
from dejaqa.baselines.variants import require_variant_name
from dejaqa.changes import find_change, group_changes
from dejaqa.checks.checker import BaselineChecker, Checker
from dejaqa.checks.kinds import checkers_for
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context
from dejaqa.context.options import Acceptance
from dejaqa.errors import StaleError, UsageError
from dejaqa.findings import Change, Finding, Result, Verdict
from dejaqa.history import schema
from dejaqa.history.baselines import (
    NewVersions,
    baselines_by_name,
    current_baselines,
    load_baselines,
    versions_with,
)
from dejaqa.history.files import IMPORT
from dejaqa.history.records import NewVersion
from dejaqa.history.responses import load_responses, load_snapshots, requests_of
from dejaqa.history.runs import latest_results, list_results, load_runs
from dejaqa.privacy.privacy import edited_parts
from dejaqa.privacy.screen import Screen
from dejaqa.records import Baseline, Decision, RecallSnapshot, StoredResponse, StoredResult
from dejaqa.suite.fields import require_path
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request
from dejaqa.suite.selection import Item
from dejaqa.wording import listing

_Seen = Mapping[int, StoredResponse | RecallSnapshot]
_UNEXPORTED = (
    "it is accepted already, but its baseline lives in git. "
    "Run `dejaqa baseline export DIR` and commit the change"
)


def _candidates(
    connection: Connection, context: Context, suite: str, run_id: int | None
) -> dict[str, StoredResult]:
    """The results that an accept would draw on: those of one run, or the last of each request."""
    address = context.address(suite)
    if run_id is None:
        latest = latest_results(connection, address.line, requests_of(address))
        return {item.result.name: item for item in latest}
    run = load_runs(connection, [run_id]).get(run_id)
    if run is None:
        raise UsageError(f"there is no run {run_id}. `dejaqa history` lists the runs.")
    if (run.suite, run.environment) != (suite, address.environment):
        raise UsageError(
            f'run {run_id} is of suite "{run.suite}" in environment "{run.environment}". '
            "Name that suite and --env, or another run."
        )
    return {
        item.result.name: item
        for item in list_results(connection, schema.results.c.run_id == run_id)
    }


def _judged_by(
    connection: Connection, context: Context, suite: str, results: Collection[StoredResult]
) -> dict[str, Baseline]:
    """Each result's present baseline: its own, or else the one that it borrowed."""
    address = context.address(suite)
    found = current_baselines(connection, address, {stored.result.name for stored in results})
    others = [s.baseline_id for s in results if s.baseline_id and s.result.name not in found]
    borrowed = [
        v for v in versions_with(connection, others) if v.environment != address.environment
    ]
    return found | baselines_by_name(connection, borrowed, address.line)


def _files_behind(
    connection: Connection,
    context: Context,
    results: Collection[StoredResult],
    baselines: dict[str, Baseline],
) -> dict[str, Baseline]:
    """The files that judged a result while the store was ahead of them.

    Nothing has changed since such a run, so its results count as judged by the store's version.
    """
    odd = {
        stored.baseline_id: stored
        for stored in results
        if (own := baselines.get(stored.result.name)) and stored.baseline_id
        if own.version.id != stored.baseline_id and own.version.created_at <= stored.run.started_at
    }
    found = {}
    versions = versions_with(connection, list(odd))
    versions = [v for v in versions if v.action == IMPORT and v.ended_as != UNDONE]
    for file in load_baselines(connection, versions, context.line):
        odd[file.version.id].baseline_id = baselines[file.version.name].version.id
        found[file.version.name] = file
    return found


def changes_at(context: Context, suite: Suite, stored: StoredResult, path: str) -> list[Finding]:
    item = next((item for item in suite.items() if item.name == stored.result.name), None)
    with context.store.database.read() as connection:
        baseline = _judged_by(connection, context, suite.name, [stored]).get(stored.result.name)
        responses = load_responses(connection, filter(None, [stored.response_id]))
    checker, paths = item and checkers_for(context, suite)[item.category], (require_path(path),)
    found = item and checker and _changes(checker, item, stored, responses, baseline, paths)
    return (found or {}).get(paths[0], [])


def _changes(
    checker: Checker,
    item: Item,
    stored: StoredResult,
    responses: _Seen,
    baseline: Baseline | None,
    paths: tuple[str, ...],
) -> dict[str, list[Finding]]:
    seen = responses.get(stored.response_id or 0)
    if not (baseline and isinstance(seen, StoredResponse) and isinstance(checker, BaselineChecker)):
        return {}
    found = checker.changes_at(item, stored.result, seen, baseline, paths)
    # A path that reaches a known bug alone is not meant to make that the baseline.
    known = {finding.path for finding in stored.result.findings if finding.known}
    return {path: at for path, at in found.items() if {f.path for f in at} - known}


def pending(context: Context, suite: Suite, run_id: int | None) -> list[StoredResult]:
    """The results that differ from a baseline that still stands, or that have none."""
    with context.store.database.read() as connection:
        results = _candidates(connection, context, suite.name, run_id)
        open_ = [
            stored
            for item in suite.items()
            if (stored := results.get(item.name))
            and stored.response_id
            and not stored.result.recorded
            if any(f.is_news for f in stored.result.findings)
            or stored.result.verdict is Verdict.NEW
        ]
        baselines = _judged_by(connection, context, suite.name, open_)
        _files_behind(connection, context, open_, baselines)
        sources = {baseline.version.source_response_id for baseline in baselines.values()}
        begun = load_responses(
            connection, (s.response_id or 0 for s in open_ if s.response_id in sources)
        )
    in_force = {name: baseline.version.id for name, baseline in baselines.items()}
    items, checkers = {item.name: item for item in suite.items()}, checkers_for(context, suite)
    for stored in open_:
        # Some of its changes were accepted, and the rest are still open.
        result, checker = stored.result, checkers[stored.result.category]
        if (seen := begun.get(stored.response_id or 0)) and isinstance(checker, BaselineChecker):
            earlier = result.findings
            checker.compare_again(items[result.name], stored, seen, baselines[result.name])
            result.findings = [finding for finding in earlier if finding in result.findings]
            if result.findings and result.findings != earlier:
                stored.baseline_id = in_force[result.name]
    return [stored for stored in open_ if stored.baseline_id == in_force.get(stored.result.name)]


def last_results(context: Context, suite: Suite, run_id: int | None) -> list[StoredResult]:
    """What an accept would draw on, as it may be shown, and so with the ids that were shown."""
    with context.store.database.read() as connection:
        results = _candidates(connection, context, suite.name, run_id)
    listed = [results[item.name] for item in suite.items() if item.name in results]
    return Screen(context, suite).results(listed)


def _with_changes(wanted: Acceptance, changes: list[Change]) -> Acceptance:
    """With the ids as these results spell them."""
    if wanted.changes and (wanted.paths or wanted.also or wanted.variant):
        raise UsageError("--change names all that is taken. Leave out --path, --also and --as.")
    chosen = [find_change(changes, change) for change in wanted.changes]
    for change in chosen:
        if not change.occurrences:
            raise UsageError(f"{change.id} gave no response to accept: {change.error}")
        if not any(finding.is_news for finding in change.findings):
            cause = f"is the known bug {change.known}" if change.known else "is no difference"
            remedy = " If it is intended now, remove it from `known` and check again."
            raise UsageError(f"{change.id} {cause}.{remedy * bool(change.known)}")
        if wanted.names and not any(result.name in wanted.names for result in change.results):
            names = listing([result.name for result in change.results], 8)
            raise UsageError(f"{change.id} is in none of those requests, but in {names}.")
    return replace(wanted, changes=tuple(change.id for change in chosen))


def _taken(changes: list[Change], wanted: Acceptance, versions: list[NewVersion]) -> list[Change]:
    names = {version.name for version in versions}

    def is_taken(result: Result, finding: Finding) -> bool:
        is_chosen = not wanted.changes or finding.change in wanted.changes
        return result.name in names and finding.is_news and is_chosen

    own = [Change(c.id, c.key, [o for o in c.occurrences if is_taken(*o)]) for c in changes]
    return [change for change in own if change.occurrences]


def accept(context: Context, suite: Suite, wanted: Acceptance) -> Decision:
    """Named requests are accepted together or not at all. Otherwise each stands alone."""
    if wanted.variant is not None:
        require_variant_name(wanted.variant)
    wanted = replace(wanted, paths=tuple(map(require_path, wanted.paths)))
    items, address = suite.choose(list(wanted.names)), context.address(suite.name)
    shown = {stored.id: stored.result for stored in last_results(context, suite, wanted.run_id)}
    changes = group_changes(list(shown.values()))
    wanted = _with_changes(wanted, changes) if shown else wanted
    decision = Decision("accepted")

    def decide(connection: Connection, new: NewVersions) -> None:
        nonlocal decision
        decision, made, due = Decision("accepted"), [], items
        unmatched = set(() if wanted.names else wanted.paths)
        results = _candidates(connection, context, suite.name, wanted.run_id)
        if not results:
            raise UsageError(
                f'suite "{suite.name}" has not been checked on the branch {context.branch} in '
                f'environment "{address.environment}". Run `dejaqa check` first.'
            )
        if wanted.changes:
            having = {at for at, result in shown.items() if wanted.chosen_in(result)}
            if not having <= {stored.id for stored in results.values()}:
                raise StaleError("another check has just ended. Look at what it shows first.")
            results = {
                n: replace(s, result=shown[s.id]) for n, s in results.items() if s.id in having
            }
            due = [item for item in items if item.name in results]
        chosen = [results[item.name] for item in due if item.name in results]
        baselines = _judged_by(connection, context, suite.name, chosen)
        behind = _files_behind(connection, context, chosen, baselines)
        ids = [stored.response_id for stored in chosen if stored.response_id]
        responses: _Seen = {**load_responses(connection, ids), **load_snapshots(connection, ids)}
        checkers = checkers_for(context, suite)
        for item in due:
            name, stored = item.name, results.get(item.name)
            old, own, checker = baselines.get(name), wanted, checkers[item.category]
            if not (wanted.names or wanted.changes) and not _is_pending(stored, old, responses):
                continue
            if wanted.paths and not wanted.names and stored:
                found = _changes(checker, item, stored, responses, old, wanted.paths)
                if not found:
                    continue
                own = replace(wanted, paths=tuple(found))
                unmatched -= found.keys()
            try:
                version = _decide(checker, item, stored, responses, old, own)
            except UsageError as error:
                if wanted.names:
                    raise type(error)(f'cannot accept "{name}": {error}') from None
                decision.refused[name] = str(error)
                continue
            if isinstance(version, str):
                decision.unchanged[name] = _UNEXPORTED if name in behind else version
                continue
            if old and old.version.environment != address.environment:
                version.replaces_id = None
            elif (file := behind.get(name, old)) and file.version.action == IMPORT:
                rules = suite.rules_for(item.entry) if isinstance(item.entry, Request) else Rules()
                decision.patches[name] = patch_for(context, file, version, rules, wanted.reason)
            made.append(version)
            if not (wanted.patch_only and name in decision.patches):
                new.add(version, wanted.reason)
        # A path may take only a part of a change.
        if wanted.changes or not (wanted.names or wanted.paths):
            decision.changes = _taken(changes, wanted, made)
        decision.unchanged |= dict.fromkeys(sorted(unmatched), "nothing changed there")

    names = [item.name for item in items]
    versions = make_versions(context, address, names, decide, reads_results=True)
    return replace(decision, versions=versions)


def _is_pending(
    stored: StoredResult | None,
    baseline: Baseline | None,
    responses: _Seen,
) -> bool:
    if stored is None or stored.result.recorded or stored.result.is_skipped:
        return False
    if not stored.result.category.has_baseline:
        return False
    findings = [finding for finding in stored.result.findings if finding.is_news]
    if baseline is None or stored.response_id is None or stored.result.verdict is Verdict.NEW:
        return True
    seen = responses[stored.response_id]
    is_edited = isinstance(seen, StoredResponse) and edited_parts(
        baseline.definition, seen.definition
    )
    return bool(findings or is_edited)


def _decide(
    checker: Checker,
    item: Item,
    stored: StoredResult | None,
    responses: _Seen,
    baseline: Baseline | None,
    wanted: Acceptance,
) -> NewVersion | str:
    """The next version of one baseline, or why it needs none."""
    if not isinstance(checker, BaselineChecker):
        raise UsageError(
            f"a {item.category} has no baseline. Fix the agent, or list the bug under `known`."
        )
    if stored is None or stored.result.category is not item.category:
        raise UsageError("it was not in that run. Run `dejaqa check` again.")
    result = stored.result
    if stored.response_id is None:
        cause = f"its last run gave no response ({result.error or 'skipped'})"
        raise UsageError(f"{result.refusal or f'{cause}. Run `dejaqa check` again'}.")
    if result.error:
        raise UsageError(f"it was not checked in full: {result.error}")
    _require_fresh(stored, baseline)
    seen = responses[stored.response_id]
    if baseline and (
        seen == baseline.snapshot or any(seen in v.samples for v in baseline.variants)
    ):
        return "that response is its baseline already"
    return checker.accepted_version(item, result, seen, baseline, wanted)


def _require_fresh(stored: StoredResult, baseline: Baseline | None) -> None:
    """Accepting the changes of one response piece by piece is not stale."""
    version = baseline.version if baseline else None
    if stored.baseline_id == (version and version.id):
        return
    if version and version.source_response_id == stored.response_id:
        return
    now = f"version {version.number}, by {version.author}" if version else "gone"
    raise StaleError(
        f"its baseline has changed since run {stored.run.id} (it is now {now}). "
        "Run `dejaqa check` again, and accept what that shows."
    )
