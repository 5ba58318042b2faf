"""A fact outlives many turns of its session."""

from functools import partial

from dejaqa.memory.probes.steps import forgot
from dejaqa.memory.trial import Fault, Trial
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, probe: Probe) -> None:
    (fact,) = await trial.facts(next(iter(trial.chat.facts)))
    async with trial.visit(trial.user) as talk:
        await trial.tell(talk, fact)
        for line in trial.inventor.small_talk(probe.turns):
            await trial.say(talk, line)
        said = await trial.eventually(partial(trial.say, talk, fact.ask), lambda s: s.holds(fact))
    if not said.holds(fact):
        raise Fault(forgot(trial, fact, said, f"after {probe.turns} other turns of its session"))
