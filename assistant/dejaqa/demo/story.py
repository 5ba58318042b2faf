"""The demo. Every report in it comes from the real pipeline, run against the demo's services."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from datetime import UTC, datetime
from importlib.resources import files
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap

from dejaqa.context.provenance import Provenance
from dejaqa.demo.chat_memory import FAULTS
from dejaqa.demo.chat_service import ChatService
from dejaqa.demo.shop import PASSWORDS, RELEASES, Shop
from dejaqa.discovery.discovering import Job, discover
from dejaqa.discovery.summary import summary
from dejaqa.errors import UsageError
from dejaqa.findings import Report
from dejaqa.reports.text import View, render_report
from dejaqa.reports.wording import Commands, Line, Span
from dejaqa.suite.loader import load_suite
from dejaqa.workspace import Workspace

Say = Callable[[Sequence[Line]], None]
_SHOP, _SUPPORT, _MEMORY = "shop.yaml", "support.yaml", "memory.yaml"


class Narrator:
    """Numbers each step, shows the command for it, and then does what that command does."""

    def __init__(self, say: Say, workspace: Workspace) -> None:
        self._say = say
        self._workspace = workspace
        self._numbers = count(1)

    def discover(self, title: str, job: Job) -> None:
        users = " ".join(f"--user {user}" for user in job.users)
        self.step(title, f"dejaqa discover {job.base_url} {users} --writes --output {job.output}")
        self._say(summary(discover(job, lambda _: None)))
        names = ", ".join(request.name for request in load_suite(job.output).requests)
        told = wrap(f"With its repeats as other callers, the suite holds: {names}.", 100)
        self._say(["", *([Span(line, "dim")] for line in told)])

    def record(self, title: str, suite: str) -> None:
        self.step(title, f"dejaqa record {suite}")
        self.report(suite, self._workspace.record(suite))

    def check(self, title: str, suite: str, only: str | None = None) -> None:
        self.step(title, f"dejaqa check {suite}" + (f" --only {only}" if only else ""))
        self.report(suite, self._workspace.check(suite, [only] if only else []))

    def ask(self, title: str, suite: str, question: str) -> None:
        self.step(title, f'dejaqa ask "{question}"')
        from dejaqa.agent.assistant import Assistant
        from dejaqa.agent.settings import BUILT_IN, Settings

        settings = Settings.model_construct(model=BUILT_IN)
        with Assistant(self._workspace, Path(suite), settings) as assistant:
            self._say(assistant.ask_unattended(question).text.split("\n"))

    def step(self, title: str, command: str) -> None:
        heading = Span(f"{next(self._numbers)}. {title}", "bold cyan")
        self._say(["", [heading], [Span(f"$ {command}", "bold")]])

    def report(self, suite: str, report: Report) -> None:
        lines = render_report(report, View(datetime.now(UTC), Commands(suite)))
        self._say([*lines, [Span(f"exit code {report.exit_code}", "dim")]])


@contextmanager
def _stage(port: int) -> Iterator[Shop]:
    try:
        shop = Shop(port)
    except OSError as error:
        raise UsageError(
            f"port {port} cannot be used ({error.strerror}). Pass another --port."
        ) from None
    with shop, TemporaryDirectory(prefix="dejaqa-demo-") as folder, chdir(folder):
        yield shop


def run_demo(say: Say, program: str, serve: bool, port: int) -> None:
    """`program` is how the user starts dejaqa, for the commands that they are to type."""
    with _stage(port) as shop, ChatService() as bot:
        about = "It has an OpenAPI document, two users and no tests."
        say([f"A small shop is running at {shop.url}. {about}"])
        with Workspace("chroma_db", provenance=Provenance(author="demo")) as workspace:
            narrator = Narrator(say, workspace)
            tell_releases(narrator, shop)
            narrator.ask("Ask the assistant.", _SHOP, "when did score disappear?")
            tell_race(narrator, bot)
            tell_recall(narrator)
            narrator.ask("Ask why.", _MEMORY, "why is the cilantro memory not recalled any more?")
        say(_on_your_own(program))
        if serve:
            say([*_shop_commands(program, shop), *bot_commands(program, bot)])
            _wait_for_ctrl_c()
            say(["", "The shop and the bot have stopped."])


def run_shop(say: Say, port: int) -> None:
    with _stage(port) as shop:
        passwords = (f"{user.upper()}_PASSWORD={password}" for user, password in PASSWORDS.items())
        say([f"The shop is at {shop.url} until Ctrl-C, at release 1. In another terminal:"])
        say([f"  export {' '.join(passwords)}", *_release_commands(shop)])
        _wait_for_ctrl_c()


def _wait_for_ctrl_c() -> None:
    with suppress(KeyboardInterrupt):
        while True:
            # Short, since Ctrl-C may land on another thread, and waits for this one.
            time.sleep(0.2)


def tell_releases(narrator: Narrator, shop: Shop) -> None:
    variables = {user: f"{user.upper()}_PASSWORD" for user in PASSWORDS}
    # In a file, so that the commands of --serve find them from another terminal.
    lines = (f"{variables[user]}={password}\n" for user, password in PASSWORDS.items())
    Path(".env").write_text("".join(lines), encoding="utf-8")
    users = [f"{user}:{variable}" for user, variable in variables.items()]
    job = Job(shop.url, Path(_SHOP), users=users, writes=True)
    narrator.discover("Discover it. dejaqa logs in, tries each operation and writes a suite.", job)
    narrator.record("Record it. Three passes show what varies by itself.", _SHOP)
    for shop.release, title in (
        (2, "Monday's release ships `score`. Ids, clocks and list order differ too. It passes."),
        (3, "Tuesday's release is a bad one. Nobody wrote a test for any of this."),
    ):
        narrator.check(title, _SHOP)


def tell_race(narrator: Narrator, bot: ChatService) -> None:
    Path(_SUPPORT).write_text(bot.suite_text(), encoding="utf-8")
    bot.switch("race")
    for name, title in (
        ("support/recall", "A support bot. Told one thing at a time, it remembers them all."),
        ("support/race", f"Now 20 messages at once. The bot {FAULTS['race']}."),
    ):
        narrator.check(title, _SUPPORT, name)


def tell_recall(narrator: Narrator) -> None:
    """On real Chroma, with the offline embedder."""
    text = files(__package__).joinpath("recall.yaml").read_text(encoding="utf-8")
    Path(_MEMORY).write_text(text, encoding="utf-8")
    narrator.record("Record what an assistant's vector memory recalls.", _MEMORY)
    Path(_MEMORY).write_text(text.replace("dimensions: 1024", "dimensions: 24"), encoding="utf-8")
    narrator.check("Someone swaps in a smaller embedder, and rebuilds the index.", _MEMORY)


def _on_your_own(program: str) -> list[Line]:
    return [
        "",
        [Span("Now on your own API.", "bold cyan"), " With an OpenAPI document or GraphQL:"],
        f"  {program} discover http://localhost:8000 --user LOGIN:PASSWORD_VAR --output api.yaml",
        f"  {program} record api.yaml",
        f"  {program} check api.yaml",
        f"  {program} chat",
        "With neither, one URL needs no set-up. The first check records it:",
        f"  {program} check http://localhost:8000/users/1",
    ]


def _shop_commands(program: str, shop: Shop) -> list[Line]:
    return [
        "",
        [
            Span("The shop stays up until Ctrl-C, at release 3.", "bold cyan"),
            " In another terminal:",
        ],
        f"  cd {Path.cwd()}",
        f"  {program} check {_SHOP}",
        f"  {program} coverage {_SHOP}",
        f"  {program} chat",
        *_release_commands(shop),
    ]


def _release_commands(shop: Shop) -> list[Line]:
    return [f"  curl -X POST {shop.url}/release/{n}   # {what}" for n, what in RELEASES.items()]


def bot_commands(program: str, bot: ChatService) -> list[Line]:
    return [
        "",
        [Span(f"The support bot stays up too. Its page, {bot.url}, switches faults.", "bold cyan")],
        f"  {program} check {_SUPPORT}",
        f"  curl -X POST {bot.url}/faults/   # none",
        *(f"  curl -X POST {bot.url}/faults/{name}   # it {what}" for name, what in FAULTS.items()),
    ]
