"""Tests run on an empty database, but a suite runs again and again. So it makes new names."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import unquote

from dejaqa.compare.names import UUID, identity_rank, words
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.importers.draft import Draft
from dejaqa.importers.linking import RUN, Links
from dejaqa.importers.recording.exchanges import Answer, Exchange
from dejaqa.importers.recording.nouns import USER, is_random, kinds, noun_of_name
from dejaqa.importers.recording.places import Place, rewrite
from dejaqa.importers.recording.users import LOGIN_FIELD, is_sign_up, logins_of
from dejaqa.importers.slots import has_slot, slot
from dejaqa.suite.request import path_segments
from dejaqa.wording import singular

_NAMES = {"name", "slug", "sku", "key", "code", "handle", "alias", "identifier"}
_SEARCHES = {"q", "query", "search", "filter", "term", "keyword"}
_GENERATED = re.compile(r"(?<=.)(?=[a-f]*\d)[\da-f]{6,}")
_IN_FILTER = re.compile(r"(?<===')[^']+(?=')")
_IS_TAKEN = re.compile("exist|taken|unique|duplicate|already|in use")
_IDEMPOTENCY = re.compile("idempoten", re.IGNORECASE)


@dataclass
class _Name:
    """A value that the suite makes anew. `mark` is what sets it apart."""

    label: str
    noun: str
    is_login: bool
    mark: str
    # Where it has been given to a record, and with what status.
    homes: set[tuple[str, str, int]] = field(default_factory=set)


def telling_fields(exchange: Exchange, answer: Answer) -> set[str]:
    """Those that a refusal blames as taken, or that the record's slug is made from."""
    fields, said = exchange.fields.items(), (answer.text or "")[:2000].lower()
    if exchange.is_ok:
        slugs = {words(key.value) for key in exchange.keys if identity_rank(key.name) in (1, 4)}
        return {name for name, value in fields if words(value) in slugs - {()}}
    blamed = {name for name, value in fields if name.lower() in said or value.lower() in said}
    return blamed if blamed and _IS_TAKEN.search(said) else set()


class Renamer:
    def __init__(self, draft: Draft, links: Links, existing: set[int]) -> None:
        self._draft, self._links, self._existing = draft, links, existing
        # By the value in lower case.
        self._names: dict[str, _Name] = {}
        self._counts: Counter[str] = Counter()
        self._labels: set[tuple[str, str]] = set()
        # Each segment that answered before it was anyone's name, or that a PUT made.
        self._routes: set[tuple[str, str]] = set()
        self._put: set[tuple[str, str]] = set()
        # The values that the recording shows to be unique, and the users who were there.
        self._shown: set[str] = set()
        self._users: set[str] = set()

    def rename(self, exchanges: list[Exchange]) -> None:
        self._shown = _refused_twins(exchanges)
        for exchange in exchanges:
            self._shown.update(
                _IN_FILTER.findall(" ".join(map(str, exchange.call.captures.values())))
            )
            if exchange.is_ok:
                self._users.update([exchange.caller, exchange.user if exchange.is_login else ""])
        for exchange in exchanges:
            call = exchange.call
            if exchange.is_ok and exchange.changes and call.method != "DELETE":
                for label, value in self._new_names(exchange).items():
                    self._make(exchange, label, value)
            rewrite(call, exchange.noun, partial(self._change, exchange))
            for name, source in call.captures.items():
                if isinstance(source, str):
                    call.captures[name] = _IN_FILTER.sub(lambda m: self._new(m[0]) or m[0], source)

    def _new_names(self, exchange: Exchange) -> dict[str, str]:
        """By their field or header. The last segment of the address has no label."""
        found = {
            n: v for n, v in exchange.call.sent.get("headers", {}).items() if _IDEMPOTENCY.search(n)
        }
        if any(key.lower() in self._names for key in found.values()):
            return {}
        linked = {link.value for link in exchange.links}
        fields = {name: value for name, value in exchange.fields.items() if value not in linked}
        if not exchange.may_create:
            # A record that is renamed needs a name that is free.
            known = {
                n for n in fields for noun in kinds(exchange.noun) if (noun, n) in self._labels
            }
            return found | {n: fields[n] for n in known if fields[n].lower() not in self._names}
        home, _, last = exchange.path.rpartition("/")
        is_listed = home.endswith("s") or not path_segments(home)
        is_person = USER in kinds(noun_of_name(home)) and len(path_segments(home)) > 1
        if exchange.call.method == "PUT" and is_listed and not is_person and last not in linked:
            found[""] = unquote(last)
            self._put.add((home, unquote(last)))
        if is_sign_up(exchange):
            found |= logins_of(exchange)
        return found | {n: v for n, v in fields.items() if self._is_name(exchange, n, v)}

    def _is_name(self, maker: Exchange, label: str, value: str) -> bool:
        *about, last = words(label) or ("",)
        if value in self._users or is_secret_name(label):
            return False
        if label in maker.unique or value in self._shown:
            return True
        if not (maker.keys or maker.status == 201):
            return False
        if LOGIN_FIELD.fullmatch(label):
            # Under another record, as a team's member, it names a user who is there.
            is_top = len(path_segments(maker.path)) < 3
            return is_top and ("@" in value or USER in kinds(maker.noun))
        if about and noun_of_name(" ".join(about)) != maker.noun:
            return False
        if last == "title" or identity_rank(last) == 0:
            return bool(_GENERATED.search(value)) or last != "title"
        # A person's name need not be unique, and a short code is one of a list.
        is_person = last == "name" and any(map(LOGIN_FIELD.fullmatch, maker.fields))
        return last in _NAMES and not is_person and (len(value) > 3 or last != "code")

    def _make(self, maker: Exchange, label: str, value: str) -> None:
        """A name that is given twice in one place, as by two tests, becomes two."""
        is_small = value.isdigit() and len(value) < 6
        if is_small or not 0 < len(value) < 200 or "{{" in value or hash(value) in self._existing:
            return
        home, known = (maker.call.url, label, maker.status), self._names.get(value.lower())
        if not known or home in known.homes:
            is_login = bool(LOGIN_FIELD.fullmatch(label)) or is_sign_up(maker)
            known = _Name(label, maker.noun, is_login, self._mark(maker, label, value))
        known.homes.add(home)
        self._names[value.lower()] = known
        self._labels.update((noun, label) for noun in kinds(maker.noun))

    def _mark(self, maker: Exchange, label: str, value: str) -> str:
        if re.search(UUID, value):
            home = singular(maker.path.rpartition("/")[0].rpartition("/")[2])
            name = self._links.unused(f"new {label or home + ' id'}")
            self._draft.variables[name] = slot("$uuid")
            return slot(name)
        self._draft.variables[RUN] = slot("$random_int")
        stem = _marked(value, "").lower()
        self._counts[stem] += 1
        return slot(RUN) + (str(self._counts[stem]) if self._counts[stem] > 1 else "")

    def _new(self, value: str) -> str | None:
        name = self._names.get(value.lower())
        return _marked(value, name.mark) if name else None

    def _change(self, exchange: Exchange, place: Place, value: str) -> str | None:
        name = self._names.get(value.lower())
        if not name and place.kind == "segment" and exchange.status < 300:
            self._routes.add((place.before, value))
        if not name or has_slot(value) or is_secret_name(place.name):
            return None
        is_plain = "@" not in value and not is_random(value)
        return self._new(value) if not is_plain or self._is_meant(place, name, value) else None

    def _is_meant(self, place: Place, name: _Name, value: str) -> bool:
        """A project may be called "admin", and so may a role, a user and a route."""
        is_of_kind = not set(kinds(place.noun)).isdisjoint(kinds(name.noun))
        if place.kind == "segment":
            is_route = (place.before, value) in self._routes or not path_segments(place.before)
            return is_of_kind or not is_route or (place.before, value) in self._put
        if place.kind == "word":
            return False
        if LOGIN_FIELD.fullmatch(place.name):
            return name.is_login
        is_named = identity_rank(place.name) is not None or place.name in (name.label, *_SEARCHES)
        return is_named or (is_of_kind and noun_of_name(place.name) == place.noun)


def _marked(value: str, mark: str) -> str:
    """In the place of what a test drew at random, so that it grows no longer than it must."""
    own, at, domain = value.partition("@")
    if found := re.search(UUID, own) or _GENERATED.search(own):
        return own[: found.start()] + mark + own[found.end() :] + at + domain
    suffix = None if at else re.search(r"\.[a-z]{2,4}$", own)
    end = suffix.start() if suffix else len(own)
    return own[:end] + mark + value[end:]


def _refused_twins(exchanges: list[Exchange]) -> set[str]:
    """The values that were taken once, and then refused as duplicates."""
    made, taken = set[tuple[str, str, str]](), set[str]()
    for exchange in exchanges:
        own = {(exchange.path, name, value) for name, value in exchange.fields.items()}
        if exchange.may_create:
            made |= own
        elif exchange.status in (400, 409, 422):
            same = {name: value for _, name, value in own & made}
            is_clear = len(same) == 1 and exchange.status == 409
            taken.update(v for name, v in same.items() if is_clear or name in exchange.unique)
    return taken
