"""Several passes over the requests, and whether they make a baseline."""

from __future__ import annotations

import time
from dataclasses import replace

from dejaqa.api.expectations import unmet_denial
from dejaqa.api.sender import Outcome
from dejaqa.api.unacceptable import unacceptable
from dejaqa.checks.caller import Caller
from dejaqa.checks.requests.access import is_uncovered
from dejaqa.checks.requests.looks import blank_result
from dejaqa.compare.judge import describe_status
from dejaqa.compare.refusals import DENIED
from dejaqa.compare.response import Response
from dejaqa.context.options import Sampling
from dejaqa.errors import UsageError
from dejaqa.history.due_variants import unexpected_failures
from dejaqa.history.records import Entry
from dejaqa.suite.request import Repeat, Request


def refusal(request: Request, response: Response) -> str | None:
    """Why a response must not become a baseline."""
    status, expected = response.status, request.expect.status
    if expected and status not in expected:
        return (
            f"it answered {describe_status(status)}, "
            f"and expects {' or '.join(map(str, expected))}. Fix the service, or `expect`."
        )
    if unmet := unmet_denial(request, response):
        return f"{unmet[0].message}. Fix the service, or the request's `denied_to`."
    if isinstance(request, Repeat) and (status >= 500 or status == 429):
        return (
            f"it answered {describe_status(status)}, which is no refusal. "
            "Fix the service, or leave that profile out of the request's `also_as`."
        )
    is_denied = status in DENIED and not isinstance(request, Repeat)
    if not expected and (status >= 500 or status == 429 or is_denied):
        remedy = "Check the credentials" if is_denied else "Try again once the service is well"
        return (
            f"it answered {describe_status(status)}. {remedy}, or if that is intended, "
            f"add `expect: {{status: {status}}}`."
        )
    if response.body.kind == "malformed":
        body = response.body
        return f"its body is not valid {body.syntax} ({body.problem}). Fix the service first."
    return None


def problem_with(request: Request, outcome: Outcome) -> str | None:
    if outcome.response is None:
        return outcome.error
    unexcused = [f for f in outcome.findings if not any(bug.covers(f) for bug in request.known)]
    problem = outcome.gap or refusal(request, outcome.response) or unacceptable(unexcused)
    outcome.response.forget_body()
    return problem


def disagreement(request: Request, outcomes: list[Outcome]) -> str | None:
    """Why samples that are each usable make no baseline together: a failure would pass by it."""
    if len({outcome.variant for outcome in outcomes}) > 1:
        return "its feature flag changed between the passes. Record it again."
    responses = [outcome.response for outcome in outcomes if outcome.response]
    statuses = list(dict.fromkeys(response.status for response in responses))
    if failures := unexpected_failures(request, statuses):
        return (
            f"it answered {' and then '.join(map(str, statuses))}, so a {min(failures)} would "
            "pass. Make it repeatable, as with `setup`, or if both are right, add "
            f"`expect: {{status: {statuses}}}`."
        )
    types = dict.fromkeys(r.media_type or "no content type" for r in responses)
    if len(statuses) == 1 and len(types) > 1:
        return (
            f"it answered with {' and then '.join(types)}, and one may be an error page. Record "
            "it again, and if both are right, add the other with `dejaqa accept --also`."
        )
    return None


def sample(
    caller: Caller,
    requests: list[Request],
    sampling: Sampling,
    first: dict[str, Outcome] | None = None,
) -> list[dict[str, Outcome]]:
    if sampling.samples < 1:
        raise UsageError(f"--samples is {sampling.samples}. Make it 1 or more.")
    caller.expect(requests, sampling.samples - (first is not None))
    passes = [caller.one_pass(requests) if first is None else first]
    ready_at = time.monotonic() + sampling.spread
    while len(passes) < sampling.samples:
        # A request that failed will not be recorded, so it is not sent again.
        requests = [r for r in requests if _is_usable(r, passes[-1].get(r.name))]
        if requests and len(passes) == sampling.samples - 1:
            time.sleep(max(0, ready_at - time.monotonic()))
        passes.append(caller.one_pass(requests))
    return passes


def _is_usable(request: Request, outcome: Outcome | None) -> bool:
    return outcome is not None and not problem_with(request, outcome)


def recorded_entry(caller: Caller, request: Request, passes: list[dict[str, Outcome]]) -> Entry:
    outcomes = [found[request.name] for found in passes if request.name in found]
    failed = next((outcome for outcome in outcomes if not _is_usable(request, outcome)), None)
    shown = failed or next(reversed(outcomes), None)
    retried = [reason for outcome in outcomes for reason in outcome.retried]
    result = blank_result(request, shown and replace(shown, retried=retried))
    if failed and failed.response:
        result.error = f"not recorded: {problem_with(request, failed)}"
    elif not failed and (problem := disagreement(request, outcomes)):
        result.error = f"not recorded: {problem}"
    if shown and shown.response:
        result.is_uncovered = is_uncovered(request, shown.response)
    result.recorded = bool(outcomes) and result.error is None
    responses = [
        outcome.response for outcome in ([failed] if failed else outcomes) if outcome.response
    ]
    return Entry(result, responses, caller.definition(request, responses))
