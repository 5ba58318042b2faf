"""Tools that call the service. Every response that they get is redacted and stored.

Each has a `before_` function, which gives the question that a person must first say yes to.
"""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import Field

from dejaqa.api.redaction import Redactor
from dejaqa.compare.values import brief
from dejaqa.context.calls import is_marked_unsafe, with_request
from dejaqa.context.targets import is_url
from dejaqa.errors import UsageError
from dejaqa.findings import CALL, Report, Verdict
from dejaqa.records import Safety, Subject
from dejaqa.reports.text import render_report, render_result, summary
from dejaqa.reports.wording import Line, place, plain_text
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.editor import add_request
from dejaqa.suite.model import Suite
from dejaqa.suite.request import READS, Request, Step
from dejaqa.suite.selection import Item
from dejaqa.wording import listing
from dejaqa_tools.arguments import AnySuite, Environment
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Change, Evidence

Address = Annotated[str, Field(description="A path such as /users/42, or a whole URL.")]


def _evidence(lines: list[Line], report: Report, environment: str) -> Evidence:
    lines += [f"Warning: {warning}" for warning in report.warnings]
    return Evidence.of(lines, exit_code=report.exit_code, environment=environment).with_results(
        report.results, report.run
    )


def _describe(write: Step | Item) -> str:
    if isinstance(write, Step):
        return f"{write.name}: {write.method} {Redactor().url(write.address)}"
    hooks = (
        [name for name, hook in write.entry.hooks if hook] if isinstance(write.entry, Chat) else []
    )
    runs = f", and may run its hooks ({', '.join(hooks)})" if hooks else ""
    return f"{write.name}: tells the bot invented facts{runs}"


def _writes(
    ctx: ToolContext, suite: Suite, environment: str, names: list[str]
) -> list[Step | Item]:
    """Those that a check of these names would send, and that need a yes."""
    workspace = ctx.caller(suite, environment)
    return [] if ctx.allows_suite_writes else workspace.writes(suite, names)


def _question(lead: str, writes: list[Step | Item]) -> str:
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
    if not (writes := _writes(ctx, chosen, environment, names)):
        return None
    at = f", at {Redactor().url(url)}" if (url := ctx.base_url(chosen, environment)) else ""
    return _question(f"Check {listing(names, 8) or chosen.name}{place(environment)}{at}?", writes)


def check_suite(
    ctx: ToolContext,
    requests: Annotated[
        list[str] | None, Field(description="Names of requests or probes. Omit it for all.")
    ] = None,
    suite: AnySuite = None,
    environment: Environment = None,
) -> Evidence:
    """Run the suite's requests, memory probes and recall checks now, and store the run."""
    environment = ctx.environment(environment)
    chosen, names = _chosen(ctx, requests, suite, environment)
    report = ctx.caller(chosen, environment).check(chosen, names)
    # The verdict leads, so that it survives a cut.
    lines: list[Line] = [[f"Checked {chosen.name}{place(environment)}: ", *summary(report)], ""]
    evidence = _evidence(lines + render_report(report, ctx.view)[:-1], report, environment)
    evidence.covers_suite = not names
    if any(result.is_uncovered for result in report.results):
        evidence.safety = Safety.NOT_SAFE if report.exit_code == 1 else Safety.UNKNOWN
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
    return (
        request.is_write
        or request.method not in READS
        or any(
            is_marked_unsafe(suite, ctx.base_url(suite, environment), url)
            for suite in filter(None, ctx.suites().values())
        )
    )


def before_call(
    ctx: ToolContext, address: str, method: str, json_body: str | None, environment: str | None
) -> str | None:
    environment = ctx.environment(environment)
    suite, request = _resolve(ctx, method, address, json_body, environment)
    url = _url(ctx, suite, address, environment)
    needed = ctx.caller(suite, environment).narrowed(suite, request)
    writes = [w for w in _writes(ctx, needed, environment, [request.name]) if w is not request]
    body = f" with the body {json_body}" if json_body else ""
    if not json_body and request.body_keys:
        body = f' with the body that the suite gives "{request.name}"'
    lead = f"Send {request.method} {Redactor().url(url)}{body}?"
    if _is_write(ctx, request, url, environment):
        return _question(f"{lead} It may change data in the service.", writes)
    written = ctx.suites().get(suite.name)
    if not (ctx.allows_any_read or (written and request in written.requests)):
        return _question(f"{lead} It is not in the suite, and the response is shown here.", writes)
    return _question(lead, writes) if writes else None


def call_api(
    ctx: ToolContext,
    address: Address,
    method: Annotated[
        str, Field(description="Anything but a read waits for the user's yes.")
    ] = "GET",
    json_body: Annotated[str | None, Field(description="JSON text to send.")] = None,
    environment: Environment = None,
) -> Evidence:
    """Call one endpoint, store its response, and compare it with its baseline or a sibling."""
    environment = ctx.environment(environment)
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
    stored = workspace.history.results(Subject(suite.name, environment, request.name), 1)
    for response in workspace.history.responses(stored).values():
        lines.append(
            f"  Status {response.status} in {response.elapsed_ms:.0f} ms: "
            f"{brief(response.text.strip(), 800)}"
        )
    return _evidence(lines, report, environment)


def before_watch(ctx: ToolContext, address: str, environment: str | None) -> str | None:
    """A baseline is recorded with the whole set-up, as later checks will run it."""
    environment = ctx.environment(environment)
    suite, request = _resolve(ctx, "GET", address, None, environment)
    url = _url(ctx, suite, address, environment)
    if _is_write(ctx, request, url, environment):
        raise UsageError(
            "The suite marks that endpoint `safe: false`, and a recording calls it several times. "
            "Add it to the suite yourself, and run `dejaqa record`."
        )
    writes = _writes(ctx, suite, environment, [request.name])
    lead = f"Record {Redactor().url(url)}{place(environment)} from several calls, and watch it?"
    return _question(lead, writes) if writes or ctx.is_remote else None


def watch_endpoint(ctx: ToolContext, address: Address, environment: Environment = None) -> Evidence:
    """Start watching a GET endpoint: record its baseline and add it to the suite."""
    environment = ctx.environment(environment)
    suite, request = _resolve(ctx, "GET", address, None, environment)
    if suite.path is None:
        raise UsageError(
            "That URL is outside the suite. Watch it with: "
            f"dejaqa record {request.name.partition(' ')[2]}"
        )
    workspace, written = ctx.caller(suite, environment), ctx.suite(suite.name)
    is_new = all(request is not other for other in written.requests)
    if is_new:
        if "<redacted" in request.name:
            raise UsageError(
                f"That address holds a secret. Add it to {suite.path} yourself, "
                f"with {{{{env.NAME}}}}."
            )
        taken = {subject.name for subject in ctx.subjects()} | {r.name for r in written.requests}
        name = re.sub(r"\W+", "_", request.address).strip("_") or "root"
        request = request.model_copy(update={"name": name if name not in taken else f"get_{name}"})
        suite = suite.model_copy(update={"requests": [*written.requests, request]})
    if workspace.history.baselines(suite.name, [request.name]):
        line = (
            f"{request.name} ({request.address}) is watched already{place(environment)}. "
            "Its baseline is unchanged."
        )
        return Evidence.of([line], requests=[request.name], environment=environment)
    if is_new and (status := workspace.fetch(suite).status) >= 400:
        raise UsageError(
            f"{request.address} answers {status}, so it was not added. Check the path."
        )
    report = workspace.record(suite, [request.name])
    lines = render_result(report.results[0], ctx.view)
    if report.results[0].recorded:
        if is_new and suite.path:
            fields = {
                "name": request.name,
                "path": request.path,
                "headers": request.headers,
                "compare": request.compare,
            }
            add_request(suite.path, {key: value for key, value in fields.items() if value})
            lines.append(f'  Added to {suite.path.name} as "{request.name}".')
        lines.insert(
            0, f"Now watching {request.address}{place(environment)}. Every check includes it."
        )
    evidence = _evidence(lines, report, environment)
    evidence.change = Change(requests=[request.name], is_watch=True)
    return evidence
