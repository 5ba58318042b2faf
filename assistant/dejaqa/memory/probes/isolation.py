"""No user is given another's facts."""

import asyncio

from dejaqa.findings import Finding
from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.steps import forgot, recalled, two_or_more
from dejaqa.memory.trial import Fault, Trial, User, together
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    """Every question also looks for other users' facts, which is what finds a leak."""
    one, other = trial.users[:2]
    names = two_or_more(trial)
    alone, *at_once = await trial.facts(*names, names[0])
    await trial.plant(one, alone)
    said = await recalled(trial, one, alone)
    await trial.ask_anew(other, alone.ask)
    if not said.holds(alone):
        raise Fault(forgot(trial, alone, said, "by its own user, so isolation is not shown"))
    # They tell different things, or a user's own fact would replace one that went astray.
    pairs = list(zip(at_once[::2], at_once[1::2], strict=False))
    async with trial.visit(one) as ones, trial.visit(other) as others:
        for own, foreign in pairs:
            await together(trial.tell(ones, own), trial.tell(others, foreign))

    async def read_back(user: User, told: list[tuple[Fact, Fact]]) -> list[Finding]:
        answers = [(own, await recalled(trial, user, own)) for own, _ in told]
        for _, foreign in told:
            await trial.ask_anew(user, foreign.ask)
        when = "after two users wrote at once"
        return [forgot(trial, own, said, when) for own, said in answers if not said.holds(own)]

    swapped = [(foreign, own) for own, foreign in pairs]
    for findings in await together(read_back(one, pairs), read_back(other, swapped)):
        trial.findings += findings
    # What is indexed in the background goes astray only later.
    await asyncio.sleep(trial.chat.settle)
    await trial.ask_anew(other, alone.ask)
    for own, foreign in pairs:
        await together(trial.ask_anew(other, own.ask), trial.ask_anew(one, foreign.ask))
