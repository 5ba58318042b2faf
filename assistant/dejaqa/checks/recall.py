"""A retriever's recall as a kind of check. Its baseline is one snapshot of its rankings."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from dejaqa.api.sender import Sender
from dejaqa.api.unacceptable import unacceptable
from dejaqa.checks.checker import BaselineChecker, Run
from dejaqa.context.options import Acceptance, Sampling
from dejaqa.errors import CallError, CancelledError, ModelError, UsageError
from dejaqa.findings import Kind, Result
from dejaqa.history.records import Entry, NewVersion
from dejaqa.recall.labels import redaction
from dejaqa.records import Baseline, RecallSnapshot, StoredResult
from dejaqa.suite.recall import Recall
from dejaqa.suite.selection import Item
from dejaqa.summary import Summary

if TYPE_CHECKING:
    from dejaqa.recall.judge import Evaluation


class RecallChecker(BaselineChecker[RecallSnapshot]):
    def check(self, run: Run, items: list[Item], baselines: dict[str, Baseline]) -> list[Entry]:
        run.caller.expect_calls(len(items))
        entries = [self._observe(run, item, baselines.get(item.name)) for item in items]
        for result in (entry.result for entry in entries if entry.result.refusal):
            result.notes.append(f"This cannot become a baseline: {result.refusal}.")
        return entries

    def record(self, run: Run, items: list[Item], sampling: Sampling) -> list[Entry]:
        run.caller.expect_calls(len(items))
        entries = [self._observe(run, item, None) for item in items]
        for item, entry in zip(items, entries, strict=True):
            result, problem = entry.result, entry.result.refusal
            result.recorded, result.is_compared = not result.error, False
            run.judge(entry, item.entry)
            if any(f.kind is Kind.EXPECTATION and f.fails() for f in result.findings):
                problem = "it fails its own expectations. Fix the retriever, or what is expected"
            if problem or result.error or not entry.snapshot:
                entry.leave_unchecked(f"{problem or 'it cannot be searched. Fix the index'}.")
                entry.snapshot = None
        return entries

    def _observe(self, run: Run, item: Item, baseline: Baseline | None) -> Entry:
        if (stop := self.context.options.stop) and stop.is_set():
            raise CancelledError("Cancelled.")
        run.caller.hide_environment()
        started = time.perf_counter()
        old = baseline.snapshot.text if baseline and baseline.snapshot else None
        found = self.evaluate(run.caller.sender, item, old)
        run.caller.tick()
        if isinstance(found, str):
            return Entry(Result(item.name, error=found))
        entry = Entry(found.as_result(item.name))
        result = entry.result
        result.elapsed_ms = round((time.perf_counter() - started) * 1000, 1)
        result.refusal = found.blindness
        if baseline:
            version = baseline.version
            entry.baseline_id, result.baseline_version = version.id, version.number
        if found.snapshot and not found.blindness:
            entry.snapshot = RecallSnapshot(found.snapshot, self.context.options.clock())
        return entry

    def evaluate(self, sender: Sender, item: Item, baseline: str | None) -> Evaluation | str:
        """Or why the retriever could not be asked."""
        from dejaqa.recall.evaluation import evaluate
        from dejaqa.recall.opener import Opener

        entry, options, redact = item.entry, self.context.options, redaction(sender)
        assert isinstance(entry, Recall)
        concurrency = options.concurrency or self.suite.concurrency
        try:
            opener = Opener(entry, sender, concurrency, options.guard, options.stop)
            memories, queries = opener.memories(), opener.queries()
            with opener.retriever(memories) as retriever:
                return evaluate(
                    retriever,
                    queries,
                    memories=memories,
                    baseline=baseline,
                    policy=entry,
                    redact=redact,
                )
        except (CallError, ModelError) as error:
            return redact(str(error))
        except UsageError as error:
            where = filter(None, (self.suite.source_of(item), f'recall "{item.name}"', str(error)))
            raise UsageError(redact(": ".join(where))) from None

    def recorded_version(
        self, run: Run, item: Item, entry: Entry, old: Baseline | None, more: bool
    ) -> NewVersion:
        summary, replaced = Summary("a snapshot"), old.version.id if old else None
        return NewVersion(item.name, "record", [], {}, summary, replaced, snapshot=entry.snapshot)

    def accepted_version(
        self,
        item: Item,
        result: Result,
        seen: RecallSnapshot,
        old: Baseline | None,
        wanted: Acceptance,
    ) -> NewVersion:
        if wanted.paths or wanted.also or wanted.variant:
            raise UsageError(
                "a recall result is accepted whole. Leave out --path, --also and --as."
            )
        if problem := unacceptable(result.findings):
            raise UsageError(problem)
        summary = Summary.of(result.findings, "its latest rankings")
        replaced = old.version.id if old else None
        return NewVersion(item.name, "accept", [], {}, summary, replaced, seen.id, snapshot=seen)

    def compare_again(
        self, item: Item | None, stored: StoredResult, seen: RecallSnapshot, baseline: Baseline
    ) -> None:
        """A snapshot cannot be searched, so only its own accept settles a result."""
        if baseline.version.source_response_id == seen.id:
            stored.result.findings, stored.result.is_compared = [], True
