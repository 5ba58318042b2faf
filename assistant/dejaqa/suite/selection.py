"""Choosing part of a suite by name, glob or tag."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from dejaqa.errors import UsageError, closest_or_all
from dejaqa.findings import Category
from dejaqa.suite.checks import Check
from dejaqa.suite.request import Request, names_of

WITHOUT = "!"


@dataclass(frozen=True)
class Item:
    """What gives one result. `group` is the name of its entry, which may give several."""

    name: str
    group: str
    category: Category
    entry: Request | Check


def choose(
    suite: str, items: list[Item], patterns: Sequence[str], tags: Sequence[str]
) -> list[Item]:
    """An item needs one of the plain tags, and none of those that start with `!`."""
    chosen = {item.name for pattern in patterns for item in _named(suite, items, pattern)}
    in_use = sorted({tag for item in items for tag in item.entry.tags}) if tags else []
    for tag in (tag.removeprefix(WITHOUT) for tag in tags):
        if tag not in in_use:
            raise UsageError(f'suite "{suite}" has no tag "{tag}".{closest_or_all(tag, in_use)}')
    wanted = {tag for tag in tags if not tag.startswith(WITHOUT)}
    unwanted = unwanted_tags(tags)
    return [
        item
        for item in items
        if item.name in chosen or not patterns
        if not wanted or wanted.intersection(item.entry.tags)
        if unwanted.isdisjoint(item.entry.tags)
    ]


def unwanted_tags(tags: Sequence[str]) -> set[str]:
    return {tag.removeprefix(WITHOUT) for tag in tags if tag.startswith(WITHOUT)}


def _named(suite: str, items: list[Item], pattern: str) -> list[Item]:
    found = [item for item in items if pattern in (item.name, item.group)] or [
        item for item in items if fnmatchcase(item.name, pattern)
    ]
    # A row keeps answering to the name that another of its columns gives it.
    found = found or [
        item
        for item in items
        if isinstance(item.entry, Request) and pattern in names_of(item.entry)
    ]
    if not found:
        remedy = closest_or_all(pattern, [item.name for item in items])
        raise UsageError(f'suite "{suite}" has no request "{pattern}".{remedy}')
    return found


def requests_in(items: list[Item]) -> list[Request]:
    return [item.entry for item in items if isinstance(item.entry, Request)]
