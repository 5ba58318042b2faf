"""The formats of real back ends, and the ways in which they fail."""

import json
import socket
import threading
import time
import uuid

import pytest
from websockets.sync.server import serve

from dejaqa.demo.chat_service import ChatService
from support.chat import BODY, Rememberer, kinds, quickly, write_suite
from support.service import Reply
from support.streams import sse


def ndjson(*events):
    lines = "".join(json.dumps(event) + "\n" for event in events)
    return Reply(lines, headers={"Content-Type": "application/x-ndjson"})


def openai(body, say):
    text = say(body["messages"][-1]["content"], body["user"])
    deltas = [{"role": "assistant", "content": None}, *({"content": letter} for letter in text)]
    return [*({"choices": [{"delta": delta}]} for delta in deltas), {"choices": []}, "[DONE]"]


def vercel(body, say):
    text = say(body["messages"][-1]["parts"][0]["text"], "")
    deltas = ({"type": "text-delta", "id": "1", "delta": letter} for letter in text)
    return [{"type": "reasoning-delta", "delta": "HIDDEN"}, *deltas, {"type": "finish"}]


def langgraph(body, say):
    text = say(body["input"]["messages"][0]["content"], body["config"]["configurable"]["user_id"])
    blocks = [{"type": "thinking", "text": "HIDDEN"}, {"type": "text", "text": text[3:]}]
    chunks = [("tool", "HIDDEN"), ("AIMessageChunk", text[:3]), ("AIMessageChunk", blocks)]
    return [
        ("metadata", {"run_id": "1"}),
        *(("messages", [{"type": kind, "content": content}, {}]) for kind, content in chunks),
    ]


def dify(body, say):
    text, issued = say(body["query"], body["user"]), body["conversation_id"] or f"c-{uuid.uuid4()}"
    assert issued.startswith("c-")
    events = [("message", "HIDDEN"), ("message_replace", text[:3]), ("agent_message", text[3:])]
    return [
        *({"event": name, "answer": part, "conversation_id": issued} for name, part in events),
        {"event": "message_end", "conversation_id": issued},
    ]


def ollama(body, say):
    text = say(body["messages"][-1]["content"], "")
    return [*({"message": {"content": c}, "done": False} for c in text), {"done": True}]


BACK_ENDS = {
    "openai": (openai, sse, {"error": {"message": "overloaded"}}),
    "vercel": (vercel, sse, {"type": "error", "errorText": "overloaded"}),
    "langgraph": (langgraph, sse, ("error", {"message": "overloaded"})),
    "dify": (dify, sse, {"event": "error", "message": "overloaded"}),
    "ollama": (ollama, ndjson, {"error": "overloaded"}),
}


def probed(service, preset, change=lambda events: events):
    events_for, framed, _ = BACK_ENDS[preset]
    bot = Rememberer()

    def answer(call):
        return framed(*change(events_for(call.json, lambda text, user: bot(text, user, ""))))

    service["/"] = service["/threads/t-1/runs/stream"] = answer
    service["/threads"] = {"thread_id": "t-1"}
    return quickly(f"{service.url}/", preset=preset, language="zh")


@pytest.mark.parametrize("preset", BACK_ENDS)
def test_a_preset_reads_the_answer_and_nothing_else(service, preset):
    result = probed(service, preset)
    assert kinds(result) == "pass" and "HIDDEN" not in str(result.exhibits)


@pytest.mark.parametrize("preset", BACK_ENDS)
def test_an_error_inside_a_stream_is_an_error(service, preset):
    error = BACK_ENDS[preset][2]
    result = probed(service, preset, lambda events: [*events[:2], error, events[-1]])
    assert kinds(result) == "error" and "overloaded" in result.error


@pytest.mark.parametrize("preset", ["openai", "vercel", "dify", "ollama"])
def test_a_stream_without_its_end_is_an_error(service, preset):
    assert "before its end marker" in probed(service, preset, lambda events: events[:-1]).error


def test_an_id_that_the_server_issues_is_sent_back_in_its_session_alone(service):
    probed(service, "dify")
    sent = [call.json["conversation_id"] for call in service.calls]
    assert sent[0] == "" and len(set(sent[1:4])) == 1 and sent[1] and sent[4:] == [""] * 4


def test_a_stream_may_stay_open_after_its_end(service):
    bot = Rememberer()
    with socket.create_server(("127.0.0.1", 0)) as server:
        held = []

        def answer():
            for _ in range(2):
                held.append(connection := server.accept()[0])
                sent = b""
                while not sent.endswith(b"}"):
                    sent += connection.recv(9999)
                text = bot(json.loads(sent.partition(b"\r\n\r\n")[2])["text"], "", "")
                head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
                connection.sendall(f"{head}data: {text}\n\ndata: END\n\n".encode())

        threading.Thread(target=answer, daemon=True).start()
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        settings = {"json": {"text": "{{message}}"}, "reply": {"end": "END"}, "timeout": 5}
        assert kinds(quickly(url, facts=["name"], **settings)) == "pass"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Reply("boom", 500), "500"),
        (Reply({"reply": "Hi"}, delay=1), "timed out"),
        ({"answer": "Hi"}, "no text at $.reply"),
        ({"reply": None, "error": "no quota"}, "no quota"),
        ('{"reply": "Your bud', "cut short"),
        (Reply("<html>Log in</html>", headers={"Content-Type": "text/html"}), "add `browser`"),
        ({"reply": "x" * 20_000}, "over 0.01 MB"),
    ],
)
def test_a_reply_that_cannot_be_judged_is_never_forgot(project, service, page, cause):
    service["/chat"] = page
    entry = f"url: {service.url}/chat\n{BODY}\nreply: $.reply\nprobes: recall\ntimeout: 0.4"
    write_suite(entry, "max_body_mb: 0.01")
    ran = project.check()
    assert (ran.code, ran.result()["findings"]) == (3, []) and cause in ran.result()["error"]


@pytest.mark.parametrize("scheme", ["http", "ws"])
def test_a_dead_bot_is_an_error_in_every_probe(project, scheme):
    with ChatService() as bot:
        write_suite(f"url: {bot.url.replace('http', scheme)}/chat\n{BODY}\nreply: $.reply")
    ran = project.check()
    assert ran.code == 3 and set(ran.verdicts.values()) == {"error"}
    assert "Is the service running?" in ran.result("support/race")["error"]


@pytest.mark.full
def test_a_websocket_that_greets_and_is_its_own_session():
    bot = Rememberer()

    def converse(connection):
        assert connection.request.headers["Authorization"] == "Bearer s3cret-token"
        time.sleep(0.1)
        connection.send("Welcome!")
        for message in connection:
            connection.send(bot(message, "", ""))

    with serve(converse, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        settings = {"body": "{{message}}", "auth": {"bearer": "s3cret-token"}, "facts": ["city"]}
        assert kinds(quickly(url, **settings)) == kinds(quickly(url, "race", **settings)) == "pass"


def test_a_server_that_saves_the_history_it_is_sent_loses_a_race_and_is_not_forgetful(service):
    chats = {}

    def answer(call):
        chats[call.json["id"]] = call.json["messages"]
        return sse({"type": "text-delta", "delta": "Noted."}, {"type": "finish"})

    service["/"], service["/saved"] = answer, lambda call: chats[call.path.partition("?id=")[2]]
    hooks = {"history": {"url": service.url + "/saved?id={{session}}"}}
    race = {"race": {"messages": 6}}
    assert kinds(quickly(service.url, race, preset="vercel", hooks=hooks)) == {"lost_update"}
