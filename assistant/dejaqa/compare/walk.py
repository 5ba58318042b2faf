"""Walking a new body beside the baseline's latest sample and its profile.

A value that has an old self is held to it. One that has none, such as a new row or anything under
`compare: shape`, is held to the profile: presence, type, format and scale.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from dejaqa.compare.changed import log_changed_key, log_changed_value
from dejaqa.compare.differences import Change, Place, Scope
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.log import Log
from dejaqa.compare.members import Collection
from dejaqa.compare.membership import judge_members, judge_order
from dejaqa.compare.newcomers import Newcomers
from dejaqa.compare.noise.clock import is_clock_in_parts
from dejaqa.compare.profile import MANY_FIELDS, Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.records import Record
from dejaqa.compare.repeats import Repeats
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Mark, Marks, child_at
from dejaqa.compare.scalars import judge_alone, judge_echo
from dejaqa.compare.sightings import Watch
from dejaqa.compare.steady import Absences, Skim, is_steady_scalar
from dejaqa.compare.values import ABSENT, Absent, Json, as_text, parse, parse_embedded, type_of
from dejaqa.compare.variants import Object, Shape
from dejaqa.findings import Kind

_NO_MARK = Mark()


class Walk:
    def __init__(
        self,
        response: Response,
        log: Log,
        marks: Marks,
        watch: Watch,
        samples: int,
        skim: Skim | None = None,
    ) -> None:
        self._response, self._log, self._setting = response, log, log.recreation.setting
        self._marks, self._watch, self._newcomers = marks, watch, Newcomers(log, watch, marks)
        self._samples, self._skim, self._absences = samples, skim, Absences()
        self._record = Record(None, "")

    def run(self, *visits: tuple[Place, Json | Absent]) -> None:
        for root, old in visits:
            self._record = Record.of(self._response.url)
            self._record.old, self._record.new = old, child_at(root.parent, root.key)
            self.visit(root, old)

    def visit(self, place: Place, old: Json | Absent) -> None:
        node, parent, key, scope = place
        new = child_at(parent, key)
        mark = self._marks.at(parent, key) or _NO_MARK
        if mark.exact or mark.tolerance:
            scope = replace(scope, exact=True, tolerance=mark.tolerance or scope.tolerance)
            place = place._replace(scope=scope)
        if old is ABSENT and scope.exact and node.is_constant:
            old = node.example
        if mark.nullable and (new is None or node.facts.types == {"null"}):
            self._log.mute(node, Reason.NULLABLE, old != new)
        elif type_of(new) not in node.facts.types:
            is_list = isinstance(new, list) or "array" in node.facts.types
            if is_list and new != "" and self._response.body.syntax == "XML" and not scope.carrier:
                self._visit_recounted(place, old)
            else:
                self._log.report_alone(place, Change(Kind.TYPE), old)
        elif mark.ignore and not mark.exact:
            self._log.mute(node, Reason.IGNORED, old != new)
        elif old is not ABSENT and type_of(old) != type_of(new):
            self._visit_retyped(place, old, mark)
        elif isinstance(new, dict):
            outer = self._record
            if outer.new is not new:
                self._record = Record(outer, node.name, old, new)
            self._visit_object(place, old if isinstance(old, dict) else None, new)
            self._record = outer
        elif isinstance(new, list):
            self._visit_list(place, old if isinstance(old, list) else None, new, mark)
        else:
            self._visit_scalar(place, old, new)

    def _visit_recounted(self, place: Place, old: Json | Absent) -> None:
        """XML writes a list of one as that one, so a new type may only be a new length."""
        parent: Any = place.parent
        new = parent[place.key]
        if not isinstance(new, list):
            parent[place.key] = [new]
            self.visit(place, old)
        elif old is not ABSENT and self._log.compares_values(place.scope):
            self._log.report(place, Change(Kind.MEMBERS, f"had 1, now {len(new)}"), old)
        else:
            for at in range(len(new)):
                self.visit(place._replace(parent=new, key=at), ABSENT)

    def _visit_retyped(self, place: Place, old: Json, mark: Mark) -> None:
        """The samples showed both types at this path, though perhaps only in other members."""
        node, scope = place.node, place.scope
        has_null = old is None or place.value is None
        is_free = (mark.nullable and has_null) or (node.facts.type_varies and not scope.exact)
        if self._log.compares_values(scope) and not is_free:
            self._log.report(place, Change(Kind.VALUE if has_null else Kind.TYPE), old)
        elif not (scope.exact and node.is_constant):
            self._log.mute(node, Reason.NULLABLE if mark.nullable else Reason.LEARNED, is_free)
            self.visit(place, ABSENT)

    def _visit_scalar(self, place: Place, old: Json | Absent, new: Json) -> None:
        node, scope = place.node, place.scope
        if old == new:
            is_secret = isinstance(new, str) and bool(REDACTED.fullmatch(new))
            self._log.mute(node, Reason.UNSEEN if scope.exact else Reason.SECRET, is_secret)
            if node.facts.holds and self._record.is_own_id(node.name):
                self._log.recreation.found.kept.add(as_text(new).isdigit())
            if change := judge_echo(node, new, new, self._setting):
                self._log.report(place, change, old)
        elif old is not ABSENT and self._visit_embedded(place, old, new):
            return
        elif old is not ABSENT and self._log.compares_values(scope):
            log_changed_value(self._log, place, old, new, self._record)
        elif change := judge_alone(node, new, scope):
            self._log.report_alone(place, change, old)

    def _visit_embedded(self, place: Place, old: Json, new: Json) -> bool:
        inner = place.node.embedded
        was, now = map(parse_embedded, (old, new)) if inner else (None, None)
        if inner is None or was is None or now is None:
            return False
        scope = replace(place.scope, carrier=place.scope.carrier or (place, old))
        self.visit(Place(inner, [now], 0, scope), was)
        self._log.mute(place.node, Reason.EMBEDDED)
        return True

    def _visit_object(self, place: Place, old: Object | None, new: Object) -> None:
        node, scope = place.node, place.scope
        shape, variants, fields = None, node.facts.variants, node.fields
        if variants and (variants.tag or len(variants.shapes) > 1):
            shape = variants.own_shape(new)
            if label := variants.label(new if old is None else old):
                scope = replace(scope, label=label)
        is_held = old is not None and self._log.compares_values(scope)
        others = [] if new.keys() <= fields.ranks.keys() else [n for n in new if n not in fields]
        names = self._fields_to_visit(node, old, new, shape, is_held, bool(others))
        renamed = set()
        for name in names:
            child, before = fields[name], ABSENT if old is None else old.get(name, ABSENT)
            if name not in new and (key := self._new_key(child, node, new)):
                self._log.mute(child, Reason.RECREATED)
                renamed.add(name := key)
            if not is_held:
                self._visit_field_by_shape(Place(child, new, name, scope), before, shape)
            elif not is_steady_scalar(before, new.get(name, ABSENT)) or child.is_always_visited:
                self._visit_field(Place(child, new, name, scope), before, shape)
        others = [name for name in others if name not in renamed] if renamed else others
        if not scope.carrier:
            self._watch.visits[node.path] += 1
            if others or self._watch.under(node.path):
                strangers = [name for name in others if not node.is_entry(name)]
                self._newcomers.visit(node, new, strangers, scope, is_held, self.visit)
        if node.entries or (others and any(map(node.is_entry, others))):
            self._visit_collection(place, Collection.of_map(node, old, new, renamed), _NO_MARK)

    def _fields_to_visit(
        self,
        node: Node,
        old: Object | None,
        new: Object,
        shape: Shape | None,
        is_held: bool,
        has_other_keys: bool,
    ) -> Iterable[str]:
        if has_other_keys and self._marks.rules.ids:
            # Any field may have a new name.
            return node.fields.ranks
        if len(node.fields.ranks) > MANY_FIELDS + 2 * len(new):
            due = shape.required if shape else ()
            return self._absences.fields(node, old or (), new, due, is_held)
        if self._skim and old is not None and is_held:
            return self._skim.changed_fields(node, old, new)
        return node.fields.ranks

    def _new_key(self, field: Node, owner: Node, new: Object) -> str | None:
        """What seemed to be a field may be an id, and follow its record."""
        ids = self._marks.rules.ids
        key = ids.translate(field.name) if ids else None
        return key if key in new and key not in owner.fields else None

    def _visit_field(self, place: Place, before: Json | Absent, shape: Shape | None) -> None:
        node = place.node
        if place.key not in place.parent:
            if node.facts.optional and shape and node.name in shape.required:
                self._report_removed(place, ABSENT)
            elif node.facts.optional:
                self._log.mute(node, Reason.CAME_AND_WENT)
            elif node.path in self._marks.rules.decided.muted:
                self._log.mute(node, Reason.RECREATED)
            elif before is not ABSENT:
                self._report_removed(place, before)
        elif before is not ABSENT:
            self.visit(place, before)
        elif node.facts.optional:
            self.visit(place, parse(node.facts.example) if node.facts.example else ABSENT)
        else:
            self._log.report(place, Change(Kind.ADDED))

    def _visit_field_by_shape(
        self, place: Place, before: Json | Absent, shape: Shape | None
    ) -> None:
        node, value = place.node, place.value
        if value is ABSENT:
            is_always_there = not (node.facts.partial or node.facts.optional)
            if is_always_there or (shape and node.name in shape.required):
                self._report_removed(place, before)
        elif shape and (due := shape.types.get(node.name)) and type_of(value) not in (due, "null"):
            change = Change(Kind.TYPE, f'always {due} in the variant "{place.scope.label}"')
            self._log.report(place, change, before)
        elif place.scope.collection or not (self._skim and self._skim.skips(node, before, value)):
            self.visit(place, before)

    def _report_removed(self, place: Place, before: Json | Absent) -> None:
        count = self._samples if not place.scope.collection else 0
        evidence = f"present in {count} of {count} samples" if count > 1 else ""
        self._log.report_alone(place, Change(Kind.REMOVED, evidence), before)

    def _visit_list(
        self, place: Place, old: list[Json] | None, new: list[Json], mark: Mark
    ) -> None:
        node = place.node
        if node.members and old == new and all(map(is_steady_scalar, new, new)):
            self._log.sizes[node.members.path] += len(new)
        elif old and not place.scope.exact and is_clock_in_parts(old, new, self._setting):
            self._log.mute(node, Reason.CLOCK, old != new)
        elif node.positions is None:
            self._visit_collection(place, Collection.of_list(node, old, new, mark.key), mark)
        elif len(new) != len(node.positions):
            change = Change(Kind.MEMBERS, f"had {len(node.positions)} values, now {len(new)}")
            self._log.report(place, change, node.example if old is None else old)
        else:
            for at, child in enumerate(node.positions):
                self.visit(Place(child, new, at, place.scope), ABSENT if old is None else old[at])

    def _visit_collection(self, place: Place, collection: Collection, mark: Mark) -> None:
        scope, child, old, new = place.scope, collection.node, collection.old, collection.new
        is_fixed = scope.exact or not (self._marks.rules.shape or place.node.facts.members_vary)
        pairing = collection.pair(self._setting, self._marks, by_content=is_fixed)
        if old is not None:
            members = judge_members(place, old, new, pairing, is_fixed, self._marks)
            self._log.conclude(place, members, old.container)
            if isinstance(new.container, list):
                order = judge_order(place, old, new, pairing, mark.ordered, self._response.url)
                self._log.conclude(place, order, old.container)
        if child is None:
            return
        self._log.sizes[child.path] += len(new.keys)
        olds, outer = {now: was for was, now in pairing.pairs}, self._record
        needs_no_visit = self._filter_for(child, scope)
        for at, (key, value) in enumerate(zip(new.keys, new.values, strict=True)):
            was = olds.get(at)
            before = ABSENT if old is None or was is None else old.values[was]
            is_rekeyed = old and was is not None and isinstance(key, str) and old.keys[was] != key
            if not is_rekeyed and needs_no_visit(before, value):
                continue
            name = new.name(at)
            # A member whose name changed keeps the noise that it had under the old one.
            owner = name if old is None or was is None else old.name(was)
            owners = (*scope.owners, name if owner == name or before == value else owner)
            inner = Scope(
                scope.label, child.path, name, owners, scope.exact, scope.tolerance, scope.carrier
            )
            member = Place(child, new.container, key, inner)
            record = self._record = Record(outer, child.name, before, value, True)
            record.has_twin = at in pairing.twins
            if is_rekeyed and old and was is not None:
                log_changed_key(self._log, place, member, (old, was, new, at), record, self._marks)
            self.visit(member, before)
        self._record = outer

    def _filter_for(self, member: Node, scope: Scope) -> Callable[[Json | Absent, Json], bool]:
        skim = self._skim
        if not (skim and self._log.compares_values(scope)):
            return lambda _old, _new: False
        if not (self._marks.is_empty and Repeats.can_tell(member, scope, skim)):
            return partial(skim.skips, member)
        repeats = Repeats(member, scope, skim, self._log.recreation)
        return lambda old, new: skim.skips(member, old, new) or repeats.is_repeat(old, new)
