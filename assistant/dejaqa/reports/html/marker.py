"""Which difference between two JSON bodies is which finding, and which was muted.

A stored finding names a path such as `$.items[*].price`, not the members. So the comparison is
played again, and believed wherever it counts what the finding counted. The suite's rules of the
time are not stored: what only they explain is placed by its path.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from dejaqa.compare.baseline import Variant
from dejaqa.compare.differences import Difference
from dejaqa.compare.id_map import Decided
from dejaqa.compare.judge import replay
from dejaqa.compare.reasons import Reason
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Rules, select
from dejaqa.compare.sightings import Sighting
from dejaqa.compare.values import (
    ABSENT,
    Absent,
    Json,
    Number,
    dump,
    is_within,
    plain,
    with_ancestors,
)
from dejaqa.findings import Finding, Kind, Result
from dejaqa.reports.html.rows import MUTED, Label, Row

Place = tuple[int, str | int] | None
"""A container, by identity, and a key in it. None is the root."""
# These are found in the new body alone, so they may lie where nothing differs.
_STATED = (Kind.EXPECTATION, Kind.GRAPHQL_ERRORS)
_OF_VALUES = (Kind.TYPE, Kind.FORMAT, Kind.VALUE, Kind.PRECISION)
_OF_KEYS = {Reason.RECREATED, Reason.RESTART, Reason.ONE_SAMPLE, Reason.CLOCK}
_OF_MEMBERS = (Reason.MEMBERS_VARIED, Reason.MEMBERS_BY_RULE, Reason.SHAPE)
_UNREPORTED = "not reported"


class Trail(NamedTuple):
    """The ways to spell a place that lead to a stored path, and what covers it from above."""

    paths: tuple[str, ...]
    cover: Label | None = None


@dataclass
class Spot:
    """One difference. For a member that came or went, `outer` is the trail of its list or map."""

    rows: list[Row]
    place: Place
    trail: Trail
    old: Json | Absent
    new: Json | Absent
    outer: Trail | None = None
    label: Label | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        return (*self.trail.paths, *(self.outer.paths if self.outer else ()))

    def fits(self, finding: Finding) -> bool:
        if finding.kind is Kind.MEMBERS:
            return self.outer is not None and finding.path in self.outer.paths
        kinds = (Kind.ADDED, Kind.MALFORMED) if self.old is ABSENT else _OF_VALUES
        is_due = finding.kind is Kind.REMOVED if self.new is ABSENT else finding.kind in kinds
        return is_due and finding.path in self.trail.paths


class Marker:
    def __init__(
        self, result: Result, compared: Variant, new: Response, watched: list[Sighting]
    ) -> None:
        self._findings = [finding for finding in result.findings if finding.path]
        self._muted = {muted.path: muted.reason for muted in result.muted}
        self.rules = _rules_of(result, len(compared.samples) > 1 or bool(compared.carried.paths))
        again = replay([compared], new, self.rules, watched, self._findings)
        self.profile = again.profile
        self.placed: dict[Place, list[Finding]] = {}
        # By the identity of an object: the fields that it should have.
        self.missing: dict[int, list[Difference]] = {}
        self._loose = self._place_replayed(again.differences)
        self._place_stated(new.body.value)
        self.looks_everywhere = any(d.watched for d in again.differences) or any(
            f.kind in (*_STATED, Kind.MALFORMED) for f in self._findings
        )
        self._found = {finding.path for finding in self._findings}
        self._members = {f.path: f for f in self._findings if f.kind in (Kind.MEMBERS, Kind.ORDER)}
        self._prefixes = with_ancestors([*self._muted, *(f.path or "" for f in self._findings)])

    def _place_replayed(self, differences: list[Difference]) -> list[Finding]:
        """Returns the findings that the replay does not confirm."""
        counts = Counter((difference.path, difference.kind) for difference in differences)
        confirmed = {
            (f.path, f.kind): f for f in self._findings if counts[f.path or "", f.kind] == f.count
        }
        for difference in differences:
            if finding := confirmed.get((difference.path, difference.kind)):
                for place in _places_of(difference):
                    self.placed.setdefault(place, []).append(finding)
                if difference.kind is Kind.REMOVED:
                    self.missing.setdefault(id(difference.place.parent), []).append(difference)
        return [f for f in self._findings if (f.path, f.kind) not in confirmed]

    def _place_stated(self, body: Json) -> None:
        holder, stated = [body], [f for f in self._findings if f.kind in _STATED]
        document = plain(body) if stated else None
        for finding in stated:
            with suppress(ValueError):
                for parent, key in select(finding.path or "", holder, document):
                    self.placed[None if parent is holder else (id(parent), key)] = [finding]

    def step(self, trail: Trail, spellings: list[str], place: Place) -> Trail:
        paths = tuple(path for path in spellings if path in self._prefixes)
        if (findings := self.placed.get(place)) and findings[0].kind in _STATED:
            return Trail(paths, Label.of(*findings))
        return Trail(paths, self._muted_at(paths) or trail.cover)

    def _muted_at(self, paths: tuple[str, ...]) -> Label | None:
        return next((Label(MUTED, self._muted[p], (p,)) for p in paths if p in self._muted), None)

    def members_finding(self, trail: Trail) -> Finding | None:
        return next((self._members[path] for path in trail.paths if path in self._members), None)

    def members_vary(self, trail: Trail) -> bool:
        reasons = {self._muted[path] for path in trail.paths if path in self._muted}
        return self.rules.shape or bool(reasons - _OF_KEYS)

    def is_explained(self, spot: Spot) -> bool:
        is_found = spot.place in self.placed or not self._found.isdisjoint(spot.paths)
        return is_found or spot.trail.cover is not None

    def mark(self, spots: list[Spot]) -> None:
        by_path: dict[str | None, list[Spot]] = {}
        for spot in spots:
            if findings := self.placed.get(spot.place):
                spot.label = Label.of(*findings)
            for path in spot.paths:
                by_path.setdefault(path, []).append(spot)
        for finding in self._loose:
            found = [s for s in by_path.get(finding.path, []) if not s.label and s.fits(finding)]
            reason = self._muted.get(finding.path or "")
            is_mixed = reason is not None and finding.kind is not Kind.MEMBERS
            settled = _settled(found, finding, reason == Reason.TOLERANCE) if is_mixed else found
            for spot in settled or found:
                spot.label = Label.of(finding, remark="" if settled else ", or muted")
        for spot in spots:
            label = spot.label or spot.trail.cover or Label(MUTED, _UNREPORTED)
            for at, row in enumerate(spot.rows):
                if row.label is None:
                    row.label, row.continues = label, at > 0


def _rules_of(result: Result, knows_noise: bool) -> Rules:
    """As far as its muted paths show them. They also stand in for noise that is not stored."""
    is_shape = any(muted.reason in (Reason.SHAPE, Reason.SHAPE_OF_TEXT) for muted in result.muted)
    ignored = tuple(
        muted.path
        for muted in result.muted
        if muted.reason == Reason.IGNORED or not (knows_noise or muted.reason in _OF_MEMBERS)
        if not any(is_within(finding.path or "", muted.path) for finding in result.findings)
    )
    return Rules(shape=is_shape, decided=Decided.of(result), ignore=ignored)


def _places_of(difference: Difference) -> list[Place]:
    change, place = difference.change, difference.place
    members: list[Place] = [(id(difference.before), member.key) for member in change.lost]
    members += [(id(difference.after), member.key) for member in change.gained]
    return members or [None if difference.path == "$" else (id(place.parent), place.key)]


def _settled(spots: list[Spot], finding: Finding, is_tolerated: bool) -> list[Spot]:
    """Where a rule muted a path in some members only: the others, if they can be told."""
    if len(spots) <= finding.count:
        return spots
    example = [spot for spot in spots if _texts(spot) == (finding.before, finding.after)]
    if len(example) == finding.count:
        return example
    # A tolerance is an amount or a percentage, so trust only what is furthest by both.
    moves = [
        (abs(float(s.new.text) - float(s.old.text)), abs(float(s.old.text)) or 1e-300, at)
        for at, s in enumerate(spots)
        if isinstance(s.old, Number) and isinstance(s.new, Number)
    ]
    by_amount = {at for *_, at in sorted(moves)[-finding.count :]}
    by_share = {at for *_, at in sorted(moves, key=lambda m: m[0] / m[1])[-finding.count :]}
    return [spots[at] for at in by_amount] if is_tolerated and by_amount == by_share else []


def _texts(spot: Spot) -> tuple[str | None, ...]:
    return tuple(None if value is ABSENT else dump(value) for value in (spot.old, spot.new))
