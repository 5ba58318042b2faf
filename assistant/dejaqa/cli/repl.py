"""The terminal conversation. It reads a keyboard through prompt_toolkit, or a pipe line by line."""

from __future__ import annotations

import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from functools import reduce
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from rich.console import Console
from rich.text import Text

from dejaqa.agent.answer import Answer
from dejaqa.agent.assistant import Assistant, Caller
from dejaqa.agent.settings import BUILT_IN, NO_LLM
from dejaqa.cli.output import show
from dejaqa.errors import DejaqaError, did_you_mean
from dejaqa.reports.wording import Span, safe
from dejaqa.signals import handling
from dejaqa.wording import count
from dejaqa_prompts import render
from dejaqa_tools.toolbox import TOOLS

_PREFIX = "chat-"
_COMMANDS = {
    "/check": "run the suite, or the requests that you name",
    "/status": "what is failing",
    "/evidence": "the facts behind the last answer",
    "/requests": "the requests and environments",
    "/new": "start a new conversation",
    "/model": "which model answers",
    "/help": "this list, and example questions",
    "/quit": "leave; so does Ctrl-D",
}
_STYLES = {
    r"(?m)^FAIL\b|^  breaking\b|^Not safe\b": "bold red",
    r"(?m)^(?:PASS|SAVED|Accepted|Safe to release)\b": "green",
    r"(?m)^(?:NEW|ERROR)\b|^  changed\b": "yellow",
    r"(?m)^  info\b": "cyan",
    r"(?m)^  (?:muted|noise) .*": "dim",
}
_YES = ("y", "yes")


def confirm_on_terminal(proposal: str) -> bool:
    show([*proposal.split("\n")], to_stderr=True)
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in _YES


class _Names(Completer):
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterable[Completion]:
        typed = re.split(r"\s", document.text_before_cursor)[-1]
        choices = dict(_COMMANDS) if document.text_before_cursor == typed else {}
        try:
            catalog = self._assistant.ctx.catalog()
        except DejaqaError:
            return
        for kind, names in (
            ("field", catalog.fields),
            ("environment", catalog.environments),
            ("path", catalog.paths),
            ("request", catalog.requests),
        ):
            choices |= dict.fromkeys(names, kind)
        for name, meaning in choices.items():
            if typed and name.lower().startswith(typed.lower()) and safe(name) == name:
                yield Completion(name, -len(typed), display_meta=meaning)


class _RedactedHistory(FileHistory):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__(assistant.ctx.workspace.chat.typed_file())
        self._assistant = assistant

    def store_string(self, string: str) -> None:
        super().store_string(self._assistant.redact(string))


class Repl:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._console = Console(soft_wrap=True, highlight=False)
        self._conversation = ""
        self._session: PromptSession[str] | None = None
        self._unread: str | None = None
        if sys.stdin.isatty() and sys.stdout.isatty():
            self._session = PromptSession(
                history=_RedactedHistory(assistant),
                completer=_Names(assistant),
                complete_while_typing=False,
            )

    def run(self, conversation: str | None, resume: bool) -> None:
        earlier = self._assistant.conversations.latest(_PREFIX) if resume else None
        self._conversation = conversation or earlier or _new_name()
        self._note(f"{self._model_line()} /help lists what you can ask.")
        if last := self._assistant.last_answer(self._conversation):
            self._note(f"Going on with the conversation {self._conversation}.")
            if last.proposal or not self._assistant.is_outdated(self._conversation):
                self._note("Its last answer:")
                with _surviving():
                    self._settle(last)
        elif resume:
            self._note("There is no conversation to resume, so this is a new one.")
        while (line := self._read("dejaqa> ")) is not None and line not in (
            "/quit",
            "/exit",
            "exit",
            "quit",
        ):
            if line:
                with _surviving():
                    self._handle(line)

    def _model_line(self) -> str:
        name = self._assistant.settings.model_name
        if name == BUILT_IN:
            return NO_LLM
        return f"The model {name} answers, and its words are checked against the tools."

    def _note(self, text: str) -> None:
        show([[Span(text, "dim")]], to_stderr=True)

    def _read(self, prompt: str) -> str | None:
        """None at the end of input. Ctrl-C only clears the line."""
        if self._unread is not None:
            line, self._unread = self._unread, None
            return line
        if self._session is None:
            piped = sys.stdin.readline()
            if piped.strip():
                print(prompt + safe(self._assistant.redact(piped.strip())), flush=True)
            return piped.strip().removeprefix("\ufeff") if piped else None
        try:
            return self._session.prompt(prompt).strip()
        except KeyboardInterrupt:
            return ""
        except EOFError:
            return None

    def _handle(self, line: str) -> None:
        command, _, rest = line.partition(" ")
        ctx = self._assistant.ctx
        questions = {
            "/check": f"check {rest or 'the suite'}",
            "/status": "what is failing?",
            "/requests": "list the requests",
        }
        if command == "/help":
            show(
                [
                    *render("help", request="profile", field="score").split("\n"),
                    "",
                    *(f"  {n:<10} {what}" for n, what in _COMMANDS.items()),
                ]
            )
        elif command == "/evidence":
            last = self._assistant.last_answer(self._conversation)
            is_shown = last and last.folded and not self._assistant.is_outdated(self._conversation)
            self._highlighted(
                last.folded if last and is_shown else "The last answer has no evidence."
            )
        elif command == "/new":
            self._conversation = _new_name()
            self._note("This is a new conversation.")
        elif command == "/model":
            self._note(self._model_line())
        elif (
            re.fullmatch(r"/[a-z]+", line)
            and command not in questions
            and line not in ctx.catalog().paths
        ):
            self._note(
                f"There is no command {line}.{did_you_mean(line, _COMMANDS)} To call a "
                f"path, say: GET {line}"
            )
        else:
            question = questions.get(command, line)
            self._settle(
                self._turn(lambda caller: self._assistant.ask(question, self._conversation, caller))
            )

    def _settle(self, answer: Answer) -> None:
        """Show an answer, and ask about each proposal until the turn is over."""
        shown: list[str] = []
        while True:
            self._print(answer, shown)
            if not answer.proposal:
                return
            reply = self._read("Go ahead? [y/N] ") or ""
            # Anything longer than a no is the next question, which must not be lost.
            if reply.lower() not in (*_YES, "", "n", "no"):
                self._unread = reply
            answer = self._decide(reply.lower() in _YES, answer.proposal_id)

    def _decide(self, approve: bool, proposal_id: str | None) -> Answer:
        return self._turn(
            lambda caller: self._assistant.decide(approve, self._conversation, proposal_id, caller)
        )

    def _print(self, answer: Answer, shown: list[str]) -> None:
        # The account of a declined proposal starts with that proposal.
        new = [
            block if block == answer.proposal else reduce(str.removeprefix, shown, block)
            for block in answer.blocks
            if block not in shown or block == answer.proposal
        ]
        shown += answer.blocks
        self._highlighted("\n".join(block.lstrip("\n") for block in new))
        if answer.notice:
            self._note(answer.notice)
        if answer.facts and not answer.proposal:
            self._note(f"/evidence shows the {count(answer.facts, 'fact')} behind this.")
        if not answer.proposal:
            self._console.print()

    def _highlighted(self, plain: str) -> None:
        text = Text(plain)
        for pattern, style in _STYLES.items():
            text.highlight_regex(pattern, style)
        self._console.print(text)

    def _turn(self, work: Callable[[Caller], Answer]) -> Answer:
        stop, errors = threading.Event(), Console(stderr=True)
        with _cancel_on_interrupt(stop), errors.status("Thinking (Ctrl-C cancels)") as spinner:

            def on_tool(name: str, arguments: dict[str, Any]) -> None:
                if errors.is_terminal and name in TOOLS:
                    given = ", ".join(f"{k} {str(v)[:40]}" for k, v in arguments.items() if v)
                    errors.print(Text(safe(f"  {name}: {given}".rstrip(": ")), "dim"))
                    spinner.update(f"Running {name} (Ctrl-C cancels)")

            def on_thought(what: str) -> None:
                spinner.update(f"{what} (Ctrl-C cancels)")

            return work(Caller(on_tool=on_tool, on_thought=on_thought, stop=stop))


def _new_name() -> str:
    return f"{_PREFIX}{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"


@contextmanager
def _surviving() -> Iterator[None]:
    """One faulty turn must not end a conversation that has lasted all day."""
    try:
        yield
    except DejaqaError as error:
        show([str(error)], to_stderr=True)
    except Exception as error:  # noqa: BLE001
        show([f"That is a fault in dejaqa: {error!r}. Please report it."], to_stderr=True)


def _cancel_on_interrupt(stop: threading.Event) -> AbstractContextManager[None]:
    """The turn winds down by itself, so the conversation that is saved stays whole."""
    return handling(lambda _: stop.set(), signal.SIGINT)
