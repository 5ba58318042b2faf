"""Telling a fault that shows half of the time from the rare miss of an approximate index."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

Suspect = TypeVar("Suspect")

# Wald's sequential test of "wrong one time in two" against "one time in twelve". It lets the
# first go 4 times in 1,000, and blames the second twice in 100,000.
_WEIGHT_OF_A_MISS, _GUILTY, _CLEARED = 3, 18, -9
_MOST_LOOKS = 100
# So many at a time, and no more once as many are found guilty.
_ENOUGH = 20


@dataclass
class Tally:
    wrong: int = 0
    looks: int = 0

    @property
    def _evidence(self) -> int:
        return _WEIGHT_OF_A_MISS * self.wrong - (self.looks - self.wrong)

    @property
    def is_open(self) -> bool:
        return _CLEARED < self._evidence < _GUILTY and self.looks < _MOST_LOOKS

    @property
    def is_guilty(self) -> bool:
        return self._evidence > 0


def retry(
    suspects: Sequence[Suspect], are_wrong: Callable[[list[Suspect]], list[bool]]
) -> list[tuple[Suspect, Tally]]:
    """Those that were tried. Where many are guilty, the rest are left out."""
    tried: list[tuple[Suspect, Tally]] = []
    while len(tried) < len(suspects) and sum(t.is_guilty for _, t in tried) < _ENOUGH:
        batch = [(suspect, Tally()) for suspect in suspects[len(tried) : len(tried) + _ENOUGH]]
        tried += batch
        while batch := [(suspect, tally) for suspect, tally in batch if tally.is_open]:
            outcomes = are_wrong([suspect for suspect, _ in batch])
            for (_, tally), is_wrong in zip(batch, outcomes, strict=True):
                tally.wrong, tally.looks = tally.wrong + is_wrong, tally.looks + 1
    return tried
