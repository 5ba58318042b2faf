"""HTTP requests as a kind of check."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from dejaqa.api.builder import Builder
from dejaqa.api.personal.text import BLANK
from dejaqa.api.redaction import HIDDEN, Redactor
from dejaqa.api.sender import Outcome
from dejaqa.api.unacceptable import UNACCEPTABLE, unacceptable
from dejaqa.checks.checker import BaselineChecker, Run
from dejaqa.checks.requests.accepted import accepted_version, changes_by_path
from dejaqa.checks.requests.access import (
    is_uncovered,
    leaked_rows,
    private_in,
    private_lists,
    with_access,
)
from dejaqa.checks.requests.looks import Looks, blank_result, with_expectations
from dejaqa.checks.requests.open_records import OpenRecords
from dejaqa.checks.requests.recorded import recorded_version, refuse_regression
from dejaqa.checks.requests.rule_use import RuleUse
from dejaqa.checks.requests.samples import recorded_entry, refusal, sample
from dejaqa.checks.requests.second_core import LEAST_REQUESTS, SecondCore
from dejaqa.checks.requests.stopwatch import Stopwatch, TimesAlone, is_still_slow
from dejaqa.compare.id_map import Decided
from dejaqa.compare.judge import replay
from dejaqa.compare.ownership import Overlap
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context
from dejaqa.context.options import Acceptance, Sampling
from dejaqa.context.targets import URL_SUITE
from dejaqa.errors import UsageError
from dejaqa.findings import AGAINST, Finding, Kind, Result, Severity, graded
from dejaqa.history.due_variants import Part, due_part
from dejaqa.history.records import Entry, NewVersion
from dejaqa.privacy.privacy import Privacy, differs
from dejaqa.records import Baseline, StoredResponse, StoredResult
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Request
from dejaqa.suite.selection import Item, requests_in

_SENT_ONCE = (
    "It is a write, so it was sent once and no noise was learned. "
    "`dejaqa record` sends it several times."
)


class RequestChecker(BaselineChecker[StoredResponse]):
    def __init__(self, context: Context, suite: Suite) -> None:
        super().__init__(context, suite)
        self._rule_use = RuleUse(suite)
        self._pseudonyms = context.pseudonyms(suite)
        # The pass of a check, which is the first sample of what it goes on to record.
        self._checked: dict[str, Outcome] | None = None
        self._private: dict[str, dict[str, Overlap]] = {}
        self._alone: dict[tuple[str, int], float] = {}
        self._of_access: list[str] = []

    def blank(self, item: Item) -> Result:
        return blank_result(_request(item), None)

    def warnings(self) -> list[str]:
        return self._rule_use.warnings() + self._of_access

    def check(self, run: Run, items: list[Item], baselines: dict[str, Baseline]) -> list[Entry]:
        is_long = min(len(items), len(baselines)) >= LEAST_REQUESTS
        with SecondCore(is_long and self.context.options.second_process) as second:
            looks = Looks(run, baselines, self._rule_use, second)
            return self._check(run, requests_in(items), baselines, looks)

    def _check(
        self, run: Run, requests: list[Request], baselines: dict[str, Baseline], looks: Looks
    ) -> list[Entry]:
        chosen = {request.name for request in requests}
        # Taken now, since each baseline is let go once its request has passed.
        private = {name: private_in(baseline.variants) for name, baseline in baselines.items()}
        stopwatch = Stopwatch(self.suite, baselines)
        run.caller.expect(requests, 1)
        run.caller.watch = stopwatch.watch
        self._checked = run.caller.one_pass(
            requests,
            lambda r, o: looks.fails(r, o) if r.name in chosen else o.is_transient,
            looks.preview,
        )
        run.caller.watch, slow = None, stopwatch.findings()
        looks.map_ids(requests, self._checked)
        entries = [looks.conclude(request, self._checked[request.name]) for request in requests]
        for request, result in zip(requests, (entry.result for entry in entries), strict=True):
            if isinstance(request, Repeat) and (lists := private.get(request.name)):
                result.findings[:0] = leaked_rows(request, lists, self._checked)
            if result.is_compared and request.name in slow:
                others = [f for f in result.findings if f.kind is not Kind.LATENCY]
                result.findings = sorted([*others, slow[request.name]], key=_gravity)
        return entries

    def record(self, run: Run, items: list[Item], sampling: Sampling) -> list[Entry]:
        requests = requests_in(items)
        # Nobody asked for a bare URL to be recorded, and its write may be a payment.
        is_unasked = self._checked is not None and self.suite.name == URL_SUITE
        is_once = is_unasked and not all(request.is_safe for request in requests)
        alone = TimesAlone(self.suite, sampling.samples - (self._checked is not None))
        run.caller.watch, self._alone = alone.watch, alone.found
        passes = sample(run.caller, requests, Sampling(1) if is_once else sampling, self._checked)
        entries = [recorded_entry(run.caller, request, passes) for request in requests]
        for entry in entries:
            entry.result.notes += [_SENT_ONCE] * is_once
        self._private = {request.name: private_lists(request, passes) for request in requests}
        self._of_access = OpenRecords(run.caller, passes[0]).report(e.result for e in entries)
        return entries

    def recorded_version(
        self, run: Run, item: Item, entry: Entry, old: Baseline | None, more: bool
    ) -> NewVersion | None:
        request = _request(item)
        old = old and run.caller.privacy(request).baseline(old)
        if old and more:
            refuse_regression(entry, request, self.suite, old)
        if not entry.result.recorded:
            return None
        version = recorded_version(entry, request, self.suite, old, more, self._rule_use)
        sampled = set(map(id, entry.responses))
        for variant in (v for v in version.variants if id(v.latest) in sampled):
            carried, alone = variant.carried, self._alone.get((request.name, variant.latest.status))
            variant.carried = replace(
                carried,
                private=carried.private | self._private[request.name],
                time_alone=carried.time_alone or alone,
            )
        return version

    def accepted_version(
        self,
        item: Item,
        result: Result,
        seen: StoredResponse,
        old: Baseline | None,
        wanted: Acceptance,
    ) -> NewVersion | str:
        request = _request(item)
        unmet = None if wanted.paths else unacceptable(wanted.chosen_in(result))
        if problem := refusal(request, seen) or unmet:
            raise UsageError(problem)
        privacy = self._privacy(request)
        return accepted_version(self.suite, request, result, seen, old, wanted, privacy)

    def changes_at(
        self, item: Item, result: Result, seen: StoredResponse, old: Baseline, paths: Sequence[str]
    ) -> dict[str, list[Finding]]:
        request = _request(item)
        privacy = self._privacy(request)
        return changes_by_path(self.suite, request, result, seen, old, paths, privacy)

    def _privacy(self, request: Request) -> Privacy:
        paths = (*self.suite.redact, *request.redact)
        return Privacy(self._redactor, self._pseudonyms, paths)

    @cached_property
    def _redactor(self) -> Redactor:
        redactor = Redactor(not_secret=self.suite.not_secret)
        # The suite may have lost that environment since.
        with suppress(UsageError):
            redactor.learn(Builder(self.suite, self.context.options.environment).fixed_secrets())
        return redactor

    def compare_again(
        self, item: Item | None, stored: StoredResult, seen: StoredResponse, baseline: Baseline
    ) -> None:
        result, request = stored.result, _request(item) if item else None
        if request:
            result.is_uncovered = is_uncovered(request, seen)
        earlier = {(finding.kind, finding.path): finding for finding in result.findings}
        is_same = baseline.version.id == stored.baseline_id
        is_hidden = (Kind.STATUS, None) in earlier or (Kind.ACCESS, None) in earlier
        if stored.run.kind == AGAINST or (is_same and (not item or is_hidden)):
            return
        part, rules = Part(baseline, [*range(len(baseline.variants))]), Rules()
        if request:
            part, rules = due_part(baseline, request, result.variant), self.suite.rules_for(request)
        if not part.variants or differs(baseline.definition, seen.definition):
            return
        rules = replace(rules, decided=Decided.of(result))
        found = replay(part.variants, seen, rules, part.sightings, result.findings).findings
        if is_same:
            # Only the run knew what it sent and captured, and so could hide that in the baseline.
            found = [f for f in found if (f.kind, f.path) in earlier or not _is_blanked(f)]
        if not item and baseline.version.source_response_id == seen.id:
            found = [finding for finding in found if (finding.kind, finding.path) in earlier]
        found = with_expectations(
            [f for f in result.findings if f.kind in (*UNACCEPTABLE, Kind.FLAKY)], found
        )
        found = with_access(found, self.suite, request, part.variants, seen)
        # These rest on other responses too, so they stand until the baseline takes them in.
        private = private_in(part.variants)
        found += [
            f
            for f in result.findings
            if (f.kind is Kind.ACCESS and f.path in private)
            or (f.kind is Kind.SLOW and is_still_slow(f, part.variants, seen.status))
        ]
        if any(f.kind is Kind.SLOW for f in found):
            found = [f for f in found if f.kind is not Kind.LATENCY]
        levels = self.suite.levels_for(request) if request else result.levels
        if not result.is_compared or _failing(result.findings, levels) != _failing(found, levels):
            result.findings = [earlier.get((f.kind, f.path), f) if f.path else f for f in found]
            result.notes = ["Judged again, by the baseline and the rules as they are now."]
            result.is_compared = True


def _gravity(finding: Finding) -> int:
    return finding.severity.rank


def _is_blanked(finding: Finding) -> bool:
    marks = (HIDDEN[:-1], BLANK)
    return any((finding.after or "").count(m) > (finding.before or "").count(m) for m in marks)


def _request(item: Item) -> Request:
    assert isinstance(item.entry, Request)
    return item.entry


def _failing(findings: list[Finding], levels: dict[Kind, Severity]) -> set[tuple[Kind, str | None]]:
    """Known or not."""
    return {(f.kind, f.path) for f in graded(findings, levels) if replace(f, known=None).fails()}
