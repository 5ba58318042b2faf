"""A bot that answers a request with JSON, text, SSE or NDJSON."""

from __future__ import annotations

from dejaqa.api.sources import read_source
from dejaqa.compare.values import Json
from dejaqa.memory.bots.base import Bot, Heard, Link, Session
from dejaqa.memory.bots.events import UnusableReply, events_in


class HttpBot(Bot):
    async def open(self, link: Link) -> Session:
        return _HttpSession(link)


class _HttpSession(Session):
    async def _exchange(self, message: str, slots: dict[str, Json], heard: Heard) -> str:
        link = self.link
        response = await link.send(link.chat.request, slots, heard)
        if response.binary or response.text.lstrip().lower().startswith(("<!doctype", "<html")):
            problem = "it sent a page or a file, not a reply. For a chat page, add `browser`"
            raise UnusableReply(problem)
        assembly = link.assembly(heard)
        for event in events_in(response.text, response.media_type):
            assembly.add(event)
        text = assembly.text()
        for name, source in link.chat.capture.items():
            if value := next(iter(read_source(response, source)), None):
                link.learn({name: value})
        link.learn_from(assembly)
        return text

    async def tab(self) -> Session:
        return _HttpSession(self.link)
