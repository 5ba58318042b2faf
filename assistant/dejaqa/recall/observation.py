"""Asking a retriever everything that a verdict needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from dejaqa.errors import CallError
from dejaqa.recall.ranking import Hit, Ranking, distinct, is_tie
from dejaqa.recall.retrievers.base import Ask, Facts, Retriever, VectorIndex
from dejaqa.suite.recall import Policy
from dejaqa.suite.recall_queries import Memory, Query

# How far past k a search looks, to say where a lost memory went.
_FURTHER = 40


@dataclass(frozen=True)
class Pass:
    """One ranking for each query. `how` is None for the retriever as it was given."""

    how: str | None
    rankings: list[Ranking]


@dataclass
class Observation:
    queries: list[Query]
    facts: Facts
    passes: list[Pass]
    # Each memory that was looked up by its own text, as a query that expects it.
    lookups: list[tuple[Query, Ranking]]
    notes: list[str]

    def rankings_of(self, position: int) -> list[Ranking]:
        return [one.rankings[position] for one in self.passes]


@dataclass
class Observer:
    policy: Policy
    memories: Sequence[Memory] = ()
    _notes: list[str] = field(default_factory=list)
    _can_go_deeper: bool = True
    _can_tie: bool = True

    def __post_init__(self) -> None:
        self._known = {memory.id: memory for memory in self.memories}

    def observe(self, retriever: Retriever, queries: list[Query]) -> Observation:
        facts, first = retriever.facts(), self._ask(retriever, queries)
        scores = {hit.score for hits in first for hit in hits}
        self._can_tie = isinstance(retriever, VectorIndex) or len(scores) != 1
        rankings = self._deepened(retriever, queries, first, [None] * len(queries))
        passes = [Pass(None, rankings)]
        lookups = self._look_up(retriever, queries)
        for how, other in retriever.repeats() if self.policy.consistency != "off" else ():
            again = self._ask(other, queries)
            same = [r if a == b else None for r, a, b in zip(rankings, first, again, strict=True)]
            found = self._deepened(other, queries, again, same)
            settled = [new.settled(old) for new, old in zip(found, rankings, strict=True)]
            passes.append(Pass(how, settled))
        return Observation(queries, facts, passes, lookups, self._notes)

    def _own_text_query(self, memory: Memory, queries: Sequence[Query]) -> Query:
        """Filtered by the fields that the queries filter by, since a service may demand them."""
        fields = {name for query in queries for name in query.filter}
        filter_ = {name: value for name, value in memory.metadata.items() if name in fields}
        return Query.model_construct(text=memory.text, filter=filter_, within=[memory.id])

    def _look_up(self, retriever: Retriever, queries: list[Query]) -> list[tuple[Query, Ranking]]:
        most = self.policy.own_text
        if not (most and retriever.is_live):
            return []
        known = self.memories or [
            Memory.model_construct(id=one.id, text=one.text, metadata=dict(one.metadata))
            for one in retriever.stored(None, most) or ()
            if one.text and one.text.strip()
        ]
        chosen = known[:: max(1, ceil(len(known) / most))]
        total = len(self.memories) or retriever.facts().size or 0
        if chosen and len(chosen) < total:
            self._notes.append(
                f"{len(chosen)} of {total} memories were looked up by their own text; "
                "`own_text` sets the most."
            )
        filtered = list({tuple(query.filter): query for query in queries}.values())
        own = [self._own_text_query(memory, filtered) for memory in chosen]
        answers = self._ask(retriever, own)
        shallow = [self._ranking(query, hits, []) for query, hits in zip(own, answers, strict=True)]
        found = [r if q.within[0] in r.ids else None for q, r in zip(own, shallow, strict=True)]
        return list(zip(own, self._deepened(retriever, own, answers, found), strict=True))

    def _ask(
        self, retriever: Retriever, queries: Sequence[Query], further: int = 0
    ) -> list[list[Hit]]:
        asks = [Ask(q.text, (q.k or self.policy.k) + further, q.filter, q.id) for q in queries]
        return [
            [self._completed(hit) for hit in distinct(hits[: ask.k])]
            for ask, hits in zip(asks, retriever.search_all(asks), strict=True)
        ]

    def _completed(self, hit: Hit) -> Hit:
        if hit.score is None and self.policy.threshold is not None:
            raise CallError(
                'the retriever gives no scores, so "threshold" cannot apply. Remove it.'
            )
        if not (memory := self._known.get(hit.id)):
            return hit
        text = memory.text if hit.text is None else hit.text
        return replace(hit, text=text, metadata={**memory.metadata, **hit.metadata})

    def _deepened(
        self,
        retriever: Retriever,
        queries: Sequence[Query],
        answers: list[list[Hit]],
        known: Sequence[Ranking | None],
    ) -> list[Ranking]:
        """A second search, because an index may answer a larger k differently."""
        due = [query for query, ranking in zip(queries, known, strict=True) if not ranking]
        deeper = iter(self._ask_deeper(retriever, due))
        return [
            ranking or self._ranking(query, hits, next(deeper))
            for query, hits, ranking in zip(queries, answers, known, strict=True)
        ]

    def _ask_deeper(self, retriever: Retriever, queries: list[Query]) -> list[list[Hit]]:
        if queries and self._can_go_deeper:
            try:
                return self._ask(retriever, queries, _FURTHER)
            except CallError as error:
                self._can_go_deeper = False
                self._notes.append(
                    f"Ranks past k are unknown, since a deeper search failed: {error}"
                )
        return [[] for _ in queries]

    def _ranking(self, query: Query, hits: list[Hit], deeper: list[Hit]) -> Ranking:
        k, seen = query.k or self.policy.k, {hit.id for hit in hits}
        skipped = {
            hit.id: rank
            for rank, hit in enumerate(deeper[:k], 1)
            if hit.id not in seen and not (hits and is_tie(hit, hits[-1]))
        }
        cut = [hit for hit in hits if not self.policy.admits(hit.score)]
        rest = [hit for hit in deeper if hit.id not in seen and hit.id not in skipped]
        returned = [hit for hit in hits if self.policy.admits(hit.score)]
        return Ranking(k, returned, cut + rest, skipped, self._can_tie)
