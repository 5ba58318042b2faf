"""What a caller may ask for: where to run, how to record, and what to accept."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

from dejaqa.api.builder import Builder
from dejaqa.api.client import HostGuard
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.values import Json
from dejaqa.errors import UsageError
from dejaqa.findings import Finding, Result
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
    # Whether a long check may start `sys.executable`, which only a command can be sure is Python.
    second_process: bool = False

    def aimed_at(self, environment: str) -> Options:
        """A `base_url` belongs to the environment that it was given with."""
        is_same = environment == self.environment
        return self if is_same else replace(self, environment=environment, base_url=None)


@dataclass(frozen=True)
class Sampling:
    """`spread` is the least time from the first pass to the last.

    Its default is just over a second, so that whatever ticks once a second is seen to move.
    """

    samples: int = 3
    spread: float = 1.1


@dataclass(frozen=True)
class Acceptance:
    """No `names` means every request that has something to accept.

    With `patch_only`, a baseline that came from a file gets a patch and no new version.
    """

    names: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    also: bool = False
    run_id: int | None = None
    reason: str | None = None
    patch_only: bool = False
    # A name for the variant that the response becomes.
    variant: str | None = None
    # The names were picked by a program that accepts whatever differs.
    is_wholesale: bool = False
    # The ids of the only changes to take: from `names`, or from every request that has them.
    changes: tuple[str, ...] = ()

    @property
    def is_by_name(self) -> bool:
        return bool(self.names) and not (self.is_wholesale or self.changes)

    def chosen_in(self, result: Result) -> list[Finding]:
        news = [finding for finding in result.findings if finding.is_news]
        return [finding for finding in news if not self.changes or finding.change in self.changes]


def builder_for(suite: Suite, options: Options) -> Builder:
    return Builder(suite, options.environment, options.base_url, options.variables)


def base_url_of(suite: Suite | None, options: Options) -> str | None:
    try:
        return builder_for(suite, options).base_url() if suite else None
    except UsageError:
        return None


def parse_shard(written: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", written, re.ASCII)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError(f'"{written}" is no shard. Write it like 2/4, counting from 1.')
    return int(found[1]), int(found[2])


class HttpResponse(Protocol):
    """What the responses of httpx and requests have in common."""

    @property
    def status_code(self) -> int: ...

    @property
    def headers(self) -> Mapping[str, str]: ...

    @property
    def content(self) -> bytes: ...


Fetched = HttpResponse | Callable[[], HttpResponse]
"""A function can be sampled several times, so that recording learns what varies."""
