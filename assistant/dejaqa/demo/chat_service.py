"""The demo's support bot, over JSON, SSE, NDJSON and a WebSocket, and with a web page."""

from __future__ import annotations

import asyncio
import json
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from aiohttp import web

from dejaqa.api.loop import new_loop
from dejaqa.demo.chat_memory import FAULTS, Agent, Record
from dejaqa.errors import UsageError

_FIELDS = ("user", "session", "message")


class ChatService:
    """Runs on loopback for as long as it is entered."""

    def __init__(
        self, faults: Iterable[str] = (), delay: float = 0.05, consolidation: float = 1.5
    ) -> None:
        self._faults, self._delay, self._consolidation = _known(faults), delay, consolidation
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(prefix="dejaqa-chat-")
        self._loop = new_loop("dejaqa-demo-chat")
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._folder.cleanup()

    def switch(self, *faults: str) -> None:
        """Deploys the bot anew with these faults, or with none."""
        asyncio.run_coroutine_threadsafe(self._deploy(_known(faults)), self._loop).result()

    def suite_text(self) -> str:
        return _packaged("support.yaml").replace("http://127.0.0.1:8001", self.url)

    async def _deploy(self, faults: set[str]) -> None:
        self._agent.faults = faults
        self._agent.restart()

    async def _start(self) -> None:
        file = Path(self._folder.name, "memory.db")
        self._agent = Agent(file, self._faults, self._delay, self._consolidation)
        app = web.Application()
        app.router.add_get("/", self._page)
        app.router.add_post("/chat", self._chat)
        app.router.add_post("/chat/{framing:sse|ndjson}", self._stream)
        app.router.add_get("/chat/ws", self._websocket)
        app.router.add_get("/memory", self._memory)
        app.router.add_delete("/memory", self._delete)
        app.router.add_get("/history", self._history)
        app.router.add_post("/restart", self._restart)
        app.router.add_get("/faults", self._switches)
        app.router.add_post("/faults/{names:.*}", self._switch)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket).start()

    async def _stop(self) -> None:
        await self._runner.cleanup()
        self._agent.stop()

    async def _answer(self, body: str) -> str:
        try:
            sent = json.loads(body)
            user, session, message = (str(sent[name]) for name in _FIELDS)
        except (ValueError, KeyError, TypeError):
            raise web.HTTPBadRequest(text=f"Send JSON with {', '.join(_FIELDS)}.") from None
        return await self._agent.answer(user, session, message)

    async def _events(self, body: str) -> list[str]:
        pieces = re.findall(r"\S+\s*", await self._answer(body))
        events: list[dict[str, Any]] = [*({"delta": piece} for piece in pieces), {"done": True}]
        return list(map(json.dumps, events))

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=_packaged("support.html"), content_type="text/html")

    async def _chat(self, request: web.Request) -> web.Response:
        return web.json_response({"reply": await self._answer(await request.text())})

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        events, is_sse = await self._events(await request.text()), request.path.endswith("sse")
        response = web.StreamResponse()
        response.content_type = "text/event-stream" if is_sse else "application/x-ndjson"
        await response.prepare(request)
        with suppress(ConnectionError):
            for event in events:
                await response.write((f"data: {event}\n\n" if is_sse else f"{event}\n").encode())
        return response

    async def _websocket(self, request: web.Request) -> web.WebSocketResponse:
        await (connection := web.WebSocketResponse()).prepare(request)
        with suppress(ConnectionError):
            async for frame in connection:
                for event in await self._events(frame.data):
                    await connection.send_str(event)
        return connection

    def _key(self, request: web.Request) -> str:
        return self._agent.key(request.query.get("user", ""), request.query.get("session", ""))

    def _record(self, request: web.Request) -> Record:
        return self._agent.load(self._key(request))

    async def _memory(self, request: web.Request) -> web.Response:
        return web.json_response(self._record(request).facts)

    async def _history(self, request: web.Request) -> web.Response:
        session = request.query.get("session", "")
        return web.json_response(self._record(request).sessions.get(session, []))

    async def _delete(self, request: web.Request) -> web.Response:
        self._agent.delete(self._key(request))
        return web.Response(status=204)

    async def _restart(self, _: web.Request) -> web.Response:
        self._agent.restart()
        return web.Response(status=204)

    async def _switches(self, _: web.Request) -> web.Response:
        on = self._agent.faults
        return web.json_response([{"name": n, "what": w, "on": n in on} for n, w in FAULTS.items()])

    async def _switch(self, request: web.Request) -> web.Response:
        try:
            await self._deploy(_known(filter(None, request.match_info["names"].split(","))))
        except UsageError as error:
            raise web.HTTPNotFound(text=f"{error}\n") from None
        return web.json_response({"faults": sorted(self._agent.faults)})


def _known(faults: Iterable[str]) -> set[str]:
    chosen = set(faults)
    for name in chosen - FAULTS.keys():
        raise UsageError(f'there is no fault "{name}". The faults are {", ".join(FAULTS)}.')
    return chosen


def _packaged(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
