"""The user's own code: a LangChain vector store or retriever, or a function."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from dejaqa.api.loop import wait_for
from dejaqa.errors import UsageError, translating
from dejaqa.recall.embedders import Embedder, as_embedder
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.ranking import Hit
from dejaqa.recall.retrievers.base import (
    AGAIN,
    REBUILT,
    Ask,
    Facts,
    Retriever,
    Stored,
    require_fit,
    shuffled,
)
from dejaqa.recall.retrievers.chroma import ChromaCollection
from dejaqa.recall.retrievers.hits import HitReader

_K_NAMES = ("k", "top_k", "limit", "n_results")
_FILTER_NAMES = ("filter", "filters", "where")
_calling = partial(translating, "the retriever", "Correct it, or what it depends on")


class PythonRetriever(Retriever):
    def __init__(self, target: Any, embedder: Any = None, memories: Source = ()) -> None:
        self._target = target
        self.memories = {memory.id: memory for memory in load_memories(memories)}
        self._reader = HitReader(self.memories.values())
        store = getattr(target, "vectorstore", target)
        # The store's own embedder is the one that answers, whatever the suite says.
        own = getattr(store, "embeddings", None) or embedder
        self.embedder = None if own is None else as_embedder(own)
        # Other retrievers may return other documents than their store holds.
        is_direct = store is target or hasattr(target, "search_kwargs")
        collection = getattr(store, "_collection", None) if is_direct else None
        is_chroma = hasattr(collection, "configuration_json") and self.embedder
        self._inside = ChromaCollection(collection, self.embedder) if is_chroma else None

    def facts(self) -> Facts:
        return self._inside.facts() if self._inside else Facts()

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored] | None:
        """Only where hits go by the collection's own ids."""
        if not self._inside:
            return None
        for one in self._inside.stored(None, 20):
            if self._reader.read(one).id != one.id:
                return None
        return self._inside.stored(ids, limit)

    def search_all(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        if asks and self._inside and self.embedder:
            require_fit(self.embedder, self.embedder.queries([asks[0].text]), self.facts())
        with _calling():
            return [self._reader.read_all(self._call(ask)) for ask in asks]

    def _call(self, ask: Ask) -> Any:
        target = self._target
        if hasattr(target, "similarity_search"):
            return _search_store(target, ask)
        if hasattr(target, "invoke"):
            # A retriever's own k is part of what is being checked, so it is left alone.
            native = _store_filter(getattr(target, "vectorstore", None), ask)
            return target.invoke(ask.text, **native)
        found = target(ask.text, **_arguments(target, ask))
        return wait_for(found) if inspect.iscoroutine(found) else found


def _store_filter(store: Any, ask: Ask) -> dict[str, Any]:
    """Each store has a filter language of its own. Most take a plain mapping."""
    kinds = {kind.__name__ for kind in type(store).__mro__}
    if not ask.filter:
        return {}
    if "InMemoryVectorStore" in kinds:
        return {"filter": lambda document: ask.filter.items() <= document.metadata.items()}
    if "Chroma" in kinds and len(ask.filter) > 1:
        return {"filter": {"$and": [{name: value} for name, value in ask.filter.items()]}}
    return {"filter": dict(ask.filter)}


def _search_store(store: Any, ask: Ask) -> Any:
    options = {"k": ask.k, **_store_filter(store, ask)}
    for method in ("similarity_search_with_relevance_scores", "similarity_search_with_score"):
        try:
            # LangChain warns of scores outside 0 to 1 by printing every document.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                return getattr(store, method)(ask.text, **options)
        except NotImplementedError:
            continue
    return store.similarity_search(ask.text, **options)


def _arguments(function: Callable[..., Any], ask: Ask) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    arguments: dict[str, Any] = {name: ask.k for name in _K_NAMES if name in parameters}
    if name := next((name for name in _FILTER_NAMES if name in parameters), None):
        is_due = ask.filter or parameters[name].default is inspect.Parameter.empty
        return arguments | ({name: dict(ask.filter)} if is_due else {})
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    if missing := [name for name in ask.filter if name not in parameters and not takes_any]:
        raise UsageError(
            f'a query filters by "{missing[0]}", which the retriever cannot be told. '
            f'Give the function a parameter "filter" or "{missing[0]}".'
        )
    return arguments | dict(ask.filter)


class NewStore(PythonRetriever):
    """A LangChain vector store that `make(embeddings)` gives empty, and that is then filled."""

    def __init__(self, make: Callable[[Any], Any], memories: Source, embedder: Any) -> None:
        self._make, self._embedder = make, as_embedder(embedder)
        known = load_memories(memories)
        with _calling():
            store = make(_for_langchain(self._embedder))
            if store.similarity_search("memory", k=1):
                raise UsageError(
                    "the store from `new_store` is not empty, so nothing was written to it. "
                    "Return a new one from each call, or search this one with `python`."
                )
            if known:
                store.add_texts(
                    [memory.text for memory in known],
                    [{**memory.metadata, "id": memory.id} for memory in known],
                    ids=[memory.id for memory in known],
                )
        super().__init__(store, None, known)
        self.embedder, self._is_filled = self._embedder, bool(known)

    def close(self) -> None:
        """Some stores outlive their object, and must be empty for the next run."""
        if self._is_filled and hasattr(self._target, "delete"):
            self._is_filled = False
            with _calling(), suppress(NotImplementedError):
                self._target.delete(list(self.memories))

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        yield AGAIN, self
        with NewStore(self._make, shuffled(self.memories), self._embedder) as new:
            yield REBUILT, new


def _for_langchain(embedder: Embedder) -> Any:
    from langchain_core.embeddings import Embeddings

    class Adapter(Embeddings):
        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return list(embedder.documents(texts).tolist())

        def embed_query(self, text: str) -> list[float]:
            return list(embedder.queries([text])[0].tolist())

    return Adapter()
