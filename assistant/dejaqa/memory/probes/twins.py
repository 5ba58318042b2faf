"""A part of the race: one fact that is told several times at once is stored once."""

import asyncio
from collections import Counter

from dejaqa.findings import Kind
from dejaqa.memory.anchors import holds, mentions
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import texts_in
from dejaqa.memory.trial import Trial, together
from dejaqa.memory.turns import Talk, User
from dejaqa.suite.chat.entry import MESSAGE
from dejaqa.suite.chat.probes import Probe


async def tell_twins(trial: Trial, probe: Probe, user: User) -> None:
    """Many bots keep all that they are told. It is a fault only in one that merges otherwise."""
    twin, control = await trial.invent(lambda: [trial.inventor.parcel(probe) for _ in range(2)])
    async with trial.visit(user) as talk, trial.visit(user) as elsewhere:
        await trial.tell(talk, control)
        trial.entrust(user, twin)
        # A lock on the session would hide a race in the user's memory, and the other way round.
        senders = [talk, await talk.tab(), *([] if elsewhere is talk else [elsewhere])]
        sent = await together(*(trial.attempt(sender, twin.tell) for sender in senders))
        await asyncio.sleep(trial.chat.settle)
        if await _copies(trial, probe, talk, twin) < 2:
            return
        for _ in senders[1:]:
            await trial.tell(talk, control)

        async def count() -> tuple[int, int]:
            return (
                await _copies(trial, probe, talk, twin),
                await _copies(trial, probe, talk, control),
            )

        # The control may land late, and a job in the background may yet merge the twins.
        twins, controls = await trial.eventually(count, lambda n: n[0] < 2 or n[1] != 1, repeats=0)
    if twins > 1 and controls == 1:
        what = (
            f"a fact that was told {len(sent)} times at once is stored {twins} times; "
            "told as often in turn, a fact is stored once"
        )
        for said in sent:
            said.mark(Kind.DUPLICATED.value)
        trial.findings.append(trial.finding(Kind.DUPLICATED, "a fact", what))


async def _copies(trial: Trial, probe: Probe, talk: Talk, fact: Fact) -> int:
    if trial.chat.hooks.memory:
        shown = texts_in(await trial.stage.hook("memory", talk.session.link, {MESSAGE: fact.ask}))
        paths = Counter(path for path, text in shown if holds(text, fact.value))
        return max(paths.values(), default=0)
    questions = (fact.ask, probe.ask_all or trial.phrases.race_ask_all)
    return max([len(mentions((await trial.say(talk, q)).reply, fact.value)) for q in questions])
