"""The report of a run, as a person reads it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from textwrap import wrap
from typing import TYPE_CHECKING

from dejaqa.compare.values import brief
from dejaqa.exhibits import Artifact, Exhibit
from dejaqa.findings import (
    Category,
    Change,
    Finding,
    Kind,
    Muted,
    Report,
    Result,
    Verdict,
)
from dejaqa.reports import changes, coverage, news
from dejaqa.reports.changes import Overview
from dejaqa.reports.exhibits import as_table
from dejaqa.reports.news import State
from dejaqa.reports.wording import (
    Commands,
    Line,
    Span,
    aligned,
    nearby,
    place,
    plain_text,
    run_label,
    spans,
)
from dejaqa.wording import count, listing

if TYPE_CHECKING:
    from dejaqa.workspace import Workspace

_COLOURS = {
    State.REGRESSED: "bold red",
    State.ERROR: "bold magenta",
    State.NEW: "bold yellow",
    State.BLOCKED: "yellow",
    State.FLAKY: "bold yellow",
    State.KNOWN: "blue",
    State.SKIPPED: "dim",
    State.RECORDED: "green",
    State.PASS: "green",
}
_STYLES = {
    "breaking": "red",
    "changed": "yellow",
    "info": "cyan",
    "known": "blue",
    "error": "magenta",
}
_WIDEST_CHANGE = 64
_WIDEST_PATH = 44
_NARROWEST_KIND = 9
_MOST_FINDINGS = 12
_MOST_ALIKE = 4
_MOST_FOLDED = {Kind.REMOVED: 40, Kind.ADDED: 8}
_INDENT = " " * 12
# Beyond this many requests, those that passed with nothing to say are only counted.
_MOST_QUIET = 30
# Fewer, where there are changes that must stay in view.
_MOST_BESIDE = 10


@dataclass(frozen=True)
class View:
    now: datetime
    commands: Commands | None = None
    verbose: bool = False
    # Open, and holding the run, for a format that shows bodies or the past.
    workspace: Workspace | None = None

    def most(self, usual: int) -> int:
        return 10**9 if self.verbose else usual


def render_report(report: Report, view: View) -> list[Line]:
    overview = changes.overview_of(report, view.verbose)
    hides_quiet = len(overview.rest) > view.most(_MOST_BESIDE if overview.fails else _MOST_QUIET)
    width = min(max((len(result.name) for result, _ in overview.rest), default=0), 32)
    listed: list[Line] = []
    # Regressions come last, beside the summary, where a terminal leaves the eye.
    for result, own in sorted(overview.rest, key=lambda r: r[0].verdict is Verdict.REGRESSED):
        is_quiet = not (own or result.notes) and (result.verdict is Verdict.PASS or result.recorded)
        if result.verdict is Verdict.REGRESSED and listed:
            listed.append("")
        if not (is_quiet and hides_quiet):
            listed += render_result(result, view, width, own)
    table = render_changes(overview, view)
    parts = [[_title(report)], table, listed] if overview.fails else [listed, table]
    if step := changes.likeliest_step(overview.shown, view.commands):
        parts.append([[f"{step.lead}  ", Span(step.command, "bold")]])
    lines = [line for part in parts if part for line in (*part, "")]
    if step := news.settling_step(report, view.commands):
        lines.append([Span(f"{step.lead}  {step.command}", "dim")])
    if report.explanation:
        lines += [*report.explanation.split("\n"), ""]
    if report.reach:
        lines.append([Span(coverage.sentence(report.reach), "dim")])
    return [*lines, summary(report)]


def _title(report: Report) -> Line:
    where = f"   {report.suite}{place(report.run.environment)}" if report.run else ""
    return [Span(news.headline(report), "bold"), Span(where, "dim")]


def render_changes(overview: Overview, view: View) -> list[Line]:
    texts = ["  ".join(changes.described(change)) for change in overview.shown]
    width = max((len(text) for text in texts if len(text) <= _WIDEST_CHANGE), default=0)
    lines: list[Line] = []
    # What is said of one result is said once, however many changes it has.
    said: set[tuple[str, ...]] = set()
    label = partial(run_label, now=view.now)
    of_all = overview.shared_remarks(label)
    for change, text in zip(overview.shown, texts, strict=True):
        level, names = changes.level_of(change), changes.names_of(change)
        where = Span(f"  {change.results[0].source or ''}", "dim")
        if len(names) > 1:
            where = Span(f": {listing(names, 3)}", "dim")
        lines.append(
            [
                Span(change.id, "bold"),
                _severity(level),
                f"  {text:<{width}}",
                Span(f"  [{change.known}]" if change.known else "", "blue"),
                Span(f"   {changes.size_of(change) if len(names) > 1 else names[0]}", "bold"),
                where,
            ]
        )
        own: list[list[Line]] = [
            [f"  {t}"] for t in changes.remarks_on(change, label) if t not in of_all
        ]
        for part in _beneath(change, view) + own:
            if (key := (plain_text(part), *names)) not in said:
                lines += [[" " * len(change.id), *spans(line)] for line in part]
                said.add(key)
    if overview.left_out:
        lines.append([Span(f"... and {overview.left_out}; --verbose lists them", "dim")])
    return [*lines, *of_all]


def _beneath(change: Change, view: View) -> list[list[Line]]:
    lead, (result, *others) = change.lead, change.results
    lines: list[Line] = [f"  {text}" for text in ((lead and lead.detail) or "").split("\n") if text]
    if result.category is Category.RECALL:
        lines += render_findings([f for f in change.findings if f is not lead], view)
    parts = [lines]
    if change.fails and not others:
        parts += [_sent(result, view), *(_exhibit(exhibit, view) for exhibit in result.exhibits)]
    return parts


def _sent(result: Result, view: View) -> list[Line]:
    body = result.request_body if result.verdict is Verdict.REGRESSED else None
    return [[Span(f"  {'sent':<8}  {brief(body, view.most(120))}", "dim")]] if body else []


def render_text(report: Report, view: View) -> str:
    return plain_text(render_report(report, view))


def tally(report: Report) -> list[Span]:
    results = report.results
    verdicts = Counter(r.outcome for r in results)
    flaky = sum(result.is_flaky for result in results)
    known = sum(any(finding.known for finding in result.findings) for result in results)
    counts = [
        (", ", verdicts["regressed"], "regressed", State.REGRESSED),
        (", ", verdicts["error"], "with an error", State.ERROR),
        (", ", verdicts["new"], "without a baseline", State.NEW),
        (", ", verdicts["skipped"], "skipped", State.BLOCKED),
        (", ", verdicts["recorded"], "recorded", State.RECORDED),
        (", ", verdicts["pass"], "passed", State.PASS),
        ("; ", flaky, "flaky", State.FLAKY),
        ("; ", known, "with a known bug", State.KNOWN),
    ]
    line: list[Span] = []
    for mark, number, words, state in counts:
        if number:
            line += [Span(mark if line else ""), Span(f"{number} {words}", _COLOURS[state])]
    if report.is_incomplete:
        line += [Span(". " if line else ""), Span(news.INCOMPLETE, "bold yellow")]
    elif news.is_nothing_checked(report):
        line += [Span(". " if line else ""), Span(news.NOTHING_CHECKED, "bold yellow")]
    return line


def summary(report: Report) -> Line:
    if not (run := report.run):
        return tally(report)
    against = ", against a live reference" * news.is_against(run)
    dirty = ", uncommitted changes" * run.is_dirty
    where = f"  (run {run.id}, branch {run.branch}{dirty}, environment {run.environment}{against})"
    return [*tally(report), Span(where, "dim")]


def render_result(
    result: Result, view: View, width: int = 0, findings: list[Finding] | None = None
) -> list[Line]:
    findings = result.findings if findings is None else findings
    lines = [_heading(result, width), *render_findings(findings, view)]
    lines += _sent(result, view)
    if result.muted:
        label = "noise" if result.recorded else "muted"
        lines.append([Span(f"  {label:<8}  {_muted(result.muted, view)}", "dim")])
    if result.error and result.verdict is Verdict.REGRESSED:
        lines.append(f"  Not all was checked: {result.error}")
    elif result.error:
        lines.append(f"  {news.reason_of(result)}")
    lines += [f"  {note}" for note in result.notes]
    if result.sibling:
        lines.append(f"  {news.sibling_remark(result)}")
        lines += render_findings(result.sibling.findings, view)
    if view.verbose or State.of(result).is_trouble:
        lines += [line for exhibit in result.exhibits for line in _exhibit(exhibit, view)]
    lines += [f"  {text}" for text in news.dates_of(result, lambda r: run_label(r, view.now))]
    why = [news.reason_of(result)] if State.of(result) is State.NEW else []
    if step := news.next_step(result, view.commands):
        lines.append([f"  {' '.join([*why, step.lead])}  ", Span(step.command, "bold")])
    return lines


def _badge(state: State) -> Span:
    return Span(f"{state.badge:<5} ", _COLOURS[state])


def _heading(result: Result, width: int) -> Line:
    source = result.source if result.verdict is not Verdict.PASS and not result.recorded else None
    tags = ", ".join(news.tags_of(result))
    call = "  ".join(filter(None, (brief(news.call_of(result), 64), tags and f"({tags})")))
    return [
        _badge(State.of(result)),
        Span(f"{result.name:<{width}}", "bold"),
        f"   {call:<36}",
        Span(f"  {source or ''}", "dim"),
    ]


def _exhibit(exhibit: Exhibit, view: View) -> list[Line]:
    if isinstance(exhibit, Artifact):
        return [f"  {exhibit.title}: {nearby(exhibit.path)}"]
    table, hidden = as_table(exhibit, view.verbose)
    rows = [[" ".join(cell.split()) for cell in row] for row in (table.columns, *table.rows)]
    heading, *rest = aligned(rows)
    more = f"    ... and {count(hidden, 'more row')}; --verbose lists them"
    return [
        f"  {table.title}:",
        [Span(f"    {heading}", "dim")],
        *(f"    {line}" for line in rest),
        *([[Span(more, "dim")]] if hidden else []),
    ]


def render_findings(findings: list[Finding], view: View) -> list[Line]:
    """Many removed or added fields are one list of names, not a line each."""
    kinds = Counter(finding.kind for finding in findings if not finding.known)
    folded = [kind for kind in (Kind.REMOVED, Kind.ADDED) if kinds[kind] > view.most(_MOST_ALIKE)]
    listed = [finding for finding in findings if finding.known or finding.kind not in folded]
    listed.sort(key=lambda finding: finding.known is not None)
    shown, hidden = listed[: view.most(_MOST_FINDINGS)], listed[view.most(_MOST_FINDINGS) :]
    width = min(max((len(f.path or "") for f in shown), default=0), _WIDEST_PATH)
    kind_width = max([_NARROWEST_KIND, *(len(finding.kind) for finding in shown)])
    lines = _fold(findings, Kind.REMOVED) if Kind.REMOVED in folded else []
    for finding in shown:
        path = f"{finding.path or '':<{width}}  " if width else ""
        label = Span(f"  {'known':<8}", "blue") if finding.known else _severity(finding.severity)
        ticket = Span(f"  [{finding.known}]" if finding.known else "", "blue")
        change = Span(f"  {finding.change}" if view.verbose and finding.change else "", "dim")
        text = f"  {path}{finding.kind:<{kind_width}}  {finding.message}"
        lines.append([label, text, ticket, change])
        lines += [_INDENT + text for text in (finding.detail or "").split("\n") if text]
    if hidden:
        tally = ", ".join(f"{n} {kind}" for kind, n in Counter(f.kind for f in hidden).items())
        lines.append([Span(f"  ... and {len(hidden)} more ({tally}); --verbose lists them", "dim")])
    return lines + (_fold(findings, Kind.ADDED) if Kind.ADDED in folded else [])


def _severity(severity: str) -> Span:
    return Span(f"  {severity:<8}", _STYLES[severity])


def _fold(findings: list[Finding], kind: Kind) -> list[Line]:
    alike = [f for f in findings if f.kind is kind and not f.known]
    paths = [f.path or "" for f in alike]
    text = f"{len(paths)} fields {kind}: {listing(paths, _MOST_FOLDED[kind])}"
    if marked := [f.path or "" for f in alike if f.was_deprecated]:
        which = "them all" if marked == paths else listing(marked, _MOST_FOLDED[kind])
        text += f" (the spec had marked {which} deprecated)"
    first, *rest = wrap(text, 88, break_long_words=False, break_on_hyphens=False)
    severity = next(finding.severity for finding in findings if finding.kind is kind)
    return [[_severity(severity), f"  {first}"], *(_INDENT + line for line in rest)]


def _muted(muted: list[Muted], view: View) -> str:
    return ", ".join(
        f"{listing(paths, view.most(4))} ({reason})"
        for reason, paths in news.by_reason(muted).items()
    )
