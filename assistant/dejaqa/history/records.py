"""What goes into the ledger and what comes out of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from dejaqa.compare.baseline import Variant
from dejaqa.compare.response import Response
from dejaqa.compare.sightings import Sighting
from dejaqa.findings import Result, RunInfo, Severity


@dataclass(frozen=True)
class Address:
    """Where baselines are looked up. `line` is the branch, or DEFAULT_LINE for the default one."""

    suite: str
    environment: str
    line: str


@dataclass(frozen=True)
class StoredResponse(Response):
    id: int = 0
    definition: dict[str, str] = field(default_factory=dict)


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
    summary: str
    author: str
    reason: str | None
    created_at: datetime
    replaces_id: int | None = None
    source_response_id: int | None = None
    ended_as: str | None = None
    ended_by: str | None = None


@dataclass
class Baseline:
    version: Version
    variants: list[Variant]
    definition: dict[str, str]
    sightings: list[Sighting]


@dataclass
class NewVersion:
    name: str
    action: str
    variants: list[Variant]
    definition: dict[str, str]
    summary: str
    replaces_id: int | None = None
    source_response_id: int | None = None
    sightings: list[Sighting] = field(default_factory=list)


@dataclass
class Entry:
    """One result's part in a run that is about to be stored."""

    result: Result
    responses: list[Response] = field(default_factory=list)
    definition: dict[str, str] = field(default_factory=dict)
    baseline_id: int | None = None
    sightings: list[Sighting] = field(default_factory=list)
    compared: Response | None = None
    # What it was judged by, or None where it was being recorded.
    fail_on: Severity | None = None

    def leave_unchecked(self, reason: str) -> None:
        """After a partial look, what it showed to be wrong still fails, and nothing passes."""
        result = self.result
        result.error = result.error or "not recorded: " * result.recorded + reason
        result.recorded, self.sightings = False, []
        result.judge(self.fail_on)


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
