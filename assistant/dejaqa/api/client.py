"""One HTTP call. Every way in which it can fail becomes a one-line CallError."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from sys import intern

import aiohttp
import httpx

from dejaqa.api.capture import to_response
from dejaqa.api.compression import ACCEPTED, decompress, too_large
from dejaqa.api.cookies import Cookie, Jar, cookies_in
from dejaqa.api.failures import explain_failure
from dejaqa.api.routes import CONTENT, ONCE, ROUTE, Route, Transport
from dejaqa.api.streams import first_events, is_stream
from dejaqa.compare.response import Response
from dejaqa.errors import CallError, NoResponseError

_INVALID = (httpx.InvalidURL, httpx.UnsupportedProtocol, aiohttp.NonHttpUrlClientError, ValueError)
HostGuard = Callable[[str], None]
"""Raises CallError for a URL that must not be called. It sees every redirect too."""


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    headers: dict[str, str]
    content: bytes | None
    timeout: float
    follow_redirects: bool = False
    secrets: list[str] = field(default_factory=list)
    cookies: dict[str, str] = field(default_factory=dict)
    route: Route = field(default_factory=Route)
    is_safe: bool = False
    # Whose cookies it sends and gets.
    jar: str = ""
    # How many events of a stream make the response: 0 is all that come in time, None all.
    events: int | None = None
    # What its redirects, pages and earlier attempts have set. The client adds to it.
    received: list[Cookie] = field(default_factory=list)


@cache
def _user_agent() -> str:
    return f"dejaqa/{version('dejaqa')}"


class Client:
    """Reads have no order, so the caller says whether a response's cookies go in the jar."""

    def __init__(self, max_body_mb: float, guard: HostGuard | None = None) -> None:
        self._max_body_mb = max_body_mb
        self._guard = guard
        self.jars: defaultdict[str, Jar] = defaultdict(Jar)
        self._transport = Transport()
        self._http = _Http(
            transport=self._transport,
            headers={"User-Agent": _user_agent(), "Accept-Encoding": ACCEPTED},
            timeout=None,
            trust_env=False,
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def send(self, outgoing: Outgoing, keep_cookies: bool) -> Response:
        """The response is not yet redacted."""
        try:
            async with asyncio.timeout(outgoing.timeout) as limit:
                return await self._exchange(outgoing, keep_cookies, limit)
        except TimeoutError:
            raise NoResponseError(
                f"timed out after {outgoing.timeout:g} s", "Check the service, or raise `timeout`."
            ) from None
        except (
            httpx.InvalidURL,
            httpx.HTTPError,
            aiohttp.ClientError,
            OSError,
            ValueError,
        ) as error:
            # A certificate that is not trusted is a ValueError too.
            if isinstance(error, _INVALID) and not isinstance(error, OSError):
                raise CallError(
                    f"the request is not valid: {error}. Correct it in the suite."
                ) from None
            url = httpx.URL(outgoing.url)
            raise explain_failure(error, url.netloc.decode(), url.scheme == "https") from None

    async def _exchange(
        self, outgoing: Outgoing, keep_cookies: bool, limit: asyncio.Timeout
    ) -> Response:
        headers = self._http.headers.copy()
        headers.update(httpx.Headers(outgoing.headers, encoding="utf-8"))
        request = httpx.Request(
            outgoing.method,
            outgoing.url,
            headers=headers,
            content=outgoing.content,
            extensions={ROUTE: outgoing.route, ONCE: not outgoing.is_safe},
        )
        if outgoing.headers and request.headers.get("accept") == "":
            del request.headers["accept"]
        started, fresh = time.perf_counter(), set[str]()
        for _ in range(self._http.max_redirects):
            if self._guard:
                self._guard(str(request.url))
            self._add_cookies(request, outgoing, fresh)
            # httpx's client costs as much as the call, and adds only these two things to it.
            if outgoing.follow_redirects or request.url.userinfo:
                reply = await self._http.send(request, stream=True)
            else:
                reply = await self._transport.handle_async_request(request)
            answered, is_open, table = time.perf_counter(), False, _header_table(reply.headers)
            try:
                if outgoing.events is not None and is_stream(reply, outgoing.events):
                    deadline = limit.when()
                    limit.reschedule(None)
                    content, is_open = await first_events(
                        reply, outgoing.events, deadline, self._max_body_mb
                    )
                    limit.reschedule(None if is_open and not reply.next_request else deadline)
                else:
                    content = await self._read(reply)
            finally:
                await reply.aclose()
                # httpx ties the two in a cycle, and collecting those stalls the calls in flight.
                del reply.stream
            cookies = cookies_in(reply.headers, request.url) if "set-cookie" in table else []
            (self.jars[outgoing.jar].store if keep_cookies else outgoing.received.extend)(cookies)
            if not (outgoing.follow_redirects and reply.next_request):
                # How long an open stream was listened to says nothing about the service.
                elapsed_ms = round(
                    ((answered if is_open else time.perf_counter()) - started) * 1000, 1
                )
                return to_response(
                    reply.status_code,
                    table,
                    content,
                    datetime.now(UTC),
                    outgoing.method,
                    outgoing.url,
                    elapsed_ms,
                )
            fresh.update(cookie.name for cookie in cookies)
            request = _without_foreign_headers(reply.next_request, outgoing)
        raise CallError("the redirects never end. Check the service, or drop `follow_redirects`.")

    def jar_of(self, outgoing: Outgoing) -> Jar:
        """As this request has it now."""
        jar = self.jars[outgoing.jar]
        return Jar([*jar, *outgoing.received]) if outgoing.received else jar

    def _add_cookies(
        self, request: httpx.Request, outgoing: Outgoing, fresh: Container[str] = ()
    ) -> None:
        """Those that the suite states win, except over the `fresh` ones of a redirect."""
        jar = self.jar_of(outgoing).sent_to(request.url)
        header = next((v for n, v in outgoing.headers.items() if n.lower() == "cookie"), "")
        if not (jar or header or outgoing.cookies):
            return
        home = httpx.URL(outgoing.url)
        own = outgoing.cookies if request.url.host == home.host else {}
        written = [] if _is_foreign(request.url, home) else header.split(";")
        stated = [pair.strip() for pair in written if pair.strip() and _name_in(pair) not in own]
        stated += [f"{name}={value}" for name, value in own.items()]
        stated = [pair for pair in stated if _name_in(pair) not in fresh]
        taken = set(map(_name_in, stated))
        if pairs := [f"{c.name}={c.value}" for c in jar if c.name not in taken] + stated:
            request.headers.encoding = "utf-8"
            request.headers["Cookie"] = "; ".join(pairs)

    async def _read(self, reply: httpx.Response) -> bytes:
        content = bytearray()
        while chunk := await reply.extensions[CONTENT].readany():
            content += chunk
            if len(content) > self._max_body_mb * 2**20:
                raise too_large(self._max_body_mb)
        encodings = reply.headers.get("content-encoding", "")
        return decompress(bytes(content), encodings, self._max_body_mb)


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        return


class _Http(httpx.AsyncClient):
    """Keeps no cookies of its own, and so does not read each response for them."""

    cookies = _NoCookies()  # type: ignore[override]


def _name_in(pair: str) -> str:
    return pair.partition("=")[0].strip()


def _is_foreign(url: httpx.URL, home: httpx.URL) -> bool:
    return url.netloc != home.netloc or (home.scheme, url.scheme) == ("https", "http")


def _without_foreign_headers(request: httpx.Request, outgoing: Outgoing) -> httpx.Request:
    """httpx drops Authorization on the way to another host. An API key must not go either."""
    if _is_foreign(request.url, httpx.URL(outgoing.url)):
        for name in outgoing.headers:
            if name.lower() not in ("accept", "content-type"):
                request.headers.pop(name, None)
    return request


def _header_table(headers: httpx.Headers) -> dict[str, str]:
    """A repeated header keeps one value per line."""
    table: dict[str, str] = {}
    for name, value in headers.multi_items():
        table[intern(name)] = f"{table[name]}\n{value}" if name in table else value
    return table
