"""The parts of a body that no sample and no new response has changed, and that need no look."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from dejaqa.compare.formats import REDACTED
from dejaqa.compare.log import Log
from dejaqa.compare.profile import Node
from dejaqa.compare.values import ABSENT, Absent, Json, children, field_path, with_ancestors


class Skim:
    """A report speaks of secrets and of the `notable` paths even where nothing changed."""

    def __init__(self, notable: Iterable[str], may_hold_secret: bool) -> None:
        self._notable, self._may_hold_secret = with_ancestors(notable), may_hold_secret
        # By identity. The node is kept with them, so that no other can take its place.
        self._due: dict[int, tuple[Node, Collection[str]]] = {}
        # The paths at which some object or list was left out.
        self._skipped: set[str] = set()
        # The paths at which a change that is certainly noise may have been left out.
        self.thinned: set[str] = set()

    def changed_fields(self, node: Node, old: dict[str, Json], new: dict[str, Json]) -> list[str]:
        """The fields to look at, in the profile's order."""
        due, ranks = self._due_in(node), node.fields.ranks
        names = [*due]
        for name, value in new.items():
            if name in due or name not in ranks:
                continue
            before = old.get(name, ABSENT)
            if (before is not value and before != value) or (
                self._may_hold_secret and _holds_secret(value)
            ):
                names.append(name)
            elif isinstance(value, _CONTAINERS):
                self._skipped.add(field_path(node.path, name))
        if old.keys() != new.keys():
            names += (name for name in old.keys() - new.keys() if name in ranks and name not in due)
        return sorted(names, key=ranks.__getitem__) if len(names) > 1 else names

    def skips(self, node: Node, old: Json | Absent, new: Json) -> bool:
        """Whether all of this value can be left out."""
        if node.is_restless or node.path in self._notable or (old is not new and old != new):
            return False
        if self._may_hold_secret and _holds_secret(new):
            return False
        self._skipped.add(node.path)
        return True

    def must_see(self, node: Node) -> bool:
        return self._may_hold_secret or node.path in self._notable

    def leave_out(self, node: Node) -> None:
        self._skipped.add(node.path)

    def widened(self, log: Log, objects: Iterable[str]) -> set[str] | None:
        """What must be notable too, since something was left out where the walk needs a count.

        A finding says "in 1 of 40 members", and a new field or id may be in all of them.
        """
        owners = (path[: -3 if path.endswith("]") else -2] for path in log.collections if path)
        doubted = {doubt.path for doubt in log.recreation.doubts if doubt.is_doubtful}
        needed = with_ancestors([*owners, *objects, *doubted & self.thinned])
        return None if self._skipped.isdisjoint(needed) else self._notable | needed

    def _due_in(self, node: Node) -> Collection[str]:
        if known := self._due.get(id(node)):
            return known[1]
        due = node.fields.restless
        if node.path in self._notable:
            due = due | {n for n in node.fields if field_path(node.path, n) in self._notable}
        self._due[id(node)] = node, due
        return due


class Absences:
    """Where objects have few of many fields, one look at a field that they may lack is enough."""

    def __init__(self) -> None:
        self._unseen: dict[tuple[int, bool], set[str]] = {}

    def fields(
        self, node: Node, old: Iterable[str], new: Iterable[str], due: Iterable[str], is_held: bool
    ) -> list[str]:
        """Those to look at, in the profile's order. Its variant requires the `due` ones."""
        fields, key = node.fields, (id(node), is_held)
        if key not in self._unseen:
            self._unseen[key] = set(fields)
        unseen, present = self._unseen[key], {*old, *new, *due}
        names = sorted(filter(fields.__contains__, unseen | present), key=fields.ranks.__getitem__)
        facts = ((name, fields[name].facts) for name in unseen - present)
        free = {name for name, known in facts if known.partial or known.optional}
        self._unseen[key] = unseen - free
        return names


_CONTAINERS = dict, list


def is_steady_scalar(old: Json | Absent, new: Json | Absent) -> bool:
    if isinstance(new, str):
        return old == new and not REDACTED.fullmatch(new)
    return not isinstance(new, (dict, list, Absent)) and (old is new or old == new)


def _holds_secret(value: Json) -> bool:
    waiting = [value]
    for value in waiting:
        if isinstance(value, str):
            if REDACTED.fullmatch(value):
                return True
        elif isinstance(value, _CONTAINERS):
            waiting += children(value)
    return False
