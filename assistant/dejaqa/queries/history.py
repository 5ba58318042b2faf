"""Questions to the ledger. Nothing here calls a service or changes the store."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from itertools import groupby

from sqlalchemy import ColumnElement, select

from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.changes import group_changes
from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.response import Response
from dejaqa.context.context import Context
from dejaqa.errors import UsageError
from dejaqa.findings import Change, Finding, Kind, Report, RunInfo
from dejaqa.history import schema
from dejaqa.history.baselines import current_baselines, list_versions
from dejaqa.history.fields import field_lives, field_names
from dejaqa.history.responses import load_responses, load_snapshots
from dejaqa.history.runs import in_past_of, latest_results, list_results, list_runs, load_runs
from dejaqa.history.scopes import load_scope
from dejaqa.history.search.episodes import episode_of, search_decisions, search_findings
from dejaqa.history.search.similar import find_similar
from dejaqa.history.shards import last_run, missing_shards
from dejaqa.operations import Scope
from dejaqa.privacy.screen import Screen, suites_of
from dejaqa.queries.background import load_backgrounds
from dejaqa.queries.origins import trace
from dejaqa.queries.periods import Period
from dejaqa.queries.trends import values_at
from dejaqa.records import (
    MOST_RESULTS,
    Background,
    Baseline,
    Embedder,
    Episode,
    FieldLife,
    Match,
    PastChange,
    Reading,
    RecallSnapshot,
    StoredResponse,
    StoredResult,
    Subject,
    Suites,
    Version,
)
from dejaqa.spec.reach import reach_of
from dejaqa.suite.loader import load_suite
from dejaqa.suite.model import Suite
from dejaqa.wording import listing

_OVERLAPPING_RUNS = 50
_RECENT_RUNS = 50
_RECENT_FINDINGS = 300


def _about(subject: Subject) -> list[ColumnElement[bool]]:
    wanted = asdict(subject).items()
    return [schema.requests.c[key] == value for key, value in wanted if value is not None]


def _held_in(response: Response, path: str) -> list[str]:
    if header := header_at(path):
        return [response.headers[header]] if header in response.headers else []
    return values_at(response.body.value, path)


class History:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._read = context.store.database.read
        self._screen = Screen(context)

    @property
    def today(self) -> date:
        return self._context.options.clock().astimezone().date()

    @property
    def line(self) -> str:
        return self._context.line

    def subjects(self) -> list[Subject]:
        table = schema.requests
        with self._read() as connection:
            rows = connection.execute(select(table).order_by(table.c.id))
            return [Subject(row.suite, row.environment, row.name) for row in rows]

    def suites(self) -> dict[str, Suite | None]:
        """Each suite that has run, the most recent first, from the file that it last ran from."""
        return suites_of(self._context, load_suite)

    def likely_environment(self, suites: Suites) -> str:
        """The chosen one, or where that is the default and has never run, the last run's."""
        own = self._context.options.environment
        subjects = [subject for subject in self.subjects() if subject.suite in suites]
        is_unused = subjects and all(subject.environment != own for subject in subjects)
        if own == DEFAULT_ENVIRONMENT and is_unused:
            return self.runs(Subject(subjects[-1].suite), 1)[0][0].environment
        return own

    def runs(
        self, subject: Subject, limit: int, branch: str | None = None
    ) -> list[tuple[RunInfo, dict[str, int]]]:
        wanted = {"suite": subject.suite, "environment": subject.environment, "branch": branch}
        conditions = [schema.runs.c[key] == value for key, value in wanted.items() if value]
        if subject.name:
            named = select(schema.results.c.run_id).join(schema.requests).where(*_about(subject))
            conditions.append(schema.runs.c.id.in_(named))
        with self._read() as connection:
            return list_runs(connection, *conditions, limit=limit)

    def run(self, run_id: int) -> RunInfo:
        with self._read() as connection:
            found = load_runs(connection, [run_id] if 0 < run_id < 2**31 else [])
        if not found:
            raise UsageError(f"the store has no run {run_id}. `dejaqa history` lists the runs.")
        return found[run_id]

    def report(
        self, subject: Subject, run_id: int | None = None, branch: str | None = None
    ) -> Report:
        """A stored run: the given one, or the last."""
        if run_id is None:
            recent = [run for run, _ in self.runs(subject, _OVERLAPPING_RUNS, branch)]
            if not recent:
                raise UsageError("the store has no such run. `dejaqa history` lists the runs.")
            with self._read() as connection:
                run_id = last_run(connection, recent, self._context.provenance.pipeline).id
        run = self.run(run_id)
        with self._read() as connection:
            stored = list_results(connection, schema.results.c.run_id == run.id)
            missing = missing_shards(connection, run.id)
        report = Report(run.suite, [s.result for s in self._screen.results(stored[::-1])], run)
        report.changes = group_changes(report.results)
        trace(self._context, report.changes, run)
        report.reach = reach_of(self.scope(run), run.base_url, report.results)
        if missing:
            report.is_incomplete = True
            report.warnings.append(
                f"this run lacks shard {listing(list(map(str, missing)), 8)}. "
                "Run that in the same pipeline."
            )
        return report

    def changes_in(self, stored: StoredResult) -> list[Change]:
        """With their origins, as far as this one result shows them."""
        changes = group_changes([stored.result])
        trace(self._context, changes, stored.run)
        return changes

    def scope(self, run: RunInfo) -> Scope:
        with self._read() as connection:
            return load_scope(connection, run.id)

    def results(
        self,
        subject: Subject,
        limit: int | None,
        branch: str | None = None,
        run_id: int | None = None,
    ) -> list[StoredResult]:
        """The newest first, on one branch or on all."""
        conditions = _about(subject)
        if branch:
            conditions.append(schema.results.c.line == self._context.provenance.line_of(branch))
        if run_id is not None:
            conditions.append(schema.runs.c.id == run_id)
        return self._results(conditions, limit)

    def _results(
        self, conditions: list[ColumnElement[bool]], limit: int | None
    ) -> list[StoredResult]:
        with self._read() as connection:
            found = list_results(connection, *conditions, limit=limit)
        return self._screen.results(found)

    def own_results(
        self,
        subject: Subject,
        limit: int | None = _RECENT_RUNS,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> list[StoredResult]:
        """The newest first: this branch's, and before those, the default branch's."""
        conditions = [*_about(subject), in_past_of(self._context.line)]
        if since:
            conditions.append(schema.runs.c.started_at >= since)
        if until:
            conditions.append(schema.runs.c.started_at < until)
        return self._results(conditions, limit)

    def latest(self, subject: Subject) -> list[StoredResult]:
        """Each request's last result on this branch, or on the default one if it has none here."""
        found: dict[tuple[str, str, str], StoredResult] = {}
        with self._read() as connection:
            for line in dict.fromkeys((schema.DEFAULT_LINE, self._context.line)):
                for item in latest_results(
                    connection,
                    line,
                    *_about(subject),
                    as_of_run=self._context.options.as_of_run,
                ):
                    found[item.run.suite, item.run.environment, item.result.name] = item
        return self._screen.results(list(found.values()))

    def value_series(self, results: list[StoredResult], path: str) -> list[Reading]:
        """Oldest first, one reading per change. `results` are the newest first."""
        responses, header = self.responses(results), header_at(path)
        seen = [
            (stored.run, response.status // 100, _held_in(response, path))
            for stored in reversed(results)
            if (response := responses.get(stored.id)) and (header or response.body.kind == "json")
        ]
        # An error says nothing of a success's fields, nor a success of an error's.
        classes = {status for _, status, values in seen if values}
        series: list[Reading] = []
        for run, _, values in (one for one in seen if one[1] == min(classes, default=2)):
            if series and series[-1].values == values:
                series[-1] = replace(series[-1], last=run)
            else:
                series.append(Reading(values, run, run))
        return series

    def superseding(self, shown: StoredResult) -> StoredResult | None:
        """The request's latest answered run on that branch, if it found something else."""

        def essence(stored: StoredResult) -> set[tuple[Kind, str | None, str | None]]:
            return {
                (f.kind, f.path, f.after if f.kind is Kind.VALUE else None)
                for f in stored.result.findings
                if f.fails()
            }

        subject = Subject(shown.run.suite, shown.run.environment, shown.result.name)
        latest = next(
            s
            for s in [*self.results(subject, _RECENT_RUNS, shown.run.branch), shown]
            if s.response_id
        )
        return latest if latest.id > shown.id and essence(latest) != essence(shown) else None

    def responses(self, results: list[StoredResult]) -> dict[int, StoredResponse]:
        """By the id of the result."""
        with self._read() as connection:
            found = load_responses(connection, (r.response_id for r in results if r.response_id))
        return {
            r.id: self._screen.response(
                found[r.response_id], r.run.suite, r.run.environment, r.result.name
            )
            for r in results
            if r.response_id in found
        }

    def snapshots(self, results: list[StoredResult]) -> dict[int, RecallSnapshot]:
        """By the id of the result."""
        with self._read() as connection:
            found = load_snapshots(connection, (r.response_id for r in results if r.response_id))
        return {r.id: found[r.response_id] for r in results if r.response_id in found}

    def backgrounds(
        self, run: RunInfo, with_bodies: Sequence[str], most_characters: int
    ) -> dict[str, Background]:
        return load_backgrounds(self._context, run, with_bodies, most_characters)

    def versions(self, subject: Subject, limit: int | None = None) -> list[Version]:
        with self._read() as connection:
            found = list_versions(connection, *_about(subject), limit=limit)
        return list(map(self._screen.version, found))

    def deciders(self, limit: int) -> list[str]:
        """Who made the latest versions, other than by recording."""
        with self._read() as connection:
            found = list_versions(connection, limit=limit)
        return [version.author for version in found if version.action != "record"]

    def baselines(self, suite: str, names: list[str]) -> dict[str, Baseline]:
        with self._read() as connection:
            found = current_baselines(connection, self._context.address(suite), set(names))
        return {name: self._screen.baseline(baseline) for name, baseline in found.items()}

    def field_names(self) -> list[str]:
        with self._read() as connection:
            names = field_names(connection)
        return list(dict.fromkeys(map(self._screen.name, names)))

    def recent_findings(self) -> list[Finding]:
        """The latest first."""
        firsts = schema.findings.c.first_run_id == schema.results.c.run_id
        having = schema.results.c.id.in_(select(schema.findings.c.result_id).where(firsts))
        return [f for s in self._results([having], _RECENT_FINDINGS) for f in s.result.findings]

    def field_lives(self, field: str, subject: Subject) -> list[FieldLife]:
        with self._read() as connection:
            found = field_lives(connection, field, self._context.line, *_about(subject))
        return list(map(self._screen.life, found))

    def episodes(self, text: str, embedder: Embedder) -> list[Episode]:
        """Past findings whose words are near these, the nearest first."""
        store = self._context.store
        found = search_findings(store.database, store.index, self._safe(embedder), text)
        return list(map(self._episode, found))

    def past_changes(
        self, subject: Subject, kinds: Collection[Kind], branch: str | None, period: Period
    ) -> list[PastChange]:
        """Each in the run that first showed it, the newest first, from `MOST_RESULTS` results."""
        found, lines = schema.findings.c, {schema.DEFAULT_LINE, self.line}
        firsts = select(found.result_id).where(
            found.first_run_id == schema.results.c.run_id, found.kind.in_(kinds)
        )
        conditions = [
            *_about(subject),
            schema.results.c.id.in_(firsts),
            schema.runs.c.started_at.between(period.start, period.end),
            schema.runs.c.branch == branch if branch else schema.results.c.line.in_(lines),
        ]
        past = []
        newest_first = sorted(self._results(conditions, MOST_RESULTS), key=lambda s: -s.run.id)
        for run, alike in groupby(newest_first, key=lambda stored: stored.run):
            held = {id(stored.result): stored for stored in reversed([*alike])}
            for change in group_changes([stored.result for stored in held.values()]):
                change.occurrences = [o for o in change.occurrences if o.finding.first_seen == run]
                if change.lead and change.lead.kind in kinds:
                    past.append(PastChange(change, held[id(change.occurrences[0].result)]))
        return past

    def ending(self, past: PastChange) -> Episode:
        own, listed = past.change.findings[0], past.first.result.findings
        position = [(f.kind, f.path) for f in listed].index((own.kind, own.path))
        with self._read() as connection:
            return self._episode(episode_of(connection, past.first.id, position))

    def trace(self, changes: Sequence[Change], run: RunInfo) -> None:
        """Gives changes their origins, also those that fail no check."""
        trace(self._context, changes, run, is_thorough=True)

    def _episode(self, old: Episode) -> Episode:
        screen = self._screen
        decision = old.decision and screen.version(old.decision)
        return Episode(
            screen.result(old.first), screen.finding(old.first, old.finding), decision, old.fixed_in
        )

    def _safe(self, embedder: Embedder) -> Embedder:
        """The index is filled from the ledger as it is, which a provider must then not see."""
        return embedder if embedder.is_offline or not self._screen.predates_rules() else Embedder()

    def decisions(self, text: str, embedder: Embedder) -> list[Version]:
        store = self._context.store
        found = search_decisions(store.database, store.index, self._safe(embedder), text)
        return list(map(self._screen.version, found))

    def similar(self, response: Response, limit: int = 5) -> list[Match]:
        store = self._context.store
        return [
            replace(m, response=self._screen.response(m.response, m.suite, m.environment, m.name))
            for m in find_similar(store.database, store.index, response, limit)
        ]
