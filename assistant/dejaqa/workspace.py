"""The one facade that every front end and tool calls. It is synchronous and thread-safe.

What a passing check does not need is imported where it is used.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from dejaqa.changes import find_change, group_changes
from dejaqa.checks.caller import Caller
from dejaqa.compare.response import Response
from dejaqa.context.context import Context
from dejaqa.context.options import Acceptance, Fetched, Options, Sampling
from dejaqa.context.provenance import Provenance
from dejaqa.context.suite_names import identified
from dejaqa.context.targets import open_target
from dejaqa.errors import CallError
from dejaqa.findings import Finding, Report, Severity
from dejaqa.history.location import locate
from dejaqa.history.store import Store
from dejaqa.location import Location
from dejaqa.operations import Gaps
from dejaqa.records import Checked, Decision, Observation, Release, StoredResult, Suites, Version
from dejaqa.runs.pipeline import Pipeline, Plan
from dejaqa.runs.writes import narrowed, writes_of
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request, Step
from dejaqa.suite.selection import Item

if TYPE_CHECKING:
    from dejaqa.baselines.export import Exported
    from dejaqa.baselines.rename import Renamed
    from dejaqa.privacy.screen import Screen
    from dejaqa.queries.git_log import GitLog
    from dejaqa.queries.history import History
    from dejaqa.upkeep.chat_log import ChatLog
    from dejaqa.upkeep.store import Upkeep

Target = Suite | Path | str
"""A loaded suite, the path of a suite file, or a bare URL."""


class Workspace:
    """One store, seen from one environment and branch."""

    def __init__(
        self,
        store: Path | str | None = None,
        options: Options | None = None,
        provenance: Provenance | None = None,
        must_exist: bool = False,
    ) -> None:
        self._context = Context(
            Store(locate(store), must_exist),
            options or Options(),
            provenance or Provenance.detect(),
        )

    @staticmethod
    def examine(store: str | None, suite: Path | None, environment: str) -> Iterator[Observation]:
        """Whether they can be used from this machine. It makes no store, and calls no request."""
        from dejaqa.upkeep import doctor

        yield from doctor.examine_store(store)
        if suite:
            yield Observation.of("suite", lambda: doctor.examine_suite(suite, environment))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.store.close()

    def using(self, provenance: Provenance | None = None, **options: Any) -> Workspace:
        """The same store with other `Options`, such as another environment."""
        other = copy.copy(self)
        other._context = Context(
            self._context.store,
            replace(self.options, **options),
            provenance or self.provenance,
        )
        return other

    @property
    def options(self) -> Options:
        return self._context.options

    @property
    def provenance(self) -> Provenance:
        return self._context.provenance

    @property
    def branch(self) -> str:
        return self._context.branch

    @property
    def location(self) -> Location:
        return self._context.store.location

    @property
    def history(self) -> History:
        from dejaqa.queries.history import History

        return History(self._context)

    @property
    def git(self) -> GitLog:
        from dejaqa.queries.git_log import GitLog

        return GitLog()

    @property
    def chat(self) -> ChatLog:
        from dejaqa.upkeep.chat_log import ChatLog

        return ChatLog(self._context)

    @property
    def upkeep(self) -> Upkeep:
        from dejaqa.upkeep.store import Upkeep

        return Upkeep(self._context)

    def suite(self, target: Target) -> Suite:
        """Loaded, and under the name that this store has for it."""
        loaded = target if isinstance(target, Suite) else open_target(target)
        return identified(self._context, loaded)

    def _suites(self, target: Target | Suites | None) -> Suites:
        if isinstance(target, Mapping):
            return target
        suite = self.suite(target) if target else None
        return {suite.name: suite} if suite else self.history.suites()

    def record(
        self,
        target: Target,
        only: Sequence[str] = (),
        sampling: Sampling | None = None,
        more: bool = False,
        reason: str | None = None,
        tags: Sequence[str] = (),
    ) -> Report:
        plan = Plan(None, sampling or Sampling(), only, tags, more, reason)
        return Pipeline(self._context, self.suite(target), plan).run()

    def check(
        self,
        target: Target,
        only: Sequence[str] = (),
        fail_on: Severity = Severity.CHANGED,
        record_new: Sampling | None = None,
        kind: str = "check",
        tags: Sequence[str] = (),
    ) -> Report:
        """With `record_new`, a request that has no baseline is recorded. `kind` labels the run.

        A tag that starts with `!` leaves out what has it.
        """
        plan = Plan(fail_on, record_new, only, tags, kind=kind)
        report = Pipeline(self._context, self.suite(target), plan).run()
        if report.changes:
            from dejaqa.queries.origins import trace

            trace(self._context, report.changes, report.run, is_hurried=True)
        return report

    def bisect(
        self,
        target: Target,
        only: Sequence[str] = (),
        fail_on: Severity = Severity.CHANGED,
        tags: Sequence[str] = (),
        change: str | None = None,
    ) -> tuple[Report, int]:
        """A check that is not stored, and its exit code for `git bisect run`."""
        from dejaqa.runs.bisecting import bisect_step

        suite, sought = self.suite(target), None
        if change:
            latest = [stored.result for stored in self.current({suite.name: suite})]
            sought = find_change(group_changes(latest), change)
        return bisect_step(self._context, suite, Plan(fail_on, None, only, tags), sought)

    def check_response(
        self,
        name: str,
        response: Fetched,
        *,
        suite: str = "python",
        record: bool = False,
        more: bool = False,
        sampling: Sampling | None = None,
        fail_on: Severity = Severity.CHANGED,
        **rules: Any,
    ) -> Checked:
        """Judges or records a response of httpx or requests. `rules` are as in a suite."""
        from dejaqa.runs.python_checks import check_response

        plan = Plan(None, sampling or Sampling(), more=more) if record or more else Plan(fail_on)
        return check_response(self._context, suite, name, response, rules, plan)

    def check_retriever(
        self,
        name: str,
        retriever: Any,
        queries: Any = (),
        *,
        suite: str = "python",
        record: bool = False,
        **settings: Any,
    ) -> Checked:
        """Judges or records an index, a store or a function. `settings` are as in `recall`."""
        from dejaqa.runs.python_checks import check_retriever

        plan = Plan(None, Sampling()) if record else Plan(Severity.CHANGED)
        return check_retriever(self._context, suite, name, retriever, queries, settings, plan)

    def export(self, folder: Path, target: Target | None = None) -> Exported:
        """The baselines of one suite, or of every suite in the store."""
        from dejaqa.baselines import export

        return export.export(self._context, dict(self._suites(target)), folder)

    def status(
        self, target: Target | Suites | None = None, environment: str | None = None
    ) -> Release:
        """Whether one suite, or every suite in the store, is safe to release. It calls nothing."""
        from dejaqa.queries.release import release_of

        return release_of(self._context, self._suites(target), environment)

    def coverage(self, target: Target, spec: Path | str | None = None) -> Report:
        """The last run, with its `reach` by the suite's spec as it is now, or by a file or URL."""
        from dejaqa.queries.coverage import coverage_of

        return coverage_of(self._context, self.suite(target), spec)

    def gaps(self, target: Target, way_in: Suite, taken: Iterable[str] = ()) -> Gaps:
        """Finds reads for what the suite misses of its spec. It sends reads, and `way_in`."""
        from dejaqa.discovery.gaps import find_gaps

        suite = self.suite(target)
        results = [stored.result for stored in self.current({suite.name: suite})]
        return find_gaps(Caller(suite, self._context).sender, self.options, way_in, results, taken)

    def current(self, suites: Suites, request: str | None = None) -> list[StoredResult]:
        """The last results, judged by the baselines and rules that hold now."""
        from dejaqa.queries.status import current_results

        return current_results(self._context, suites, request)

    def writes(self, suite: Suite, names: Sequence[str]) -> list[Step | Item]:
        """What a check of these names would send that may change data."""
        return writes_of(self._context, suite, names)

    def narrowed(self, suite: Suite, request: Request) -> Suite:
        """Without the set-up and clean-up that this request does not need."""
        return narrowed(self._context, suite, request)

    def fetch(self, target: Target, name: str | None = None) -> Response:
        """The redacted response to a request, by default the target's last. It is not stored."""
        suite = self.suite(target)
        request = [r for r in suite.requests if name in (None, r.name)][-1]
        outcome = Caller(suite, self._context).one_pass([request])[request.name]
        if outcome.response is None:
            raise CallError(outcome.error)
        return outcome.response

    def accept(self, target: Target, acceptance: Acceptance | None = None) -> Decision:
        from dejaqa.baselines import accept

        return accept.accept(self._context, self.suite(target), acceptance or Acceptance())

    def pending(self, target: Target, run_id: int | None = None) -> list[StoredResult]:
        """What there is to accept."""
        from dejaqa.baselines import accept

        suite = self.suite(target)
        return self._screen(suite).results(accept.pending(self._context, suite, run_id))

    def changes_at(self, target: Target, stored: StoredResult, path: str) -> list[Finding]:
        """What accepting only that JSONPath of a result would take."""
        from dejaqa.baselines import accept

        return accept.changes_at(self._context, self.suite(target), stored, path)

    def undoable(self, target: Target, names: Sequence[str] = ()) -> list[Version]:
        """The versions that `undo` would end."""
        from dejaqa.baselines import versions

        suite = self.suite(target)
        with self._context.store.database.read() as connection:
            found = versions.undoable(connection, self._context, suite, list(names))
        return list(map(self._screen(suite).version, found))

    def undo(
        self, target: Target, names: Sequence[str] = (), only_ids: Sequence[int] = ()
    ) -> Decision:
        from dejaqa.baselines import versions

        suite = self.suite(target)
        return self._screened(
            suite, versions.undo(self._context, suite, list(names), tuple(only_ids))
        )

    def _screen(self, suite: Suite) -> Screen:
        from dejaqa.privacy.screen import Screen

        return Screen(self._context, suite)

    def _screened(self, suite: Suite, decision: Decision) -> Decision:
        """The summary of an earlier accept may quote what is redacted today."""
        screen = self._screen(suite)
        return replace(decision, versions=list(map(screen.version, decision.versions)))

    def promote(
        self,
        target: Target,
        branch: str,
        names: Sequence[str] = (),
        force: bool = False,
        reason: str | None = None,
    ) -> Decision:
        from dejaqa.baselines import versions

        suite = self.suite(target)
        return self._screened(
            suite, versions.promote(self._context, suite, list(names), branch, force, reason)
        )

    def rename(self, target: Target, old: str, new: str) -> Renamed:
        """In the suite's file, the store and the exported baselines, or in none of them."""
        from dejaqa.baselines.rename import rename

        return rename(self._context, self.suite(target), old, new)

    def name_variant(self, target: Target, request: str, variant: str, name: str) -> Decision:
        """`variant` is its present name, or its number from 1."""
        from dejaqa.baselines import variants

        return variants.rename(self._context, self.suite(target), request, variant, name)

    def retire_variant(
        self, target: Target, request: str, variant: str, reason: str | None = None
    ) -> Decision:
        from dejaqa.baselines import variants

        return variants.retire(self._context, self.suite(target), request, variant, reason)
