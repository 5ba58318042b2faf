"""A baseline as a file for git: stable, readable, and enough to check against with no store."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.headers.table import is_transient
from dejaqa.compare.response import Response, media_type_of, write_body
from dejaqa.compare.sightings import Sighting, latest
from dejaqa.compare.values import Json, dump, pairs_of, parse, plain, quote
from dejaqa.errors import CallError, UsageError
from dejaqa.history.records import NewVersion
from dejaqa.history.snapshots import packed, unpack
from dejaqa.summary import Summary

FORMAT = 1
IMPORT = "import"
_CARRIED = TypeAdapter(Carried)
_SIGHTING = TypeAdapter(Sighting)


class _Variant(BaseModel):
    status: int
    method: str
    url: str
    captured_at: datetime
    elapsed_ms: float
    headers: dict[str, str]
    echoes: dict[str, str] = {}
    marks: str = "coarse"
    lines: list[str] = []
    binary: str | None = None
    learned: Carried = Carried()


class _File(BaseModel):
    request: dict[str, str]
    variants: list[_Variant]
    watched: list[Sighting] = []


def folder_of(suite: str) -> str:
    return _slug(suite)


def file_of(suite: str, environment: str, name: str) -> PurePosixPath:
    return PurePosixPath(folder_of(suite), _slug(environment), f"{_slug(name)}.json")


def _slug(name: str) -> str:
    """The hash keeps apart names that differ only in case, or in what a file name cannot hold."""
    slug = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_-")[:80]
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return slug if slug == name else f"{slug}.{digest}".lstrip(".")


def _in_order(value: Any) -> Any:
    """Sets come out of pydantic as lists in no fixed order."""
    if isinstance(value, dict):
        return {name: _in_order(value[name]) for name in sorted(value)}
    return sorted(value, key=repr) if isinstance(value, list) else value


def _variant_json(variant: Variant) -> Json:
    sample = variant.latest
    about = {
        "status": sample.status,
        "method": sample.method,
        "url": sample.url,
        "captured_at": sample.captured_at.isoformat(timespec="seconds"),
        "elapsed_ms": round(sample.elapsed_ms),
        "headers": {
            n: v for n, v in sorted(sample.headers.items()) if n == "date" or not is_transient(n)
        },
        **({"echoes": sample.echoes} if sample.echoes else {}),
        **({} if sample.is_coarse else {"marks": "fine"}),
    }
    body: dict[str, Json] = {"lines": [*sample.text.splitlines(keepends=True)]}
    if sample.binary or (sample.body.kind == "json" and sample.body.syntax != "NDJSON"):
        body = {"binary": sample.text} if sample.binary else {"json": sample.body.value}
    learned = _in_order(_CARRIED.dump_python(variant.carried, mode="json", exclude_defaults=True))
    return (
        {name: _as_json(value) for name, value in about.items()}
        | body
        | {"learned": _as_json(learned)}
    )


def _sighting_json(sighting: Sighting) -> Json:
    unsaid = {"is_exported", *([] if sighting.is_steady else ["runs"])}
    return _as_json(_SIGHTING.dump_python(sighting, mode="json", exclude=unsaid))


def _as_json(value: Any) -> Json:
    return parse(json.dumps(value))


def render(version: NewVersion) -> str:
    """Each variant must be a single sample, with its noise carried."""
    document: Json = {
        "format": _as_json(FORMAT),
        "name": version.name,
        "request": {**version.definition},
        "variants": [_variant_json(variant) for variant in packed(version)],
        "watched": [_sighting_json(sighting) for sighting in latest(version.sightings)],
    }
    return _indented(document, "") + "\n"


def _indented(value: Json, margin: str) -> str:
    """One value a line, so that a diff shows one change a line.

    Short lists of scalars stay whole.
    """
    inner = margin + "  "
    if isinstance(value, dict) and value:
        lines = [
            f"{inner}{quote(name)}: {_indented(child, inner)}" for name, child in pairs_of(value)
        ]
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list) and (
        any(isinstance(v, dict | list) for v in value) or len(dump(value)) > 60
    ):
        return (
            "[\n" + ",\n".join(inner + _indented(child, inner) for child in value) + f"\n{margin}]"
        )
    return dump(value)


def read(text: str, name: str, source: str) -> NewVersion:
    """`source` is the file's path."""
    try:
        document: Any = parse(text)
        if plain(document["format"]) > FORMAT:
            raise UsageError(f"{source} is from a newer dejaqa. Upgrade this one.")
        file = _File.model_validate(plain(document))
        variants = [
            _variant(checked, raw)
            for checked, raw in zip(file.variants, document["variants"], strict=True)
        ]
        if not variants:
            raise ValueError("it has no variants")
    except (ValueError, KeyError, TypeError, CallError) as error:
        problem = (
            "a key is missing or wrong"
            if isinstance(error, ValidationError | KeyError | TypeError)
            else error
        )
        raise UsageError(
            f"{source}: not a baseline file ({problem}). Restore it from git, or export it again."
        ) from None
    version = NewVersion(
        name,
        IMPORT,
        variants,
        file.request,
        Summary(file=source),
        sightings=[replace(s, is_exported=True) for s in file.watched],
    )
    unpack(version)
    return version


def is_foreign(text: str) -> bool:
    """Whole JSON that this version did not write, as opposed to a damaged file."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return not (isinstance(document, dict) and document.get("format") == FORMAT)


def _variant(checked: _Variant, raw: dict[str, Json]) -> Variant:
    text = checked.binary or "".join(checked.lines)
    if "json" in raw:
        text = write_body(raw["json"], media_type_of(checked.headers))
    sample = Response(
        checked.status,
        text,
        checked.captured_at,
        checked.headers,
        checked.binary is not None,
        checked.method,
        checked.url,
        checked.elapsed_ms,
        checked.echoes,
        is_coarse=checked.marks == "coarse",
    )
    return Variant([sample], checked.learned)
