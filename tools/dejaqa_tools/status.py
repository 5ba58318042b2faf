"""Tools that say how things stand, from stored runs. They call no service."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from dejaqa.api.redaction import Redactor
from dejaqa.findings import Report, Result, RunInfo, Verdict
from dejaqa.history.records import StoredResult
from dejaqa.queries.history import Subject
from dejaqa.queries.status import current_results, outdated
from dejaqa.reports.text import render_result, summary
from dejaqa.reports.wording import Line, run_label
from dejaqa.wording import count, listing
from dejaqa_tools.arguments import AnySuite, Environment
from dejaqa_tools.calling import CALL
from dejaqa_tools.context import ToolContext, place
from dejaqa_tools.evidence import Evidence

SAFE = "Safe to release"
_UNKNOWN = (Verdict.NEW, Verdict.ERROR, Verdict.SKIPPED)
_NOW = {Verdict.PASS: "passes", Verdict.REGRESSED: "fails"}


def current(
    ctx: ToolContext, environment: str, suite_name: str | None = None
) -> list[StoredResult]:
    context = ctx.workspace.using(environment=environment).context
    return [
        stored
        for name, suite in ctx.suites().items()
        if suite_name in (None, name)
        for stored in current_results(context, Subject(name, environment), suite)
    ]


def get_status(
    ctx: ToolContext,
    environment: Environment = None,
    suite: AnySuite = None,
    for_release: Annotated[
        bool, Field(description="Also say whether it is safe to release.")
    ] = False,
) -> Evidence:
    """What is failing and what is passing, as of each request's last stored run."""
    ctx = ctx.at_present() if for_release else ctx
    chosen = ctx.environment(environment)
    latest = current(ctx, chosen, suite)
    results = [stored.result for stored in latest] + _never_run(ctx, suite, latest)
    elsewhere = [] if environment else _failing_elsewhere(ctx, chosen, suite)
    doubts = _outdated(ctx, latest)
    # Where the environment was only a guess, a failure in another counts against the release.
    is_guess = chosen != ctx.workspace.context.options.environment
    lines: list[Line] = (
        [_release_verdict(results, bool(doubts or (is_guess and elsewhere)))] if for_release else []
    )
    if not latest:
        lines.append(
            f"Nothing has been run{place(chosen)} yet. "
            'Record the suite with `dejaqa record`, then say "check it".'
        )
        return Evidence.of([*lines, *elsewhere], status="empty", environment=chosen).with_results(
            results
        )
    run = max((stored.run for stored in latest), key=lambda run: run.id)
    lines += [
        _headline(ctx, results, run),
        *doubts,
        *later_news(ctx, latest),
        *_roll_call(ctx, results, suite),
        *elsewhere,
    ]
    for stored in latest:
        if stored.result.verdict is Verdict.REGRESSED or stored.result.error:
            home = [f"  In the suite {stored.run.suite}."] if len(ctx.suites()) > 1 else []
            lines += ["", *render_result(stored.result, ctx.view), *home]
    return (
        Evidence.of(lines, environment=chosen, covers_suite=True)
        .with_results(results)
        .from_runs(latest)
    )


def _named(results: list[Result], *verdicts: Verdict) -> list[str]:
    return [result.name for result in results if result.verdict in verdicts]


def _headline(ctx: ToolContext, results: list[Result], run: RunInfo) -> str:
    failing, suite = _named(results, Verdict.REGRESSED), ctx.suites()[run.suite]
    calm = "Nothing is known to be failing" if _named(results, *_UNKNOWN) else "Nothing is failing"
    state = f"{count(len(failing), 'request')} failing" if failing else calm
    is_usual = run.base_url in (None, ctx.base_url(suite, run.environment))
    where = f"on the branch {run.branch}" + ("" if is_usual else f", at {run.base_url}")
    return f"{state}{place(run.environment)}, as of {run_label(run, ctx.now)} {where}."


def _roll_call(ctx: ToolContext, results: list[Result], suite_name: str | None) -> list[str]:
    suites = [suite for name, suite in ctx.suites().items() if suite and suite_name in (None, name)]
    groups = {
        "Passing": _named(results, Verdict.PASS),
        "Not checked against a baseline yet": _named(results, Verdict.NEW),
        "Passed only when sent again": [result.name for result in results if result.is_flaky],
        "With a known bug": [
            f"{r.name} ({ticket})"
            for r in results
            for ticket in dict.fromkeys(f.known for f in r.findings)
            if ticket
        ],
        "Skipped by the suite": [i.name for suite in suites for i in suite.items() if i.entry.skip],
    }
    return [f"{label}: {listing(names, 20)}." for label, names in groups.items() if names]


def _failing_elsewhere(ctx: ToolContext, environment: str, suite: str | None) -> list[str]:
    others = {subject.environment or "" for subject in ctx.subjects()} - {environment}
    lines = []
    for name in sorted(others):
        results = [stored.result for stored in current(ctx, name, suite)]
        if failing := _named(results, Verdict.REGRESSED):
            lines.append(f"In another environment, {name} has {count(len(failing), 'regression')}.")
        elif unchecked := sum(result.error is not None for result in results):
            amount = count(unchecked, "request")
            lines.append(f"In another environment, {name} has {amount} not checked.")
    return lines


def later_news(ctx: ToolContext, shown: list[StoredResult]) -> list[str]:
    """In a conversation about an earlier run, how those requests stand now."""
    if ctx.workspace.context.options.as_of_run is None or not shown:
        return []
    seen = {(stored.run.suite, stored.result.name): stored for stored in shown}
    return [
        f"Since then: {now.result.name} {_NOW.get(now.result.verdict, 'was not checked')} "
        f"as of {run_label(now.run, ctx.now)}."
        for now in current(ctx.at_present(), shown[0].run.environment)
        if (old := seen.get((now.run.suite, now.result.name))) and now.id > old.id
        if Verdict.REGRESSED in (old.result.verdict, now.result.verdict)
    ]


def _never_run(
    ctx: ToolContext, suite_name: str | None, latest: list[StoredResult]
) -> list[Result]:
    ran = {(stored.run.suite, stored.result.name) for stored in latest}
    return [
        Result(item.name, Verdict.NEW, category=item.category)
        for name, suite in ctx.suites().items()
        if suite and suite_name in (None, name)
        for item in suite.items()
        if not item.entry.skip and (name, item.name) not in ran
    ]


def _outdated(ctx: ToolContext, latest: list[StoredResult]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, suite in ctx.suites().items():
        if own := [stored for stored in latest if stored.run.suite == name]:
            called = [s.result.name for s in own if s.run.kind == CALL and suite and suite.setup]
            reasons = dict.fromkeys(called, "by a call, which may leave out the set-up")
            reasons |= outdated(ctx.workspace.context, ctx.workspace.history, suite, own)
            for request, reason in reasons.items():
                by_reason.setdefault(reason, []).append(request)
    return [f"Last run {reason}: {listing(names, 20)}." for reason, names in by_reason.items()]


def _release_verdict(results: list[Result], is_in_doubt: bool) -> str:
    if failing := _named(results, Verdict.REGRESSED):
        return f"Not safe to release: {listing(failing, 8)} regressed."
    if (unknown := _named(results, *_UNKNOWN)) or not results:
        return f"I cannot say that it is safe. Not checked: {listing(unknown, 8) or 'the suite'}."
    if is_in_doubt:
        return (
            "I cannot say that it is safe, for the reasons below. "
            'Say "check the suite" for a fresh run.'
        )
    return f"{SAFE}, as far as the suite can tell: all {count(len(results), 'request')} passed."


def show_run(
    ctx: ToolContext,
    run: Annotated[int | None, Field(description="Its number. Omit it for the last run.")] = None,
) -> Evidence:
    """A summary of one stored run: when it ran, and what it found."""
    suites = list(ctx.suites())
    run = ctx.workspace.context.options.as_of_run if run is None else run
    report = ctx.workspace.history.report(
        Subject(suites[0] if suites else None), run, ctx.workspace.context.branch
    )
    assert report.run
    lines: list[Line] = [
        [
            f"{report.suite}{place(report.run.environment)} on the branch "
            f"{report.run.branch}, {run_label(report.run, ctx.now)}: ",
            *summary(Report(report.suite, report.results)),
            ".",
        ]
    ]
    for result in report.results:
        failing = [finding for finding in result.findings if finding.fails()]
        if failing:
            first = failing[0].first_seen
            since = (
                f", since {run_label(first, ctx.now)}"
                if first and first != report.run
                else ", new in this run"
            )
            what = listing([f"{f.path or ''} {f.kind} ({f.message})".strip() for f in failing], 3)
            lines.append(f"- {result.name}{since}: {what}.")
        elif result.unchecked:
            lines.append(
                f"- {result.name} was not checked: {result.error or 'it has no baseline.'}"
            )
    return Evidence.of(lines, environment=report.run.environment).with_results(
        report.results, report.run
    )


def list_requests(ctx: ToolContext, suite: AnySuite = None) -> Evidence:
    """The suites, their requests and the environments."""
    catalog = ctx.catalog()
    lines: list[Line] = []
    for name, found in ctx.suites().items():
        if suite not in (None, name):
            continue
        stored = dict.fromkeys(s.name or "" for s in ctx.subjects() if s.suite == name)
        listed = (
            [f"{r.name}  {r.method} {r.address.partition('?')[0]}" for r in found.requests]
            if found
            else list(stored)
        )
        lines += [
            f"Suite {name} has {count(len(listed), 'request')}:",
            *(f"  {Redactor().text(line)}" for line in listed),
        ]
    lines += [f"Environments: {listing(catalog.environments, 12)}."] if catalog.environments else []
    return Evidence.of(lines or ["Nothing is recorded yet. Start with `dejaqa record SUITE`."])
