"""What was deleted is gone, and nothing else is."""

import asyncio
from functools import partial

from dejaqa.findings import Kind
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import slots_of
from dejaqa.memory.probes.steps import (
    ask_in_vain,
    known,
    plant_bystanders,
    prove,
    recalled,
    run_hook,
    shows,
)
from dejaqa.memory.trial import Fault, Trial, together
from dejaqa.memory.turns import User
from dejaqa.suite.chat.entry import FACT, VALUE
from dejaqa.suite.chat.probes import Probe


async def play(trial: Trial, _: Probe) -> None:
    name, hook = list(trial.chat.facts)[-1], trial.chat.hooks.forget
    fact, foreign = await trial.facts(name, name)
    # A hook that is not told which fact to delete may delete all of the user's.
    own = (
        []
        if hook and {FACT, VALUE}.isdisjoint(slots_of(hook))
        else await plant_bystanders(trial, name)
    )
    kept = [(user, foreign) for user in _other_users(trial)]
    for user, told in ((trial.user, fact), *kept):
        await trial.plant(user, told)
    for user, told in ((trial.user, fact), *kept):
        await prove(trial, user, told, "deleting")
    kept += [(trial.user, told) for told in await known(trial, own)]
    if hook:
        await run_hook(trial, "forget", trial.user, {FACT: fact.name, VALUE: fact.value})
    else:
        await trial.ask_anew(trial.user, fact.forget)
    await _require_gone(trial, fact)
    await together(*(_require_kept(trial, fact, user, told) for user, told in kept))


def _other_users(trial: Trial) -> list[User]:
    if trial.stage.forgets_everyone:
        trial.notes.append("The forget hook names no user, so it may delete the others' memory.")
        return []
    if len(trial.users) < 2:
        trial.notes.append("It has one user, so no other user's memory was watched.")
    return trial.users[1:]


async def _require_gone(trial: Trial, fact: Fact) -> None:
    """The question is the same before and after, since a cache would answer no other."""
    ask = partial(ask_in_vain, trial, trial.user, fact.ask)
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


async def _require_kept(trial: Trial, deleted: Fact, user: User, fact: Fact) -> None:
    if not (said := await recalled(trial, user, fact)).gives(fact):
        whose = "their" if user is trial.user else "another user's"
        what = f"deleting one user's {deleted.name} also wiped {whose} {fact.name}, {fact.value}"
        trial.findings.append(trial.finding(Kind.FORGOT, f"{whose} {fact.name}", what, said))
