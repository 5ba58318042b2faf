"""A collection of a Qdrant client, plain or async."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from dejaqa.recall.embedders import Embedder
from dejaqa.recall.retrievers.adapter import Adapter, calling, chosen, needed, unsearchable
from dejaqa.recall.retrievers.base import Ask, Facts, VectorIndex, from_squared_distance
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import Row, row_of, settled

_METRICS = {"Cosine": "cosine", "Dot": "ip", "Euclid": "l2", "Manhattan": "l1"}
_PAGE = 500


def native_filter(filter_: Mapping[str, Any]) -> Any:
    models = import_module("qdrant_client.models")

    def condition(key: str, value: Any) -> Any:
        if isinstance(value, float):
            return models.FieldCondition(key=key, range=models.Range(gte=value, lte=value))
        return models.FieldCondition(key=key, match=models.MatchValue(value=value))

    return models.Filter(must=[condition(*pair) for pair in filter_.items()]) if filter_ else None


@VectorIndex.register
class QdrantCollection(Adapter):
    def __init__(
        self,
        client: Any,
        embedder: Embedder | None,
        reader: HitReader,
        collection: str,
        vector: str | None = None,
    ) -> None:
        super().__init__(reader, embedder)
        self._client, self._name = client, collection
        spaces = settled(client.get_collection(collection)).config.params.vectors
        spaces = spaces if isinstance(spaces, Mapping) else {"": spaces}
        self._vector = chosen("the collection", "vector", vector, spaces)
        self._size = spaces[self._vector].size
        self._metric = _METRICS[spaces[self._vector].distance.value]
        sample, _ = settled(client.scroll(collection, limit=20))
        self._payloads = [point.payload or {} for point in sample]

    def facts(self) -> Facts:
        with calling():
            return Facts(settled(self._client.count(self._name)).count, self._size, self._metric)

    def points(self) -> Iterator[tuple[Any, Any]]:
        """Each with its vector. A point that lacks this one is not meant to be found by it."""
        offset, wanted = None, [self._vector] if self._vector else True
        while True:
            page, offset = settled(
                self._client.scroll(self._name, limit=_PAGE, offset=offset, with_vectors=wanted)
            )
            for point in page:
                held = point.vector
                if held := held.get(self._vector) if isinstance(held, Mapping) else held:
                    yield point, None if self._metric == "l1" else held
            if offset is None:
                return

    def rows(self) -> Iterator[Row]:
        return (replace(row_of(point), vector=vector) for point, vector in self.points())

    def _search(self, ask: Ask) -> list[Row]:
        found = self._client.query_points(
            self._name,
            query=needed(self.embedder, "a Qdrant client").queries([ask.text])[0].tolist(),
            using=self._vector or None,
            query_filter=native_filter({self._key(n): v for n, v in ask.filter.items()}),
            limit=ask.k,
        )
        return [
            replace(row_of(point), score=self._similarity(point.score), measure="stated")
            for point in settled(found).points
        ]

    def _key(self, name: str) -> str:
        """LangChain keeps a document's fields under "metadata"."""
        is_nested = any(name in (payload.get("metadata") or ()) for payload in self._payloads)
        is_own = any(name in payload for payload in self._payloads)
        return f"metadata.{name}" if is_nested and not is_own else name

    def _similarity(self, score: float) -> float:
        if self.reader.keeps_distances or self._metric in ("cosine", "ip"):
            return score
        return float(from_squared_distance(score**2)) if self._metric == "l2" else 1 - score


def adapt(
    client: Any,
    embedder: Embedder | None,
    reader: HitReader,
    collection: str | None = None,
    vector: str | None = None,
) -> Adapter:
    if not hasattr(client, "query_points"):
        raise unsearchable(client, "Name a QdrantClient, or a function that returns this")
    embedder = needed(embedder, "a Qdrant client")
    names = [collection]
    if not (collection and settled(client.collection_exists(collection))):
        names = [one.name for one in settled(client.get_collections()).collections]
        names += [one.alias_name for one in settled(client.get_aliases()).aliases if collection]
    name = chosen("Qdrant", "collection", collection, map(str, names))
    return QdrantCollection(client, embedder, reader, name, vector)
