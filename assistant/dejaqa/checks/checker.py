"""What the `chat` and `recall` sections share: skipping, and a service that is not ready."""

from __future__ import annotations

import os
from collections.abc import Callable

from dejaqa.api.redaction import is_distinctive
from dejaqa.checks.caller import Caller
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.findings import Category, Result, Verdict
from dejaqa.history.records import Entry
from dejaqa.suite.selection import Item


def run_section(
    caller: Caller, items: list[Item], category: Category, run: Callable[[list[Item]], list[Entry]]
) -> list[Entry]:
    own = [item for item in items if item.category is category]
    due = [item for item in own if not item.entry.skip]
    # The user's own code may read any variable, and quote it in an error.
    caller.sender.redactor.learn(
        value
        for name, value in os.environ.items()
        if due and is_secret_name(name) and is_distinctive(value)
    )
    ran = {entry.result.name: entry for entry in (run(due) if due and not caller.obstacle else [])}
    entries = []
    for item in own:
        if item.entry.skip:
            entry = Entry(Result(item.name, Verdict.SKIPPED))
        elif caller.obstacle:
            entry = Entry(Result(item.name, Verdict.ERROR, error=caller.obstacle))
        else:
            entry = ran[item.name]
        entry.result.category, entry.result.source = category, caller.suite.source_of(item)
        entries.append(entry)
    return entries
