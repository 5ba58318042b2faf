"""What one walk has found: the differences, what it muted, and what is still in doubt."""

from __future__ import annotations

from collections import Counter

from dejaqa.compare.differences import Change, Difference, Place, Scope, difference_at
from dejaqa.compare.profile import Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.recreation import Doubt, Recreation
from dejaqa.compare.values import ABSENT, Absent, Json
from dejaqa.findings import Kind


class Log:
    def __init__(self, recreation: Recreation, is_shape: bool) -> None:
        self.recreation = recreation
        self.differences: list[Difference] = []
        self.muted: dict[str, str] = {}
        # How many members each collection has, and the collections in which something differs.
        self.sizes: Counter[str] = Counter()
        self.collections: set[str] = set()
        self._is_shape = is_shape
        # By position, the differences that may turn out to be noise.
        self._doubted: dict[int, Doubt] = {}

    def compares_values(self, scope: Scope) -> bool:
        return scope.exact or not self._is_shape

    def report(self, place: Place, change: Change, before: Json | Absent = ABSENT) -> None:
        if not (place.scope.carrier and change.kind is Kind.ADDED):
            self.differences.append(difference := difference_at(place, change, before))
            self.collections.add(difference.place.scope.collection)

    def report_alone(self, place: Place, change: Change, old: Json | Absent) -> None:
        """Of a value that may have no old self, or that is not held to it."""
        self.report(place, change, place.node.example if old is ABSENT else old)
        self.differences[-1].is_example = old is ABSENT or not self.compares_values(place.scope)

    def conclude(self, place: Place, outcome: Change | Reason | None, before: Json) -> None:
        if isinstance(outcome, Change):
            self.report(place, outcome, before)
        elif outcome:
            self.mute(place.node, outcome)

    def doubt(self, doubt: Doubt, collection: str) -> None:
        """The difference that was last reported."""
        doubt.collection, doubt.path = collection, self.differences[-1].place.node.path
        self.collections.add(collection)
        self.recreation.doubts.append(doubt)
        self._doubted[len(self.differences) - 1] = doubt

    def mute(self, node: Node, reason: str, applies: bool = True) -> None:
        if applies:
            self.muted.setdefault(node.path, reason)

    def settle(self, text: str) -> None:
        """Mutes the doubted differences that turn out to be noise. `text` is the new body."""
        self.recreation.settle(text, self.sizes)
        found, self.differences = self.differences, []
        for at, difference in enumerate(found):
            doubt = self._doubted.get(at)
            if doubt and doubt.reason:
                self.muted.setdefault(doubt.path, doubt.reason)
                continue
            if doubt and doubt.note:
                difference.change = difference.change._replace(note=doubt.note)
            self.differences.append(difference)
