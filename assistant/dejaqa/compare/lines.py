"""Text bodies: a line diff in which learned and recognised noise is muted."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice, pairwise

from dejaqa.compare.differences import contrast
from dejaqa.compare.formats import is_resized
from dejaqa.compare.line_diff import Stretch, line_edits
from dejaqa.compare.line_patterns import (
    CHANGED,
    GAP,
    PASSING,
    STEADY,
    Patterns,
    changed_pattern,
    fits,
    passing_pattern,
)
from dejaqa.compare.names import UUID
from dejaqa.compare.noise import Pair, Setting, edits_between, mask
from dejaqa.compare.reasons import Reason
from dejaqa.compare.records import Record
from dejaqa.compare.recreation import Doubt, Recreation
from dejaqa.compare.values import brief, quote
from dejaqa.findings import Finding, Kind, Muted

_STEADY_SIZE = "=size"
_MOST_DIFF_LINES = 40
# After this many lines that nothing can excuse, recognising the noise in others changes no verdict.
_MOST_WRONG_LINES = 2000


def learn_lines(texts: list[str]) -> set[str]:
    """Patterns for the lines that changed, came or went between samples."""
    return _learn(texts)[0]


def _learn(texts: list[str]) -> tuple[set[str], dict[str, str]]:
    """Also gives the pattern that each changed line gave last."""
    patterns: set[str] = set()
    own: dict[str, str] = {}
    for earlier, later in (pair for pair in pairwise(texts) if pair[0] != pair[1]):
        own = {}
        for _, old, new in line_edits(earlier.splitlines(), later.splitlines()):
            if len(old) != len(new):
                patterns.update(map(passing_pattern, old + new))
                continue
            for was, now in zip(old, new, strict=True):
                patterns.add(pattern := changed_pattern(was, now))
                own[now] = pattern
    return patterns, own


def _steady_lines(samples: list[str], patterns: set[str]) -> set[str]:
    """The lines of the last sample that are no noise, though a pattern fits them."""
    carried = {pattern[1:] for pattern in patterns if pattern[0] == STEADY}
    if len(samples) == 1:
        return carried
    return set(samples[-1].splitlines()).intersection(*(text.splitlines() for text in samples))


def carry_lines(patterns: set[str], samples: list[str], kept: str) -> set[str]:
    """What must stand beside the one text that is kept, for it to judge as the samples did."""
    steady, lines = _steady_lines(samples, patterns), kept.splitlines()
    # A line that was just accepted is no noise either.
    steady |= {
        now
        for _, olds, news in line_edits(samples[-1].splitlines(), lines)
        for at, now in enumerate(news)
        if len(olds) != len(news) or olds[at] in steady
    }
    noisy = {pattern for pattern in patterns if pattern[0] != STEADY}
    fitting = filter(Patterns(noisy).fit, steady.intersection(lines))
    return noisy | {STEADY + line for line in fitting}


def with_old_noise(old: str, new: str, patterns: set[str], setting: Setting) -> str:
    """The new text, with its old line wherever only noise tells the two apart."""
    noisy = Patterns([pattern for pattern in patterns if pattern[0] == CHANGED])
    kept = {
        now: was
        for _, olds, news in line_edits(old.splitlines(), new.splitlines())
        if len(olds) == len(news)
        for was, now in zip(olds, news, strict=True)
        if STEADY + now not in patterns
        if noisy.fit(was, now) or mask(was, setting) == mask(now, setting)
    }
    lines = zip(new.splitlines(), new.splitlines(keepends=True), strict=True)
    return "".join(kept.get(line, line) + whole[len(line) :] for line, whole in lines)


def learn_sizes(texts: list[str]) -> set[str]:
    """For a binary body, which is kept as its hash and size: whether each of them varies."""
    sizes = list(map(_size_of, texts))
    if len(set(texts)) == 1:
        return set()
    return {f"={GAP}"} | ({_STEADY_SIZE} if 4 * max(sizes) <= 5 * min(sizes) else set())


def compare_binary(old: str, new: str, patterns: set[str]) -> tuple[list[Finding], list[Muted]]:
    was, now = _size_of(old), _size_of(new)
    message = f"binary content changed: {old} -> {new}"
    if patterns:
        if not (is_resized(was, now) if _STEADY_SIZE in patterns else 100 * now < was):
            return [], [Muted("$", Reason.LEARNED)]
        message = f"binary content had about {was:,} bytes, now {now:,}"
    return [Finding(Kind.VALUE, None, quote(old), quote(new), message)], []


def _size_of(text: str) -> int:
    found = re.search(r"(\d+) bytes", text)
    return int(found[1]) if found else 0


class _Noise:
    def __init__(self, samples: list[str], carried: Iterable[str], is_old_form: bool) -> None:
        learned, self._own = _learn(samples)
        patterns = learned.union(carried)
        self._steady = _steady_lines(samples, patterns) if patterns else set()
        self._patterns = {pattern for pattern in patterns if pattern[0] != STEADY}
        # With no word on the steady lines, a bare gap would fit them all.
        if is_old_form and len(samples[-1].splitlines()) > 1:
            self._patterns = {p for p in self._patterns if p[1:].strip(GAP + " ")}
        self._has_passing = any(pattern[0] == PASSING for pattern in self._patterns)
        self._filed = Patterns(self._patterns)

    def explains(self, old: str, new: str) -> bool:
        if old in self._steady or not self._patterns:
            return False
        if (own := self._own.get(old)) and fits(own, new) and fits(own, old):
            return True
        if changed_pattern(old, new) in self._patterns or self.comes_and_goes([old, new]):
            return True
        return self._filed.fit(old, new)

    def comes_and_goes(self, lines: list[str]) -> bool:
        return self._has_passing and all(passing_pattern(line) in self._patterns for line in lines)


def compare_lines(
    samples: list[str], new: str, carried: Iterable[str], count: int, recreation: Recreation
) -> tuple[list[Finding], list[Muted]]:
    """`count` is how many samples the baseline has learned from."""
    noise, record = _Noise(samples, carried, count == 1), Record(None, "")
    stretches: list[Stretch] = []
    doubts: dict[int, Doubt] = {}
    muted: list[Muted] = []
    wrong = 0
    for at, was, now in line_edits(samples[-1].splitlines(), new.splitlines()):
        if len(was) != len(now):
            if noise.comes_and_goes(was + now):
                muted.append(Muted(f"line {at + 1}", Reason.LEARNED))
            else:
                stretches.append((at, was, now))
            continue
        for number, (before, after) in enumerate(zip(was, now, strict=True), at):
            if noise.explains(before, after):
                muted.append(Muted(f"line {number + 1}", Reason.LEARNED))
                continue
            is_open = wrong < _MOST_WRONG_LINES
            edits = edits_between(Pair(before, after, "", recreation.setting)) if is_open else None
            # In a line of a table, the order of the words is their meaning.
            if edits and edits[0].reason != Reason.ORDER:
                doubt = doubts[len(stretches)] = Doubt(record, "", edits, path=f"line {number + 1}")
                wrong += recreation.is_data_in_text(doubt)
            else:
                wrong += 1
            stretches.append((number, [before], [after]))
    recreation.doubts += doubts.values()
    # An export in which several rows have new UUIDs is of new rows.
    if len({e.old for d in doubts.values() for e in d.ids if re.fullmatch(UUID, e.old)}) > 1:
        record.mark_created()
    recreation.settle(new, {})
    muted += [Muted(doubt.path, doubt.reason) for doubt in doubts.values() if doubt.reason]
    stretches = [s for at, s in enumerate(stretches) if at not in doubts or not doubts[at].reason]
    return ([_finding(stretches, wrong > _MOST_WRONG_LINES)] if stretches else []), muted


def _finding(edits: list[Stretch], may_hold_noise: bool) -> Finding:
    at, was, now = edits[0]
    before, after = (quote("\n".join(lines)) if lines else None for lines in (was, now))
    count = sum(max(len(old), len(new)) for _, old, new in edits)
    message = f"line {at + 1}: {contrast(before or 'absent', after or 'absent')}"
    if count == 1:
        return Finding(Kind.VALUE, None, before, after, message)
    lines = (
        line
        for start, old, new in edits
        for line in (
            f"@@ line {start + 1}",
            *(f"- {brief(text, 200)}" for text in old[:_MOST_DIFF_LINES]),
            *(f"+ {brief(text, 200)}" for text in new[:_MOST_DIFF_LINES]),
        )
    )
    diff = list(islice(lines, _MOST_DIFF_LINES))
    if more := sum(1 + len(old) + len(new) for _, old, new in edits) - len(diff):
        diff.append(f"... and {more} more")
    message = f"{'up to ' * may_hold_noise}{count} lines of text changed"
    return Finding(Kind.VALUE, None, before, after, message, count, "\n".join(diff))
