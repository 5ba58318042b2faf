"""How things stand, and the release verdict, in words."""

from __future__ import annotations

from collections.abc import Sequence

from dejaqa.changes import group_changes
from dejaqa.findings import RunInfo, Verdict
from dejaqa.records import Coverage, Doubt, Release, Safety
from dejaqa.reports.changes import Overview, likeliest_step
from dejaqa.reports.coverage import sentence
from dejaqa.reports.text import View, render_changes, render_result
from dejaqa.reports.wording import Line, commit_of, place, run_label
from dejaqa.suite.auth import NO_AUTH
from dejaqa.wording import count, listing

_DOUBTS = {
    Doubt.OTHER_BRANCH: "on another branch",
    Doubt.OTHER_DEPLOYMENT: "on another deployment",
    Doubt.OTHER_COMMIT: "at another commit",
    Doubt.NOT_EXPORTED: "before an accept that must still be exported to git",
    Doubt.EDITED: "before the request was edited",
    Doubt.WITHOUT_SETUP: "by a call, which may leave out the set-up",
}


def render_safety(release: Release, how_to_check: str) -> str:
    verdict = _verdict(release, how_to_check)
    return f"{verdict} {sentence(release.reach)}" if release.reach else verdict


def verdict_line(release: Release, how_to_check: str) -> str:
    """The verdict in one line, which also says of what environment and run it is."""
    if not (run := release.run):
        return f"I cannot say that it is safe: nothing has been run{place(release.environment)}."
    commit = f", commit {commit_of(run)}" if run.commit else ""
    branch = f", branch {run.branch}" * any(stored.line for stored in release.latest)
    at = f"{place(run.environment)} (run {run.id}{commit}{branch})"
    total, failing = count(len(release.results), "request"), len(release.failing)
    if release.safety is Safety.NOT_SAFE:
        line = (
            f"Not safe to release: {failing} of {total} {'fails' if failing == 1 else 'fail'}{at}."
        )
    elif release.safety is Safety.SAFE:
        line = f"{_all_passed(release)}{at}."
    else:
        calm = "Nothing is known to be failing" if release.unchecked else "Nothing is failing"
        why = _verdict(release, how_to_check)
        line = f"{why} {calm}{at}."
    return f"{line} {sentence(release.reach)}" if release.reach else line


def caveats(release: Release) -> list[str]:
    """What a reader must know besides the verdict and the changes."""
    told = _roll_call(release, leaves_out=("Failing", "Passing"))
    covered = _covered(release.coverage, 0).strip() * (release.safety is Safety.SAFE)
    return [*filter(None, [covered]), *_doubts(release), *told, *_elsewhere(release)]


def _doubts(release: Release) -> list[str]:
    return [f"Last run {_DOUBTS[d]}: {listing(names, 20)}." for d, names in release.doubts.items()]


def _elsewhere(release: Release) -> list[str]:
    troubles = {name: count(len(n), "regression") for name, n in release.failing_elsewhere.items()}
    for name, unchecked in release.unchecked_elsewhere.items():
        troubles[name] = f"{count(len(unchecked), 'request')} not checked"
    return [f"In another environment, {n} has {troubles[n]}." for n in sorted(troubles)]


def _all_passed(release: Release) -> str:
    total = len(release.results)
    which = "its 1 request" if total == 1 else f"all {total} requests"
    return f"Safe to release, as far as the suite can tell: {which} passed"


def _verdict(release: Release, how_to_check: str) -> str:
    if release.safety is Safety.NOT_SAFE:
        return f"Not safe to release: {listing(release.failing, 8)} regressed."
    if release.safety is Safety.SAFE:
        return f"{_all_passed(release)}.{_covered(release.coverage, len(release.skipped))}"
    if release.unchecked or not release.latest:
        unchecked = listing(release.unchecked, 8) or "the suite"
        return f"I cannot say that it is safe. Not checked: {unchecked}."
    if release.uncovered:
        return (
            f"I cannot say that it is safe. Not covered: {listing(release.uncovered, 8)}, which "
            "passed by getting a 404 or the login again. Mend and record each, or where that "
            "answer is meant, give it under `expect: {status: ...}`."
        )
    return f"I cannot say that it is safe, for the reasons below. {how_to_check} for a fresh run."


def _covered(coverage: Coverage, skipped: int) -> str:
    amounts = {"read": coverage.reads, "write": coverage.writes, "refusal": coverage.refusals}
    if not (parts := [count(amount, noun) for noun, amount in amounts.items() if amount]):
        return ""
    names = ["a stranger" if name == NO_AUTH else name for name in coverage.profiles]
    who = f"some as {' or '.join(names)}" if names else "none as another user or a stranger"
    left_out = f" The suite skips {skipped}." if skipped else ""
    return f" That covers {listing(parts, 3)}; {who}.{left_out}"


def render_status(release: Release, view: View, how_to_check: str) -> list[Line]:
    elsewhere = _elsewhere(release)
    if release.run is None:
        return [
            f"Nothing has been run{place(release.environment)} yet. Record the suite with "
            f"`dejaqa record`, then {how_to_check[0].lower()}{how_to_check[1:]}.",
            *elsewhere,
        ]
    lines: list[Line] = [
        _headline(release, release.run, view),
        *_doubts(release),
        *_roll_call(release),
        *elsewhere,
    ]
    for suite in release.suites:
        results = [stored.result for stored in release.latest if stored.run.suite == suite]
        failing = [change for change in group_changes(results) if change.fails]
        overview = Overview.of([] if view.verbose else failing, results)
        parts = [render_changes(overview, view)] + [
            render_result(result, view)
            for result, _ in overview.rest
            if result.verdict is Verdict.REGRESSED or result.error
        ]
        if step := likeliest_step(overview.shown, view.commands):
            parts.append([f"{step.lead}  {step.command}"])
        home = [f"  In the suite {suite}."] * (len(release.suites) > 1)
        lines += [line for part in parts if part for line in ("", *part, *home)]
    return lines


def _headline(release: Release, run: RunInfo, view: View) -> str:
    calm = "Nothing is known to be failing" if release.unchecked else "Nothing is failing"
    state = f"{count(len(release.failing), 'request')} failing" if release.failing else calm
    at = "" if release.is_at_usual_url else f", at {run.base_url}"
    label = run_label(run, view.now)
    return f"{state}{place(run.environment)}, as of {label} on the branch {run.branch}{at}."


def _roll_call(release: Release, leaves_out: Sequence[str] = ()) -> list[str]:
    uncovered = set(release.uncovered)
    groups = {
        "Failing": release.failing,
        "Passing": [name for name in release.named(Verdict.PASS) if name not in uncovered],
        "Not covered, as they only get a 404 or the login": release.uncovered,
        "Not checked against a baseline yet": release.named(Verdict.NEW),
        "Passed only when sent again": [r.name for r in release.results if r.is_flaky],
        "With a known bug": [
            f"{r.name} ({ticket})"
            for r in release.results
            for ticket in dict.fromkeys(f.known for f in r.findings)
            if ticket
        ],
        "Skipped by the suite": release.skipped,
    }
    return [
        f"{label}: {listing(names, 20)}."
        for label, names in groups.items()
        if names and label not in leaves_out
    ]
