"""The geometry of the page's plots, in per cent, so that they fit any width."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from math import floor, log, log10
from statistics import median
from typing import NamedTuple

from dejaqa.exhibits import Move, RankMoves, Transcript, Turn
from dejaqa.findings import Result
from dejaqa.records import Background, Moment
from dejaqa.reports.exhibits import telling_turns, worst_first
from dejaqa.reports.news import State

_MOST_SLOW = 10
# The right end of a rank axis is for what was not retrieved.
_FIRST_RANK, _LAST_RANK, _MISSING = 2, 78, 94


class Tick(NamedTuple):
    at: float
    text: str


def duration(ms: float) -> str:
    if ms >= 1000:
        return f"{round(ms / 1000, 2):g} s"
    return f"{round(ms, 1 if ms < 10 else None):g} ms"


@dataclass(frozen=True)
class Scale:
    """From zero to a round number of milliseconds."""

    top: float

    @classmethod
    def over(cls, values: list[float]) -> Scale:
        highest = max([1.0, *values])
        unit = 10 ** floor(log10(highest))
        return cls(next(n * unit for n in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if n * unit >= highest))

    def at(self, ms: float) -> float:
        return round(100 * ms / self.top, 2)

    @property
    def ticks(self) -> list[Tick]:
        return [Tick(at, duration(self.top * at / 100) if at else "0") for at in (0, 50, 100)]


def state_at(moment: Moment) -> State:
    return State.from_parts(
        moment.verdict, moment.recorded, moment.has_error, moment.is_flaky, moment.is_known
    )


class Spell(NamedTuple):
    """Runs in a row that stood alike, on one version of the baseline."""

    start: int
    state: State
    moments: list[Moment]


class Timeline:
    def __init__(self, past: list[Moment]) -> None:
        self.past = past
        self.scale = Scale.over([moment.elapsed_ms or 0 for moment in past])
        self.spells: list[Spell] = []
        start = 0
        for (state, _), alike in groupby(past, lambda m: (state_at(m), m.baseline_version)):
            self.spells.append(Spell(start, state, list(alike)))
            start += len(self.spells[-1].moments)

    @property
    def points(self) -> list[tuple[float, float, Moment]]:
        """Each lies over the middle of its run."""
        return [
            (round(100 * (at + 0.5) / len(self.past), 2), round(100 - self.scale.at(ms), 2), moment)
            for at, moment in enumerate(self.past)
            if (ms := moment.elapsed_ms) is not None
        ]


def usual_ms(past: list[Moment]) -> float | None:
    times = [moment.elapsed_ms for moment in past[:-1] if moment.elapsed_ms is not None]
    return median(times) if times else None


class Latencies:
    """The slowest requests of the run, each beside the median of its earlier runs."""

    def __init__(self, results: list[Result], backgrounds: Mapping[str, Background]) -> None:
        timed = [(r, r.elapsed_ms) for r in results if r.elapsed_ms is not None and r.status]
        timed.sort(key=lambda pair: -pair[1])
        self.total = len(timed)
        self.median = median(ms for _, ms in timed) if timed else 0
        self.bars = [
            (result, ms, usual_ms(backgrounds.get(result.name, Background()).past))
            for result, ms in timed[:_MOST_SLOW]
        ]
        self.scale = Scale.over([max(ms, usual or 0) for _, ms, usual in self.bars])


class Race:
    def __init__(self, transcript: Transcript, most: int) -> None:
        by_start = sorted(transcript.turns, key=lambda turn: turn.started_ms)
        self.turns: list[Turn] = telling_turns(by_start, most)
        self.zero = min((turn.started_ms for turn in by_start), default=0)
        self.scale = Scale.over([turn.ended_ms - self.zero for turn in by_start])


class Ranks:
    """A logarithmic axis, since the first places matter most."""

    def __init__(self, exhibit: RankMoves, most: int) -> None:
        self.moves: list[Move] = worst_first(exhibit)[:most]
        seen = [rank for move in self.moves for rank in (move.before, move.after) if rank]
        self._k = max(exhibit.k, 1)
        self._last = max([self._k + 1, *seen])
        self.cut = self.at(self._k + 0.5)

    def at(self, rank: float | None) -> float:
        if rank is None:
            return _MISSING
        share = log(max(rank, 1)) / log(self._last)
        return round(_FIRST_RANK + (_LAST_RANK - _FIRST_RANK) * share, 2)

    @property
    def ticks(self) -> list[Tick]:
        ticks = [Tick(_MISSING, "none")]
        for rank in (1, self._k, self._last, 2, 3, 5, 10, 20, 50, 100):
            if rank <= self._last and all(abs(self.at(rank) - tick.at) > 7 for tick in ticks):
                ticks.append(Tick(self.at(rank), str(rank)))
        return ticks

    def direction(self, move: Move) -> str:
        before, after = self.at(move.before), self.at(move.after)
        return "fell" if after > before else "rose" if after < before else "stayed"
