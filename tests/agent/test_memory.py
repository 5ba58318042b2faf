"""Questions about probes and recall checks, put to the built-in planner and to a model."""

import re
from importlib.resources import files
from pathlib import Path

import pytest

from dejaqa.demo.chat_service import ChatService
from dejaqa.workspace import Workspace
from dejaqa_tools.context import ToolContext
from dejaqa_tools.toolbox import TOOLS
from support.model import call

CHAT = """
chat:
  - name: support
    url: {url}/chat
    json: {{user: "{{{{user}}}}", session: "{{{{session}}}}", message: "{{{{message}}}}"}}
    reply: $.reply
    probes: [recall, isolation]
    wait: 0
    settle: 0
    repeat: 1
"""
RECALL = (
    files("dejaqa.demo").joinpath("recall.yaml").read_text(encoding="utf-8").partition("recall:")[2]
)


@pytest.fixture
def bot():
    with ChatService(delay=0) as running:
        yield running


@pytest.fixture
def leaking(project, service, bot):
    """Run 2 passes. In run 3 the bot leaks, and the index has lost the cilantro memory."""
    service["/item"] = {"a": 1}
    top = (
        CHAT.format(url=bot.url)
        + "recall:"
        + RECALL.replace("retriever: chroma", "retriever: faiss")
    )
    project.suite(top=top)
    project.record()
    assert project.check().code == 0
    bot.switch("shared_users")
    project.suite(top=top.replace("dimensions: 1024", "dimensions: 24"))
    assert project.check("--only", "support/isolation", "--only", "preferences").code == 1
    return project


QUESTIONS = {
    "when did it start leaking?": ("status", "support/isolation fails", "run 3"),
    "when did the support bot start mixing up users?": ("status", "leaked", "run 3"),
    "why is support/isolation failing?": ("status", "leaked"),
    "did the bot ever forget anything?": (
        "status",
        "support/recall passes",
        "has not failed",
    ),
    "why is the cilantro memory not recalled any more?": (
        "search",
        "rank 1 -> 5",
        "embedding drift",
    ),
    "what happened to memory m6?": ("search", "cilantro"),
    "is the birthday memory still recalled?": ("search", "birthday"),
    "why is the unicorn memory not recalled?": ("search", 'matches "unicorn"'),
    "how is recall doing?": ("status", "preferences fails"),
    "what is failing?": ("status", "support/isolation", "preferences"),
    "is it safe to release?": ("status", "Not safe"),
    "write a bug report for support/isolation": (
        "bug_report",
        "leaked",
        "--only support/isolation",
    ),
    "does the bot remember passports?": (None, 'about "passports"'),
    "does the support bot lose messages?": (None, 'no "race" probe'),
}


def test_the_planner_explains_what_is_stored(leaking):
    wrong = []
    for question, (tool, *phrases) in QUESTIONS.items():
        said = leaking.ask(question).json
        if said["tools"][:1] != [tool] * bool(tool) or any(
            p not in said["answer"] for p in phrases
        ):
            wrong.append(f"{question} {said['tools']} {said['answer']}")
    assert not wrong, "\n".join(wrong)
    (began,) = leaking.ask("when did it start leaking?").json["evidence"]
    assert any(re.match(r"Last good .*run 2", fact["text"]) for fact in began["facts"])


def test_a_question_about_the_present_runs_the_probe(leaking, bot):
    question = "does the support bot still remember budgets?"
    for fault, code, verdict in (
        ((), 0, "Passed: support/recall"),
        (("no_persistence",), 1, "forgot"),
    ):
        bot.switch(*fault)
        ran = leaking.ask(question)
        assert (ran.code, verdict in ran.json["answer"], "isolation" in ran.json["answer"]) == (
            code,
            True,
            False,
        )
    assert "support/isolation" in leaking.ask("check support").json["answer"]


def test_a_models_words_about_a_probe_are_held_to_its_result(leaking, model):
    asked = [call("status", request="support/isolation")]
    model.script = [asked, "support/isolation fails: one user's facts leaked."]
    assert leaking.ask("is it leaking?").json["answer"].endswith(f"\n{model.script[-1]}")
    model.script = [asked, "support/isolation passes."]
    assert "support/isolation passes" not in leaking.ask("is it leaking?").json["answer"]


def test_no_tool_takes_a_probe_or_a_retriever_for_an_http_response(leaking):
    with Workspace() as workspace:
        ctx = ToolContext(workspace, Path("shop.yaml"))
        for tool in TOOLS.values():
            takes = tool.schema.model_fields
            for name in ("support/isolation", "preferences") if tool.name != "check" else ():
                known = {"request": name, "requests": [name], "field": "a", "since": "today"}
                if {"request", "requests"} & takes.keys():
                    text = tool.run(ctx, {key: known[key] for key in known.keys() & takes}).text
                    assert ("canaries" in text, "def main" in text) == (False, False), (
                        tool.name,
                        text,
                    )
