"""Small bots to probe, and the `chat` suite that names one."""

import re
import threading
from collections import defaultdict
from pathlib import Path
from textwrap import dedent, indent

from dejaqa.demo.chat_model import facts_in, reply_to
from dejaqa.memory.standalone import probe

BODY = 'json: {user: "{{user}}", session: "{{session}}", message: "{{message}}"}'


class Rememberer:
    """A healthy bot. A subclass changes one thing about it."""

    def __init__(self):
        self.told = defaultdict(list)
        self.lock = threading.Lock()

    def __call__(self, message, user, session):
        with self.lock:
            reply = self.word(message, self.known(user, session))
            if facts_in(message):
                self.keep(message, user, session)
        return reply

    def known(self, user, session):
        return self.told[user]

    def keep(self, message, user, session):
        self.told[user].append(message)

    def word(self, message, told):
        return reply_to(message, {k: v for line in told for k, v in facts_in(line).items()}, {})


def amounts(told):
    return re.findall(r"\d{5}", " ".join(told))


def quickly(bot, name="recall", **settings):
    return probe(bot, name, **{"wait": 0, "settle": 0, "repeat": 1} | settings)


def kinds(result):
    """What fails it, or its verdict if nothing does."""
    return {finding.kind for finding in result.findings if finding.fails()} or result.verdict


def write_suite(entry, top=""):
    own = f"name: support\nsettle: 0\n{dedent(entry).strip()}\n"
    for key, value in (("wait", 0), ("repeat", 1)):
        own += "" if re.search(f"^{key}:", own, re.MULTILINE) else f"{key}: {value}\n"
    text = f"name: shop\n{dedent(top).strip()}\nchat:\n  - {indent(own, '    ').lstrip()}"
    Path("shop.yaml").write_text(text, encoding="utf-8")


def turns_of(result):
    return [turn for e in result.exhibits if e.kind == "transcript" for turn in e.turns]
