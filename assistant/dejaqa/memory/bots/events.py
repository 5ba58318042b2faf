"""From a body, a stream or frames to a reply's text. An error among them is never a reply."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property

import httpx
from httpx_sse import EventSource

from dejaqa.api.compression import too_large
from dejaqa.compare.headers.paths import HEADER
from dejaqa.compare.response import EVENT_STREAM
from dejaqa.compare.rules import values_at
from dejaqa.compare.values import ABSENT, Absent, Json, as_text, children, parse, plain
from dejaqa.errors import CallError
from dejaqa.memory.bots.tool_errors import is_from, tool_error
from dejaqa.suite.chat.wire import ANYTHING, DATA, EVENT, Match, Reply
from dejaqa.suite.fields import COOKIE

_LINES = re.compile(r"nd-?json|jsonl")
_DONE = "[DONE]"
_ERRORS: Match = {
    EVENT: ["error"],
    "$.type": ["error"],
    "$.event": ["error"],
    "$.status": ["error", "failed"],
    "$.error": [ANYTHING],
    "$.errors": [ANYTHING],
}


# As the AI SDK, OpenAI and Anthropic say that the last step was a call, and not an answer.
_ENDS_ON_A_CALL: Match = {
    "$.type": ["tool-input-available"],
    "$.finishReason": ["tool-calls"],
    "$.choices[0].finish_reason": ["tool_calls", "function_call"],
    "$.stop_reason": ["tool_use"],
}
_OUT_OF_STEPS = "the run ended on a tool call, before an answer: its steps ran out"


class UnusableReply(CallError):
    """`evidence` is what the bot sent, whole, so that it can be redacted before it is cut."""

    def __init__(self, problem: str, evidence: str = "") -> None:
        super().__init__(problem)
        self.evidence = evidence


@dataclass(frozen=True)
class Event:
    data: str
    name: str = ""

    @cached_property
    def value(self) -> Json | Absent:
        try:
            return parse(self.data)
        except json.JSONDecodeError:
            return ABSENT

    def at(self, place: str) -> list[Json]:
        if place in (EVENT, DATA):
            return [self.name if place == EVENT else self.data.strip()]
        if self.value is ABSENT:
            return [self.data] if place == "$" else []
        return values_at(place, self.value)

    def has(self, place: str, values: list[str]) -> bool:
        return any(
            as_text(found) in values or (ANYTHING in values and _says_something(found))
            for found in self.at(place)
        )

    def matches(self, match: Match) -> bool:
        return all(self.has(place, values) for place, values in match.items())

    @property
    def ends_on_a_call(self) -> bool:
        return any(self.has(place, values) for place, values in _ENDS_ON_A_CALL.items())


Receive = Callable[[], Awaitable[Event | None]]
"""Gives None once the other side has finished."""


def _says_something(value: Json) -> bool:
    if isinstance(value, dict | list):
        return any(map(_says_something, children(value)))
    return bool(plain(value))


def is_stream(media_type: str) -> bool:
    return media_type == EVENT_STREAM or bool(_LINES.search(media_type))


def events_in(text: str, media_type: str) -> list[Event]:
    """A body that is no stream is one event. Streams are often labelled as something else."""
    text = text.removeprefix("\ufeff")
    if media_type == EVENT_STREAM or re.match(r"\s*(?:event|data):.*\n", text):
        body = httpx.Response(200, headers={"content-type": EVENT_STREAM}, text=text + "\n\n")
        found = EventSource(body).iter_sse()
        return [Event(e.data, e.event) for e in found if e.data or e.event != "message"]
    whole = Event(text)
    if whole.value is ABSENT and (is_stream(media_type) or re.match(r"\s*\{.*\}\s*\n\s*\{", text)):
        return [Event(line) for line in text.split("\n") if line.strip()]
    return [whole]


class Splitter:
    """Gives the events of a stream as they become whole."""

    def __init__(self, media_type: str) -> None:
        self._media_type = media_type
        self._rest = ""

    def feed(self, text: str) -> list[Event]:
        self._rest = (self._rest + text).replace("\r\n", "\n")
        if not is_stream(self._media_type):
            return []
        end = "\n\n" if self._media_type == EVENT_STREAM else "\n"
        whole, _, self._rest = self._rest.rpartition(end)
        return events_in(whole, self._media_type) if whole.strip() else []

    def finish(self) -> list[Event]:
        return events_in(self._rest, self._media_type) if self._rest.strip() else []


def raise_if_error(event: Event, also: Match) -> None:
    is_a_tools = event.value is not ABSENT and tool_error(event.value, event.name)
    signs = [*({} if is_a_tools else _ERRORS).items(), *also.items()]
    if any(event.has(place, values) for place, values in signs):
        raise UnusableReply("the bot sent an error", event.data)


class Assembly:
    """One reply, put together from its events."""

    def __init__(
        self,
        reply: Reply,
        capture: dict[str, str],
        max_body_mb: float,
        on_value: Callable[[Json], None] = lambda _: None,
        on_tool_error: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._on_value, self._on_tool_error = on_value, on_tool_error
        self.captured: dict[str, Json] = {}
        self.has_ended = self._is_out_of_steps = False
        self._reply = reply
        self._capture = {n: s for n, s in capture.items() if not s.startswith((HEADER, COOKIE))}
        self._max_body_mb = max_body_mb
        self._size = 0
        self._pieces: list[str] = []
        self._last = self._answer = ""

    async def read(self, receive: Receive, quiet: Callable[[], float | None]) -> str:
        """From a connection that stays open, until the end marker or `quiet` seconds of silence."""
        while not self.has_ended:
            silence = quiet() if any(self._pieces) else None
            if silence == 0:
                break
            try:
                event = await asyncio.wait_for(receive(), silence)
            except TimeoutError:
                break
            if event is None:
                break
            self.add(event)
        return self.text()

    def add(self, event: Event) -> None:
        reply, self._last = self._reply, event.data
        self._size += len(event.data)
        if self._size > self._max_body_mb * 2**20:
            raise too_large(self._max_body_mb)
        if event.value is not ABSENT:
            self._on_value(event.value)
        raise_if_error(event, reply.error)
        if self.has_ended:
            return
        for name, source in self._capture.items():
            if value := next(iter(event.at(source)), None):
                self.captured[name] = value
        self.has_ended = event.matches(reply.end or {DATA: [_DONE]})
        if reply.conversation and (found := event.at(reply.conversation)):
            self._answer = _answer_in(children(found[0]))
        elif reply.replace and event.matches(reply.replace):
            self._pieces = [self._text_of(event)]
        elif reply.gap and event.matches(reply.gap):
            self._pieces.append("\n")
        elif event.matches(reply.when) and (reply.text or not self.has_ended):
            self._pieces.append(piece := self._text_of(event))
            self._is_out_of_steps &= not piece.strip()
        self._is_out_of_steps |= event.ends_on_a_call

    def _text_of(self, event: Event) -> str:
        if self._reply.text:
            if event.value is ABSENT and event.data.lstrip().startswith("{"):
                raise UnusableReply("the bot sent JSON that is broken or cut short", event.data)
            found = [text_of(value) for value in event.at(self._reply.text)]
            return "\n".join(found)
        if isinstance(event.value, dict):
            problem = "the reply is JSON. Say where its text is, like `reply: $.answer`"
            raise UnusableReply(problem, event.data)
        return event.value if isinstance(event.value, str) else event.data

    def text(self) -> str:
        if self._reply.end and not self.has_ended:
            raise UnusableReply("the reply stopped before its end marker", self._last)
        if not (text := self._answer or "".join(self._pieces)).strip():
            if self._is_out_of_steps:
                raise UnusableReply(f"{_OUT_OF_STEPS}. Allow the bot more steps")
            where = f" at {self._reply.text}. Check `reply`" if self._reply.text else ""
            raise UnusableReply(f"the reply has no text{where}", self._last)
        if self._is_out_of_steps:
            self._on_tool_error(_OUT_OF_STEPS)
        return text


def _answer_in(messages: list[Json]) -> str:
    """What the assistant has said since the user's last message."""
    asked = [at for at, message in enumerate(messages) if is_from(message, "user", "human")]
    since = messages[asked[-1] :] if asked else []
    said = (m for m in since if is_from(m, "assistant", "ai", "AIMessageChunk"))
    return "\n".join(text_of(m.get("content")) for m in said if isinstance(m, dict)).strip()


def text_of(value: Json) -> str:
    """Content is a string or a list of blocks, of which only those of text are shown to a user."""
    if isinstance(value, list):
        return "".join(map(text_of, value))
    if isinstance(value, dict):
        is_text = value.get("type", "text") in ("text", "output_text")
        return text_of(value.get("text", value.get("content"))) if is_text else ""
    return "" if value is None else as_text(value)
