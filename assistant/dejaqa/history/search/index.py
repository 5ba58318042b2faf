"""What the search index holds and offers, whether Chroma is embedded or a server."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from dejaqa.telemetry import chroma_settings

if TYPE_CHECKING:
    from langchain_chroma import Chroma
    from langchain_core.embeddings import Embeddings

T = TypeVar("T")
_BATCH = 500


@dataclass(frozen=True)
class Item:
    """`position` grows with each item that the ledger gains."""

    position: int
    id: str
    text: str
    metadata: dict[str, str | int]


class Source(Protocol):
    """What one collection holds. A new `embedder_name` rebuilds it, so vectors never mix."""

    collection: str
    embedder_name: str

    def embedder(self) -> Embeddings: ...

    def newest(self) -> int: ...

    def items_after(self, position: int, limit: int) -> list[Item]: ...


class Index(Protocol):
    """It is disposable: whatever it lacks, it takes from the ledger."""

    def catch_up(self, source: Source) -> None:
        """Loads Chroma only if the ledger holds something that the index lacks."""

    def use(self, source: Source, action: Callable[[Chroma], T]) -> T: ...

    def discard(self) -> None: ...


def open_collection(client: Any, name: str, source: Source) -> Chroma:
    from langchain_chroma import Chroma

    return Chroma(
        name,
        source.embedder(),
        client=client,
        client_settings=chroma_settings(),
        collection_configuration={"hnsw": {"space": "cosine"}},
    )


def add_new_items(vectors: Chroma, source: Source, position: int) -> Iterator[int]:
    """Yields the position reached after each batch. Adding an item twice does no harm."""
    while items := source.items_after(position, _BATCH):
        texts, metadata = [item.text for item in items], [item.metadata for item in items]
        vectors.add_texts(texts, metadata, [item.id for item in items])
        position = items[-1].position
        yield position
