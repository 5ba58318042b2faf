"""Who accepted what, when and why."""

from __future__ import annotations

from dataclasses import replace

from dejaqa.compare.causes import last_step
from dejaqa.compare.values import brief
from dejaqa.findings import Kind
from dejaqa.records import Version
from dejaqa.reports.wording import place, when
from dejaqa.summary import AcceptedChange
from dejaqa.wording import count, listing
from dejaqa_tools.change_facts import decided, more_on, named, names_field
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence
from dejaqa_tools.facts import Claim, Fact, Point
from dejaqa_tools.past import Past
from dejaqa_tools.query import Query

_OF_KIND = {Kind.REMOVED: Claim.REMOVED, Kind.ADDED: Claim.ADDED}


def accepts(query: Query) -> Evidence:
    """One accept of several requests is one row. What is still open is told above them."""
    ctx, period, suites = query.ctx, query.window.period, query.ctx.suites()
    subject = replace(query.subject, environment=query.environment and query.places[0])
    groups: dict[object, list[Version]] = {}
    for v in ctx.workspace.history.versions(subject):
        is_about = (not query.field or taken_in(v, query.field)) and query.is_by(v.author)
        is_there = v.suite in suites and query.branch in (None, v.line or ctx.workspace.branch)
        if (
            v.action != "record"
            and is_about
            and is_there
            and period.start <= v.created_at < period.end
        ):
            key = v.environment, v.author, v.reason, v.ended_as, when(v.created_at, ctx.now)
            groups.setdefault(key, []).insert(0, v)
    past = Past(replace(query, state="open", kind="failing"))
    waiting = past.find() if (query.field or query.request) and not query.author else []
    head = [more_on(fact, f"Not accepted: {fact.text}") for fact, *_ in map(past.row, waiting[:3])]
    head += [Fact(text=f"Nor are {len(waiting) - 3} more.")] * bool(waiting[3:])
    if not groups:
        none = query.nothing(f"Nothing has been accepted{query.label}.", {Claim.ACCEPTED: False})
        return Evidence.listed([none.text, *head], [], list, facts=none.facts, status="empty")
    if (number := len(groups)) > 1:
        text, counts = (
            f"{count(number, 'accept')}{query.label}:",
            {"time": number, "change": number},
        )
        head.append(Fact(text=text, claims={Claim.ACCEPTED: True}, counts=counts))
    rows = [*groups.values()]
    evidence = Evidence.listed(
        head, rows, lambda own: [accept_fact(ctx, own, query.field)], query.page
    )
    if not (query.field or query.request or query.author or query.branch or query.window.label):
        taken = {version.name for own in rows for version in own}
        others = [name for name in ctx.catalog().requests if name not in taken]
        text = f"Nothing else has been accepted{query.label}."
        claims, where = {Claim.ACCEPTED: False}, subject.environment
        evidence.facts.append(Fact(text=text, claims=claims, environment=where, requests=others))
    evidence.environment = rows[0][0].environment
    return evidence


def taken_in(version: Version, field: str | None) -> list[AcceptedChange]:
    return [c for c in version.summary.changes if not field or names_field(c.path or "", field)]


def accept_fact(ctx: ToolContext, versions: list[Version], field: str | None = None) -> Fact:
    first, names = versions[0], [version.name for version in versions]
    taken = [change for version in versions for change in taken_in(version, field)]
    # A field that changed alike in a list and in a record is told once, in the fewest words.
    longest_first = sorted(taken, key=lambda change: -len(str(change)))
    distinct = {(last_step(c.path or ""), c.kind): c for c in longest_first}.values()
    what = listing([brief(str(change).rstrip(":"), 70) for change in distinct], 4) or first.summary
    claims = {_OF_KIND[change.kind]: True for change in taken if change.kind in _OF_KIND}
    return Fact(
        text=f"{named(names)}{place(first.environment)}: {what}. {decided(ctx, first)}",
        claims=claims | {Claim.ACCEPTED: first.ended_as != "undone", Claim.CHANGED: True},
        environment=first.environment,
        requests=names,
        paths=[*dict.fromkeys(change.path for change in taken if change.path)],
        people=[first.author],
        point=Point(at=first.created_at),
        values=[first.reason or "", *map(str, taken)],
    )
