"""A LangGraph store. A filter names a field of the values, or else a label of the namespaces."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from dejaqa.errors import CallError
from dejaqa.recall.embedders import Embedder, as_embedder
from dejaqa.recall.retrievers.adapter import MOST_LISTED, Adapter, unsearchable
from dejaqa.recall.retrievers.base import Ask
from dejaqa.recall.retrievers.hits import NAMESPACE, HitReader
from dejaqa.recall.retrievers.results import Row, row_of, settled

Namespace = tuple[str, ...]


class LangGraphStore(Adapter):
    def __init__(self, store: Any, reader: HitReader) -> None:
        self._store, self._is_async = store, hasattr(store.embeddings, "afunc")
        super().__init__(reader, None if self._is_async else as_embedder(store.embeddings))
        self._indexed = store.index_config.get("fields") or []

    def _items(self, prefix: Namespace, text: str, limit: int, filter_: Any = None) -> list[Any]:
        """A read must not prolong an item's life. One with no score only pads the answer."""
        search = self._store.asearch if self._is_async else self._store.search
        found = search(prefix, query=text, filter=filter_ or None, limit=limit, refresh_ttl=False)
        return [item for item in settled(found) if item.score is not None]

    @cached_property
    def _layout(self) -> tuple[set[Namespace], set[str]]:
        """Its namespaces, and the fields of its values."""
        namespaces = self._store.list_namespaces(limit=2**31 - 1)
        return set(namespaces), {name for item in self._all() for name in item.value}

    def _all(self) -> Any:
        return self._store.search((), limit=MOST_LISTED + 1, refresh_ttl=False)

    def rows(self) -> Iterator[Row]:
        """An item that is not indexed has no text to be found by."""
        indexed = {(item.namespace, item.key) for item in self._items((), "memory", MOST_LISTED)}
        for item in sorted(self._all(), key=lambda item: (item.namespace, item.key)):
            row, held = self._row(item), self._vectors(item)
            own = [vector for name, vector in held.items() if item.value.get(name) == row.text]
            text = row.text if (item.namespace, item.key) in indexed else None
            yield replace(row, text=text, vector=own[0] if len(held) == len(own) == 1 else None)

    def _vectors(self, item: Any) -> Mapping[str, Any]:
        """By field. Only the store in memory shows them."""
        return dict(getattr(self._store, "_vectors", {}).get(item.namespace, {}).get(item.key, {}))

    def _row(self, item: Any) -> Row:
        row = row_of(item)
        values = map(row.metadata.get, self._vectors(item) or self._indexed)
        return replace(row, text=next((v for v in values if isinstance(v, str)), row.text))

    def _search(self, ask: Ask) -> list[Row]:
        fields = self._layout[1] if ask.filter.keys() - {NAMESPACE} else set()
        of_values = {name: value for name, value in ask.filter.items() if name in fields}
        labels = {name: str(value) for name, value in ask.filter.items() if name not in fields}
        items = [
            item
            for prefix in self._prefixes(labels)
            for item in self._items(prefix, ask.text, ask.k, of_values)
        ]
        return [self._row(item) for item in sorted(items, key=lambda item: -item.score)[: ask.k]]

    def _prefixes(self, labels: Mapping[str, str]) -> list[Namespace]:
        """The shortest that hold every label."""
        root = tuple(labels[NAMESPACE].split("/")) if NAMESPACE in labels else ()
        if not (wanted := [label for name, label in labels.items() if name != NAMESPACE]):
            return [root]
        return sorted(
            {
                namespace[: max(len(root), 1 + max(map(namespace.index, wanted)))]
                for namespace in self._layout[0]
                if namespace[: len(root)] == root and set(wanted) <= set(namespace)
            }
        )


def adapt(store: Any, _: Embedder | None, reader: HitReader) -> Adapter:
    if not hasattr(store, "list_namespaces"):
        raise unsearchable(store, "Name the store")
    if not (getattr(store, "index_config", None) and getattr(store, "embeddings", None)):
        raise CallError(
            "the store has no index, so its search ignores the query. "
            'Make it with index={"embed": ..., "dims": ...}.'
        )
    return LangGraphStore(store, reader)
