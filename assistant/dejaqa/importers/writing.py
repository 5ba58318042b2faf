"""A converted source as a suite's text, with comments on what was not carried over."""

from __future__ import annotations

import hashlib
import re
import textwrap

from dejaqa.compare.values import dump
from dejaqa.importers.converting import Converted
from dejaqa.importers.documents import Table
from dejaqa.importers.draft import Notes
from dejaqa.importers.yaml_text import comment_lines, mapping_lines, member_lines

_MEMO = "# For `dejaqa import --update`:"
MEMO_LINE = re.compile(rf"^{_MEMO}(.*)\n?", re.MULTILINE)


def suite_text(converted: Converted) -> str:
    top = {key: value for key, value in converted.settings.items() if key != "cleanup"}
    lines = [*comment_lines(_sentences(converted.notes)), *mapping_lines(top)]
    lines += ["", "requests:" if converted.entries else "requests: []"]
    for at, entry in enumerate(converted.entries):
        lines += [""] * bool(at) + entry_lines(entry, converted.request_notes[entry["imported"]], 2)
    if cleanup := converted.settings.get("cleanup"):
        lines += ["", *mapping_lines({"cleanup": cleanup})]
    return "\n".join([*lines, *[""] * bool(converted.entries), *memo_lines(converted.entries), ""])


def entry_lines(entry: Table, notes: Notes, indent: int) -> list[str]:
    return [*comment_lines(_sentences(notes), indent), *member_lines(entry, indent)]


def _sentences(notes: Notes) -> list[str]:
    said = (
        f"{text}: {', '.join(about)}." if about else f"{text}." for text, about in notes.items()
    )
    return [line for text in said for line in textwrap.wrap(text, 96, break_on_hyphens=False)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def identity(entry: Table) -> str:
    return _digest(entry["imported"])


def fingerprint(entry: Table) -> str:
    """Of what it says, whatever it is called and whether or not it is skipped."""
    return _digest(dump({k: v for k, v in entry.items() if k not in ("name", "skip", "imported")}))


def memo_lines(entries: list[Table]) -> list[str]:
    """What the source held, to tell later a deleted request from a new one, and who changed one."""
    marks = " ".join(f"{identity(entry)}:{fingerprint(entry)}" for entry in entries)
    return [f"{_MEMO} {marks}"] if marks else []


def read_memo(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+):(\w+)", " ".join(MEMO_LINE.findall(text))))
