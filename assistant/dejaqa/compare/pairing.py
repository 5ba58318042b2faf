"""Which member of a new list is which member of the old one. The cost is linear."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from dejaqa.compare.names import identity_rank, is_measured, is_reference
from dejaqa.compare.noise import Setting, mask
from dejaqa.compare.noise.clock import is_clock_in_parts
from dejaqa.compare.rules import Key, Marks
from dejaqa.compare.times import parse_epoch
from dejaqa.compare.values import ABSENT, Absent, Json, Number, QName, as_text, quote

Names = tuple[str | int, ...]
Leaf = tuple[Names, str, bool]
"""A scalar in a member: where it is, its masked text, and whether it is a string."""
Leaves = frozenset[Leaf]
Identity = tuple[str, ...] | None
HALF, NEVER = 0.5, 2.0
_MOST_COMPARISONS = 10_000


@dataclass
class Pairing:
    """Positions in the old and the new list."""

    lost: list[int]
    gained: list[int]
    pairs: list[tuple[int, int]] = field(default_factory=list)
    # The new members that are as like another's old self as their own.
    twins: set[int] = field(default_factory=set)

    @property
    def is_reordered(self) -> bool:
        news = [new for _, new in sorted(self.pairs)]
        return news != sorted(news)

    @property
    def is_open(self) -> bool:
        return bool(self.lost and self.gained)

    def take(self, pairs: list[tuple[int, int]]) -> None:
        self.pairs += pairs
        if len(self.lost) == len(pairs) == len(self.gained):
            self.lost, self.gained = [], []
            return
        olds, news = {old for old, _ in pairs}, {new for _, new in pairs}
        self.lost = [old for old in self.lost if old not in olds]
        self.gained = [new for new in self.gained if new not in news]

    def match(
        self,
        old_print: Callable[[int], Hashable],
        new_print: Callable[[int], Hashable],
        allowed: Callable[[int, int], bool] | None = None,
    ) -> None:
        """Pair, in order, the members whose fingerprints are equal."""
        if not self.is_open:
            return
        waiting: dict[Hashable, deque[int]] = {}
        for old in self.lost:
            waiting.setdefault(old_print(old), deque()).append(old)
        pairs = []
        for new in self.gained:
            queue = waiting.get(new_print(new))
            if queue and (allowed is None or allowed(queue[0], new)):
                pairs.append((queue.popleft(), new))
        self.take(pairs)


def value_at(member: Json, names: tuple[str, ...]) -> Json | Absent:
    for name in names:
        if not isinstance(member, dict) or name not in member:
            return ABSENT
        member = member[name]
    return member


def _loose_text(value: Json) -> str:
    """The same for 4, 4.0 and "4", so that a retyped member still finds its old self."""
    if isinstance(value, Number):
        is_fraction = "." in value.text and value.scale
        return value.text.rstrip("0").rstrip(".") if is_fraction else value.text
    return as_text(value)


def identity(member: Json, key: Key) -> Identity:
    parts = []
    for names in key:
        value = value_at(member, names)
        if not isinstance(value, (str, Number, bool)):
            return None
        parts.append(_loose_text(value))
    return tuple(parts)


def identities(members: list[Json], key: Key) -> list[Identity]:
    """As `identity` gives them, and sooner where the key is one field of text or whole numbers."""
    if len(key) > 1 or len(key[0]) != 1:
        return [identity(member, key) for member in members]
    ((name,),) = key
    values = [member.get(name) if isinstance(member, dict) else None for member in members]
    return [
        (value,)
        if type(value) is str
        else (value.text,)
        if type(value) is Number and "." not in value.text
        else identity(member, key)
        for member, value in zip(members, values, strict=True)
    ]


def name_by(found: Identity, label: Key) -> str:
    """How a person would point at a list member, such as `id=7`, or nothing."""
    if not found:
        return ""
    if len(found) == 1:
        return quote(f"{label[0][-1]}={found[0]}")[1:-1]
    parts = [f"{names[-1]}={value}" for names, value in zip(label, found, strict=True)]
    return quote(" ".join(parts))[1:-1]


def infer_keys(tracks: list[list[list[Json]]]) -> list[Key]:
    """The id-like fields that are unique in every list. The first best survives between samples."""
    first = next((members[0] for track in tracks for members in track if members), None)
    scored = []
    for rank, names in _key_candidates(first):
        overlap = _overlap(tracks, (names,))
        if overlap:
            scored.append((-overlap, len(names), rank, names))
    return [(names,) for *_, names in sorted(scored)]


def infer_label(tracks: list[list[list[Json]]]) -> Key | None:
    """A text field that tells the members apart. Good enough to name them, not to pair them."""
    first = next((members[0] for track in tracks for members in track if members), None)
    for name, value in first.items() if isinstance(first, dict) else ():
        if isinstance(value, str) and _overlap(tracks, ((name,),)) == 1:
            return ((name,),)
    return None


def _key_candidates(
    member: Json, outer: tuple[str, ...] = ()
) -> Iterator[tuple[int, tuple[str, ...]]]:
    for name, value in member.items() if isinstance(member, dict) else ():
        if isinstance(value, dict) and not outer:
            yield from _key_candidates(value, (name,))
        elif (rank := identity_rank(name)) is not None:
            yield rank, (*outer, name)


def _overlap(tracks: list[list[list[Json]]], key: Key) -> float:
    shared = possible = 0
    for track in tracks:
        if len(track) > 1 and track.count(track[0]) == len(track):
            # Lists that are equal have all their members in common.
            shared, possible = (n + len(track[0]) * (len(track) - 1) for n in (shared, possible))
            track = track[:1]
        seen = [set(identities(members, key)) for members in track]
        if any(None in ids or len(ids) < len(ms) for ids, ms in zip(seen, track, strict=True)):
            return 0
        for earlier, later in pairwise(seen):
            shared += len(earlier & later)
            possible += min(len(earlier), len(later))
    return shared / possible if possible else 1


def pair_by_key(
    pairing: Pairing, old: list[Json], new: list[Json], key: Key, setting: Setting
) -> None:
    """An identity that occurs twice identifies nothing, and is left to pairing by content."""
    old_ids, new_ids = identities(old, key), identities(new, key)
    if not pairing.pairs and (shifted := _shifted(old, new, old_ids, new_ids)):
        pairing.take(shifted)
    if old_ids == new_ids and not pairing.pairs and len(set(old_ids) - {None}) == len(old):
        pairing.take(list(zip(pairing.lost, pairing.gained, strict=True)))
        return
    olds, news = _once(old_ids, pairing.lost), _once(new_ids, pairing.gained)
    pairing.take([(olds[found], at) for found, at in news.items() if found in olds])
    # What this pass made takes the place of what the last one made.
    made: dict[object, object] = {(e.old,): (e.new,) for e in setting.echoes if e.new}
    pairing.match(lambda at: made.get(old_ids[at], at), new_ids.__getitem__)


def _once(ids: list[Identity], among: list[int]) -> dict[Identity, int]:
    places = dict(zip(ids, range(len(ids)), strict=True))
    if len(places) == len(among) == len(ids) and None not in places:
        return places
    counts = Counter(ids)
    return {ids[at]: at for at in among if counts[ids[at]] == 1 and ids[at] is not None}


def _shifted(old: list[Json], new: list[Json], *sides: list[Identity]) -> list[tuple[int, int]]:
    """Rows that were seeded again without resetting the counter: an id is now another row's."""
    if len(old) != len(new) or set(sides[0]).issuperset(sides[1]):
        return []
    if not all(found and re.fullmatch(r"[0-9]{1,18}", found[0]) for ids in sides for found in ids):
        return []
    olds, news = ({int(found[0]): at for at, found in enumerate(ids) if found} for ids in sides)
    offset = min(news) - min(olds)
    if not offset or {number + offset for number in olds} != news.keys():
        return []

    def agreement(by: int) -> tuple[tuple[float, ...], list[tuple[int, int]]]:
        pairs = [(at, news[number + by]) for number, at in olds.items() if number + by in news]
        same = Counter(kind for was, now in pairs for kind in _equal_values(old[was], new[now]))
        # Whole numbers may be ids that moved too, so they only break a tie.
        return tuple(same[is_whole] / (len(pairs) or 1) for is_whole in (False, True)), pairs

    (moved, pairs), (stayed, overlap) = agreement(offset), agreement(0)
    return pairs if overlap and moved > stayed else []


def _equal_values(old: Json, new: Json) -> Iterator[bool]:
    """For each value that two members share, whether it is a whole number."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old.keys() & new.keys():
            yield from () if is_reference(name) else _equal_values(old[name], new[name])
    elif old == new:
        yield isinstance(old, Number) and old.scale == 0


@dataclass
class Reader:
    """Reduces a member to the scalars that say which member it is."""

    setting: Setting
    marks: Marks
    muted: frozenset[Names] = frozenset()
    tuples: frozenset[Names] = frozenset()

    def leaves(self, member: Json) -> Leaves:
        return frozenset(self._walk(member, ()))

    def _walk(self, value: Json, names: Names) -> Iterator[Leaf]:
        if names in self.muted:
            return
        if isinstance(value, dict):
            for name, child in value.items():
                if not self.marks.ignores(value, name) and not is_measured(name):
                    yield from self._walk(child, (*names, name))
        elif isinstance(value, list) and is_clock_in_parts(value, value, self.setting):
            yield names, "#", False
        elif isinstance(value, list):
            for position, child in enumerate(value):
                if not self.marks.ignores(value, position):
                    step = position if names in self.tuples else "*"
                    yield from self._walk(child, (*names, step))
        elif isinstance(value, QName):
            yield names, value.expanded, bool(names)
        elif isinstance(value, str):
            yield names, mask(value, self.setting), bool(names)
        else:
            text = _loose_text(value)
            epoch = parse_epoch(text)
            yield names, "#" if epoch and self.setting.covers(epoch[0]) else text, False


def canonical(value: Json) -> str:
    """The same text for any order of keys."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{k!r}:{canonical(value[k])}" for k in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    return value.text if isinstance(value, Number) else repr(value)


def unordered(value: Json) -> str:
    """The same text for any order of keys and of list members."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{k!r}:{unordered(value[k])}" for k in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(sorted(map(unordered, value))) + "]"
    return canonical(value)


def pair_equal(pairing: Pairing, old: list[Json], new: list[Json]) -> None:
    pairing.match(lambda at: canonical(old[at]), lambda at: canonical(new[at]))
    pairing.match(lambda at: unordered(old[at]), lambda at: unordered(new[at]))


def pair_by_content(
    pairing: Pairing,
    old: list[Json],
    new: list[Json],
    reader: Reader,
    least_likeness: Callable[[int, int], float],
) -> None:
    """Pair what is left, the most alike first. Likeness runs from 0 to 1."""
    if not pairing.is_open:
        return
    olds = {at: reader.leaves(old[at]) for at in pairing.lost}
    news = {at: reader.leaves(new[at]) for at in pairing.gained}

    def allowed(old_at: int, new_at: int) -> bool:
        return _likeness(olds[old_at], news[new_at]) >= least_likeness(old_at, new_at)

    known = frozenset().union(*olds.values())
    prints = {at: leaves & known for at, leaves in news.items()}
    counts = Counter(prints.values())
    pairing.twins.update(at for at, leaves in prints.items() if counts[leaves] > 1)
    pairing.match(olds.__getitem__, news.__getitem__, allowed)
    if len(pairing.lost) * len(pairing.gained) > _MOST_COMPARISONS:
        _match_on_what_is_shared(pairing, olds, news, allowed)
    if len(pairing.lost) * len(pairing.gained) <= _MOST_COMPARISONS:
        _match_best_first(pairing, olds, news, allowed)


def _likeness(old: Leaves, new: Leaves) -> float:
    """The share of equal values, among the places that both members have."""
    places = {leaf[0] for leaf in old} & {leaf[0] for leaf in new}
    most = max(sum(leaf[0] in places for leaf in leaves) for leaves in (old, new))
    if not most:
        return float(not old or not new)
    # {"n": 1} and {"n": 2} are one member that changed, but 1 and 2 are two members.
    return max(len(old & new) / most, HALF if most == 1 and () not in places else 0)


def _match_on_what_is_shared(
    pairing: Pairing,
    olds: dict[int, Leaves],
    news: dict[int, Leaves],
    allowed: Callable[[int, int], bool],
) -> None:
    """For long lists: leave out the values that the other side never has, then the numbers."""
    shared = frozenset().union(*(olds[at] for at in pairing.lost))
    shared &= frozenset().union(*(news[at] for at in pairing.gained))
    for kept in (shared, frozenset(leaf for leaf in shared if leaf[2])):
        old_prints = {at: olds[at] & kept for at in pairing.lost}
        new_prints = {at: news[at] & kept for at in pairing.gained}
        pairing.match(old_prints.__getitem__, new_prints.__getitem__, allowed)


def _match_best_first(
    pairing: Pairing,
    olds: dict[int, Leaves],
    news: dict[int, Leaves],
    allowed: Callable[[int, int], bool],
) -> None:
    # Numbers coincide more often than strings do, so they weigh less.
    scored = sorted(
        (-sum(1 + leaf[2] for leaf in olds[old] & news[new]), abs(old - new), old, new)
        for old in pairing.lost
        for new in pairing.gained
    )
    taken_old, taken_new, pairs = set(), set(), []
    for _, _, old, new in scored:
        if old not in taken_old and new not in taken_new and allowed(old, new):
            taken_old.add(old)
            taken_new.add(new)
            pairs.append((old, new))
    pairing.take(pairs)
