"""What a field or a parameter stands for: a record of discovery's own, a list's row, or a user."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from dejaqa.compare.names import identity_rank, is_link, is_reference, words
from dejaqa.discovery.addresses import Scope, is_person, linked_route
from dejaqa.discovery.harm import is_read
from dejaqa.discovery.operations import Operation, stem
from dejaqa.discovery.records import Records, Resource
from dejaqa.discovery.values import Refer
from dejaqa.importers.documents import Table, text
from dejaqa.importers.linking import WHOLE, Links, Source
from dejaqa.wording import singular

_KEYS = ("slug", "sku", "code", "key", "name", "number", "ref", "reference")
_IDS = ("id", "uuid", "pk")
_SELF = ("me", "user", "whoami", "profile", "current user")
_ROWS = 3


class References:
    """A guess goes by descriptions too. It is for when the plain reading has been refused."""

    def __init__(self, links: Links, records: Records, prefix: str, logins: list[str]) -> None:
        self._links, self._records, self.logins = links, records, logins
        self.existing, self.own = Scope(False, {(): prefix}), Scope(True, {(): prefix})
        # Sees to it that a resource has a record with that number.
        self.make: Callable[[Resource, int], None] = lambda *_: None

    def for_request(self, op: Operation, path: str, is_guess: bool = False, n: int = 0) -> Refer:
        """Two fields get two records, as a transfer needs. `n` passes over as many."""
        chosen: dict[str, str] = {}
        named = op.segments[: len(op.home)][::-1]
        in_path = dict(zip(named, path.split("/")[::-1], strict=False))

        def refer(name: str, schema: Table) -> str | None:
            if own := in_path.get(f"{{{name}}}"):
                return own
            found = list(islice(self.candidates(op, name, schema, path, is_guess, n), 2 * _ROWS))
            if found and name not in chosen:
                free = [one for one in found if one not in chosen.values()] or found
                chosen[name] = free[n % len(free)]
            return chosen.get(name)

        return refer

    def candidates(
        self, op: Operation, name: str, schema: Table, path: str, is_guess: bool, n: int = 0
    ) -> Iterator[str]:
        if link := op.links.get(name):
            for source in self._sources(op, path, lambda own: own is link.source, n):
                if route := linked_route(source, link.route):
                    yield self._links.slot(source, route)
        if is_person(name) and name in op.inputs("path"):
            yield from self.logins
        for noun in _nouns(op, name, schema, is_guess):
            for source in self._sources(op, path, lambda own: own.noun == noun, n):  # noqa: B023
                if route := key_for(source, name, schema):
                    yield self._links.slot(source, route)
        yield from self._people(name, schema, is_guess)
        # A field such as `sku` may be the key of what cannot be created.
        for listing in () if is_reference(name) or name == "name" else self.existing.lists:
            read = self._records.at("GET", (*listing.op.place, "{}"))
            is_fixed = read and not self._records.at("POST", listing.op.place)
            if read and is_fixed and name in read.inputs("path"):
                rows = listing.first(_ROWS)
                yield from (self._links.slot(row, (name,)) for row in rows if name in row.fields)

    def made(self, noun: str, path: str) -> list[Source]:
        """Discovery's own records of a kind. Those below the same parent come first."""
        return self._made(path, lambda own: own.noun == noun, 0)

    def _made(self, path: str, is_wanted: Callable[[Operation], bool], n: int) -> list[Source]:
        def found() -> list[Source]:
            own = [r for r in self._records.open if is_wanted(r.resource.creator)]
            own.sort(key=lambda r: -len(r.parent_path) * path.startswith(r.parent_path))
            return [record.source for record in own]

        for resource in (one for one in self._records.resources if is_wanted(one.creator)):
            if len(found()) <= n or self._is_above(resource, path):
                self.make(resource, n)
        return found()

    def _is_above(self, resource: Resource, path: str) -> bool:
        start = self.own.paths.get(resource.parent)
        return bool(resource.parent and start and path.startswith(start))

    def _sources(
        self, op: Operation, path: str, is_wanted: Callable[[Operation], bool], n: int
    ) -> Iterator[Source]:
        yield from self._made(path, is_wanted, n)
        # An action may change what it names, as a refund does an order.
        resources = self._records.resources
        is_action = not (is_read(op) or any(one.creator is op and one.homes for one in resources))
        if is_action and any(is_wanted(one.creator) for one in resources):
            return
        for scope in (self.own, self.existing):
            for listing in (one for one in scope.lists if is_wanted(one.op)):
                yield from listing.first(_ROWS)
            yield from (source for op, source in scope.seen.items() if is_wanted(op))

    def _people(self, name: str, schema: Table, is_guess: bool) -> Iterator[str]:
        """The second user is never made an owner, which would put the record out of reach."""
        last = "".join(stem(name).split()[-1:])
        if is_link(name) or schema["type"] == "integer" or schema.get("format") == "uuid":
            seen = self.existing.seen.items() if is_person(last) else ()
            for source in (source for op, source in seen if op.noun in _SELF and not op.home):
                if route := key_for(source, "id", schema):
                    yield self._links.slot(source, route)
        elif is_person(last) and (is_guess or identity_rank(name) is None):
            yield from self.logins[:1] if last == "owner" or not is_guess else self.logins[::-1]
        elif last == "email" and is_guess and name != last:
            yield from (login for login in self.logins[::-1] if "@" in login)


def _nouns(op: Operation, name: str, schema: Table, is_guess: bool) -> list[str]:
    """`billing customer` and then `customer` for `billing_customer_id`."""
    parts = stem(name).split()
    is_key = is_reference(name) or schema.get("format") == "uuid"
    if parts[1:] and parts[-1] in _KEYS:
        parts, is_key = stem(" ".join(parts[:-1])).split(), True
    found = [" ".join(parts[n:]) for n in range(len(parts) if is_key or is_guess else 1)]
    if is_guess and (identity_rank(name) not in (0, 1, 2) or name in op.inputs("path")):
        described = map(singular, words(text(schema.get("description"))[:200]))
        found += [word for word in described if word not in op.nouns]
    # A record's own key is no reference.
    is_own = op.encoding and not (is_reference(name) or name in op.inputs("path"))
    return [noun for noun in dict.fromkeys(found) if noun and not (is_own and noun == op.noun)]


def key_for(source: Source, name: str, schema: Table) -> tuple[str, ...] | None:
    """The field of a record that another's field would hold."""
    if schema.get("format") in ("uri", "url"):
        return ("url",) if "url" in source.fields else None
    is_number = schema["type"] == "integer"
    is_id = is_reference(name) or is_number or schema.get("format") == "uuid"
    said = [key for key in (*_KEYS, *_IDS) if key in words(text(schema.get("description")))]
    usual = (*_IDS, *_KEYS) if is_id else (*said, "username", *_KEYS[:5], *_IDS, "sha")
    is_text = schema["type"] == "string" and not is_id
    kinds = (int,) if is_number else (str,) if is_text else (str, int)
    keys = (name, *map(singular, words(name)[-1:]), *usual, WHOLE)
    return next(((key,) for key in keys if type(source.fields.get(key)) in kinds), None)
