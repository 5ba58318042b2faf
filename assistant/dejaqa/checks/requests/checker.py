"""From a request's outcome to its result."""

from __future__ import annotations

from dataclasses import replace

from dejaqa.api.expectations import unexpected_status
from dejaqa.api.sender import Outcome
from dejaqa.checks.caller import Caller
from dejaqa.checks.known import excuse
from dejaqa.checks.requests.rule_use import RuleUse
from dejaqa.compare.response import Response
from dejaqa.compare.values import brief, is_within
from dejaqa.compare.walk import UNSEEN
from dejaqa.findings import Finding, Kind, Result, RunInfo, Severity, Verdict, verdict_of
from dejaqa.history.due_variants import due_part
from dejaqa.history.records import Baseline, Entry
from dejaqa.privacy import privacy
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request
from dejaqa.wording import count


def blank_result(suite: Suite, request: Request, outcome: Outcome | None) -> Result:
    """The result of a request before anything is judged. No outcome means `skip: true`."""
    result = Result(request.name, Verdict.SKIPPED, request.method, source=suite.source_of(request))
    if outcome is None:
        return result
    result.url, result.error, result.variant = outcome.url, outcome.error, outcome.variant
    _note_retries(result, outcome.retried)
    if not outcome.skipped:
        result.verdict = Verdict.ERROR if outcome.error else Verdict.NEW
    if outcome.response:
        result.status, result.elapsed_ms = outcome.response.status, outcome.response.elapsed_ms
    return result


def _note_retries(result: Result, retried: list[str]) -> None:
    if retried:
        result.retries = len(retried)
        times = count(len(retried), "retry", "retries")
        result.notes.append(f"It took {times}, after: {', '.join(dict.fromkeys(retried))}.")


def with_expectations(unmet: list[Finding], found: list[Finding]) -> list[Finding]:
    """One cause, one finding: what an unmet expectation says is not said again as a change."""

    def repeats(change: Finding, cause: Finding) -> bool:
        if cause.kind in (Kind.STATUS, Kind.PAGINATION):
            return change.kind is (Kind.STATUS if cause.kind is Kind.STATUS else Kind.MEMBERS)
        is_there = cause.path is not None and is_within(change.path or "", cause.path)
        return is_there and (cause.kind is Kind.GRAPHQL_ERRORS or change.kind is Kind.VALUE)

    if any(change.kind is Kind.STATUS for change in found):
        unmet = [cause for cause in unmet if cause.kind is Kind.STATUS]
    return unmet + [f for f in found if not any(repeats(f, cause) for cause in unmet)]


def _failures(entry: Entry) -> list[Finding]:
    return [finding for finding in entry.result.findings if finding.fails()]


class Judge:
    """Judges the outcomes of one check. Each is judged once, however often it is asked about.

    It takes a request's baseline out of `baselines` once it is done with it, to free the samples.
    """

    def __init__(
        self, caller: Caller, baselines: dict[str, Baseline], run: RunInfo, fail_on: Severity
    ) -> None:
        self.rule_use = RuleUse(caller.suite)
        self._caller = caller
        self._baselines = baselines
        self._run = run
        self._fail_on = fail_on
        self._judged: dict[str, tuple[Outcome | None, Entry]] = {}

    def fails(self, request: Request, outcome: Outcome) -> bool:
        """Whether it is worth a second look."""
        if outcome.response is None:
            return outcome.is_transient
        return bool(_failures(self._entry(request, outcome)))

    def conclude(self, request: Request, outcome: Outcome | None) -> Entry:
        """Seen wrong once is wrong. A second look excuses only what a network does."""
        if outcome is None or outcome.first is None:
            return self._entry(request, outcome)
        looks = [(look, self._entry(request, look)) for look in (outcome.first, outcome)]
        (_, first), (_, second) = looks
        has_passed = not (second.result.unchecked or _failures(second))
        wrong = [entry for look, entry in looks if _failures(entry) and not look.is_transient]
        if wrong:
            worst = min(wrong, key=lambda entry: min(f.severity.rank for f in _failures(entry)))
            if has_passed:
                worst.result.notes.append(
                    "Seen in 1 of 2 looks: it passed when sent again, as when one replica differs."
                )
            return worst
        if not has_passed:
            return first if outcome.response is None else second
        said = next((f.message for f in _failures(first)), first.result.error or "")
        message = f"failed once, and passed when sent again. {brief(said, 160)}"
        second.result.findings.append(Finding(Kind.FLAKY, None, None, None, message))
        second.result.verdict = verdict_of(second.result.findings, self._fail_on)
        return second

    def _entry(self, request: Request, outcome: Outcome | None) -> Entry:
        if request.name not in self._judged or self._judged[request.name][0] is not outcome:
            entry = self._judge(request, outcome)
            if outcome and outcome.response and (gap := outcome.gap or entry.result.error):
                entry.leave_unchecked(gap)
            self._judged[request.name] = outcome, entry
        return self._judged[request.name][1]

    def _judge(self, request: Request, outcome: Outcome | None) -> Entry:
        suite = self._caller.suite
        result = blank_result(suite, request, outcome)
        if outcome is None or outcome.response is None:
            return Entry(result)
        entry = Entry(
            result, [outcome.response], self._caller.definition(request, [outcome.response])
        )
        if outcome.is_rate_limited:
            return entry
        status = unexpected_status(request, outcome.response)
        compared = self._compare(entry, request, outcome.response)
        outcome.response.forget_body()
        result.findings = with_expectations(
            [status] if status else outcome.findings, compared or []
        )
        excuse(result, suite.known, request.known, self._run.started_at.astimezone().date())
        verdict = verdict_of(result.findings, self._fail_on)
        if compared is not None or verdict is Verdict.REGRESSED:
            result.verdict = verdict
        is_final = not _failures(entry)
        if is_final:
            self._baselines.pop(request.name, None)
        # A failing response is not trusted: rolling back a rename must not "remove" the new name.
        is_trusted = verdict is Verdict.PASS or is_final
        if not is_trusted or any(finding.known for finding in result.findings):
            entry.sightings = []
        return entry

    def _compare(self, entry: Entry, request: Request, response: Response) -> list[Finding] | None:
        """None where no baseline applies."""
        result, baseline = entry.result, self._baselines.get(request.name)
        if baseline is None:
            return None
        version, part = baseline.version, due_part(baseline, request, result.variant)
        result.baseline_version, entry.baseline_id = version.number or None, version.id or None
        if not part.variants:
            which = (
                f'the variant "{result.variant}"'
                if result.variant
                else "a variant for flags that are off"
            )
            result.notes.append(f"Its baseline does not have {which} yet.")
            return None
        rules, stored = self._caller.suite.rules_for(request), part
        redaction = self._caller.privacy(request)
        comparison, part, lacks_key = redaction.compare(part, response, rules)
        variants = part.variants
        if variants != stored.variants:
            result.notes.append(
                "Its baseline holds data that is redacted today. `dejaqa store redact` hides it "
                "in the store, and a new export in files."
            )
        if response.body.kind == "text" and variants[comparison.variant].latest.body.kind == "json":
            entry.responses = [redaction.error_page(response)]
        result.error = privacy.OTHER_KEY if lacks_key else None
        for sample in (sample for variant in variants for sample in variant.samples):
            sample.forget_body()
        entry.compared, result.muted = variants[comparison.variant].latest, comparison.muted
        if comparison.matched is not None or comparison.is_clean:
            matched = comparison.matched or {(rule, "$") for rule in ("ignore", "exact", "redact")}
            self.rule_use.observe(request, matched)
        result.notes += [
            f"Warning: {m.path} is a {m.reason}." for m in comparison.muted if m.reason == UNSEEN
        ]
        if len(baseline.variants) > 1 and (name := variants[comparison.variant].carried.name):
            result.notes.append(f'It was held to the variant "{name}".')
        if baseline.definition != entry.definition:
            _note_edits(result, redaction.stored_definition(baseline.definition), entry.definition)
        if version.environment != self._run.environment:
            # What a preview shows must not bind the environment that lent the baseline.
            result.notes.append(f'Its baseline is borrowed from "{version.environment}".')
        else:
            run = self._run
            since = f"{run.started_at:%Y-%m-%d}" + (
                f" (commit {run.commit[:7]})" if run.commit else ""
            )
            entry.sightings = [replace(s, since=since) for s in part.in_whole(comparison.sightings)]
        return comparison.findings


def _note_edits(result: Result, old: dict[str, str], new: dict[str, str]) -> None:
    if edited := privacy.edited_parts(old, new):
        result.definition_changed = True
        result.notes.append(
            f"The request's definition changed since its baseline was made: {', '.join(edited)}."
        )
