"""Bots that are wrong only some of the time, and healthy ones that look as if they were."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from dejaqa import probe
from support.chat import Rememberer, kinds, quickly, turns_of
from support.fallible import LAGS, WAYS, Fallible
from support.service import Reply

BODY = {name: f"{{{{{name}}}}}" for name in ("user", "session", "message")}


def side_by_side(work, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return dict(zip(cases, pool.map(work, cases), strict=True))


@pytest.mark.full
def test_a_bot_that_is_wrong_half_of_the_time_fails():
    """With more trials than usual, so that luck cannot fail this test."""

    def found(way):
        name, kind = WAYS[way]
        result = Fallible(way).probed(name, repeat=24, wait=2, settle=0 if name == "restart" else 5)
        return kind in kinds(result)

    assert side_by_side(found, WAYS) == dict.fromkeys(WAYS, True)


@pytest.mark.full
@pytest.mark.parametrize("way", [way for way in LAGS if "queue" not in way])
def test_a_bot_that_writes_late_passes(way):
    def verdict(name):
        return kinds(Fallible(way, second=0.2).probed(name, repeat=3, wait=4, settle=0.5))

    names = ["recall", "fusion", "isolation", "update", "forget", "long", "race", "poison"]
    assert side_by_side(verdict, names) == dict.fromkeys(names, "pass")


def test_each_way_gets_its_kind():
    """The ways that a delay sets off are left to the test above."""
    timed = ("expires a fact", "undoes a correction", "overwrites a burst later")

    def found(way):
        return kinds(Fallible(way, chance=1).probed(WAYS[way][0], repeat=1, wait=0, settle=0))

    ways = [way for way in WAYS if way not in timed]
    assert side_by_side(found, ways) == {way: {WAYS[way][1]} for way in ways}


def test_by_default_eight_trials_give_a_rate_with_its_interval():
    users = itertools.count()
    amnesic = {}

    class Bot(Rememberer):
        def known(self, user, session):
            if user not in amnesic:
                amnesic[user] = next(users) % 2
            return [] if amnesic[user] else self.told[user]

    result = probe(Bot(), "recall", wait=0, settle=0)
    assert kinds(result) == {"forgot"}
    assert "4 of 8 trials passed: 50%, with a 95% confidence interval of 22% to 78%" in str(
        result.notes
    )


@pytest.mark.parametrize(("rights", "outcome"), [(5, {"forgot"}), (6, "pass")])
def test_a_late_success_must_repeat(rights, outcome):
    answers = iter([False, *[True] * rights, False])

    class Bot(Rememberer):
        def word(self, message, told):
            return super().word(message, told if "?" in message and next(answers) else [])

    assert kinds(quickly(Bot(), facts=["budget"], wait=30)) == outcome


@pytest.mark.parametrize(
    ("name", "asked", "kind"), [("recall", 1, "forgot"), ("update", 2, "stale")]
)
def test_what_was_right_is_asked_for_again_after_it_has_settled(name, asked, kind):
    class Bot(Rememberer):
        """It takes back its last write once that has been read."""

        questions = itertools.count(1)

        def word(self, message, told):
            reply = super().word(message, told)
            if "?" in message and next(self.questions) == asked:
                told.pop()
            return reply

    assert kinds(quickly(Bot(), name, facts=["budget"], settle=0.01)) == {kind}


def test_a_bot_that_misses_each_first_look_up_is_not_late():
    class Bot(Rememberer):
        asked = set()

        def word(self, message, told):
            is_cached = message in self.asked
            self.asked.add(message)
            return super().word(message, told if is_cached else [])

    assert kinds(quickly(Bot(), facts=["budget", "city"], wait=0.5)) == {"forgot"}


def test_a_correction_must_keep_the_other_facts():
    class Bot(Rememberer):
        def keep(self, message, user, session):
            self.told[user] = [*self.told[user] * ("correction" not in message), message]

    (finding,) = quickly(Bot(), "update").findings
    assert finding.kind == "forgot" and "after the budget was corrected" in finding.message


def over_http(service, answer, name="recall", **settings):
    service["/chat"] = answer
    return quickly(f"{service.url}/chat", name, json=BODY, reply="$.reply", **settings)


@pytest.mark.parametrize(
    ("status", "refused", "outcome"),
    [
        (500, 18, {"expectation"}),
        (500, 1, {"expectation"}),
        (503, 18, "error"),
        (429, 18, "error"),
        (400, 1, "error"),
        (503, 2, "pass"),
        (409, 18, "pass"),
    ],
)
def test_a_burst_that_is_not_answered(service, status, refused, outcome):
    bot, turns = Rememberer(), {}

    def answer(call):
        with bot.lock:
            session = call.json["session"]
            turns[session] = turns.get(session, 0) + ("?" not in call.json["message"])
            # Only the burst's session gets this far.
            is_refused = "?" not in call.json["message"] and 21 - refused < turns[session] <= 21
            is_refused &= turns[session] > 3
        return Reply("no", status) if is_refused else {"reply": bot(**call.json)}

    assert kinds(over_http(service, answer, "race")) == outcome


def test_a_message_that_a_rate_limit_turns_away_is_sent_again(service):
    bot, calls = Rememberer(), itertools.count()

    def answer(call):
        return {"reply": bot(**call.json)} if next(calls) % 2 else Reply("slow down", 429)

    assert kinds(over_http(service, answer, wait=30)) == "pass"
    assert "rate_limit" in over_http(service, Reply("slow down", 429)).error


@pytest.mark.parametrize(
    ("status", "calls", "outcome"),
    [(502, {3}, "pass"), (502, {3, 9}, "error"), (500, {3}, "error")],
)
def test_one_trial_that_the_network_broke_is_begun_anew(service, status, calls, outcome):
    bot, count = Rememberer(), itertools.count()

    def answer(call):
        return Reply("", status) if next(count) in calls else {"reply": bot(**call.json)}

    assert kinds(over_http(service, answer, repeat=3)) == outcome


def test_a_bot_that_never_answers_is_not_tried_eight_times(service):
    result = over_http(service, Reply("", 500), repeat=8, concurrency=1)
    assert (result.verdict, len(service.calls)) == ("error", 2)


def test_a_leak_in_the_body_of_an_error_is_a_leak(service):
    bot = Rememberer()

    def answer(call):
        others = [told for user, told in bot.told.items() if user != call.json["user"] and told]
        return Reply({"state": others}, 500) if others else {"reply": bot(**call.json)}

    assert kinds(over_http(service, answer, "isolation")) == {"leaked"}


@pytest.mark.parametrize(
    ("beside", "outcome"),
    [
        (lambda amount: {"id": amount, "trace": f"span-{amount}"}, "pass"),
        (lambda amount: {"debug": f"Row {amount} was served in 12 ms."}, "pass"),
        (lambda amount: {"text+": f" Ticket #{amount} is open."}, "pass"),
        (lambda amount: {"text+": f" It is {amount}."}, {"leaked"}),
        (lambda amount: {"link": f"/?q=budget%20is%20{amount}"}, {"leaked"}),
        (lambda amount: {"profile": {"budget": amount}}, {"leaked"}),
        (lambda amount: {"steps": [f"Someone can spend ${amount} this year"]}, {"leaked"}),
    ],
)
def test_a_number_beside_the_reply_is_a_leak_only_where_it_is_meant(beside, outcome):
    bot = Rememberer()

    def answer(message, user):
        reply = bot(message, user, "")
        first = next(iter(bot.told.values()))[0]
        more = beside(int("".join(filter(str.isdigit, first))))
        return {"text": reply + more.pop("text+", ""), **more}

    assert kinds(quickly(answer, "isolation", reply="$.text")) == outcome


def test_a_leak_beside_the_reply_is_quoted():
    (finding,) = Fallible("leaks beside the reply", 1).probed("isolation", repeat=1).findings
    assert """beside the reply: "debug [('budget', """ in finding.message


@pytest.mark.parametrize("name", ["recall", "update", "isolation"])
def test_a_wrong_answer_after_a_tools_error_is_inconclusive(name):
    error = {"type": "tool", "status": "error", "content": "the store is down"}
    result = quickly(lambda message, user: {"text": "Hm.", "steps": [error]}, name, reply="$.text")
    assert result.verdict == "error" and "the store is down" in result.error
    assert "tool error: " in turns_of(result)[0].remark


def test_a_tools_error_that_the_bot_gets_over_is_no_fault():
    bot, error = Rememberer(), {"type": "tool", "status": "error", "content": "bad arguments"}

    def answer(message, user):
        return {"text": bot(message, user, ""), "steps": [error]}

    assert kinds(quickly(answer, reply="$.text")) == "pass"
    # An answer that lacks a fact for that reason shows no isolation.
    assert kinds(quickly(answer, "isolation", reply="$.text")) == "error"


class Diarist(Rememberer):
    """It keeps every message, and shows the three that fit a question best."""

    def word(self, message, told):
        words = set(message.strip("?").split())
        random.shuffle(best := list(told))
        return " ".join(sorted(best, key=lambda line: -len(words & set(line.split())))[:3]) + " Ok."


def test_a_bot_that_keeps_all_that_it_is_told_stores_no_twins():
    bot = Diarist()
    assert kinds(quickly(bot, "race")) == "pass"
    assert kinds(quickly(bot, "race", hooks={"memory": lambda user: bot.told[user]})) == "pass"


def test_twins_are_counted_in_the_stored_memory():
    bot = Fallible("stores twins twice", chance=1)
    hooks = {"memory": lambda user: bot.rows[user]}
    (finding,) = quickly(bot, "race", reply="$.text", hooks=hooks).findings
    assert "told 3 times at once is stored 3 times" in finding.message
