"""Learning a profile from the samples of one variant.

A track is the series of values that one place held, sample after sample. Noise is what differs
within a track. What differs between tracks, such as two rows of a list, is only variety.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise
from typing import Any, Generic, TypeVar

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
    MANY_FIELDS,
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
from dejaqa.compare.times import ISO, SPELLINGS, parse_epoch, readings, zone_of
from dejaqa.compare.values import (
    ABSENT,
    Json,
    Number,
    as_text,
    dump,
    field_path,
    parse_embedded,
    type_of,
    types_of,
)
from dejaqa.compare.variants import Object, changing_names, find_variants, is_open_map

T = TypeVar("T")


@dataclass(slots=True)
class Track(Generic[T]):
    values: list[T]
    label: str = ""
    owner: str = ""


def _of_type(tracks: list[Track[Any]], wanted: type, node: Node) -> list[Track[Any]]:
    if len(node.facts.types) == 1:
        return tracks
    found = (([v for v in t.values if isinstance(v, wanted)], t) for t in tracks)
    return [Track(values, track.label, track.owner) for values, track in found if values]


def _are_equal(values: Sequence[Json]) -> bool:
    first, last = values[0], values[-1]
    return (first is last or first == last) and values[1:-1].count(first) >= len(values) - 2


def _has_parts(node: Node) -> bool:
    is_flat = node.facts.types.isdisjoint(("object", "array"))
    return not is_flat or _spells_json(node)


def _spells_json(node: Node) -> bool:
    return isinstance(node.example, str) and parse_embedded(node.example) is not None


def _by_name(tracks: list[Track[Object]]) -> dict[str, list[Track[Object]]]:
    """Those that have each key."""
    found: dict[str, list[Track[Object]]] = {}
    for track in tracks:
        for name in set().union(*track.values):
            found.setdefault(name, []).append(track)
    return found


def _differing_names(objects: list[Object]) -> Iterator[str]:
    for old, new in pairwise(objects):
        if old != new:
            yield from old.keys() - new.keys()
            yield from [
                n for n, v in new.items() if (was := old.get(n, ABSENT)) is not v and was != v
            ]


def _describe_texts(facts: Facts, texts: set[str]) -> None:
    # ISO times that differ only before their zone show the same.
    for text in {(iso[1],) if (iso := ISO.fullmatch(t)) else t: t for t in texts}.values():
        facts.formats.add(found := format_of(text))
        if found in SPELLINGS and (zone := zone_of(text)):
            facts.zones.add(zone)


def _describe_numbers(facts: Facts, numbers: Iterable[Number], setting: Setting) -> None:
    # So do all integers that are too short for a Unix time.
    for number in {
        "" if len(n.text) < 10 and n.text.isdigit() else n.text: n for n in numbers
    }.values():
        epoch = parse_epoch(number.text)
        found = f"Unix time in {epoch[1]}" if epoch and setting.covers(epoch[0]) else "number"
        facts.formats.add(found if number.is_finite else NOT_FINITE)
        facts.scales.add(number.scale)
        facts.padded = facts.padded or is_padded(number)


@dataclass
class Learner:
    """`carried` holds what earlier versions of the baseline had learned.

    `steps` holds the setting between each sample and the next.
    """

    setting: Setting
    marks: Marks
    carried: Mapping[str, Facts]
    steps: Sequence[Setting] = ()

    def learn(self, tracks: list[Track[Json]], path: str = "$", name: str = "") -> Node:
        values = [value for track in tracks for value in track.values]
        node = self._described(values, path, name)
        for track in tracks if node.facts.is_mixed and len(values) > len(tracks) else ():
            if not _are_equal(track.values):
                node.is_restless = True
                self._observe_changes(node, track)
                self._observe_habits(node, track.values)
        if "object" in node.facts.types:
            self._learn_objects(node, _of_type(tracks, dict, node))
        if "array" in node.facts.types:
            self._learn_lists(node, _of_type(tracks, list, node))
        if _spells_json(node):
            inner = [replace(t, values=list(map(parse_embedded, t.values))) for t in tracks]
            node.embedded = self.learn(inner, field_path(path, EMBEDDED), name)
        return node

    def _described(self, values: list[Json], path: str, name: str) -> Node:
        """What the values show, whichever sample each is of."""
        known = self.carried.get(path)
        node = Node(path, name, known.copy() if known else Facts())
        node.facts.clock = None if self.steps else node.facts.clock
        if not values:
            return node
        node.seen = len(values)
        node.example = next((value for value in reversed(values) if value is not None), None)
        facts = node.facts
        facts.is_mixed = facts.is_mixed or not _are_equal(values)
        facts.types.update(types_of(values))
        if "string" in facts.types:
            _describe_texts(facts, {v for v in values if isinstance(v, str)})
        if "number" in facts.types:
            numbers = [v for v in values if isinstance(v, Number)]
            _describe_numbers(facts, numbers, self.setting.since(facts.clock))
        return node

    def _observe_changes(self, node: Node, track: Track[Json]) -> None:
        facts = node.facts
        for old, new in pairwise(track.values):
            if type_of(old) != type_of(new):
                facts.type_varies = True
            elif isinstance(old, (dict, list)) or old == new:
                continue
            narrow = self._narrow_noise(old, new)
            facts.varies |= {
                sort_of(narrow or old, track.label),
                sort_of(narrow or new, track.label),
            }
            if len(facts.varies_in) < 2:
                facts.varies_in.add(track.owner)
            if isinstance(old, str) and isinstance(new, str) and not facts.words_vary:
                facts.words_vary = not narrow and steady_words(old) != steady_words(new)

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

    def _learn_objects(self, node: Node, tracks: list[Track[Object]]) -> None:
        facts, path = node.facts, node.path
        objects = [value for track in tracks for value in track.values]
        moving = [t.values for t in tracks if not _are_equal(t.values)] if node.is_restless else []
        changing = set().union(*map(changing_names, moving))
        facts.open_map = facts.open_map or is_open_map(objects, changing)
        keys = dict.fromkeys(chain.from_iterable(objects))
        names = self._field_names(facts, objects, keys)
        if objects and (self.steps or not facts.variants):
            facts.variants = find_variants(objects, names.__contains__)
        variants, count = facts.variants, len(objects)
        if variants and variants.tag:
            tracks = [
                Track(t.values, variants.label(t.values[-1]) or t.label, t.owner) for t in tracks
            ]

        holders = _by_name(tracks) if len(names) > MANY_FIELDS else None

        def learn_field(name: str) -> Node:
            own = tracks if holders is None else holders.get(name, [])
            values = [value[name] for track in own for value in track.values if name in value]
            child = (
                None if name in restless else self._described(values, field_path(path, name), name)
            )
            if child is None or _has_parts(child):
                found = [
                    Track(held, outer.label, outer.owner)
                    for outer in own
                    if (held := [value[name] for value in outer.values if name in value])
                ]
                child = self.learn(found, field_path(path, name), name)
            child.facts.optional = child.facts.optional or name in changing
            child.facts.partial = child.facts.partial or child.seen < count
            if child.facts.is_mixed:
                child.facts.example = None
            elif child.facts.optional and child.seen > 1 and "*" not in path:
                child.facts.example = dump(values[-1])
            return child

        restless = names.keys() & chain.from_iterable(map(_differing_names, moving))
        node.fields, facts.fields = Fields(names, learn_field, restless), set(names)
        entries = [] if keys.keys() <= names.keys() else self._entries(facts, tracks)
        facts.seen_empty = facts.seen_empty or any(v.keys() <= facts.fields for v in objects)
        if entries or f"{path}.*" in self.carried:
            node.entries = self.learn(entries, f"{path}.*", node.name)

    def _entries(self, facts: Facts, tracks: list[Track[Object]]) -> list[Track[Json]]:
        """The tracks of the keys that are no fields."""
        entries = []
        for outer in tracks:
            values = outer.values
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

    def _learn_lists(self, node: Node, tracks: list[Track[list[Json]]]) -> None:
        lists = [members for track in tracks for members in track.values]
        node.facts.seen_empty = node.facts.seen_empty or not all(lists)
        if self._are_tuples(node, lists, len(tracks)):
            node.positions = [
                self.learn(
                    [Track([row[at] for row in t.values], t.label, t.owner) for t in tracks],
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
        members = [
            Track(values, outer.label, outer.owner)
            for outer in tracks
            for values in self._align(node, outer.values)
        ]
        if label and node.is_restless and not node.facts.members_vary:
            for member in members:
                member.owner = self._name_of(member.values, label) or member.owner
        if members or f"{node.path}[*]" in self.carried:
            node.members = self.learn(members, f"{node.path}[*]", node.name)

    def _name_of(self, member: list[Json], label: Key) -> str:
        """A name that the member will still have in a later response, if it has one."""
        if _are_equal(member):
            return ""
        name, *others = {name_by(found, label) for found in set(identities(member, label))}
        return name if not others and mask(name, self.setting) == name else ""

    def _are_tuples(self, node: Node, rows: list[list[Json]], places: int) -> bool:
        """`[time, value]`, or rows of a table: lists in which the position carries the meaning."""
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
        return (is_row and types != {"string"}) or (places > 1 and len(types) > 1)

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


def _is_time(value: Json) -> bool:
    text = value.text if isinstance(value, Number) else value
    return isinstance(text, str) and bool(readings(text))
