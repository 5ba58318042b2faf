"""When each finding was first seen, and the last run that looked and did not have it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from sqlalchemy import Connection, bindparam, select

from dejaqa.changes import label
from dejaqa.compare.values import is_within
from dejaqa.findings import AGAINST, Finding, Kind, Result, RunInfo, Severity
from dejaqa.history.database import in_batches
from dejaqa.history.records import Address
from dejaqa.history.responses import request_ids
from dejaqa.history.runs import HIDING, IS_JUDGED, in_past_of, list_results, load_runs
from dejaqa.history.schema import baselines, requests, results, runs
from dejaqa.records import StoredResult

_LOOK_BACK = 50


def date_findings(
    connection: Connection, run: RunInfo, address: Address, found: Sequence[Result]
) -> None:
    """In place, before the results are stored."""
    if not (found := [result for result in found if result.findings]):
        return
    ids = request_ids(connection, address)
    past = (
        select(results.c.id)
        .join(runs)
        .outerjoin(baselines, baselines.c.id == results.c.baseline_id)
        .where(results.c.request_id == bindparam("request"), in_past_of(address.line), IS_JUDGED)
        # A pass says nothing where it was by another measure.
        .where((runs.c.kind == AGAINST) == (run.kind == AGAINST))
        .where(baselines.c.ended_as.is_distinct_from("undone"))
        .order_by(results.c.id.desc())
        .limit(_LOOK_BACK)
    )
    searches = [
        _Search(result, run, connection.scalars(past, {"request": ids.get(result.name)}).all())
        for result in found
    ]
    # Each round reads one earlier result of every request that still has an open finding.
    while searches := [search for search in searches if search.open and search.earlier]:
        due = {search.earlier.pop(): search for search in searches}
        for batch in in_batches(list(due)):
            for stored in list_results(connection, results.c.id.in_(batch)):
                due[stored.id].look_at(stored)


def error_dates(
    connection: Connection, run: RunInfo, line: str, result: Result
) -> tuple[RunInfo, RunInfo | None]:
    """Of a stored result that was not checked."""
    own = select(requests.c.id).filter_by(
        suite=run.suite, environment=run.environment, name=result.name
    )
    query = select(results.c.run_id, results.c.error, IS_JUDGED.label("is_judged")).where(
        results.c.request_id == own.scalar_subquery(), results.c.run_id < run.id, in_past_of(line)
    )
    rows = connection.execute(query.order_by(results.c.id.desc()).limit(_LOOK_BACK)).all()
    alike = [row.run_id for row in takewhile(lambda row: row.error == result.error, rows)]
    good = next((row.run_id for row in rows if row.is_judged), 0)
    found = load_runs(connection, [*alike[-1:], good])
    return found[alike[-1]] if alike else run, found.get(good)


def hides(result: Result, finding: Finding) -> bool:
    """Whether a result that lacks the finding could not have shown it."""
    return bool(result.error) or any(_covers(other, finding) for other in result.findings)


def _covers(other: Finding, finding: Finding) -> bool:
    if other.path is None:
        return other.kind in HIDING and finding.kind is not Kind.STATUS
    is_gone = other.kind in (Kind.REMOVED, Kind.TYPE) and not (other.cause and other.cause.move)
    return is_gone and is_within(finding.path or "", other.path)


class _Search:
    def __init__(self, result: Result, run: RunInfo, newest_first: Sequence[int]) -> None:
        result.findings = [
            replace(f, first_seen=run, last_good=None) for f in label(result).findings
        ]
        self.open = list(range(len(result.findings)))
        self.earlier = list(reversed(newest_first))
        self._findings, self._run = result.findings, run

    def look_at(self, stored: StoredResult) -> None:
        old = stored.result.findings
        same = {(f.change, f.kind, f.path): f for f in old}
        alike = {(f.kind, f.path, f.before): f for f in old}
        # Only these can hide another, and a result seldom has many.
        hiding = replace(
            stored.result, findings=[f for f in old if f.severity is not Severity.INFO]
        )
        still_open = []
        for at in self.open:
            new = self._findings[at]
            shown = same.get((new.change, new.kind, new.path))
            wrong = alike.get((new.kind, new.path, new.before))
            # A value that goes on drifting at one commit is one fault.
            is_same = wrong and (wrong.after == new.after or stored.run.commit == self._run.commit)
            if known := shown or (wrong if is_same else None):
                new = replace(new, first_seen=known.first_seen, last_good=known.last_good)
            elif wrong:
                new = replace(new, last_good=wrong.last_good)
            elif hides(hiding, new):
                still_open.append(at)
            elif new.severity is not Severity.INFO:
                new = replace(new, last_good=stored.run)
            self._findings[at] = new
        self.open = still_open
