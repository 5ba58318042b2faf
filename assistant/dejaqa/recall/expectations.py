"""What a query says must hold, whatever its baseline is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from dejaqa.findings import Finding, Kind
from dejaqa.recall.catalog import Catalog
from dejaqa.recall.movement import Shift, as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.ranking import Hit, Ranking, distinct
from dejaqa.recall.retrial import retry
from dejaqa.recall.searcher import Searcher, made_up
from dejaqa.suite.recall_queries import Query

# Seen once is too often.
_LEAKS = ("never", "filter")
# A query's position, and one of its expectations.
_Subject = tuple[int, str, str]


@dataclass(frozen=True)
class Unmet:
    """`shift` is the memory that is not where it should be, if the fault is of that sort."""

    key: str
    expected: object
    problem: str
    shift: Shift | None = None
    strays: tuple[str, ...] = ()

    def finding(self, query: Query, ranking: Ranking, names: Names, how: str | None) -> Finding:
        before = as_text({"query": names.query(query), self.key: self.expected})
        message = (
            f"{self.shift.describe(names)}. {self.problem}"
            if self.shift
            else f"{self.problem}, for {names.query(query)}"
        )
        when = f" (once the index was {how})" if how else ""
        after, about = as_text(ranking.ids), (self.shift.id,) if self.shift else self.strays
        return Finding(Kind.EXPECTATION, None, before, after, message + when, memories=about)


def broken(
    seen: Observation, old: Mapping[int, Sequence[Ranking]], names: Names
) -> list[tuple[Unmet, Finding]]:
    """Each expectation must hold in every pass, and is reported for the first that fails it."""
    searcher = seen.searcher
    found: dict[_Subject, tuple[Unmet, Finding]] = {}
    certain: set[_Subject] = set()
    for at, query in enumerate(seen.queries):
        before = old[at][0] if at in old else None
        for one in seen.passes:
            for fault in _unmet(query, one.rankings[at], before, searcher, names):
                subject = at, fault.key, str(fault.expected)
                if subject not in found:
                    found[subject] = fault, fault.finding(query, one.rankings[at], names, one.how)
                certain |= {subject} if fault.key in _LEAKS or not one.is_extra else set()

    def fail_again(subjects: list[_Subject]) -> list[bool]:
        queries = [seen.queries[at] for at, _, _ in subjects]
        rankings = searcher.rankings(queries, searcher.ask(queries), [None] * len(queries))
        return [
            any(
                (f.key, str(f.expected)) == subject[1:] for f in _unmet(q, r, None, searcher, names)
            )
            for subject, q, r in zip(subjects, queries, rankings, strict=True)
        ]

    suspects = [subject for subject in found if subject not in certain]
    certain |= {subject for subject, tally in retry(suspects, fail_again) if tally.is_guilty}
    for at, query in enumerate(seen.queries):
        ranking = seen.passes[0].rankings[at]
        for label in (one for one in query.gone if (at, "never", one) not in found):
            if kept := _undeleted(label, query, ranking, searcher, names):
                found[at, "never", label] = kept, kept.finding(query, ranking, names, None)
                certain.add((at, "never", label))
    return [both for subject, both in found.items() if subject in certain]


def _undeleted(
    label: str, query: Query, ranking: Ranking, searcher: Searcher, names: Names
) -> Unmet | None:
    """A memory that only ranks too low for this query is still there for the next one."""
    text = searcher.catalog.texts.get(label) or label.strip("*") or label
    asks = [made_up(text, query.filter)] * searcher.retriever.is_live
    hits = distinct(chain(ranking.whole, *searcher.attempt(asks)))
    if not (rank := searcher.catalog.under([label], Ranking(len(hits), hits)).rank_of(label)):
        return None
    id_ = hits[rank - 1].id
    problem = f"{names.memory(id_)} must be gone, and a further search still finds it"
    return Unmet("never", label, problem, strays=(id_,))


def _unmet(
    query: Query, ranking: Ranking, old: Ranking | None, searcher: Searcher, names: Names
) -> list[Unmet]:
    return [
        *_of_ranks(query, ranking, old, searcher.catalog),
        *_of_first_hit(query, ranking, names),
        *_of_strays(query, ranking, searcher, names),
    ]


def _of_ranks(
    query: Query, ranking: Ranking, old: Ranking | None, catalog: Catalog
) -> Iterator[Unmet]:
    def shift(label: str) -> Shift:
        return Shift(
            query, label, catalog.under([label], ranking), old and catalog.under([label], old)
        )

    def found(labels: list[str]) -> list[str]:
        return catalog.under(labels, ranking).favouring(labels).ids

    if query.top and found([query.top])[:1] != [query.top]:
        yield Unmet("top", query.top, "It must be first", shift(query.top))
    together = catalog.under(query.within, ranking)
    for label in query.within:
        # Two labels may name one hit, and only one of them can be its id.
        if label not in found(query.within if label in together.positions else [label]):
            yield Unmet("within", label, f"It must be in the top {ranking.k}", shift(label))
    # A document's further chunks take no place in an order of documents.
    chunks = {id_ for label in query.order for id_ in catalog.ids_of(label)} - {*query.order}
    order = [id_ for id_ in found(query.order) if id_ not in chunks] if query.order else []
    if wrong := [id_ for at, id_ in enumerate(query.order) if order[at : at + 1] != [id_]]:
        problem = (
            f"The order must be {', '.join(query.order)}, "
            f"and is {', '.join(order[: len(query.order)]) or 'empty'}"
        )
        yield Unmet("order", query.order, problem, shift(wrong[0]))


def _of_first_hit(query: Query, ranking: Ranking, names: Names) -> Iterator[Unmet]:
    if query.prefix:
        fitting = [hit.id for hit in ranking.whole if (hit.text or "").startswith(query.prefix)]
        leader = ranking.favouring(fitting).ids[:1]
        if not set(leader).intersection(fitting):
            found = names.memories(leader) or "there is none"
            problem = f'the first hit must start with "{names.excerpt(query.prefix)}": {found}'
            yield Unmet("prefix", query.prefix, problem)
    score = ranking.hits[0].score if ranking.hits else None
    for key, bound, sign in (("min_score", query.min_score, 1), ("max_score", query.max_score, -1)):
        if bound is None or (sign < 0 and not ranking.hits):
            continue
        # Single precision puts an exact match a hair to either side of 1.
        if score is None or sign * (score - bound) < -1e-6:
            found = _scored(ranking.hits[0], names) if ranking.hits else "there is none"
            limit = "least" if sign > 0 else "most"
            yield Unmet(key, bound, f"the first hit must score at {limit} {bound:g}: {found}")


def _scored(hit: Hit, names: Names) -> str:
    score = "has no score" if hit.score is None else f"scores {hit.score:.4f}"
    return f"{names.memory(hit.id)} {score}"


def _of_strays(query: Query, ranking: Ranking, searcher: Searcher, names: Names) -> Iterator[Unmet]:
    for label in query.forbidden:
        if label in (found := searcher.catalog.under([label], ranking).ids):
            id_ = ranking.ids[at := found.index(label)]
            problem = f"{names.memory(id_)} must not appear, and is at rank {at + 1}"
            yield Unmet("never", label, problem, strays=(id_,))
    if query.nothing and ranking.hits:
        problem = f"nothing may pass the threshold, and {_scored(ranking.hits[0], names)}"
        yield Unmet("nothing", True, problem)
    for name, value in query.filter.items():
        foreign = [h for h in ranking.hits if searcher.owners.barred_by(h.metadata, {name: value})]
        if foreign:
            problem = (
                f"the filter let through {names.memories(hit.id for hit in foreign)}, "
                f"with {name}={foreign[0].metadata[name]}"
            )
            yield Unmet("filter", name, problem)
