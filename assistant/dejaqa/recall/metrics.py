"""Retrieval metrics as trec_eval defines them, and whether they fell by more than chance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, log2
from statistics import fmean

Scores = dict[str, float]
"""By metric: recall@k, mrr, ndcg@k and map."""
_RESAMPLES, _AT_ONCE = 9999, 1000


def measure(judged: Sequence[tuple[Mapping[str, int], Sequence[str]]], k: int) -> list[Scores]:
    """For each pair of relevance grades and ranked ids."""
    return [_scores(grades, ids, k) for grades, ids in judged]


def _scores(grades: Mapping[str, int], ids: Sequence[str], k: int) -> Scores:
    # An id that is given twice counts once, in its later place.
    gains = [max(grades.get(id_, 0), 0) for id_ in reversed(dict.fromkeys(reversed(ids)))]
    best = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    ranks = [rank for rank, gain in enumerate(gains, 1) if gain]
    return {
        f"recall@{k}": sum(rank <= k for rank in ranks) / (len(best) or 1),
        "mrr": 1 / ranks[0] if ranks else 0.0,
        f"ndcg@{k}": _discounted(gains[:k]) / (_discounted(best[:k]) or 1),
        "map": sum(found / rank for found, rank in enumerate(ranks, 1)) / (len(best) or 1),
    }


def _discounted(gains: Sequence[int]) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains, 1))


def mean(scores: Sequence[Scores]) -> Scores:
    return {name: fmean(one[name] for one in scores) for name in scores[0]}


@dataclass(frozen=True)
class Change:
    """`p` is the chance of so large a fall if nothing were worse. It is None without a fall."""

    metric: str
    before: float
    after: float
    worse: int
    better: int
    p: float | None

    @property
    def drop(self) -> float:
        return round(self.before - self.after, 9)

    def __str__(self) -> str:
        return f"{self.metric} {self.before:.4f} -> {self.after:.4f}"


def changes(before: Sequence[Scores], after: Sequence[Scores]) -> list[Change]:
    found = []
    for name, was in mean(before).items():
        gains = [round(new[name] - old[name], 9) for old, new in zip(before, after, strict=True)]
        worse, better = sum(gain < 0 for gain in gains), sum(gain > 0 for gain in gains)
        p = _chance([gain for gain in gains if gain]) if sum(gains) < 0 else None
        found.append(Change(name, was, fmean(new[name] for new in after), worse, better, p))
    return found


def chance_of(falls: int, rises: int) -> float:
    """Of so many falls or more, if a rise were as likely: a sign test."""
    return float(sum(comb(falls + rises, n) for n in range(rises + 1)) / 2 ** (falls + rises))


def _chance(gains: list[float]) -> float:
    """A one-sided paired randomisation test, seeded so that a verdict can be repeated."""
    if len(gains) < 2:
        return 0.5
    import numpy

    # A sum that differs from the observed one by rounding alone counts as the same.
    values, observed = numpy.array(gains), sum(gains) + 1e-12
    if 2 ** len(gains) <= _RESAMPLES:
        every = numpy.array([*product((1, -1), repeat=len(gains))])
        return float(numpy.mean(every @ values <= observed))
    chance, as_low = numpy.random.RandomState(0), 0
    for done in range(0, _RESAMPLES, _AT_ONCE):
        # Each query's two scores are put in a random order.
        draws = chance.random((min(_AT_ONCE, _RESAMPLES - done), len(gains), 2))
        signs = numpy.where(draws[..., 0] < draws[..., 1], 1, -1)
        as_low += int(numpy.sum(signs @ values <= observed))
    return (as_low + 1) / (_RESAMPLES + 1)
