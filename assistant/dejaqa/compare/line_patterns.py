"""A noisy line as its steady words, and which of many such patterns fit a line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain

from dejaqa.compare.patterns import lazy
from dejaqa.compare.values import shared_length

# It stands in place of each stretch that changed.
GAP = "\0"
# A pattern starts with one of these: its line changed, came and went, or held still.
CHANGED, PASSING, STEADY = "=?!"
_MARKS = r"""\s"'<>=,;()"""
_WORD = lazy(rf"[^{_MARKS}]+")
_WORD_OR_MARK = lazy(rf"[^{_MARKS}]+|.", re.DOTALL)
_WITH_DIGIT = lazy(rf"(?<![^{_MARKS}])[^{_MARKS}\d]*+\d[^{_MARKS}]*")
_FEW = 8


def changed_pattern(old: str, new: str) -> str:
    was, now = _WORD_OR_MARK.findall(old), _WORD_OR_MARK.findall(new)
    if len(was) == len(now):
        return CHANGED + "".join([a if a == b else GAP for a, b in zip(was, now, strict=True)])
    head = shared_length(was, now)
    tail = shared_length(was[head:][::-1], now[head:][::-1])
    return CHANGED + "".join([*was[:head], GAP, *was[len(was) - tail :]])


def passing_pattern(line: str) -> str:
    return PASSING + _WITH_DIGIT.sub(GAP, line)


def fits(pattern: str, line: str) -> bool:
    if len(pattern) - 1 > len(line):
        return False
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


class Patterns:
    """A line holds each whole word of a pattern that fits it, so they are filed by their rarest."""

    def __init__(self, patterns: Collection[str]) -> None:
        self._patterns = patterns

    def fit(self, *lines: str) -> bool:
        """Whether one of them fits all these lines."""
        likely: Collection[str] | Iterator[str] = self._patterns
        if len(self._patterns) > _FEW:
            likely = self._within(set.intersection(*(set(_WORD.findall(line)) for line in lines)))
        return any(all(fits(pattern, line) for line in lines) for pattern in likely)

    def _within(self, words: set[str]) -> Iterator[str]:
        unfiled, by_word = self._filed if len(self._patterns) > _FEW else (self._patterns, {})
        yield from unfiled
        for word in words & by_word.keys() if len(by_word) < len(words) else words:
            if word in by_word:
                yield from by_word[word]._within(words)

    @cached_property
    def _filed(self) -> tuple[Collection[str], dict[str, Patterns]]:
        words = [{w for w in _WORD.findall(p, 1) if GAP not in w} for p in self._patterns]
        counts = Counter(chain.from_iterable(words))
        filed: dict[str, list[str]] = {}
        for pattern, own in zip(self._patterns, words, strict=True):
            rarest = min(own, key=counts.__getitem__, default="")
            # A word that most of them have tells too few apart.
            is_telling = 10 * counts[rarest] <= 9 * len(words)
            filed.setdefault(rarest if is_telling else "", []).append(pattern)
        return filed.pop("", []), {word: Patterns(alike) for word, alike in filed.items()}
