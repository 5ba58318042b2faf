"""How long a response took, against how long its baseline did."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from statistics import median_low
from typing import NamedTuple

from dejaqa.compare.baseline import Variant
from dejaqa.compare.response import Response
from dejaqa.findings import Finding, Kind

_SEVERAL_TIMES = 3
_LATENCY_MS = 300
_SLOW_MS = 150
# How much more than the others' slowing an endpoint's must be.
_STANDS_OUT = 2
# A ratio above this is a delay that was added to a very short time, and no slower machine.
_SLOWEST_MACHINE = 10


class Timing(NamedTuple):
    """In milliseconds."""

    usual: float
    now: float

    @property
    def is_slower(self) -> bool:
        return self.now >= max(self.usual * _SEVERAL_TIMES, self.usual + _SLOW_MS)


class Pace(NamedTuple):
    """How the other requests fare. A slower machine multiplies times, and a network adds."""

    factor: float = _SLOWEST_MACHINE
    delay: float = _SLOW_MS / 2

    @classmethod
    def of(cls, others: Collection[Timing]) -> Pace:
        """With no others it assumes a bad day."""
        if not others:
            return cls()
        factor = median_low(timing.now / max(timing.usual, 1) for timing in others)
        delay = median_low(timing.now - timing.usual for timing in others)
        return cls(min(factor, _SLOWEST_MACHINE), max(delay, 0))

    def is_slow(self, timing: Timing) -> bool:
        by_machine = timing.usual * self.factor * _STANDS_OUT
        by_network = timing.usual + self.delay * _STANDS_OUT + _SLOW_MS
        return timing.is_slower and timing.now >= max(by_machine, by_network)


class Usual(NamedTuple):
    """A request's time by itself, and among the others of a run, behind which it may queue."""

    alone: float
    in_run: float


def usual_times(variants: Iterable[Variant]) -> dict[int, Usual]:
    """By status. A median, since the first sample may have met a cold start."""
    found: dict[int, Usual] = {}
    for variant in variants:
        in_run, status = median_low(variant.times()), variant.latest.status
        usual = Usual(min(variant.carried.time_alone or in_run, in_run), in_run)
        found[status] = max(usual, found.get(status, usual))
    return found


def slow_finding(timing: Timing, looks: int) -> Finding:
    before, after = f"{timing.usual:.0f}", f"{timing.now:.0f}"
    among = f" at best in {looks} looks" if looks > 1 else ""
    message = f"took {after} ms{among}, usually {before} ms, while other requests kept their pace"
    return Finding(Kind.SLOW, None, before, after, message)


def compare_latency(variant: Variant, new: Response) -> list[Finding]:
    """Slower than the slowest sample by a factor and by a margin, so that jitter stays silent."""
    times = variant.times()
    if new.elapsed_ms < max(max(times) * _SEVERAL_TIMES, max(times) + _LATENCY_MS):
        return []
    before, after = f"{median_low(times):.0f}", f"{new.elapsed_ms:.0f}"
    return [Finding(Kind.LATENCY, None, before, after, f"took {after} ms, usually {before} ms")]
