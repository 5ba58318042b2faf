"""Adding the shards of a check up to one run."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import Connection, func, select

from dejaqa.findings import RunInfo
from dejaqa.history.runs import start_run
from dejaqa.history.schema import results, runs, shards

# With no pipeline to go by, a shard that comes later than this starts a run of its own.
_PATIENCE = timedelta(hours=1)


@dataclass(frozen=True)
class Shard:
    number: int
    total: int
    pipeline: str | None = None


def _key(run: RunInfo, total: int, pipeline: str | None) -> str:
    same = [run.kind, run.suite, run.environment, run.branch, run.commit, total, pipeline]
    return hashlib.sha256(json.dumps(same).encode()).hexdigest()


def join_run(connection: Connection, run: RunInfo, shard: Shard) -> RunInfo:
    """The newest run of the same pipeline, or else a new one.

    A shard that is run again adds its results too, and a run shows only each request's newest.
    """
    key = _key(run, shard.total, shard.pipeline)
    newest = select(func.max(shards.c.run_id)).join(runs).where(shards.c.key == key)
    if not shard.pipeline:
        newest = newest.where(runs.c.started_at > run.started_at - _PATIENCE)
    run_id = connection.scalar(newest)
    run = replace(run, id=run_id) if run_id else start_run(connection, run)
    if not run_id or shard.number in missing_shards(connection, run_id):
        row = {"run_id": run.id, "number": shard.number, "total": shard.total, "key": key}
        connection.execute(shards.insert().values(row))
    return run


def last_run(connection: Connection, recent: list[RunInfo], pipeline: str | None) -> RunInfo:
    """Of runs listed newest first, the one last added to. Another pipeline's shards give way."""
    by_id = {run.id: run for run in recent}
    rows = connection.execute(select(shards).where(shards.c.run_id.in_(by_id))).all()
    others = {r.run_id for r in rows if r.key != _key(by_id[r.run_id], r.total, pipeline)}
    if pipeline and others != {row.run_id for row in rows}:
        recent = [run for run in recent if run.id not in others]
    newest = select(results.c.run_id).order_by(results.c.id.desc()).limit(1)
    if connection.scalar(newest.filter_by(run_id=recent[0].id)) is None:
        return recent[0]
    among = results.c.run_id.in_([run.id for run in recent])
    return by_id[connection.execute(newest.where(among)).scalar_one()]


def missing_shards(connection: Connection, run_id: int) -> list[int]:
    rows = connection.execute(select(shards).filter_by(run_id=run_id)).all()
    return sorted(set(range(1, rows[0].total + 1)) - {row.number for row in rows}) if rows else []
