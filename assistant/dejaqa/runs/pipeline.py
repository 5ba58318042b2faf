"""The one way of every run: select, observe, judge, store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dejaqa.api.definition import body_of
from dejaqa.baselines.lookup import baselines_for, lender_of
from dejaqa.changes import group_changes
from dejaqa.checks.caller import Caller
from dejaqa.checks.checker import BaselineChecker, Checker, Run
from dejaqa.checks.kinds import checkers_for
from dejaqa.compare.values import brief
from dejaqa.context.context import Context
from dejaqa.context.options import Sampling
from dejaqa.context.work_tree import WorkTree
from dejaqa.errors import StoreError, UsageError, did_you_mean
from dejaqa.findings import AGAINST, Report, RunInfo, Severity, Verdict
from dejaqa.history.records import Entry, NewVersion
from dejaqa.history.shards import Shard
from dejaqa.history.storing import NewRun, Recording
from dejaqa.operations import Scope
from dejaqa.records import Baseline
from dejaqa.runs.advice import advise_new
from dejaqa.runs.scope import scope_of
from dejaqa.runs.shards import share_of
from dejaqa.runs.writes import explain_selection
from dejaqa.spec.reach import reach_of
from dejaqa.suite.model import Suite
from dejaqa.suite.selection import Item, unwanted_tags

_LONGEST_BODY = 2000
_PATIENCE = 2.0


@dataclass(frozen=True)
class Plan:
    """With `fail_on` a run checks, with `sampling` it records, and with both it records the new."""

    fail_on: Severity | None = None
    sampling: Sampling | None = None
    only: Sequence[str] = ()
    tags: Sequence[str] = ()
    more: bool = False
    reason: str | None = None
    # A label in place of "check".
    kind: str = "check"
    # It is one of many small runs, so it leaves the index to the next search.
    is_small: bool = False
    is_stored: bool = True


class Pipeline:
    """`caller` and `checkers` may be replaced before `run`, to check what Python code supplies."""

    def __init__(self, context: Context, suite: Suite, plan: Plan) -> None:
        self.caller, self.checkers = Caller(suite, context), checkers_for(context, suite)
        self._context, self._suite, self._plan = context, suite, plan
        self._entries: dict[str, Entry] = {}
        self._warnings: list[str] = []

    def run(self) -> Report:
        context, suite, plan = self._context, self._suite, self._plan
        since, items = context.options.clock(), self._select()
        names = [item.name for item in items if self.checkers[item.category].reads_baselines]
        baselines = baselines_for(context, suite, names) if plan.fail_on else {}
        had_baselines = bool(baselines)
        kind = "record" if not plan.fail_on else AGAINST if context.options.reference else plan.kind
        run = Run(self.caller.arrive(context.new_run(kind, suite)), self.caller, plan.fail_on)
        tree, new = None if plan.is_small else self._work_tree(run.info), items
        if plan.fail_on:
            self._observe(run, items, lambda checker, due: checker.check(run, due, baselines))
            new = [item for item in items if self._entries[item.name].result.verdict is Verdict.NEW]
            if new and not had_baselines and (lender := lender_of(context, suite)):
                hint = did_you_mean(lender, set(suite.environments) - {lender})
                self._warnings.append(
                    f'the environment "{lender}" has none of these baselines to lend.{hint}'
                )
        if sampling := plan.sampling:
            run = replace(run, fail_on=None)
            self._observe(run, new, lambda c, due: _recorder(c).record(run, due, sampling))
        self.caller.leave(run.info, self._entries.values())
        report = Report(suite.name, [self._entries[item.name].result for item in items])
        self._warnings += explain_selection(self.caller, report.results)
        scope = scope_of(context, self.caller, run.info, report.results, self._warnings)
        report.reach = reach_of(scope, run.info.base_url, report.results)
        is_red = report.exit_code == 1
        if is_red and plan.is_small:
            tree = self._work_tree(run.info)
        # A run that passes never waits for git.
        if tree and tree.is_dirty(_PATIENCE if is_red else 0):
            run = replace(run, info=replace(run.info, is_dirty=True))
        try:
            if plan.fail_on and not plan.is_small:
                self._warnings += advise_new(context, suite, [self._entries[i.name] for i in new])
            report.run = self._store(run, items, scope) if plan.is_stored else None
        except StoreError as error:
            if plan.is_small or not plan.fail_on or any(r.recorded for r in report.results):
                raise
            report.is_incomplete = True
            self._warnings.append(f"{error} This run is not stored.")
        # Storing has dated the findings.
        report.changes = group_changes(report.results)
        of_checkers = [text for checker in self.checkers.values() for text in checker.warnings()]
        report.warnings = self.caller.warnings + self._warnings + of_checkers
        if report.run and not plan.is_small:
            report.warnings += context.index_new_shapes()
            if plan.fail_on and context.options.baselines:
                from dejaqa.baselines.export import disagreements

                report.warnings += disagreements(context, report, since)
        return report

    def _work_tree(self, run: RunInfo) -> WorkTree | None:
        """The checkout says nothing of a service that names its own commit."""
        top = None if self._suite.version else self._context.provenance.checkout
        return WorkTree(top, run.suite_file) if top and run.commit else None

    def _select(self) -> list[Item]:
        items = self._suite.choose(list(self._plan.only), list(self._plan.tags))
        unwanted = unwanted_tags(self._plan.tags)
        self.caller.barred = {r.name for r in self._suite.requests if unwanted & {*r.tags}}
        if not self._plan.fail_on:
            if items and not (items := [item for item in items if item.category.has_baseline]):
                raise UsageError("memory probes need no baseline. Run them with `dejaqa check`.")
        elif (shard := self._context.options.shard) and not (
            items := share_of(items, self.caller, *shard)
        ):
            self._warnings.append(
                f"the suite has too few chains to give shard {shard[0]} any. Use fewer shards."
            )
        return items

    def _observe(
        self, run: Run, items: list[Item], look: Callable[[Checker, list[Item]], list[Entry]]
    ) -> None:
        for category, checker in self.checkers.items():
            own = [item for item in items if item.category is category]
            due = [item for item in own if not (item.entry.skip or self.caller.obstacle)]
            seen = {entry.result.name: entry for entry in look(checker, due)} if due else {}
            for item in own:
                entry = self._entries[item.name] = seen.get(item.name) or Entry(checker.blank(item))
                result = entry.result
                if item.entry.skip:
                    result.is_skipped = True
                elif item.name not in seen:
                    result.error = self.caller.obstacle
                result.category, result.source = category, self._suite.source_of(item)
                run.judge(entry, item.entry)
                if result.findings and (body := body_of(entry.definition)):
                    result.request_body = brief(body, _LONGEST_BODY)

    def _store(self, run: Run, items: list[Item], scope: Scope) -> RunInfo:
        context, plan, by_name = self._context, self._plan, {item.name: item for item in items}

        def draft(entry: Entry, old: Baseline | None) -> NewVersion | None:
            item = by_name[entry.result.name]
            recorder = _recorder(self.checkers[item.category])
            return recorder.recorded_version(run, item, entry, old, plan.more)

        address, entries = context.address(self._suite.name), [self._entries[i.name] for i in items]
        recording = Recording(
            draft, context.provenance.author, plan.reason, context.options.clock()
        )
        share = context.options.shard
        shard = Shard(*share, context.provenance.pipeline) if share else None
        new = NewRun(run.info, address, entries, scope, recording, shard)
        return new.store(context.store.database)


def _recorder(checker: Checker) -> BaselineChecker[Any]:
    assert isinstance(checker, BaselineChecker)
    return checker
