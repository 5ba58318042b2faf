"""`store copy`, `store prune`, `store redact` and `store reindex`."""

import re
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

from typer import Argument, Option, Typer

from dejaqa.cli import options as opt
from dejaqa.errors import UsageError
from dejaqa.wording import count

app = Typer(help="Copy, prune, redact or reindex the history.", no_args_is_help=True)
_HOURS = {"h": 1, "d": 24, "": 24, "w": 24 * 7}


@app.command()
def copy(
    places: Annotated[
        list[str],
        Argument(
            metavar="[FROM] TO",
            help="Folders or postgresql:// URLs. FROM defaults to --store.",
            show_default=False,
        ),
    ],
    store: opt.Store = None,
    form: opt.OutputFormat = opt.Format.TEXT,
) -> None:
    """Copy the whole history into an empty store: a backup, or a move to PostgreSQL."""
    from dejaqa.cli.output import emit
    from dejaqa.workspace import Workspace

    if len(places) + (store is not None) > 2:
        raise UsageError("name one store to copy from and one to copy into.")
    with (
        Workspace(places[0] if places[1:] else store, must_exist=True) as source,
        Workspace(places[-1]) as target,
    ):
        copied = source.upkeep.copy_to(target.upkeep)
    what = ", ".join(
        count(copied[f"{noun}s"], noun) for noun in ("run", "response", "baseline", "conversation")
    )
    emit(
        form,
        None,
        [f"Copied {what} from {source.location} to {target.location}."],
        {"copied": copied},
    )


@app.command()
def prune(
    older_than: Annotated[
        str, Option("--older-than", metavar="AGE", help="Such as 90d, 12w or 36h.")
    ],
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    store: opt.Store = None,
    form: opt.OutputFormat = opt.Format.TEXT,
) -> None:
    """Delete old runs, conversations and screenshots. Baselines and open findings stay."""
    from dejaqa.cli.output import emit, warn
    from dejaqa.workspace import Workspace

    age = re.fullmatch(r"(\d{1,4}) ?([hdw]?)", older_than.strip().lower(), re.ASCII)
    if not age:
        raise UsageError(f'"{older_than}" is no age. Write it like 90d, 12w or 36h.')
    with Workspace(store, must_exist=True) as workspace:
        pruned, warnings = workspace.upkeep.prune(
            timedelta(hours=int(age[1]) * _HOURS[age[2]]), dry_run
        )
    deleted = asdict(pruned)
    what = ", ".join(count(n, nouns[:-1]) for nouns, n in deleted.items() if nouns != "artifacts")
    files = "screenshot or trace" if pruned.artifacts == 1 else "screenshots and traces"
    what += f", {pruned.artifacts} {files}"
    warn(warnings)
    emit(
        form,
        None,
        [f"{'Would delete' if dry_run else 'Deleted'} {what}."],
        {"deleted": deleted, "dry_run": dry_run},
    )


@app.command()
def redact(
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    store: opt.Store = None,
    form: opt.OutputFormat = opt.Format.TEXT,
) -> None:
    """Redact what was kept earlier, by today's `redact` rules and secrets. It cannot be undone."""
    from dejaqa.cli.output import emit, warn
    from dejaqa.workspace import Workspace

    with Workspace(store, must_exist=True) as workspace:
        done, quoting, warnings = workspace.upkeep.redact(dry_run)
    warn(warnings)
    lines = [
        f"{'Would redact' if dry_run else 'Redacted'} {count(done.responses, 'response')} and "
        f"{count(done.results, 'result')}, and {'delete' if dry_run else 'deleted'} "
        f"{count(quoting, 'conversation')} that quoted them.",
        *["Export the baselines again, if they are in git."] * bool(done.responses and not dry_run),
    ]
    counts = {"responses": done.responses, "results": done.results, "conversations": quoting}
    emit(form, None, lines, {"redacted": counts, "dry_run": dry_run})


@app.command()
def reindex(store: opt.Store = None, form: opt.OutputFormat = opt.Format.TEXT) -> None:
    """Build the search index anew from the ledger."""
    from dejaqa.cli.output import emit
    from dejaqa.workspace import Workspace

    with Workspace(store, must_exist=True) as workspace:
        shapes = workspace.upkeep.reindex()
    emit(form, None, [f"Indexed {count(shapes, 'shape')}."], {"shapes": shapes})
