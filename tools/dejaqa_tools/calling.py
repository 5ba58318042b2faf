"""Tools that call the service. Every response that they get is redacted and stored.

Each has a `before_` function, which gives the question that a person must first say yes to.
"""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from dejaqa.api.redaction import Redactor
from dejaqa.context.calls import with_request
from dejaqa.context.targets import is_url
from dejaqa.findings import CALL, Report, Verdict
from dejaqa.records import Subject
from dejaqa.reports.text import render_report, render_result, summary
from dejaqa.reports.wording import place, plain_text
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.model import Suite
from dejaqa.suite.request import READS, Request, Step
from dejaqa.suite.selection import Item
from dejaqa.wording import listing
from dejaqa_tools.bodies import read_body, require_path
from dejaqa_tools.change_facts import more_on
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence
from dejaqa_tools.facts import Claim, Fact, Point
from dejaqa_tools.status import run_evidence


def _describe(write: Step | Item) -> str:
    if isinstance(write, Step):
        return f"{write.name}: {write.method} {Redactor().url(write.address)}"
    hooks = (
        [name for name, hook in write.entry.hooks if hook] if isinstance(write.entry, Chat) else []
    )
    runs = f", and may run its hooks ({', '.join(hooks)})" if hooks else ""
    return f"{write.name}: tells the bot invented facts{runs}"


def writes_in(
    ctx: ToolContext, suite: Suite, environment: str, names: list[str]
) -> list[Step | Item]:
    """Those that a check of these names would send, and that need a yes."""
    workspace = ctx.caller(suite, environment)
    return [] if ctx.allows_suite_writes else workspace.writes(suite, names)


def question(lead: str, writes: list[Step | Item]) -> str:
    if not writes:
        return plain_text([lead])
    return plain_text(
        [
            f"{lead} That sends these steps of the suite, which may change data:",
            *(f"  {_describe(write)}" for write in writes),
            "A POST marked `safe: true` needs no yes. "
            "With DEJAQA_ALLOW_SUITE_WRITES=true, none of these do.",
        ]
    )


def _chosen(
    ctx: ToolContext, requests: list[str] | None, suite: str | None, environment: str
) -> tuple[Suite, list[str]]:
    groups = ctx.catalog().groups if requests else {}
    subjects = [
        ctx.find(one, environment) for name in requests or [] for one in groups.get(name, [name])
    ]
    return ctx.suite(subjects[0].suite if subjects else suite), [s.name or "" for s in subjects]


def before_check(
    ctx: ToolContext, requests: list[str] | None, suite: str | None, environment: str | None
) -> str | None:
    """At a terminal, whoever asks for a check could as well run `dejaqa check`."""
    if not ctx.is_remote:
        return None
    environment = ctx.environment(environment)
    chosen, names = _chosen(ctx, requests, suite, environment)
    if not (writes := writes_in(ctx, chosen, environment, names)):
        return None
    at = f", at {Redactor().url(url)}" if (url := ctx.base_url(chosen, environment)) else ""
    return question(f"Check {listing(names, 8) or chosen.name}{place(environment)}{at}?", writes)


def check(
    ctx: ToolContext,
    requests: list[str] | None = None,
    suite: str | None = None,
    environment: str | None = None,
) -> Evidence:
    """Run the suite, or some requests or probes, against the service now."""
    environment = ctx.environment(environment)
    chosen, names = _chosen(ctx, requests, suite, environment)
    report = ctx.caller(chosen, environment).check(chosen, names)
    line = plain_text([[f"Checked {chosen.name}{place(environment)}: ", *summary(report)]])
    passed = [r.name for r in report.results if r.verdict is Verdict.PASS]
    head: list[Fact | str] = [f"Passed: {listing(passed, 8)}."] * bool(names and passed)
    evidence = run_evidence(
        ctx, report, head, verdict=line, details=render_report(report, ctx.view)[:-1]
    )
    return _sent(evidence, line, report, environment)


def _sent(evidence: Evidence, line: str, report: Report, environment: str) -> Evidence:
    names = [result.name for result in report.results]
    claims = {Claim.DONE: True}
    evidence.facts.append(
        Fact(
            text=line,
            claims=claims,
            environment=environment,
            requests=names,
            point=Point.of(report.run),
        )
    )
    evidence.exit_code = report.exit_code
    return evidence


def _resolve(
    ctx: ToolContext, method: str, address: str, body: str | None, environment: str
) -> tuple[Suite, Request]:
    suites = [suite for suite in ctx.suites().values() if suite]
    if is_url(address):
        home = [s for s in suites if address.startswith(ctx.base_url(s, environment) or "\0")]
        suite = home[0] if home else None
    else:
        suite = ctx.suite() if suites else None
    base_url = ctx.base_url(suite, environment)
    found = with_request(suite, base_url, method, address, body)
    guard = ctx.caller(suite, environment).options.guard
    if guard and is_url(address):
        guard(address)
    return found


def _url(ctx: ToolContext, suite: Suite, address: str, environment: str) -> str:
    is_whole = is_url(address)
    return address if is_whole else f"{ctx.base_url(suite, environment)}/{address.lstrip('/')}"


def _is_write(ctx: ToolContext, request: Request, url: str, environment: str) -> bool:
    """By its method, or because a suite says that the endpoint is not safe."""
    is_write = request.is_write or request.method not in READS
    return is_write or ctx.is_marked_unsafe(url, environment)


def before_call(
    ctx: ToolContext,
    address: str,
    method: str,
    json_body: str | None,
    environment: str | None,
    **_: object,
) -> str | None:
    environment = ctx.environment(environment)
    suite, request = _resolve(ctx, method, address, json_body, environment)
    url = _url(ctx, suite, address, environment)
    needed = ctx.caller(suite, environment).narrowed(suite, request)
    writes = [w for w in writes_in(ctx, needed, environment, [request.name]) if w is not request]
    body = f" with the body {json_body}" if json_body else ""
    if not json_body and request.body_keys:
        body = f' with the body that the suite gives "{request.name}"'
    lead = f"Send {request.method} {Redactor().url(url)}{body}?"
    if _is_write(ctx, request, url, environment):
        return question(f"{lead} It may change data in the service.", writes)
    written = ctx.suites().get(suite.name)
    if not (ctx.allows_any_read or (written and request in written.requests)):
        return question(f"{lead} It is not in the suite, and the response is shown here.", writes)
    return question(lead, writes) if writes else None


def call(
    ctx: ToolContext,
    address: Annotated[str, Field(description="A path such as /users/42, or a URL")],
    method: str = "GET",
    json_body: str | None = None,
    path: Annotated[str | None, Field(description="The part of the response to show")] = None,
    environment: str | None = None,
) -> Evidence:
    """Call one endpoint now, and compare its response with its baseline or a sibling."""
    environment = ctx.environment(environment)
    require_path(path)
    suite, request = _resolve(ctx, method, address, json_body, environment)
    workspace = ctx.caller(suite, environment)
    needed = workspace.narrowed(suite, request)
    report = workspace.check(needed, [request.name], kind=CALL)
    lines = render_result(report.results[0], ctx.view)
    if report.results[0].verdict is Verdict.NEW:
        hint = (
            "" if request.is_write else f' "Start watching {Redactor().url(address)}" records one.'
        )
        lines[-1] = f"  It has no baseline, so there is no verdict.{hint}"
    pairs = zip(suite.setup, needed.setup, strict=True)
    if left_out := [step.name for step, sent in pairs if sent.skip and not step.skip]:
        lines.append(f"  A call leaves out set-up that a check would run: {listing(left_out, 8)}.")
    lines += [f"Warning: {warning}" for warning in report.warnings]
    evidence = run_evidence(ctx, report, [])
    stored = workspace.history.results(Subject(suite.name, environment, request.name), 1)
    for response in workspace.history.responses(stored).values():
        fact, evidence.details = read_body(response, "It answered", stored[0], path)
        lines.append(f"  {fact.text}")
        evidence.facts.append(more_on(fact, fact.text, values=[*fact.values, address]))
    evidence.text = plain_text(lines)
    sent = f"Sent {request.method} {Redactor().url(address)}{place(environment)}."
    return _sent(evidence, sent, report, environment)
