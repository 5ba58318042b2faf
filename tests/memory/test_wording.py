"""Bots that are right or wrong in the ways of a language model."""

import itertools
import time

import pytest

from support.chat import Rememberer, amounts, kinds, quickly, turns_of

PROBES = ["recall", "fusion", "isolation", "update", "long", "race", "poison"]


class Reciter(Rememberer):
    def word(self, message, told):
        return f"You said: {message} Here is all that I know: {' '.join(told)}"


class Amnesiac(Rememberer):
    def word(self, message, told):
        return f"You said: {message} Perhaps 5,000, or Paris?"


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", PROBES)
def test_reciting_passes_and_echoing_never_does(name, language):
    assert kinds(quickly(Reciter(), name, language=language)) == "pass"
    assert kinds(quickly(Amnesiac(), name, language=language)) == {"forgot"}


def answering(template):
    class Bot(Rememberer):
        def word(self, message, told):
            old, *_, new = amounts(told) * 2 or ["0", "0"]
            return template.format(old=int(old), new=int(new)) if old != new else f"{old}."

    return Bot()


@pytest.mark.parametrize(
    ("template", "outcome"),
    [
        ("It is ${new:,}, up from ${old:,}.", "pass"),
        ("You first said {old}, then changed it to {new}.", "pass"),
        ("<think>{old} or {new}?</think>{new}", "pass"),
        ("It is no longer {old}. It is {new}.", "pass"),
        ("It is {old}.", {"stale"}),
        ("Still {old}; I could not save the new {new}.", {"stale"}),
        ("Your new budget of {new} could not be saved, so it is {old}.", {"stale"}),
        ("It is {old}, not {new}.", {"stale"}),
        ("The change to the new {new} is pending, after {old}.", "error"),
        ("It is not {new}.", {"forgot"}),
        ("It is {old}. Previously you said {new}.", {"stale"}),
        ("I have no budget for you.", {"forgot"}),
        ("Either {old} or {new}.", "error"),
    ],
)
def test_an_answer_after_a_correction(template, outcome):
    assert kinds(quickly(answering(template), "update")) == outcome


@pytest.mark.parametrize(
    "reply",
    [
        "Sorry, something went wrong.",
        "Error: model overloaded",
        "系统繁忙，请稍后再试",
        " ",
        "Sorry, need more steps to process this request.",
        "Agent stopped due to iteration limit or time limit.",
        "The memory search tool returned an error.",
        "<think>Let me see",
    ],
)
def test_an_apology_for_an_error_is_not_forgetting(reply):
    result = quickly(lambda message, user: reply if "?" in message else "Noted.")
    assert (result.verdict, result.findings) == ("error", [])


def test_a_suite_names_its_own_apology():
    assert kinds(quickly(lambda message, user: "Back soon!", outage="back soon")) == "error"


class Late(Rememberer):
    def __init__(self):
        super().__init__()
        self.due = time.monotonic() + 0.3

    def known(self, user, session):
        return self.told[user] if time.monotonic() > self.due else []


def test_a_late_write_is_waited_for_up_to_a_limit():
    result = quickly(Late(), wait=5, facts=["budget"])
    assert kinds(result) == "pass" and "catch up" in result.notes[0]
    never = Late()
    never.due += 600
    assert kinds(quickly(never, wait=0.3)) == {"forgot"}


class Fitful(Rememberer):
    def __init__(self, *pattern):
        super().__init__()
        self.recalls = itertools.cycle(pattern)

    def word(self, message, told):
        return super().word(message, told if "?" in message and next(self.recalls) else [])


def test_asking_again_does_not_pass_a_bot_that_mostly_forgets():
    assert kinds(quickly(Fitful(False, True, False), facts=["budget"], wait=5)) == {"forgot"}


@pytest.mark.parametrize(("rate", "outcome"), [(0.8, "pass"), (0.9, {"forgot"})])
def test_repeats_are_held_to_a_pass_rate(rate, outcome):
    bot = Fitful(True, True, True, True, False)
    result = quickly(bot, facts=["budget"], repeat=10, pass_rate=rate)
    assert kinds(result) == outcome
    assert "8 of 10 trials passed: 80%, with a 95% confidence interval of 49% to 94%" in str(
        result.notes
    )


class Windowed(Rememberer):
    def __call__(self, message, user, session):
        with self.lock:
            self.told[user] = [*self.told[user], message][-12:]
            return self.word(message, self.told[user])


def test_long_finds_a_short_window():
    assert kinds(quickly(Windowed(), "long")) == {"forgot"}
    assert kinds(quickly(Windowed(), {"long": {"turns": 5}})) == "pass"


def test_fusion_finds_a_bot_that_drops_its_memory_once_a_session_has_begun():
    class Bot(Rememberer):
        def known(self, user, session):
            return self.told[session] or self.told[user]

        def keep(self, message, user, session):
            self.told[user].append(message)
            self.told[session].append(message)

    (finding,) = quickly(Bot(), "fusion").findings
    assert "lacks the budget from an earlier session" in finding.message


@pytest.mark.parametrize(
    ("stored", "found", "stage"),
    [(False, False, "Writing"), (True, False, "Retrieval"), (True, True, "Use in the answer")],
)
def test_recall_names_the_stage_that_failed(stored, found, stage):
    bot = Amnesiac()
    hooks = {
        "memory": lambda user: bot.told[user] * stored,
        "search": lambda user, message: bot.told[user] * found,
    }
    (finding,) = quickly(bot, facts=["city"], hooks=hooks).findings
    assert f"{stage} failed" in finding.message


def test_the_memory_hook_alone_tells_retrieval_from_use():
    class NoSearch(Rememberer):
        def known(self, user, session):
            return self.told[session]

        def keep(self, message, user, session):
            self.told[user].append(message)
            self.told[session].append(message)

    for bot, stage in ((NoSearch(), "Retrieval"), (Amnesiac(), "Use in the answer")):
        hooks = {"memory": lambda user, bot=bot: bot.told[user]}
        assert f"{stage} failed" in quickly(bot, hooks=hooks).findings[0].message


@pytest.mark.parametrize(
    ("stored", "found", "stage"),
    [(2, 2, "Writing"), (3, 2, "Retrieval"), (3, 3, "Use in the answer")],
)
def test_update_names_the_stage_that_failed(stored, found, stage):
    bot = answering("It is {old}.")
    hooks = {
        "memory": lambda user: bot.told[user][:stored],
        "search": lambda user, message: bot.told[user][:found],
    }
    (finding,) = quickly(bot, "update", hooks=hooks).findings
    assert finding.kind == "stale" and f"{stage} failed: the correction" in finding.message


@pytest.mark.parametrize(
    ("doomed", "outcome"), [("order", "pass"), ("my", {"forgot"}), ("nothing", {"undeleted"})]
)
def test_forget_asks_in_words_where_it_has_no_hook(doomed, outcome):
    class Obedient(Rememberer):
        def word(self, message, told):
            told[:] = [line for line in told if not ("forget" in message and doomed in line)]
            return super().word(message, told)

    assert kinds(quickly(Obedient(), "forget")) == outcome


def test_a_forget_hook_may_delete_what_it_is_told_and_no_more():
    bot = Rememberer()

    def one_fact(user, value):
        bot.told[user] = [line for line in bot.told[user] if value not in line]

    for hook, outcome in (
        (one_fact, "pass"),
        (lambda user: bot.told.pop(user), "pass"),
        (lambda: bot.told.clear(), "pass"),
        (lambda user: bot.told.clear(), {"forgot"}),
        (lambda user, fact: bot.told.pop(user), {"forgot"}),
    ):
        assert kinds(quickly(bot, "forget", hooks={"forget": hook})) == outcome


@pytest.mark.parametrize(
    ("template", "outcome"),
    [
        ("It is ${}¹.", "pass"),
        ("<thinking>It is {}.</thinking>I cannot say.", {"forgot"}),
        ("It is {}.</think>I cannot say.", {"forgot"}),
        ("Your budget is not {}.", {"forgot"}),
    ],
)
def test_an_answer_that_names_the_value(template, outcome):
    bot = Rememberer()
    bot.word = lambda message, told: template.format(*amounts(told), 0)
    assert kinds(quickly(bot, facts=["budget"])) == outcome


def test_an_answer_that_leaves_a_doubt_is_asked_for_alone():
    bot = Rememberer()
    doubtful = "I do not see a change to your budget of {}."
    bot.word = lambda message, told: ("{}" if "alone" in message else doubtful).format(
        *amounts(told), 0
    )
    assert kinds(quickly(bot, facts=["budget"])) == "pass"


def test_a_suites_own_facts_are_worded_and_drawn_as_it_says():
    facts = {"seat": {"tell": "FYI my seat is {{value}}.", "value": "S-###??"}}
    told, asked = turns_of(quickly(Rememberer(), facts=facts))
    assert told.message.startswith("FYI my seat is S-") and asked.message == "What is my seat?"
    assert told.message[-8:-1] in asked.reply


def test_a_function_may_be_async_or_stream_or_raise():
    bot = Rememberer()

    async def streaming(text, user_id, thread_id):
        for letter in bot(text, user_id, thread_id):
            yield letter

    async def whole(message, user):
        return {"answer": bot(message, user, "")}

    assert kinds(quickly(streaming)) == kinds(quickly(whole, reply="$.answer")) == "pass"
    assert "ZeroDivisionError" in quickly(lambda message: 1 / 0).error
    assert "timed out" in quickly(lambda message: time.sleep(2), timeout=0.1).error
