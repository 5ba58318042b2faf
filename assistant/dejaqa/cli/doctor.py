"""`doctor`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from dejaqa.cli import options as opt

if TYPE_CHECKING:
    from dejaqa.records import Observation

_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}
_EXTRAS = {
    "postgres": "psycopg",
    "browser": "playwright",
    "mcp": "mcp",
    "recall": "faiss",
    "sentence-transformers": "sentence_transformers",
}


def _model() -> str:
    from dejaqa.agent.settings import BUILT_IN, HOW_TO_USE_A_MODEL, Settings

    settings = Settings.load()
    if settings.model_name == BUILT_IN:
        return f"none is set, so the built-in planner answers. {HOW_TO_USE_A_MODEL}"
    from dejaqa.agent.providers import examine

    return examine(settings)


def _slack() -> str:
    from slack_sdk.errors import SlackClientError

    from dejaqa.slack.connection import explain, make_client

    try:
        return f"signed in as @{make_client(0).auth_test()['user']}."
    except (SlackClientError, OSError) as error:
        raise explain(error) from None


def _observations(suite: Path | None, store: str | None, env: str) -> Iterator[Observation]:
    from dejaqa.records import Observation
    from dejaqa.workspace import Workspace

    yield from Workspace.examine(store, suite, env)
    yield Observation.of("model", _model)
    if os.environ.get("SLACK_BOT_TOKEN"):
        yield Observation.of("slack", _slack)
    if absent := ",".join(extra for extra, module in _EXTRAS.items() if not find_spec(module)):
        yield Observation(
            "extras", "note", f'some are not installed. To add them: pip install ".[{absent}]"'
        )


def doctor(
    suite: Annotated[
        Path | None, Argument(metavar="[SUITE]", help="Also see whether it can run here.")
    ] = None,
    store: opt.Store = None,
    env: opt.Env = None,
    form: opt.OutputFormat = opt.Format.TEXT,
) -> None:
    """Examine the store, the index, the model and Slack. It exits with 3 on a problem."""
    from dejaqa.api.variables import DEFAULT_ENVIRONMENT
    from dejaqa.cli.output import emit
    from dejaqa.reports.wording import Span

    found = list(_observations(suite, store, env or DEFAULT_ENVIRONMENT))
    lines = [
        [Span(f"{o.state:<8}", _STYLES[o.state]), Span(f"{o.subject:<8}", "bold"), Span(o.message)]
        for o in found
    ]
    emit(form, None, lines, {"observations": list(map(asdict, found))})
    raise Exit(3 if any(observation.state == "problem" for observation in found) else 0)
