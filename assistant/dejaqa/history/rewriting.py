"""Putting redacted data in the place of what the ledger holds. Nothing else rewrites its past."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, select

from dejaqa.findings import Finding
from dejaqa.history.baselines import carried_json, standing, summary_columns
from dejaqa.history.contents import Contents
from dejaqa.history.database import Step, in_batches
from dejaqa.history.responses import (
    NewRow,
    definition_column,
    load_responses,
    own_fields,
    response_row,
)
from dejaqa.history.schema import baselines, findings, requests, responses, results
from dejaqa.records import Baseline, StoredResponse

Place = tuple[str, str, str]
"""A request's suite, environment and name."""
_TEXTS = ("path", "before", "after", "message", "detail")


def all_responses(connection: Connection) -> Iterator[tuple[StoredResponse, Place]]:
    """The oldest first."""
    names = requests.c.suite, requests.c.environment, requests.c.name
    owners = connection.execute(
        select(responses.c.id, *names).join(requests).order_by(responses.c.id)
    ).all()
    for batch in in_batches(owners):
        found = load_responses(connection, (row.id for row in batch))
        yield from (
            (found[row.id], (row.suite, row.environment, row.name))
            for row in batch
            if row.id in found
        )


class Rewrite:
    """What is to be changed, worked out from one reading of the ledger.

    What was said of responses is written first, and then each request's responses together with
    its baselines. So a rewrite that is cut short has left what the next needs to finish it.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # By request, or under None what is written first.
        self._edits: dict[Place | None, dict[tuple[Table, tuple[Any, ...]], NewRow]] = {}
        self._contents: dict[Place, Contents] = {}
        self._standing: dict[Place, object] = {}
        # Whether a baseline was made from the old responses meanwhile, so that it must be redone.
        self.is_overtaken = False

    def _edit(self, table: Table, key: tuple[Any, ...], place: Place | None = None) -> NewRow:
        if place and place not in self._standing:
            self._standing[place] = standing(self._connection, place[0], place[2:])
        return self._edits.setdefault(place, {}).setdefault((table, key), {})

    def response(self, place: Place, old: StoredResponse, new: StoredResponse) -> None:
        row = self._edit(responses, (new.id,), place)
        if own_fields(new) == own_fields(old):
            row["definition"] = definition_column(new, new.definition)
            return
        run_id = self._connection.scalar(select(responses.c.run_id).filter_by(id=new.id))
        contents = self._contents.setdefault(place, Contents())
        row.update(response_row(contents, new, new.definition, is_sent=bool(run_id)))

    def findings(self, result_id: int, new: Sequence[Finding]) -> None:
        own = select(findings.c.id).filter_by(result_id=result_id).order_by(findings.c.id)
        for at, finding in zip(self._connection.scalars(own).all(), new, strict=True):
            self._edit(findings, (at,)).update({name: getattr(finding, name) for name in _TEXTS})

        def with_causes(details: Any) -> Any:
            causes = [finding.cause and asdict(finding.cause) for finding in new]
            return details | {"causes": causes} if details and details.get("causes") else details

        self.column(results.c.details, with_causes, results.c.id == result_id)

    def baseline(self, place: Place, old: Baseline, new: Baseline) -> None:
        """All but its samples and sightings."""
        before, after = (
            {
                "carried": carried_json(b),
                "definition": b.definition,
                **summary_columns(b.version.summary),
            }
            for b in (old, new)
        )
        if after != before:
            self._edit(baselines, (new.version.id,), place).update(after)

    def column(
        self,
        column: Column[Any],
        change: Callable[[Any], Any],
        *conditions: ColumnElement[bool],
        place: Place | None = None,
    ) -> None:
        query = select(column, *column.table.primary_key).where(column.is_not(None), *conditions)
        for stored, *key in self._connection.execute(query).all():
            edited = self._edits.get(place, {}).get((column.table, tuple(key)), {})
            if (new := change(old := edited.get(column.name, stored))) != old:
                self._edit(column.table, tuple(key), place)[column.name] = new

    def steps(self) -> Iterator[Step]:
        for (table, key), row in self._edits.get(None, {}).items():
            yield partial(_update, table, key, row)
        yield from (partial(self._write, place) for place in self._edits if place)

    def _write(self, place: Place, connection: Connection) -> None:
        if standing(connection, place[0], place[2:]) != self._standing[place]:
            self.is_overtaken = True
            return
        shape_ids = self._contents.get(place, Contents()).save(connection)
        for (table, key), row in self._edits[place].items():
            if "shape" in row:
                row["shape_id"] = shape_ids.get(row.pop("shape"))
                shown = results.update().filter_by(response_id=key[0])
                connection.execute(shown.values(shape_id=row["shape_id"]))
            _update(table, key, row, connection)


def _update(table: Table, key: tuple[Any, ...], row: NewRow, connection: Connection) -> None:
    own = (column == value for column, value in zip(table.primary_key, key, strict=True))
    connection.execute(table.update().where(*own), row)
