"""What a chat front end remembers: events answered, troubles announced, and who said yes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select

from dejaqa.context.context import Context
from dejaqa.findings import Report, Result, RunInfo
from dejaqa.history.folder import TYPED_FILE, make_private
from dejaqa.history.records import Address
from dejaqa.history.responses import request_ids
from dejaqa.history.runs import load_runs
from dejaqa.history.schema import approvals, claims, notices, threads
from dejaqa.privacy.privacy import redaction_id
from dejaqa.records import Approval, Trouble

if TYPE_CHECKING:
    from dejaqa.upkeep.conversations import Conversations

# Longer than any chat service goes on retrying an event.
_CLAIMS_KEPT = timedelta(days=7)


@dataclass(frozen=True)
class News:
    """`ended` holds the names of requests, by the conversation in which they were announced."""

    begun: list[Result]
    ended: dict[str, list[str]]


class ChatLog:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._database = context.store.database

    def conversations(self, remember: bool = True) -> Conversations:
        """The caller closes them. Unless they are remembered, they end with the process."""
        from dejaqa.upkeep.conversations import Conversations

        return Conversations(self._context.store if remember else None)

    def typed_file(self) -> Path:
        """Where the terminal keeps the lines that were typed."""
        return make_private(self._context.store.folder / TYPED_FILE)

    redaction_id = staticmethod(redaction_id)

    def claim(self, key: str) -> bool:
        """True for exactly one caller, in any process."""
        now = self._context.options.clock()
        with self._database.write() as connection:
            connection.execute(claims.delete().where(claims.c.claimed_at < now - _CLAIMS_KEPT))
            if connection.scalar(select(claims.c.key).filter_by(key=key)):
                return False
            connection.execute(claims.insert().values(key=key, claimed_at=now))
        return True

    def release(self, key: str) -> bool:
        """Whether it was claimed. It can then be claimed again."""
        with self._database.write() as connection:
            return bool(connection.execute(claims.delete().filter_by(key=key)).rowcount)

    def run_of(self, conversation: str) -> RunInfo | None:
        with self._database.read() as connection:
            run_id = connection.scalar(
                select(threads.c.run_id).filter_by(conversation=conversation)
            )
            return load_runs(connection, [run_id])[run_id] if run_id else None

    def tie(self, conversation: str, run_id: int) -> None:
        """Make a conversation be about a run."""
        with self._database.write() as connection:
            connection.execute(threads.delete().filter_by(conversation=conversation))
            connection.execute(threads.insert().values(conversation=conversation, run_id=run_id))

    def _address(self, run: RunInfo) -> Address:
        return Address(run.suite, run.environment, self._context.provenance.line_of(run.branch))

    def news(self, audience: str, trouble: Trouble, run: RunInfo, report: Report) -> News:
        """What the audience has not been told."""
        address = self._address(run)
        with self._database.read() as connection:
            ids = request_ids(connection, address)
            rows = connection.execute(
                select(notices).filter_by(audience=audience + trouble.suffix, line=address.line)
            )
            told = {row.request_id: row for row in rows}
        news = News([], {})
        for result in report.results:
            notice = told.get(ids[result.name])
            if keys := trouble.keys(result):
                if notice is None or not set(keys) <= set(notice.findings):
                    news.begun.append(result)
            elif notice and trouble.is_over(result):
                news.ended.setdefault(notice.conversation, []).append(result.name)
        return news

    def note_begun(
        self,
        audience: str,
        trouble: Trouble,
        run: RunInfo,
        results: Iterable[Result],
        conversation: str,
    ) -> None:
        """Earlier findings stay noted, so that one hidden by an outage is not announced again."""
        address, audience = self._address(run), audience + trouble.suffix
        with self._database.write() as connection:
            ids = request_ids(connection, address)
            for result in results:
                which = {"audience": audience, "request_id": ids[result.name], "line": address.line}
                earlier = connection.scalar(select(notices.c.findings).filter_by(**which)) or []
                connection.execute(notices.delete().filter_by(**which))
                findings = sorted({*earlier, *trouble.keys(result)})
                connection.execute(
                    notices.insert().values(**which, findings=findings, conversation=conversation)
                )

    def note_ended(
        self, audience: str, trouble: Trouble, run: RunInfo, names: Iterable[str]
    ) -> None:
        address, audience = self._address(run), audience + trouble.suffix
        with self._database.write() as connection:
            ids = request_ids(connection, address)
            for name in names:
                which = {"audience": audience, "request_id": ids[name], "line": address.line}
                connection.execute(notices.delete().filter_by(**which))

    def note_approval(self, proposal: str, reason: str | None) -> None:
        context = self._context
        row = {"author": context.provenance.author, "proposal": proposal, "reason": reason}
        with self._database.write() as connection:
            connection.execute(
                approvals.insert().values(**row, approved_at=context.options.clock())
            )

    def approvals(self, limit: int) -> list[Approval]:
        with self._database.read() as connection:
            rows = connection.execute(
                select(approvals).order_by(approvals.c.id.desc()).limit(limit)
            )
            return [Approval(row.author, row.proposal, row.reason, row.approved_at) for row in rows]
