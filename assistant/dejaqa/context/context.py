"""What every operation is given: the store, and where and when it works."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from dejaqa.api.building import Builder
from dejaqa.api.client import HostGuard
from dejaqa.api.redaction import Redactor
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.values import Json
from dejaqa.context.provenance import Provenance
from dejaqa.errors import StoreError, UsageError
from dejaqa.findings import RunInfo
from dejaqa.history.pull_requests import branch_of, link_with_number
from dejaqa.history.records import Address
from dejaqa.history.search.similar import Shapes
from dejaqa.history.store import Store
from dejaqa.suite.model import Suite

Progress = Callable[[int, int], None]
"""Told how many calls are done, and of how many."""


@dataclass(frozen=True)
class Reference:
    url: str
    samples: int = 3
    spread: float = 1.1
    send_writes: bool = False


@dataclass(frozen=True)
class Options:
    environment: str = DEFAULT_ENVIRONMENT
    branch: str | None = None
    base_url: str | None = None
    concurrency: int | None = None
    progress: Progress | None = None
    guard: HostGuard | None = None
    stop: threading.Event | None = None
    # A folder of exported baselines, which `check` then uses in place of the store's.
    baselines: Path | None = None
    # An environment whose baselines stand in for those that this one lacks.
    baseline_from: str | None = None
    # A live deployment that `check` samples in place of any baseline.
    reference: Reference | None = None
    # Which part of the suite `check` runs, from 1, and of how many.
    shard: tuple[int, int] | None = None
    # Values for the suite's variables.
    variables: Mapping[str, Json] = field(default_factory=dict)
    # What probes invent their users and facts from. By default each run draws one.
    seed: int | None = None
    # Gives the LangChain chat model that may judge meaning, or None if none is set.
    chat_model: Callable[[], Any] = lambda: None
    # Questions about the present state are answered as of this run.
    as_of_run: int | None = None
    clock: Callable[[], datetime] = field(default=lambda: datetime.now(UTC))


def builder_for(suite: Suite, options: Options) -> Builder:
    return Builder(suite, options.environment, options.base_url, options.variables)


def base_url_of(suite: Suite, options: Options) -> str | None:
    try:
        return builder_for(suite, options).base_url()
    except UsageError:
        return None


@dataclass(frozen=True)
class Context:
    store: Store
    options: Options
    provenance: Provenance

    @cached_property
    def branch(self) -> str:
        return self.options.branch or self._branch_of_pull_request() or self.provenance.branch

    def _branch_of_pull_request(self) -> str | None:
        source = self.provenance
        if not (source.is_branch_guessed and source.ci_url and source.pull_request):
            return None
        with self.store.database.read() as connection:
            return branch_of(connection, source.ci_url, source.pull_request)

    @property
    def line(self) -> str:
        return self.provenance.line_of(self.branch)

    def address(self, suite: str) -> Address:
        return Address(suite, self.options.environment, self.line)

    def new_run(self, kind: str, suite: Suite) -> RunInfo:
        link, number = self.provenance.ci_url, self.provenance.pull_request
        if link and number and not self.options.branch:
            link = link_with_number(link, number)
        return RunInfo(
            id=0,
            kind=kind,
            suite=suite.name,
            environment=self.options.environment,
            branch=self.branch,
            started_at=self.options.clock(),
            commit=self.provenance.commit,
            ci_url=link,
            suite_file=str(suite.path.resolve()) if suite.path else None,
            base_url=(url := base_url_of(suite, self.options)) and Redactor().url(url),
        )

    def index_new_shapes(self) -> list[str]:
        """Warnings, because a broken index never changes a verdict."""
        try:
            self.store.index.catch_up(Shapes(self.store.database))
        except StoreError as error:
            return [f"{error} The run is stored, and its verdicts stand."]
        return []


def require_positive(name: str, value: int) -> None:
    if value < 1:
        raise UsageError(f"{name} is {value}. Make it 1 or more.")
