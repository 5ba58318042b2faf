"""A set that is written as words joined by commas, in whatever order it came."""

from dejaqa.compare.noise.setting import Pair
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import Reason

_WORD_LIST = lazy(r"[A-Za-z][\w.:-]*(?:, [A-Za-z][\w.:-]*){3,}")


def in_order(text: str) -> str:
    return ", ".join(sorted(text.split(", "))) if _WORD_LIST.fullmatch(text) else text


def explain(pair: Pair) -> Reason | None:
    return Reason.ORDER if in_order(pair.old) == in_order(pair.new) else None
