"""How each request stands now, going by its last stored result."""

from __future__ import annotations

from dataclasses import replace

from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.checks.caller import Caller
from dejaqa.checks.checker import BaselineChecker
from dejaqa.checks.kinds import checkers_for
from dejaqa.checks.verdict import judge_in_suite
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context
from dejaqa.context.options import Options
from dejaqa.findings import Kind, Severity, Verdict
from dejaqa.history.files import IMPORT
from dejaqa.history.records import StoredResult
from dejaqa.privacy import privacy
from dejaqa.queries.history import History, Subject
from dejaqa.suite.model import Suite

RECENT_RUNS = 50


def rules_of(suite: Suite | None, name: str) -> Rules | None:
    request = next((r for r in suite.requests if r.name == name), None) if suite else None
    return suite.rules_for(request) if suite and request else None


def current_results(context: Context, subject: Subject, suite: Suite | None) -> list[StoredResult]:
    """The last results of one suite, judged by the baselines and rules that hold now."""
    history, items = History(context), {item.name: item for item in suite.items()} if suite else {}
    latest = history.latest(subject)
    if suite and not subject.name:
        latest = [s for s in latest if (item := items.get(s.result.name)) and not item.entry.skip]
    baselines = history.baselines(subject.suite or "", [stored.result.name for stored in latest])
    responses = history.responses([s for s in latest if not (s.result.recorded or s.result.error)])
    checkers = checkers_for(context, suite or Suite(name=subject.suite or "?"))
    for stored in latest:
        result, item = stored.result, items.get(stored.result.name)
        # A run's strictness, through --fail-on, carries over. Its lenience does not.
        was_strict = result.verdict is Verdict.REGRESSED and not any(
            finding.fails() for finding in result.findings
        )
        fail_on = Severity.INFO if was_strict else Severity.CHANGED
        checker, baseline = checkers[(item or result).category], baselines.get(result.name)
        if baseline and stored.id in responses and isinstance(checker, BaselineChecker):
            checker.compare_again(item, stored, responses[stored.id], baseline)
        if suite and item:
            judge_in_suite(result, suite, item.entry, history.today, fail_on)
        else:
            result.judge(fail_on)
    return latest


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
    deployed = max(latest, key=lambda stored: stored.id).run.commit
    for stored in latest:
        name, response = stored.result.name, responses.get(stored.id)
        if stored.line != context.line:
            reasons[name] = "on another branch"
        elif suite and suite.version and deployed and stored.run.commit != deployed:
            reasons[name] = "on another deployment"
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
