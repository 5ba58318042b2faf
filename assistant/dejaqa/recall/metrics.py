"""Retrieval metrics from ir-measures, and whether they fell by more than chance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from dejaqa.recall.extras import require

Scores = dict[str, float]
"""By metric: recall@k, mrr, ndcg@k and map."""
_RESAMPLES = 9999


def measure(judged: Sequence[tuple[Mapping[str, int], Sequence[str]]], k: int) -> list[Scores]:
    """For each pair of relevance grades and ranked ids."""
    library = require("ir_measures", "recall", "scoring relevance labels")
    names = {
        library.R @ k: f"recall@{k}",
        library.RR: "mrr",
        library.nDCG @ k: f"ndcg@{k}",
        library.AP: "map",
    }
    # Positions stand in for scores, so that the order is the retriever's own.
    qrels = {str(at): dict(grades) for at, (grades, _) in enumerate(judged)}
    run = {
        str(at): {id_: float(len(ids) - n) for n, id_ in enumerate(ids)}
        for at, (_, ids) in enumerate(judged)
        if ids
    }
    scores = [dict.fromkeys(names.values(), 0.0) for _ in judged]
    for found in library.pytrec_eval.iter_calc(list(names), qrels, run) if run else ():
        scores[int(found.query_id)][names[found.measure]] = found.value
    return scores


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
    stats = require("scipy.stats", "recall", "the paired test")
    test = stats.permutation_test(
        (gains,),
        lambda sample, axis: sample.mean(axis=axis),
        permutation_type="samples",
        alternative="less",
        n_resamples=_RESAMPLES,
        batch=1000,
        random_state=0,
    )
    return float(test.pvalue)
