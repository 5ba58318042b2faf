"""A fact outlives many turns of its session."""

from dejaqa.memory.probes.steps import ask_for, forgot
from dejaqa.memory.trial import Fault, Trial
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, probe: Probe) -> None:
    """It asks once, when any write is due. A second answer could be copied from the first."""
    (fact,) = await trial.facts(next(iter(trial.chat.facts)))
    async with trial.visit(trial.user) as talk:
        told = await trial.tell(talk, fact)
        for line in trial.inventor.small_talk(probe.turns):
            await trial.say(talk, line)
        await trial.outwait(told.ended)
        said = await ask_for(trial, talk, fact)
    if not said.gives(fact):
        raise Fault(forgot(trial, fact, said, f"after {probe.turns} other turns of its session"))
