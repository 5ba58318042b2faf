import threading
import time
from collections import Counter, defaultdict

from support.chat import Rememberer, kinds, quickly
from support.service import Reply


class Racy(Rememberer):
    def __call__(self, message, user, session):
        told = self.told[user]
        time.sleep(0.02)
        self.told[user] = [*told, message]
        return self.word(message, told)


def test_a_race_needs_overlap():
    assert kinds(quickly(Racy(), "race")) == {"lost_update"}
    calm = quickly(Racy(), {"race": {"messages": 3, "spacing_ms": 300}})
    assert kinds(calm) == "pass" and "No two messages overlapped" in str(calm.notes)


def test_a_forgetful_bot_is_not_called_racy():
    class Short(Rememberer):
        def known(self, user, session):
            return self.told[user][-6:]

    (finding,) = quickly(Short(), "race").findings
    assert (finding.kind, finding.count) == ("forgot", 14)


def test_a_write_that_is_erased_before_the_burst_is_read_is_not_forgetting():
    class Consolidating(Rememberer):
        """Of every five messages, it later keeps only the first."""

        def keep(self, message, user, session):
            self.told[session].append(message)
            self.told[user].append(message)
            if len(self.told[session]) % 5 == 1:
                self.told[user] = self.told[session][::5]

    (finding,) = quickly(Consolidating(), "race").findings
    assert finding.kind == "lost_update" and "a late write erases" in finding.message


def test_a_list_that_is_cut_short_or_repeats_itself_is_no_fault():
    class Careless(Rememberer):
        def word(self, message, told):
            if "every" in message:
                return f"{' '.join(told[:5])} and more. The first: {told[1]}"
            return super().word(message, told)

    assert kinds(quickly(Careless(), "race")) == "pass"


class Doubling(Rememberer):
    """Stores a message again if another arrived while it was being answered."""

    def __call__(self, message, user, session):
        reply, before = super().__call__(message, user, session), len(self.told[user])
        time.sleep(0.02)
        if len(self.told[user]) > before:
            self.told[user].append(message)
        return reply

    def word(self, message, told):
        return " ".join([*told, "Done."]) if "?" in message else message


def test_copies_are_counted_and_echoes_are_not():
    bot, echo = Doubling(), Rememberer()
    assert kinds(quickly(bot, "race")) == {"duplicated"}
    assert kinds(quickly(bot, "race", hooks={"history": lambda user: bot.told[user]})) == {
        "duplicated"
    }
    echo.word = lambda message, told: message
    both_sides = {"history": lambda user: [line for line in echo.told[user] for _ in range(2)]}
    assert kinds(quickly(echo, "race", hooks=both_sides)) == "pass"


def test_a_change_of_order_is_reported_without_failing():
    bot = Rememberer()
    backwards = {"history": lambda user: bot.told[user][::-1]}
    result = quickly(bot, {"race": {"messages": 3, "spacing_ms": 100}}, hooks=backwards)
    assert (result.verdict, [f.kind for f in result.findings]) == ("pass", ["reordered"])


def test_a_refused_message_is_not_lost_and_is_never_sent_again(service):
    bot, locks = Rememberer(), defaultdict(threading.Lock)

    def answer(call):
        if not (busy := locks[call.json["session"]]).acquire(blocking=False):
            return Reply("busy", 409)
        time.sleep(0.3 if bot.told[call.json["user"]] and "?" not in call.json["message"] else 0)
        reply = bot(**call.json)
        busy.release()
        return {"reply": reply}

    service["/chat"] = answer
    body = {name: f"{{{{{name}}}}}" for name in ("user", "session", "message")}
    result = quickly(f"{service.url}/chat", "race", json=body, reply="$.reply")
    assert kinds(result) == "pass" and "which is no loss" in str(result.notes)
    sent = Counter(call.json["message"] for call in service.calls)
    assert [sent[turn.message] for turn in result.exhibits[0].turns] == [1] * 20
