"""The side-by-side view of one result's bodies."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import zip_longest

from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.line_diff import line_edits
from dejaqa.compare.response import Response
from dejaqa.findings import Kind, Result
from dejaqa.records import Background
from dejaqa.reports.html.alignment import align
from dejaqa.reports.html.folds import Stretch, fold
from dejaqa.reports.html.rows import MUTED, Label, Row, body_lines, marked_paths, unpaired
from dejaqa.wording import listing

_HIDING = (Kind.STATUS, Kind.CONTENT_TYPE, Kind.MALFORMED, Kind.FORMAT)


@dataclass(frozen=True)
class Bodies:
    old: Response | None
    new: Response
    stretches: list[Stretch]
    remarks: list[str]

    @property
    def size(self) -> int:
        return sum(len(stretch.rows) for stretch in self.stretches)


def bodies_of(result: Result, background: Background, spare: int) -> Bodies | None:
    """`spare` is how many rows may be kept in folds."""
    new, compared = background.response, background.compared
    if new is None:
        return None
    old = compared.latest if compared else None
    rows, remarks = _rows(result, background, new)
    if syntax := {r.body.syntax for r in (old, new) if r and r.body.kind == "json"} - {"JSON"}:
        remarks.append(f"The {syntax.pop()} is shown in the JSON form that paths refer to.")
    if new.binary:
        remarks.append("A binary body is kept as its hash and size.")
    stretches = fold(rows, spare)
    if cut := sum(s.size - len(s.rows) for s in stretches if s.is_fold):
        remarks.append(f"{cut:,} of {len(rows):,} lines are left out to keep this page small.")
    return Bodies(old, new, stretches, remarks) if rows else None


def _rows(result: Result, background: Background, new: Response) -> tuple[list[Row], list[str]]:
    compared = background.compared
    if compared is None:
        return [Row(depth, None, text) for depth, text in body_lines(new)], []
    old = compared.latest
    hiding = [f.kind for f in result.findings if f.kind in _HIDING and f.path is None]
    are_json = [response.body.kind == "json" for response in (old, new)]
    if all(are_json) and old.status == new.status and Kind.STATUS not in hiding:
        rows = align(result, compared, new, background.watched)
        return rows, _unmarked(result, rows)
    if not (hiding or any(are_json)):
        return _text_rows(result, old.text.splitlines(), new.text.splitlines()), []
    why = f"The {hiding[0]} finding hides any other" if hiding else "They were not compared"
    return unpaired(body_lines(old), body_lines(new), 0), [f"{why}, so nothing is marked."]


def _unmarked(result: Result, rows: list[Row]) -> list[str]:
    marked = marked_paths(rows)
    paths = [
        f.path for f in result.findings if f.path and not (f.path in marked or header_at(f.path))
    ]
    return [f"No line is marked for {listing(paths, 5)}: see the findings."] if paths else []


def _text_rows(result: Result, old: list[str], new: list[str]) -> list[Row]:
    muted = {item.path: item.reason for item in result.muted}
    changed = next((f for f in result.findings if f.kind is Kind.VALUE and not f.path), None)
    rows, done = [], 0
    for start, was, now in line_edits(old, new):
        rows += [Row(0, line, line) for line in new[done:start]]
        is_paired = len(was) == len(now)
        for offset, (before, after) in enumerate(zip_longest(was, now)):
            place = f"line {start + offset * is_paired + 1}"
            reason = muted.get(place) or muted.get("$")
            as_muted = Label(MUTED, reason or "", (place,))
            label = Label.of(changed) if changed and not reason else as_muted
            rows.append(Row(0, before, after, label, offset > 0 and not is_paired))
        done = start + len(now)
    return rows + [Row(0, line, line) for line in new[done:]]
