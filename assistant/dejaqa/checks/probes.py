"""Memory probes as a kind of check. What they expect is in the probe, so they have no baseline."""

from dejaqa.checks.checker import Checker, Run
from dejaqa.history.records import Entry
from dejaqa.records import Baseline
from dejaqa.suite.selection import Item


class ProbeChecker(Checker):
    def check(self, run: Run, items: list[Item], baselines: dict[str, Baseline]) -> list[Entry]:
        from dejaqa.memory.bots.base import Surroundings
        from dejaqa.memory.engine import repeats, run_jobs

        names, options, caller = {item.name for item in items}, self.context.options, run.caller
        caller.hide_environment()
        jobs = [
            (c, plan) for c in caller.suite.chat for plan in c.plans if c.result_name(plan) in names
        ]
        for chat, plan in jobs:
            caller.expect_calls(repeats(chat, plan))
        around = Surroundings(
            caller.builder,
            caller.sender.redactor,
            caller.sender.authenticator,
            self.context.store.folder.resolve() / "artifacts",
            options.guard,
            options.chat_model,
            options.concurrency,
            caller.tick,
            caller.sender.pseudonyms,
        )
        return list(map(Entry, run_jobs(jobs, around, options.seed, options.stop)))
