"""What makes two differences, perhaps of two responses, the same change."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from dejaqa.compare.differences import Difference, Member
from dejaqa.compare.formats import format_of, steady_words
from dejaqa.compare.names import entity_of, is_entry_key, is_envelope, is_trace
from dejaqa.compare.patterns import lazy
from dejaqa.compare.times import readings
from dejaqa.compare.values import (
    ABSENT,
    Absent,
    Json,
    Number,
    as_text,
    brief,
    children,
    dump,
    type_label,
)
from dejaqa.findings import Kind

_STEP = lazy(r"\.(\w+)|\['((?:[^'\\]|\\.)*)'\]")
_COMMONPLACE = lazy(r'true|false|null|""|\[\]|\{\}|-?\d\d?(\.0+)?')


@lru_cache(maxsize=8192)
def names_in(path: str) -> tuple[str, ...]:
    return tuple(dotted or quoted for dotted, quoted in _STEP.findall(path))


def last_step(path: str) -> str:
    return "".join(names_in(path)[-1:])


def is_commonplace(text: str) -> bool:
    """Whether two unrelated fields may well have this JSON by chance."""
    return bool(_COMMONPLACE.fullmatch(text))


def name_causes(differences: list[Difference], url: str) -> None:
    """Gives each a cause, unless it has one. `url` is the baseline's."""
    parents = {id(d.place.parent): d.place.parent for d in differences}
    beside_data = {key for key, parent in parents.items() if _holds_data(parent)}
    for d in differences:
        d.cause = d.cause or _cause_of(d, url, id(d.place.parent) in beside_data)


def _cause_of(difference: Difference, url: str, is_beside_data: bool) -> Hashable:
    """The kind, the field, whose field it is, and what befell it."""
    kind, place = difference.kind, difference.place
    *above, name = names_in(difference.path) or ("",)
    subject = _subject(url)
    owner = next((_entity(step) for step in reversed(above) if not is_envelope(step)), "")
    # `$.users[*].email` of /users is `$.email` of /users/1.
    owner = "" if owner == subject else owner
    siblings = place.parent if isinstance(place.parent, dict) else {}
    is_record = bool(place.scope.collection) or "id" in siblings or not name
    # Many kinds of record have a `name`, so where nothing else tells them apart, the address does.
    whose = owner or (subject if is_record and not is_trace(name) else "")
    before, after = _text(difference.before), _text(difference.after)
    if kind is Kind.ADDED:
        return kind.value, owner, name
    if kind in (Kind.MEMBERS, Kind.ORDER):
        change = difference.change
        lost, gained = (sorted(map(_member, side)) for side in (change.lost, change.gained))
        return kind.value, owner or subject, name, change.note, *lost, None, *gained
    if (pattern := _pattern(difference)) is None:
        is_chance = is_commonplace(before) and is_commonplace(after)
        return kind.value, whose if is_chance else owner, name, before, after
    is_lost = difference.after is ABSENT or difference.after is None
    is_placed = not is_lost or whose or _varies(difference) or is_beside_data
    return kind.value, whose, name, pattern, None if is_placed else before


def _member(member: Member) -> str:
    whole = dump(member.value)
    return whole if member.name == brief(whole) else member.name


def _pattern(difference: Difference) -> str | None:
    """What befell the field whatever its value was. None where the values are the change."""
    kind, before, after = difference.kind, difference.before, difference.after
    if kind is Kind.REMOVED or after is ABSENT:
        return "gone"
    if before is ABSENT:
        return None
    types = f"{type_label(before)} to {type_label(after)}"
    if kind is Kind.TYPE and (after is None or _is_same(before, after) or _varies(difference)):
        return types
    if kind is not Kind.TYPE and _varies(difference):
        # Its value is new in each run, and so cannot be part of an id.
        words = sorted(steady_words(after)) if kind is Kind.VALUE and isinstance(after, str) else []
        return " ".join([types, difference.change.note, *words])
    if kind is Kind.PRECISION and isinstance(after, Number) and _is_same(before, after):
        return f"{after.scale} places"
    if kind is Kind.FORMAT and isinstance(after, str) and _is_same(before, after):
        return f"{format_of(as_text(before))} to {format_of(after)}"
    return None


def _is_same(before: Json, after: Json) -> bool:
    """One value in two spellings, or the same values in another container."""
    if isinstance(before, dict | list) or isinstance(after, dict | list):
        return _scalars(before) == _scalars(after)
    was, now = as_text(before), as_text(after)
    if was == now or not set(readings(was)).isdisjoint(readings(now)):
        return True
    old, new = Number(was).amount, Number(now).amount
    return old.is_finite() and new.is_finite() and old == new


def _scalars(value: Json) -> list[Json]:
    is_scalar = not isinstance(value, dict | list)
    return [value] if is_scalar else [leaf for child in children(value) for leaf in _scalars(child)]


def _varies(difference: Difference) -> bool:
    place, before = difference.place, difference.before
    scope = place.scope
    is_noisy = before is not ABSENT and place.node.is_noisy(before, scope.label, scope.owners)
    return difference.is_example or is_noisy


def _holds_data(parent: Json) -> bool:
    fields = parent.items() if isinstance(parent, dict) else ()
    return any(isinstance(value, (dict, list)) and is_envelope(name) for name, value in fields)


def _text(value: Json | Absent) -> str:
    return "" if value is ABSENT else dump(value)


@lru_cache(maxsize=8192)
def _entity(name: str) -> str:
    letters = re.sub(r"\d+", "", name)
    return entity_of(letters) or letters


@lru_cache(maxsize=1024)
def _subject(url: str) -> str:
    """What an address is about: "order" for /api/orders/7."""
    segments = [unquote(s).partition(".")[0] for s in urlsplit(url).path.split("/")]
    return next((_entity(s) for s in reversed(segments) if s and not is_entry_key(s)), "")
