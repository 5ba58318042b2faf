"""A bot on a WebSocket. Each session has a connection of its own."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosedOK, InvalidStatus, WebSocketException

from dejaqa.api.bodies import make_payload
from dejaqa.api.client import Outgoing
from dejaqa.api.failures import explain_failure
from dejaqa.compare.values import Json
from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Bot, Heard, Link, Session, StatusError, Surroundings, timed
from dejaqa.memory.bots.events import Event
from dejaqa.suite.chat.entry import SESSION, Chat
from dejaqa.suite.request import Step

_QUIET = 0.3
_GREETING_WAIT = 1.0
_AFTER_THE_END = 0.03


async def after_the_end(receive: Callable[[], Awaitable[Event | None]]) -> list[Event]:
    """What follows an end marker at once. Anything later is heard with the next message."""
    events = []
    with suppress(TimeoutError, WebSocketException):
        async with asyncio.timeout(_QUIET):
            while event := await asyncio.wait_for(receive(), _AFTER_THE_END):
                events.append(event)
    return events


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """A redirect would carry the credentials to an address that no guard has seen."""
        return exc


class WebSocketBot(Bot):
    """`address` is the entry's, with http in place of ws."""

    def __init__(self, chat: Chat, around: Surroundings, address: str) -> None:
        super().__init__(chat, around)
        place = "url" if chat.url else "path"
        bare = {"form": None, "body": None, "json_body": None, place: address}
        self.handshake: Step = chat.request.model_copy(update=bare)
        self._greets: bool | None = None

    async def open(self, link: Link) -> Session:
        socket = await self.connect(link, await link.outgoing(self.handshake))
        session = _SocketSession(link, self, socket)
        if self._greets is not False:
            # A greeting would be taken for the first reply, and that for the second.
            self._greets = await session.skip_greeting() or bool(self._greets)
        return session

    async def connect(self, link: Link, outgoing: Outgoing) -> ClientConnection:
        if self.around.guard:
            self.around.guard(outgoing.url)
        async with timed(self.chat.timeout):
            return await self._connect(link, outgoing)

    async def _connect(self, link: Link, outgoing: Outgoing) -> ClientConnection:
        url, is_tls = httpx.URL(outgoing.url), outgoing.url.startswith("https")
        headers = {n: v for n, v in outgoing.headers.items() if n.lower() != "content-type"}
        if cookies := link.client.cookies_for(outgoing):
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        try:
            return await _Connect(
                "ws" + outgoing.url.removeprefix("http"),
                additional_headers=headers,
                ssl=outgoing.route.ssl_context() if is_tls else None,
                proxy=outgoing.route.proxy_for(url),
                max_size=int(self.around.builder.suite.max_body_mb * 2**20),
                open_timeout=None,
                close_timeout=1,
            )
        except InvalidStatus as error:
            raise StatusError(error.response.status_code) from None
        except ConnectionRefusedError:
            raise CallError(
                f"cannot connect to {url.netloc.decode()}. Is the service running?"
            ) from None
        except (OSError, WebSocketException, ValueError) as error:
            raise explain_failure(error, url.netloc.decode(), is_tls) from None


class _SocketSession(Session):
    def __init__(self, link: Link, bot: WebSocketBot, socket: ClientConnection) -> None:
        super().__init__(link)
        self._bot, self._socket = bot, socket
        self._reading = asyncio.Lock()
        self._waiting = 0

    async def skip_greeting(self) -> bool:
        greets, receive = False, partial(self._receive, self.link.early)
        with suppress(TimeoutError, WebSocketException):
            async with asyncio.timeout(5 * _GREETING_WAIT):
                while await asyncio.wait_for(receive(), _QUIET if greets else _GREETING_WAIT):
                    greets = True
        return greets

    async def _exchange(self, message: str, slots: dict[str, Json], heard: Heard) -> str:
        link, builder = self.link, self.link.around.builder
        known = link.known | slots
        payload = make_payload(link.chat.request, builder.variables, known, builder.suite.folder)
        link.around.redactor.learn(link.around.redactor.named_secrets(payload.fields))
        assembly, receive = link.assembly(heard), partial(self._receive, heard)
        self._waiting += 1
        try:
            await self._socket.send(payload.content.decode())
            async with self._reading, timed(link.chat.timeout):
                text = await assembly.read(receive, self._quiet)
                if assembly.has_ended and self._waiting == 1:
                    await after_the_end(receive)
        except WebSocketException as error:
            raise CallError(
                f"the WebSocket closed before the reply was complete ({error})."
            ) from None
        finally:
            self._waiting -= 1
        link.learn_from(assembly)
        return text

    def _quiet(self) -> float | None:
        """While other messages wait on this connection, each frame is one reply."""
        return None if self.link.chat.reply.end else _QUIET * (self._waiting == 1)

    async def _receive(self, heard: Heard) -> Event | None:
        try:
            frame = await self._socket.recv()
        except ConnectionClosedOK:
            return None
        heard.add(
            event := Event(frame if isinstance(frame, str) else frame.decode(errors="replace"))
        )
        return event

    async def tab(self) -> Session:
        """Where no id is sent, the connection is the session, so a burst shares it."""
        return await self._bot.open(self.link) if self._bot.sends(SESSION) else self

    async def close(self) -> None:
        await self._socket.close()
