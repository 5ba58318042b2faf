"""From what a retriever answered to findings, exhibits and a snapshot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dejaqa.exhibits import Exhibit
from dejaqa.findings import Category, Finding, Kind, Result, Verdict
from dejaqa.recall import consistency, diagnosis, gaps, snapshot
from dejaqa.recall.comparison import Comparison, compare, queries_counted, score_each
from dejaqa.recall.diagnosis import Diagnosis
from dejaqa.recall.expectations import broken
from dejaqa.recall.filters import FilterTest
from dejaqa.recall.metrics import Scores, mean
from dejaqa.recall.misses import Inquiry
from dejaqa.recall.movement import Pair, Shift, as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.ranking import Ranking, aligned, distinct
from dejaqa.recall.snapshot import Snapshot
from dejaqa.recall.tables import exhibits_of, scores_table
from dejaqa.suite.recall_queries import Query
from dejaqa.wording import listing

# Reports cut a long list short, and the causes must not be what is cut.
_BEFORE_DIAGNOSES = 5


@dataclass
class Evaluation:
    """`snapshot` is the JSON to pass as a later baseline, or None if nothing could be searched."""

    findings: list[Finding]
    snapshot: str | None = None
    metrics: Scores = field(default_factory=dict)
    exhibits: list[Exhibit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The queries that only a baseline could judge, and that have none.
    unchecked: list[Query] = field(default_factory=list)
    # Why no later run could be worse than this one, if that is so.
    blindness: str | None = None
    # What could not be checked, each with its remedy.
    gaps: list[str] = field(default_factory=list)

    @property
    def error(self) -> str | None:
        return "; ".join(self.gaps) + "." if self.gaps else None

    @property
    def verdict(self) -> Verdict:
        return self.as_result("").verdict

    def as_result(self, name: str) -> Result:
        """Explicit expectations are a check by themselves. Labels and bare queries are not."""
        return Result(
            name,
            findings=self.findings,
            notes=self.notes,
            error=self.error,
            exhibits=self.exhibits,
            category=Category.RECALL,
            is_compared=not self.unchecked,
        ).judge()

    def require_pass(self) -> None:
        """Raises AssertionError, with every finding."""
        if self.verdict is not Verdict.PASS:
            lines = [f"{f.kind}: {f.message}\n{f.detail or ''}".strip() for f in self.findings]
            lines += [f"Not checked: {gap}." for gap in self.gaps]
            lines = lines or ["Without a baseline, each query needs an expectation such as `top`."]
            raise AssertionError("\n".join([*lines, *self.notes]))


class Judge:
    def __init__(self, seen: Observation, names: Names, old: Snapshot | None) -> None:
        self._retriever, self._policy = seen.searcher.retriever, seen.searcher.policy
        self._seen, self._names, self._catalog = seen, names, seen.searcher.catalog
        self._old, self._now = (
            old,
            snapshot.take(seen, self._policy, self._retriever.embedder, names),
        )
        self._inquiry = Inquiry(seen, names)
        self._recorded = self._recorded_in(old) if old else {}
        self._pairs = {at: self._pair(at, rankings) for at, rankings in self._recorded.items()}
        self._misses: list[Shift] = []

    def _recorded_in(self, old: Snapshot) -> dict[int, list[Ranking]]:
        """By the query's position, under today's ids. A text may be asked with two values of k."""
        seen, found = self._seen, {}
        ids = {id_ for ranking in seen.passes[0].rankings for id_ in ranking.positions}
        recorded = old.rankings(ids.union(*(q.wanted for q in seen.queries)), self._catalog)
        for at, query in enumerate(seen.queries):
            if by_k := recorded.get(query.key):
                new = seen.rankings_of(at)
                old_ones = by_k.get(new[0].k) or by_k[max(by_k)]
                found[at] = [self._renamed(query, ranking, new) for ranking in old_ones]
        return found

    def _renamed(self, query: Query, old: Ranking, new: Sequence[Ranking]) -> Ranking:
        """A memory that has left this ranking may still be in the index, under a new id."""
        contents = [h.content for h in old.whole if h.content and h.id not in self._catalog.hits]
        elsewhere = filter(None, map(self._catalog.with_content, contents))
        today = distinct([*(hit for ranking in new for hit in ranking.whole), *elsewhere])
        return old.arranged(aligned(old.whole, today, query.labels))

    def _pair(self, at: int, old: list[Ranking]) -> Pair:
        query = self._seen.queries[at]
        pair = Pair.of(query, old, self._seen.rankings_of(at))
        return Pair(query, self._labelled(query, pair.old), self._labelled(query, pair.new))

    def _labelled(self, query: Query, rankings: Sequence[Ranking]) -> list[Ranking]:
        return [self._catalog.under(query.relevant or query.wanted, one) for one in rankings]

    def evaluation(self, filters: Sequence[FilterTest]) -> Evaluation:
        seen, names, pairs = self._seen, self._names, list(self._pairs.values())
        comparison = compare(pairs, self._policy, names, lambda i: bool(self._inquiry.absence(i)))
        unsteady, jitter = consistency.repeatability(seen, self._policy, names)
        unsteady = unsteady or consistency.flickering(seen, self._recorded, names)
        inverted = diagnosis.inverted(self._retriever, seen, self._policy)
        failures = [*self._unmet(filters), *unsteady, *self._own_text(), *_upside_down(inverted)]
        failures += consistency.garbled(seen, names)
        # What sums up many queries comes first.
        failures = sorted([*comparison.findings, *failures], key=lambda found: found.count == 1)
        causes = [d.finding() for d in self._diagnoses(comparison, inverted, bool(failures))]
        metrics = self._metrics()
        exhibits = exhibits_of(comparison, pairs, names, self._cause_of)
        if metrics and not comparison.changes:
            exhibits.insert(0, scores_table(metrics))
        unchecked = [
            q for at, q in enumerate(seen.queries) if q.needs_baseline and at not in self._pairs
        ]
        unknown, deleted = gaps.unknown_labels(seen, names)
        untested = [*unknown, *(test.gap for test in filters if test.gap)]
        untested = [*seen.gaps, *(list(gaps.emptiness(seen)) or untested)]
        blindness = self._blindness(metrics)
        could_fall = any(change.before for change in comparison.changes)
        is_vacuous = not (could_fall or failures or unchecked or untested)
        return Evaluation(
            [*failures[:_BEFORE_DIAGNOSES], *causes, *failures[_BEFORE_DIAGNOSES:]],
            self._now.model_dump_json(),
            metrics,
            exhibits,
            [
                *comparison.notes,
                *jitter,
                *seen.searcher.notes,
                *self._coverage(unchecked),
                *deleted,
            ],
            unchecked,
            blindness,
            [blindness] if blindness and is_vacuous else untested,
        )

    def _unmet(self, filters: Sequence[FilterTest]) -> list[Finding]:
        """A leak that a query's own hits show is not reported twice."""
        found = broken(self._seen, self._recorded, self._names)
        self._misses += [fault.shift for fault, _ in found if fault.shift]
        leaky = [fault.expected for fault, _ in found if fault.key == "filter"]
        direct = [test.fault for test in filters if test.fault and test.name not in leaky]
        return [*direct, *(finding for _, finding in found)]

    def _own_text(self) -> list[Finding]:
        lost = consistency.unreachable(self._seen)
        self._misses += lost
        total = len(self._seen.lookups)
        return [consistency.own_text_finding(lost, total, self._names)] if lost else []

    def _diagnoses(
        self, comparison: Comparison, inverted: Diagnosis | None, has_failed: bool
    ) -> list[Diagnosis]:
        if drift := diagnosis.drift(self._retriever, self._now, self._old, has_failed):
            drift = replace(drift, evidence=drift.evidence + self._effect(comparison))
        if has_failed and not inverted:
            inverted = diagnosis.reversed_scores(list(self._pairs.values()))
        general = filter(None, (drift, diagnosis.changed_metric(self._now, self._old), inverted))
        return [*general, *self._inquiry.diagnoses([*comparison.blamed, *self._misses])]

    def _effect(self, comparison: Comparison) -> str:
        if comparison.changes:
            return f". With it: {', '.join(map(str, comparison.changes[:2]))}"
        fallen = sum(any(s.fell for s in pair.shifts) for pair in self._pairs.values())
        asked = queries_counted(len(self._pairs))
        effect = f"a memory fell for {fallen} of {asked}" if fallen else "no memory fell"
        return f". With it, {effect}" if self._pairs else ""

    def _cause_of(self, shift: Shift) -> str:
        reason = self._inquiry.reason(shift)
        return reason[0].value if reason else ""

    def _metrics(self) -> Scores:
        seen = self._seen
        labelled = [
            (q, self._labelled(q, seen.rankings_of(at)))
            for at, q in enumerate(seen.queries)
            if q.relevant
        ]
        k = max((rankings[0].k for _, rankings in labelled), default=0)
        return mean(score_each(labelled, k)) if labelled else {}

    def _coverage(self, unchecked: Sequence[Query]) -> list[str]:
        notes = ["The index is empty."] * (self._seen.facts.size == 0)
        if unchecked and self._old:
            shown = listing([self._names.query(query) for query in unchecked], 3)
            notes.append(f"No baseline to judge {queries_counted(len(unchecked))} by: {shown}.")
        keys = {query.key for query in self._seen.queries}
        if gone := [q.name for q in (self._old.queries if self._old else ()) if q.key not in keys]:
            notes.append(f"In the baseline, and no longer asked: {listing(gone, 3)}.")
        return notes

    def _blindness(self, metrics: Scores) -> str | None:
        seen = self._seen
        if not any(query.needs_baseline for query in seen.queries):
            return None
        if not any(ranking.hits for ranking in seen.passes[0].rankings):
            return "no query returned anything. Check the index, the filters and the threshold"
        if metrics and not any(metrics.values()):
            return "no query returned a relevant memory. Check that the labels use the index's ids"
        return None


def _upside_down(inverted: Diagnosis | None) -> list[Finding]:
    message = "the nearest memory must score best, and it scores worst"
    failure = Finding(Kind.EXPECTATION, None, as_text({"scores": "follow rank"}), None, message)
    return [failure] if inverted else []
