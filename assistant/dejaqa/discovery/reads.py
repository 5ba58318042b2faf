"""Reading: lists, their rows, and what is refused."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

from dejaqa.discovery.addresses import Listing, Scope, readable, whole
from dejaqa.discovery.harm import is_search
from dejaqa.discovery.lists import Variations
from dejaqa.discovery.operations import Api, Operation
from dejaqa.discovery.session import Reply, Session
from dejaqa.discovery.values import NO_UUID, Values
from dejaqa.importers.documents import Table, text
from dejaqa.importers.linking import rows_in
from dejaqa.importers.openapi_schemas import stated_example
from dejaqa.suite.auth import NO_AUTH

_ORIGINS = ("https://dejaqa.example", "http://localhost:3000", "http://localhost:5173")
_ALLOWED = "access-control-allow-origin"
_PATHS_TRIED = 8


class Reader:
    def __init__(self, session: Session, api: Api, logins: list[str]) -> None:
        self._session, self._api, self.logins = session, api, logins
        self.existing = Scope(False, {(): api.prefix})
        self.own = Scope(True, {(): api.prefix})
        self.variations = Variations(session, api)
        self.reached: dict[Operation, list[Table]] = {}
        # Why each operation that was tried did not succeed.
        self.reasons: dict[Operation, str] = {}
        self._refused: set[Operation] = set()
        self._with_origin: set[str] = set()

    def entry(self, op: Operation, home_path: str) -> Table:
        entry: Table = {} if op.method == "GET" else {"method": op.method}
        entry["path"] = whole(op, home_path) or "/"
        values = Values(self._api, lambda *_: None)
        for where, key in (("query", "query"), ("header", "headers")):
            for name, parameter in op.inputs(where).items():
                is_given = name.lower() in map(str.lower, self._session.settings.get("headers", {}))
                if parameter.get("required") and not is_given and name.lower() != "authorization":
                    schema = parameter["schema"]
                    stated = stated_example(schema | parameter, self._api.refs)
                    value = values.of(name, schema) if stated is None else stated
                    value = "{{$uuid}}" if "idempotency" in name.lower() else value
                    is_list = key == "query" and isinstance(value, list)
                    entry.setdefault(key, {})[name] = (
                        [*map(text, value)] if is_list else text(value)
                    )
        if op.encoding == "json" and op.media_type not in ("application/json", "*/*"):
            entry.setdefault("headers", {})["Content-Type"] = op.media_type
        return entry

    def send(self, op: Operation, entry: Table) -> Reply:
        reply = self._session.call(entry, op)
        if not reply.ok:
            self.reasons[op] = f"it answered {reply.said}" if reply.status else reply.said
        return reply

    def keep(self, op: Operation, name: str, entry: Table, reply: Reply) -> Table:
        """The first success of an operation is also repeated as the others."""
        if reply.ok and op not in self.reached and self._session.others:
            entry["also_as"] = list(self._session.others)
        if reply.ok:
            self.reached.setdefault(op, []).append(entry)
        entry["tags"] = [op.resource]
        return self._session.keep(name, entry, reply)

    def read(self, op: Operation, scope: Scope, is_last_chance: bool) -> Listing | None:
        """Of several records, it prefers one that has something to show."""
        session, best = self._session, None
        paths = readable(op, op.home, scope, session.links, "".join(self.logins[:1]))
        for path in islice(paths, _PATHS_TRIED):
            session.checkpoint()
            entry = self.entry(op, path)
            if op.method == "POST":
                entry["safe"] = True
                if op.encoding:
                    entry[op.encoding] = Values(self._api, lambda *_: None).body(op.body, False)
            if (reply := self.send(op, entry)).ok:
                scope.paths.setdefault(op.home, path)
                is_empty = (rows_in(reply.body) or ("", [1]))[1] == []
                best = best if best and is_empty else (entry, reply)
                if not is_empty:
                    break
        if not best:
            return None
        entry, reply = best
        kind = "new " if scope.is_own else "existing " if op.home else ""
        self.keep(op, kind + op.title, entry, reply)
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
        return listing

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
            probe = {"path": missing.join(entry["path"].rsplit("{{" + slots[-1] + "}}", 1))}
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
            entry = self.entry(op, self._api.prefix)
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
        return "999999999"
    return "f" * len(text(value)) if re.fullmatch("[0-9a-f]{16,}", text(value)) else "no-such-one"
