"""Finding results by their shape. Each answer is a few steps in an index, however long the past."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, func, select

from dejaqa.history.database import in_batches
from dejaqa.history.schema import DEFAULT_LINE, results, shapes

_NO_END = 2**31 - 1


def shapes_by_request(connection: Connection) -> dict[int, set[int]]:
    """DISTINCT would read every result, so this leaps from each request of a shape to the next."""
    lowest = select(func.min(results.c.request_id))
    first = lowest.where(results.c.shape_id == shapes.c.id).scalar_subquery()
    pairs = select(first.label("request_id"), shapes.c.id.label("shape_id")).cte(recursive=True)
    following = lowest.where(
        results.c.shape_id == pairs.c.shape_id, results.c.request_id > pairs.c.request_id
    ).scalar_subquery()
    pairs = pairs.union_all(
        select(following, pairs.c.shape_id).where(pairs.c.request_id.is_not(None))
    )
    found: dict[int, set[int]] = {}
    for row in connection.execute(select(pairs).where(pairs.c.request_id.is_not(None))):
        found.setdefault(row.request_id, set()).add(row.shape_id)
    return found


def _end_of_each_shape(pick: Any) -> Select[Any]:
    own = results.alias()
    end = select(pick(own.c.id)).where(
        own.c.shape_id == shapes.c.id,
        own.c.request_id == bindparam("request_id"),
        own.c.line == bindparam("line"),
        own.c.id > bindparam("after"),
        own.c.id < bindparam("before"),
    )
    ends = select(end.scalar_subquery()).where(shapes.c.id.in_(bindparam("shapes", expanding=True)))
    return select(results.c.id, results.c.run_id, results.c.shape_id).where(results.c.id.in_(ends))


_FIRSTS, _LASTS = _end_of_each_shape(func.min), _end_of_each_shape(func.max)


class Past:
    """One request's results on a branch, and before the first of them, on the default branch."""

    def __init__(self, connection: Connection, request_id: int, line: str) -> None:
        self._connection = connection
        self._request_id = request_id
        self._ends = {line: _NO_END}
        if line != DEFAULT_LINE:
            fork = select(func.min(results.c.id)).filter_by(request_id=request_id, line=line)
            self._ends[DEFAULT_LINE] = connection.scalar(fork) or _NO_END

    def first(self, shape_ids: Collection[int], after: int) -> Row[Any] | None:
        return min(self._find(_FIRSTS, shape_ids, after, _NO_END), default=None)

    def last(self, shape_ids: Collection[int], before: int = _NO_END) -> Row[Any] | None:
        return max(self._find(_LASTS, shape_ids, 0, before), default=None)

    def _find(
        self, query: Select[Any], shape_ids: Collection[int], after: int, before: int
    ) -> list[Row[Any]]:
        given = {"request_id": self._request_id, "after": after}
        return [
            row
            for line, end in self._ends.items()
            for batch in in_batches(list(shape_ids))
            for row in self._connection.execute(
                query, {**given, "line": line, "before": min(before, end), "shapes": batch}
            )
        ]
