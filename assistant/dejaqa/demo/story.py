"""The demo. Every report in it comes from the real pipeline, run against the demo's services."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from dejaqa.context.provenance import Provenance
from dejaqa.demo import chat_story, recall
from dejaqa.demo.chat_service import ChatService
from dejaqa.demo.shop import RELEASES, Shop
from dejaqa.errors import UsageError
from dejaqa.findings import Report
from dejaqa.reports.text import View, render_report
from dejaqa.reports.wording import Commands, Line, Span
from dejaqa.workspace import Workspace

Say = Callable[[Sequence[Line]], None]
_SUITE = "shop.yaml"
_QUESTION = "when did score disappear?"


@contextmanager
def _stage(port: int) -> Iterator[Shop]:
    try:
        shop = Shop(port)
    except OSError as error:
        raise UsageError(
            f"port {port} cannot be used ({error.strerror}). Pass another --port."
        ) from None
    with shop, TemporaryDirectory(prefix="dejaqa-demo-") as folder, chdir(folder):
        Path(_SUITE).write_text(shop.suite_text(), encoding="utf-8")
        yield shop


def _step(say: Say, title: str, command: str) -> None:
    say(["", [Span(title, "bold cyan")], [Span(f"$ {command}", "bold")]])


def _report(say: Say, suite: str, report: Report) -> None:
    say(
        [
            *render_report(report, View(datetime.now(UTC), Commands(suite))),
            [Span(f"exit code {report.exit_code}", "dim")],
        ]
    )


def run_demo(say: Say, program: str, serve: bool, port: int) -> None:
    """`program` is how the user starts dejaqa, for the commands that they are to type."""
    with _stage(port) as shop, ChatService() as bot:
        say(
            [
                f"A small shop is running at {shop.url}. "
                "Its suite names four requests and asserts nothing."
            ]
        )
        with Workspace("chroma_db", provenance=Provenance(author="demo")) as workspace:
            _tell(say, shop, workspace)
            _tell_memory(say, bot, workspace)
        say(_on_your_own(program))
        if serve:
            say([*_how_to_play(program, shop), *chat_story.how_to_play(program, bot)])
            try:
                while True:
                    # Short, since Ctrl-C may land on another thread, and waits for this one.
                    time.sleep(0.2)
            except KeyboardInterrupt:
                say(["", "The shop and the bot have stopped."])


def _tell(say: Say, shop: Shop, workspace: Workspace) -> None:
    _step(say, "1. Record it. Three passes show what varies by itself.", f"dejaqa record {_SUITE}")
    _report(say, _SUITE, workspace.record(_SUITE))
    for shop.release, title in (
        (1, "2. Check it. Ids, clocks and list order all differ, and none of that is a change."),
        (2, "3. Monday's release ships `score`. It passes, and from now on it is watched."),
        (3, "4. Tuesday's release is a bad one. No test ever asserted `score`."),
    ):
        _step(say, title, f"dejaqa check {_SUITE}")
        _report(say, _SUITE, workspace.check(_SUITE))
    _ask(say, workspace, "5. Ask the assistant.", _QUESTION, _SUITE)


def _tell_memory(say: Say, bot: ChatService, workspace: Workspace) -> None:
    chat_story.tell_race(
        partial(_step, say), partial(_report, say, chat_story.SUITE), bot, workspace, 6
    )
    numbers = count(8)
    recall.tell_recall(
        workspace,
        lambda title, command: _step(say, f"{next(numbers)}. {title}", command),
        partial(_report, say, recall.SUITE),
    )
    _ask(say, workspace, f"{next(numbers)}. Ask why.", recall.QUESTION, recall.SUITE)


def _ask(say: Say, workspace: Workspace, title: str, question: str, suite: str) -> None:
    _step(say, title, f'dejaqa ask "{question}"')
    from dejaqa.agent.assistant import Assistant
    from dejaqa.agent.planner.model import BUILT_IN
    from dejaqa.agent.settings import Settings

    with Assistant(workspace, Path(suite), Settings.model_construct(model=BUILT_IN)) as assistant:
        say(assistant.ask_unattended(question).text.split("\n"))


def _on_your_own(program: str) -> list[Line]:
    return [
        "",
        [
            Span("Now on your own API.", "bold cyan"),
            " One URL needs no set-up. The first check records it:",
        ],
        f"  {program} check http://localhost:8000/users/1",
        "For more, write api.yaml:",
        "  name: api",
        "  base_url: http://localhost:8000",
        "  requests:",
        "    - {name: profile, path: /users/1}",
        "and then:",
        f"  {program} record api.yaml",
        f"  {program} check api.yaml",
        f"  {program} chat",
    ]


def _how_to_play(program: str, shop: Shop) -> list[Line]:
    return [
        "",
        [
            Span("The shop stays up until Ctrl-C, at release 3.", "bold cyan"),
            " In another terminal:",
        ],
        f"  cd {Path.cwd()}",
        f"  {program} check {_SUITE}",
        f"  {program} chat",
        *(
            f"  curl -X POST {shop.url}/release/{number}   # {what}"
            for number, what in RELEASES.items()
        ),
    ]
