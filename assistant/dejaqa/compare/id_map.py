"""The old -> new mapping of re-created ids, for one response or for a whole run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from dejaqa.compare.names import UUID, entity_of
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import Reason
from dejaqa.findings import Kind, Result

_RUN = lazy(r"[0-9A-Za-z]+")
_ID = lazy(f"{UUID}|{_RUN.pattern}")
_PARTS = lazy("[/?&=]")
_PLAIN = lazy(r"\d{1,8}|[A-Z]?[a-z]+|[A-Z]+")
_BY_EVIDENCE = (Reason.RECREATED, Reason.RESTART, Reason.CLOCK, Reason.LEARNED)


class Decided(NamedTuple):
    """The paths on which a stored run ruled. The rest of that run is no longer at hand."""

    muted: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()

    @classmethod
    def of(cls, result: Result) -> Decided:
        failed = {f.path or "" for f in result.findings if f.kind in (Kind.VALUE, Kind.MEMBERS)}
        muted = {muted.path for muted in result.muted if muted.reason in _BY_EVIDENCE}
        return cls(frozenset(muted - {f.path for f in result.findings}), frozenset(failed))


def offset_between(old: str, new: str) -> int:
    return int(new[-18:]) - int(old[-18:])


@dataclass
class IdMap:
    # What became of a record's own id, which settles what every reference to it must become.
    own: dict[str, Counter[str]] = field(default_factory=dict)
    # What became of the ids that are only referred to.
    votes: dict[str, Counter[str]] = field(default_factory=dict)
    # Ids that are gone, where several new ones could be the same record's.
    gone: set[str] = field(default_factory=set)
    # Counted ids, which every table repeats: by old number, then by the kind of record.
    serials: dict[str, dict[str, str]] = field(default_factory=dict)
    # How far the times of creation moved, in seconds.
    shifts: set[int] = field(default_factory=set)
    # Ids that were replaced in one place, and are still shown in another.
    shown: set[str] = field(default_factory=set)
    # By how much each kind of record's counted ids moved.
    offsets: dict[str, set[int]] = field(default_factory=dict)
    is_recreated: bool = False
    # Of ids that changed between recordings: whether one has changed again, and for those that
    # have not, whether they are counted.
    is_reseeded: bool = False
    kept: set[bool] = field(default_factory=set)
    # The links that changed between recordings, and have changed again.
    links: set[str] = field(default_factory=set)
    # The fields that hold a code of digits which is new in every sample.
    drawn: set[str] = field(default_factory=set)
    # The kinds of record that the run's addresses name.
    entities: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def add(self, other: IdMap) -> None:
        for old, news in other.own.items():
            self.own.setdefault(old, Counter()).update(news)
        for old, votes in other.votes.items():
            self.votes.setdefault(old, Counter()).update(votes)
        for old, by_entity in other.serials.items():
            self.serials.setdefault(old, {}).update(by_entity)
        for entity, offsets in other.offsets.items():
            self.offsets.setdefault(entity, set()).update(offsets)
        self.gone |= other.gone
        self.drawn |= other.drawn
        self.kept |= other.kept
        self.is_reseeded |= other.is_reseeded
        self.shifts |= other.shifts
        self.is_recreated |= other.is_recreated

    def add_addresses(self, old: str, new: str) -> None:
        """A capture has filled them in, so /tasks/7 and then /tasks/12 are one task."""
        if old == new:
            return
        olds, news = (
            _PARTS.split(urlsplit(url)._replace(netloc="").geturl()) for url in (old, new)
        )
        for noun, was, now in zip(olds, olds[1:], news[1:], strict=False):
            if was != now and was.isdecimal() and now.isdecimal() and len(olds) == len(news):
                self.serials.setdefault(was, {})[entity_of(noun)] = now
                self.offsets.setdefault(entity_of(noun), set()).add(offset_between(was, now))

    def name_entities(self, urls: Iterable[str]) -> None:
        parts = {part for url in urls for part in urlsplit(url).path.split("/")}
        self.entities = set(map(entity_of, parts)) - {""}

    def due(self, old: str) -> set[str] | None:
        """What it must have become: nothing where references disagree, None where unknown."""
        votes = self.own.get(old) or (None if old in self.gone else self.votes.get(old))
        if not votes:
            return None
        (first, most), *others = votes.most_common(2)
        return set() if others and others[0][1] == most else {first}

    def is_contested(self, old: str, part: IdMap) -> bool:
        """Whether a response that replaced it, and that showed only `part`, may be wrong."""
        if old in part.links:
            return True
        if old in self.serials:
            return self.serials[old] != part.serials.get(old)
        images = {*self.own.get(old, ()), *self.votes.get(old, ())}
        return old in self.shown or len(images) > 1 or (bool(images) and part.due(old) is None)

    def translate(self, text: str) -> str:
        def image(old: str) -> str:
            return min(self.due(old) or [old])

        return image(text) if self.due(text) else _ID.sub(lambda found: image(found[0]), text)

    def has_new(self, text: str, is_id: bool = False) -> bool:
        """Whether it holds what an old id has become. A small number counts only as an id."""
        words = {text, *_ID.findall(text)}
        if is_id and any(text in images.values() for images in self.serials.values()):
            return True
        return any(words & news.keys() for news in (*self.own.values(), *self.votes.values()))

    def look_for(self, olds: Iterable[str], texts: Iterable[str]) -> None:
        """Note which of these ids the texts still hold."""
        # A small number or a word turns up anywhere.
        runs = {old: set(_RUN.findall(old)) for old in olds if not _PLAIN.fullmatch(old)}
        missing = set().union(*runs.values())
        for text in texts if missing else ():
            missing.difference_update(_RUN.findall(text))
        self.shown.update(old for old, own in runs.items() if own.isdisjoint(missing))
