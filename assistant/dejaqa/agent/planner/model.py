"""The planner as a LangChain chat model, so that it drives the same graph and tools as an LLM."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from dejaqa.agent.planner.focus import Focus
from dejaqa.agent.planner.plans import Plan, make_plan
from dejaqa.agent.planner.topic import Call
from dejaqa.agent.turns import calls_of, new_call_id, outcomes_of, question_of, split_turns
from dejaqa_tools.context import Catalog
from dejaqa_tools.toolbox import TOOLS

BUILT_IN = "built-in"
PLANNED = "dejaqa_planned"


class Planner(BaseChatModel):
    catalog: Callable[[], Catalog]

    @property
    def _llm_type(self) -> str:
        return BUILT_IN

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self

    def plan(self, messages: Sequence[BaseMessage]) -> Plan:
        *earlier, turn = split_turns([m for m in messages if not isinstance(m, SystemMessage)])
        return make_plan(question_of(turn), self.catalog(), Focus.after(earlier))

    def reply(self, messages: Sequence[BaseMessage]) -> AIMessage:
        """One call at a time, since a later one may read what an earlier one stored."""
        plan, turn = self.plan(messages), split_turns(messages)[-1]
        outcomes = outcomes_of(turn)
        # "What changed?" about a request that was never checked needs a check.
        checks: list[Call] = [
            ("check_suite", {"requests": evidence.requests, "environment": evidence.environment})
            for _, evidence in outcomes
            if evidence.needs_check and plan.calls
        ]
        for name, arguments in [*plan.calls, *checks]:
            if not _was_tried(name, arguments, turn):
                call = {"name": name, "args": arguments, "id": new_call_id()}
                return AIMessage("", tool_calls=[call], response_metadata={PLANNED: True})
        if any(evidence.asks_for_opinion for _, evidence in outcomes):
            return AIMessage("I cannot judge what words mean, so here are both wordings.")
        return AIMessage(plan.say if plan.calls or not outcomes else "")

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self.reply(messages))])


def _was_tried(name: str, arguments: dict[str, Any], turn: Sequence[BaseMessage]) -> bool:
    """When the planner takes over from a model, it must not repeat an action in other words."""
    if any((call["name"], call["args"]) == (name, arguments) for call in calls_of(turn)):
        return True
    by_model = [
        m for m in turn if not (isinstance(m, AIMessage) and m.response_metadata.get(PLANNED))
    ]
    return TOOLS[name].acts and any(
        call["name"] == name and found.status != "error" for call, found in outcomes_of(by_model)
    )
