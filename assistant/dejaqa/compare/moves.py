"""Seeing that a removal and an addition are one value in a new place.

The value is then held to its old self there, so that what else befell it is a finding of its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from dejaqa.compare.causes import is_commonplace, names_in
from dejaqa.compare.differences import Difference, Place
from dejaqa.compare.names import bare, is_envelope, is_trace, style_of, words
from dejaqa.compare.profile import Facts, Fields, Node
from dejaqa.compare.steady import is_steady_scalar
from dejaqa.compare.values import ABSENT, Absent, Json, dump, field_path, type_of
from dejaqa.findings import Kind, Move, Moved

Visit = tuple[Place, "Json | Absent"]
Compare = Callable[[list[Visit]], list[Difference]]
# Beyond this many pairs, only names are matched.
_MOST_PAIRS = 2500
_FEWEST_TELLING_VALUES = 3


@dataclass
class _Field:
    """One field that went or came, in each member of its list."""

    differences: list[Difference]

    @property
    def node(self) -> Node:
        return self.differences[0].place.node

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def parent(self) -> str:
        return self.node.path.removesuffix(field_path("", self.name))

    @property
    def members(self) -> tuple[object, ...]:
        """Only fields of the same members can be each other's old and new self."""
        scopes = [d.place.scope for d in self.differences]
        return scopes[0].collection, *(scope.owners for scope in scopes)

    def olds(self, name: str | None = None) -> list[Json | Absent]:
        return [_child(d.before, name) for d in self.differences]

    def news(self, name: str | None = None) -> list[Json | Absent]:
        return [_child(d.after, name) for d in self.differences]


class _Match(NamedTuple):
    move: Move
    key: tuple[object, ...]
    fields: list[_Field]
    visits: list[Visit]


def follow_moves(differences: list[Difference], compare: Compare) -> list[Difference]:
    """Marks the differences that make a move, and gives those within what moved."""
    fields: dict[tuple[Kind, str], _Field] = {}
    for d in differences:
        if d.kind in (Kind.REMOVED, Kind.ADDED, Kind.TYPE) and not (
            d.watched and d.kind is not Kind.REMOVED
        ):
            fields.setdefault((d.kind, d.path), _Field([])).differences.append(d)
    sides: dict[tuple[object, ...], dict[Kind, list[_Field]]] = {}
    for (kind, _), field in fields.items():
        sides.setdefault(field.members, {}).setdefault(kind, []).append(field)
    matches: list[_Match] = []
    for side in sides.values():
        gone, come = side.get(Kind.REMOVED, []), side.get(Kind.ADDED, [])
        matches += map(_marked, filter(None, map(_boxed, side.get(Kind.TYPE, []))))
        for finder in (_restyled, _renamed, _wrapped, _unwrapped, _relocated):
            for match in finder(gone, come) if gone and come else ():
                if not any(field.differences[0].move for field in match.fields):
                    matches.append(_marked(match))
            gone, come = ([f for f in own if not f.differences[0].move] for own in (gone, come))
    visits = [
        (place, old)
        for match in matches
        for place, old in match.visits
        if place.node.is_always_visited or not is_steady_scalar(old, place.value)
    ]
    found = compare(visits) if visits else []
    return found + follow_moves(found, compare) if found else []


def _marked(match: _Match) -> _Match:
    for difference in (d for field in match.fields for d in field.differences):
        difference.move, difference.cause = match.move, (match.move.how.value, *match.key)
    return match


def _restyled(gone: list[_Field], come: list[_Field]) -> Iterator[_Match]:
    spelt = {(field.parent, bare(field.name)): field for field in come}
    for old in gone:
        if new := spelt.get((old.parent, bare(old.name))):
            style = style_of(new.name)
            is_style = style and style != style_of(old.name)
            yield _plain(old, new, Moved.RESTYLED, (style,)) if is_style else _rename(old, new)


def _renamed(gone: list[_Field], come: list[_Field]) -> Iterator[_Match]:
    def is_renamed(old: _Field, new: _Field) -> bool:
        is_wrapper = any(isinstance(v, dict) and old.name in v for v in new.news()[:1])
        return old.parent == new.parent and not is_wrapper and _is_alike(old, new.name, new.news())

    return (_rename(old, new) for old, new in _only_pairs(gone, come, is_renamed))


def _rename(old: _Field, new: _Field) -> _Match:
    return _plain(old, new, Moved.RENAMED, (old.name, new.name))


def _relocated(gone: list[_Field], come: list[_Field]) -> Iterator[_Match]:
    def is_moved(old: _Field, new: _Field) -> bool:
        return old.name == new.name and _is_alike(old, new.name, new.news())

    for old, new in _only_pairs(gone, come, is_moved):
        yield _plain(old, new, Moved.MOVED, (names_in(old.node.path), names_in(new.node.path)))


def _only_pairs(
    gone: list[_Field], come: list[_Field], fits: Callable[[_Field, _Field], bool]
) -> list[tuple[_Field, _Field]]:
    """Those in which neither has another candidate."""
    if len(gone) * len(come) > _MOST_PAIRS:
        return []
    pairs = [(old, new) for old, new in product(gone, come) if fits(old, new)]
    uses = Counter(id(field) for pair in pairs for field in pair)
    return [pair for pair in pairs if all(uses[id(field)] == 1 for field in pair)]


def _plain(old: _Field, new: _Field, how: Moved, key: tuple[object, ...]) -> _Match:
    node = _rebased(old.node, old.node.path, new.node.path)
    node.name = new.name
    visits = [
        (now.place._replace(node=node), was.old_self)
        for was, now in zip(old.differences, new.differences, strict=True)
    ]
    move = Move(how, ((old.node.path, node.path),))
    return _Match(move, key, [old, new], visits)


def _wrapped(gone: list[_Field], come: list[_Field]) -> Iterator[_Match]:
    """Fields that are now inside a new object."""
    spelt: dict[tuple[str, str], list[int]] = {}
    for at, field in enumerate(gone):
        spelt.setdefault((field.parent, bare(field.name)), []).append(at)
    for box in (f for f in come if all(isinstance(value, dict) for value in f.news())):
        first = box.differences[0].after
        names = {bare(name): name for name in first} if isinstance(first, dict) else {}
        inside = [
            gone[at] for at in sorted(at for n in names for at in spelt.get((box.parent, n), ()))
        ]
        alike = [f for f in inside if _is_alike(f, f.name, box.news(names[bare(f.name)]))]
        is_whole = is_envelope(box.name) or len(box.differences[0].place.parent) == 1
        if not (alike or (is_whole and len(inside) > 1)):
            continue
        path = box.node.path
        fields = {f.name: _rebased(f.node, f.node.path, field_path(path, f.name)) for f in inside}
        node = Node(path, box.name, Facts(types={"object"}), fields=Fields.of(fields))
        visits: list[Visit] = []
        for at, now in enumerate(box.differences):
            olds = {f.name: f.differences[at].old_self for f in inside}
            known = {name: value for name, value in olds.items() if value is not ABSENT}
            visits.append((now.place._replace(node=node), known or ABSENT))
        paths = tuple((f.node.path, node.fields[f.name].path) for f in inside)
        key = box.name, *(() if is_whole else sorted(f.name for f in inside))
        yield _Match(Move(Moved.WRAPPED, paths, path), key, [*inside, box], visits)


def _unwrapped(gone: list[_Field], come: list[_Field]) -> Iterator[_Match]:
    """An object that is gone, all of whose fields now stand in its place."""
    added = {field.node.path: field for field in come}
    for box in (f for f in gone if f.node.fields and isinstance(f.differences[0].before, dict)):
        found = {n: added.get(field_path(box.parent, n)) for n in box.node.fields}
        outside = {name: field for name, field in found.items() if field}
        pairs = [(box.olds(name), field.news()) for name, field in outside.items()]
        if len(outside) < len(found) or not any(old == new for old, new in pairs):
            continue
        visits: list[Visit] = []
        for name, new in outside.items():
            node = _rebased(box.node.fields[name], box.node.path, box.parent)
            for was, now in zip(box.differences, new.differences, strict=True):
                visits.append((now.place._replace(node=node), _child(was.old_self, name)))
        paths = tuple((box.node.fields[n].path, f.node.path) for n, f in outside.items())
        move = Move(Moved.UNWRAPPED, paths, box.node.path)
        yield _Match(move, (box.name,), [box, *outside.values()], visits)


def _boxed(field: _Field) -> _Match | None:
    """A list that is now a field of an object in its place, or the other way round."""
    old, first = field.node, field.differences[0]
    pairs = zip(field.olds(), field.news(), strict=True)
    types = {(type_of(a), type_of(b)) for a, b in pairs if a is not ABSENT and b is not ABSENT}
    if types == {("array", "object")} and isinstance(first.after, dict):
        names = [name for name in first.after if _is_alike(field, name, field.news(name), True)]
        if len(names) != 1:
            return None
        (name,) = names
        fields = Fields.of({name: _rebased(old, old.path, field_path(old.path, name))})
        node = Node(old.path, old.name, Facts(types={"object"}), fields=fields)
        visits: list[Visit] = [
            (d.place._replace(node=node), ABSENT if d.before is ABSENT else {name: d.before})
            for d in field.differences
        ]
        path = node.fields[name].path
        return _Match(Move(Moved.WRAPPED, ((old.path, path),), path), (name,), [field], visits)
    if types == {("object", "array")} and len(old.fields) == 1:
        ((name, child),) = old.fields.items()
        if child.facts.types == {"array"}:
            node = _rebased(child, child.path, old.path)
            visits = [
                (d.place._replace(node=node), _child(d.before, name)) for d in field.differences
            ]
            move = Move(Moved.UNWRAPPED, ((child.path, old.path),), child.path)
            return _Match(move, (name,), [field], visits)
    return None


def _is_alike(old: _Field, name: str, news: list[Json | Absent], is_boxed: bool = False) -> bool:
    """Whether these are the old values, by evidence that chance would hardly give."""
    if any(new is ABSENT or type_of(new) not in old.node.facts.types for new in news):
        return False
    if (
        (is_boxed or is_envelope(old.name))
        and is_envelope(name)
        and isinstance(news[0], dict | list)
    ):
        return True
    noisy = {bare(node.name) for _, node in old.node.walk() if node.facts.varies}
    pairs = list(zip(old.differences, news, strict=True))
    held = [(d.before, new) for d, new in pairs if d.old_self is not ABSENT]
    paired = held or [(d.before, new) for d, new in pairs]
    was, now = (
        Counter(leaf for pair in paired for leaf in _leaves(pair[side], bare(old.name), noisy))
        for side in (0, 1)
    )
    shared = was & now
    own, other = set(words(old.name)), set(words(name))
    is_akin = bool(own and other) and (own <= other or other <= own)
    is_akin |= old.name == name or (is_trace(old.name) and is_trace(name))
    if 2 * shared.total() < was.total():
        # Where values are free to differ, only a name that was clearly reworded is evidence.
        return not held and is_akin and old.name != name
    is_telling = any(text and not is_commonplace(text) for _, text in shared)
    return is_akin or is_telling or len(shared) >= _FEWEST_TELLING_VALUES


def _leaves(value: Json | Absent, name: str, noisy: set[str]) -> Iterator[tuple[str, str]]:
    """A value that varies is known only by its name."""
    if isinstance(value, dict) and value:
        for key, child in value.items():
            yield from _leaves(child, bare(key), noisy)
    elif isinstance(value, list) and value:
        for member in value:
            yield from _leaves(member, name, noisy)
    elif value is not ABSENT:
        yield name, "" if name in noisy else dump(value)


def _child(value: Json | Absent, name: str | None) -> Json | Absent:
    if name is None:
        return value
    return value.get(name, ABSENT) if isinstance(value, dict) else ABSENT


def _rebased(node: Node, old: str, new: str) -> Node:
    def moved(child: Node | None) -> Node | None:
        return child and _rebased(child, old, new)

    return replace(
        node,
        path=new + node.path.removeprefix(old),
        fields=Fields.of({name: _rebased(child, old, new) for name, child in node.fields.items()}),
        entries=moved(node.entries),
        members=moved(node.members),
        embedded=moved(node.embedded),
        positions=node.positions and [_rebased(child, old, new) for child in node.positions],
    )
