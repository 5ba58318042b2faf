"""Memories and queries, from a file or a list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from dejaqa.errors import UsageError, did_you_mean
from dejaqa.recall.inputs.rows import ID_NAMES, TEXT_NAMES, Row, read_rows
from dejaqa.suite.recall_queries import Memory, Query
from dejaqa.suite.yaml_tree import as_json

Model = TypeVar("Model", Memory, Query)
Source = Path | Iterable[Any]
"""A file, a list of models, mappings or texts, or one mapping of ids to texts."""
_LISTS = ("relevant", "within", "order", "never")
_FILTER = "filter."


def load_memories(source: Source, encoding: str | None = None) -> list[Memory]:
    return _load(Memory, source, encoding)


def load_queries(source: Source, encoding: str | None = None) -> list[Query]:
    return _load(Query, source, encoding)


def _load(model: type[Model], source: Source, encoding: str | None) -> list[Model]:
    rows: list[Row]
    if isinstance(source, Path | str):
        place, rows = f"{source}:", read_rows(Path(source), encoding)
        is_table = Path(source).suffix.lower() in (".csv", ".tsv", ".txt")
    else:
        if isinstance(source, Mapping):
            source = [{"id": id_, "text": text} for id_, text in source.items()]
        place, rows, is_table = f"{model.__name__.lower()} ", list(enumerate(source, 1)), False
    found: list[Model] = []
    seen: dict[str, int] = {}
    for line, row in rows:
        row = {"text": row} if isinstance(row, str) else row
        fields = _fields(row, model, is_table) if isinstance(row, dict) else row
        entry = _validated(model, fields, f"{place}{line}")
        if entry.id in seen:
            raise UsageError(
                f'{place}{line}: the id "{entry.id}" is also at {place}{seen[entry.id]}. '
                "Give each its own."
            )
        if entry.id:
            seen[entry.id] = line
        found.append(entry)
    return found


def _fields(row: dict[str, Any], model: type[Model], is_table: bool) -> dict[str, Any]:
    """Under the names that dejaqa uses. Metadata keeps its own, since filters must match them."""
    row = {name: value for name, value in row.items() if is_table or as_json(value) is not None}
    spelled = {str(name).lower().replace(" ", "_"): name for name in row}
    renamed = {spelled[name]: name for name in model.model_fields if name in spelled}
    for aliases in (ID_NAMES, TEXT_NAMES):
        renamed |= {spelled[name]: aliases[0] for name in [n for n in aliases if n in spelled][:1]}
    fields = {renamed.get(name, name): value for name, value in row.items()}
    if model is Query:
        # BEIR's query files have this, and it says nothing that could be checked.
        fields = {
            name: value for name, value in fields.items() if (name, value) != ("metadata", {})
        }
        for name in [name for name in fields if name.lower().startswith(_FILTER)]:
            fields.setdefault("filter", {})[name[len(_FILTER) :]] = fields.pop(name)
        for name in (name for name in _LISTS if is_table and name in fields):
            fields[name] = re.findall(r"[^\s,;|，；、]+", fields[name])
    return fields


def _validated(model: type[Model], fields: Any, where: str) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as failure:
        error = min(failure.errors(), key=lambda found: found["type"] != "extra_forbidden")
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        remedy = did_you_mean(key, model.model_fields) or (
            f' The keys are: {", ".join(model.model_fields)}. A filter\'s is "{_FILTER}{key}".'
        )
        raise UsageError(f'{where}: unknown key "{key}".{remedy}')
    if error["type"] == "missing":
        raise UsageError(f'{where}: it has no "{key}". Add one.')
    problem = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    raise UsageError(f"{where}: " + (f'"{key}": ' if key else "") + f"{problem}.")
