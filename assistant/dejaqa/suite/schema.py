"""The suite's JSON Schema, for editors."""

from __future__ import annotations

from typing import Any

from dejaqa.suite.model import Suite

SCHEMA_FILE = "dejaqa.schema.json"
TITLE = "dejaqa suite"


def suite_schema() -> dict[str, Any]:
    schema: dict[str, Any] = _as_written(Suite.model_json_schema())
    # The name defaults to the file's.
    del schema["required"]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": TITLE,
    }


def _as_written(part: Any) -> Any:
    """An editor's YAML reads `name: 404` as a number and a blank key as null. Both load here."""
    if isinstance(part, list):
        return list(map(_as_written, part))
    if not isinstance(part, dict):
        return part
    part = {
        key: _as_written(child)
        for key, child in part.items()
        if key != "title" or isinstance(child, dict)
    }
    if part.get("type") == "string" and not part.keys() & {"enum", "const", "format"}:
        part["type"] = ["string", "number", "boolean"]
    if "default" in part and part.get("type") in ("array", "object"):
        part["type"] = [part["type"], "null"]
    return part
