"""Learning a profile from the samples of one variant, path by path."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

from dejaqa.compare.names import is_entry_key, is_position
from dejaqa.compare.noise import Setting
from dejaqa.compare.noise.looks import are_drawn_keys
from dejaqa.compare.observer import Observer
from dejaqa.compare.profile import (
    EMBEDDED,
    MANY_FIELDS,
    Facts,
    Fields,
    Node,
)
from dejaqa.compare.rules import Marks
from dejaqa.compare.times import readings
from dejaqa.compare.tracks import Aligner, Track, always, are_equal, identify
from dejaqa.compare.values import (
    ABSENT,
    Json,
    Number,
    dump,
    field_path,
    parse_embedded,
    type_of,
)
from dejaqa.compare.variants import Object, changing_names, find_variants, is_open_map


def _of_type(tracks: list[Track[Any]], wanted: type, node: Node) -> list[Track[Any]]:
    if len(node.facts.types) == 1:
        return tracks
    found = (([v for v in t.values if isinstance(v, wanted)], t) for t in tracks)
    return [Track(values, track.label, track.owner) for values, track in found if values]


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


class Learner:
    def __init__(
        self,
        setting: Setting,
        marks: Marks,
        carried: Mapping[str, Facts],
        steps: Sequence[Setting] = (),
    ) -> None:
        """`carried` holds what earlier versions of the baseline had learned.

        `steps` holds the setting between each sample and the next.
        """
        self.setting, self.marks, self.carried, self.steps = setting, marks, carried, steps
        self._observer = Observer(setting, steps, carried)
        self._aligner = Aligner(setting, steps, marks)

    def learn(self, tracks: list[Track[Json]], path: str = "$", name: str = "") -> Node:
        values = [value for track in tracks for value in track.values]
        node = self._observer.described(values, path, name)
        for track in tracks if node.facts.is_mixed and len(values) > len(tracks) else ():
            if not are_equal(track.values):
                self._observer.observe(node, track)
        if "object" in node.facts.types:
            self._learn_objects(node, _of_type(tracks, dict, node))
        if "array" in node.facts.types:
            self._learn_lists(node, _of_type(tracks, list, node))
        if _spells_json(node):
            inner = [replace(t, values=list(map(parse_embedded, t.values))) for t in tracks]
            node.embedded = self.learn(inner, field_path(path, EMBEDDED), name)
        return node

    def _learn_objects(self, node: Node, tracks: list[Track[Object]]) -> None:
        facts, path = node.facts, node.path
        objects = [value for track in tracks for value in track.values]
        moving = [t.values for t in tracks if not are_equal(t.values)] if node.is_restless else []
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
                None
                if name in restless
                else self._observer.described(values, field_path(path, name), name)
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
            if by_key and not are_equal(values):
                facts.keeps_size = always(facts.keeps_size, len(set(map(len, values))) == 1)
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
        keys, label = ([stated], stated) if stated else identify(node.facts, tracks, self.marks)
        node.key, node.spare_keys, node.label = keys[0] if keys else None, keys[1:], label
        members = [
            Track(values, outer.label, outer.owner)
            for outer in tracks
            for values in self._aligner.align(node, outer.values)
        ]
        if label and node.is_restless and not node.facts.members_vary:
            for member in members:
                member.owner = self._aligner.name_of(member.values, label) or member.owner
        if members or f"{node.path}[*]" in self.carried:
            node.members = self.learn(members, f"{node.path}[*]", node.name)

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


def _is_index(objects: list[dict[str, Json]], keys: Collection[str]) -> bool:
    """Records under their own ids, all of one length as generated ones are."""
    if len(keys) < 2 or len(next(iter(keys))) < 5 or len(set(map(len, keys))) > 1:
        return False
    entries = (entry for value in objects for entry in value.items())
    return all(isinstance(record, dict) and record.get("id") == key for key, record in entries)


def _is_time(value: Json) -> bool:
    text = value.text if isinstance(value, Number) else value
    return isinstance(text, str) and bool(readings(text))
