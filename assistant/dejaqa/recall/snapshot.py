"""A retriever's state as JSON: what its baseline is. Every later version must read format 1."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel, Field

from dejaqa.errors import CallError
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.ranking import Hit, Ranking
from dejaqa.recall.retrievers.base import Facts
from dejaqa.recall.vectors import Vectors, unit
from dejaqa.suite.recall import Policy
from dejaqa.suite.recall_queries import Query, digest

FORMAT = 1
_CANARIES = (
    "The meeting moved to Thursday, so remind me to book the train.",
    "我周末喜欢去山里徒步，晚上回家喝热汤。",
    "Invoice 4711: el envío llegó tarde",
)


class Canary(BaseModel):
    """A fixed text and its direction, in base64 of little-endian 16-bit floats."""

    text: str
    vector: str = Field(pattern=r"^(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/=]{4}$")

    @property
    def direction(self) -> Vectors:
        raw = base64.b64decode(self.vector)
        return unit(np.frombuffer(raw, "<f2", len(raw) // 2).astype(np.float32))


class _Ranking(BaseModel):
    hits: list[tuple[str, float | None]]
    beyond: list[tuple[str, float | None]] = []


class _Query(BaseModel):
    """It has several rankings where the unchanged retriever gave several."""

    key: str
    name: str
    k: int
    rankings: list[_Ranking] = Field(min_length=1)


class Snapshot(BaseModel):
    format: int
    index: Facts
    threshold: float | None
    embedder: str | None
    canaries: list[Canary]
    queries: list[_Query]
    excerpts: list[tuple[str, str]]

    @classmethod
    def read(cls, text: str) -> Snapshot:
        try:
            document = json.loads(text)
            if document["format"] > FORMAT:
                raise CallError("its baseline is from a newer dejaqa. Upgrade this one.")
            return cls.model_validate(document)
        except (ValueError, KeyError, TypeError):
            raise CallError("its baseline is no recall snapshot. Record it again.") from None

    def rankings(self, ids: Iterable[str]) -> dict[str, dict[int, list[Ranking]]]:
        """By query key and k. `ids` are today's, which tell what a hidden id stands for."""
        hidden = {digest(id_): id_ for id_ in ids}

        def hits(pairs: list[tuple[str, float | None]]) -> list[Hit]:
            return [Hit(hidden.get(id_, id_), score) for id_, score in pairs]

        found: dict[str, dict[int, list[Ranking]]] = {}
        for query in self.queries:
            found.setdefault(query.key, {})[query.k] = [
                Ranking(query.k, hits(one.hits), hits(one.beyond)) for one in query.rankings
            ]
        return found


def take(seen: Observation, policy: Policy, embedder: Embedder | None, names: Names) -> Snapshot:
    def safe(id_: str) -> str:
        return id_ if names.redact(id_) == id_ else digest(id_)

    def pairs(hits: Iterable[Hit]) -> list[tuple[str, float | None]]:
        return [(safe(hit.id), hit.score and float(f"{hit.score:.7g}")) for hit in hits]

    queries: list[_Query] = []
    shown: set[str] = set()
    for at, query in enumerate(seen.queries):
        rankings = seen.rankings_of(at)
        if all(other.ids == rankings[0].ids for other in rankings):
            rankings = rankings[:1]
        kept = [_Ranking(hits=pairs(r.hits), beyond=pairs(_needed(r, query))) for r in rankings]
        queries.append(
            _Query(key=query.key, name=names.query(query), k=rankings[0].k, rankings=kept)
        )
        shown.update(query.wanted, rankings[0].ids[:1])
    return Snapshot(
        format=FORMAT,
        index=seen.facts,
        threshold=policy.threshold,
        embedder=embedder and names.redact(embedder.name),
        canaries=_canaries(embedder) if embedder else [],
        queries=queries,
        excerpts=[(safe(i), names.excerpt(names.texts[i])) for i in sorted(shown & {*names.texts})],
    )


def _needed(ranking: Ranking, query: Query) -> list[Hit]:
    """Up to the last memory that is wanted, or that ties with a hit."""
    depth = max((ranking.positions.get(id_, 0) for id_ in query.wanted), default=0)
    for run in ranking.ties:
        if ranking.positions[run[0].id] <= len(ranking.hits):
            depth = max(depth, ranking.positions[run[-1].id])
    return ranking.whole[len(ranking.hits) : depth]


def _canaries(embedder: Embedder) -> list[Canary]:
    vectors = unit(embedder.queries(_CANARIES)).astype("<f2")
    return [
        Canary(text=text, vector=base64.b64encode(vector.tobytes()).decode())
        for text, vector in zip(_CANARIES, vectors, strict=True)
    ]
