"""The rows of a YAML, JSON, JSON Lines, CSV or TREC file, each with its line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dejaqa.errors import UsageError
from dejaqa.suite.csv_rows import find_heading, rows_under
from dejaqa.suite.text import decode_file, read_bytes
from dejaqa.suite.yaml_tree import Bare, read_tree

Row = tuple[int, Any]
ID_NAMES = ("id", "_id", "qid", "query_id", "doc_id", "docid", "memory_id")
TEXT_NAMES = ("text", "query", "question", "memory", "content", "contents", "page_content")
_TREC_RECORD = re.compile(r"<(top|doc)>(.*?)</\1>", re.IGNORECASE | re.DOTALL)
_TREC_ID = re.compile(r"<(?:num|docno)>\s*(?:Number:)?\s*([^\s<]+)", re.IGNORECASE)
_TREC_TEXT = {
    "top": re.compile(r"<title>\s*(?:Topic:)?([^<]*)", re.IGNORECASE),
    "doc": re.compile(r"<text>(.*?)</text>", re.IGNORECASE | re.DOTALL),
}


def read_file(path: Path, encoding: str | None = None) -> str:
    """One `encoding` serves all of an entry's files, so it is for those not in Unicode."""
    content = read_bytes(path)
    try:
        return re.sub("\r\n?", "\n", decode_file(content, path))
    except UsageError as error:
        if not encoding or json.detect_encoding(content) != "utf-8":
            raise UsageError(
                f"{error} In a suite you may name its encoding instead, like `encoding: gbk`."
            ) from None
    try:
        return re.sub("\r\n?", "\n", content.decode(encoding))
    except (LookupError, UnicodeError):
        raise UsageError(f'{path}: this is not "{encoding}" text. Correct `encoding`.') from None


def read_rows(path: Path, encoding: str | None = None) -> list[Row]:
    text, suffix = read_file(path, encoding), path.suffix.lower()
    if suffix in (".jsonl", ".ndjson"):
        return list(_json_lines(text, path))
    if suffix in (".yaml", ".yml", ".json"):
        return _listed(text, path)
    if text.lstrip().startswith("<") and _TREC_RECORD.search(text):
        return list(_trec_records(text))
    return _table(text, path) if text.strip() else []


def _json_lines(text: str, path: Path) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            raise UsageError(
                f"{path}:{number}: not valid JSON ({getattr(error, 'msg', 'too large')}). "
                "Write one whole object on each line."
            ) from None


def _listed(text: str, path: Path) -> list[Row]:
    tree = read_tree(text, str(path))
    if tree is not None and not isinstance(tree, list):
        raise UsageError(f'{path}:1: this is no list. Put "- " before each entry.')
    return [(getattr(entry, "line", 1), entry) for entry in tree or []]


def _trec_records(text: str) -> Iterator[Row]:
    line, counted = 1, 0
    for record in _TREC_RECORD.finditer(text):
        line, counted = line + text.count("\n", counted, record.start()), record.start()
        found = _TREC_ID.search(record[2])
        words = " ".join(_TREC_TEXT[record[1].lower()].findall(record[2])).split()
        yield line, {"id": found and found[1], "text": " ".join(words)}


def _table(text: str, path: Path) -> list[Row]:
    if heading := find_heading(text, TEXT_NAMES):
        rows = [
            (line, {name: Bare(cell.strip()) for name, cell in row.items() if cell.strip()})
            for line, row in rows_under(heading, text, path)
        ]
        return [(line, row) for line, row in rows if row]
    lines = text.split("\n")
    pairs = [(at, line.split("\t")) for at, line in enumerate(lines, 1) if line.strip()]
    if path.suffix.lower() != ".csv" and all(len(cells) == 2 for _, cells in pairs):
        return [(at, {"id": id_, "text": words}) for at, (id_, words) in pairs]
    raise UsageError(
        f'{path}:1: no column is headed "text". Add a heading like "id,text", '
        "or end the file's name in .yaml, .json or .jsonl."
    )
