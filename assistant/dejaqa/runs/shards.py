"""`--shard`: splitting a suite among runners so that every chain stays whole."""

from __future__ import annotations

from collections.abc import Iterator

from dejaqa.checks.caller import Caller
from dejaqa.suite.request import Request
from dejaqa.suite.selection import Item


def share_of(items: list[Item], caller: Caller, number: int, total: int) -> list[Item]:
    """The same on every runner: the largest chain goes to the shard that has least so far."""
    sizes, own = [0] * total, set()
    due = {item.name for item in items if not item.entry.skip}
    for chain in sorted(_chains(items, caller), key=lambda chain: -len(chain & due)):
        least = sizes.index(min(sizes))
        sizes[least] += len(chain & due)
        own |= chain if least + 1 == number else set()
    return [item for item in items if item.name in own]


def _chains(items: list[Item], caller: Caller) -> list[set[str]]:
    homes: dict[str, set[str]] = {}
    for one, other in _links(items, caller):
        small, large = sorted((homes.setdefault(n, {n}) for n in (one, other)), key=len)
        if small is not large:
            large |= small
            homes |= dict.fromkeys(small, large)
    chains: dict[int | str, set[str]] = {}
    for item in items:
        chains.setdefault(id(homes[item.name]) if item.name in homes else item.name, set()).add(
            item.name
        )
    return list(chains.values())


def _links(items: list[Item], caller: Caller) -> Iterator[tuple[str, str]]:
    yield from caller.runner.dependencies.ties()
    # The probes of one agent may restart it, or count on its being left alone.
    yield from ((item.name, item.group) for item in items if not isinstance(item.entry, Request))
