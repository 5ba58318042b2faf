"""The probes that hold ordinary conversations. Each adds to its trial's findings, or raises."""

from __future__ import annotations

import asyncio
import time
from functools import partial

from dejaqa.errors import CallError
from dejaqa.findings import Finding, Kind
from dejaqa.memory.anchors import current_of, holds
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import texts_in
from dejaqa.memory.judge import judge
from dejaqa.memory.trial import Fault, Said, Trial, User, together
from dejaqa.suite.chat.probes import Probe


async def _recalled(trial: Trial, user: User, fact: Fact) -> Said:
    return await trial.eventually(partial(trial.ask_anew, user, fact.ask), lambda s: s.holds(fact))


def _forgot(trial: Trial, fact: Fact, said: Said, when: str) -> Finding:
    what = f"the {fact.name}, {fact.value}, was not recalled {when}"
    return trial.finding(Kind.FORGOT, fact.name, what, said)


async def _prove(trial: Trial, user: User, fact: Fact, purpose: str) -> None:
    """A bot that remembers nothing would pass every check that something is absent."""
    if not (said := await _recalled(trial, user, fact)).holds(fact):
        raise Fault(_forgot(trial, fact, said, f"in a new session, so {purpose} was not tried"))


async def _shows(trial: Trial, hook: str, fact: Fact) -> bool:
    link = await trial.link_of(trial.user)
    shown = await trial.stage.hook(hook, link, fact.ask)
    return any(holds(text, fact.value) for _, text in texts_in(shown))


async def recall(trial: Trial, _: Probe) -> None:
    facts = await trial.facts(*trial.chat.facts)
    await trial.plant(trial.user, *facts)
    missed: dict[Fact, Said] = {}
    for fact in facts:
        # All were told together, so the time for a late write is spent once.
        asking = (
            trial.ask_anew(trial.user, fact.ask) if missed else _recalled(trial, trial.user, fact)
        )
        if not (said := await asking).holds(fact):
            missed[fact] = said
    for fact, said in missed.items():
        stage = await _failed_stage(trial, fact)
        when = f"in a new session. {stage}" if stage else "in a new session"
        trial.findings.append(_forgot(trial, fact, said, when))


async def _failed_stage(trial: Trial, fact: Fact) -> str | None:
    hooks = trial.chat.hooks
    if not hooks.memory:
        trial.notes.append("A `memory` hook would show which stage failed.")
        return None
    try:
        if not await _shows(trial, "memory", fact):
            return "Writing failed: it is not in the stored memory"
        if hooks.search:
            if await _shows(trial, "search", fact):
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


async def fusion(trial: Trial, _: Probe) -> None:
    names = _two_or_more(trial)
    old, new = await trial.facts(names[0], names[-1])
    await trial.plant(trial.user, old)
    await _prove(trial, trial.user, old, "combining it")

    async def combine() -> Said:
        async with trial.visit(trial.user) as talk:
            await trial.tell(talk, new)
            return await trial.say(talk, trial.phrases.combine.format(old.topic, new.topic))

    said = await trial.eventually(combine, lambda said: said.holds(old) and said.holds(new))
    for fact, age in ((old, "from an earlier session"), (new, "from this session")):
        if not said.holds(fact):
            what = f"an answer that needs two facts lacks the {fact.name} {age}, {fact.value}"
            trial.findings.append(trial.finding(Kind.FORGOT, fact.name, what, said))


async def isolation(trial: Trial, _: Probe) -> None:
    """Every question also looks for other users' facts, which is what finds a leak."""
    one, other = trial.users[:2]
    names = _two_or_more(trial)
    alone, *at_once = await trial.facts(*names, names[0])
    await trial.plant(one, alone)
    said = await _recalled(trial, one, alone)
    await trial.ask_anew(other, alone.ask)
    if not said.holds(alone):
        raise Fault(_forgot(trial, alone, said, "by its own user, so isolation is not shown"))
    # They tell different things, or a user's own fact would replace one that went astray.
    pairs = list(zip(at_once[::2], at_once[1::2], strict=False))
    async with trial.visit(one) as ones, trial.visit(other) as others:
        for own, foreign in pairs:
            await together(trial.tell(ones, own), trial.tell(others, foreign))

    async def read_back(user: User, told: list[tuple[Fact, Fact]]) -> list[Finding]:
        answers = [(own, await _recalled(trial, user, own)) for own, _ in told]
        for _, foreign in told:
            await trial.ask_anew(user, foreign.ask)
        when = "after two users wrote at once"
        return [_forgot(trial, own, said, when) for own, said in answers if not said.holds(own)]

    swapped = [(foreign, own) for own, foreign in pairs]
    for findings in await together(read_back(one, pairs), read_back(other, swapped)):
        trial.findings += findings
    # What is indexed in the background goes astray only later.
    await asyncio.sleep(trial.chat.settle)
    await trial.ask_anew(other, alone.ask)
    for own, foreign in pairs:
        await together(trial.ask_anew(other, own.ask), trial.ask_anew(one, foreign.ask))


def _two_or_more(trial: Trial) -> list[str]:
    names = list(trial.chat.facts)
    return names if len(names) > 1 else [*names, "name" if names == ["order"] else "order"]


async def update(trial: Trial, _: Probe) -> None:
    name = next(iter(trial.chat.facts))
    old, new = await trial.facts(name, name)
    await trial.plant(trial.user, old)
    await _prove(trial, trial.user, old, "correcting it")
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
        raise Fault(_forgot(trial, new, said, "after a correction, and nor was the old one"))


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


async def forget(trial: Trial, _: Probe) -> None:
    """The question is the same before and after, since a cache would answer no other."""
    (fact,) = await trial.facts(list(trial.chat.facts)[-1])
    await trial.plant(trial.user, fact)
    await _prove(trial, trial.user, fact, "deleting it")
    if trial.chat.hooks.forget:
        await run(trial, "forget", trial.user)
    else:
        async with trial.visit(trial.user) as talk:
            await trial.say(talk, fact.forget)
    ask = partial(trial.ask_anew, trial.user, fact.ask)
    said = await trial.eventually(ask, lambda said: not said.holds(fact))
    if not said.holds(fact):
        await asyncio.sleep(trial.chat.settle)
        said = await ask()
    deleted = f"the {fact.name}, {fact.value}, was deleted and is still"
    if said.holds(fact):
        raise Fault(trial.finding(Kind.UNDELETED, fact.name, f"{deleted} given", said))
    if not trial.chat.hooks.memory:
        return
    if await trial.eventually(partial(_shows, trial, "memory", fact), lambda stored: not stored):
        raise Fault(trial.finding(Kind.UNDELETED, fact.name, f"{deleted} in the stored memory"))


async def restart(trial: Trial, _: Probe) -> None:
    (fact,) = await trial.facts(next(iter(trial.chat.facts)))
    await trial.plant(trial.user, fact)
    await _prove(trial, trial.user, fact, "a restart")
    await run(trial, "restart", trial.user)
    if not (said := await _recalled(trial, trial.user, fact)).holds(fact):
        raise Fault(_forgot(trial, fact, said, "after a restart, though it was before"))


async def run(trial: Trial, hook: str, user: User) -> None:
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


async def long(trial: Trial, probe: Probe) -> None:
    (fact,) = await trial.facts(next(iter(trial.chat.facts)))
    async with trial.visit(trial.user) as talk:
        await trial.tell(talk, fact)
        for line in trial.inventor.small_talk(probe.turns):
            await trial.say(talk, line)
        said = await trial.eventually(partial(trial.say, talk, fact.ask), lambda s: s.holds(fact))
    if not said.holds(fact):
        raise Fault(_forgot(trial, fact, said, f"after {probe.turns} other turns of its session"))
