import ctypes
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from dejaqa.slack.markup import question_in
from support.bot import bot_process
from support.model import call
from support.slack import nodes_in, text_of

both_transports = pytest.mark.parametrize("transport", ["socket", "http"])


@both_transports
def test_a_mention_a_direct_message_and_a_command(regressed, slack, start_bot, transport):
    direct = {"type": "message", "channel_type": "im", "channel": "DONE", "user": "UANY"}
    with start_bot(transport):
        answer = slack.ask("what is failing?")
        slack.send_event(direct | {"text": "when did score disappear?", "ts": slack.new_ts()})
        slack.send_event(direct | {"text": "and level?", "ts": slack.new_ts()})
        slack.answers_in(None, 2)
        slack.command("is orders ok?")
        slack.command("hello", channel="CPRIVATE")
    assert answer["first_text"] == "Working on it..."
    assert answer["blocks"][0]["text"]["text"].startswith("Not safe to release: 1 of 2 requests")
    assert [block["type"] for block in answer["blocks"]][-2:] == ["actions", "context"]
    assert "not an LLM" in text_of(answer)
    assert [b["action_id"] for b in answer["blocks"][-2]["elements"]] == [
        "accept",
        "known",
        "rerun",
        "explain",
        "ignore",
    ]
    _, _, follow_up, asked, reply = slack.messages
    assert follow_up["text"].startswith("$.level in profile is 4")
    assert (asked["text"], reply["thread_ts"]) == ("any asked: is orders ok?", asked["ts"])
    assert "orders passes" in reply["text"] and "Invite the app" in slack.responses[0]["text"]


def test_bots_edits_and_chatter_are_ignored(regressed, slack, start_bot):
    with start_bot():
        slack.mention("help", bot_id="BOTHER")
        slack.mention("help", edited={"user": "UANY"})
        slack.mention("help", type="message", channel_type="channel")
        slack.mention("help", type="message", channel_type="im", subtype="message_changed")
    assert slack.messages == []


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT> call <http://a.test/x?a=1&amp;b=2|a link>", "call http://a.test/x?a=1&b=2"),
        ("call <http://a.test/x|http://a.test/x>", "call http://a.test/x"),
        (
            "<http://author.name|author.name> or <mailto:a@b.test|a@b.test>",
            "author.name or a@b.test",
        ),
        ("seen {“a”: “&lt;b&gt; &amp;lt;”}? it’s `score`", 'seen {"a": "<b> &lt;"}? it\'s score'),
        ('```{"a": "“b” `c`"}```', '```{"a": "“b” `c`"}```'),
    ],
)
def test_slacks_markup_is_undone(sent, typed):
    assert question_in(sent) == typed


@both_transports
@pytest.mark.full
def test_a_thread_survives_a_restart_and_a_retry_is_answered_once(
    regressed, slack, start_bot, transport
):
    with start_bot(transport):
        event = slack.mention("who accepted score?")
        slack.send_event(event)
    with start_bot(transport):
        slack.send_event(event)
        follow_up = "Nothing has been accepted for level"
        assert follow_up in text_of(slack.ask("and level?", event["ts"]))
        assert follow_up not in text_of(slack.ask("and level?"))
    assert len(slack.messages) == 3


def test_only_a_fresh_and_right_signature_gets_in(regressed, slack, start_bot):
    challenge = json.dumps({"type": "url_verification", "challenge": "c"})
    with start_bot():
        assert slack.post_signed(challenge).json() == {"challenge": "c"}
        refused = [
            slack.post_signed(challenge, age=600),
            slack.post_signed(challenge, secret="x"),
            slack.post_signed("{", secret="x"),
        ]
        refused.append(
            httpx.post(
                slack.events_url,
                headers={"X-Slack-Request-Timestamp": "x", "X-Slack-Signature": "x"},
                trust_env=False,
            )
        )
        assert [reply.status_code for reply in refused] == [401] * 4
        assert (
            httpx.get(
                slack.events_url.replace("/slack/events", "/health"), trust_env=False
            ).status_code
            == 200
        )


def test_a_429_is_waited_out(regressed, slack, start_bot):
    slack.rate_limited = ["chat.postMessage", "chat.update"]
    with start_bot():
        assert "1 of 2 requests fails" in slack.ask("what is failing?")["text"]
    assert (slack.rate_limited, len(slack.messages)) == ([], 1)


@pytest.mark.full
def test_a_dropped_socket_reconnects(regressed, slack, start_bot):
    with start_bot("socket"):
        slack.drop_socket()
        slack.wait_for(lambda: slack.connections == 2)
        assert "1 of 2 requests fails" in slack.ask("what is failing?")["text"]


@both_transports
@pytest.mark.full
def test_sigterm_finishes_the_answers_in_hand(regressed, slack, model, transport):
    release = threading.Event()
    model.script = [lambda _: release.wait(60) and "Hello!"]
    with bot_process(slack, transport, "--approver", "ULEAD") as bot:
        first = slack.mention("hello")
        slack.mention("hello again", first["ts"])
        slack.wait_for(lambda: len(slack.messages) == 2)
        bot.terminate()
        assert "Stopping" in bot.stderr.readline()
        release.set()
    assert [message["text"] for message in slack.messages] == ["Hello!"] * 2


@both_transports
def test_twenty_messages_at_once_are_all_answered_and_remembered(
    regressed, slack, model, start_bot, transport
):
    model.script = ["Hello!"]
    said = [f"hello {letter}" for letter in "abcdefghijklmnopqrst"]
    with start_bot(transport), ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda text: slack.mention(text, "1.0"), said))
    assert [message["text"] for message in slack.messages] == ["Hello!"] * 20
    assert (
        sorted(m["content"] for m in model.prompts[-1]["messages"] if m["role"] == "user") == said
    )


@both_transports
@pytest.mark.full
def test_fifty_threads_are_acknowledged_while_the_model_is_stuck(
    regressed, slack, model, start_bot, transport
):
    release = threading.Event()
    model.script = [lambda _: release.wait(50) and "Hello!"]
    with start_bot(transport), ThreadPoolExecutor(50) as pool:
        try:
            list(pool.map(slack.mention, ["hello"] * 50))
            slack.wait_for(lambda: len(slack.messages) == 50)
            assert {message["text"] for message in slack.messages} == {"Working on it..."}
        finally:
            release.set()
    assert [message["text"] for message in slack.messages] == ["Hello!"] * 50


def test_a_response_arrives_as_plain_text_and_without_its_secrets(project, slack, model, start_bot):
    project.start({"note": "hi", "token": "old-s3cret-1"})
    project.check(
        item={
            "note": "<!channel> <http://a.test|x> ``` & @here",
            "token": "",
            "password": "new-s3cret-2",
        }
    )
    model.script = [[call("status", request="item")], "It says <!channel> now."]
    with start_bot():
        answer = slack.ask("what changed in item?")
        slack.command('seen {"password": "own-s3cret-3"} <!here>?')
    sent = json.dumps(slack.messages)
    assert "s3cret" not in sent and "<!" not in sent and "<http" not in sent
    assert "&lt;!channel&gt; &lt;http://a.test|x&gt;" in text_of(answer)
    for node, _ in nodes_in(answer["blocks"]):
        if node["type"] == "mrkdwn":
            assert node["verbatim"] and node["text"].count("```") == 2
    assert (answer["unfurl_links"], answer["parse"]) == (False, "none")


def test_long_output_becomes_a_file_in_the_thread(project, service, slack, start_bot):
    names = [f"r{n}{'&' * 60}" for n in range(40)]
    service["/item"] = {f"<{letter * 70}": "&" * 99 for letter in "abcdefghijk"}
    project.suite("\n".join(f'- {{name: "{name}", path: /item}}' for name in names))
    project.record("--samples", "1")
    project.check("--notify-slack", "#qa", item=dict.fromkeys(service.pages["/item"], "<" * 99))
    with start_bot():
        answer = slack.ask("what is failing?")
    assert slack.refused == []
    assert [file["thread_ts"] for file in slack.files] == [
        slack.messages[0]["ts"],
        answer["thread_ts"],
    ]
    assert all(f"<{'a' * 70}" in file["content"] for file in slack.files)
    assert slack.files[0]["content"].count("40 requests: ") == 11


def test_channels_can_be_restricted(regressed, slack, start_bot):
    with start_bot(channels=["CQA"]):
        slack.mention("what is failing?", channel="COTHER")
        slack.mention("what is failing?", channel="DONE", type="message", channel_type="im")
        assert "not set up to answer here" in slack.command("what is failing?", channel="COTHER")
    assert (slack.messages, len(slack.whispers)) == ([], 2)


@pytest.mark.parametrize(
    ("name", "value", "options", "message"),
    [
        ("SLACK_BOT_TOKEN", "", [], "SLACK_BOT_TOKEN is not set"),
        ("SLACK_BOT_TOKEN", "xapp-1", [], "another kind of token"),
        ("SLACK_BOT_TOKEN", "xoxb-wrong", [], "Slack refused SLACK_BOT_TOKEN (invalid_auth)"),
        ("SLACK_APP_TOKEN", "xapp-wrong", [], "Slack refused SLACK_APP_TOKEN (invalid_auth)"),
        ("SLACK_SIGNING_SECRET", "", ["--port", "0"], "SLACK_SIGNING_SECRET is not set"),
        ("DEJAQA_SLACK_APPROVERS", "ULEAD,@someone", [], 'not "@someone"'),
        ("DEJAQA_SLACK_CHANNELS", "", ["--every", "15m"], "needs a channel"),
        ("DEJAQA_SLACK_CHANNELS", "CQA", ["--every", "often"], "no interval"),
    ],
)
def test_a_wrong_setting_is_one_clear_line_at_start(
    project, slack, monkeypatch, name, value, options, message
):
    monkeypatch.setenv(name, value)
    ran = project.run("slack", *options)
    assert (ran.code, len(ran.err.splitlines())) == (2, 1)
    assert message in ran.err and "wrong" not in ran.err


def test_the_manifest(project):
    socket, http = (
        project.run("slack", "manifest", *flags).json
        for flags in ([], ["--url", "https://bot.test/"])
    )
    assert (socket["settings"]["socket_mode_enabled"], http["settings"]["socket_mode_enabled"]) == (
        True,
        False,
    )
    assert json.dumps(http).count("https://bot.test/slack/events") == 3
    assert "channels:history" not in socket["oauth_config"]["scopes"]["bot"]


@pytest.mark.full
def test_sigterm_stops_the_bot_whichever_thread_it_lands_on(regressed, slack):
    with bot_process(slack, "http") as bot:
        threads = [int(task.name) for task in Path(f"/proc/{bot.pid}/task").iterdir()]
        assert ctypes.CDLL(None).tgkill(bot.pid, max(threads), signal.SIGTERM) == 0
        assert bot.wait(60) == 0


def test_a_bug_report_comes_with_its_script_as_a_file(regressed, slack, start_bot):
    with start_bot("socket"):
        slack.ask("write a bug report for profile")
    script = regressed.run("reproduce", "shop.yaml", "profile").out.strip()
    assert script in [file["content"] for file in slack.files]
