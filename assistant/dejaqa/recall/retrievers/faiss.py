"""FAISS: a fresh index, or an existing one, which is only read."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dejaqa.errors import CallError, UsageError, translating
from dejaqa.recall.embedders import NGRAM, Embedder, as_embedder
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.ranking import Hit, mismatched
from dejaqa.recall.retrievers.adapter import needed, unsearchable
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
from dejaqa.recall.retrievers.faiss_contents import (
    Names,
    id_map,
    labels_of,
    load_faiss,
    metric_of,
    names_of,
    vectors_of,
)
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.vectors import Vectors, unit
from dejaqa.suite.recall import Metric
from dejaqa.suite.recall_queries import Memory

_calling = partial(translating, "FAISS", "Check the index and its settings")


def _tuned(index: Any, params: str) -> Any:
    if params:
        load_faiss().ParameterSpace().set_index_parameters(index, params)
    return index


class _Faiss(VectorIndex):
    """FAISS holds only vectors, so ids, texts and metadata are kept beside it."""

    index: Any
    memories: dict[str, Memory]
    metric: str
    _ids: dict[int, str]
    _params: str

    def facts(self) -> Facts:
        return Facts(self.index.ntotal, self.index.d, self.metric) if self.index else Facts(0)

    def _hit(self, label: int, score: float) -> Hit:
        id_ = self._ids.get(label, str(label))
        score = from_squared_distance(score) if self.metric == "l2" else score
        memory = self.memories.get(id_)
        return Hit(id_, score, memory.text, memory.metadata) if memory else Hit(id_, score)

    def _nearest(self, vectors: Vectors, asks: Sequence[Ask]) -> list[list[Hit]]:
        return [self._search(vector, ask) for vector, ask in zip(vectors, asks, strict=True)]

    def _search(self, vector: Vectors, ask: Ask) -> list[Hit]:
        if ask.filter and not self.memories:
            raise UsageError('FAISS holds no metadata to filter by. Give the entry "memories".')
        vectors = (unit(vector) if self.metric == "cosine" else vector)[None]
        depth = ask.k
        while True:
            with _calling():
                scores, labels = self.index.search(vectors, min(depth, self.index.ntotal))
            pairs = zip(labels[0].tolist(), scores[0].tolist(), strict=True)
            hits = [self._hit(label, score) for label, score in pairs if label >= 0]
            kept = [hit for hit in hits if not mismatched(hit.metadata, ask.filter)]
            if len(kept) >= ask.k or len(hits) < depth:
                return kept[: ask.k]
            depth *= 4

    @abstractmethod
    def _vectors(self) -> Sequence[Any] | Vectors:
        """In the order of its labels."""

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored]:
        wanted = None if ids is None else set(ids)
        labels = labels_of(self.index) if self.index else []
        return [
            Stored(hit.id, hit.text, hit.metadata, vector)
            for label, vector in zip(labels, self._vectors(), strict=True)
            if wanted is None or self._ids[label] in wanted
            for hit in [self._hit(label, 0)]
        ][:limit]

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        if self.index:
            with _calling():
                saved = load_faiss().serialize_index(self.index)
                self.index = _tuned(load_faiss().deserialize_index(saved), self._params)
        yield REOPENED, self


class HeldFaiss(_Faiss):
    """An index that someone else filled. `ids` or `memories` name its vectors."""

    def __init__(
        self, index: Any, embedder: Any, memories: Source = (), ids: Names | None = None
    ) -> None:
        self.index, self.embedder = index, as_embedder(embedder)
        self.memories = {memory.id: memory for memory in load_memories(memories)}
        if not (metric := metric_of(index)):
            raise CallError("the index uses neither L2 nor inner product. Search it by a function.")
        with _calling():
            self.metric, self._ids = metric, names_of(index, ids, list(self.memories))

    def _vectors(self) -> Sequence[Any]:
        with _calling():
            return vectors_of(self.index)

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        return Retriever.repeats(self)


class FaissFile(HeldFaiss):
    def __init__(
        self,
        path: Path,
        embedder: Any,
        memories: Source = (),
        ids: Names | None = None,
        params: str = "",
    ) -> None:
        faiss, self._params = load_faiss(), params
        if not path.is_file():
            raise CallError(f"{path}: no such file. Name one that faiss.write_index made.")
        with _calling():
            super().__init__(_tuned(faiss.read_index(str(path)), params), embedder, memories, ids)

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        return _Faiss.repeats(self)


class FaissIndex(_Faiss):
    """A fresh, isolated index. Each change builds it anew, since few kinds of index can delete."""

    def __init__(
        self,
        memories: Source = (),
        embedder: Any = NGRAM,
        metric: Metric = "cosine",
        factory: str = "Flat",
        params: str = "",
    ) -> None:
        self.embedder, self.metric, self.memories = as_embedder(embedder), metric, {}
        self._recipe, self._params = (metric, factory, params), params
        self.add(memories)

    def add(self, memories: Source) -> None:
        """A memory replaces the one that has its id."""
        self.memories |= {memory.id: memory for memory in load_memories(memories)}
        self._build()

    def delete(self, ids: Sequence[str]) -> None:
        self.memories = {id_: memory for id_, memory in self.memories.items() if id_ not in ids}
        self._build()

    def _vectors(self) -> Vectors:
        vectors = self.embedder.documents([memory.text for memory in self.memories.values()])
        return unit(vectors) if self.metric == "cosine" else vectors

    def _build(self) -> None:
        faiss = load_faiss()
        self.index, self._ids = None, dict(enumerate(self.memories))
        if self.memories:
            vectors = self._vectors()
            metric = faiss.METRIC_L2 if self.metric == "l2" else faiss.METRIC_INNER_PRODUCT
            with _calling():
                index = faiss.index_factory(vectors.shape[1], self._recipe[1], metric)
                index.train(vectors)
                if id_map(index) is None:
                    index.add(vectors)
                else:
                    index.add_with_ids(vectors, np.arange(len(vectors)))
                self.index = _tuned(index, self._params)

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        yield from super().repeats()
        yield REBUILT, FaissIndex(shuffled(self.memories), self.embedder, *self._recipe)


def adapt(
    index: Any, embedder: Embedder | None, reader: HitReader, ids: Names | None = None
) -> Retriever:
    if not isinstance(index, load_faiss().Index):
        raise unsearchable(index, "Name an index of floats, or a function that searches this")
    return HeldFaiss(index, needed(embedder, "a FAISS index"), list(reader.memories.values()), ids)
