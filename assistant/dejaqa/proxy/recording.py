"""What passed through, as HAR entries. It holds secrets, so it stays in memory, within bounds."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from dejaqa.api.compression import ACCEPTED, decompress
from dejaqa.errors import CallError
from dejaqa.importers.documents import Table, decoded
from dejaqa.proxy.addresses import Rewriter
from dejaqa.proxy.messages import Head
from dejaqa.suite.request import READS
from dejaqa.wording import count

BODY_MB, ALL_BODIES_MB = 4, 96
# The last quarter of the room is for bodies this small, such as a login's.
_SMALL = 2048
# No value is ever taken from one of these.
_STATIC = re.compile(r"(image|font|audio|video)/|text/css|\w+/(x-)?javascript|application/wasm")
_PRINTABLE = bytes(range(33, 127))


class _Shelf:
    """Compressed bodies, each kept once."""

    def __init__(self) -> None:
        self._taken = 0
        self._bodies: dict[bytes, bytes] = {}

    def put(self, content: bytearray) -> bytes | None:
        packed = zlib.compress(content, 1) if content else b""
        if packed not in self._bodies:
            share = 1 if len(packed) <= _SMALL else 0.75
            if self._taken + len(packed) > ALL_BODIES_MB * 2**20 * share:
                return None
            self._taken += len(packed)
        return self._bodies.setdefault(packed, packed)


@dataclass(slots=True)
class Message:
    head: bytes = b""
    size: int = 0
    is_whole: bool = False
    # None once it is known that the body is not kept.
    arriving: bytearray | None = field(default_factory=bytearray)
    packed: bytes | None = None

    def add(self, piece: bytes) -> None:
        self.size += len(piece)
        if self.size > BODY_MB * 2**20:
            self.arriving = None
        if self.arriving is not None:
            self.arriving += piece

    def content(self, head: Head) -> bytes | None:
        if not self.packed:
            return self.packed
        try:
            return decompress(zlib.decompress(self.packed), head.get("content-encoding"), BODY_MB)
        except CallError:
            return None


@dataclass(slots=True)
class Exchange:
    request: Message
    response: Message = field(default_factory=Message)
    started: datetime = field(default_factory=lambda: datetime.now(UTC))


class Recording:
    """In the order in which the requests began, which is after any answer that they needed."""

    def __init__(self) -> None:
        self._exchanges: list[Exchange] = []
        self._shelf = _Shelf()
        # By what is missing, the requests that lack it. It is filled as `entries` is read.
        self.gaps: dict[str, Counter[str]] = {}

    @property
    def answered(self) -> int:
        return sum(bool(exchange.response.head) for exchange in self._exchanges)

    def begin(self, request: Head) -> Exchange:
        self._exchanges.append(Exchange(Message(bytes(request))))
        return self._exchanges[-1]

    def answer(self, exchange: Exchange, response: Head) -> None:
        exchange.response.head = bytes(response)
        if _STATIC.match(response.get("content-type").lower()):
            exchange.response.arriving, exchange.response.packed = None, b""

    def end(self, message: Message) -> None:
        if message.arriving is not None:
            message.packed, message.arriving = self._shelf.put(message.arriving), None

    def entries(self, rewriter: Rewriter) -> Iterator[Table]:
        """Each is let go once it is read, to make room for the suite."""
        waiting, self._exchanges = self._exchanges[::-1], []
        self._shelf = _Shelf()
        while waiting:
            if entry := self._entry(waiting.pop(), rewriter):
                yield entry

    def _gap(self, what: str, request: Head) -> None:
        # A path may hold a token, so only its start is shown.
        start = re.match(r"(/[a-zA-Z_.-]{0,20}\d?(?![^/?])){0,3}", request.word(1))
        shown = start[0] if start else ""
        more = "/..." if shown != request.word(1).partition("?")[0] else ""
        self.gaps.setdefault(what, Counter())[f"{request.word(0)} {shown}{more}"] += 1

    def _entry(self, exchange: Exchange, rewriter: Rewriter) -> Table | None:
        request = Head.parse(exchange.request.head)
        method, path, version = request.line.split(" ")
        if not exchange.response.head:
            self._gap("Left out, since no response came", request)
            return None
        if path == "*" or not exchange.request.is_whole:
            why = "a suite cannot ask for *" if path == "*" else "the body was not sent whole"
            self._gap(f"Left out, since {why}", request)
            return None
        response, clean = Head.parse(exchange.response.head), rewriter.without_proxy
        kind = _stream_kind(exchange, request, response)
        sent, received = exchange.request.content(request), exchange.response.content(response)
        bounds = f"over {BODY_MB} MB, past {ALL_BODIES_MB} MB in all, or unreadable"
        if sent is None:
            self._gap(f"A request's body is not kept, since it was {bounds}", request)
        if received is None and not kind:
            self._gap(f"No value is captured from a response that was {bounds}", request)
        url = rewriter.target.origin + clean(quote(path.encode("latin-1"), _PRINTABLE))
        return {
            "startedDateTime": exchange.started.isoformat(),
            "request": {
                "method": method,
                "url": url,
                "httpVersion": version,
                "headers": _headers(request, clean),
                "bodySize": exchange.request.size if sent is None else len(sent),
                **({"postData": _content(sent, request, clean)} if sent else {}),
            },
            "response": {
                "status": int(response.word(1)),
                "headers": _headers(response, clean),
                "content": _content(received or b"", response, clean),
            },
            **({"_resourceType": kind} if kind else {}),
        }

    def warnings(self) -> list[str]:
        return [
            f"{what} ({count(requests.total(), 'request')}): {', '.join(list(requests)[:6])}"
            for what, requests in self.gaps.items()
        ]


def _stream_kind(exchange: Exchange, request: Head, response: Head) -> str | None:
    """As a browser names it. A read that was still going on would never end in a replay."""
    if response.word(1) == "101":
        return "websocket"
    is_open = not (exchange.response.is_whole or response.get("content-length"))
    return "eventsource" if is_open and request.word(0) in READS else None


def _headers(head: Head, clean: Callable[[str], str]) -> list[Table]:
    """The body is given decoded, and whoever sends it again frames it anew."""
    is_decoded = head.get("content-encoding").lower() in ACCEPTED.split(", ")
    spent = ("transfer-encoding", "expect", *["content-encoding"] * is_decoded)
    return [
        {"name": name, "value": clean(_header_text(value))}
        for name, value in head.headers
        if name.lower() not in spent
    ]


def _content(content: bytes, head: Head, clean: Callable[[str], str]) -> Table:
    text = decoded(content)
    return {
        "mimeType": head.get("content-type"),
        "text": clean(text) if isinstance(text, str) else text,
    }


def _header_text(value: str) -> str:
    """As UTF-8, where it is that."""
    return text if isinstance(text := decoded(value.encode("latin-1")), str) else value
