"""Reading: lists, their rows, and what is refused."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from dejaqa.compare.names import is_reference, words
from dejaqa.discovery.addresses import (
    Listing,
    Scope,
    between,
    is_person,
    is_tree,
    readable,
    whole,
    with_values,
)
from dejaqa.discovery.harm import is_read, is_search
from dejaqa.discovery.lists import Variations
from dejaqa.discovery.operations import PARAMETER, Api, Operation
from dejaqa.discovery.references import References, key_for
from dejaqa.discovery.session import Reply, Session, sent_part
from dejaqa.discovery.values import NO_NUMBER, NO_UUID, Fullness, Values
from dejaqa.importers.documents import Table, text
from dejaqa.importers.formats.openapi.schemas import stated_example
from dejaqa.importers.linking import WHOLE, Source, is_key, record_in, rows_in
from dejaqa.importers.slots import slot
from dejaqa.suite.auth import NO_AUTH

_ORIGINS = ("https://dejaqa.example", "http://localhost:3000", "http://localhost:5173")
_ALLOWED = "access-control-allow-origin"
_ISSUED = {"token", "nonce", "challenge", "otp", "captcha", "secret"}
_ATTEMPTS = 8
_GUESSES = 3


class Reader:
    def __init__(self, session: Session, api: Api, references: References) -> None:
        self._session, self._api, self.references = session, api, references
        self.existing, self.own = references.existing, references.own
        self.variations = Variations(session, api)
        self.reached: dict[Operation, list[Table]] = {}
        # The lists that had no row to show.
        self.empty: set[Operation] = set()
        # Why each operation that was tried did not succeed.
        self.reasons: dict[Operation, str] = {}
        self._refused: set[Operation] = set()
        self._with_origin: set[str] = set()
        # The query with which a read succeeded, where the required parameters were not enough.
        self._queries: dict[Operation, Table] = {}

    def entry(self, op: Operation, home_path: str, is_guess: bool = False) -> Table:
        """A guess also has the optional parameters that name a record."""
        entry: Table = {} if op.method == "GET" else {"method": op.method}
        entry["path"] = whole(op, home_path) or "/"
        values = Values(self._api, self.references.for_request(op, home_path))
        # An action's second value is the likelier to change its record.
        n, guess = int(not is_read(op)), self.references.for_request(op, home_path, is_guess=True)
        given = self._session.given_headers()
        for where, key in (("query", "query"), ("header", "headers")):
            for name, parameter in op.inputs(where).items():
                if parameter.get("required") and (where == "query" or name.lower() not in given):
                    value = values.linked(name, parameter["schema"])
                    value = value or self._value(name, parameter, Values(self._api, guess, n=n))
                elif where == "query" and is_guess and not is_person(name):
                    value = values.linked(name, parameter["schema"])
                else:
                    continue
                if value is not None:
                    is_list = key == "query" and isinstance(value, list)
                    shown = [*map(text, value)] if is_list else text(value)
                    entry.setdefault(key, {})[name] = shown
        if op in self._queries:
            entry["query"] = self._queries[op]
        if op.encoding == "json" and op.media_type not in ("application/json", "*/*"):
            entry.setdefault("headers", {})["Content-Type"] = op.media_type
        return entry

    def _value(self, name: str, parameter: Table, values: Values) -> Any:
        if name.lower() == "if-match" or "idempotency" in name.lower():
            return "*" if name.lower() == "if-match" else "{{$uuid}}"
        schema = parameter["schema"]
        stated = None if "enum" in schema else stated_example(schema | parameter, self._api.refs)
        known = (is_reference(name) and values.linked(name, schema)) or stated
        return values.of(name, schema) if known is None else known

    def send(self, op: Operation, entry: Table) -> Reply:
        reply = self._session.call(entry, op)
        if not reply.ok:
            self.reasons[op] = f"it answered {reply.said}" if reply.status else reply.said
        return reply

    def keep(
        self, op: Operation, name: str, entry: Table, reply: Reply, scope: Scope | None = None
    ) -> Table:
        """The first success of an operation is also repeated as the others."""
        if self._session.is_aside:
            return entry
        if reply.ok and op not in self.reached and self._session.others:
            entry["also_as"] = list(self._session.others)
        if reply.ok:
            self.reached.setdefault(op, []).append(entry)
        if reply.ok and op.method == "GET" and not (op.tail and rows_in(reply.body)):
            (scope or self.own).seen[op] = Source(name, entry, *record_in(reply.body, op.noun))
        if op.method == "GET" and _ISSUED.intersection(words("".join(op.tail[-1:]))[-1:]):
            # It may hold still for a minute, and so seem to be data.
            entry["compare"] = "shape"
        entry["tags"] = [op.resource]
        return self._session.keep(name, entry, reply)

    def read_root(self, op: Operation) -> None:
        """What one tree lists names the records of all of them."""
        start = self.existing.paths[()] + between(op, (), op.place[:-1])
        entry = self._reading(op, f"{start}/")
        reply = self._session.call(entry, op)
        if reply.ok and (root := Listing.of(op, entry, reply.body, False)) and root.rows:
            self.keep(op, f"{op.title} at the root", entry, reply, self.existing)
            self.existing.root = self.existing.root or root

    def read(self, op: Operation, scope: Scope, is_last_chance: bool) -> None:
        """Of several records, it prefers one that has something to show."""
        best = self._best(op, self._attempts(op, scope))
        if not best:
            reason = self.reasons.get(op)
            best = self._best(op, self._guesses(op, scope))
            self.reasons |= {op: reason} if reason else {}
        if not best or (best[3] and op in self.empty and not op.home):
            return
        path, entry, reply, is_empty = best
        scope.paths.setdefault(op.home, path)
        self.empty |= {op} if is_empty else set()
        if scope.is_own and op not in self.reached and "query" in entry:
            self._queries[op] = entry["query"]
        kind = "new " if scope.is_own else "existing " if op.home else ""
        self.keep(op, kind + op.title, entry, reply, scope)
        if not (op.home or scope.is_own) and op.method == "GET":
            self._from_another_origin(op, entry)
        self.as_unknown(op, entry)
        listing = Listing.of(op, entry, reply.body, scope.is_own)
        if listing and (op.tail or is_search(op)):
            scope.lists.append(listing)
            if listing.rows[2:] or is_last_chance:
                self.variations.vary(listing, is_last_chance)
            if op not in self._refused:
                self._refused.add(op)
                self.variations.refuse(listing)

    def _best(
        self, op: Operation, attempts: Iterator[tuple[str, Table]]
    ) -> tuple[str, Table, Reply, bool] | None:
        best = None
        for path, entry in islice(attempts, _ATTEMPTS):
            self._session.checkpoint()
            if (reply := self.send(op, entry)).ok:
                is_empty = (rows_in(reply.body) or ("", [1]))[1] == []
                if not is_empty:
                    return path, entry, reply, False
                best = best or (path, entry, reply, True)
        return best

    def _attempts(self, op: Operation, scope: Scope) -> Iterator[tuple[str, Table]]:
        paths = readable(op, op.home, scope, self._session.links)
        return ((path, self._reading(op, path)) for path in paths)

    def _guesses(self, op: Operation, scope: Scope) -> Iterator[tuple[str, Table]]:
        for path, plain in islice(self._attempts(op, scope), 1):
            if (entry := self._reading(op, path, is_guess=True)) != plain:
                yield path, entry
        if op not in self.reached:
            yield from ((path, self._reading(op, path)) for path in self._guessed_paths(op, scope))

    def _reading(self, op: Operation, path: str, is_guess: bool = False) -> Table:
        entry = self.entry(op, path, is_guess)
        if op.method == "POST":
            entry["safe"] = True
            if op.encoding:
                values = Values(self._api, self.references.for_request(op, path, is_guess))
                entry[op.encoding] = values.body(op.body, Fullness.BARE)
        return entry

    def _guessed_paths(self, op: Operation, scope: Scope) -> Iterator[str]:
        """Below the last record that is known, with whatever its parameters may stand for."""
        above = max((home for home in [(), *op.homes[:-1]] if home in scope.paths), key=len)
        piece, start = between(op, above, op.home), scope.paths[above]
        names = PARAMETER.findall(piece)
        choices = [list(islice(self._keys(op, name, start, scope), _GUESSES)) for name in names]
        for values in islice(product(*choices) if names else (), _GUESSES + 1):
            yield start + with_values(piece, dict(zip(names, values, strict=True)))

    def _keys(self, op: Operation, name: str, start: str, scope: Scope) -> Iterator[str]:
        schema = op.inputs("path")[name]["schema"]
        yield from self.references.candidates(op, name, schema, start, is_guess=False)
        # Any list beside it whose rows have a field of that name, as `path` is to `filepath`.
        for listing in (one for one in scope.lists if one.rows and one.op.home in op.homes):
            row = listing.row(0)
            for key in (k for k, v in row.fields.items() if is_key(v) and name.endswith(k)):
                if key not in ("id", "name", WHOLE):
                    yield self._session.links.slot(row, (key,))
        if (stated := stated_example(schema, self._api.refs)) is not None:
            yield text(stated)
        if is_tree(op):
            for row in scope.root.first(_GUESSES) if scope.root else ():
                if route := key_for(row, name, schema):
                    yield self._session.links.slot(row, route)
            yield ""
        yield from self.references.candidates(op, name, schema, start, is_guess=True)

    def again(self, op: Operation | None, home_path: str, name: str) -> Reply | None:
        """What a write left, be that a 404."""
        if op is None:
            return None
        entry = self.entry(op, home_path)
        reply = self._session.call(entry, op)
        if reply.ok or reply.is_refusal:
            self.keep(op, name, entry, reply)
        return reply

    def as_unknown(self, op: Operation, entry: Table) -> None:
        if op.tail or not op.home or op in self._refused:
            return
        self._refused.add(op)
        slots = re.findall(r"\{\{(\w+)\}\}", entry["path"])
        if slots:
            missing = _missing(self._session.links.known.get(slots[-1]))
            path = missing.join(entry["path"].rsplit(slot(slots[-1]), 1))
            probe = sent_part(entry) | {"path": path}
            if (reply := self._session.call(probe, op)).is_refusal:
                self.keep(op, f"unknown {op.title}", probe, reply)

    def _from_another_origin(self, op: Operation, read: Table) -> None:
        """Once for each resource that allows one, and else once, to see if it ever starts to."""
        session, name = self._session, f"{op.resource} from another origin"
        if op.resource in self._with_origin:
            return
        is_first = not self._with_origin
        self._with_origin.add(op.resource)
        tried = []
        for origin in _ORIGINS:
            entry = sent_part(read)
            entry["headers"] = entry.get("headers", {}) | {"Origin": origin}
            tried.append((entry, session.call(entry, op)))
            if _ALLOWED in tried[-1][1].headers:
                session.keep(name, *tried[-1])
                if is_first:
                    self._preflight(read["path"], origin)
                break
        else:
            if is_first and tried[0][1].ok:
                session.keep(name, *tried[0])

    def _preflight(self, path: str, origin: str) -> None:
        headers = {"Origin": origin, "Access-Control-Request-Method": "GET"}
        entry = {"method": "OPTIONS", "path": path, "auth": NO_AUTH, "headers": headers}
        if (reply := self._session.call(entry)).ok:
            self._session.keep("preflight", entry, reply)


def _missing(value: Any) -> str:
    if re.fullmatch(r"[0-9a-fA-F-]{36}", text(value)):
        return NO_UUID
    if text(value).isdigit():
        return str(NO_NUMBER)
    return "f" * len(text(value)) if re.fullmatch("[0-9a-f]{16,}", text(value)) else "no-such-one"
