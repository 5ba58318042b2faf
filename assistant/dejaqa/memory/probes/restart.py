"""A fact outlives a restart."""

from dejaqa.memory.probes.steps import forgot, prove, recalled, run_hook
from dejaqa.memory.trial import Fault, Trial
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    (fact,) = await trial.facts(next(iter(trial.chat.facts)))
    await trial.plant(trial.user, fact)
    await prove(trial, trial.user, fact, "a restart")
    await run_hook(trial, "restart", trial.user)
    if not (said := await recalled(trial, trial.user, fact)).gives(fact):
        raise Fault(forgot(trial, fact, said, "after a restart, though it was before"))
