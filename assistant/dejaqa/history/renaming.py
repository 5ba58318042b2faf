"""Giving requests other names, in every environment and on every branch."""

from __future__ import annotations

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, func, select

from dejaqa.history.schema import baselines, notices, requests, responses, results


def rename_requests(connection: Connection, suite: str, names: Mapping[str, str]) -> list[str]:
    """Gives the old names that the store had. What ran under a new name joins that history."""
    rows = connection.execute(select(requests).filter_by(suite=suite)).all()
    ids = {(row.environment, row.name): row.id for row in rows}
    moving = [row for row in rows if row.name in names]
    for row in moving:
        if later := ids.get((row.environment, names[row.name])):
            _join(connection, later, row.id)
    if moving:
        own = requests.update().where(requests.c.id == bindparam("own"))
        connection.execute(own, [{"own": row.id, "name": names[row.name]} for row in moving])
    return [row.name for row in moving]


def _join(connection: Connection, later: int, earlier: int) -> None:
    highest = select(func.max(baselines.c.version)).filter_by(request_id=earlier)
    numbers = baselines.c.version + (connection.scalar(highest) or 0)
    own = baselines.update().filter_by(request_id=later)
    connection.execute(own.values(request_id=earlier, version=numbers))
    for table in (responses, results):
        connection.execute(table.update().filter_by(request_id=later).values(request_id=earlier))
    connection.execute(notices.delete().filter_by(request_id=later))
    connection.execute(requests.delete().filter_by(id=later))
