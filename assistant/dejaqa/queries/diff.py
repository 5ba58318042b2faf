"""`diff`: saved bodies compared without a store."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dejaqa.api.capture import to_response
from dejaqa.api.redaction import Redactor
from dejaqa.changes import group_changes
from dejaqa.compare.baseline import Variant, make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.response import Response, read_body
from dejaqa.compare.rules import Rules
from dejaqa.compare.values import field_path, plain
from dejaqa.errors import CallError, UsageError
from dejaqa.findings import Report, Result, Severity
from dejaqa.suite.text import read_bytes


def read_saved(path: Path) -> Response:
    """A file has no Date header, so its clock is the time when it was last written."""
    if str(path) == "-":
        return from_bytes(sys.stdin.buffer.read(), "standard input")
    content = read_bytes(path)
    written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return from_bytes(content, str(path), written)


def from_bytes(content: bytes, source: str, captured_at: datetime | None = None) -> Response:
    try:
        return Redactor().response(to_response(200, {}, content, captured_at or datetime.now(UTC)))
    except CallError as error:
        raise UsageError(f"{source}: {error}") from None


def _require_json(path: Path, response: Response) -> None:
    if path.suffix.lower() == ".json" and response.body.kind != "json":
        body = read_body(response.text, "application/json")
        if body.kind != "json":
            problem = "it is not UTF-8" if response.binary else body.problem or "it is empty"
            raise UsageError(f"{path}: not valid JSON: {problem}. An old body must be a good one.")


@dataclass
class Diff(Report):
    """A report that carries its own bodies, since no store holds them."""

    response: Response | None = None
    compared: Variant | None = None


def diff_files(old: Sequence[Path], new: Path, rules: Rules, fail_on: Severity) -> Diff:
    """Several old bodies are samples of one baseline: what differs among them is noise."""
    samples = [read_saved(path) for path in old]
    for path, response in zip(old, samples, strict=True):
        _require_json(path, response)
        response.forget_body()
    variants, response = make_variants(samples), read_saved(new)
    comparison = judge(variants, response, rules, skim=True)
    result = Result(
        str(new), findings=comparison.findings, muted=comparison.muted, is_compared=True
    ).judge(fail_on)
    unused = [] if comparison.matched is None else [r for r in rules if r not in comparison.matched]
    warnings = [f"--{name} {path} matches nothing. Correct the path." for name, path in unused]
    report = Diff("diff", [result], warnings=warnings, changes=group_changes([result]))
    report.response, report.compared = response, variants[comparison.variant]
    return report


def raw_diff(old: Response, new: Response) -> list[dict[str, Any]]:
    """deepdiff's plain view of two bodies: every difference, with no noise muted and no verdict."""
    from deepdiff import DeepDiff

    before, after = (
        plain(r.body.value) if r.body.kind == "json" else r.text.splitlines() for r in (old, new)
    )
    tree = DeepDiff(
        before,
        after,
        view="tree",
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
        ignore_nan_inequality=True,
    )
    return [
        {
            "change": change,
            "path": _json_path(level.path(output_format="list")),
            "before": None
            if change.endswith("added")
            else json.dumps(level.t1, ensure_ascii=False),
            "after": None
            if change.endswith("removed")
            else json.dumps(level.t2, ensure_ascii=False),
        }
        for change, levels in tree.items()
        for level in levels
    ]


def _json_path(steps: list[str | int]) -> str:
    path = "$"
    for step in steps:
        path = f"{path}[{step}]" if isinstance(step, int) else field_path(path, step)
    return path
