"""Which files an --output may replace: empty ones, and dejaqa's own earlier reports."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from dejaqa.errors import UsageError
from dejaqa.reports.formats import FORMATS, TEXT_MARK
from dejaqa.writing import is_stream, naming_failure, write_whole

# The JSON of the commands that give no run's report.
_OTHER_JSON = (
    r'\{\s*"version": 1,\s*"'
    "(reached|runs|results|baselines|fields|approvals|matches|changes|"
    'metrics|variants|action|answer)": '
)
_SIGNATURES = (_OTHER_JSON, *(form.signature for form in FORMATS.values()))
_ENDS = 4096


def require_replaceable(output: Path, inputs: Iterable[Path] = ()) -> None:
    """Before the work, so that a mistyped name costs neither a file nor a run."""
    with naming_failure(output):
        if is_stream(output):
            return
        target = Path(os.path.realpath(output))
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            # An empty file would pass for a report if the work then failed.
            target.touch(exist_ok=False)
            target.unlink()
            return
        if str(target) in map(os.path.realpath, inputs):
            raise UsageError(f"{output} is also an input. Pass another --output.")
        ends = _ends_of(target)
        if ends and not any(re.match(s, ends, re.DOTALL | re.MULTILINE) for s in _SIGNATURES):
            raise UsageError(
                f"{output} exists, and is no report of dejaqa's. "
                "Pass another --output, or delete it first."
            )
        target.open("ab").close()


def _ends_of(file: Path) -> str:
    with file.open("rb") as stream:
        start = stream.read(_ENDS)
        stream.seek(max(len(start), file.stat().st_size - _ENDS))
        return (start + stream.read()).decode(errors="replace")


def write_report(output: Path, text: str, is_plain: bool) -> None:
    """UTF-8 whatever the locale, since the XML and the HTML say that they are."""
    require_replaceable(output)
    mark = f"{TEXT_MARK}\n" if is_plain and not is_stream(output) else ""
    write_whole(output, f"{text}\n{mark}".encode(errors="backslashreplace"))
