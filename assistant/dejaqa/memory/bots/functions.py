"""A bot, or a hook, that is a Python callable."""

from __future__ import annotations

import asyncio
import inspect
import json
from collections.abc import AsyncIterable, Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from dejaqa.api.loop import in_own_thread
from dejaqa.compare.values import Json, plain
from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Bot, Heard, Link, Session, Surroundings, timed
from dejaqa.memory.bots.events import Event, UnusableReply, text_of
from dejaqa.suite import user_code
from dejaqa.suite.chat.entry import MESSAGE, MESSAGES, SESSION, USER, Chat

_DEEPEST = 12
_ALIASES = {
    "user_id": USER,
    **dict.fromkeys(("session_id", "thread_id", "conversation_id"), SESSION),
}


def load(function: str | Callable[..., Any]) -> Callable[..., Any]:
    found = function if callable(function) else user_code.resolve(function)
    if not callable(found):
        raise CallError(f"{function} is not callable. Name a function.")
    loaded: Callable[..., Any] = found
    return loaded


def slots_taken(function: Callable[..., Any]) -> dict[str, str]:
    """For each parameter, the slot that it is named after."""
    parameters = inspect.signature(function).parameters.values()
    named = (p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return {p.name: _ALIASES.get(p.name, p.name) for p in named}


async def call(
    function: Callable[..., Any],
    known: Mapping[str, Json],
    seconds: float,
    pieces: list[Any] | None = None,
) -> list[Any]:
    """What it returns, or each thing that it yields. `pieces` has them even if it then fails."""
    found = [] if pieces is None else pieces
    taken = slots_taken(function)
    if MESSAGE in known and {MESSAGE, MESSAGES}.isdisjoint(taken.values()):
        parameters = inspect.signature(function).parameters
        unnamed = [name for name in taken if taken[name] not in known]
        needed = [name for name in unnamed if parameters[name].default is inspect.Parameter.empty]
        taken |= dict.fromkeys(needed[:1], MESSAGE)
    arguments = {name: plain(known[slot]) for name, slot in taken.items() if slot in known}

    def run() -> Any:
        result = function(**arguments)
        if isinstance(result, Iterator):
            found.extend(result)
        return result

    async with timed(seconds):
        try:
            result = await asyncio.wrap_future(in_own_thread(run))
            result = await result if inspect.isawaitable(result) else result
            if isinstance(result, AsyncIterable):
                async for piece in result:
                    found.append(piece)
            else:
                found.extend(result if isinstance(result, Iterator) else [result])
        except (Exception, SystemExit) as error:  # noqa: BLE001 - it is the user's code
            raise UnusableReply(f"the function raised {type(error).__name__}", str(error)) from None
    return found


def as_json_text(value: Any) -> str:
    """Objects such as LangChain's messages are read as their fields."""
    return json.dumps(
        value,
        ensure_ascii=False,
        skipkeys=True,
        default=lambda other: other.model_dump() if hasattr(other, "model_dump") else str(other),
    )


def _fields(value: Any, depth: int = _DEEPEST, is_returned: bool = True) -> Any:
    """A plain object inside another is left closed: it may be the bot itself, with its store."""
    if isinstance(value, str | int | float | None) or not depth:
        return value if depth else str(value)
    if isinstance(value, Mapping):
        return {str(key): _fields(v, depth - 1, is_returned) for key, v in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_fields(member, depth - 1, is_returned) for member in value]
    if hasattr(value, "model_dump"):
        return _fields(value.model_dump(), depth, False)
    if is_dataclass(value):
        named = {field.name: getattr(value, field.name, None) for field in fields(value)}
    else:
        named = getattr(value, "__dict__", {}) if is_returned else {}
    public = {name: member for name, member in named.items() if not name.startswith("_")}
    return _fields(public, depth, False) if public else str(value)


class FunctionBot(Bot):
    def __init__(
        self, chat: Chat, around: Surroundings, function: str | Callable[..., Any]
    ) -> None:
        super().__init__(chat, around)
        self._function = load(function)

    def sends(self, slot: str) -> bool:
        return slot in slots_taken(self._function).values()

    async def open(self, link: Link) -> Session:
        return _FunctionSession(link, self._function)


class _FunctionSession(Session):
    def __init__(self, link: Link, function: Callable[..., Any]) -> None:
        super().__init__(link)
        self._function = function

    async def _exchange(self, message: str, slots: dict[str, Json], heard: Heard) -> str:
        chat, assembly = self.link.chat, self.link.assembly(heard)
        pieces: list[Any] = []
        try:
            await call(self._function, self.link.known | slots, chat.timeout, pieces)
        finally:
            heard.add(*(Event(as_json_text(_fields(piece))) for piece in [*pieces]))
        for piece in pieces:
            if getattr(piece, "type", None) == "tool":
                continue
            if not chat.reply.text and not isinstance(piece, dict):
                piece = text_of(getattr(piece, "content", None if piece is None else str(piece)))
            assembly.add(Event(as_json_text(piece)))
        text = assembly.text()
        self.link.learn_from(assembly)
        return text

    async def tab(self) -> Session:
        return _FunctionSession(self.link, self._function)
