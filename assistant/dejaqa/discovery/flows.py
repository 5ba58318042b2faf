"""The life of each kind of record: create, read, change, list, act on, delete."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice, product
from typing import Any

from dejaqa.compare.names import is_reference
from dejaqa.compare.values import dump
from dejaqa.discovery.addresses import between, is_person, parent_of, readable, with_values
from dejaqa.discovery.harm import is_logout, is_search
from dejaqa.discovery.jobs import await_job
from dejaqa.discovery.mending import mended
from dejaqa.discovery.operations import PARAMETER, Api, Operation, Place, noun_of, singular, stem
from dejaqa.discovery.reads import Reader
from dejaqa.discovery.records import (
    Locator,
    Record,
    homes_made_by,
    is_creator,
    is_name,
    reference_to,
)
from dejaqa.discovery.session import Reply, Session
from dejaqa.discovery.values import MARK, Values, broken_bodies, unique
from dejaqa.importers.documents import Table, members, table, text
from dejaqa.importers.slots import slots_in

_MOST_CALLS = 7
_MOST_REFUSALS = 30
_FINAL = {"cancel", "archive", "close", "void", "reject", "refund", "disable", "lock", "transfer"}
_GONE = (404, 410)


class Flows:
    def __init__(
        self, session: Session, api: Api, reader: Reader, allowed: list[Operation]
    ) -> None:
        self._session, self._api, self._reader, self._allowed = session, api, reader, allowed
        self._locator = Locator(session, api, reader)
        self._creators = {op: homes_made_by(api, op) for op in allowed if is_creator(api, op)}
        self._begun: set[Operation] = set()
        self._made: list[Record] = []
        self._open: list[Record] = []
        # The record that stands for each place.
        self._owned: dict[Place, Record] = {}

    def build(self) -> None:
        for op in sorted(self._creators, key=lambda op: op.resource):
            self._flow(op)
        for op in (op for op in self._allowed if op.method == "GET" or is_search(op)):
            if op.home and (op not in self._reader.reached or op.homes[0] in self._owned):
                self._read_once(op)
            elif is_search(op) and self._reader.variations.unshown(op):
                self._reader.read(op, self._reader.own, is_last_chance=True)
        while self._open:
            self._finish(self._open[-1])

    def leftovers(self) -> list[Record]:
        gone = [path for r in self._made if r.is_gone for path in r.paths.values()]
        return [
            record
            for record in self._made
            if not record.is_gone
            if record.creator.home in record.paths or not record.parent_path.startswith((*gone,))
        ]

    def clean_up(self) -> None:
        """After a failure or Ctrl-C, too."""
        for record in reversed(self.leftovers()):
            if found := self._deletion(record):
                record.is_gone = self._session.call(found[1]).ok

    def _at(self, method: str, place: Place) -> Operation | None:
        op = self._api.at(method, place)
        return op if op in self._allowed else None

    def _read_once(self, op: Operation) -> None:
        if op not in self._begun:
            self._begun.add(op)
            self._reader.read(op, self._reader.own, is_last_chance=True)

    def _owner(self, home: Place) -> Record | None:
        for op, homes in self._creators.items():
            if home in homes and home not in self._owned:
                self._flow(op)
        record = self._owned.get(home)
        return record if record and not record.is_gone else None

    def _refer(self, name: str, schema: Table) -> str | None:
        """A record of its own where it can make one, and else one from a list."""
        parts, links = stem(name).split(), self._session.links
        is_id = is_reference(name) or schema.get("format") == "uuid"
        for noun in (" ".join(parts[n:]) for n in range(len(parts) if is_id else 1)):
            for op in (op for op in self._creators if op.noun == noun):
                if not any(record.creator.noun == noun for record in self._open):
                    self._flow(op)
            sources = [r.source for r in self._open if r.creator.noun == noun]
            lists = (one for one in self._reader.existing.lists if one.op.noun == noun and one.rows)
            for source in [*sources, *(one.row(0) for one in lists)]:
                if route := reference_to(source, name, schema):
                    return links.slot(source, route)
        # A field such as `sku` may be the key in the address of what cannot be created.
        for listing in () if is_id or name == "name" else self._reader.existing.lists:
            read = self._at("GET", (*listing.op.place, "{}"))
            is_key = read and name in read.inputs("path") and not self._at("POST", listing.op.place)
            if is_key and listing.rows and name in listing.row(0).fields:
                return links.slot(listing.row(0), (name,))
        return None

    def _write(
        self, op: Operation, path: str, bodies: Callable[[Values], list[Any]], n: int = 0
    ) -> tuple[Table, Reply]:
        """Tries each body in turn, and mends it for as long as the answers say how."""
        values = Values(self._api, self._refer, op.noun, n)
        waiting, tried = bodies(values) if op.encoding else [None], list[Any]()
        while True:
            self._session.checkpoint()
            entry, body = self._reader.entry(op, path), waiting.pop(0)
            tried.append(body)
            if op.encoding:
                entry[op.encoding] = _encoded(self._api, op, body)
            reply = self._reader.send(op, entry)
            if reply.status in (400, 409, 422) and op.encoding:
                said = reply.said if reply.body is None else reply.body
                waiting.insert(0, mended(self._api, values, op.body, body, said))
            waiting = [other for other in waiting if other not in tried]
            # Without an answer, nobody knows whether it was made.
            if reply.ok or not reply.status or not waiting or len(tried) == _MOST_CALLS:
                return entry, reply
            if len(tried) == _MOST_CALLS - 1:
                del waiting[:-1]

    def _create(self, op: Operation, parent: str, name: str, n: int) -> Record | None:
        def bodies(values: Values) -> list[Any]:
            found = [values.body(op.body, is_full) for is_full in (n != 1, n == 1)]
            return found if can_delete or op.home in self._owned else unique(found)

        can_delete = any(self._at("DELETE", home) for home in self._creators[op])
        entry, reply = self._write(op, parent, bodies, n)
        if not reply.ok:
            return None
        self._reader.keep(op, f"create {name}", entry, reply)
        if not op.home:
            # Another user may create one of their own, which nothing would delete.
            entry.pop("also_as", None)
        record = self._locator.record(op, name, entry, reply, parent)
        self._made.append(record)
        self._open.append(record)
        if reply.status == 202:
            await_job(self._session, self._api, self._reader, op, entry, reply)
        return record

    def _parent(self, op: Operation) -> str | None:
        """Under a record that was there before, it makes only what it can delete again."""
        if not op.home:
            return self._api.prefix
        if owner := self._owner(op.home):
            return owner.paths[op.home]
        if any(self._at("DELETE", home) for home in self._creators[op]):
            paths = readable(op, op.home, self._reader.existing, self._session.links, "")
            return next((path for path in paths if "{{" in path), None)
        return None

    def _flow(self, op: Operation) -> None:
        if op in self._begun:
            return
        self._begun.add(op)
        parent, name = self._parent(op), singular(op.title)
        self._session.progress(str(op))
        if parent is None or not (record := self._create(op, parent, name, 0)):
            return
        for home, path in record.paths.items():
            if self._owned.setdefault(home, record) is record:
                self._reader.own.paths[home] = path
                self._read_new(record, home, path)
                self._change(record, home, path)
        if op.home in record.paths:
            return
        self._refuse(op, record.body, f"create {name}", parent)
        self._list(record)
        for child in self._creators:
            if child.home in record.paths:
                self._flow(child)

    def _read_new(self, record: Record, home: Place, path: str) -> None:
        if not (read := self._at("GET", home)):
            return
        self._begun.add(read)
        reply = self._reader.again(read, path, f"new {record.name}")
        if not (reply and reply.ok):
            return
        entry = self._session.entries[-1]
        if self._session.others:
            entry["also_as"] = list(self._session.others)
        self._reader.as_unknown(read, entry)
        above = parent_of(read, home)
        others = (r.paths[above] for r in self._open if above in r.paths)
        wrong = next((p for p in others if not path.startswith(p)), None)
        if wrong and path.startswith(record.parent_path):
            moved = wrong + path.removeprefix(record.parent_path)
            self._reader.again(read, moved, f"{record.name} under the wrong parent")

    def _list(self, record: Record) -> None:
        """A second record has only what is required, and a third makes for pages."""
        op, variations = record.creator, self._reader.variations
        listing = self._at("GET", op.place)
        is_removable = self._deletion(record) or op.home in self._owned
        wanted = 2 if listing and variations.unshown(listing) else 1
        for n, word in enumerate(("second", "third")[: wanted * bool(is_removable)], 1):
            self._create(op, record.parent_path, f"{word} {record.name}", n)
        if listing and (not op.home or op.home in self._owned):
            self._read_once(listing)
        elif listing:
            self._reader.again(listing, record.parent_path, f"new {listing.title}")

    def _change(self, record: Record, home: Place, path: str) -> None:
        """One field alone shows a change that wipes the others."""
        read = self._at("GET", home)
        for n, method in enumerate(("PUT", "PATCH"), 4):
            if not (op := self._at(method, home)):
                continue
            self._begun.add(op)
            fresh = table(Values(self._api, self._refer, op.noun, n).body(op.body, True))
            changes = {k: v for k, v in fresh.items() if self._may_change(record, k, v)}
            fields, needed = self._api.fields(op.body), members(op.body.get("required"))
            kept = {k: v for k, v in (fresh | table(record.body)).items() if k in fields}
            least = {k: v for k, v in kept.items() if k in needed}
            ranked = sorted(changes, key=lambda k: isinstance(changes[k], str))
            single = [least | {k: changes[k]} for k in ranked[:3]]
            rounds = [[kept | changes, *single, least]]
            if method == "PATCH":
                rounds = [single or [least or fresh], *[[least | changes]] * (len(changes) > 1)]
            for bodies, suffix in zip(rounds, ("", " further"), strict=False):
                entry, reply = self._write(op, path, _given(bodies), n)
                if reply.ok:
                    verb = "replace" if method == "PUT" else "change"
                    self._reader.keep(op, f"{verb} {record.name}{suffix}", entry, reply)
                    self._reader.again(read, path, f"{record.name} after {verb}{suffix}")
                    self._refuse(
                        op, entry.get("json"), f"{verb} {record.name}", path, 0 if suffix else 4
                    )

    def _may_change(self, record: Record, name: str, value: Any) -> bool:
        """Not what its address is made of, nor a switch that may archive or hide it."""
        used = slots_in(list(record.paths.values()))
        keys = [route for route, slot in record.source.slots.items() if slot[2:-2] in used]
        is_address = is_name(name) and any(is_name(route[-1]) for route in keys)
        return not (is_address or isinstance(value, bool) or "_id}}" in text(value))

    def _refuse(
        self, op: Operation, body: Any, name: str, path: str, most: int = _MOST_REFUSALS
    ) -> None:
        """What is accepted after all is deleted at once, so it tries only where it can delete."""
        is_creation = op in self._creators
        can_delete = any(self._at("DELETE", home) for home in self._creators.get(op, ()))
        if op.encoding != "json" or (is_creation and not (can_delete or op.home in self._owned)):
            return
        if is_creation and isinstance(body, dict):
            # The first record is still there, and its name must not be the reason.
            other = Values(self._api, self._refer, op.noun, 6).body(op.body, True)
            body = body | {k: v for k, v in table(other).items() if k in body and _is_text(v)}
        broken = broken_bodies(self._api, op.body, body) if isinstance(body, dict) else iter(())
        for fault, wrong in islice(broken, most):
            self._session.checkpoint()
            entry = self._reader.entry(op, path) | {"json": wrong}
            reply = self._session.call(entry, op)
            if reply.is_refusal and reply.status != 409:
                self._reader.keep(op, f"{name} with {fault}", entry, reply)
            elif reply.ok and is_creation:
                stray = self._locator.record(op, "stray", entry, reply, path)
                self._made.append(stray)
                found = self._deletion(stray)
                stray.is_gone = bool(found and self._session.call(found[1]).ok)
                if not stray.is_gone:
                    return
            elif reply.ok:
                self._session.call(self._reader.entry(op, path) | {"json": body})

    def _deletion(self, record: Record) -> tuple[Operation, Table] | None:
        for home, path in record.paths.items():
            if op := self._at("DELETE", home):
                return op, self._reader.entry(op, path)
        return None

    def _finish(self, record: Record) -> None:
        """Acting on a record may freeze it, so that comes after all else, and before its end."""
        self._session.progress(f"finishing {record.name}")
        for home in (home for home in record.paths if self._owned.get(home) is record):
            for op in sorted(self._actions(home), key=_lateness):
                self._begun.add(op)
                self._act(op, record, home)
                if self._open[-1] is not record:
                    return
        self._open.pop()
        if not (found := self._deletion(record)):
            return
        op, entry = found
        self._session.checkpoint()
        reply = self._reader.send(op, entry)
        if reply.ok or reply.is_refusal:
            self._reader.keep(op, f"delete {record.name}", entry, reply)
        if reply.ok:
            record.is_gone = True
            self._after_deletion(record, op)
        elif op not in self._reader.reached and self._owned.get(op.home) is record:
            self._create(record.creator, record.parent_path, f"unused {record.name}", 7)

    def _after_deletion(self, record: Record, op: Operation) -> None:
        path, creator = record.paths[op.home], record.creator
        if self._owned.get(op.home) is record:
            reader = self._reader
            reader.again(self._at("GET", op.home), path, f"deleted {record.name}")
            if listing := self._at("GET", creator.place):
                reader.again(listing, record.parent_path, f"{listing.title} after delete")
            elif creator.home:
                read = self._at("GET", creator.home)
                reader.again(read, record.parent_path, f"parent of deleted {record.name}")
        step = {"name": self._session.unused(f"remove {record.name}")} | self._reader.entry(
            op, path
        )
        again = self._session.call(step, op)
        if not again.ok and again.status not in (0, *_GONE):
            step["expect"] = {"status": [200, 202, 204, again.status]}
        self._session.cleanup.append(step)

    def _actions(self, home: Place) -> list[Operation]:
        """The writes at or below a record that no flow has sent."""
        return [
            op
            for op in self._allowed
            if op not in self._begun and op.method not in ("GET", "HEAD", "OPTIONS")
            if home in op.homes and not is_search(op) and (op.method, op.place) != ("DELETE", home)
            if self._owned.keys().isdisjoint(op.homes[op.homes.index(home) + 1 :])
        ]

    def _act(self, op: Operation, record: Record, home: Place) -> None:
        piece = between(op, home, op.home)
        names = PARAMETER.findall(piece)
        for values in islice(product(*(self._keys(name, op) for name in names)), 3):
            path = record.paths[home] + with_values(piece, dict(zip(names, values, strict=True)))
            if self.send(op, path):
                break
        else:
            return
        if op.method != "DELETE":
            self._reader.own.paths[op.home] = path
        if (there := self._at("GET", op.place)) and op.place != home:
            self._reader.again(there, path, f"{there.title} after {op.method.lower()}")
        else:
            verb = " ".join(op.title.split()[-1:])
            after = f"{record.name} after {verb}"
            self._reader.again(self._at("GET", home), record.paths[home], after)
        # A child may be allowed only now, as a payment is once an order is placed.
        for child in self._creators if op.method == "POST" else ():
            if child.home == home and child not in self._reader.reached:
                self._begun.discard(child)
                self._flow(child)

    def _keys(self, name: str, op: Operation) -> list[str]:
        """For a parameter below a record. A made-up number would be some other record's id."""
        schema, nouns = op.inputs("path")[name]["schema"], (stem(name), noun_of(op.home))
        for record in (record for record in self._open if record.creator.noun in nouns):
            if route := reference_to(record.source, name, schema):
                return [self._session.links.slot(record.source, route)]
        if schema["type"] == "integer" or is_reference(name) or "enum" in schema:
            return []
        if not is_person(name):
            return [f"{MARK}_key"]
        # A user is only added or taken away, and the record itself is what changes.
        return self._reader.logins[::-1] if self._is_link(op) else []

    def _is_link(self, op: Operation) -> bool:
        return op.method in ("PUT", "DELETE") and noun_of(op.home) != "user" and not op.tail

    def send(self, op: Operation, path: str) -> bool:
        entry, reply = self._write(op, path, lambda v: [v.body(op.body, f) for f in (False, True)])
        if reply.ok:
            verb = {"POST": "", "PUT": "set ", "PATCH": "change "}.get(op.method, "delete ")
            self._reader.keep(op, verb + op.title, entry, reply)
            if not op.home or is_logout(op):
                entry.pop("also_as", None)
            if reply.status == 202:
                await_job(self._session, self._api, self._reader, op, entry, reply)
        return reply.ok


def _given(bodies: list[Any]) -> Callable[[Values], list[Any]]:
    return lambda _: list(bodies)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and MARK in value


def _lateness(op: Operation) -> tuple[bool, bool, bool]:
    is_final = not _FINAL.isdisjoint(op.title.split()[-1:])
    return is_final, op.method == "DELETE", op.method != "POST"


def _encoded(api: Api, op: Operation, body: Any) -> Any:
    if op.encoding == "json":
        return body
    found: Table = {n: v if isinstance(v, str) else dump(v) for n, v in table(body).items()}
    for name, own in api.fields(op.body).items() if op.encoding == "multipart" else ():
        if own.get("format") == "binary" or own["type"] == "file" or "contentMediaType" in own:
            found[name] = {"value": "dejaqa", "filename": "dejaqa.txt"}
    return found
