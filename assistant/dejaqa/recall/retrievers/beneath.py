"""The database beneath a framework's store, which can list its contents and name its metric."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from dejaqa.errors import CallError
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.ranking import Hit
from dejaqa.recall.retrievers.adapter import Adapter
from dejaqa.recall.retrievers.base import Ask, Facts
from dejaqa.recall.retrievers.chroma import ChromaCollection, in_time
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.qdrant import QdrantCollection


class Framework(Adapter):
    """`store` is the framework's vector store, if any. `timeout` is for a Chroma server."""

    def __init__(
        self, reader: HitReader, embedder: Embedder | None, store: Any, timeout: float
    ) -> None:
        super().__init__(reader, embedder)
        self._database: ChromaCollection | QdrantCollection | None = None
        self._timeout: float | None = None
        for collection in (getattr(store, name, None) for name in ("_collection", "collection")):
            if _is_of("chromadb", collection):
                is_served = hasattr(getattr(collection, "_client", None), "_session")
                self._timeout = timeout if is_served else None
                if embedder:
                    self._database = ChromaCollection(collection, embedder, timeout)
                return
        client, name = getattr(store, "client", None), getattr(store, "collection_name", "")
        # One with several dense vectors, or none, is only searched.
        with suppress(CallError):
            if _is_of("qdrant_client", client) and name:
                vector = getattr(store, "vector_name", None)
                self._database = QdrantCollection(client, embedder, HitReader(), name, vector)

    def facts(self) -> Facts:
        return self._database.facts() if self._database else super().facts()

    def _answers(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        answer = super()._answers
        if not self._timeout:
            return answer(asks)
        return [in_time(self._timeout, partial(answer, [ask]))[0] for ask in asks]


def _is_of(package: str, thing: Any) -> bool:
    """Not by its attributes, since MongoDB's client has any that is asked for."""
    return type(thing).__module__.partition(".")[0] == package
