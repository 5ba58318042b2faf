"""Steps that several probes take."""

import asyncio
import time
from functools import partial

from dejaqa.errors import CallError
from dejaqa.findings import Finding, Kind
from dejaqa.memory.anchors import holds
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import texts_in
from dejaqa.memory.trial import Fault, Said, Trial, User


async def recalled(trial: Trial, user: User, fact: Fact) -> Said:
    return await trial.eventually(partial(trial.ask_anew, user, fact.ask), lambda s: s.holds(fact))


def forgot(trial: Trial, fact: Fact, said: Said, when: str) -> Finding:
    what = f"the {fact.name}, {fact.value}, was not recalled {when}"
    return trial.finding(Kind.FORGOT, fact.name, what, said)


async def prove(trial: Trial, user: User, fact: Fact, purpose: str) -> None:
    """A bot that remembers nothing would pass every check that something is absent."""
    if not (said := await recalled(trial, user, fact)).holds(fact):
        raise Fault(forgot(trial, fact, said, f"in a new session, so {purpose} was not tried"))


async def shows(trial: Trial, hook: str, fact: Fact) -> bool:
    link = await trial.link_of(trial.user)
    shown = await trial.stage.hook(hook, link, fact.ask)
    return any(holds(text, fact.value) for _, text in texts_in(shown))


def two_or_more(trial: Trial) -> list[str]:
    names = list(trial.chat.facts)
    return names if len(names) > 1 else [*names, "name" if names == ["order"] else "order"]


async def run_hook(trial: Trial, hook: str, user: User) -> None:
    """After a restart, waits until the bot answers again."""
    await trial.stage.hook(hook, await trial.link_of(user))
    if hook != "restart":
        return
    # The hook may return while the old process still answers.
    await asyncio.sleep(trial.chat.settle)
    deadline = time.monotonic() + trial.chat.timeout
    while True:
        try:
            async with trial.visit(user) as talk:
                await trial.say(talk, trial.phrases.greet)
            return
        except CallError as error:
            if time.monotonic() > deadline:
                raise CallError(
                    f"the bot did not come back after the restart: {trial.around.explain(error)}"
                ) from None
            await asyncio.sleep(0.5)
