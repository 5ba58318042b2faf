"""Chroma: a fresh collection, or an existing one on disk, on a server or in this process."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from dejaqa.errors import CallError, did_you_mean, translating
from dejaqa.recall.embedders import NGRAM, as_embedder
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.ranking import Hit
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
from dejaqa.recall.vectors import Vectors
from dejaqa.suite.recall import Metric
from dejaqa.suite.recall_queries import Memory
from dejaqa.telemetry import chroma_settings, load_chromadb

_DATABASE_FILE = "chroma.sqlite3"
_BATCH = 2000
_QUERIES_AT_ONCE = 20
# With Chroma's own settings, a build now and then leaves a memory that no search can reach.
_THOROUGH = {"max_neighbors": 64, "ef_construction": 200, "ef_search": 200}
_calling = partial(translating, "Chroma", "Check the index and its settings")


def _collection(client: Any, name: str | None) -> Any:
    names = sorted(collection.name for collection in client.list_collections())
    if name is None and len(names) == 1:
        name = names[0]
    if name not in names:
        problem = f'Chroma has no collection "{name}"' if name else '"collection" is not set'
        remedy = did_you_mean(name or "", names) or f" It has: {', '.join(names[:12]) or 'none'}."
        raise CallError(f"{problem}.{remedy}")
    return client.get_collection(name, embedding_function=None)


class ChromaCollection(VectorIndex):
    """An open collection, which is only read."""

    def __init__(self, collection: Any, embedder: Any) -> None:
        self.collection = collection
        self.embedder = as_embedder(embedder)
        self._cleanup = ExitStack()

    @classmethod
    def on_server(
        cls, url: str, collection: str | None, embedder: Any, **connection: Any
    ) -> ChromaCollection:
        """`connection` may hold Chroma's `headers`, `tenant` and `database`."""
        chromadb = load_chromadb()
        with translating("the Chroma server", "Check that it runs, its URL and its credentials"):
            client: Any = chromadb.HttpClient(url, settings=chroma_settings(), **connection)
            with ExitStack() as cleanup:
                cleanup.callback(client.close)
                opened = cls(_collection(client, collection), embedder)
                opened._cleanup = cleanup.pop_all()
        return opened

    def close(self) -> None:
        self._cleanup.close()

    @property
    def _metric(self) -> str:
        settings = self.collection.configuration_json
        return str((settings.get("hnsw") or settings.get("spann") or {}).get("space") or "l2")

    def facts(self) -> Facts:
        with _calling():
            size, metric = self.collection.count(), self._metric
        vectors = [one.vector for one in self.stored(None, 1) if one.vector is not None]
        return Facts(size, len(vectors[0]) if vectors else None, metric)

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored]:
        found: list[Stored] = []
        with _calling():
            total = len(ids) if ids is not None else limit or self.collection.count()
            for at in range(0, total, _BATCH):
                page = {"offset": at, "limit": min(_BATCH, total - at)}
                got = self.collection.get(
                    **(page if ids is None else {"ids": list(ids[at : at + _BATCH])}),
                    include=["documents", "metadatas", "embeddings"],
                )
                columns = (got[name] for name in ("ids", "documents", "metadatas", "embeddings"))
                found += [
                    Stored(id_, text, metadata or {}, np.asarray(vector, np.float32))
                    for id_, text, metadata, vector in zip(*columns, strict=True)
                ]
        return found

    def _nearest(self, vectors: Vectors, asks: Sequence[Ask]) -> list[list[Hit]]:
        """Neighbours with the same k and filter go in one call."""
        found: list[list[Hit]] = []
        for (k, filter_), group in groupby(asks, lambda ask: (ask.k, ask.filter)):
            alike = vectors[len(found) : len(found) + len(list(group))]
            for at in range(0, len(alike), _QUERIES_AT_ONCE):
                found += self._query(alike[at : at + _QUERIES_AT_ONCE], k, filter_)
        return found

    def _query(self, vectors: Vectors, k: int, filter_: Mapping[str, Any]) -> list[list[Hit]]:
        clauses = [{name: value} for name, value in filter_.items()]
        where = {"$and": clauses} if len(clauses) > 1 else dict(filter_) or None
        with _calling():
            got = self.collection.query(vectors, n_results=k, where=where)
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
        super().__init__(None, embedder)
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
            self.collection = _collection(self._connect(), self.collection.name)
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
            self.collection = _collection(self._connect(), collection)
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
