"""What the store holds, as a person reads it."""

from __future__ import annotations

from datetime import datetime
from itertools import groupby

from dejaqa.compare.values import brief
from dejaqa.findings import RunInfo
from dejaqa.records import Approval, Decision, FieldLife, Match, StoredResult, Version
from dejaqa.reports.changes import change_line
from dejaqa.reports.text import View, render_findings
from dejaqa.reports.wording import Line, Span, aligned, run_label, when
from dejaqa.wording import count

_DONE = {
    "record": "recorded",
    "accept": "accepted",
    "promote": "promoted",
    "name": "named",
    "retire": "retired",
    "import": "read from a file",
}


def render_runs(runs: list[tuple[RunInfo, dict[str, int]]], now: datetime) -> list[Line]:
    rows = [
        [
            str(run.id),
            when(run.started_at, now),
            run.kind,
            run.suite,
            run.environment,
            run.branch,
            (run.commit or "-")[:7],
            ", ".join(f"{n} {verdict}" for verdict, n in tally.items()) + f"  {run.ci_url or ''}",
        ]
        for run, tally in runs
    ]
    heading = ["run", "when", "kind", "suite", "environment", "branch", "commit", "results"]
    first, *rest = aligned([heading, *rows])
    return [[Span(first, "bold")], *rest] if rows else ["No runs are stored for that."]


def render_timeline(results: list[StoredResult], view: View) -> list[Line]:
    """Newest first. Runs in a row that found the same are one entry."""
    lines: list[Line] = []
    for _, (newest, *rest) in groupby(results, _essence):
        result, run = newest.result, newest.run
        text = f"  {run_label(run, view.now)} on {run.branch}, {run.environment}"
        if rest:
            oldest = run_label(rest[-1].run, view.now)
            text += f", and the {count(len(rest), 'run')} before, from {oldest}"
        verdict = Span(f"{result.outcome:<9}", "bold")
        lines.append([verdict, text])
        lines += render_findings(result.findings, view)
        lines += [f"  {result.error}"] if result.error else []
    return lines or ["No runs are stored for that."]


def _essence(item: StoredResult) -> object:
    result, run = item.result, item.run
    found = [(f.kind, f.path, f.after) for f in result.findings if f.fails()]
    found += [(f.kind, f.path, None) for f in result.findings if not f.fails()]
    return result.verdict, result.recorded, result.error, run.branch, run.environment, found


def describe_version(version: Version, now: datetime) -> str:
    branch = f" on the branch {version.line}" if version.line else ""
    reason = f'. Reason: "{version.reason}"' if version.reason else ""
    ended = f". Later {version.ended_as} by {version.ended_by}" if version.ended_as else ""
    return (
        f"version {version.number}, {_DONE[version.action]} by {version.author} "
        f"{when(version.created_at, now)}{branch}: {version.summary}{reason}{ended}"
    )


def render_versions(versions: list[Version], now: datetime) -> list[Line]:
    lines: list[Line] = [
        [Span(v.name, "bold"), f" ({v.environment})  {describe_version(v, now)}"] for v in versions
    ]
    return lines or ["No baselines are stored for that."]


def render_approvals(approvals: list[Approval], now: datetime) -> list[Line]:
    lines: list[Line] = []
    for approval in approvals:
        reason = f', because "{approval.reason}"' if approval.reason else ""
        lines.append(
            [Span(approval.author, "bold"), f" said yes {when(approval.approved_at, now)}{reason}:"]
        )
        lines += [f"  {line}" for line in approval.proposal.split("\n")]
    return lines or ["Nothing has been approved in conversation."]


def _only_on(version: Version) -> str:
    return f", on the branch {version.line} only" if version.line else ""


def render_decision(decision: Decision) -> list[Line]:
    lines: list[Line] = []
    told: set[str] = set()
    if len(decision.versions) > 1 and decision.changes:
        told = {result.name for change in decision.changes for result in change.results}
        what = f"{count(len(decision.changes), 'change')} in {count(len(told), 'request')}"
        lines.append([Span("Accepted ", "green"), f"{what}{_only_on(decision.versions[0])}:"])
        lines += [f"  {change_line(change)}" for change in decision.changes]
    for version in (version for version in decision.versions if version.name not in told):
        branch = _only_on(version)
        verb = Span(f"{decision.action.capitalize()} ", "green")
        what = version.summary.lead if decision.changes and not told else str(version.summary)
        about = f" (baseline version {version.number}{branch}): {what}"
        lines.append([verb, Span(version.name, "bold"), about])
    saved = {version.name for version in decision.versions}
    for name in decision.patches:
        step = (
            "Run `dejaqa baseline export DIR` and commit the change"
            if name in saved
            else "It is accepted once this patch is applied with `git apply` and committed"
        )
        lines.append(f"The baseline of {name} lives in git. {step}.")
    lines += [] if told else [f"  {change_line(change)}" for change in decision.changes]
    lines += [f"Left {name} as it is: {why}." for name, why in decision.unchanged.items()]
    lines += [[Span("Refused ", "red"), f"{name}: {why}"] for name, why in decision.refused.items()]
    return lines or ["Nothing to accept: no response differs from its baseline."]


def render_life(life: FieldLife, now: datetime) -> list[Line]:
    where = "" if life.environment == "default" else f" ({life.environment})"
    state = "there" if life.spells[-1].present else "gone"
    latest = run_label(life.spells[-1].last, now)
    about = f" in {life.name}{where} is {state} as of {latest}."
    lines: list[Line] = [[Span(life.path, "bold"), about]]
    for at, spell in enumerate(life.spells):
        if at:
            verb, before = (
                ("appeared", "last absent") if spell.present else ("disappeared", "last seen")
            )
            earlier = run_label(life.spells[at - 1].last, now)
            lines.append(f"  It {verb} {run_label(spell.first, now)}; {before} {earlier}.")
        elif spell.present and life.is_whole:
            lines.append(
                f"  It was there from the first stored response, {run_label(spell.first, now)}."
            )
    return lines + ([] if life.is_whole else ["  It also came and went before that."])


def render_matches(matches: list[Match], now: datetime) -> list[Line]:
    lines: list[Line] = []
    for match in matches:
        response = match.response
        likeness = f"shape {match.shape_likeness:.0%} alike, values {match.value_likeness:.0%}"
        seen = (
            f"seen {count(match.times_seen, 'time')}, "
            f"last {when(response.captured_at, now)} (run {match.run_id})"
        )
        about = f" ({match.suite}, {match.environment}), status {response.status}"
        lines.append([Span(match.name, "bold"), f"{about}: {likeness}; {seen}"])
        lines.append([Span(f"  {brief(' '.join(response.text[:600].split()), 160)}", "dim")])
    return lines or ["Nothing like it is stored."]
