"""The part of a baseline that is due under the present feature flags."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from dejaqa.compare.baseline import Variant
from dejaqa.compare.sightings import Sighting
from dejaqa.records import Baseline
from dejaqa.suite.request import Request


@dataclass(frozen=True)
class Part:
    """Some of a baseline's variants. A sighting counts variants, and so is renumbered with them."""

    whole: Baseline
    positions: list[int]
    # The variants that no response may pass by. The next version leaves them out.
    void: tuple[int, ...] = ()

    @property
    def variants(self) -> list[Variant]:
        return [self.whole.variants[at] for at in self.positions]

    @property
    def sightings(self) -> list[Sighting]:
        return [
            replace(sighting, variant=self.positions.index(sighting.variant))
            for sighting in self.whole.sightings
            if sighting.variant in self.positions
        ]

    @property
    def rest(self) -> Part:
        others = set(range(len(self.whole.variants))) - {*self.positions, *self.void}
        return Part(self.whole, sorted(others))

    def in_whole(self, sightings: Iterable[Sighting]) -> list[Sighting]:
        return [replace(s, variant=self.positions[s.variant]) for s in sightings]

    def replaced_by(
        self, variants: Sequence[Variant], sightings: Iterable[Sighting]
    ) -> tuple[list[Variant], list[Sighting]]:
        rest = self.rest
        moved = [replace(s, variant=s.variant + len(rest.positions)) for s in sightings]
        return [*rest.variants, *variants], [*rest.sightings, *moved]


def due_part(baseline: Baseline, request: Request, flagged: str | None) -> Part:
    """The variant that the flags call for, or with no flag on, those that are tied to none."""
    tied = [
        v.carried.name if v.carried.name in request.variants else None for v in baseline.variants
    ]
    due = {at: baseline.variants[at] for at, name in enumerate(tied) if name == flagged}
    failures = unexpected_failures(request, [variant.latest.status for variant in due.values()])
    # Only a name shows that somebody meant a failure to pass beside a success.
    void = tuple(at for at, v in due.items() if v.latest.status in failures and not v.carried.name)
    return Part(baseline, [at for at in due if at not in void], void)


def unexpected_failures(request: Request, statuses: Collection[int]) -> set[int]:
    """The redirects and errors that stand beside a success, and that the suite does not expect."""
    failures = {status for status in statuses if status >= 300} - set(request.expect.status)
    return failures if any(status < 300 for status in statuses) else set()


def named(variant: Variant, name: str | None) -> Variant:
    return replace(variant, carried=replace(variant.carried, name=name)) if name else variant
