"""What must hold of any index: it repeats itself, and it finds what it holds."""

from __future__ import annotations

from statistics import fmean

from dejaqa.findings import Finding, Kind
from dejaqa.recall.comparison import queries_counted
from dejaqa.recall.movement import Shift, as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation, Pass
from dejaqa.recall.ranking import overlap
from dejaqa.suite.recall import Policy

_MOST_DETAILS = 5


def repeatability(
    seen: Observation, policy: Policy, names: Names
) -> tuple[list[Finding], list[str]]:
    """Findings for passes that differ too much, and notes on the jitter of the others."""
    findings: dict[str | None, Finding] = {}
    notes: dict[str | None, str] = {}
    first, *others = seen.passes
    for other in others:
        pairs = zip(first.rankings, other.rankings, strict=True)
        overlaps = [overlap(one.ids, two.ids) for one, two in pairs] or [1.0]
        changed = [at for at, value in enumerate(overlaps) if value < 1]
        message = (
            f"{other.how}, it ranks {len(changed)} of {queries_counted(len(overlaps))} differently "
            f"(rank-biased overlap {fmean(overlaps):.3f})"
        )
        least = 1 if policy.consistency == "exact" else policy.min_overlap
        if round(fmean(overlaps), 9) >= least:
            notes |= {other.how: f"Jitter: {message}."} if changed else {}
            continue
        detail = "\n".join(_difference(seen, other, at, names) for at in changed[:_MOST_DETAILS])
        before = as_text({"consistency": other.how})
        findings[other.how] = Finding(
            Kind.EXPECTATION, None, before, None, message, len(changed), detail
        )
    return list(findings.values()), list(notes.values())


def _difference(seen: Observation, other: Pass, at: int, names: Names) -> str:
    one, two = (", ".join(p.rankings[at].ids) or "nothing" for p in (seen.passes[0], other))
    return f"{names.query(seen.queries[at])}: {one} -> {two}"


def unreachable(seen: Observation) -> list[Shift]:
    """The memories that their own text does not find. Many copies of a text may crowd one out."""
    return [
        Shift(query, query.within[0], ranking)
        for query, ranking in seen.lookups
        if query.within[0] not in ranking.favouring(query.within).ids
        if len(ranking.hits) < ranking.k or any(hit.text != query.text for hit in ranking.hits)
    ]


def own_text_finding(lost: list[Shift], looked_up: int, names: Names) -> Finding:
    verb = "is not found by its" if len(lost) == 1 else "are not found by their"
    message = (
        f"{len(lost)} of {looked_up} memories {verb} own text: "
        f"{names.memories((shift.id for shift in lost), 3)}"
    )
    after = as_text([shift.id for shift in lost[:100]])
    return Finding(Kind.EXPECTATION, None, as_text({"own_text": True}), after, message, len(lost))
