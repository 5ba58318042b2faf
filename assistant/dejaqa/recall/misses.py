"""Why one memory was not recalled for one query. No cause is named without its evidence."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dejaqa.errors import did_you_mean
from dejaqa.recall.diagnosis import Cause, Diagnosis
from dejaqa.recall.gaps import hint
from dejaqa.recall.movement import Shift
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.ranking import mismatched
from dejaqa.recall.retrievers.base import Stored, VectorIndex, from_squared_distance
from dejaqa.recall.vectors import Vectors, unit

_LARGEST_EXACT_SEARCH = 50_000
# Lengths that differ by less than this factor are those of normalised vectors.
_EVEN_LENGTHS = 1.05
_MARGIN = 1e-5

Reason = tuple[Cause, str]


class Inquiry:
    """Looks into the index as far as it allows. What it finds never replaces a search's result."""

    def __init__(self, seen: Observation, names: Names) -> None:
        self._retriever, self._policy = seen.searcher.retriever, seen.searcher.policy
        self._seen, self._names = seen, names
        self._held: dict[str, list[Stored] | None] = {}

    def _ids(self, label: str) -> set[str]:
        return self._seen.searcher.catalog.ids_of(label) or {label}

    def _stored(self, label: str) -> list[Stored] | None:
        if label not in self._held:
            self._held[label] = self._retriever.stored(sorted(self._ids(label)))
        return self._held[label]

    def absence(self, id_: str) -> str | None:
        catalog, returned = self._seen.searcher.catalog, self._seen.searcher.returned
        if not self._ids(id_).isdisjoint(returned):
            return None
        if (stored := self._stored(id_)) is not None:
            is_new = id_ not in self._names.texts
            close = is_new and (did_you_mean(id_, returned) or hint(id_, catalog, self._names))
            evidence = f"none of its {self._seen.facts.size} memories has that id"
            evidence += ", text or source" * is_new + (f".{close}" if close else "")
            return None if stored else evidence
        looked_up = {query.within[0] for query, _ in self._seen.lookups}
        found = sum(query.within[0] in ranking.ids for query, ranking in self._seen.lookups)
        if self._ids(id_) <= looked_up and found >= len(looked_up) / 2:
            return f"no search returns it, not even for its own text, which finds {found} others"
        return None

    def reason(self, shift: Shift) -> Reason | None:
        if shift.id in shift.new.ids:
            return self._unnormalised(shift)
        if evidence := self.absence(shift.id):
            return Cause.ABSENT, evidence
        return (
            self._filtered(shift)
            or self._under_threshold(shift)
            or self._approximate(shift)
            or self._unnormalised(shift)
            or self._past_k(shift)
        )

    def diagnoses(self, shifts: Sequence[Shift]) -> list[Diagnosis]:
        """One for each cause."""
        lines: dict[Cause, dict[tuple[str, str], str]] = {}
        for shift in shifts:
            if reason := self.reason(shift):
                cause, evidence = reason
                asked = "" if cause is Cause.ABSENT else f", for {self._names.query(shift.query)}"
                line = f"{self._names.memory(shift.id)}{asked}: {evidence}"
                lines.setdefault(cause, {}).setdefault((shift.id, asked), line)
        return [
            Diagnosis(cause, first, more, tuple(dict.fromkeys(id_ for id_, _ in lines[cause])))
            for cause in Cause
            if cause in lines
            for first, *more in [list(lines[cause].values())]
        ]

    def _filtered(self, shift: Shift) -> Reason | None:
        for one in self._stored(shift.id) or ():
            for name in mismatched(one.metadata, shift.query.filter):
                has = f"{name}={one.metadata[name]!r}" if name in one.metadata else f"no {name}"
                return Cause.FILTER, f"it has {has}, not {shift.query.filter[name]!r}"
        return None

    def _under_threshold(self, shift: Shift) -> Reason | None:
        new, position = shift.new, shift.new.positions.get(shift.id)
        score = new.whole[position - 1].score if position and position <= new.k else None
        if self._policy.admits(score):
            return None
        was = shift.old.whole[shift.before - 1].score if shift.old and shift.before else None
        earlier = "" if was is None else f" ({was:.4f} in the baseline)"
        threshold = self._policy.threshold
        return (
            Cause.THRESHOLD,
            f"it scores {score:.4f}{earlier}, and the threshold is {threshold:g}",
        )

    def _approximate(self, shift: Shift) -> Reason | None:
        k, exact = shift.new.k, self._exact_rank(shift, self._seen.facts.metric)
        if exact and exact <= k and isinstance(self._retriever, VectorIndex):
            return Cause.APPROXIMATE, (
                f"an exact search of the stored vectors ranks it {exact}, "
                f"and the index left it out of its top {k}"
            )
        ids = self._ids(shift.id)
        if not (deeper := next((at for i, at in shift.new.skipped.items() if i in ids), None)):
            return None
        evidence = f"it is left out of the top {k}, yet ranks {deeper} when more hits are asked for"
        if shift.query.filter and len(shift.new.hits) < k:
            return Cause.TOP_K, f"{evidence}, as when a filter is applied after the top k are taken"
        return Cause.APPROXIMATE, evidence

    def _unnormalised(self, shift: Shift) -> Reason | None:
        if self._seen.facts.metric != "ip" or not self._contents:
            return None
        lengths = np.linalg.norm(self._contents[1], axis=1)
        by_angle, by_product = self._exact_rank(shift, "cosine"), self._exact_rank(shift, "ip")
        is_uneven = lengths.max() > _EVEN_LENGTHS * lengths.min()
        if not (is_uneven and by_angle and by_product and by_angle < by_product):
            return None
        if by_angle > shift.new.k:
            return None
        return Cause.UNNORMALISED, (
            f"inner product ranks it {by_product} and cosine ranks it {by_angle}, since the stored "
            f"vectors' lengths run from {lengths.min():.2f} to {lengths.max():.2f}"
        )

    def _past_k(self, shift: Shift) -> Reason | None:
        new, old = shift.new, shift.old
        rank = shift.after or self._exact_rank(shift, self._seen.facts.metric)
        if rank and rank > new.k:
            was = f" (it was {old.k})" if old and old.k != new.k else ""
            return Cause.TOP_K, f"it ranks {rank}, and k is {new.k}{was}"
        most = max((len(ranking.whole) for ranking in self._seen.passes[0].rankings), default=0)
        if old and shift.before and 0 < most < shift.before and new.ids == old.ids[:most]:
            return Cause.TOP_K, (
                f"it ranked {shift.before} of {len(old.hits)}, and the hits now stop at {most}"
            )
        return None

    @cached_property
    def _contents(self) -> tuple[list[Stored], Vectors] | None:
        if (self._seen.facts.size or 0) > _LARGEST_EXACT_SEARCH:
            return None
        stored = self._retriever.stored(None) or []
        vectors = [one.vector for one in stored if one.vector is not None]
        return (stored, np.array(vectors)) if vectors and len(vectors) == len(stored) else None

    def _exact_rank(self, shift: Shift, metric: str | None) -> int | None:
        """The last place of its tie, so that a tie is never taken for a miss."""
        if not (self._contents and self._retriever.embedder):
            return None
        stored, vectors = self._contents
        query = self._retriever.embedder.queries([shift.query.text])[0]
        if metric == "l2":
            scores = from_squared_distance(((vectors - query) ** 2).sum(axis=1))
        else:
            scores = (unit(vectors) if metric == "cosine" else vectors) @ query
        rivals = {
            one.id: score
            for one, score in zip(stored, scores.tolist(), strict=True)
            if not mismatched(one.metadata, shift.query.filter)
        }
        own = max((rivals[id_] for id_ in self._ids(shift.id) if id_ in rivals), default=None)
        if own is None:
            return None
        return sum(score >= own - _MARGIN * max(1, abs(own)) for score in rivals.values())
