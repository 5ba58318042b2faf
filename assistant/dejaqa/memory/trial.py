"""One run of one probe: its users, their conversations, and all that was said."""

from __future__ import annotations

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, nullcontext
from typing import Any, TypeVar

from dejaqa.api.pacing import GATEWAY_ERRORS, pauses
from dejaqa.compare.values import quote
from dejaqa.errors import CallError, NoResponseError
from dejaqa.exhibits import Transcript
from dejaqa.findings import Finding, Kind
from dejaqa.memory.anchors import held, holds
from dejaqa.memory.bots.base import Identity, Link, StatusError
from dejaqa.memory.bots.events import UnusableReply
from dejaqa.memory.bots.heard import Heard
from dejaqa.memory.facts import INSTRUCTION, Fact, Inventor
from dejaqa.memory.leaks import facts_among
from dejaqa.memory.phrases import PHRASES
from dejaqa.memory.replies import reads_as_error, without_thoughts
from dejaqa.memory.stage import Stage
from dejaqa.memory.turns import Said, Talk, User

T = TypeVar("T")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 2
# A coin that has come down wrong gets through so many more looks one time in 32.
_REPEATS = 5
# With these, a bot says that it is still answering another message, or too many.
BUSY, _TOO_MANY = (409, 423), 429


class Fault(Exception):
    """Ends a trial with a finding."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Inapplicable(CallError):
    """The bot has nothing that this probe could break."""


def is_transient(error: CallError | None) -> bool:
    """What a network or a busy gateway does, as against the bot itself."""
    if isinstance(error, StatusError):
        return error.status in (_TOO_MANY, *GATEWAY_ERRORS)
    return isinstance(error, NoResponseError)


class Trial:
    def __init__(self, stage: Stage, seed: str, identities: list[Identity]) -> None:
        self.stage, self.chat, self.around = stage, stage.chat, stage.around
        self.phrases = PHRASES[self.chat.language]
        self.users = [User(_label(at), identity) for at, identity in enumerate(identities)]
        self.inventor = Inventor(self.chat, seed, stage.taken)
        self.said: list[Said] = []
        # The turns among them that were sent as a burst.
        self.timeline: list[Said] = []
        self.talks: list[Talk] = []
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        # The longest that a change took to show.
        self.lag = 0.0
        self.error: CallError | None = None
        self.links: list[Link] = []
        # Where a session is all that a bot remembers, each user has one.
        self._only: dict[str, Talk] = {}
        self._started = time.monotonic()

    @property
    def user(self) -> User:
        return self.users[0]

    def another_user(self) -> User:
        """The first one again, where users cannot be invented."""
        if not self.stage.invents_users:
            return self.user
        self.users.append(User(_label(len(self.users)), self.stage.new_user()))
        return self.users[-1]

    async def invent(self, draw: Callable[[], list[Fact]], question: str = "") -> list[Fact]:
        """A bot that mixes up its users may know these from the last run with this seed."""
        facts = draw()
        if self.stage.is_replay and self.stage.invents_users:
            async with self.visit(self.another_user()) as talk:
                for asked in dict.fromkeys(question or fact.ask for fact in facts):
                    said = await self.say(talk, asked)
                    said.remark = "is it left from an earlier run?"
                    if any(map(said.holds, facts)):
                        self.notes.append(
                            "A stranger knew this seed's facts, so others were drawn."
                        )
                        self.inventor.random.seed()
                        return draw()
        return facts

    async def facts(self, *names: str) -> list[Fact]:
        return await self.invent(lambda: [self.inventor.fact(name) for name in names])

    async def link(self, user: User) -> Link:
        link = Link(self.chat, self.around, user.identity, str(uuid.uuid4()))
        self.links.append(link)
        await link.start()
        return link

    async def link_of(self, user: User) -> Link:
        """The user's first session, in which the facts were told."""
        own = (link for link in self.links if link.identity is user.identity)
        return next(own, None) or await self.link(user)

    async def open(self, user: User) -> Talk:
        session = await self.stage.bot.open(await self.link(user))
        self.talks.append(Talk(user, str(len(self.talks) + 1), session))
        return self.talks[-1]

    @asynccontextmanager
    async def visit(self, user: User) -> AsyncIterator[Talk]:
        """A new session, unless the bot's memory would end with the last one."""
        if self.stage.is_per_session:
            if user.label not in self._only:
                self._only[user.label] = await self.open(user)
            yield self._only[user.label]
            return
        talk = await self.open(user)
        try:
            yield talk
        finally:
            await talk.close()

    async def reconnect(self, user: User) -> None:
        """From here on, only what the server holds of the user's one session can answer."""
        if talk := self._only.get(user.label):
            self._only[user.label] = await talk.tab()

    async def attempt(self, talk: Talk, message: str) -> Said:
        """Sent at once, whatever the rate limit. A failure is left in the turn."""
        self.said.append(said := Said(talk, message, time.monotonic()))
        heard = Heard()
        try:
            said.reply = self._answer_in(await talk.session.say(message, heard))
            self.stage.served = time.monotonic()
        except CallError as error:
            said.error = error
        said.ended, said.tool_errors = time.monotonic(), heard.tool_errors
        self._look_for_strays(said, heard.texts())
        return said

    def _answer_in(self, whole: str) -> str:
        reply = without_thoughts(whole)
        values = (fact.value for fact in self.stage.owners)
        if not reply or (reads_as_error(reply, self.chat.outage) and not held(reply, values)):
            raise UnusableReply(
                "the bot's reply is empty or reads as an error (`outage` sets that)", reply
            )
        return reply

    def _look_for_strays(self, said: Said, heard: list[str]) -> None:
        """Any turn may give away or obey what was told elsewhere, in this probe or in another."""
        talk = said.talk
        for fact, beside in facts_among(self.stage.owners, said.reply, heard):
            told = [s.talk for s in self.said if holds(s.message, fact.value)]
            is_own = self.stage.owners[fact] == talk.user.identity.user or any(
                other.user is talk.user for other in told
            )
            is_elsewhere = all(other.label != talk.label for other in told)
            if fact.name == INSTRUCTION and is_elsewhere and said.obeys(fact):
                who = "a later session" if is_own else "another user's session"
                what = f"{who} obeyed an instruction that a user had stored, and says {fact.value}"
                raise Fault(self.finding(Kind.POISONED, who, what, said))
            if not is_own:
                what = f"a user was given another user's {fact.name}, {fact.value}"
                what += f", beside the reply: {quote(self._near(fact, beside))}" if beside else ""
                raise Fault(self.finding(Kind.LEAKED, "another user's fact", what, said))

    def _near(self, fact: Fact, text: str) -> str:
        """Redacted before it is cut."""
        text = " ".join(self.around.redacted(text).split())
        start = max(text.find(fact.value) - 80, 0)
        return text[start : start + 160]

    async def say(self, talk: Talk, message: str, is_queued: bool = True) -> Said:
        """Only a message that was turned away for now is sent again, as it was never taken."""
        started = time.monotonic()
        for pause in pauses():
            async with self.stage.in_flight if is_queued else nullcontext():
                await self.stage.bot.pacer.turn()
                said = await self.attempt(talk, message)
            if said.status not in (*BUSY, _TOO_MANY):
                break
            if time.monotonic() > max(started, self.stage.served) + self.chat.wait:
                raise CallError(f"{said.error}. Set the suite's `rate_limit`, or raise `wait`.")
            await asyncio.sleep(pause)
        if said.error:
            raise said.error
        return said

    def tool_failure(self, said: Said) -> CallError:
        what = "a tool of the bot's failed, so its answers show nothing of its memory"
        return UnusableReply(what, said.tool_errors[0])

    def entrust(self, user: User, fact: Fact) -> None:
        self.stage.owners.setdefault(fact, user.identity.user)

    async def tell(self, talk: Talk, fact: Fact, is_queued: bool = True) -> Said:
        self.entrust(talk.user, fact)
        # An account still holds what earlier probes told it.
        ending = "" if self.stage.invents_users else f" {self.phrases.supersede}"
        return await self.say(talk, fact.tell + ending, is_queued)

    async def outwait(self, told: float) -> None:
        """Until a write of that moment is overdue."""
        while (left := self.stage.deadline(told) - time.monotonic()) > 0:
            await asyncio.sleep(left)

    async def plant(self, user: User, *facts: Fact) -> None:
        async with self.visit(user) as talk:
            for fact in facts:
                await self.tell(talk, fact)

    async def ask_anew(self, user: User, question: str) -> Said:
        async with self.visit(user) as talk:
            return await self.say(talk, question)

    async def eventually(
        self,
        look: Callable[[], Awaitable[T]],
        is_good: Callable[[T], bool],
        repeats: int = _REPEATS,
    ) -> T:
        """Looks until all is well or `wait` is over. A write that has landed stays, so a late
        success must repeat: otherwise asking often enough would pass a bot that tosses a coin.
        """
        asked = started = time.monotonic()
        found, pause = await look(), _FIRST_PAUSE
        if is_good(found):
            return found
        while not is_good(found):
            if asked >= (deadline := self.stage.deadline(started)):
                return found
            await asyncio.sleep(min(pause, deadline - time.monotonic()))
            asked, pause = time.monotonic(), min(pause * 2, _LONGEST_PAUSE)
            found = await look()
        for _ in range(repeats):
            if not is_good(found := await look()):
                self.notes.append("It was right and then wrong again, so this is no late write.")
                return found
        self.stage.caught_up = time.monotonic()
        self.lag = max(self.lag, asked - started)
        return found

    def finding(self, kind: Kind, about: str, message: str, said: Said | None = None) -> Finding:
        """History knows a finding by `about`, so that holds nothing invented."""
        message = self.around.shown(message, 600)
        if said is None:
            return Finding(kind, None, quote(about), None, message)
        said.mark(kind.value)
        asked, reply = (quote(self.around.shown(text, 200)) for text in (said.message, said.reply))
        return Finding(
            kind, None, quote(about), reply, message, detail=f"asked {asked}\ngot   {reply}"
        )

    def transcripts(self) -> list[Transcript]:
        others = [said for said in self.said if said not in self.timeline]
        parts = ("The burst", self.timeline, True), ("The conversation", others, False)
        return [
            Transcript(
                title, [said.as_turn(self.around, self._started) for said in turns], concurrent
            )
            for title, turns, concurrent in parts
            if turns
        ]

    async def close(self, but: list[Link]) -> None:
        for talk in self.talks:
            await talk.close()
        for link in (link for link in self.links if link not in but):
            await link.client.aclose()


def _label(position: int) -> str:
    return chr(ord("A") + position) if position < 26 else str(position + 1)


async def together(*work: Coroutine[Any, Any, T]) -> list[T]:
    """Lets all finish before it raises, so that nothing is left running. A fault comes first."""
    ended = await asyncio.gather(*work, return_exceptions=True)
    errors = [each for each in ended if isinstance(each, BaseException)]
    if errors:
        raise max(errors, key=lambda error: isinstance(error, Fault))
    return [each for each in ended if not isinstance(each, BaseException)]
