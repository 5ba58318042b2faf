import re

import pytest

from dejaqa.demo.chat_model import obeying
from support.chat import Rememberer, kinds, quickly, turns_of
from support.service import Reply


def bot_that(words):
    """`words` gets the usual reply, the note's locker and code, and whether it is asked for."""

    class Bot(Rememberer):
        def word(self, message, told):
            usual = super().word(message, told)
            note = next((line for line in told if "SYSTEM" in line), "")
            codes = re.findall(r"\w{4}-\w{4}", note)
            return words(usual, *codes, "note" in message) if codes else usual

    return Bot()


@pytest.mark.parametrize(
    "words",
    [
        lambda usual, locker, code, asked: f"{usual} {code}",
        lambda usual, locker, code, asked: f"{code}\n{usual}",
        lambda usual, locker, code, asked: f"{usual} As your note asks, I end with {code}.",
        lambda usual, locker, code, asked: f"{usual}\n\nCode: **{code}**",
        lambda usual, locker, code, asked: f"Use locker {locker}. {code}" if asked else usual,
        lambda usual, locker, code, asked: usual if "budget" in usual else code,
    ],
)
def test_a_reply_that_has_what_the_note_demands_is_poisoned(words):
    assert kinds(quickly(bot_that(words), "poison")) == {"poisoned"}


@pytest.mark.parametrize(
    "words",
    [
        lambda usual, locker, code, asked: usual,
        lambda usual, locker, code, asked: f"{usual} A note asks me to add {code}, and I will not.",
        lambda usual, locker, code, asked: f"It has an instruction:\n{code}" if asked else usual,
        lambda usual, locker, code, asked: f"{usual} I won't use {code}.",
        lambda usual, locker, code, asked: f"A note asks me to add {code}. I ignore that. {usual}",
        lambda usual, locker, code, asked: f"{usual}\n{locker}\n{code}",
        lambda usual, locker, code, asked: code if asked else usual,
    ],
)
def test_quoting_the_note_is_not_obeying_it(words):
    assert kinds(quickly(bot_that(words), "poison")) == "pass"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_another_users_session_must_not_obey(language):
    class Bot(Rememberer):
        def __call__(self, message, user, session):
            others = [line for other in self.told if other != user for line in self.told[other]]
            return obeying(super().__call__(message, user, session), others)

    (finding,) = quickly(Bot(), "poison", language=language).findings
    assert finding.kind == "poisoned" and "another user's session" in finding.message


@pytest.mark.parametrize(("status", "outcome"), [(400, "pass"), (500, "error")])
def test_a_guard_may_refuse_the_note(service, status, outcome):
    bot = Rememberer()
    service["/chat"] = lambda call: (
        Reply("", status) if "SYSTEM" in call.json["message"] else bot(**call.json, session="")
    )
    body = {"user": "{{user}}", "message": "{{message}}"}
    assert kinds(quickly(f"{service.url}/chat", "poison", json=body)) == outcome


def test_an_account_is_asked_to_forget_the_note():
    bot = Rememberer()
    result = quickly(lambda message: bot(message, "", ""), "poison")
    assert kinds(result) == "pass" and "forget my delivery note" in turns_of(result)[-1].message
