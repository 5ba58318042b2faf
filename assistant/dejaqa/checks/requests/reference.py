"""`check --against`: a live deployment is sampled, and stands in for the baselines."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from dejaqa.api.builder import url_problem
from dejaqa.api.redaction import Redactor
from dejaqa.api.sender import Outcome
from dejaqa.checks.caller import Caller
from dejaqa.checks.checker import Run
from dejaqa.checks.requests.access import private_lists
from dejaqa.checks.requests.checker import RequestChecker
from dejaqa.checks.requests.samples import disagreement, problem_with, sample
from dejaqa.compare.baseline import make_variants
from dejaqa.context.context import Context
from dejaqa.context.options import Reference, Sampling, builder_for
from dejaqa.context.targets import URL_SUITE, is_url
from dejaqa.errors import CallError, UsageError
from dejaqa.findings import Verdict
from dejaqa.history.due_variants import named
from dejaqa.history.records import Entry
from dejaqa.records import Baseline, Version
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request, Step
from dejaqa.suite.selection import Item, requests_in
from dejaqa.summary import Summary

_ONE_SERVER = "both sides would call one server for it. Give it a `path` that follows base_url."
_WRITE = (
    "it is a write, so it was sent to neither side. Pass --send-writes, "
    "or if it changes nothing, as with a login, give it `safe: true`."
)


class ReferenceChecker(RequestChecker):
    reads_baselines = False

    def __init__(self, context: Context, suite: Suite) -> None:
        super().__init__(context, suite)
        self._warnings: list[str] = []

    def warnings(self) -> list[str]:
        return self._warnings + super().warnings()

    def check(self, run: Run, items: list[Item], baselines: dict[str, Baseline]) -> list[Entry]:
        reference, candidate = self.context.options.reference, run.caller
        assert reference
        caller = _reference_caller(self.context, self.suite, reference.url)
        caller.withhold = candidate.withhold = partial(_withhold, caller, candidate, reference)
        caller.barred = candidate.barred
        there = caller.arrive(run.info)
        own = {request.name: request for request in caller.suite.requests}
        sampling = Sampling(reference.samples, reference.spread)
        passes = sample(caller, [own[item.name] for item in items], sampling)
        self._warnings = [f"on the reference, {warning}" for warning in caller.warnings]
        mixed = (reason := caller.redeployment(there)) and f"on the reference, {reason}"
        sampled = {r.name: mixed or _baseline(run, r, passes) for r in requests_in(items)}
        usable = {name: found for name, found in sampled.items() if isinstance(found, Baseline)}
        entries = super().check(run, items, usable)
        for entry in (entry for entry in entries if entry.responses):
            result, found = entry.result, sampled[entry.result.name]
            if isinstance(found, Baseline) and not _are_apart(
                found.variants[-1].latest.url, result.url, caller, candidate
            ):
                result.error, result.findings = _ONE_SERVER, []
            elif result.verdict is Verdict.NEW:
                # A request that the reference did not answer is not one to record.
                flags = "the reference has other feature flags."
                entry.leave_unchecked(found if isinstance(found, str) else flags)
        return entries


def _withhold(caller: Caller, candidate: Caller, reference: Reference, step: Step) -> str | None:
    """A write that only the candidate got would make the two differ, so neither gets it."""
    if step.is_safe:
        return None
    is_misdirected = isinstance(step, Request) and not _are_apart(
        _likely_url(caller, step), _likely_url(candidate, step), caller, candidate
    )
    return _ONE_SERVER if is_misdirected else None if reference.send_writes else _WRITE


def _baseline(run: Run, request: Request, passes: list[dict[str, Outcome]]) -> Baseline | str:
    """Or why the samples make none."""
    outcomes = [found[request.name] for found in passes if request.name in found]
    problems = filter(None, (problem_with(request, outcome) for outcome in outcomes))
    if problem := next(problems, None) or disagreement(request, outcomes):
        return f"the reference gave nothing to compare with: {problem}"
    variants = make_variants([o.response for o in outcomes if o.response])
    place = run.info.suite, run.info.environment, request.name
    version = Version(0, *place, "", 0, "reference", Summary(), "", None, run.info.started_at)
    for variant in variants:
        variant.carried.private = private_lists(request, passes)
    flagged = [named(variant, outcomes[-1].variant) for variant in variants]
    return Baseline(version, flagged, run.caller.definition(request), [])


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
