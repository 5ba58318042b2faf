"""Storing a run. All is worked out first, so that the lock is held for the inserts alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection

from dejaqa.compare.response import Response
from dejaqa.errors import StoreError
from dejaqa.findings import Result, RunInfo
from dejaqa.history.baselines import NewVersions, current_baselines, sighting_row, standing
from dejaqa.history.churn import settle_shapes
from dejaqa.history.database import Database, Planned
from dejaqa.history.dating import date_findings
from dejaqa.history.inserting import insert_all, insert_numbered
from dejaqa.history.records import Address, Entry, NewVersion
from dejaqa.history.responses import NewResponses, NewRow, request_ids
from dejaqa.history.runs import last_result_ids, result_rows, start_run
from dejaqa.history.schema import findings, results, sightings
from dejaqa.history.scopes import as_details
from dejaqa.history.shards import Shard, join_run
from dejaqa.history.snapshots import as_row
from dejaqa.operations import Scope
from dejaqa.records import Baseline


@dataclass(frozen=True)
class Recording:
    """How a run's recorded entries become baselines. `draft` may leave one unchecked after all."""

    draft: Callable[[Entry, Baseline | None], NewVersion | None]
    author: str
    reason: str | None
    now: datetime


class NewRun:
    """A run and its baselines are one transaction, so they are there whole or not at all."""

    def __init__(
        self,
        run: RunInfo,
        address: Address,
        entries: Sequence[Entry],
        scope: Scope,
        recording: Recording,
        shard: Shard | None,
    ) -> None:
        self._run, self._address, self._entries, self._scope = run, address, entries, scope
        self._recording, self._shard = recording, shard
        self._sent = NewResponses()
        # By the request's name, and the `id()` of a response or a snapshot.
        self._rows: dict[str, dict[int, NewRow]] = {entry.result.name: {} for entry in entries}
        # Drafting adds to a result, and may have to begin again.
        self._undrafted = [(e, _copy(e.result)) for e in entries if e.result.recorded]

    def store(self, database: Database) -> RunInfo:
        """Also dates the findings, and gives each recorded result its version."""
        for entry in self._entries:
            for seen in [as_row(entry.snapshot)] if entry.snapshot else entry.responses:
                row = self._sent.add(entry.result.name, seen, entry.definition, is_sent=True)
                self._rows[entry.result.name][id(entry.snapshot or seen)] = row
        with database.read() as connection:
            settle_shapes(connection, self._address, self._sent)
        found = [entry.result for entry in self._entries if entry.result.findings]
        undated = [result.findings for result in found]
        try:
            run = database.change(partial(self._basis, found=found), self._plan)
        except StoreError:
            for result, own in zip(found, undated, strict=True):
                result.findings = own
            raise
        assert run
        for result in found:
            result.findings = [
                replace(f, first_seen=run) if f.first_seen is self._run else f
                for f in result.findings
            ]
        return run

    def _basis(self, connection: Connection, found: list[Result]) -> object:
        """Drafts rest on the old baselines, and dates on those and the earlier results."""
        dated = [result.name for result in found]
        names = [*dated, *(entry.result.name for entry, _ in self._undrafted)]
        return names and (
            standing(connection, self._address.suite, names),
            last_result_ids(connection, self._address, dated),
        )

    def _draft(self, connection: Connection) -> NewVersions:
        recording = self._recording
        versions = NewVersions(self._address, recording.author, recording.now)
        names = {entry.result.name for entry, _ in self._undrafted}
        old = current_baselines(connection, self._address, names) if names else {}
        for entry, undrafted in self._undrafted:
            vars(entry.result).update(vars(_copy(undrafted)))
            if version := recording.draft(entry, old.pop(entry.result.name, None)):
                versions.add(version, recording.reason, self._rows[version.name])
        return versions

    def _plan(self, connection: Connection) -> Planned[RunInfo]:
        address, entries, versions = self._address, self._entries, self._draft(connection)
        date_findings(connection, self._run, address, [entry.result for entry in entries])
        planned: list[tuple[Entry, NewRow, list[NewRow], NewRow, NewRow]] = []
        for entry in entries:
            name, extra = entry.result.name, {} if planned else as_details(self._scope)
            last = entry.snapshot or (entry.responses[-1] if entry.responses else None)
            compared: NewRow = {"id": entry.compared}
            if isinstance(entry.compared, Response):
                compared = versions.composed.sample(name, entry.compared, entry.definition)
            rows = result_rows(entry.result, extra)
            planned.append((entry, *rows, self._rows[name].get(id(last), {}), compared))
        watched = [(entry, sighting_row(address, s)) for entry in entries for s in entry.sightings]

        def write(connection: Connection) -> RunInfo:
            shard, names = self._shard, [entry.result.name for entry in entries]
            run = (
                join_run(connection, self._run, shard)
                if shard
                else start_run(connection, self._run)
            )
            ids = request_ids(connection, address, names)
            self._sent.save(connection, ids, run.id)
            versions.save(connection, ids)
            for entry, row, _, last, compared in planned:
                if version := versions.rows.get(entry.result.name):
                    entry.baseline_id = version["id"]
                    entry.result.baseline_version = version["version"]
                row.update(
                    run_id=run.id,
                    request_id=ids[entry.result.name],
                    line=address.line,
                    response_id=last.get("id"),
                    shape_id=last.get("shape_id"),
                    baseline_id=entry.baseline_id,
                    compared_id=compared.get("id"),
                )
            insert_numbered(connection, results, [row for _, row, *_ in planned])
            # A finding that is first seen now was dated before this run had an id.
            found = [
                finding
                | {"result_id": row["id"], "first_run_id": finding["first_run_id"] or run.id}
                for _, row, own, *_ in planned
                for finding in own
            ]
            insert_all(connection, findings, found)
            seen = [row | {"baseline_id": e.baseline_id} for e, row in watched if e.baseline_id]
            insert_all(connection, sightings, seen)
            return run

        return Planned(write, self._sent.contents.ahead() + versions.composed.contents.ahead())


def _copy(result: Result) -> Result:
    return replace(result, notes=[*result.notes], muted=[*result.muted])
