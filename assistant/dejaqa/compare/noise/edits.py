"""The difference between two values, as the pieces that changed and why each may have."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from dejaqa.compare.noise import clock, looks
from dejaqa.compare.noise.echoes import recognise_echo
from dejaqa.compare.noise.setting import Pair, Setting
from dejaqa.compare.noise.table import NUMBERS, PIECES, TEXTS, Recogniser
from dejaqa.compare.noise.word_lists import in_order
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import DOUBTFUL, DRAWN, IDS, Reason
from dejaqa.compare.times import readings
from dejaqa.compare.values import shared_length

_PIECE = lazy(r"(?<![0-9A-Za-z])(?=[\w.-])(?:" + "|".join(f"({p.pattern})" for p in PIECES) + ")")
_IN_TEMPORARY = lazy(r"(?i)(?:[a-z]:)?(?:[/\\][\w. -]+){0,4}?[/\\](?:te?mp|T)[/\\]")
_WORD = lazy(r"([\w-]+)", re.ASCII)
_RUN = lazy(r"(?<![0-9A-Za-z])[0-9A-Za-z]{7,}")
_LAST_RUN = lazy(r"(?<![0-9A-Za-z+])[0-9A-Za-z+]*\Z")
_FIRST_RUN = lazy(r"[0-9A-Za-z+]*")
_LONG = 1000
_IN_NO_PIECE = '<";'


class Edit(NamedTuple):
    reason: str
    old: str
    new: str
    is_echo: bool = False

    @property
    def is_doubtful(self) -> bool:
        """Whether it is noise only where something else shows that the data was re-created."""
        return self.reason in DOUBTFUL


def edits_between(pair: Pair, is_number: bool = False) -> list[Edit] | None:
    """None where some of the difference is plainly data."""
    old, new, echoes = pair.setting.rebase(pair.old), pair.new, pair.setting.echoes
    pair = pair if old is pair.old else pair.part(old, new)
    if old == new:
        return [Edit(Reason.BASE_URL, old, new)]
    if echoes and (echo := recognise_echo(old, new, pair.name, echoes)):
        return [Edit(echo, old, new, is_echo=True)]
    is_time = not is_number and readings(old) and not old.isdigit()
    for explain in NUMBERS if is_number else (clock.explain,) if is_time else TEXTS:
        if edit := _edit(explain, pair):
            return [edit]
    if is_number:
        return [edit] if (old + new).isdigit() and (edit := _edit(looks.explain, pair)) else None
    if looks.is_picture(old):
        return None
    # Encoded text is data, unless what it encodes differs by noise alone, as a cursor may.
    if (was := looks.decoded(old)) and (now := looks.decoded(new)):
        inner = _by_pieces(pair._replace(old=was, new=now, name=""))
        is_id = any(edit.reason in IDS - {Reason.NAME} for edit in inner or ())
        return [Edit(Reason.SHORT_ID, old, new)] if is_id else inner
    edits = _in_parts(_by_pieces, pair) or _in_parts(_by_words, pair) or _as_token(old, new)
    if edits and _IN_TEMPORARY.match(old):
        return [e._replace(reason=Reason.TEMPORARY) if _is_drawn(e) else e for e in edits]
    return edits


def recognise_text(old: str, new: str, name: str, setting: Setting) -> str | None:
    """The kind of noise that explains the whole difference with no further evidence."""
    edits = edits_between(Pair(old, new, name, setting))
    return edits[0].reason if edits and not any(edit.is_doubtful for edit in edits) else None


def _is_drawn(edit: Edit) -> bool:
    return edit.reason in DRAWN or (
        edit.reason == Reason.NAME and not (edit.old + edit.new).isalpha()
    )


def _edit(explain: Recogniser, pair: Pair) -> Edit | None:
    reason = explain(pair)
    return Edit(reason, pair.old, pair.new) if reason else None


def _in_parts(find: Callable[[Pair], list[Edit] | None], pair: Pair) -> list[Edit] | None:
    """A long line, such as a minified page, is read only where it differs."""
    mark = len(pair.old) > _LONG and next((mark for mark in _IN_NO_PIECE if mark in pair.old), "")
    if not mark:
        return find(pair)
    olds, news = pair.old.split(mark), pair.new.split(mark)
    if len(olds) != len(news):
        return None
    edits: list[Edit] = []
    for was, now in compress(zip(olds, news, strict=True), map(ne, olds, news)):
        if (found := find(pair.part(was, now))) is None:
            return None
        edits += found
    return edits


def _by_pieces(pair: Pair) -> list[Edit] | None:
    """Both texts must have the same kinds of piece in the same places."""
    olds, news = _PIECE.split(pair.old), _PIECE.split(pair.new)
    if len(olds) != len(news):
        return None
    edits: list[Edit] = []
    for at in compress(count(), map(ne, olds, news)):
        was, now = olds[at], news[at]
        if was is None or now is None:
            return None
        part, kind = pair.part(was, now), at % (len(PIECES) + 1)
        if kind and (edit := _edit(PIECES[kind - 1].explain, part)):
            edits.append(edit)
        elif not kind and (found := _by_words(part)):
            edits += found
        else:
            return None
    return edits


def _by_words(pair: Pair) -> list[Edit] | None:
    olds, news = _WORD.split(pair.old), _WORD.split(pair.new)
    if len(olds) != len(news) or olds[::2] != news[::2]:
        return None
    edits = []
    for was, now in zip(olds[1::2], news[1::2], strict=True):
        if was != now:
            old, new = _middles(was, now)
            if not (edit := _edit(looks.explain, pair.part(old, new))):
                return None
            edits.append(edit)
    return edits


def _as_token(old: str, new: str) -> list[Edit] | None:
    """Base64 and the like, whose punctuation falls in other places each time."""
    was, now = _middles(old, new)
    are_alike = abs(len(was) - len(now)) <= len(was) // 8 and looks.is_redrawn(was, now)
    are_tokens = are_alike and looks.is_token(was, 0.2) and looks.is_token(now, 0.2)
    return [Edit(Reason.RANDOM_ID, was, now)] if are_tokens else None


def _middles(old: str, new: str) -> tuple[str, str]:
    """Without the whole words that both start and end with, such as `cus_`."""
    if old.isascii() and old.isalnum():
        return old, new
    found = _LAST_RUN.search(old[: shared_length(old, new)])
    start = found.start() if found else 0
    shared = shared_length(old[start:][::-1], new[start:][::-1])
    found = _FIRST_RUN.match(old, len(old) - shared)
    end = len(old) - found.end() if found else 0
    return old[start : len(old) - end], new[start : len(new) - end]


def mask(text: str, setting: Setting) -> str:
    """The text with whatever may be noise blanked. It pairs list members and gives no verdict."""

    def blank(found: re.Match[str]) -> str:
        return "#" if PIECES[(found.lastindex or 1) - 1].is_masked(found[0], setting) else found[0]

    if len(text) < 7:
        return text
    if looks.is_token(text):
        return "#"
    text = _PIECE.sub(blank, in_order(setting.rebase(text)))
    return _RUN.sub(lambda found: "#" if looks.may_be_random(found[0]) else found[0], text)
