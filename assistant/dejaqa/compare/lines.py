"""Text bodies: a line diff in which learned and recognised noise is muted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from dejaqa.compare.differences import contrast
from dejaqa.compare.formats import is_resized
from dejaqa.compare.names import UUID
from dejaqa.compare.noise import Pair, Setting, edits_between, mask
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import Reason
from dejaqa.compare.records import Record
from dejaqa.compare.recreation import Doubt, Recreation
from dejaqa.compare.values import brief, quote, shared_length
from dejaqa.findings import Finding, Kind, Muted

# A noisy line is kept as its steady words, with this in place of each stretch that changed.
GAP = "\0"
# It starts a line that held still, where "=" starts one that changed and "?" one that went.
_STEADY = "!"
_STEADY_SIZE = "=size"
_WORD = lazy(r"""[^\s"'<>=,;()]+|.""", re.DOTALL)
_MOST_DIFF_LINES = 40

Stretch = tuple[int, list[str], list[str]]


def line_edits(old: list[str], new: list[str]) -> Iterator[Stretch]:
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


def _steady_lines(samples: list[str], patterns: set[str]) -> set[str]:
    """The lines of the last sample that are no noise, though a pattern fits them."""
    carried = {pattern[1:] for pattern in patterns if pattern[0] == _STEADY}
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
    noisy = {pattern for pattern in patterns if pattern[0] != _STEADY}
    fitting = (line for line in steady if any(_matches(pattern, line) for pattern in noisy))
    return noisy | {_STEADY + line for line in set(lines).intersection(fitting)}


def with_old_noise(old: str, new: str, patterns: set[str], setting: Setting) -> str:
    """The new text, with its old line wherever only noise tells the two apart."""
    noisy = [pattern for pattern in patterns if pattern[0] == "="]
    kept = {
        now: was
        for _, olds, news in line_edits(old.splitlines(), new.splitlines())
        if len(olds) == len(news)
        for was, now in zip(olds, news, strict=True)
        if _STEADY + now not in patterns
        if mask(was, setting) == mask(now, setting)
        or any(_matches(pattern, was) and _matches(pattern, now) for pattern in noisy)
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
        patterns = {*carried, *learn_lines(samples)}
        self._steady = _steady_lines(samples, patterns)
        self._patterns = {pattern for pattern in patterns if pattern[0] != _STEADY}
        # With no word on the steady lines, a bare gap would fit them all.
        if is_old_form and len(samples[-1].splitlines()) > 1:
            self._patterns = {p for p in self._patterns if p[1:].strip(GAP + " ")}

    def explains(self, old: str, new: str) -> bool:
        if old in self._steady:
            return False
        if _pattern(old, new) in self._patterns or self.comes_and_goes([old, new]):
            return True
        return any(_matches(p, old) and _matches(p, new) for p in self._patterns)

    def comes_and_goes(self, lines: list[str]) -> bool:
        return all("?" + _without_numbers(line) in self._patterns for line in lines)


def compare_lines(
    samples: list[str], new: str, carried: Iterable[str], count: int, recreation: Recreation
) -> tuple[list[Finding], list[Muted]]:
    """`count` is how many samples the baseline has learned from."""
    noise, record = _Noise(samples, carried, count == 1), Record(None, "")
    stretches: list[Stretch] = []
    doubts: dict[int, Doubt] = {}
    muted: list[Muted] = []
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
            edits = edits_between(Pair(before, after, "", recreation.setting))
            # In a line of a table, the order of the words is their meaning.
            if edits and edits[0].reason != Reason.ORDER:
                doubts[len(stretches)] = Doubt(record, "", edits, path=f"line {number + 1}")
            stretches.append((number, [before], [after]))
    recreation.doubts += doubts.values()
    # An export in which several rows have new UUIDs is of new rows.
    if len({e.old for d in doubts.values() for e in d.ids if re.fullmatch(UUID, e.old)}) > 1:
        record.mark_created()
    recreation.settle(new, {})
    muted += [Muted(doubt.path, doubt.reason) for doubt in doubts.values() if doubt.reason]
    stretches = [s for at, s in enumerate(stretches) if at not in doubts or not doubts[at].reason]
    return ([_finding(stretches)] if stretches else []), muted


def _finding(edits: list[Stretch]) -> Finding:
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
