"""A session's HTTP client, which keeps what it reads even where the call then fails."""

from __future__ import annotations

import asyncio
import codecs
import re
from contextlib import suppress
from contextvars import ContextVar

import aiohttp
import httpx

from dejaqa.api.client import Client, Outgoing
from dejaqa.api.compression import decompress, too_large
from dejaqa.compare.response import Response, media_type_of
from dejaqa.errors import CallError
from dejaqa.memory.bots.events import Splitter, events_in
from dejaqa.memory.bots.heard import Heard
from dejaqa.suite.chat.wire import Match

_SSE_COMMENT = re.compile(r"^:.*", re.MULTILINE)
_LINGER = 0.25
# A burst's messages share one client, and each has a task of its own.
_HEARD: ContextVar[Heard | None] = ContextVar("heard", default=None)


class StreamClient(Client):
    """Stops soon after the end marker, since some servers leave the stream open."""

    end: Match | None = None

    def cookies_for(self, outgoing: Outgoing) -> dict[str, str]:
        """What it would send there, for a connection that it does not make itself."""
        request = httpx.Request("GET", outgoing.url)
        self._add_cookies(request, outgoing)
        pairs = (pair.partition("=") for pair in request.headers.get("cookie", "").split("; "))
        return {name: value for name, _, value in pairs if name}

    async def call(self, outgoing: Outgoing, heard: Heard | None) -> Response:
        _HEARD.set(heard)
        return await self.send(outgoing, keep_cookies=True)

    async def _read(self, reply: httpx.Response) -> bytes:
        if (heard := _HEARD.get()) is None:
            return await super()._read(reply)
        heard.add_headers(reply.headers)
        media_type, content = media_type_of(dict(reply.headers)), bytearray()
        encodings = reply.headers.get("content-encoding", "")
        try:
            await self._fill(content, reply, Splitter("" if encodings else media_type))
        finally:
            with suppress(CallError):
                so_far = decompress(bytes(content), encodings, self._max_body_mb, is_open=True)
                text = so_far.decode(reply.encoding or "utf-8", "replace")
                heard.add(*events_in(text, media_type))
                heard.add_text("\n".join(_SSE_COMMENT.findall(text)))
        return decompress(bytes(content), encodings, self._max_body_mb)

    async def _fill(self, content: bytearray, reply: httpx.Response, splitter: Splitter) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        try:
            async with asyncio.timeout(None) as lingering:
                async for chunk in reply.aiter_raw():
                    content += chunk
                    if len(content) > self._max_body_mb * 2**20:
                        raise too_large(self._max_body_mb)
                    if self.end and not lingering.when():
                        events = splitter.feed(decoder.decode(chunk))
                        if any(event.matches(self.end) for event in events):
                            lingering.reschedule(asyncio.get_running_loop().time() + _LINGER)
        except (TimeoutError, httpx.HTTPError, aiohttp.ClientError, OSError):
            if not lingering.when():
                raise
