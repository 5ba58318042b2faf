"""Personal data where no path leads: in tables, pages and prose. It is found by a rule's names."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, quote_plus

from dejaqa.api.bodies import utf8
from dejaqa.api.personal.numbers import hide_numbers, is_named_number, is_number_name
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.names import words
from dejaqa.compare.response import Response
from dejaqa.compare.rules import compile_path, goes_astray, values_at
from dejaqa.compare.shapes import spots

BLANK = "<personal>"
HASHED = re.compile(r"<personal(?::\w+:[\d-]+)?>")
Hide = Callable[[str], str]

_LETTER = r"0-9A-Za-z\u00c0-\u024f"
_EMAIL = re.compile(
    rf"(?<![{_LETTER}_.+-])[{_LETTER}_.+-]{{1,64}}(?:@|%40|&#0*64;|&#x0*40;)"
    rf"(?:[{_LETTER}-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}"
)
_QUOTE = r"""(?:\\?["']|&quot;|&\#x27;|&\#39;)"""
_VALUE = r"(?P<value>[^\s<>][^<>\n]{0,500}?)"
# The ways in which a value follows its name, which stands for NAME.
_NAMED = (
    rf"""\bname=["']NAME["'][^<>]{{0,200}}?\bvalue=["']{_VALUE}["']""",
    rf"NAME{_QUOTE}?(?::| =) ?{_QUOTE}{_VALUE}{_QUOTE}",
    r"""NAME=(?P<value>[^\s&;,"'<>#]+)""",
    rf"NAME{_QUOTE}?:[ \t]+(?!{_QUOTE}){_VALUE}(?=[<,;)}}\r\n]|\.(?:\s|$)|$)",
    rf">NAME:?\s{{0,9}}</\w+>\s{{0,99}}<(?:td|dd|span)\b[^<>]{{0,200}}>{_VALUE}</",
    rf"<NAME>{_VALUE}</",
)
_WORD_GOES_ON = re.compile("[0-9A-Za-z]")
_DELIMITERS = ",;\t|"
_COLUMN = re.compile(r"[\w#()/.-]*+(?: [\w#()/.-]++){0,3}")
_MOST_TITLE_ROWS = 5
_MOST_NAMES = 200


@dataclass(frozen=True)
class Fields:
    """The last name in each path of `redact`, without its case and separators."""

    names: frozenset[str] = frozenset()

    @staticmethod
    @lru_cache(maxsize=256)
    def of(paths: tuple[str, ...]) -> Fields:
        lasts = ((_steps_of(path) or [[""]])[-1] for path in paths)
        return Fields(frozenset(_squashed(name) for last in lasts for name in last))

    def has(self, name: str) -> bool:
        """`email` is also `E-Mail`, `customer_email` and `Email address`."""
        parts = words(name)[:8] if self.names else ()
        runs = {"".join(parts[i:j]) for j in range(len(parts) + 1) for i in range(j)}
        return not self.names.isdisjoint((runs | {_squashed(name)}) - {""})

    def isdisjoint(self, names: Iterable[str]) -> bool:
        return self.names.isdisjoint(map(_squashed, names))

    @property
    def has_email(self) -> bool:
        return any("mail" in name for name in self.names)

    @property
    def are_recognisable(self) -> bool:
        """Whether such data can be told by its looks, wherever it stands."""
        return all("mail" in name for name in self.names)


def wherever_moved(paths: Sequence[str], response: Response) -> list[str]:
    """Rules for the fields that these have lost, as to a new envelope or a new name."""
    if not (paths and response.status < 400 and response.body.kind == "json"):
        return []
    body = response.body.value
    fields = Fields.of(tuple(p for p in paths if not values_at(p, body) and goes_astray(p, body)))
    objects = (s.value for s in spots(body) if isinstance(s.value, dict)) if fields.names else ()
    names = {name for one in objects for name in one}
    return [f"$..[{json.dumps(name)}]" for name in sorted(names) if fields.has(name)]


def _steps_of(path: str) -> list[list[str]]:
    """The names that a JSONPath selects, step by step."""
    steps = (
        [selector.name for selector in segment.selectors if hasattr(selector, "name")]
        for segment in compile_path(path).segments
    )
    return [names for names in steps if names]


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def is_hidden(value: str) -> bool:
    return not value or bool(HASHED.fullmatch(value) or REDACTED.fullmatch(value))


def hide_in_text(text: str, fields: Fields, hide: Hide = lambda _: BLANK) -> str:
    def named(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        if not (fields.has(name) or is_named_number(name, value)):
            return found[0]
        start, end = (at - found.start() for at in found.span("value"))
        return found[0][:start] + hide(value) + found[0][end:]

    if fields.has_email:
        text = _EMAIL.sub(lambda found: hide(found[0]), text)
    text = hide_numbers(text, hide)
    used = set(re.findall(r"(?<![\w-])[^\W\d][\w-]{1,63}(?![\w-])", text))
    names = sorted(name for name in used if fields.has(name) or is_number_name(name))
    any_name = rf"(?<![\w-])(?P<name>{'|'.join(names[:_MOST_NAMES])})"
    for pattern in _NAMED if names else ():
        text = re.sub(pattern.replace("NAME", any_name), named, text)
    return text


def hide_columns(text: str, is_table: bool, fields: Fields, hide: Hide) -> str | None:
    """None where it is no table. `is_table` is for a content type that says so."""
    lines = text.splitlines(keepends=True)
    headings = lines[: _MOST_TITLE_ROWS if is_table else 1]
    found = [n for n, line in enumerate(headings) if _is_heading(line, is_table, fields)]
    if not found:
        return None
    # A title may hold the same word, but has fewer cells.
    at = max(found, key=lambda n: max(map(lines[n].count, _DELIMITERS)))
    delimiter = max(_DELIMITERS, key=lines[at].count)
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    try:
        rows = csv.reader(lines[at:], delimiter=delimiter)
        writer.writerow(names := next(rows))
        ruled = [fields.has(name) for name in names]
        for row in rows:
            for column, cell in enumerate(row):
                if is_hidden(cell):
                    continue
                # A row with too many cells has slipped, so any cell may be the personal one.
                is_ruled = len(row) > len(names) or ruled[column]
                row[column] = hide(cell) if is_ruled else hide_numbers(cell, hide, names[column])
            writer.writerow(row)
    except csv.Error:
        return hide(text)
    return "".join(lines[:at]) + out.getvalue()


def _is_heading(line: str, is_table: bool, fields: Fields) -> bool:
    """Whether it names a personal column. Under another content type, it must look like one."""
    names = [name.strip(' "\ufeff\r\n') for name in re.split(f"[{_DELIMITERS}]", line)]
    plain = [name for name in names if _COLUMN.fullmatch(name)]
    looks_so = is_table or (len(names) > 1 and plain == names)
    return looks_so and any(fields.has(name) or is_number_name(name) for name in plain)


def blanker(texts: Iterable[str]) -> Hide:
    """Blanks these texts wherever they stand as whole words."""
    spellings: set[str] = set()
    for text in (text for text in texts if len(text) >= 4):
        spellings |= {text, quote(utf8(text), safe=""), quote_plus(utf8(text))}
    # Looking each start up in a set keeps the cost linear in a list of thousands of people.
    by_start: dict[str, list[str]] = {}
    for spelling in sorted(spellings, key=len, reverse=True):
        by_start.setdefault(spelling[:4], []).append(spelling)

    def blank(text: str) -> str:
        pieces, done = list[str](), 0
        # A hash is passed over whole, since a hidden postcode may equal four of its digits.
        for at in re.finditer(rf"{HASHED.pattern}|(?<![0-9A-Za-z]).", text):
            start = at.start()
            for spelling in by_start.get(text[start : start + 4], []) if start >= done else []:
                end = start + len(spelling)
                if text.startswith(spelling, start) and not _WORD_GOES_ON.match(text, end):
                    pieces += [text[done:start], BLANK]
                    done = end
                    break
        return "".join(pieces) + text[done:]

    return blank if spellings else str
