"""What a suite holds: its requests, their coverage, its known bugs, and what is muted."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from dejaqa.api.redaction import Redactor
from dejaqa.changes import group_changes
from dejaqa.compare.names import word_features
from dejaqa.errors import CallError
from dejaqa.operations import Visits
from dejaqa.reports import coverage
from dejaqa.reports.changes import change_line
from dejaqa.suite.model import Suite
from dejaqa.suite.settings import Known
from dejaqa.wording import count, listing
from dejaqa_tools.change_facts import change_fact, more_on, names_field, untold
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence, Row
from dejaqa_tools.facts import Claim, Fact
from dejaqa_tools.muting import muted_facts
from dejaqa_tools.query import Query
from dejaqa_tools.timeline import never_sent, places_of
from dejaqa_tools.window import Window

_MORE = "The evidence has the paths of the first requests only. Name one, or another page."
METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE"}
_SPECS = ("openapi.json", "openapi.yaml", "openapi.yml", "swagger.json", "swagger.yaml")


def suite(
    ctx: ToolContext,
    show: Literal["requests", "coverage", "known", "muted"] = "requests",
    about: Annotated[str | None, Field(description="A request, a field, or an operation")] = None,
    environment: str | None = None,
    page: int = 1,
) -> Evidence:
    """The suite's requests, the spec's uncovered operations, known bugs, or muted fields."""
    shown = {"requests": _requests, "coverage": _coverage, "known": _known, "muted": _muted}[show]
    if show == "requests" and about:
        about = None if about in ctx.suites() else ctx.find(about, ctx.environment(None)).name
    is_request = show != "coverage" and about in ctx.catalog().requests
    request, field = (about, None) if is_request else (None, about)
    return shown(Query(ctx, Window(ctx), request, field, environment=environment, page=page))


def _requests(query: Query) -> Evidence:
    catalog, head, facts = query.ctx.catalog(), list[Fact | str](), list[Fact]()
    for name, found in catalog.suites.items():
        stored = [s.name or "" for s in query.ctx.subjects() if s.suite == name]
        names = [*dict.fromkeys([item.name for item in found.items()] if found else stored)]
        text = f"Suite {name} has {count(len(names), 'request')}: {listing(names, 40)}."
        head += [Fact(text=text, requests=names, counts={"total": len(names)})] * (
            not query.request
        )
        for request in found.requests if found else ():
            sent = f"{request.method} {Redactor().text(request.address.partition('?')[0])}"
            about = {"requests": [request.name], "values": [sent], "claims": {Claim.COVERED: True}}
            text = f"{request.name} is {sent}{', and is skipped' * bool(request.skip)}."
            facts += [Fact(text=text, **about)] * (query.request in (None, request.name))
    if not catalog.requests:
        return Evidence.of(["Nothing is recorded yet. Start with `dejaqa record SUITE`."])
    if places := catalog.environments * (not query.request):
        head.append(Fact(text=f"Environments: {listing(places, 12)}.", values=places))
    rows = [[fact] for fact in (facts if query.request else untold(facts))]
    evidence = Evidence.listed(head, rows, list, query.page)
    return evidence.model_copy(update={} if query.request else {"cut": evidence.cut and _MORE})


def _coverage(query: Query) -> Evidence:
    """A suite that names no spec is held against one that lies beside it."""
    ctx, own = query.ctx, query.ctx.suite()
    beside = (file for name in _SPECS if not own.spec and (file := own.folder / name).exists())
    environment = ctx.environment(query.environment)
    workspace = ctx.caller(own, environment)
    stale = ""
    try:
        reach = workspace.coverage(own, next(beside, None)).reach
    except CallError as error:
        if not (reach := workspace.status({own.name: own}, environment).reach):
            raise
        stale = f"This goes by the spec that the last run read, since {error}"
    assert reach
    counts = {"operation": reach.reached, "total": reach.total}
    share = [str(100 * reach.reached / reach.total)]
    head = [
        Fact(
            text=coverage.sentence(reach), claims={Claim.COVERED: True}, counts=counts, values=share
        )
    ]

    def row(visits: Visits) -> Row:
        label, reason, *_ = coverage.row(visits)
        state = (
            f"is not covered: {reason}"
            if visits.miss
            else f"is covered, by {listing(visits.requests, 3)}"
        )
        claims = {Claim.COVERED: not visits.miss}
        return [
            Fact(text=f"{label} {state}.", claims=claims, requests=visits.requests, values=[label])
        ]

    missed = coverage.misses(reach)
    shown = _alike(query.field, reach.operations) if query.field else missed
    is_found = bool(query.field and shown)
    if query.field and not shown:
        shown = missed
        head.insert(
            0, Fact(text=f'The spec has no operation like "{query.field}".', values=[query.field])
        )
    text = f"Not covered: {listing([visits.operation.label for visits in missed], 30) or 'none'}."
    rest = [
        Fact(
            text=text,
            claims={Claim.COVERED: not missed},
            counts=counts | {"operation": len(missed)},
            values=[text],
        )
    ]
    evidence = Evidence.listed(
        head * (not is_found), shown, row, query.page, facts=rest * (not is_found)
    )
    evidence.facts += head if is_found else [row(v)[0] for v in reach.operations[:40] if not v.miss]
    if stale:
        evidence.also_cut(stale)
    return evidence


def _alike(about: str, operations: list[Visits]) -> list[Visits]:
    """Those that share most of its words. Where it names a method, only those with that."""
    methods = {word.upper() for word in about.split()} & METHODS
    wanted = word_features(about) - word_features(" ".join(methods))
    fits = [
        (len(wanted & word_features(visits.operation.path)), visits)
        for visits in operations
        if not methods or visits.operation.method in methods
    ]
    best = max((fit for fit, _ in fits), default=0)
    return [visits for fit, visits in fits if fit == best and (best or not wanted)]


def _known(query: Query) -> Evidence:
    ctx, today = query.ctx, query.ctx.workspace.history.today
    latest = [stored for name in query.places for stored in ctx.current(name)]

    def row(entry: tuple[Suite, str | None, Known]) -> Row:
        own, name, bug = entry
        hit = [
            s
            for s in latest
            if s.run.suite == own.name
            and name in (None, s.result.name)
            and any(map(bug.covers, s.result.findings))
        ]
        changes = [
            c for c in group_changes([s.result for s in hit]) if any(map(bug.covers, c.findings))
        ]
        term = f"known until {bug.until}" if today <= bug.until else f"expired on {bug.until}"
        what = " ".join(filter(None, [name, bug.change, bug.path, bug.kind]))
        fact = (
            change_fact(changes[0], hit[0].run)
            if changes
            else Fact(text="", requests=[*filter(None, [name])], paths=[*filter(None, [bug.path])])
        )
        text = f"{bug.ticket}, {term}, " + (
            f"still shows: {change_line(changes[0])}." if changes else f"no longer shows: {what}."
        )
        claims = {Claim.KNOWN: today <= bug.until, Claim.FIXED: not changes}
        return [more_on(fact, text, claims, values=[*fact.values, bug.ticket, str(bug.until)])]

    entries = [
        (own, name, bug)
        for own in filter(None, ctx.suites().values())
        for name, bugs in [(None, own.known), *((r.name, r.known) for r in own.requests)]
        for bug in bugs
        if query.request is None or name in (None, query.request)
    ]
    rows = [one for one in map(row, entries) if _is_about(one[0], query.field)]
    if not rows:
        about = "".join(f" for {name}" for name in (query.request, query.field) if name)
        text = f"No bug is marked as known{about}: the suite lists none{' there' * bool(about)}."
        return query.nothing(text, {Claim.KNOWN: False})
    return Evidence.listed([f"{count(len(rows), 'known bug')}:"], rows, list, query.page)


def _is_about(bug: Fact, name: str | None) -> bool:
    """By its field, its ticket or its change."""
    if not name or name in (bug.change, *bug.values):
        return True
    return any(names_field(path, name) for path in bug.paths)


def _muted(query: Query) -> Evidence:
    ctx, field = query.ctx, query.field
    subjects = query.subjects
    if field and not (subjects := [*dict.fromkeys(s for s, _ in places_of(query, field))]):
        return never_sent(query, field)
    if not (facts := muted_facts(ctx, subjects, field)):
        text = f"No change{query.label_of_changes} has been muted since its baseline was recorded."
        return query.nothing(text, {Claim.MUTED: False})
    note = (
        "Noise mutes only a value: the field must keep its presence, type and format. "
        "An `exact` rule unmutes it."
    )
    rows = [[fact] for fact in facts]
    return Evidence.listed([], rows, list, query.page, [note], environment=query.environment)
