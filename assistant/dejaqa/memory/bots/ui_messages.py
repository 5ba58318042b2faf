"""A conversation as the AI SDK's `useChat` keeps it, and sends it back with each message."""

from __future__ import annotations

import uuid
from collections.abc import Iterable

from dejaqa.compare.values import Json, as_text
from dejaqa.memory.bots.events import Event


def question(text: str) -> Json:
    return {"id": str(uuid.uuid4()), "role": "user", "parts": [{"type": "text", "text": text}]}


def answer(events: Iterable[Event], reply: str) -> Json:
    """With its tool calls: a model that sees none in its earlier turns stops making them."""
    parts: dict[object, dict[str, Json]] = {}
    name: Json = str(uuid.uuid4())
    step = 0
    for chunk in (event.value for event in events if isinstance(event.value, dict)):
        kind, call = chunk.get("type"), as_text(chunk.get("toolCallId"))
        if kind == "start":
            name = chunk.get("messageId") or name
        elif kind == "start-step":
            parts[step := step + 1] = {"type": "step-start"}
        elif kind == "text-delta":
            part = parts.setdefault((step, as_text(chunk.get("id"))), {"type": "text", "text": ""})
            part |= {"text": as_text(part["text"]) + as_text(chunk.get("delta")), "state": "done"}
        elif kind == "tool-input-available":
            tool = "dynamic-tool" if chunk.get("dynamic") else f"tool-{chunk.get('toolName')}"
            kept = ("toolCallId", "input", "providerExecuted", *["toolName"] * ("dynamic" in chunk))
            parts[call] = {"type": tool, **{key: chunk[key] for key in kept if key in chunk}}
        elif kind in ("tool-output-available", "tool-output-error") and call in parts:
            result = "output" if kind == "tool-output-available" else "errorText"
            parts[call] |= {"state": as_text(kind).removeprefix("tool-"), result: chunk.get(result)}
    # The SDK refuses a call that has no result, as one that a page was meant to run.
    whole: list[Json] = [p for p in parts.values() if "state" in p or "toolCallId" not in p]
    if not any(part["type"] == "text" for part in parts.values()):
        whole.append({"type": "text", "text": reply})
    return {"id": name, "role": "assistant", "parts": whole}
