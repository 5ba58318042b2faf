"""From what a retriever answered to findings, exhibits and a snapshot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dejaqa.exhibits import Exhibit
from dejaqa.findings import Category, Finding, Kind, Result, Verdict
from dejaqa.recall import consistency, diagnosis, snapshot
from dejaqa.recall.comparison import Comparison, compare, queries_counted, score_each
from dejaqa.recall.diagnosis import Diagnosis
from dejaqa.recall.expectations import unmet
from dejaqa.recall.metrics import Scores, mean
from dejaqa.recall.misses import Inquiry
from dejaqa.recall.movement import Pair, Shift, as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.retrievers.base import Retriever
from dejaqa.recall.snapshot import Snapshot
from dejaqa.recall.tables import exhibits_of, scores_table
from dejaqa.suite.recall import Policy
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

    @property
    def verdict(self) -> Verdict:
        return self.as_result("").verdict

    def as_result(self, name: str) -> Result:
        """Explicit expectations are a check by themselves. Labels and bare queries are not."""
        return Result(
            name,
            findings=self.findings,
            notes=self.notes,
            exhibits=self.exhibits,
            category=Category.RECALL,
            is_compared=not self.unchecked,
        ).judge()

    def require_pass(self) -> None:
        """Raises AssertionError, with every finding."""
        if self.verdict is not Verdict.PASS:
            lines = [f"{f.kind}: {f.message}\n{f.detail or ''}".strip() for f in self.findings]
            lines = lines or ["Without a baseline, each query needs an expectation such as `top`."]
            raise AssertionError("\n".join([*lines, *self.notes]))


class Judge:
    def __init__(
        self,
        retriever: Retriever,
        seen: Observation,
        policy: Policy,
        names: Names,
        old: Snapshot | None,
    ) -> None:
        self._retriever, self._seen, self._policy, self._names = retriever, seen, policy, names
        self._old, self._now = old, snapshot.take(seen, policy, retriever.embedder, names)
        self._inquiry = Inquiry(retriever, seen, policy, names)
        self._pairs = self._paired(old) if old else {}
        self._misses: list[Shift] = []

    def _paired(self, old: Snapshot) -> dict[int, Pair]:
        """By the query's position. One text may be asked twice, with two values of k."""
        seen, pairs = self._seen, {}
        ids = {id_ for ranking in seen.passes[0].rankings for id_ in ranking.positions}
        recorded = old.rankings(ids.union(*(query.wanted for query in seen.queries)))
        for at, query in enumerate(seen.queries):
            if by_k := recorded.get(query.key):
                new = seen.rankings_of(at)
                pairs[at] = Pair.of(query, by_k.get(new[0].k) or by_k[max(by_k)], new)
        return pairs

    def evaluation(self) -> Evaluation:
        seen, names, pairs = self._seen, self._names, list(self._pairs.values())
        comparison = compare(pairs, self._policy, names, lambda i: bool(self._inquiry.absence(i)))
        unsteady, jitter = consistency.repeatability(seen, self._policy, names)
        inverted = diagnosis.inverted(self._retriever, seen, self._policy)
        failures = [*self._unmet(), *unsteady, *self._own_text(), *_upside_down(inverted)]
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
        return Evaluation(
            [*failures[:_BEFORE_DIAGNOSES], *causes, *failures[_BEFORE_DIAGNOSES:]],
            self._now.model_dump_json(),
            metrics,
            exhibits,
            [*comparison.notes, *jitter, *seen.notes, *self._coverage(unchecked)],
            unchecked,
            self._blindness(metrics),
        )

    def _unmet(self) -> list[Finding]:
        """Each expectation must hold in every pass, and is reported for the first that fails it."""
        findings: dict[tuple[int, str], Finding] = {}
        for at, query in enumerate(self._seen.queries):
            old = self._pairs[at].old[0] if at in self._pairs else None
            for one in self._seen.passes:
                for fault in unmet(query, one.rankings[at], old, self._names):
                    finding = fault.finding(query, one.rankings[at], self._names, one.how)
                    is_new = findings.setdefault((at, finding.before or ""), finding) is finding
                    self._misses += [fault.shift] if is_new and fault.shift else []
        return list(findings.values())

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
        labelled = [(q, seen.rankings_of(at)) for at, q in enumerate(seen.queries) if q.relevant]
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
