"""A LanceDB table, plain or async, or the connection that holds it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from dejaqa.errors import CallError, did_you_mean
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.inputs.rows import ID_NAMES
from dejaqa.recall.retrievers.adapter import (
    Adapter,
    calling,
    chosen,
    needed,
    unsearchable,
)
from dejaqa.recall.retrievers.base import Ask, Facts, VectorIndex, from_squared_distance
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import Row, settled, stored_row

_PAGE = 2000


def sql_filter(schema: Any, filter_: Mapping[str, Any]) -> str:
    """A name must be a column's, and a value stays a literal, whatever it holds."""
    columns = {
        f"{prefix}{inner.name}": (f"`{outer.name}`.`{inner.name}`", str(inner.type))
        for outer in schema
        if str(outer.type).startswith("struct")
        for inner in outer.type
        for prefix in (f"{outer.name}.", *[""] * (outer.name == "metadata"))
    } | {column.name: (f"`{column.name}`", str(column.type)) for column in schema}
    clauses = []
    for name, value in filter_.items():
        if name not in columns or "`" in name:
            remedy = did_you_mean(name, columns) or f" It has: {', '.join(columns)}."
            raise CallError(f'a filter names "{name}", which is no column of the table.{remedy}')
        column, kind = columns[name]
        is_text = "string" in kind or isinstance(value, str)
        literal = "'{}'".format(str(value).replace("'", "''")) if is_text else repr(value)
        if "list<" in kind:
            clauses.append(f"array_has({column}, {literal})")
        elif is_text and "string" not in kind:
            clauses.append(f"CAST({column} AS string) = {literal}")
        else:
            clauses.append(f"{column} = {literal}")
    return " AND ".join(clauses)


@VectorIndex.register
class LanceTable(Adapter):
    """With no embedder, neither its own nor a given one, it is searched by its full-text index."""

    def __init__(
        self,
        table: Any,
        embedder: Embedder | None,
        reader: HitReader,
        vector: str | None = None,
        metric: str | None = None,
    ) -> None:
        super().__init__(reader, embedder)
        self._table, self._is_async = table, callable(table.schema)
        self.schema = settled(table.schema()) if self._is_async else table.schema
        sizes = {c.name: c.type.list_size for c in self.schema if hasattr(c.type, "list_size")}
        own = settled(table.embedding_functions()) if self._is_async else table.embedding_functions
        indexes = {index.columns[0]: index for index in settled(table.list_indices())}
        self._column: str | None = None
        self._size = self._metric = self._source = None
        if not (embedder or own) and any(i.index_type == "FTS" for i in indexes.values()):
            return
        self._column = chosen("the table", "vector", vector, sizes)
        self._size, self._metric = sizes[self._column], metric or "l2"
        if not metric and (index := indexes.get(self._column)):
            self._metric = settled(table.index_stats(index.name)).distance_type.replace("dot", "ip")
        if config := own.get(self._column):
            self.embedder, self._source = _embedder(config.function), config.source_column
        needed(self.embedder, "a LanceDB table")

    def facts(self) -> Facts:
        with calling():
            return Facts(settled(self._table.count_rows()), self._size, self._metric)

    def records(self) -> Iterator[dict[str, Any]]:
        for at in range(0, settled(self._table.count_rows()), _PAGE):
            query = self._table.query() if self._is_async else self._table.search()
            yield from settled(query.offset(at).limit(_PAGE).to_list())

    def rows(self) -> Iterator[Row]:
        for record in self.records():
            yield replace(self._row(record), vector=record.get(self._column or ""))

    def _row(self, record: dict[str, Any]) -> Row:
        id_ = next((record[name] for name in ID_NAMES if name in record), None)
        fields = {name: value for name, value in record.items() if name != self._column}
        return stored_row(id_, fields, record.get(self._source or ""))

    def _search(self, ask: Ask) -> Iterator[Row]:
        if self.embedder and self._metric:
            vector = self.embedder.queries([ask.text])[0].tolist()
            query = settled(self._table.search(vector, vector_column_name=self._column))
            query = query.distance_type(self._metric.replace("ip", "dot"))
        else:
            query = settled(self._table.search(ask.text, query_type="fts"))
        query = query.where(sql_filter(self.schema, ask.filter)) if ask.filter else query
        for record in settled(query.limit(ask.k).to_list()):
            score = record.pop("_distance" if self._metric else "_score")
            if self._metric and not self.reader.keeps_distances:
                score = from_squared_distance(score) if self._metric == "l2" else 1 - score
            yield replace(self._row(record), score=score)


def _embedder(function: Any) -> Embedder:
    return Embedder(
        str(getattr(function, "name", type(function).__name__)),
        function.compute_source_embeddings,
        lambda texts: [function.compute_query_embeddings(text)[0] for text in texts],
    )


def adapt(
    target: Any,
    embedder: Embedder | None,
    reader: HitReader,
    collection: str | None = None,
    vector: str | None = None,
    metric: str | None = None,
) -> Adapter:
    if hasattr(target, "open_table"):
        names = [collection] if collection else settled(target.list_tables()).tables
        target = settled(target.open_table(chosen("LanceDB", "collection", collection, names)))
    if not hasattr(target, "count_rows"):
        raise unsearchable(target, "Name its table, or a function of the query that returns this")
    return LanceTable(target, embedder, reader, vector, metric)
