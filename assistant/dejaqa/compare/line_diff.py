"""Which lines of two texts differ. The cost is linear."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import Match, SequenceMatcher
from itertools import accumulate
from operator import eq

Stretch = tuple[int, list[str], list[str]]
_Block = tuple[int, int, int]
"""Lines that both texts have: where they start in the old and in the new, and how many."""

# About a fifth of a second.
_MOST_STEPS = 1_000_000
_WINDOW = 2048
_CONTEXT = 3


def line_edits(old: list[str], new: list[str]) -> Iterator[Stretch]:
    """Each stretch that differs: its position in the new text, and its old and new lines."""
    if len(old) == len(new) and 2 * sum(map(eq, old, new)) > len(old):
        changed = [at for at, is_same in enumerate(map(eq, old, new)) if not is_same]
        if {old[at] for at in changed}.isdisjoint(new[at] for at in changed):
            yield from ((at, [old[at]], [new[at]]) for at in changed)
            return
    old_at = new_at = 0
    for was, now, size in (*_blocks(old, new), (len(old), len(new), 0)):
        if old_at < was or new_at < now:
            yield new_at, old[old_at:was], new[new_at:now]
        old_at, new_at = was + size, now + size


def hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """The lines of a unified diff below its two names. These lines keep their ends."""
    groups: list[list[Stretch]] = []
    end = None
    for stretch in line_edits(old, new):
        if end is None or stretch[0] - end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(stretch)
        end = stretch[0] + len(stretch[2])
    ahead = 0
    for group in groups:
        start = at = max(group[0][0] - _CONTEXT, 0)
        lines: list[str] = []
        for position, was, now in group:
            sides = (" ", new[at:position]), ("-", was), ("+", now)
            lines += (sign + line for sign, side in sides for line in side)
            at = position + len(now)
        lines += (f" {line}" for line in new[at : at + _CONTEXT])
        size = min(at + _CONTEXT, len(new)) - start
        gained = sum(len(now) - len(was) for _, was, now in group)
        yield f"@@ -{_range(start - ahead, size - gained)} +{_range(start, size)} @@\n"
        yield from lines
        ahead += gained


def _range(start: int, size: int) -> str:
    return str(start + 1) if size == 1 else f"{start + bool(size)},{size}"


def _blocks(old: list[str], new: list[str]) -> Iterable[_Block]:
    """Baselines hold what was learned by difflib's pairing of lines, so that comes first."""
    if 10 * len(old) <= _MOST_STEPS:
        with suppress(_TooSlowError):
            return _Matcher(old, new).get_matching_blocks()
    codes = {line: code for code, line in enumerate({*old, *new})}
    was, now = (list(map(codes.__getitem__, lines)) for lines in (old, new))
    anchors = _anchors(was, now)
    ways = [list(_between(was, now, anchors))]
    if anchors and 4 * len(anchors) < len(now):
        # So few may be noise that is equal by chance.
        ways.append(list(_between(was, now, [])))
    return max(ways, key=lambda blocks: sum(block[2] for block in blocks))


class _TooSlowError(Exception):
    pass


class _Matcher(SequenceMatcher[str]):
    """It gives up where the work grows with the square of the length."""

    b2j: dict[str, list[int]]

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._steps = [0, *accumulate(1 + len(self.b2j.get(line, ())) for line in old)]
        self._left = _MOST_STEPS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        self._left -= self._steps[-1 if ahi is None else ahi] - self._steps[alo]
        if self._left < 0:
            raise _TooSlowError
        return super().find_longest_match(alo, ahi, blo, bhi)


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The longest series of lines that each text has once, and both in one order."""
    old_count, new_count = Counter(old), Counter(new)
    places = {
        line: at for at, line in enumerate(new) if new_count[line] == old_count.get(line) == 1
    }
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    # By length: the least position in the new text at which a series of that length can end.
    ends: list[int] = []
    lengths = []
    for _, now in pairs:
        lengths.append(length := bisect_left(ends, now))
        ends[length : length + 1] = (now,)
    series: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _between(old: list[int], new: list[int], anchors: list[tuple[int, int]]) -> Iterator[_Block]:
    old_at = new_at = 0
    for was, now in (*anchors, (len(old), len(new))):
        if old_at < was and new_at < now:
            blocks = _by_windows(old[old_at:was], new[new_at:now])
            yield from ((old_at + i, new_at + j, size) for i, j, size in blocks)
        if was < len(old):
            yield was, now, 1
        old_at, new_at = was + 1, now + 1


def _by_windows(old: list[int], new: list[int]) -> Iterator[_Block]:
    """The fewest edits within a window, of which the far half is looked at again with the next."""
    if set(old).isdisjoint(new):
        return
    from rapidfuzz.distance import Levenshtein

    old_at = new_at = 0
    while old_at < len(old) and new_at < len(new):
        was, now = old[old_at : old_at + _WINDOW], new[new_at : new_at + _WINDOW]
        half = _WINDOW // 2 if _WINDOW in (len(was), len(now)) else _WINDOW
        for operation, i, i_end, j, j_end in Levenshtein.opcodes(was, now).as_list():
            if operation == "equal":
                yield old_at + i, new_at + j, i_end - i
            if max(i_end, j_end) >= half:
                break
        old_at, new_at = old_at + i_end, new_at + j_end
