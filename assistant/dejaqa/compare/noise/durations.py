"""How long the server worked, as opposed to a span that someone configured or promised."""

import re

from dejaqa.compare.names import is_measured, is_span, is_timing, words
from dejaqa.compare.noise.setting import Pair, Setting
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import Reason
from dejaqa.compare.times import DAY
from dejaqa.compare.values import Number

_UNIT = "(?:(?:milli)?sec(?:ond)?s?|ns|us|µs|ms|s|m|h)"
PIECE = (
    r"(?<!_)(?:PT(?:\d+[HM])*\d+(?:\.\d+)?S"
    rf"|(?:\d+[hm])*\d+(?:\.\d+)? ?{_UNIT}(?![0-9A-Za-z_]))"
)
_SPELLED = lazy(r"(?:P?T?[\d.:]++ ?[A-Za-zµ]{0,12},? ?){1,5}")
_UNDER_A_MINUTE = lazy(r"(?:PT|0?0:00:)?[\d.]+ ?(?:[nuµm]?s|S|(?:\w+)?sec(?:ond)?s?)?")
_RUNNING = {"open", "since", "ago", "age", "old", "left", "remaining", "until", "overdue", "late"}
_FINE = lazy(r"\.\d{3,}|\.\d+ ?[nuµm]s")


def explain_piece(pair: Pair) -> Reason | None:
    """ "10s" is a setting, and "1.348229s" is a measurement."""
    texts = pair.old, pair.new
    in_fractions = is_span(pair.name) and all(re.search("[nuµm]s$", text) for text in texts)
    return Reason.DURATION if in_fractions or any(map(_FINE.search, texts)) else None


def explain_text(pair: Pair) -> Reason | None:
    spelling = _SPELLED if is_measured(pair.name) else _UNDER_A_MINUTE
    is_noise = is_timing(pair.name) and all(map(spelling.fullmatch, (pair.old, pair.new)))
    return Reason.DURATION if is_noise else None


def explain_number(pair: Pair) -> Reason | None:
    name, places = pair.name, max(Number(text).scale or 0 for text in (pair.old, pair.new))
    if "uptime" in words(name) and 90 <= float(pair.old) <= 100:
        return None  # A percentage, and no length of time.
    # A whole number that holds still under a name with no unit is a promise, unless it is tiny.
    is_work = is_timing(name) and (places > 1 or float(pair.old) <= 1)
    is_noise = is_measured(name) or is_work or (is_span(name) and places >= 4)
    return Reason.DURATION if is_noise else None


def explain_days(pair: Pair) -> Reason | None:
    """A count of days since or until something, which has moved by the days that have passed."""
    name, passed = set(words(pair.name)), abs(pair.setting.now - pair.setting.then) / DAY
    if not ("days" in name and name & _RUNNING):
        return None
    moved = abs(float(pair.new) - float(pair.old))
    return Reason.CLOCK if passed > 0.01 and abs(moved - passed) < 1 else None


def is_masked(piece: str, _: Setting) -> bool:
    return bool(_FINE.search(piece))
