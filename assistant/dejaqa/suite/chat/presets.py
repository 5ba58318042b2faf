"""The wire formats of well-known chat back ends, as defaults for a `chat` entry."""

from __future__ import annotations

from typing import Any

from dejaqa.errors import did_you_mean
from dejaqa.suite.fields import as_list
from dejaqa.suite.yaml_tree import as_json

_CUT_SHORT = ["length", "content_filter", "content-filter", "error"]
_PRESETS: dict[str, dict[str, Any]] = {
    "openai": {
        "json": {"messages": "{{messages}}", "user": "{{user}}", "stream": True},
        "reply": {
            "text": "$.choices[0].delta.content",
            "end": "[DONE]",
            "error": {"$.choices[0].finish_reason": _CUT_SHORT},
        },
    },
    "vercel": {
        "json": {"id": "{{session}}", "messages": "{{ui_messages}}", "trigger": "submit-message"},
        "reply": {
            "text": "$.delta",
            "when": {"$.type": "text-delta"},
            "gap": {"$.type": "text-end"},
            "end": {"$.type": "finish"},
            "error": {"$.type": "abort", "$.finishReason": _CUT_SHORT},
        },
    },
    "langgraph": {
        "json": {
            "assistant_id": "agent",
            "input": {"messages": [{"role": "user", "content": "{{message}}"}]},
            "config": {"configurable": {"user_id": "{{user}}"}},
            "stream_mode": ["messages-tuple", "values"],
        },
        "reply": {
            "text": "$[0].content",
            "when": {"event": "messages", "$[0].type": ["AIMessageChunk", "ai"]},
            # Every model call of a graph is streamed, also one that only writes a memory.
            "conversation": "$.messages",
        },
    },
    "dify": {
        "json": {
            "query": "{{message}}",
            "user": "{{user}}",
            "conversation_id": "{{session}}",
            "inputs": {},
            "response_mode": "streaming",
        },
        "capture": {"session": "$.conversation_id"},
        "reply": {
            "text": "$.answer",
            "when": {"$.event": ["message", "agent_message"]},
            "replace": {"$.event": "message_replace"},
            "end": {"$.event": "message_end"},
        },
    },
    "ollama": {
        "json": {"messages": "{{messages}}", "stream": True},
        "reply": {
            "text": "$.message.content",
            "end": {"$.done": "true"},
            "error": {"$.done_reason": "length"},
        },
    },
    "chainlit": {
        "json": {
            "connect": {
                "sessionId": "{{$uuid}}",
                "threadId": "{{session}}",
                "clientType": "webapp",
            },
            "message": {
                "id": "{{$uuid}}",
                "name": "User",
                "type": "user_message",
                "output": "{{message}}",
                "createdAt": "",
            },
        }
    },
    "streamlit": {
        "browser": {
            "input": "[data-testid=stChatInputTextArea]",
            "messages": "[data-testid=stChatMessageContent]",
            "busy": "[data-testid=stApp]:not([data-test-script-state=notRunning])",
            "error": "[data-testid=stException], [data-testid=stAlertContentError]",
        }
    },
    "gradio": {
        "browser": {
            "input": "[data-testid=textbox]",
            "messages": ".bot.message:not(:has(.thought-group)), "
            ".bot.message:has(.thought-group) .message-content:not(.thought-group *)",
            "busy": ".stop-button",
            "error": "span.error, .toast-body.error",
        }
    },
}
_CHAINLIT_PAGE = {
    "browser": {
        "input": "#chat-input",
        "messages": "[data-step-type=assistant_message] .message-content",
        "busy": "#stop-button",
        "error": ".alert[role=alert]",
    }
}


def with_preset(written: dict[str, Any]) -> dict[str, Any]:
    """What the entry says wins, key by key. A null removes one of the preset's keys."""
    name = str(written["preset"])
    if name not in _PRESETS:
        remedy = did_you_mean(name, _PRESETS) or f" The presets are {', '.join(_PRESETS)}"
        raise ValueError(f'there is no preset "{name}".{remedy}')
    entry = {key: value for key, value in written.items() if value is not None}
    if isinstance(entry.get("reply"), str):
        entry["reply"] = {"text": entry["reply"]}
    usual = _PRESETS[name]
    if name == "langgraph":
        entry |= _in_a_thread(entry)
        usual = _with_context(usual, entry.get("json"))
        if isinstance(own := entry.get("reply"), dict) and own.keys() & {"text", "when"}:
            # It says itself where the answer is.
            entry["reply"] = {"conversation": None, **own}
    if name == "chainlit" and "browser" in entry:
        usual = _CHAINLIT_PAGE
    if name == "gradio":
        entry.setdefault("browser", {"last_resort": True})
    merged: dict[str, Any] = _merged(usual, entry)
    return merged


def _in_a_thread(entry: dict[str, Any]) -> dict[str, Any]:
    """The entry names the server, which issues a thread for each session."""
    key = "url" if "url" in entry else "path"
    threads = f"{str(entry.get(key, '')).rstrip('/')}/threads"
    create = {"method": "POST", key: threads, "json": {}, "capture": {"session": "$.thread_id"}}
    return {
        key: threads + "/{{session}}/runs/stream",
        "start": [*as_list(entry.get("start", [])), create],
    }


def _with_context(usual: dict[str, Any], written: Any) -> dict[str, Any]:
    """The server refuses a run that has both `context` and `configurable`, so the user moves."""
    if not isinstance(written, dict) or "context" not in written or "config" in written:
        return usual
    body = dict(usual["json"])
    body["context"] = body.pop("config")["configurable"]
    return usual | {"json": body}


def _merged(usual: Any, written: Any) -> Any:
    if not (isinstance(usual, dict) and isinstance(written, dict)):
        return written
    merged = usual | {key: _merged(usual.get(key), value) for key, value in written.items()}
    removed = {key for key in usual if key in written and as_json(written[key]) is None}
    return {key: value for key, value in merged.items() if key not in removed}
