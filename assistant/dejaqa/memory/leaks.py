"""Which of the run's facts reached a client, in the reply or beside it."""

from __future__ import annotations

import re
from collections.abc import Collection

from dejaqa.memory.anchors import held, is_number
from dejaqa.memory.facts import Fact

_PROSE = re.compile(r"[^\W\d_]{2,}\W+[^\W\d_]{2,}\s|\s[^\W\d_]{2,}\s|[\u4e00-\u9fff]")


def facts_among(facts: Collection[Fact], reply: str, rest: list[str]) -> list[Fact]:
    """`rest` holds every other key, string and number that the client was sent.

    A server's own ids and counters would equal one of a run's amounts now and then. So beside
    the reply, an amount counts in a sentence, or where the fact's name is sent with it.
    """
    values = held("\n".join([reply, *rest]), [fact.value for fact in facts])
    return [
        fact
        for fact in (facts if values else ())
        if fact.value in values and (not is_number(fact.value) or _is_meant(fact, reply, rest))
    ]


def _is_meant(fact: Fact, reply: str, rest: list[str]) -> bool:
    name = fact.name.casefold()
    is_named = any(name in text.casefold() and " " not in text for text in rest)
    telling = (t for t in rest if is_named or name in t.casefold() or _PROSE.search(t))
    return bool(held("\n".join([reply, *telling]), [fact.value]))
