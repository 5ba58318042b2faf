"""Naming and completing the hits that other people's code returns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

import numpy as np

from dejaqa.errors import CallError, did_you_mean
from dejaqa.recall.ranking import Hit, mismatched
from dejaqa.recall.retrievers.base import Stored
from dejaqa.recall.retrievers.results import Measure, Row, items_of, row_of
from dejaqa.suite.recall_queries import Memory, digest

NAMESPACE = "namespace"


class HitReader:
    """A hit with no id, or with one that the store made up, is known by its text.

    `text` is the field that holds it. With `keeps_distances`, the user asked for the store's own.
    """

    def __init__(
        self,
        memories: Iterable[Memory] = (),
        text: str | None = None,
        keeps_distances: bool = False,
    ) -> None:
        self.memories = {memory.id: memory for memory in memories}
        self.text, self.keeps_distances = text, keeps_distances
        # What the scores that were read are.
        self.measure: Measure = "stated"
        # Which label of a namespace each filtered field is.
        self.places: dict[str, int] = {}
        self._by_text: dict[str | None, list[Memory]] = {}
        for memory in self.memories.values():
            self._by_text.setdefault(memory.text, []).append(memory)
        self._in_order = [] if any(map(str.isdecimal, self.memories)) else list(self.memories)

    def read_all(self, found: Any, filter_: Mapping[str, Any]) -> list[Hit]:
        hits = [self.read(item) for item in items_of(found)]
        homes: dict[str, Any] = {}
        for at, hit in enumerate(hits):
            # A key is unique only within its namespace, and must not hide another user's.
            home = hit.metadata.get(NAMESPACE)
            if homes.setdefault(hit.id, home) != home:
                hits[at] = replace(hit, id=f"{home}/{hit.id}")
            labels = str(home).split("/") if home else []
            for name, value in filter_.items():
                if name not in hit.metadata and str(value) in labels:
                    self.places.setdefault(name, labels.index(str(value)))
        return hits

    def placed(self, metadata: Mapping[str, Any], filter_: Mapping[str, Any]) -> Mapping[str, Any]:
        """With what its namespace says of the fields that are filtered by."""
        if not isinstance(home := metadata.get(NAMESPACE), str):
            return metadata
        labels = home.split("/")
        found = {name: labels[at] for name, at in self.places.items() if at < len(labels)}
        is_within = home.startswith(f"{filter_.get(NAMESPACE)}/")
        return {**found, **metadata, NAMESPACE: filter_[NAMESPACE] if is_within else home}

    def read(self, item: Any) -> Hit:
        if isinstance(item, Hit):
            return item
        if isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], Hit | str):
            return replace(self.read(item[0]), score=_score(item[1]))
        is_text = isinstance(item, str) and (item in self._by_text or " " in item)
        row = Row(text=item) if is_text and item not in self.memories else row_of(item)
        text = _field(row, self.text) if self.text else row.text
        text = None if text is None else str(text).encode(errors="replace").decode()
        if row.score is not None:
            self.measure = row.measure
        return Hit(self._identify(row, text), _score(row.score), text, row.metadata)

    def stored(self, row: Row) -> Stored:
        hit = self.read(row)
        vector = None if row.vector is None else np.asarray(row.vector, np.float32)
        return Stored(hit.id, hit.text, self.placed(hit.metadata, {}), vector)

    def _identify(self, row: Row, text: str | None) -> str:
        ids = [str(id_) for id_ in row.ids if id_ is not None]
        if known := [id_ for id_ in (*ids, *row.aliases) if id_ in self.memories]:
            return str(known[0])
        if row.position is not None and row.position < len(self._in_order):
            return self._in_order[row.position]
        same = self._by_text.get(text, [])
        if len(same) > 1:
            same = [one for one in same if not mismatched(row.metadata, one.metadata)]
        if len(same) == 1 and all(_is_drawn(id_) or self._is_counted(id_, same[0]) for id_ in ids):
            return same[0].id
        if not ids and text is None:
            raise CallError(
                "a hit has neither an id nor a text. Return them, or say where they are."
            )
        return min(ids, key=_is_drawn) if ids else digest(text or "")

    def _is_counted(self, id_: str, memory: Memory) -> bool:
        """Some stores take only a number or a UUID, which then stands in for the memory's name."""
        is_named = self._in_order and memory.id != digest(memory.text)
        return bool(is_named and (id_.isdecimal() or _uuid(id_)))


def _field(row: Row, name: str) -> Any:
    if name not in row.metadata and (remedy := did_you_mean(name, row.metadata)):
        raise CallError(f'a hit has no field "{name}".{remedy}')
    return row.metadata.get(name)


def _uuid(id_: str) -> UUID | None:
    try:
        return UUID(id_)
    except ValueError:
        return None


def _is_drawn(id_: str) -> bool:
    return bool((found := _uuid(id_)) and found.version == 4)


def _score(value: Any) -> float | None:
    try:
        if value is None or math.isfinite(value := float(value)):
            return value  # type: ignore[no-any-return]
    except (TypeError, ValueError):
        pass
    raise CallError(f"a hit has the score {value!r}, which is no finite number. Correct that.")
