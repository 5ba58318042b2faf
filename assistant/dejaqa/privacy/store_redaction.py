"""`store redact`: what was kept earlier is redacted as it would be today."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from sqlalchemy import Connection, select

from dejaqa.api.personal.text import Hide, blanker
from dejaqa.exhibits import Artifact
from dejaqa.history import schema
from dejaqa.history.baselines import SIGHTING, list_versions, load_baselines
from dejaqa.history.database import in_batches
from dejaqa.history.rewriting import Rewrite, all_responses
from dejaqa.history.runs import list_results
from dejaqa.privacy.privacy import Hidden, Privacy
from dejaqa.privacy.screen import Screen, map_strings

# Text that may quote what a rule of any request hid.
_QUOTING = (
    schema.findings.c.message,
    schema.findings.c.detail,
    schema.findings.c.memories,
    schema.results.c.muted,
    schema.results.c.notes,
    schema.baselines.c.reason,
    schema.notices.c.findings,
    schema.approvals.c.proposal,
    schema.approvals.c.reason,
)


@dataclass
class Redacted:
    responses: int = 0
    results: int = 0
    # The values that were taken out, so that other places can be searched for them.
    values: set[str] = field(default_factory=set, repr=False)
    # Screenshots and traces of suites with `redact`, which cannot be redacted.
    files: list[str] = field(default_factory=list)


def plan_redaction(connection: Connection, screen: Screen) -> tuple[Redacted, Rewrite]:
    """It only reads."""
    done, rewrite = Redacted(), Rewrite(connection)
    for old, place in all_responses(connection):
        hidden = Hidden(screen.privacy(*place))
        if (new := screen.response(old, *place, hidden)) != old:
            rewrite.response(place, old, new)
            done.responses += new.text != old.text or bool(hidden.leaves)
            done.values.update(hidden.texts)
    _redact_baselines(connection, screen, rewrite)
    blank = blanker(done.values)
    _redact_results(connection, screen, rewrite, blank, done)
    for column in _QUOTING:
        rewrite.column(column, partial(map_strings, change=blank))
    return done, rewrite


def _redact_baselines(connection: Connection, screen: Screen, rewrite: Rewrite) -> None:
    superseded = set()
    for version in list_versions(connection):
        place = version.suite, version.environment, version.name
        (old,) = load_baselines(connection, [version], version.line)
        privacy, hidden = screen.privacy(*place), Hidden(screen.privacy(*place))
        if not version.ended_as and (*place, version.line) not in superseded:
            superseded.add((*place, version.line))
            privacy.for_keeping(old)
        rewrite.baseline(place, old, screen.baseline(old))
        for variant in old.variants:
            hidden.add(variant.latest, old.definition)
        rewrite.column(
            schema.sightings.c.sighting,
            partial(_sighting_json, hidden),
            schema.sightings.c.baseline_id == version.id,
            place=place,
        )


def _in_strings(privacy: Privacy, blank: Hide, old: object) -> object:
    return map_strings(old, lambda text: blank(privacy.text(text)))


def _sighting_json(hidden: Hidden, old: object) -> object:
    return SIGHTING.dump_python(hidden.sighting(SIGHTING.validate_python(old)), mode="json")


def _redact_results(
    connection: Connection, screen: Screen, rewrite: Rewrite, blank: Hide, done: Redacted
) -> None:
    table = schema.results
    for batch in in_batches(connection.scalars(select(table.c.id)).all()):
        for stored in list_results(connection, table.c.id.in_(batch)):
            old, new = stored.result, screen.result(stored).result
            privacy = screen.privacy(stored.run.suite, stored.run.environment, old.name)
            if privacy.paths:
                done.files += [e.path for e in old.exhibits if isinstance(e, Artifact)]
            if (new.findings, new.error, new.exhibits) != (old.findings, old.error, old.exhibits):
                done.results += 1
                rewrite.findings(stored.id, new.findings)
            if old.error or old.exhibits or not old.status:
                change = partial(_in_strings, privacy, blank)
                for column in (table.c.error, table.c.details, table.c.notes):
                    rewrite.column(column, change, table.c.id == stored.id)
