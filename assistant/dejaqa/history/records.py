"""What goes into the ledger."""

from __future__ import annotations

from dataclasses import dataclass, field

from dejaqa.compare.baseline import Variant
from dejaqa.compare.response import Response
from dejaqa.compare.sightings import Sighting
from dejaqa.findings import Result, Severity
from dejaqa.records import RecallSnapshot
from dejaqa.summary import Summary


@dataclass(frozen=True)
class Address:
    """Where baselines are looked up. `line` is the branch, or DEFAULT_LINE for the default one."""

    suite: str
    environment: str
    line: str


@dataclass
class NewVersion:
    name: str
    action: str
    variants: list[Variant]
    definition: dict[str, str]
    summary: Summary
    replaces_id: int | None = None
    source_response_id: int | None = None
    sightings: list[Sighting] = field(default_factory=list)
    snapshot: RecallSnapshot | None = None


@dataclass
class Entry:
    """One result's part in a run that is about to be stored."""

    result: Result
    responses: list[Response] = field(default_factory=list)
    definition: dict[str, str] = field(default_factory=dict)
    baseline_id: int | None = None
    sightings: list[Sighting] = field(default_factory=list)
    # The sample that it was compared with. Of a stored one, the id is enough.
    compared: Response | int | None = None
    snapshot: RecallSnapshot | None = None
    # What it was judged by, or None where it was being recorded.
    fail_on: Severity | None = None

    def leave_unchecked(self, reason: str) -> None:
        """After a partial look, what it showed to be wrong still fails, and nothing passes."""
        result = self.result
        result.error = result.error or "not recorded: " * result.recorded + reason
        result.recorded, self.sightings = False, []
        result.judge(self.fail_on)
