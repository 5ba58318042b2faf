"""`slack` and `slack manifest`."""

import logging
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option, Typer

from dejaqa.cli import options as opt
from dejaqa.errors import CancelledError, DejaqaError, UsageError
from dejaqa.signals import handling

if TYPE_CHECKING:
    from dejaqa.cli.arguments import SharedOptions

app = Typer(help="Run the Slack bot.", invoke_without_command=True)


@contextmanager
def posting_failure(channel: str | None, target: str, shared: "SharedOptions") -> Iterator[None]:
    """Tells the channel, if there is one, of an error that leaves a check with no report."""
    try:
        yield
    except DejaqaError as error:
        if channel and not isinstance(error, CancelledError):
            from dejaqa.cli.output import warn
            from dejaqa.slack.notifier import Notifier

            with ExitStack() as stack:
                workspace = None
                with suppress(DejaqaError):
                    workspace = stack.enter_context(shared.open())
                warn(Notifier(channel, target).stopped(workspace, error))
        raise


def _ids(given: list[str] | None, flag: str, initials: str) -> frozenset[str]:
    ids = frozenset(" ".join(given or []).replace(",", " ").split())
    for found in ids:
        if not re.fullmatch(rf"[{initials}][A-Z0-9]+", found):
            raise UsageError(
                f'{flag} takes an id such as {initials[0]}0123ABCD, not "{found}", '
                "because names can "
                "be changed. Slack shows it in the profile or the channel's details."
            )
    return ids


@app.callback()
def slack(
    context: Context,
    suite: opt.SuiteFile = None,
    port: Annotated[
        int | None,
        Option(
            "--port",
            min=0,
            max=65535,
            metavar="N",
            help="Take signed HTTP events here, in place of Socket Mode.",
        ),
    ] = None,
    host: Annotated[str, Option("--host", metavar="ADDRESS", help="With --port.")] = "127.0.0.1",
    approver: Annotated[
        list[str] | None,
        Option(
            "--approver",
            metavar="USER_ID",
            envvar="DEJAQA_SLACK_APPROVERS",
            help="May accept and approve. Repeatable.",
        ),
    ] = None,
    channel: Annotated[
        list[str] | None,
        Option(
            "--channel",
            metavar="CHANNEL_ID",
            envvar="DEJAQA_SLACK_CHANNELS",
            help="Answer only here. Repeatable.",
        ),
    ] = None,
    every: Annotated[
        str | None, Option("--every", metavar="15m", help="Also check the suite this often.")
    ] = None,
    notify_slack: opt.NotifySlack = None,
    store: opt.Store = None,
    base_url: opt.BaseUrl = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    concurrency: opt.Concurrency = None,
) -> None:
    if context.invoked_subcommand:
        return
    from dejaqa.slack.connection import Access, credential, log

    access = Access(_ids(approver, "--approver", "UW"), _ids(channel, "--channel", "CGD"))
    credential("SLACK_BOT_TOKEN")
    from dejaqa.agent.assistant import Assistant
    from dejaqa.cli.arguments import SharedOptions
    from dejaqa.slack.service import Schedule, serve

    only_channel = next(iter(access.channels)) if len(access.channels) == 1 else None
    schedule = Schedule.parse(every, notify_slack or only_channel) if every else None
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    stop = threading.Event()
    with (
        SharedOptions(store, env, branch, base_url, concurrency).open() as workspace,
        Assistant(workspace, suite, remember=True, is_remote=True) as assistant,
        handling(lambda _: stop.set(), signal.SIGTERM, signal.SIGINT),
    ):
        serve(assistant, access, stop, None if port is None else (host, port), schedule)


@app.command()
def manifest(
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="The bot's public address, for HTTP events."),
    ] = None,
) -> None:
    """Print the manifest from which to create the Slack app."""
    import json

    from dejaqa.slack.manifest import manifest as make_manifest

    print(json.dumps(make_manifest(url), indent=2))
