"""`init` and `schema`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dejaqa.errors import UsageError


def init(
    url: Annotated[
        str, Argument(metavar="[URL]", help="The first request.")
    ] = "http://localhost:8000/",
    output: Annotated[Path, Option("--output", metavar="SUITE", help="The file to write.")] = Path(
        "api.yaml"
    ),
) -> None:
    """Write a first suite, and its JSON Schema for editors. It makes no request."""
    from dejaqa.api.builder import require_url
    from dejaqa.cli.output import show
    from dejaqa.suite.schema import SCHEMA_FILE
    from dejaqa.suite.starter import write_starter

    shown = require_url(url)
    if shown != url:
        raise UsageError(f"{shown} holds a secret. Leave it out, and add `auth` to the suite.")
    if output.suffix.lower() == ".json":
        raise UsageError("the first suite is YAML, for its comments. End --output in .yaml.")
    write_starter(output, url)
    file = shlex.quote(str(output))
    show(
        [
            f"Wrote {output}, and {SCHEMA_FILE} for your editor. Add your requests, and then:",
            f"  dejaqa record {file}",
            f"  dejaqa check {file}",
        ]
    )


def schema() -> None:
    """Print the suite's JSON Schema."""
    from dejaqa.suite.starter import schema_text

    print(schema_text(), end="")
