"""The report goes to stdout or a file, and all else to stderr."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dejaqa.cli.options import Format
from dejaqa.cli.report_files import write_report
from dejaqa.errors import DejaqaError
from dejaqa.reports.wording import Line, Span, plain_text, spans


def show(lines: Sequence[Line], to_stderr: bool = False) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    # Rich is slow to load, and only these variables make it colour a pipe.
    if stream.isatty() or os.environ.keys() & {"FORCE_COLOR", "TTY_COMPATIBLE"}:
        from rich.console import Console
        from rich.text import Text

        console = Console(stderr=to_stderr, soft_wrap=True, highlight=False)
        if console.is_terminal:
            for line in lines:
                text = Text.assemble(*((span.text, span.style) for span in spans(line)))
                text.rstrip()
                console.print(text)
            return
    print(plain_text(lines), file=stream, flush=True)


def warn(messages: Sequence[str]) -> None:
    for message in messages:
        show([[Span("warning: ", "yellow"), message]], to_stderr=True)


@contextmanager
def sparing_the_verdict(what: str, where: Path | str) -> Iterator[None]:
    """The work is over, so nothing that goes wrong here may change its exit code."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        said = str(error) if isinstance(error, DejaqaError) else f"{type(error).__name__}: {error}"
        cause = getattr(error, "strerror", None) or said
        warn([f"{what} could not be written to {where} ({cause}). The verdict stands."])


def emit(
    form: Format, output: Path | None, lines: Sequence[Line], document: dict[str, Any]
) -> None:
    """A report that goes to a file is also shown, as text, on stderr."""
    from dejaqa.reports.documents import to_json

    if output is None:
        if form is Format.JSON:
            print(to_json(document))
        else:
            show(lines)
        return
    show(lines, to_stderr=True)
    is_plain = form is Format.TEXT
    write_report(output, plain_text(lines) if is_plain else to_json(document), is_plain)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Only on a terminal, and gone when the work is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
