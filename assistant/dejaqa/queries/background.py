"""What lies behind a run's results: their bodies and their past, as they were at that run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, Row, bindparam, func, select

from dejaqa.compare.baseline import Variant
from dejaqa.compare.response import Response
from dejaqa.context.context import Context
from dejaqa.findings import Kind, RunInfo, Verdict
from dejaqa.history.baselines import list_versions, load_baselines
from dejaqa.history.due_variants import Part
from dejaqa.history.responses import load_responses
from dejaqa.history.runs import in_past_of, load_runs
from dejaqa.history.schema import baselines, findings, requests, responses, results
from dejaqa.history.snapshots import SNAPSHOT
from dejaqa.privacy.privacy import Privacy
from dejaqa.privacy.screen import Screen
from dejaqa.records import MOST_RUNS, Background, Moment, StoredResponse

_Link = Row[int, int, str, str, str, int | None, int | None, int | None]


def load_backgrounds(
    context: Context, run: RunInfo, with_bodies: Sequence[str], most_characters: int
) -> dict[str, Background]:
    """By the name of the result. The named ones get their bodies, in order, while there is room."""
    ids = results.c.response_id, results.c.compared_id, results.c.baseline_id
    own = results.c.id, results.c.request_id, results.c.line, results.c.verdict
    query = select(*own, requests.c.name, *ids)
    screen = Screen(context)
    with context.store.database.read() as connection:
        links = connection.execute(query.join(requests).where(results.c.run_id == run.id)).all()
        pasts = _pasts(connection, links)
        backgrounds = {link.name: Background(past=pasts[link.id]) for link in links}
        named = {link.name: link for link in links}
        for name in with_bodies:
            if most_characters > 0:
                _add_bodies(connection, named[name], background := backgrounds[name])
                _redact(background, screen.privacy(run.suite, run.environment, name))
                most_characters -= len(background.response.text) if background.response else 0
    return backgrounds


def _add_bodies(connection: Connection, link: _Link, background: Background) -> None:
    found = load_responses(connection, filter(None, (link.response_id, link.compared_id)))
    response, compared = found.get(link.response_id), found.get(link.compared_id)
    if response is None:
        return
    versions = list_versions(connection, baselines.c.id == link.baseline_id)
    loaded = load_baselines(connection, versions, link.line)
    variants = [variant for baseline in loaded for variant in baseline.variants]
    background.response = response
    if compared:
        background.compared = next(
            (v for v in variants if _ends_with(v, compared)), Variant([compared])
        )
    elif variants and link.verdict in (Verdict.PASS, Verdict.REGRESSED):
        # A result from before the store noted what it was compared with.
        alike = [variant for variant in variants if variant.latest.status == response.status]
        background.compared = (alike or variants)[-1]
    own = [at for at, variant in enumerate(variants) if variant is background.compared]
    background.watched = Part(loaded[0], own).sightings if loaded else []


def _redact(background: Background, privacy: Privacy) -> None:
    """The run, or its baseline, may be older than a rule."""

    def redacted(old: Response) -> Response:
        return privacy.response(old, old.definition) if isinstance(old, StoredResponse) else old

    background.response = background.response and redacted(background.response)
    if variant := background.compared:
        background.compared = replace(variant, samples=list(map(redacted, variant.samples)))


def _ends_with(variant: Variant, response: StoredResponse) -> bool:
    return isinstance(variant.latest, StoredResponse) and variant.latest.id == response.id


def _pasts(connection: Connection, links: Sequence[_Link]) -> dict[int, list[Moment]]:
    """Only the columns that a timeline draws: whole results would cost seconds in a large run."""
    if not links:
        return {}
    own = select(findings.c.id).where(findings.c.result_id == results.c.id)
    query = (
        select(
            results.c.run_id,
            results.c.verdict,
            results.c.recorded,
            own.where(findings.c.kind == Kind.FLAKY).exists(),
            own.where(findings.c.known.is_not(None)).exists(),
            results.c.error.is_not(None),
            baselines.c.version,
            func.coalesce(responses.c.elapsed_ms, results.c.details["elapsed_ms"].as_float()),
        )
        .select_from(results)
        .outerjoin(
            responses, (responses.c.id == results.c.response_id) & (responses.c.method != SNAPSHOT)
        )
        .outerjoin(baselines, baselines.c.id == results.c.baseline_id)
        .where(results.c.request_id == bindparam("request"), results.c.id <= bindparam("last"))
        .where(in_past_of(links[0].line))
        .order_by(results.c.id.desc())
        .limit(MOST_RUNS)
    )
    rows = {
        link.id: connection.execute(query, {"request": link.request_id, "last": link.id}).all()
        for link in links
    }
    runs = load_runs(connection, (row.run_id for found in rows.values() for row in found))
    return {
        at: [Moment(runs[row[0]], Verdict(row[1]), *row[2:]) for row in reversed(found)]
        for at, found in rows.items()
    }
