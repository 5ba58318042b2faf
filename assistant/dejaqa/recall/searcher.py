"""Every search goes through here, so that each hit is identified and each leak is seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dejaqa.errors import CallError, UsageError
from dejaqa.recall.catalog import Catalog
from dejaqa.recall.owners import Owners
from dejaqa.recall.ranking import Hit, Ranking, aligned, distinct, is_tie
from dejaqa.recall.retrievers.base import Ask, Retriever
from dejaqa.suite.recall import Policy
from dejaqa.suite.recall_queries import Query

# How far past k a search looks, to say where a lost memory went.
FURTHER = 40


class Leak(NamedTuple):
    query: Query
    hit: Hit
    rank: int


def made_up(text: str, filter_: Mapping[str, Any], **fields: Any) -> Query:
    """A query of dejaqa's own."""
    return Query.model_construct(text=text, filter=dict(filter_), **fields)


@dataclass
class Searcher:
    """A copy for another form of the retriever shares all that has been learned."""

    retriever: Retriever
    policy: Policy
    catalog: Catalog
    # The first for each field of a filter.
    leaks: dict[str, Leak] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    returned: set[str] = field(default_factory=set)
    can_go_deeper: bool = True
    can_tie: bool = True

    def __post_init__(self) -> None:
        self.owners = Owners(self.policy.shared)

    def ask(self, queries: Sequence[Query], further: int = 0) -> list[list[Hit]]:
        asks = [Ask(q.text, (q.k or self.policy.k) + further, q.filter, q.id) for q in queries]
        answers = self.retriever.search_all(asks) if asks else []
        return [
            distinct(self._read(query, hits[: ask.k + FURTHER])[: ask.k])
            for query, ask, hits in zip(queries, asks, answers, strict=True)
        ]

    def _read(self, query: Query, answer: list[Hit]) -> list[Hit]:
        hits = self.catalog.read(answer, query.filter)
        for rank, hit in enumerate(hits, 1):
            if hit.score is None and self.policy.threshold is not None:
                raise CallError(
                    'the retriever gives no scores, so "threshold" cannot apply. Remove it.'
                )
            self.returned.add(hit.id)
            for name in self.owners.barred_by(hit.metadata, query.filter):
                self.leaks.setdefault(name, Leak(query, hit, rank))
        return hits

    def ask_deeply(self, queries: Sequence[Query]) -> list[list[Hit]]:
        return self.ask(queries, FURTHER * self.can_go_deeper)

    def attempt(self, queries: Sequence[Query]) -> list[list[Hit]]:
        """As `ask_deeply`, for what a retriever may refuse. Then there is no answer at all."""
        try:
            return self.ask_deeply(queries)
        except (CallError, UsageError):
            return []

    def rankings(
        self,
        queries: Sequence[Query],
        answers: Sequence[list[Hit]],
        known: Sequence[Ranking | None],
    ) -> list[Ranking]:
        """A second search for those not known, as an index may answer a larger k differently."""
        due = [query for query, ranking in zip(queries, known, strict=True) if not ranking]
        deeper = iter(self._deeper(due))
        return [
            ranking or self.ranking(query, hits, next(deeper))
            for query, hits, ranking in zip(queries, answers, known, strict=True)
        ]

    def _deeper(self, queries: list[Query]) -> list[list[Hit]]:
        if self.can_go_deeper:
            try:
                return self.ask(queries, FURTHER)
            except CallError as error:
                self.can_go_deeper = False
                self.notes.append(
                    f"Ranks past k are unknown, since a deeper search failed: {error}"
                )
        return [[] for _ in queries]

    def ranking(self, query: Query, hits: list[Hit], deeper: Sequence[Hit] = ()) -> Ranking:
        k, seen, deeper = query.k or self.policy.k, {h.id for h in hits}, aligned(deeper, hits)
        skipped = {
            hit.id: rank
            for rank, hit in enumerate(deeper[:k], 1)
            if hit.id not in seen and not (hits and is_tie(hit, hits[-1]))
        }
        cut = [hit for hit in hits if not self.policy.admits(hit.score)]
        rest = [hit for hit in deeper if hit.id not in seen and hit.id not in skipped]
        returned = [hit for hit in hits if self.policy.admits(hit.score)]
        return Ranking(k, returned, cut + rest, skipped, self.can_tie)
