"""What every way of reaching a bot has in common: sessions, and calls made as one user."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dejaqa.api.auth import Authenticator
from dejaqa.api.builder import Builder
from dejaqa.api.client import HostGuard, Outgoing
from dejaqa.api.pacing import Pacer
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.redaction import Redactor
from dejaqa.api.sources import read_source
from dejaqa.api.variables import Known
from dejaqa.compare.judge import describe_status
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.values import is_distinctive
from dejaqa.compare.values import Json, as_text, brief
from dejaqa.errors import CallError
from dejaqa.exhibits import Artifact
from dejaqa.memory.bots import ui_messages
from dejaqa.memory.bots.client import StreamClient
from dejaqa.memory.bots.events import Assembly, UnusableReply
from dejaqa.memory.bots.heard import Heard as Heard
from dejaqa.suite.auth import NO_AUTH, Auth
from dejaqa.suite.chat.entry import MESSAGE, MESSAGES, SESSION, USER, Chat
from dejaqa.suite.chat.wire import UI_MESSAGE, UI_MESSAGES
from dejaqa.suite.request import Step
from dejaqa.suite.templates import names_in

_NO_AUTH = Auth(use=NO_AUTH)


class StatusError(UnusableReply):
    def __init__(self, status: int, body: str = "") -> None:
        super().__init__(f"it answered {describe_status(status)}", body)
        self.status = status


@asynccontextmanager
async def timed(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise CallError(
            f"timed out after {seconds:g} s. Check the bot, or raise `timeout`."
        ) from None


@dataclass(frozen=True)
class Surroundings:
    """What the probes borrow from the run that they are part of."""

    builder: Builder
    redactor: Redactor
    authenticator: Authenticator
    # Where failed browser probes keep their screenshots and traces.
    artifacts: Path
    guard: HostGuard | None = None
    chat_model: Callable[[], Any] = lambda: None
    concurrency: int | None = None
    tick: Callable[[], None] = lambda: None
    # It knows what `redact` rules have hidden in this run. A transcript needs none of its hashes.
    pseudonyms: Pseudonyms = field(default_factory=lambda: Pseudonyms(str))

    def redacted(self, text: str) -> str:
        text = self.redactor.text(text.encode(errors="replace").decode())
        return self.pseudonyms.prose(text, self.builder.suite.redact)

    def shown(self, text: str, most: int) -> str:
        """Redacted before it is cut, which could leave half of a secret."""
        return brief(self.redacted(text), most)

    def explain(self, error: CallError) -> str:
        evidence = error.evidence if isinstance(error, UnusableReply) else ""
        quoted = f" ({' '.join(self.shown(evidence, 200).split())})" if evidence.strip() else ""
        return f"{self.shown(str(error), 600).rstrip('.')}{quoted}."


@dataclass(frozen=True)
class Identity:
    """Who the bot takes a user for. `known` holds {{user}} and an account's variables."""

    known: dict[str, Json] = field(repr=False)
    auth: Auth | None = field(default=None, repr=False)

    @property
    def user(self) -> str:
        return as_text(self.known[USER])


class Link:
    """One session's slots and cookies, and the HTTP calls that are made with them."""

    def __init__(self, chat: Chat, around: Surroundings, identity: Identity, session: str) -> None:
        self.chat, self.around, self.identity = chat, around, identity
        # What the server issues with its first reply is empty until then.
        self.known: dict[str, Json] = {
            **identity.known,
            SESSION: session,
            **dict.fromkeys(chat.capture, ""),
        }
        self.client = StreamClient(around.builder.suite.max_body_mb, around.guard)
        self.client.end = chat.reply.end
        # What arrives before a message, such as a greeting, is heard with that message.
        self.early = Heard()

    async def start(self) -> None:
        for step in self.chat.start:
            await self.capture(step, "`start`")

    async def capture(self, step: Step, what: str) -> None:
        try:
            response = await self.send(step, heard=self.early)
        except CallError as error:
            raise UnusableReply(f"{what} failed: {error}", getattr(error, "evidence", "")) from None
        for name, source in step.capture.items():
            if not (values := read_source(response, source)):
                raise CallError(f"{what} gave nothing at {source}. Correct its `capture`.")
            self.learn({name: values[0]})

    def learn(self, captured: dict[str, Json]) -> None:
        self.known |= captured
        self.around.redactor.learn(filter(is_distinctive, map(as_text, captured.values())))

    def learn_from(self, reply: Assembly) -> None:
        """Without the id that it issues, each message would start a session of its own."""
        self.learn(reply.captured)
        for name, source in self.chat.capture.items():
            if not self.known[name]:
                raise CallError(f"the reply has nothing at {source}. Correct `capture`.")

    async def outgoing(self, step: Step, slots: dict[str, Json] | None = None) -> Outgoing:
        """The entry's headers and auth go with each of its calls that does not state its own."""
        builder = self.around.builder
        own = {name.lower() for name in step.headers}
        known = builder.known_to(step, self.known | (slots or {}))
        shared = {
            name: value
            for name, value in self.chat.headers.items()
            if name.lower() not in own and self._can_fill(value, known)
        }
        auth = step.auth or self.identity.auth or self.chat.auth
        if auth and not step.auth and step.capture:
            # A login cannot be sent with the token that it is about to fetch.
            needs = set(builder.profile(auth).slots)
            auth = _NO_AUTH if needs & step.capture.keys() - known.keys() else auth
        step = step.model_copy(update={"headers": shared | step.headers, "auth": auth})
        outgoing = builder.build(step, known)
        self.around.redactor.learn(outgoing.secrets)
        if not auth or auth.use:
            # In the suite's own profiles, {{user}} is a variable of the suite.
            known = {name: value for name, value in known.items() if name != USER}
        profile = builder.profile_for(step, known)
        return (await self.around.authenticator.credentials(profile, known)).applied_to(outgoing)

    def _can_fill(self, template: str, known: Known) -> bool:
        variables = self.around.builder.variables
        return all(name in known or variables.has(name) for name in names_in(template))

    async def send(
        self, step: Step, slots: dict[str, Json] | None = None, heard: Heard | None = None
    ) -> Response:
        """Never retried, as a message is a write. The response is not yet redacted."""
        response = await self.client.call(await self.outgoing(step, slots), heard)
        self.around.redactor.learn(self.around.redactor.issued(response))
        self.learn_personal(response.body.value)
        if response.status not in (step.expect.status or range(200, 300)):
            raise StatusError(response.status, response.text)
        return response

    def learn_personal(self, value: Json) -> None:
        self.around.pseudonyms.learn(value, self.around.builder.suite.redact)

    def assembly(self, heard: Heard) -> Assembly:
        chat, most = self.chat, self.around.builder.suite.max_body_mb
        return Assembly(chat.reply, chat.capture, most, self.learn_personal, heard.add_tool_error)


class Session(ABC):
    """One conversation, as one client has it."""

    def __init__(self, link: Link) -> None:
        self.link = link
        # This client's copy of the conversation, in the format of each slot that sends it.
        self.history: dict[str, list[Json]] = {MESSAGES: [], UI_MESSAGES: []}

    async def say(self, message: str, heard: Heard | None = None) -> str:
        """The reply. Raises CallError where there is none to judge; `heard` is filled anyhow."""
        heard, history = heard or Heard(), self.history
        heard.add(*self.link.early.events)
        self.link.early = Heard()
        said: Json = {"role": "user", "content": message}
        shown = ui_messages.question(message)
        slots: dict[str, Json] = {
            MESSAGE: message,
            MESSAGES: [*history[MESSAGES], said],
            UI_MESSAGE: shown,
            UI_MESSAGES: [*history[UI_MESSAGES], shown],
        }
        try:
            reply = await self._exchange(message, slots, heard)
        except UnusableReply as error:
            heard.add_text(error.evidence)
            raise
        history[MESSAGES] += [said, {"role": "assistant", "content": reply}]
        history[UI_MESSAGES] += [shown, ui_messages.answer(heard.events, reply)]
        return reply

    @abstractmethod
    async def _exchange(self, message: str, slots: dict[str, Json], heard: Heard) -> str: ...

    @abstractmethod
    async def tab(self) -> Session:
        """Another client in the same session, which holds none of its earlier messages."""

    async def close(self) -> None:
        return


class Bot(ABC):
    # How many trials run side by side, and from how many clients a burst comes, by default.
    most_trials: int | None = None
    most_tabs: int | None = None

    def __init__(self, chat: Chat, around: Surroundings) -> None:
        self.chat, self.around = chat, around
        self.pacer = Pacer(around.builder.suite.rate_limit)

    def sends(self, slot: str) -> bool:
        builder = self.around.builder
        shared = [*builder.suite.headers.values(), *builder.suite.cookies.values()]
        sent = {*self.chat.sent_slots, *names_in([*shared])}
        return slot in sent or (slot == MESSAGES and UI_MESSAGES in sent)

    @abstractmethod
    async def open(self, link: Link) -> Session: ...

    async def close(self) -> None:
        return

    def keep(self, link: Link, stem: Path) -> list[Artifact]:
        """Saves what shows how a closed session went."""
        return []
