import subprocess
from pathlib import Path

import pytest

from dejaqa.demo.chat_service import ChatService
from support.bot import bot_process
from support.service import Reply, Service
from support.slack import text_of


def notify(project, *options, item=None):
    return project.check("--notify-slack", "#qa", *options, item=item)


@pytest.fixture
def notice(project, slack):
    """A regression on a branch, posted from CI."""
    project.start({"price": 100, "score": 71})
    notify(project, "--branch", "topic", item={"price": 120})
    return slack.messages[0]


def test_ci_posts_once_per_regression_and_once_per_fix(project, slack):
    project.start({"a": 1, "b": 1})
    posted = []
    for item in (
        {"a": 1, "b": 1},
        {"b": 1},
        {"b": 1},
        {},
        Reply({}, 500),
        {},
        {"a": 1, "b": 1},
        {"a": 1, "b": 1},
    ):
        before = len(slack.messages)
        notify(project, item=item)
        posted.append([message["text"].split()[0] for message in slack.messages[before:]])
    assert posted == [[], ["1"], [], ["2"], ["1"], [], ["Fixed:"], []]
    assert slack.messages[-1]["thread_ts"] == slack.messages[-2]["ts"]


def test_each_branch_is_told_apart(project, slack, notice):
    notify(project, "--branch", "other")
    assert ["topic" in notice["text"], "other" in slack.messages[1]["text"]] == [True, True]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SLACK_API_URL", "http://127.0.0.1:1/"),
        ("SLACK_API_URL", "SERVICE"),
        ("SLACK_API_URL", "nonsense"),
        ("SLACK_BOT_TOKEN", "xoxb-no"),
        ("SLACK_BOT_TOKEN", ""),
    ],
)
def test_an_outage_changes_no_exit_code_and_the_next_run_posts(
    project, service, slack, monkeypatch, name, value
):
    project.start({"a": 1})
    service["/chat.postMessage"] = Reply("<html>down</html>", 503, {"Content-Type": "text/html"})
    with monkeypatch.context() as outage:
        outage.setenv(name, value.replace("SERVICE", service.url))
        assert notify(project).code == 0
        ran = notify(project, item={})
    assert (ran.code, "Slack was not told" in ran.err) == (1, True)
    notify(project)
    assert len(slack.messages) == 1


def test_a_reply_in_the_thread_is_about_that_run(project, slack, start_bot, notice):
    project.check("--branch", "topic", item={"price": 999, "score": 71})
    with start_bot():
        assert "100 -&gt; 120" in text_of(slack.ask("why did it fail?", notice["ts"]))
        slack.click(notice, "explain", "UANY")
        assert "$.score" in text_of(slack.answers_in(notice["ts"], 2)[-1])
        slack.click(notice, "rerun", "UANY")
        assert "100 -&gt; 999" in text_of(slack.answers_in(notice["ts"], 3)[-1])
        assert "from 100 to 999" in text_of(slack.ask("what is failing?", notice["ts"]))


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_accept_takes_the_shown_response_once_from_an_approver(
    project, slack, start_bot, notice, transport
):
    project.check("--branch", "topic")
    with start_bot(transport):
        slack.click(notice, "accept", "UANY")
        assert "not an approver" in slack.wait_for(lambda: slack.whispers)[0]["text"]
        for row in (0, 0, 1):
            slack.fill_in(notice, "accept", "ULEAD", "spring prices", row=row)
    assert "already" in slack.whispers[1]["text"] and len(slack.answers_in(notice["ts"])) == 2
    newest, *_ = project.run("history", "--baselines", "--format", "json").json["baselines"]
    assert (newest["author"], newest["reason"], newest["branch"]) == (
        "ulead (Slack ULEAD)",
        "spring prices",
        "topic",
    )
    assert [
        project.check("--branch", "topic", item={"price": price}).code for price in (999, 120)
    ] == [1, 0]


def test_each_change_has_its_own_buttons(project, service, slack, start_bot):
    service["/a"], service["/b"] = {"user_id": 71, "price": 100}, {"user_id": 72}
    project.suite("- {name: a, path: /a}\n- {name: b, path: /b}")
    project.record("--samples=1")
    service["/a"], service["/b"] = {"userId": 71, "price": 120}, {"userId": 72}
    price, _ = notify(project).json["changes"]
    (notice,) = slack.messages
    assert notice["text"].startswith("2 changes in 2 requests")
    with start_bot():
        slack.fill_in(notice, "accept", "ULEAD", "the new style", row=1)
        assert "1 change in 2 requests" in text_of(slack.answers_in(notice["ts"])[0])
        assert [change["id"] for change in project.check().json["changes"]] == [price["id"]]
        slack.fill_in(notice, "known", "ULEAD", "SHOP-7", until="2001-01-01")
        assert "has passed" in slack.wait_for(lambda: slack.whispers)[0]["text"]
        slack.fill_in(notice, "known", "ULEAD", "SHOP-7")
    ran = project.check()
    assert (ran.code, ran.json["changes"][0]["known"]) == (0, "SHOP-7, until 2999-01-01")


@pytest.mark.parametrize("button", ["accept", "ignore", "known"])
@pytest.mark.parametrize(
    ("item", "why"),
    [
        ({"price": 999, "score": 71}, "fails in another way"),
        ({"price": 100, "score": 71}, "passes as of"),
    ],
)
def test_a_stale_click_changes_nothing_and_says_why(
    project, slack, start_bot, notice, button, item, why
):
    suite = Path("shop.yaml").read_text()
    project.check("--branch", "topic", item=item)
    with start_bot():
        slack.fill_in(notice, button, "ULEAD", "late")
    assert why in slack.whispers[0]["text"] and Path("shop.yaml").read_text() == suite
    assert project.check("--branch", "topic").result()["baseline_version"] == 1


def test_an_old_thread_tells_of_later_runs(project, slack, start_bot, notice):
    notify(project, "--branch", "topic", item={"price": 100, "score": 71})
    with start_bot():
        assert "Since then: item passes" in text_of(slack.ask("is it fixed?", notice["ts"]))
        project.check("--branch", "topic", item={})
        assert slack.ask("is it safe to release?", notice["ts"])["text"].startswith("Not safe")


def test_a_lenient_check_announces_no_fix(project, slack):
    project.start({"n": 1})
    notify(project, item={"n": 2})
    notify(project, "--fail-on", "breaking")
    assert len(slack.messages) == 1


def test_a_rerun_never_calls_another_server_than_the_run_did(project, service, slack, start_bot):
    project.start({"n": 1})
    with Service() as preview, start_bot():
        preview["/item"] = {}
        notify(project, "--branch", "topic", "--base-url", preview.url)
        service.calls.clear()
        preview.calls.clear()
        slack.click(slack.messages[0], "rerun", "UANY")
        assert (
            "not a host that the suite names"
            in slack.answers_in(slack.messages[0]["ts"])[0]["text"]
        )
    assert (service.calls, preview.calls) == ([], [])


def test_watching_needs_an_approver(project, service, slack, start_bot):
    project.start({})
    service["/new"] = {}
    with start_bot():
        proposal = slack.ask("start watching /new")
        assert "must press Approve" in text_of(slack.ask("yes", proposal["thread_ts"]))
        assert "/new" not in Path("shop.yaml").read_text()
        slack.click(proposal, "approve", "ULEAD")
    assert "/new" in Path("shop.yaml").read_text()


def test_ignore_field_writes_one_rule_and_can_be_undone_in_words(project, slack, start_bot, notice):
    before = Path("shop.yaml").read_text()
    with start_bot():
        for _ in range(2):
            slack.fill_in(notice, "ignore", "ULEAD", "prices move daily", row=1)
        assert "already" in slack.wait_for(lambda: slack.whispers)[0]["text"]
        assert 'ignore: ["$.price"]' in Path("shop.yaml").read_text()
        slack.click(slack.ask("undo that", notice["ts"]), "approve", "ULEAD")
    assert "$.price" not in Path("shop.yaml").read_text().removeprefix(before)
    undo, ignore = project.run("history", "--approvals", "--format", "json").json["approvals"]
    assert (ignore["author"], ignore["reason"]) == (undo["author"], "prices move daily")


def test_an_accept_in_words_waits_for_an_approvers_click(project, slack, start_bot, notice):
    with start_bot():
        proposal = slack.ask("accept it, score was retired", notice["ts"])
        slack.click(proposal, "approve", "UANY")
        slack.wait_for(lambda: slack.whispers)
        assert project.check("--branch", "topic").code == 1
        for _ in range(2):
            slack.click(proposal, "approve", "ULEAD")
    assert "answered or replaced already" in slack.whispers[1]["text"]
    assert "Approved by ulead" in text_of(slack.messages[-1])
    assert [project.check("--branch", branch).code for branch in ("topic", "main")] == [0, 1]


@pytest.mark.full
def test_a_schedule_posts_the_same_way(project, service, slack):
    project.start({"a": 1})
    service["/item"] = {}
    with bot_process(slack, "socket", "--every", "0.1s", "--channel", "CQA"):
        slack.wait_for(lambda: slack.messages)
        service["/item"] = {"a": 1}
        slack.wait_for(lambda: slack.messages[1:])
    assert [message["text"].split()[:3] for message in slack.messages] == [
        ["1", "change", "in"],
        ["Fixed:", "item", "passes"],
    ]


def test_accept_posts_a_patch_where_the_baselines_live_in_git(project, slack, start_bot):
    project.start({"price": 100, "note": "a\u2028b"})
    project.run("baseline", "export", "baselines")
    project.check("--baselines", "baselines", item={"price": 100, "note": "a\u2028b", "tip": 1})
    notify(project, "--baselines", "baselines", item={"price": 120, "note": "a\u2028b", "tip": 1})
    with start_bot():
        for _ in range(2):
            slack.fill_in(slack.messages[0], "accept", "ULEAD", "spring prices")
    assert (
        "git apply" in slack.messages[1]["text"] and "posted already" in slack.whispers[0]["text"]
    )
    assert project.check("--baselines", "baselines").code == 1
    (patch,) = slack.files
    subprocess.run(["git", "apply"], input=patch["content"].encode(), check=True)
    assert project.check("--baselines", "baselines").code == 0


def test_a_probe_is_announced_with_no_accept_and_then_as_fixed(project, slack):
    with ChatService(["no_persistence"], delay=0) as bot:
        Path("shop.yaml").write_text(
            bot.suite_text().replace("wait: 1\n    settle: 2", "wait: 0\n    settle: 0")
        )
        for faults in (["no_persistence"], []):
            bot.switch(*faults)
            project.check("--only", "support/recall", "--notify-slack", "CQA")
    broke, fixed = slack.messages
    buttons, *_ = [block["elements"] for block in broke["blocks"] if block["type"] == "actions"]
    assert [button["action_id"] for button in buttons] == ["known", "rerun", "explain"]
    assert ("support/recall" in fixed["text"], fixed["thread_ts"]) == (True, broke["ts"])
