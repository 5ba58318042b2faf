"""A correction replaces the old value for good, and nothing else."""

import asyncio
from functools import partial

from dejaqa.errors import CallError
from dejaqa.findings import Kind
from dejaqa.memory.facts import Fact
from dejaqa.memory.judge import judge
from dejaqa.memory.probes.stages import failed_stage
from dejaqa.memory.probes.steps import forgot, known, plant_bystanders, prove, recalled
from dejaqa.memory.sentences import current_of
from dejaqa.memory.trial import Fault, Trial
from dejaqa.memory.turns import Said
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    name = next(iter(trial.chat.facts))
    old, new = await trial.facts(name, name)
    others = await plant_bystanders(trial, name)
    await trial.plant(trial.user, old)
    await prove(trial, trial.user, old, "correcting it")
    others = await known(trial, others)
    trial.entrust(trial.user, new)
    await trial.ask_anew(trial.user, new.change)
    ask = partial(_current, trial, old, new)
    # An answer that only the judge can read will not become clearer with time.
    found = await trial.eventually(ask, lambda found: found[1] is new or _is_open(found, old, new))
    await _require_new(trial, found, old, new, "the answer is still")
    if trial.chat.settle:
        await asyncio.sleep(trial.chat.settle)
        again = f"{trial.chat.settle:g} s later the answer is back at"
        await _require_new(trial, await ask(), old, new, again)
    for kept in others:
        if not (said := await recalled(trial, trial.user, kept)).gives(kept):
            raise Fault(forgot(trial, kept, said, f"after the {name} was corrected"))


async def _current(trial: Trial, old: Fact, new: Fact) -> tuple[Said, Fact | None]:
    """A healthy bot may well name the old value too, so then it is asked for one alone."""
    first = said = await trial.ask_anew(trial.user, new.ask)
    if said.gives(new) if said.gives(old) else said.doubts(new):
        said = await trial.ask_anew(trial.user, f"{new.ask} {trial.phrases.only_current}")
    given = [fact for fact in (old, new) if said.gives(fact)]
    if len(given) == 1:
        return said, given[0]
    if not (first.gives(old) and first.gives(new)):
        return first, None
    value = current_of(first.reply, old.value, new.value)
    return first, next((fact for fact in (old, new) if fact.value == value), None)


def _is_open(found: tuple[Said, Fact | None], old: Fact, new: Fact) -> bool:
    said, current = found
    return current is None and said.gives(old) and said.gives(new)


async def _require_new(
    trial: Trial, found: tuple[Said, Fact | None], old: Fact, new: Fact, still: str
) -> None:
    said, current = found
    if _is_open(found, old, new):
        current = await _judged(trial, said, old, new)
    if current is new:
        return
    stage = await failed_stage(trial, new, old)
    if current is None:
        raise Fault(forgot(trial, new, said, f"after a correction, and nor was the old one{stage}"))
    what = f"the {new.name} was corrected to {new.value}, and {still} {old.value}"
    raise Fault(trial.finding(Kind.STALE, new.name, what + stage, said))


async def _judged(trial: Trial, said: Said, old: Fact, new: Fact) -> Fact:
    claim = f"The reply gives {new.value} as the present value, and {old.value} only as an old one."
    try:
        ruling = await judge(trial.around, said.message, said.reply, claim)
    except CallError as error:
        raise CallError(f"the answer names both the old and the new value, and {error}") from None
    said.remark = f'judged {ruling.verdict}: "{ruling.quote}"'
    return new if ruling.verdict == "yes" else old
