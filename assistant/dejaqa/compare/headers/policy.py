"""What the table says of a header: how to read it, and which changes do harm."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from dejaqa.compare.patterns import lazy
from dejaqa.compare.values import brief
from dejaqa.findings import Kind

Parts: TypeAlias = dict[str, str]
"""What a header says, by name. Order, letter case and what is drawn anew are left out."""

HIDDEN = "redacted00"
"""Stands for a placeholder, whose brackets would end a link. It reads as an id."""


class Change(NamedTuple):
    """One part that differs. None is absent."""

    part: str
    was: str | None
    now: str | None
    old: Parts
    new: Parts
    # All of the baseline's headers.
    beside: Mapping[str, str]
    # The baseline was taken over TLS, and this response was not.
    left_tls: bool = False

    def __str__(self) -> str:
        if self.was is None:
            return f"gained {self.part} {brief(self.now or '')}".rstrip()
        if self.now is None:
            return f"lost {self.part} {brief(self.was)}".rstrip()
        return f"{self.part} {brief(self.was)} -> {brief(self.now)}"


class Harm(NamedTuple):
    kind: Kind
    message: str
    # Something is no longer sent, which `optional` allows and `ignore` does not.
    is_absence: bool = False


@dataclass(frozen=True)
class Policy:
    read: Callable[[str], Parts]
    harm: Callable[[Change], Harm | None] = lambda _: None
    # The finding where the whole header is gone, though none of its parts says so.
    if_gone: Kind = Kind.HEADER
    # Whether two spellings of a part mean the same, besides the noise that any text may have.
    is_same: Callable[[str, str, str], bool] = lambda _part, _was, _now: False
    # A harmless change in words, or "" where another part's says it.
    describe: Callable[[Change], str] = str
    # Its value moves with the data, and so with `compare: shape` is not compared.
    follows_data: bool = False
    # The same goes for its presence: a list that fits one page has no next one.
    follows_length: bool = False


def weakened(change: Change, is_weaker: object = True) -> Harm | None:
    return Harm(Kind.PROTECTION, str(change)) if is_weaker else None


def broken(change: Change) -> Harm | None:
    """Clients rely on what they were told. They do not mind being told more."""
    return None if change.was is None else Harm(Kind.CONTRACT_HEADER, str(change))


_ITEM = lazy(r'(?:[^,;\n"]|"[^"\n]*+"?)++')


def items(value: str) -> list[tuple[str, str]]:
    """`a=1; B, c="x, y"` as names in lower case, with their values unquoted."""
    pairs = (item.partition("=") for item in _ITEM.findall(value) if item.strip())
    return [(name.strip().lower(), text.strip().strip('"')) for name, _, text in pairs]


def directives(value: str) -> Parts:
    """Of one that is given twice, the first counts."""
    return {name: text.lower() for name, text in reversed(items(value))}
