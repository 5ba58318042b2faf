"""What could not be checked is posted once, and so is its recovery."""

from pathlib import Path

import pytest

from dejaqa.errors import StoreError
from dejaqa.slack.notifier import Notifier
from dejaqa.workspace import Workspace
from support.bot import bot_process
from support.service import Reply
from support.slack import text_of

GOOD = {"a": 1}
# The connection closes before the body has come.
DOWN = Reply("", headers={"Content-Length": "9"})


def posts(slack, run):
    before = len(slack.messages)
    run()
    return [message["text"].split()[0] for message in slack.messages[before:]]


def notify(project, item=None):
    return project.check("--notify-slack", "#qa", item=item)


@pytest.mark.parametrize("outage", [DOWN, Reply({}, 429)], ids=["down", "rate limited"])
def test_an_outage_is_posted_once_and_so_is_its_end(project, slack, outage):
    project.start(GOOD)
    pages = (GOOD, outage, outage, GOOD, GOOD, outage)
    posted = [posts(slack, lambda page=page: notify(project, page)) for page in pages]
    assert posted == [[], ["Not"], [], ["Checked"], [], ["Not"]]
    down, up, _ = slack.messages
    assert up["thread_ts"] == down["ts"] and "item: " in text_of(down)


def test_an_outage_neither_fixes_a_regression_nor_repeats_it(project, slack):
    project.start(GOOD)
    posted = [
        posts(slack, lambda page=page: notify(project, page)) for page in ({}, DOWN, {}, GOOD)
    ]
    assert posted == [["1"], ["Not"], ["Checked"], ["Fixed:"]]
    regression, outage, *later = slack.messages
    assert [message["thread_ts"] for message in later] == [outage["ts"], regression["ts"]]


def test_a_request_with_no_baseline_is_posted(project, service, slack):
    service["/item"] = GOOD
    project.suite()
    assert notify(project).code == 3 and "No baseline" in text_of(slack.messages[0])


def test_an_outage_that_slack_missed_is_posted_by_the_next_run(project, slack, monkeypatch):
    project.start(GOOD)
    with monkeypatch.context() as revoked:
        revoked.setenv("SLACK_BOT_TOKEN", "xoxb-no")
        assert notify(project, DOWN).code == 3
    assert posts(slack, lambda: notify(project)) == ["Not"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("requests: [", 2),
        ("name: shop\nbase_url: '{{env.UNSET}}'\nrequests: [{name: item, path: /item}]", 2),
        ("name: shop\nrequests: [{name: item, path: /item, skip: true}]", 3),
    ],
    ids=["broken", "no address", "all skipped"],
)
def test_a_check_that_does_not_complete_is_posted_once(project, slack, text, code):
    project.start(GOOD)
    Path("shop.yaml").write_text(text)
    assert [notify(project).code for _ in range(2)] == [code] * 2
    project.suite()
    assert [notify(project).code for _ in range(2)] == [0] * 2
    stopped, again = slack.messages
    assert stopped["text"].startswith("Not checked") and "runs again" in again["text"]


def test_a_store_that_cannot_be_opened_is_posted(project, slack):
    project.start(GOOD)
    Path("chroma_db/ledger.sqlite3").write_text("no database" * 200)
    assert notify(project).code == 3 and slack.messages[0]["text"].startswith("Not checked")


@pytest.mark.full
def test_a_schedule_posts_an_outage_and_a_broken_suite(project, service, slack):
    project.start(GOOD)
    suite = Path("shop.yaml").read_text()

    def rewrite(text):
        Path("next.yaml").write_text(text)
        Path("next.yaml").replace("shop.yaml")

    service["/item"] = DOWN
    with bot_process(slack, "socket", "--every", "0.05s", "--channel", "CQA"):
        slack.wait_for(lambda: slack.messages)
        service["/item"] = GOOD
        slack.wait_for(lambda: slack.messages[1:])
        rewrite("requests: [")
        slack.wait_for(lambda: slack.messages[2:])
        rewrite(suite)
        slack.wait_for(lambda: slack.messages[3:])
    assert [m["text"].split()[0] for m in slack.messages] == ["Not", "Checked", "Not", "The"]


def test_a_bot_whose_store_is_out_posts_that_once(project, slack):
    project.start(GOOD)
    notifier = Notifier("CQA", "shop.yaml")
    for _ in range(2):
        notifier.stopped(None, StoreError("the ledger cannot be reached."))
    with Workspace() as workspace:
        notifier.ran(workspace, workspace.check("shop.yaml"))
    stopped, again = slack.messages
    assert "the ledger" in text_of(stopped) and "runs again" in again["text"]
