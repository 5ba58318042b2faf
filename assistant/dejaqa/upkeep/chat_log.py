"""What a chat front end remembers: events answered, troubles announced, and who said yes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import select

from dejaqa.context.context import Context
from dejaqa.findings import Report, Result, RunInfo, Verdict
from dejaqa.history.records import Address
from dejaqa.history.responses import request_ids
from dejaqa.history.runs import load_runs
from dejaqa.history.schema import approvals, claims, notices, threads

# Longer than any chat service goes on retrying an event.
_CLAIMS_KEPT = timedelta(days=7)


@dataclass(frozen=True)
class News:
    """`ended` holds the names of requests, by the conversation in which they were announced."""

    begun: list[Result]
    ended: dict[str, list[str]]


@dataclass(frozen=True)
class Trouble:
    """A state of a request that is announced when it begins, when it worsens and when it ends."""

    # Keeps its notices apart from those of another trouble for the same audience.
    suffix: str
    # What is wrong with a result, as keys that stay the same from run to run.
    keys: Callable[[Result], list[str]]
    is_over: Callable[[Result], bool]


@dataclass(frozen=True)
class Approval:
    author: str
    proposal: str
    reason: str | None
    approved_at: datetime


def _failing_keys(result: Result) -> list[str]:
    if result.verdict is not Verdict.REGRESSED:
        return []
    failing = [finding for finding in result.findings if finding.fails()] or result.findings
    return [f"{finding.kind} {finding.path}" for finding in failing]


def _was_checked(result: Result) -> bool:
    return not result.unchecked and result.verdict is not Verdict.SKIPPED


REGRESSION = Trouble(
    "", _failing_keys, lambda r: _was_checked(r) and not any(f.fails() for f in r.findings)
)
NOT_CHECKED = Trouble(" unchecked", lambda r: ["unchecked"] * r.unchecked, _was_checked)


class ChatLog:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._database = context.store.database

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
            ids = request_ids(connection, address, [])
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
            ids = request_ids(connection, address, [])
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
            ids = request_ids(connection, address, [])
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
