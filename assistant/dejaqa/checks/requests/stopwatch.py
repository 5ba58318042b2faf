"""`slow`: a request that seems slower is timed again, alone, in turn with one that does not."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from dejaqa.api.runner import Resend
from dejaqa.api.sender import Outcome
from dejaqa.compare.baseline import Variant
from dejaqa.compare.latency import Pace, Timing, slow_finding, usual_times
from dejaqa.findings import Finding
from dejaqa.records import Baseline
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request

_REPEATS = 3
# So many requests are enough to show that an endpoint is slow, or that the whole service is.
_ENOUGH = 3
_MOST_OTHERS = 200
_SPIN_SECONDS = 0.03
# While recording: the time from which a request may have queued, and how many are timed alone.
_QUEUED_MS = 100
_MOST_ALONE = 100
_Endpoint = tuple[str, str, str]


def _endpoint(request: Request) -> _Endpoint:
    """A table's rows and a request's repeats slow down together, and so excuse nothing."""
    operation = request.graphql.query if request.graphql else ""
    if request.is_graphql and not operation:
        operation = str(request.json_body)
    return request.method, request.address.partition("?")[0], operation


def _may_repeat(suite: Suite, request: Request) -> bool:
    confirms = suite.confirm is not False if request.confirm is None else request.confirm
    # Logging in again may end the session that the run goes on with.
    starts_session = request.is_login or (request.is_write and request.capture)
    return request.is_safe and confirms and not starts_session


def _contention() -> float:
    """How many times longer this machine takes over some work than it would if it were idle."""
    started, until = time.perf_counter(), time.thread_time() + _SPIN_SECONDS
    while time.thread_time() < until:
        pass
    return (time.perf_counter() - started) / _SPIN_SECONDS


class TimesAlone:
    """While recording. A usual time that is mostly a wait for other requests would hide a delay."""

    def __init__(self, suite: Suite, passes: int) -> None:
        self.found: dict[tuple[str, int], float] = {}
        self._suite, self._due = suite, min(passes, 2)
        self._seen: dict[str, list[float]] = {}
        # It gives up on a service that is as slow alone, as a distant one is.
        self._tries = _ENOUGH

    async def watch(self, sent: Sequence[tuple[Request, Outcome]], resend: Resend) -> None:
        queued = []
        for request, outcome in sent if len(sent) > 1 else ():
            if outcome.response and _may_repeat(self._suite, request):
                times = self._seen.setdefault(request.name, [])
                times.append(outcome.response.elapsed_ms)
                if len(times) == self._due and min(times) >= _QUEUED_MS:
                    queued.append((request, min(times)))
        for request, in_run in queued:
            if self._tries > 0 and len(self.found) < _MOST_ALONE:
                response = (await resend(request)).response
                if response and response.elapsed_ms < in_run * 0.75:
                    self.found[request.name, response.status] = response.elapsed_ms
                    self._tries += 1
                else:
                    self._tries -= 1


class Stopwatch:
    """Noise only ever adds time, so a request's best time is the one that counts."""

    def __init__(self, suite: Suite, baselines: Mapping[str, Baseline]) -> None:
        self._suite = suite
        self._usual = {name: usual_times(found.variants) for name, found in baselines.items()}
        self._has_others = len({_endpoint(r) for r in suite.requests if not r.skip}) > 1
        self._best: dict[str, Timing] = {}
        # Each endpoint's request that lost the least time.
        self._endpoints: dict[_Endpoint, Timing] = {}
        self._controls: dict[_Endpoint, Request] = {}
        self._confirmed: dict[str, tuple[_Endpoint, int]] = {}
        self._still_slower: Counter[_Endpoint] = Counter()
        self._stood_out: Counter[_Endpoint] = Counter()

    async def watch(self, sent: Sequence[tuple[Request, Outcome]], resend: Resend) -> None:
        """For requests that have just ended, while nothing else is in flight or being judged."""
        repeatable = []
        for request, outcome in sent:
            for look in filter(None, (outcome.first, outcome)):
                self._note(request, look, is_alone=False)
            if request.name in self._best and _may_repeat(self._suite, request):
                # A capture may be good for one use, so it is not fetched anew without need.
                if not (request.capture or request.is_write):
                    self._controls[_endpoint(request)] = request
                repeatable.append(request)
        for request in repeatable if self._has_others else ():
            if not self._best[request.name].is_slower:
                continue
            endpoint = _endpoint(request)
            if self._stood_out[endpoint] >= _ENOUGH:
                self._confirmed[request.name] = endpoint, 1
            elif self._still_slower.total() < _ENOUGH or self._stands_out(request.name, endpoint):
                await self._confirm(request, endpoint, resend)

    def findings(self) -> dict[str, Finding]:
        """By the pace of the whole run."""
        return {
            name: slow_finding(self._best[name], looks)
            for name, (endpoint, looks) in self._confirmed.items()
            if self._stands_out(name, endpoint)
        }

    def _note(self, request: Request, outcome: Outcome, is_alone: bool = True) -> Timing | None:
        """None where it gave no answer that has a usual time."""
        response, endpoint = outcome.response, _endpoint(request)
        if not (response and (usual := self._usual.get(request.name, {}).get(response.status))):
            return None
        timing = Timing(usual.alone, response.elapsed_ms)
        pace = timing if is_alone else Timing(usual.in_run, response.elapsed_ms)
        self._best[request.name] = min(timing, self._best.get(request.name, timing), key=_lost)
        self._endpoints[endpoint] = min(pace, self._endpoints.get(endpoint, pace), key=_lost)
        return timing

    def _stands_out(self, name: str, endpoint: _Endpoint) -> bool:
        others = (timing for at, timing in reversed(self._endpoints.items()) if at != endpoint)
        return Pace.of(list(islice(others, _MOST_OTHERS))).is_slow(self._best[name])

    async def _confirm(self, request: Request, endpoint: _Endpoint, resend: Resend) -> None:
        others = (control for at, control in reversed(self._controls.items()) if at != endpoint)
        controls = sorted(islice(others, _MOST_OTHERS), key=lambda c: _lost(self._best[c.name]))
        beside: list[Timing] = []
        for turn in range(_REPEATS):
            again = self._note(request, await resend(request))
            if not (again and again.is_slower):
                return
            # A stall that covers all of its looks covers the controls between them.
            if controls and turn < _REPEATS - 1:
                control = controls[turn % len(controls)]
                beside += filter(None, [self._note(control, await resend(control))])
        self._still_slower[endpoint] += 1
        # A busy processor slows long work and hardly short, so the controls cannot show it.
        factor = await asyncio.to_thread(_contention)
        if Pace(factor, Pace.of(beside).delay if beside else 0).is_slow(self._best[request.name]):
            self._confirmed[request.name] = endpoint, _REPEATS + 1
            self._stood_out[endpoint] += 1


def is_still_slow(stored: Finding, variants: Sequence[Variant], status: int) -> bool:
    usual = usual_times(variants).get(status)
    # The finding has whole milliseconds.
    return usual is not None and Timing(usual.alone, float(stored.after or 0) + 0.5).is_slower


def _lost(timing: Timing) -> float:
    return timing.now - timing.usual
