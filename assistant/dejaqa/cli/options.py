"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dejaqa.findings import Severity


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def _checked(output: Path | None) -> Path | None:
    """As the arguments are read, so that no command works first and is refused afterwards."""
    from dejaqa.cli.report_files import require_replaceable

    if output is None or output == STDOUT:
        return None
    require_replaceable(output)
    return output


STDOUT = Path("-")
_WHERE, _REPORT, _URL = "Where", "Report", "For a bare URL"
_BASELINES = "In place of the store's baselines"

Target = Annotated[
    str, Argument(metavar="SUITE|URL", help="A suite file, or one URL.", show_default=False)
]
Names = Annotated[
    list[str] | None,
    Argument(metavar="[NAME]...", help="Requests, by name or glob.", show_default=False),
]
Only = Annotated[
    list[str] | None,
    Option("--only", metavar="NAME", help="Only this request or glob. Repeatable."),
]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help="Only what has this tag. Repeatable.")
]
SkipTags = Annotated[
    list[str] | None,
    Option("--skip-tag", metavar="TAG", help="Leave out what has this tag. Repeatable."),
]
Variables = Annotated[
    list[str] | None,
    Option(
        "--var",
        metavar="NAME=VALUE",
        help="Set a variable of the suite. Repeatable.",
        rich_help_panel=_WHERE,
    ),
]
SuiteFile = Annotated[
    Path | None,
    Option(
        "--suite",
        metavar="SUITE",
        help="The suite file.",
        show_default="those that the store has run",
    ),
]
NotifySlack = Annotated[
    str | None,
    Option(
        "--notify-slack",
        metavar="CHANNEL",
        help="Post there when a regression appears or is fixed.",
    ),
]
Reason = Annotated[str | None, Option("--reason", metavar="TEXT", help="Why, for the history.")]
Samples = Annotated[
    int, Option("--samples", min=1, metavar="N", help="Passes over the suite when recording.")
]
Spread = Annotated[
    float,
    Option(
        "--spread",
        min=0,
        metavar="SECONDS",
        envvar="DEJAQA_SPREAD",
        help="The least time from the first pass to the last.",
    ),
]
FailOn = Annotated[Severity, Option("--fail-on", help="The mildest severity that fails.")]
Limit = Annotated[int, Option("--limit", min=1, metavar="N", help="Show at most this many.")]

Store = Annotated[
    str | None,
    Option(
        "--store",
        metavar="DIR|URL",
        help="The history: a folder or a postgresql:// URL. Also DEJAQA_STORE.",
        show_default="./chroma_db",
        rich_help_panel=_WHERE,
    ),
]
BaseUrl = Annotated[
    str | None,
    Option("--base-url", metavar="URL", help="In place of the suite's.", rich_help_panel=_WHERE),
]
Env = Annotated[
    str | None,
    Option(
        "--env",
        metavar="NAME",
        help="Each environment has its own baselines.",
        rich_help_panel=_WHERE,
    ),
]
Branch = Annotated[
    str | None,
    Option("--branch", metavar="NAME", help="In place of git's or CI's.", rich_help_panel=_WHERE),
]
Concurrency = Annotated[
    int | None,
    Option(
        "--concurrency", min=1, metavar="N", help="Reads in flight at once.", rich_help_panel=_WHERE
    ),
]

OutputFormat = Annotated[Format, Option("--format", help="Of the report.", rich_help_panel=_REPORT)]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        metavar="FILE",
        help="Write the report here.",
        callback=_checked,
        rich_help_panel=_REPORT,
    ),
]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Fold and cut nothing.", rich_help_panel=_REPORT)
]

Method = Annotated[
    str | None,
    Option("--method", "-X", metavar="METHOD", help="GET by default.", rich_help_panel=_URL),
]
Header = Annotated[
    list[str] | None,
    Option("--header", "-H", metavar="'NAME: VALUE'", help="Repeatable.", rich_help_panel=_URL),
]
JsonBody = Annotated[
    str | None, Option("--json", metavar="TEXT", help="A body; implies POST.", rich_help_panel=_URL)
]
Shape = Annotated[bool, Option("--shape", help="Compare structure only, as `compare: shape` does.")]

BaselineFolder = Annotated[
    Path | None,
    Option("--baselines", metavar="DIR", help="Exported baselines.", rich_help_panel=_BASELINES),
]
BaselineFrom = Annotated[
    str | None,
    Option(
        "--baseline-from",
        metavar="ENV",
        help="Borrow that environment's, where this one has none.",
        rich_help_panel=_BASELINES,
    ),
]
Against = Annotated[
    str | None,
    Option(
        "--against", metavar="URL", help="Sample this live deployment.", rich_help_panel=_BASELINES
    ),
]
SendWrites = Annotated[
    bool,
    Option(
        "--send-writes",
        help="With --against: send writes to both sides.",
        rich_help_panel=_BASELINES,
    ),
]
Seed = Annotated[
    int | None,
    Option(
        "--seed",
        min=0,
        metavar="N",
        envvar="DEJAQA_SEED",
        help="Repeat the users and facts that probes invented.",
    ),
]
