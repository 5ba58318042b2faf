"""What must hold of any index: it repeats itself, and it finds what it holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from statistics import fmean

from dejaqa.findings import Finding, Kind
from dejaqa.recall.comparison import MOST_DETAILS, queries_counted
from dejaqa.recall.movement import Shift, as_text, place
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation, Pass, beside
from dejaqa.recall.ranking import Ranking, aligned, overlap
from dejaqa.recall.retrial import retry
from dejaqa.recall.retrievers.base import AGAIN
from dejaqa.suite.recall import Policy
from dejaqa.wording import count, listing

_MOST_SUSPECTS = 40
_FEW_QUERIES = 10
# With no baseline to say how far a memory strays by itself, only so many times its rank counts.
_FAR_BEYOND_NOISE = 8


def repeatability(
    seen: Observation, policy: Policy, names: Names
) -> tuple[list[Finding], list[str]]:
    """Findings for passes that differ too much, and notes on the jitter of the others."""
    findings, notes = [], []
    first, *others = seen.passes
    for how in dict.fromkeys(other.how for other in others):
        overlaps = [
            (overlap(one.ids, two.ids), at, other)
            for other in others
            if other.how == how
            for at, (one, two) in enumerate(zip(first.rankings, other.rankings, strict=True))
        ]
        if not (changed := {at: other for value, at, other in overlaps if value < 1}):
            continue
        mean = round(fmean(value for value, _, _ in overlaps), 9)
        message = (
            f"{how}, it ranks {len(changed)} of {queries_counted(len(seen.queries))} differently "
            f"(rank-biased overlap {mean:.3f})"
        )
        least = 1 if policy.consistency == "exact" else policy.min_overlap
        can_retry = how == AGAIN and least < 1 and len(seen.queries) <= _FEW_QUERIES
        if not (_often_strays(seen, least) if can_retry else mean < least):
            notes.append(f"Jitter: {message}.")
            continue
        shown = sorted(changed)[:MOST_DETAILS]
        detail = "\n".join(_difference(seen, changed[at], at, names) for at in shown)
        before = as_text({"consistency": how})
        findings.append(
            Finding(Kind.EXPECTATION, None, before, None, message, len(changed), detail)
        )
    return findings, notes


def _often_strays(seen: Observation, least: float) -> bool:
    """With few queries, a mean is spoilt by one odd pass, and halves a fault of every other."""
    searcher, queries = seen.searcher, seen.queries
    passes = [one.rankings for one in seen.passes if one.how in (None, AGAIN)]

    def likeness(one: Sequence[Ranking], other: Sequence[Ranking]) -> float:
        return round(fmean(overlap(a.ids, b.ids) for a, b in zip(one, other, strict=True)), 9)

    def strays(usual: list[Ranking]) -> bool:
        found = searcher.rankings(queries, searcher.ask(queries), [None] * len(queries))
        return likeness(usual, list(map(beside, queries, found, usual))) < least

    usual = max(passes, key=lambda one: sum(likeness(one, other) for other in passes))
    suspects = [usual] * any(likeness(usual, other) < least for other in passes)
    return any(tally.is_guilty for _, tally in retry(suspects, lambda _: [strays(usual)]))


def _difference(seen: Observation, other: Pass, at: int, names: Names) -> str:
    one, two = (", ".join(p.rankings[at].ids) or "nothing" for p in (seen.passes[0], other))
    return f"{names.query(seen.queries[at])}: {one} -> {two}"


def flickering(
    seen: Observation, old: Mapping[int, Sequence[Ranking]], names: Names
) -> list[Finding]:
    """Memories that some passes lose, which a mean over many queries would hide."""
    searcher = seen.searcher
    suspects = sorted(_suspects(seen, old), key=lambda suspect: -suspect[0])[:_MOST_SUSPECTS]

    def are_lost(due: list[tuple[Shift, int]]) -> list[bool]:
        lost = []
        answers = searcher.ask_deeply([shift.query for shift, _ in due])
        for (shift, floor), hits in zip(due, answers, strict=True):
            hits = aligned(hits, shift.old.whole if shift.old else (), shift.query.labels)
            now = searcher.catalog.under([shift.id], Ranking(len(hits), hits))
            fall = replace(shift, new=now)
            lost.append(fall.surely_fell_far and (fall.after or floor) >= floor)
        return lost

    findings = []
    for (shift, _), tally in retry([(shift, floor) for _, shift, floor in suspects], are_lost):
        if tally.is_guilty:
            message = (
                f"{names.memory(shift.id)} has rank {shift.before} in some searches, and was lost "
                f"in {tally.wrong} of {tally.looks} more, for {names.query(shift.query)}"
            )
            subject = as_text({"query": names.query(shift.query), "consistency": "steady"})
            findings.append(
                Finding(Kind.EXPECTATION, None, subject, None, message, memories=(shift.id,))
            )
    return findings


def _suspects(
    seen: Observation, old: Mapping[int, Sequence[Ranking]]
) -> Iterator[tuple[int, Shift, int]]:
    """How many passes lost it, its fall, and the rank from which it counts as lost."""
    under = seen.searcher.catalog.under
    for at, query in enumerate(seen.queries):
        rankings = seen.rankings_of(at)
        is_decided = query.states_its_hits and not query.relevant
        if is_decided or all(ranking is rankings[0] for ranking in rankings):
            continue
        firsts = dict.fromkeys(id_ for one in (*old.get(at, ()), *rankings) for id_ in one.ids[:1])
        for id_ in query.wanted or firsts:
            now = [under([id_], ranking) for ranking in rankings]
            best = min(now, key=lambda ranking: place(ranking, id_))
            falls = [fall for one in now if (fall := Shift(query, id_, one, best)).fell_far]
            if falls:
                usual = max((place(under([id_], one), id_) for one in old.get(at, ())), default=inf)
                floor = min(2 * usual + 2, _FAR_BEYOND_NOISE * place(best, id_))
                yield len(falls), falls[0], int(floor)


def unreachable(seen: Observation) -> list[Shift]:
    return [
        Shift(one.query, one.query.within[0], one.ranking) for one in seen.lookups if one.is_lost
    ]


def own_text_finding(lost: list[Shift], looked_up: int, names: Names) -> Finding:
    verb = "is not found by its" if len(lost) == 1 else "are not found by their"
    message = (
        f"{len(lost)} of {looked_up} memories {verb} own text: "
        f"{names.memories((shift.id for shift in lost), 3)}"
    )
    after = as_text([shift.id for shift in lost[:100]])
    return Finding(Kind.EXPECTATION, None, as_text({"own_text": True}), after, message, len(lost))


def garbled(seen: Observation, names: Names) -> list[Finding]:
    """The right id is of no use to a model that is given the wrong words."""
    texts = seen.searcher.catalog.garbled
    if not texts:
        return []
    shown = [f'{names.redact(id_)} as "{names.excerpt(text)}"' for id_, text in texts.items()]
    message = (
        f"{count(len(texts), 'memory', 'memories')} came back with an empty text or another "
        f"memory's: {listing(shown, 3)}"
    )
    return [Finding(Kind.EXPECTATION, None, as_text({"texts": "own"}), None, message, len(texts))]
