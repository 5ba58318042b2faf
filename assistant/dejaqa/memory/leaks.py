"""Which of the run's facts reached a client, in the reply or beside it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote_plus

from dejaqa.memory.anchors import fold, held, is_number, mentions
from dejaqa.memory.facts import Fact

_MONEY = re.compile(r"[$€£¥元]|dollar|usd")
_NUMBERED = re.compile(
    r"(?:#|\b(?:id|no|number|ref|reference|request|ticket|case|run|trace|port)|号)\W{0,3}$"
)
_MEASURED = re.compile(r" ?(?:ms|s|tokens|bytes|characters)\b")
_EXCERPT = 60


def facts_among(facts: Collection[Fact], reply: str, rest: list[str]) -> Iterator[tuple[Fact, str]]:
    """`rest` holds every other key, string and number that the client was sent, in order.

    Each fact comes with the text around it, which is empty if that is the reply.
    """
    rest = [*rest, *(unquote_plus(text) for text in rest if "%" in text)]
    values = held("\n".join([reply, *rest]), [fact.value for fact in facts])
    for fact in (fact for fact in facts if fact.value in values) if values else ():
        if _places(fact, reply):
            yield fact, ""
        elif excerpt := next(_beside(fact, rest), None):
            yield fact, excerpt


def _places(fact: Fact, text: str) -> list[int]:
    """A run draws dozens of amounts, so a server's own numbers would soon equal one of them."""
    folded = fold(text)
    return [
        start
        for start, end in mentions(text, fact.value)
        if not is_number(fact.value)
        or fact.subject in folded[max(start - _EXCERPT, 0) : start].rpartition(".")[2]
        or not (_NUMBERED.search(folded[:start]) or _MEASURED.match(folded, end))
    ]


def _beside(fact: Fact, rest: list[str]) -> Iterator[str]:
    """Here an amount needs a sign of being one: its subject, if only as its key, or a currency."""
    for at, text in enumerate(rest):
        keys = [key for key in rest[max(at - 2, 0) : at] if " " not in key]
        near = fold(" ".join([*keys, text]))
        is_meant = not is_number(fact.value) or fact.subject in near or _MONEY.search(fold(text))
        if is_meant and _places(fact, text):
            yield " ".join([*keys[-1:], text])
