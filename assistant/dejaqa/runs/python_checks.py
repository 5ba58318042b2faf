"""Checks of what the caller's own code fetched or built, with no suite file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from dejaqa.api.bodies import make_payload
from dejaqa.api.capture import to_response
from dejaqa.api.expectations import graphql_errors, unmet_values
from dejaqa.api.pacing import is_rate_limit
from dejaqa.api.personal.text import wherever_moved
from dejaqa.api.redaction import Redactor
from dejaqa.api.runner import Preview
from dejaqa.api.secrets import sent_secrets
from dejaqa.api.sender import Outcome, Sender
from dejaqa.checks.caller import Caller
from dejaqa.checks.recall import RecallChecker
from dejaqa.compare.response import Response
from dejaqa.context.context import Context
from dejaqa.context.options import Fetched, Sampling
from dejaqa.errors import UsageError, did_you_mean
from dejaqa.findings import Category
from dejaqa.recall.labels import redaction
from dejaqa.records import Checked
from dejaqa.runs.pipeline import Pipeline, Plan
from dejaqa.suite.model import Suite
from dejaqa.suite.recall import Policy, Recall
from dejaqa.suite.request import Request, Step
from dejaqa.suite.selection import Item
from dejaqa.suite.templates import literal
from dejaqa.suite.validation import validated

if TYPE_CHECKING:
    from dejaqa.recall.judge import Evaluation

_RULES = (
    *("compare", "ignore", "optional", "nullable", "exact", "ordered", "key", "tolerance"),
    *("redact", "known", "severity", "expect", "not_secret"),
)


def _validated(model: type[BaseModel], fields: dict[str, Any], allowed: Any) -> Any:
    for key in fields.keys() - {*allowed}:
        remedy = did_you_mean(key, allowed) or f" There are: {', '.join(sorted(allowed))}."
        raise UsageError(f'there is no setting "{key}".{remedy}')
    return validated(model, fields, "the check")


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


class _Fetcher(Caller):
    """Each pass calls the user's function. The first has been made, to learn what was asked."""

    def __init__(
        self, suite: Suite, context: Context, seen: Iterator[tuple[Response, Any]]
    ) -> None:
        super().__init__(suite, context)
        self._seen = seen

    def expect(self, requests: list[Request], passes: int) -> None:
        """It needs no base URL."""

    def one_pass(
        self,
        requests: list[Request],
        fails: Callable[[Request, Outcome], bool] | None = None,
        preview: Preview | None = None,
    ) -> dict[str, Outcome]:
        return {request.name: self._outcome(request, *next(self._seen)) for request in requests}

    def _outcome(self, request: Request, live: Response, sent: Any) -> Outcome:
        redactor = self.sender.redactor
        redactor.learn(_secrets_of(sent, self))
        personal = [*request.redact, *wherever_moved(request.redact, live)]
        stored = self.sender.pseudonyms.response(redactor.response(live), personal)
        expected = {at: (v, redactor.value(v)) for at, v in request.expect.values.items()}
        findings = graphql_errors(request, stored) + unmet_values(expected, live, stored)
        is_limited = is_rate_limit(live) and live.status not in request.expect.status
        gap = f"it was rate limited ({live.status}). Slow the tests down." if is_limited else None
        return Outcome(
            stored, url=stored.url, findings=findings, gap=gap, is_rate_limited=is_limited
        )


def _pipeline(context: Context, suite: Suite, plan: Plan) -> Pipeline:
    alone = replace(context.options, shard=None, reference=None)
    return Pipeline(replace(context, options=alone), suite, replace(plan, is_small=True))


def check_response(
    context: Context,
    suite_name: str,
    name: str,
    fetched: Fetched,
    rules: dict[str, Any],
    plan: Plan,
) -> Checked:
    seen = (_read(fetched() if callable(fetched) else fetched) for _ in count())
    first = next(seen)
    live, own = first[0], {key: value for key, value in rules.items() if key != "not_secret"}
    # Only the path says what was asked, since ids in a query may differ from run to run.
    path = literal(Redactor().text(urlsplit(live.url).path))
    stated = {"name": name, "method": live.method, "path": path}
    asked = _validated(Request, own | stated, [*_RULES, *stated])
    fields = {"name": suite_name, "requests": [asked], "not_secret": rules.get("not_secret")}
    suite: Suite = _validated(Suite, fields, fields)
    if plan.sampling and not callable(fetched):
        plan = replace(plan, sampling=Sampling(1))
    pipeline = _pipeline(context, suite, plan)
    pipeline.caller = _Fetcher(suite, context, chain([first], seen))
    return Checked(suite, pipeline.run())


def check_retriever(
    context: Context,
    suite_name: str,
    name: str,
    retriever: Any,
    queries: Any,
    settings: dict[str, Any],
    plan: Plan,
) -> Checked:
    from dejaqa.recall.evaluation import evaluate

    own = {key: value for key, value in settings.items() if key not in ("memories", "embedder")}
    policy = _validated(Policy, own, [*Policy.model_fields, "memories", "embedder"])
    suite = Suite(name=suite_name).model_copy(
        update={"recall": [Recall.model_construct(name=name, retriever=retriever)]}
    )

    class Supplied(RecallChecker):
        def evaluate(self, sender: Sender, item: Item, baseline: str | None) -> Evaluation:
            memories, redact = settings.get("memories", ()), redaction(sender)
            return evaluate(
                retriever,
                queries,
                memories=memories,
                embedder=settings.get("embedder"),
                baseline=baseline,
                policy=policy,
                redact=redact,
            )

    pipeline = _pipeline(context, suite, plan)
    pipeline.checkers[Category.RECALL] = Supplied(context, suite)
    return Checked(suite, pipeline.run())
