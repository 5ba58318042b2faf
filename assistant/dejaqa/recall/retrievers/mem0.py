"""mem0's Memory and AsyncMemory, in the API of version 2 and in that before it."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from dejaqa.errors import CallError
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.retrievers.adapter import Adapter, unsearchable
from dejaqa.recall.retrievers.base import Ask
from dejaqa.recall.retrievers.beneath import Framework
from dejaqa.recall.retrievers.chroma import TIMEOUT
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import Row, items_of, row_of

_OWNERS = ("user_id", "agent_id", "run_id")


class Mem0(Framework):
    def __init__(
        self, memory: Any, embedder: Embedder | None, reader: HitReader, timeout: float
    ) -> None:
        model = getattr(memory, "embedding_model", None)
        store = getattr(memory, "vector_store", None)
        super().__init__(reader, _embedder(model) if model else embedder, store, timeout)
        self._memory, self._parameters = memory, inspect.signature(memory.search).parameters

    def rows(self) -> Iterable[Row] | None:
        if not self._database:
            return None
        today = datetime.now(UTC).date().isoformat()
        rows = (replace(row, text=row.metadata.get("data")) for row in self._database.rows())
        return (_named(row) for row in rows if (row.metadata.get("expiration_date") or "~") > today)

    @cached_property
    def _owners(self) -> dict[str | None, Mapping[str, Any]]:
        """By a memory's text, so that it can be looked up where no query names its owner."""
        held = [*(self.stored(None) or ()), *self.memories.values()]
        return {one.text: owner for one in held if (owner := _owner(one.metadata))}

    def _search(self, ask: Ask) -> Iterator[Row]:
        owner = _owner(ask.filter) or self._owners.get(ask.text)
        if not owner:
            raise CallError(
                "mem0 searches only the memories of a user, an agent or a run. "
                "Give each query a filter such as {user_id: ann}."
            )
        taken = {*owner} if "user_id" in ask.filter else {*owner, "user"}
        rest = {name: value for name, value in ask.filter.items() if name not in taken}
        if "user_id" in self._parameters:
            found = self._memory.search(ask.text, **owner, filters=rest or None, limit=ask.k)
        else:
            found = self._memory.search(ask.text, filters={**owner, **rest}, top_k=ask.k)
        return (_named(row_of(item)) for item in items_of(found))


def _owner(fields: Mapping[str, Any]) -> dict[str, str]:
    fields = {"user_id": fields.get("user"), **fields}
    return {name: str(fields[name]) for name in _OWNERS if fields.get(name) is not None}


def _named(row: Row) -> Row:
    """`user` is what a suite calls mem0's `user_id`."""
    user = {"user": row.metadata["user_id"]} if "user_id" in row.metadata else {}
    return replace(row, metadata={**user, **row.metadata})


def _embedder(model: Any) -> Embedder:
    name = getattr(getattr(model, "config", None), "model", None)
    return Embedder(
        name if isinstance(name, str) else type(name or model).__name__,
        lambda texts: [model.embed(text, "add") for text in texts],
        lambda texts: [model.embed(text, "search") for text in texts],
    )


def adapt(
    memory: Any, embedder: Embedder | None, reader: HitReader, timeout: float = TIMEOUT
) -> Adapter:
    if not hasattr(memory, "get_all"):
        raise unsearchable(memory, "Name a Memory or an AsyncMemory")
    return Mem0(memory, embedder, reader, timeout)
