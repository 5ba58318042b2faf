"""Asking a retriever its queries, again and again, and then for each memory that it holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, starmap

from dejaqa.recall.own_text import Lookup, OwnText
from dejaqa.recall.ranking import Hit, Ranking, aligned
from dejaqa.recall.retrievers.base import AGAIN, Facts, VectorIndex
from dejaqa.recall.searcher import Searcher
from dejaqa.suite.recall_queries import Memory, Query
from dejaqa.wording import listing

# The most memories that are read or looked up unasked, since each may cost an embedding.
MOST_LOOKUPS = 50_000
# Eight looks miss a fault that shows half of the time once in 256 runs.
_USUAL_LOOKS, _MOST_LOOKS = 3, 8
# How many searches the repeats of the queries, and of the look-ups, may grow to.
_FOR_QUERIES, _FOR_LOOKUPS = 1000, 400


@dataclass(frozen=True)
class Pass:
    """One ranking for each query. `how` is None for the retriever as it was given."""

    how: str | None
    rankings: list[Ranking]
    # It looks for a fault that shows by chance, and so a miss in it is only a suspicion.
    is_extra: bool = False


@dataclass
class Observation:
    searcher: Searcher
    queries: list[Query]
    facts: Facts
    passes: list[Pass] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)
    # What could not be checked, each with its remedy.
    gaps: list[str] = field(default_factory=list)

    def rankings_of(self, position: int) -> list[Ranking]:
        return [one.rankings[position] for one in self.passes]


def observe(searcher: Searcher, queries: list[Query], memories: Sequence[Memory]) -> Observation:
    retriever = searcher.retriever
    seen, first = Observation(searcher, queries, retriever.facts()), searcher.ask(queries)
    scores = {hit.score for hits in first for hit in hits}
    searcher.can_tie = isinstance(retriever, VectorIndex) or len(scores) != 1
    rankings = searcher.rankings(queries, first, [None] * len(queries))
    seen.passes.append(Pass(None, rankings))
    _look_up(seen, memories)
    extra = [(AGAIN, retriever)] * (_looks(searcher, len(queries), _FOR_QUERIES) - _USUAL_LOOKS)
    repeats = retriever.repeats() if searcher.policy.consistency != "off" else ()
    for at, (how, other) in enumerate(chain(extra, repeats)):
        asker = replace(searcher, retriever=other)
        again = asker.ask(queries)
        same = [r if a == b else None for r, a, b in zip(rankings, first, again, strict=True)]
        found = zip(queries, asker.rankings(queries, again, same), rankings, strict=True)
        seen.passes.append(Pass(how, list(starmap(beside, found)), at < len(extra)))
        searcher.can_go_deeper = asker.can_go_deeper
    return seen


def beside(query: Query, new: Ranking, old: Ranking) -> Ranking:
    """The new ranking, without what differs only in its ids or within its ties."""
    if new is old:
        return old
    return new.arranged(aligned(new.whole, old.whole, query.labels)).settled(old)


def _looks(searcher: Searcher, searches: int, budget: int) -> int:
    """An index that dejaqa searches itself has none of the user's code to be wrong by chance."""
    retriever = searcher.retriever
    if isinstance(retriever, VectorIndex) or searcher.policy.consistency == "off":
        return 1
    return min(_MOST_LOOKS, max(1, budget // max(1, searches))) if retriever.is_live else 1


def _look_up(seen: Observation, memories: Sequence[Memory]) -> None:
    searcher, wish = seen.searcher, seen.searcher.policy.own_text
    if not searcher.retriever.is_live:
        return
    catalog, most = searcher.catalog, wish or MOST_LOOKUPS
    known = [catalog.hits[memory.id] for memory in memories]
    total = len(known) or seen.facts.size or 0
    labels = (label for query in seen.queries for label in query.labels)
    if not known and (wish != 0 or not all(map(catalog.ids_of, labels))):
        stored = searcher.retriever.stored(None, most + 1) or ()
        total = max(total, len(stored))
        read = catalog.read([Hit(one.id, None, one.text, one.metadata) for one in stored], {})
        known = [hit for hit in read if hit.text and hit.text.strip()]
    if wish == 0 or not known:
        return
    tried = min(most, len(known))
    chosen = [known[at * len(known) // tried] for at in range(tried)]
    looks = _looks(searcher, tried, _FOR_LOOKUPS)
    own_text = OwnText(searcher, seen.queries)
    seen.lookups = own_text.look_up(chosen, looks)
    if left := [hit.id for hit in own_text.unsearchable]:
        seen.gaps.append(
            f"no search reaches the memories that lack a filter's field: {listing(left, 3)}. "
            "List under `memories` only those that have it"
        )
    part = f"{tried} of {len(memories) or seen.facts.size or 'its'} memories were looked up"
    if total > most and wish:
        searcher.notes.append(f"{part} by their own text, as `own_text` says.")
    elif total > most:
        seen.gaps.append(f"only {part}. Set `own_text` to their number, or a sample's size")
