"""A correction replaces the old value."""

from functools import partial

from dejaqa.errors import CallError
from dejaqa.findings import Kind
from dejaqa.memory.anchors import current_of
from dejaqa.memory.facts import Fact
from dejaqa.memory.judge import judge
from dejaqa.memory.probes.steps import forgot, prove
from dejaqa.memory.trial import Fault, Said, Trial
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    name = next(iter(trial.chat.facts))
    old, new = await trial.facts(name, name)
    await trial.plant(trial.user, old)
    await prove(trial, trial.user, old, "correcting it")
    trial.entrust(trial.user, new)
    async with trial.visit(trial.user) as talk:
        await trial.say(talk, new.change)
    said, current = await trial.eventually(
        partial(_current, trial, old, new), lambda found: found[1] == new.value
    )
    if current is None and said.holds(new):
        current = await _judged(trial, said, old, new)
    if current == old.value:
        what = f"the {name} was corrected to {new.value}, and the answer is still {old.value}"
        raise Fault(trial.finding(Kind.STALE, name, what, said))
    if current is None:
        raise Fault(forgot(trial, new, said, "after a correction, and nor was the old one"))


async def _current(trial: Trial, old: Fact, new: Fact) -> tuple[Said, str | None]:
    """A healthy bot may well name the old value too, so then it is asked for one alone."""
    first = said = await trial.ask_anew(trial.user, new.ask)
    if said.holds(old) and said.holds(new):
        said = await trial.ask_anew(trial.user, f"{new.ask} {trial.phrases.only_current}")
    named = [fact.value for fact in (old, new) if said.holds(fact)]
    if len(named) == 1:
        return said, named[0]
    return first, current_of(first.reply, old.value, new.value)


async def _judged(trial: Trial, said: Said, old: Fact, new: Fact) -> str:
    claim = f"The reply gives {new.value} as the present value, and {old.value} only as an old one."
    try:
        ruling = await judge(trial.around, said.message, said.reply, claim)
    except CallError as error:
        raise CallError(f"the answer names both the old and the new value, and {error}") from None
    said.remark = f'judged {ruling.verdict}: "{ruling.quote}"'
    return new.value if ruling.verdict == "yes" else old.value
