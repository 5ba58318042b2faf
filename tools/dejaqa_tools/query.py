"""The filters of a question about the history."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from dejaqa.findings import RunInfo
from dejaqa.records import Subject
from dejaqa.reports.wording import place
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence
from dejaqa_tools.facts import Claim, Fact, Point
from dejaqa_tools.window import Window

State = Literal["open", "known", "accepted", "fixed"]


@dataclass
class Query:
    """None lets all through."""

    ctx: ToolContext
    window: Window
    request: str | None = None
    field: str | None = None
    kind: str | None = None
    environment: str | None = None
    branch: str | None = None
    author: str | None = None
    state: State | None = None
    page: int = 1

    @cached_property
    def places(self) -> list[str]:
        return self.ctx.places(self.environment)

    @cached_property
    def subject(self) -> Subject:
        return self.ctx.find(self.request, self.places[0]) if self.request else Subject()

    @property
    def subjects(self) -> list[Subject]:
        return [s for name in self.places for s in self.ctx.select(self.request, name)]

    @property
    def label(self) -> str:
        """What was searched, in words."""
        return self._label("for")

    @property
    def label_of_changes(self) -> str:
        return self._label("to")

    def _label(self, before_field: str) -> str:
        parts = {
            before_field: self.field,
            "in": self.subject.name,
            "by": self.author,
            "on the branch": self.branch,
        }
        said = "".join(f" {word} {name}" for word, name in parts.items() if name)
        return said + place(self.places[0]) * (len(self.places) == 1) + self.window.label

    def is_by(self, author: str) -> bool:
        return (self.author or "").lower() in ("", author.lower(), *author.lower().split())

    def nothing(self, text: str, denied: dict[Claim, bool]) -> Evidence:
        """That a search found nothing is a fact as well, about all that it looked at."""
        edge = self.window.start or self.window.end
        facts = [
            Fact(
                text=text,
                claims=denied,
                environment=name,
                branch=self.branch,
                requests=[*filter(None, [self.subject.name])],
                paths=[*filter(None, [self.field])],
                people=[*filter(None, [self.author])],
                point=Point.of(edge) if isinstance(edge, RunInfo) else Point(),
                values=[self.window.label],
            )
            for name in self.places
        ]
        evidence = Evidence.of([text], status="empty", facts=facts, environment=self.environment)
        evidence.requests, evidence.paths = facts[0].requests, facts[0].paths
        return evidence
