"""What a page receives from its servers while it waits for a reply."""

from __future__ import annotations

import asyncio
import json
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote_plus

from dejaqa.api.compression import too_large
from dejaqa.compare.response import bare_type
from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Heard, StatusError
from dejaqa.memory.bots.events import Event, Splitter

if TYPE_CHECKING:
    from playwright.async_api import WebSocket


# What a page gets as data, and not as its own code and styles.
_DATA = re.compile(r"json|event-stream|text/(?:plain|html|x-component)")
# Socket.IO writes a packet's type before its JSON.
_PACKET_TYPE = re.compile(r"\A\d+(?=[\[{])")


class Wiretap:
    """Keeps the data that a page receives, from any address, until an exchange takes it."""

    def __init__(self, max_body_mb: float) -> None:
        self._most = self._room = int(max_body_mb * 2**20)
        self._splitters: dict[int, Splitter] = {}
        self._events: list[Event] = []

    def on_socket(self, socket: WebSocket) -> None:
        socket.on("framereceived", self._on_frame)

    def _on_frame(self, frame: str | bytes) -> None:
        if isinstance(frame, str) and self._has_room(frame):
            self._events.append(Event(_PACKET_TYPE.sub("", frame)))

    def on_report(self, report: dict[str, Any]) -> None:
        number, what, text = report["id"], report["what"], report.get("text") or ""
        if what == "head" and _DATA.search(report["type"]):
            self._splitters[number] = Splitter(bare_type(report["type"]))
        elif what == "event" and self._has_room(text):
            self._events.append(Event(text, report["name"]))
        elif number in self._splitters and self._has_room(text):
            self._events += self._splitters[number].feed(text)
            if what != "text":
                self._events += self._splitters.pop(number).finish()

    def _has_room(self, text: str) -> bool:
        self._room -= len(text)
        return self._room >= 0

    def hand_over(self, heard: Heard) -> None:
        heard.add(*self._events)
        self._events, self._room = [], self._most


@dataclass
class _Transfer:
    splitter: Splitter = field(default_factory=lambda: Splitter(""))
    size: int = 0
    # An EventSource never says that it has ended.
    is_endless: bool = False


class Traffic:
    """Follows the URLs that match `pattern`, or without one, the calls that carry the message."""

    def __init__(self, pattern: str | None, max_body_mb: float) -> None:
        self._pattern, self._max_body_mb = pattern, max_body_mb
        self._open: dict[int, _Transfer] = {}
        self._message = ""
        self._queue: asyncio.Queue[Event | CallError | None] = asyncio.Queue()

    @property
    def is_streaming(self) -> bool:
        return any(not transfer.is_endless for transfer in self._open.values())

    def expect(self, message: str) -> None:
        self._message, self._queue = message, asyncio.Queue()
        if not self._pattern:
            self._open.clear()

    def arrived(self) -> list[Event]:
        found = [self._queue.get_nowait() for _ in range(self._queue.qsize())]
        return [event for event in map(_raised, found) if event]

    async def receive(self) -> Event | None:
        return _raised(await self._queue.get())

    def _is_wanted(self, url: str, sent: str = "") -> bool:
        if self._pattern:
            return fnmatchcase(url, f"*{self._pattern}*")
        spellings = (self._message, json.dumps(self._message)[1:-1])
        return bool(self._message) and any(s in sent + unquote_plus(url + sent) for s in spellings)

    def on_socket(self, socket: WebSocket) -> None:
        def on_frame(frame: str | bytes) -> None:
            text = frame if isinstance(frame, str) else frame.decode(errors="replace")
            self._queue.put_nowait(Event(text))

        if self._pattern and self._is_wanted(socket.url):
            socket.on("framereceived", on_frame)
            socket.on("close", lambda _: self._queue.put_nowait(None))

    def on_report(self, report: dict[str, Any]) -> None:
        """From traffic.js."""
        number, what = report["id"], report["what"]
        if what == "open" and self._is_wanted(report["url"], report["sent"]):
            self._open[number] = _Transfer()
        elif transfer := self._open.get(number):
            try:
                self._follow(transfer, what, report)
            except CallError as error:
                self._queue.put_nowait(error)
                what = "end"
            if what == "end":
                del self._open[number]

    def _follow(self, transfer: _Transfer, what: str, report: dict[str, Any]) -> None:
        transfer.size += len(text := report.get("text") or "")
        if transfer.size > self._max_body_mb * 2**20:
            raise too_large(self._max_body_mb)
        if what == "broken":
            raise CallError("the page's call to the bot broke off. Check the service.")
        events: list[Event | None] = []
        if what == "head":
            if report["status"] >= 400:
                raise StatusError(report["status"])
            transfer.splitter = Splitter(bare_type(report["type"]))
        elif what == "event":
            events, transfer.is_endless = [Event(text, report["name"])], True
        else:
            events = [*transfer.splitter.feed(text)]
            events += [*transfer.splitter.finish(), None] if what == "end" else []
        for event in events:
            self._queue.put_nowait(event)


def _raised(found: Event | CallError | None) -> Event | None:
    if isinstance(found, CallError):
        raise found
    return found
