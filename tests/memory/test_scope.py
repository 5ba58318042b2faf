"""Bots that have sessions and no users."""

import pytest

from support.chat import Rememberer, kinds, quickly, write_suite

BODY = 'json: {session: "{{session}}", message: "{{message}}"}\nreply: $.reply\n'


@pytest.fixture
def run(project, service):
    def checked(key, entry=""):
        bot = Rememberer()
        service["/chat"] = lambda call: {"reply": bot(call.json["message"], key(call.json), "")}
        write_suite(f"url: {service.url}/chat\n{BODY}{entry}")
        return project.check()

    return checked


def test_a_memory_that_ends_with_its_session_passes_every_probe(run):
    ran = run(lambda sent: sent["session"])
    assert (ran.code, set(ran.verdicts.values()), len(ran.verdicts)) == (0, {"pass"}, 7)


def test_a_session_that_knows_nothing_has_forgotten(run):
    assert (
        run(lambda _: object(), "probes: long").code
        == run(lambda _: object(), "probes: recall").code
        == 1
    )


def test_a_fact_that_reaches_another_session_has_leaked(run):
    ran = run(lambda _: "", "probes: isolation")
    assert ran.failing() == [("leaked", None)] and "scope: user" in ran.out
    assert run(lambda _: "", "probes: recall\nscope: user").code == 0


@pytest.mark.parametrize(
    "someone", ["auth: {bearer: abc}", "headers: {X-User-Id: '7'}", "query: {customer: '7'}"]
)
def test_a_bot_that_is_told_who_speaks_must_remember_them(run, someone):
    entry = f"{someone}\nprobes: recall"
    assert run(lambda _: "", entry).code == 0
    ran = run(lambda sent: sent["session"], entry)
    assert set(ran.failing()) == {("forgot", None)} and "scope: session" in ran.out
    assert run(lambda sent: sent["session"], f"{entry}\nscope: session").code == 0


def stateless(messages):
    *earlier, last = (turn["content"] for turn in messages if turn["role"] == "user")
    return Rememberer().word(last, earlier)


def test_a_history_that_the_client_holds_cannot_race():
    assert kinds(quickly(stateless, "update")) == kinds(quickly(stateless, "isolation")) == "pass"
    result = quickly(stateless, "race")
    assert result.verdict == "skipped" and "nothing can race" in str(result.notes)
    assert "does not share the session" in quickly(stateless, "race", scope="user").error


def test_the_client_does_not_answer_for_the_server_after_a_restart():
    assert kinds(quickly(stateless, "restart", hooks={"restart": lambda: None})) == {"forgot"}
