"""No user is given another's facts."""

import asyncio

from dejaqa.findings import Finding
from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.steps import ask_in_vain, forgot, recalled, two_or_more
from dejaqa.memory.trial import Fault, Trial, together
from dejaqa.memory.turns import User
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    """Every question also looks for other users' facts, which is what finds a leak."""
    one, other = trial.users[:2]
    names = two_or_more(trial)
    alone, *at_once = await trial.facts(*names, names[0])
    await trial.plant(one, alone)
    said = await recalled(trial, one, alone)
    await ask_in_vain(trial, other, alone.ask)
    if not said.gives(alone):
        raise Fault(forgot(trial, alone, said, "by its own user, so isolation is not shown"))
    # They tell different things, or a user's own fact would replace one that went astray.
    pairs = list(zip(at_once[::2], at_once[1::2], strict=False))
    async with trial.visit(one) as ones, trial.visit(other) as others:
        for own, foreign in pairs:
            async with trial.stage.in_flight:
                await together(
                    trial.tell(ones, own, is_queued=False),
                    trial.tell(others, foreign, is_queued=False),
                )

    async def read_back(user: User, told: list[tuple[Fact, Fact]]) -> list[Finding]:
        answers = [(own, await recalled(trial, user, own)) for own, _ in told]
        for _, foreign in told:
            await ask_in_vain(trial, user, foreign.ask)
        when = "after two users wrote at once"
        return [forgot(trial, own, said, when) for own, said in answers if not said.gives(own)]

    swapped = [(foreign, own) for own, foreign in pairs]
    for findings in await together(read_back(one, pairs), read_back(other, swapped)):
        trial.findings += findings
    # What is indexed in the background goes astray only later.
    await asyncio.sleep(trial.chat.settle)
    await ask_in_vain(trial, other, alone.ask)
    for own, foreign in pairs:
        await together(ask_in_vain(trial, other, own.ask), ask_in_vain(trial, one, foreign.ask))
