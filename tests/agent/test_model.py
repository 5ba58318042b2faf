"""The real ChatOpenAI client against a scripted server."""

import json
from pathlib import Path

import pytest

from support.model import call
from support.service import Reply

QUESTION = "what changed in profile?"
TRUTH = "profile no longer returns `$.score`, which was 71, and level went from 3 to 4."
LOOK = [call("status", request="profile")]

# Two requests, and the second look at the one that fails.
ONE_CHECK = 3


def assert_is_the_truth(answer):
    verdict, *prose = answer.split("\n")
    assert (verdict.startswith("profile fails, as of"), prose) == (True, [TRUTH]), answer


def assert_evidence_alone(ran, cause):
    answer = ran.json["answer"]
    assert (ran.code, ran.json["model"]) == (0, "built-in")
    assert answer.startswith("profile fails") and "$.score" in answer
    assert cause in answer and "evidence alone" in answer


@pytest.mark.parametrize("stream", ["false", "true"])
def test_a_truthful_answer_arrives_unchanged_below_the_verdict(
    regressed, model, monkeypatch, stream
):
    monkeypatch.setenv("DEJAQA_MODEL_STREAM", stream)
    model.script = [LOOK, TRUTH]
    answer = regressed.ask(QUESTION).json
    assert_is_the_truth(answer["answer"])
    assert "$.score removed" in answer["evidence"][0]["text"]
    assert (answer["version"], answer["model"], answer["tools"]) == (
        1,
        "scripted",
        ["status"],
    )
    assert [(f["kind"], f["path"]) for f in answer["findings"]] == [
        ("removed", "$.score"),
        ("value", "$.level"),
    ]
    assert [bool(prompt.get("stream")) for prompt in model.prompts] == [stream == "true"] * 2


def test_several_steps_and_parallel_calls(regressed, model):
    both = [
        call("history", of="values", field="score"),
        call("history", of="values", field="level"),
    ]
    model.script = [[call("check")], both, "score disappeared in run 2."]
    ran = regressed.ask("check, and say when it all changed")
    assert (ran.code, ran.json["tools"]) == (1, ["check", "history", "history"])
    results = [
        json.loads(m["content"]) for m in model.prompts[-1]["messages"] if m["role"] == "tool"
    ]
    assert [result["status"] for result in results] == ["ok"] * 3


@pytest.mark.parametrize(
    "mistake",
    [
        {"name": "status", "arguments": '{"request": '},
        call("status", request=["profile"]),
        call("status", request="nobody"),
        call("run_shell", command="true"),
    ],
)
def test_a_malformed_call_can_be_put_right(regressed, model, mistake):
    model.script = [[mistake], LOOK, TRUTH]
    assert_is_the_truth(regressed.ask(QUESTION).json["answer"])


def test_an_endless_loop_ends(regressed, model):
    model.script = [LOOK]
    assert_evidence_alone(regressed.ask(QUESTION), "within 8 steps")
    assert len(model.prompts) == 8


@pytest.mark.parametrize(
    ("step", "cause", "attempts"),
    [
        (Reply({"error": {"message": "bad key sk-test-key"}}, 401), "refused the key (401)", 1),
        (Reply({"error": {}}, 429, {"Retry-After-Ms": "1"}), "rate-limited", 2),
        (Reply({}, delay=3), "timed out", 2),
        (Reply("<html>"), "cannot be read", 1),
        ([{"name": "status", "arguments": "{"}], "not supported", 2),
    ],
)
def test_a_failing_model_degrades_to_the_evidence(
    regressed, model, monkeypatch, step, cause, attempts
):
    monkeypatch.setenv("DEJAQA_MODEL_TIMEOUT", "1" if cause == "timed out" else "60")
    monkeypatch.setenv("DEJAQA_MODEL_RETRIES", "1")
    model.script = [step]
    ran = regressed.ask(QUESTION)
    assert_evidence_alone(ran, cause)
    assert len(model.prompts) == attempts and "sk-test-key" not in ran.out + ran.err


def test_a_429_is_waited_out(regressed, model):
    model.script = [Reply({"error": {}}, 429, {"Retry-After-Ms": "1"}), LOOK, TRUTH]
    assert_is_the_truth(regressed.ask(QUESTION).json["answer"])


def test_a_model_that_is_down(regressed, model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("DEJAQA_MODEL_RETRIES", "0")
    assert_evidence_alone(regressed.ask(QUESTION), "cannot be reached")


def test_a_lie_gets_one_retry_that_says_what_was_wrong(regressed, model):
    model.script = [LOOK, "profile lost its avatar.", TRUTH]
    assert_is_the_truth(regressed.ask(QUESTION).json["answer"])
    assert '"profile lost its avatar."' in model.prompts[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "script", [[LOOK, "profile lost its avatar."], ["profile lost its avatar."]]
)
def test_a_model_that_keeps_lying_is_never_heard(regressed, model, script):
    model.script = list(script)
    ran = regressed.ask(QUESTION, "--conversation", "kept")
    assert_evidence_alone(ran, "not supported")
    assert len(model.prompts) == len(script) + 1
    assert b"avatar" not in ran.out.encode() + regressed.stored_bytes()


def test_the_exit_code_is_the_checks_and_the_check_runs_once(regressed, model, service):
    model.script = [[call("check")], "Everything passed."]
    ran = regressed.ask("check the suite")
    assert (ran.code, len(service.calls)) == (1, ONE_CHECK)
    assert "Everything passed" not in ran.out


def test_an_opinion_is_marked_as_advice(project, model):
    project.start({"message": "Card declined"})
    project.check(item={"message": "We could not charge the card"})
    model.script = [[call("status")], "Both say that the payment did not go through."]
    verdict, advice, *_ = project.ask("does it mean the same?").json["answer"].split("\n")
    assert verdict.startswith("Not safe") and advice.startswith("Advice (the model's opinion")


def test_explain_adds_a_summary_and_can_change_nothing(regressed, model, service):
    model.script = [
        [call("check"), call("status", run=0)],
        "profile regressed: score was removed.",
    ]
    ran = regressed.check("--explain")
    assert (ran.code, len(service.calls)) == (1, ONE_CHECK)
    assert ran.json["explanation"].startswith("profile regressed: score was removed.")
    model.script = [Reply({}, 401)]
    ran = regressed.check("--explain")
    assert ran.code == 1 and "$.score removed" in ran.json["explanation"]


@pytest.mark.full
def test_tool_output_and_context_are_bounded(project, model, monkeypatch):
    project.start({f"field_{'x' * 60}_{chr(97 + n % 26) * (1 + n // 26)}": 1 for n in range(200)})
    project.check(item={})
    monkeypatch.setenv("DEJAQA_CONTEXT_CHARACTERS", "8000")
    model.script = [
        lambda p: "See below." if p["messages"][-1]["role"] == "tool" else [call("bug_report")]
    ]
    Path("q.txt").write_text("write a bug report\n" * 6)
    project.run("ask", "--batch", "q.txt")
    assert "characters are cut. Ask about one" in model.prompts[-1]["messages"][-1]["content"]
    assert (
        max(sum(len(m["content"] or "") for m in p["messages"][1:]) for p in model.prompts) <= 8000
    )


def test_a_pasted_secret_reaches_neither_the_model_nor_the_store(regressed, model):
    model.script = [lambda _: [call("search", among="responses", text="{}")], "Nothing alike."]
    ran = regressed.ask('seen this? {"password": "hunter2-pw", "id": 1}', "--conversation", "kept")
    assert (
        b"hunter2"
        not in json.dumps(model.prompts).encode() + regressed.stored_bytes() + ran.out.encode()
    )


def test_search_uses_the_providers_embeddings_and_never_mixes_them(regressed, model, monkeypatch):
    monkeypatch.setenv("DEJAQA_MODEL", "built-in")
    regressed.accept("profile", "--reason", "retired")

    def finds(words):
        return ': "retired"' in regressed.ask(f"search for {words}").json["answer"]

    assert (finds("retiring"), finds("sunset"), model.calls) == (True, False, [])
    for name in ("small", "much-larger"):
        monkeypatch.setenv("DEJAQA_EMBEDDING_MODEL", name)
        assert finds("sunset")
        assert any(
            "retired profile" in c.json["input"][0] for c in model.calls if c.json["model"] == name
        )
    model["/v1/embeddings"] = Reply({}, 401)
    assert "word matching instead" in regressed.ask("search for retiring").json["answer"]


def test_evidence_about_another_environment_is_no_answer(regressed, model):
    regressed.record("--env", "staging")
    regressed.check("--env", "staging")
    model.script = [[call("status")], "See below."]
    assert (
        "all 2 requests passed on staging"
        in regressed.ask("what is failing on staging?").json["answer"]
    )
