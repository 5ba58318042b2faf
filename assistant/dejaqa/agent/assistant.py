"""The agent that the terminal, batch mode and any other front end talk to."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, InterruptOnConfig, ToolCallRequest
from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from dejaqa.agent.answer import Answer, answer_of
from dejaqa.agent.langchain_tools import langchain_tools, proposal_for
from dejaqa.agent.planner.model import Planner
from dejaqa.agent.settings import Settings
from dejaqa.agent.supervision import Supervisor
from dejaqa.agent.turns import (
    DECLINED,
    REDACTION,
    TurnContext,
    new_call_id,
    redaction_of,
    split_turns,
)
from dejaqa.api.redaction import Redactor
from dejaqa.compare.values import dump, parse
from dejaqa.errors import CallError, StaleError, UsageError
from dejaqa.findings import RunInfo
from dejaqa.telemetry import own_tracing
from dejaqa.workspace import Workspace
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence
from dejaqa_tools.toolbox import TOOLS

_LONGEST_QUESTION = 100_000
_MOST_GRAPH_STEPS = 500


@dataclass(frozen=True)
class Caller:
    """Who is asking, about which run, and how to follow and stop the turn."""

    author: str | None = None
    about: RunInfo | None = None
    on_tool: Callable[[str, dict[str, Any]], None] | None = None
    on_thought: Callable[[str], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)


def _described(pending: Any) -> str:
    return "\n\n".join(action["description"] for action in pending.value["action_requests"])


def _approvals() -> HumanInTheLoopMiddleware[Any, TurnContext, Any]:
    def has_proposal(request: ToolCallRequest) -> bool:
        return proposal_for(request.state["messages"], request.tool_call["id"]) is not None

    def describe(tool_call: ToolCall, state: Any, runtime: Any) -> str:
        proposal = proposal_for(state["messages"], tool_call["id"])
        return proposal.text if proposal else ""

    review = InterruptOnConfig(
        allowed_decisions=["approve", "reject"], description=describe, when=has_proposal
    )
    return HumanInTheLoopMiddleware({name: review for name, tool in TOOLS.items() if tool.acts})


class Assistant:
    """Thread-safe. With `remember`, conversations are kept in the store and survive a restart.

    With `read_only`, it has only the tools that read the store. With `is_remote`, its users
    are not in the checkout, so accepting a baseline that lives in git gives them a patch, and
    reading an address that is not in the suite needs a yes.
    """

    def __init__(
        self,
        workspace: Workspace,
        suite_file: Path | None = None,
        settings: Settings | None = None,
        remember: bool = False,
        read_only: bool = False,
        is_remote: bool = False,
    ) -> None:
        self.settings = settings or Settings.load()
        self.ctx = ToolContext(
            workspace,
            suite_file,
            self.settings.allowed_hosts,
            self.settings.embedder(),
            is_remote=is_remote,
            allows_suite_writes=self.settings.allow_suite_writes,
            allows_any_read=self.settings.allow_any_read or not is_remote,
        )
        self.ctx.suites()
        self.conversations = workspace.chat.conversations(remember)
        self._graph = create_agent(
            self.settings.chat_model() or Planner(),
            langchain_tools(read_only),
            middleware=[_approvals(), Supervisor(self.settings)],
            context_schema=TurnContext,
            checkpointer=self.conversations.checkpointer,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.conversations.close()

    def ask(
        self, question: str, conversation: str = "default", caller: Caller | None = None
    ) -> Answer:
        """A new question declines whatever was still waiting for a yes."""
        if not question.strip():
            raise UsageError('the question is empty. Try "what is failing?".')
        if len(question) > _LONGEST_QUESTION:
            raise UsageError(
                "the question is too long. For a large body, use `dejaqa similar FILE`."
            )
        message = self._question(self.redact(question.strip()))
        with self.conversations.turn_in(conversation):
            self._decline_pending(conversation)
            return self._run({"messages": [message]}, conversation, self._context(caller))

    def decide(
        self,
        approve: bool,
        conversation: str = "default",
        proposal_id: str | None = None,
        caller: Caller | None = None,
    ) -> Answer:
        """Answer a proposal. `proposal_id` makes sure that it is the one that the person saw."""
        context = self._context(caller)
        with self.conversations.turn_in(conversation):
            pending = self._pending(conversation)
            if pending is None or proposal_id not in (None, pending.id):
                raise StaleError(
                    "that question was answered or replaced already, so nothing was changed."
                )
            if any(action["name"] not in TOOLS for action in pending.value["action_requests"]):
                self._decline_pending(conversation)
                raise StaleError("that proposal lapsed with an upgrade, so nothing was changed.")
            answer = self._resume(conversation, approve, context)
            if approve and all(item.status != "error" for item in answer.evidence[-1:]):
                context.ctx.workspace.chat.note_approval(_described(pending), None)
            return answer

    def ask_unattended(self, question: str, conversation: str = "default") -> Answer:
        """With nobody there to say yes, every proposal is declined."""
        answer = self.ask(question, conversation)
        while answer.proposal:
            answer = self.decide(False, conversation)
        return answer

    def tell(
        self, conversation: str, said: str, tool: str, arguments: dict[str, Any], evidence: Evidence
    ) -> Answer:
        """Add to a conversation what was done without the agent, such as by a button."""
        call_id = new_call_id()
        messages = [
            self._question(said),
            AIMessage("", tool_calls=[{"name": tool, "args": arguments, "id": call_id}]),
            ToolMessage(
                evidence.for_model(),
                tool_call_id=call_id,
                artifact=evidence.model_dump(mode="json"),
            ),
        ]
        with self.conversations.turn_in(conversation):
            self._decline_pending(conversation)
            self._run({"messages": messages}, conversation, self._halted())
        verdicts = [*filter(None, [evidence.verdict])]
        return Answer("", self.settings.model_name, [tool], [evidence], verdicts, [evidence.shown])

    def last_answer(self, conversation: str) -> Answer | None:
        messages = self._graph.get_state(_config(conversation)).values.get("messages")
        if not messages:
            return None
        answer = answer_of(split_turns(messages)[-1], self.settings.model_name)
        if pending := self._pending(conversation):
            return replace(answer, proposal=_described(pending), proposal_id=pending.id)
        return answer

    def is_outdated(self, conversation: str) -> bool:
        """Whether its last answer may quote what is redacted now."""
        messages = self._graph.get_state(_config(conversation)).values["messages"]
        return redaction_of(split_turns(messages)[-1]) != self._redaction()

    def _redaction(self) -> str:
        return self.ctx.workspace.chat.redaction_id(self.ctx.suites())

    def _question(self, text: str) -> HumanMessage:
        return HumanMessage(text, response_metadata={REDACTION: self._redaction()})

    def context_for(self, caller: Caller) -> ToolContext:
        return self.ctx.for_turn(caller.stop, caller.author, caller.about)

    def _context(self, caller: Caller | None) -> TurnContext:
        caller = caller or Caller()
        return TurnContext(self.context_for(caller), caller.stop, caller.on_tool, caller.on_thought)

    def _halted(self) -> TurnContext:
        """A context in which the graph ends the turn without asking any model."""
        context = self._context(None)
        context.stop.set()
        return context

    def _decline_pending(self, conversation: str) -> None:
        if self._pending(conversation):
            self._resume(conversation, False, self._halted())

    def _pending(self, conversation: str) -> Any:
        return next(iter(self._graph.get_state(_config(conversation)).interrupts), None)

    def _resume(self, conversation: str, approve: bool, context: TurnContext) -> Answer:
        decision = {"type": "approve"} if approve else {"type": "reject", "message": DECLINED}
        actions = self._pending(conversation).value["action_requests"]
        return self._run(
            Command(resume={"decisions": [decision] * len(actions)}), conversation, context
        )

    def _run(self, start: Any, conversation: str, context: TurnContext) -> Answer:
        with own_tracing():
            self._graph.invoke(start, _config(conversation), context=context, durability="exit")
        answer = self.last_answer(conversation)
        assert answer
        return answer

    def redact(self, question: str) -> str:
        """A pasted secret must reach neither the model nor the checkpoint."""
        redactor = Redactor(self.ctx.secrets())
        if start := re.search(r'[{\[]\s*["{]', question):
            try:
                end = json.JSONDecoder().raw_decode(question, start.start())[1]
                body = dump(redactor.value(parse(question[start.start() : end])))
                return (
                    redactor.text(question[: start.start()]) + body + redactor.text(question[end:])
                )
            except (ValueError, RecursionError, CallError):
                pass
        return redactor.text(question.encode(errors="replace").decode())


def _config(conversation: str) -> RunnableConfig:
    # Calls in one step run one after another, so a check is stored before anything reads it.
    return {
        "configurable": {"thread_id": conversation},
        "recursion_limit": _MOST_GRAPH_STEPS,
        "max_concurrency": 1,
    }
