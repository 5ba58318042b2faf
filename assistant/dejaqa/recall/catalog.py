"""Which memory a hit is, and which hits a label names. Ids need not last, so content counts too."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from dejaqa.recall.ranking import Hit, Ranking, holds
from dejaqa.suite.recall_queries import LIST_KEYS, Memory, Query, digest, words_of

_SOURCE_NAMES = ("source", "ref_doc_id", "doc_id", "document_id", "file_path", "file_name")
_Description = tuple[str | None, frozenset[str]]


def plain(text: str) -> str:
    """Without what differs when a person types it."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")


@lru_cache(maxsize=100_000)
def fingerprint(text: str) -> str:
    return digest(plain(text))


def is_pattern(label: str) -> bool:
    return len(label) > 2 and label[0] == label[-1] == "*"


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list) and not value)


def _ends(source: str) -> list[str]:
    """A path also goes by each of its ends, since its start differs between machines."""
    parts = re.split(r"[/\\]", source)
    return [source, *("/".join(parts[at:]) for at in range(len(parts)))]


class Catalog:
    """Every memory that was listed or has been seen."""

    def __init__(self, memories: Sequence[Memory], labels: Iterable[str]) -> None:
        self._parts = {fingerprint(one): plain(one[1:-1]) for one in labels if is_pattern(one)}
        self.hits: dict[str, Hit] = {}
        self.texts: dict[str, str] = {}
        # The ids that the retriever itself has used.
        self.own_ids: set[str] = set()
        # Listed memories that came back with no words, or with another's.
        self.garbled: dict[str, str] = {}
        self._named: dict[str, set[str]] = defaultdict(set)
        self._descriptions: dict[tuple[str | None, tuple[str, ...]], _Description] = {}
        self._listed = {
            m.id: self._described(Hit(m.id, None, m.text, m.metadata)) for m in memories
        }
        self._copies: dict[str | None, list[Hit]] = defaultdict(list)
        for hit in self._listed.values():
            self._copies[hit.content].append(hit)
            self._learn(hit)

    def _described(self, hit: Hit) -> Hit:
        sources = tuple(str(s) for s in map(hit.metadata.get, _SOURCE_NAMES) if s is not None)
        if not (hit.text or sources):
            return hit
        if (key := (hit.text, sources)) not in self._descriptions:
            self._descriptions[key] = self._describe(*key)
        return Hit(hit.id, hit.score, hit.text, hit.metadata, *self._descriptions[key])

    def _describe(self, text: str | None, sources: Sequence[str]) -> _Description:
        aliases = {fingerprint(name) for source in sources for name in _ends(source)}
        if not text:
            return None, frozenset(aliases)
        aliases.update(key for key, part in self._parts.items() if part in plain(text))
        return fingerprint(text), frozenset({*aliases, fingerprint(text)})

    def _learn(self, hit: Hit) -> None:
        self.hits.setdefault(hit.id, hit)
        if hit.text:
            self.texts[hit.id] = hit.text
        for alias in hit.aliases:
            self._named[alias].add(hit.id)

    def read(self, hits: Sequence[Hit], filter_: Mapping[str, Any]) -> list[Hit]:
        """One answer, under the ids of the listed memories and with all that those tell."""
        self.own_ids.update(hit.id for hit in hits)
        ids: dict[str, str] = {}
        found = []
        for hit in hits:
            if hit.id not in ids:
                ids[hit.id] = self._identify(hit, filter_, ids.values())
            if listed := self._listed.get(ids[hit.id]):
                text = listed.text if hit.text is None else hit.text
                if text is not None and text != listed.text and self._is_garbled(text, listed):
                    self.garbled.setdefault(listed.id, text)
                # A memory that has lost its owner has not become everyone's.
                stated = {n: v for n, v in hit.metadata.items() if not _is_blank(v)}
                hit = Hit(listed.id, hit.score, text, {**hit.metadata, **listed.metadata, **stated})
            found.append(self._described(hit))
            self._learn(found[-1])
        return found

    def _is_garbled(self, text: str, listed: Hit) -> bool:
        """An application may cut a text or add to it, so not every difference is a fault."""
        own, found = plain(listed.text or ""), plain(text)
        is_anothers = fingerprint(text) in self._copies and found not in own and own not in found
        return is_anothers or not text.strip()

    def _identify(self, hit: Hit, filter_: Mapping[str, Any], taken: Collection[str]) -> str:
        """Of several with its text, it is the one that its metadata and the filter speak for."""
        if hit.id in self._listed or not (hit.text and self._listed):
            return hit.id

        def conflicts(memory: Hit, stated: Mapping[str, Any]) -> set[str]:
            both = memory.metadata.keys() & stated.keys()
            return {name for name in both if not holds(stated[name], memory.metadata[name])}

        free = [
            (len(differing), len(conflicts(memory, filter_)), memory.id)
            for memory in self._copies.get(fingerprint(hit.text), ())
            if memory.id not in self.own_ids and memory.id not in taken
            if (differing := conflicts(memory, hit.metadata)).isdisjoint(filter_)
        ]
        return min(free)[2] if free else hit.id

    def ids_of(self, label: str) -> set[str]:
        if label in self.own_ids:
            return {label}
        return self._named.get(fingerprint(label), set()) | ({label} & self.hits.keys())

    def with_content(self, content: str) -> Hit | None:
        """Unless there are several, whose sources may differ."""
        ids = self._named.get(content, set())
        return self.hits[min(ids)] if len(ids) == 1 else None

    def under(self, labels: Collection[str], ranking: Ranking) -> Ranking:
        """With each label as the id of the first hit that it names. An id names only itself."""
        unplaced = {
            fingerprint(label): label
            for label in labels
            if label not in ranking.positions and label not in self.own_ids
        }
        if not unplaced:
            return ranking
        whole = []
        for hit in ranking.whole:
            keys = [] if hit.id in labels else [key for key in unplaced if key in hit.aliases]
            key = hit.content if hit.content in keys else next(iter(keys), None)
            whole.append(replace(hit, id=unplaced.pop(key)) if key else hit)
        return ranking.arranged(whole)

    def with_lists_split(self, query: Query, old_ids: Collection[str]) -> Query:
        """A table's cell is a text, unless it names nothing and its words are ids."""

        def split(label: str) -> list[str]:
            words = words_of(label)
            known = sum(word in self.hits or word in old_ids for word in words)
            return words if 0 < len(words) <= 2 * known and not self.ids_of(label) else [label]

        lists = {key: [w for one in getattr(query, key) for w in split(one)] for key in LIST_KEYS}
        grades = {word: grade for one, grade in query.relevant.items() for word in split(one)}
        return query.model_copy(update={**lists, "relevant": grades})
