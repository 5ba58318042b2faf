"""Fields that appeared after the baseline was made. They are watched from their first sighting."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from dejaqa.compare.differences import Scope
from dejaqa.compare.learn import Learner
from dejaqa.compare.names import is_reference, is_trouble
from dejaqa.compare.noise import mask
from dejaqa.compare.profile import Node
from dejaqa.compare.tracks import Track
from dejaqa.compare.values import Json, dump, field_path, parse

_MOST_EXAMPLES = 50
_RUNS_TO_STEADY = 3


@dataclass(frozen=True)
class Sighting:
    """`members` names the list members that had the field, or is None where all of them had it."""

    variant: int
    parent: str
    name: str
    examples: tuple[str, ...]
    members: tuple[str, ...] | None = None
    since: str = ""
    # Whether it came from a baseline file, and not from a check since.
    is_exported: bool = False
    # In how many runs it held these examples, or 0 once it has varied.
    runs: int = 1

    @property
    def is_steady(self) -> bool:
        return self.runs >= _RUNS_TO_STEADY

    @property
    def path(self) -> str:
        return field_path(self.parent, self.name)

    def is_due_in(self, scope: Scope) -> bool:
        return self.members is None or scope.member in self.members


def latest(sightings: Iterable[Sighting]) -> list[Sighting]:
    """One for each field: the first, with what later runs showed of its value."""
    found: dict[tuple[int, str], Sighting] = {}
    for sighting in sightings:
        first = found.setdefault((sighting.variant, sighting.path), sighting)
        runs = first.runs and sighting.runs and max(first.runs, sighting.runs)
        found[sighting.variant, sighting.path] = replace(first, runs=runs)
    return list(found.values())


@dataclass
class _Seen:
    count: int = 0
    examples: dict[str, None] = field(default_factory=dict)
    members: list[str] = field(default_factory=list)


class Watch:
    """The earlier sightings for one variant, and the new ones of one walk."""

    def __init__(self, variant: int, sightings: Iterable[Sighting], learner: Learner) -> None:
        self._variant = variant
        self._watched: dict[str, dict[str, tuple[Sighting, Node]]] = {}
        # How many objects the walk has met at each path.
        self.visits: Counter[str] = Counter()
        self._seen: dict[tuple[str, str], _Seen] = {}
        self._values: dict[Sighting, set[str]] = {}
        self._setting = learner.setting
        for sighting in latest(sightings):
            if sighting.variant == variant:
                tracks = [Track([parse(example)]) for example in sighting.examples]
                node = learner.learn(tracks, sighting.path, sighting.name)
                self._watched.setdefault(sighting.parent, {})[sighting.name] = sighting, node

    @property
    def parents(self) -> set[str]:
        """The paths of the objects that have an unknown field."""
        return {parent for parent, _ in self._seen}

    def under(self, parent: str) -> dict[str, tuple[Sighting, Node]]:
        return self._watched.get(parent, {})

    def observe(self, parent: str, newcomers: dict[str, Json], member: str) -> None:
        """Note one object's unknown fields. `member` is empty unless it is there to stay."""
        for name, value in newcomers.items():
            seen = self._seen.setdefault((parent, name), _Seen())
            seen.count += 1
            if len(seen.examples) < _MOST_EXAMPLES:
                seen.examples[dump(value)] = None
            if member:
                seen.members.append(member)

    def see(self, sighting: Sighting, value: Json) -> None:
        if 0 < sighting.runs < _RUNS_TO_STEADY:
            self._values.setdefault(sighting, set()).add(dump(value))

    def new_sightings(self) -> list[Sighting]:
        """Also the earlier ones that this walk knows more of."""
        found = []
        for sighting, values in self._values.items():
            # A time or an id may hold still until the next restart.
            is_plain = not is_reference(sighting.name) and all(
                mask(value, self._setting) == value for value in values
            )
            runs = (sighting.runs + 1) * (is_plain and values == set(sighting.examples))
            found.append(replace(sighting, runs=runs, is_exported=False))
        for (parent, name), seen in self._seen.items():
            members = None if seen.count == self.visits[parent] else tuple(seen.members)
            if members != () and not is_trouble(name):
                found.append(Sighting(self._variant, parent, name, tuple(seen.examples), members))
        return found
