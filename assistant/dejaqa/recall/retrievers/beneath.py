"""The database beneath a framework's store, which can list its contents and name its metric."""

from __future__ import annotations

from typing import Any

from dejaqa.errors import CallError
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.retrievers.chroma import ChromaCollection
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.qdrant import QdrantCollection


def database_of(
    store: Any, embedder: Embedder | None
) -> ChromaCollection | QdrantCollection | None:
    for name in ("_collection", "collection"):
        if _is_of("chromadb", found := getattr(store, name, None)) and embedder:
            return ChromaCollection(found, embedder)
    client, name = getattr(store, "client", None), getattr(store, "collection_name", "")
    if not (_is_of("qdrant_client", client) and name):
        return None
    try:
        return QdrantCollection(
            client, embedder, HitReader(), name, getattr(store, "vector_name", None)
        )
    except CallError:
        # It has several dense vectors, or none.
        return None


def _is_of(package: str, thing: Any) -> bool:
    """Not by its attributes, since MongoDB's client has any that is asked for."""
    return type(thing).__module__.partition(".")[0] == package
