"""`check --against`: a live deployment is sampled, and stands in for the baselines."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from dejaqa.api.building import url_problem
from dejaqa.api.redaction import Redactor
from dejaqa.checks.caller import Caller
from dejaqa.checks.requests.samples import Sampling, disagreement, problem_with, sample
from dejaqa.compare.baseline import make_variants
from dejaqa.context.context import Context, Reference, builder_for
from dejaqa.context.targets import URL_SUITE, is_url
from dejaqa.errors import CallError, UsageError
from dejaqa.findings import RunInfo, Verdict
from dejaqa.history.due_variants import named
from dejaqa.history.records import Baseline, Entry, Version
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request, Step

AGAINST = "against"
_ONE_SERVER = "both sides would call one server for it. Give it a `path` that follows base_url."
_WRITE = (
    "it is a write, so it was sent to neither side. Pass --send-writes, "
    "or if it changes nothing, as with a login, give it `safe: true`."
)


@dataclass
class Sampled:
    # Whether a URL that the reference was called at, and the candidate's, are of two deployments.
    are_apart: Callable[[str, str], bool] = lambda *_: True
    baselines: dict[str, Baseline] = field(default_factory=dict)
    # Why a request has none.
    problems: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def conclude(self, entries: Iterable[Entry]) -> None:
        """A request that the reference did not answer is not one to record."""
        for entry in (entry for entry in entries if entry.responses):
            result = entry.result
            if result.verdict is Verdict.NEW:
                entry.leave_unchecked(
                    self.problems.get(result.name, "the reference has other feature flags.")
                )
            elif (baseline := self.baselines.get(result.name)) and not self.are_apart(
                baseline.variants[-1].latest.url, result.url
            ):
                result.verdict, result.error, result.findings = Verdict.ERROR, _ONE_SERVER, []


def sample_reference(
    context: Context, candidate: Caller, requests: list[Request], reference: Reference, run: RunInfo
) -> Sampled:
    """A write that only the candidate got would make the two differ, so neither gets it."""
    caller = _reference_caller(context, candidate.suite, reference.url)

    def withhold(step: Step) -> str | None:
        if step.is_safe:
            return None
        is_misdirected = isinstance(step, Request) and not _are_apart(
            _likely_url(caller, step), _likely_url(candidate, step), caller, candidate
        )
        return _ONE_SERVER if is_misdirected else None if reference.send_writes else _WRITE

    caller.withhold = candidate.withhold = withhold
    if candidate.obstacle:
        return Sampled()
    caller.await_ready()
    own = {request.name: request for request in caller.suite.requests}
    passes = sample(
        caller, [own[r.name] for r in requests], Sampling(reference.samples, reference.spread)
    )
    sampled = Sampled(
        lambda there, here: _are_apart(there, here, caller, candidate),
        warnings=[f"on the reference, {warning}" for warning in caller.warnings],
    )
    for request in requests:
        outcomes = [found[request.name] for found in passes if request.name in found]
        problems = filter(None, (problem_with(request, outcome) for outcome in outcomes))
        if problem := next(problems, None) or disagreement(request, outcomes):
            sampled.problems[request.name] = (
                f"the reference gave nothing to compare with: {problem}"
            )
        elif outcomes:
            variants = make_variants([o.response for o in outcomes if o.response])
            version = Version(
                0,
                run.suite,
                run.environment,
                request.name,
                "",
                0,
                "reference",
                "",
                "",
                None,
                run.started_at,
            )
            flagged = [named(variant, outcomes[-1].variant) for variant in variants]
            sampled.baselines[request.name] = Baseline(
                version, flagged, candidate.definition(request), []
            )
    return sampled


def _likely_url(caller: Caller, step: Step) -> str:
    """Before any capture is known. A link that is still to be captured counts as a path."""
    stand_ins = dict.fromkeys(caller.runner.providers[step.name], "x")
    try:
        address = caller.builder.variables.text(
            step.address, caller.builder.known_to(step, stand_ins)
        )
    except CallError:
        address = ""
    return address if is_url(address) else f"{caller.builder.base_url()}/"


def _are_apart(there: str, here: str, reference: Caller, candidate: Caller) -> bool:
    """On two hosts, or under two base URLs of one host, such as /v1 and /v2."""
    if urlsplit(there)[:2] != urlsplit(here)[:2] or reference.suite.name == URL_SUITE:
        return True
    bases = [Redactor().url(side.builder.base_url()) for side in (reference, candidate)]
    return there != here and there.startswith(bases[0]) and here.startswith(bases[1])


def _reference_caller(context: Context, suite: Suite, url: str) -> Caller:
    if problem := url_problem(url):
        raise UsageError(
            f'--against "{Redactor().url(url)}" is not a valid URL: {problem}. Correct it.'
        )
    here = None if suite.name == URL_SUITE else builder_for(suite, context.options).base_url()
    if suite.name == URL_SUITE:
        (request,) = suite.requests
        here, there = request.address, urlsplit(url)
        if not there.path.strip("/"):
            url = urlsplit(here)._replace(scheme=there.scheme, netloc=there.netloc).geturl()
        suite = suite.model_copy(update={"requests": [request.model_copy(update={"url": url})]})
    if url.rstrip("/") == (here or "").rstrip("/"):
        raise UsageError(
            "--against names the deployment that is being checked. Name another, or pass "
            "--base-url."
        )
    return Caller(suite, replace(context, options=replace(context.options, base_url=url)))
