"""Storing runs and their results, and reading them back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Row, func, select

from dejaqa.changes import label
from dejaqa.exhibits import Exhibit
from dejaqa.findings import (
    Category,
    Cause,
    Finding,
    Kind,
    Muted,
    Need,
    Result,
    RunInfo,
    Severity,
    Verdict,
    graded,
)
from dejaqa.history.database import in_batches
from dejaqa.history.inserting import insert_numbered
from dejaqa.history.records import Address
from dejaqa.history.responses import NewRow, requests_of
from dejaqa.history.schema import (
    DEFAULT_LINE,
    baselines,
    encoded,
    findings,
    requests,
    responses,
    results,
    runs,
)
from dejaqa.history.snapshots import SNAPSHOT
from dejaqa.operations import Miss
from dejaqa.records import StoredResult

# A response with one of these says nothing about the findings that it hid.
HIDING = (Kind.STATUS, Kind.ACCESS, Kind.MALFORMED, Kind.CONTENT_TYPE)
# It follows the commit of a dirty work tree. No service's `version` holds a space.
_DIRTY = " (dirty)"
IS_JUDGED = results.c.recorded | results.c.verdict.in_((Verdict.PASS, Verdict.REGRESSED))


@dataclass(frozen=True)
class _Details:
    """The fields of a Result that no query looks at. A response holds the last three, if any."""

    category: Category = Category.REQUEST
    exhibits: list[Exhibit] = field(default_factory=list)
    retries: int = 0
    variant: str | None = None
    source: str | None = None
    definition_changed: bool = False
    refusal: str | None = None
    levels: dict[Kind, Severity] = field(default_factory=dict)
    is_uncovered: bool = False
    request_body: str | None = None
    blocked_by: Need | None = None
    # Of its findings, in their order.
    causes: list[Cause | None] = field(default_factory=list)
    # The places, among its findings, of the removals that the spec had announced.
    deprecated: list[int] = field(default_factory=list)
    root_fields: dict[str, Miss | None] | None = None
    method: str = ""
    url: str = ""
    elapsed_ms: float | None = None


_DETAILS = TypeAdapter(_Details)


def start_run(connection: Connection, run: RunInfo) -> RunInfo:
    row: NewRow = {
        "kind": run.kind,
        "suite": run.suite,
        "environment": run.environment,
        "branch": run.branch,
        "started_at": run.started_at,
        "commit_id": run.commit and run.commit + _DIRTY * run.is_dirty,
        "ci_url": run.ci_url,
        "suite_file": run.suite_file,
        "base_url": run.base_url,
    }
    insert_numbered(connection, runs, [row])
    return replace(run, id=row["id"])


def result_rows(result: Result, extra: dict[str, Any]) -> tuple[NewRow, list[NewRow]]:
    """Its own and its findings', without their links. `extra` is kept among its details."""
    details = _Details(
        result.category,
        result.exhibits,
        result.retries,
        result.variant,
        result.source,
        result.definition_changed,
        result.refusal,
        result.levels,
        result.is_uncovered,
        result.request_body,
        result.blocked_by,
        [finding.cause for finding in result.findings],
        [at for at, finding in enumerate(result.findings) if finding.was_deprecated],
        result.root_fields,
        *(() if result.status else (result.method, result.url, result.elapsed_ms)),
    )
    row = {
        "verdict": result.verdict,
        "is_clean": result.is_judged and all(f.severity is Severity.INFO for f in result.findings),
        "recorded": result.recorded,
        "error": result.error,
        "muted": encoded([[muted.path, muted.reason] for muted in result.muted]),
        "notes": encoded(result.notes),
        "details": encoded(_DETAILS.dump_python(details, mode="json") | extra),
    }
    return row, list(map(_finding_row, result.findings))


def _finding_row(finding: Finding) -> NewRow:
    return {
        "kind": finding.kind,
        "path": finding.path,
        "before": finding.before,
        "after": finding.after,
        "message": finding.message,
        "count": finding.count,
        "detail": finding.detail,
        "known": finding.known,
        "memories": finding.memories or None,
        "first_run_id": finding.first_seen and finding.first_seen.id,
        "last_good_run_id": finding.last_good and finding.last_good.id,
    }


def _run_info(row: Row[Any]) -> RunInfo:
    return RunInfo(
        row.id,
        row.kind,
        row.suite,
        row.environment,
        row.branch,
        row.started_at,
        row.commit_id and row.commit_id.removesuffix(_DIRTY),
        row.ci_url,
        row.suite_file,
        row.base_url,
        (row.commit_id or "").endswith(_DIRTY),
    )


def load_runs(connection: Connection, ids: Iterable[int | None]) -> dict[int, RunInfo]:
    wanted = list({at for at in ids if at})
    return {
        row.id: _run_info(row)
        for batch in in_batches(wanted)
        for row in connection.execute(select(runs).where(runs.c.id.in_(batch)))
    }


def list_runs(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[tuple[RunInfo, dict[str, int]]]:
    """The newest first, each with how many results had each verdict."""
    query = select(runs).where(*conditions).order_by(runs.c.id.desc()).limit(limit)
    listed = [_run_info(row) for row in connection.execute(query)]
    tallies: dict[int, dict[str, int]] = {run.id: {} for run in listed}
    for batch in in_batches(list(tallies)):
        columns = results.c.run_id, results.c.verdict, results.c.recorded
        newest = select(func.max(results.c.id)).where(results.c.run_id.in_(batch))
        newest = newest.group_by(results.c.run_id, results.c.request_id).correlate(None)
        counts = select(*columns, func.count()).where(results.c.id.in_(newest)).group_by(*columns)
        for run_id, verdict, recorded, count in connection.execute(counts):
            tallies[run_id]["recorded" if recorded else verdict] = count
    return [(run, tallies[run.id]) for run in listed]


def _load_findings(connection: Connection, result_ids: Sequence[int]) -> dict[int, list[Finding]]:
    rows = [
        row
        for batch in in_batches(result_ids)
        for row in connection.execute(
            select(findings).where(findings.c.result_id.in_(batch)).order_by(findings.c.id)
        )
    ]
    dates = load_runs(
        connection, (at for row in rows for at in (row.first_run_id, row.last_good_run_id))
    )
    found: dict[int, list[Finding]] = {}
    for row in rows:
        found.setdefault(row.result_id, []).append(
            Finding(
                Kind(row.kind),
                row.path,
                row.before,
                row.after,
                row.message,
                row._mapping["count"],
                row.detail,
                dates.get(row.first_run_id),
                dates.get(row.last_good_run_id),
                row.known,
                tuple(row.memories or ()),
            )
        )
    return found


def list_results(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[StoredResult]:
    """The newest first. Conditions may name results, requests and runs."""
    sent = responses.c.method, responses.c.url, responses.c.status, responses.c.elapsed_ms
    query = (
        select(results, requests.c.name, baselines.c.version, *sent)
        .join(requests, requests.c.id == results.c.request_id)
        .join(runs, runs.c.id == results.c.run_id)
        .outerjoin(responses, responses.c.id == results.c.response_id)
        .outerjoin(baselines, baselines.c.id == results.c.baseline_id)
    )
    rows = connection.execute(
        query.where(*conditions).order_by(results.c.id.desc()).limit(limit)
    ).all()
    # A shard that was run again has replaced its results.
    newest = {(row.run_id, row.request_id): row.id for row in reversed(rows)}
    rows = [row for row in rows if newest[row.run_id, row.request_id] == row.id]
    found = _load_findings(connection, [row.id for row in rows])
    held_in = load_runs(connection, (row.run_id for row in rows))
    return [
        StoredResult(
            row.id,
            held_in[row.run_id],
            row.line,
            label(_result(row, found.get(row.id, []))),
            row.is_clean,
            row.response_id,
            row.baseline_id,
            row.compared_id,
        )
        for row in rows
    ]


def _result(row: Row[Any], found: list[Finding]) -> Result:
    details = {**vars(_DETAILS.validate_python(row.details or {}))}
    if causes := details.pop("causes"):
        found = [replace(f, cause=cause) for f, cause in zip(found, causes, strict=False)]
    if places := set(details.pop("deprecated")):
        found = [replace(f, was_deprecated=at in places) for at, f in enumerate(found)]
    if row.method and row.method != SNAPSHOT:
        details |= {key: row._mapping[key] for key in ("method", "url", "status", "elapsed_ms")}
    # A response may also fail its expectations with nothing to compare it with.
    had_basis = bool(row.baseline_id or row.compared_id or not row.response_id)
    return Result(
        row.name,
        Verdict(row.verdict),
        **details,
        findings=graded(found, details["levels"]),
        muted=[Muted(path, reason) for path, reason in row.muted],
        notes=row.notes,
        error=row.error,
        recorded=row.recorded,
        baseline_version=row.version,
        is_skipped=row.verdict == Verdict.SKIPPED,
        is_compared=row.verdict == Verdict.PASS or (row.verdict == Verdict.REGRESSED and had_basis),
    )


def in_past_of(line: str) -> ColumnElement[bool]:
    """A branch's own results, and before the first of them, the default branch's."""
    if line == DEFAULT_LINE:
        return results.c.line == line
    own = results.alias()
    has_forked = select(own.c.id).where(
        own.c.request_id == results.c.request_id, own.c.line == line, own.c.id < results.c.id
    )
    inherited = (results.c.line == DEFAULT_LINE) & ~has_forked.correlate(results).exists()
    return (results.c.line == line) | inherited


def last_result_ids(
    connection: Connection, address: Address, names: Collection[str]
) -> list[Row[Any]]:
    """A value that changes whenever one of these requests gets a result that this branch sees."""
    own = select(func.max(results.c.id)).where(results.c.request_id == requests.c.id)
    lasts = [own.filter_by(line=line).scalar_subquery() for line in (address.line, DEFAULT_LINE)]
    query = select(requests.c.id, *lasts).where(requests_of(address)).order_by(requests.c.id)
    return [
        row
        for batch in in_batches(list(names))
        for row in connection.execute(query.where(requests.c.name.in_(batch)))
    ]


def latest_results(
    connection: Connection,
    line: str,
    *of_requests: ColumnElement[bool],
    as_of_run: int | None = None,
) -> list[StoredResult]:
    """The last result on a branch of each request that the conditions select, oldest first."""
    own = results.alias()
    last = select(own.c.id).where(own.c.request_id == requests.c.id, own.c.line == line)
    if as_of_run is not None:
        last = last.where(own.c.run_id <= as_of_run)
    newest = last.order_by(own.c.id.desc()).limit(1).scalar_subquery()
    ids = select(newest).select_from(requests).where(*of_requests).correlate(None)
    return list_results(connection, results.c.id.in_(ids))[::-1]
