"""`dejaqa mcp` with the SDK's own client: as a process where that matters, and else in this one."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from dejaqa.agent.settings import Settings
from dejaqa.mcp import server
from dejaqa.mcp.calls import Session
from dejaqa.workspace import Workspace
from dejaqa_tools.context import ToolContext
from dejaqa_tools.toolbox import TOOLS, Tool
from support.service import Service
from support.tool_names import ACCEPT, BUG_REPORT, CALL, CHECK, STATUS

COMMAND = [sys.executable, "-m", "dejaqa", "mcp", "--suite", "shop.yaml"]
NOISY_BOT = """
import os, subprocess

def reply(message):
    print("by print", end="")
    os.write(1, b"by descriptor\\n")
    subprocess.run("echo by child; cat", shell=True)
    return "Lentil soup."
"""
CHAT = """
chat:
  - name: support
    python: bot.py:reply
    probes: []
    wait: 0
    scripts: [{name: diet, steps: [{say: "Dinner?", expect: soup}]}]
"""
WITH_CLEANUP = "cleanup: [{name: tidy, method: DELETE, path: /tidy}]"


def text_of(result):
    return "\n".join(block.text for block in result.content)


def with_client(served, play):
    async def connected():
        async with Client(served) as client:
            return await play(client)

    return asyncio.run(connected())


@pytest.fixture
def serving():
    with ExitStack() as stack:

        def start(allows_changes=False):
            session = Session(Workspace, Path("shop.yaml"), Settings(), allows_changes)
            return server.make_server(session, stack.enter_context(ThreadPoolExecutor(1)))

        yield start


def call(served, tool, **arguments):
    return with_client(served, lambda client: client.call_tool(tool, arguments))


@pytest.mark.full
def test_a_coding_agents_loop(project, service, tmp_path_factory):
    project.start({"id": 1, "score": 71})
    service["/item"] = {"id": 1}

    async def play(client):
        assert "cannot change a baseline" in client.instructions
        broken = await client.call_tool(CHECK)
        assert not broken.is_error and "$.score" in text_of(broken)
        assert "$.score" in text_of(await client.call_tool(STATUS))
        refused = await client.call_tool(ACCEPT, {"requests": ["item"]})
        assert refused.is_error and "--allow-changes" in text_of(refused)
        service["/item"] = {"id": 1, "score": 71}
        assert "1 passed" in text_of(await client.call_tool(CHECK))

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    arguments = [*COMMAND[1:], "--directory", str(Path.cwd())]
    with_client(
        StdioServerParameters(command=COMMAND[0], args=arguments, env=os.environ, cwd=elsewhere),
        play,
    )
    assert (project.run("status", "shop.yaml").code, list(elsewhere.iterdir())) == (0, [])


@pytest.mark.full
def test_stdout_holds_only_protocol_and_sigterm_ends_it(project):
    """As a client of an earlier version of the protocol, which opens with `initialize`."""
    Path("bot.py").write_text(NOISY_BOT)
    project.suite("[]", top=CHAT)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, text=True, **pipes) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline()) if "id" in message else None

        try:
            send(id=1, method="initialize", params=hello)
            send(method="notifications/initialized")
            answer = send(id=2, method="tools/call", params={"name": CHECK})
            assert "1 passed" in answer["result"]["content"][0]["text"]
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()
        assert process.stdout.read() == ""
        log = process.stderr.read()
    assert all(f"by {way}" in log for way in ("print", "descriptor", "child")), log
    assert "Traceback" not in log, log


@pytest.mark.parametrize("allows_changes", [False, True])
def test_the_table_is_served_and_says_which_tools_only_read(project, serving, allows_changes):
    project.suite()
    listed = with_client(serving(allows_changes), lambda client: client.list_tools()).tools
    tools = {tool.name: tool for tool in listed}
    assert set(tools) == {name for name, t in TOOLS.items() if allows_changes or not t.apply}
    assert all(tool.description and tool.input_schema["type"] == "object" for tool in listed)
    assert (ACCEPT in tools) == allows_changes
    assert not Path("chroma_db").exists()
    assert [tools[name].annotations.read_only_hint for name in (STATUS, CHECK, CALL)] == [
        True,
        False,
        False,
    ]


def test_a_write_needs_the_flag_but_a_check_does_not(project, service, serving):
    service.pages = {"/item": {"id": 1}, "/tidy": {}, "/orders": {}}
    project.suite(top=WITH_CLEANUP)
    project.record()
    service.calls.clear()
    refused = call(serving(), CALL, address="/orders", method="POST")
    assert (refused.is_error, service.calls) == (True, [])
    assert "POST" in text_of(refused) and "--allow-changes" in text_of(refused)
    assert "1 passed" in text_of(call(serving(), CHECK))
    assert service.calls[-1].path == "/tidy"
    assert "was approved" in text_of(call(serving(True), CALL, address="/orders", method="POST"))
    assert [c.method for c in service.calls if c.path == "/orders"] == ["POST"]


def test_with_the_flag_a_change_is_accepted_and_noted(regressed, serving):
    done = call(serving(True), ACCEPT, requests=["profile"], reason="retired")
    assert not done.is_error and "$.score" in done.content[-1].text
    assert regressed.check().code == 0
    assert "over MCP" in regressed.run("history", "--approvals").out


def test_the_host_guard_and_redaction_hold_with_the_flag(project, service, serving, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "tok-4f9a8b7c6d5e")
    project.suite(top="headers: {Authorization: 'Bearer {{env.SHOP_TOKEN}}'}")
    service["/echo"] = lambda got: {"you": got.headers["authorization"]}
    served = serving(True)
    with Service() as other:
        assert call(served, CALL, address=f"{other.url}/x", method="POST").is_error
        assert other.calls == []
    body = '{"password": "hunter2-pw", "note": "tok-4f9a8b7c6d5e"}'
    said = text_of(call(served, CALL, address="/echo", method="POST", json_body=body))
    assert b"hunter2-pw" in service.calls[-1].body
    for secret in (b"4f9a8b7c6d5e", b"hunter2"):
        assert secret not in said.encode() + project.stored_bytes()


def test_a_bug_report_comes_with_its_script(regressed, serving):
    _, script = call(serving(), BUG_REPORT, request="profile").content
    assert "/users/1" in script.text and "import " in script.text


def test_mistakes_are_errors_and_the_server_goes_on(regressed, serving, monkeypatch):
    def leave(ctx: ToolContext):
        sys.exit("a secret")

    monkeypatch.setitem(TOOLS, "leave", Tool(leave))

    async def play(client):
        async def error(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            return text_of(result)

        with pytest.raises(MCPError, match="Unknown tool"):
            await client.call_tool("shell")
        assert "requests" in await error(CHECK, requests=7)
        assert "environment" in await error(CHECK, env="staging")
        assert "profile" in await error(CHECK, requests=["profil"])
        assert "secret" not in await error("leave")
        suite = Path("shop.yaml").read_text()
        Path("shop.yaml").write_text(suite + "heders: {}\n")
        assert "heders" in await error(CHECK)
        Path("shop.yaml").write_text(suite)
        assert not (await client.call_tool(STATUS)).is_error

    with_client(serving(), play)


def test_a_long_check_reports_progress_and_can_be_cancelled(project, service, serving, monkeypatch):
    monkeypatch.setattr(server, "_PROGRESS_SECONDS", 0.01)
    service.pages = {"/item": {"id": 1}, "/tidy": {}}
    project.suite(top=WITH_CLEANUP)
    project.record()
    arrived, released = threading.Event(), threading.Event()
    service["/item"] = lambda _: arrived.set() or released.wait(60)
    service.calls.clear()

    async def play(client):
        async def on_progress(*_):
            if arrived.is_set():
                check.cancel()

        check = asyncio.create_task(client.call_tool(CHECK, progress_callback=on_progress))
        await asyncio.wait([check])
        assert check.cancelled() and not (await client.call_tool(STATUS)).is_error

    with_client(serving(), play)
    released.set()
    assert [c.path for c in service.calls] == ["/item", "/tidy"]


def test_what_keeps_it_from_starting_is_named(project, monkeypatch):
    ran = project.run("mcp", "--suite", "shop.yaml")
    assert (ran.code, ran.out) == (2, "") and "--directory" in ran.err
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, server.__name__)
    ran = project.run("mcp")
    assert (ran.code, ran.out) == (2, "") and ".[mcp]" in ran.err
