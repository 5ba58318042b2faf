"""Gradio's and Chainlit's protocols, where a real server cannot be made to misbehave."""

import json
import threading
from contextlib import contextmanager

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from websockets.sync.server import serve

from dejaqa.errors import CallError
from dejaqa.memory.bots.chainlit import _event, _reply, _steps
from dejaqa.memory.bots.gradio_config import layout_of
from support.exchange import exchange
from support.streams import sse

SUBMIT = {"id": 0, "targets": [[1, "submit"]], "inputs": [1], "outputs": [2], "queue": True}
LISTENER = SUBMIT | {"backend_fn": True, "trigger_after": None}
CONFIG = {
    "version": "6.1.0",
    "api_prefix": "/api",
    "components": [
        {"id": 1, "type": "textbox", "props": {}},
        {"id": 2, "type": "chatbot", "props": {"value": []}},
    ],
    "dependencies": [LISTENER],
}
SAID = [{"role": "assistant", "content": [{"type": "text", "text": "Hi"}]}]
WORDS = st.sampled_from(
    [
        *("id", "type", "output", "token", "isError", "assistant_message", "name", "on_message"),
        *("role", "content", "metadata", "value", "__type__", "update", "append", "delete", ""),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 1) | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=8,
)


def output(kind, data):
    return {"msg": f"process_{kind}", "success": True, "output": {"data": [data]}}


def gradio(service, *events, config=CONFIG):
    service["/config"], service["/api/queue/join"] = config, {"event_id": "1"}
    service["/api/queue/data"] = sse(*events)
    return exchange(url=service.url + "/?user={{user}}", preset="gradio")[0]


def test_gradios_edits_are_applied_and_the_pages_query_goes_with_each_call(service):
    edits = [
        ["append", [0, "content", 0, "text"], "!"],
        ["add", [1], SAID[0]],
        ["delete", [1], None],
    ]
    steps = output("generating", SAID), output("generating", edits)
    assert gradio(service, *steps, output("completed", {"__type__": "update"})) == "Hi!"
    assert all("user=ann" in call.path for call in service.calls)


def test_a_gradio_app_that_gives_no_whole_reply_is_an_error(service):
    assert "end marker" in str(gradio(service, output("generating", SAID)))
    assert "no reply" in str(gradio(service, output("completed", [])))
    endless = CONFIG | {"dependencies": [LISTENER | {"trigger_after": 0}]}
    assert "never end" in str(gradio(service, output("completed", SAID), config=endless))


@pytest.mark.parametrize(
    "change",
    [
        {"version": "5.49.1"},
        {"components": CONFIG["components"] * 2},
        {"dependencies": [LISTENER | {"js": "(text) => text.trim()"}]},
        {"dependencies": [LISTENER, LISTENER | {"targets": [[None, "unload"]]}]},
        {"dependencies": [LISTENER | {"render_id": 0}]},
        {"dependencies": None},
    ],
)
def test_a_gradio_page_that_does_more_is_left_to_a_browser(change):
    assert layout_of(json.dumps(CONFIG)) and not layout_of(json.dumps(CONFIG | change))


@pytest.mark.full
@given(VALUES, VALUES)
def test_whatever_gradio_sends_gives_a_reply_or_an_error(service, edits, last):
    steps = output("generating", SAID), output("generating", edits), output("completed", last)
    assert isinstance(gradio(service, *steps), str | CallError)


@contextmanager
def chainlit(*turn):
    def converse(connection):
        connection.send('0{"sid": "1"}')
        for frame in connection:
            if frame.startswith("40"):
                connection.send("2")
            elif frame == "3":
                connection.send('40{"sid": "2"}')
            elif "client_message" not in frame:
                connection.send(f"43{frame[2]}[]")
            else:
                for event in (["task_start", {}], *turn):
                    connection.send(f"42{json.dumps(event)}")
                return

    with serve(converse, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.socket.getsockname()[1]}"


def message(key, text):
    return ["new_message", {"id": key, "type": "assistant_message", "output": text}]


END = ["task_end", {}]
TOKEN = ["stream_token", {"id": "b", "token": "i"}]


@pytest.mark.parametrize(
    ("turn", "said"),
    [
        (
            [message("a", "Wait"), ["delete_message", {"id": "a"}], message("b", "H"), TOKEN, END],
            "Hi",
        ),
        ([message("a", "Hi")], "Chainlit closed the connection"),
        ([["ask", {"msg": {"output": "Who are you?"}}]], "the app waits for an answer"),
        ([END], "the app ended its turn with no message"),
    ],
)
def test_a_chainlit_turn_is_what_the_page_shows_at_its_end(turn, said):
    with chainlit(*turn) as url:
        assert str(exchange(url=url, preset="chainlit")[0]).startswith(said)


@given(
    st.lists(st.tuples(st.sampled_from(["new_message", "stream_token", "delete_message"]), VALUES))
)
@example([("new_message", {"id": [], "output": 1}), ("stream_token", {"id": [], "token": {}})])
def test_no_chainlit_event_spoils_a_later_message(events):
    sent = [_event("42", json.dumps(event)) for event in [*events, message("last", "Hi")]]
    try:
        assert _reply(_steps(sent)).endswith("Hi")
    except CallError:
        assert "isError" in str(events)
