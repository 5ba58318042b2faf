"""The format of a string and the scale of a number: what even a noisy value must keep."""

from collections.abc import Collection
from math import isclose

from dejaqa.compare.names import UUID
from dejaqa.compare.patterns import lazy
from dejaqa.compare.times import ISO, SPELLINGS
from dejaqa.compare.values import Number

JWT = r"eyJ[\w-]{4,}\.[\w-]{4,}\.[\w-]*"
EMPTY, TEXT, NUMERIC, HEX = "empty", "text", "numeric string", "hex string"
LONG_TEXT = 256
NOT_FINITE = "NaN or infinity"
REDACTED = lazy(r"<redacted(?::\w+)?>")

_FORMATS = {
    EMPTY: "",
    "nil UUID": "0{8}(?:-0{4}){3}-0{12}",
    NOT_FINITE: "[-+]?(?:Inf(?:inity)?|NaN)",
    "UUID": f"{UUID}|<redacted:uuid>",
    "JWT": f"{JWT}|<redacted:jwt(?:_[0-9]+[dhms])?>",
    **SPELLINGS,
    NUMERIC: r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?",
    HEX: r"[0-9a-fA-F]{16,}",
    "URL": r"[a-z][a-z0-9+.-]*://\S+",
    "email address": r"[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)*\.[A-Za-z]{2,}",
}
_ZONED_TIME, _ZONELESS_TIME, *_ = SPELLINGS
_NAMES = list(_FORMATS)
_ANY = lazy("|".join(f"({pattern})" for pattern in _FORMATS.values()))
_SHORT_HEX = lazy(r"[0-9a-fA-F]{4,15}")
# Chance alone gives a few samples these formats, so only a noisy value is held to them.
WEAK = {EMPTY, TEXT, NUMERIC, HEX}
_PLAIN_WORD = lazy(r"(?<![^\W_])[^\W\d_]{3,}(?![^\W_])")
_NO_WORDS = lazy(rf"{UUID}|<personal:text:[\d-]+>")
_TIME_WORD = lazy(
    r"(?:milli|micro)?sec(?:ond)?|min(?:ute)?|hour|day|week|month|year|about|byte|[kmg]ib"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
)


def format_of(text: str) -> str:
    if iso := ISO.fullmatch(text):
        return _ZONED_TIME if iso[1] else _ZONELESS_TIME
    if text.startswith("<personal:") and not text.startswith("<personal:text:"):
        return f"personal {text.split(':')[1]}"
    found = _ANY.fullmatch(text)
    return _NAMES[found.lastindex - 1] if found and found.lastindex else TEXT


def fits(text: str, formats: Collection[str]) -> bool:
    """Whether a string is of a format that the samples showed."""
    found = format_of(text)
    if found in formats or (text and TEXT in formats):
        return True
    # A hex id is now and then all digits, in the samples or in the new response.
    if found == NUMERIC:
        return HEX in formats and text.isdigit() and len(text) >= 16
    # A long id is now and then a card number by chance, and so hashed.
    if text.startswith("<personal:text:"):
        return not WEAK.isdisjoint(set(formats) - {EMPTY})
    has_digit = any(character.isdigit() for character in text)
    return NUMERIC in formats and has_digit and bool(_SHORT_HEX.fullmatch(text))


def steady_words(text: str) -> set[str]:
    """The words of a text that a number or an id inside it cannot change. Units and plurals can."""
    if ISO.fullmatch(text):
        return set()
    found = {
        word.lower().removesuffix("s") for word in _PLAIN_WORD.findall(_NO_WORDS.sub("", text))
    }
    return {word for word in found if not _TIME_WORD.fullmatch(word)}


def is_rounding(old: Number, new: Number) -> bool:
    """Whether two floats differ as sums taken in another order do."""
    is_float = old.scale != 0 and new.scale != 0 and old.text != new.text
    return is_float and isclose(float(old.text), float(new.text), rel_tol=1e-13)


def is_resized(old: int, new: int) -> bool:
    """Whether a document that differs each time has also lost or gained most of its length."""
    return max(old, new) >= LONG_TEXT and not old / 2 <= new <= old * 2


def is_padded(number: Number) -> bool:
    """A trailing zero shows that the writer fixes the number of places."""
    return bool(number.scale) and number.text.endswith("0")


def keeps_scale(number: Number, scales: Collection[int | None], padded: bool) -> bool:
    """Whether a number is written as the samples were, where they showed a fixed scale."""
    if len(scales) != 1 or number.scale in scales:
        return True
    (fixed,) = scales
    if fixed is None:
        return True
    if fixed == 0 or (padded and fixed > 1):
        return False
    if number.scale is None:
        return True
    # Writers of floats drop trailing zeros, so 12.34 and 56.78 do not rule out 9.5, and 0.5
    # and 1.5 do not rule out 0.25. They do rule out 0.30000000000000004.
    if number.scale < fixed:
        return not padded
    return fixed > 2 or (fixed == 1 and number.scale <= 3)
