"""A run's changes, in the words that every report uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dejaqa.compare.causes import last_step
from dejaqa.compare.names import style_of
from dejaqa.findings import Change, Finding, Move, Moved, Report, Result, RunInfo, Verdict
from dejaqa.reports import news
from dejaqa.reports.news import Step
from dejaqa.reports.origins import dates_line, origin_line
from dejaqa.reports.wording import Commands
from dejaqa.wording import count, listing

# Of one kind in the same requests, so that forty lost fields cannot push out one wrong value.
_MOST_ALIKE = 8
_MOST_HARMLESS = 6
_MOST_NOTES = 4


@dataclass(frozen=True)
class Overview:
    """The changes that a report leads with, and what is then left to say of each result."""

    shown: list[Change]
    hidden: list[Change]
    rest: list[tuple[Result, list[Finding]]]

    @classmethod
    def of(cls, changes: Sequence[Change], results: Sequence[Result]) -> Overview:
        leading = [change for change in changes if _leads(change)]
        shown, hidden, seen = list[Change](), list[Change](), Counter[object]()
        for change in leading:
            names = tuple(result.name for result in change.results)
            seen[key := (kind_of(change), names) if change.fails else None] += 1
            is_shown = seen[key] <= (_MOST_ALIKE if change.fails else _MOST_HARMLESS)
            (shown if is_shown else hidden).append(change)
        ids = {change.id for change in leading}
        told = {id(result) for change in leading if change.fails for result in change.results}
        rest = [
            (result, [finding for finding in result.findings if finding.change not in ids])
            for result in results
            if id(result) not in told
        ]
        return cls(shown, hidden, rest)

    @property
    def fails(self) -> bool:
        return any(change.fails for change in self.shown)

    def shared_remarks(self, label: Callable[[RunInfo], str]) -> list[str]:
        """What is true of every change that fails is said once."""
        first, *others = [remarks_on(c, label) for c in self.shown if c.fails] or [[]]
        return [text for text in first if others and all(text in own for own in others)]

    @property
    def left_out(self) -> str:
        kinds = Counter(map(kind_of, self.hidden))
        tally = ", ".join(f"{number} {kind}" for kind, number in kinds.items())
        paths = listing([change.path for change in self.hidden if change.fails and change.path], 40)
        more = f"{count(len(self.hidden), 'more change')} ({tally}){f': {paths}' * bool(paths)}"
        return more if self.hidden else ""


def _leads(change: Change) -> bool:
    """Harmless news of one passing request stays with that request."""
    first, *others = change.results
    return bool(others) or first.verdict is Verdict.REGRESSED


def overview_of(report: Report, is_verbose: bool) -> Overview:
    return Overview.of([] if is_verbose else report.changes, report.results)


def kind_of(change: Change) -> str:
    return lead.kind.value if (lead := change.lead) else "error"


def level_of(change: Change) -> str:
    if not change.occurrences:
        return "error"
    return "known" if change.known else change.severity.value


def change_message(change: Change) -> str:
    """What happened at its path."""
    if change.move:
        moves = (f.cause.move for f in change.findings if f.cause and f.cause.move)
        return _moved(change.move, [pair for move in moves for pair in move.paths])
    return lead.message if (lead := change.lead) else change.error or ""


def _moved(move: Move, paths: list[tuple[str, str]]) -> str:
    (old, new), *_ = move.paths
    others = [
        name for name in dict.fromkeys(last_step(p) for p, _ in paths) if name != last_step(old)
    ]
    if move.how is Moved.MOVED:
        return f"moved to {new}"
    if move.how is Moved.WRAPPED:
        return f"moved into the new {move.envelope}" + f", with {listing(others, 4)}" * bool(others)
    if move.how is Moved.UNWRAPPED:
        return f"the envelope {move.envelope} is gone, and what it held has moved up"
    rest = f"; also in {style_of(last_step(new))} now: {listing(others, 4)}" * bool(others)
    return f"renamed to {last_step(new)}{rest}"


def described(change: Change) -> list[str]:
    """Its path, its kind and its message, of which a move needs no kind."""
    kind = "" if change.move or not change.occurrences else kind_of(change)
    return [text for text in (change.path, kind, change_message(change)) if text]


def change_line(change: Change) -> str:
    *place, message = described(change)
    where = size_of(change) if len(change.results) > 1 else change.results[0].name
    return f"{' '.join([change.id, *place])}: {message} ({where})"


def size_of(change: Change) -> str:
    return count(len(change.results), news.noun_for(change.results))


def names_of(change: Change) -> list[str]:
    return [result.name for result in change.results]


def remarks_on(change: Change, label: Callable[[RunInfo], str]) -> list[str]:
    """The sentences beneath a change: what it stopped, its results' notes, and since when."""
    if not change.fails:
        return []
    results, said = change.results, dict[str, list[str]]()
    for result in results:
        is_partial = result.error and result.verdict is Verdict.REGRESSED
        for note in [*[f"Not all was checked: {result.error}"] * bool(is_partial), *result.notes]:
            said.setdefault(note, []).append(result.name)
    notes = [
        note if len(names) == len(results) else f"{listing(names, 3)}: {note}"
        for note, names in said.items()
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"--verbose has {count(len(notes) - _MOST_NOTES, 'more note')}."]
    if results[1:] and all(r.status == 401 for r in results) and change.occurrences:
        notes.insert(0, "If the suite's credential has expired, renew it and check again.")
    if change.occurrences and (stopped := [result.name for result in change.unchecked]):
        notes.insert(0, f"It left {len(stopped)} unchecked: {listing(stopped, 3)}.")
    return [*notes, *filter(None, [dates_line(change, label), origin_line(change.origin)])]


def is_acceptable(change: Change) -> bool:
    """Whether `accept --change` would take it in every request."""
    lead = change.lead
    return bool(change.occurrences) and all(
        result.category.has_baseline and news.can_be_accepted(result, [finding])
        for result, finding in change.occurrences
        if finding is lead or finding.fails()
    )


def accept_step(change: Change, commands: Commands | None) -> Step | None:
    if commands and change.fails and is_acceptable(change):
        return Step("Intended?", commands.accept_change(change.id))
    return None


def likeliest_step(changes: Sequence[Change], commands: Commands | None) -> Step | None:
    """One change only, the mildest and widest: a command for them all would be pasted unread."""
    return next(filter(None, (accept_step(c, commands) for c in reversed(changes))), None)
