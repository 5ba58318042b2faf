"""Which probes may run side by side."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import Any

from dejaqa.memory.stage import Stage
from dejaqa.memory.trial import together
from dejaqa.suite.chat.probes import Probe, Script

Plan = Probe | Script
_Staged = tuple[Stage, Plan]


def _uses(plan: Plan, hook: str) -> bool:
    if isinstance(plan, Script):
        return any(line.hook == hook for line in plan.steps)
    return plan.kind.hook == hook


def runs_alone(stage: Stage, plan: Plan) -> bool:
    """A restart, or a delete that names no user, would break any other trial."""
    return _uses(plan, "restart") or (stage.forgets_everyone and _uses(plan, "forget"))


async def schedule(
    jobs: list[_Staged], run: Callable[[Stage, Plan], Coroutine[Any, Any, None]]
) -> None:
    """Two entries may reach one account, so only those that invent their users overlap."""
    groups: dict[Stage | None, list[_Staged]] = {}
    for stage, plan in jobs:
        groups.setdefault(None if stage.invents_users else stage, []).append((stage, plan))
    for group in groups.values():
        alone = [job for job in group if runs_alone(*job)]
        # A delete that reaches too far would fail the others, or remove the evidence of a leak.
        deleting = [job for job in group if _uses(job[1], "forget") and job not in alone]
        others = [job for job in group if job not in alone + deleting]
        for batch in (others, deleting, *([job] for job in alone)):
            await together(*(run(*job) for job in batch))
