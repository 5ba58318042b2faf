"""All that reached the client in one exchange, of which the reply is only a part."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from dejaqa.compare.values import ABSENT, Json, as_text, pairs_of, parse
from dejaqa.errors import CallError
from dejaqa.memory.bots.events import Event
from dejaqa.memory.bots.tool_errors import tool_errors_in

_Place = tuple[str, ...]
# What a server counts would equal an invented amount now and then.
_METER = re.compile(
    r"tokens?(?![a-z])|duration|latency|elapsed|(?:count|length|[_-]ms|[_-]time|port)$|^usage", re.I
)
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_KIND = re.compile(r"type|event|role")
_OWNER = re.compile(r"index|id|.*(?:_id|Id)")


@dataclass
class Heard:
    """A session fills it as things arrive, so it is filled even where there is no reply."""

    tool_errors: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list, repr=False)
    _texts: list[str] = field(default_factory=list, repr=False)

    def add(self, *events: Event) -> None:
        self.events += events
        for event in events:
            if (value := _value_of(event)) is not event.data:
                for error in tool_errors_in(value, event.name):
                    self.add_tool_error(error)

    def add_tool_error(self, error: str) -> None:
        if error not in self.tool_errors:
            self.tool_errors.append(error)

    def add_text(self, text: str) -> None:
        self._texts.append(text)

    def add_headers(self, headers: Mapping[str, str]) -> None:
        self._texts += [f"{n}: {unquote(v)}" for n, v in headers.items() if not _METER.search(n)]

    def texts(self) -> list[str]:
        """Each key, string and number, decoded, and the streamed pieces of each kind as one."""
        found = [*self._texts]
        streams: defaultdict[tuple[object, ...], list[str]] = defaultdict(list)
        for event in self.events:
            found.append(event.name)
            for place, kind, owner, text in _leaves(_value_of(event)):
                found.append(text)
                if place is not None:
                    # Pieces of two kinds, or of two tool calls, may come in turns.
                    streams[event.name, place, kind].append(text)
                    streams[event.name, place, kind, owner].append(text)
        found += ["".join(pieces) for pieces in streams.values()]
        decoded = (text for each in dict.fromkeys(found) for text in _decoded(each))
        return [text for text in dict.fromkeys(decoded) if text]


def _value_of(event: Event) -> Json:
    with suppress(CallError):
        if event.value is not ABSENT:
            return event.value
    return event.data


def _leaves(
    value: Json, place: _Place = (), kind: _Place = (), owner: _Place = ()
) -> Iterator[tuple[_Place | None, _Place, _Place, str]]:
    """Only a string has a place, as only strings are streamed in pieces."""
    if isinstance(value, dict):
        pairs = pairs_of(value)
        plain = [(k, as_text(v)) for k, v in pairs if not isinstance(v, dict | list)]
        kind += tuple(text for key, text in plain if _KIND.fullmatch(key))
        # A tool call's first piece has its id and its index, and the others only the index.
        ids = {key: text for key, text in plain if _OWNER.fullmatch(key)}
        owner += (ids["index"],) if "index" in ids else tuple(ids.values())
        for key, member in pairs:
            yield None, kind, owner, key
            if isinstance(member, str | dict | list) or not _METER.search(key):
                yield from _leaves(member, (*place, key), kind, owner)
    elif isinstance(value, list):
        for at, member in enumerate(value):
            # In a row of plain values, such as a patch, the position says what each one is.
            inner = place if isinstance(member, dict | list) else (*place, str(at))
            yield from _leaves(member, inner, kind, owner)
    elif isinstance(value, str):
        yield place, kind, owner, value
    else:
        yield None, kind, owner, as_text(value)


def _decoded(text: str) -> Iterator[str]:
    """A string may hold JSON, whole or cut short."""
    inner: Json = None
    if text.lstrip().startswith(("{", "[")):
        with suppress(json.JSONDecodeError, CallError):
            inner = parse(text)
    if inner is None:
        yield text
        if (unescaped := _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text)) != text:
            yield from _decoded(unescaped)
    else:
        for *_, leaf in _leaves(inner):
            yield from _decoded(leaf)
