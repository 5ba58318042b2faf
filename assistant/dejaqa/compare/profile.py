"""What the samples of one variant showed, path by path."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from copy import copy
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from dejaqa.compare.formats import EMPTY, HEX, NUMERIC, TEXT, format_of
from dejaqa.compare.names import is_entry_key
from dejaqa.compare.noise import Edit
from dejaqa.compare.pairing import Names
from dejaqa.compare.reasons import Reason
from dejaqa.compare.rules import Key
from dejaqa.compare.values import ABSENT, Absent, Json, type_of
from dejaqa.compare.variants import Variants

ANY_VALUE = "*"
# Beyond this, each object at a path may have few of its fields, as where keys are people's names.
MANY_FIELDS = 100
# The step of a path that leads into the JSON inside a string.
EMBEDDED = "(json)"


class Sort(Enum):
    """Noise that is narrower than a whole value."""

    ROUNDING = "rounding"
    PIECES = "ids and times in a text"


ROUNDING, PIECES = Sort


@dataclass
class Facts:
    """What is known of one path. A baseline stores these, so a name here is part of its format."""

    types: set[str] = field(default_factory=set)
    formats: set[str] = field(default_factory=set)
    scales: set[int | None] = field(default_factory=set)
    padded: bool = False
    # The sorts of value that changed between samples: see `sort_of`.
    varies: set[str] = field(default_factory=set)
    # The list members in which they changed, up to two. "" stands for one without a steady name.
    varies_in: set[str] = field(default_factory=set)
    words_vary: bool = False
    type_varies: bool = False
    # A field is optional if it came and went in one place, and partial if some members lack it.
    optional: bool = False
    partial: bool = False
    fields: set[str] = field(default_factory=set)
    members_vary: bool = False
    seen_empty: bool = False
    open_map: bool = False
    zones: set[str] = field(default_factory=set)
    # What held whenever it changed between samples. None until it has changed.
    with_clock: bool | None = None
    keeps_size: bool | None = None
    echoes: set[str] | None = None
    orders: set[str] | None = None
    # Each of its values lasted for several samples, as an id does from one seeding to the next.
    holds: bool | None = None
    # What one sample cannot show: which values it had, and how members are told apart.
    is_mixed: bool = False
    # The one value, as JSON, of an optional field that several samples had.
    example: str | None = None
    keys: str | None = None
    variants: Variants | None = None
    # The clock at which its value was seen, where a file took that into an older sample.
    clock: int | None = None

    def copy(self) -> Facts:
        twin = copy(self)
        vars(twin).update({n: set(f) for n, f in vars(self).items() if isinstance(f, set)})
        return twin


def are_pieces(edits: list[Edit] | None) -> bool:
    return bool(edits) and all(
        e.reason == Reason.RANDOM_ID or not e.is_doubtful for e in edits or ()
    )


def sort_of(value: Json | Sort, label: str) -> str:
    """The unit in which noise is learned: one path, one variant of member, one kind of value.

    In a list of settings, a timestamp that moves must not mute the limits beside it.
    """
    if isinstance(value, Sort):
        return f"{label}|{value.value}"
    if not isinstance(value, str):
        return f"{label}|{type_of(value)}"
    found = format_of(value)
    return f"{label}|{TEXT if found in (EMPTY, NUMERIC, HEX) else found}"


class Fields(Mapping[str, "Node"]):
    """The fields of an object. Each is learned when it is first asked for, and most never are."""

    def __init__(
        self, names: Iterable[str], learn: Callable[[str], Node], restless: Set[str]
    ) -> None:
        self.ranks = {name: rank for rank, name in enumerate(names)}
        # Those in which something differs between samples.
        self.restless = restless
        self._learn = learn
        self._nodes: dict[str, Node] = {}

    @classmethod
    def of(cls, nodes: dict[str, Node]) -> Fields:
        return cls(nodes, nodes.__getitem__, nodes.keys())

    def __getitem__(self, name: str) -> Node:
        node = self._nodes.get(name)
        if node is None:
            if name not in self.ranks:
                raise KeyError(name)
            node = self._nodes[name] = self._learn(name)
        return node

    def __contains__(self, name: object) -> bool:
        return name in self.ranks

    def __iter__(self) -> Iterator[str]:
        return iter(self.ranks)

    def __len__(self) -> int:
        return len(self.ranks)


_NO_FIELDS = Fields.of({})


@dataclass
class Node:
    path: str
    name: str
    facts: Facts
    example: Json | Absent = ABSENT
    # Something in it differs between samples.
    is_restless: bool = False
    seen: int = 0
    fields: Fields = field(default_factory=lambda: _NO_FIELDS)
    entries: Node | None = None
    members: Node | None = None
    # The JSON that its strings spell.
    embedded: Node | None = None
    positions: list[Node] | None = None
    key: Key | None = None
    spare_keys: list[Key] = field(default_factory=list)
    label: Key | None = None

    @property
    def is_constant(self) -> bool:
        return bool(self.seen) and not self.facts.is_mixed

    @property
    def is_always_visited(self) -> bool:
        """Whether it says something even where it is the same as in the last sample."""
        return bool(self.facts.echoes or self.facts.holds)

    def is_entry(self, name: str) -> bool:
        return name not in self.fields.ranks and (self.facts.open_map or is_entry_key(name))

    def is_noisy(self, value: Json | Sort, label: str, owners: tuple[str, ...]) -> bool:
        """Noise that only one named member showed is that member's.

        From two on, it is everyone's.
        """
        varies, members = self.facts.varies, self.facts.varies_in
        if not varies or (len(members) == 1 and members.isdisjoint(("", *owners))):
            return False
        return ANY_VALUE in varies or sort_of(value, label) in varies

    def walk(self, names: Names = ()) -> Iterator[tuple[Names, Node]]:
        """This node and all below it, each with the steps that lead to it."""
        yield names, self
        steps: list[tuple[str | int, Node | None]] = [
            *self.fields.items(),
            *enumerate(self.positions or []),
            ("*", self.members),
            ("*", self.entries),
            ("{}", self.embedded),
        ]
        for step, child in steps:
            if child is not None:
                yield from child.walk((*names, step))

    @cached_property
    def noisy_places(self) -> frozenset[Names]:
        nodes = list(self.walk())
        return frozenset(
            [names for names, node in nodes if node.facts.varies]
            + [(*names, "*") for names, node in nodes if node.facts.members_vary]
        )

    @cached_property
    def constant_places(self) -> frozenset[Names]:
        return frozenset(names for names, node in self.walk() if node.is_constant and names)

    @cached_property
    def tuple_places(self) -> frozenset[Names]:
        return frozenset(names for names, node in self.walk() if node.positions)
