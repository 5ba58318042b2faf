"""How a connection is made: which certificates it trusts and shows, and through which proxy."""

from __future__ import annotations

import copy
import re
import ssl
from dataclasses import dataclass, field
from urllib.request import getproxies, proxy_bypass

import httpx
from httpx_aiohttp import AiohttpTransport

from dejaqa.errors import CallError

ROUTE, ONCE = "dejaqa_route", "dejaqa_once"
# A proxy's loopback is not this machine's, so the environment's proxies never get these.
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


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
        if not proxy and not _LOOPBACK.fullmatch(url.host):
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
    again, as aiohttp would do to a PUT whose connection broke.
    """

    def __init__(self) -> None:
        self._pools: dict[tuple[Route, str, bytes, bool], AiohttpTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        route, url = request.extensions[ROUTE], request.url
        if url.userinfo:
            # httpx has made a header of it, and aiohttp refuses to be given both.
            request = copy.copy(request)
            request.url = url.copy_with(userinfo=b"")
        is_once = bool(request.extensions.get(ONCE))
        key = route, url.scheme, url.netloc, is_once
        if key not in self._pools:
            proxy = route.proxy_for(url)
            # Loading the trusted certificates takes longer than most requests.
            uses_tls = url.scheme == "https" or (proxy or "").startswith("https")
            self._pools[key] = AiohttpTransport(
                verify=route.ssl_context() if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                # What cannot be sent again must not meet a connection that the server has let go.
                limits=httpx.Limits(max_connections=None, keepalive_expiry=0.5 if is_once else 5),
                proxy=httpx.Proxy(proxy) if proxy else None,
            )
            if is_once:
                session = self._pools[key].client = self._pools[key].get_client()
                session._retry_connection = False
        return await self._pools[key].handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()
