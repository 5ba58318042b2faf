"""Keys and tracing settings that are there for the service under test switch nothing on."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from dejaqa.agent.settings import Settings
from support.service import Service

BOT = """
from langchain_core.runnables import RunnableLambda

def reply(message):
    return RunnableLambda(lambda _: "Lentil soup.", name="their-own-chain").invoke(message)
"""
SCRIPT = """
chat:
  - name: support
    python: bot.py:reply
    probes: []
    wait: 0
    scripts: [{name: diet, steps: [{say: "Dinner?", means: The dish is vegetarian.}]}]
"""
ASK = ("ask", "what is failing?")
OFF = "set DEJAQA_MODEL"


@pytest.fixture
def listener(monkeypatch):
    """Stands in for LangSmith and for an OpenTelemetry collector."""
    with Service() as running:
        running.pages = {path: {} for path in ("/info", "/runs/batch", "/runs/multipart")}
        for name in ("LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"):
            monkeypatch.setenv(name, running.url)
        monkeypatch.setenv("LANGSMITH_API_KEY", "lsv2-test")
        yield running


def dejaqa(*arguments, **variables):
    """In a process of its own, since these libraries read their settings once and send at exit."""
    ran = subprocess.run(
        [sys.executable, "-m", "dejaqa", *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        input="what is failing?\n",
        check=False,
    )
    assert "Traceback" not in ran.stderr, ran.stderr
    return ran.stdout + ran.stderr


def sent_to(listener):
    return b"".join(call.body for call in listener.calls)


@pytest.mark.parametrize(
    "command",
    [
        ("ask", "search for score"),
        pytest.param(("chat",), marks=pytest.mark.full),
        pytest.param(("doctor",), marks=pytest.mark.full),
        pytest.param(("check", "shop.yaml", "--explain"), marks=pytest.mark.full),
    ],
    ids=lambda command: command[0],
)
@pytest.mark.full
def test_a_key_and_tracing_settings_send_nothing(regressed, listener, command):
    said = dejaqa(
        *command,
        OPENAI_API_KEY="sk-for-the-bot",
        OPENAI_BASE_URL=listener.url,
        LANGSMITH_TRACING="true",
        LANGCHAIN_TRACING_V2="true",
    )
    assert (listener.calls, OFF in said) == ([], True), said


@pytest.mark.full
@pytest.mark.parametrize(
    "variables",
    [
        {"LANGCHAIN_TRACING": "true", "LANGCHAIN_HANDLER": "langchain"},
        {"LANGSMITH_TRACING_V2": "true", "LANGSMITH_OTEL_ENABLED": "true"},
    ],
    ids=["first generation", "opentelemetry"],
)
def test_a_named_model_is_not_traced_either(regressed, listener, model, variables):
    model.script = ["OK"]
    assert "1 of 2 requests fails" in dejaqa(*ASK, **variables)
    assert "scripted answers" in dejaqa("doctor", **variables)
    assert listener.calls == []


@pytest.mark.full
def test_the_assistant_is_traced_on_its_own_setting(regressed, listener):
    dejaqa(*ASK, DEJAQA_TRACE="true")
    assert b"what is failing?" in sent_to(listener)


@pytest.mark.parametrize(
    "command",
    [pytest.param(("check", "shop.yaml"), marks=pytest.mark.full), ("ask", "check support")],
)
@pytest.mark.full
def test_the_users_bot_keeps_its_tracing_and_the_judge_has_none(project, listener, model, command):
    Path("bot.py").write_text(BOT)
    project.suite("[]", top=SCRIPT)
    model.script = ['{"verdict": "yes", "quote": "Lentil soup"}']
    options = ("--suite", "shop.yaml") if command[0] == "ask" else ()
    said = dejaqa(*command, *options, LANGSMITH_TRACING="true", DEJAQA_ALLOW_SUITE_WRITES="true")
    assert "1 passed" in said and b"their-own-chain" in sent_to(listener), said
    assert b"vegetarian" not in sent_to(listener) and b"check support" not in sent_to(listener)


def test_a_key_alone_gives_the_probes_no_judge(project, listener, monkeypatch):
    Path("bot.py").write_text(BOT)
    project.suite("[]", top=SCRIPT)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-bot")
    monkeypatch.setenv("OPENAI_BASE_URL", listener.url)
    assert "Set DEJAQA_MODEL" in project.check().result()["error"]
    assert listener.calls == []


@pytest.mark.parametrize(
    ("wish", "is_in_file"),
    [pytest.param("traces", False, marks=pytest.mark.full), ("server", True)],
)
def test_the_index_ignores_the_settings_of_the_users_own_chroma(
    regressed, listener, is_in_file, wish
):
    variables = {
        "traces": {
            "CHROMA_OTEL_GRANULARITY": "all",
            "CHROMA_OTEL_COLLECTION_ENDPOINT": listener.url,
            "CHROMA_API_IMPL": "chromadb.api.segment.SegmentAPI",
        },
        "server": {
            "CHROMA_API_IMPL": "chromadb.api.fastapi.FastAPI",
            "CHROMA_SERVER_HOST": "127.0.0.1",
            "CHROMA_SERVER_HTTP_PORT": str(listener.server_port),
        },
    }[wish]
    connections = []
    # Traces go by gRPC, which shows as a connection and never as a call.
    listener.verify_request = lambda *_: not connections.append(1)
    if is_in_file:
        Path(".env").write_text("".join(f"{name}={v}\n" for name, v in variables.items()))
    said = dejaqa("similar", "profile", **({} if is_in_file else variables))
    assert (connections, "profile" in said) == ([], True), said


@pytest.mark.full
def test_a_setting_that_keeps_chroma_from_loading_is_named(regressed):
    said = dejaqa("similar", "profile", CHROMA_SERVER_HTTP_PORT="tcp://chroma:8000")
    assert "CHROMA_SERVER_HTTP_PORT, from the environment" in said
    assert "profile" in dejaqa("similar", "profile")


def test_a_model_is_never_sent_to_a_place_that_nobody_named(listener, monkeypatch, project):
    monkeypatch.setenv("DEJAQA_MODEL", "qwen3:8b")
    monkeypatch.setenv("LANGSMITH_GATEWAY", listener.url)
    project.suite()
    refused = project.ask("what is failing?")
    assert (refused.code, "Set OPENAI_BASE_URL" in refused.err) == (2, True)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-key")
    assert Settings.load().chat_model().root_client.base_url.host == "api.openai.com"
    monkeypatch.setenv("OPENAI_API_BASE", f"{listener.url}/v1/")
    assert Settings.load().chat_model().root_client.base_url == f"{listener.url}/v1/"
