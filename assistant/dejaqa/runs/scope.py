"""A run's look at the suite's spec. It comes after the last request, and changes no verdict."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from dejaqa.api.loop import in_own_thread
from dejaqa.checks.caller import Caller
from dejaqa.context.context import Context
from dejaqa.errors import CallError, DejaqaError, StoreError
from dejaqa.findings import CALL, Result, RunInfo
from dejaqa.history.scopes import last_outline
from dejaqa.operations import Outline, Scope
from dejaqa.spec.matching import Matcher
from dejaqa.spec.reach import place_steps

_CHECK_SECONDS, _RECORD_SECONDS = 2.0, 30.0
_SLOW_SECONDS = 0.5


def scope_of(
    context: Context, caller: Caller, run: RunInfo, results: Sequence[Result], warnings: list[str]
) -> Scope:
    """Also says in the results which removals the spec had announced."""
    names = {result.name for result in results}
    scope = Scope([step for step in caller.runner.statuses.items() if step[0] not in names])
    if not caller.suite.spec:
        return scope
    # A suite with no spec does not pay for loading the importer.
    from dejaqa.spec.deprecation import note_deprecations

    with suppress(StoreError), context.store.database.read() as connection:
        scope.outline = last_outline(connection, run.suite, run.environment)
    old, is_recording = scope.outline, run.kind == "record"
    if not (old and (run.kind == CALL or (old.is_slow and not is_recording))):
        seconds = _RECORD_SECONDS if is_recording else _CHECK_SECONDS
        try:
            reading = in_own_thread(_outline, context, caller, run, results, old, seconds)
            scope.outline = reading.result(seconds)
        except TimeoutError:
            scope.outline = old and replace(old, is_slow=True)
            problem = f"the spec was not read within {seconds:g} s. `dejaqa record` waits longer."
            warnings.append(f"{problem} {_outcome(old)}")
        except Exception as error:  # noqa: BLE001 - no spec may cost a run its verdicts
            problem = (
                str(error) if isinstance(error, DejaqaError) else f"the spec is broken ({error!r})."
            )
            warnings.append(f"{problem} {_outcome(old)}")
    if outline := scope.outline:
        scope.placed = place_steps(caller.builder, outline, run.base_url, results, scope)
        note_deprecations(outline, run.base_url, results)
    return scope


def _outcome(old: Outline | None) -> str:
    return "Coverage goes by the spec of an earlier run." if old else "Coverage is left out."


def _outline(
    context: Context,
    caller: Caller,
    run: RunInfo,
    results: Sequence[Result],
    old: Outline | None,
    seconds: float,
) -> Outline:
    from dejaqa.spec.deprecation import marks_in, with_marks
    from dejaqa.spec.reading import read_spec, stated_spec

    started, suite = time.monotonic(), caller.suite
    named = stated_spec(suite.spec or "", suite.folder)
    if caller.obstacle and isinstance(named, str):
        raise CallError("the spec was not fetched, since the service is not ready.")
    spec = read_spec(named, caller.sender, context.options.guard, seconds + 1)
    outline = Outline(spec.operations, spec.prefixes)
    matcher = Matcher(outline, run.base_url)
    called = filter(None, {matcher.find(result.method, result.url) for result in results})
    outline.deprecated = with_marks(old.deprecated if old else {}, marks_in(spec, called))
    outline.is_slow = time.monotonic() - started > _SLOW_SECONDS
    return outline
