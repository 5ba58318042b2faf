"""What a spreadsheet's cells mean: `12,50` is 12.50, and `1.200` may be either of two numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dejaqa.compare.patterns import lazy
from dejaqa.compare.values import Json
from dejaqa.errors import UsageError
from dejaqa.suite.request import Spelling
from dejaqa.suite.yaml_tree import Bare, as_json

_GAPS = " \u00a0\u202f\u2009'\u2019"
_POINT, _COMMA = ".", ","
_MARKS = {"decimal_point": _POINT, "decimal_comma": _COMMA}


def _number(mark: str, other: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}([{other}{_GAPS}])\d{{3}}(?:\3\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return lazy(rf"([-\u2212]?)(0|[1-9]\d*|{thousands}|{lakhs})(?:[{mark}](\d+))?", re.ASCII)


_NUMBERS = {_POINT: _number(_POINT, _COMMA), _COMMA: _number(_COMMA, _POINT)}
_DIGITS = rf"\d[\d.,{_GAPS}]*"
_MONTH = (
    r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
    r"(?:uary?|ruary?|ch|z|il|[eiy]|ust|t|t?ember|ober)?\.?"
)
# Only the service knows whether it takes these as they stand, so none is converted.
_FORMATTED = {
    "an amount with a sign or unit. Write the bare number": lazy(
        rf"[-(]?(?:[$€£¥₹]|R\$|CHF|EUR|USD)\s?-?{_DIGITS}\)?|\({_DIGITS}\)"
        rf"|-?{_DIGITS}(?:[$€£¥₹%-]|CHF|EUR|USD)"
    ),
    "a date in a local spelling. Write it like 2031-12-24": lazy(
        r"(?:[0-3]?\d([-/.])[0-3]?\d\1(?:19|20)\d\d|[0-3]?\d/[0-3]?\d/\d\d|[0-3]\d\.[01]\d\.\d\d"
        r"|(?:19|20)\d\d(?:/[01]?\d/[0-3]?\d|年[01]?\d月[0-3]?\d日)"
        rf"|[0-3]?\d\.?[- ]{_MONTH}[- ]\d\d(?:\d\d)?|{_MONTH} [0-3]?\d,? \d{{4}})"
        r"(?:,? \d\d?:\d\d.*)?",
        re.IGNORECASE,
    ),
}
_DAMAGED = {
    "a long number that was saved rounded. Format the column as text, and type it again": (
        lazy(r"\d[.,]\d+E\+[1-9]\d")
    ),
    "the error of a formula. Correct it": lazy(r"#(?:N/A|(?:REF|VALUE|NUM|DIV/0)!|NAME\?)"),
}
_PLACEHOLDER = lazy(r"|-+|n/?a|null|none|nan", re.IGNORECASE)
_KEPT_AS_TEXT = lazy(r'="(.*)"|\'(\d+)')
_FULL_WIDTH = {ord(plain) + 0xFEE0: plain for plain in "0123456789.,-"}
_ID = lazy(r"(^|[\W_])(id|ID|Id)$|[a-z]I[dD]$")
_DAY = lazy(r"(^|[\W_])(date|datum|day|birthday|dob)($|[\W_])|[a-z]Date$|_(at|on)$")
_DAY_NUMBER = lazy(r"[2-5]\d{4}([.,]\d+)?")
_CENTS = lazy(r",\d\d$")
_SPACED = lazy(r"\d+( \d+){2,}")
_ADDRESS = lazy(r"\d{1,3}(\.\d{1,3}){3}")
# Digits under such a heading are no quantity, so 1,2 is a list and 1.200 a release.
_NO_QUANTITY = lazy(r"(^|[\W_])(ids|list|version|release|phone|tel|code|sku)$", re.IGNORECASE)


def readings(cell: str) -> dict[str, str]:
    """The cell as a JSON number, by each decimal mark under which it is one."""
    cell = cell.translate(_FULL_WIDTH)
    return {
        mark: "-" * bool(found[1])
        + re.sub(r"\D", "", found[2])
        + (f".{found[4]}" if found[4] else "")
        for mark, pattern in _NUMBERS.items()
        if (found := pattern.fullmatch(cell)) and not _ADDRESS.fullmatch(cell)
    }


def is_id_column(name: str) -> bool:
    return bool(_ID.search(name))


def plain(cell: str) -> Json:
    """As an unquoted YAML value is read: 7 is a number, and 007 is text."""
    return as_json(Bare(cell))


@dataclass
class Column:
    """Its cells, by line."""

    name: str
    cells: dict[int, str]

    def __post_init__(self) -> None:
        self.filled = {at: c for at, c in self.cells.items() if not _PLACEHOLDER.fullmatch(c)}
        numbers = {at: found for at, cell in self.filled.items() if (found := readings(cell))}
        # Among words, as in a column of search terms, a cell that looks like a number is a word.
        is_numeric = self.is_most(len(numbers)) and not _NO_QUANTITY.search(self.name)
        self.numbers = numbers if is_numeric else {}

    def is_most(self, count: int) -> bool:
        return 2 * count > len(self.filled)

    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        return {mark for found in self.numbers.values() if len(found) == 1 for mark in found}


class Cells:
    """A file's columns. One whose own cells leave the decimal mark open goes by the others."""

    def __init__(self, columns: list[Column], delimiter: str, path: Path) -> None:
        self._path = path
        self._marks = {mark for column in columns for mark in column.marks()}
        self._has_commas = delimiter == _COMMA and len(columns) > 1

    def read(self, column: Column, spelling: Spelling | None) -> list[Json]:
        if spelling == "as_typed":
            return [plain(cell) for cell in column.cells.values()]
        for at, problem in _unreadable(column):
            raise self._refusal(column, at, problem)
        if mark := _MARKS.get(spelling or ""):
            found = {at: readings(cell) for at, cell in column.cells.items()}
        else:
            mark, found = self._mark(column), column.numbers
        values: list[Json] = []
        for at, cell in column.cells.items():
            if found.get(at) and mark not in found[at]:
                problem = f'no number where "{mark}" is the decimal mark. Correct it'
                raise self._refusal(column, at, problem)
            spelled = found.get(at, {}).get(mark, cell)
            # A data frame with a gap in its ids saves them all as fractions.
            spelled = (
                re.sub(r"^(\d+)\.0+$", r"\1", spelled) if is_id_column(column.name) else spelled
            )
            text = _KEPT_AS_TEXT.fullmatch(cell)
            values.append(text[text.lastindex or 0] if text else plain(spelled))
        return values

    def _mark(self, column: Column) -> str:
        cells = {at: column.cells[at] for at in column.numbers}
        # Where commas part the columns, only cents show that "1,2" is no list.
        has_lists = self._has_commas and not any(map(_CENTS.search, cells.values()))
        for at, cell in cells.items():
            if _SPACED.fullmatch(cell) or (has_lists and {*column.numbers[at]} == {_COMMA}):
                raise self._doubt(column, at, "a number, or text such as a list")
        proven = [mark for found in column.numbers.values() if len(found) == 1 for mark in found]
        if proven or len(self._marks) == 1:
            return next(iter(proven or self._marks))
        has_whole = any(map(str.isdigit, cells.values()))
        for at, found in column.numbers.items():
            # Beside whole numbers, the fraction 1.200 would have been saved as 1.2.
            is_padded = has_whole and cells[at].endswith("0")
            is_fraction = self._has_commas and found[_POINT] == cells[at] and not is_padded
            if found[_POINT] != found[_COMMA] and not is_fraction:
                raise self._doubt(column, at, " or ".join(sorted(found.values(), key=len)))
        return _POINT

    def _doubt(self, column: Column, at: int, choices: str) -> UsageError:
        return UsageError(
            f'{self._path}:{at}: "{column.cells[at]}" under "{column.name}" may be {choices}. '
            "Say which in the request, with `cells: decimal_point`, `cells: decimal_comma` or "
            "`cells: as_typed`."
        )

    def _refusal(self, column: Column, at: int, problem: str) -> UsageError:
        return UsageError(
            f'{self._path}:{at}: "{column.cells[at]}" under "{column.name}" is {problem}, or to '
            f"send it as it stands, give the request `cells: {{{column.name}: as_typed}}`."
        )


def _unreadable(column: Column) -> Iterator[tuple[int, str]]:
    for problem, pattern in (_DAMAGED | _FORMATTED).items():
        lines = [at for at, cell in column.filled.items() if pattern.fullmatch(cell)]
        is_its_kind = column.is_most(len(lines) + len(column.numbers))
        if lines and (problem in _DAMAGED or is_its_kind):
            yield lines[0], problem
    is_of_days = _DAY.search(column.name) or _DAY.search(column.name.lower())
    if is_of_days and all(map(_DAY_NUMBER.fullmatch, column.filled.values())):
        problem = "a spreadsheet's number for a date. Write it like 2031-12-24"
        yield from ((at, problem) for at in column.filled)
