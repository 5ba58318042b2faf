"""What reaches the client beside the reply, and the errors of a bot's tools."""

import gzip
import json
import threading
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.sync.server import serve

from dejaqa.errors import CallError
from dejaqa.memory.anchors import holds
from dejaqa.memory.bots import ui_messages
from dejaqa.memory.bots.base import Heard
from dejaqa.memory.bots.events import Event
from support.exchange import exchange
from support.service import Reply
from support.streams import sse

SAY = {"json": {"text": "{{message}}"}, "reply": "$.reply"}
SSE = {"Content-Type": "text/event-stream"}
HI, FINISH = {"type": "text-delta", "id": "0", "delta": "Hi"}, {"type": "finish"}


def has(heard, value="48210"):
    return any(holds(text, value) for text in heard.texts())


def heard_of(*events):
    heard = Heard()
    heard.add(*(Event(json.dumps(event)) for event in events))
    return heard


def arguments(index, piece, **first):
    call = {"index": index, "function": {"arguments": piece}, **first}
    return {"choices": [{"delta": {"tool_calls": [call]}}]}


@pytest.mark.parametrize(
    "events",
    [
        [{"debug": [{"budget": 48210}]}],
        [{"by_amount": {"48210": "bob"}}],
        [{"output": json.dumps({"rows": json.dumps(["was\n48210"])})}],
        [{"output": '{"cut": "was\\n\\u0034821\\u0030 and'}],
        [{"type": t, "delta": d} for t, d in [("think", "48"), ("text", "7"), ("think", "210")]],
        [arguments(0, '{"a": "48', id="x"), arguments(1, "7", id="y"), arguments(0, '210"}')],
        [{"id": str(n), "thought": piece} for n, piece in enumerate(["4", "82", "10"])],
        [{"patch": [["append", [0, "text"], piece]]} for piece in ("48", "210")],
    ],
)
def test_a_value_is_found_however_it_is_sent(events):
    assert has(heard_of(*events))


@pytest.mark.parametrize(
    "events",
    [
        [{"usage": {"prompt_tokens": 48210, "inputTokens": 48210}, "total_duration": 48210}],
        [{"id": "ab48210c-1111-4222-8333-abcdefabcdef", "run": "f48210abcdefabcdefabcdef"}],
        [{"position": 48}, {"position": 210}],
    ],
)
def test_what_a_server_counts_or_draws_is_no_value(events):
    assert not has(heard_of(*events))


@pytest.mark.parametrize(
    ("page", "entry", "is_error"),
    [
        (Reply({"reply": "Hi"}, headers={"X-Memory": "budget%3D48210"}), SAY, False),
        (Reply(': saw 48210\n\ndata: {"reply": "Hi"}\n\n', headers=SSE), SAY, False),
        (Reply({"detail": "no row for 48210"}, 500), SAY, True),
        (Reply(gzip.compress(b"48210"), 500, {"Content-Encoding": "gzip"}), SAY, True),
        (sse(HI, FINISH, {"type": "data-memory", "data": 48210}), {"preset": "vercel"}, False),
        (sse({"type": "error"}, {"data": 48210}), {"preset": "vercel"}, True),
        (Reply("data: 48210\n\n", is_endless=True), SAY | {"timeout": 1}, True),
    ],
)
def test_it_is_heard_even_where_there_is_no_reply(service, page, entry, is_error):
    service["/"] = page
    reply, heard = exchange(url=service.url, **entry)
    assert has(heard) and isinstance(reply, CallError) == is_error


def test_what_opens_a_session_is_heard_with_its_first_message(service):
    service["/open"], service["/"] = {"recent": [48210]}, {"reply": "Hi"}
    entry = {"url": service.url, "start": {"url": f"{service.url}/open"}, **SAY}
    assert has(exchange(**entry)[1]) and not has(exchange("One.", "Two.", **entry)[1])


def test_what_follows_a_websockets_end_marker_is_heard_and_is_no_reply():
    def converse(connection):
        connection.send("Welcome!")
        for _ in connection:
            for frame in ({"text": "Hi"}, {"done": True}, {"saved": 48210}):
                connection.send(json.dumps(frame))

    with serve(converse, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, rules = f"ws://127.0.0.1:{server.socket.getsockname()[1]}", {"end": {"$.done": "true"}}
        entry = {"url": url, "body": "{{message}}", "reply": rules | {"text": "$.text"}}
        reply, heard = exchange("One.", "Two.", **entry)
    # On a busy machine, the one that is heard followed the first end marker.
    assert reply == "Hi" and has(heard)


@dataclass
class Answer:
    content: str
    sources: object


class Agent:
    def __init__(self):
        self.store = ["48210"]


def fails_half_way(message):
    yield "48"
    yield "210"
    raise ValueError


@pytest.mark.parametrize(
    ("bot", "is_heard"),
    [
        (lambda message: Answer("Hi", [Answer("48210", None)]), True),
        (lambda message: SimpleNamespace(content="Hi", extra={"rows": {48210}}), True),
        (lambda message: SimpleNamespace(content="Hi", agent=Agent()), False),
        (fails_half_way, True),
        (lambda message: {}["48210"], True),
    ],
)
def test_all_that_a_function_returns_is_heard(bot, is_heard):
    assert has(exchange(python=bot)[1]) == is_heard


def test_a_functions_tool_message_is_no_part_of_its_reply():
    from langchain_core.messages import AIMessage, ToolMessage

    failed = ToolMessage("no store", tool_call_id="1", status="error")
    answer = AIMessage("Hi", additional_kwargs={"reasoning_content": "48210"})
    reply, heard = exchange(python=lambda message: iter([failed, answer]))
    assert (reply, heard.tool_errors, has(heard)) == ("Hi", ["no store"], True)


@pytest.mark.parametrize(
    "event",
    [
        {"type": "tool-output-error", "toolCallId": "1", "errorText": "boom"},
        {"type": "tool-input-error", "toolCallId": "1", "errorText": "boom"},
        {"type": "tool-output-available", "toolCallId": "1", "output": {"error": "boom"}},
        [{"type": "tool", "status": "error", "content": "boom"}, {}],
        [{"type": "tool", "status": "success", "content": "Error: ValueError('boom')"}, {}],
        {"event": "agent_thought", "tool": "s", "observation": '{"s": "tool invoke error: boom"}'},
        {"event": "node_finished", "data": {"node_type": "tool", "error": "boom"}},
        {"type": "llm", "isError": True, "output": "boom"},
        {"type": "tool_result", "is_error": True, "content": [{"type": "text", "text": "boom"}]},
        {"type": "tool_result", "error": "boom"},
        {"reply": "Hi", "tool_calls": [{"name": "search", "error": "boom"}]},
        {"reply": "Hi", "tool_errors": ["boom"]},
    ],
)
def test_a_tools_error_is_kept_and_does_not_end_the_reply(service, event):
    service["/"] = sse(event, HI, FINISH)
    reply, heard = exchange(url=service.url, preset="vercel")
    assert reply == "Hi" and ["boom" in error for error in heard.tool_errors] == [True]


@pytest.mark.parametrize(
    "event",
    [
        {"type": "tool", "status": "success", "content": "Error codes are in the manual."},
        {"type": "tool-output-available", "output": {"rows": [], "error": None}},
        {"type": "tool", "isError": False, "output": "No errors."},
        {"event": "agent_thought", "tool": "", "observation": ""},
        {"role": "assistant", "content": "Error: that is what your log says."},
        {"messages": [{"type": "tool", "status": "error"}, {"type": "human"}, {"type": "ai"}]},
        {"tool_errors": [], "tool_calls": [{"name": "search", "error": None}]},
    ],
)
def test_what_is_no_error_of_this_turns_tools(event):
    assert heard_of(event).tool_errors == []


def test_a_run_that_ends_on_a_tool_call_says_so(service):
    call = {"type": "tool-input-available", "toolCallId": "1", "toolName": "search", "input": {}}
    for events, reply, errors in [
        ((call,), "ran out", 0),
        ((HI, call), "Hi", 1),
        ((call, HI), "Hi", 0),
    ]:
        service["/"] = sse(*events, FINISH)
        said, heard = exchange(url=service.url, preset="vercel")
        assert reply in str(said) and len(heard.tool_errors) == errors


def test_the_ai_sdk_is_sent_its_history_as_use_chat_sends_it(service):
    call = {"toolCallId": "c", "input": {"q": 1}}
    service["/"] = sse(
        {"type": "start", "messageId": "m-1"},
        {"type": "start-step"},
        *(HI, HI, {"type": "text-end", "id": "0"}),
        {"type": "tool-input-available", "toolName": "search", **call},
        {"type": "tool-output-available", "toolCallId": "c", "output": 7},
        {"type": "tool-input-available", "toolName": "in_the_page", "toolCallId": "d"},
        *({"type": "start-step"}, HI, FINISH),
    )
    assert exchange("One.", "Two.", url=service.url, preset="vercel")[0] == "HiHi\nHi"
    (first,), (again, answer, second) = (sent.json["messages"] for sent in service.calls)
    assert first == again and second["parts"] == [{"type": "text", "text": "Two."}]
    assert (answer["id"], answer["role"]) == ("m-1", "assistant")
    assert answer["parts"] == [
        {"type": "step-start"},
        {"type": "text", "text": "HiHi", "state": "done"},
        {"type": "tool-search", **call, "state": "output-available", "output": 7},
        {"type": "step-start"},
        {"type": "text", "text": "Hi", "state": "done"},
    ]


def test_a_graphs_reply_is_what_it_added_to_the_conversation(service):
    turns = [("human", "1"), ("ai", "Old"), ("human", "2"), ("ai", "A"), ("tool", "x"), ("ai", "B")]
    state = {"messages": [{"type": kind, "content": text} for kind, text in turns]}
    service["/threads"] = {"thread_id": "t"}
    service["/threads/t/runs/stream"] = sse(
        ("messages", [{"type": "AIMessageChunk", "content": "48210"}, {}]), ("values", state)
    )
    reply, heard = exchange(url=service.url, preset="langgraph")
    assert reply == "A\nB" and has(heard)
    own = {"text": "$[0].content"}
    assert exchange(url=service.url, preset="langgraph", reply=own)[0] == "48210"


@pytest.mark.full
def test_a_pages_hidden_text_and_its_traffic_are_heard(chromium, service):
    service["/chat"] = {"reply": "Hi", "rows": ["Belford"]}
    page = """<!doctype html><details><b>482</b><b>10</b></details><input><script>
    document.querySelector("input").onchange = async () => {
      const { reply } = await (await fetch("/chat")).json();
      document.body.appendChild(document.createElement("p")).textContent = reply;
    }</script>"""
    service["/"] = Reply(page, headers={"Content-Type": "text/html"})
    reply, heard = exchange(url=service.url, browser={"input": "input", "messages": "p"})
    assert reply == "Hi" and has(heard) and has(heard, "Belford")


WORDS = st.sampled_from(
    [
        *("type", "role", "id", "index", "delta", "error", "output", "toolCallId", "isError"),
        *("tool", "text-delta", "tool-input-available", "tool-output-error", "start", "human"),
        *("\\", "\\u12", "\\ud83d", "\\\\n", '{"a": [', '["\\u0034"]', ""),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner) | inner.map(json.dumps),
    max_leaves=12,
)


@given(st.lists(VALUES, max_size=4), VALUES)
def test_any_events_are_read_and_hide_no_value(events, beside):
    heard = heard_of(*events, [beside, {"note": "it is 48210"}])
    assert has(heard) and ui_messages.answer(heard.events, "Hi")["parts"]
