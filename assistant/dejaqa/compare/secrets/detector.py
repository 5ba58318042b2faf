"""What is secret in a response, where, and of which kind. Nothing here changes a response."""

from __future__ import annotations

import csv
import html
import io
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from dejaqa.compare.formats import REDACTED
from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.formats import SecretKind, Span, is_jumbled, is_opaque
from dejaqa.compare.secrets.names import (
    HINT,
    Names,
    is_header,
    is_hinted,
    is_notable,
    is_telling,
    label_of,
)
from dejaqa.compare.secrets.records import in_siblings
from dejaqa.compare.secrets.text import signs, spans_in
from dejaqa.compare.secrets.values import KnownSecrets, is_distinctive
from dejaqa.compare.values import DuplicateKeys, Json, Number, pairs_of, parse
from dejaqa.errors import CallError

_Found = dict[str, tuple[Span, ...]]

# Headers, names and short values come again in response after response.
_remembered = lru_cache(maxsize=4096)(spans_in)
_remembered_signs = lru_cache(maxsize=256)(lambda text: tuple(signs(text)))
_MASKED = str.maketrans("<:>", "000")
_STRING = lazy(r'("(?:[^"\\]|\\.)*+")(\s*+:)?')
_HEADINGS = {"columns", "cols", "fields", "headers", "header", "keys", "key"}
_ROWS = {"rows", "values", "data", "records", "results", "string"}


@dataclass(frozen=True)
class Secret:
    """A string, number or name that is or holds a secret. `text` is all of it.

    `route` is the position at each level, which tells duplicate keys apart.
    `names` lead to it. Where a label or a heading beside it made it a secret, that is its name.
    """

    route: tuple[int, ...]
    text: str
    spans: tuple[Span, ...]
    is_name: bool = False
    names: tuple[str, ...] = ()
    is_field: bool = False

    @property
    def is_named(self) -> bool:
        """Whether all of it is secret, by its place alone."""
        return self.spans[0][:3] == (0, len(self.text), SecretKind.NAMED)


class Table(NamedTuple):
    delimiter: str
    value: dict[str, Json]


class Detector:
    """Goes by names, by looks, and by the values that it has been told are secret.

    A placeholder is found too, so a redacted response shows where its secrets were.
    """

    def __init__(self, names: Names | None = None, known: KnownSecrets | None = None) -> None:
        self.names = names or Names()
        self.known = KnownSecrets() if known is None else known

    def in_text(self, text: str, is_name: bool = False) -> tuple[Span, ...]:
        """In order, and with no overlap."""
        hidden = list(REDACTED.finditer(text)) if "<redacted" in text else []
        masked = REDACTED.sub(lambda found: found[0].translate(_MASKED), text) if hidden else text
        spans = list((_remembered if len(text) <= 200 else spans_in)(masked, self.names))
        if masked[:1] in ("{", "[") and HINT.search(masked.lower()):
            spans += self._in_json(masked)
        if self.known:
            spans += self.known.in_text(text, with_words=not is_name)
        if hidden:
            spans += (Span(*found.span(), SecretKind.REDACTED) for found in hidden)
        return _merged(spans) if spans else ()

    def _in_json(self, text: str) -> Iterator[Span]:
        """JSON inside a string keeps its layout, so its secrets are found again in the text."""
        try:
            value = parse(text)
        except (json.JSONDecodeError, CallError):
            return
        named = {s.route for s in self.in_value(value) if s.is_named and "{{" not in s.text}
        strings = (found for found in _STRING.finditer(text) if not found[2])
        for route, found in zip(_string_routes(value), strings, strict=True) if named else ():
            if route in named:
                yield Span(found.start(1) + 1, found.end(1) - 1, SecretKind.NAMED)

    def in_value(
        self, value: Json, is_secret: bool = False, named: Iterable[str] = ()
    ) -> list[Secret]:
        """`named` are texts that are secret wherever they are a whole value."""
        texts, names = contents(value)
        searched = {text: self.in_text(text) for text in self._suspects(texts)}
        whole = {text: (Span(0, len(text), SecretKind.NAMED),) for text in named}
        keys = {
            name: self.in_text(name, is_name=True) for name in self._suspects(names, are_names=True)
        }
        keys = {name: spans for name, spans in keys.items() if _is_secret_key(name, spans)}
        found = {text: spans for text, spans in (searched | whole).items() if spans}
        is_named = any(map(is_telling, names)) or any(map(is_notable, searched))
        if not (is_secret or found or keys or is_named):
            return []
        walk = _Walk(self, found, keys)
        walk.visit(value, is_secret)
        return walk.found

    def _suspects(self, texts: set[str], are_names: bool = False) -> list[str]:
        """Those that `in_text` may find something in. One search of them all is much quicker."""
        listed = list(texts)
        if len(listed) < 8:
            return listed
        joined = "\n".join(listed)
        found = [*(_remembered_signs if are_names and len(joined) < 4000 else signs)(joined)]
        found += (span.start for span in self.known.in_text(joined)) if self.known else ()
        ends = list(accumulate([len(text) + 1 for text in listed])) if found else []
        return [listed[at] for at in {bisect_right(ends, position) for position in found}]

    def in_header(self, name: str, line: str) -> tuple[Span, ...]:
        if name.lower() not in ("cookie", "set-cookie"):
            is_secret = line and self.names.holds(name, line)
            return (Span(0, len(line), SecretKind.NAMED),) if is_secret else self.in_text(line)
        spans, at = list(self.in_text(line)), 0
        for cookie in line.split(";"):
            start, at = at + cookie.find("=") + 1, at + len(cookie) + 1
            if "=" in cookie:
                spans.append(Span(start, at - 1, SecretKind.COOKIE))
                if name.lower() == "set-cookie":
                    break
        return _merged(spans)

    def in_body(self, response: Response) -> list[Secret]:
        """A text body is one string at `$`, and a table's cells are under `$.rows`."""
        body = response.body
        if body.kind == "json":
            # The value of XML does not keep the order by which a property list pairs its elements.
            paired = in_siblings(response.text, self.names) if body.syntax == "XML" else ()
            named = (html.unescape(response.text[span.start : span.end]) for span in paired)
            return self.in_value(body.value, named=named)
        table = self.table(response)
        return [] if response.binary else self.in_value(table.value if table else response.text)

    def table(self, response: Response) -> Table | None:
        """A CSV body, if its headings say that it may hold secrets."""
        text = response.text
        if response.body.kind != "text" or text.lstrip().startswith("<"):
            return None
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        try:
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
            columns = next(rows, [])
            is_named = any(len(name) < 40 and self.names.is_secret(name) for name in columns)
            # A line of JSON has commas too.
            is_heading = len(columns) >= 2 and not re.search(r'["{}]', "".join(columns))
            if not (is_heading and (is_named or "value" in map(str.lower, columns))):
                return None
            value: dict[str, Json] = {"columns": [*columns], "rows": [[*row] for row in rows]}
        except csv.Error:
            return None
        is_secret = is_named or any(secret.is_named for secret in self.in_value(value))
        return Table(delimiter, value) if is_secret else None


def contents(value: Json) -> tuple[set[str], set[str]]:
    """Its texts with the numbers that are long enough to be a known secret, and its names."""
    texts, names = set[str](), set[str]()
    waiting: list[Iterable[Json]] = [(value,)]
    while waiting:
        for child in waiting.pop():
            if isinstance(child, str):
                texts.add(child)
            elif isinstance(child, Number):
                if len(child.text) >= 8:
                    texts.add(child.text)
            elif isinstance(child, list):
                waiting.append(child)
            elif isinstance(child, dict):
                names.update(child)
                is_repeated = isinstance(child, DuplicateKeys)
                waiting.append([v for _, v in pairs_of(child)] if is_repeated else child.values())
    return texts, names


def _string_routes(value: Json, route: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    if isinstance(value, str):
        yield route
    members = [child for _, child in pairs_of(value)] if isinstance(value, dict) else value
    for at, member in enumerate(members) if isinstance(members, list) else ():
        yield from _string_routes(member, (*route, at))


def _is_secret_key(name: str, spans: tuple[Span, ...]) -> bool:
    return any(
        (len(name) >= 20 or kind is SecretKind.KNOWN) and not REDACTED.fullmatch(name, start, end)
        for start, end, kind, _ in spans
    )


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.kind != SecretKind.IN_URL)):
        if merged and span.start < merged[-1].end:
            if span.end > merged[-1].end:
                merged[-1] = Span(merged[-1].start, span.end, merged[-1].kind)
        elif span.start < span.end:
            merged.append(span)
    return tuple(merged)


class _Walk:
    """One pass over a value, given what its texts and its names hold by themselves."""

    def __init__(self, detector: Detector, texts: _Found, keys: _Found) -> None:
        self.found: list[Secret] = []
        self._known, self._names = detector.known, detector.names
        self._texts, self._keys = texts, keys
        self._trail: list[tuple[int, str | None, str]] = []

    def _add(self, text: str, spans: tuple[Span, ...], is_name: bool = False) -> None:
        route = tuple(at for at, _, _ in self._trail)
        names = tuple(label for _, _, label in self._trail if label)
        self.found.append(Secret(route, text, spans, is_name, names, not self._is_listed()))

    def visit(
        self, value: Json, is_secret: bool, outer: str = "", columns: list[str] | None = None
    ) -> None:
        """`outer` is the name that it stands under, if that is secret in part."""
        if isinstance(value, str):
            spans = (
                (Span(0, len(value), SecretKind.NAMED),) if is_secret else self._texts.get(value)
            )
            if spans and value:
                self._add(value, spans)
        elif isinstance(value, Number):
            if is_secret or (value.text in self._known and is_distinctive(value.text)):
                kind = SecretKind.NAMED if is_secret else SecretKind.KNOWN
                self._add(value.text, (Span(0, len(value.text), kind, is_number=True),))
        elif isinstance(value, list):
            self._list(value, is_secret, outer, columns)
        elif isinstance(value, dict):
            self._object(value, is_secret, outer)

    def _is_listed(self) -> bool:
        return bool(self._trail) and self._trail[-1][1] is None

    def _list(
        self, members: list[Json], is_secret: bool, outer: str, columns: list[str] | None
    ) -> None:
        hidden = self._cells(members, columns) if columns else {}
        is_pair = len(members) == 2 and self._is_listed() and not columns
        previous: Json = None
        for at, member in enumerate(members):
            label = hidden.get(at, "")
            if isinstance(previous, str) and len(previous) < 80 and is_hinted(previous):
                is_next = not (is_secret or columns) and self._follows(previous, member, is_pair)
                label = previous if is_next else label
            is_own = is_secret or bool(label)
            if outer and isinstance(member, str):
                is_own = is_own or self._names.holds_within(outer, "", member, True)
            self._trail.append((at, None, label))
            self.visit(member, is_own, outer, columns)
            self._trail.pop()
            previous = member

    def _follows(self, name: str, member: Json, is_pair: bool) -> bool:
        """A list of pairs, a command's words, or names and values in turn."""
        if isinstance(member, list):
            return is_pair and self._names.is_secret(name) and " " not in name
        if not isinstance(member, str) or not self._names.holds(name, member):
            return False
        if member.lower() in ("asc", "desc") or (name == "token" and not is_pair):
            return is_opaque(member)
        if not name.lstrip("-").replace("-", "_").replace(".", "_").isidentifier():
            return False
        is_option = name.startswith("--") and not member.startswith("-")
        return is_pair or is_option or (is_header(name) and " " in member) or is_jumbled(member)

    def _cells(self, row: list[Json], columns: list[str]) -> dict[int, str]:
        if all(isinstance(cell, list | dict) for cell in row):
            return {}
        fields = dict(zip(columns, row, strict=False))
        beside = self._names.beside(fields)
        return {
            at: label_of(fields, name) if name in beside else name
            for at, name in enumerate(columns[: len(row)])
            if name in beside or (len(name) < 40 and self._names.is_secret(name))
        }

    def _object(self, fields: dict[str, Json], is_secret: bool, outer: str) -> None:
        names, beside, is_listed = self._names, self._names.beside(fields), self._is_listed()
        is_open = not (is_secret or outer or beside)
        for at, (name, child) in enumerate(pairs_of(fields)):
            is_plain = is_open and not is_notable(name)
            is_leaf = not isinstance(child, (list, dict))
            text = child.text if isinstance(child, Number) else child
            if is_plain and is_leaf and text not in self._texts and name not in self._keys:
                continue
            self._trail.append((at, name, label_of(fields, name) if name in beside else name))
            if name in self._keys:
                self._add(name, self._keys[name], is_name=True)
            text, is_mixed = child if isinstance(child, str) else None, names.is_mixed(name)
            if is_secret or (outer and names.holds_within(outer, name, text, is_listed)):
                is_own = not names.is_exempt(name)
            elif text is not None:
                is_own = name in beside or names.holds(name, text)
            else:
                is_part = is_mixed and isinstance(child, dict)
                is_own = name in beside or (names.is_secret(name) and not is_part)
            # `tokens: {access: {value, expires}}`
            is_grant = outer and name in ("access", "refresh") and isinstance(child, dict)
            inner = name if is_mixed else "token" if is_grant else ""
            self.visit(child, is_own, inner, _columns(fields, name) if name in _ROWS else None)
            self._trail.pop()


def _columns(fields: dict[str, Json], rows: str) -> list[str] | None:
    """The headings of a table that is written as `{columns: [...], rows: [[...]]}`."""
    cells = fields[rows]
    for name in sorted(_HEADINGS.intersection(fields)):
        listed = fields[name]
        if isinstance(listed, list) and isinstance(cells, list) and cells:
            said = [item.get("name") if isinstance(item, dict) else item for item in listed]
            if isinstance(cells[0], list) or len(cells) == len(said):
                return [heading if isinstance(heading, str) else "" for heading in said]
    return None
