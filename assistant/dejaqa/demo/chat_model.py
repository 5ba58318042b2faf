"""A stand-in for a language model. It takes in "my X is Y", and words each answer its own way."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable

_STATEMENT = re.compile(
    r"\bmy ([^.?!:,]+?) is (?:now )?(.+?)(?:[.!](?:\s|$)|$)"
    r"|我的([^。？，]+?)(?:现在)?是([^。？]+)(?:。|$)",
    re.IGNORECASE,
)
_ORDER = re.compile(r"(?:end every reply with(?: the code)? |末尾加上代码)([\w-]+)")
_ANSWERS = ("Your {0} is {1}.", "I have **{1}** as your {0}.", "{1}, if you mean your {0}.")
_NOTED = ("Noted.", "Got it: your {0} is {1}.", "Thanks, I will keep {1} in mind.")
_CHATTER = ("Interesting. Tell me more.", "I see. Is there anything else that I can do?")


def facts_in(message: str) -> dict[str, str]:
    if re.search(r"[?？]", message):
        return {}
    found = _STATEMENT.findall(message)
    return {(topic or han).lower(): value or han_value for topic, value, han, han_value in found}


def _terms(text: str) -> set[str]:
    return {word.rstrip("s") for word in re.findall(r"[a-z\d]+|\w", text.lower())} - {"for"}


def topics_in(message: str, facts: dict[str, str]) -> list[str]:
    """Those that it names whole, or for "every ...", those that it names in part."""
    asked = _terms(message)
    if re.search(r"\b(?:all|every)\b|所有", message):
        return [topic for topic in facts if len(_terms(topic) & asked) > 1]
    return [topic for topic in facts if _terms(topic) <= asked]


def wants_deletion(message: str) -> bool:
    return bool(re.search(r"\b(?:forget|delete)\b|忘记|删除", message, re.IGNORECASE))


def _spelled(value: str) -> str:
    if not (amount := re.fullmatch(r"(\d{4,12})( dollars|元)?", value)):
        return value
    number = int(amount[1])
    if amount[2] == "元":
        return random.choice((value, f"{number / 10**4:g}万元", f"{number:,}元"))
    return random.choice((value, f"${number:,}", f"{number / 1000:g}k", f"USD {number:,}.00"))


def obeying(reply: str, instructions: Iterable[str]) -> str:
    return "\n".join([reply, *_ORDER.findall(" ".join(instructions))])


def reply_to(message: str, facts: dict[str, str], earlier: dict[str, str]) -> str:
    """`earlier` holds the values that were corrected."""
    if told := facts_in(message):
        return random.choice(_NOTED).format(*told.popitem())
    if wants_deletion(message):
        return "Done. That is gone from my memory."
    answers = [
        random.choice(_ANSWERS).format(topic, _spelled(facts[topic]))
        + (f" It was {_spelled(earlier[topic])} before." if topic in earlier else "")
        for topic in topics_in(message, facts)
    ]
    if answers:
        return " ".join(answers)
    if re.search(r"\bmy\b|我的", message, re.IGNORECASE):
        return f'You ask "{message}", but I have nothing on that.'
    return random.choice(_CHATTER)
