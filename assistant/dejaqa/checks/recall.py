"""The `recall` section's part in a record and a check."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from dejaqa.api.building import Builder
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.personal.text import Fields, hide_in_text
from dejaqa.api.sender import Sender
from dejaqa.checks.caller import Caller
from dejaqa.checks.known import excuse
from dejaqa.compare.response import Response
from dejaqa.context.context import Context
from dejaqa.errors import CallError, CancelledError, ModelError, UsageError
from dejaqa.findings import Kind, Result, Verdict
from dejaqa.history.records import Baseline, Entry
from dejaqa.suite.model import Suite
from dejaqa.suite.recall import Recall
from dejaqa.suite.selection import Item

if TYPE_CHECKING:
    from dejaqa.recall.judging import Evaluation

NO_BASELINE = "This cannot become a baseline"


def redaction(sender: Sender) -> Callable[[str], str]:
    """With no key, so that a query has the same name on every machine."""
    fields = Fields.of(tuple(sender.builder.suite.redact))
    return lambda text: hide_in_text(sender.redactor.text(text), fields)


def record_recall(context: Context, caller: Caller, items: list[Item]) -> list[Entry]:
    """One entry for each item. One that is `recorded` holds one snapshot, its baseline."""
    caller.expect_calls(len(items))
    entries = []
    for item in items:
        entry, found = _run(context, caller, item, None)
        entries.append(entry)
        if found:
            conclude_recording(entry, found)
    return entries


def check_recall(
    context: Context, caller: Caller, items: list[Item], baselines: Mapping[str, Baseline]
) -> list[Entry]:
    """One entry for each item. Its snapshot, if it has one, is what `accept` would take."""
    caller.expect_calls(len(items))
    entries = []
    for item in items:
        baseline = baselines.get(item.name)
        entry, found = _run(context, caller, item, baseline)
        entries.append(entry)
        if found:
            conclude_check(entry, found, baseline)
    return entries


def entry_of(name: str, found: Evaluation, now: datetime) -> Entry:
    result = Result(
        name, Verdict.NEW, findings=found.findings, notes=found.notes, exhibits=found.exhibits
    )
    return Entry(result, [Response.snapshot(found.snapshot, now)] if found.snapshot else [])


def conclude_recording(entry: Entry, found: Evaluation) -> None:
    result = entry.result
    if refusal := _refusal(result, found):
        result.verdict, result.error = Verdict.ERROR, f"not recorded: {refusal}."
        entry.responses = []
    else:
        result.recorded = True


def conclude_check(entry: Entry, found: Evaluation, baseline: Baseline | None) -> None:
    result = entry.result
    if baseline:
        entry.baseline_id, result.baseline_version = baseline.version.id, baseline.version.number
    result.verdict = found.verdict
    # Explicit expectations are a check by themselves. Labels and bare queries are not.
    if found.unchecked and not any(finding.fails() for finding in result.findings):
        result.verdict = Verdict.NEW
    if found.blindness:
        entry.responses = []
        result.notes.append(f"{NO_BASELINE}: {found.blindness}.")


def _refusal(result: Result, found: Evaluation) -> str | None:
    if any(f.kind is Kind.EXPECTATION and f.fails() for f in result.findings):
        return "it fails its own expectations. Fix the retriever, or what is expected"
    return found.blindness if found.snapshot else "it cannot be searched. Fix the index"


def _run(
    context: Context, caller: Caller, item: Item, baseline: Baseline | None
) -> tuple[Entry, Evaluation | None]:
    if context.options.stop and context.options.stop.is_set():
        raise CancelledError("Cancelled.")
    started = time.perf_counter()
    redact = redaction(caller.sender)
    try:
        found = _evaluate(context, caller, item, baseline)
    except (CallError, ModelError) as error:
        return Entry(Result(item.name, Verdict.ERROR, error=redact(str(error)))), None
    except UsageError as error:
        where = filter(None, (caller.suite.source_of(item), f'recall "{item.name}"', str(error)))
        raise UsageError(redact(": ".join(where))) from None
    finally:
        caller.tick()
    now = context.options.clock()
    entry = entry_of(item.name, found, now)
    result = entry.result
    result.elapsed_ms = round((time.perf_counter() - started) * 1000, 1)
    # On a copy, since `check` adds the notes on known bugs itself.
    excused = replace(result, notes=[])
    excuse(excused, [*item.entry.known, *caller.suite.known], [], now.astimezone().date())
    result.findings = excused.findings
    return entry, found


def _evaluate(
    context: Context, caller: Caller, item: Item, baseline: Baseline | None
) -> Evaluation:
    from dejaqa.recall.evaluation import evaluate
    from dejaqa.recall.opening import Opener

    entry, options = item.entry, context.options
    assert isinstance(entry, Recall)
    concurrency = options.concurrency or caller.suite.concurrency
    opener = Opener(entry, caller.sender, concurrency, options.guard, options.stop)
    memories, queries = opener.memories(), opener.queries()
    with opener.retriever(memories) as retriever:
        return evaluate(
            retriever,
            queries,
            memories=memories,
            baseline=baseline.variants[-1].latest.text if baseline else None,
            policy=entry,
            redact=redaction(caller.sender),
        )


def query_labels(suite: Suite, entry: Recall, environment: str) -> list[str]:
    """Each query as its findings name it. Nothing is searched."""
    from dejaqa.recall.names import Names
    from dejaqa.recall.opening import Opener

    sender = Sender(Builder(suite, environment), Pseudonyms(str))
    names = Names(redact=redaction(sender))
    return list(dict.fromkeys(map(names.query, Opener(entry, sender).queries())))
