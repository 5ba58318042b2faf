"""Deleting old runs, and nothing that a verdict or the date of an open finding rests on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, Text, cast, exists, func, select, union

from dejaqa.history.database import in_batches
from dejaqa.history.erasing import Eraser
from dejaqa.history.runs import HIDING, IS_JUDGED
from dejaqa.history.schema import (
    baseline_samples,
    baselines,
    findings,
    responses,
    results,
    runs,
    shards,
    threads,
)


@dataclass
class Pruned:
    runs: int = 0
    results: int = 0
    responses: int = 0
    conversations: int = 0
    # Screenshots and traces.
    artifacts: int = 0


def _latest(*conditions: ColumnElement[bool]) -> Any:
    newest = select(func.max(results.c.id)).where(*conditions)
    return newest.group_by(results.c.request_id, results.c.line)


def _doomed_runs(connection: Connection, before: datetime) -> set[int]:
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
    return set(connection.scalars(select(runs.c.id))) - kept


def _dating(connection: Connection, run_ids: set[int]) -> set[int]:
    """The runs in which these runs' findings were first seen, and last absent."""
    dates = select(findings.c.first_run_id, findings.c.last_good_run_id).join(results).distinct()
    return {
        at
        for batch in in_batches(list(run_ids))
        for row in connection.execute(dates.where(results.c.run_id.in_(batch)))
        for at in filter(None, row)
    }


def count_prunable(connection: Connection, before: datetime) -> tuple[Pruned, set[int]]:
    """With the ids of those runs."""
    doomed = _doomed_runs(connection, before)

    def rows_in(table: Table) -> int:
        counts = connection.execute(select(table.c.run_id, func.count()).group_by(table.c.run_id))
        return sum(count for run_id, count in counts if run_id in doomed)

    composed = len(_unused_composed(connection, doomed))
    return Pruned(len(doomed), rows_in(results), rows_in(responses) + composed), doomed


def prune(eraser: Eraser, before: datetime) -> Pruned:
    """Each run goes whole, and the newest first, since findings refer to earlier runs."""
    with eraser.database.read() as connection:
        doomed = _doomed_runs(connection, before)
        newest = connection.scalar(select(func.max(results.c.id))) or 0
    pruned = Pruned()

    def delete_run(run_id: int, connection: Connection) -> None:
        if _is_needed(connection, run_id, newest):
            return
        own = select(results.c.id).filter_by(run_id=run_id)
        connection.execute(findings.delete().where(findings.c.result_id.in_(own)))
        pruned.results += connection.execute(results.delete().filter_by(run_id=run_id)).rowcount
        pruned.responses += connection.execute(responses.delete().filter_by(run_id=run_id)).rowcount
        connection.execute(shards.delete().filter_by(run_id=run_id))
        pruned.runs += connection.execute(runs.delete().filter_by(id=run_id)).rowcount

    def delete_responses(ids: Sequence[int], connection: Connection) -> None:
        own = responses.delete().where(responses.c.id.in_(ids))
        pruned.responses += connection.execute(own).rowcount

    eraser.apply(partial(delete_run, run_id) for run_id in sorted(doomed, reverse=True))
    with eraser.database.read() as connection:
        composed = _unused_composed(connection, set())
    eraser.apply(partial(delete_responses, batch) for batch in in_batches(composed))
    return pruned


def _is_needed(connection: Connection, run_id: int, newest: int) -> bool:
    """For what was stored since the runs were chosen, when `newest` was the last result."""
    own = select(responses.c.id).filter_by(run_id=run_id)
    dated = select(findings.c.id).join(results).where(results.c.run_id != run_id)
    uses = (
        select(threads.c.run_id).filter_by(run_id=run_id),
        select(results.c.id).where(results.c.run_id == run_id, results.c.id > newest),
        select(baseline_samples.c.id).where(baseline_samples.c.response_id.in_(own)),
        select(baselines.c.id).where(baselines.c.source_response_id.in_(own)),
        dated.where(findings.c.first_run_id == run_id),
        dated.where(findings.c.last_good_run_id == run_id),
    )
    return any(connection.scalar(select(use.exists())) for use in uses)


def _unused_composed(connection: Connection, doomed: set[int]) -> list[int]:
    """The responses of no run that are no sample, and that only doomed runs were compared with."""
    loose = select(responses.c.id).where(
        responses.c.run_id.is_(None),
        ~exists().where(baseline_samples.c.response_id == responses.c.id),
    )
    users = select(results.c.compared_id, results.c.run_id).where(results.c.compared_id.in_(loose))
    used = {at for at, run_id in connection.execute(users) if run_id not in doomed}
    return [at for at in connection.scalars(loose) if at not in used]


def shown_files(connection: Connection, doomed: set[int]) -> set[str]:
    """The names of the screenshots and traces that other runs' results show."""
    having = cast(results.c.details, Text).contains('"artifact"')
    return {
        PureWindowsPath(exhibit["path"]).name
        for run_id, details in connection.execute(
            select(results.c.run_id, results.c.details).where(having)
        )
        for exhibit in (details.get("exhibits", ()) if run_id not in doomed else ())
        if exhibit.get("kind") == "artifact"
    }


def _present(column: Any) -> Any:
    return select(column).where(column.is_not(None))
