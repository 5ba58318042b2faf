"""`import`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def import_(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="OpenAPI, a Postman collection, HAR, curl commands or a .http file. - is stdin.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="SUITE", help="The suite to write.", show_default=False),
    ],
    environment: Annotated[
        list[Path] | None,
        Option(
            "--environment",
            metavar="FILE",
            help="A Postman environment, http-client.env.json or VS Code settings. Repeatable.",
        ),
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Keep the suite's edits, and add what is new.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace a suite that exists.")] = False,
    save_secrets: Annotated[
        bool, Option("--save-secrets", help="Copy the source's credentials to .env by the suite.")
    ] = False,
) -> None:
    """Write a suite from another tool's file. It makes no request."""
    from dejaqa.cli.output import show
    from dejaqa.importers.importing import Job, import_file
    from dejaqa.importers.summary import summary
    from dejaqa.suite.text import read_bytes

    is_piped = str(file) == "-"
    content = sys.stdin.buffer.read() if is_piped else read_bytes(file)
    source = Path("stdin") if is_piped else file
    job = Job(source, output, environment or [], update, force, save_secrets)
    show(summary(import_file(job, content)))
