"""The verdict on which members a list or a map has, and in what order."""

from __future__ import annotations

from dejaqa.compare.differences import Change, Place
from dejaqa.compare.members import Side
from dejaqa.compare.order import Listing, lost_order
from dejaqa.compare.pairing import Pairing
from dejaqa.compare.reasons import Reason
from dejaqa.compare.rules import Marks
from dejaqa.findings import Kind
from dejaqa.wording import count


def judge_members(
    place: Place, old: Side, new: Side, pairing: Pairing, is_fixed: bool, marks: Marks
) -> Change | Reason | None:
    """`is_fixed` is whether the same members are due."""
    facts, is_shape = place.node.facts, marks.rules.shape
    # Under `compare: shape`, a list inside a row is as free to be empty as the row is to go.
    may_be_empty = facts.seen_empty or (is_shape and bool(place.scope.collection))
    is_emptied = not new.keys and not may_be_empty
    if is_fixed or is_emptied:
        lost = tuple(
            member
            for member in old.members(pairing.lost, marks)
            if not ((mark := marks.at(old.container, member.key)) and mark.optional)
        )
        if (gained := new.members(pairing.gained, marks)) or lost:
            return Change(Kind.MEMBERS, "empty for the first time" * is_emptied, lost, gained)
    if is_shape:
        return None
    if len(old.keys) > 1 and (repeated := new.repeated()) and not old.repeated():
        return Change(Kind.MEMBERS, "an id occurs twice", (), new.members(repeated, marks))
    if facts.keeps_size and len(old.keys) != len(new.keys) and not is_fixed:
        note = f"it always had {count(len(old.keys), 'member')}, now {len(new.keys)}"
        return Change(Kind.MEMBERS, note)
    if pairing.lost or pairing.gained:
        return Reason.MEMBERS_BY_RULE if is_fixed else Reason.MEMBERS_VARIED
    return None


def judge_order(
    place: Place, old: Side, new: Side, pairing: Pairing, is_ordered: bool, url: str
) -> Change | None:
    """`is_ordered` is the suite's rule, which holds a list to an order that is no sort."""
    is_moved, steady = pairing.is_reordered, place.node.facts.orders
    is_whole = is_moved and not (pairing.lost or pairing.gained)
    positions = tuple(now for _, now in sorted(pairing.pairs)) if is_whole else ()
    if is_ordered and is_moved:
        return Change(Kind.ORDER, "the order changed", positions=positions)
    if not (is_moved or pairing.gained) or len(new.keys) < 2 or steady == set():
        return None
    listing = Listing() if place.scope.collection else Listing.of(url, place.parent)
    note = lost_order(old.values, new.values, is_moved, steady, listing)
    return Change(Kind.ORDER, note, positions=positions) if note else None
