"""`each`: one request, written once, sent for every row of a table."""

from __future__ import annotations

from itertools import product
from pathlib import Path

from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json
from dejaqa.errors import SuiteError, UsageError
from dejaqa.suite.csv_rows import find_heading, rows_under
from dejaqa.suite.fields import as_list
from dejaqa.suite.request import Request, Row
from dejaqa.suite.templates import as_text, fill, names_in
from dejaqa.suite.text import read_text
from dejaqa.suite.yaml_tree import Bare, as_json, read_tree

Values = dict[str, Json]


def expand(request: Request, folder: Path, where: str, defined: set[str]) -> list[Request]:
    """A row is named by the slots in the request's name, or else by its first public column."""
    if request.each is None:
        return [request]
    try:
        rows = _rows(request.each, folder, {*request.slots, *names_in(request.name)}, defined)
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


def _rows(
    table: str | list[Values] | Values, folder: Path, slots: set[str], defined: set[str]
) -> list[Values]:
    if isinstance(table, dict):
        columns = [as_list(values) for values in table.values()]
        return [dict(zip(table, values, strict=True)) for values in product(*columns)]
    if isinstance(table, list):
        return table
    text = read_text(file := folder / table)
    if file.suffix.lower() in (".csv", ".tsv"):
        heading = find_heading(text, slots) or find_heading(text)
        found = [row for _, row in rows_under(heading, text, file)] if heading else []
        # A heading such as "City" fills a {{city}} that nothing else would.
        unfilled = {slot.lower(): slot for slot in slots.difference(defined, *found[:1])}
        # A cell is read as an unquoted YAML value is: 7 is a number, and 007 is text.
        return [
            {n if n in slots else unfilled.get(n.lower(), n): as_json(Bare(row[n])) for n in row}
            for row in found
        ]
    rows = as_json(read_tree(text, str(file)))
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UsageError(f"{file} is no table. Make it a list of mappings, or a .csv file.")
    return [row for row in rows if isinstance(row, dict)]
