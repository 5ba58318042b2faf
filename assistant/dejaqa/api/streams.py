"""The first events of a response that may never end."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from itertools import islice

import httpx

from dejaqa.api.compression import decompress, too_large
from dejaqa.compare.response import EVENT_STREAM, bare_type

# Without it, a stream that used to end could hang after the same events, and pass.
_STILL_OPEN = b"event: still open at the timeout\n\n"
_LINE = re.compile(rb"([^\r\n]*+)(?:\r\n|\n|\r)")


def is_stream(reply: httpx.Response, events: int) -> bool:
    """Another body that is still coming may be a slow download, unless the suite counts events."""
    return _is_event_stream(reply) or (bool(events) and reply.is_success)


async def first_events(
    reply: httpx.Response, most: int, deadline: float | None, max_body_mb: float
) -> tuple[bytes, bool]:
    """At `most` so many, or with 0, all that come in time. Also says whether it is still open."""
    content, encodings = bytearray(), reply.headers.get("content-encoding", "")
    split = _events if _is_event_stream(reply) else _lines

    def whole_events() -> list[bytes]:
        so_far = decompress(bytes(content), encodings, max_body_mb, is_open=True)
        return list(islice(split(so_far), most or None))

    try:
        async with asyncio.timeout_at(deadline):
            async for chunk in reply.aiter_raw():
                content += chunk
                if len(content) > max_body_mb * 2**20:
                    raise too_large(max_body_mb)
                if most and len(events := whole_events()) == most:
                    return b"".join(events), True
    except TimeoutError:
        return b"".join(whole_events()) + _STILL_OPEN * _is_event_stream(reply), True
    return decompress(bytes(content), encodings, max_body_mb), False


def _is_event_stream(reply: httpx.Response) -> bool:
    return bare_type(reply.headers.get("content-type", "")) == EVENT_STREAM


def _ended_lines(content: bytes) -> Iterator[bytes]:
    end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
    return (line[1] for line in _LINE.finditer(content.removeprefix(b"\xef\xbb\xbf"), 0, end))


def _lines(content: bytes) -> Iterator[bytes]:
    return (line + b"\n" for line in _ended_lines(content) if line.strip())


def _events(content: bytes) -> Iterator[bytes]:
    """A blank line ends one. Comments and a `retry` alone are none."""
    fields: list[bytes] = []
    for line in _ended_lines(content):
        if line:
            fields += [line] * (not line.startswith(b":"))
            continue
        if any(field.partition(b":")[0] in (b"data", b"event") for field in fields):
            yield b"\n".join(fields) + b"\n\n"
        fields = []
