"""A LlamaIndex index, retriever, query engine or vector store."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from importlib import import_module
from typing import Any

from dejaqa.recall.embedders import Embedder, as_embedder
from dejaqa.recall.retrievers.adapter import Adapter, needed, unfilterable, unsearchable
from dejaqa.recall.retrievers.base import Ask
from dejaqa.recall.retrievers.beneath import Framework
from dejaqa.recall.retrievers.chroma import TIMEOUT
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import Row, row_of

_WRAPPED = ("_retriever", "_vector_retriever")


class LlamaIndex(Framework):
    def __init__(
        self, target: Any, embedder: Embedder | None, reader: HitReader, timeout: float
    ) -> None:
        self._target, self._is_index = target, hasattr(target, "as_retriever")
        retriever = target.as_retriever() if self._is_index else target
        inner = getattr(retriever, "retriever", retriever)
        own, store = (getattr(inner, name, None) for name in ("_embed_model", "_vector_store"))
        super().__init__(reader, as_embedder(own) if own else embedder, store, timeout)
        # One that is narrowed, or that follows links, is not meant to return every node.
        is_narrowed = any(
            getattr(retriever, n, None) for n in ("_filters", "_doc_ids", "object_map")
        )
        self._whole = retriever if hasattr(retriever, "_node_ids") and not is_narrowed else None
        self._database = self._database if self._whole else None

    def rows(self) -> Iterable[Row] | None:
        """LlamaIndex embeds a node's metadata with its text, so only a bare text's vector shows."""
        if self._database:
            return (_comparable(row) for row in self._database.rows())
        if not self._whole or self._whole._vector_store.stores_text:
            return None
        ids = self._whole._node_ids or [*self._whole._index.index_struct.nodes_dict.values()]
        data = getattr(self._whole._vector_store, "data", None)
        vectors = getattr(data, "embedding_dict", {})
        return (
            _comparable(replace(row_of(node), vector=vectors.get(node.node_id)))
            for node in self._whole._docstore.get_nodes(ids, raise_error=False)
        )

    def _search(self, ask: Ask) -> Any:
        query = import_module("llama_index.core").QueryBundle(ask.text)
        # A retriever's own k is part of what is being checked, so it is left alone.
        target = (
            self._target.as_retriever(similarity_top_k=ask.k) if self._is_index else self._target
        )
        return (_filtered(target, ask) if ask.filter else target).retrieve(query)


def _comparable(row: Row) -> Row:
    return replace(row, vector=None) if row.metadata.keys() - {"ref_doc_id"} else row


def _filtered(retriever: Any, ask: Ask) -> Any:
    """A copy, with the query's filter added to its own."""
    syntax = import_module("llama_index.core.vector_stores")
    narrowed = copy(retriever)
    if name := next((n for n in _WRAPPED if hasattr(retriever, n)), None):
        setattr(narrowed, name, _filtered(getattr(retriever, name), ask))
    elif hasattr(retriever, "_retrievers") and isinstance(retriever._retrievers, list):
        narrowed._retrievers = [_filtered(one, ask) for one in retriever._retrievers]
    elif hasattr(retriever, "_filters"):
        tests: list[Any] = [syntax.MetadataFilter(key=n, value=v) for n, v in ask.filter.items()]
        if own := retriever._filters:
            tests += own.filters if own.condition in ("and", None) else [own]
        narrowed._filters = syntax.MetadataFilters(filters=tests)
    else:
        raise unfilterable(retriever, ask)
    return narrowed


def _for_llama_index(embedder: Embedder) -> Any:
    base = import_module("llama_index.core").MockEmbedding

    class Bridge(base):  # type: ignore[misc, valid-type]
        def _get_query_embedding(self, query: str) -> list[float]:
            return list(embedder.queries([query])[0].tolist())

        def _get_text_embedding(self, text: str) -> list[float]:
            return list(embedder.documents([text])[0].tolist())

    return Bridge(embed_dim=1, model_name=embedder.name)


def adapt(
    target: Any, embedder: Embedder | None, reader: HitReader, timeout: float = TIMEOUT
) -> Adapter:
    # A VectorMemory is searched through its index.
    target = getattr(target, "vector_index", target)
    if hasattr(target, "stores_text"):
        model = _for_llama_index(needed(embedder, "a LlamaIndex vector store"))
        target = import_module("llama_index.core").VectorStoreIndex.from_vector_store(target, model)
    if not (hasattr(target, "as_retriever") or hasattr(target, "retrieve")):
        raise unsearchable(target, "Name an index, a retriever or a query engine")
    return LlamaIndex(target, embedder, reader, timeout)
