"""From any object that can be searched to a retriever."""

from __future__ import annotations

import inspect
from importlib import import_module
from typing import Any

from dejaqa.errors import UsageError
from dejaqa.recall.embedders import as_embedder
from dejaqa.recall.inputs.files import Source, load_memories
from dejaqa.recall.retrievers.adapter import calling
from dejaqa.recall.retrievers.base import Retriever
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import settled

# The package that an object's class comes from, and the module here whose `adapt` takes it.
ADAPTERS = {
    "chromadb": "chroma",
    "faiss": "faiss",
    "lancedb": "lancedb",
    "langchain_core": "langchain",
    "langgraph.store": "langgraph",
    "llama_index": "llama_index",
    "mem0": "mem0",
    "qdrant_client": "qdrant",
}


def as_retriever(
    target: Any,
    embedder: Any = None,
    memories: Source = (),
    *,
    text: str | None = None,
    scores: str = "similarity",
    **settings: Any,
) -> Retriever:
    """From a stack's client, index, store or retriever, or a function. It is only read.

    `settings` are its adapter's: `collection`, `vector`, `metric`, `ids` or `timeout`.
    """
    if isinstance(target, Retriever):
        return target
    reader = HitReader(load_memories(memories), text, scores == "distance")
    made = None if embedder is None else as_embedder(embedder)
    with calling():
        target = _owner(settled(target))
        adapt = import_module(f"{__package__}.{_adapter_of(target) or 'function'}").adapt
        if unused := sorted(settings.keys() - inspect.signature(adapt).parameters.keys()):
            raise UsageError(f'"{unused[0]}" is not for a {type(target).__name__}. Remove it.')
        found: Retriever = adapt(target, made, reader, **settings)
    found.memories = found.memories or reader.memories
    return found


def _adapter_of(target: Any) -> str | None:
    for kind in type(target).__mro__:
        for package, adapter in ADAPTERS.items():
            if f"{kind.__module__}.".startswith(f"{package}."):
                return adapter
    return (
        "langchain" if hasattr(target, "similarity_search") or hasattr(target, "invoke") else None
    )


def _owner(target: Any) -> Any:
    """A stack's own method stands for its object, whose adapter knows how to give it a filter."""
    owner = getattr(target, "__self__", None)
    is_usual = getattr(target, "__name__", "") in ("search", "retrieve", "invoke")
    is_stock = f"{getattr(target, '__module__', '')}.".startswith(tuple(f"{p}." for p in ADAPTERS))
    return owner if is_usual and is_stock and _adapter_of(owner) else target
