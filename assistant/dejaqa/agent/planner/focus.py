"""What the conversation is about, so that "it", "that one" and "and on staging?" have a meaning."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.messages import BaseMessage, ToolCall

from dejaqa.agent.turns import outcomes_of
from dejaqa_tools.evidence import Change


@dataclass
class Focus:
    requests: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    environment: str | None = None
    last_call: ToolCall | None = None
    # Whether that call ended in a question back, such as "Which one?".
    is_waiting: bool = False
    changes: list[tuple[Change, str | None]] = field(default_factory=list)

    @classmethod
    def after(cls, turns: Sequence[Sequence[BaseMessage]]) -> Focus:
        focus = cls()
        for call, evidence in (outcome for turn in turns for outcome in outcomes_of(turn)):
            focus.last_call, focus.is_waiting = call, evidence.is_question
            if evidence.status in ("error", "declined"):
                continue
            if evidence.paths or evidence.requests != focus.requests:
                focus.paths = evidence.paths
            focus.requests = evidence.requests
            focus.environment = evidence.environment or focus.environment
            if evidence.change:
                focus.changes.append((evidence.change, focus.environment))
            elif call["name"] == "undo_change":
                del focus.changes[-1:]
        return focus
