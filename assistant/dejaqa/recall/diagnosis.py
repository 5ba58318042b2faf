"""Causes that concern the whole retriever. None is named without its evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from dejaqa.errors import CallError
from dejaqa.findings import Finding, Kind
from dejaqa.recall.movement import Pair, as_text
from dejaqa.recall.observation import Observation
from dejaqa.recall.ranking import Ranking, is_tie
from dejaqa.recall.retrievers.base import Ask, Retriever
from dejaqa.recall.snapshot import Snapshot
from dejaqa.recall.vectors import unit
from dejaqa.suite.recall import Policy

# The same model gives 0.999 or more, on other hardware too.
_SAME_MODEL = 0.99
_SAMPLE = 5
_DEEPEST = 1000


class Cause(StrEnum):
    DRIFT = "embedding drift"
    DIMENSIONS = "dimension mismatch"
    UNNORMALISED = "unnormalised vectors"
    METRIC = "changed metric"
    INVERTED = "inverted scores"
    TOP_K = "cut by top-k"
    THRESHOLD = "cut by the threshold"
    FILTER = "excluded by the filter"
    ABSENT = "absent from the index"
    APPROXIMATE = "approximate-search miss"


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    evidence: str
    more: Sequence[str] = ()
    # With none, it is about them all.
    memories: tuple[str, ...] = ()

    def finding(self) -> Finding:
        shown, hidden = list(self.more[:_SAMPLE]), len(self.more) - _SAMPLE
        detail = "\n".join(shown + [f"and {hidden} more"] * (hidden > 0)) or None
        before, message = as_text({"cause": self.cause}), f"{self.cause}: {self.evidence}"
        return Finding(
            Kind.DIAGNOSIS,
            None,
            before,
            None,
            message,
            1 + len(self.more),
            detail,
            memories=self.memories,
        )


def drift(
    retriever: Retriever, now: Snapshot, old: Snapshot | None, has_failed: bool
) -> Diagnosis | None:
    """An application may embed more than a memory's text, so stored vectors only explain a loss."""
    evidence = list(_canaries(retriever, now, old)) if old else []
    evidence += _stale_vectors(retriever) if has_failed else []
    return Diagnosis(Cause.DRIFT, "; ".join(evidence)) if evidence else None


def _canaries(retriever: Retriever, now: Snapshot, old: Snapshot) -> Iterator[str]:
    if not (old.canaries and retriever.embedder):
        return
    vectors = unit(retriever.embedder.queries([canary.text for canary in old.canaries]))
    directions = [canary.direction for canary in old.canaries]
    who = f"the embedder was {old.embedder} and is {now.embedder}"
    who = who if old.embedder != now.embedder else f"the embedder is still called {now.embedder}"
    if sizes := {len(direction) for direction in directions} - {vectors.shape[1]}:
        yield f"{who}, and its vectors went from {min(sizes)} to {vectors.shape[1]} dimensions"
        return
    cosines = [float(a @ b) for a, b in zip(directions, vectors, strict=True) if a.any()]
    if cosines and min(cosines) < _SAME_MODEL:
        yield (
            f"{who}, and the canary texts have moved: cosine "
            f"{', '.join(f'{cosine:.2f}' for cosine in cosines)} to their recorded vectors"
        )


def _stale_vectors(retriever: Retriever) -> Iterator[str]:
    sample = retriever.stored(None, _SAMPLE) or []
    held = [(one.text, one.vector) for one in sample if one.text and one.vector is not None]
    if not (held and retriever.embedder):
        return
    fresh = unit(retriever.embedder.documents([text for text, _ in held]))
    cosines = [float(unit(vector) @ new) for (_, vector), new in zip(held, fresh, strict=True)]
    if all(new.any() for new in fresh) and max(cosines) < _SAME_MODEL:
        yield (
            f"the index was not filled by {retriever.embedder.name}: {len(held)} stored vectors "
            f"have a cosine of at most {max(cosines):.2f} to what it makes of their texts"
        )


def changed_metric(now: Snapshot, old: Snapshot | None) -> Diagnosis | None:
    was, is_now = old and old.index.metric, now.index.metric
    if not (was and is_now) or was == is_now:
        return None
    return Diagnosis(Cause.METRIC, f"the index measured by {was}, and now measures by {is_now}")


def inverted(retriever: Retriever, seen: Observation, policy: Policy) -> Diagnosis | None:
    """This is a fault whatever the baseline is."""
    rankings = [*seen.passes[0].rankings, *(ranking for _, ranking in seen.lookups)]
    evidence = _against_rank(rankings, policy) or _own_text_last(retriever, seen)
    return Diagnosis(Cause.INVERTED, evidence) if evidence else None


def _against_rank(rankings: list[Ranking], policy: Policy) -> str | None:
    is_distance = policy.scores == "distance"
    wrong = [
        (one.score < two.score) != is_distance
        for ranking in rankings
        for hits in (ranking.hits, ranking.beyond)
        for one, two in pairwise(hits)
        if one.score is not None and two.score is not None and not is_tie(one, two)
    ]
    # A reranker may break the order here and there, and only a reversal is evidence.
    if len(wrong) < 3 or sum(wrong) < 0.95 * len(wrong):
        return None
    direction, kind = ("falls", "similarity") if is_distance else ("rises", "distance")
    return (
        f"the score {direction} from one hit to the next in {sum(wrong)} of {len(wrong)} places, "
        f"as a {kind} does. If that is meant, write `scores: {kind}`"
    )


def _own_text_last(retriever: Retriever, seen: Observation) -> str | None:
    beaten = [q for q, ranking in seen.lookups if ranking.ids[:1] != q.within]
    if len(beaten) <= len(seen.lookups) / 2:
        return None
    sample = beaten[:_SAMPLE]
    try:
        answers = retriever.search_all([Ask(q.text, _DEEPEST, q.filter) for q in sample])
    except CallError:
        return None
    for query, hits in zip(sample, answers, strict=True):
        ties = Ranking(_DEEPEST, hits).ties
        if len(ties) < 2 or query.within[0] not in (hit.id for hit in ties[-1]):
            return None
    return f"each of {len(sample)} memories that were searched for by their own text comes last"


def reversed_scores(pairs: Sequence[Pair]) -> Diagnosis | None:
    scores = [
        (hit.score, new.whole[new.positions[hit.id] - 1].score)
        for pair in pairs
        for new in pair.new[:1]
        for hit in pair.old[0].hits
        if hit.id in new.positions
    ]
    known = np.array([both for both in scores if None not in both], float)
    if len(known) < 6 or known.std(axis=0).min() < 1e-9:
        return None
    if (correlation := float(np.corrcoef(known.T)[0, 1])) > -0.9:
        return None
    return Diagnosis(
        Cause.INVERTED,
        f"what scored high in the baseline now scores low: the correlation is {correlation:.2f} "
        f"over {len(known)} hits",
    )
