"""The shapes in which other people's code returns hits. They are known by their fields alone."""

from __future__ import annotations

import inspect
import json
import math
from collections.abc import AsyncIterable, Awaitable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from uuid import UUID

import numpy as np

from dejaqa.api.loop import wait_for
from dejaqa.errors import CallError
from dejaqa.recall.inputs.rows import ID_NAMES, TEXT_NAMES

# "either" is a store's own number, which is a distance or a similarity as its metric has it.
Measure = Literal["stated", "distance", "either"]

_SCORES: dict[str, Measure] = {
    "score": "stated",
    "_relevance_score": "stated",
    "_score": "stated",
    "similarity": "stated",
    "relevance_score": "stated",
    "_distance": "distance",
    "distance": "either",
}
_LISTS = ("results", "points", "source_nodes", "hits", "matches", "memories", "documents", "items")
_POINT = {"id", "version", "payload"}
_TABLES = ("to_pylist", "to_dicts", "to_list")
_ENVELOPES = ("metadata", "payload", "value")
_STORED_TEXTS = (*TEXT_NAMES, "document", "data", "chunk", "body")


@dataclass(frozen=True)
class Row:
    """`ids` may name it, the likeliest first. `aliases` name it only if a memory goes by one."""

    ids: tuple[Any, ...] = ()
    text: Any = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    score: Any = None
    measure: Measure = "stated"
    aliases: tuple[Any, ...] = ()
    vector: Any = None
    # Its place in an index that holds only vectors.
    position: int | None = None


def settled(found: Any) -> Any:
    """What an asynchronous call gives in the end."""

    async def result(due: Awaitable[Any]) -> Any:
        return await due

    return wait_for(result(found)) if inspect.isawaitable(found) else found


def items_of(found: Any) -> Iterable[Any]:
    found = settled(found)
    if isinstance(found, AsyncIterable):
        return wait_for(_gathered(found))
    if hasattr(found, "iloc") and hasattr(found, "columns"):
        return list(found.to_dict("records"))
    if convert := next(filter(None, (getattr(found, name, None) for name in _TABLES)), None):
        return list(settled(convert()))
    if isinstance(found, Mapping) and "ids" in found:
        return _columns(found)
    if isinstance(found, tuple) and [np.ndim(a) for a in found if hasattr(a, "dtype")] == [2, 2]:
        pairs = zip(found[0][0].tolist(), found[1][0].tolist(), strict=True)
        return [Row((n,), score=s, measure="either", position=n) for s, n in pairs if n >= 0]
    if isinstance(groups := _first(found, ("groups",)), list):
        return [item for group in groups for item in items_of(group)]
    if isinstance(inner := _first(found, _LISTS), list):
        return inner
    if isinstance(found, str | Mapping) or not isinstance(found, Iterable):
        raise CallError(
            f"the retriever gave {type(found).__name__}, and no list. Return a list of hits."
        )
    return found


async def _gathered(found: AsyncIterable[Any]) -> list[Any]:
    return [item async for item in found]


def _columns(found: Mapping[str, Any]) -> Iterator[Row]:
    """Chroma's answer has a list of lists for each field, with one member for each query."""
    is_nested = bool(found["ids"]) and isinstance(found["ids"][0], list)
    ids, texts, metadata, distances = (
        (found[name][0] if is_nested else found[name]) if found.get(name) else None
        for name in ("ids", "documents", "metadatas", "distances")
    )
    for at, id_ in enumerate(ids or ()):
        row = stored_row(id_, metadata and metadata[at], texts and texts[at])
        yield replace(row, score=distances and distances[at], measure="distance")


def row_of(item: Any) -> Row:
    if isinstance(item, Row):
        return item
    if isinstance(item, tuple | list) and len(item) == 2:
        measure: Measure = "either" if hasattr(item[0], "page_content") else "stated"
        return replace(row_of(item[0]), score=item[1], measure=measure)
    if isinstance(item, str | UUID) or hasattr(item, "__index__"):
        return Row((item,))
    if hasattr(item, "node") and hasattr(item, "score"):
        return replace(row_of(item.node), score=item.score, measure="either")
    if hasattr(item, "ref_doc_id") and hasattr(item, "get_content"):
        return _node(item.node_id, item.get_content(), item.metadata, item.ref_doc_id)
    # A point of Qdrant's.
    if hasattr(item, "shard_key") or (isinstance(item, Mapping) and item.keys() >= _POINT):
        row = stored_row(_first(item, ("id",)), _first(item, ("payload",)))
        return replace(row, score=_first(item, ("score",)), measure="either")
    namespace, key, value = (_first(item, (name,)) for name in ("namespace", "key", "value"))
    if isinstance(namespace, tuple | list) and key is not None and isinstance(value, Mapping):
        return _namespaced(namespace, key, value, _first(item, ("score",)))
    return _record(item)


def stored_row(id_: Any, fields: Mapping[str, Any] | None, text: str | None = None) -> Row:
    """A database's id and fields, which a framework on top of it may have laid out."""
    fields = fields or {}
    if isinstance(packed := fields.get("_node_content"), str):
        node = json.loads(packed)
        text = text or node.get("text")
        return _node(node.get("id_", id_), text, node.get("metadata"), fields.get("ref_doc_id"))
    metadata = flattened(fields)
    return Row((id_, _first(metadata, ID_NAMES)), text or _prose(metadata), metadata)


def _node(id_: str, text: str | None, metadata: Any, source: str | None) -> Row:
    metadata = flattened(metadata or {}) | ({"ref_doc_id": source} if source else {})
    return Row((id_, _first(metadata, ID_NAMES)), text, metadata, aliases=(source,))


def _namespaced(namespace: Iterable[str], key: str, value: Any, score: Any) -> Row:
    row = stored_row(key, value)
    path = "/".join(namespace)
    metadata = {**row.metadata, "namespace": path}
    return replace(row, metadata=metadata, score=score, aliases=(f"{path}/{key}",))


def _record(item: Any) -> Row:
    """A mapping, a document, or any other object with fields of the usual names."""
    inner = _first(item, ("metadata", "payload"))
    inner = flattened(inner) if isinstance(inner, Mapping) else {}
    own = item if isinstance(item, Mapping) else _attributes(item)
    name = next((name for name in _SCORES if _first(item, (name,)) is not None), "")
    # Rerankers put theirs in the metadata, where a plain "score" is the memory's own data.
    score = _first(item, (name,)) if name else inner.get("relevance_score")
    # mem0 hands on the number of the store beneath it.
    measure = "either" if {"memory", "hash"} <= own.keys() else _SCORES.get(name, "stated")
    metadata = flattened({key: value for key, value in own.items() if key != name}) | inner
    stated = _first(item, TEXT_NAMES)
    text = stated or _first(inner, TEXT_NAMES) or stated
    ids = _first(item, ID_NAMES), _first(inner, ID_NAMES)
    # A guess would hide the text that `memories` gives for an id.
    if not text and (ids == (None, None) or name in ("_distance", "_relevance_score")):
        text = _prose(metadata)
    return Row(ids, text, metadata, score, measure)


def _attributes(item: Any) -> Mapping[str, Any]:
    """A document keeps what is its own apart from its metadata."""
    if hasattr(item, "page_content"):
        return {}
    found = item._asdict() if hasattr(item, "_asdict") else getattr(item, "__dict__", {})
    return {name: value for name, value in found.items() if not name.startswith("_")}


def _prose(fields: Mapping[str, Any]) -> str | None:
    """The field with a usual name, or else the longest that has several words."""
    if isinstance(text := _first(fields, _STORED_TEXTS), str):
        return text
    texts = (value for value in fields.values() if isinstance(value, str) and " " in value)
    return max(texts, key=len, default=None)


def flattened(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """A nested field is `outer.inner`, and in an envelope also `inner`. Vectors are left out."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, Mapping):
            inner = flattened(value)
            flat |= {f"{name}.{key}": one for key, one in inner.items()}
            flat |= inner if name in _ENVELOPES else {}
        elif isinstance(value, list | tuple):
            if value and all(isinstance(member, str | int) for member in value):
                flat.setdefault(str(name), list(value))
        elif not (value is None and name in _ENVELOPES):
            is_gap = isinstance(value, float) and math.isnan(value)
            flat.setdefault(str(name), None if is_gap else value)
    return flat


def _first(item: Any, names: tuple[str, ...]) -> Any:
    get = item.get if isinstance(item, Mapping) else lambda name: getattr(item, name, None)
    return next((v for v in map(get, names) if v is not None and not callable(v)), None)
