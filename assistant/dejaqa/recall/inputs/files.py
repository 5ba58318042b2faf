"""Memories and queries, from a file or a list."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from dejaqa.errors import UsageError
from dejaqa.recall.inputs.rows import ID_NAMES, TEXT_NAMES, Row, read_rows
from dejaqa.suite.recall_queries import LIST_KEYS, Memory, Query, digest, words_of
from dejaqa.suite.validation import validated
from dejaqa.suite.yaml_tree import as_json

Model = TypeVar("Model", Memory, Query)
Source = Path | Iterable[Any]
"""A file, a list of models, mappings or texts, or one mapping of ids to texts."""
_FILTER = "filter."


def load_memories(source: Source, encoding: str | None = None) -> list[Memory]:
    return _load(Memory, source, encoding)


def load_queries(source: Source, encoding: str | None = None) -> list[Query]:
    queries = _load(Query, source, encoding)
    # The look-ups by own text would pass without them.
    if not queries and isinstance(source, Path | str):
        raise UsageError(f"{source} holds no queries. Add some, or name another file.")
    return queries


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
    for line, row in rows:
        row = {"text": row} if isinstance(row, str) else row
        fields = _fields(row, model, is_table) if isinstance(row, dict) else row
        try:
            found.append(validated(model, fields, f"this {model.__name__.lower()}"))
        except UsageError as error:
            raise UsageError(f"{place}{line}: {error}") from None
    _tell_copies_apart(found)
    seen: dict[str, int] = {}
    for (line, _), entry in zip(rows, found, strict=True):
        if entry.id in seen:
            raise UsageError(
                f'{place}{line}: the id "{entry.id}" is also at {place}{seen[entry.id]}. '
                "Give each its own."
            )
        if entry.id:
            seen[entry.id] = line
    return found


def _tell_copies_apart(entries: Iterable[Memory | Query]) -> None:
    """Two users may have the same text, and no ids."""
    memories = [entry for entry in entries if isinstance(entry, Memory)]
    times = Counter(memory.id for memory in memories)
    for memory in (m for m in memories if times[m.id] > 1 and m.id == digest(m.text)):
        memory.id = digest(f"{memory.text}{sorted(memory.metadata.items())}")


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
        for name in (name for name in LIST_KEYS if is_table and name in fields):
            fields[name] = _labels(fields[name])
    return fields


def _labels(cell: str) -> list[str]:
    """Words that may be a sentence stay together, until it is known whether they are ids."""
    found: list[str] = []
    for part in filter(str.strip, re.split(r"[|\n]", cell)):
        words = words_of(part)
        found += words if all(re.search(r"[\d_/#]|\w[-.:]\w", w) for w in words) else [part]
    return found
