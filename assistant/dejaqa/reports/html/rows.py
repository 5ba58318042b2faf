"""Two bodies as rows, side by side."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from dejaqa.compare.response import Response
from dejaqa.compare.values import Json, dump, pairs_of, quote
from dejaqa.findings import Finding

MUTED = "muted"


class Label(NamedTuple):
    """Why a row is marked. The tone is a severity, "known" or "muted"."""

    tone: str
    text: str
    paths: tuple[str, ...] = ()
    # What sets this row apart from others of the same finding.
    remark: str = ""

    @classmethod
    def of(cls, *findings: Finding, remark: str = "") -> Label:
        gravest = min(findings, key=lambda f: (f.known is not None, f.severity.rank))
        tone = "known" if gravest.known else gravest.severity.value
        kinds = " and ".join(dict.fromkeys(finding.kind for finding in findings))
        return cls(tone, kinds, tuple(finding.path or "" for finding in findings), remark)


@dataclass(slots=True)
class Row:
    """None is a side that has no such line."""

    depth: int
    old: str | None
    new: str | None
    label: Label | None = None
    # Whether it goes on with what the row before began, such as a member that was lost.
    continues: bool = False
    # Which member it opens, such as `id=7`.
    member: str = ""


def marked_paths(rows: list[Row]) -> set[str]:
    labels = {row.label for row in rows}
    return {path for label in labels if label and label.tone != MUTED for path in label.paths}


def lead_of(key: str | int | None) -> str:
    return f"{quote(key)}: " if isinstance(key, str) else ""


def lines_of(value: Json, lead: str = "", depth: int = 0) -> Iterator[tuple[int, str]]:
    """Without commas, which would make a last member differ from itself."""
    if isinstance(value, dict) and value:
        yield depth, lead + "{"
        for name, child in pairs_of(value):
            yield from lines_of(child, lead_of(name), depth + 1)
        yield depth, "}"
    elif isinstance(value, list) and value:
        yield depth, lead + "["
        for child in value:
            yield from lines_of(child, "", depth + 1)
        yield depth, "]"
    else:
        yield depth, lead + dump(value)


def unpaired(
    old: Iterator[tuple[int, str]], new: Iterator[tuple[int, str]], depth: int
) -> list[Row]:
    """The sides are indented unlike each other, so the indent is part of the text."""
    was, now = (["  " * level + text for level, text in side] for side in (old, new))
    return [Row(depth, one, other) for one, other in zip_longest(was, now)]


def body_lines(response: Response) -> Iterator[tuple[int, str]]:
    if response.body.kind == "json":
        return lines_of(response.body.value)
    return ((0, line) for line in response.text.splitlines())
