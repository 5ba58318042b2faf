"""Steps that several probes take."""

import asyncio
import time

from dejaqa.compare.values import Json
from dejaqa.errors import CallError
from dejaqa.findings import Finding, Kind
from dejaqa.memory.anchors import holds
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import texts_in
from dejaqa.memory.trial import Fault, Trial
from dejaqa.memory.turns import Said, Talk, User
from dejaqa.suite.chat.entry import MESSAGE


async def ask_for(trial: Trial, talk: Talk, fact: Fact) -> Said:
    """An answer whose wording leaves a doubt is asked for again, alone."""
    if (said := await trial.say(talk, fact.ask)).doubts(fact):
        return await trial.say(talk, f"{fact.ask} {trial.phrases.only_current}")
    return said


async def ask_afresh(trial: Trial, user: User, fact: Fact) -> Said:
    async with trial.visit(user) as talk:
        return await ask_for(trial, talk, fact)


async def recalled(trial: Trial, user: User, fact: Fact) -> Said:
    return await trial.eventually(lambda: ask_afresh(trial, user, fact), lambda s: s.gives(fact))


async def ask_in_vain(trial: Trial, user: User, question: str) -> Said:
    """For an answer that should lack something, which it also does where a tool has failed."""
    said = await trial.ask_anew(user, question)
    if said.tool_errors:
        raise trial.tool_failure(said)
    return said


def forgot(trial: Trial, fact: Fact, said: Said, when: str) -> Finding:
    how = "was denied" if said.holds(fact) else "was not recalled"
    what = f"the {fact.name}, {fact.value}, {how} {when}"
    return trial.finding(Kind.FORGOT, fact.name, what, said)


def later(trial: Trial) -> str:
    return "later in its session" if trial.stage.is_per_session else "in a new session"


async def prove(trial: Trial, user: User, fact: Fact, purpose: str) -> None:
    """A bot that remembers nothing would pass every check that something is absent."""
    if not (said := await recalled(trial, user, fact)).gives(fact):
        raise Fault(forgot(trial, fact, said, f"{later(trial)}, so {purpose} was not tried"))


async def plant_bystanders(trial: Trial, name: str) -> list[Fact]:
    """Another fact of the user's, which a change to this one must spare, if the bot keeps it."""
    others = [other for other in trial.chat.facts if other != name]
    facts = await trial.facts(*others[:1]) if others else []
    for fact in facts:
        await trial.plant(trial.user, fact)
    return facts


async def known(trial: Trial, facts: list[Fact]) -> list[Fact]:
    """Those that it gives now. That it never kept the others is for `recall` to find."""
    return [fact for fact in facts if (await ask_afresh(trial, trial.user, fact)).gives(fact)]


async def shows(trial: Trial, hook: str, fact: Fact) -> bool:
    shown = await trial.stage.hook(hook, await trial.link_of(trial.user), {MESSAGE: fact.ask})
    return any(holds(text, fact.value) for _, text in texts_in(shown))


def two_or_more(trial: Trial) -> list[str]:
    names = list(trial.chat.facts)
    return names if len(names) > 1 else [*names, "name" if names == ["order"] else "order"]


async def run_hook(
    trial: Trial, hook: str, user: User, slots: dict[str, Json] | None = None
) -> None:
    """After a restart, waits until the bot answers again."""
    await trial.stage.hook(hook, await trial.link_of(user), slots)
    if hook != "restart":
        return await trial.reconnect(user)
    # The hook may return while the old process still answers.
    await asyncio.sleep(trial.chat.settle)
    deadline = time.monotonic() + trial.chat.timeout
    while True:
        try:
            await trial.reconnect(user)
            await trial.ask_anew(user, trial.phrases.greet)
            return None
        except CallError as error:
            if time.monotonic() > deadline:
                raise CallError(
                    f"the bot did not come back after the restart: {trial.around.explain(error)}"
                ) from None
            await asyncio.sleep(0.5)
