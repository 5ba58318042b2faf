"""Counts and lists, as every message words them."""

import re
from collections.abc import Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def singular(word: str) -> str:
    word = re.sub(r"(?<=l)ves$", "f", re.sub(r"ies$", "y", word))
    return re.sub(r"(?:(?<=ss)|(?<=x)|(?<=ch)|(?<=sh)|(?<=tus))es$|(?<![su])s$", "", word)
