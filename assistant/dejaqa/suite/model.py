"""What a suite file may say at its top."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr

from dejaqa.compare.rules import Rules
from dejaqa.findings import Category, Kind, Severity
from dejaqa.suite.auth import AuthChoice, Profile
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.checks import Check
from dejaqa.suite.fields import JsonValue, Name, Seconds, Section, Seldom, Source, Texts, shorthand
from dejaqa.suite.recall import Recall
from dejaqa.suite.request import Request, Step, group_of
from dejaqa.suite.selection import Item, choose, requests_in
from dejaqa.suite.settings import Shared

_PERIODS = {"s": 1, "m": 60, "h": 3600}


def _per_second(value: Any) -> Any:
    found = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:/\s*([smh])[a-z]*)?\s*", str(value))
    if not found:
        raise ValueError(f'"{value}" is no rate. Write it like 10/s or 300/min')
    return float(found[1]) / _PERIODS[found[2] or "s"]


PerSecond = Annotated[
    float, Field(gt=0), BeforeValidator(_per_second, json_schema_input_type=float | str)
]


class Ready(Step):
    """Called until it answers as expected, before anything else."""

    waits_anyway = True

    name: Name = "ready"
    wait: Seconds = 60


class Version(Step):
    """Where the service says which commit it runs."""

    name: Name = "version"
    commit: Source | None = None


class Environment(Section):
    base_url: str | None = None
    variables: dict[str, JsonValue] = {}
    auth: AuthChoice = None
    baseline_from: Name | None = None


class Suite(Shared):
    json_schema: str | None = Field(None, alias="$schema")
    name: Name
    description: str | None = None
    include: Texts = []
    base_url: str | None = None
    spec: Name | None = None
    variables: dict[str, JsonValue] = {}
    environments: dict[str, Environment] = {}
    auth_profiles: dict[str, Profile] = {}
    cookie_jar: bool | Literal["shared"] = True
    also_as: Texts = []
    concurrency: Annotated[int, Field(ge=1)] = 8
    rate_limit: PerSecond | None = None
    max_body_mb: Seconds = 32
    allow_hosts: Texts = []
    not_secret: Texts = []
    ready: Annotated[Ready | None, shorthand("path", str, Ready)] = None
    version: Annotated[Version | None, shorthand("path", str, Version)] = None
    setup: list[Step] = []
    requests: list[Request] = []
    cleanup: list[Step] = []
    chat: Annotated[list[Chat], Seldom()] = []
    recall: Annotated[list[Recall], Seldom()] = []

    _path: Path | None = PrivateAttr(None)
    _is_named: bool = PrivateAttr(True)
    # The file and the line of each name.
    _lines: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def path(self) -> Path | None:
        return self._path

    @property
    def is_named(self) -> bool:
        """False where the file states no name, and so its path gives one."""
        return self._is_named

    @property
    def folder(self) -> Path:
        """What the files that it names are relative to."""
        return self._path.parent if self._path else Path()

    @property
    def steps(self) -> list[Step]:
        """Every call of one pass, in order."""
        return [*self.setup, *self.requests, *self.cleanup]

    def environment(self, name: str) -> Environment:
        return self.environments.get(name) or Environment.model_construct()

    def variable_names(self) -> set[str]:
        """Those of any environment."""
        return set(self.variables).union(*(e.variables for e in self.environments.values()))

    def locate(self, path: Path, lines: dict[str, str], is_named: bool) -> None:
        self._path, self._lines, self._is_named = path, lines, is_named

    def with_rows(self, renamed: Mapping[str, Request]) -> Suite:
        """With these in place of the requests that have those names."""
        copy = self.model_copy(update={"requests": [renamed.get(r.name, r) for r in self.requests]})
        copy._lines = self._lines | {row.name: self._lines[old] for old, row in renamed.items()}
        return copy

    def source_of(self, entry: Step | Check | Item) -> str | None:
        return self._lines.get(entry.name)

    def rules_for(self, request: Request) -> Rules:
        return request.rules(self.rules())

    def levels_for(self, entry: Request | Check) -> dict[Kind, Severity]:
        return self.severity | entry.severity

    def items(self) -> list[Item]:
        """All that gives a result, in order."""
        sections = (Category.PROBE, self.chat), (Category.RECALL, self.recall)
        return [
            *(Item(r.name, group_of(r), Category.REQUEST, r) for r in self.requests),
            *(
                Item(name, entry.name, category, entry)
                for category, entries in sections
                for entry in entries
                for name in entry.result_names()
            ),
        ]

    def choose(self, patterns: list[str], tags: list[str] | None = None) -> list[Item]:
        """The items with these names or globs, and these tags. No patterns selects all."""
        return choose(self.name, self.items(), patterns, tags or [])

    def select(self, patterns: list[str]) -> list[Request]:
        """The requests among the chosen items."""
        return requests_in(self.choose(patterns))
