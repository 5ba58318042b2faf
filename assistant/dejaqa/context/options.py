"""What a caller may ask for: where to run, how to record, and what to accept."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dejaqa.api.client import HostGuard
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.values import Json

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
