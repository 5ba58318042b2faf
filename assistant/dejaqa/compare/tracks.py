"""A track is the series of values that one place held, sample after sample.

Noise is what differs within a track. What differs between tracks, such as two rows, is variety.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from dejaqa.compare.names import is_entry_key
from dejaqa.compare.noise import Setting, mask
from dejaqa.compare.order import orders_of
from dejaqa.compare.pairing import (
    Pairing,
    Reader,
    identities,
    infer_keys,
    infer_label,
    name_by,
    pair_by_content,
    pair_by_key,
    pair_equal,
)
from dejaqa.compare.profile import (
    Facts,
    Node,
)
from dejaqa.compare.rules import Key, Marks
from dejaqa.compare.values import (
    Json,
)

T = TypeVar("T")


@dataclass(slots=True)
class Track(Generic[T]):
    values: list[T]
    label: str = ""
    owner: str = ""


def are_equal(values: Sequence[Json]) -> bool:
    first, last = values[0], values[-1]
    return (first is last or first == last) and values[1:-1].count(first) >= len(values) - 2


def always(so_far: bool | None, now: bool) -> bool:
    return now and so_far is not False


def steps_for(values: Sequence[object], steps: Sequence[Setting]) -> Sequence[Setting | None]:
    """The setting between each value and the next. Unknown where some sample lacked the value."""
    return steps if len(values) == len(steps) + 1 else [None] * (len(values) - 1)


@dataclass
class Aligner:
    """Follows the members of a list from sample to sample."""

    setting: Setting
    steps: Sequence[Setting]
    marks: Marks

    def align(self, node: Node, samples: list[list[Json]]) -> list[list[Json]]:
        """The tracks of the members of one list."""
        if are_equal(samples):
            return [[member] * len(samples) for member in samples[0]]
        facts = node.facts
        facts.keeps_size = always(facts.keeps_size, len(set(map(len, samples))) == 1)
        current = [[member] for member in samples[0]]
        ended: list[list[Json]] = []
        for (old, new), step in zip(pairwise(samples), steps_for(samples, self.steps), strict=True):
            pairing = self._pair(old, new, node.key, step or self.setting)
            if pairing.lost or pairing.gained or pairing.is_reordered:
                for members in (members for members in (old, new) if len(members) > 1):
                    facts.orders = orders_of(members, facts.orders)
            if pairing.lost or pairing.gained:
                node.facts.members_vary = True
            ended += [current[at] for at in pairing.lost]
            earlier = {new_at: current[old_at] for old_at, new_at in pairing.pairs}
            current = [[*earlier.get(at, ()), member] for at, member in enumerate(new)]
        return ended + current

    def _pair(self, old: list[Json], new: list[Json], key: Key | None, step: Setting) -> Pairing:
        pairing = Pairing(list(range(len(old))), list(range(len(new))))
        if key:
            pair_by_key(pairing, old, new, key, step)
        # A list of steady length whose members kept no identity holds the same things under new
        # ids. Otherwise members come and go, and pairing strangers would teach false noise.
        same_things = len(old) == len(new) and not pairing.pairs

        def least_likeness(old_at: int, new_at: int) -> float:
            return 0 if same_things and _are_alike(old[old_at], new[new_at]) else 1

        pair_equal(pairing, old, new)
        pair_by_content(pairing, old, new, Reader(self.setting, self.marks), least_likeness)
        return pairing

    def name_of(self, member: list[Json], label: Key) -> str:
        """A name that the member will still have in a later response, if it has one."""
        if are_equal(member):
            return ""
        name, *others = {name_by(found, label) for found in set(identities(member, label))}
        return name if not others and mask(name, self.setting) == name else ""


def _is_ignored(names: tuple[str, ...], tracks: list[list[list[Json]]], marks: Marks) -> bool:
    """An id whose value is of no interest does not say which member is which."""

    def in_member(value: Json) -> bool:
        for name in names:
            if isinstance(value, dict):
                if marks.ignores(value, name):
                    return True
                value = value.get(name)
        return False

    return all(in_member(member) for lists in tracks for members in lists for member in members)


def identify(
    facts: Facts, tracks: list[Track[list[Json]]], marks: Marks
) -> tuple[list[Key], Key | None]:
    """The fields that pair members, and the one that names them, of those that are carried."""
    lists = [track.values for track in tracks]
    keys = [key for key in infer_keys(lists) if not _is_ignored(key[0], lists, marks)]
    label = None if keys and not facts.keys else infer_label(lists)
    if facts.keys:
        *earlier, named = (((tuple(n),) if n else None) for n in json.loads(facts.keys))
        keys, label = [key for key in earlier if key and key in keys], named
    label = keys[0] if keys else label
    if any(members for values in lists for members in values):
        facts.keys = json.dumps([key and key[0] for key in (*keys, label)])
    return keys, label


def _are_alike(old: Json, new: Json) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return all(is_entry_key(name) for name in old.keys() ^ new.keys())
    return isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
