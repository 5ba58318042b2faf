"""FAISS: a fresh index, or an existing one, which is only read."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dejaqa.errors import CallError, UsageError, translating
from dejaqa.recall.embedders import NGRAM, as_embedder
from dejaqa.recall.extras import require
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.ranking import Hit, mismatched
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
from dejaqa.recall.vectors import Vectors, unit
from dejaqa.suite.recall import Metric
from dejaqa.suite.recall_queries import Memory

_calling = partial(translating, "FAISS", "Check the index and its settings")


def _faiss() -> Any:
    return require("faiss", "recall", "a FAISS index")


def _tuned(index: Any, params: str) -> Any:
    if params:
        _faiss().ParameterSpace().set_index_parameters(index, params)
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
        """In the order of `_ids`."""

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored]:
        wanted = None if ids is None else set(ids)
        return [
            Stored(hit.id, hit.text, hit.metadata, vector)
            for label, vector in zip(self._ids, self._vectors(), strict=True)
            if wanted is None or self._ids[label] in wanted
            for hit in [self._hit(label, 0)]
        ][:limit]

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        if self.index:
            with _calling():
                saved = _faiss().serialize_index(self.index)
                self.index = _tuned(_faiss().deserialize_index(saved), self._params)
        yield REOPENED, self


class FaissFile(_Faiss):
    """Row n is `ids[n]`, else the nth memory, else "n". An index with ids of its own keeps them."""

    def __init__(
        self,
        path: Path,
        embedder: Any,
        memories: Source = (),
        ids: Sequence[str] | None = None,
        params: str = "",
    ) -> None:
        faiss = _faiss()
        if not path.is_file():
            raise CallError(f"{path}: no such file. Name one that faiss.write_index made.")
        with _calling():
            self.index = _tuned(faiss.read_index(str(path)), params)
        self.embedder, self._params = as_embedder(embedder), params
        self.memories = {memory.id: memory for memory in load_memories(memories)}
        metrics = {faiss.METRIC_INNER_PRODUCT: "ip", faiss.METRIC_L2: "l2"}
        if self.index.metric_type not in metrics:
            raise CallError(
                f"{path} uses neither L2 nor inner product. Search it through `python`."
            )
        self.metric = metrics[self.index.metric_type]
        self._ids = self._label(path, ids)

    def _label(self, path: Path, ids: Sequence[str] | None) -> dict[int, str]:
        size = self.index.ntotal
        if hasattr(self.index, "id_map"):
            labels = _faiss().vector_to_array(self.index.id_map).tolist()
            return {n: ids[n] if ids and n < len(ids) else str(n) for n in labels}
        names = list(self.memories) if ids is None else ids
        if (ids is not None or names) and len(names) != size:
            raise CallError(
                f"{path} holds {size} vectors, and there are {len(names)} ids, so they cannot be "
                'paired. Give "ids" a file with the id of each row.'
            )
        return dict(enumerate(names or map(str, range(size))))

    def _vectors(self) -> Sequence[Any] | Vectors:
        """A compressed index gives back other vectors than it was given, which prove nothing."""
        faiss, inner = _faiss(), self.index
        if hasattr(inner, "id_map"):
            inner = faiss.downcast_index(inner.index)
        if isinstance(inner, faiss.IndexFlat | faiss.IndexHNSWFlat | faiss.IndexIVFFlat):
            with _calling():
                return np.asarray(inner.reconstruct_n(0, inner.ntotal), np.float32)
        return [None] * len(self._ids)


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
        faiss = _faiss()
        self.index, self._ids = None, dict(enumerate(self.memories))
        if self.memories:
            vectors = self._vectors()
            metric = faiss.METRIC_L2 if self.metric == "l2" else faiss.METRIC_INNER_PRODUCT
            with _calling():
                index = faiss.index_factory(vectors.shape[1], self._recipe[1], metric)
                index.train(vectors)
                index.add(vectors)
                self.index = _tuned(index, self._params)

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        yield from super().repeats()
        yield REBUILT, FaissIndex(shuffled(self.memories), self.embedder, *self._recipe)
