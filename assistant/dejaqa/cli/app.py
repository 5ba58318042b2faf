"""The top of the command line."""

from copy import copy
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from dejaqa.cli.commands import Commands, summaries
from dejaqa.errors import CancelledError


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = Commands()
        super().__init__(**settings)

    def format_help(self, context: Any, formatter: Any) -> None:
        listing = copy(self)
        listing.commands = dict(summaries())
        TyperGroup.format_help(listing, context, formatter)

    def invoke(self, context: Any) -> Any:
        """Typer would exit with 1 on each of these, or with what a suite's own Python asks."""
        try:
            return super().invoke(context)
        except typer.Abort:
            raise CancelledError("Stopped, with no answer given.") from None
        except (SystemExit, EOFError, BrokenPipeError) as error:
            raise RuntimeError(f"the command was cut short by {error!r}") from error


app = typer.Typer(
    cls=_Root,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`dejaqa COMMAND --help` gives a command's options, and an example.\n\n"
    "Exit codes: 0 passed, 1 a regression, 2 wrong usage, 3 something could not be checked.",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dejaqa {version('dejaqa')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Remembers how a service behaved, and says what changed. Start with `dejaqa demo`."""


command_line = typer.main.get_command(app)
