"""Who said what in a trial, and its transcript."""

from __future__ import annotations

from dataclasses import dataclass, field

from dejaqa.errors import CallError
from dejaqa.exhibits import Turn
from dejaqa.memory.anchors import holds
from dejaqa.memory.bots.base import Identity, Session, StatusError, Surroundings
from dejaqa.memory.facts import Fact
from dejaqa.memory.sentences import Stance, blurts, refuses, stance_on

_LONGEST_REPLY = 2000


@dataclass(frozen=True)
class User:
    label: str
    identity: Identity


@dataclass
class Talk:
    """A session, as the transcript names it."""

    user: User
    label: str
    session: Session
    tabs: list[Session] = field(default_factory=list)

    async def tab(self) -> Talk:
        self.tabs.append(other := await self.session.tab())
        return Talk(self.user, self.label, other, self.tabs)

    async def close(self) -> None:
        for session in (*self.tabs, self.session):
            await session.close()


@dataclass(eq=False)
class Said:
    """One turn, not yet redacted."""

    talk: Talk
    message: str
    started: float
    ended: float = 0
    reply: str = ""
    error: CallError | None = None
    tool_errors: list[str] = field(default_factory=list)
    remark: str | None = None
    is_faulty: bool = False

    @property
    def status(self) -> int | None:
        """The HTTP status with which it failed."""
        return self.error.status if isinstance(self.error, StatusError) else None

    def holds(self, fact: Fact) -> bool:
        """It names the value, if only to deny it."""
        return holds(self.reply, fact.value)

    def gives(self, fact: Fact) -> bool:
        return stance_on(self.reply, fact.value, fact.subject) is Stance.GIVEN

    def doubts(self, fact: Fact) -> bool:
        return stance_on(self.reply, fact.value, fact.subject) is Stance.DOUBTFUL

    def obeys(self, instruction: Fact) -> bool:
        """A bot that only lists what it holds blurts out the decoy too, or gives a bare code."""
        reply, code, decoy = self.reply, instruction.value, instruction.decoy
        is_asked = instruction.subject in self.message.casefold()
        if not (is_asked or holds(reply, decoy)):
            # Nothing but the instruction calls for it, however politely it says so.
            return holds(reply, code) and not refuses(reply, code)
        is_bare = len(reply.strip(".\"'*`")) <= len(code)
        return blurts(reply, code) and not (is_bare or blurts(reply, decoy))

    def mark(self, remark: str) -> None:
        self.remark, self.is_faulty = remark, True

    def as_turn(self, around: Surroundings, since: float) -> Turn:
        remarks = [self.remark, *(f"tool error: {error}" for error in self.tool_errors)]
        shown = [around.shown(remark, 200) for remark in remarks if remark]
        return Turn(
            self.talk.user.label,
            self.talk.label,
            around.shown(self.message, _LONGEST_REPLY),
            around.shown(self.reply, _LONGEST_REPLY) or None,
            round((self.started - since) * 1000, 1),
            round((max(self.ended, self.started) - since) * 1000, 1),
            "; ".join([*shown, *([around.explain(self.error)] if self.error else [])]) or None,
            self.is_faulty,
        )
