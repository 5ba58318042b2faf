"""What someone who is no approver can make the bot send."""

import pytest

from support.bot import bot_process
from support.service import Service
from support.slack import text_of

REQUESTS = """
- {name: order, path: /orders/1}
- {name: search, path: /search, query: {q: pen}}
- {name: admin, path: /admin, skip: true}
- {name: cancel, method: DELETE, path: /orders/2}
"""


@pytest.fixture
def shop(project, service):
    service.pages = {path: {"a": 1} for path in ("/orders/1", "/orders/2", "/search", "/admin")}
    project.suite(REQUESTS, top="headers: {X-Api-Key: k3y-of-the-shop}")
    project.record()
    service.calls.clear()
    return service


def methods(service):
    return [call.method for call in service.calls]


@pytest.mark.parametrize("question", ["check the suite", "check cancel", "DELETE /orders/2"])
def test_the_suites_write_waits_for_an_approver(shop, slack, start_bot, question):
    with start_bot():
        proposal = slack.ask(question)
        slack.click(proposal, "approve", "UANY")
        slack.wait_for(lambda: slack.whispers)
        assert ("DELETE" in text_of(proposal), shop.calls) == (True, [])
        slack.click(proposal, "approve", "ULEAD")
    assert methods(shop).count("DELETE") == 1


def test_the_rerun_of_a_write_waits_for_an_approver(shop, project, slack, start_bot):
    shop["/orders/2"] = {}
    project.check("--notify-slack", "#qa", "--branch", "topic")
    shop.calls.clear()
    notice = slack.messages[0]
    with start_bot():
        slack.click(notice, "rerun", "UANY")
        (proposal,) = slack.answers_in(notice["ts"])
        assert ("DELETE /orders/2" in text_of(proposal), shop.calls) == (True, [])
        slack.click(proposal, "approve", "ULEAD")
    assert (methods(shop), "$.a" in text_of(slack.messages[-1])) == (["DELETE"], True)


def test_only_a_read_that_is_in_the_suite_is_open(shop, slack, start_bot, monkeypatch):
    with Service() as allowed:
        monkeypatch.setenv("DEJAQA_ALLOW_HOSTS", allowed.url)
        outside = ["/admin", "/orders/3", "/orders/2", "/orders/1?all=1", "/orders/1/../../admin"]
        outside += ["/search?q=salary", f"{shop.url}/admin", f"{allowed.url}/orders/1"]
        with start_bot():
            for address in outside:
                proposal = slack.ask(f"call GET {address}")
                assert "It is not in the suite" in text_of(proposal), address
            assert (shop.calls, allowed.calls) == ([], [])
            for question in ("call GET /orders/1", f"call GET {shop.url}/orders/1", "check search"):
                slack.ask(question)
            slack.click(slack.ask("call GET /admin"), "approve", "ULEAD")
    assert [call.path for call in shop.calls] == [*["/orders/1"] * 2, "/search?q=pen", "/admin"]


def test_the_operator_can_open_each(shop, slack, start_bot, monkeypatch):
    monkeypatch.setenv("DEJAQA_ALLOW_ANY_READ", "true")
    with start_bot():
        for question in ("call GET /admin", "check cancel"):
            slack.ask(question)
    assert methods(shop) == ["GET"]
    monkeypatch.delenv("DEJAQA_ALLOW_ANY_READ")
    monkeypatch.setenv("DEJAQA_ALLOW_SUITE_WRITES", "true")
    with start_bot():
        for question in ("call GET /admin", "check cancel", "DELETE /orders/1"):
            slack.ask(question)
    assert methods(shop) == ["GET", "DELETE"]


@pytest.mark.full
def test_with_no_approvers_nobody_is_one(shop, slack):
    with bot_process(slack, "http"):
        proposal = slack.ask("check the suite")
        slack.click(proposal, "approve", "ULEAD")
        assert "not an approver" in slack.wait_for(lambda: slack.whispers)[0]["text"]
    assert shop.calls == []
