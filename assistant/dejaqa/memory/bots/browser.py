"""A bot behind a web page, in Chromium. Each session has a fresh browser context."""

from __future__ import annotations

import asyncio
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from playwright.async_api import Browser, BrowserContext, async_playwright
from playwright.async_api import Error as PlaywrightError

from dejaqa.api.client import Outgoing
from dejaqa.compare.secrets.values import is_distinctive
from dejaqa.compare.values import Json
from dejaqa.exhibits import Artifact
from dejaqa.memory.bots.base import Bot, Heard, Link, Session, StatusError, Surroundings
from dejaqa.memory.bots.contexts import Fence, context_options
from dejaqa.memory.bots.events import UnusableReply
from dejaqa.memory.bots.tab import Tab
from dejaqa.memory.bots.traces import copy_redacted
from dejaqa.memory.chromium import SETTING, find_chromium
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.chat.wire import Page as Selectors

_SCREENSHOT_MS = 5000


@asynccontextmanager
async def _translated() -> AsyncIterator[None]:
    try:
        yield
    except PlaywrightError as error:
        problem, _, log = error.message.partition("\n")
        waited = "".join(re.findall(r"waiting for (?:locator|navigation).*", log)[:1])
        raise UnusableReply(f"the browser failed: {problem}", waited) from None


class BrowserBot(Bot):
    most_trials = most_tabs = 4

    def __init__(self, chat: Chat, around: Surroundings, selectors: Selectors) -> None:
        super().__init__(chat, around)
        self.selectors = selectors
        self._stack = AsyncExitStack()
        self._scratch = Path(self._stack.enter_context(TemporaryDirectory(prefix="dejaqa-")))
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._windows: dict[Link, _Window] = {}

    async def _launched(self) -> Browser:
        async with self._launching:
            if self._browser is None:
                program = find_chromium(self.around.builder.variables.from_environment(SETTING))
                playwright = await self._stack.enter_async_context(async_playwright())
                try:
                    self._browser = await playwright.chromium.launch(executable_path=program)
                except PlaywrightError as error:
                    raise UnusableReply(
                        f"Chromium did not start. Put it on PATH, name it in {SETTING}, "
                        "or run `playwright install chromium`",
                        error.message.partition("\n")[0],
                    ) from None
        return self._browser

    async def open(self, link: Link) -> Session:
        outgoing = await link.outgoing(self.chat.request)
        if self.around.guard:
            self.around.guard(outgoing.url)
        async with _translated():
            context = await (await self._launched()).new_context(**context_options(outgoing))
            stem = self._scratch / str(len(self._windows))
            window = self._windows[link] = _Window(context, link, self.selectors, outgoing, stem)
            try:
                return _PageSession(link, window, await window.enter())
            except BaseException:
                await window.close()
                raise

    def keep(self, link: Link, stem: Path) -> list[Artifact]:
        if not (window := self._windows.get(link)):
            return []
        stem.parent.mkdir(0o700, parents=True, exist_ok=True)
        kept = []
        if window.screenshot.exists():
            kept.append(Artifact("Screenshot", shutil.copy(window.screenshot, f"{stem}.png")))
        if window.trace.exists():
            copy_redacted(window.trace, Path(f"{stem}.zip"), self.around.redactor)
            kept.append(Artifact("Trace, for `playwright show-trace`", f"{stem}.zip"))
        for artifact in kept:
            Path(artifact.path).chmod(0o600)
        return kept

    async def close(self) -> None:
        if self._browser:
            with suppress(PlaywrightError):
                await self._browser.close()
        await self._stack.aclose()


class _Window:
    """One session's context. It is always recorded, since a later turn may yet fail the probe."""

    def __init__(
        self, context: BrowserContext, link: Link, selectors: Selectors, call: Outgoing, stem: Path
    ) -> None:
        self.screenshot, self.trace = stem.with_suffix(".png"), stem.with_suffix(".zip")
        self.tabs: list[Tab] = []
        self.last_used: Tab | None = None
        self._context, self._link, self._selectors, self._call = context, link, selectors, call
        self._fence = Fence(call, link.around.guard)
        self._is_closed = False

    async def enter(self) -> Tab:
        context, url = self._context, self._call.url
        context.set_default_timeout(self._link.chat.timeout * 1000)
        await context.add_init_script(files(__package__).joinpath("traffic.js").read_text("utf-8"))
        await self._fence.around_context(context)
        home, cookies = urljoin(url, "/"), self._link.client.cookies_for(self._call)
        await context.add_cookies(
            [{"name": n, "value": v, "url": home} for n, v in cookies.items()]
        )
        await context.tracing.start(snapshots=True)
        return await self.new_tab(url, logs_in=True)

    async def new_tab(self, url: str, logs_in: bool = False) -> Tab:
        page = await self._context.new_page()
        self.tabs.append(tab := Tab(page, self._selectors, self._link))
        self.last_used = self.last_used or tab
        await page.expose_function("dejaqaTraffic", lambda report: tab.on_report(report))
        page.on("websocket", lambda socket: tab.on_socket(socket))
        await self._fence.around_page(page)
        try:
            response = await page.goto(url)
        except PlaywrightError:
            if self._fence.refusal:
                raise self._fence.refusal from None
            raise
        if response and response.status >= 400:
            raise StatusError(response.status)
        if logs_in or await tab.shows_login():
            await tab.log_in()
        await tab.until_ready()
        return tab

    async def close_tab(self, tab: Tab) -> None:
        with suppress(PlaywrightError):
            if tab is self.last_used and not tab.page.is_closed():
                await tab.page.screenshot(path=self.screenshot, timeout=_SCREENSHOT_MS)
        with suppress(PlaywrightError):
            await tab.page.close()

    async def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        for tab in self.tabs:
            await self.close_tab(tab)
        with suppress(PlaywrightError):
            values = [cookie.get("value", "") for cookie in await self._context.cookies()]
            self._link.around.redactor.learn(filter(is_distinctive, values))
            await self._context.tracing.stop(path=self.trace)
        with suppress(PlaywrightError):
            await self._context.close()


class _PageSession(Session):
    def __init__(self, link: Link, window: _Window, tab: Tab) -> None:
        super().__init__(link)
        self._window, self._tab = window, tab

    async def _exchange(self, message: str, slots: dict[str, Json], heard: Heard) -> str:
        self._window.last_used = self._tab
        async with _translated():
            return await self._tab.exchange(message, heard)

    async def tab(self) -> Session:
        """At the page's present address, where a server may have put the session's id."""
        async with _translated():
            tab = await self._window.new_tab(self._tab.page.url)
        return _PageSession(self.link, self._window, tab)

    async def close(self) -> None:
        is_first = self._tab is self._window.tabs[0]
        await (self._window.close() if is_first else self._window.close_tab(self._tab))
