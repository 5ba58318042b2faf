"""A suite's last run, held against its spec."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from dejaqa.checks.caller import Caller
from dejaqa.context.context import Context
from dejaqa.context.options import base_url_of
from dejaqa.errors import UsageError
from dejaqa.findings import CALL, Report
from dejaqa.operations import Outline
from dejaqa.queries.history import History
from dejaqa.records import Subject
from dejaqa.spec.contradictions import contradictions
from dejaqa.spec.matching import Matcher
from dejaqa.spec.reach import place_steps, reach_of
from dejaqa.spec.reading import read_spec, stated_spec
from dejaqa.suite.model import Suite

_SECONDS = 60
_RECENT_RUNS = 50


def coverage_of(context: Context, suite: Suite, named: Path | str | None) -> Report:
    if not (named := named or (suite.spec and stated_spec(suite.spec, suite.folder))):
        raise UsageError(
            f'suite "{suite.name}" names no spec. Add one, such as `spec: /openapi.json`, '
            "or pass --spec."
        )
    history = History(context)
    subject = Subject(suite.name, history.likely_environment({suite.name: suite}))
    recent = history.runs(subject, _RECENT_RUNS, context.branch) or history.runs(
        subject, _RECENT_RUNS
    )
    if not (run := next((run for run, _ in recent if run.kind != CALL), None)):
        raise UsageError(f'suite "{suite.name}" has not run there. Run `dejaqa record` first.')
    options = context.options.aimed_at(run.environment)
    # A spec that the service serves comes from where the run went.
    if not options.base_url and run.base_url != base_url_of(suite, options):
        options = replace(options, base_url=run.base_url)
    caller = Caller(suite, replace(context, options=options))
    spec = read_spec(named, caller.sender, options.guard, _SECONDS)
    outline, report = Outline(spec.operations, spec.prefixes), history.report(subject, run.id)
    scope = replace(history.scope(run), outline=outline)
    scope.placed = place_steps(caller.builder, outline, run.base_url, report.results, scope)
    report.reach = reach = reach_of(scope, run.base_url, report.results)
    assert reach
    matcher, stored = Matcher(outline, run.base_url), history.results(subject, None, run_id=run.id)
    responses = history.responses(stored)
    reach.contradictions = contradictions(
        spec,
        (
            (s.result.name, operation, responses[s.id])
            for s in reversed(stored)
            if s.id in responses and (operation := matcher.find(s.result.method, s.result.url))
        ),
    )
    return report
