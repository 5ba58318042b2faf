"""Text bodies: a line diff in which learned and recognised noise is muted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from dejaqa.compare.differences import contrast
from dejaqa.compare.noise import ORDER, Setting, recognise_text
from dejaqa.compare.reasons import Reason
from dejaqa.compare.values import brief, quote, shared_length
from dejaqa.findings import Finding, Kind, Muted

# A noisy line is kept as its steady words, with this in place of each stretch that changed.
GAP = "\0"
_WORD = re.compile(r"""[^\s"'<>=,;()]+|.""", re.DOTALL)
_MOST_DIFF_LINES = 40

Edit = tuple[int, list[str], list[str]]


def line_edits(old: list[str], new: list[str]) -> Iterator[Edit]:
    """Each stretch that differs: its position in the new text, and its old and new lines."""
    if len(old) == len(new) and 2 * sum(a == b for a, b in zip(old, new, strict=True)) > len(old):
        pairs = enumerate(zip(old, new, strict=True))
        in_place = [(at, [was], [now]) for at, (was, now) in pairs if was != now]
        if not {edit[1][0] for edit in in_place} & {edit[2][0] for edit in in_place}:
            yield from in_place
            return
    for operation, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            yield k, old[i:j], new[k:m]


def learn_lines(texts: list[str]) -> set[str]:
    """Patterns for the lines that changed, came or went between samples."""
    patterns: set[str] = set()
    for earlier, later in pairwise(texts):
        for _, old, new in line_edits(earlier.splitlines(), later.splitlines()):
            if len(old) == len(new):
                patterns.update(map(_pattern, old, new))
            else:
                patterns.update("?" + _without_numbers(line) for line in old + new)
    return patterns


def _pattern(old: str, new: str) -> str:
    was, now = _WORD.findall(old), _WORD.findall(new)
    if len(was) == len(now):
        return "=" + "".join(a if a == b else GAP for a, b in zip(was, now, strict=True))
    head = shared_length(was, now)
    tail = shared_length(was[head:][::-1], now[head:][::-1])
    return "=" + "".join([*was[:head], GAP, *was[len(was) - tail :]])


def _without_numbers(line: str) -> str:
    return "".join(GAP if re.search(r"\d", word) else word for word in _WORD.findall(line))


def _matches(pattern: str, line: str) -> bool:
    first, *rest = pattern[1:].split(GAP)
    if not rest or not line.startswith(first):
        return line == pattern[1:]
    *middle, last = rest
    position = len(first)
    for part in middle:
        position = line.find(part, position + 1)
        if position < 0:
            return False
        position += len(part)
    return line.endswith(last) and len(line) - len(last) > position


class _Noise:
    def __init__(self, patterns: Iterable[str], steady: set[str], setting: Setting) -> None:
        self._patterns = set(patterns)
        self._steady = steady
        self._setting = setting

    def explains(self, old: str, new: str) -> str | None:
        # In a line of a table, the order of the words is their meaning.
        if (recognised := recognise_text(old, new, "", self._setting)) and recognised != ORDER:
            return recognised
        if old in self._steady:
            return None
        if _pattern(old, new) in self._patterns or self.comes_and_goes([old, new]):
            return Reason.LEARNED
        learned = any(_matches(p, old) and _matches(p, new) for p in self._patterns)
        return Reason.LEARNED if learned else None

    def comes_and_goes(self, lines: list[str]) -> bool:
        return all("?" + _without_numbers(line) in self._patterns for line in lines)


def compare_lines(
    samples: list[str], new: str, carried: Iterable[str], setting: Setting
) -> tuple[list[Finding], list[Muted]]:
    old_lines = samples[-1].splitlines()
    steady = set(old_lines).intersection(*(text.splitlines() for text in samples))
    patterns = {*carried, *learn_lines(samples)}
    # With one sample, only a pattern can say which lines are noisy, and a bare gap says nothing.
    if len(samples) == 1 and len(old_lines) > 1:
        patterns = {pattern for pattern in patterns if pattern[1:].strip(GAP + " ")}
    noise = _Noise(patterns, steady if len(samples) > 1 else set(), setting)
    edits: list[Edit] = []
    muted: list[Muted] = []
    for at, was, now in line_edits(old_lines, new.splitlines()):
        if len(was) != len(now):
            if noise.comes_and_goes(was + now):
                muted.append(Muted(f"line {at + 1}", Reason.LEARNED))
            else:
                edits.append((at, was, now))
            continue
        for offset, (before, after) in enumerate(zip(was, now, strict=True)):
            if reason := noise.explains(before, after):
                muted.append(Muted(f"line {at + offset + 1}", reason))
            else:
                edits.append((at + offset, [before], [after]))
    return ([_finding(edits)] if edits else []), muted


def _finding(edits: list[Edit]) -> Finding:
    at, was, now = edits[0]
    before, after = (quote("\n".join(lines)) if lines else None for lines in (was, now))
    count = sum(max(len(old), len(new)) for _, old, new in edits)
    message = f"line {at + 1}: {contrast(before or 'absent', after or 'absent')}"
    if count == 1:
        return Finding(Kind.VALUE, None, before, after, message)
    diff = [
        line
        for start, old, new in edits
        for line in (
            f"@@ line {start + 1}",
            *(f"- {brief(text, 200)}" for text in old),
            *(f"+ {brief(text, 200)}" for text in new),
        )
    ]
    if len(diff) > _MOST_DIFF_LINES:
        diff[_MOST_DIFF_LINES:] = [f"... and {len(diff) - _MOST_DIFF_LINES} more"]
    message = f"{count} lines of text changed"
    return Finding(Kind.VALUE, None, before, after, message, count, "\n".join(diff))
