"""Searching for each memory by its own text, which any index must answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from dejaqa.errors import CallError, UsageError
from dejaqa.recall.ranking import Hit, Ranking
from dejaqa.recall.retrial import retry
from dejaqa.recall.searcher import Searcher, made_up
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

    def look_up(self, memories: Sequence[Hit], looks: int) -> list[Lookup]:
        # Neighbours with one filter can be searched for in one call.
        memories = sorted(memories, key=lambda memory: str(self._as_a_user(memory)))
        found = self._look([_query(memory, self._as_a_user(memory)) for memory in memories])
        self._try_as_stored(memories, found)
        missed = {at: one for at, one in enumerate(found) if one.is_lost}
        for _ in range(looks - 1):
            again = self._look([one.query for one in found])
            missed |= {at: one for at, one in enumerate(again) if one.is_lost}

        def are_lost(places: list[int]) -> list[bool]:
            again = dict(zip(places, self._look([found[at].query for at in places]), strict=True))
            for at in (at for at in places if not again[at].is_lost):
                found[at] = again[at]
            return [one.is_lost for one in again.values()]

        cleared = {at for at, tally in retry(list(missed), are_lost) if not tally.is_guilty}
        if cleared:
            some = count(len(cleared), "memory", "memories")
            self._searcher.notes.append(f"Jitter: a search by own text missed {some} now and then.")
        return [one if at in cleared else missed.get(at, one) for at, one in enumerate(found)]

    def _as_a_user(self, memory: Hit) -> dict[str, Any]:
        """What has no owner is searched for by a user whom the queries name."""
        filter_ = dict(self._usual)
        for name in self._owned(memory):
            value = memory.metadata[name]
            filter_[name] = value[0] if isinstance(value, list) else value
        return filter_

    def _try_as_stored(self, memories: Sequence[Hit], found: list[Lookup]) -> None:
        """A strict filter shows a user nothing that has no owner."""
        other = {}
        for at, (memory, one) in enumerate(zip(memories, found, strict=True)):
            values = {name: memory.metadata.get(name) for name in self._usual}
            own = {n: v for n, v in values.items() if isinstance(v, str | int | float)}
            if one.is_lost and len(self._owned(memory)) < len(values):
                other[at] = _query(memory, own)
        try:
            for at, one in zip(other, self._look(list(other.values())), strict=True):
                found[at] = one
        except (CallError, UsageError):
            return

    def _owned(self, memory: Hit) -> list[str]:
        return [n for n in self._usual if self._searcher.owners.has_owner(memory.metadata, n)]

    def _look(self, queries: list[Query]) -> list[Lookup]:
        searcher, answers = self._searcher, self._searcher.ask(queries)
        shallow = [
            searcher.catalog.under(query.within, searcher.ranking(query, hits))
            for query, hits in zip(queries, answers, strict=True)
        ]
        known = [r if q.within[0] in r.ids else None for q, r in zip(queries, shallow, strict=True)]
        return list(map(Lookup, queries, searcher.rankings(queries, answers, known)))


def _query(memory: Hit, filter_: dict[str, Any]) -> Query:
    return made_up(memory.text or "", filter_, within=[memory.id])
