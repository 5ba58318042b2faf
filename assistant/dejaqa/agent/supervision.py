"""The middleware between the model and everything else: limits, grounding, and falling back."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import wait
from contextvars import copy_context
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolMessage

from dejaqa.agent.grounding import problems_in
from dejaqa.agent.planner.model import BUILT_IN, Planner
from dejaqa.agent.settings import Settings, explain_failure
from dejaqa.agent.turns import (
    TurnContext,
    evidence_of,
    new_call_id,
    question_of,
    redaction_of,
    split_turns,
)
from dejaqa.api.loop import in_own_thread
from dejaqa.errors import CancelledError, ModelError
from dejaqa.wording import listing
from dejaqa_prompts import render
from dejaqa_tools.context import ToolContext
from dejaqa_tools.toolbox import PROPOSALS, TOOLS

# Keys in a message's `response_metadata`, which outlive a pause for approval and a restart.
FELL_BACK, RETRIED = "dejaqa_fell_back", "dejaqa_retried"
_MOST_CALLS_AT_ONCE = 8
_OLD_RESULT_CHARACTERS = 1500

Handler = Callable[[ModelRequest[TurnContext]], ModelResponse[Any]]


def marked(turn: list[AnyMessage], key: str) -> Any:
    return next(
        filter(None, (m.response_metadata.get(key) for m in turn if isinstance(m, AIMessage))), None
    )


class Supervisor(AgentMiddleware[Any, TurnContext]):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def wrap_model_call(self, request: ModelRequest[TurnContext], handler: Handler) -> AIMessage:
        context, turn = request.runtime.context, split_turns(request.messages)[-1]
        planner = Planner(catalog=context.ctx.catalog)
        cause = marked(turn, FELL_BACK)
        try:
            if context.stop.is_set():
                return AIMessage("" if evidence_of(turn) else "Cancelled.")
            if self._settings.model_name != BUILT_IN and not cause:
                return _with_proposals(self._ask_model(request, handler, planner), context.ctx)
        except CancelledError:
            return AIMessage("Cancelled.")
        except ModelError as error:
            cause = str(error)
        message = _only_message(handler(request.override(model=planner)))
        message.response_metadata[FELL_BACK] = cause
        return _with_proposals(message, context.ctx)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        context: Any = request.runtime.context
        if context.on_tool:
            context.on_tool(request.tool_call["name"], request.tool_call["args"])
        return handler(request)

    def _ask_model(
        self, request: ModelRequest[TurnContext], handler: Handler, planner: Planner
    ) -> AIMessage:
        """An unsupported reply is never stored. It gets one retry in the turn, then raises."""
        context, turn = request.runtime.context, split_turns(request.messages)[-1]
        if sum(isinstance(message, AIMessage) for message in turn) >= self._settings.max_steps:
            raise ModelError(f"The model did not finish within {self._settings.max_steps} steps.")
        messages = _within_budget(request.messages, self._settings.context_characters)
        prompted = request.override(messages=messages, system_message=_system_prompt(context.ctx))
        reply = self._call(handler, prompted)
        problems = _problems(reply, request.messages, planner)
        if problems and not marked(turn, RETRIED):
            correction: list[AnyMessage] = [
                AIMessage(reply.text or "(no reply)"),
                HumanMessage(render("retry", problems=problems)),
            ]
            reply = self._call(handler, prompted.override(messages=[*messages, *correction]))
            reply.response_metadata[RETRIED] = True
            problems = _problems(reply, request.messages, planner)
        if problems:
            raise ModelError(
                "The model's answer was not supported by the tools, so it is left out."
            )
        return reply

    def _call(self, handler: Handler, request: ModelRequest[TurnContext]) -> AIMessage:
        """On a thread of its own, so that Ctrl-C and the deadline need not wait for it."""
        future = in_own_thread(copy_context().run, handler, request)
        settings = self._settings
        deadline = time.monotonic() + (settings.model_timeout + 2) * (settings.model_retries + 1)
        while not wait([future], 0.05).done:
            if request.runtime.context.stop.is_set():
                raise CancelledError
            if time.monotonic() > deadline:
                raise ModelError(f"The model {explain_failure(TimeoutError())}.")
        if error := future.exception():
            raise ModelError(f"The model {explain_failure(error)}.")
        reply = _only_message(future.result())
        calls = [{**call, "id": new_call_id()} for call in reply.tool_calls[:_MOST_CALLS_AT_ONCE]]
        # Words beside a tool call are never shown, and so need no check.
        return AIMessage(
            "" if calls else reply.text,
            tool_calls=calls,
            invalid_tool_calls=[] if calls else reply.invalid_tool_calls,
        )


def _only_message(response: ModelResponse[Any]) -> AIMessage:
    return next(message for message in response.result if isinstance(message, AIMessage))


def _problems(reply: AIMessage, messages: list[AnyMessage], planner: Planner) -> list[str]:
    if reply.invalid_tool_calls:
        return ["The arguments of your tool call were not valid JSON."]
    if reply.tool_calls:
        return []
    turn = split_turns(messages)[-1]
    evidence = evidence_of(turn)
    needs_tools = not evidence and bool(planner.plan(messages).calls)
    return problems_in(reply.text, question_of(turn), evidence, planner.catalog(), needs_tools)


def _with_proposals(message: AIMessage, ctx: ToolContext) -> AIMessage:
    """Fix now what each change would do, so that a yes applies to exactly that."""
    proposals = {
        call["id"]: proposal.model_dump(mode="json")
        for call in message.tool_calls
        if call["name"] in TOOLS and (proposal := TOOLS[call["name"]].propose(ctx, call["args"]))
    }
    message.response_metadata[PROPOSALS] = proposals
    return message


def _system_prompt(ctx: ToolContext) -> SystemMessage:
    catalog = ctx.catalog()
    return SystemMessage(
        render(
            "system",
            now=f"{ctx.now.astimezone():%A %Y-%m-%d %H:%M}",
            suites=listing(catalog.suites, 20),
            environments=listing(catalog.environments, 20),
            requests=listing(catalog.requests, 100),
        )
    )


def _within_budget(messages: list[AnyMessage], characters: int) -> list[AnyMessage]:
    """The present turn whole, and as many of the latest earlier turns as fit.

    One from before a change of the redaction may quote what is hidden now.
    """
    *earlier, kept = split_turns(messages)
    for turn in reversed(earlier):
        longer = [*_condensed(turn), *kept]
        is_outdated = redaction_of(turn) != redaction_of(kept)
        if is_outdated or sum(len(message.text) for message in longer) > characters:
            break
        kept = longer
    return kept


def _condensed(turn: list[AnyMessage]) -> list[AnyMessage]:
    """Providers refuse a tool call without its result, which a crash can leave behind."""
    answered = {message.tool_call_id for message in turn if isinstance(message, ToolMessage)}
    kept: list[AnyMessage] = []
    for message in turn:
        if isinstance(message, ToolMessage) and len(message.text) > _OLD_RESULT_CHARACTERS:
            cut = message.text[:_OLD_RESULT_CHARACTERS] + " (cut)"
            message = message.model_copy(update={"content": cut})
        elif isinstance(message, AIMessage):
            calls = [call for call in message.tool_calls if call["id"] in answered]
            if not (calls or message.text):
                continue
            message = AIMessage(message.text, tool_calls=calls)
        kept.append(message)
    return kept
