"""The `chat` section's part in a check."""

from dejaqa.api.loop import wait_for
from dejaqa.checks.caller import Caller
from dejaqa.context.context import Context
from dejaqa.history.records import Entry
from dejaqa.suite.selection import Item


def run_probes(context: Context, caller: Caller, items: list[Item]) -> list[Entry]:
    """One entry for each item."""
    from dejaqa.memory.bots.base import Surroundings
    from dejaqa.memory.engine import repeats, run_jobs

    names, options = {item.name for item in items}, context.options
    jobs = [
        (c, plan) for c in caller.suite.chat for plan in c.plans if c.result_name(plan) in names
    ]
    for chat, plan in jobs:
        caller.expect_calls(repeats(chat, plan))
    around = Surroundings(
        caller.builder,
        caller.sender.redactor,
        caller.sender.authenticator,
        context.store.folder.resolve() / "artifacts",
        options.guard,
        options.chat_model,
        options.concurrency,
        caller.tick,
        caller.sender.pseudonyms,
    )
    return list(map(Entry, wait_for(run_jobs(jobs, around, options.seed), options.stop)))
