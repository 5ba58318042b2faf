"""Who the probes are: invented users, accounts, seeds, hooks and secrets."""

import asyncio
import json
import re
import sys
import threading
from pathlib import Path

import pytest

from dejaqa.context.options import Options
from dejaqa.errors import CallError, CancelledError
from dejaqa.workspace import Workspace
from support.chat import BODY, Rememberer, kinds, quickly, turns_of, write_suite
from support.service import Reply


@pytest.fixture
def bot(service):
    remembering = Rememberer()
    service["/chat"] = lambda call: {"reply": remembering(**call.json)}
    return remembering


def told(result):
    return [turn.message for turn in turns_of(result) if "?" not in turn.message]


@pytest.mark.full
def test_the_documented_example_needs_no_baseline(project, service, bot):
    Path("shop.yaml").write_text(
        f"name: shop\nchat:\n  - name: support\n    url: {service.url}/chat\n    {BODY}\n"
        "    reply: $.reply\n    probes: [recall, isolation, race]\n"
    )
    ran = project.check()
    assert ran.code == 0 and [*ran.verdicts] == [
        "support/recall",
        "support/isolation",
        "support/race",
    ]


def test_the_printed_seed_repeats_the_facts():
    first = quickly(Rememberer())
    seed = int(re.search(r"--seed (\d+)", first.notes[-1])[1])
    assert told(quickly(Rememberer(), seed=seed)) == told(first) != told(quickly(Rememberer()))


@pytest.mark.parametrize("users", ["invented", "ignored", "single"])
def test_a_rerun_is_not_fooled_by_what_the_last_one_left(users):
    bot = Rememberer()
    reach = {
        "invented": bot,
        "ignored": lambda message, user: bot(message, "", ""),
        "single": lambda message: bot(message, "", ""),
    }[users]
    assert [kinds(quickly(reach, seed=7)) for _ in range(2)] == ["pass", "pass"]
    bot.keep = lambda *_: None
    assert kinds(quickly(reach, seed=7)) == {"forgot"}


def test_a_leak_that_needs_two_writers_at_once_is_found():
    bot, current = Rememberer(), {}

    async def careless(message, user):
        current["user"] = user
        await asyncio.sleep(0.02)
        return bot(message, user if "?" in message else current["user"], "")

    assert kinds(quickly(careless, "recall")) == "pass"
    assert kinds(quickly(careless, "isolation")) == {"leaked"}


def test_one_identity_cannot_show_isolation(project, service, bot):
    service["/chat"] = lambda call: {"reply": bot(call.json["message"], "", "")}
    write_suite(f'url: {service.url}/chat\njson: {{message: "{{{{message}}}}"}}\nreply: $.reply')
    ran = project.check()
    assert "Could not check: it needs 2 users" in ran.result("support/isolation")["error"]
    assert ran.code == 3 and list(ran.verdicts.values()).count("pass") == 6


def test_two_entries_that_reach_one_account_take_turns(project, service, bot):
    service["/chat"] = lambda call: Reply(bot(call.body.decode(), "", ""), delay=0.02)
    entry = {"url": f"{service.url}/chat", "body": "{{message}}", "probes": ["update"], "wait": 0}
    entry |= {"repeat": 2, "settle": 0.1}
    Path("shop.yaml").write_text(json.dumps({"chat": [entry | {"name": name} for name in "ab"]}))
    assert project.check().verdicts == {"a/update": "pass", "b/update": "pass"}


def test_accounts_log_in_and_their_secrets_are_stored_nowhere(project, service, bot, monkeypatch):
    monkeypatch.setenv("ANN_PASSWORD", "ann-pass-9911")
    passwords, shares = {"ann": "ann-pass-9911", "bob": "bob-pass-2277"}, False

    def log_in(call):
        is_right = passwords[call.json["name"]] == call.json["password"]
        return {"jwt": f"issued-to-{call.json['name']}"} if is_right else Reply("", 401)

    def answer(call):
        token = call.headers["authorization"]
        return {
            "reply": f"{bot(call.json['text'], '' if shares else token, '')} {token} {passwords}"
        }

    service["/login"], service["/chat"] = log_in, answer
    entry = """
        path: /chat
        json: {text: "{{message}}"}
        reply: $.reply
        auth: {bearer: "{{token}}"}
        start:
          {method: POST, path: /login, json: {name: "{{user}}", password: "{{password}}"}, capture: {token: $.jwt}}
        accounts:
          - {user: ann, variables: {password: "{{env.ANN_PASSWORD}}"}}
          - {user: bob, variables: {password: bob-pass-2277}}
    """  # noqa: E501
    write_suite(entry, f"base_url: {service.url}")
    assert project.check().code == project.check("--seed", 1).code == 0
    shares = True
    ran = project.check("--only", "support/isolation")
    assert ran.failing() == [("leaked", None)]
    assert not re.search(rb"issued-to|-pass-", project.stored_bytes() + ran.out.encode())


def test_a_token_that_the_suite_captures_reaches_the_bot(project, service, bot):
    service["/login"] = lambda call: {"token": f"token-for-{call.json['user']}"}
    top = f"""
        base_url: {service.url}
        variables: {{user: admin}}
        auth: {{bearer: "{{{{token}}}}"}}
        setup:
          - name: login
            method: POST
            path: /login
            json: {{user: "{{{{user}}}}"}}
            capture: {{token: $.token}}
    """
    write_suite(f"path: /chat\n{BODY}\nreply: $.reply\nprobes: recall", top)
    assert project.check().code == 0
    assert {c.headers["authorization"] for c in service.calls[1:]} == {"Bearer token-for-admin"}


def test_every_user_is_cleaned_up_and_a_failure_to_is_a_warning(project, service, bot):
    service["/users"] = lambda call: bot.told.pop(call.path.partition("=")[2], None) and ""
    hook = 'hooks: {cleanup: {method: DELETE, path: "/users?id={{user}}"}}'
    write_suite(f"path: /chat\n{BODY}\nreply: $.reply\n{hook}", f"base_url: {service.url}")
    assert project.check().code == 0 and bot.told == {}
    service["/users"] = Reply("", 500)
    ran = project.run("check", "shop.yaml", "--only", "support/recall")
    assert ran.code == 0 and "test data may be left" in ran.out


def test_a_cancelled_run_still_cleans_up(service):
    stop = threading.Event()
    service["/chat"] = lambda call: stop.set() or Reply({"reply": "Hi"}, delay=2)
    service["/users"] = ""
    hook = 'hooks: {cleanup: {method: DELETE, path: "/users?id={{user}}"}}'
    write_suite(f"path: /chat\n{BODY}\nprobes: recall\n{hook}", f"base_url: {service.url}")
    with Workspace("chroma_db", Options(stop=stop)) as workspace, pytest.raises(CancelledError):
        workspace.check("shop.yaml")
    assert service.calls[-1].path == f"/users?id={service.calls[0].json['user']}"


def test_a_python_bot_beside_the_suite_and_a_command_that_restarts_it(project):
    Path("bot.py").write_text(
        "from pathlib import Path\n"
        "def reply(message, user):\n"
        "    with Path('memory.txt').open('a+') as file:\n"
        "        file.write(message + ' ')\n"
        "    return Path('memory.txt').read_text()\n"
    )
    for code, outcome in (
        ("pass", "pass"),
        ("open('memory.txt', 'w')", "regressed"),
        ("exit(4)", "error"),
    ):
        command = f'[{sys.executable}, -c, "{code}"]'
        write_suite(
            f"python: bot.py:reply\nprobes: restart\nhooks: {{restart: {{command: {command}}}}}"
        )
        assert project.check().verdicts == {"support/restart": outcome}


@pytest.mark.parametrize("scheme", ["http", "ws"])
def test_the_guard_sees_the_address_first(service, scheme):
    def guard(url):
        raise CallError("that host is not allowed.")

    write_suite(f"url: {service.url.replace('http', scheme)}/chat\n{BODY}\nprobes: recall")
    with Workspace("chroma_db", Options(guard=guard)) as workspace:
        (result,) = workspace.check("shop.yaml").results
    assert "not allowed" in result.error and service.calls == []
