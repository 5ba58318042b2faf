"""What every format says of a run: how each result stands, what is one cause, what to do next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import urlsplit

from dejaqa.api.unacceptable import unacceptable
from dejaqa.compare.reasons import Reason
from dejaqa.findings import (
    AGAINST,
    Category,
    Finding,
    Kind,
    Muted,
    Report,
    Result,
    RunInfo,
    Verdict,
)
from dejaqa.reports.wording import Commands
from dejaqa.wording import count, listing

NOTHING_CHECKED = "Nothing was checked"
INCOMPLETE = "This run is incomplete"


class State(StrEnum):
    """A verdict, with what a reader must not miss about it. The gravest comes first."""

    REGRESSED = "regressed"
    ERROR = "error"
    NEW = "new"
    BLOCKED = "blocked"
    FLAKY = "flaky"
    KNOWN = "known"
    SKIPPED = "skipped"
    RECORDED = "recorded"
    PASS = "pass"

    @classmethod
    def of(cls, result: Result) -> State:
        is_known = any(finding.known for finding in result.findings)
        has_error = result.error is not None
        return cls.from_parts(result.verdict, result.recorded, has_error, result.is_flaky, is_known)

    @classmethod
    def from_parts(
        cls, verdict: Verdict, recorded: bool, has_error: bool, is_flaky: bool, is_known: bool
    ) -> State:
        if recorded:
            return cls.RECORDED
        if verdict is Verdict.SKIPPED and has_error:
            return cls.BLOCKED
        if verdict is Verdict.PASS and (is_flaky or is_known):
            return cls.FLAKY if is_flaky else cls.KNOWN
        return cls(verdict.value)

    @property
    def rank(self) -> int:
        return list(State).index(self)

    @property
    def is_trouble(self) -> bool:
        """Whether it keeps a run from passing."""
        return self.rank <= State.BLOCKED.rank

    @property
    def badge(self) -> str:
        short = {"regressed": "FAIL", "blocked": "SKIP", "skipped": "SKIP", "recorded": "SAVED"}
        return short.get(self, self.upper())


def gravity(result: Result) -> tuple[int, bool]:
    return State.of(result).rank, not result.findings


def is_against(run: RunInfo | None) -> bool:
    return run is not None and run.kind == AGAINST


def is_nothing_checked(report: Report) -> bool:
    return all(result.verdict is Verdict.SKIPPED for result in report.results)


def headline(report: Report) -> str:
    results = report.results
    if failing := [change for change in report.changes if change.fails and change.occurrences]:
        touched = {id(result) for change in failing for result in change.results}
        among = count(len(results), noun_for(results))
        return f"{count(len(failing), 'change')} in {len(touched)} of {among}"
    if regressed := sum(result.verdict is Verdict.REGRESSED for result in results):
        return f"{regressed} of {len(results)} regressed"
    if is_nothing_checked(report):
        return NOTHING_CHECKED
    if unchecked := sum(result.unchecked for result in results):
        return f"{unchecked} of {len(results)} could not be checked"
    if report.is_incomplete:
        return INCOMPLETE
    tally = Counter(r.outcome for r in results)
    words = {"pass": "passed", "recorded": "recorded"}
    return ", ".join(f"{tally[key]} {word}" for key, word in words.items() if tally[key])


def noun_for(results: list[Result]) -> str:
    return "request" if all(r.category is Category.REQUEST for r in results) else "result"


def call_of(result: Result) -> str:
    """The method and path, unless there is none or the name says them."""
    if not result.url or result.name.startswith(f"{result.method} "):
        return ""
    target = urlsplit(result.url)._replace(scheme="", netloc="").geturl()
    return f"{result.method} {target or '/'}".lstrip()


def tags_of(result: Result) -> list[str]:
    retries = count(result.retries, "retry", "retries")
    return [
        *([] if result.category is Category.REQUEST else [result.category.value]),
        *([f'variant "{result.variant}"'] if result.variant else []),
        *([retries] if result.retries else []),
    ]


def _describe(finding: Finding) -> str:
    known = f" [{finding.known}]" if finding.known else ""
    return f"{' '.join(filter(None, (finding.path, finding.kind)))}: {finding.message}{known}"


def failing(result: Result) -> list[Finding]:
    """What made it regress. Under `--fail-on info`, that may be nothing graver."""
    unexcused = [finding for finding in result.findings if not finding.known]
    return [finding for finding in unexcused if finding.fails()] or unexcused


def reason_of(result: Result) -> str:
    """One line on why it did not pass, or else on what it found."""
    if result.error and result.verdict is not Verdict.REGRESSED:
        return f"{'Skipped: ' * (result.verdict is Verdict.SKIPPED)}{result.error}"
    if State.of(result) is State.NEW:
        return "No baseline, so nothing was checked."
    if result.verdict is Verdict.SKIPPED:
        return result.notes[0] if result.exhibits else "Skipped by the suite."
    is_regressed = result.verdict is Verdict.REGRESSED
    found = failing(result) if is_regressed else result.findings
    more = f" (and {count(len(found) - 1, 'more finding')})" if len(found) > 1 else ""
    return _describe(found[0]) + more if found else ""


def by_reason(muted: list[Muted]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for item in muted:
        paths.setdefault(item.reason, []).append(item.path)
    return paths


def _is_outage(status: int | None) -> bool:
    return (status or 0) >= 500 or status in (401, 403, 429)


class Step(NamedTuple):
    lead: str
    command: str


def next_step(result: Result, commands: Commands | None) -> Step | None:
    """Only a command that would work is offered."""
    if not result.category.has_baseline:
        return None
    if commands and (was := result.renaming) and State.of(result) is State.NEW:
        return Step("Renamed? Keep its history:", commands.rename(was.old, was.new))
    if State.of(result) is State.NEW:
        return Step("Record it:", commands.record(result.name) if commands else "dejaqa record")
    if (
        commands
        and result.verdict is Verdict.REGRESSED
        and can_be_accepted(result, failing(result))
    ):
        return Step("Intended?", commands.accept(result.name))
    return None


def settling_step(report: Report, commands: Commands | None) -> Step | None:
    """Only samples from both sides of a restart show which ids it changes, and which are data."""
    causes = {Reason.RECREATED: "The data was re-created", Reason.RESTART: "The service restarted"}
    shown = {muted.reason for result in report.results for muted in result.muted}
    cause = next((said for reason, said in causes.items() if reason in shown), None)
    if not cause or report.exit_code or is_against(report.run):
        return None
    command = commands.record_more() if commands else "dejaqa record --more"
    return Step(f"{cause}, so new ids were muted. To learn which of them hold still:", command)


def can_be_accepted(result: Result, findings: list[Finding]) -> bool:
    kinds = {finding.kind for finding in findings if finding.path is None}
    is_down = Kind.STATUS in kinds and _is_outage(result.status)
    is_only_flaky = all(finding.kind is Kind.FLAKY for finding in findings)
    is_refused = result.error or result.refusal or unacceptable(findings)
    return not (Kind.MALFORMED in kinds or is_down or is_only_flaky or is_refused)


def dates_of(result: Result, label: Callable[[RunInfo], str]) -> list[str]:
    """When its failing findings were first seen, and when it was last good."""
    by_run: dict[int, list[Finding]] = {}
    for finding in failing(result) if result.verdict is Verdict.REGRESSED else []:
        by_run.setdefault(finding.first_seen.id if finding.first_seen else 0, []).append(finding)
    sentences = []
    for _, group in sorted(by_run.items()):
        if first := group[0].first_seen:
            places = listing([finding.path or finding.kind for finding in group], 3)
            which = f"{places}: first" if len(by_run) > 1 else "First"
            before = f"; last good {label(good)}" if (good := group[0].last_good) else ""
            sentences.append(f"{which} seen {label(first)}{before}.")
    return sentences


def sibling_remark(result: Result) -> str:
    if not result.sibling:
        return ""
    verb = "differs" if result.sibling.findings else "does not differ"
    return f'Its shape {verb} from that of "{result.sibling.name}", the nearest accepted response.'
