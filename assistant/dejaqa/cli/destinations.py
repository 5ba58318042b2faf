"""Where the report of a run goes, and in which formats."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dejaqa.cli.options import STDOUT
from dejaqa.cli.report_files import require_replaceable, write_report
from dejaqa.errors import UsageError
from dejaqa.reports.formats import FORMATS
from dejaqa.wording import count

if TYPE_CHECKING:
    from dejaqa.findings import Report
    from dejaqa.reports.text import View
    from dejaqa.workspace import Workspace

    ReportFormat = str
else:
    # Typer takes its choices from an enum.
    ReportFormat = StrEnum("ReportFormat", list(FORMATS))

Formats = Annotated[
    list[ReportFormat] | None,
    Option("--format", help="Repeatable, each with its --output.", rich_help_panel="Report"),
]
Outputs = Annotated[
    list[Path] | None,
    Option(
        "--output",
        metavar="FILE",
        help="Write a report here; alone, its extension gives the format. Repeatable.",
        rich_help_panel="Report",
    ),
]

_EXTENSIONS = {ending: name for name, form in FORMATS.items() for ending in form.extensions}
_STEP_SUMMARY = "GITHUB_STEP_SUMMARY"
# GitHub drops the whole summary of a step that is any larger.
_STEP_SUMMARY_BYTES = 1024 * 1024


def pair_up(
    formats: list[ReportFormat], outputs: list[Path]
) -> list[tuple[ReportFormat, Path | None]]:
    """The nth format goes to the nth output. None is stdout."""
    if not outputs and len(formats) <= 1:
        return [(formats[0] if formats else "text", None)]
    formats = formats or [_format_of(output) for output in outputs]
    if len(formats) != len(outputs):
        raise UsageError(
            f"{count(len(formats), '--format option')} and {count(len(outputs), '--output option')}"
            " do not pair up. Give each format its file, as in `--format junit --output junit.xml"
            " --format html --output report.html`; `--output -` is stdout."
        )
    pairs = list(zip(formats, outputs, strict=True))
    places = [os.path.realpath(output) for output in outputs]
    for (form, output), place in zip(pairs, places, strict=True):
        if places.count(place) > 1:
            raise UsageError(f"--output {output} is named twice. Give each report its own file.")
        if (implied := _EXTENSIONS.get(output.suffix.lower())) in set(formats) - {form}:
            raise UsageError(
                f"--output {output} would get the {form} report, not the {implied} one. "
                "Put each --output right after its --format."
            )
    return [(form, None if output == STDOUT else output) for form, output in pairs]


def _format_of(output: Path) -> ReportFormat:
    if form := _EXTENSIONS.get(output.suffix.lower()):
        return form
    *most, last = (form.extensions[0] for form in FORMATS.values())
    raise UsageError(
        f"--output {output} does not say which format it is. "
        f"Add --format, or end it in {', '.join(most)} or {last}."
    )


class Destinations:
    """Made before the work, so that a mistyped folder does not cost a run."""

    def __init__(
        self,
        formats: list[ReportFormat] | None,
        outputs: list[Path] | None,
        inputs: Sequence[Path] = (),
        is_check: bool = False,
    ) -> None:
        self._is_check = is_check
        self.wanted = pair_up(formats or [], outputs or [])
        for output in filter(None, (output for _, output in self.wanted)):
            require_replaceable(output, inputs)

    def emit(self, report: Report, view: View, workspace: Workspace | None = None) -> None:
        """The workspace, where there is one, is open and holds the run."""
        from dejaqa.cli.output import show, sparing_the_verdict, warn
        from dejaqa.reports.text import render_report

        warn(report.warnings)
        view, is_shown = replace(view, workspace=workspace), False
        for form, output in self.wanted:
            with sparing_the_verdict(f"the {form} report", output or "stdout"):
                if output:
                    text = FORMATS[form].render(report, view)
                    write_report(output, text, form == "text")
                elif form == "text":
                    show(render_report(report, view))
                else:
                    _print(FORMATS[form].render(report, view) + "\n")
                is_shown = is_shown or output is None
        if file := self._step_summary():
            with sparing_the_verdict("the job summary", file):
                _append_summary(file, report, view)
        if not is_shown:
            show(render_report(report, view), to_stderr=True)

    def _step_summary(self) -> Path | None:
        """Only a check that has just run is news of this job."""
        if not (self._is_check and (named := os.environ.get(_STEP_SUMMARY))):
            return None
        written = {os.path.realpath(output) for _, output in self.wanted if output}
        return None if os.path.realpath(named) in written else Path(named)


def _print(text: str) -> None:
    """UTF-8 whatever the locale, as in a file."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _append_summary(file: Path, report: Report, view: View) -> None:
    from dejaqa.reports.markdown import render_markdown

    with file.open("ab") as summary:
        gap = b"\n\n" if summary.tell() else b""
        room = _STEP_SUMMARY_BYTES - summary.tell() - len(gap) - 1
        content = render_markdown(report, view, room).encode()
        if len(content) > room:
            raise OSError(0, "it has reached GitHub's limit of 1 MiB")
        summary.write(gap + content + b"\n")
