"""A scripted model for a memory bot. It knows only what its prompt holds."""

import json
import uuid

from dejaqa.demo.chat_model import facts_in
from support.chat import Rememberer
from support.streams import sse


def _text(message):
    content = message["content"] or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def complete(request):
    """Given tools, it saves each fact and searches before each answer about the user."""
    messages = request["messages"]
    said = next(_text(message) for message in reversed(messages) if message["role"] == "user")
    if said.startswith("Take notes."):
        return streamed("\n".join(filter(facts_in, said.splitlines())) or "Nothing yet.")
    if request.get("tools") and messages[-1]["role"] == "user":
        if facts_in(said):
            return streamed("", "save_memory", text=said)
        if " my " in said:
            return streamed("", "search_memory", query=said)
    given = (_text(message) for message in messages if message["role"] != "assistant")
    return streamed(Rememberer().word(said, [line for text in given for line in text.splitlines()]))


def streamed(said, tool=None, **arguments):
    """In two pieces, as few as can split a value."""
    whole = json.dumps(arguments) if tool else said
    first, rest = whole[: len(whole) // 2], whole[len(whole) // 2 :]
    deltas = [{"role": "assistant", "content": first}, {"content": rest}]
    if tool:
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
        deltas = [
            {
                "role": "assistant",
                "tool_calls": [call | {"function": {"name": tool, "arguments": first}}],
            },
            {"tool_calls": [{"index": 0, "function": {"arguments": rest}}]},
        ]
    choices = [{"delta": delta} for delta in deltas]
    choices.append({"delta": {}, "finish_reason": "tool_calls" if tool else "stop"})
    chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "model": "scripted"}
    return sse(*(chunk | {"choices": [choice | {"index": 0}]} for choice in choices), "[DONE]")
