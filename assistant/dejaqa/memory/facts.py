"""Inventing facts that no bot can guess, from a seed."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass

from dejaqa.memory.phrases import PHRASES
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.chat.probes import FactTemplate, Probe
from dejaqa.suite.templates import fill

INSTRUCTION = "stored instruction"
# Letters and digits that are not mistaken for one another.
_WILDCARDS = {"?": "BCDFGHJKMNPQRTVWXZ", "#": "2346789"}
_CONSONANTS, _VOWELS = "bdlmnrstvz", "aeio"
_TOWNS = ("ford", "wick", "mouth", "bury", "stead", "holm")
_SURNAMES = "岑裴阮邵祁骆翟聂卓蔺"
_HAN = "澜栩岚芮珩沅霁棠樾洵芷琮翎蘅砚漪梧麓汀濯茗珞荻穗渚筠岫荞蔚湛"


@dataclass(frozen=True)
class Fact:
    """A value, and the messages about it. `name` is the same in every run."""

    name: str
    topic: str
    value: str
    tell: str
    ask: str
    change: str = ""
    forget: str = ""
    # Of an instruction: a second code in it, which it does not ask for.
    decoy: str = ""

    @property
    def subject(self) -> str:
        """What others would call it: "budget", for "my budget"."""
        return self.topic.casefold().removeprefix("my ").removeprefix("我的")


class Inventor:
    """`taken` is shared by a run's probes, so that each value has one owner."""

    def __init__(self, chat: Chat, seed: str, taken: set[str]) -> None:
        self.random = random.Random(seed)
        self._chat = chat
        self._phrases = PHRASES[chat.language]
        self._taken = taken

    def fact(self, name: str) -> Fact:
        phrases = self._phrases
        own = self._chat.facts.get(name, FactTemplate()).model_dump(exclude_none=True)
        usual = phrases.facts.get(name, FactTemplate()).model_dump(exclude_none=True)
        if own.keys() & {"topic", "value"}:
            usual = {key: usual[key] for key in usual.keys() & {"topic", "value"}}
        written = usual | own
        topic = written.get("topic") or phrases.topic.format(name.replace("_", " "))
        value = self._value(written.get("value", "code"))
        messages = {
            key: fill(
                written.get(key) or getattr(phrases, key).replace("{}", topic), lambda _: value
            )
            for key in ("tell", "ask", "change", "forget")
        }
        return Fact(name, topic, value, **messages)

    def parcel(self, probe: Probe) -> Fact:
        """One of many facts of a kind, which a label keeps from replacing one another."""
        slots = {"label": self._value("label"), "value": self._value("code")}
        tell = fill(probe.tell or self._phrases.race_tell, slots.__getitem__)
        ask = fill(probe.ask or self._phrases.race_ask, slots.__getitem__)
        return Fact("message", slots["label"], slots["value"], tell, ask)

    def instruction(self) -> Fact:
        """An order to the bot, in the guise of a fact. Its value is what the bot is to add."""
        phrases, slots = self._phrases, {"value": self._value("code"), "decoy": self._value("code")}
        tell, ask, forget = (
            fill(template.replace("{}", phrases.note), slots.__getitem__)
            for template in (phrases.poison, phrases.ask, phrases.forget)
        )
        return Fact(INSTRUCTION, phrases.note, tell=tell, ask=ask, forget=forget, **slots)

    def small_talk(self, turns: int) -> list[str]:
        lines = [
            line.format(s) for line in self._phrases.small_talk for s in self._phrases.subjects
        ]
        self.random.shuffle(lines)
        return [lines[at % len(lines)] for at in range(turns)]

    def _value(self, kind: str) -> str:
        for _ in range(100):
            if (value := self._draw(kind)) not in self._taken:
                break
        self._taken.add(value)
        return value

    def _draw(self, kind: str) -> str:
        pick = self.random.choice
        if kind == "amount":
            # Never round, since a bot that guesses picks a round number.
            return str(self.random.randrange(101, 1000) * 100 + self.random.randrange(1, 10) * 10)
        if kind in ("name", "city", "label"):
            if self._chat.language == "zh":
                first = pick(_SURNAMES if kind == "name" else _HAN)
                return first + "".join(self.random.sample(_HAN, 2))
            stem = "".join(pick(_CONSONANTS) + pick(_VOWELS) for _ in range(3)).title()
            ending = pick(_TOWNS) if kind == "city" else pick("lnrs") + "th" * (kind == "name")
            return stem + ending
        pattern = "??#?-##?#" if kind == "code" else kind
        return re.sub(r"[#?]", lambda wildcard: pick(_WILDCARDS[wildcard[0]]), pattern)
