"""How each request stands now, going by its last stored result."""

from __future__ import annotations

from dataclasses import replace

from dejaqa.api.expectations import UNACCEPTABLE
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.checks.caller import Caller
from dejaqa.checks.known import excuse
from dejaqa.checks.requests.checker import with_expectations
from dejaqa.checks.requests.reference import AGAINST
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context, Options
from dejaqa.findings import Finding, Kind, Severity, Verdict, verdict_of
from dejaqa.history.due_variants import Part, due_part
from dejaqa.history.files import IMPORT
from dejaqa.history.records import Baseline, StoredResponse, StoredResult
from dejaqa.privacy import privacy
from dejaqa.queries.history import History, Subject
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request

RECENT_RUNS = 50


def rules_of(suite: Suite | None, name: str) -> Rules | None:
    request = next((r for r in suite.requests if r.name == name), None) if suite else None
    return suite.rules_for(request) if suite and request else None


def standing(history: History, subject: Subject, suite: Suite | None) -> list[StoredResult]:
    """The last results of one suite, judged by the baselines and rules that hold now.

    A run may also have been lenient, through --fail-on or --shape. That does not carry over.
    """
    latest = history.latest(subject)
    if suite and not subject.name:
        wanted = {item.name for item in suite.items() if not item.entry.skip}
        latest = [stored for stored in latest if stored.result.name in wanted]
    baselines = history.baselines(subject.suite or "", [stored.result.name for stored in latest])
    judged = [
        s
        for s in latest
        if s.result.name in baselines and not (s.result.recorded or s.result.error)
    ]
    responses = history.responses(judged)
    requests = {request.name: request for request in suite.requests} if suite else {}
    for stored in judged:
        result, request = stored.result, requests.get(stored.result.name)
        failed = _failing(result.findings)
        if (
            not result.status
            and stored.response_id
            and baselines[result.name].version.source_response_id == stored.response_id
        ):
            result.findings, result.verdict = [], Verdict.PASS
        elif stored.id in responses and result.status and stored.run.kind != AGAINST:
            _judge_again(stored, responses[stored.id], baselines[result.name], suite, request)
        if (
            suite
            and request
            and (suite.known or request.known or any(f.known for f in result.findings))
        ):
            excuse(result, suite.known, request.known, history.today)
            result.notes = list(dict.fromkeys(result.notes))
        if failed != _failing(result.findings) and result.verdict is not Verdict.NEW:
            result.verdict = verdict_of(result.findings, Severity.CHANGED)
    for stored in latest:
        if _failing(stored.result.findings):
            stored.result.verdict = Verdict.REGRESSED
    return latest


def _failing(findings: list[Finding]) -> set[tuple[Kind, str | None]]:
    return {(finding.kind, finding.path) for finding in findings if finding.fails()}


def _judge_again(
    stored: StoredResult,
    response: StoredResponse,
    baseline: Baseline,
    suite: Suite | None,
    request: Request | None,
) -> None:
    result = stored.result
    rules = suite.rules_for(request) if suite and request else None
    earlier = {(finding.kind, finding.path): finding for finding in result.findings}
    if baseline.version.id == stored.baseline_id and (
        rules is None or (Kind.STATUS, None) in earlier
    ):
        return
    part = (
        due_part(baseline, request, result.variant)
        if request
        else Part(baseline, [*range(len(baseline.variants))])
    )
    if not part.variants or privacy.differs(baseline.definition, response.definition):
        return
    # The response cannot be held to a field that was first sighted after it.
    watched = [s for s in part.sightings if any(path == s.path for _, path in earlier)]
    found = judge(part.variants, response, rules or Rules(), watched).findings
    if rules is None and baseline.version.source_response_id == response.id:
        found = [finding for finding in found if (finding.kind, finding.path) in earlier]
    found = with_expectations(
        [f for f in result.findings if f.kind in (*UNACCEPTABLE, Kind.FLAKY)], found
    )
    before = _failing([replace(finding, known=None) for finding in result.findings])
    if result.verdict is Verdict.NEW or before != _failing([replace(f, known=None) for f in found]):
        result.findings = [earlier.get((f.kind, f.path), f) if f.path else f for f in found]
        result.verdict = verdict_of(result.findings, Severity.CHANGED)
        result.notes = ["Judged again, by the baseline and the rules as they are now."]


def outdated(
    context: Context, history: History, suite: Suite | None, latest: list[StoredResult]
) -> dict[str, str]:
    """The results of one suite that say nothing certain about the present, each with the reason."""
    head, responses, reasons = context.provenance.commit, history.responses(latest), {}
    requests = {request.name: request for request in suite.requests} if suite else {}
    environment = latest[0].run.environment
    is_stated = suite and (
        not suite.environments or environment in (DEFAULT_ENVIRONMENT, *suite.environments)
    )
    caller = (
        Caller(suite, replace(context, options=Options(environment)))
        if suite and is_stated
        else None
    )
    versions = history.versions(Subject(latest[0].run.suite, environment))
    imported = {version.id for version in versions if version.action == IMPORT}
    current = history.baselines(latest[0].run.suite, [stored.result.name for stored in latest])
    ahead = {name for name, baseline in current.items() if baseline.version.action != IMPORT}
    for stored in latest:
        name, response = stored.result.name, responses.get(stored.id)
        if stored.line != context.line:
            reasons[name] = "on another branch"
        elif head and not (suite and suite.version) and stored.run.commit not in (None, head):
            reasons[name] = "at another commit"
        elif stored.baseline_id in imported and name in ahead:
            reasons[name] = "before an accept that must still be exported to git"
        elif (
            caller
            and response
            and name in requests
            and privacy.edited_parts(caller.definition(requests[name]), response.definition)
        ):
            reasons[name] = "before the request was edited"
    return reasons


def superseding(history: History, shown: StoredResult) -> StoredResult | None:
    """The request's latest answered run on that branch, if it found something else."""

    def essence(stored: StoredResult) -> set[tuple[Kind, str | None, str | None]]:
        return {
            (f.kind, f.path, f.after if f.kind is Kind.VALUE else None)
            for f in stored.result.findings
            if f.fails()
        }

    subject = Subject(shown.run.suite, shown.run.environment, shown.result.name)
    latest = next(
        s
        for s in [*history.results(subject, RECENT_RUNS, shown.run.branch), shown]
        if s.response_id
    )
    return latest if latest.id > shown.id and essence(latest) != essence(shown) else None
