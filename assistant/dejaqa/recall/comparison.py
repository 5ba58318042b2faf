"""Rankings against their baseline: which losses are real."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from dejaqa.findings import Finding, Kind
from dejaqa.recall.metrics import Change, Scores, chance_of, changes, mean, measure
from dejaqa.recall.movement import Pair, Shift, as_text
from dejaqa.recall.names import Names
from dejaqa.recall.ranking import Ranking, is_tie
from dejaqa.suite.recall import Policy
from dejaqa.suite.recall_queries import Query
from dejaqa.wording import count

# With fewer labelled queries than this, a test finds little, and each query decides for itself.
FEWEST_FOR_A_TEST = 20
MOST_DETAILS = 5
# A rebuilt approximate index loses and gains alike, and must hardly ever look one-sided.
_BY_CHANCE = 0.002


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    # The falls that the findings stand for.
    blamed: list[Shift] = field(default_factory=list)
    overlap: float | None = None
    notes: list[str] = field(default_factory=list)


def queries_counted(number: int) -> str:
    return count(number, "query", "queries")


def falls_in(pairs: Sequence[Pair]) -> list[Shift]:
    """The costliest first."""
    fallen = [shift for pair in pairs for shift in pair.shifts if shift.fell]
    return sorted(fallen, key=lambda shift: -shift.cost)


def score_each(asked: Sequence[tuple[Query, Sequence[Ranking]]], k: int) -> list[Scores]:
    """Each query's mean over its passes."""
    judged = [(query.relevant, [h.id for h in r.hits]) for query, found in asked for r in found]
    scores = iter(measure(judged, k))
    return [mean([next(scores) for _ in found]) for _, found in asked]


def compare(
    pairs: Sequence[Pair],
    policy: Policy,
    names: Names,
    is_absent: Callable[[str], bool] = lambda _: False,
) -> Comparison:
    """A query that states its hits, and has no labels, is decided by what it states alone."""
    found = Comparison()
    labelled = [pair for pair in pairs if pair.query.relevant]
    unlabelled = [p for p in pairs if not (p.query.relevant or p.query.states_its_hits)]
    if labelled:
        _by_labels(found, labelled, policy, names)
    if unlabelled:
        _by_overlap(found, unlabelled, policy, names)
    if not found.findings:
        _by_losses(found, labelled, unlabelled, policy, names)
    # No average excuses a memory that is gone.
    blamed = {shift.id for shift in found.blamed}
    for kind, group in ((Kind.RECALL_DROP, labelled), (Kind.RANK, unlabelled)):
        lost = [s for s in falls_in(group) if s.dropped_out and s.id not in blamed]
        _blame(found, kind, [shift for shift in lost if is_absent(shift.id)], names)
    if not found.blamed and (falls := _labelled_falls(labelled)):
        found.notes.append(
            f"{count(len(falls), 'rank')} fell, too little to be a drop. "
            f"Most: {falls[0].describe(names)}."
        )
    return found


def _labelled_falls(pairs: Sequence[Pair]) -> list[Shift]:
    return [shift for shift in falls_in(pairs) if shift.query.relevant.get(shift.id, 0) > 0]


def _blame(found: Comparison, kind: Kind, shifts: Sequence[Shift], names: Names) -> None:
    found.findings += [shift.finding(kind, names) for shift in shifts]
    found.blamed += shifts


def _details(falls: Sequence[Shift], names: Names) -> str:
    return "\n".join(shift.describe(names) for shift in falls[:MOST_DETAILS])


def _by_labels(found: Comparison, pairs: list[Pair], policy: Policy, names: Names) -> None:
    k = max(ranking.k for pair in pairs for ranking in (pair.old[0], pair.new[0]))
    found.changes = changes(
        score_each([(pair.query, pair.old) for pair in pairs], k),
        score_each([(pair.query, pair.new) for pair in pairs], k),
    )
    falls = _labelled_falls(pairs)
    large = [c for c in found.changes if c.p is not None and c.drop >= policy.min_effect]
    if real := [change for change in large if (change.p or 0) <= policy.significance]:
        found.findings.append(_drop(real, len(pairs), _details(falls, names)))
        found.blamed += falls
    elif len(pairs) < FEWEST_FOR_A_TEST:
        _blame(found, Kind.RECALL_DROP, [shift for shift in falls if shift.dropped_out], names)
        within_k = [shift for shift in falls if not shift.dropped_out]
        _blame(found, Kind.RANK, [s for s in within_k if s.fell_far or _lost_the_lead(s)], names)
    elif large and _are_one_sided(pairs):
        _blame(found, Kind.RECALL_DROP, [shift for shift in falls if shift.fell_far], names)


def _by_losses(
    found: Comparison, labelled: list[Pair], unlabelled: list[Pair], policy: Policy, names: Names
) -> None:
    """A few queries that lose their answer hardly move a mean, so they are counted."""
    pairs = [*labelled, *unlabelled]
    fallen = [far for pair in pairs if (far := [s for s in pair.shifts if s.surely_fell_far])]
    lost = sum(any(shift.dropped_out for shift in far) for far in fallen)
    risen = sum(any(shift.rose_far for shift in pair.shifts) for pair in labelled)
    risen += sum(map(_found_a_better_hit, unlabelled))
    is_one_sided = chance_of(len(fallen), risen) <= _BY_CHANCE or (
        lost > 1 and not risen and _churn(pairs) < lost
    )
    is_better = any(c.metric == "mrr" and -c.drop >= policy.min_effect for c in found.changes)
    is_blank = any(not far[0].new.whole for far in fallen)
    is_allowed = Policy().min_effect < policy.min_effect > len(fallen) / max(1, len(pairs))
    if (is_blank or (is_one_sided and not is_better)) and not is_allowed:
        for far in fallen:
            _blame(found, Kind.RECALL_DROP if far[0].query.relevant else Kind.RANK, far, names)


def _churn(pairs: Sequence[Pair]) -> int:
    """How many queries lost, and how many gained, some other hit, whichever is less.

    An approximate index that was built anew does both with unchanged scores, and by the same
    chance misses an answer or two.
    """
    lost = gained = 0
    for pair in (pair for pair in pairs if not any(s.fell_far for s in pair.shifts)):
        known = {hit.id: hit for old in pair.old for hit in old.hits}
        scored = [hit for hit in pair.new[0].hits if hit.id in known and hit.score is not None]
        if not all(is_tie(hit, known[hit.id]) for hit in scored):
            continue
        lost += any(s.dropped_out and s.surely_fell_far for s in map(pair.shift, pair.old[0].ids))
        gained += any(a not in known and b in known for a, b in pairwise(pair.new[0].ids))
    return min(lost, gained)


def _found_a_better_hit(pair: Pair) -> bool:
    """With no labels, a gain is a new first hit above the one that was first."""
    first = pair.new[0].ids[:1]
    is_new = bool(first) and not any(first[0] in old.ids for old in pair.old)
    return is_new and not any(shift.dropped_out or shift.fell_far for shift in pair.shifts)


def _lost_the_lead(shift: Shift) -> bool:
    """Two relevant memories may trade places."""
    return shift.before == 1 and shift.query.relevant.get(shift.new.ids[0], 0) <= 0


def _are_one_sided(pairs: Sequence[Pair]) -> bool:
    """Four queries that lose everything can never be significant, and are no jitter either."""
    shifts = [shift for pair in pairs for shift in pair.shifts]
    fallen = sum(s.fell_far for s in shifts)
    return fallen > 3 * sum(s.rose_far for s in shifts) and fallen > _churn(pairs)


def _drop(real: list[Change], queries: int, detail: str) -> Finding:
    first, *others = real
    message = (
        f"{first} (worse on {first.worse} of {queries_counted(queries)}, better on {first.better}; "
        f"p = {first.p:.4f})" + "".join(f", {change}" for change in others)
    )
    before = as_text({"labelled_queries": queries})
    after = as_text({change.metric: round(change.after, 4) for change in real})
    return Finding(Kind.RECALL_DROP, None, before, after, message, first.worse, detail or None)


def _by_overlap(found: Comparison, pairs: list[Pair], policy: Policy, names: Names) -> None:
    overlaps = [pair.overlap for pair in pairs]
    found.overlap, falls = round(fmean(overlaps), 9), falls_in(pairs)
    far = [shift for shift in falls if shift.fell_far]
    if found.overlap >= policy.min_overlap:
        _blame(found, Kind.RANK, far if len(far) >= policy.min_effect * len(pairs) else [], names)
        return
    changed = [pair for pair in sorted(pairs, key=lambda p: p.overlap) if pair.overlap < 1]
    message = (
        f"the rankings of {len(changed)} of {queries_counted(len(pairs))} without labels changed: "
        f"rank-biased overlap {found.overlap:.3f}, under the least of {policy.min_overlap:g}"
    )
    detail = _details(falls, names) or "\n".join(
        f"{names.query(pair.query)}: {', '.join(pair.old[0].ids) or 'nothing'} -> "
        f"{', '.join(pair.new[0].ids) or 'nothing'}"
        for pair in changed[:MOST_DETAILS]
    )
    before, after = (as_text({"overlap": round(value, 4)}) for value in (1.0, found.overlap))
    found.findings.append(Finding(Kind.RANK, None, before, after, message, len(changed), detail))
    found.blamed += falls
