"""Typing into a chat page, and telling when its reply is whole."""

from __future__ import annotations

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, Page, WebSocket

from dejaqa.memory.bots.base import Heard, Link, timed
from dejaqa.memory.bots.events import UnusableReply, raise_if_error
from dejaqa.memory.bots.traffic import Traffic, Wiretap
from dejaqa.suite.chat.wire import Page as Selectors

_GLANCE = 0.1
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:\w+ is )?(?:thinking|typing|loading|generating)|正在\w{2,4}|\w{2}中)?\W*", re.I
)

# With what is hidden or folded. Emphasis may stand inside a value, and any other tag between two.
_ALL_TEXT = """() => {
  const text = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (/^(script|style)$/i.test(node.nodeName)) return "";
    const inner = [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(text).join("");
    return /^(b|i|em|strong|mark|#comment)$/i.test(node.nodeName) ? inner : ` ${inner} `;
  };
  return `${document.body.innerText} ${text(document.body)}`;
}"""

# innerText would join a raised citation to the number before it, so each is set apart meanwhile.
_SHOWN_TEXTS = """(elements) => elements.map((element) => {
  const isRaised = (node) =>
    node.matches("sup, sub") || /^(super|sub)$/.test(getComputedStyle(node).verticalAlign);
  const marks = [...element.querySelectorAll("*")].filter(isRaised);
  const gaps = marks.flatMap((mark) => {
    const [before, after] = [new Text(" "), new Text(" ")];
    mark.before(before);
    mark.after(after);
    return [before, after];
  });
  const text = element.innerText ?? element.textContent;
  gaps.forEach((gap) => gap.remove());
  return text;
})"""


@dataclass(frozen=True)
class _View:
    messages: list[str]
    errors: list[str]
    is_busy: bool


def _letters(text: str) -> str:
    """A page may render a message as Markdown."""
    return re.sub(r"[\W_]", "", text)


class Tab:
    def __init__(self, page: Page, selectors: Selectors, link: Link) -> None:
        self.page, self._selectors, self._link = page, selectors, link
        most = link.around.builder.suite.max_body_mb
        self._traffic, self._wiretap = Traffic(selectors.traffic, most), Wiretap(most)
        self._input = page.locator(selectors.input).filter(visible=True).first

    def on_report(self, report: dict[str, Any]) -> None:
        self._wiretap.on_report(report)
        self._traffic.on_report(report)

    def on_socket(self, socket: WebSocket) -> None:
        self._wiretap.on_socket(socket)
        self._traffic.on_socket(socket)

    async def shows_login(self) -> bool:
        """Some pages keep a login for one tab only."""
        if not self._selectors.login:
            return False
        form = self.page.locator(self._selectors.login[0].selector).filter(visible=True)
        await form.or_(self._input).first.wait_for()
        return await form.count() > 0

    async def log_in(self) -> None:
        variables = self._link.around.builder.variables
        for action in self._selectors.login:
            target = self.page.locator(action.selector).first
            if action.fill:
                value = variables.text(action.value or "", self._link.known)
                if await target.get_attribute("type") == "password":
                    self._link.around.redactor.learn([value])
                await target.fill(value)
            else:
                await (target.click() if action.click else target.wait_for())

    async def until_ready(self) -> None:
        """Earlier messages that load late would pass for the reply."""
        await self._input.wait_for()
        async with timed(self._link.chat.timeout):
            await self._settled(None, "")

    async def exchange(self, message: str, heard: Heard) -> str:
        selectors = self._selectors
        await self._input.fill(message)
        before = await self._view()
        self._traffic.expect(message)
        if selectors.send:
            await self.page.locator(selectors.send).first.click()
        else:
            await self._input.press("Enter")
        try:
            async with timed(self._link.chat.timeout):
                if selectors.traffic:
                    return await self._link.assembly(heard).read(self._traffic.receive, self._quiet)
                return await self._settled(before, message)
        finally:
            with suppress(Error):
                heard.add_text(await self.page.evaluate(_ALL_TEXT))
            self._wiretap.hand_over(heard)

    def _quiet(self) -> float | None:
        is_told = self._link.chat.reply.end or self._traffic.is_streaming
        return None if is_told else self._selectors.quiet

    async def _texts(self, selector: str | None) -> list[str]:
        if not selector:
            return []
        return list(
            await self.page.locator(selector).filter(visible=True).evaluate_all(_SHOWN_TEXTS)
        )

    async def _view(self) -> _View:
        selectors = self._selectors
        is_busy = self._traffic.is_streaming and not selectors.traffic
        if selectors.busy:
            is_busy |= bool(await self._texts(selectors.busy))
        messages = [text.strip() for text in await self._texts(selectors.messages)]
        return _View(messages, list(filter(None, await self._texts(selectors.error))), is_busy)

    async def _settled(self, before: _View | None, message: str) -> str:
        """Waits until the page has been idle and unchanged for `quiet` seconds."""
        last, since, was_busy = None, time.monotonic(), False
        while True:
            view = await self._view()
            was_busy |= view.is_busy
            if before:
                self._raise_errors(before, view, was_busy)
            if view != last or view.is_busy:
                last, since = view, time.monotonic()
            elif time.monotonic() - since >= self._selectors.quiet:
                reply = _reply(before.messages, view.messages, message, was_busy) if before else ""
                if not (before and _PLACEHOLDER.fullmatch(reply)):
                    return reply
            await asyncio.sleep(_GLANCE)

    def _raise_errors(self, before: _View, view: _View, was_busy: bool) -> None:
        for event in self._traffic.arrived():
            raise_if_error(event, self._link.chat.reply.error)
        if view.errors and (view.errors != before.errors or (was_busy and not view.is_busy)):
            raise UnusableReply("the page shows an error", view.errors[-1])


def _reply(before: list[str], now: list[str], message: str, was_busy: bool) -> str:
    """What follows our own message, where the selector takes in both sides."""
    own = [at for at, text in enumerate(now) if _letters(text) == _letters(message)]
    if own:
        is_new = len(own) > sum(_letters(text) == _letters(message) for text in before)
        return "\n".join(now[own[-1] + 1 :]) if is_new or was_busy else ""
    added = now[len(before) :] or (now[-1:] if now != before else [])
    # A bubble may hold a name and a time beside our message, and its reply is then the next one.
    if len(added) > 1 and _letters(message) in _letters(added[0]):
        added = added[1:]
    return "\n".join(added)
