"""Whether it is safe to release, going by stored runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.checks.caller import Caller
from dejaqa.context.context import Context
from dejaqa.context.options import Options, base_url_of
from dejaqa.findings import CALL, Category, Result, Verdict
from dejaqa.history.files import IMPORT
from dejaqa.operations import Reach
from dejaqa.privacy import privacy
from dejaqa.queries.history import History
from dejaqa.queries.status import current_results
from dejaqa.records import Coverage, Doubt, Release, StoredResult, Subject, Suites
from dejaqa.spec.reach import reach_of
from dejaqa.suite.model import Suite
from dejaqa.suite.request import READS, Repeat


def release_of(context: Context, suites: Suites, environment: str | None) -> Release:
    """With no `environment` it takes the likely one, and also looks at the others."""
    history = History(context)
    chosen = environment or history.likely_environment(suites)
    there = _in(context, chosen)
    latest = current_results(there, suites)
    ran = {(stored.run.suite, stored.result.name) for stored in latest}
    items = [(name, item) for name, suite in suites.items() if suite for item in suite.items()]
    run = max((stored.run for stored in latest), key=lambda run: run.id, default=None)
    release = Release(
        chosen,
        list(suites),
        latest,
        never_run=[
            Result(item.name, Verdict.NEW, category=item.category)
            for name, item in items
            if not item.entry.skip and (name, item.name) not in ran
        ],
        skipped=[item.name for _, item in items if item.entry.skip],
        run=run,
        is_at_usual_url=not run
        or run.base_url in (None, base_url_of(suites[run.suite], there.options)),
        is_guess=not environment and chosen != context.options.environment,
        coverage=_coverage(latest, suites),
    )
    for name, suite in suites.items():
        if own := [stored for stored in latest if stored.run.suite == name]:
            for request, doubt in _doubts(there, suite, own):
                release.doubts.setdefault(doubt, []).append(request)
            if suite and suite.spec and (reach := _reach(history, own)):
                release.reach = _joined(release.reach, reach)
    others = {s.environment or "" for s in history.subjects() if s.suite in suites} - {chosen}
    for name in [] if environment else sorted(others):
        results = [stored.result for stored in current_results(_in(context, name), suites)]
        if failing := [r.name for r in results if r.verdict is Verdict.REGRESSED]:
            release.failing_elsewhere[name] = failing
        elif unchecked := [r.name for r in results if r.error is not None]:
            release.unchecked_elsewhere[name] = unchecked
    return release


def _reach(history: History, latest: list[StoredResult]) -> Reach | None:
    """By the spec as the newest of these runs read it. An earlier one may have gone elsewhere."""
    run = max(latest, key=lambda stored: stored.id).run
    results = [
        replace(s.result, url=s.result.url.replace(s.run.base_url or "", run.base_url or "", 1))
        if s.run.base_url
        else s.result
        for s in latest
    ]
    return reach_of(history.scope(run), run.base_url, results)


def _joined(earlier: Reach | None, reach: Reach) -> Reach:
    """Suites that share a spec count each operation once."""
    every = [*(earlier.operations if earlier else ()), *reach.operations]
    best = {visits.operation: visits for visits in sorted(every, key=lambda v: v.miss is None)}
    return Reach(list(best.values()))


def _coverage(latest: list[StoredResult], suites: Suites) -> Coverage:
    stated = {(name, r.name): r for name, s in suites.items() if s for r in s.requests}
    found, profiles = Coverage(), set()
    for stored in latest:
        result, suite = stored.result, suites[stored.run.suite]
        request = stated.get((stored.run.suite, result.name))
        is_request = result.category is Category.REQUEST
        if not is_request or result.verdict is not Verdict.PASS or result.is_uncovered:
            continue
        if (result.status or 0) >= (300 if isinstance(request, Repeat) else 400):
            found.refusals += 1
        elif request.is_write if request else result.method not in READS:
            found.writes += 1
        else:
            found.reads += 1
        if suite and request and request.auth and request.auth != suite.auth:
            profiles.add(None if request.is_login else request.auth.use)
    found.profiles = sorted(filter(None, profiles))
    return found


def _in(context: Context, environment: str) -> Context:
    return replace(context, options=context.options.aimed_at(environment))


def _doubts(
    context: Context, suite: Suite | None, latest: list[StoredResult]
) -> Iterator[tuple[str, Doubt]]:
    """`latest` are the results of one suite."""
    history, head, run = History(context), context.provenance.commit, latest[0].run
    responses = history.responses(latest)
    requests = {request.name: request for request in suite.requests} if suite else {}
    is_stated = suite and (
        not suite.environments or run.environment in (DEFAULT_ENVIRONMENT, *suite.environments)
    )
    caller = (
        Caller(suite, replace(context, options=Options(run.environment)))
        if suite and is_stated
        else None
    )
    versions = history.versions(Subject(run.suite, run.environment))
    imported = {version.id for version in versions if version.action == IMPORT}
    current = history.baselines(run.suite, [stored.result.name for stored in latest])
    ahead = {name for name, baseline in current.items() if baseline.version.action != IMPORT}
    deployed = max(latest, key=lambda stored: stored.id).run.commit
    for stored in latest:
        name, response = stored.result.name, responses.get(stored.id)
        if stored.line != context.line:
            yield name, Doubt.OTHER_BRANCH
        elif suite and suite.version and deployed and stored.run.commit != deployed:
            yield name, Doubt.OTHER_DEPLOYMENT
        elif head and not (suite and suite.version) and stored.run.commit not in (None, head):
            yield name, Doubt.OTHER_COMMIT
        elif stored.baseline_id in imported and name in ahead:
            yield name, Doubt.NOT_EXPORTED
        elif (
            caller
            and response
            and name in requests
            and privacy.edited_parts(caller.definition(requests[name]), response.definition)
        ):
            yield name, Doubt.EDITED
        elif stored.run.kind == CALL and suite and suite.setup:
            yield name, Doubt.WITHOUT_SETUP
