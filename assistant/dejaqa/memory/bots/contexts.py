"""Giving a browser context the suite's certificates, proxy, credentials and host guard."""

from __future__ import annotations

from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx
from playwright.async_api import BrowserContext, Error, Page

from dejaqa.api.client import HostGuard, Outgoing
from dejaqa.errors import CallError
from dejaqa.suite.chat.entry import as_http


def _origin(url: str) -> str:
    found = httpx.URL(url)
    return f"{found.scheme}://{found.netloc.decode()}"


def context_options(call: Outgoing) -> dict[str, Any]:
    route = call.route
    # A service worker's calls would pass by the guard and by traffic.js.
    options: dict[str, Any] = {"ignore_https_errors": route.insecure, "service_workers": "block"}
    if proxy := route.proxy_for(httpx.URL(call.url)):
        parts = urlsplit(proxy)
        login = {"username": parts.username, "password": parts.password}
        options["proxy"] = {"server": _origin(proxy)} | {
            k: unquote(v) for k, v in login.items() if v
        }
    if route.client_cert:
        certificate = {
            "origin": _origin(call.url),
            "certPath": route.client_cert,
            "keyPath": route.client_key or route.client_cert,
            "passphrase": route.client_key_password,
        }
        options["client_certificates"] = [{k: v for k, v in certificate.items() if v}]
    return options


class Fence:
    """Sends the headers to the page's own origin alone, and shows every URL to the guard.

    It uses the DevTools protocol, because Playwright's own routes do not see redirects.
    """

    def __init__(self, call: Outgoing, guard: HostGuard | None) -> None:
        self.refusal: CallError | None = None
        self._home, self._guard = f"{_origin(call.url)}/", guard
        self._headers = {name.lower(): value for name, value in call.headers.items()}

    def _refuses(self, url: str) -> bool:
        try:
            if self._guard:
                self._guard(as_http(url))
        except CallError as error:
            self.refusal = error
            return True
        return False

    async def around_context(self, context: BrowserContext) -> None:
        if self._guard:
            await context.route_web_socket(lambda url: self._refuses(url), lambda s: s.close())

    async def around_page(self, page: Page) -> None:
        if not (self._guard or self._headers):
            return
        tools = await page.context.new_cdp_session(page)

        async def decide(paused: dict[str, Any]) -> None:
            request, answer = paused["request"], {"requestId": paused["requestId"]}
            with suppress(Error):
                if self._refuses(request["url"]):
                    await tools.send("Fetch.failRequest", answer | {"errorReason": "AccessDenied"})
                    return
                if request["url"].startswith(self._home):
                    headers = self._headers | {n.lower(): v for n, v in request["headers"].items()}
                    answer["headers"] = [{"name": n, "value": v} for n, v in headers.items()]
                await tools.send("Fetch.continueRequest", answer)

        tools.on("Fetch.requestPaused", decide)
        await tools.send("Fetch.enable")
