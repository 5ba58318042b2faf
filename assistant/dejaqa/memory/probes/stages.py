"""At which stage a fact went missing: not stored, not retrieved or not used."""

from dejaqa.errors import CallError
from dejaqa.memory.anchors import holds
from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.steps import shows
from dejaqa.memory.sentences import current_of, gives
from dejaqa.memory.trial import Trial


async def failed_stage(trial: Trial, fact: Fact, old: Fact | None = None) -> str:
    """A sentence to end a finding with, or nothing. `old` is what the fact has corrected."""
    if not trial.chat.hooks.memory:
        trial.notes.append("A `memory` hook would show which stage failed.")
        return ""
    try:
        return f". {await _stage(trial, fact, old)}"
    except CallError as error:
        trial.notes.append(f"The stage that failed is not known: {trial.around.explain(error)}")
        return ""


async def _stage(trial: Trial, fact: Fact, old: Fact | None) -> str:
    it = "the correction" if old else "it"
    if not await shows(trial, "memory", fact):
        return f"Writing failed: {it} is not in the stored memory"
    if trial.chat.hooks.search:
        if await shows(trial, "search", fact):
            return f"Use in the answer failed: {it} is stored, and a search finds it"
        return f"Retrieval failed: {it} is stored, but a search does not find it"
    if await _is_used_at_hand(trial, fact, old):
        return f"Retrieval failed: {it} is stored, and is used when told in the same session"
    return f"Use in the answer failed: {it} is stored, and is not used even when just told"


async def _is_used_at_hand(trial: Trial, fact: Fact, old: Fact | None) -> bool:
    """In the session, or for a bot that keeps none, in the message itself. An echo is no use."""
    told = fact.change if old else fact.tell
    async with trial.visit(trial.user) as talk:
        await trial.say(talk, told)
        for question in (fact.ask, f"{told} {fact.ask}"):
            reply = (await trial.say(talk, question)).reply.replace(told, "")
            if old and holds(reply, old.value):
                if current_of(reply, old.value, fact.value) == fact.value:
                    return True
            elif gives(reply, fact.value):
                return True
    return False
