"""What the pipeline, `accept` and the status know of a kind of check."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from dejaqa.checks.caller import Caller
from dejaqa.checks.verdict import judge_in_suite
from dejaqa.context.context import Context
from dejaqa.context.options import Acceptance, Sampling
from dejaqa.findings import Finding, Result, RunInfo, Severity
from dejaqa.history.records import Entry, NewVersion
from dejaqa.records import Baseline, RecallSnapshot, StoredResponse, StoredResult
from dejaqa.suite.checks import Check
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request
from dejaqa.suite.selection import Item

Seen = TypeVar("Seen", StoredResponse, RecallSnapshot)


@dataclass(frozen=True)
class Run:
    """A run that is under way. `fail_on` is None while it records."""

    info: RunInfo
    caller: Caller
    fail_on: Severity | None

    def judge(self, entry: Entry, stated: Request | Check) -> None:
        entry.fail_on, today = self.fail_on, self.info.started_at.astimezone().date()
        judge_in_suite(entry.result, self.caller.suite, stated, today, self.fail_on)


class Checker(ABC):
    """It states what it found, and leaves the verdict to the judge."""

    reads_baselines = False

    def __init__(self, context: Context, suite: Suite) -> None:
        self.context, self.suite = context, suite

    @abstractmethod
    def check(self, run: Run, items: list[Item], baselines: dict[str, Baseline]) -> list[Entry]:
        """One entry for each item. It may take its own out of `baselines`, to free the memory."""

    def blank(self, item: Item) -> Result:
        """The result of an item that is not run."""
        return Result(item.name)

    def warnings(self) -> list[str]:
        return []


class BaselineChecker(Checker, Generic[Seen]):
    """A checker whose observations can become a baseline."""

    reads_baselines = True

    @abstractmethod
    def record(self, run: Run, items: list[Item], sampling: Sampling) -> list[Entry]:
        """One entry for each item: `recorded`, or with an error that says why not."""

    @abstractmethod
    def recorded_version(
        self, run: Run, item: Item, entry: Entry, old: Baseline | None, more: bool
    ) -> NewVersion | None:
        """None where it leaves the entry unchecked after all."""

    @abstractmethod
    def accepted_version(
        self,
        item: Item,
        result: Result,
        seen: Seen,
        old: Baseline | None,
        wanted: Acceptance,
    ) -> NewVersion | str:
        """The next version, or why none is needed. A UsageError says why there can be none."""

    def changes_at(
        self, item: Item, result: Result, seen: Seen, old: Baseline, paths: Sequence[str]
    ) -> dict[str, list[Finding]]:
        """What accepting each JSONPath would take. Only the paths at which something changed."""
        return {}

    @abstractmethod
    def compare_again(
        self, item: Item | None, stored: StoredResult, seen: Seen, baseline: Baseline
    ) -> None:
        """Brings its findings up to today's baseline. With no `item`, the rules are unknown."""
