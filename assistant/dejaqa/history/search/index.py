"""What the search index holds and offers, whether Chroma is embedded or a server."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from sqlalchemy import Row, Select

from dejaqa.history.database import Database
from dejaqa.telemetry import chroma_settings

if TYPE_CHECKING:
    from langchain_chroma import Chroma

T = TypeVar("T")
Document = tuple[str, dict[str, str | int]]
"""A text and its metadata."""
_BATCH = 500


@dataclass(frozen=True)
class Source:
    """What one collection holds: a query's rows, by a first column that grows with the ledger.

    A new `embedder_name` rebuilds it, so vectors never mix.
    """

    database: Database
    collection: str
    query: Select[*tuple[Any, ...]]
    document: Callable[[Row[Any]], Document]
    embedder_name: str
    embedder: Callable[[], Any]

    def newest(self) -> int:
        position = self.query.selected_columns[0]
        last = self.query.with_only_columns(position).order_by(position.desc()).limit(1)
        with self.database.read() as connection:
            return connection.scalar(last) or 0

    def open(self, client: Any, name: str) -> Chroma:
        from langchain_chroma import Chroma

        return Chroma(
            name,
            self.embedder(),
            client=client,
            client_settings=chroma_settings(),
            collection_configuration={"hnsw": {"space": "cosine"}},
        )

    def add_to(self, vectors: Chroma, reached: int) -> Iterator[int]:
        """Yields the position reached after each batch. Adding a row twice does no harm."""
        while rows := self._rows_after(reached):
            texts, metadata = zip(*map(self.document, rows), strict=True)
            vectors.add_texts(texts, list(metadata), [str(row[0]) for row in rows])
            reached = rows[-1][0]
            yield reached

    def _rows_after(self, reached: int) -> Sequence[Row[Any]]:
        position = self.query.selected_columns[0]
        batch = self.query.where(position > reached).order_by(position).limit(_BATCH)
        with self.database.read() as connection:
            return connection.execute(batch).all()


class Index(Protocol):
    """It is disposable: whatever it lacks, it takes from the ledger."""

    def catch_up(self, source: Source) -> None:
        """Loads Chroma only if the ledger holds something that the index lacks.

        It does not wait for another process, since the next search catches up too.
        """

    def use(self, source: Source, action: Callable[[Chroma], T]) -> T: ...

    def discard(self, earlier: Collection[str] = ()) -> None:
        """Also what it holds under `earlier` identities of the store."""
