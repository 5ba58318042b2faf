"""A list that the samples always showed sorted, and that no longer is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import lgamma, log
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from dejaqa.compare.formats import NUMERIC, format_of
from dejaqa.compare.names import words
from dejaqa.compare.pairing import value_at
from dejaqa.compare.times import parse_time
from dejaqa.compare.values import Json, Number

_SORTING = {"sort", "order", "ordering", "orderby", "sortby", "sorting", "sorts"}
_PAGING = {"page", "pages", "limit", "offset", "cursor", "next", "pagination", "skip", "top"}
# In how many ways its values must be arrangeable for a sorted list to be no accident.
_WHERE_ASKED, _WHERE_PAGED, _ELSEWHERE = 2, 24, 5000
_UP, _DOWN = "+", "-"


class Listing(NamedTuple):
    """What the request and the body's envelope say of the list."""

    asked: tuple[str, ...] = ()
    is_paged: bool = False

    @classmethod
    def of(cls, url: str, envelope: object) -> Listing:
        query = parse_qsl(urlsplit(url).query)
        asked = [
            f"{name} {value}"
            for name, value in query
            if _SORTING.intersection(words(name)) and "id" not in words(name)
        ]
        around = (*(name for name, _ in query), *(envelope if isinstance(envelope, dict) else ()))
        return cls(words(" ".join(asked)), _speak_of_pages(around))

    def names(self, order: str) -> bool:
        return bool(words(order)) and set(words(order)) <= set(self.asked)


@lru_cache(maxsize=1)
def _speak_of_pages(names: tuple[str, ...]) -> bool:
    """One object may hold thousands of lists."""
    return any(_PAGING.intersection(words(name)) for name in names)


def orders_of(members: list[Json], among: set[str] | None = None) -> set[str]:
    """Each way in which it is sorted, such as "-published". Equal values are sorted both ways."""
    if among is None:
        among = {way + ".".join(names) for names in _fields(members[0]) for way in (_UP, _DOWN)}
    # The first few members rule out most ways.
    likely = [order for order in among if _is_sorted(members[:8], order) is not False]
    columns = {names: _columns(members, names) for names in set(map(_names, likely))}
    return {o for o in likely if any(not _descents(column, o[0]) for column in columns[_names(o)])}


def _is_sorted(members: list[Json], order: str) -> bool | None:
    """None where they have nothing to be sorted by."""
    columns = _columns(members, _names(order))
    return any(not _descents(column, order[0]) for column in columns) if columns else None


def lost_order(
    old: list[Json], new: list[Json], is_moved: bool, steady: set[str] | None, listing: Listing
) -> str | None:
    """In words. `steady` holds the orders that the other samples had too, where they differed."""
    orders = orders_of(old, steady) if old else set()
    named = set(filter(listing.names, orders))
    least = _WHERE_ASKED if named else _WHERE_PAGED if listing != Listing() else _ELSEWHERE
    ways = {order: _arrangements(_columns(old, _names(order))) for order in sorted(named or orders)}
    proven = [order for order in ways if ways[order] >= log(least) - 1e-9]
    # Values that are gone, or of another kind, are a finding of their own.
    proven = [o for o in proven if len(_columns(new, _names(o))) == len(_columns(old, _names(o)))]
    if not proven:
        return None
    for order in proven:
        for was, column in zip(
            *(_columns(side, _names(order)) for side in (old, new)), strict=False
        ):
            # A database collates text in its own way, so a few new members may seem out of place.
            least = 1 if is_moved else max(len(column) - 1, 1)
            if not _descents(was, order[0]) and 3 * _descents(column, order[0]) < least:
                return None
    order = max(proven, key=ways.__getitem__)
    by = f" by {order[1:]}" if order[1:] else ""
    is_reversed = _is_sorted(new, f"{_DOWN if order[0] == _UP else _UP}{order[1:]}")
    was = f"it was sorted{by}, {'ascending' if order[0] == _UP else 'descending'}"
    return f"{was}, and is now {'reversed' if is_reversed else 'out of order'}"


def _names(order: str) -> tuple[str, ...]:
    return tuple(order[1:].split(".")) if order[1:] else ()


def _fields(member: Json, outer: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if not isinstance(member, dict):
        yield outer
    for name, value in member.items() if isinstance(member, dict) and len(outer) < 2 else ():
        if re.fullmatch(r"[\w@$-]+", name):
            yield from _fields(value, (*outer, name))


def _columns(members: list[Json], names: tuple[str, ...]) -> list[list[Any]]:
    """The members' values, in each way in which a service may compare them."""
    values = [v for member in members if isinstance(v := value_at(member, names), (str, Number))]
    texts = [value for value in values if isinstance(value, str)]
    if not texts:
        numbers = [v.amount for v in values if isinstance(v, Number) and v.is_finite]
        return [[number for number in numbers if number.is_finite()]] if numbers else []
    if len(texts) < len(values) or any(
        text.startswith(("<personal", "<redacted")) for text in texts
    ):
        return []
    if all(format_of(text) == NUMERIC for text in texts):
        return [texts, list(map(float, texts))]
    if all(parse_time(text) is not None for text in texts):
        return [list(map(parse_time, texts))]
    return [texts, [text.casefold() for text in texts]]


def _descents(column: list[Any], way: str) -> int:
    return sum(a > b if way == _UP else a < b for a, b in pairwise(column))


def _arrangements(columns: list[list[Any]]) -> float:
    """The logarithm of their number."""
    return lgamma(len(columns[0]) + 1) - sum(lgamma(n + 1) for n in Counter(columns[0]).values())
