"""How a connection is made: which certificates it trusts and shows, and through which proxy."""

from __future__ import annotations

import re
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from yarl import URL

from dejaqa.errors import CallError

ROUTE, ONCE, CONTENT = "dejaqa_route", "dejaqa_once", "dejaqa_content"
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|::1")
# About what Chrome and curl read. aiohttp stops at 8 KB and 128 headers.
LONGEST_HEADER, MOST_HEADERS = 256 * 1024, 1000


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


@dataclass(frozen=True)
class Route:
    ca: str | None = None
    client_cert: str | None = None
    client_key: str | None = None
    client_key_password: str | None = field(default=None, repr=False)
    insecure: bool = False
    proxy: str | None = field(default=None, repr=False)

    def ssl_context(self) -> ssl.SSLContext:
        """A private CA is trusted besides the usual ones."""
        context = httpx.create_ssl_context(verify=not self.insecure)
        try:
            if self.ca:
                context.load_verify_locations(self.ca)
        except OSError as error:
            raise CallError(f"the CA {self.ca} {_unusable(error)}") from None
        try:
            if self.client_cert:
                # With no password OpenSSL would ask for one on the terminal.
                password = self.client_key_password or ""
                context.load_cert_chain(self.client_cert, self.client_key, password)
        except OSError as error:
            raise CallError(
                f"the client certificate {self.client_cert} or its key {_unusable(error)} "
                "An encrypted key needs `client_key_password`."
            ) from None
        return context

    def proxy_for(self, url: httpx.URL) -> str | None:
        proxy = self.proxy
        # A proxy's loopback is not this machine's, so the environment's proxies never get these.
        if not proxy and not is_loopback(url.host):
            ambient = getproxies()
            proxy = ambient.get(url.scheme) or ambient.get("all")
            if proxy and proxy_bypass(url.netloc.decode()):
                return None
        return proxy and (proxy if "://" in proxy else f"http://{proxy}")


def _unusable(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return "cannot be used. Name a PEM file."
    return f"cannot be read ({error.strerror}). Paths are relative to the suite."


class Transport(httpx.AsyncBaseTransport):
    """aiohttp underneath, because httpx's own pool slows down sharply under concurrency.

    A request takes the Route in its ROUTE extension. One with the ONCE extension is never sent
    again, as aiohttp would do to a PUT whose connection broke. A response's CONTENT extension is
    aiohttp's reader, which is quicker than httpx's layers of generators.
    """

    def __init__(self) -> None:
        self._pools: dict[tuple[Route, str, bytes, bool], _Pool] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        route, url = request.extensions[ROUTE], request.url
        is_once = bool(request.extensions.get(ONCE))
        key = route, url.scheme, url.netloc, is_once
        if key not in self._pools:
            self._pools[key] = _Pool(route, url, is_once)
        return await self._pools[key].send(request)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.session.close()


class _Pool:
    """The connections to one origin by one route."""

    def __init__(self, route: Route, url: httpx.URL, is_once: bool) -> None:
        address = route.proxy_for(url)
        self._proxy = httpx.Proxy(address) if address else None
        # Loading the trusted certificates takes longer than most requests.
        uses_tls = url.scheme == "https" or (address or "").startswith("https")
        self._tls = route.ssl_context() if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.session = aiohttp.ClientSession(
            # What cannot be sent again must not meet a connection that the server has let go.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=0.5 if is_once else 5),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            skip_auto_headers=("User-Agent", "Accept", "Accept-Encoding", "Content-Type"),
            auto_decompress=False,
            max_line_size=LONGEST_HEADER,
            max_field_size=LONGEST_HEADER,
            max_headers=MOST_HEADERS,
        )
        self.session._retry_connection = not is_once

    async def send(self, request: httpx.Request) -> httpx.Response:
        # Some servers read a header's name by its case, which only the raw list keeps.
        headers = [(name.decode(), value.decode()) for name, value in request.headers.raw]
        tunnel = {}
        if self._proxy and self._proxy.raw_auth:
            credential = f"Basic {b64encode(b':'.join(self._proxy.raw_auth)).decode()}"
            if request.url.scheme == "https":
                tunnel["Proxy-Authorization"] = credential
            else:
                headers.append(("Proxy-Authorization", credential))
        # httpx has made a header of a password in the URL, and aiohttp refuses to be given both.
        url = request.url.copy_with(userinfo=b"") if request.url.userinfo else request.url
        reply = await self.session.request(
            request.method,
            URL(str(url), encoded=True),
            headers=headers,
            data=await request.aread() or None,
            allow_redirects=False,
            ssl=self._tls,
            proxy=str(self._proxy.url) if self._proxy else None,
            proxy_headers=tunnel or None,
        )
        return httpx.Response(
            reply.status,
            headers=reply.raw_headers,
            stream=_Body(reply),
            request=request,
            extensions={CONTENT: reply.content},
        )


class _Body(httpx.AsyncByteStream):
    def __init__(self, reply: aiohttp.ClientResponse) -> None:
        self._reply = reply

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._reply.content.iter_any():
            yield chunk

    async def aclose(self) -> None:
        self._reply.release()
        await self._reply.wait_for_close()
