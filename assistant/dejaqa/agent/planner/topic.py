"""The requests, fields and environment that a question names or points back to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from dejaqa.agent.planner.focus import Focus
from dejaqa.agent.planner.reading import Question
from dejaqa.wording import listing
from dejaqa_prompts import render
from dejaqa_tools.context import Catalog

T = TypeVar("T")
Call = tuple[str, dict[str, Any]]

_POINTS_BACK = (
    r"it|that|this|them|those|these|its|same one|again|the (?:failure|change|regression"
    r"|field|bug|diff|one)"
    r"|^(?:why|since when|when|(?:in )?(?:which|what) commit|how long|more)"
)
_ORDINALS = {
    "first one": 0,
    "second one": 1,
    "third one": 2,
    "last one": -1,
    "former": 0,
    "latter": -1,
}
_BEFORE_A_NAME = (
    "^|in|on|for|of|with|about|to|from|and|or|is|are|was|did|has|does|the|our|my|your|any|which|what"
    "|check|run|rerun|test|accept|approve|undo|explain|show|compare|diff"
)
_MOST_REQUESTS = 8


class NoPlanError(Exception):
    """Its message is what to say in place of an answer."""


def first(items: Sequence[T]) -> T | None:
    return items[0] if items else None


def or_none(items: Sequence[T]) -> list[T | None]:
    """Something to loop over even where nothing is named."""
    return [*items] or [None]


@dataclass
class Topic:
    question: Question
    catalog: Catalog
    focus: Focus
    reason: str | None = None
    points_back: bool = False

    def __post_init__(self) -> None:
        self.points_back = self.question.says(_POINTS_BACK)

    def with_examples(self, message: str) -> NoPlanError:
        request = first(self.catalog.requests) or "profile"
        return NoPlanError(f"{message}\n{render('help', request=request, field='score')}")

    def unsure(self) -> NoPlanError:
        return self.with_examples("I am not sure what you are asking, and I will not guess.")

    def require_known_words(self) -> None:
        """A word that names nothing known may be the very thing that the question is about."""
        question = self.question
        # Beside a known request, a strange word matters only where it reads as one more name.
        lead = "and|or|on" if question.requests else _BEFORE_A_NAME
        unknown = [
            word
            for word in question.unknown
            if question.says(rf"(?:{lead}) ?\b{re.escape(word)}")
            or question.says(f"{re.escape(word)} (?:endpoint|request|api|suite)")
        ]
        if question.address and not question.requests:
            unknown.append(question.address)
        if len(question.unknown) > 3:
            raise self.unsure()
        if unknown:
            raise NoPlanError(
                f'I know no request, field or environment called "{" ".join(unknown)}", '
                "so I will not guess. "
                f"The requests are: {listing(self.catalog.requests, 12) or 'none yet'}. "
                'Say "help" for what I can do.'
            )

    def environments(self, implied: bool = False) -> list[str | None]:
        follows = self.points_back or (implied and not self.question.requests)
        return [*self.question.environments] or [self.focus.environment if follows else None]

    def environment(self, implied: bool = False) -> str | None:
        return self.environments(implied)[0]

    def requests(self, implied: bool = False) -> list[str]:
        """Those named; else, if the question points back or `implied`, those of the last answer."""
        earlier = self.focus.requests
        if self.question.requests:
            return self.question.requests
        for phrase, at in _ORDINALS.items():
            if self.question.says(phrase) and earlier and at < len(earlier):
                return [earlier[at]]
        return earlier if self.points_back or implied else []

    def fields(self, guess: bool = True) -> list[str]:
        """With `guess`, a lone unknown word is taken for a field. The tool says if it is none."""
        question, paths = self.question, self.focus.paths
        if question.fields:
            return question.fields
        if guess and len(question.unknown) == 1:
            question.fields.append(question.unknown.pop())
            return question.fields
        weak = [name for name in question.weak_fields if name not in question.requests]
        if weak or not self.points_back:
            return weak[-1:]
        if len(paths) > 1 and question.says("field"):
            raise NoPlanError(f"Which field: {listing(paths, 8)}?")
        return paths if len(paths) == 1 else []

    def each(self, tool: str, implied: bool = False, **arguments: Any) -> list[Call]:
        """One call per request and environment, or one for all requests."""
        self.require_known_words()
        return [
            (tool, {"request": request, "environment": environment, **arguments})
            for environment in self.environments(implied)
            for request in or_none(self.requests(implied)[:_MOST_REQUESTS])
        ]

    def each_field(self, tool: str) -> list[Call]:
        names = self.fields()
        asks_where = self.question.says(
            r"(?:which|what) (?!commit)\w*\s?(?:endpoints?|requests?)|other|else\w*|where"
        )
        if names and (names != self.focus.paths or asks_where or len(self.focus.requests) > 1):
            self.points_back = False
        return [call for name in names for call in self.each(tool, field=name)]
