"""From any object that can be searched to a retriever."""

from typing import Any

from dejaqa.errors import UsageError
from dejaqa.recall.inputs.files import Source
from dejaqa.recall.retrievers.base import Retriever
from dejaqa.recall.retrievers.chroma import ChromaCollection
from dejaqa.recall.retrievers.python import PythonRetriever


def as_retriever(
    target: Any, embedder: Any = None, memories: Source = (), *, scores: str = "similarity"
) -> Retriever:
    """From a LangChain vector store or retriever, a Chroma collection, or a function."""
    if isinstance(target, Retriever):
        return target
    if hasattr(target, "configuration_json"):
        if embedder is None:
            raise UsageError(
                'a Chroma collection needs an "embedder". Name the one that filled it.'
            )
        return ChromaCollection(target, embedder)
    if not (callable(target) or hasattr(target, "similarity_search") or hasattr(target, "invoke")):
        raise UsageError(
            f"a {type(target).__name__} cannot be searched. Name a LangChain vector store or "
            "retriever, a Chroma collection, or a function of the query."
        )
    return PythonRetriever(target, embedder, memories)
