"""JSON that survives a round trip: numbers keep their spelling, and duplicate keys are kept."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from enum import Enum
from functools import lru_cache
from hashlib import sha256
from itertools import chain, compress, count
from json.encoder import encode_basestring
from operator import ne
from typing import Any, Final, TypeAlias

from dejaqa.compare.patterns import lazy
from dejaqa.errors import CallError
from dejaqa.limits import max_depth

_SURROGATE = lazy("[\ud800-\udfff]")
_STEP = lazy(r"[.\[]|\Z")
_SHORTHAND = lazy(r"[A-Za-z_][A-Za-z0-9_]*")


class Absent(Enum):
    """No value at all, which is not the same as null."""

    ABSENT = "absent"


ABSENT: Final = Absent.ABSENT


@dataclass(slots=True, eq=False)
class Number:
    """A JSON number as it was written. `4` and `4.0` are different Numbers.

    Bodies share them, so none may be changed. Frozen, one takes three times as long to make.
    """

    text: str

    def __eq__(self, other: object) -> bool:
        return self.text == other.text if type(other) is Number else NotImplemented

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def scale(self) -> int | None:
        """Decimal places; None for an exponent, NaN or Infinity."""
        whole, _, fraction = self.text.partition(".")
        return len(fraction) if (whole.lstrip("-") + fraction).isdigit() else None

    @property
    def is_finite(self) -> bool:
        return self.text[-1].isdigit()

    @property
    def amount(self) -> Decimal:
        try:
            return Decimal(self.text)
        except InvalidOperation:
            return Decimal("NaN")


Json: TypeAlias = "dict[str, Json] | list[Json] | str | Number | bool | None"


class QName(str):
    """An XML value such as `ns1:Card`. It reads as written, and equals one with another prefix."""

    expanded: str

    def __eq__(self, other: object) -> bool:
        return self.expanded == other.expanded if isinstance(other, QName) else str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return repr(self.expanded)

    __hash__ = str.__hash__


class DuplicateKeys(dict[str, Json]):
    """An object that names a key twice. As a dict it holds the last value, as most clients do."""

    def __init__(self, pairs: list[tuple[str, Json]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


_CONTAINERS = {dict, DuplicateKeys, list}


def make_object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    merged = dict(pairs)
    return merged if len(merged) == len(pairs) else DuplicateKeys(pairs)


def pairs_of(value: dict[str, Json]) -> list[tuple[str, Json]]:
    return value.pairs if isinstance(value, DuplicateKeys) else list(value.items())


class _RepeatedKeyError(ValueError):
    pass


def without_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    """Raises ValueError where a key is named twice."""
    merged = dict(pairs)
    if len(merged) < len(pairs):
        raise _RepeatedKeyError
    return merged


_number = lru_cache(maxsize=4096)(Number)


def decoder_with(hook: Callable[[list[tuple[str, Json]]], Json]) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_int=_number, parse_float=_number, parse_constant=_number, object_pairs_hook=hook
    )


_USUAL, _WITH_REPEATS = map(decoder_with, (without_repeats, make_object))


def parse(text: str) -> Json:
    """Raises `json.JSONDecodeError` for invalid text and `CallError` for extreme nesting."""
    return parse_noting_repeats(text)[0]


def parse_noting_repeats(text: str) -> tuple[Json, bool]:
    """Also whether some object names a key twice."""
    most, text = max_depth(), text.removeprefix("\ufeff")
    try:
        try:
            value, repeats = _USUAL.decode(text), False
        except _RepeatedKeyError:
            value, repeats = _WITH_REPEATS.decode(text), True
    except RecursionError:
        raise too_deep() from None
    return require_depth(value, text, most), repeats


def require_depth(value: Json, text: str, most: int) -> Json:
    if text.count("[") + text.count("{") > most and _depth(value) > most:
        raise too_deep()
    return value


def too_deep() -> CallError:
    return CallError(
        f"the body is nested more than {max_depth()} levels deep. "
        "Ask for less, or raise DEJAQA_MAX_DEPTH."
    )


def _depth(value: Json) -> int:
    level: list[Any] = [value] if isinstance(value, (dict, list)) else []
    depth = 0
    while level:
        inner = (parent if type(parent) is list else parent.values() for parent in level)
        level = [child for child in chain.from_iterable(inner) if type(child) in _CONTAINERS]
        depth += 1
    return depth


def children(value: Json) -> list[Json]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


def as_object(value: object) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def quote(text: str) -> str:
    """A JSON string that is also valid UTF-8."""
    quoted = encode_basestring(text)
    if quoted.isascii():
        return quoted
    return _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def dump(value: Json) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, Number):
        return value.text
    if isinstance(value, dict):
        return "{" + ",".join(f"{quote(k)}:{dump(v)}" for k, v in pairs_of(value)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dump, value)) + "]"
    return json.dumps(value)


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else dump(value)


def parse_embedded(value: Json) -> Json:
    """The object or the list that a string spells, or None."""
    if isinstance(value, str) and value[:1] in ("{", "[") and value[-1] in "}]":
        with suppress(ValueError, CallError):
            return parse(value)
    return None


def digest(*parts: object) -> str:
    """The same in every process and release. Only redacted text may go into it."""
    return sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:20]


def brief(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items two texts or lists have in common at their start."""
    start, step = 0, 1024
    while start + step <= len(one) and one[start : start + step] == other[start : start + step]:
        start += step
    differing = compress(
        count(start), map(ne, one[start : start + step], other[start : start + step])
    )
    return next(differing, min(len(one), len(other)))


def plain(value: Json) -> Any:
    """The value as `json.loads` would give it, for libraries that expect Python numbers."""
    if isinstance(value, Number):
        return int(value.text) if value.scale == 0 and len(value.text) < 999 else float(value.text)
    if isinstance(value, dict):
        return {name: plain(child) for name, child in value.items()}
    if isinstance(value, list):
        return [plain(child) for child in value]
    return value


_TYPES: dict[type, str] = {
    dict: "object",
    DuplicateKeys: "object",
    list: "array",
    str: "string",
    QName: "string",
    Number: "number",
    bool: "boolean",
    type(None): "null",
}


def type_of(value: Json) -> str:
    return _TYPES[type(value)]


def types_of(values: Iterable[Json]) -> set[str]:
    return {_TYPES[kind] for kind in set(map(type, values))}


def type_label(value: Json) -> str:
    """The type as a person would name it."""
    return "integer" if isinstance(value, Number) and value.scale == 0 else type_of(value)


@lru_cache(maxsize=8192)
def field_path(parent: str, name: str) -> str:
    """The RFC 9535 path of a field."""
    if _SHORTHAND.fullmatch(name):
        return f"{parent}.{name}"
    escaped = quote(name)[1:-1].replace('\\"', '"').replace("'", "\\'")
    return f"{parent}['{escaped}']"


def is_within(path: str, ancestor: str) -> bool:
    return path == ancestor or path.startswith((f"{ancestor}.", f"{ancestor}["))


def with_ancestors(paths: Iterable[str]) -> set[str]:
    """These paths, and all that they are within."""
    return {path[: step.start()] for path in paths for step in _STEP.finditer(path)}


def duplicate_keys(value: Json, path: str = "$") -> Iterator[tuple[str, list[Json]]]:
    """Each key that an object names more than once, with all its values."""
    if isinstance(value, DuplicateKeys):
        grouped: dict[str, list[Json]] = {}
        for name, child in value.pairs:
            grouped.setdefault(name, []).append(child)
        yield from ((field_path(path, n), vs) for n, vs in grouped.items() if len(vs) > 1)
    if isinstance(value, dict):
        for name, child in value.items():
            if isinstance(child, (dict, list)):
                yield from duplicate_keys(child, field_path(path, name))
    elif isinstance(value, list):
        for child in value:
            if isinstance(child, (dict, list)):
                yield from duplicate_keys(child, f"{path}[*]")


def map_leaves(value: Json, change: Callable[[Json], Json]) -> Json:
    if isinstance(value, dict):
        return make_object([(name, map_leaves(child, change)) for name, child in pairs_of(value)])
    return [map_leaves(v, change) for v in value] if isinstance(value, list) else change(value)
