"""Searching for each memory by its own text, which any index must answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from dejaqa.errors import CallError, UsageError
from dejaqa.recall.ranking import Hit, Ranking
from dejaqa.recall.retrial import retry
from dejaqa.recall.searcher import Searcher, made_up
from dejaqa.suite.fields import as_list
from dejaqa.suite.recall_queries import Query
from dejaqa.wording import count


class Lookup(NamedTuple):
    """The query expects the memory `within` its hits."""

    query: Query
    ranking: Ranking

    @property
    def is_lost(self) -> bool:
        """Many copies of a text may crowd one out."""
        query, ranking = self
        if query.within[0] in ranking.ids or query.within[0] in ranking.favouring(query.within).ids:
            return False
        return len(ranking.hits) < ranking.k or any(hit.text != query.text for hit in ranking.hits)


class OwnText:
    """It filters by the fields that the queries filter by, since a service may demand them."""

    def __init__(self, searcher: Searcher, queries: Sequence[Query]) -> None:
        self._searcher = searcher
        self._usual = {name: value for q in reversed(queries) for name, value in q.filter.items()}
        self._refuses_the_ownerless = False
        # Memories with no owner, for which there is no search that the retriever takes.
        self.unsearchable: list[Hit] = []

    def look_up(self, memories: Sequence[Hit], looks: int) -> list[Lookup]:
        # Neighbours with one filter can be searched for in one call.
        memories = sorted(memories, key=lambda memory: str(self._as_a_user(memory)))
        found = dict(enumerate(self._look(memories)))
        ownerless = [at for at, memory in enumerate(memories) if self._is_ownerless(memory)]
        missed = {at: one for at, one in found.items() if one.is_lost}
        for _ in range(looks - 1):
            for at, one in enumerate(self._look(memories)):
                (missed if one.is_lost else found)[at] = one
        if self._refuses_the_ownerless and all(found[at].is_lost for at in ownerless):
            self.unsearchable = [memories[at] for at in ownerless]
            found = {at: one for at, one in found.items() if not self._is_ownerless(memories[at])}

        def are_lost(places: list[int]) -> list[bool]:
            again = dict(zip(places, self._look([memories[at] for at in places]), strict=True))
            found.update({at: one for at, one in again.items() if not one.is_lost})
            return [one.is_lost for one in again.values()]

        tried = retry([at for at in missed if at in found], are_lost)
        if cleared := {at for at, tally in tried if not tally.is_guilty}:
            some = count(len(cleared), "memory", "memories")
            self._searcher.notes.append(f"Jitter: a search by own text missed {some} now and then.")
        return [one if at in cleared else missed.get(at, one) for at, one in found.items()]

    def _owned(self, memory: Hit) -> list[str]:
        return [n for n in self._usual if self._searcher.owners.has_owner(memory.metadata, n)]

    def _is_ownerless(self, memory: Hit) -> bool:
        return len(self._owned(memory)) < len(self._usual)

    def _as_a_user(self, memory: Hit) -> dict[str, Any]:
        """What has no owner is searched for by a user whom the queries name."""
        return self._usual | {n: as_list(memory.metadata[n])[0] for n in self._owned(memory)}

    def _as_stored(self, memory: Hit) -> dict[str, Any]:
        """A strict filter shows a user nothing that has no owner."""
        values = {name: memory.metadata.get(name) for name in self._usual}
        return {name: v for name, v in values.items() if isinstance(v, str | int | float)}

    def _look(self, memories: Sequence[Hit]) -> list[Lookup]:
        found = self._search([_query(memory, self._as_a_user(memory)) for memory in memories])
        due = [at for at, m in enumerate(memories) if found[at].is_lost and self._is_ownerless(m)]
        try:
            again = [_query(memories[at], self._as_stored(memories[at])) for at in due]
            for at, one in zip(due, self._search(again), strict=True):
                found[at] = one
        except (CallError, UsageError):
            self._refuses_the_ownerless = True
        return found

    def _for_any_copy(self, query: Query, hits: Sequence[Hit]) -> Query:
        """A retriever may return only one of the memories that differ in nothing but their ids."""
        known = self._searcher.catalog.hits
        wanted = known[query.within[0]]
        alike = (known[hit.id] for hit in hits if hit.content == wanted.content)
        copies = [one.id for one in alike if one.metadata == wanted.metadata]
        is_replaced = copies and wanted.id not in copies
        return query.model_copy(update={"within": copies[:1]}) if is_replaced else query

    def _search(self, queries: list[Query]) -> list[Lookup]:
        searcher, answers = self._searcher, self._searcher.ask(queries)
        queries = list(map(self._for_any_copy, queries, answers))
        shallow = [
            searcher.catalog.under(query.within, searcher.ranking(query, hits))
            for query, hits in zip(queries, answers, strict=True)
        ]
        known = [r if q.within[0] in r.ids else None for q, r in zip(queries, shallow, strict=True)]
        return list(map(Lookup, queries, searcher.rankings(queries, answers, known)))


def _query(memory: Hit, filter_: dict[str, Any]) -> Query:
    return made_up(memory.text or "", filter_, within=[memory.id])
