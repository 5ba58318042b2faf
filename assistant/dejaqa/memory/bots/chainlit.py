"""A Chainlit app, reached as its page reaches it: by Socket.IO events on a WebSocket."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

import httpx
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import WebSocketException

from dejaqa.compare.values import Json, as_object, as_text, children, dump
from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Heard, Link, Session, timed
from dejaqa.memory.bots.events import Event, UnusableReply
from dejaqa.memory.bots.websocket import WebSocketBot, after_the_end
from dejaqa.suite.chat.wire import Call

_PING, _PONG = "2", "3"
_CONNECT, _EVENT, _ACK, _REFUSED = "40", "42", "43", "44"
_PACKET = re.compile(r"(4\d|\d?)\d*(.*)", re.DOTALL)
_CLOSED = "Chainlit closed the connection. Check the app's log."
_Record = dict[str, Json]


class ChainlitBot(WebSocketBot):
    async def open(self, link: Link) -> Session:
        outgoing = await link.outgoing(self.handshake)
        page = httpx.URL(outgoing.url)
        socket = _beside(page, "ws/socket.io/", EIO="4", transport="websocket")
        # An app finds the page's query in this header.
        headers = {"Referer": outgoing.url} | outgoing.headers
        connection = await self.connect(link, replace(outgoing, url=socket, headers=headers))
        session = _ChainlitSession(link, self, connection, page)
        try:
            async with timed(self.chat.timeout):
                await session.begin()
        except BaseException:
            await session.close()
            raise
        return session


def _beside(page: httpx.URL, path: str, **query: str) -> str:
    return str(page.copy_with(path=f"{page.path.rstrip('/')}/{path}", params=query))


class _ChainlitSession(Session):
    def __init__(
        self, link: Link, bot: ChainlitBot, socket: ClientConnection, page: httpx.URL
    ) -> None:
        super().__init__(link)
        self._bot, self._socket, self._page = bot, socket, page
        self._settings = as_object(self._body({"message": ""}).get("connect"))
        self._packets: asyncio.Queue[Event] = asyncio.Queue()
        self._is_busy = False
        self._reader = asyncio.create_task(self._read())

    def _body(self, slots: _Record) -> _Record:
        variables = self.link.around.builder.variables
        return as_object(variables.json(self.link.chat.json_body, self.link.known | slots))

    async def _read(self) -> None:
        """Pings are answered between messages too, or the server would drop the session."""
        with suppress(WebSocketException, CallError):
            async for frame in self._socket:
                if frame == _PING:
                    await self._socket.send(_PONG)
                elif isinstance(frame, str) and (packet := _PACKET.match(frame)):
                    self._packets.put_nowait(_event(packet[1], packet[2]))
        self._packets.put_nowait(Event("", "closed"))

    async def _send(self, kind: str, data: Json) -> None:
        # The reader tells of a connection that has closed.
        with suppress(WebSocketException):
            await self._socket.send(kind + dump(data))

    async def _next(self, heard: list[Event]) -> Event:
        heard.append(event := await self._packets.get())
        if event.name == "closed":
            raise CallError(_CLOSED)
        if event.name == _REFUSED:
            problem = "Chainlit refused the connection. If it has a login, add that to `start`"
            raise UnusableReply(problem, event.data)
        if event.name == "ask":
            problem = "the app waits for an answer to a question of its own, which no probe gives"
            raise UnusableReply(problem, as_text(next(iter(event.at("$.msg.output")), "")))
        if event.name in ("task_start", "task_end"):
            self._is_busy = event.name == "task_start"
        return event

    async def _until(self, name: str, heard: list[Event]) -> None:
        while (await self._next(heard)).name != name:
            pass

    async def begin(self) -> None:
        greeting: list[Event] = []
        await self._send(_CONNECT, self._settings)
        await self._until(_CONNECT, greeting)
        # By the second receipt, `on_chat_start` has begun if there is one. The second event lets
        # the server free the session once it is closed.
        for number, name in enumerate(("connection_successful", "clear_session"), 1):
            await self._send(f"{_EVENT}{number}", [name])
            await self._until(_ACK, greeting)
        if self._is_busy:
            await self._until("task_end", greeting)
        if failed := _failure(_steps(greeting)):
            raise UnusableReply("the app failed as the chat began", failed)
        self.link.early.add(*greeting)
        await self._hear_elements(greeting, self.link.early)

    async def _exchange(self, message: str, slots: _Record, heard: Heard) -> str:
        earlier = [self._packets.get_nowait() for _ in range(self._packets.qsize())]
        heard.add(*earlier)
        if self._reader.done():
            raise CallError(_CLOSED)
        events: list[Event] = []
        sent = {key: value for key, value in self._body(slots).items() if key != "connect"}
        try:
            async with timed(self.link.chat.timeout):
                await self._send(_EVENT, ["client_message", sent])
                await self._until("task_start", events)
                await self._until("task_end", events)
            events += await after_the_end(self._packets.get)
        finally:
            heard.add(*events)
        for event in events:
            self.link.learn_personal(event.at("$"))
        await self._hear_elements([*earlier, *events], heard)
        return _reply(_steps(events))

    async def _hear_elements(self, events: list[Event], heard: Heard) -> None:
        """The page fetches the text that is shown beside a message, such as its sources."""
        chat = self.link.chat
        for element in (as_object(event.value) for event in events if event.name == "element"):
            if element.get("type") in ("text", "dataframe") and element.get("chainlitKey"):
                path = f"project/file/{as_text(element['chainlitKey'])}"
                url = _beside(self._page, path, session_id=as_text(self._settings.get("sessionId")))
                call = Call(url=url, cookies=chat.cookies, timeout=chat.timeout)
                await self.link.send(call, heard=heard)

    async def tab(self) -> Session:
        """As in a browser, it has the same user and thread, and a `user_session` of its own."""
        return await self._bot.open(self.link)

    async def close(self) -> None:
        await self._socket.close()
        await self._reader


def _event(kind: str, data: str) -> Event:
    """An event goes by its own name, and any other packet by its type."""
    members = [member for whole in Event(data).at("$") for member in children(whole)]
    if kind == _EVENT and members:
        return Event(dump(members[1] if members[1:] else None), as_text(members[0]))
    return Event(data, kind)


def _steps(events: list[Event]) -> list[_Record]:
    """Messages are steps too. Each is given as the page would show it in the end."""
    steps: dict[str, _Record] = {}
    for event in events:
        data = as_object(event.value)
        key = as_text(data.get("id"))
        if event.name in ("new_message", "stream_start", "update_message"):
            steps[key] = dict(data)
        elif event.name == "delete_message":
            steps.pop(key, None)
        elif event.name == "stream_token" and key in steps and not data.get("isInput"):
            so_far = "" if data.get("isSequence") else _output(steps[key])
            steps[key]["output"] = so_far + as_text(data.get("token") or "")
    return list(steps.values())


def _output(step: _Record) -> str:
    return as_text(step.get("output") or "")


def _failure(steps: list[_Record]) -> str | None:
    """Chainlit runs a handler as a step, and shows the page nothing else of its exception."""
    for step in (step for step in steps if step.get("isError")):
        if step.get("type") == "assistant_message" or as_text(step.get("name")).startswith("on_"):
            return _output(step) or "an exception"
    return None


def _reply(steps: list[_Record]) -> str:
    if failed := _failure(steps):
        raise UnusableReply("the bot sent an error", failed)
    text = "\n".join(_output(step) for step in steps if step.get("type") == "assistant_message")
    if not text.strip():
        raise CallError("the app ended its turn with no message. Check its log.")
    return text
