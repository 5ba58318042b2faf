"""How much of a check goes to grouping its findings into changes."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from dejaqa.compare import differences, judge
from dejaqa.context.provenance import Provenance
from dejaqa.runs import pipeline
from dejaqa.workspace import Workspace
from speed.bench import STORE, SUITE, Project
from speed.timing import Cost, call

_GROUPING = [
    (judge, "follow_moves"),
    (judge, "name_causes"),
    (differences, "digest"),
    (pipeline, "group_changes"),
]


def split_check(project: Project, findings: int) -> tuple[Cost, Cost]:
    """The grouping in one check, and the rest of it. The process has started already."""
    spent: list[float] = []

    def timed(work: Callable[..., Any]) -> Callable[..., Any]:
        def measured(*arguments: Any) -> Any:
            started = time.thread_time()
            done = work(*arguments)
            spent.append(time.thread_time() - started)
            return done

        return measured

    def check() -> None:
        report = workspace.check(project.folder / SUITE)
        if (found := sum(len(change.occurrences) for change in report.changes)) < findings:
            raise SystemExit(f"the check had {found} findings, and not {findings}.")

    with ExitStack() as stack:
        workspace = stack.enter_context(Workspace(project.folder / STORE, provenance=Provenance()))
        for module, name in _GROUPING:
            stack.enter_context(patch.object(module, name, timed(getattr(module, name))))
        rest = (call(check).cpu_seconds or 0) - sum(spent)
    return Cost(sum(spent)), Cost(rest)
