"""A retriever's state as JSON: what its baseline is. Every later version must read format 1."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel, Field

from dejaqa.errors import CallError
from dejaqa.recall.catalog import Catalog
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
    # For each id, the digest of its text, and those of what else a label may call it.
    contents: list[tuple[str, str | None, str]] = []

    @classmethod
    def read(cls, text: str) -> Snapshot:
        try:
            document = json.loads(text)
            if document["format"] > FORMAT:
                raise CallError("its baseline is from a newer dejaqa. Upgrade this one.")
            return cls.model_validate(document)
        except (ValueError, KeyError, TypeError):
            raise CallError("its baseline is no recall snapshot. Record it again.") from None

    @property
    def ids(self) -> set[str]:
        rankings = (ranking for query in self.queries for ranking in query.rankings)
        return {id_ for ranking in rankings for id_, _ in (*ranking.hits, *ranking.beyond)}

    def rankings(self, ids: Iterable[str], catalog: Catalog) -> dict[str, dict[int, list[Ranking]]]:
        """By query key and k. `ids` are today's, which tell what a hidden id stands for."""
        hidden = {digest(id_): id_ for id_ in ids}
        contents = {id_: (content, others.split()) for id_, content, others in self.contents}

        def hit(stored: str, score: float | None) -> Hit:
            id_, (content, others) = hidden.get(stored, stored), contents.get(stored, (None, []))
            # A label may be newer than the baseline, so today's memory lends its aliases.
            today = catalog.with_content(content) if content else catalog.hits.get(id_)
            aliases = {*others, *filter(None, [content]), *(today.aliases if today else ())}
            return Hit(id_, score, content=content, aliases=frozenset(aliases))

        def hits(pairs: list[tuple[str, float | None]]) -> list[Hit]:
            return [hit(*pair) for pair in pairs]

        found: dict[str, dict[int, list[Ranking]]] = {}
        for query in self.queries:
            found.setdefault(query.key, {})[query.k] = [
                Ranking(query.k, hits(one.hits), hits(one.beyond)) for one in query.rankings
            ]
        return found


def take(seen: Observation, policy: Policy, embedder: Embedder | None, names: Names) -> Snapshot:
    def safe(id_: str) -> str:
        return id_ if names.redact(id_) == id_ else digest(id_)

    def pairs(hits: Sequence[Hit]) -> list[tuple[str, float | None]]:
        described.update({safe(hit.id): hit for hit in hits if hit.aliases})
        return [(safe(hit.id), hit.score and float(f"{hit.score:.7g}")) for hit in hits]

    catalog = seen.searcher.catalog
    described: dict[str, Hit] = {}
    queries: list[_Query] = []
    shown: set[str] = set()
    for at, query in enumerate(seen.queries):
        rankings = seen.rankings_of(at)
        if all(other.ids == rankings[0].ids for other in rankings):
            rankings = rankings[:1]
        kept = [
            _Ranking(hits=pairs(r.hits), beyond=pairs(_needed(r, query, catalog))) for r in rankings
        ]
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
        contents=[
            (id_, hit.content, " ".join(sorted(hit.aliases - {hit.content})))
            for id_, hit in sorted(described.items())
        ],
    )


def _needed(ranking: Ranking, query: Query, catalog: Catalog) -> list[Hit]:
    """Up to the last memory that is wanted, or that ties with a hit."""
    positions = catalog.under(query.wanted, ranking).positions
    depth = max((positions.get(label, 0) for label in query.wanted), default=0)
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
