"""What the probes of one bot share: its users, and the record of who told it what."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from dejaqa.api.builder import Builder
from dejaqa.compare.values import Json
from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Bot, Identity, Link
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import run_hook, slots_of
from dejaqa.memory.scope import is_per_session
from dejaqa.suite.chat.entry import SESSION, USER, VALUE, Chat
from dejaqa.suite.chat.wire import Call
from dejaqa.suite.request import Step
from dejaqa.suite.templates import names_in
from dejaqa.wording import count

# Trials mostly wait, so it is the messages in flight that spare the bot.
_MOST_TRIALS = 64
_MOST_MESSAGES = 32


def providers_of(chat: Chat, builder: Builder) -> list[Step]:
    """Those of the suite's steps whose captures the entry uses, such as a token."""
    needed = {*chat.slots, *(n for call in chat.calls for n in builder.slots_of(call))}
    for auth in (chat.auth, *(account.auth for account in chat.accounts)):
        needed.update(builder.profile(auth).slots)
    needed -= {USER, *(name for call in chat.start for name in call.capture)}
    steps: list[Step] = []
    for step in reversed([*builder.suite.setup, *builder.suite.requests]):
        if needed & step.capture.keys() and not step.skip:
            steps.insert(0, step)
            needed = (needed - step.capture.keys()) | builder.slots_of(step)
    return steps


class Stage:
    def __init__(self, bot: Bot, is_replay: bool) -> None:
        self.bot, self.chat, self.around = bot, bot.chat, bot.around
        self.is_replay = is_replay
        self.is_per_session = is_per_session(bot)
        self.invents_users = not self.chat.accounts and (self.is_per_session or bot.sends(USER))
        self.forgets_everyone = self._forgets_everyone()
        self.taken: set[str] = set()
        self.owners: dict[Fact, str] = {}
        # When it last showed a late write, and last took a message.
        self.caught_up = self.served = 0.0
        self._captured: dict[str, Json] = {}
        self._free: list[Identity] = []
        self._returned = asyncio.Condition()
        suite = self.around.builder.suite
        most = self.chat.concurrency or self.around.concurrency or bot.most_trials
        most = most or (suite.concurrency if "concurrency" in suite.model_fields_set else None)
        self._room = asyncio.Semaphore(most or _MOST_TRIALS)
        self.in_flight = asyncio.Semaphore(max(most or 0, _MOST_MESSAGES))
        # Bursts take turns, or together they would be a load test.
        self.bursting = asyncio.Lock()

    def _forgets_everyone(self) -> bool:
        """Whether the forget hook is told nothing of whose memory to delete."""
        if not (hook := self.chat.hooks.forget):
            return False
        told = set(slots_of(hook))
        if isinstance(hook, Call):
            if self.chat.accounts or self.chat.start:
                return False
            suite, auth = self.around.builder.suite, self.chat.auth
            shared = (suite.headers, suite.cookies, self.chat.headers)
            told.update(names_in([*(v for each in shared for v in each.values())]))
            told.update(auth.slots if auth else ())
        return told.isdisjoint((USER, SESSION, VALUE))

    def deadline(self, written: float) -> float:
        """A bot that still works off its queue of writes gets more time: the trials made it."""
        return max(written, self.caught_up) + self.chat.wait

    def has_users(self, wanted: int) -> bool:
        return self.invents_users or wanted <= (len(self.chat.accounts) or 1)

    async def prepare(self) -> None:
        variables = self.around.builder.variables
        self.around.redactor.learn(variables.secrets_in(self.chat.slots))
        await self._log_in()
        for account in self.chat.accounts:
            written = {**account.variables, USER: account.user}
            known = {name: variables.json(value, self._captured) for name, value in written.items()}
            self.around.redactor.learn(self.around.redactor.named_secrets(known))
            self._free.append(Identity(self._captured | known, account.auth))
        self._free = self._free or [Identity({**self._captured, USER: "dejaqa"})]

    async def _log_in(self) -> None:
        bare = self.chat.model_copy(update={"headers": {}, "auth": None, "capture": {}})
        link = Link(bare, self.around, Identity({}), "")
        try:
            for step in providers_of(self.chat, self.around.builder):
                await link.capture(step, f'the request "{step.name}"')
                self._captured |= {name: link.known[name] for name in step.capture}
        finally:
            await link.client.aclose()

    def new_user(self) -> Identity:
        """Never from the seed: the bot may still know the users of an earlier run."""
        return Identity({**self._captured, USER: f"dejaqa-{secrets.token_hex(6)}"})

    @asynccontextmanager
    async def users(self, wanted: int) -> AsyncIterator[list[Identity]]:
        """An account serves one trial at a time."""
        if self.invents_users:
            async with self._room:
                yield [self.new_user() for _ in range(wanted)]
            return
        if not self.has_users(wanted):
            have = len(self.chat.accounts) or 1
            raise CallError(
                f"it needs {wanted} users, and the bot is reached as {count(have, 'user')}. "
                "Send {{user}}, add `accounts`, or name `probes` without this one."
            )
        async with self._returned:
            await self._returned.wait_for(lambda: len(self._free) >= wanted)
            leased, self._free = self._free[:wanted], self._free[wanted:]
        try:
            async with self._room:
                yield leased
        finally:
            self._free += leased
            async with self._returned:
                self._returned.notify_all()

    async def hook(self, name: str, link: Link, slots: dict[str, Json] | None = None) -> Json:
        await self.bot.pacer.turn()
        return await run_hook(link, name, slots or {})
