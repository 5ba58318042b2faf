"""What all retrievers over other people's objects share: their listing, and their scores' way."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

from dejaqa.errors import CallError, UsageError, did_you_mean, translating
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.ranking import Hit, is_tie
from dejaqa.recall.retrievers.base import Ask, Facts, Retriever, Stored, require_fit
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.results import Row

MOST_LISTED = 50_000
_TRIAL_DEPTH = 10
calling = partial(translating, "the retriever", "Correct it, or what it depends on")


class Adapter(Retriever):
    """Its scores are similarities, so a store's distance d is given as 1 - d."""

    def __init__(self, reader: HitReader, embedder: Embedder | None = None) -> None:
        self.reader, self.embedder, self.memories = reader, embedder, reader.memories
        self._listed: list[Stored] | None = None
        self._has_fit = False
        self._gives_distances: bool | None = None

    @abstractmethod
    def _search(self, ask: Ask) -> Any:
        """The store's own answer."""

    def rows(self) -> Iterable[Row] | None:
        """All that it holds, named as its hits are. None if it cannot be looked into."""
        return None

    def facts(self) -> Facts:
        held = self.stored(None)
        vectors = [one.vector for one in held or () if one.vector is not None]
        return Facts(None if held is None else len(held), len(vectors[0]) if vectors else None)

    def stored(self, ids: Sequence[str] | None, limit: int | None = None) -> list[Stored] | None:
        if self._listed is None:
            with calling():
                if (rows := self.rows()) is None:
                    return None
                if ids is None and limit:
                    return list(map(self.reader.stored, islice(rows, limit)))
                self._listed = list(map(self.reader.stored, islice(rows, MOST_LISTED + 1)))
        if len(self._listed) > MOST_LISTED and not (ids is None and limit):
            return None
        wanted = set(ids or ())
        return [one for one in self._listed if ids is None or one.id in wanted][:limit]

    def search_all(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        if asks and not self._has_fit:
            self._require_fit(asks[0].text)
        self._listed = None
        answers = self._answers(asks)
        if self._gives_distances is None and self.reader.measure != "stated":
            self._gives_distances = self._are_distances(asks, answers)
        return [
            [self._finished(hit, ask) for hit in hits]
            for ask, hits in zip(asks, answers, strict=True)
        ]

    def _answers(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        with calling():
            return [self.reader.read_all(self._search(ask), ask.filter) for ask in asks]

    def _require_fit(self, text: str) -> None:
        if self.embedder and (facts := self.facts()).dimensions:
            require_fit(self.embedder, self.embedder.queries([text]), facts)
        self._has_fit = True

    def _finished(self, hit: Hit, ask: Ask) -> Hit:
        score = 1 - hit.score if self._gives_distances and hit.score is not None else hit.score
        return replace(hit, score=score, metadata=self.reader.placed(hit.metadata, ask.filter))

    def _are_distances(self, asks: Sequence[Ask], answers: list[list[Hit]]) -> bool:
        """A store ranks its best hit first, so numbers that rise are distances."""
        if self.reader.keeps_distances or self.reader.measure == "distance":
            return not self.reader.keeps_distances
        found = [(ask, hits) for ask, hits in zip(asks, answers, strict=True) if hits]
        if not any(_rises(hits) for _, hits in found):
            deeper = [replace(ask, k=_TRIAL_DEPTH) for ask, _ in found if ask.k < _TRIAL_DEPTH]
            found = [(ask, self._trial(ask)) for ask in deeper[:_TRIAL_DEPTH]]
        steps = [step for _, hits in found for step in _rises(hits)]
        if sum(steps) <= 0.9 * len(steps):
            return False
        # Unless they were sorted the wrong way. Then a memory's own text scores it highest.
        ask, hits = next((ask, hits) for ask, hits in found if _rises(hits))
        if not (text := hits[-1].text):
            return True
        again = self._trial(replace(ask, text=text, k=max(ask.k, _TRIAL_DEPTH)))
        return not (any(_rises(again)) and again[-1].text == text)

    def _trial(self, ask: Ask) -> list[Hit]:
        with suppress(CallError):
            return self._answers([ask])[0]
        return []


def _rises(hits: list[Hit]) -> list[bool]:
    return [
        one.score < two.score
        for one, two in pairwise(hits)
        if one.score is not None and two.score is not None and not is_tie(one, two)
    ]


def chosen(owner: str, kind: str, name: str | None, names: Iterable[str]) -> str:
    """The one that is named, or the only one. `kind` is the setting that names it."""
    names = sorted(names)
    if name is None and len(names) == 1:
        return names[0]
    if name is None or name not in names:
        problem = f'{owner} has no {kind} "{name}"' if name else f'"{kind}" is not set'
        remedy = did_you_mean(name or "", names) or f" It has: {', '.join(names[:12]) or 'none'}."
        raise CallError(f"{problem}.{remedy}")
    return name


def needed(embedder: Embedder | None, what: str) -> Embedder:
    if embedder is None:
        raise UsageError(f'{what} needs an "embedder". Name the one that filled it.')
    return embedder


def unsearchable(target: Any, remedy: str) -> UsageError:
    return UsageError(f"a {type(target).__name__} cannot be searched. {remedy}.")


def unfilterable(target: Any, ask: Ask) -> CallError:
    return CallError(
        f'a query filters by "{next(iter(ask.filter))}", which the {type(target).__name__} cannot '
        'be told. Search it through a function that has a parameter "filter".'
    )
