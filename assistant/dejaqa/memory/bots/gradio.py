"""A Gradio app, called as its page calls it. Loading the page costs seconds for each session."""

from __future__ import annotations

import asyncio
import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import httpx

from dejaqa.compare.response import Response
from dejaqa.compare.values import Json, parse
from dejaqa.errors import CallError
from dejaqa.exhibits import Artifact
from dejaqa.memory.bots.base import Bot, Heard, Link, Session, StatusError, Surroundings, timed
from dejaqa.memory.bots.events import UnusableReply, events_in, text_of
from dejaqa.memory.bots.gradio_config import Layout, Listener, layout_of
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.chat.wire import Call

_MOST_CALLS = 100
_USE_THE_PAGE = "Check the app's log, or add `browser: {}` to go through its page"


class GradioBot(Bot):
    """It hands over to a browser where the page does more than call the server."""

    # By default an app answers one message at a time, so more would only wait in its queue.
    most_trials = most_tabs = 4

    def __init__(self, chat: Chat, around: Surroundings, browser: Callable[[], Bot]) -> None:
        super().__init__(chat, around)
        self._new_browser = browser
        self._way: Layout | Bot | None = None
        self._choosing = asyncio.Lock()

    async def open(self, link: Link) -> Session:
        page = httpx.URL((await link.outgoing(self.chat.request)).url)
        async with self._choosing:
            self._way = self._way or await _layout(link, page) or self._new_browser()
        if isinstance(self._way, Bot):
            return await self._way.open(link)
        return await _GradioSession(link, page, self._way).loaded()

    def keep(self, link: Link, stem: Path) -> list[Artifact]:
        return self._way.keep(link, stem) if isinstance(self._way, Bot) else []

    async def close(self) -> None:
        if isinstance(self._way, Bot):
            await self._way.close()


def _call(link: Link, page: httpx.URL, path: str, **more: Any) -> Call:
    """The page's query goes with each call, which is how an app gets to see it."""
    url = page.copy_with(path=page.path.rstrip("/") + path, fragment=None)
    shared = {"cookies": link.chat.cookies, "timeout": link.chat.timeout}
    return Call.model_validate({"url": str(url), **shared, **more})


async def _layout(link: Link, page: httpx.URL) -> Layout | None:
    try:
        return layout_of((await link.send(_call(link, page, "/config"))).text)
    except StatusError:
        return None


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CallError(f"its answer is not in Gradio's format. {_USE_THE_PAGE}.") from None


class _GradioSession(Session):
    def __init__(self, link: Link, page: httpx.URL, layout: Layout) -> None:
        super().__init__(link)
        self._page, self._layout = page, layout
        self._hash, self._values = secrets.token_hex(6), deepcopy(layout.values)

    async def loaded(self) -> Session:
        await self._fire(self._layout.on("load"), self.link.early)
        return self

    async def tab(self) -> Session:
        return await _GradioSession(self.link, self._page, self._layout).loaded()

    async def _exchange(self, message: str, slots: dict[str, Json], heard: Heard) -> str:
        layout, values = self._layout, self._values
        before = values[layout.chatbot] or []
        values[layout.textbox] = {"text": message, "files": []} if layout.is_multimodal else message
        await self._fire(layout.on("submit", layout.textbox), heard)
        with _understood():
            reply = _reply(before, values[layout.chatbot] or [])
        if not reply.strip():
            raise CallError(f"the chat shows no reply. {_USE_THE_PAGE}.")
        return reply

    async def _fire(self, waiting: list[Listener], heard: Heard) -> None:
        """Runs the listeners, and all that they set off."""
        async with timed(self.link.chat.timeout):
            for count, listener in enumerate(waiting):
                if count > _MOST_CALLS:
                    raise CallError(f"the app's events never end. {_USE_THE_PAGE}.")
                with _understood():
                    changed = await self._run(listener, heard) if listener.backend_fn else []
                waiting += [*self._layout.after(listener), *self._layout.on("change", *changed)]

    async def _run(self, listener: Listener, heard: Heard) -> list[int]:
        """Gives the components whose values it changed."""
        data = [self._values.get(component) for component in listener.inputs]
        body = {"data": data, "fn_index": listener.id, "session_hash": self._hash}
        path = "/queue/join" if listener.queue else "/run/predict"
        call = _call(self.link, self._page, self._layout.api + path, method="POST", json="{{body}}")
        response = await self.link.send(call, {"body": parse(json.dumps(body))}, heard)
        outputs = [json.loads(response.text)]
        if listener.queue:
            path, query = f"{self._layout.api}/queue/data", {"session_hash": self._hash}
            call = _call(self.link, self._page, path, query=query)
            outputs = list(_outputs(await self.link.send(call, heard=heard)))
        changed: list[int] = []
        before = dict(self._values)
        for output in outputs:
            changed += output.get("changed_state_ids") or []
            for component, value in zip(listener.outputs, output["data"], strict=False):
                if not (isinstance(value, dict) and value.get("__type__") == "update"):
                    self._values[component] = value
                elif "value" in value:
                    self._values[component] = value["value"]
        return changed + [c for c in listener.outputs if self._values.get(c) != before.get(c)]


def _outputs(stream: Response) -> Iterator[dict[str, Any]]:
    """A generator's first output and its last come whole, and those between as edits."""
    data = None
    for event in events_in(stream.text, stream.media_type):
        said = json.loads(event.data)
        if said.get("success") is False:
            problem = (said.get("output") or {}).get("error") or said.get("message") or ""
            raise UnusableReply("the app raised an error. Check its log", str(problem))
        if said["msg"] == "process_generating":
            new = said["output"]["data"]
            data = new if data is None else list(map(_edited, data, new))
            yield said["output"] | {"data": data}
        elif said["msg"] == "process_completed":
            yield said["output"]
            return
    raise CallError("the reply stopped before its end marker.")


def _edited(value: Any, edits: list[Any]) -> Any:
    holder = [deepcopy(value)]
    for action, path, new in edits:
        way: list[Any] = [0, *path]
        last = way.pop()
        parent: Any = reduce(getitem, way, holder)
        if action == "delete":
            del parent[last]
        elif action == "add" and isinstance(parent, list):
            parent.insert(last, new)
        else:
            parent[last] = parent[last] + new if action == "append" else new
    return holder[0]


def _reply(before: list[Any], now: list[Any]) -> str:
    """A message that has a title is a thought."""
    asked = [at + 1 for at, message in enumerate(now) if message["role"] == "user"]
    added = [] if now == before else now[asked[-1] if asked else len(before) :]
    said = (message for message in added if not (message.get("metadata") or {}).get("title"))
    # A component, such as Markdown, has a value in place of a text.
    shown = (part.get("value") or part for message in said for part in message["content"])
    return "\n".join(map(text_of, shown))
