"""Checks of what the caller's own code fetched or built, with no suite file."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from dejaqa.api.bodies import make_payload
from dejaqa.api.capture import to_response
from dejaqa.api.expectations import graphql_errors, unmet_values
from dejaqa.api.redaction import Redactor
from dejaqa.api.secrets import sent_secrets
from dejaqa.api.sender import Outcome
from dejaqa.baselines.lookup import baselines_for
from dejaqa.checks.caller import Caller
from dejaqa.checks.recall import conclude_check, conclude_recording, entry_of, redaction
from dejaqa.checks.requests.checker import Judge
from dejaqa.checks.requests.rule_use import RuleUse
from dejaqa.checks.requests.samples import Sampling, recorded_entry
from dejaqa.compare.response import Response
from dejaqa.context.context import Context, require_positive
from dejaqa.errors import UsageError, did_you_mean
from dejaqa.findings import Category, Report, Result, Severity
from dejaqa.runs.saving import store_run
from dejaqa.suite.model import Suite
from dejaqa.suite.recall import Policy, Recall
from dejaqa.suite.request import Request, Step
from dejaqa.suite.templates import literal

_RULES = (
    *("compare", "ignore", "optional", "nullable", "exact", "ordered", "key", "tolerance"),
    *("redact", "known", "expect", "not_secret"),
)


class HttpResponse(Protocol):
    """What the responses of httpx and requests have in common."""

    @property
    def status_code(self) -> int: ...

    @property
    def headers(self) -> Mapping[str, str]: ...

    @property
    def content(self) -> bytes: ...


Fetched = HttpResponse | Callable[[], HttpResponse]
"""A function can be sampled several times, so that recording learns what varies."""


@dataclass(frozen=True)
class Recording:
    sampling: Sampling
    more: bool


@dataclass(frozen=True)
class Checked:
    """`suite` stands for what was checked, in `accept` and `export`."""

    suite: Suite
    report: Report

    @property
    def result(self) -> Result:
        return self.report.results[0]


def _validated(model: type[BaseModel], fields: dict[str, Any], allowed: Any) -> Any:
    for key in fields.keys() - {*allowed}:
        remedy = did_you_mean(key, allowed) or f" There are: {', '.join(sorted(allowed))}."
        raise UsageError(f'there is no setting "{key}".{remedy}')
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise UsageError(f"{'.'.join(map(str, first['loc']))}: {problem}.") from None


def _read(given: Any) -> tuple[Response, Any]:
    """The response, and the request that it knows of, if any."""
    if not all(hasattr(given, name) for name in ("status_code", "headers", "content")):
        raise UsageError(f"a {type(given).__name__} is no response. Pass one of httpx or requests.")
    try:
        sent = given.request
    except (AttributeError, RuntimeError):
        sent = None
    try:
        elapsed_ms = round(given.elapsed.total_seconds() * 1000, 1)
    except (AttributeError, RuntimeError):
        elapsed_ms = 0.0
    headers = {name.lower(): value for name, value in given.headers.items()}
    if "set-cookie" in headers:
        # Both libraries join cookies with commas, and each must be on a line to be redacted.
        headers["set-cookie"] = re.sub(r", (?=[^\s=;,]+=)", "\n", headers["set-cookie"])
    method, url = getattr(sent, "method", None) or "GET", str(getattr(sent, "url", ""))
    now = datetime.now(UTC)
    return to_response(
        given.status_code, headers, given.content, now, method, url, elapsed_ms
    ), sent


def _secrets_of(sent: Any, caller: Caller) -> list[str]:
    if sent is None:
        return []
    try:
        body = sent.body if hasattr(sent, "body") else sent.content
    except RuntimeError:
        body = ""
    text = body.decode(errors="replace") if isinstance(body, bytes) else body
    step = Step(name="sent", path="", body=literal(text) if isinstance(text, str) else None)
    fields = make_payload(step, caller.builder.variables, {}, Path()).fields
    return list(
        sent_secrets(str(sent.url), dict(sent.headers), {}, fields, caller.suite.not_secret)
    )


def _outcome(caller: Caller, request: Request, live: Response, sent: Any) -> Outcome:
    redactor = caller.sender.redactor
    redactor.learn(_secrets_of(sent, caller))
    stored = caller.sender.pseudonyms.response(redactor.response(live), request.redact)
    expected = {at: (value, redactor.value(value)) for at, value in request.expect.values.items()}
    findings = graphql_errors(request, stored) + unmet_values(expected, live, stored)
    return Outcome(stored, url=stored.url, findings=findings)


def _samples(fetched: Fetched, sampling: Sampling) -> list[tuple[Response, Any]]:
    if not callable(fetched):
        return [_read(fetched)]
    require_positive("samples", sampling.samples)
    found, ready_at = [_read(fetched())], time.monotonic() + sampling.spread
    for left in reversed(range(sampling.samples - 1)):
        time.sleep(0 if left else max(0, ready_at - time.monotonic()))
        found.append(_read(fetched()))
    return found


def check_response(
    context: Context,
    suite_name: str,
    name: str,
    fetched: Fetched,
    rules: dict[str, Any],
    recording: Recording | None,
    fail_on: Severity,
) -> Checked:
    samples = _samples(fetched, recording.sampling if recording else Sampling(1))
    live, own = samples[0][0], {key: value for key, value in rules.items() if key != "not_secret"}
    # Only the path says what was asked, since ids in a query may differ from run to run.
    path = literal(Redactor().text(urlsplit(live.url).path))
    stated = {"name": name, "method": live.method, "path": path}
    asked = _validated(Request, own | stated, [*_RULES, *stated])
    fields = {"name": suite_name, "requests": [asked], "not_secret": rules.get("not_secret")}
    suite: Suite = _validated(Suite, fields, fields)
    (request,), caller = suite.requests, Caller(suite, context)
    outcomes = [_outcome(caller, request, *sample) for sample in samples]
    run = context.new_run("record" if recording else "check", suite)
    if recording:
        entry, rule_use = (
            recorded_entry(caller, request, [{name: o} for o in outcomes]),
            RuleUse(suite),
        )
    else:
        judge = Judge(caller, baselines_for(context, suite, [name]), run, fail_on)
        entry, rule_use = judge.conclude(request, outcomes[0]), judge.rule_use
    run = store_run(context, caller, run, [entry], rule_use, bool(recording and recording.more))
    return Checked(suite, Report(suite.name, [entry.result], run, rule_use.warnings()))


def check_retriever(
    context: Context,
    suite_name: str,
    name: str,
    retriever: Any,
    queries: Any,
    settings: dict[str, Any],
    record: bool,
) -> Checked:
    from dejaqa.recall.evaluation import evaluate

    own = {key: value for key, value in settings.items() if key != "memories"}
    policy = _validated(Policy, own, [*Policy.model_fields, "memories"])
    suite = Suite(name=suite_name).model_copy(
        update={"recall": [Recall.model_construct(name=name, retriever=retriever)]}
    )
    caller = Caller(suite, context)
    run = context.new_run("record" if record else "check", suite)
    baseline = None if record else baselines_for(context, suite, [name]).get(name)
    found = evaluate(
        retriever,
        queries,
        memories=settings.get("memories", ()),
        baseline=baseline.variants[-1].latest.text if baseline else None,
        policy=policy,
        redact=redaction(caller.sender),
    )
    entry = entry_of(name, found, run.started_at)
    entry.result.category = Category.RECALL
    if record:
        conclude_recording(entry, found)
    else:
        conclude_check(entry, found, baseline)
    run = store_run(context, caller, run, [entry], RuleUse(suite))
    return Checked(suite, Report(suite.name, [entry.result], run))
