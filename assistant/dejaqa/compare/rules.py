"""Per-path rules from a suite, and the places in a body that they select."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeAlias

from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.id_map import Decided, IdMap
from dejaqa.compare.values import Json, Number, plain

Container: TypeAlias = "dict[str, Json] | list[Json]"
Key: TypeAlias = "tuple[tuple[str, ...], ...]"
"""The fields that identify a list member, each as the names that lead to it."""
_NAMES = ("ignore", "optional", "nullable", "exact", "ordered", "key", "tolerance", "redact")


@dataclass(frozen=True)
class Tolerance:
    amount: Decimal
    relative: bool = False

    def allows(self, old: Number, new: Number) -> bool:
        was, now = float(old.text), float(new.text)
        limit = float(self.amount) * (abs(was) / 100 if self.relative else 1)
        return abs(now - was) <= limit * (1 + 1e-9)


@dataclass(frozen=True)
class Rules:
    """Each entry is an RFC 9535 JSONPath, or in some rules `header.NAME`."""

    shape: bool = False
    ignore: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    nullable: tuple[str, ...] = ()
    exact: tuple[str, ...] = ()
    ordered: tuple[str, ...] = ()
    key: Mapping[str, Key] = field(default_factory=dict)
    tolerance: Mapping[str, Tolerance] = field(default_factory=dict)
    # Applied at capture. It is here so that a path that matches nothing is noticed.
    redact: tuple[str, ...] = ()
    # Not from the suite: what the whole run showed of re-created data, or once decided.
    ids: IdMap | None = None
    decided: Decided = field(default_factory=Decided)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Every rule, as its name and its path."""
        for name in _NAMES:
            for path in getattr(self, name):
                yield name, path


@dataclass
class Mark:
    """The rules that apply at one place."""

    ignore: bool = False
    optional: bool = False
    nullable: bool = False
    exact: bool = False
    ordered: bool = False
    key: Key | None = None
    tolerance: Tolerance | None = None
    redact: bool = False


class Marks:
    """Rules resolved against bodies. A place is a container, by identity, and a key in it."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.matched: set[tuple[str, str]] = set()
        self._places: dict[tuple[int, str | int], Mark] = {}
        self._keys: dict[int, Key] = {}
        self._listed = [(name, path) for name, path in rules if not header_at(path)]
        self._holders: list[list[Json]] = []

    def add_all(self, bodies: Iterable[Json]) -> list[Json]:
        """Gives the holder of the last. Several may be one object."""
        listed = list(bodies)
        holders = {id(body): [body] for body in listed}
        for holder in holders.values():
            self.add(holder)
        self._holders += holders.values()
        return holders[id(listed[-1])]

    def add(self, holder: list[Json]) -> None:
        """Mark the body `holder[0]`. The holder gives the root a place too, and must stay alive."""
        document = plain(holder[0]) if self._listed else None
        for name, path in self._listed:
            for parent, key in select(path, holder, document):
                self.matched.add((name, path))
                mark = self._places.setdefault((id(parent), key), Mark())
                setting = getattr(self.rules, name)
                setattr(mark, name, setting[path] if isinstance(setting, Mapping) else True)
                if name == "key":
                    self._keys[id(child_at(parent, key))] = setting[path]

    @property
    def is_empty(self) -> bool:
        return not self._places

    def at(self, parent: Container, key: str | int) -> Mark | None:
        return self._places.get((id(parent), key)) if self._places else None

    def ignores(self, parent: Container, key: str | int) -> bool:
        mark = self.at(parent, key)
        return mark is not None and mark.ignore and not mark.exact

    def key_of(self, members: list[Json]) -> Key | None:
        return self._keys.get(id(members))


def child_at(parent: Any, key: str | int) -> Json:
    child: Json = parent[key]
    return child


def select(path: str, holder: list[Json], document: Any) -> Iterator[tuple[Container, str | int]]:
    """The places that a path selects. `document` is `plain(holder[0])`."""
    for node in compile_path(path).finditer(document):
        parent: Any = holder
        key: str | int = 0
        for step in node.location:
            parent, key = parent[key], step
        yield parent, key % len(parent) if isinstance(key, int) else key


@lru_cache(maxsize=1024)
def compile_path(path: str) -> Any:
    """Raises ValueError, with the reason, for a path that is not RFC 9535."""
    import jsonpath_rfc9535

    try:
        return jsonpath_rfc9535.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        raise ValueError(str(error).splitlines()[0]) from None


def goes_astray(path: str, value: Json) -> bool:
    """Whether it selects nothing for want of a field, and not for an empty list or by a filter."""
    reached, prefix = [value], "$"
    for segment in compile_path(path).segments:
        prefix += str(segment)
        if not (found := values_at(prefix, value)):
            is_name = all(hasattr(selector, "name") for selector in segment.selectors)
            return is_name and any(isinstance(v, dict | list) and v for v in reached)
        reached = found
    return False


def values_at(path: str, value: Json) -> list[Json]:
    return [child_at(parent, key) for parent, key in select(path, [value], plain(value))]
