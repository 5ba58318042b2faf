"""Learning a profile from the samples of one variant.

A track is the series of values that one place held, sample after sample. Noise is what differs
within a track. What differs between tracks, such as two rows of a list, is only variety.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from typing import NamedTuple, TypeVar

from dejaqa.compare.formats import (
    LONG_TEXT,
    NOT_FINITE,
    format_of,
    is_padded,
    is_rounding,
    steady_words,
)
from dejaqa.compare.names import is_entry_key, is_position
from dejaqa.compare.noise import Pair, Setting, edits_between, mask
from dejaqa.compare.noise.clock import is_in_step
from dejaqa.compare.noise.echoes import echoed_by
from dejaqa.compare.noise.looks import are_drawn_keys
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
    EMBEDDED,
    PIECES,
    ROUNDING,
    Facts,
    Fields,
    Node,
    Sort,
    are_pieces,
    sort_of,
)
from dejaqa.compare.rules import Key, Marks
from dejaqa.compare.times import SPELLINGS, parse_epoch, readings, zone_of
from dejaqa.compare.values import (
    ABSENT,
    Json,
    Number,
    as_text,
    dump,
    field_path,
    parse_embedded,
    type_of,
)
from dejaqa.compare.variants import Object, changing_names, find_variants, is_open_map

T = TypeVar("T", dict[str, Json], list[Json])


class Track(NamedTuple):
    values: list[Json]
    label: str = ""
    owner: str = ""


def _of_type(tracks: list[Track], wanted: type[T]) -> list[tuple[list[T], Track]]:
    found = [([v for v in track.values if isinstance(v, wanted)], track) for track in tracks]
    return [(values, track) for values, track in found if values]


def _are_equal(values: Sequence[Json]) -> bool:
    return values.count(values[0]) == len(values)


def _differing_names(objects: list[Object]) -> Iterator[str]:
    for old, new in pairwise(objects):
        if old != new:
            yield from old.keys() - new.keys()
            yield from [
                n for n, v in new.items() if (was := old.get(n, ABSENT)) is not v and was != v
            ]


def number_format(number: Number, setting: Setting) -> str:
    if not number.is_finite:
        return NOT_FINITE
    epoch = parse_epoch(number.text)
    return f"Unix time in {epoch[1]}" if epoch and setting.covers(epoch[0]) else "number"


@dataclass
class Learner:
    """`carried` holds what earlier versions of the baseline had learned.

    `steps` holds the setting between each sample and the next.
    """

    setting: Setting
    marks: Marks
    carried: Mapping[str, Facts]
    steps: Sequence[Setting] = ()

    def learn(self, tracks: list[Track], path: str = "$", name: str = "") -> Node:
        known = self.carried.get(path)
        node = Node(path, name, known.copy() if known else Facts())
        node.facts.clock = None if self.steps else node.facts.clock
        self._observe(node, tracks)
        if "object" in node.facts.types:
            self._learn_objects(node, _of_type(tracks, dict))
        if "array" in node.facts.types:
            self._learn_lists(node, _of_type(tracks, list))
        if parse_embedded(node.example if isinstance(node.example, str) else None) is not None:
            inner = [t._replace(values=list(map(parse_embedded, t.values))) for t in tracks]
            node.embedded = self.learn(inner, field_path(path, EMBEDDED), name)
        return node

    def _observe(self, node: Node, tracks: list[Track]) -> None:
        values = [value for track in tracks for value in track.values]
        if not values:
            return
        node.seen = len(values)
        node.example = next((value for value in reversed(values) if value is not None), None)
        facts = node.facts
        facts.is_mixed = facts.is_mixed or not _are_equal(values)
        facts.types.update(map(type_of, values))
        for text in {v for v in values if isinstance(v, str)}:
            facts.formats.add(found := format_of(text))
            if found in SPELLINGS and (zone := zone_of(text)):
                facts.zones.add(zone)
        for number in map(Number, {v.text for v in values if isinstance(v, Number)}):
            facts.formats.add(number_format(number, self.setting.since(facts.clock)))
            facts.scales.add(number.scale)
            facts.padded = facts.padded or is_padded(number)
        for track in tracks if len(values) > len(tracks) else ():
            if not _are_equal(track.values):
                node.is_restless = True
                self._observe_changes(node, track)
                self._observe_habits(node, track.values)

    def _observe_changes(self, node: Node, track: Track) -> None:
        for old, new in pairwise(track.values):
            if type_of(old) != type_of(new):
                node.facts.type_varies = True
            elif old == new or isinstance(old, dict | list):
                continue
            narrow = self._narrow_noise(old, new)
            node.facts.varies.update(sort_of(narrow or value, track.label) for value in (old, new))
            if len(node.facts.varies_in) < 2:
                node.facts.varies_in.add(track.owner)
            if isinstance(old, str) and isinstance(new, str) and not node.facts.words_vary:
                node.facts.words_vary = not narrow and steady_words(old) != steady_words(new)

    def _narrow_noise(self, old: Json, new: Json) -> Sort | None:
        """In "Order <uuid> has 3 items" only the UUID is noise."""
        if isinstance(old, Number) and isinstance(new, Number):
            return ROUNDING if is_rounding(old, new) else None
        if not (isinstance(old, str) and isinstance(new, str) and (" " in old or "/" in old)):
            return None
        skeleton = mask(old, self.setting)
        is_sentence = (" " in skeleton or "/" in skeleton) and skeleton == mask(new, self.setting)
        edits = edits_between(Pair(old, new, "", self.setting)) if is_sentence else None
        return PIECES if are_pieces(edits) else None

    def _steps_of(self, values: Sequence[object]) -> Sequence[Setting | None]:
        """Unknown where some sample lacked the value."""
        return self.steps if len(values) == len(self.steps) + 1 else [None] * (len(values) - 1)

    def _observe_habits(self, node: Node, values: list[Json]) -> None:
        """What a value kept to, although it changed."""
        facts, texts = node.facts, [as_text(v) for v in values if isinstance(v, str | Number)]
        if len(texts) < len(values):
            return
        facts.holds = _always(facts.holds, all(len(list(run)) > 1 for _, run in groupby(texts)))
        shortest, longest = min(map(len, texts)), max(map(len, texts))
        if longest >= LONG_TEXT or facts.keeps_size:
            facts.keeps_size = _always(facts.keeps_size, 4 * longest <= 5 * shortest)
        for (old, new), step in zip(pairwise(texts), self._steps_of(texts), strict=True):
            if step and facts.with_clock is not False and (facts.with_clock or readings(new)):
                facts.with_clock = is_in_step(old, new, step)
            if step and step.echoes and old != new and facts.echoes != set():
                followed = echoed_by(old, new, node.path, node.name, step.echoes)
                facts.echoes = _common(facts.echoes, followed)

    def _learn_objects(self, node: Node, tracks: list[tuple[list[Object], Track]]) -> None:
        facts, path = node.facts, node.path
        objects = [value for values, _ in tracks for value in values]
        moving = (
            [values for values, _ in tracks if not _are_equal(values)] if node.is_restless else []
        )
        changing = set().union(*map(changing_names, moving))
        facts.open_map = facts.open_map or is_open_map(objects, changing)
        keys = dict.fromkeys(chain.from_iterable(objects))
        names = self._field_names(facts, objects, keys)
        if objects and (self.steps or not facts.variants):
            facts.variants = find_variants(objects, names.__contains__)
        variants, count = facts.variants, len(objects)
        if variants and variants.tag:
            tracks = [(vs, t._replace(label=variants.label(vs[-1]) or t.label)) for vs, t in tracks]

        def learn_field(name: str) -> Node:
            found = [
                Track(held, outer.label, outer.owner)
                for values, outer in tracks
                if (held := [value[name] for value in values if name in value])
            ]
            child = self.learn(found, field_path(path, name), name)
            child.facts.optional = child.facts.optional or name in changing
            child.facts.partial = child.facts.partial or child.seen < count
            if child.facts.is_mixed:
                child.facts.example = None
            elif child.facts.optional and child.seen > 1 and "*" not in path:
                child.facts.example = dump(found[-1].values[-1])
            return child

        restless = names.keys() & chain.from_iterable(map(_differing_names, moving))
        node.fields, facts.fields = Fields(names, learn_field, restless), set(names)
        entries = [] if keys.keys() <= names.keys() else self._entries(facts, tracks)
        facts.seen_empty = facts.seen_empty or any(v.keys() <= facts.fields for v in objects)
        if entries or f"{path}.*" in self.carried:
            node.entries = self.learn(entries, f"{path}.*", node.name)

    def _entries(self, facts: Facts, tracks: list[tuple[list[Object], Track]]) -> list[Track]:
        """The tracks of the keys that are no fields."""
        entries = []
        for values, outer in tracks:
            by_key: dict[str, list[Json]] = {}
            for name, child in chain.from_iterable(map(dict.items, values)):
                if name not in facts.fields:
                    by_key.setdefault(name, []).append(child)
            for name, held in by_key.items():
                entries.append(Track(held, outer.label, outer.owner))
                facts.members_vary = (
                    facts.members_vary or len(held) < len(values) or self._is_now(name)
                )
            if by_key and not _are_equal(values):
                facts.keeps_size = _always(facts.keeps_size, len(set(map(len, values))) == 1)
        return entries

    def _is_now(self, key: str) -> bool:
        """A map with an entry for today will have other entries tomorrow."""
        return any(map(self.setting.covers, readings(key)))

    def _field_names(
        self, facts: Facts, objects: list[Object], keys: Collection[str]
    ) -> dict[str, None]:
        """The keys that are fields, in order. All others are entries of a map."""
        if not facts.fields and (are_drawn_keys(keys) or _is_index(objects, keys)):
            facts.open_map = True
            return {}
        seen = {name: None for name in keys if not is_entry_key(name)}
        if facts.open_map:
            was_learned = bool(facts.fields) or facts.members_vary
            seen = {
                name: None
                for name in seen
                if all(name in value for value in objects)
                and not any(character.isdigit() for character in name)
                and (name in facts.fields or not was_learned)
            }
        return seen | dict.fromkeys(sorted(facts.fields))

    def _learn_lists(self, node: Node, tracks: list[tuple[list[list[Json]], Track]]) -> None:
        lists = [members for values, _ in tracks for members in values]
        node.facts.seen_empty = node.facts.seen_empty or not all(lists)
        if self._are_tuples(node, tracks):
            node.positions = [
                self.learn(
                    [outer._replace(values=[row[at] for row in rows]) for rows, outer in tracks],
                    f"{node.path}[{at}]",
                )
                for at in range(len(lists[0]))
            ]
            return
        stated = next(filter(None, map(self.marks.key_of, lists)), None)
        if self.steps:
            node.facts.keys = None
        keys, label = ([stated], stated) if stated else _identify(node.facts, tracks, self.marks)
        node.key, node.spare_keys, node.label = keys[0] if keys else None, keys[1:], label
        aligned = [
            (values, outer) for samples, outer in tracks for values in self._align(node, samples)
        ]
        members = [
            Track(values, outer.label, self._name_of(node, values) or outer.owner)
            for values, outer in aligned
        ]
        if members or f"{node.path}[*]" in self.carried:
            node.members = self.learn(members, f"{node.path}[*]", node.name)

    def _name_of(self, node: Node, member: list[Json]) -> str:
        """A name that the member will still have in a later response, if it has one."""
        if not node.label or node.facts.members_vary or _are_equal(member):
            return ""
        name, *others = {
            name_by(found, node.label) for found in set(identities(member, node.label))
        }
        return name if not others and mask(name, self.setting) == name else ""

    def _are_tuples(self, node: Node, tracks: list[tuple[list[list[Json]], Track]]) -> bool:
        """`[time, value]`, or rows of a table: lists in which the position carries the meaning."""
        rows = [row for values, _ in tracks for row in values]
        if not rows or node.facts.members_vary or f"{node.path}[*]" in self.carried:
            return False
        if len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
            return False
        if is_position(node.name) and all(isinstance(v, Number) for row in rows for v in row):
            return True
        if f"{node.path}[0]" in self.carried:
            return True
        if len(rows[0]) == 2 and all(_is_time(a) and not _is_time(b) for a, b in rows):
            return True
        if all(isinstance(value, (dict, list)) for row in rows for value in row):
            return False
        columns = [
            {type_of(value) for value in column} - {"null"} for column in zip(*rows, strict=True)
        ]
        types = set().union(*columns)
        if any(len(column) > 1 for column in columns) or types <= {"object", "array"}:
            return False
        is_row = node.path.endswith("[*]")
        return (is_row and types != {"string"}) or (len(tracks) > 1 and len(types) > 1)

    def _align(self, node: Node, samples: list[list[Json]]) -> list[list[Json]]:
        """The tracks of the members of one list."""
        if _are_equal(samples):
            return [[member] * len(samples) for member in samples[0]]
        facts = node.facts
        facts.keeps_size = _always(facts.keeps_size, len(set(map(len, samples))) == 1)
        current = [[member] for member in samples[0]]
        ended: list[list[Json]] = []
        for (old, new), step in zip(pairwise(samples), self._steps_of(samples), strict=True):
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


def _is_index(objects: list[dict[str, Json]], keys: Collection[str]) -> bool:
    """Records under their own ids, all of one length as generated ones are."""
    if len(keys) < 2 or len(next(iter(keys))) < 5 or len(set(map(len, keys))) > 1:
        return False
    entries = (entry for value in objects for entry in value.items())
    return all(isinstance(record, dict) and record.get("id") == key for key, record in entries)


def _always(so_far: bool | None, now: bool) -> bool:
    return now and so_far is not False


def _common(so_far: set[str] | None, now: set[str]) -> set[str]:
    return now if so_far is None else so_far & now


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


def _identify(
    facts: Facts, tracks: list[tuple[list[list[Json]], Track]], marks: Marks
) -> tuple[list[Key], Key | None]:
    """The fields that pair members, and the one that names them, of those that are carried."""
    lists = [values for values, _ in tracks]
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


def _is_time(value: Json) -> bool:
    text = value.text if isinstance(value, Number) else value
    return isinstance(text, str) and bool(readings(text))
