"""Fields that the baseline lacks. Once sighted, they must stay, and keep their shape."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from dejaqa.compare.differences import Change, Place, Scope
from dejaqa.compare.log import Log
from dejaqa.compare.profile import Facts, Node
from dejaqa.compare.rules import Marks, child_at
from dejaqa.compare.sightings import Sighting, Watch
from dejaqa.compare.values import ABSENT, Absent, Json, dump, field_path, parse
from dejaqa.findings import Kind

Visitor = Callable[[Place, "Json | Absent"], None]


@dataclass
class Newcomers:
    log: Log
    watch: Watch
    marks: Marks

    def visit(
        self,
        node: Node,
        new: dict[str, Json],
        strangers: list[str],
        scope: Scope,
        is_held: bool,
        visit: Visitor,
    ) -> None:
        """`strangers` are the object's keys that are neither fields nor entries."""
        log, watched = self.log, self.watch.under(node.path)
        unknown = {name: new[name] for name in strangers if name not in watched}
        self.watch.observe(node.path, unknown, scope.member if is_held else "")
        for name in unknown:
            child = Node(field_path(node.path, name), name, Facts())
            log.report(Place(child, new, name, scope), Change(Kind.ADDED))
        for name, (sighting, child) in watched.items():
            place, start = Place(child, new, name, scope), len(log.differences)
            note = f"watched since {sighting.since}"
            if name in new:
                self._visit_watched(place, sighting, is_held and name not in node.fields, visit)
                if all(d.path != child.path for d in log.differences[start:]):
                    log.report(place, Change(Kind.ADDED, note))
            elif sighting.is_due_in(scope):
                log.report_alone(place, Change(Kind.REMOVED, note), ABSENT)
            for difference in log.differences[start:]:
                difference.watched = True

    def _visit_watched(
        self, place: Place, sighting: Sighting, is_held: bool, visit: Visitor
    ) -> None:
        """Its value counts once it has been the same in as many runs as `record` takes samples."""
        value, start = child_at(place.parent, place.key), len(self.log.differences)
        self.watch.see(sighting, value)
        if place.node.facts.types == {"null"}:
            return
        is_new = is_held and sighting.is_steady and dump(value) not in sighting.examples
        is_one = len(sighting.examples) == 1
        visit(place, parse(sighting.examples[0]) if is_new and is_one else ABSENT)
        is_judged = is_one or self.log.differences[start:] or isinstance(value, dict | list)
        if is_new and not (is_judged or self.marks.ignores(place.parent, place.key)):
            change = Change(Kind.VALUE, f"no member had that since {sighting.since}")
            self.log.report(place, change, place.node.example)
