"""What was told in one session is known in the next."""

from dejaqa.errors import CallError
from dejaqa.memory.anchors import holds
from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.steps import forgot, recalled, shows
from dejaqa.memory.trial import Said, Trial
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    facts = await trial.facts(*trial.chat.facts)
    await trial.plant(trial.user, *facts)
    missed: dict[Fact, Said] = {}
    for fact in facts:
        # All were told together, so the time for a late write is spent once.
        asking = (
            trial.ask_anew(trial.user, fact.ask) if missed else recalled(trial, trial.user, fact)
        )
        if not (said := await asking).holds(fact):
            missed[fact] = said
    for fact, said in missed.items():
        stage = await _failed_stage(trial, fact)
        when = f"in a new session. {stage}" if stage else "in a new session"
        trial.findings.append(forgot(trial, fact, said, when))


async def _failed_stage(trial: Trial, fact: Fact) -> str | None:
    hooks = trial.chat.hooks
    if not hooks.memory:
        trial.notes.append("A `memory` hook would show which stage failed.")
        return None
    try:
        if not await shows(trial, "memory", fact):
            return "Writing failed: it is not in the stored memory"
        if hooks.search:
            if await shows(trial, "search", fact):
                return "Use in the answer failed: it is stored, and a search finds it"
            return "Retrieval failed: it is stored, but a search does not find it"
        if await _is_used_at_hand(trial, fact):
            return "Retrieval failed: it is stored, and is used when told in the same session"
        return "Use in the answer failed: it is stored, and is not used even when just told"
    except CallError as error:
        trial.notes.append(f"The stage that failed is not known: {trial.around.explain(error)}")
        return None


async def _is_used_at_hand(trial: Trial, fact: Fact) -> bool:
    """In the session, or for a bot that keeps none, in the message itself. An echo is no use."""
    async with trial.visit(trial.user) as talk:
        await trial.tell(talk, fact)
        for question in (fact.ask, f"{fact.tell} {fact.ask}"):
            if holds((await trial.say(talk, question)).reply.replace(fact.tell, ""), fact.value):
                return True
    return False
