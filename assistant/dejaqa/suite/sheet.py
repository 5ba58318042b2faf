"""A CSV or TSV file as an `each` table: its heading, the rows that are data, and their values."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from dejaqa.compare.patterns import lazy
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json
from dejaqa.errors import UsageError, did_you_mean
from dejaqa.suite.cells import Cells, Column, is_id_column, plain, readings
from dejaqa.suite.csv_rows import find_heading, heading_key, rows_under
from dejaqa.suite.request import Request
from dejaqa.suite.templates import is_ambient, names_in
from dejaqa.wording import listing

_TOTAL = lazy(
    r"((grand |sub-? ?)?totals?|sum|average|(gesamt|zwischen)?summe|gesamt(ergebnis)?|ergebnis"
    r"|totale|totaal|somme|summa?|suma|razem|итого|всего|合计|总计|小计|合計|総計|합계) ?:?",
    re.IGNORECASE,
)
_REMARK = lazy(
    r"# |```|(source|notes?|quelle|stand):|(exported|generated|printed|created) (on|at|by|from|\d)",
    re.IGNORECASE,
)
_UNSEEN = " \u200b\ufeff"
Rows = dict[int, dict[str, str]]
"""By line."""


@dataclass(frozen=True)
class TableRow:
    values: dict[str, Json]
    # Its place in a file, for errors.
    source: str = ""
    # The cells before their spelling was read, by which its baseline may be named.
    typed: dict[str, Json] | None = None


def read_sheet(text: str, file: Path, request: Request, defined: set[str]) -> list[TableRow]:
    slots = {*request.slots, *names_in(request.name)}
    wanted = {slot for slot in slots - defined if not is_ambient(slot)}
    heading = find_heading(text, wanted or slots, is_best=True) or find_heading(text)
    if not heading:
        return []
    found = dict(rows_under(heading, text, file))
    if not found:
        return []
    names = _names(max(found.values(), key=len), slots, wanted, f"{file}:{heading[0] + 1}")
    typed = {at: {names[n]: cell for n, cell in row.items()} for at, row in found.items()}
    rows = {
        at: {n: cell.strip().strip(_UNSEEN) for n, cell in row.items()} for at, row in typed.items()
    }
    rows = _data(rows, list(names.values()), file)
    columns = [Column(n, {at: row[n] for at, row in rows.items()}) for n in names.values()]
    spellings = request.cells if isinstance(request.cells, dict) else {}
    for name in sorted(spellings.keys() - names.values()):
        remedy = did_you_mean(name, names.values()) or f" It has: {listing([*names.values()], 12)}."
        raise UsageError(f'`cells` names "{name}", which is no column of {file}.{remedy}')
    cells, usual = Cells(columns, heading[1], file), request.cells
    read = [
        cells.read(column, usual.get(column.name) if isinstance(usual, dict) else usual)
        if column.name in request.slots and not is_secret_name(column.name)
        else cells.read(column, "as_typed")
        for column in columns
    ]
    return [
        TableRow(
            dict(zip(names.values(), values, strict=True)),
            f"{file}:{at}",
            {name: plain(cell) for name, cell in typed[at].items()},
        )
        for at, values in zip(rows, zip(*read, strict=True), strict=True)
    ]


def _names(row: dict[str, str], slots: set[str], wanted: set[str], where: str) -> dict[str, str]:
    """A heading such as "User ID" fills a {{user_id}} that nothing else would."""
    unfilled = {heading_key(slot): slot for slot in wanted - row.keys()}
    names = {n: n if n in slots else unfilled.pop(heading_key(n), n) for n in row}
    for slot in sorted(unfilled.values()):
        raise UsageError(
            f'{where}: no column is headed "{slot}". The headings are: {listing([*row], 12)}. '
            "Rename one, or if they are not told apart here, part them with commas, semicolons "
            "or tabs."
        )
    return names


def _data(rows: Rows, names: list[str], file: Path) -> Rows:
    """Without totals and remarks."""
    kept: Rows = {}
    rows = {at: row for at, row in rows.items() if not _is_remark(row, names)}
    above, last = _Above(), max(rows, default=0)
    for at, row in rows.items():
        if kept and _is_total(row, above, at == last, f"{file}:{at}"):
            above.begin_part()
            continue
        if len(row) < len(names):
            raise UsageError(
                f"{file}:{at}: it has {len(row)} cells, and the heading has {len(names)}. "
                "Check its quotes and separators, or if it is no row of data, delete it."
            )
        kept[at] = row
        above.add(row)
    return kept


def _is_total(row: dict[str, str], above: _Above, is_last: bool, where: str) -> bool:
    """The word is not enough, since it may be a search term or a brand."""
    filled = {name: cell for name, cell in row.items() if cell}
    name = next((name for name, cell in filled.items() if _TOTAL.fullmatch(cell)), None)
    if name is None:
        return False
    is_first, label = name == next(iter(filled)), filled.pop(name)
    is_bare = all(re.search(r"\d", cell) for cell in filled.values())
    has_gaps = any(not row.get(n) and count == above.count for n, count in above.filled.items())
    is_among_numbers = above.with_digits[name] == above.count and not label.islower()
    if is_among_numbers and (is_first or is_bare):
        return True
    if is_bare and (is_first or has_gaps) and above.adds_up_to(row):
        return True
    is_footer = is_last and is_first and is_bare and not label.islower()
    if is_footer and not has_gaps:
        raise UsageError(
            f'{where}: "{label}" may be a row of totals. Delete it, or if it is data, '
            "move it above another row."
        )
    return is_footer


def _is_remark(row: dict[str, str], names: list[str]) -> bool:
    first, *rest = row.values()
    return not any(row.values()) or bool(names[1:] and not any(rest) and _REMARK.match(first))


class _Above:
    """What the rows so far hold, by column."""

    def __init__(self) -> None:
        self.count = 0
        self.filled, self.with_digits = Counter[str](), Counter[str]()
        self._rows: list[dict[str, str]] = []
        self._earlier: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
        self._part: dict[tuple[str, str], Decimal] = defaultdict(Decimal)

    def add(self, row: dict[str, str]) -> None:
        self.count += 1
        self.filled.update(name for name, cell in row.items() if cell)
        self.with_digits.update(name for name, cell in row.items() if re.search(r"\d", cell))
        self._rows.append(row)

    def adds_up_to(self, row: dict[str, str]) -> bool:
        while self._rows:
            for key, amount in _amounts(self._rows.pop()):
                self._part[key] += amount
        return any(
            amount and amount in (self._part[key], self._part[key] + self._earlier[key])
            for key, amount in _amounts(row)
            if self.filled[key[0]] > 1 and not is_id_column(key[0])
        )

    def begin_part(self) -> None:
        self.adds_up_to({})
        while self._part:
            key, amount = self._part.popitem()
            self._earlier[key] += amount


def _amounts(row: dict[str, str]) -> Iterator[tuple[tuple[str, str], Decimal]]:
    """By column and decimal mark."""
    for name, cell in row.items():
        yield from (((name, mark), Decimal(text)) for mark, text in readings(cell).items())
