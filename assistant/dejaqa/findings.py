"""The vocabulary that every check, store and report shares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from dejaqa.exhibits import Exhibit
from dejaqa.operations import Miss, Reach
from dejaqa.origin import Origin


class Severity(StrEnum):
    BREAKING = "breaking"
    CHANGED = "changed"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 is the gravest."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Kind(StrEnum):
    STATUS = "status"
    CONTENT_TYPE = "content_type"
    MALFORMED = "malformed"
    REMOVED = "removed"
    TYPE = "type"
    FORMAT = "format"
    PRECISION = "precision"
    VALUE = "value"
    MEMBERS = "members"
    ORDER = "order"
    ADDED = "added"
    EXPOSED = "exposed"
    ACCESS = "access"
    PROTECTION = "protection"
    CONTRACT_HEADER = "contract_header"
    HEADER = "header"
    SLOW = "slow"
    LATENCY = "latency"
    EXPECTATION = "expectation"
    GRAPHQL_ERRORS = "graphql_errors"
    PAGINATION = "pagination"
    FLAKY = "flaky"
    FORGOT = "forgot"
    LEAKED = "leaked"
    STALE = "stale"
    UNDELETED = "undeleted"
    POISONED = "poisoned"
    LOST_UPDATE = "lost_update"
    DUPLICATED = "duplicated"
    REORDERED = "reordered"
    RECALL_DROP = "recall_drop"
    RANK = "rank"
    DIAGNOSIS = "diagnosis"

    @property
    def severity(self) -> Severity:
        return _MILDER.get(self, Severity.BREAKING)


_MILDER = {
    **dict.fromkeys((Kind.PRECISION, Kind.VALUE, Kind.MEMBERS, Kind.ORDER), Severity.CHANGED),
    **dict.fromkeys(
        (Kind.CONTRACT_HEADER, Kind.SLOW, Kind.DUPLICATED, Kind.RANK), Severity.CHANGED
    ),
    **dict.fromkeys(
        (Kind.ADDED, Kind.HEADER, Kind.LATENCY, Kind.FLAKY, Kind.REORDERED, Kind.DIAGNOSIS),
        Severity.INFO,
    ),
}


class Category(StrEnum):
    """The section of the suite that a result comes from."""

    REQUEST = "request"
    PROBE = "probe"
    RECALL = "recall"

    @property
    def has_baseline(self) -> bool:
        return self is not Category.PROBE


class Verdict(StrEnum):
    PASS = "pass"
    REGRESSED = "regressed"
    NEW = "new"
    ERROR = "error"
    SKIPPED = "skipped"


CHANGE_ID = r"c-[0-9a-f]{6,}"
AGAINST = "against"
"""The kind of a run that was compared with a live deployment, and with no baseline."""
CALL = "call"
"""The kind of a run of one request that someone asked for in conversation."""


@dataclass(frozen=True)
class RunInfo:
    """When and where a run happened."""

    id: int
    kind: str
    suite: str
    environment: str
    branch: str
    started_at: datetime
    commit: str | None = None
    ci_url: str | None = None
    suite_file: str | None = None
    base_url: str | None = None
    # The work tree differed from `commit`.
    is_dirty: bool = False


_order = attrgetter("id")


class Moved(StrEnum):
    RENAMED = "renamed"
    RESTYLED = "restyled"
    MOVED = "moved"
    WRAPPED = "wrapped"
    UNWRAPPED = "unwrapped"


@dataclass(frozen=True)
class Move:
    """Values that are in new places: each old path with its new one."""

    how: Moved
    paths: tuple[tuple[str, str], ...]
    # The path of the envelope that came or went.
    envelope: str | None = None


@dataclass(frozen=True)
class Cause:
    """What the comparison knew of a finding, which `before` and `after` alone do not show."""

    digest: str
    move: Move | None = None


@dataclass(frozen=True)
class Finding:
    """One difference from the baseline. `before` and `after` are JSON text, or None for absent."""

    kind: Kind
    path: str | None
    before: str | None
    after: str | None
    message: str
    count: int = 1
    detail: str | None = None
    first_seen: RunInfo | None = None
    last_good: RunInfo | None = None
    # The ticket and expiry of a known bug, which is reported and never fails.
    known: str | None = None
    # The ids of the memories that a recall finding is about.
    memories: tuple[str, ...] = ()
    # What the suite's `severity` puts in place of its kind's own.
    level: Severity | None = None
    cause: Cause | None = None
    # The spec had announced this removal.
    was_deprecated: bool = False
    # The id of the change that it is part of.
    change: str | None = field(default=None, compare=False)

    @property
    def severity(self) -> Severity:
        return self.level or self.kind.severity

    @property
    def is_news(self) -> bool:
        """Whether accepting the response would change what the baseline says of it."""
        if self.kind is Kind.LATENCY:
            return self.fails()
        return self.kind is not Kind.FLAKY and not self.known

    def fails(self, threshold: Severity = Severity.CHANGED) -> bool:
        return self.known is None and self.severity.rank <= threshold.rank


def graded(findings: Iterable[Finding], levels: Mapping[Kind, Severity]) -> list[Finding]:
    """The findings at these levels, and at their kinds' own where none is set."""
    return [f if f.level is (to := levels.get(f.kind)) else replace(f, level=to) for f in findings]


@dataclass(frozen=True)
class Muted:
    """A difference that was not reported, and why."""

    path: str
    reason: str


@dataclass(frozen=True)
class Sibling:
    """An accepted response of a similar request. Its findings are advice, never a verdict."""

    name: str
    findings: list[Finding]


@dataclass(frozen=True)
class Need:
    """A capture that a step did not give: the step, and where it was to be found."""

    name: str
    source: str


@dataclass(frozen=True)
class Renaming:
    old: str
    new: str


@dataclass
class Result:
    """What one run found out about one request, probe or retriever."""

    name: str
    verdict: Verdict = Verdict.NEW
    method: str = ""
    url: str = ""
    source: str | None = None
    status: int | None = None
    elapsed_ms: float | None = None
    findings: list[Finding] = field(default_factory=list)
    muted: list[Muted] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    recorded: bool = False
    definition_changed: bool = False
    baseline_version: int | None = None
    sibling: Sibling | None = None
    # It has no baseline, and one that no request owns was made by the same call.
    renaming: Renaming | None = None
    category: Category = Category.REQUEST
    exhibits: list[Exhibit] = field(default_factory=list)
    retries: int = 0
    # The name of the variant that it was held to.
    variant: str | None = None
    # It was not run: by the suite's wish, or with an `error`, for want of an earlier step.
    is_skipped: bool = False
    # It was held to a baseline, or to expectations that need none.
    is_compared: bool = False
    # Why what it saw cannot become a baseline.
    refusal: str | None = None
    # It was meant to succeed, and got a 404 or the login. Its pass says little of the service.
    is_uncovered: bool = False
    # Of a GraphQL request: each root field that it asks for, and why the answer lacks it.
    root_fields: dict[str, Miss | None] | None = None
    # The suite's `severity` when it was last judged.
    levels: dict[Kind, Severity] = field(default_factory=dict)
    # Redacted, and kept only where there are findings.
    request_body: str | None = None
    blocked_by: Need | None = None

    @property
    def is_judged(self) -> bool:
        return self.recorded or self.verdict in (Verdict.PASS, Verdict.REGRESSED)

    @property
    def outcome(self) -> str:
        return "recorded" if self.recorded else self.verdict.value

    def judge(self, fail_on: Severity | None = Severity.CHANGED) -> Result:
        """The one place that sets a verdict. While recording, `fail_on` is None: nothing fails."""
        self.findings = graded(self.findings, self.levels)
        if self.is_skipped:
            self.verdict = Verdict.SKIPPED
        elif fail_on and any(finding.fails(fail_on) for finding in self.findings):
            self.verdict = Verdict.REGRESSED
        elif self.error is not None:
            self.verdict = Verdict.ERROR
        else:
            self.verdict = Verdict.PASS if self.is_compared else Verdict.NEW
        return self

    @property
    def is_flaky(self) -> bool:
        return any(finding.kind is Kind.FLAKY for finding in self.findings)

    @property
    def unchecked(self) -> bool:
        """Whether this request should have been judged and was not."""
        if self.verdict is Verdict.NEW:
            return not self.recorded
        return self.error is not None


class Occurrence(NamedTuple):
    result: Result
    finding: Finding


@dataclass
class Change:
    """The findings that have one cause, and the results that it left unchecked.

    One with no findings, such as a login that fails, has only an `error`.
    """

    id: str
    # The id at full length.
    key: str
    occurrences: list[Occurrence] = field(default_factory=list)
    unchecked: list[Result] = field(default_factory=list)
    error: str | None = None
    origin: Origin | None = None
    # With no findings to go by: the first run with its error, and the last that was judged.
    error_dates: tuple[RunInfo | None, RunInfo | None] = None, None

    @property
    def first_seen(self) -> RunInfo | None:
        seen = filter(None, (f.first_seen for f in self.findings))
        return min(seen, key=_order, default=self.error_dates[0])

    @property
    def last_good(self) -> RunInfo | None:
        """The last run before that which checked one of its requests, and did not find it."""
        first = self.first_seen
        good = filter(None, (f.last_good for f in self.findings))
        return max(
            (run for run in good if first and run.id < first.id),
            key=_order,
            default=self.error_dates[1],
        )

    @property
    def results(self) -> list[Result]:
        return self.found_in + self.unchecked

    @property
    def found_in(self) -> list[Result]:
        return list({id(result): result for result, _ in self.occurrences}.values())

    @property
    def findings(self) -> list[Finding]:
        return [finding for _, finding in self.occurrences]

    @property
    def lead(self) -> Finding | None:
        """The finding that stands for the rest: one that fails, if any does."""
        return min(self.findings, key=lambda f: (not f.fails(), f.severity.rank), default=None)

    @property
    def severity(self) -> Severity:
        return lead.severity if (lead := self.lead) else Severity.BREAKING

    @property
    def path(self) -> str | None:
        return lead.path if (lead := self.lead) else None

    @property
    def move(self) -> Move | None:
        return lead.cause.move if (lead := self.lead) and lead.cause else None

    @property
    def known(self) -> str | None:
        return lead.known if (lead := self.lead) else None

    @property
    def fails(self) -> bool:
        """Whether it is a reason why the run did not pass."""
        return not self.occurrences or any(
            result.verdict is Verdict.REGRESSED
            and (finding.fails() or not (finding.known or any(f.fails() for f in result.findings)))
            for result, finding in self.occurrences
        )


@dataclass
class Report:
    """The results of one run."""

    suite: str
    results: list[Result]
    run: RunInfo | None = None
    warnings: list[str] = field(default_factory=list)
    explanation: str | None = None
    # It could not be stored, or some of its shards are missing. A warning says which.
    is_incomplete: bool = False
    # How much of the suite's spec it reached, if the suite names one.
    reach: Reach | None = None
    changes: list[Change] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        verdicts = {result.verdict for result in self.results}
        if Verdict.REGRESSED in verdicts:
            return 1
        nothing_checked = verdicts <= {Verdict.SKIPPED}
        is_partial = self.is_incomplete or any(result.unchecked for result in self.results)
        return 3 if nothing_checked or is_partial else 0
