"""`each`: one request, written once, sent for every row of a table."""

from __future__ import annotations

import re
from itertools import islice, permutations, product
from pathlib import Path

from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json, as_text
from dejaqa.errors import SuiteError, UsageError
from dejaqa.suite.fields import as_list
from dejaqa.suite.request import Request, Row
from dejaqa.suite.sheet import TableRow, read_sheet
from dejaqa.suite.templates import fill, names_in
from dejaqa.suite.text import read_text
from dejaqa.suite.yaml_tree import Table, as_json, read_tree

Values = dict[str, Json]

_LABELS = ("case", "scenario", "test", "label", "name", "title", "description")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
# More would have too many orders to list.
_WIDEST_PRODUCT = 4


def expand(request: Request, folder: Path, where: str, defined: set[str]) -> list[Request]:
    if request.each is None:
        return [request]
    try:
        rows = _rows(request, folder, defined)
        _check_addresses(request, rows)
    except UsageError as error:
        raise SuiteError(f'{where}: "each" in request "{request.name}": {error}') from None
    if not rows or not all(row.values for row in rows):
        raise SuiteError(
            f'{where}: "each" in request "{request.name}" has no rows, or an empty one. Fill it in.'
        )
    template = Row.model_construct({*request.model_fields_set}, **dict(request), group=request.name)
    return [
        template.model_copy(
            update={
                "name": names[0],
                "namings": names,
                "each": None,
                "variables": request.variables | row.values,
            }
        )
        for row, names in zip(rows, zip(*_namings(request, rows, where), strict=True), strict=True)
    ]


def _namings(request: Request, rows: list[TableRow], where: str) -> list[list[str]]:
    """Ways to name the rows: the usual one, by the first column as typed, and by each other."""

    def by(columns: tuple[str, ...] | None, is_typed: bool = False) -> list[str]:
        return [
            _name(request, (is_typed and row.typed) or row.values, columns, number, where)
            for number, row in enumerate(rows, 1)
        ]

    public = [name for name in rows[0].values if not is_secret_name(name)]
    first, as_typed = by(None), by(None, is_typed=True)
    if any(names_in(request.name)):
        return [first, as_typed]
    if isinstance(request.each, dict):
        orders = permutations(public) if len(public) <= _WIDEST_PRODUCT else ()
        return [first, as_typed, *map(by, orders)]
    others = {name: by((name,)) for name in public}
    # A spreadsheet's columns get moved about, so their headings choose among them.
    choices = _by_preference(request, public) if isinstance(request.each, str) else []
    telling = (
        others[name]
        for name in choices
        if len(set(others[name])) == len(rows)
        if all(row.values.get(name) not in ("", None) for row in rows)
    )
    return [next(telling, first), as_typed, *others.values()]


def _by_preference(request: Request, columns: list[str]) -> list[str]:
    """A label that is not sent, and then the columns in the order that the request uses them."""
    unsent = {name.lower(): name for name in columns if name not in request.slots}
    used = [name for name in dict.fromkeys(request.slots_in_order()) if name in columns]
    return [*(unsent[label] for label in _LABELS if label in unsent), *used]


def _name(
    request: Request, row: Values, columns: tuple[str, ...] | None, number: int, where: str
) -> str:
    written, slots = request.name, set(names_in(request.name))
    if missing := sorted(slots - row.keys()):
        raise SuiteError(f'{where}: a row of "{written}" has no "{missing[0]}". Add that column.')
    if hidden := [name for name in slots if is_secret_name(name)]:
        raise SuiteError(
            f"{where}: {{{{{hidden[0]}}}}} would put a secret in a name. Use another column."
        )
    if slots:
        return fill(written, lambda name: as_text(row[name]))
    if columns is None:
        # All columns of a product, since its first one repeats.
        width = len(request.each) if isinstance(request.each, dict) else 1
        columns = tuple(islice((name for name in row if not is_secret_name(name)), width))
    return f"{written}[{','.join(as_text(row.get(name, '')) for name in columns) or number}]"


def _check_addresses(request: Request, rows: list[TableRow]) -> None:
    """With nothing for its id, DELETE /users/{{id}} would go to all users."""
    if not (request.is_write or isinstance(request.each, str)):
        return
    path, _, query = request.address.partition("?")
    parts = [s for s in path.split("/") if re.fullmatch(r"(\{\{[^{}]*\}\})+(\.\w+)?", s)]
    if request.method == "DELETE":
        parts += [*query.split("&"), *(v for values in request.query.values() for v in values)]
    groups = [names for part in parts if (names := [*names_in(part)])]
    for number, row in enumerate(rows, 1):
        for names in groups:
            if all(isinstance(v := row.values.get(n), str) and not v.strip() for n in names):
                raise UsageError(
                    f'{row.source or f"row {number}"}: "{names[0]}" is empty, so '
                    f"{request.method} {path} would go to another address, such as the whole "
                    "collection. Fill it in or delete the row, or write that request on its own."
                )


def _rows(request: Request, folder: Path, defined: set[str]) -> list[TableRow]:
    table = request.each
    if isinstance(table, dict):
        columns = [as_list(values) for values in table.values()]
        return [TableRow(dict(zip(table, values, strict=True))) for values in product(*columns)]
    if not isinstance(table, str):
        return [TableRow(values) for values in table or []]
    file = folder / table
    if (suffix := file.suffix.lower()) in _WORKBOOKS:
        raise UsageError(f"{file} is a workbook. Save its sheet as CSV in UTF-8, and name that.")
    text = read_text(file)
    is_text = suffix in (".txt", ".tab") and not text.lstrip().startswith(("-", "[", "#"))
    if is_text or suffix in (".csv", ".tsv"):
        return read_sheet(text, file, request, defined)
    rows = read_tree(text, str(file))
    if not isinstance(rows, list) or not all(isinstance(row, Table) for row in rows):
        raise UsageError(f"{file} is no table. Make it a list of mappings, or a .csv file.")
    return [TableRow({n: as_json(v) for n, v in row.items()}, f"{file}:{row.line}") for row in rows]
