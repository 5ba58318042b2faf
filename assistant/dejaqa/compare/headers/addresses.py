"""A URL in a header, as parts. Which record or cursor it names is free; its route is not."""

from __future__ import annotations

import re
from urllib.parse import unquote

from dejaqa.compare.headers.policy import Parts
from dejaqa.compare.names import UUID, is_entry_key, words
from dejaqa.compare.patterns import lazy

_URL = lazy(r"((?:\w++:)?//[^/?#]*+)?([^?#]*+)\??([^#]*+)")
# What a template writes for an id that it was not given.
_NOTHING = ("undefined", "null", "none", "nil", "nan", "[object object]")
_PAGING = {"page", "offset", "limit", "size", "skip"}
_RUN = lazy(rf"{UUID}|[^\W_]++")
_VERSION = lazy(r"v\d{1,2}(?:(?:alpha|beta)\d*)?")


def _is_id(text: str) -> bool:
    if _VERSION.fullmatch(text):
        return False
    is_jumbled = len(text) >= 6 and bool(re.search(r"\d[^\W\d_]|\d\d|[a-z][A-Z]{2}", text))
    return is_jumbled or is_entry_key(text)


def without_ids(text: str) -> str:
    return _RUN.sub(lambda run: "#" if _is_id(run[0]) else run[0], text)


def read_address(url: str, lead: str = "") -> Parts:
    """Each step of the path is a part, so that learning can tell which of them vary."""
    host, path, query = _URL.findall(url.strip())[0]
    parts = {f"{lead}host": host.lower() or "own", f"{lead}steps": str(path.count("/"))}
    for at, step in enumerate(map(unquote, path.split("/"))):
        if step and step.lower() not in _NOTHING:
            parts[f"{lead}step {at}"] = step
    for name, _, value in (unquote(pair).partition("=") for pair in query.split("&") if pair):
        if value.lower() not in _NOTHING:
            is_count = value.isdecimal() and not _PAGING.isdisjoint(words(name)[-1:])
            parts[f"{lead}?{without_ids(name)}"] = value if is_count else ""
    return parts


def is_same_step(part: str, was: str, now: str) -> bool:
    if not re.search(r"(?:^| )step \d+$", part):
        return False
    if without_ids(was) == without_ids(now):
        return True
    (old, _, old_type), (new, _, new_type) = was.partition("."), now.partition(".")
    # Now and then a random id has no digit, but it keeps its length and is no word.
    is_redrawn = len(old) == len(new) >= 6 and not any(
        re.fullmatch("[A-Z]?[a-z_-]+", text) and len(text) < 16 for text in (old, new)
    )
    ids = _is_id(old), _is_id(new)
    return without_ids(old_type) == without_ids(new_type) and (
        all(ids) or (any(ids) and is_redrawn)
    )
