"""Members that differ from their old selves only by the noise that an earlier member has shown.

Their values are judged like any other, and the rest of the walk would tell nothing new of them.
"""

from __future__ import annotations

from collections.abc import Hashable

from dejaqa.compare.differences import Change, Scope
from dejaqa.compare.names import is_reference
from dejaqa.compare.profile import MANY_FIELDS, Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.recreation import Recreation
from dejaqa.compare.scalars import judge_pair
from dejaqa.compare.steady import Skim
from dejaqa.compare.values import ABSENT, Absent, Json, Number

# Where members keep differing in other ways, judging them twice is not worth it.
_PATIENCE = 16


class Repeats:
    """For the members of one list or map, to which no rule applies."""

    def __init__(self, node: Node, scope: Scope, skim: Skim, recreation: Recreation) -> None:
        self._node, self._skim, self._recreation = node, skim, recreation
        self._scope = Scope(scope.label, node.path)
        self._seen: set[Hashable] = set()
        self._plain: dict[str, Node | None] = {}
        self._patience = _PATIENCE

    @staticmethod
    def can_tell(node: Node, scope: Scope, skim: Skim) -> bool:
        variants = node.facts.variants
        is_one_shape = variants is not None and not variants.tag and len(variants.shapes) == 1
        is_special = scope.exact or scope.carrier or node.entries or skim.must_see(node)
        return is_one_shape and not is_special and len(node.fields) <= MANY_FIELDS

    def is_repeat(self, old: Json | Absent, new: Json) -> bool:
        if not self._patience:
            return False
        if (noise := self._noise_in(old, new)) in self._seen:
            self._skim.leave_out(self._node)
            self._patience += 1
            return True
        if noise:
            self._seen.add(noise)
        self._patience -= 1
        return False

    def _noise_in(self, old: Json | Absent, new: Json) -> Hashable:
        """All that the walk would take from this member. None where that is more than noise."""
        if not (isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys()):
            return None
        # Its names and types say whether it has an id of its own, and which fields it lacks.
        noise: list[Hashable] = [*new, *map(type, new.values())]
        for name in self._skim.changed_fields(self._node, old, new):
            was, now = old.get(name, ABSENT), new.get(name, ABSENT)
            if was is ABSENT or now is ABSENT:
                continue
            field = self._plain[name] if name in self._plain else self._learn(name)
            if not field or type(was) is not type(now) or not isinstance(now, (str, Number)):
                return None
            if was != now:
                if not (kind := self._kind_of(field, was, now)):
                    return None
                noise += name, kind
        return tuple(noise)

    def _learn(self, name: str) -> Node | None:
        """None for a field that may hold an id, or whose noise is one member's alone."""
        field = self._node.fields[name]
        is_special = is_reference(name) or field.is_always_visited or field.embedded
        is_owned = len(field.facts.varies_in) == 1 and "" not in field.facts.varies_in
        self._plain[name] = None if is_special or is_owned else field
        return self._plain[name]

    def _kind_of(self, field: Node, old: Json, new: Json) -> Hashable:
        setting = self._recreation.setting.since(field.facts.clock)
        outcome = judge_pair(field, old, new, self._scope, setting)
        if isinstance(outcome, str):
            return outcome, isinstance(new, str) and new.isdecimal()
        if isinstance(outcome, Change) or len(outcome) > 1:
            return None
        (edit,) = outcome
        if edit.is_doubtful or edit.is_echo:
            return None
        self._skim.thinned.add(field.path)
        age = self._recreation.note_time(edit) if edit.reason == Reason.CLOCK else None
        return edit.reason, age is None, age is not None and age > 1
