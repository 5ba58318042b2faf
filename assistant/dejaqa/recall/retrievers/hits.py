"""Hits, from the shapes in which other people's code returns them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from dejaqa.errors import CallError
from dejaqa.recall.inputs.rows import ID_NAMES, TEXT_NAMES
from dejaqa.recall.ranking import Hit
from dejaqa.suite.recall_queries import Memory, digest

_SCORE_NAMES = ("score", "_score", "similarity", "relevance_score", "distance")


class HitReader:
    """A hit with no id, or with one that the store made up, is known by its text."""

    def __init__(self, memories: Iterable[Memory] = ()) -> None:
        self._memories = {memory.id: memory for memory in memories}
        self._by_text: dict[str | None, list[Memory]] = {}
        for memory in self._memories.values():
            self._by_text.setdefault(memory.text, []).append(memory)

    def read_all(self, found: Any) -> list[Hit]:
        if isinstance(found, str | Mapping) or not isinstance(found, Iterable):
            raise CallError(
                f"the retriever gave {type(found).__name__}, and no list. Return a list of hits."
            )
        return [self.read(item) for item in found]

    def read(self, item: Any) -> Hit:
        if isinstance(item, Hit):
            return item
        if isinstance(item, tuple | list) and len(item) == 2:
            return replace(self.read(item[0]), score=_score(item[1]))
        if isinstance(item, str | UUID) or hasattr(item, "__index__"):
            is_text = item not in self._memories and (item in self._by_text or " " in str(item))
            item = {"text": item} if is_text else {"id": item}
        metadata = _first(item, ("metadata", "payload"))
        metadata = metadata if isinstance(metadata, Mapping) else {}
        text = _first(item, TEXT_NAMES, metadata)
        text = None if text is None else str(text).encode(errors="replace").decode()
        own = item if isinstance(item, Mapping) else {}
        id_ = self._identify([_first(item, ID_NAMES), _first(metadata, ID_NAMES)], text)
        # Rerankers put theirs in the metadata, where a plain "score" is the memory's own data.
        reranked = {"score": metadata.get("relevance_score")}
        return Hit(id_, _score(_first(item, _SCORE_NAMES, reranked)), text, {**own, **metadata})

    def _identify(self, stated: list[Any], text: str | None) -> str:
        ids = [str(id_) for id_ in stated if id_ is not None]
        if known := [id_ for id_ in ids if id_ in self._memories]:
            return known[0]
        if len(same_text := self._by_text.get(text, [])) == 1 and not _is_named(ids):
            return same_text[0].id
        if not ids and text is None:
            raise CallError(
                "a hit has neither an id nor a text. Return them, or say where they are."
            )
        return min(ids, key=_is_made_up) if ids else digest(text or "")


def _is_made_up(id_: str) -> bool:
    try:
        return UUID(id_).version == 4
    except ValueError:
        return False


def _is_named(ids: list[str]) -> bool:
    return not all(map(_is_made_up, ids))


def _first(item: Any, names: tuple[str, ...], otherwise: Mapping[str, Any] | None = None) -> Any:
    get = item.get if isinstance(item, Mapping) else lambda name: getattr(item, name, None)
    for value in map(get, names):
        if value is not None and not callable(value):
            return value
    return _first(otherwise, names) if otherwise else None


def _score(value: Any) -> float | None:
    try:
        if value is None or math.isfinite(value := float(value)):
            return value  # type: ignore[no-any-return]
    except (TypeError, ValueError):
        pass
    raise CallError(f"a hit has the score {value!r}, which is no finite number. Correct that.")
