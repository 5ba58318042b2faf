"""An object or a list member beside its old self, and what shows that it was made anew."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from dejaqa.compare.names import entity_of, is_entry_key, is_envelope, is_reference, is_tag, words
from dejaqa.compare.noise.looks import holds_random_id
from dejaqa.compare.reasons import Reason
from dejaqa.compare.values import Absent, Json, Number, as_text


def _last_noun(url: str) -> str:
    parts = reversed(urlsplit(url).path.split("/")[1:])
    return next((p for p in parts if p not in ("", "{id}") and not is_entry_key(unquote(p))), "")


@dataclass(slots=True, eq=False)
class Record:
    parent: Record | None
    # The name of the field that holds it. For the body itself, the last word of its address.
    name: str
    old: Json | Absent = None
    new: Json = None
    is_member: bool = False
    # A member that only its ids tell from another, so that its old self is a guess.
    has_twin: bool = False
    # Its own id, or the time of its creation, is new.
    is_created: bool = False
    is_renumbered: bool = False
    # Its own id is new in every sample, as in the answer to a POST.
    is_fresh: bool = False
    # A weaker sign, in it or in a part of it that has no id of its own.
    sign: Reason | None = None
    sign_below: Reason | None = None
    # Of the body itself.
    address: str = ""
    _has_id: bool | None = None
    _held: list[Json] | None = None

    @classmethod
    def of(cls, url: str) -> Record:
        """A whole body."""
        return cls(None, _last_noun(url), address=url)

    def upwards(self) -> Iterator[Record]:
        record: Record | None = self
        while record:
            yield record
            record = record.parent

    @property
    def entity(self) -> str:
        names = (record.name for record in self.upwards() if not is_envelope(record.name))
        return entity_of(next(names, ""))

    def is_own_id(self, name: str) -> bool:
        is_one = is_reference(name) and not words(name)[-1].endswith("s")
        return is_one and entity_of(name) in ("", self.entity) and not self.is_link

    @property
    def is_link(self) -> bool:
        """{"type": "people", "id": 9} inside a record says no more than a person_id does."""
        is_small = isinstance(self.new, dict) and len(self.new) <= 2
        is_bare = is_small and all(is_tag(name) or is_reference(name) for name in self._fields)
        return is_bare and self.parent is not None and self.parent.owner.has_id

    @property
    def tag(self) -> str:
        """The kind of record that it says it is."""
        said = (value for name, value in self._fields.items() if is_tag(name))
        return next((entity_of(value) for value in said if isinstance(value, str)), "")

    @property
    def _fields(self) -> dict[str, Json]:
        return self.new if isinstance(self.new, dict) else {}

    @property
    def has_id(self) -> bool:
        if self._has_id is None:
            self._has_id = isinstance(self.old, dict) and any(map(self.is_own_id, self.old))
        return self._has_id

    @property
    def held_ids(self) -> list[Json]:
        if self._held is None:
            old, new = (v if isinstance(v, dict) else {} for v in (self.old, self.new))
            self._held = [
                value
                for name, value in old.items()
                if isinstance(value, str | Number | dict) and new.get(name) == value
                if self.is_own_id(name)
            ]
        return self._held

    def is_asked_without(self, old_id: str) -> bool:
        """Whether something else than this id has led to it, as to /me or to an order's buyer."""
        address = next(r for r in self.upwards() if not r.parent).address.partition("//")[2]
        return not self.is_member and old_id not in re.split("[/?&=]", address)

    @property
    def is_kept(self) -> bool:
        """A counted id comes out the same when data is seeded anew. A random one does not."""
        return any(holds_random_id(as_text(value)) for value in self.held_ids)

    @property
    def is_ambiguous(self) -> bool:
        return any(record.has_twin for record in self.upwards())

    @property
    def owner(self) -> Record:
        """The record of which this may be a mere part."""
        return next(r for r in self.upwards() if r.is_member or r.has_id or not r.parent)

    def mark(self, sign: Reason) -> None:
        self.sign = self.sign or sign
        for record in self.upwards():
            if record is not self and record.has_id:
                break
            record.sign_below = record.sign_below or sign

    def mark_created(self) -> None:
        self.owner.is_created = True
        self.owner.mark(Reason.RECREATED)

    @property
    def cause(self) -> Reason | None:
        """Why the ids in it may be new."""
        is_apart = False
        for record in self.upwards():
            if record.is_created:
                return Reason.RECREATED
            if record.is_kept:
                return None
            # What happened beside a record says nothing of it, unless its id has changed too.
            is_apart = is_apart or bool(record.held_ids) or record.is_fresh
            if sign := record.sign or (None if is_apart else record.sign_below):
                return sign
        return None
