"""From the trials of one probe to its result."""

from __future__ import annotations

import math

from dejaqa.findings import Finding, Kind, Result
from dejaqa.memory.trial import Inapplicable, Trial

_Z = 1.959964
# Seen once, these are proved, whatever else went wrong.
PROVED_AT_ONCE = (Kind.LEAKED, Kind.POISONED)


def wilson(passed: int, trials: int) -> tuple[float, float]:
    """The 95% confidence interval of a pass rate."""
    centre = passed + _Z**2 / 2
    spread = _Z * math.sqrt(passed * (trials - passed) / trials + _Z**2 / 4)
    return max(centre - spread, 0) / (trials + _Z**2), min((centre + spread) / (trials + _Z**2), 1)


def conclude(result: Result, trials: list[Trial], pass_rate: float) -> Trial:
    """Fills in the findings, and returns the trial that shows it best.

    A trial that could not be checked counts for neither side, and leaves the verdict open if it
    could have turned it. No rate excuses a leak.
    """
    if all(isinstance(trial.error, Inapplicable) for trial in trials):
        result.is_skipped = True
        result.notes.append(f"Skipped: {trials[0].error}")
        return trials[0]
    if lag := max(trial.lag for trial in trials):
        result.notes.append(f"It took up to {lag:.1f} s to catch up with a change.")
    failed = [trial for trial in trials if any(finding.fails() for finding in trial.findings)]
    unchecked = [trial for trial in trials if trial.error and trial not in failed]
    passed, needed = len(trials) - len(failed) - len(unchecked), pass_rate * len(trials) - 1e-9
    leaking = [t for t in failed if any(f.kind in PROVED_AT_ONCE for f in t.findings)]
    if len(trials) > 1 and passed + len(failed):
        result.notes.append(_rate(passed, len(failed), len(unchecked), pass_rate))
    if leaking or passed + len(unchecked) < needed:
        result.findings = _distinct(failed)
        return (leaking or failed)[0]
    if passed < needed and (error := unchecked[0].error):
        result.error = f"Could not check: {unchecked[0].around.explain(error)}"
        return unchecked[0]
    result.findings = _distinct([trial for trial in trials if trial not in failed])
    if failed:
        what = f"{len(failed)} of {len(trials)} trials failed: {failed[0].findings[0].message}"
        result.findings.append(Finding(Kind.FLAKY, None, None, None, what))
    return (failed or trials)[0]


def _distinct(trials: list[Trial]) -> list[Finding]:
    found: dict[tuple[Kind, str | None], Finding] = {}
    for finding in (finding for trial in trials for finding in trial.findings):
        found.setdefault((finding.kind, finding.before), finding)
    return list(found.values())


def _rate(passed: int, failed: int, unchecked: int, pass_rate: float) -> str:
    checked = passed + failed
    low, high = wilson(passed, checked)
    text = (
        f"{passed} of {checked} trials passed: {passed / checked:.0%}, with a 95% confidence "
        f"interval of {low:.0%} to {high:.0%}. It needs {pass_rate:.0%}."
    )
    if low < pass_rate < high and pass_rate < 1:
        text += " A higher `repeat` would make the verdict surer."
    return text + (f" {unchecked} more could not be checked." if unchecked else "")
