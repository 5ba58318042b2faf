"""From a question to tool calls. When unsure it asks; it never answers another question."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from dejaqa.agent.planner import actions
from dejaqa.agent.planner.focus import Focus
from dejaqa.agent.planner.intents import KEYWORDS, intents_of, is_keyword, is_request
from dejaqa.agent.planner.reading import Question, Reader
from dejaqa.agent.planner.topic import Call, NoPlanError, Topic, first
from dejaqa.agent.vocabulary import EVERYDAY
from dejaqa.wording import listing
from dejaqa_tools.context import Catalog
from dejaqa_tools.toolbox import TOOLS

_REASON = re.compile(
    r"\s*(?:[,:;(]|\s[-–—]+\s|—|\.\s)\s*(?:(?:because|since|as|reason(?: is| being)?)\b:?\s*)?"
    r"|\s+(?:because|since|as (?!the |a |new|baseline|expected|intended|noise)"
    r"|with (?:the )?reason:?)\s*",
    re.IGNORECASE,
)
_CLAUSES = re.compile(
    r"(?<=[?.!])\s+|;\s+|,?\s+(?:and then|then|and also)\s+"
    r"|,?\s+and\s+(?=(?:tell|show|write|is|are|did|what|which|when|why|how)\s)",
    re.IGNORECASE,
)
_FOLLOW_UP = re.compile(
    r"\b(?:and|what|how|about|on|in|for|the|same|now|then|also|too|there|with|ok|okay|please|one|do|that|field"
    r"|endpoint|request|i|mean|meant|since|env|environment|thing|question|but|over|instead|as|well)\b"
    r"|<(?:env|request|field|time|suite|address)>"
)
_BRANCH = re.compile(r"([\w/.-]*)[`'\"]? ?\bbranch\b ?[`'\"]?((?:[\w/.-]*\w)?)", re.IGNORECASE)
_TAKES_A_REASON = (actions.accept, actions.ignore, actions.undo)


@dataclass
class Plan:
    calls: list[Call] = field(default_factory=list)
    say: str = ""


def make_plan(text: str, catalog: Catalog, focus: Focus) -> Plan:
    """A message of several parts gets the calls of each. Failing that, it is read as one."""
    if (branch := _other_branch(text, catalog)) and "{" not in text:
        return Plan(
            say=(
                f'I am looking at the branch {catalog.branch}. For "{branch}", '
                f"start dejaqa with --branch {branch}."
            )
        )
    reader = Reader(catalog, KEYWORDS)
    whole = _plan_clause(text, reader, catalog, focus)
    parts = _CLAUSES.split(text)
    is_one_piece = "{" in text or any(name == "accept_change" for name, _ in whole.calls)
    if len(parts) < 2 or is_one_piece:
        return whole
    plans: list[tuple[str, Plan]] = []
    context = None
    for part in parts:
        read = reader.read(part)
        if is_request(read) or (part is parts[-1] and not plans):
            plans.append((part, _plan_clause(part, reader, catalog, focus, context)))
        if read.requests or read.fields or read.address or read.environments:
            context = read
    understood = [plan for _, plan in plans if plan.calls]
    if not understood or (whole.calls and len(understood) < len(plans)):
        return whole
    calls = [call for plan in understood for call in plan.calls]
    if calls[0][0] == "check_suite":
        # A check says what is failing by itself.
        calls = [
            (n, a)
            for n, a in calls
            if n not in ("get_status", "show_changes") or a.get("for_release")
        ]
    skipped = [f'I did not understand "{part}".' for part, plan in plans if not plan.calls]
    say = " ".join(filter(None, [understood[0].say, *skipped]))
    return Plan([call for at, call in enumerate(calls) if call not in calls[:at]], say)


def _other_branch(text: str, catalog: Catalog) -> str | None:
    words = (word for around in _BRANCH.findall(text) for word in around if word)
    return next(
        (word for word in words if word.lower() not in EVERYDAY and word != catalog.branch), None
    )


def _inherit(question: Question, context: Question) -> None:
    """In "/orders is new. Watch it." the second sentence is about what the first one named."""
    if not (question.requests or question.fields or question.address):
        question.requests, question.address = context.requests, context.address
        if question.says("it|that|this|field|how come|why"):
            question.fields = context.fields
    question.environments = question.environments or context.environments


def _split_reason(text: str, reader: Reader) -> tuple[str, str | None]:
    """In "accept it, the field was retired" the reason is free text, and names nothing."""
    for found in _REASON.finditer(text):
        head, tail = text[: found.start()], text[found.end() :]
        before, after = reader.read(head), reader.read(tail)
        if first(intents_of(before)) in _TAKES_A_REASON:
            is_more_names = (after.requests or after.fields) and not _FOLLOW_UP.sub(
                "", after.text
            ).strip()
            if not is_more_names:
                return head, tail.strip(" .)\"'“”") or None
        elif first(intents_of(after)) in _TAKES_A_REASON and len(head.split()) > 2:
            command, reason = _split_reason(tail, reader)
            return " ".join(
                [command, *before.requests, *before.fields[:1], *before.environments]
            ), reason or head.strip()
    return text, None


def _plan_clause(
    text: str, reader: Reader, catalog: Catalog, focus: Focus, context: Question | None = None
) -> Plan:
    command, reason = (text, None) if "{" in text else _split_reason(text[:2000], reader)
    question = reader.read(command)
    question.unknown = [word for word in question.unknown if not is_keyword(word)]
    if question.suites and len(catalog.suites) > 1:
        question.requests = [f"{question.suites[0]}/{name}" for name in question.requests]
    if context:
        _inherit(question, context)
    topic = Topic(question, catalog, focus, reason)
    try:
        attempts = (build(topic) for build in (_follow_up, *intents_of(question)))
        calls = next(filter(None, attempts), None)
        if calls is None:
            raise topic.unsure()
    except NoPlanError as refusal:
        return Plan(say=str(refusal))
    readings = [f'"{typed}" as {meant}' for typed, meant in question.corrections.items()]
    given = [
        (name, {key: value for key, value in arguments.items() if value})
        for name, arguments in calls
    ]
    return Plan(given, f"I read {listing(readings, 3)}." if readings else "")


def _follow_up(topic: Topic) -> list[Call]:
    """A question such as "and on staging?" is the last one again, with one thing replaced."""
    question, last = topic.question, topic.focus.last_call
    rest = set(_FOLLOW_UP.sub("", question.text).split()) - {
        name.lower() for name in question.weak_fields
    }
    if last is None or last["name"] not in TOOLS or rest:
        return []
    name, arguments = last["name"], dict(last["args"])
    if topic.focus.is_waiting and question.suites and not question.requests:
        asked = arguments.get("requests") or list(filter(None, [arguments.get("request")]))
        question.requests = [f"{question.suites[0]}/{request}" for request in asked]
        if not asked and "suite" in TOOLS[name].schema.model_fields:
            return [(name, arguments | {"suite": question.suites[0]})]
    if name == "get_status" and question.requests:
        name, arguments = "show_changes", {"environment": arguments.get("environment")}
    takes = TOOLS[name].schema.model_fields.keys()
    given: dict[str, Any] = {
        "environment": first(question.environments),
        "field": first(question.fields or ([] if question.requests else question.weak_fields)),
        "before" if "before" in takes else "since": first(question.times),
    }
    if "address" in takes or not question.requests:
        given["address"] = question.address
    else:
        given |= (
            {"requests": question.requests}
            if "requests" in takes
            else {"request": question.requests[0]}
        )
    given = {key: value for key, value in given.items() if value}
    if not given or not given.keys() <= takes:
        return []
    if "field" in given and not topic.focus.is_waiting:
        arguments.pop("request", None)
    return [(name, arguments | given)]
