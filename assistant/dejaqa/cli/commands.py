"""The commands by task, with an example of each. A command is built only when it is asked for."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand

# Each command's name, and its function or its group in this package.
TASKS = {
    "Get a suite": {
        "demo": "demo.demo",
        "discover": "discover.discover",
        "capture": "capture.capture",
        "import": "import_.import_",
        "init": "init.init",
        "schema": "init.schema",
    },
    "Check a service": {
        "record": "check.record",
        "check": "check.check",
        "diff": "check.diff",
        "coverage": "coverage.coverage",
        "recall": "recall.app",
    },
    "Deal with a change": {
        "review": "review.review",
        "accept": "accept.accept",
        "undo": "accept.undo",
        "reproduce": "reproduce.reproduce",
    },
    "Look back": {
        "status": "history.status",
        "history": "history.history",
        "report": "history.report",
        "similar": "history.similar",
    },
    "Ask the assistant": {
        "ask": "ask.ask",
        "chat": "ask.chat",
        "slack": "slack.app",
        "mcp": "mcp.mcp",
    },
    "Look after baselines and the store": {
        "promote": "accept.promote",
        "rename": "rename.rename",
        "variant": "variant.app",
        "baseline": "baseline.app",
        "store": "store.app",
        "doctor": "doctor.doctor",
    },
}

# The arguments that follow each command's name.
EXAMPLES = {
    "demo": "--serve",
    "discover": "http://localhost:8000 --output shop.yaml",
    "capture": "--target http://localhost:8000 --output shop.yaml -- pytest",
    "import": "shop.postman_collection.json --output shop.yaml",
    "init": "http://localhost:8000/orders/1 --output shop.yaml",
    "schema": "> dejaqa.schema.json",
    "record": "shop.yaml --env staging",
    "check": "shop.yaml --output report.html",
    "diff": "old.json new.json --ignore '$.meta.build'",
    "coverage": "shop.yaml --fail-under 80",
    "recall": "score qrels.txt new.run",
    "recall score": "qrels.txt new.run -k 10",
    "recall compare": "qrels.txt old.run new.run",
    "review": "shop.yaml",
    "accept": 'shop.yaml --change c-ffb7cf --reason "spring prices"',
    "undo": "shop.yaml order",
    "reproduce": "shop.yaml order > reproduce.py",
    "status": "shop.yaml --env staging",
    "history": "shop.yaml --field total",
    "report": "--run 12 --output report.html",
    "similar": "response.json",
    "ask": '"when did score disappear?"',
    "chat": "--suite shop.yaml",
    "slack": "--suite shop.yaml --approver U0123ABCD",
    "slack manifest": "> manifest.json",
    "mcp": "--suite shop.yaml",
    "promote": "shop.yaml --branch spring-prices",
    "rename": 'shop.yaml order "one order"',
    "variant": "list shop.yaml cart",
    "variant list": "shop.yaml cart",
    "variant name": "shop.yaml cart 1 legacy",
    "variant retire": 'shop.yaml cart legacy --reason "v2 is out"',
    "baseline": "export baselines --suite shop.yaml",
    "baseline export": "baselines --suite shop.yaml",
    "store": "prune --older-than 90d",
    "store copy": "./chroma_db ./backup",
    "store prune": "--older-than 90d --dry-run",
    "store redact": "--dry-run",
    "store reindex": "--store ./chroma_db",
    "doctor": "shop.yaml",
}

_PLACES = {name: place for commands in TASKS.values() for name, place in commands.items()}


class Commands(Mapping[str, Any]):
    """Typer takes longer to read every command's signature than most commands take to run."""

    def __getitem__(self, name: str) -> Any:
        return _built(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


def summaries() -> dict[str, TyperCommand]:
    """As much of each command as the list in `--help` shows."""
    return {
        name: TyperCommand(name, help=_summary(_source(name)), rich_help_panel=task)
        for task, commands in TASKS.items()
        for name in commands
    }


def _source(name: str) -> Any:
    module, _, attribute = _PLACES[name].partition(".")
    return getattr(import_module(f"dejaqa.cli.{module}"), attribute)


def _summary(source: Any) -> str | None:
    return source.info.help if isinstance(source, typer.Typer) else inspect.getdoc(source)


@cache
def _built(name: str) -> Any:
    source, holder = _source(name), typer.Typer(add_completion=False)
    if isinstance(source, typer.Typer):
        holder.add_typer(source, name=name)
    else:
        holder.command(name)(source)
    command = typer.main.get_group(holder).commands[name]
    inner = {f"{name} {word}": part for word, part in getattr(command, "commands", {}).items()}
    for words, part in {name: command, **inner}.items():
        if words in EXAMPLES:
            part.epilog = f"Example:\n\ndejaqa {words} {EXAMPLES[words]}"
    return command
