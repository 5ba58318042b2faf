"""Two JSON bodies laid side by side, with members paired as the comparison pairs them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dejaqa.compare.baseline import Variant
from dejaqa.compare.members import Collection
from dejaqa.compare.noise import Setting
from dejaqa.compare.pairing import Pairing, Reader, pair_by_content, pair_equal
from dejaqa.compare.profile import Node
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Container, Marks, child_at
from dejaqa.compare.secrets.coarse import levelled
from dejaqa.compare.sightings import Sighting
from dejaqa.compare.values import ABSENT, Absent, DuplicateKeys, Json, field_path, type_of
from dejaqa.findings import Result
from dejaqa.reports.html.marker import Marker, Place, Spot, Trail
from dejaqa.reports.html.rows import MUTED, Label, Row, lead_of, lines_of, unpaired

Key = str | int | None
"""None is the side that lacks the member."""


class _At(NamedTuple):
    node: Node | None
    trail: Trail
    place: Place
    depth: int
    old_lead: str = ""
    new_lead: str = ""


def align(result: Result, compared: Variant, new: Response, watched: list[Sighting]) -> list[Row]:
    (compared,), new = levelled([compared], new)
    marker = Marker(result, compared, new, watched)
    marks = Marks(marker.rules)
    marks.add_all([compared.latest.body.value, new.body.value])
    aligner = _Aligner(marker, Setting.between(compared.latest, new), marks)
    root = _At(marker.profile, marker.step(Trail(()), ["$"], None), None, 0)
    aligner.visit(root, compared.latest.body.value, new.body.value)
    marker.mark(aligner.spots)
    return aligner.rows


class _Aligner:
    def __init__(self, marker: Marker, setting: Setting, marks: Marks) -> None:
        self.rows: list[Row] = []
        self.spots: list[Spot] = []
        self._marker = marker
        self._setting = setting
        self._marks = marks

    def visit(self, at: _At, old: Json | Absent, new: Json | Absent) -> None:
        start = len(self.rows)
        is_same = old == new and at.old_lead == at.new_lead
        if isinstance(new, dict | list) and (old is ABSENT or type_of(old) == type_of(new)):
            if is_same and not self._marker.looks_everywhere:
                self.rows += [Row(d, t, t) for d, t in lines_of(new, at.new_lead, at.depth)]
            else:
                self._visit_container(at, old if isinstance(old, dict | list) else None, new)
        elif old is not ABSENT and new is ABSENT:
            self.rows += [Row(d, t, None) for d, t in lines_of(old, at.old_lead, at.depth)]
        elif new is not ABSENT:
            was = iter(()) if old is ABSENT else lines_of(old, at.old_lead)
            self.rows += unpaired(was, lines_of(new, at.new_lead), at.depth)
            if old is not ABSENT and old != new:
                self.spots.append(Spot(self.rows[start:], at.place, at.trail, old, new))
                return
        # A finding can also lie on what did not change, or within a member that is new.
        if at.place in self._marker.placed:
            is_whole = old is ABSENT or new is ABSENT
            rows = self.rows[start:] if is_whole else [self.rows[start]]
            self.spots.append(Spot(rows, at.place, at.trail, old, new))

    def _visit_container(self, at: _At, old: Container | None, new: Container) -> None:
        opening, closing = "{}" if isinstance(new, dict) else "[]"
        if not (old or new or id(new) in self._marker.missing):
            opening, closing = opening + closing, ""
        was = None if old is None else at.old_lead + opening
        self.rows.append(Row(at.depth, was, at.new_lead + opening))
        if isinstance(new, dict):
            self._visit_object(at, old if isinstance(old, dict) else None, new)
        else:
            self._visit_list(at, old if isinstance(old, list) else None, new)
        if closing:
            self.rows.append(Row(at.depth, None if old is None else closing, closing))

    def _visit_object(self, at: _At, old: dict[str, Json] | None, new: dict[str, Json]) -> None:
        same: dict[Key, Key] = {name: name for name in new if name in (old or {})}
        if old and at.node and at.node.entries:
            entries = Collection.of_map(at.node, old, new)
            assert entries.old
            for was, now in self._pair(at, entries).pairs:
                same[entries.new.keys[now]] = entries.old.keys[was]
        for name, value in new.pairs if isinstance(new, DuplicateKeys) else ():
            if value is not new[name]:
                self._add_lone(self._inside(at, new, None, name), ABSENT, value, at.trail)
        for old_key, new_key in _in_order(old or {}, new, same):
            start = len(self.rows)
            self._visit_child(at, old, new, old_key, new_key)
            if isinstance(old_key, str) and isinstance(new_key, str) and old_key != new_key:
                redrawn = Trail((), Label(MUTED, "its key is noise"))
                self.spots.append(Spot([self.rows[start]], (0, new_key), redrawn, old_key, new_key))
        for gap in self._marker.missing.get(id(new), ()):
            if gap.place.key not in (old or {}):
                example = None if gap.before is ABSENT else gap.before
                self.visit(self._inside(at, new, gap.place.key, None), example, ABSENT)

    def _visit_list(self, at: _At, old: list[Json] | None, new: list[Json]) -> None:
        members = Collection.of_list(at.node, old, new, None) if at.node else None
        pairing = self._pair_list(at, members, old or [], new)
        finding = self._marker.members_finding(at.trail)
        if finding and at.node and at.node.positions and len(old or []) != len(new):
            # A tuple of another length is one finding, whatever is in it.
            at = at._replace(trail=Trail(at.trail.paths, Label.of(finding)))
        olds: dict[Key, Key] = {now: was for was, now in pairing.pairs}
        is_reordered, moved = not (pairing.lost or pairing.gained), []
        for was, now in _in_order(range(len(old or [])), range(len(new)), olds):
            start, seen = len(self.rows), len(self.spots)
            self._visit_child(at, old, new, was, now)
            if was is not None and now is not None and finding:
                if not all(map(self._marker.is_explained, self.spots[seen:])):
                    # A `key` rule told these two apart, alike as they are.
                    del self.rows[start:], self.spots[seen:]
                    is_reordered = False
                    self._visit_child(at, old, new, was, None)
                    self._visit_child(at, old, new, None, now)
                elif was != now:
                    moved.append(
                        (self.rows[start], Label.of(finding, remark=f", moved from [{was}]"))
                    )
            if members and isinstance(now, int):
                self.rows[start].member = members.new.name(now)
        for row, label in moved if is_reordered else ():
            row.label = label

    def _pair(self, at: _At, members: Collection) -> Pairing:
        by_content = not self._marker.members_vary(at.trail)
        return members.pair(self._setting, self._marks, by_content)

    def _pair_list(
        self, at: _At, members: Collection | None, old: list[Json], new: list[Json]
    ) -> Pairing:
        pairing = Pairing(list(range(len(old))), list(range(len(new))))
        if at.node and at.node.positions and len(old) == len(new):
            pairing.take(list(zip(pairing.lost, pairing.gained, strict=False)))
        elif members and members.node:
            pairing = self._pair(at, members)
        else:
            pair_equal(pairing, old, new)
        if not (self._marker.members_finding(at.trail) or self._marker.members_vary(at.trail)):
            # No member came or went, so a `key` rule paired those that are left.
            pair_by_content(pairing, old, new, Reader(self._setting, self._marks), lambda *_: 0)
        return pairing

    def _visit_child(
        self, at: _At, old: Container | None, new: Container, was: Key, now: Key
    ) -> None:
        before = ABSENT if old is None or was is None else child_at(old, was)
        after = ABSENT if now is None else child_at(new, now)
        inside = self._inside(at, new, was, now)
        # A lost member lies in the old container, and a removed field in the new one.
        is_member = isinstance(was, int) or (id(old), was) in self._marker.placed
        if now is None and was is not None and is_member:
            inside = inside._replace(place=(id(old), was))
        if old is None or (was is not None and now is not None):
            self.visit(inside, before, after)
        else:
            self._add_lone(inside, before, after, at.trail)

    def _add_lone(self, at: _At, old: Json | Absent, new: Json | Absent, outer: Trail) -> None:
        start = len(self.rows)
        self.visit(at, old, new)
        self.spots.append(Spot(self.rows[start:], at.place, at.trail, old, new, outer))

    def _inside(self, at: _At, new: Container, was: Key, now: Key) -> _At:
        key, node, paths = was if now is None else now, at.node, at.trail.paths
        assert key is not None
        if isinstance(key, str):
            child = node and (node.fields.get(key) or node.entries)
            spellings = [s for path in paths for s in (field_path(path, key), f"{path}.*")]
        else:
            positions = (node and node.positions) or []
            child = positions[key] if key < len(positions) else node and node.members
            spellings = [s for path in paths for s in (f"{path}[{key}]", f"{path}[*]")]
        place = id(new), key
        trail = self._marker.step(at.trail, spellings, place)
        return _At(child, trail, place, at.depth + 1, lead_of(was), lead_of(now))


def _in_order(
    old: Iterable[Key], new: Iterable[Key], olds: dict[Key, Key]
) -> Iterator[tuple[Key, Key]]:
    """The new body's order. What it lacks follows the member that it followed before."""
    kept = set(olds.values())
    lost_after: dict[Key, list[Key]] = {}
    previous: Key = None
    for key in old:
        if key in kept:
            previous = key
        else:
            lost_after.setdefault(previous, []).append(key)
    yield from ((key, None) for key in lost_after.pop(None, []))
    for key in new:
        yield olds.get(key), key
        yield from ((lost, None) for lost in lost_after.pop(olds.get(key), []))
