"""A run's scope. It is kept in the details of the first result that each shard stores."""

from __future__ import annotations

from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, func, select

from dejaqa.history.schema import results, runs
from dejaqa.operations import Outline, Scope

_KEY = "scope"
_LOOK_BACK = 20
_SCOPE = TypeAdapter(Scope)


def as_details(scope: Scope) -> dict[str, Any]:
    kept = _SCOPE.dump_python(scope, mode="json", exclude_defaults=True)
    return {_KEY: kept} if kept else {}


def load_scope(connection: Connection, run_id: int) -> Scope:
    whole = Scope()
    asked = select(results.c.details).filter_by(run_id=run_id).order_by(results.c.id)
    for details in connection.scalars(asked):
        if details and _KEY in details:
            part = _SCOPE.validate_python(details[_KEY])
            whole = Scope(
                whole.steps + part.steps, part.outline or whole.outline, whole.placed + part.placed
            )
    return whole


def last_outline(connection: Connection, suite: str, environment: str) -> Outline | None:
    recent = select(runs.c.id).filter_by(suite=suite, environment=environment)
    for run_id in connection.scalars(recent.order_by(runs.c.id.desc()).limit(_LOOK_BACK)).all():
        first = select(func.min(results.c.id)).filter_by(run_id=run_id).scalar_subquery()
        details = connection.scalar(select(results.c.details).where(results.c.id == first))
        if outline := _SCOPE.validate_python((details or {}).get(_KEY, {})).outline:
            return outline
    return None
