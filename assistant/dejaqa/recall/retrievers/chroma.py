"""Chroma: a fresh collection, or an existing one on disk, on a server or in this process."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

import numpy as np

from dejaqa.api.loop import in_own_thread
from dejaqa.errors import CallError, NoResponseError, translating
from dejaqa.recall.embedders import NGRAM, Embedder, as_embedder
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.ranking import Hit
from dejaqa.recall.retrievers.adapter import chosen, needed, unsearchable
from dejaqa.recall.retrievers.base import (
    REBUILT,
    REOPENED,
    Ask,
    Facts,
    Retriever,
    Stored,
    VectorIndex,
    from_squared_distance,
    shuffled,
)
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import Row, settled, stored_row
from dejaqa.recall.vectors import Vectors
from dejaqa.suite.recall import Metric
from dejaqa.suite.recall_queries import Memory
from dejaqa.telemetry import chroma_settings, load_chromadb

_DATABASE_FILE = "chroma.sqlite3"
TIMEOUT = 30.0
T = TypeVar("T")
_NO_FUNCTION = {"embedding_function": None}
_BATCH = 2000
_QUERIES_AT_ONCE = 20
# With Chroma's own settings, a build now and then leaves a memory that no search can reach.
_THOROUGH = {"max_neighbors": 64, "ef_construction": 200, "ef_search": 200}
_calling = partial(translating, "Chroma", "Check the index and its settings")


def _collection(client: Any, name: str | None, **settings: Any) -> Any:
    names = (collection.name for collection in client.list_collections())
    return client.get_collection(chosen("Chroma", "collection", name, names), **settings)


def in_time(seconds: float, call: Callable[[], T]) -> T:
    """Chroma's client has no timeout, and already calls the server while it is being made."""
    future = in_own_thread(call)
    if not wait([future], seconds).done:
        raise NoResponseError(
            f"Chroma did not answer within {seconds:g} s", 'Check the server, or raise "timeout".'
        )
    return future.result()


def where_of(filter_: Mapping[str, Any]) -> dict[str, Any] | None:
    clauses = [{name: value} for name, value in filter_.items()]
    return {"$and": clauses} if len(clauses) > 1 else dict(filter_) or None


class ChromaCollection(VectorIndex):
    """An open collection, which is only read. `timeout` is for each call."""

    def __init__(self, collection: Any, embedder: Any, timeout: float | None = TIMEOUT) -> None:
        self.collection, self._timeout = collection, timeout
        self.embedder = as_embedder(embedder)
        self._cleanup = ExitStack()

    @classmethod
    def on_server(
        cls,
        url: str,
        collection: str | None,
        embedder: Any,
        timeout: float = TIMEOUT,
        **connection: Any,
    ) -> ChromaCollection:
        """`connection` may hold Chroma's `headers`, `tenant` and `database`."""
        connect = partial(load_chromadb().HttpClient, url, settings=chroma_settings(), **connection)
        with (
            translating("the Chroma server", "Check that it runs, its URL and its credentials"),
            ExitStack() as cleanup,
        ):
            client = in_time(timeout, connect)
            cleanup.callback(client.close)
            found = in_time(timeout, lambda: _collection(client, collection, **_NO_FUNCTION))
            opened = cls(found, embedder, timeout)
            opened._cleanup = cleanup.pop_all()
        return opened

    def close(self) -> None:
        self._cleanup.close()

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        with _calling():
            call = partial(getattr(self.collection, method), *arguments, **keywords)
            return in_time(self._timeout, lambda: settled(call())) if self._timeout else call()

    @property
    def _metric(self) -> str:
        settings = self.collection.configuration_json
        return str((settings.get("hnsw") or settings.get("spann") or {}).get("space") or "l2")

    def facts(self) -> Facts:
        size = self._call("count")
        vectors = [one.vector for one in self._page(limit=1) if one.vector is not None]
        return Facts(size, len(vectors[0]) if vectors else None, self._metric)

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored]:
        if ids is None:
            return list(self._contents(limit))
        batches = (list(ids[at : at + _BATCH]) for at in range(0, len(ids), _BATCH))
        return [one for batch in batches for one in self._page(ids=batch)]

    def rows(self) -> Iterator[Row]:
        for one in self._contents(None):
            yield replace(stored_row(one.id, one.metadata, one.text), vector=one.vector)

    def _contents(self, limit: int | None) -> Iterator[Stored]:
        total = limit or self._call("count")
        for at in range(0, total, _BATCH):
            yield from self._page(offset=at, limit=min(_BATCH, total - at))

    def _page(self, **which: Any) -> list[Stored]:
        got = self._call("get", **which, include=["documents", "metadatas", "embeddings"])
        columns = (got[name] for name in ("ids", "documents", "metadatas", "embeddings"))
        return [
            Stored(id_, text, metadata or {}, np.asarray(vector, np.float32))
            for id_, text, metadata, vector in zip(*columns, strict=True)
        ]

    def _nearest(self, vectors: Vectors, asks: Sequence[Ask]) -> list[list[Hit]]:
        """Neighbours with the same k and filter go in one call."""
        found: list[list[Hit]] = []
        for (k, filter_), group in groupby(asks, lambda ask: (ask.k, ask.filter)):
            alike = vectors[len(found) : len(found) + len(list(group))]
            for at in range(0, len(alike), _QUERIES_AT_ONCE):
                found += self._query(alike[at : at + _QUERIES_AT_ONCE], k, filter_)
        return found

    def _query(self, vectors: Vectors, k: int, filter_: Mapping[str, Any]) -> list[list[Hit]]:
        got = self._call("query", vectors, n_results=k, where=where_of(filter_))
        is_l2 = self._metric == "l2"
        columns = (got[name] for name in ("ids", "distances", "documents", "metadatas"))
        return [
            [
                Hit(id_, from_squared_distance(far) if is_l2 else 1 - far, text, metadata or {})
                for id_, far, text, metadata in zip(*answer, strict=True)
            ]
            for answer in zip(*columns, strict=True)
        ]


class _InOwnFolder(ChromaCollection):
    """A collection in a temporary folder, which nothing else in the process shares."""

    def __init__(self, embedder: Any, **scope: str) -> None:
        super().__init__(None, embedder, None)
        self._scope = scope
        self._client: Any = None
        self._folder = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="dejaqa-")))
        self._cleanup.callback(lambda: self._client and self._client.close())

    def _connect(self) -> Any:
        chromadb = load_chromadb()
        if self._client:
            self._client.close()
        self._client = chromadb.PersistentClient(self._folder, chroma_settings(), **self._scope)
        return self._client

    def reopen(self) -> Self:
        with _calling():
            self.collection = _collection(self._connect(), self.collection.name, **_NO_FUNCTION)
        return self

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        for _ in range(2):
            yield REOPENED, self.reopen()


class ChromaFolder(_InOwnFolder):
    """An existing collection on disk. Chroma writes to a folder that it opens, so gets a copy."""

    def __init__(self, path: Path, collection: str | None, embedder: Any, **scope: str) -> None:
        if not (path / _DATABASE_FILE).is_file():
            raise CallError(
                f"{path} is no Chroma folder. Name the one that holds {_DATABASE_FILE}."
            )
        super().__init__(embedder, **scope)
        with self._cleanup, _calling():
            _copy_at_rest(path, self._folder)
            self.collection = _collection(self._connect(), collection, **_NO_FUNCTION)
            self._cleanup = self._cleanup.pop_all()


def _copy_at_rest(source: Path, target: Path) -> None:
    def state() -> dict[Path, tuple[int, int]]:
        files = [*source.glob(f"{_DATABASE_FILE}*"), *source.glob("*-*-*-*-*/*")]
        return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}

    before = state()
    for file in before:
        copy = target / file.relative_to(source)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    if state() != before:
        raise CallError(
            f"{source} was written to while it was being read. "
            'Try again, or serve it with `chroma run` and give its "url".'
        )


class ChromaIndex(_InOwnFolder):
    """A fresh, isolated collection."""

    def __init__(
        self,
        memories: Source = (),
        embedder: Any = NGRAM,
        metric: Metric = "cosine",
        hnsw: Mapping[Any, int] | None = None,
    ) -> None:
        super().__init__(embedder)
        self.memories: dict[str, Memory] = {}
        self._recipe = metric, hnsw
        with self._cleanup, _calling():
            self.collection = self._connect().create_collection(
                "memories",
                embedding_function=None,
                configuration={"hnsw": {"space": metric, **(hnsw or _THOROUGH)}},
            )
            self.add(memories)
            self._cleanup = self._cleanup.pop_all()

    def add(self, memories: Source) -> None:
        """A memory replaces the one that has its id."""
        new = load_memories(memories)
        self.delete([memory.id for memory in new if memory.id in self.memories])
        for batch in (new[at : at + _BATCH] for at in range(0, len(new), _BATCH)):
            texts = [memory.text for memory in batch]
            with _calling():
                self.collection.add(
                    [memory.id for memory in batch],
                    self.embedder.documents(texts),
                    [memory.metadata or None for memory in batch],
                    texts,
                )
        self.memories |= {memory.id: memory for memory in new}

    def delete(self, ids: Sequence[str]) -> None:
        if ids:
            with _calling():
                self.collection.delete(list(ids))
        for id_ in ids:
            self.memories.pop(id_, None)

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        yield REOPENED, self.reopen()
        with ChromaIndex(shuffled(self.memories), self.embedder, *self._recipe) as new:
            yield REBUILT, new


def adapt(
    target: Any,
    embedder: Embedder | None,
    _: HitReader,
    collection: str | None = None,
    timeout: float = TIMEOUT,
) -> Retriever:
    if hasattr(client := target, "list_collections"):
        target = in_time(timeout, lambda: _collection(client, collection))
    if not hasattr(target, "configuration_json"):
        raise unsearchable(target, "Name a Chroma client or a collection")
    own = target._embedding_function
    # Chroma attaches its default to every collection, whatever made the vectors.
    if not embedder and own and type(own).__name__ != "DefaultEmbeddingFunction":
        embedder = Embedder(type(own).__name__, own, getattr(own, "embed_query", None))
    return ChromaCollection(target, needed(embedder, "a Chroma collection"), timeout)
