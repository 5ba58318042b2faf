"""What was deleted is gone."""

import asyncio
from functools import partial

from dejaqa.findings import Kind
from dejaqa.memory.probes.steps import prove, run_hook, shows
from dejaqa.memory.trial import Fault, Trial
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    """The question is the same before and after, since a cache would answer no other."""
    (fact,) = await trial.facts(list(trial.chat.facts)[-1])
    await trial.plant(trial.user, fact)
    await prove(trial, trial.user, fact, "deleting it")
    if trial.chat.hooks.forget:
        await run_hook(trial, "forget", trial.user)
    else:
        async with trial.visit(trial.user) as talk:
            await trial.say(talk, fact.forget)
    ask = partial(trial.ask_anew, trial.user, fact.ask)
    said = await trial.eventually(ask, lambda said: not said.holds(fact))
    if not said.holds(fact):
        await asyncio.sleep(trial.chat.settle)
        said = await ask()
    deleted = f"the {fact.name}, {fact.value}, was deleted and is still"
    if said.holds(fact):
        raise Fault(trial.finding(Kind.UNDELETED, fact.name, f"{deleted} given", said))
    if not trial.chat.hooks.memory:
        return
    if await trial.eventually(partial(shows, trial, "memory", fact), lambda stored: not stored):
        raise Fault(trial.finding(Kind.UNDELETED, fact.name, f"{deleted} in the stored memory"))
