"""One call of a tool by a client. Nobody can be asked, so --allow-changes stands for the yes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dejaqa.agent.settings import Settings
from dejaqa.api.redaction import Redactor
from dejaqa.errors import DejaqaError
from dejaqa.workspace import Workspace
from dejaqa_tools.context import ToolContext
from dejaqa_tools.toolbox import Tool

_REMEDY = (
    "The user can do it with the `dejaqa` command, or start `dejaqa mcp` with --allow-changes."
)
_APPROVAL = "asked over MCP, with --allow-changes"


@dataclass(frozen=True)
class Outcome:
    """A check that finds a regression has done its job, and is no error."""

    texts: list[str]
    is_error: bool = False


@dataclass(frozen=True)
class Session:
    """The store is opened for each call, since an editor starts a server that it may never use,
    and keeps it for days, while the store may be replaced."""

    open_workspace: Callable[[], Workspace]
    suite_file: Path | None
    settings: Settings
    allows_changes: bool

    def offers(self, tool: Tool) -> bool:
        return self.allows_changes or tool.apply is None

    def call(self, tool: Tool, arguments: dict[str, Any], stop: threading.Event) -> Outcome:
        if not self.offers(tool):
            return _error(f"{tool.name} changes a baseline or the suite, so it is off. {_REMEDY}")
        try:
            with self.open_workspace() as workspace:
                ctx = ToolContext(
                    workspace.using(stop=stop),
                    self.suite_file,
                    self.settings.allowed_hosts,
                    self.settings.embedder(),
                    allows_suite_writes=self.settings.allow_suite_writes,
                )
                return _run(ctx, tool, arguments, self.allows_changes)
        except DejaqaError as error:
            return _error(str(error))


def _error(text: str) -> Outcome:
    return Outcome([text], is_error=True)


def _run(ctx: ToolContext, tool: Tool, arguments: dict[str, Any], allows_changes: bool) -> Outcome:
    proposal = tool.propose(ctx, arguments)
    # It quotes the arguments, which no one has redacted.
    asked = Redactor(ctx.secrets()).text(proposal.text) if proposal else ""
    if proposal and not allows_changes:
        return _error(f"Nothing was sent or changed, since this needs a yes:\n{asked}\n{_REMEDY}")
    evidence = tool.run(ctx, arguments, proposal)
    texts = list(
        filter(None, [evidence.for_model(shows_verdict=False), evidence.script, evidence.patch])
    )
    if evidence.status == "error":
        return Outcome(texts, is_error=True)
    if proposal:
        ctx.workspace.chat.note_approval(asked, _APPROVAL)
        texts.append(f"That is the result of this, which was approved by --allow-changes:\n{asked}")
    return Outcome(texts)
