"""What a retriever returned for one query, and what counts as the same."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

# A wider tie says that the retriever cannot tell the memories apart, and excuses nothing.
_WIDEST_TIE = 3
# How much of a rank's weight the next one has, in rank-biased overlap.
_PERSISTENCE = 0.9


@dataclass(frozen=True)
class Hit:
    id: str
    score: float | None = None
    text: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # The catalog fills these in: digests of its text, and of all that a label may call it.
    content: str | None = field(default=None, compare=False, repr=False)
    aliases: frozenset[str] = field(default=frozenset(), compare=False, repr=False)


def is_tie(one: Hit, other: Hit) -> bool:
    if one.score is None or other.score is None:
        return False
    return math.isclose(one.score, other.score, rel_tol=1e-4, abs_tol=2e-6)


def distinct(hits: Iterable[Hit]) -> list[Hit]:
    """A memory that is stored in chunks ranks where its first chunk does."""
    found: dict[str, Hit] = {}
    for hit in hits:
        if not hit.aliases <= (first := found.setdefault(hit.id, hit)).aliases:
            found[hit.id] = replace(first, aliases=first.aliases | hit.aliases)
    return list(found.values())


def aligned(hits: Sequence[Hit], others: Sequence[Hit], kept: Collection[str] = ()) -> list[Hit]:
    """Under the ids that `others` have for the same content. Those in `kept` are meant to last."""
    contents = {other.id: other.content for other in others}
    ids = {
        hit.id: hit.id
        for hit in hits
        if hit.id in kept or not hit.content or contents.get(hit.id) == hit.content
    }
    free: dict[str | None, list[str]] = defaultdict(list)
    for other in (other for other in reversed(others) if other.id not in ids):
        free[other.content].append(other.id)
    for hit in (hit for hit in hits if hit.id not in ids and free[hit.content]):
        ids[hit.id] = free[hit.content].pop()
    # A store that numbers its rows anew may have given this one's number to another.
    taken = set(ids.values())
    ids |= {h.id: f"{h.id}{h.content}" for h in hits if h.id not in ids and h.id in taken}
    return [h if ids.get(h.id, h.id) == h.id else replace(h, id=ids[h.id]) for h in hits]


def is_far_below(rank: float, earlier: float) -> bool:
    """More than neighbours trading places: 1 to 4, 2 to 6 or 5 to 12."""
    return rank >= 2 * earlier + 2


def holds(found: object, wanted: object) -> bool:
    """As text too, since a service may spell a user's number either way."""
    members = found if isinstance(found, list) else [found]
    return wanted is not None and any(one == wanted or str(one) == str(wanted) for one in members)


def mismatched(metadata: Mapping[str, Any], filter_: Mapping[str, Any]) -> list[str]:
    return [name for name, value in filter_.items() if metadata.get(name) != value]


@dataclass(frozen=True)
class Ranking:
    """`hits` were returned. `beyond` follows them: what the threshold or k cut off.

    `skipped` holds the ranks within k of those that only a deeper search returned.
    """

    k: int
    hits: Sequence[Hit]
    beyond: Sequence[Hit] = ()
    skipped: Mapping[str, int] = field(default_factory=dict)
    # False where the scores are a placeholder, and the order is all there is.
    can_tie: bool = True

    @cached_property
    def whole(self) -> list[Hit]:
        return [*self.hits, *self.beyond]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {hit.id: at for at, hit in enumerate(self.whole, 1)}

    @cached_property
    def ids(self) -> list[str]:
        return [hit.id for hit in self.hits[: self.k]]

    def rank_of(self, id_: str) -> int | None:
        """Above k for what a deeper search found, and None for all else that was not returned."""
        position = self.positions.get(id_)
        return None if position and len(self.hits) < position <= self.k else position

    @cached_property
    def ties(self) -> list[list[Hit]]:
        """All of `whole`, in runs of equal score."""
        runs: list[list[Hit]] = []
        for hit in self.whole:
            if runs and self.can_tie and is_tie(runs[-1][0], hit):
                runs[-1].append(hit)
            else:
                runs.append([hit])
        return runs

    def arranged(self, whole: list[Hit]) -> Ranking:
        return replace(self, hits=whole[: len(self.hits)], beyond=whole[len(self.hits) :])

    def favouring(self, ids: Sequence[str]) -> Ranking:
        """With these first in each narrow tie, since an index breaks ties by chance."""
        order = {id_: at for at, id_ in enumerate(ids)}
        whole: list[Hit] = []
        for run in self.ties:
            are_copies = bool(run[0].text) and len({hit.text for hit in run}) == 1
            is_narrow = are_copies or (len(run) <= _WIDEST_TIE and len(self.ties) > 1)
            whole += sorted(run, key=lambda h: order.get(h.id, len(order))) if is_narrow else run
        return self.arranged(whole)

    def settled(self, earlier: Ranking) -> Ranking:
        """With what ties in both rankings put in the earlier one's order."""
        tie_of = {hit.id: at for at, run in enumerate(earlier.ties) for hit in run}
        whole: list[Hit] = []
        for run in self.ties:
            queues: dict[int, list[Hit]] = defaultdict(list)
            for hit in sorted(run, key=lambda h: -earlier.positions.get(h.id, 0)):
                queues[tie_of.get(hit.id, -1)].append(hit)
            whole += [queues[tie_of[h.id]].pop() if h.id in tie_of else h for h in run]
        settled = self.arranged(whole)
        is_same = settled.ids != earlier.ids and settled._differs_in_last_tie(earlier)
        return earlier if is_same else settled

    def _differs_in_last_tie(self, earlier: Ranking) -> bool:
        """A tie may go on past the deepest search, and each search show other members of it."""
        is_as_long = len(self.hits) == len(earlier.hits)
        if not (self.can_tie and self.beyond and earlier.beyond and is_as_long):
            return False
        return all(
            new.id == old.id
            or all(is_tie(old, h) for h in (new, self.whole[-1], earlier.whole[-1]))
            for new, old in zip(self.hits, earlier.hits, strict=True)
        )


def overlap(one: Sequence[str], other: Sequence[str]) -> float:
    """Extrapolated rank-biased overlap (Webber et al., 2010). A missing hit is a disagreement."""
    if one == other:
        return 1.0
    seen_one: set[str] = set()
    seen_other: set[str] = set()
    total = agreement = 0.0
    depth = max(len(one), len(other))
    for at in range(depth):
        seen_one.update(one[at : at + 1])
        seen_other.update(other[at : at + 1])
        agreement = len(seen_one & seen_other) / (at + 1)
        total += (1 - _PERSISTENCE) * _PERSISTENCE**at * agreement
    return round(total + agreement * _PERSISTENCE**depth, 9)
