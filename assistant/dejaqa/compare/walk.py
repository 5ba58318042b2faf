"""Walking a new body beside the baseline's latest sample and its profile.

A value that has an old self is held to it. One that has none, such as a new row or anything under
`compare: shape`, is held to the profile: presence, type, format and scale.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from dejaqa.compare.differences import Change, Difference, Place, Scope
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.members import Collection, Side
from dejaqa.compare.noise import CLOCK, Setting, is_clock_in_parts
from dejaqa.compare.pairing import Pairing
from dejaqa.compare.profile import Facts, Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.rules import Mark, Marks, child_at
from dejaqa.compare.scalars import is_whole_fraction, judge_alone, judge_pair
from dejaqa.compare.sightings import Watch
from dejaqa.compare.steady import is_steady_scalar
from dejaqa.compare.values import ABSENT, Absent, Json, field_path, type_of
from dejaqa.compare.variants import Object, Shape
from dejaqa.findings import Kind

_NO_MARK = Mark()


class Walk:
    def __init__(self, setting: Setting, marks: Marks, watch: Watch, samples: int) -> None:
        self.differences: list[Difference] = []
        self.muted: dict[str, str] = {}
        self.sizes: Counter[str] = Counter()
        self._setting = setting
        self._marks = marks
        self._watch = watch
        self._samples = samples
        self._shape = marks.rules.shape

    def visit(self, place: Place, old: Json | Absent) -> None:
        node, parent, key, scope = place
        if node.is_skipped:
            return
        new = child_at(parent, key)
        mark = self._marks.at(parent, key) or _NO_MARK
        if mark.exact or mark.tolerance:
            scope = replace(scope, exact=True, tolerance=mark.tolerance or scope.tolerance)
            place = place._replace(scope=scope)
        if old is ABSENT and scope.exact and node.is_constant:
            old = node.example
        if mark.nullable and (new is None or node.facts.types == {"null"}):
            self._mute(node, Reason.NULLABLE, old != new)
        elif type_of(new) not in node.facts.types:
            self._report(place, Change(Kind.TYPE), node.example if old is ABSENT else old)
        elif mark.ignore and not mark.exact:
            self._mute(node, Reason.IGNORED, old != new)
        elif old is not ABSENT and type_of(old) != type_of(new):
            self._visit_retyped(place, old, mark)
        elif isinstance(new, dict):
            self._visit_object(place, old if isinstance(old, dict) else None, new)
        elif isinstance(new, list):
            self._visit_list(place, old if isinstance(old, list) else None, new, mark)
        else:
            self._visit_scalar(place, old, new)

    def _report(self, place: Place, change: Change, before: Json | Absent = ABSENT) -> None:
        self.differences.append(Difference(place, change, before, place.value))

    def _mute(self, node: Node, reason: str, applies: bool = True) -> None:
        if applies:
            self.muted.setdefault(node.path, reason)

    def _compares_values(self, scope: Scope) -> bool:
        return scope.exact or not self._shape

    def _visit_retyped(self, place: Place, old: Json, mark: Mark) -> None:
        """The samples showed both types at this path, though perhaps only in other members."""
        node, scope = place.node, place.scope
        has_null = old is None or place.value is None
        is_free = (mark.nullable and has_null) or (node.facts.type_varies and not scope.exact)
        if self._compares_values(scope) and not is_free:
            self._report(place, Change(Kind.VALUE if has_null else Kind.TYPE), old)
        elif not (scope.exact and node.is_constant):
            self._mute(node, Reason.NULLABLE if mark.nullable else Reason.LEARNED, is_free)
            self.visit(place, ABSENT)

    def _visit_scalar(self, place: Place, old: Json | Absent, new: Json) -> None:
        node, scope = place.node, place.scope
        if old == new:
            is_secret = isinstance(new, str) and bool(REDACTED.fullmatch(new))
            self._mute(node, Reason.UNSEEN if scope.exact else Reason.SECRET, is_secret)
        elif old is not ABSENT and self._compares_values(scope):
            outcome = judge_pair(node, old, new, scope, self._setting)
            if isinstance(outcome, Change):
                self._report(place, outcome, old)
                if outcome.kind is Kind.VALUE and is_whole_fraction(old, new):
                    self._report(place, Change(Kind.PRECISION, "it was an integer"), old)
            else:
                self._mute(node, outcome)
        elif change := judge_alone(node, new, scope):
            self._report(place, change, node.example if old is ABSENT else old)

    def _visit_object(self, place: Place, old: Object | None, new: Object) -> None:
        node, scope = place.node, place.scope
        if node.variants and (label := node.variants.label(new if old is None else old)):
            scope = replace(scope, label=label)
        is_held = old is not None and self._compares_values(scope)
        shape = node.variants.own_shape(new) if node.variants else None
        for name, child in node.fields.items():
            before = ABSENT if old is None else old.get(name, ABSENT)
            if not is_held:
                self._visit_field_by_shape(Place(child, new, name, scope), before, shape)
            elif not is_steady_scalar(before, new.get(name, ABSENT)):
                self._visit_field(Place(child, new, name, scope), before, shape)
        self._visit_newcomers(node, new, scope, is_held)
        if node.entries or any(map(node.is_entry, new.keys() - node.fields.keys())):
            self._visit_collection(place, Collection.of_map(node, old, new), _NO_MARK)

    def _visit_field(self, place: Place, before: Json | Absent, shape: Shape | None) -> None:
        node = place.node
        if place.key not in place.parent:
            if node.facts.optional and shape and node.name in shape.required:
                self._report_removed(place, node.example)
            elif node.facts.optional:
                self._mute(node, Reason.CAME_AND_WENT)
            elif before is not ABSENT:
                self._report_removed(place, before)
        elif before is not ABSENT:
            self.visit(place, before)
        elif node.facts.optional:
            is_steady = node.is_constant and node.seen > 1 and not place.scope.collection
            self.visit(place, node.example if is_steady else ABSENT)
        else:
            self._report(place, Change(Kind.ADDED))

    def _visit_field_by_shape(
        self, place: Place, before: Json | Absent, shape: Shape | None
    ) -> None:
        node, value = place.node, place.value
        if value is ABSENT:
            is_always_there = not (node.facts.partial or node.facts.optional)
            if is_always_there or (shape and node.name in shape.required):
                self._report_removed(place, node.example if before is ABSENT else before)
        elif shape and (due := shape.types.get(node.name)) and type_of(value) not in (due, "null"):
            change = Change(Kind.TYPE, f'always {due} in the variant "{place.scope.label}"')
            self._report(place, change, before)
        else:
            self.visit(place, before)

    def _report_removed(self, place: Place, before: Json | Absent) -> None:
        count = self._samples if not place.scope.collection else 0
        evidence = f"present in {count} of {count} samples" if count > 1 else ""
        self._report(place, Change(Kind.REMOVED, evidence), before)

    def _visit_newcomers(self, node: Node, new: Object, scope: Scope, is_held: bool) -> None:
        """Fields that the baseline lacks. Once sighted, they must stay, and keep their shape."""
        watched = self._watch.under(node.path)
        unknown = {
            name: value
            for name, value in new.items()
            if name not in node.fields and name not in watched and not node.is_entry(name)
        }
        self._watch.observe(node.path, unknown, scope.member if is_held else "")
        for name in unknown:
            child = Node(field_path(node.path, name), name, Facts())
            self._report(Place(child, new, name, scope), Change(Kind.ADDED))
        for name, (sighting, child) in watched.items():
            place, start = Place(child, new, name, scope), len(self.differences)
            note = f"watched since {sighting.since}"
            if name in new:
                if child.facts.types != {"null"}:
                    self.visit(place, ABSENT)
                if all(d.path != child.path for d in self.differences[start:]):
                    self._report(place, Change(Kind.ADDED, note))
            elif sighting.is_due_in(scope):
                self._report(place, Change(Kind.REMOVED, note), child.example)
            for difference in self.differences[start:]:
                difference.watched = True

    def _visit_list(
        self, place: Place, old: list[Json] | None, new: list[Json], mark: Mark
    ) -> None:
        node = place.node
        if node.members and old == new and all(map(is_steady_scalar, new, new)):
            self.sizes[node.members.path] += len(new)
        elif old and not place.scope.exact and is_clock_in_parts(old, new, self._setting):
            self._mute(node, CLOCK, old != new)
        elif node.positions is None:
            self._visit_collection(place, Collection.of_list(node, old, new, mark.key), mark)
        elif len(new) != len(node.positions):
            change = Change(Kind.MEMBERS, f"had {len(node.positions)} values, now {len(new)}")
            self._report(place, change, node.example if old is None else old)
        else:
            for at, child in enumerate(node.positions):
                self.visit(Place(child, new, at, place.scope), ABSENT if old is None else old[at])

    def _visit_collection(self, place: Place, collection: Collection, mark: Mark) -> None:
        scope, child, old, new = place.scope, collection.node, collection.old, collection.new
        is_fixed = scope.exact or not (self._shape or place.node.facts.members_vary)
        pairing = collection.pair(self._setting, self._marks, by_content=is_fixed)
        if old is not None:
            self._judge_membership(place, old, new, pairing, is_fixed, mark.ordered)
        if child is None:
            return
        self.sizes[child.path] += len(new.keys)
        olds = {now: was for was, now in pairing.pairs}
        for at, key in enumerate(new.keys):
            name, was = new.name(at), olds.get(at)
            before = ABSENT if old is None or was is None else old.values[was]
            # A member whose name changed keeps the noise that it had under the old one.
            owner = (
                name if old is None or was is None or before == new.values[at] else old.name(was)
            )
            inner = Scope(
                scope.label, child.path, name, (*scope.owners, owner), scope.exact, scope.tolerance
            )
            self.visit(Place(child, new.container, key, inner), before)

    def _judge_membership(
        self, place: Place, old: Side, new: Side, pairing: Pairing, is_fixed: bool, ordered: bool
    ) -> None:
        node = place.node
        # Under `compare: shape`, a list inside a row is as free to be empty as the row is to go.
        may_be_empty = node.facts.seen_empty or (self._shape and bool(place.scope.collection))
        is_emptied = not new.keys and not may_be_empty
        if is_fixed or is_emptied:
            lost = tuple(
                m for m in old.members(pairing.lost, self._marks) if self._is_due(old, m.key)
            )
            gained = new.members(pairing.gained, self._marks)
            if lost or gained:
                note = "empty for the first time" if is_emptied else ""
                self._report(place, Change(Kind.MEMBERS, note, lost, gained), old.container)
                return
        if (
            not self._shape
            and (repeated := new.repeated())
            and len(old.keys) > 1
            and not old.repeated()
        ):
            change = Change(
                Kind.MEMBERS, "an id occurs twice", (), new.members(repeated, self._marks)
            )
            self._report(place, change, old.container)
        elif ordered and sorted(pairing.pairs) != sorted(pairing.pairs, key=lambda pair: pair[1]):
            self._report(place, Change(Kind.MEMBERS, "the order changed"), old.container)
        elif (pairing.lost or pairing.gained) and not self._shape:
            self._mute(node, Reason.MEMBERS_BY_RULE if is_fixed else Reason.MEMBERS_VARIED)

    def _is_due(self, side: Side, key: str | int) -> bool:
        return not (self._marks.at(side.container, key) or _NO_MARK).optional
