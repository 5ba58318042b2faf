"""Searching texts: by patterns that are compiled on first use, and for many literals at once."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods: the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))


class Literals:
    """Those with a character that a text lacks are not looked for in it."""

    def __init__(self, literals: Iterable[str]) -> None:
        self._literals = list(dict.fromkeys(literals))
        self._characters = sorted(set("".join(self._literals)))
        self._without = lru_cache(maxsize=256)(self._spelt_without)

    def _spelt_without(self, lacking: str) -> list[str]:
        return list(filter(set(lacking).isdisjoint, self._literals))

    def within(self, text: str) -> list[str]:
        # Looking for one character is dozens of times quicker than looking for two.
        lacking = "".join([character for character in self._characters if character not in text])
        return [literal for literal in self._without(lacking) if literal in text]

    def positions(self, text: str) -> Iterator[int]:
        for literal in self.within(text):
            at = text.find(literal)
            while at >= 0:
                yield at
                at = text.find(literal, at + 1)
