"""Baseline versions. None is ever deleted or rewritten; an undo only marks one as ended."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Row, func, select

from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.sightings import Sighting
from dejaqa.history.database import in_batches, insert_all, insert_for_ids
from dejaqa.history.records import Address, NewVersion
from dejaqa.history.responses import Captured, load_rows, request_ids, save_responses
from dejaqa.history.schema import DEFAULT_LINE, baseline_samples, baselines, requests, sightings
from dejaqa.history.snapshots import packed, unpack
from dejaqa.records import Baseline, StoredResponse, Version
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


def _of(address: Address) -> ColumnElement[bool]:
    return (requests.c.suite == address.suite) & (requests.c.environment == address.environment)


def versions_by_branch(connection: Connection, address: Address) -> dict[str, dict[str, Version]]:
    """For each request, the version in force on each branch that has one of its own."""
    newest = (
        select(func.max(baselines.c.id))
        .join(requests)
        .where(_of(address), baselines.c.ended_as.is_(None))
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
    return {b.version.name: b for b in load_baselines(connection, versions, address.line)}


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


def save_versions(
    connection: Connection,
    address: Address,
    versions: Sequence[NewVersion],
    author: str,
    reason: str | None,
    now: datetime,
) -> list[Version]:
    ids = request_ids(connection, address, [version.name for version in versions])
    highest = select(baselines.c.request_id, func.max(baselines.c.version)).join(requests)
    rows = connection.execute(highest.where(_of(address)).group_by(baselines.c.request_id))
    numbers = {row[0]: row[1] for row in rows}
    shared = {"line": address.line, "author": author, "reason": reason, "created_at": now}
    new_rows = [
        {
            **shared,
            "request_id": ids[version.name],
            "version": numbers.get(ids[version.name], 0) + 1,
            "action": version.action,
            "replaces_id": version.replaces_id,
            "source_response_id": version.source_response_id,
            "carried": carried_json(version),
            "definition": version.definition,
            **summary_columns(version.summary),
        }
        for version in versions
    ]
    saved = list(zip(insert_for_ids(connection, baselines, new_rows), versions, strict=True))
    _link_samples(connection, saved, ids)
    save_sightings(connection, address.line, [(at, s) for at, v in saved for s in v.sightings])
    batches = in_batches([at for at, _ in saved])
    return [
        v
        for batch in batches
        for v in reversed(list_versions(connection, baselines.c.id.in_(batch)))
    ]


def _link_samples(
    connection: Connection, saved: list[tuple[int, NewVersion]], ids: dict[str, int]
) -> None:
    links = []
    for baseline_id, version in saved:
        for number, variant in enumerate(packed(version)):
            for sample in variant.samples:
                if not isinstance(sample, StoredResponse):
                    composed = Captured(ids[version.name], sample, version.definition)
                    sample = save_responses(connection, None, [composed])[0].response
                links.append(
                    {"baseline_id": baseline_id, "variant": number, "response_id": sample.id}
                )
    insert_all(connection, baseline_samples, links)


def save_sightings(connection: Connection, line: str, seen: Iterable[tuple[int, Sighting]]) -> None:
    rows = [
        {"baseline_id": at, "line": line, "sighting": SIGHTING.dump_python(sighting, mode="json")}
        for at, sighting in seen
    ]
    insert_all(connection, sightings, rows)


def unpromote(connection: Connection, promotion: Version) -> None:
    """Give a branch back the versions that an undone promotion took from it."""
    request_id = connection.scalar(select(baselines.c.request_id).filter_by(id=promotion.id))
    taken = {"request_id": request_id, "ended_as": "promoted", "ended_at": promotion.created_at}
    restored = {"ended_as": None, "ended_by": None, "ended_at": None}
    connection.execute(baselines.update().filter_by(**taken).values(restored))


def end_versions(
    connection: Connection, condition: ColumnElement[bool], how: str, author: str, now: datetime
) -> None:
    """`how` is "undone" or "promoted"."""
    ended = {"ended_as": how, "ended_by": author, "ended_at": now}
    connection.execute(baselines.update().where(condition).values(ended))
