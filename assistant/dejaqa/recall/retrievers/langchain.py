"""A LangChain vector store, retriever or runnable, and a new store that is filled for a check."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from dejaqa.errors import UsageError
from dejaqa.recall.embedders import Embedder, as_embedder
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.retrievers.adapter import Adapter, calling, unsearchable
from dejaqa.recall.retrievers.base import AGAIN, REBUILT, Ask, Facts, Retriever, shuffled
from dejaqa.recall.retrievers.beneath import Framework
from dejaqa.recall.retrievers.chroma import TIMEOUT
from dejaqa.recall.retrievers.faiss_contents import labels_of, metric_of, vectors_of
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.lancedb import LanceTable
from dejaqa.recall.retrievers.langchain_filters import filtered, kinds_of, store_filter
from dejaqa.recall.retrievers.qdrant import QdrantCollection
from dejaqa.recall.retrievers.results import Row, row_of

# The settings of a retriever that leave every memory within its reach.
_UNSCOPED = {"k", "fetch_k", "lambda_mult", "score_threshold"}


class LangChain(Framework):
    def __init__(
        self, target: Any, embedder: Embedder | None, reader: HitReader, timeout: float
    ) -> None:
        store = getattr(target, "vectorstore", target)
        # The store's own embedder is the one that answers, whatever the suite says.
        own = getattr(store, "embeddings", None)
        super().__init__(reader, as_embedder(own) if own else embedder, store, timeout)
        self._target, self._is_store = target, hasattr(target, "similarity_search")
        # Other retrievers may return other documents than their store holds.
        is_direct = "VectorStoreRetriever" in kinds_of(target)
        is_whole = self._is_store or (is_direct and target.search_kwargs.keys() <= _UNSCOPED)
        self._store = store if is_whole else None
        self._kinds = kinds_of(self._store)
        self._database = self._database if is_whole else None

    def facts(self) -> Facts:
        if "FAISS" in self._kinds and self._store:
            index = self._store.index
            return Facts(index.ntotal, index.d, metric_of(index))
        return super().facts()

    def rows(self) -> Iterable[Row] | None:
        store: Any = self._store
        if isinstance(self._database, QdrantCollection):
            return (_point(store, *pair) for pair in self._database.points())
        if self._database:
            return self._database.rows()
        if "InMemoryVectorStore" in self._kinds:
            return (replace(row_of(one), vector=one["vector"]) for one in store.store.values())
        if "FAISS" in self._kinds:
            return _faiss_rows(store)
        if "LanceDB" in self._kinds and store.get_table() is not None:
            table = LanceTable(store.get_table(), self.embedder, self.reader, store._vector_key)
            return (
                _document(one[store._text_key], one.get("metadata"), one[store._vector_key])
                for one in table.records()
            )
        return None

    def _search(self, ask: Ask) -> Any:
        # LangChain warns of scores outside 0 to 1 by printing every document.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if self._is_store:
                return self._search_store(ask)
            # A retriever's own k is part of what is being checked, so it is left alone.
            return (filtered(self._target, ask) if ask.filter else self._target).invoke(ask.text)

    def _search_store(self, ask: Ask) -> Any:
        store = self._target
        options = {"k": ask.k, **store_filter(store, ask)}
        if "FAISS" in self._kinds and ask.filter:
            # It filters only what it has fetched, which is 20 memories unless told.
            options["fetch_k"] = max(1, store.index.ntotal)
        # What the user's own function makes of a score is theirs to get right.
        is_stated = bool(getattr(store, "override_relevance_score_fn", None))
        methods = ["similarity_search_with_relevance_scores", "similarity_search_with_score"]
        if self.reader.keeps_distances or not (is_stated or _has_sound_relevance(store)):
            methods, is_stated = methods[::-1], False
        for method in filter(None, (getattr(store, name, None) for name in methods)):
            with suppress(NotImplementedError):
                rows = map(row_of, method(ask.text, **options))
                return [replace(row, measure="stated") if is_stated else row for row in rows]
        return store.similarity_search(ask.text, **options)


def _has_sound_relevance(store: Any) -> bool:
    """LangChain's formula for the inner product turns the order round, or folds it at 0."""
    if "FAISS" in kinds_of(store) and metric_of(store.index) == "ip":
        return False
    try:
        formula = store._select_relevance_score_fn()
    except (NotImplementedError, AttributeError):
        return True
    except ValueError:
        return False
    return getattr(formula, "__name__", "") != "_max_inner_product_relevance_score_fn"


def _document(text: str | None, metadata: Any, vector: Any) -> Row:
    return replace(row_of({"metadata": metadata or {}}), text=text, vector=vector)


def _point(store: Any, point: Any, vector: Any) -> Row:
    metadata = {**(point.payload.get(store.metadata_payload_key) or {}), "_id": point.id}
    return _document(point.payload.get(store.content_payload_key), metadata, vector)


def _faiss_rows(store: Any) -> Iterator[Row]:
    for label, vector in zip(labels_of(store.index), vectors_of(store.index), strict=True):
        yield replace(
            row_of(store.docstore.search(store.index_to_docstore_id[label])), vector=vector
        )


class NewStore(LangChain):
    """A vector store that `make(embeddings)` gives empty, and that is then filled."""

    def __init__(self, make: Callable[[Any], Any], memories: Source, embedder: Any) -> None:
        self._make, self._embedder = make, as_embedder(embedder)
        known = load_memories(memories)
        with calling():
            store = make(_for_langchain(self._embedder))
            has_table = "LanceDB" not in kinds_of(store) or store.get_table() is not None
            if has_table and store.similarity_search("memory", k=1):
                raise UsageError(
                    "the store from `new_store` is not empty, so nothing was written to it. "
                    "Return a new one from each call, or search this one with `python`."
                )
            needs_uuid = "QdrantVectorStore" in kinds_of(store)
            self._written = [str(uuid5(NAMESPACE_URL, m.id)) if needs_uuid else m.id for m in known]
            if known:
                metadata = [{**memory.metadata, "id": memory.id} for memory in known]
                store.add_texts([memory.text for memory in known], metadata, ids=self._written)
            super().__init__(store, self._embedder, HitReader(known), TIMEOUT)
        self.embedder = self._embedder

    def close(self) -> None:
        """Some stores outlive their object, and must be empty for the next run."""
        written, self._written = self._written, []
        if written and hasattr(self._target, "delete"):
            with calling(), suppress(NotImplementedError):
                self._target.delete(written)

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        yield AGAIN, self
        with NewStore(self._make, shuffled(self.memories), self._embedder) as new:
            yield REBUILT, new


def _for_langchain(embedder: Embedder) -> Any:
    from langchain_core.embeddings import Embeddings

    class Bridge(Embeddings):
        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return list(embedder.documents(texts).tolist())

        def embed_query(self, text: str) -> list[float]:
            return list(embedder.queries([text])[0].tolist())

    return Bridge()


def adapt(
    target: Any, embedder: Embedder | None, reader: HitReader, timeout: float = TIMEOUT
) -> Adapter:
    if not (hasattr(target, "similarity_search") or hasattr(target, "invoke")):
        raise unsearchable(target, "Name a vector store or a retriever")
    return LangChain(target, embedder, reader, timeout)
