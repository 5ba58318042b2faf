"""The end of each record: deleting it, seeing that it is gone, and the suite's clean-up step."""

from __future__ import annotations

from dejaqa.api.pacing import GONE
from dejaqa.discovery.flows import Flows
from dejaqa.discovery.operations import Operation
from dejaqa.discovery.reads import Reader
from dejaqa.discovery.records import Record, Records
from dejaqa.discovery.session import Session
from dejaqa.discovery.writes import Writer

_UNUSED = 7


class Deletions:
    def __init__(
        self, session: Session, records: Records, reader: Reader, writer: Writer, flows: Flows
    ) -> None:
        self._session, self._records = session, records
        self._reader, self._writer, self._flows = reader, writer, flows

    def delete_all(self) -> None:
        records = self._records
        while records.open:
            record = records.open[-1]
            op = self.delete(record)
            # What was acted on may have to stay, as an invoice that was sent.
            if op and op not in self._reader.reached and records.homes_of(record):
                name = f"unused {record.name}"
                self._flows.create(record.resource, record.parent_path, name, _UNUSED)
        # Only now is all as it will be at the end of a pass.
        for step in self._session.cleanup:
            again = self._session.call(step)
            if not again.ok and again.status not in (0, *GONE):
                step["expect"] = {"status": [200, 202, 204, again.status]}

    def delete(self, record: Record) -> Operation | None:
        """Gives the operation that it tried. Of several, it prefers one that has not been sent."""
        self._session.progress(f"deleting {record.name}")
        self._records.open.remove(record)
        reader, op = self._reader, None
        ways = sorted(self._records.deletions(record), key=lambda way: way[0] in reader.reached)
        for op, path in ways:
            is_first = op not in reader.reached
            entry, reply = self._writer.send(op, path, self._writer.bodies(op, path, 0))
            record.is_gone = reply.ok or reply.status in GONE
            if reply.ok or (reply.is_refusal and not record.is_gone):
                reader.keep(op, f"delete {record.name}", entry, reply)
            if reply.ok and (is_first or self._records.homes_of(record)):
                self._see_gone(record, op, path)
            if reply.ok:
                name = self._session.names.unused(f"remove {record.name}")
                self._session.cleanup.append({"name": name} | reader.entry(op, path))
            if reply.status not in GONE:
                break
        return op

    def _see_gone(self, record: Record, op: Operation, path: str) -> None:
        reader, at, resource = self._reader, self._records.at, record.resource
        reader.again(at("GET", op.home), path, f"deleted {record.name}")
        if listing := at("GET", resource.collection):
            reader.again(listing, record.parent_path, f"{listing.title} without {record.name}")
        elif (listing := at("GET", op.home[:-1])) and not listing.home:
            reader.again(listing, reader.own.paths[()], f"{listing.title} without {record.name}")
        elif resource.parent:
            read = at("GET", resource.parent)
            reader.again(read, record.parent_path, f"parent of deleted {record.name}")
