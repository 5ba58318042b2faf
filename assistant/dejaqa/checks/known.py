"""`known`: bugs that are reported without failing, until they expire."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from dejaqa.findings import Finding, Result, Severity
from dejaqa.suite.settings import Known


def excuse(result: Result, shared: Sequence[Known], own: Sequence[Known], today: date) -> None:
    """Marks the findings that are known. Only a request's own entries can be told to be fixed."""
    bugs = [*own, *shared]
    result.findings = [_excused(finding, bugs, today) for finding in result.findings]
    for bug in bugs:
        covered = [finding for finding in result.findings if bug.covers(finding)]
        if bug.until < today and any(finding.fails() for finding in covered):
            result.notes.append(
                f"The known bug {bug.ticket} expired on {bug.until}. Fix it, or move `until`."
            )
        elif (
            bug in own
            and not covered
            and not any(f.path is None and _is_grave(f) for f in result.findings)
        ):
            result.notes.append(
                f"The known bug {bug.ticket} did not show. If it is fixed, remove it from `known`."
            )


def _is_grave(finding: Finding) -> bool:
    return finding.severity is not Severity.INFO


def _excused(finding: Finding, bugs: list[Known], today: date) -> Finding:
    bug = next((bug for bug in bugs if today <= bug.until and bug.covers(finding)), None)
    return replace(finding, known=f"{bug.ticket}, until {bug.until}" if bug else None)
