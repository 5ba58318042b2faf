"""Headers that clients act on: where to go, what to save, how to log in, how many there are."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from dejaqa.compare.headers.addresses import is_same_step, read_address, without_ids
from dejaqa.compare.headers.links import links
from dejaqa.compare.headers.policy import Change, Harm, Parts, Policy, broken, directives, items
from dejaqa.compare.patterns import lazy
from dejaqa.findings import Kind

# These name a build's assets, to speed a page up.
_HINTS = {"preload", "modulepreload", "prefetch", "preconnect", "dns-prefetch", "stylesheet"}
_CALENDAR = lazy(
    r"\d+(?:st|nd|rd|th|t|z)?|(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may"
    r"|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|[ap]m"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)(?![a-z])"
)
_CHALLENGE_TERMS = ("realm", "scope", "error")


def _read_links(value: str) -> Parts:
    targets: dict[str, set[str]] = {}
    with suppress(ValueError):
        for rel, target in links(value):
            targets.setdefault(rel, set()).add(target)
    parts = {}
    for rel in targets.keys() - _HINTS:
        parts[f"rel={rel}"] = ""
        if len(targets[rel]) == 1:
            address = read_address(min(targets[rel]), f"rel={rel} ")
            # Which page is the last moves with the data, more slowly than samples can show.
            parts |= {p: "" if p.startswith("rel=last ?") else v for p, v in address.items()}
    return parts


def _link_harm(change: Change) -> Harm | None:
    """A relation that is lost is said once, and not again for each part of its target."""
    rel, _, inner = change.part.partition(" ")
    return None if inner and f"{rel} host" not in change.new else broken(change)


def _read_disposition(value: str) -> Parts:
    """A file's name may hold a date or an id."""
    listed = items(value)
    parts, given = {"type": listed[0][0] if listed else ""}, dict(listed)
    if name := unquote(given.get("filename*", "").split("'", 2)[-1]) or given.get("filename"):
        stem, _, extension = name.rpartition(".") if "." in name else (name, "", "")
        blanked = _CALENDAR.sub("#", without_ids(stem).lower())
        parts["file name"] = re.sub(r"#[\W_]*+", "#", blanked)
        parts["extension"] = without_ids(extension).lower()
    return parts


def _read_challenges(value: str) -> Parts:
    """Its nonces are drawn anew, and its descriptions are prose."""
    parts, scheme = {}, ""
    for name, text in items(value):
        first, *rest = name.split() or [""]
        if rest or not text:
            scheme = first
            parts[scheme] = ""
        if (term := rest[-1] if rest else first) in _CHALLENGE_TERMS:
            parts[f"{scheme} {term}"] = " ".join(sorted(without_ids(text).split()))
    return parts


def _read_range(value: str) -> Parts:
    """A range of rows pages a list. One of bytes moves with the body's size."""
    return {} if value.lower().startswith("bytes") else {"range": value}


_GONE = Kind.CONTRACT_HEADER
ADDRESS = Policy(read_address, broken, _GONE, is_same_step)
NEXT_PAGE = Policy(lambda value: {"page": ""} if value else {}, broken, follows_length=True)
LINKS = Policy(_read_links, _link_harm, is_same=is_same_step, follows_length=True)
DISPOSITION = Policy(_read_disposition, broken)
CHALLENGES = Policy(_read_challenges, broken)
CHOICES = Policy(directives, broken)
COUNT = Policy(lambda value: {"count": value}, broken, follows_data=True)
PAGE_COUNT = replace(COUNT)
RANGE = Policy(_read_range, broken, _GONE, follows_data=True)
PRESENCE = Policy(lambda _: {}, if_gone=_GONE)
