"""`each`: one request, written once, sent for every row of a table."""

from __future__ import annotations

import csv
import io
from itertools import product
from pathlib import Path

from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json
from dejaqa.errors import SuiteError, UsageError
from dejaqa.suite.fields import as_list
from dejaqa.suite.request import Request, Row
from dejaqa.suite.templates import as_text, fill, names_in
from dejaqa.suite.text import read_text
from dejaqa.suite.yaml_tree import Bare, as_json, read_tree

Values = dict[str, Json]


def expand(request: Request, folder: Path, where: str) -> list[Request]:
    """A row is named by the slots in the request's name, or else by its first public column."""
    if request.each is None:
        return [request]
    try:
        rows = _rows(request.each, folder)
    except UsageError as error:
        raise SuiteError(f'{where}: "each" in request "{request.name}": {error}') from None
    if not rows or not all(rows):
        raise SuiteError(
            f'{where}: "each" in request "{request.name}" has no rows, or an empty one. Fill it in.'
        )
    # All columns of a product, since its first one repeats.
    width = len(request.each) if isinstance(request.each, dict) else 1
    template = Row.model_construct({*request.model_fields_set}, **dict(request), group=request.name)
    return [
        template.model_copy(
            update={
                "name": _name(request.name, row, number, width, where),
                "each": None,
                "variables": request.variables | row,
            }
        )
        for number, row in enumerate(rows, 1)
    ]


def _name(written: str, row: Values, number: int, width: int, where: str) -> str:
    slots = set(names_in(written))
    if missing := sorted(slots - row.keys()):
        raise SuiteError(f'{where}: a row of "{written}" has no "{missing[0]}". Add that column.')
    if hidden := [name for name in slots if is_secret_name(name)]:
        raise SuiteError(
            f"{where}: {{{{{hidden[0]}}}}} would put a secret in a name. Use another column."
        )
    if slots:
        return fill(written, lambda name: as_text(row[name]))
    shown = [as_text(value) for name, value in row.items() if not is_secret_name(name)]
    return f"{written}[{','.join(shown[:width]) or number}]"


def _rows(table: str | list[Values] | Values, folder: Path) -> list[Values]:
    if isinstance(table, dict):
        columns = [as_list(values) for values in table.values()]
        return [dict(zip(table, values, strict=True)) for values in product(*columns)]
    if isinstance(table, list):
        return table
    file = folder / table
    if file.suffix.lower() in (".csv", ".tsv"):
        return _csv_rows(read_text(file), file)
    rows = as_json(read_tree(read_text(file), str(file)))
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UsageError(f"{file} is no table. Make it a list of mappings, or a .csv file.")
    return [row for row in rows if isinstance(row, dict)]


def _csv_rows(text: str, file: Path) -> list[Values]:
    """A cell is read as an unquoted YAML value is: 7 is a number, and 007 is text."""
    stream = io.StringIO(text, newline="")
    first = stream.readline()
    stated = first[4:5] if first.lower().startswith("sep=") else ""
    stream.seek(len(first) if stated else 0)
    heading = next((line for line in text.splitlines() if line.strip()), "")
    reader = csv.reader(
        stream,
        delimiter=stated or max(",;\t", key=heading.count),
        skipinitialspace=True,
        strict=True,
    )
    names: list[str] = []
    rows: list[Values] = []
    try:
        for cells in (cells for cells in reader if "".join(cells).strip()):
            if not names:
                names = [cell.strip() for cell in cells]
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise csv.Error(f'two columns are named "{twice[0]}"')
            elif "".join(cells[len(names) :]).strip() or any(names[len(cells) :]):
                raise csv.Error(f"it has {len(cells)} cells, and the heading has {len(names)}")
            else:
                rows.append({n: as_json(Bare(c)) for n, c in zip(names, cells, strict=False) if n})
    except csv.Error as error:
        raise UsageError(f"{file}:{reader.line_num}: {error}. Correct that line.") from None
    return rows
