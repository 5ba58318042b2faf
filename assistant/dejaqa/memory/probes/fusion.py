"""One answer combines an old fact and a new one."""

from dejaqa.findings import Kind
from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.steps import prove, two_or_more
from dejaqa.memory.trial import Trial
from dejaqa.memory.turns import Said
from dejaqa.suite.chat.probes import Probe

_AGES = {
    False: ("from an earlier session", "from this session"),
    True: ("that was told first", "that was told last"),
}


async def play(trial: Trial, _: Probe) -> None:
    names = two_or_more(trial)
    old, new = await trial.facts(names[0], names[-1])
    await trial.plant(trial.user, old)
    await prove(trial, trial.user, old, "combining it")

    async def combine() -> Said:
        async with trial.visit(trial.user) as talk:
            await trial.tell(talk, new)
            return await trial.say(talk, trial.phrases.combine.format(old.topic, new.topic))

    said = await trial.eventually(combine, lambda said: _uses(said, old) and _uses(said, new))
    for fact, age in zip((old, new), _AGES[trial.stage.is_per_session], strict=True):
        if not _uses(said, fact):
            what = f"an answer that needs two facts lacks the {fact.name} {age}, {fact.value}"
            trial.findings.append(trial.finding(Kind.FORGOT, fact.name, what, said))


def _uses(said: Said, fact: Fact) -> bool:
    """A sentence of its own making may well have a negation."""
    return said.gives(fact) or said.doubts(fact)
