"""What was told in one session is known in the next, and stays known."""

import asyncio
import time

from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.stages import failed_stage
from dejaqa.memory.probes.steps import ask_afresh, forgot, later, recalled
from dejaqa.memory.trial import Trial
from dejaqa.memory.turns import Said
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    facts = await trial.facts(*trial.chat.facts)
    await trial.plant(trial.user, *facts)
    told, (*first, last) = time.monotonic(), facts
    missed, when = await _missed(trial, first, waits=True), later(trial)
    if is_late := bool(trial.lag):
        # A late write lands unasked. A bot that misses each first look-up only seems late.
        await trial.outwait(told)
    missed |= await _missed(trial, [last], waits=not (missed or is_late))
    if not missed and trial.chat.settle:
        await asyncio.sleep(trial.chat.settle)
        missed = await _missed(trial, facts, waits=False)
        when = f"{trial.chat.settle:g} s after it had been"
    for fact, said in missed.items():
        trial.findings.append(forgot(trial, fact, said, when + await failed_stage(trial, fact)))


async def _missed(trial: Trial, facts: list[Fact], waits: bool) -> dict[Fact, Said]:
    missed: dict[Fact, Said] = {}
    for fact in facts:
        # All were told together, so the time for a late write is spent once.
        ask = recalled if waits and not missed else ask_afresh
        if not (said := await ask(trial, trial.user, fact)).gives(fact):
            missed[fact] = said
    return missed
