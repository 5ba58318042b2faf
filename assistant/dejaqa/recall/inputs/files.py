"""Memories and queries, from a file or a list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from dejaqa.errors import UsageError
from dejaqa.recall.inputs.rows import ID_NAMES, TEXT_NAMES, Row, read_rows
from dejaqa.suite.recall_queries import Memory, Query
from dejaqa.suite.validation import validated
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
        try:
            entry = validated(model, fields, f"this {model.__name__.lower()}")
        except UsageError as error:
            raise UsageError(f"{place}{line}: {error}") from None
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
