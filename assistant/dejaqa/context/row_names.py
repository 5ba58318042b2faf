"""What a table's rows are called: by the column that their baselines were recorded under.

That may be another than the one which names them today, as after the columns were moved.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dejaqa.api.definition import definition
from dejaqa.api.redaction import Redactor
from dejaqa.context.context import Context
from dejaqa.context.options import builder_for
from dejaqa.errors import SuiteError, UsageError
from dejaqa.history import files
from dejaqa.history.baselines import definitions_by_name
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Row, group_of

Stored = Mapping[str, dict[str, str]]
"""The names that have a baseline, each with what its request was."""

_SENT = ("path", "query", "json", "form", "graphql", "body")
# Of a row's namings, the usual one and that by the first column need no proof.
_TRUSTED = 2


def with_stored_row_names(context: Context, suite: Suite, home: Path | None) -> Suite:
    """`home` is the folder of the suite's exported baselines, where a check goes by those."""
    tables: dict[str, list[Row]] = defaultdict(list)
    for row in suite.requests:
        if isinstance(row, Row) and not isinstance(row, Repeat):
            tables[row.group].append(row)
    tables = {g: rows for g, rows in tables.items() if any(len({*r.namings}) > 1 for r in rows)}
    if not tables:
        return suite
    with context.store.database.read() as connection:
        in_store = definitions_by_name(connection, suite.name)
    exported = {file.name: file for file in home.glob("*/*.json")} if home else {}
    renamed: dict[str, Row] = {}
    for rows in tables.values():
        stored = _from_files(exported, rows) or in_store
        if way := _best_naming(context, suite, rows, stored):
            for row in rows:
                namings = (row.namings[way], *row.namings[1:], row.name)
                renamed[row.name] = row.model_copy(update={"name": namings[0], "namings": namings})
    for repeat in suite.requests:
        if isinstance(repeat, Repeat) and (owner := renamed.get(repeat.original)):
            name = owner.name + repeat.name.removeprefix(repeat.original)
            update = {"name": name, "original": owner.name, "namings": (name, repeat.name)}
            renamed[repeat.name] = repeat.model_copy(update=update)
    return suite.with_rows(renamed) if renamed else suite


def _from_files(exported: dict[str, Path], rows: list[Row]) -> Stored:
    names = {name for row in rows for name in row.namings} if exported else ()
    return _Files({n: exported[f] for n in names for f in files.file_names(n) if f in exported})


class _Files(Stored):
    """Each is read only if it is asked for, which is rare."""

    def __init__(self, by_name: dict[str, Path]) -> None:
        self._by_name = by_name

    def __getitem__(self, name: str) -> dict[str, str]:
        file = self._by_name[name]
        return files.load(file, name).definition

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)


def _best_naming(context: Context, suite: Suite, rows: list[Row], stored: Stored) -> int:
    namings = list(zip(*(row.namings for row in rows), strict=True))
    known = set(stored)
    hits = {
        way: count
        for way, names in enumerate(namings)
        if namings.index(names) == way and (count := len(known.intersection(names)))
    }
    if not hits or (len(hits) == 1 and min(hits) < _TRUSTED):
        best = min(hits, default=0)
    else:
        # Two columns may hold the same small numbers, so what each baseline asked for decides.
        sent = _definitions(context, suite, rows)

        def fit(way: int) -> tuple[int, int]:
            pairs = zip(namings[way], sent, strict=False)
            proven = sum(_parts(stored.get(n, {})) == now for n, now in pairs)
            return proven, hits.get(way, 0) * (way < _TRUSTED)

        best = max([0, *hits], key=fit)
    others = (r.name for r in suite.requests if group_of(r) != rows[0].group)
    names = Counter([*namings[best], *others] if best else ())
    for name in (name for name, count in names.items() if count > 1):
        raise SuiteError(
            f'{suite.source_of(rows[0])}: the baselines of "{rows[0].group}" are named by a column '
            f'that now gives "{name}" twice. Change one of those rows, or put the columns that '
            'tell rows apart in the name, like "user {{id}}", and record again.'
        )
    return best


def _definitions(context: Context, suite: Suite, rows: list[Row]) -> list[list[str | None]]:
    # The suite may have lost that environment since.
    with suppress(UsageError):
        builder, redactor = builder_for(suite, context.options), Redactor((), suite.not_secret)
        return [_parts(definition(builder, row, redactor)) for row in rows]
    return []


def _parts(found: dict[str, str]) -> list[str | None]:
    return [found.get(part) for part in _SENT]
