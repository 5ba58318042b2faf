"""Baseline versions. None is ever deleted or rewritten; an undo only marks one as ended."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Row, func, select

from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.sightings import Sighting
from dejaqa.history.database import Planned, in_batches
from dejaqa.history.inserting import insert_all, insert_numbered
from dejaqa.history.records import Address, NewVersion
from dejaqa.history.responses import NewResponses, NewRow, load_rows, request_ids, requests_of
from dejaqa.history.schema import (
    DEFAULT_LINE,
    baseline_samples,
    baselines,
    encoded,
    requests,
    sightings,
)
from dejaqa.history.snapshots import packed, unpack
from dejaqa.records import Baseline, Version
from dejaqa.summary import Summary

_CARRIED = TypeAdapter(list[Carried])
_SUMMARY = TypeAdapter(Summary)
SIGHTING = TypeAdapter(Sighting)
_WITH_NAMES = select(baselines, requests.c.suite, requests.c.environment, requests.c.name).join(
    requests
)


def _version(row: Row[Any]) -> Version:
    return Version(
        id=row.id,
        suite=row.suite,
        environment=row.environment,
        name=row.name,
        line=row.line,
        number=row.version,
        action=row.action,
        summary=_SUMMARY.validate_python(row.details) if row.details else Summary(row.summary),
        author=row.author,
        reason=row.reason,
        created_at=row.created_at,
        replaces_id=row.replaces_id,
        source_response_id=row.source_response_id,
        ended_as=row.ended_as,
        ended_by=row.ended_by,
    )


def list_versions(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Version]:
    """The newest first."""
    query = _WITH_NAMES.where(*conditions).order_by(baselines.c.id.desc()).limit(limit)
    return [_version(row) for row in connection.execute(query)]


def versions_by_branch(connection: Connection, address: Address) -> dict[str, dict[str, Version]]:
    """For each request, the version in force on each branch that has one of its own."""
    newest = (
        select(func.max(baselines.c.id))
        .join(requests)
        .where(requests_of(address), baselines.c.ended_as.is_(None))
        .group_by(baselines.c.request_id, baselines.c.line)
        .correlate(None)
    )
    found: dict[str, dict[str, Version]] = {}
    for version in list_versions(connection, baselines.c.id.in_(newest)):
        found.setdefault(version.name, {})[version.line] = version
    return found


def definitions_by_name(connection: Connection, suite: str) -> dict[str, dict[str, str]]:
    """What each request that has a baseline asked for, in whichever environment saved one last."""
    newest = (
        select(func.max(baselines.c.id))
        .join(requests)
        .where(requests.c.suite == suite, baselines.c.ended_as.is_(None))
        .group_by(requests.c.name)
        .correlate(None)
    )
    query = select(requests.c.name, baselines.c.definition).select_from(baselines.join(requests))
    return {row[0]: row[1] for row in connection.execute(query.where(baselines.c.id.in_(newest)))}


def current_versions(connection: Connection, address: Address) -> dict[str, Version]:
    """A branch's own version, else the default branch's."""
    return {
        name: version
        for name, lines in versions_by_branch(connection, address).items()
        if (version := lines.get(address.line) or lines.get(DEFAULT_LINE))
    }


def current_baselines(
    connection: Connection, address: Address, names: Collection[str]
) -> dict[str, Baseline]:
    versions = [v for name, v in current_versions(connection, address).items() if name in names]
    return baselines_by_name(connection, versions, address.line)


def baselines_by_name(
    connection: Connection, versions: Sequence[Version], line: str
) -> dict[str, Baseline]:
    return {b.version.name: b for b in load_baselines(connection, versions, line)}


def load_baselines(
    connection: Connection, versions: Sequence[Version], line: str
) -> list[Baseline]:
    loaded: list[Baseline] = []
    for batch in in_batches(versions):
        found = _variants(connection, batch)
        query = select(sightings).where(
            sightings.c.baseline_id.in_(found), sightings.c.line.in_((line, DEFAULT_LINE))
        )
        for row in connection.execute(query.order_by(sightings.c.id)):
            found[row.baseline_id].sightings.append(SIGHTING.validate_python(row.sighting))
        loaded += found.values()
    return loaded


def _variants(connection: Connection, versions: Sequence[Version]) -> dict[int, Baseline]:
    by_id = {version.id: version for version in versions}
    query = select(baselines.c.id, baselines.c.carried, baselines.c.definition)
    found = {
        row.id: Baseline(
            by_id[row.id],
            [Variant([], carried) for carried in _CARRIED.validate_python(row.carried)],
            row.definition,
            [],
        )
        for row in connection.execute(query.where(baselines.c.id.in_(by_id)))
    }
    links = select(baseline_samples).where(baseline_samples.c.baseline_id.in_(by_id))
    rows = connection.execute(links.order_by(baseline_samples.c.id)).all()
    samples = load_rows(connection, (row.response_id for row in rows))
    for row in rows:
        found[row.baseline_id].variants[row.variant].samples.append(samples[row.response_id])
    for baseline in found.values():
        unpack(baseline)
    return found


def carried_json(version: Baseline | NewVersion) -> Any:
    carried = [variant.carried for variant in packed(version)]
    return _CARRIED.dump_python(carried, mode="json", exclude_defaults=True)


def summary_columns(summary: Summary) -> dict[str, Any]:
    """The words are kept too, for the search index and for those who query the ledger."""
    details = _SUMMARY.dump_python(summary, mode="json", exclude_defaults=True)
    return {
        "summary": str(summary),
        "details": details if summary.changes or summary.file else None,
    }


def standing(connection: Connection, suite: str, names: Collection[str]) -> list[Row[Any]]:
    """A value that changes whenever these requests have a version made, ended or restored."""
    in_force = func.sum(baselines.c.id).filter(baselines.c.ended_as.is_(None))
    query = select(baselines.c.request_id, func.max(baselines.c.id), in_force).join(requests)
    query = query.where(requests.c.suite == suite).group_by(baselines.c.request_id)
    return [
        row
        for batch in in_batches(list(names))
        for row in sorted(connection.execute(query.where(requests.c.name.in_(batch))))
    ]


def versions_with(connection: Connection, ids: Sequence[int]) -> list[Version]:
    """The oldest first."""
    batches = (list_versions(connection, baselines.c.id.in_(b)) for b in in_batches(sorted(ids)))
    return [version for batch in batches for version in reversed(batch)]


class NewVersions:
    """Versions that are about to be stored."""

    def __init__(self, address: Address, author: str, now: datetime) -> None:
        self._address = address
        self._author, self._now = author, now
        self._ending: list[tuple[NewRow, str]] = []
        self.composed = NewResponses()
        # By the request's name.
        self.rows: dict[str, NewRow] = {}
        self._samples: list[tuple[NewRow, int, NewRow]] = []
        self._sightings: list[tuple[NewRow, NewRow]] = []

    def add(
        self, version: NewVersion, reason: str | None, sent: Mapping[int, NewRow] | None = None
    ) -> None:
        """`sent` has the rows of the samples that a run stores, by the `id()` of each."""
        columns = summary_columns(version.summary)
        row = self.rows[version.name] = {
            "line": self._address.line,
            "author": self._author,
            "created_at": self._now,
            "reason": reason,
            "action": version.action,
            "replaces_id": version.replaces_id,
            "source_response_id": version.source_response_id,
            "carried": encoded(carried_json(version)),
            "definition": encoded(version.definition),
            "summary": columns["summary"],
            "details": columns["details"] and encoded(columns["details"]),
        }
        for number, variant in enumerate(packed(version)):
            for sample in variant.samples:
                own = (sent or {}).get(id(version.snapshot or sample))
                own = own or self.composed.sample(version.name, sample, version.definition)
                self._samples.append((row, number, own))
        self._sightings += [(row, sighting_row(self._address, s)) for s in version.sightings]

    def end(self, version: NewRow | Version, how: str) -> None:
        """A stored version, or one of these, is to end as these are stored."""
        self._ending.append(({"id": version.id} if isinstance(version, Version) else version, how))

    def planned(self) -> Planned[list[int]] | None:
        """A write of these alone, which gives their ids. None if there are none."""

        def write(connection: Connection) -> list[int]:
            self.save(connection, request_ids(connection, self._address, self.rows))
            for how in {how for _, how in self._ending}:
                ids = [row["id"] for row, own in self._ending if own == how]
                end_versions(connection, ids, how, self._author, self._now)
            return [row["id"] for row in self.rows.values()]

        return Planned(write, self.composed.contents.ahead()) if self.rows else None

    def save(self, connection: Connection, ids: Mapping[str, int]) -> None:
        highest = select(baselines.c.request_id, func.max(baselines.c.version))
        highest, numbers = highest.group_by(baselines.c.request_id), dict[int, int]()
        for batch in in_batches([ids[name] for name in self.rows]):
            found = connection.execute(highest.where(baselines.c.request_id.in_(batch)))
            numbers.update(found.all())
        for name, row in self.rows.items():
            row.update(request_id=ids[name], version=numbers.get(ids[name], 0) + 1)
        insert_numbered(connection, baselines, list(self.rows.values()))
        self.composed.save(connection, ids)
        links = [
            {"baseline_id": row["id"], "variant": number, "response_id": sample["id"]}
            for row, number, sample in self._samples
        ]
        insert_all(connection, baseline_samples, links)
        seen = [sighting | {"baseline_id": row["id"]} for row, sighting in self._sightings]
        insert_all(connection, sightings, seen)


def sighting_row(address: Address, sighting: Sighting) -> NewRow:
    return {"line": address.line, "sighting": encoded(SIGHTING.dump_python(sighting, mode="json"))}


def unpromote(connection: Connection, promotions: Sequence[Version]) -> None:
    """Give a branch back the versions that undone promotions took from it."""
    restored = {"ended_as": None, "ended_by": None, "ended_at": None}
    for moment in {promotion.created_at for promotion in promotions}:
        for batch in in_batches([p.id for p in promotions if p.created_at == moment]):
            own = select(baselines.c.request_id).where(baselines.c.id.in_(batch)).correlate(None)
            taken = baselines.update().filter_by(ended_as="promoted", ended_at=moment)
            connection.execute(taken.where(baselines.c.request_id.in_(own)).values(restored))


def end_versions(
    connection: Connection, ids: Sequence[int], how: str, author: str, now: datetime
) -> None:
    ended = {"ended_as": how, "ended_by": author, "ended_at": now}
    for batch in in_batches(ids):
        connection.execute(baselines.update().where(baselines.c.id.in_(batch)).values(ended))
