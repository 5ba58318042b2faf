"""Which rows of two bodies are shown, which are folded, and which are only counted."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from dejaqa.compare.values import shared_length
from dejaqa.reports.html.rows import MUTED, Label, Row

_SHORT_BODY = 30
_CONTEXT = 2
# A finding may show this many rows, and each further place of it counts as several.
_MOST_PER_FINDING = 40
_MOST_PER_MUTED = 10
_ROWS_PER_PLACE = 5
_MOST_MARKED = 400
_SMALLEST_FOLD = 4
_LONGEST_LINE = 400
_WORD_END = re.compile(r"[\w.-]{0,40}\Z")
_WORD_START = re.compile(r"[\w.-]{0,40}")


@dataclass(frozen=True)
class Stretch:
    """Rows in a row. Of a fold, `rows` are those that open, and `size` counts them all."""

    rows: list[Row]
    is_fold: bool = False
    size: int = 0
    changes: int = 0
    muted: int = 0


def fold(rows: list[Row], spare: int) -> list[Stretch]:
    """`spare` is how many rows the folds may hold. It is shared out evenly among them."""
    shown = _shown(rows)
    groups = [
        (is_shown, [rows[at] for at in positions])
        for is_shown, positions in groupby(range(len(rows)), shown.__contains__)
    ]
    folds = sorted(len(group) for is_shown, group in groups if not is_shown)
    share = max(
        ((spare - sum(folds[:n])) // (len(folds) - n) for n in range(len(folds))), default=0
    )
    return [
        Stretch(group) if is_shown or len(group) < _SMALLEST_FOLD else _fold(group, share)
        for is_shown, group in groups
    ]


def _fold(rows: list[Row], most: int) -> Stretch:
    tones = [row.label.tone for row in rows if row.label and not row.continues]
    muted = tones.count(MUTED)
    return Stretch(rows[:most], True, len(rows), len(tones) - muted, muted)


def _shown(rows: list[Row]) -> set[int]:
    """The first rows of every finding, their neighbours, and the rows that they are nested in."""
    if len(rows) <= _SHORT_BODY:
        return set(range(len(rows)))
    shown: set[int] = set()
    used: Counter[Label] = Counter()
    above: dict[int, int] = {}
    # Noise must not push a change out of sight.
    has_changes = any(row.label and row.label.tone != MUTED for row in rows)
    for at, row in enumerate(rows):
        above[row.depth] = at
        if not (label := row.label) or (has_changes and label.tone == MUTED):
            continue
        alike = label._replace(remark="")
        most = _MOST_PER_MUTED if label.tone == MUTED else _MOST_PER_FINDING
        is_first = not used[alike] and label.tone != MUTED
        if used[alike] < most and len(shown) < _MOST_MARKED * (4 if is_first else 1):
            used[alike] += 1 if row.continues else _ROWS_PER_PLACE
            shown.update(range(at - _CONTEXT, at + _CONTEXT + 1))
            shown.update(above[depth] for depth in range(row.depth) if depth in above)
    return shown or set(range(_SHORT_BODY))


class Cell(NamedTuple):
    """One side of a row, in three parts, of which the middle one differs from the other side."""

    head: str
    differing: str = ""
    tail: str = ""


def cells_of(row: Row) -> tuple[Cell | None, Cell | None]:
    old, new = row.old, row.new
    if old is None or new is None or old == new or not row.label:
        return (None if old is None else Cell(_cut(old)), None if new is None else Cell(_cut(new)))
    start = shared_length(old, new)
    word = _WORD_END.search(old[max(start - 40, 0) : start])
    start -= len(word[0]) if word else 0
    end = shared_length(old[start:][::-1], new[start:][::-1])
    word = _WORD_START.match(old, len(old) - end)
    end -= len(word[0]) if word else 0
    return _cell(old, start, len(old) - end), _cell(new, start, len(new) - end)


def _cell(text: str, start: int, stop: int) -> Cell:
    around = _LONGEST_LINE // 3
    return Cell(_cut(text[:start], around), _cut(text[start:stop]), _cut(text[stop:], around))


def _cut(text: str, most: int = _LONGEST_LINE) -> str:
    """Both ends stay, since either may touch the change."""
    if len(text) <= most + 40:
        return text
    half = most // 2
    return f"{text[:half]} … {len(text) - 2 * half:,} characters cut … {text[-half:]}"
