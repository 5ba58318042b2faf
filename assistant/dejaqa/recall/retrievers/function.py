"""A function of the query, plain or async."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from dejaqa.errors import UsageError
from dejaqa.recall.embedders import Embedder
from dejaqa.recall.retrievers.adapter import Adapter, unsearchable
from dejaqa.recall.retrievers.base import Ask
from dejaqa.recall.retrievers.hits import HitReader

_K_NAMES = ("k", "top_k", "limit", "n_results")
# These are k only where they have no default, since they may mean something else.
_LIKELY_K_NAMES = ("similarity_top_k", "top_n", "n", "num_results", "max_results")
_FILTER_NAMES = ("filter", "filters", "where")


class Function(Adapter):
    def __init__(
        self, function: Callable[..., Any], embedder: Embedder | None, reader: HitReader
    ) -> None:
        super().__init__(reader, embedder)
        self._function = function

    def _search(self, ask: Ask) -> Any:
        return self._function(ask.text, **_arguments(self._function, ask))


def _arguments(function: Callable[..., Any], ask: Ask) -> dict[str, Any]:
    every = list(inspect.signature(function).parameters.values())
    named = [p for p in every[1:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    names, required = {p.name for p in named}, {p.name for p in named if p.default is p.empty}
    depth = dict.fromkeys(names.intersection(_K_NAMES) | required & {*_LIKELY_K_NAMES}, ask.k)
    fields = {name: value for name, value in ask.filter.items() if name in names}
    if whole := next((name for name in _FILTER_NAMES if name in names), None):
        is_due = ask.filter or whole in required
        return depth | fields | ({whole: dict(ask.filter)} if is_due else {})
    missing = [name for name in ask.filter if name not in fields]
    if missing and not any(p.kind is p.VAR_KEYWORD for p in every):
        raise UsageError(
            f'a query filters by "{missing[0]}", which the retriever cannot be told. '
            f'Give the function a parameter "filter" or "{missing[0]}".'
        )
    return depth | dict(ask.filter)


def adapt(target: Any, embedder: Embedder | None, reader: HitReader) -> Adapter:
    if not callable(target):
        raise unsearchable(
            target, "Name an index, a store or a retriever of a known stack, or a function"
        )
    return Function(target, embedder, reader)
