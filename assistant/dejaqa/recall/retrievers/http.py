"""A search endpoint, called as a suite's requests are."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Sequence
from typing import Any

from dejaqa.api.client import Client, HostGuard
from dejaqa.api.loop import wait_for
from dejaqa.api.sender import Outcome, Sender
from dejaqa.compare.judge import describe_status
from dejaqa.compare.rules import values_at
from dejaqa.compare.values import Json, brief, plain
from dejaqa.errors import CallError, ForeignError
from dejaqa.recall.ranking import Hit
from dejaqa.recall.retrievers.adapter import Adapter
from dejaqa.recall.retrievers.base import Ask
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.suite.recall import Search
from dejaqa.suite.yaml_tree import as_json

_FILTER = "filter."


class HttpRetriever(Adapter):
    def __init__(
        self,
        search: Search,
        sender: Sender,
        reader: HitReader,
        concurrency: int,
        guard: HostGuard | None,
        stop: threading.Event | None,
    ) -> None:
        super().__init__(reader)
        self._request, self._sender = search, sender
        self._concurrency, self._guard, self._stop = concurrency, guard, stop

    def _search(self, ask: Ask) -> list[Hit]:
        return self._answers([ask])[0]

    def _answers(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        return wait_for(self._search_all(asks), self._stop)

    async def _search_all(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        client = Client(self._sender.builder.suite.max_body_mb, self._guard)
        turns = asyncio.Semaphore(self._concurrency)

        async def search(ask: Ask) -> list[Hit]:
            async with turns:
                outcome = await self._sender.call(client, self._request, self._slots(ask), False)
                return self.reader.read_all(self._items(outcome), ask.filter)

        tasks = [asyncio.ensure_future(search(ask)) for ask in asks]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await client.aclose()

    def _slots(self, ask: Ask) -> dict[str, Json]:
        for slot in self._request.slots:
            if slot.startswith(_FILTER) and slot.removeprefix(_FILTER) not in ask.filter:
                raise CallError(
                    f"the request uses {{{{{slot}}}}}, which a query or memory lacks. "
                    "Give each one that field, or send the whole {{filter}}."
                )
        fields = {_FILTER + name: value for name, value in ask.filter.items()}
        given = {"query": ask.text, "k": ask.k, "filter": dict(ask.filter), **fields}
        return {name: as_json(value) for name, value in given.items()}

    def _items(self, outcome: Outcome) -> list[Any]:
        response, path = outcome.response, self._request.hits.removesuffix("[*]")
        if response is None:
            raise CallError(outcome.error)
        if response.status not in (self._request.expect.status or range(200, 300)):
            raise ForeignError(
                f"the search answered {describe_status(response.status)}",
                brief(" ".join(response.text.split()), 200),
                "Check the service",
            )
        if outcome.findings:
            raise CallError(f"the search failed: {outcome.findings[0].message}. Check the service.")
        found = values_at(path, response.body.value) if response.body.kind == "json" else []
        if len(found) != 1 or not isinstance(found[0], list):
            raise ForeignError(
                f"the reply has no list at {path}",
                brief(" ".join(response.text.split()), 120),
                'Point "hits" at the list of hits',
            )
        return [self._fields(item) for item in found[0]]

    def _fields(self, item: Json) -> Any:
        stated = {}
        for name in ("id", "score", "text", "metadata"):
            if path := getattr(self._request, name):
                values = values_at(path, item)
                if not values and name != "metadata":
                    raise CallError(f'a hit has nothing at {path}. Correct "{name}".')
                stated[name] = plain(values[0]) if values else None
        if isinstance(item, dict):
            return plain(item) | stated
        return stated or plain(item)
