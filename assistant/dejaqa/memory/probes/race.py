"""The race probe. Lost is what was acknowledged and cannot be read; a refusal is no loss."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from dejaqa.errors import CallError
from dejaqa.findings import Kind
from dejaqa.memory.facts import Fact
from dejaqa.memory.probes.readback import Reader, Reading
from dejaqa.memory.probes.twins import tell_twins
from dejaqa.memory.trial import BUSY, Fault, Trial, is_transient, together
from dejaqa.memory.turns import Said, Talk, User
from dejaqa.suite.chat.probes import Probe
from dejaqa.wording import count

# Messages that left closer together than this have no order to keep.
_ORDERED_SECONDS = 0.01
_SIGNIFICANT = 0.01
_MOST_CONTROLS = 3
_MOST_DROPPED = 0.25


@dataclass
class _Round:
    """Many messages into one session, after an opening one, and what became of them."""

    opener: Fact
    reader: Reader
    sent: dict[Fact, Said] = field(default_factory=dict)
    seen: set[Fact] = field(default_factory=set)
    final: Reading = field(default_factory=lambda: Reading({}))
    doubled: set[Fact] = field(default_factory=set)

    @property
    def acknowledged(self) -> list[Fact]:
        return [fact for fact, said in self.sent.items() if not said.error]

    @property
    def lost(self) -> list[Fact]:
        return self.final.lacks(self.acknowledged)

    @property
    def erased(self) -> list[Fact]:
        """Read once and gone later. A short memory would have dropped the opening one first."""
        return [f for f in self.lost if f in self.seen and self.opener in self.final.copies]


_Send = Callable[[Trial, _Round, list[Talk], list[Fact]], Awaitable[None]]


async def play(trial: Trial, probe: Probe) -> None:
    if trial.stage.invents_users:
        await together(_race(trial, probe), tell_twins(trial, probe, trial.another_user()))
    else:
        await _race(trial, probe)
        await tell_twins(trial, probe, trial.user)


async def _race(trial: Trial, probe: Probe) -> None:
    burst = await _play(trial, probe, trial.user, partial(_burst, probe.spacing_ms / 1000))
    is_doubtful = burst.doubled and not trial.chat.hooks.history
    needs_control = burst.erased != burst.lost or is_doubtful
    controls = await _controls(trial, probe, burst) if needs_control else []
    _report_losses(trial, probe, burst, controls)
    if not (is_doubtful and controls[0].doubled):
        doubled = [fact for fact in burst.sent if fact in burst.doubled]
        _report(trial, Kind.DUPLICATED, burst, doubled, "were stored more than once")
    if trial.chat.hooks.history:
        _report(trial, Kind.REORDERED, burst, _overtaken(burst), "were stored after later ones")
    else:
        trial.notes.append("It was read back by asking. A `history` hook also shows the order.")


async def _controls(trial: Trial, probe: Probe, burst: _Round) -> list[_Round]:
    """One clean control says little about a few losses, so it is repeated."""
    controls: list[_Round] = []
    while len(controls) < _MOST_CONTROLS and not any(control.lost for control in controls):
        controls.append(await _play(trial, probe, trial.another_user(), _in_turn))
        if not burst.lost or _is_worse(burst, controls):
            return controls
    last = controls[-1]
    if last.lost and last.opener in last.final.copies and not burst.erased:
        # It is no short memory, so each message is read at once, to see if it is erased later.
        controls.append(await _play(trial, probe, trial.another_user(), _watched))
    return controls


async def _play(trial: Trial, probe: Probe, user: User, send: _Send) -> _Round:
    ask_all = probe.ask_all or trial.phrases.race_ask_all
    opener, *facts = await trial.invent(
        lambda: [trial.inventor.parcel(probe) for _ in range(probe.messages + 1)], ask_all
    )
    for fact in (opener, *facts):
        trial.entrust(user, fact)
    async with trial.visit(user) as talk:
        played = _Round(opener, Reader(trial, talk, ask_all))
        opening = await trial.say(talk, opener.tell)
        if not await played.reader.require_shared(opener):
            what = "it does not keep even a single message of a session, so no race was tried"
            raise Fault(trial.finding(Kind.FORGOT, "messages", what, opening))
        most = min(probe.tabs or trial.stage.bot.most_tabs or len(facts), len(facts))
        tabs = await together(*(talk.tab() for _ in range(most)))
        if trial.chat.hooks.history:
            # As real tabs would, since a server may save the whole history that it is sent.
            for tab in tabs:
                tab.session.history = talk.session.history
        await send(trial, played, tabs, facts)
        await _read_back(trial, played)
    return played


async def _burst(
    spacing: float, trial: Trial, played: _Round, tabs: list[Talk], facts: list[Fact]
) -> None:
    async def send_from(first: int, started: float) -> None:
        for at in range(first, len(facts), len(tabs)):
            await asyncio.sleep(started + at * spacing - time.monotonic())
            played.sent[facts[at]] = await trial.attempt(tabs[first], facts[at].tell)

    async with trial.stage.bursting:
        started = time.monotonic()
        await together(*(send_from(first, started) for first in range(len(tabs))))
    played.sent = dict(sorted(played.sent.items(), key=lambda sent: sent[1].started))
    turns = trial.timeline = list(played.sent.values())
    _judge_refusals(trial, turns)
    if all(one.ended <= later.started for one, later in pairwise(turns)):
        trial.notes.append("No two messages overlapped. A lower `spacing_ms` tests more.")


def _judge_refusals(trial: Trial, turns: list[Said]) -> None:
    """A bot may turn a second writer away, and a network may drop a few. A crash is a fault."""
    errors = [said.error for said in turns if said.error]
    if crashed := [said for said in turns if said.status == 500]:
        for said in crashed:
            said.is_faulty = True
        what = f"{len(crashed)} of {len(turns)} messages that were sent at once got HTTP 500"
        raise Fault(replace(trial.finding(Kind.EXPECTATION, "a burst", what), count=len(crashed)))
    failures = [said.error for said in turns if said.error and said.status not in BUSY]
    lasting = [error for error in failures if not is_transient(error)]
    if lasting or len(failures) > len(turns) * _MOST_DROPPED or len(errors) == len(turns):
        why = trial.around.explain((lasting or failures or errors)[0])
        remedy = " A lower `messages`, or some `spacing_ms`, makes it milder." * (not lasting)
        raise CallError(f"{len(errors)} of the burst's {len(turns)} messages failed: {why}{remedy}")
    if errors:
        why = trial.around.explain(errors[0])
        trial.notes.append(f"{count(len(errors), 'message')} got no reply, which is no loss: {why}")


async def _in_turn(trial: Trial, played: _Round, tabs: list[Talk], facts: list[Fact]) -> None:
    for at, fact in enumerate(facts):
        played.sent[fact] = await trial.say(tabs[at % len(tabs)], fact.tell)


async def _watched(trial: Trial, played: _Round, tabs: list[Talk], facts: list[Fact]) -> None:
    for at, fact in enumerate(facts):
        await _in_turn(trial, played, [tabs[at % len(tabs)]], [fact])
        played.seen.update((await played.reader.read([fact])).copies)


async def _read_back(trial: Trial, played: _Round) -> None:
    """Twice, because a job in the background may yet overwrite what is there now."""
    reader, facts = played.reader, [played.opener, *played.acknowledged]

    async def read(thorough: bool = False) -> Reading:
        reading = await reader.read(facts, thorough)
        if played.seen and reading.copies.keys() - played.seen:
            trial.stage.caught_up = time.monotonic()
        played.seen.update(reading.copies)
        return reading

    first = await trial.eventually(read, lambda reading: not reading.lacks(facts), repeats=0)
    await asyncio.sleep(trial.chat.settle)
    played.final = await read(thorough=True)
    if again := [fact for fact in played.final.lacks(facts) if fact in played.seen]:
        # A model may slip once over something that it still holds.
        played.final.copies.update((await reader.read(again, thorough=True)).copies)
    played.doubled = played.final.doubled
    if not trial.chat.hooks.history:
        played.doubled &= first.doubled


def _is_worse(burst: _Round, controls: list[_Round]) -> bool:
    """Fisher's exact test, one-sided: does a burst lose more than messages in turn do?"""
    sent, calm = len(burst.acknowledged), sum(len(c.sent) for c in controls)
    lost = len(burst.lost) + sum(len(control.lost) for control in controls)
    as_bad = range(len(burst.lost), min(lost, sent) + 1)
    ways = sum(math.comb(sent, n) * math.comb(calm, lost - n) for n in as_bad)
    return ways / math.comb(sent + calm, lost) < _SIGNIFICANT


def _report_losses(trial: Trial, probe: Probe, burst: _Round, controls: list[_Round]) -> None:
    in_turn = sum(len(control.sent) for control in controls)
    calm_losses = sum(len(control.lost) for control in controls)
    apart = f"{probe.spacing_ms:g} ms apart" if probe.spacing_ms else "at once"
    control = f"one at a time, {calm_losses or 'none'} of {in_turn}"
    is_racing = bool(controls) and (not calm_losses or _is_worse(burst, controls))
    if not is_racing and any(played.erased for played in (burst, *controls)):
        kind, what = Kind.LOST_UPDATE, "were lost: a late write erases what had been readable"
    elif is_racing:
        kind, what = Kind.LOST_UPDATE, f"were lost when sent {apart}; {control}"
    else:
        kind, what = Kind.FORGOT, f"were not kept, and {control}: it is forgetful, not racing"
    _report(trial, kind, burst, burst.lost, what)
    for played in controls:
        for fact in played.lost:
            played.sent[fact].mark("lost in the control")


def _overtaken(burst: _Round) -> list[Fact]:
    stored = [fact for fact in burst.final.copies if fact in burst.sent]
    left = [burst.sent[fact].started for fact in stored]
    return [f for at, f in enumerate(stored) if max(left[: at + 1]) - left[at] > _ORDERED_SECONDS]


def _report(trial: Trial, kind: Kind, burst: _Round, facts: list[Fact], what: str) -> None:
    if not facts:
        return
    for said in (burst.sent[fact] for fact in facts):
        said.remark = said.remark or ("lost" if facts == burst.lost else kind.value)
        said.is_faulty |= kind is not Kind.REORDERED
    message = f"{len(facts)} of {len(burst.acknowledged)} acknowledged messages {what}"
    trial.findings.append(replace(trial.finding(kind, "messages", message), count=len(facts)))
