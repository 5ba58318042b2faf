"""What every retriever can do, and what an index with vectors can do besides."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Self

from dejaqa.errors import CallError
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.ranking import Hit
from dejaqa.recall.vectors import Vectors
from dejaqa.suite.recall_queries import Memory

AGAIN, REOPENED, REBUILT = "asked again", "reopened", "rebuilt in another order"


class DimensionError(CallError):
    """The embedder's vectors do not fit the index."""


@dataclass(frozen=True)
class Ask:
    text: str
    k: int
    filter: Mapping[str, Any] = field(default_factory=dict)
    query_id: str | None = None


@dataclass(frozen=True)
class Facts:
    """None is what the retriever does not tell."""

    size: int | None = None
    dimensions: int | None = None
    metric: str | None = None


@dataclass(frozen=True)
class Stored:
    id: str
    text: str | None
    metadata: Mapping[str, Any]
    vector: Vectors | None


class Retriever(ABC):
    embedder: Embedder | None = None
    # Whether it can be asked for any text, as a run file cannot.
    is_live = True
    # Those that it was told it holds, by id.
    memories: Mapping[str, Memory] = MappingProxyType({})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        return

    def search(self, text: str, k: int = 10, filter: Mapping[str, Any] | None = None) -> list[Hit]:
        return self.search_all([Ask(text, k, filter or {})])[0][:k]

    @abstractmethod
    def search_all(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        """The hits for each, best first."""

    def facts(self) -> Facts:
        return Facts()

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored] | None:
        """These memories, or any, as the index holds them. None if it cannot be looked into."""
        return None

    def repeats(self) -> Iterator[tuple[str, Retriever]]:
        """Further forms of it that should give the same results, each with how it differs."""
        yield from [(AGAIN, self)] * 2 * self.is_live


class VectorIndex(Retriever):
    """Scores are similarities. All three metrics give the cosine for vectors of length 1."""

    embedder: Embedder

    def search_all(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        facts = self.facts()
        if not (asks and facts.size):
            return [[] for _ in asks]
        vectors = self.embedder.queries([ask.text for ask in asks])
        require_fit(self.embedder, vectors, facts)
        return self._nearest(vectors, asks)

    @abstractmethod
    def _nearest(self, vectors: Vectors, asks: Sequence[Ask]) -> list[list[Hit]]: ...


def require_fit(embedder: Embedder, vectors: Vectors, facts: Facts) -> None:
    if facts.dimensions not in (None, vectors.shape[1]):
        raise DimensionError(
            f"the index holds vectors of {facts.dimensions} dimensions, and the embedder "
            f"{embedder.name} gives {vectors.shape[1]}"
        )


def from_squared_distance(distance: Any) -> Any:
    return 1 - distance / 2


def shuffled(memories: Mapping[str, Memory]) -> list[Memory]:
    """The same order in every run, and never the given one."""
    given = list(memories.values())
    mixed = random.Random(0).sample(given, len(given))
    return mixed[::-1] if mixed == given else mixed
