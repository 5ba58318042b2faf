"""After a 202: finding the job, and waiting until it is done."""

from __future__ import annotations

import re
import time
from urllib.parse import urlsplit

from dejaqa.compare.values import field_path
from dejaqa.discovery.addresses import between, fill
from dejaqa.discovery.operations import Api, Operation, noun_of, stem
from dejaqa.discovery.reads import Reader
from dejaqa.discovery.session import Reply, Session
from dejaqa.importers.documents import Table, table, text
from dejaqa.importers.linking import Source, record_in

_STATE = re.compile(r"(\w+_)?(status|state|phase)", re.IGNORECASE)
_BUSY = re.compile(
    r"pending|queued|running|started|accepted|created|new|waiting|scheduled|submitted|in.?progress"
    r"|processing|received",
    re.IGNORECASE,
)
_SECONDS = 20


def await_job(
    session: Session, api: Api, reader: Reader, starter: Operation, entry: Table, reply: Reply
) -> None:
    at, fields = record_in(reply.body, "job")
    source = Source(f"{starter.title} job", entry, at, fields)
    links = [reply.headers.get("location", ""), *map(text, fields.values())]
    paths = [urlsplit(link).path for link in links if re.match(r"/|https?://[\w.:-]+/", link)]
    nouns = {starter.noun, "job", "task", "operation", *map(stem, fields)}

    def is_linked(op: Operation) -> bool:
        form = "/".join(map(re.escape, op.place)).replace(r"\{\}", "[^/]+")
        return any(re.search(f"/{form}/?$", path) for path in paths)

    reads = [op for op in api.operations if op.method == "GET" and len(op.homes) == 1]
    reads = [op for op in reads if is_linked(op) or (noun_of(op.home) in nouns and not op.tail)]
    for op in sorted(reads, key=lambda op: not is_linked(op)):
        for piece in fill(op, between(op, (), op.home), source, session.links):
            poll = reader.entry(op, api.prefix + piece)
            if done := _finished(session, op, poll):
                reader.own.paths.setdefault(op.home, api.prefix + piece)
                reader.keep(op, f"{entry['name']} finished", poll, done)
                return


def _finished(session: Session, op: Operation, poll: Table) -> Reply | None:
    deadline = time.monotonic() + _SECONDS
    while (reply := session.call(poll, op)).ok and time.monotonic() < deadline:
        at, fields = record_in(reply.body, "job")
        name = next((n for n in fields if _STATE.fullmatch(n) and not table(fields[n])), None)
        if reply.status != 202 and not (name and _BUSY.fullmatch(text(fields[name]))):
            state: Table = {"values": {field_path(at, name): fields[name]}} if name else {}
            poll["until"] = state or {"status": reply.status}
            return reply
        if session.stop.wait(0.3):
            break
    return None
