"""Telling a variant of an object (card or bank payment) from one with an optional field."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import chain

from dejaqa.compare.names import is_entry_key, is_tag
from dejaqa.compare.values import Json, types_of

Object = dict[str, Json]
_MOST_SHAPES = 64
_MOST_TAG_VALUES = 24
# A field whose name does not announce a tag must predict the shape this often for each value.
_SUPPORT = 3


@dataclass(frozen=True)
class Shape:
    required: frozenset[str]
    known: frozenset[str]
    types: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Variants:
    """The shapes of the objects at one path, by the value of `tag` or else numbered."""

    shapes: dict[str, Shape]
    tag: str | None = None

    def label(self, value: Object) -> str | None:
        """The value of the object's tag, if the samples showed it."""
        found = value.get(self.tag) if self.tag else None
        return found if isinstance(found, str) and found in self.shapes else None

    def nearest(self, value: Object) -> str | None:
        """None for an object that is of no known variant."""
        if self.tag:
            return self.label(value)
        names = value.keys()

        def distance(label: str) -> tuple[int, int]:
            missing = len(self.shapes[label].required - names)
            return missing + len(names - self.shapes[label].known), missing

        best = min(self.shapes, key=distance)
        is_stranger = len(self.shapes) > 1 and names and not names & self.shapes[best].known
        return None if is_stranger else best

    def own_shape(self, value: Object) -> Shape | None:
        """What the object's variant demands beyond what all variants do."""
        label = self.nearest(value) if len(self.shapes) > 1 else None
        if label is None:
            return None
        shape = self.shapes[label]
        common = frozenset.intersection(*(other.required for other in self.shapes.values()))
        return Shape(shape.required - common, shape.known, shape.types)


def find_variants(objects: list[Object], is_field: Callable[[str], bool]) -> Variants:
    spelled = {tuple(value) for value in objects}
    key_sets = sorted({frozenset(filter(is_field, names)) for names in spelled}, key=sorted)
    common, known = frozenset.intersection(*key_sets), frozenset.union(*key_sets)
    tags = common if len(key_sets) > 1 else filter(is_tag, common)
    for tag in sorted(tags, key=lambda name: (not is_tag(name), name)):
        if shapes := _by_tag(objects, tag, common, known):
            return Variants(shapes, tag)
    clusters = _cluster(key_sets) if 1 < len(key_sets) <= _MOST_SHAPES else [key_sets]
    return Variants(
        {
            str(number): Shape(frozenset.intersection(*cluster), frozenset.union(*cluster))
            for number, cluster in enumerate(clusters)
        }
    )


def _by_tag(
    objects: list[Object], tag: str, common: frozenset[str], known: frozenset[str]
) -> dict[str, Shape] | None:
    """The shapes per value of `tag`, if that value decides some field's presence or type."""
    groups: dict[str, list[Object]] = {}
    for value in objects:
        label = value[tag]
        if not isinstance(label, str) or len(groups) > _MOST_TAG_VALUES:
            return None
        groups.setdefault(label, []).append(value)
    if len(groups) < 2 or not (is_tag(tag) or min(map(len, groups.values())) >= _SUPPORT):
        return None
    decided: dict[str, dict[str, str]] = {}
    shown = {label: _types_in(group) for label, group in groups.items()}
    for name in known:
        seen = {label: types.get(name, {"absent"}) for label, types in shown.items()}
        if all(len(types) <= 1 for types in seen.values()) and len(set().union(*seen.values())) > 1:
            decided[name] = {label: min(types, default="") for label, types in seen.items()}
    if not decided:
        return None
    return {
        label: Shape(
            common | {name for name, types in decided.items() if types[label] != "absent"},
            known,
            {name: types[label] for name, types in decided.items() if name in common},
        )
        for label in groups
    }


def _types_in(objects: list[Object]) -> dict[str, set[str]]:
    """By each name that some of them have."""
    found: dict[str, list[Json]] = {}
    for name, child in chain.from_iterable(map(dict.items, objects)):
        found.setdefault(name, []).append(child)
    return {
        name: types_of(values) - {"null"} | ({"absent"} if len(values) < len(objects) else set())
        for name, values in found.items()
    }


def _cluster(key_sets: list[frozenset[str]]) -> list[list[frozenset[str]]]:
    clusters: list[list[frozenset[str]]] = []
    for names in key_sets:
        near = [c for c in clusters if any(_differ_by_options(names, other) for other in c)]
        clusters = [c for c in clusters if c not in near]
        clusters.append([names, *(other for cluster in near for other in cluster)])
    return clusters


def _differ_by_options(one: frozenset[str], other: frozenset[str]) -> bool:
    small, large = sorted((one, other), key=len)
    if small <= large:
        return 2 * len(small) >= len(large) - 1
    return len(one ^ other) <= 2 <= len(one & other)


def is_open_map(objects: list[Object], changing: Collection[str]) -> bool:
    """Whether plain keys that came and went are members of a map, not optional fields."""
    values = [child for value in objects for child in value.values()] if changing else []
    if len(types_of(values)) != 1:
        return False
    if isinstance(values[0], dict):
        inner = [set(child) for child in values if isinstance(child, dict)]
        return 2 * len(set.intersection(*inner)) >= max(map(len, inner))
    # Records are often all strings too, so strings need more evidence.
    enough = 4 if isinstance(values[0], str) and all(objects) else 2
    names = {name for value in objects for name in value}
    return len(changing) >= enough and 2 * len(changing) >= len(names)


def changing_names(track: list[Object]) -> set[str]:
    """The plain keys that some of these sightings of one object lack."""
    if all(value.keys() == track[0].keys() for value in track):
        return set()
    names = [set(value) for value in track]
    return {n for n in set.union(*names) - set.intersection(*names) if not is_entry_key(n)}


def count_other_tags(old: Json, new: Json) -> int:
    """How many tags, outside lists, say that these two are different variants."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return 0
    return sum(
        (is_tag(name) and old[name] != new[name])
        if isinstance(old[name], str)
        else count_other_tags(old[name], new[name])
        for name in old.keys() & new.keys()
    )


def split_bodies(bodies: list[Json]) -> list[list[int]]:
    """Group whole bodies, by position, into variants. A tag at any depth outside lists counts."""
    objects = [body for body in bodies if isinstance(body, dict)]
    if len(objects) < len(bodies) or len(bodies) < 2:
        return [list(range(len(bodies)))]
    variants = find_variants(objects, lambda name: not is_entry_key(name))
    groups: dict[str | None, list[int]] = {}
    is_map = not variants.tag and is_open_map(objects, changing_names(objects))
    for position, body in enumerate(objects):
        groups.setdefault(None if is_map else variants.nearest(body), []).append(position)
    split = list(groups.values())
    for name in objects[0]:
        split = [part for group in split for part in _split_by_field(objects, group, name)]
    return split


def _split_by_field(objects: list[Object], group: list[int], name: str) -> list[list[int]]:
    inner = [objects[position].get(name) for position in group]
    # An object that is sometimes empty has optional content, and is no variant.
    if not all(inner):
        return [group]
    return [[group[position] for position in part] for part in split_bodies(inner)]
