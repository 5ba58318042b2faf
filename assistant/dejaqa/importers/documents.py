"""Reading other tools' JSON and YAML, in which any key may be missing or of another type."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from dejaqa.compare.values import as_text, parse
from dejaqa.errors import CallError, UsageError
from dejaqa.suite.yaml_tree import as_json, read_tree

Table = dict[str, Any]


def read_document(text: str, path: Path) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return as_json(read_tree(text, str(path)))
    try:
        return parse(text)
    except json.JSONDecodeError as error:
        raise UsageError(
            f"{path}:{error.lineno}: not valid JSON: {error.msg}. "
            "Correct that line, or export the file again."
        ) from None
    except CallError:
        raise UsageError(f"{path}: nested too deeply. Raise DEJAQA_MAX_DEPTH.") from None


def json_in(text: str) -> Any:
    """The object or list that a text holds, if it does."""
    try:
        return parse(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, CallError):
        return None


def table(value: Any) -> Table:
    return value if isinstance(value, dict) else {}


def members(value: Any) -> list[Any]:
    """Some exporters write a list of one as that one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def tables(value: Any) -> list[Table]:
    return [member for member in members(value) if isinstance(member, dict)]


def text(value: Any) -> str:
    return "" if value is None else as_text(value)


def is_on(value: Any) -> bool:
    return text(value).lower() in ("true", "yes")


def decoded(content: bytes) -> str | bytes:
    """Bytes only where they are no text."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content


def first_line(value: Any) -> str:
    line = next(iter(text(value).strip().splitlines()), "").strip()
    return line if len(line) <= 160 else line[:160].rpartition(" ")[0] + "..."
