"""Deleting old runs, and nothing that a verdict or the date of an open finding rests on."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, exists, func, select, union

from dejaqa.history.database import in_batches
from dejaqa.history.runs import HIDING, IS_JUDGED
from dejaqa.history.schema import (
    baseline_samples,
    baselines,
    bodies,
    findings,
    responses,
    results,
    runs,
    shape_fields,
    shapes,
    shards,
    threads,
)


@dataclass(frozen=True)
class Pruned:
    runs: int
    results: int
    responses: int


def _none(column: Any, other: Any) -> ColumnElement[bool]:
    return ~exists().where(column == other)


def _latest(*conditions: ColumnElement[bool]) -> Any:
    newest = select(func.max(results.c.id)).where(*conditions)
    return newest.group_by(results.c.request_id, results.c.line)


def _kept_runs(connection: Connection, before: datetime) -> set[int]:
    """A run stays whole or not at all, since what was left of a failed one could read as a pass."""
    is_hiding = exists().where(
        findings.c.result_id == results.c.id, findings.c.kind.in_(HIDING), findings.c.path.is_(None)
    )
    in_baseline = union(
        select(baseline_samples.c.response_id), select(baselines.c.source_response_id)
    )
    telling = (
        results.c.id.in_(_latest()),
        results.c.id.in_(_latest(IS_JUDGED)),
        results.c.id.in_(_latest(IS_JUDGED, ~is_hiding)),
        results.c.id.in_(_latest(results.c.is_clean)),
    )
    kept: set[int] = set()
    for query in (
        select(runs.c.id).where(runs.c.started_at >= before),
        select(threads.c.run_id),
        _present(responses.c.run_id).where(responses.c.id.in_(in_baseline)),
        *(select(results.c.run_id).where(which) for which in telling),
    ):
        kept.update(connection.scalars(query.distinct()))
    added = kept
    while added := _dating(connection, added) - kept:
        kept = kept | added
    return kept


def _dating(connection: Connection, run_ids: set[int]) -> set[int]:
    """The runs in which these runs' findings were first seen, and last absent."""
    dates = select(findings.c.first_run_id, findings.c.last_good_run_id).join(results).distinct()
    return {
        at
        for batch in in_batches(list(run_ids))
        for row in connection.execute(dates.where(results.c.run_id.in_(batch)))
        for at in filter(None, row)
    }


def prune(connection: Connection, before: datetime) -> Pruned:
    doomed = sorted(set(connection.scalars(select(runs.c.id))) - _kept_runs(connection, before))

    def delete(table: Table, *conditions: ColumnElement[bool]) -> int:
        return connection.execute(table.delete().where(*conditions)).rowcount

    lost_results = 0
    for batch in in_batches(doomed):
        own = select(results.c.id).where(results.c.run_id.in_(batch))
        delete(findings, findings.c.result_id.in_(own))
        lost_results += delete(results, results.c.run_id.in_(batch))
    lost_responses = delete(
        responses,
        responses.c.run_id.is_(None),
        _none(baseline_samples.c.response_id, responses.c.id),
        responses.c.id.not_in(_present(results.c.compared_id)),
    )
    for batch in in_batches(doomed):
        lost_responses += delete(responses, responses.c.run_id.in_(batch))
        delete(shards, shards.c.run_id.in_(batch))
        delete(runs, runs.c.id.in_(batch))
    drop_unused(connection)
    return Pruned(len(doomed), lost_results, lost_responses)


def drop_unused(connection: Connection) -> None:
    """The shapes and bodies that no response has."""
    unseen = select(shapes.c.id).where(_none(responses.c.shape_id, shapes.c.id))
    connection.execute(shape_fields.delete().where(shape_fields.c.shape_id.in_(unseen)))
    connection.execute(shapes.delete().where(shapes.c.id.in_(unseen)))
    # A shape's example may be a body that is about to go.
    newest = select(responses.c.body_hash).where(responses.c.shape_id == shapes.c.id)
    example = newest.order_by(responses.c.id.desc()).limit(1).scalar_subquery()
    connection.execute(shapes.update().values(body_hash=example))
    connection.execute(bodies.delete().where(_none(responses.c.body_hash, bodies.c.hash)))


def _present(column: Any) -> Any:
    return select(column).where(column.is_not(None))
