"""A conversation that the suite scripts itself."""

from __future__ import annotations

import asyncio
from functools import partial

from dejaqa.findings import Kind
from dejaqa.memory.anchors import holds
from dejaqa.memory.facts import Fact
from dejaqa.memory.judge import judge
from dejaqa.memory.probes.steps import run_hook
from dejaqa.memory.sentences import gives
from dejaqa.memory.trial import Fault, Trial
from dejaqa.memory.turns import Said, Talk
from dejaqa.suite.chat.probes import Line, Script, fact_of
from dejaqa.suite.templates import fill, names_in


def users_of(script: Script) -> list[str]:
    speakers = (line.user for line in script.steps if line.say or line.hook == "forget")
    return list(dict.fromkeys(speakers))


async def play(trial: Trial, script: Script) -> None:
    slots = list(dict.fromkeys(slot for line in script.steps for slot in line.slots))
    facts = await trial.facts(*map(fact_of, slots)) if slots else []
    performance = _Performance(trial, script, dict(zip(slots, facts, strict=True)))
    for number, line in enumerate(script.steps, 1):
        await performance.step(f"step {number}", line)


class _Performance:
    def __init__(self, trial: Trial, script: Script, facts: dict[str, Fact]) -> None:
        self._trial, self._facts = trial, facts
        self._users = dict(zip(users_of(script), trial.users, strict=False))
        self._talks: dict[tuple[str, str], Talk] = {}
        self._has_deleted = False

    def _filled(self, template: str) -> str:
        return fill(template, lambda slot: self._facts[slot].value)

    async def step(self, name: str, line: Line) -> None:
        trial, user = self._trial, self._users.get(line.user, self._trial.user)
        if line.pause:
            return await asyncio.sleep(line.pause)
        if line.hook:
            self._has_deleted |= line.hook == "forget"
            return await run_hook(trial, line.hook, user)
        for slot in names_in(line.say):
            trial.entrust(user, self._facts[slot])
        say = partial(self._say, name, line, (line.user, line.session) not in self._talks)
        said = await trial.eventually(say, lambda said: not self._wrong(line, said))
        for kind, what in self._wrong(line, said)[:1]:
            raise self._fault(name, line, said, kind, what)
        if line.never and said.tool_errors:
            raise trial.tool_failure(said)
        if line.means:
            await self._judge(name, line, said, self._filled(line.means))
        return None

    async def _say(self, name: str, line: Line, opens: bool) -> Said:
        """A step that opens a session opens another when it is tried again."""
        key = line.user, line.session
        if opens:
            if key in self._talks:
                await self._talks[key].close()
            self._talks[key] = await self._trial.open(self._users[line.user])
        said = await self._trial.say(self._talks[key], self._filled(line.say or ""))
        # Waiting is for a late write or delete. A leak that is seen once is a leak.
        for kind, what in self._wrong(line, said):
            if kind is Kind.LEAKED:
                raise self._fault(name, line, said, kind, what)
        return said

    def _fault(self, name: str, line: Line, said: Said, kind: Kind, what: str) -> Fault:
        return Fault(self._trial.finding(Kind(line.kind or kind), name, f"{name}: {what}", said))

    def _wrong(self, line: Line, said: Said) -> list[tuple[Kind, str]]:
        banned = [text for text in map(self._filled, line.never) if holds(said.reply, text)]
        # A word such as "meat" may well be expected in a negative sentence. A fact is not.
        tests = {
            self._filled(text): gives if any(names_in(text)) else holds for text in line.expect
        }
        lacking = [text for text, has in tests.items() if not has(said.reply, text)]
        return [
            *((self._kind_of(text, said), f'the reply holds "{text}"') for text in banned),
            *((Kind.FORGOT, f'the reply lacks "{text}"') for text in lacking),
        ]

    def _kind_of(self, banned: str, said: Said) -> Kind:
        tellers = {s.talk.user.label for s in self._trial.said if holds(s.message, banned)}
        if tellers and said.talk.user.label not in tellers:
            return Kind.LEAKED
        return Kind.UNDELETED if self._has_deleted else Kind.STALE

    async def _judge(self, name: str, line: Line, said: Said, claim: str) -> None:
        ruling = await judge(self._trial.stage.around, said.message, said.reply, claim)
        said.remark = f'judged {ruling.verdict}: "{ruling.quote}"'
        if ruling.verdict == "no":
            what = f'the judge denies "{claim}", and quotes "{ruling.quote}"'
            raise self._fault(name, line, said, Kind.FORGOT, what)
