"""Which probes may run side by side."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import Any

from dejaqa.memory.trial import together
from dejaqa.suite.chat.entry import USER, Chat
from dejaqa.suite.chat.probes import Probe, Script

Plan = Probe | Script
Job = tuple[Chat, Plan]
_Run = Callable[[Chat, Plan], Coroutine[Any, Any, None]]


def _uses(plan: Plan, hook: str) -> bool:
    if isinstance(plan, Script):
        return any(line.hook == hook for line in plan.steps)
    return plan.kind.hook == hook


def runs_alone(chat: Chat, plan: Plan) -> bool:
    """A restart, or a delete that names no user, would break any other probe."""
    is_broad = chat.hooks.forget is not None and USER not in chat.hooks.forget.slots
    return _uses(plan, "restart") or (is_broad and _uses(plan, "forget"))


async def schedule(jobs: list[Job], run: _Run, invents_users: Callable[[Chat], bool]) -> None:
    """Two entries may reach one account, so only those that invent their users overlap."""
    groups: dict[str | None, list[Job]] = {}
    for chat, plan in jobs:
        groups.setdefault(None if invents_users(chat) else chat.name, []).append((chat, plan))
    for group in groups.values():
        await _side_by_side(group, run)


async def _side_by_side(jobs: list[Job], run: _Run) -> None:
    async def in_batches(*batches: list[Job]) -> None:
        for batch in batches:
            await together(*(run(*job) for job in batch))

    alone = [job for job in jobs if runs_alone(*job)]
    rest = [job for job in jobs if job not in alone]
    # In a bot that mixes up its users, a delete would remove the evidence of that.
    isolating = [job for job in rest if isinstance(job[1], Probe) and job[1].kind.users > 1]
    deleting = [job for job in rest if _uses(job[1], "forget") and job not in isolating]
    others = [job for job in rest if job not in isolating + deleting]
    await together(in_batches(others), in_batches(isolating, deleting))
    await in_batches(*([job] for job in alone))
