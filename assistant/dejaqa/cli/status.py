"""`status`."""

from datetime import UTC, datetime
from typing import Annotated

from typer import Argument, Exit

from dejaqa.cli import options as opt

_CHECK = "Run `dejaqa check`"


def status(
    suite: Annotated[
        str | None, Argument(metavar="[SUITE]", help="In place of all that the store has run.")
    ] = None,
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
    verbose: opt.Verbose = False,
) -> None:
    """Say from stored runs whether it is safe to release: exit 0 if so, 1 if not, 3 if unknown."""
    from dejaqa.cli.arguments import SharedOptions
    from dejaqa.cli.output import emit, sparing_the_verdict
    from dejaqa.reports.documents import release_document
    from dejaqa.reports.release import render_safety, render_status
    from dejaqa.reports.text import View

    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        release = workspace.status(suite, env)
    view = View(datetime.now(UTC), verbose=verbose)
    lines = [render_safety(release, _CHECK), *render_status(release, view, _CHECK)]
    with sparing_the_verdict("the status", output or "stdout"):
        emit(form, output, lines, release_document(release))
    raise Exit(release.exit_code)
