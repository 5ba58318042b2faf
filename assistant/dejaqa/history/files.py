"""A baseline as a file for git: stable, readable, and enough to check against with no store."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.headers.table import is_transient
from dejaqa.compare.response import Response, media_type_of, write_body
from dejaqa.compare.sightings import Sighting, latest
from dejaqa.compare.values import Json, parse, plain
from dejaqa.errors import CallError, UsageError
from dejaqa.history.file_layout import Layout, Note, to_text
from dejaqa.history.records import NewVersion
from dejaqa.history.snapshots import packed, unpack
from dejaqa.suite.text import read_text
from dejaqa.summary import Summary

FORMAT = 2
IMPORT = "import"
_CONFLICT = re.compile(r"^<{7}(?: |\r?$)", re.MULTILINE)
# Windows takes these for devices, whatever follows a dot.
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
# A whole path may have 260 characters there, and these leave some 50 to the project's.
_LONGEST_FOLDER, _LONGEST_NAME = 32, 80
_CARRIED = TypeAdapter(Carried)
_SIGHTING = TypeAdapter(Sighting)


class _Variant(BaseModel, defer_build=True):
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


class _File(BaseModel, defer_build=True):
    request: dict[str, str]
    variants: list[_Variant]
    watched: list[Sighting] = []


def folder_of(top: Path, name: str) -> Path:
    """A suite's under the export's folder, or an environment's under its suite's."""
    return _place(top, folder_names(name), Path.is_dir)


def file_of(top: Path, suite: str, environment: str, name: str) -> Path:
    return file_in(folder_of(folder_of(top, suite), environment), name)


def file_in(folder: Path, name: str) -> Path:
    return _place(folder, file_names(name), Path.is_file)


def folder_names(name: str) -> list[str]:
    return _spellings(name, _LONGEST_FOLDER)


def file_names(name: str) -> list[str]:
    return [f"{stem}.json" for stem in _spellings(name, _LONGEST_NAME)]


def _place(parent: Path, names: list[str], is_there: Callable[[Path], bool]) -> Path:
    """What was exported under an earlier spelling stays where it is."""
    paths = [parent / name for name in names]
    return next(filter(is_there, paths), paths[0]) if paths[1:] else paths[0]


def notes_of(file: Path) -> Path:
    """The folder with the notes of a baseline's file."""
    return file.with_suffix(".accepted")


def _spellings(name: str, longest: int) -> list[str]:
    """One that is valid on Windows too, and then the one of earlier exports, if that differs.

    The hash keeps apart names that differ only in case, or in what a file name cannot hold.
    """
    slug = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_-")
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    stems = slug[:longest] + "_" * bool(_DEVICE.fullmatch(slug)), slug[:_LONGEST_NAME]
    return [s if s == name else f"{s}.{digest}".lstrip(".") for s in dict.fromkeys(stems)]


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
        "captured_at": sample.captured_at.isoformat(),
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
    # Two branches can add to an object, though not to a list, and only if the object is there.
    untried = dict.fromkeys(learned.pop("untried", ()), True)
    learned |= {"paths": learned.pop("paths", {}), "untried": untried} if "json" in body else {}
    learned |= {"untried": untried} if untried else {}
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


def to_document(version: NewVersion) -> Json:
    """Each variant must be a single sample, with its noise carried."""
    watched = {
        s.path + f" of variant {s.variant}" * bool(s.variant): _sighting_json(s)
        for s in latest(version.sightings)
    }
    return {
        "format": _as_json(FORMAT),
        "name": version.name,
        "request": {**version.definition},
        "variants": [_variant_json(variant) for variant in packed(version)],
        "watched": dict(sorted(watched.items())),
    }


def texts_of(layout: Layout, file: Path) -> dict[Path, str]:
    notes = {notes_of(file) / name: note.text() for name, note in layout.notes.items()}
    return {file: to_text(layout.main)} | notes


def texts_at(file: Path) -> dict[Path, str]:
    """A baseline's file, and then its notes, as far as they exist."""
    found = [file, *sorted(notes_of(file).glob("*.json"))]
    return {path: read_text(path) for path in found if path.exists()}


def read_layout(texts: Mapping[Path, str]) -> Layout:
    (file, text), *notes = texts.items()
    with _reading(file, text):
        main: Any = parse(text)
        if plain(main["format"]) > FORMAT:
            raise UsageError(f"{file} is from a newer dejaqa. Upgrade this one.")
    layout = Layout(main)
    for path, note in notes if is_current(layout) else ():
        with _reading(path, note):
            layout.notes[path.name] = Note.read(note)
    return layout


def is_current(layout: Layout) -> bool:
    return isinstance(layout.main, dict) and plain(layout.main["format"]) == FORMAT


def load(file: Path, name: str, source: str = "") -> NewVersion:
    """`source` is the file's path in the repository."""
    return from_layout(read_layout(texts_at(file)), name, source or str(file))


def from_layout(layout: Layout, name: str, source: str) -> NewVersion:
    with _reading(source):
        document: Any = layout.document() if is_current(layout) else layout.main
        found = plain(document)
        if is_current(layout):
            found["watched"] = [*found["watched"].values()]
            for learned in (variant["learned"] for variant in found["variants"]):
                learned["untried"] = [*learned.get("untried", ())]
        file = _File.model_validate(found)
        variants = [
            _variant(checked, raw)
            for checked, raw in zip(file.variants, document["variants"], strict=True)
        ]
        if not variants:
            raise ValueError("it has no variants")
    changed_at = max((note.captured_at for note in layout.notes.values()), default=None)
    version = NewVersion(
        name,
        IMPORT,
        variants,
        file.request,
        Summary(file=source, captured_at=changed_at),
        sightings=[replace(s, is_exported=True) for s in file.watched if s.variant < len(variants)],
    )
    unpack(version)
    return version


@contextmanager
def _reading(source: Path | str, text: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, CallError) as error:
        if marker := _CONFLICT.search(text):
            line = text.count("\n", 0, marker.start()) + 1
            raise UsageError(
                f"{source}:{line}: not a baseline file, since it has a merge conflict. Keep the "
                "lines of the side that is right, and remove the other side's and the markers."
            ) from None
        is_worded = isinstance(error, ValueError | CallError)
        problem = error if is_worded and not isinstance(error, ValidationError) else None
        raise UsageError(
            f"{source}: not a baseline file ({problem or 'a key is missing or wrong'}). "
            "Restore it from git, or export it again."
        ) from None


def is_foreign(text: str) -> bool:
    """Whole JSON that no version up to this one wrote, as opposed to a damaged file."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return not (isinstance(document, dict) and document.get("format") in range(1, FORMAT + 1))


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
