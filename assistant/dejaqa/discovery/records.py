"""The records that discovery made, which are the only ones that it may change."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dejaqa.compare.names import is_reference, words
from dejaqa.compare.values import dump, field_path, quote
from dejaqa.discovery.addresses import between, fill, identity, parent_of
from dejaqa.discovery.harm import is_search
from dejaqa.discovery.operations import Api, Operation, Place, noun_of, singular
from dejaqa.discovery.reads import Reader
from dejaqa.discovery.session import Reply, Session
from dejaqa.discovery.values import MARK
from dejaqa.importers.documents import Table, table, text
from dejaqa.importers.linking import Source, record_in, rows_in
from dejaqa.importers.slots import replace_slots


@dataclass(eq=False)
class Record:
    creator: Operation
    source: Source
    body: Any
    parent_path: str
    paths: dict[Place, str] = field(default_factory=dict)
    is_gone: bool = False

    @property
    def name(self) -> str:
        return self.source.name


def homes_made_by(api: Api, creator: Operation) -> dict[Place, Operation]:
    """Where what a POST makes may be found, each with an operation there. Its own path first."""
    found: dict[Place, Operation] = {}
    for op in api.operations if creator.tail else ():
        for home in op.homes:
            is_within = parent_of(op, home) in ((), *creator.homes)
            if is_within and noun_of(home) == creator.noun and home not in creator.homes:
                found.setdefault(home, op)
    return dict(sorted(found.items(), key=lambda pair: pair[0][:-1] != creator.place))


def is_creator(api: Api, op: Operation) -> bool:
    if op.method != "POST" or not op.tail or is_search(op):
        return False
    is_plural = singular(op.tail[-1]) != op.tail[-1]
    is_job = "202" in op.responses and bool({"export", "report"} & set(op.title.split()))
    is_stated = "201" in op.responses or "202" in op.responses or api.at("GET", op.place)
    return bool(homes_made_by(api, op) or (is_plural and is_stated) or is_job)


def reference_to(source: Source, name: str, schema: Table) -> tuple[str, ...] | None:
    """The field of a record that a body's field would hold."""
    fields = source.fields
    if schema.get("format") in ("uri", "url"):
        return ("url",) if "url" in fields else None
    is_id = is_reference(name) or schema["type"] == "integer" or schema.get("format") == "uuid"
    usual = ("id", "uuid", "pk") if is_id else ("slug", "sku", "code", "key", "name", "id")
    return next(((key,) for key in (name, *usual) if type(fields.get(key)) in (str, int)), None)


class Locator:
    """Finds a new record's address, and makes sure that it is not another's."""

    def __init__(self, session: Session, api: Api, reader: Reader) -> None:
        self._session, self._api, self._reader = session, api, reader

    def record(self, op: Operation, name: str, entry: Table, reply: Reply, parent: str) -> Record:
        source = Source(name, entry, *record_in(reply.body, op.noun))
        record = Record(op, source, entry.get(op.encoding), parent)
        if not identity(source.fields):
            record.source = source = self._in_list(record) or source
        if not self._is_new(op, source, reply):
            return record
        for home, there in homes_made_by(self._api, op).items():
            above = parent_of(there, home)
            if not above and op.home and reply.status == 200 and MARK not in dump(source.fields):
                # Adding a member to a group of its own answers with somebody else's record.
                continue
            start = parent if above == op.home else self._reader.own.paths.get(above)
            pieces = fill(there, between(there, above, home), source, self._session.links)
            for path in (start + piece for piece in pieces) if start is not None else ():
                if self._is_at(record, home, path):
                    record.paths[home] = path
                    break
        if op.home and not record.paths and reply.status != 200:
            self._as_copy(record)
        return record

    def _as_copy(self, record: Record) -> None:
        """A clone or a fork is of its parent's kind, and is deleted as that is."""
        op, links = record.creator, self._session.links
        above = parent_of(op, op.home)
        start = self._reader.own.paths.get(above)
        if start is None or MARK not in dump(record.source.fields):
            return

        def filled(path: str) -> Any:
            return replace_slots(path, lambda name: text(links.known.get(name)))

        for piece in fill(op, between(op, above, op.home), record.source, links):
            path = start + piece
            if filled(path) != filled(record.parent_path) and self._is_at(record, op.home, path):
                record.paths[op.home] = path
                return

    def _is_new(self, op: Operation, source: Source, reply: Reply) -> bool:
        """A POST may answer with a record that was there before."""
        lists = (one for one in self._reader.existing.lists if one.op.noun == op.noun)
        before = {identity(table(row)) for one in lists if not one.op.home for row in one.rows}
        if MARK in dump(source.fields):
            return bool(op.home) or identity(source.fields) not in before
        is_made = reply.status != 200 or (op.home and op.home in self._reader.own.paths)
        return bool(is_made) and identity(source.fields) not in before

    def _is_at(self, record: Record, home: Place, path: str) -> bool:
        op = record.creator
        if not (read := self._api.at("GET", home)):
            return home[:-1] == op.place
        reply = self._session.call(self._reader.entry(read, path), read)
        found = record_in(reply.body, op.noun)[1]
        shared = {name: value for name, value in record.source.fields.items() if name in found}
        is_same = identity(shared) == identity({name: found[name] for name in shared})
        if reply.status >= 500:
            return home[:-1] == op.place and path.endswith("_id}}")
        return reply.ok and is_same and bool(identity(shared))

    def _in_list(self, record: Record) -> Source | None:
        """Some services answer a POST with no record."""
        op = self._api.at("GET", record.creator.place)
        marked = [(n, v) for n, v in table(record.body).items() if text(v).startswith(MARK)]
        if not op or not marked:
            return None
        entry = self._reader.entry(op, record.parent_path)
        reply, (name, value) = self._session.call(entry, op), marked[0]
        at, rows = rows_in(reply.body) or ("", [])
        found = [row for row in map(table, rows) if row.get(name) == value]
        if len(found) != 1:
            return None
        self._reader.keep(op, f"find {record.name}", entry, reply)
        at = f"{at}[?{field_path('@', name)}=={quote(value)}]"
        return Source(record.name, entry, at, found[0])


def is_name(field_name: str) -> bool:
    """A field that other requests may find the record by."""
    return bool({"name", "slug", "key", "code", "sku", "username"} & set(words(field_name)))
