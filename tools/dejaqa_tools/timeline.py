"""The life of a field or a header: where it is sent, what it held, and when that changed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain, pairwise

from dejaqa.compare.formats import REDACTED
from dejaqa.compare.headers.paths import header_at, header_path
from dejaqa.compare.names import bare
from dejaqa.compare.values import brief
from dejaqa.errors import did_you_mean
from dejaqa.records import PastChange, Reading, Subject
from dejaqa.reports.wording import run_label
from dejaqa.wording import count, listing
from dejaqa_tools.change_facts import (
    has_field,
    more_on,
    named,
    paths_of,
    untold,
    value_claims,
    where_of,
)
from dejaqa_tools.evidence import Evidence, Row
from dejaqa_tools.facts import Claim, Fact, Point
from dejaqa_tools.muting import muted_facts
from dejaqa_tools.past import Past
from dejaqa_tools.query import Query
from dejaqa_tools.window import Window

_RUNS = 200
_MOST_PLACES = 60
_MOST_STEPS = 6
_MOST_BRANCHES = 10
_MOST_ON_A_BRANCH = 2


@dataclass
class _Series:
    """Requests that held the same values in the same runs are one."""

    path: str
    names: list[str]
    readings: list[Reading]
    is_whole: bool


def places_of(query: Query, field: str) -> list[tuple[Subject, str]]:
    """Each request that ever sent the field or the header, with its path there."""
    ctx, catalog, found = query.ctx, query.ctx.catalog(), []
    for name in query.places:
        subject = replace(query.subject, environment=name)
        lives = [] if header_at(field) else ctx.at(name).history.field_lives(field, subject)
        # Where a rename changed only the case, each spelling has a life of its own.
        lives = [x for x in lives if field in x.path or field not in catalog.fields]
        found += [
            (Subject(x.suite, name, x.name), x.path) for x in lives if x.suite in catalog.suites
        ]
    wanted = bare(header_at(field) or field)
    if found or not (header := next((h for h in catalog.headers if bare(h) == wanted), None)):
        return found
    return [(subject, header_path(header)) for subject in query.subjects]


def never_sent(query: Query, field: str) -> Evidence:
    others = [name for name in query.ctx.catalog().fields if name != field]
    where = replace(query, field=None).label
    noun = "header" if header_at(field) else "field or header" if "-" in field else "field"
    name = header_at(field) or field
    text = f'No stored response{where} has a {noun} "{name}", so I have no record of it.'
    elsewhere = places_of(replace(query, request=None), field) if query.request else []
    names = [*dict.fromkeys(subject.name or "" for subject, _ in elsewhere)]
    text += f" It is sent by {listing(names, 8)}." if names else did_you_mean(field, others)
    return query.nothing(text, {Claim.SENT: False, Claim.CHANGED: False})


def timeline(query: Query, field: str) -> Evidence:
    ctx = query.ctx
    query = replace(query, ctx=ctx.on(query.branch))
    places = places_of(query, field)
    found = _series(query, places[:_MOST_PLACES])
    elsewhere = [] if query.branch or (found and found[0].readings[1:]) else _on_branches(query)
    if not found:
        lead = f"Only other branches have a record of {field}:"
        return Evidence.listed([lead], elsewhere, list) if elsewhere else never_sent(query, field)
    past = Past(replace(query, branch=None, author=None, window=Window(ctx)))
    changes, rows, told = past.find(), list[Row](), set[str]()
    opening: Row = []
    for series in found:
        state, *steps = _rows(query, series, past, changes)
        environment = series.readings[0].run.environment
        if series is found[0]:
            opening, rows = state, steps
        else:
            is_new = environment not in told or not found[0].readings[1:]
            rows.append([*(state if is_new else untold(state)), *untold(chain(*steps))])
        told.add(environment)
    names = [*dict.fromkeys(name for series in found for name in series.names)]
    text = f"{count(len(names), 'request')} sent {field}: {listing(names, 20)}."
    head = Fact(text=text, claims={Claim.SENT: True}, requests=names, paths=[field])
    muted = muted_facts(query.ctx, [subject for subject, _ in places[:_MOST_PLACES]], field)
    evidence = Evidence.listed(
        [*[head] * (names != found[0].names), *opening, *muted[:1]],
        rows + elsewhere,
        list,
        query.page,
    )
    if len(places) > _MOST_PLACES:
        evidence.also_cut(f"Only {_MOST_PLACES} of {len(places)} places were read. Name a request.")
    evidence.requests, evidence.paths = found[0].names, [found[0].path]
    evidence.changes = [*{one.change.id: 0 for one in changes if past.state(one) == "open"}]
    evidence.environment = found[0].readings[0].run.environment
    return evidence


def _on_branches(query: Query) -> list[Row]:
    """What became of the field on the branches that ran last."""
    rows: list[Row] = []
    for branch in query.ctx.catalog().branches[1:_MOST_BRANCHES]:
        past = Past(replace(query, branch=branch))
        found = past.find()
        rows += map(past.row, found[:_MOST_ON_A_BRANCH])
        if left := found[_MOST_ON_A_BRANCH:]:
            text = f"And {len(left)} more on the branch {branch}. Name it to see them."
            rows.append([Fact(text=text, branch=branch)])
    return rows


def _series(query: Query, places: list[tuple[Subject, str]]) -> list[_Series]:
    """Those that changed most come first, and a field of its own before one in a list."""
    history, found = query.ctx.workspace.history, dict[object, _Series]()
    for subject, path in places:
        results = history.own_results(subject, _RUNS)
        readings = history.value_series(results, path)
        is_whole = len(results) < _RUNS
        if not (is_whole or header_at(path) or any(r.values for r in readings)):
            # It went before the runs that are read, and only when is still known.
            (life,) = history.field_lives(path, subject)
            readings = [Reading(["there"] * s.present, s.first, s.last) for s in life.spells]
        if any(reading.values for reading in readings):
            key = path, *((r.run.id, *r.values) for r in readings)
            found.setdefault(key, _Series(path, [], readings, is_whole)).names.append(
                subject.name or ""
            )
    return sorted(found.values(), key=lambda series: (-len(series.readings), "[*]" in series.path))


def _held(reading: Reading, other: Reading | None = None) -> str | None:
    """Of a list, only the members that the other reading lacks."""
    own = [value for value in reading.values if not (other and value in other.values)]
    return ", ".join(own or reading.values) or None


def _rows(query: Query, series: _Series, past: Past, changes: list[PastChange]) -> list[Row]:
    """How it stands, and then each step, the latest first."""
    now = series.readings[-1]
    about = Fact(
        text="",
        environment=now.run.environment,
        branch=now.last.branch,
        requests=series.names,
        paths=[series.path],
    )
    steps = [(old, new) for old, new in pairwise(series.readings) if query.window.holds(new.run)]
    rows = []
    for old, new in steps[::-1][:_MOST_STEPS]:
        ends = {Claim.FIRST: old is series.readings[0], Claim.LATEST: new is now}
        own = more_on(about, "", ends, is_past=new is not now)
        rows.append(_step(query, own, old, new, past, changes))
    if left := steps[:-_MOST_STEPS]:
        text = f"Left out: {count(len(left), 'earlier change')}. Name a time to see them."
        rows.append([more_on(about, text)])
    return [[_state(query, about, series, len(steps)), *untold(_span(query, about, series))], *rows]


def _state(query: Query, about: Fact, series: _Series, steps: int) -> Fact:
    """At the end of the window."""
    by_then, now = replace(query.window, since=None), series.readings[-1]
    then = next((r for r in reversed(series.readings) if by_then.holds(r.run)), now)
    value, is_past = _held(then), then is not now
    span = f" in its last {_RUNS} runs" * (not series.is_whole) + query.window.label
    calm = f"did not change{span}" if span else "never changed"
    if value and REDACTED.search(value):
        calm = "a change of the secret would not show"
    times = {0: f", and {calm}", 1: ""}.get(steps, f", and changed {steps} times{span}")
    text = (
        f"{series.path} in {named(series.names)}{where_of(query.ctx, now.last)} "
        f"{'was' if is_past else 'is'} {brief(value or 'gone', 80)} "
        f"as of run {then.last.id}{times}."
    )
    claims = {Claim.REMOVED: not value, Claim.SENT: bool(value), Claim.CHANGED: bool(steps)}
    claims[Claim.FIRST] = then is series.readings[0]
    counts, point = {"time": steps, "change": steps}, Point.of(then.last, value)
    return more_on(
        about,
        text,
        claims,
        point=point,
        counts=counts,
        is_past=is_past,
        is_state=True,
        values=[span],
    )


def _span(query: Query, about: Fact, series: _Series) -> list[Fact]:
    """What it held at first, and how far it has come since."""
    first, now = series.readings[0], series.readings[-1]
    old, new = _held(first, now), _held(now, first)
    start, end = Point.of(first.run, old), Point.of(now.run, new)
    was = f"At first it was {brief(old or 'absent', 80)}, {run_label(first.run, query.ctx.now)}."
    went = f"In all it went from {brief(old or 'absent', 80)} to {brief(new or 'absent', 80)}."
    overall = value_claims(old, new) | {Claim.LATEST: False}
    # "It rose twice" holds only if each step went that way.
    steps = [value_claims(_held(a, b), _held(b, a)) for a, b in pairwise(series.readings)]
    is_one_way = all(step.get(Claim.ROSE) == overall.get(Claim.ROSE) for step in steps)
    counts = {"time": len(steps)} if is_one_way else {}
    at_first = {Claim.SENT: bool(old), Claim.LATEST: False}
    return [
        more_on(about, was, at_first, point=start, is_past=True),
        more_on(about, went, overall, point=end, before=start, counts=counts),
    ][: min(len(steps), 1 + (old != new))]


def _step(
    query: Query,
    about: Fact,
    old: Reading,
    new: Reading,
    past: Past,
    changes: list[PastChange],
) -> Row:
    before, after, now = _held(old, new), _held(new, old), query.ctx.now
    same = (c for c in changes if c.first.run == new.run and has_field(c.change, about.paths[0]))
    change = next((c for c in same if {r.name for r in c.change.results} & {*about.requests}), None)
    seen = run_label(new.run, now)
    if change and change.change.lead and before and brief(before, 80) == brief(after or "", 80):
        text = f"It changed {seen}: {brief(change.change.lead.message, 300)}."
    elif before and after:
        text = f"It went from {brief(before, 80)} to {brief(after, 80)} {seen}."
    elif change and change.change.move:
        text = f"{' was renamed to '.join(paths_of(change.change)[:2])} {seen}."
    elif before:
        text = f"It disappeared {seen}. It held {brief(before, 80)}."
    else:
        text = f"It appeared {seen}."
    claims = value_claims(before, after) | {Claim.SENT: bool(after)}
    point, earlier = Point.of(new.run, after), Point.of(old.last, before)
    fact = more_on(about, text, claims, point=point, before=earlier)
    still = "The old value was last seen" if before else "It was still absent"
    said = f"{still} {run_label(old.last, now)}."
    held = {Claim.SENT: bool(before), Claim.REMOVED: False}
    last = more_on(about, said, held, point=Point.of(old.last, before), is_past=True, is_told=False)
    return [*(past.row(change, fact) if change else [fact]), last]
