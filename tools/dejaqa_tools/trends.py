"""What many runs show: what is flaky, and what got slower."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from dejaqa.queries.trends import Pace, Stability, pace, stability
from dejaqa.records import StoredResult, Subject
from dejaqa.reports.wording import place, run_label
from dejaqa.wording import count, listing
from dejaqa_tools.change_facts import blame, more_on
from dejaqa_tools.evidence import Evidence, Row
from dejaqa_tools.facts import Claim, Fact, Point
from dejaqa_tools.past import Past
from dejaqa_tools.query import Query

_FEWEST_CHECKS = 3


def _series(query: Query, since: datetime | None) -> dict[Subject, list[StoredResult]]:
    ctx, period = query.ctx.on(query.branch), query.window.period
    return {
        s: ctx.workspace.history.own_results(s, since=since, until=period.end)
        for s in query.subjects
    }


def _about(subject: Subject, text: str, claims: dict[Claim, bool], **fields: object) -> Fact:
    fact = Fact(text="", environment=subject.environment, requests=[subject.name or ""])
    return more_on(
        fact, f"{subject.name}{place(subject.environment or '')} {text}", claims, **fields
    )


def flaky(query: Query) -> Evidence:
    series = _series(query, query.window.period.start)
    found = {subject: stability(results) for subject, results in series.items()}
    most = max((record.runs for record in found.values()), default=0)
    shown = [s for s, record in found.items() if record.is_flaky]
    if most < _FEWEST_CHECKS and not shown:
        return query.nothing(f"There are too few checks{query.label} to tell: {most}.", {})

    def row(subject: Subject) -> Row:
        record: Stability = found[subject]
        text = (
            f"is {'flaky' if record.is_flaky else 'not flaky'}: it failed {record.failures} of its "
            f"last {count(record.runs, 'check')}, and recovered by itself "
            f"{count(record.recoveries, 'time')}."
        )
        claims = {
            Claim.FLAKY: record.is_flaky,
            Claim.BROKE: bool(record.failures),
            Claim.FIXED: bool(record.recoveries),
        }
        figures = [str(n) for n in (record.failures, record.runs, record.recoveries)]
        return [_about(subject, text, claims, values=figures)]

    steady = [
        Fact(
            text=f"Not flaky{place(name)}: {listing(names, 30)}.",
            claims={Claim.FLAKY: False},
            environment=name,
            requests=names,
        )
        for name in query.places
        if (names := [s.name or "" for s in found if s.environment == name and s not in shown])
    ]
    shown = shown or [*found][:1] * bool(query.request)
    head = [f"No request is flaky{query.label}, over up to {count(most, 'check')} each."] * (
        not shown
    )
    return Evidence.listed(
        head, shown, row, query.page, facts=steady, environment=query.environment
    )


def speed(query: Query) -> Evidence:
    paces = {
        subject: found
        for subject, results in _series(query, None).items()
        if (found := pace(results, query.window.period.start))
    }
    if not paces:
        return query.nothing(f"There are too few runs{query.label} to tell.", {})
    ranked = sorted(
        paces, key=lambda subject: (not paces[subject].is_slower, -paces[subject].recent)
    )
    slowest = max(paces, key=lambda subject: paces[subject].recent)

    def row(subject: Subject) -> Row:
        found: Pace = paces[subject]
        trend = (
            "got slower"
            if found.is_slower
            else "got faster"
            if found.is_faster
            else "is as fast as before"
        )
        text = (
            f"{trend}: a median of {found.recent:.0f} ms over the last "
            f"{count(found.recent_runs, 'run')}, against {found.earlier:.0f} ms over the "
            f"{found.earlier_runs} before."
        )
        if found.last_is_slow and not found.is_slower:
            text += f" Only the last run was slow, at {found.last:.0f} ms."
        claims = dict.fromkeys((Claim.SLOWER, Claim.ROSE), found.is_slower)
        claims |= dict.fromkeys((Claim.FASTER, Claim.FELL), found.is_faster)
        claims |= {Claim.MOST: subject == slowest, Claim.CHANGED: trend.startswith("got")}
        times = {
            "point": Point(value=f"{found.recent:.0f}"),
            "before": Point(value=f"{found.earlier:.0f}"),
        }
        figures = [f"{n:.0f}" for n in (found.recent_runs, found.earlier_runs, found.last)]
        fact = _about(subject, text, claims, values=figures, **times)
        return [fact, *(_onset(query, subject, fact) if found.is_slower else [])]

    told = [s for s in ranked if query.request or paces[s].is_slower]
    head = [f"Nothing got slower{query.label}."] * (not told)
    head += [f"The slowest is {slowest.name}, at {paces[slowest].recent:.0f} ms."] * (
        not query.request
    )
    rest = [fact for subject in ranked[len(told) : len(told) + 30] for fact in row(subject)]
    evidence = Evidence.listed(head, told, row, query.page, environment=ranked[0].environment)
    evidence.facts += rest
    return evidence


def _onset(query: Query, subject: Subject, fact: Fact) -> Row:
    name = f"{subject.suite}/{subject.name}"
    past = Past(replace(query, request=name, environment=subject.environment, kind="slow"))
    for one in past.find()[:1]:
        change, run = past.traced(one).change, one.first.run
        point, before = (
            Point.of(run, fact.point.value),
            Point.of(change.last_good, fact.before.value),
        )
        text = f"First seen {run_label(run, query.ctx.now)}."
        since = more_on(fact, text, point=point, before=before)
        return [since, *blame(query.ctx, since, change)]
    return []
