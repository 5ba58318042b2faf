import io
import json
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from assistant_eval.scoring import QUESTIONS, load_cases, mark_all
from dejaqa.agent.assistant import Assistant
from dejaqa.agent.settings import Settings
from dejaqa.queries.periods import parse_period
from dejaqa.workspace import Workspace
from support.bodies import NOW
from support.model import call
from support.service import Reply


@pytest.mark.parametrize(
    "file",
    [
        pytest.param(file, id=file.stem, marks=() if file == QUESTIONS else pytest.mark.full)
        for file in sorted(QUESTIONS.parent.glob("*.yaml"))
    ],
)
@pytest.mark.full
def test_the_planner_passes_the_evaluation(file):
    marks = list(mark_all(load_cases(file), Settings.load()))
    assert [mark.case.ask for mark in marks if not mark.is_right] == []


def test_ask_needs_no_suite_flag_and_says_that_it_is_no_llm(regressed, service):
    ran = regressed.run("ask", "what changed in profile?", "--format", "json")
    assert (ran.code, ran.json["model"], service.calls) == (0, "built-in", [])
    assert ran.json["findings"][0]["path"] == "$.score"
    ran = regressed.run("ask", "check the suite")
    assert ran.code == 1 and "not an LLM" in ran.err


def test_a_request_that_was_only_recorded_is_checked_first(project):
    project.start({"score": 1})
    assert "cannot say that it is safe" in project.ask("is it safe to release?").json["answer"]
    project.service["/item"] = {}
    ran = project.ask("what changed in item?")
    assert (ran.code, ran.json["tools"]) == (1, ["status", "check"])


def test_an_unreachable_service_is_not_safe_to_release(regressed):
    regressed.check("--base-url", "http://127.0.0.1:1")
    assert regressed.ask("can we ship?").json["answer"].startswith("I cannot say that it is safe")


def test_a_batch_is_one_conversation_with_one_json_line_per_question(regressed):
    Path("q.txt").write_text(
        "# daily\r\ncheck orders\r\n\r\nwhat about profile?\r\n", encoding="utf-16"
    )
    ran = regressed.run("ask", "--batch", "q.txt", "--format", "json")
    assert (ran.code, [len(json.loads(line)["findings"]) for line in ran.out.splitlines()]) == (
        1,
        [0, 2],
    )


def test_messages_that_arrive_at_once_are_all_kept_in_order(regressed, model):
    release = threading.Event()
    model.script = [lambda _: release.wait(30) and "Hello!"]
    with (
        Workspace() as workspace,
        Assistant(workspace, remember=True) as assistant,
        ThreadPoolExecutor(6) as pool,
    ):
        futures = []
        for n, letter in enumerate("abcdef", 1):
            futures.append(pool.submit(assistant.ask, f"hello {letter}", "room"))
            while len(assistant.conversations._waiting.get("room", ())) < n:
                time.sleep(0.005)
        release.set()
        assert [future.result().prose for future in futures] == ["Hello!"] * 6
    said = [m["content"] for m in model.prompts[-1]["messages"] if m["role"] == "user"]
    assert said == [f"hello {letter}" for letter in "abcdef"]


@pytest.fixture
def chat(regressed, monkeypatch):
    def talk(*lines, options=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n"))
        ran = regressed.run("chat", "--suite", "shop.yaml", *options)
        assert ran.code == 0 and "fault in dejaqa" not in ran.err, ran.err
        return ran

    return talk


def test_piped_chat_with_slash_commands_and_an_approval(chat, regressed):
    ran = chat(
        "/status", "/stats", "accept it, retired", "yes", "/check", "/help", "/quit", "/check"
    )
    assert "not an LLM" in ran.err and 'Did you mean "/status"?' in ran.err
    assert "Accepted profile" in ran.out and ran.out.count("Checked shop: 2 passed") == 1


def test_a_question_in_place_of_a_yes_declines_and_is_answered(chat):
    out = chat("accept profile", "what is failing?").out
    assert "Nothing was changed" in out and "1 of 2 requests fails" in out


def test_resume_remembers_and_new_forgets(chat):
    chat("when did score disappear?")
    again = "when did that field disappear?"
    assert "$.score in profile" in chat(again, options=["--resume"]).out
    forgotten = chat("/new", again, options=["--resume"]).out.partition("/new")[2]
    assert "Which field" in forgotten and "score" not in forgotten


def test_a_proposal_survives_a_restart(regressed, chat):
    with Workspace() as workspace, Assistant(workspace, remember=True) as assistant:
        assistant.ask("accept profile", "mine")
    assert "Accepted profile" in chat("y", options=["--conversation", "mine"]).out


@pytest.mark.parametrize("stuck_in", ["the model", "the service"])
@pytest.mark.full
def test_ctrl_c_cancels_the_turn_alone(regressed, model, service, stuck_in):
    arrived = threading.Event()

    def hang(_):
        arrived.set()
        return Reply({}, delay=50)

    service["/orders"] = hang
    first = hang if stuck_in == "the model" else [call("check")]
    model.script = [first, [call("status")], "profile is failing."]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "dejaqa", "chat"], text=True, **pipes) as repl:
        print("check the suite", file=repl.stdin, flush=True)
        assert arrived.wait(60)
        repl.send_signal(signal.SIGINT)
        out, _ = repl.communicate("what is failing?\n", 40)
    assert repl.returncode == 0 and "Cancelled." in out and "profile is failing." in out


@pytest.mark.parametrize(
    ("spoken", "day"),
    [
        ("today", 4),
        ("yesterday", 3),
        ("friday", 2),
        ("last Sunday", 27),
        ("two days ago", 2),
        ("1 May", 1),
        ("2031-05-03", 3),
        ("last week", 21),
    ],
)
def test_periods(spoken, day):
    sunday_noon = NOW.replace(hour=12, tzinfo=None).astimezone()
    assert parse_period(spoken, sunday_noon).start.day == day


def test_a_pass_on_another_commit_or_branch_is_not_safe_to_release(project, monkeypatch):
    def verdict(*options):
        return project.ask("is it safe to release?", *options).json["answer"].split()[0]

    monkeypatch.setenv("DEJAQA_COMMIT", "aaa1111")
    project.start({})
    project.check()
    assert [verdict(), verdict("--branch", "topic")] == ["Safe", "I"]
    monkeypatch.setenv("DEJAQA_COMMIT", "bbb2222")
    assert verdict() == "I"
