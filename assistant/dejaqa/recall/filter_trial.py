"""One text, searched for again and again under several values of a filter's field."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

from dejaqa.recall.ranking import Hit, is_far_below
from dejaqa.suite.recall_queries import Query

# A hit that a coin decides on is missing from at least 9 of 32 answers, 996 times in 1,000.
ROUNDS, _OFTEN = 32, 9
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def unheard_of(value: Any) -> Any:
    """A value that nobody has. It is of the same form, to get past a check of the form."""
    if isinstance(value, bool):
        return None
    if not isinstance(value, str):
        return type(value)(2_039_485_761)
    if _UUID.fullmatch(value):
        return "de7a9a00-0000-4000-8000-000000000000".replace("-", "-" * ("-" in value))
    return "2039485761" if value.isdigit() else "dejaqa-nobody" + "@example.com" * ("@" in value)


def _key(hit: Hit) -> str:
    return hit.content or hit.id


class Answers(list[list[Hit]]):
    """To one search that was repeated. There are none if it was refused."""

    @cached_property
    def _times(self) -> Counter[str]:
        return Counter(key for hits in self for key in set(map(_key, hits)))

    def ever_has(self, hit: Hit) -> bool:
        return _key(hit) in self._times

    @cached_property
    def usual(self) -> list[Hit]:
        """The hits that most of them have."""
        found = {_key(hit): hit for hits in self for hit in hits}
        return [hit for key, hit in found.items() if 2 * self._times[key] > len(self)]

    def kept_from(self, others: Answers) -> list[Hit]:
        return [hit for hit in self.usual if not others.ever_has(hit)]

    def flickering(self) -> tuple[Hit, int] | None:
        """A hit that many lack, and how many have it. One near the end may just miss a cut-off."""
        keys = [set(map(_key, hits)) for hits in self]
        for hits in self:
            for rank, hit in enumerate(hits, 1):
                if len(self) - self._times[_key(hit)] < _OFTEN:
                    continue
                lacking = [len(has) for has in keys if _key(hit) not in has]
                are_clear = (
                    1.25 * n + 2 <= len(hits) or is_far_below(n + 1, rank) for n in lacking
                )
                if rank == 1 or sum(are_clear) >= _OFTEN:
                    return hit, self._times[_key(hit)]
        return None


@dataclass(frozen=True)
class Trial:
    query: Query
    own: Answers
    nobody: Answers
    other: Answers
    unfiltered: Answers

    @cached_property
    def has_effect(self) -> bool:
        """Whether the filter keeps some hit from someone."""
        sides = [side for side in (self.own, self.nobody, self.other) if side]
        pairs = [*permutations(sides, 2), *((self.unfiltered, side) for side in sides)]
        return any(given.kept_from(denied) for given, denied in pairs)
