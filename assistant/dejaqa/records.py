"""What the workspace returns, besides a run's report. Nothing here reaches a store."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

from dejaqa.compare.baseline import Variant
from dejaqa.compare.response import Response
from dejaqa.compare.sightings import Sighting
from dejaqa.errors import DejaqaError
from dejaqa.findings import Change, Finding, Report, Result, RunInfo, Verdict
from dejaqa.operations import Reach
from dejaqa.summary import Summary

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from dejaqa.suite.model import Suite

# How many runs a Background looks back over.
MOST_RUNS = 30
# How many results a search of past changes reads.
MOST_RESULTS = 5000

Suites = Mapping[str, "Suite | None"]
"""By name. None stands for a suite whose file is not at hand."""


@dataclass(frozen=True)
class Subject:
    """Which requests a question is about. None means any."""

    suite: str | None = None
    environment: str | None = None
    name: str | None = None


@dataclass(frozen=True)
class StoredResponse(Response):
    id: int = 0
    definition: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RecallSnapshot:
    """A retriever's rankings, as JSON. `id` is 0 until it is stored."""

    text: str
    captured_at: datetime
    id: int = 0


@dataclass
class StoredResult:
    id: int
    run: RunInfo
    line: str
    result: Result
    is_clean: bool
    response_id: int | None
    baseline_id: int | None
    compared_id: int | None = None


@dataclass(frozen=True)
class Version:
    """One version of a request's baseline: who made it, when and why."""

    id: int
    suite: str
    environment: str
    name: str
    line: str
    number: int
    action: str
    summary: Summary
    author: str
    reason: str | None
    created_at: datetime
    replaces_id: int | None = None
    source_response_id: int | None = None
    ended_as: str | None = None
    ended_by: str | None = None


@dataclass
class Baseline:
    """A request's has variants, and a retriever's a snapshot."""

    version: Version
    variants: list[Variant]
    definition: dict[str, str]
    sightings: list[Sighting]
    snapshot: RecallSnapshot | None = None


@dataclass
class Decision:
    """The versions that a decision made or ended, and what it left alone, with the reason."""

    action: str
    versions: list[Version] = field(default_factory=list)
    unchanged: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    # By request: the patch that stands in for a new version, or that the user still has to export.
    patches: dict[str, str] = field(default_factory=dict)
    # What `--all` or `--change` took, each in the results that it was taken from.
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True)
class Spell:
    """An unbroken series of runs in which a field was there, or was not."""

    present: bool
    first: RunInfo
    last: RunInfo


@dataclass(frozen=True)
class FieldLife:
    """`spells` are the latest ones, oldest first. `is_whole` is false if earlier ones were cut."""

    suite: str
    environment: str
    name: str
    path: str
    spells: list[Spell]
    is_whole: bool


@dataclass(frozen=True)
class Match:
    """The latest of the stored responses that say the same. Likeness runs from 0 to 1."""

    suite: str
    environment: str
    name: str
    run_id: int
    response: StoredResponse
    shape_likeness: float
    value_likeness: float
    times_seen: int


@dataclass(frozen=True)
class Episode:
    """A finding from its first appearance on. With no `decision` and no `fixed_in`, it is open."""

    first: StoredResult
    finding: Finding
    decision: Version | None
    fixed_in: RunInfo | None


@dataclass(frozen=True)
class Embedder:
    """What searches by words. With no `make` it is the offline one, which hashes them."""

    name: str = "words-1"
    make: Callable[[], Embeddings] | None = None

    @property
    def is_offline(self) -> bool:
        return self.make is None


@dataclass(frozen=True)
class Reading:
    """What a path or a header held from `run` to `last`. It has no values where it was absent."""

    values: list[str]
    run: RunInfo
    last: RunInfo


@dataclass(eq=False)
class PastChange:
    """A change as the run of `first`, the first of its results, found it."""

    change: Change
    first: StoredResult


class Moment(NamedTuple):
    """One request in one run."""

    run: RunInfo
    verdict: Verdict
    recorded: bool
    is_flaky: bool
    is_known: bool
    has_error: bool
    baseline_version: int | None
    elapsed_ms: float | None


@dataclass
class Background:
    response: Response | None = None
    # The last of its samples is the one that the response was compared with.
    compared: Variant | None = None
    # The fields that its baseline watches, as if `compared` were the only variant.
    watched: list[Sighting] = field(default_factory=list)
    # The oldest first, and this run last.
    past: list[Moment] = field(default_factory=list)


@dataclass(frozen=True)
class Trouble:
    """A state of a request that is announced when it begins, when it worsens and when it ends."""

    # Keeps its notices apart from those of another trouble for the same audience.
    suffix: str
    # What is wrong with a result, as keys that stay the same from run to run.
    keys: Callable[[Result], list[str]]
    is_over: Callable[[Result], bool]


@dataclass(frozen=True)
class Approval:
    author: str
    proposal: str
    reason: str | None
    approved_at: datetime


@dataclass(frozen=True)
class Observation:
    subject: str
    state: Literal["ok", "note", "problem"]
    message: str

    @classmethod
    def of(cls, subject: str, look: Callable[[], str]) -> Observation:
        try:
            return cls(subject, "ok", look())
        except DejaqaError as error:
            return cls(subject, "problem", str(error))


@dataclass(frozen=True)
class Checked:
    """`suite` stands for what was checked, in `accept` and `export`."""

    suite: Suite
    report: Report

    @property
    def result(self) -> Result:
        return self.report.results[0]


class Safety(StrEnum):
    SAFE = "safe"
    NOT_SAFE = "not_safe"
    UNKNOWN = "unknown"


class Doubt(StrEnum):
    """Why a request's last result says nothing certain about the present."""

    OTHER_BRANCH = "other_branch"
    OTHER_DEPLOYMENT = "other_deployment"
    OTHER_COMMIT = "other_commit"
    NOT_EXPORTED = "not_exported"
    EDITED = "edited"
    WITHOUT_SETUP = "without_setup"


@dataclass
class Coverage:
    """What the requests that passed show of the service."""

    # Those that got an answer, by what they do, and those that were turned away as is meant.
    reads: int = 0
    writes: int = 0
    refusals: int = 0
    # The profiles that requests were sent as besides the usual one. `none` is a stranger.
    profiles: list[str] = field(default_factory=list)


@dataclass
class Release:
    """How the suites stand in one environment, and whether that is safe to release."""

    environment: str
    suites: list[str]
    latest: list[StoredResult]
    never_run: list[Result]
    skipped: list[str]
    # The last run, and whether it went where its suite says that the service is.
    run: RunInfo | None
    is_at_usual_url: bool
    # Nobody chose the environment, so trouble in another counts against the release.
    is_guess: bool
    doubts: dict[Doubt, list[str]] = field(default_factory=dict)
    # What fails, or else what could not be checked, in each other environment.
    failing_elsewhere: dict[str, list[str]] = field(default_factory=dict)
    unchecked_elsewhere: dict[str, list[str]] = field(default_factory=dict)
    coverage: Coverage = field(default_factory=Coverage)
    # Of all the suites that name a spec.
    reach: Reach | None = None

    @property
    def results(self) -> list[Result]:
        return [stored.result for stored in self.latest] + self.never_run

    def named(self, *verdicts: Verdict) -> list[str]:
        return [result.name for result in self.results if result.verdict in verdicts]

    @property
    def failing(self) -> list[str]:
        return self.named(Verdict.REGRESSED)

    @property
    def unchecked(self) -> list[str]:
        return self.named(Verdict.NEW, Verdict.ERROR, Verdict.SKIPPED)

    @property
    def uncovered(self) -> list[str]:
        return [r.name for r in self.results if r.verdict is Verdict.PASS and r.is_uncovered]

    @property
    def safety(self) -> Safety:
        if self.failing:
            return Safety.NOT_SAFE
        elsewhere = self.is_guess and (self.failing_elsewhere or self.unchecked_elsewhere)
        gaps = self.unchecked or self.uncovered
        is_unknown = gaps or not self.latest or self.doubts or elsewhere
        return Safety.UNKNOWN if is_unknown else Safety.SAFE

    @property
    def exit_code(self) -> int:
        return {Safety.SAFE: 0, Safety.NOT_SAFE: 1, Safety.UNKNOWN: 3}[self.safety]
