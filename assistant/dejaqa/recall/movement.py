"""Where a memory stood for a query, and where it stands now."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dejaqa.findings import Finding, Kind
from dejaqa.recall.names import Names
from dejaqa.recall.ranking import Ranking, is_far_below, overlap
from dejaqa.suite.recall_queries import Query


@dataclass(frozen=True)
class Pair:
    """One query's rankings in each pass of the baseline, and of this run."""

    query: Query
    old: Sequence[Ranking]
    new: Sequence[Ranking]

    @classmethod
    def of(cls, query: Query, old: Sequence[Ranking], new: Sequence[Ranking]) -> Pair:
        return cls(query, old, [ranking.settled(old[0]) for ranking in new])

    @property
    def overlap(self) -> float:
        """Of the two passes that agree best. Asking for more than before changes nothing."""
        return max(overlap(old.ids, new.ids[: old.k]) for old in self.old for new in self.new)

    @cached_property
    def shifts(self) -> list[Shift]:
        """Of what it wants, or else of what it used to find first."""
        watched = self.query.wanted or self.old[0].ids[:1]
        return [self.shift(id_) for id_ in watched]

    def shift(self, id_: str) -> Shift:
        """From its worst pass then to its best now, so that measured jitter is no fall."""
        old = max(self.old, key=lambda ranking: place(ranking, id_))
        return Shift(self.query, id_, min(self.new, key=lambda r: place(r, id_)), old)


def place(ranking: Ranking, id_: str) -> float:
    return ranking.rank_of(id_) or math.inf


def _is_far_fall(before: Ranking, after: Ranking, id_: str) -> bool:
    return id_ in before.ids and is_far_below(place(after, id_), place(before, id_))


def _spell(rank: int | None) -> str:
    return "not returned" if rank is None else str(rank)


@dataclass(frozen=True)
class Shift:
    """`old` is None without a baseline."""

    query: Query
    id: str
    new: Ranking
    old: Ranking | None = None

    @property
    def before(self) -> int | None:
        return self.old.rank_of(self.id) if self.old else None

    @property
    def after(self) -> int | None:
        return self.new.rank_of(self.id)

    @property
    def was_returned(self) -> bool:
        return self.old is not None and self.id in self.old.ids

    @property
    def dropped_out(self) -> bool:
        return self.was_returned and self.id not in self.new.ids

    @property
    def fell(self) -> bool:
        return self.dropped_out or (self.was_returned and (self.after or 0) > (self.before or 0))

    @property
    def fell_far(self) -> bool:
        return self.old is not None and _is_far_fall(self.old, self.new, self.id)

    @property
    def surely_fell_far(self) -> bool:
        """A memory that is out of sight may be just past the end of what was returned."""
        if not (self.old and self.before and self.fell_far):
            return False
        is_cut_short = len(self.new.whole) < len(self.old.hits)
        least = self.after or len(self.new.whole) + 1
        return self.before == 1 or is_cut_short or is_far_below(least, self.before)

    @property
    def rose_far(self) -> bool:
        return self.old is not None and _is_far_fall(self.new, self.old, self.id)

    @property
    def cost(self) -> float:
        """The reciprocal rank that it lost."""
        now = 1 / self.after if self.after and self.id in self.new.ids else 0
        return 1 / self.before - now if self.before and self.was_returned else -now

    @property
    def displacers(self) -> list[str]:
        """What is above it now and was not before."""
        above = self.new.ids[: self.after - 1] if self.after else []
        were_above = self.old.ids[: self.before - 1] if self.old and self.before else []
        return [id_ for id_ in above if id_ not in were_above]

    def ranks(self, lead: str = "") -> str:
        if self.before and self.before != self.after:
            return f"{lead}{self.before} -> {_spell(self.after)}"
        return f"{lead}{self.after}" if self.after else _spell(None)

    def describe(self, names: Names) -> str:
        text = f"{names.memory(self.id)}: {self.ranks('rank ')}"
        if self.after and self.after > self.new.k:
            text += f" (k is {self.new.k})"
        if self.displacers:
            verb = "displaced by" if self.before else "behind"
            text += f", {verb} {names.memories(self.displacers, 1)}"
        return f"{text}, for {names.query(self.query)}"

    def finding(self, kind: Kind, names: Names) -> Finding:
        subject = {"query": names.query(self.query), "memory": names.redact(self.id)}
        before, after = (as_text(subject | {"rank": rank}) for rank in (self.before, self.after))
        return Finding(kind, None, before, after, self.describe(names), memories=(self.id,))


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
