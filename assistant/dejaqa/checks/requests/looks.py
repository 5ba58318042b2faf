"""From one or two looks at a request to its findings."""

from __future__ import annotations

from dataclasses import replace

from dejaqa.api.expectations import unexpected_status, unmet_denial
from dejaqa.api.sender import Outcome
from dejaqa.checks.checker import Run
from dejaqa.checks.requests.access import is_uncovered, with_access
from dejaqa.checks.requests.rule_use import RuleUse
from dejaqa.checks.requests.second_core import SecondCore, Task
from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.id_map import IdMap
from dejaqa.compare.judge import Comparison
from dejaqa.compare.reasons import Reason
from dejaqa.compare.response import Response
from dejaqa.compare.rules import goes_astray
from dejaqa.compare.secrets.exposure import ENDED, UNHASHED
from dejaqa.compare.sketch import sketch_of
from dejaqa.compare.values import brief, is_within
from dejaqa.findings import Finding, Kind, Result, Verdict
from dejaqa.history.due_variants import due_part
from dejaqa.history.records import Entry
from dejaqa.privacy import privacy
from dejaqa.records import Baseline, StoredResponse
from dejaqa.spec.root_fields import answered, asked_by
from dejaqa.suite.request import Repeat, Request
from dejaqa.wording import count


def blank_result(request: Request, outcome: Outcome | None) -> Result:
    """The result of a request before anything is compared."""
    result = Result(request.name, method=request.method)
    if outcome is None:
        return result
    result.url, result.error, result.variant = outcome.url, outcome.error, outcome.variant
    result.is_skipped, result.retries = outcome.skipped, len(outcome.retried)
    result.blocked_by = outcome.blocked_by
    if (asked := asked_by(request)) is not None:
        body = outcome.response.body.value if outcome.response else None
        result.root_fields = answered(asked, body)
    if outcome.retried:
        times = count(result.retries, "retry", "retries")
        result.notes.append(f"It took {times}, after: {', '.join(dict.fromkeys(outcome.retried))}.")
    if outcome.gave_up:
        result.notes.append(
            f"`until` did not hold {outcome.gave_up}. If it needs longer, raise `wait`."
        )
    if outcome.response:
        result.status, result.elapsed_ms = outcome.response.status, outcome.response.elapsed_ms
    return result


def with_expectations(unmet: list[Finding], found: list[Finding]) -> list[Finding]:
    """One cause, one finding: what an unmet expectation says is not said again as a change."""

    def repeats(change: Finding, cause: Finding) -> bool:
        if cause.kind in (Kind.STATUS, Kind.PAGINATION):
            of_lists = (Kind.MEMBERS, Kind.ORDER)
            return change.kind in ((Kind.STATUS,) if cause.kind is Kind.STATUS else of_lists)
        is_there = cause.path is not None and is_within(change.path or "", cause.path)
        return is_there and (cause.kind is Kind.GRAPHQL_ERRORS or change.kind is Kind.VALUE)

    if any(change.kind is Kind.STATUS for change in found):
        unmet = [cause for cause in unmet if cause.kind is Kind.STATUS]
    return unmet + [f for f in found if not any(repeats(f, cause) for cause in unmet)]


def _failures(entry: Entry) -> list[Finding]:
    return [finding for finding in entry.result.findings if finding.fails()]


class Looks:
    """The looks of one check. Each is compared once, however often it is asked about."""

    def __init__(
        self, run: Run, baselines: dict[str, Baseline], rule_use: RuleUse, second: SecondCore
    ) -> None:
        self._run, self._caller = run, run.caller
        self._baselines = baselines
        self._rule_use, self._second = rule_use, second
        self._entries: dict[str, list[tuple[Outcome, Entry]]] = {}
        # By request: what its last look showed of re-created data, and the ids that it replaced.
        self._found: dict[str, tuple[IdMap, set[str]]] = {}
        self._ids: IdMap | None = None

    def preview(self, request: Request, outcome: Outcome) -> None:
        """Has it compared meanwhile, where there is a second process."""
        baseline = self._baselines.get(request.name)
        if self._second and baseline and outcome.response:
            part = due_part(baseline, request, outcome.variant)
            if variants := part.variants:
                rules = self._caller.suite.rules_for(request)
                self._second.give(Task(variants, outcome.response, rules, part.sightings))

    def fails(self, request: Request, outcome: Outcome) -> bool:
        """Whether it is worth a second look."""
        if outcome.response is None:
            return outcome.is_transient
        return bool(_failures(self._entry(request, outcome)))

    def map_ids(self, requests: list[Request], outcomes: dict[str, Outcome]) -> None:
        """Once all responses are in, those with new ids are compared again by what all showed."""
        for request in requests:
            self._entry(request, outcomes[request.name])
        ids = IdMap()
        for found, _ in self._found.values():
            ids.add(found)
        replaced = set().union(*(olds for _, olds in self._found.values()))
        ids.look_for(replaced, (o.response.text for o in outcomes.values() if o.response))
        self._ids = ids or None
        ids.name_entities(outcome.url for outcome in outcomes.values() if self._ids)
        for name, (found, olds) in self._found.items() if ids else ():
            has_failed = any(_failures(entry) for _, entry in self._entries[name])
            if has_failed or any(ids.is_contested(old, found) for old in olds):
                del self._entries[name]

    def conclude(self, request: Request, outcome: Outcome) -> Entry:
        """Seen wrong once is wrong. A second look excuses only what a network does."""
        if outcome.first is None:
            return self._entry(request, outcome)
        looks = [(look, self._entry(request, look)) for look in (outcome.first, outcome)]
        (_, first), (_, second) = looks
        has_passed = second.result.is_compared and not (second.result.error or _failures(second))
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
        if not (_failures(first) or first.result.error):
            # It only had new ids, which the rest of the run has explained since.
            return second
        said = next((f.message for f in _failures(first)), first.result.error or "")
        message = f"failed once, and passed when sent again. {brief(said, 160)}"
        second.result.findings.append(Finding(Kind.FLAKY, None, None, None, message))
        return second

    def _entry(self, request: Request, outcome: Outcome) -> Entry:
        looks = self._entries.setdefault(request.name, [])
        if known := next((entry for look, entry in looks if look is outcome), None):
            return known
        entry = Entry(blank_result(request, outcome))
        if response := outcome.response:
            entry.responses = [response]
            entry.definition = self._caller.definition(request, [response])
            if not outcome.is_rate_limited:
                self._examine(entry, request, outcome, response)
            if gap := outcome.gap or entry.result.error:
                entry.leave_unchecked(gap)
        looks.append((outcome, entry))
        return entry

    def _examine(
        self, entry: Entry, request: Request, outcome: Outcome, response: Response
    ) -> None:
        result, status = entry.result, unexpected_status(request, response)
        changes = self._compare(entry, request, response)
        response.forget_body()
        found = with_expectations([status] if status else outcome.findings, changes or [])
        baseline = self._baselines.get(request.name)
        due = due_part(baseline, request, result.variant).variants if baseline and found else []
        result.findings = with_access(found, self._caller.suite, request, due, response)
        result.is_uncovered = is_uncovered(request, response)
        result.is_compared, result.refusal = changes is not None, status.message if status else None
        # It can have no baseline, and must still be able to pass as a known bug.
        result.is_compared |= bool(unmet_denial(request, response))
        self._run.judge(entry, request)
        is_final = not _failures(entry)
        # One that failed a look, or that has new ids, may be compared again.
        is_open = self._entries[request.name] or self._found.get(request.name, (None, None))[1]
        if is_final and not (is_open or self._ids):
            self._baselines.pop(request.name, None)
        # A failing response is not trusted: rolling back a rename must not "remove" the new name.
        is_trusted = is_final or result.verdict is not Verdict.REGRESSED
        if not is_trusted or any(finding.known for finding in result.findings):
            entry.sightings = []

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
        redaction, ready = self._caller.privacy(request), self._second.take(response)
        if self._ids:
            rules, ready = replace(rules, ids=self._ids), None
        comparison, part, lacks_key = redaction.compare(part, response, rules, ready)
        variants = part.variants
        if comparison.ids or comparison.replaced_ids or not comparison.is_clean:
            self._found[request.name] = comparison.ids, comparison.replaced_ids
        if variants != stored.variants:
            result.notes.append(
                "Its baseline holds data that is redacted today. `dejaqa store redact` hides it "
                "in the store, and a new export in files."
            )
        is_text = sketch_of(response).kind == "text"
        if is_text and variants[comparison.variant].latest.body.kind == "json":
            entry.responses = [redaction.error_page(response)]
        result.error = privacy.OTHER_KEY if lacks_key else _lost_rule(request, comparison, response)
        for sample in (sample for variant in variants for sample in variant.samples):
            sample.forget_body()
        latest, result.muted = variants[comparison.variant].latest, comparison.muted
        entry.compared = latest.id if isinstance(latest, StoredResponse) else latest
        if comparison.matched is not None or comparison.is_clean:
            matched = comparison.matched or {(rule, "$") for rule in ("ignore", "exact", "redact")}
            self._rule_use.observe(
                request, rules, matched, [response.headers, variants[comparison.variant].headers]
            )
        result.notes += [
            f"Warning: {m.path} is a {m.reason}."
            for m in comparison.muted
            if m.reason in (Reason.UNSEEN, UNHASHED, ENDED)
        ]
        if len(baseline.variants) > 1 and (name := variants[comparison.variant].carried.name):
            result.notes.append(f'It was held to the variant "{name}".')
        if baseline.definition != entry.definition:
            _note_edits(result, redaction.stored_definition(baseline.definition), entry.definition)
        if version.environment != self._run.info.environment:
            # What a preview shows must not bind the environment that lent the baseline.
            result.notes.append(f'Its baseline is borrowed from "{version.environment}".')
        else:
            run = self._run.info
            since = f"{run.started_at:%Y-%m-%d}" + (
                f" (commit {run.commit[:7]})" if run.commit else ""
            )
            entry.sightings = [
                replace(s, since=s.since or since) for s in part.in_whole(comparison.sightings)
            ]
        return comparison.findings


def _lost_rule(request: Request, comparison: Comparison, response: Response) -> str | None:
    """A misspelt `exact` leaves muted the very value that it was written to check."""
    matched = comparison.matched
    if matched is None or not comparison.muted or isinstance(request, Repeat):
        return None
    for path in (
        path for path in request.exact if not (path in request.optional or header_at(path))
    ):
        if ("exact", path) not in matched and goes_astray(path, response.body.value):
            return (
                f"`exact: {path}` matches nothing, so what it means may be among the muted values. "
                "Correct the path, or list it under `optional` too."
            )
    return None


def _note_edits(result: Result, old: dict[str, str], new: dict[str, str]) -> None:
    if edited := privacy.edited_parts(old, new):
        result.definition_changed = True
        result.notes.append(
            f"The request's definition changed since its baseline was made: {', '.join(edited)}."
        )
