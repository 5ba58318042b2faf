"""`discover`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_SECONDS_BETWEEN_LINES = 5


def discover(
    base_url: Annotated[
        str, Argument(metavar="BASE_URL", help="The running service.", show_default=False)
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="SUITE", help="The suite to write.", show_default=False),
    ],
    spec: Annotated[
        str | None,
        Option("--spec", metavar="FILE|URL", help="By default, it is sought at the usual places."),
    ] = None,
    user: Annotated[
        list[str] | None,
        Option("--user", metavar="LOGIN:VAR", help="VAR holds the password. Give two users."),
    ] = None,
    header: Annotated[
        list[str] | None,
        Option("--header", "-H", metavar="'NAME: VALUE'", help="Such as an API key. Repeatable."),
    ] = None,
    writes: Annotated[
        bool, Option("--writes", help="Also create, change and delete records of its own.")
    ] = False,
    include: Annotated[
        list[str] | None,
        Option("--include", metavar="'METHOD /PATH'", help="Send one that it would leave alone."),
    ] = None,
    rate_limit: Annotated[
        str | None, Option("--rate-limit", metavar="RATE", help="Such as 10/s. The suite keeps it.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Keep the suite's edits, and add what is new.")
    ] = False,
) -> None:
    """Explore a running service, and write a suite that is known to work."""
    from dejaqa.cli.output import show
    from dejaqa.discovery import discovering
    from dejaqa.discovery.summary import summary

    job = discovering.Job(
        base_url, output, spec, user or [], header or [], writes, update, include or [], rate_limit
    )
    with _progress() as progress:
        found = discovering.discover(job, progress)
    show(summary(found))


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line that changes on a terminal, and else a new one now and then."""
    from rich.console import Console
    from rich.text import Text

    if sys.stderr.isatty():
        with Console(stderr=True).status("") as status:
            yield lambda step: status.update(Text(step))
        return
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def say(step: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            print(f"Discovering: {step}", file=sys.stderr, flush=True)

    yield say
