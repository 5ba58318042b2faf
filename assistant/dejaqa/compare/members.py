"""A list, or the entries of a map, in the baseline and in the new body, with its members paired."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from dejaqa.compare.differences import Member
from dejaqa.compare.id_map import IdMap
from dejaqa.compare.names import bare, identity_rank, is_reference
from dejaqa.compare.noise import Edit, Pair, Setting, edits_between
from dejaqa.compare.pairing import (
    HALF,
    NEVER,
    Leaf,
    Leaves,
    Names,
    Pairing,
    Reader,
    identities,
    identity,
    name_by,
    pair_by_content,
    pair_by_key,
    pair_equal,
)
from dejaqa.compare.profile import Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.rules import Container, Key, Marks
from dejaqa.compare.values import Json, Number, brief, dump, quote, type_of

_FEW = 12


@dataclass
class Side:
    """The members that one body holds."""

    container: Container
    keys: Sequence[str | int]
    identity: Key | None = None
    label: Key | None = None
    values: list[Json] = field(init=False)

    def __post_init__(self) -> None:
        container: Any = self.container
        self.values = [container[key] for key in self.keys]

    def name(self, at: int) -> str:
        key = self.keys[at]
        if isinstance(key, str):
            return quote(key)
        return name_by(identity(self.values[at], self.label), self.label) if self.label else ""

    def repeated(self) -> list[int]:
        """The members whose id an earlier one has too.

        Only a field called an id is held to that.
        """
        key = self.identity
        if not key or identity_rank(key[0][-1]) != 0 or len(key[0]) > 1:
            return []
        ids = identities(self.values, key)
        if len(set(ids)) == len(ids):
            return []
        first = {found: at for at, found in reversed(list(enumerate(ids)))}
        return [at for at, found in enumerate(ids) if found and first[found] != at]

    def members(self, positions: list[int], marks: Marks) -> tuple[Member, ...]:
        return tuple(
            Member(self.keys[at], self.name(at) or brief(dump(self.values[at])), self.values[at])
            for at in positions
            if not marks.ignores(self.container, self.keys[at])
        )


@dataclass
class Collection:
    node: Node | None
    old: Side | None
    new: Side
    spare_keys: list[Key] = field(default_factory=list)

    @classmethod
    def of_list(
        cls, node: Node, old: list[Json] | None, new: list[Json], key: Key | None
    ) -> Collection:
        def side(members: list[Json]) -> Side:
            return Side(members, range(len(members)), key or node.key, key or node.label)

        return cls(node.members, None if old is None else side(old), side(new), node.spare_keys)

    @classmethod
    def of_map(
        cls,
        node: Node,
        old: dict[str, Json] | None,
        new: dict[str, Json],
        taken: set[str] | None = None,
    ) -> Collection:
        def side(entries: dict[str, Json]) -> Side:
            return Side(
                entries,
                [name for name in entries if node.is_entry(name) and name not in (taken or ())],
            )

        return cls(node.entries, None if old is None else side(old), side(new))

    def pair(self, setting: Setting, marks: Marks, by_content: bool) -> Pairing:
        """Where members come and go, two that are merely alike are strangers: no `by_content`."""
        old, new = self.old, self.new
        pairing = Pairing(list(range(len(old.keys if old else []))), list(range(len(new.keys))))
        if old is None or self.node is None:
            return pairing
        if _is_restyled(new.values[0] if new.values else None, self.node):
            new = copy(new)
            new.values = [_as_spelt(value, self.node) for value in new.values]
        are_redrawn = False
        if isinstance(new.container, dict):
            pairing.match(old.keys.__getitem__, new.keys.__getitem__)
        else:
            _pair_by_serials(pairing, old, new, marks.rules.ids)
            if new.identity:
                pair_by_key(pairing, old.values, new.values, new.identity, setting)
            are_redrawn = _all_ids_redrawn(pairing, old, new, setting, by_content)
            for key in self.spare_keys if are_redrawn else ():
                pair_by_key(pairing, old.values, new.values, key, setting)
                if pairing.pairs:
                    break
            pair_equal(pairing, old.values, new.values)
        if by_content and pairing.is_open:
            node = self.node
            muted = node.noisy_places | frozenset(new.identity or ())
            if are_redrawn:
                muted |= {
                    names for names, below in node.walk() if names and is_reference(below.name)
                }
            if not new.identity and len(old.keys) > 2:
                # What all members share makes no two of them alike.
                muted |= node.constant_places
            reader = Reader(setting, marks, muted, node.tuple_places)
            pair_by_content(
                pairing,
                old.values,
                new.values,
                reader,
                lambda was, now: _least_likeness(node, old, was, new, now, setting, are_redrawn),
            )
            if len(pairing.lost) == len(pairing.gained) and isinstance(new.container, list):
                _pair_by_noise(pairing, old, new, reader)
            # Members of a new type are the old ones retyped: one cause, so one finding.
            retyped = [
                at for at in pairing.gained if type_of(new.values[at]) not in node.facts.types
            ]
            if isinstance(new.container, list):
                pairing.take(list(zip(pairing.lost, retyped, strict=False)))
        return pairing


def _is_restyled(member: Json, node: Node) -> bool:
    names = member.keys() - node.fields.ranks if isinstance(member, dict) else ()
    return bool(names) and not set(map(bare, names)).isdisjoint(map(bare, node.fields))


def _as_spelt(value: Json, node: Node | None) -> Json:
    """With the names that the baseline has, so that a new style makes no member a stranger."""
    if node and isinstance(value, dict):
        olds = {bare(name): name for name in node.fields if name not in value}
        named = ((olds.get(bare(name), name), child) for name, child in value.items())
        return {name: _as_spelt(child, node.fields.get(name)) for name, child in named}
    if node and isinstance(value, list):
        return [_as_spelt(member, node.members) for member in value]
    return value


def _pair_by_serials(pairing: Pairing, old: Side, new: Side, ids: IdMap | None) -> None:
    """A list of bare counted ids, all of which follow the run's mapping."""
    if not (ids and ids.serials and len(old.values) == len(new.values)) or old.values == new.values:
        return
    if all(isinstance(value, Number) for side in (old, new) for value in side.values):
        olds, news = (
            sorted((len(text), text, at) for at, text in enumerate(map(dump, side.values)))
            for side in (old, new)
        )
        pairs = list(zip(olds, news, strict=True))
        if all(now[1] in ids.serials.get(was[1], {}).values() for was, now in pairs):
            pairing.take([(was[2], now[2]) for was, now in pairs])


def _pair_by_noise(pairing: Pairing, old: Side, new: Side, reader: Reader) -> None:
    """Short ids and addresses have no looks to be masked by, so they tell nobody apart here."""
    olds = {at: _by_place(reader.leaves(old.values[at])) for at in pairing.lost}
    news = {at: _by_place(reader.leaves(new.values[at])) for at in pairing.gained}

    def is_noise(names: Names, was: Leaf, now: Leaf) -> bool:
        pair = Pair(was[1], now[1], str(names[-1]) if names else "", reader.setting, True)
        return was == now or _are_drawn(
            edits_between(pair, is_number=was[1].isdecimal() and now[1].isdecimal())
        )

    def are_alike(was: int, now: int) -> bool:
        before, after = olds[was], news[now]
        return before.keys() == after.keys() and all(
            len(before[names]) == len(after[names])
            and all(map(partial(is_noise, names), before[names], after[names]))
            for names in before
        )

    if len(olds) > _FEW:
        pairs = [pair for pair in zip(olds, news, strict=True) if are_alike(*pair)]
        pairing.twins.update(now for _, now in pairs)
        pairing.take(pairs)
        return
    for now in news:
        alike = [was for was in olds if are_alike(was, now)]
        pairing.twins.update([now] * (len(alike) > 1))
        pairing.take([(was, now) for was in alike if was in pairing.lost][:1])


def _by_place(leaves: Leaves) -> dict[Names, list[Leaf]]:
    places: dict[Names, list[Leaf]] = {}
    for leaf in sorted(leaves, key=lambda leaf: leaf[1]):
        places.setdefault(leaf[0], []).append(leaf)
    return places


def _are_drawn(edits: list[Edit] | None) -> bool:
    plain = (Reason.NAME, Reason.SERIAL)
    return bool(edits) and not any(edit.reason in plain for edit in edits or ())


def _all_ids_redrawn(
    pairing: Pairing, old: Side, new: Side, setting: Setting, is_fixed: bool
) -> bool:
    """After a restart on fresh data no generated id survives, though the names beside them do."""
    if pairing.pairs or not pairing.is_open or not new.identity:
        return False
    was, now = identity(old.values[0], new.identity), identity(new.values[0], new.identity)
    is_same_list = is_fixed and len(old.keys) == len(new.keys)
    return bool(was and now) and _may_be_one(was, now, setting, is_same_list)


def _may_be_one(
    old: Sequence[str] | None, new: Sequence[str] | None, setting: Setting, is_likely: bool = False
) -> bool:
    """Whether two ids may be one record's. Names and counted ids need more to go on."""
    edits = edits_between(Pair(" ".join(old or ()), " ".join(new or ()), "", setting))
    return bool(edits) if is_likely else _are_drawn(edits)


def _least_likeness(
    node: Node, old: Side, was: int, new: Side, now: int, setting: Setting, are_redrawn: bool
) -> float:
    """How alike two members must be, their identities aside, to count as one."""
    old_key, new_key = old.keys[was], new.keys[now]
    if isinstance(old_key, str) and isinstance(new_key, str):
        if _may_be_one([old_key], [new_key], setting):
            return 0
        record = new.values[now]
        if not isinstance(record, dict):
            return NEVER
        return (
            HALF if record.get("id") == new_key else 1 if (old_key + new_key).isdigit() else NEVER
        )
    if not new.identity:
        return HALF
    old_id = identity(old.values[was], new.identity)
    new_id = identity(new.values[now], new.identity)
    if old_id is None or new_id is None or node.noisy_places.intersection(new.identity):
        return HALF
    return HALF if _may_be_one(old_id, new_id, setting, are_redrawn) else 1
