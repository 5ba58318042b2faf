"""Finding a known value in a freely worded reply."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from dejaqa.memory.numbers import Span, numbers_in

# Markdown's emphasis and escapes, TeX's braces, and characters of no width.
_UNSEEN = re.compile(r"[*`\\{}\u00ad\u200b-\u200d\u2060\ufeff]")
_DASHES = re.compile(r"[\u2010-\u2015\u2212]")
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?", re.ASCII)
_LETTER = r"[a-z\d\u00c0-\u052f]"
# Footnote marks, which would join the value beside them once they are plain digits and letters.
_RAISED = re.compile(
    r"[\u00aa\u00b2\u00b3\u00b9\u00ba\u02b0-\u02b8\u1d2c-\u1dbf\u2070-\u209c\u2120\u2122"
    r"\u2460-\u24ff\u2776-\u2793]"
)
_GAPS = re.compile(r"[\s-]")


@lru_cache(maxsize=64)
def fold(text: str) -> str:
    """Without differences of case, width, spacing and emphasis."""
    # A full-width comma parts a list, and would pass for a mark of thousands once it is narrow.
    text = re.sub(r"(?<=[0-9])，(?![0-9]{3}(?![0-9]))", "， ", text)
    text = _RAISED.sub(" ", text)
    folded = _DASHES.sub("-", _UNSEEN.sub("", unicodedata.normalize("NFKC", text).casefold()))
    return re.sub(r"[^\S\n]+", " ", folded).strip()


@lru_cache(maxsize=64)
def _numbers(folded: str) -> list[tuple[Decimal, Span]]:
    return list(numbers_in(folded))


def _letters(anchor: str) -> str:
    return _GAPS.sub("", fold(anchor)) or anchor


def is_number(anchor: str) -> bool:
    return bool(_NUMBER.fullmatch(anchor))


@lru_cache(maxsize=4096)
def _key(anchor: str) -> Decimal | str:
    return Decimal(anchor.replace(",", "")) if is_number(anchor) else _letters(anchor)


@lru_cache(maxsize=1024)
def _pattern(anchor: str) -> re.Pattern[str]:
    """Spaces and hyphens may come and go, as in a code that is read out."""
    letters = _letters(anchor)
    before = f"(?<!{_LETTER})" if re.match(_LETTER, letters) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, letters[-1]) else ""
    return re.compile(before + r"[\s-]{0,3}".join(map(re.escape, letters)) + after)


def mentions(text: str, anchor: str) -> list[Span]:
    """Where the folded text holds the anchor."""
    folded = fold(text)
    if isinstance(wanted := _key(anchor), Decimal):
        return sorted({span for number, span in _numbers(folded) if number == wanted})
    return [found.span() for found in _pattern(anchor).finditer(folded)]


def holds(text: str, anchor: str) -> bool:
    return bool(mentions(text, anchor))


def held(text: str, anchors: Iterable[str]) -> set[str]:
    """Those of many anchors that it holds. Few get past a plain search for their letters."""
    folded = fold(text)
    packed, numbers = _GAPS.sub("", folded), {number for number, _ in _numbers(folded)}
    return {
        anchor
        for anchor in anchors
        if (
            key in packed and holds(text, anchor)
            if isinstance(key := _key(anchor), str)
            else key in numbers
        )
    }
