"""Running one probe from Python, with no suite file and no store."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from dejaqa.api.auth import Authenticator
from dejaqa.api.builder import Builder
from dejaqa.api.redaction import Redactor
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.findings import Result
from dejaqa.memory.bots.base import Surroundings
from dejaqa.memory.engine import run_jobs
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.model import Suite
from dejaqa.suite.validation import validated


def probe(
    bot: str | Callable[..., Any],
    name: str | dict[str, Any] = "recall",
    *,
    seed: int | None = None,
    chat_model: Any = None,
    artifacts: Path | None = None,
    **settings: Any,
) -> Result:
    """`bot` is a URL or a callable, and `settings` are the other keys of a `chat` entry.

    `name` is a probe, as `probes` would list it, or a script, which has `steps`.
    """
    is_script = isinstance(name, dict) and "steps" in name
    plans = {"probes": [], "scripts": [name]} if is_script else {"probes": [name]}
    hooks = {
        key: {"python": hook} if callable(hook) else hook
        for key, hook in settings.pop("hooks", {}).items()
    }
    entry = {"name": "bot", "python" if callable(bot) else "url": bot, "hooks": hooks}
    chat = validated(Chat, entry | settings | plans, "the bot")
    builder, redactor = Builder(Suite(name=chat.name), DEFAULT_ENVIRONMENT), Redactor()
    around = Surroundings(
        builder,
        redactor,
        Authenticator(builder, redactor),
        artifacts or Path(gettempdir(), f"dejaqa-{secrets.token_hex(4)}"),
        chat_model=lambda: chat_model,
    )
    return run_jobs([(chat, chat.plans[0])], around, seed)[0]
