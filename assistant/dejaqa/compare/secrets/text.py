"""Secrets in a text of any syntax, and in the texts that are escaped inside it."""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from dejaqa.compare.patterns import Literals, lazy
from dejaqa.compare.secrets import records
from dejaqa.compare.secrets.formats import (
    MASK,
    SecretKind,
    Span,
    is_jumbled,
    is_opaque,
    marks,
    shaped,
)
from dejaqa.compare.secrets.names import HINT, HINTS, Names, is_header, is_notable, is_secret_name
from dejaqa.compare.secrets.records import NO_VALUE, NUMBER, QUOTED, is_message, unquoted

_DEEPEST = 3
_SYNTAX = lazy(r"""[:=<"']|--|assword """)
# A name with a hint in it, and the start of whatever can join it to a value.
_NAME_END = lazy(rf"(?:{HINT.pattern})[\w.-]*+")
_NAME_START = lazy(r"[\w.-]*")
_JOINT = lazy(r"""\\?["']?\]?\s{0,200}+[:=,>]| |"\r?\n""")
_QUOTED_START = lazy(r"""["']([\w -]{1,40} )\Z""")

_LONG_ENOUGH = lazy(r"""(?!=[\w-]{0,5}(?:&|\Z)|=[A-Z\d-]{0,15}(?:&|\Z))""")

_SET = r"""(?:\\?["'])?\]?\s*+(?:=>|:=|={1,3}|:[ ]?String!?[ ]?=|:)\s*+"""
# What follows a secret's name. Group 1 is the secret.
_VALUES = [
    lazy(pattern)
    for pattern in (
        rf'''{_SET}"""((?:[^"]|"(?!""))++)"""''',
        rf"""{_SET}[bu]?"((?:[^"\\\n]|\\.)++)"(?!\w)""",
        rf"""{_SET}[bu]?'((?:[^'\\\n]|\\.)++)'(?!\w)""",
        # A string that is cut short, or escaped.
        rf"""{_SET}\\?["']((?:[^"'\\\n]|\\[^"\n])++)""",
        r"""\]? ?= ?["']?([^\s&;,"'<>#=?]++=*)""",
        rf""" *= *((?:\[|{MASK}0)(?:\s*+(?:{QUOTED})\s*+,?)++\s*+\])""",
    )
]
_ALONE_ON_LINE = lazy(r""":[ \t]+["']?([^\s"']++)["']?[ \t\r]*$""", re.MULTILINE)
_SETTING = lazy(r"""[ \t]*=[ \t]*+(?!["'>=])((?:(?![ \t]#|</|<br)[^\r\n])++)""")
_NEXT_SETTING = lazy(r"[&;, ][\w.\[\]%-]{1,64}=")
_IN_CONNECTION = lazy(
    rf"""=(\{{[^{{}}\n]*+\}}|{MASK}0;[^{{}}\n="]*+\}}|(?:(?!&\w{{1,64}}[;=])[^\s;"'<>])++)"""
)
_BARE = lazy(
    r"""(["']?)(?::[ \t]++|(?<=["']):|(?<=-Key):|(?<=-Token):|[ ]=>[ ])"""
    r"""([^\s,;"'<>(){}\[\]\\]{1,4000}+)(?!\()(\s*+[,}])?"""
)
_BRACKET = lazy(r"""["']?\s*+(?::|=>)\s*+(?=[\[{])""")
_PAIRED = lazy(rf"""["']\s*+,\s*+b?({QUOTED})\s*+[,\])]""")
_MEMBER_START = lazy(r"""[\[(,]\s*b?["']\Z""")
_OPTION = lazy(rf""" +({QUOTED}|[^\s"'<$\[-][^\s"'<]*)""")
_ELEMENT = lazy(r"(?: [^<>]{0,200})?>")
_ELEMENT_START = lazy(r"<(?:\w+:)?\Z")
_OF_FIELD = lazy(r"""["'][^<>]{0,200}?(?:value|content)=["']([^"']+)""")
_OF_PART = lazy(r'"\r?\n(?:Content-[^\r\n]{0,99}\r?\n)?\r?\n([^\r\n]+)')
_HEADER = lazy(r"""[:=][ \t]*+((?:=\s?"[^"\n]*+"|[^\r\n"'<\\])++)""")
_CREDENTIAL = lazy(r"""[\w-]+ +((?:[\w-]+=(?:"[^"]*"|[^\s,]*),\s*)*+\S+)""")
_SHORT_WORD = lazy(r"[A-Za-z][a-z]{0,8}[.,]?")
_COOKIE = lazy(r"""[^\s=;]++=("[^"]*"|[^\s;]*)(?:; ?|\Z)?""")
_OAUTH = lazy(
    r"state=|grant_type=|redirect_uri=|client_id=|callback|scope=|auth|oidc|login|signin|/cb\b"
)


class _Escaping(NamedTuple):
    """`run` finds a stretch that holds an `escape`, and that may be a text of its own."""

    mark: str
    run: re.Pattern[str]
    escape: re.Pattern[str]
    read: Callable[[str], str]


_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPINGS = [
    _Escaping(
        "%",
        lazy(r"""(?<![^\s&"'<>])[^\s&"'<>%]*+%[^\s&"'<>]++"""),
        lazy(r"%[0-7][0-9A-Fa-f]|\+"),
        unquote_plus,
    ),
    _Escaping(
        "\\",
        lazy(r"""(?<![^"\n])[^"\\\n]*+(?:\\.[^"\\\n]*+)++"""),
        lazy(r"""\\(?:["'\\/nrt]|u00[0-7][0-9A-Fa-f])"""),
        lambda said: chr(int(said[2:], 16)) if said[1] == "u" else _CONTROLS.get(said[1], said[1]),
    ),
    _Escaping(
        "&",
        lazy(r"""(?<![^<>"])[^<>"&]*+&[^<>"]++"""),
        lazy(r"&(?:quot|apos|amp|lt|gt|#0?(?:3[2-9]|[4-9]\d)|#x[2-7][0-9A-Fa-f]);"),
        html.unescape,
    ),
]
_SIGNS = Literals([*HINTS, "<redacted", *(escaping.mark for escaping in _ESCAPINGS)])


def spans_in(text: str, names: Names, depth: int = _DEEPEST) -> list[Span]:
    """In no order, and they may overlap."""
    spans = list(shaped(text))
    if _SYNTAX.search(text):
        lowered = _lower(text)
        if HINT.search(lowered):
            # A template's slot is no secret.
            spans += (s for s in _named(text, lowered, names) if "{{" not in text[s.start : s.end])
    for escaping in _ESCAPINGS if depth else ():
        for run in escaping.run.finditer(text) if escaping.mark in text else ():
            spans += _escaped(run, escaping, names, depth - 1)
    return spans


def signs(text: str) -> Iterator[int]:
    """Where there may be a secret, or a placeholder. A text with no sign holds neither."""
    yield from marks(text)
    yield from _SIGNS.positions(_lower(text))


def _lower(text: str) -> str:
    """The one letter whose lower case is longer would shift every position."""
    return text.replace("İ", "i").lower()


def _escaped(run: re.Match[str], escaping: _Escaping, names: Names, depth: int) -> list[Span]:
    inner, count = escaping.escape.subn(lambda found: escaping.read(found[0]), run[0])
    if not count or not (spans := spans_in(inner, names, depth)):
        return []
    # Where each escape's character is in the inner text, and how far the outer one is then ahead.
    places, ahead = [], [run.start()]
    for found in escaping.escape.finditer(run[0]):
        places.append(run.start() + found.start() - ahead[-1])
        ahead.append(ahead[-1] + len(found[0]) - 1)

    def outer(position: int) -> int:
        return position + ahead[bisect_left(places, position)]

    return [span._replace(start=outer(span.start), end=outer(span.end)) for span in spans]


def _named(text: str, lowered: str, names: Names) -> Iterator[Span]:
    yield from _Assignments(text, lowered, names).spans()
    if "<" in text:
        yield from records.in_tags(text, lowered, names)
        yield from records.in_siblings(text, names)
    if "{" in text:
        yield from records.in_braces(text, lowered, names)
    if ": " in text or "\n" in text:
        yield from records.in_yaml(text, names)


class _Assignments:
    """Finds each name that may be a secret's, and reads only what is next to it."""

    def __init__(self, text: str, lowered: str, names: Names) -> None:
        self._text, self._lowered, self._names = text, lowered, names
        # How far lists and header lines have been read, so that none is read twice.
        self._brackets_end = self._header_end = 0

    def spans(self) -> Iterator[Span]:
        text = self._text
        for found in _NAME_END.finditer(self._lowered):
            at, end = found.span()
            if not _JOINT.match(text, end):
                continue
            behind = _NAME_START.match(text[max(0, at - 64) : at][::-1])
            start = at - (behind.end() if behind else 0)
            name, before = text[start:end][-200:], text[max(0, start - 64) : start]
            if text[end] in "\"'" and (opening := _QUOTED_START.search(before)):
                name = name if self._names.is_secret(name) else opening[1] + name
            if is_notable(name):
                yield from self._after(name, before, end)

    def _after(self, name: str, before: str, end: int) -> Iterator[Span]:
        text, names, word = self._text, self._names, name.lower()
        is_parameter = text[end] == "=" and before[-1:] in ("?", "&", "#", ";", "")
        is_parameter = is_parameter and text[end + 1 : end + 2] not in "\"'"
        is_worth = is_secret_name(name) or _LONG_ENOUGH.match(text, end)
        for start, stop, is_number in self._values(name, before, end) if is_worth else ():
            value = text[start:stop]
            if names.holds(name, value, is_parameter) or (
                is_parameter
                and names.is_oauth_code(name, value)
                and _OAUTH.search(self._lowered, max(0, end - 200), stop + 200)
            ):
                yield Span(start, stop, SecretKind.NAMED, is_number)
        if end < self._brackets_end or not (names.is_secret(name) or names.is_mixed(name)):
            return
        if found := _BRACKET.match(text, end):
            takes_bare = _starts_line(before.removesuffix("- "))
            spans, self._brackets_end = records.in_brackets(
                text, found.end(), name, takes_bare, names
            )
            yield from spans
        elif is_header(name) and end >= self._header_end:
            yield from self._header(word, end)

    def _values(self, name: str, before: str, end: int) -> Iterator[tuple[int, int, bool]]:
        """Each way to read a value after the name: its place, and whether it is a JSON number."""
        text, is_first = self._text, _starts_line(before)
        patterns = [*_VALUES]
        if is_first:
            patterns.append(_ALONE_ON_LINE)
        if before.endswith(";"):
            patterns.append(_IN_CONNECTION)
        if before.endswith(('name="', "name='")):
            patterns += [_OF_FIELD, _OF_PART]
        for pattern in patterns:
            if found := pattern.match(text, end):
                yield *found.span(1), False
        if _starts_line(before.removesuffix("export ")) and (found := _SETTING.match(text, end)):
            value = found[1].rstrip()
            if not (_NEXT_SETTING.search(value) or is_message(value) or NO_VALUE.fullmatch(value)):
                yield found.start(1), found.start(1) + len(value), False
        if (found := _BARE.match(text, end)) and not NO_VALUE.fullmatch(found[2]):
            is_flow = found[3] and before.endswith(("{", "{ ", ", ")) and len(found[2]) >= 4
            if found[1] and NUMBER.fullmatch(found[2]):
                yield *found.span(2), True
            elif not is_header(name) and (is_flow or is_jumbled(found[2].rstrip(".!"))):
                yield *found.span(2), False
        if (found := _PAIRED.match(text, end)) and _MEMBER_START.search(before):
            start, stop = unquoted(text, *found.span(1))
            is_likely = is_opaque if name == "token" else is_jumbled
            if is_likely(text[start:stop].rpartition(" ")[2]):
                yield start, stop, False
        # `--token X`, and `password X` as SQL and some configuration files write it.
        if found := _OPTION.match(text, end):
            is_sure = (found[1][0] == "'" and " " not in found[1]) or is_opaque(found[1])
            if name.startswith("--") or (name.lower().endswith("password") and is_sure):
                yield *unquoted(text, *found.span(1)), False
        tag = _ELEMENT_START.search(before) and _ELEMENT.match(text, end)
        if tag and (found := records.CONTENT.match(text, tag.end())):
            yield (*found.span(1), False) if found[1] else (tag.end(), found.end(2), False)

    def _header(self, name: str, end: int) -> Iterator[Span]:
        """The scheme and the names of cookies stay."""
        text = self._text
        if not (line := _HEADER.match(text, end)):
            return
        at, self._header_end = line.span(1)
        if name.endswith("cookie"):
            while cookie := _COOKIE.match(text, at, self._header_end):
                yield Span(*cookie.span(1), SecretKind.COOKIE)
                at = self._header_end if name.endswith("set-cookie") else cookie.end()
        elif found := _CREDENTIAL.match(text, at, self._header_end):
            if is_jumbled(found[1].replace(" ", "")) or not (
                is_message(line[1]) or _SHORT_WORD.fullmatch(found[1])
            ):
                yield Span(*found.span(1), SecretKind.CREDENTIAL)
        elif is_jumbled(bare := line[1].partition(" ")[0]):
            yield Span(at, at + len(bare), SecretKind.CREDENTIAL)


def _starts_line(before: str) -> bool:
    return not before.rpartition("\n")[2].strip(" \t")
