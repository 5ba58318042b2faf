"""`slow`: a request that seems slower is timed again, alone, in turn with one that does not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from dejaqa.api.runner import Resend
from dejaqa.api.sender import Outcome
from dejaqa.compare.baseline import Variant
from dejaqa.compare.latency import Pace, Timing, slow_finding, usual_time
from dejaqa.findings import Finding
from dejaqa.records import Baseline
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request

_REPEATS = 3
# So many requests are enough to show that an endpoint is slow, or that the whole service is.
_ENOUGH = 3
_MOST_OTHERS = 200
_Endpoint = tuple[str, str, str]


def _endpoint(request: Request) -> _Endpoint:
    """A table's rows and a request's repeats slow down together, and so excuse nothing."""
    operation = request.graphql.query if request.graphql else ""
    if request.is_graphql and not operation:
        operation = str(request.json_body)
    return request.method, request.address.partition("?")[0], operation


class Stopwatch:
    """Noise only ever adds time, so a request's best time is the one that counts."""

    def __init__(self, suite: Suite, baselines: Mapping[str, Baseline]) -> None:
        self._suite = suite
        self._usual = {
            (name, status): usual_time(baseline.variants, status) or 0
            for name, baseline in baselines.items()
            for status in {variant.latest.status for variant in baseline.variants}
        }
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
                self._note(request, look)
            if request.name in self._best and self._may_repeat(request):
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

    def _may_repeat(self, request: Request) -> bool:
        confirms = self._suite.confirm is not False if request.confirm is None else request.confirm
        # Logging in again may end the session that the run goes on with.
        starts_session = request.is_login or (request.is_write and request.capture)
        return request.is_safe and confirms and not starts_session

    def _note(self, request: Request, outcome: Outcome) -> Timing | None:
        """None where it gave no answer that has a usual time."""
        response, endpoint = outcome.response, _endpoint(request)
        if response is None or (usual := self._usual.get((request.name, response.status))) is None:
            return None
        timing = Timing(usual, response.elapsed_ms)
        self._best[request.name] = min(timing, self._best.get(request.name, timing), key=_lost)
        self._endpoints[endpoint] = min(timing, self._endpoints.get(endpoint, timing), key=_lost)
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
        # Only the delay counts here: alone, a control is faster than it was when recorded.
        if not beside or Pace.of(beside)._replace(factor=1).is_slow(self._best[request.name]):
            self._confirmed[request.name] = endpoint, _REPEATS + 1
            self._stood_out[endpoint] += 1


def is_still_slow(stored: Finding, variants: Sequence[Variant], status: int) -> bool:
    usual = usual_time(variants, status)
    # The finding has whole milliseconds.
    return usual is not None and Timing(usual, float(stored.after or 0) + 0.5).is_slower


def _lost(timing: Timing) -> float:
    return timing.now - timing.usual
