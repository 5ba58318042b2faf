"""A scalar or a key that differs from its old self: a finding, noise, or a doubt."""

from __future__ import annotations

from dejaqa.compare.differences import Change, Place
from dejaqa.compare.log import Log
from dejaqa.compare.members import Side
from dejaqa.compare.names import is_creation, is_link, is_reference, is_trace
from dejaqa.compare.noise import Edit, Pair, Setting, edits_between
from dejaqa.compare.profile import Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.records import Record
from dejaqa.compare.recreation import Doubt
from dejaqa.compare.rules import Marks
from dejaqa.compare.scalars import is_whole_fraction, judge_pair
from dejaqa.compare.values import Json, Number, as_text
from dejaqa.findings import Kind

_NEW_VALUE = Change(Kind.VALUE)


def log_changed_value(log: Log, place: Place, old: Json, new: Json, record: Record) -> None:
    node, setting = place.node, log.recreation.setting
    outcome = judge_pair(node, old, new, place.scope, setting.since(node.facts.clock))
    if isinstance(outcome, Change):
        log.report(place, outcome, old)
        if outcome.kind is Kind.VALUE and is_whole_fraction(old, new):
            log.report(place, Change(Kind.PRECISION, "it was an integer"), old)
        return
    name, is_field = node.name, place.parent is record.new
    # Extended JSON wraps a value, as in {"_id": {"$oid": "..."}}.
    if name[:1] == "$" and len(place.parent) == 1 and record.parent and not record.is_member:
        record, name = record.parent, record.name
    is_own_id = is_field and record.is_own_id(name)
    if isinstance(outcome, list):
        edits: list[Edit] | None = outcome
    else:
        log.mute(node, outcome)
        record.is_fresh |= is_own_id or is_creation(name)
        if isinstance(new, str) and new.isdecimal() and not (node.facts.holds or is_link(name)):
            log.recreation.found.drawn.add(name)
        edits = _link(node, old, new, is_own_id, setting) if outcome == Reason.LEARNED else None
    if edits:
        doubt = Doubt(record, name, edits, is_own_id, edits[0].old == as_text(old))
        doubt.is_noisy = isinstance(outcome, str)
        doubt.is_seeded = not doubt.is_noisy or bool(node.facts.holds)
        log.report(place, _NEW_VALUE, old)
        log.doubt(doubt, place.scope.collection)


def _link(node: Node, old: Json, new: Json, is_own_id: bool, setting: Setting) -> list[Edit] | None:
    """An id that varied while recording must still point to the same record."""
    if is_own_id or node.facts.holds or (is_reference(node.name) and not is_trace(node.name)):
        pair = Pair(as_text(old), as_text(new), node.name, setting)
        return edits_between(pair, isinstance(old, Number))
    return None


def log_changed_key(
    log: Log,
    place: Place,
    entry: Place,
    sides: tuple[Side, int, Side, int],
    record: Record,
    marks: Marks,
) -> None:
    """An entry of a map has its old content under another key. `sides` says which entry."""
    old, was, new, at = sides
    before, after = str(old.keys[was]), str(entry.key)
    if not (lost := old.members([was], marks)):
        return
    log.report(place, Change(Kind.MEMBERS, "", lost, new.members([at], marks)), old.container)
    pair = Pair(before, after, "", log.recreation.setting)
    if not place.scope.exact and (edits := edits_between(pair)):
        is_own_id, is_whole = isinstance(entry.value, dict), edits[0].old == before
        doubt = Doubt(record, entry.node.name, edits, is_own_id, is_whole)
        log.doubt(doubt, entry.scope.collection)
