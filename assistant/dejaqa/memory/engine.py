"""Running probes side by side, and making a result of each."""

from __future__ import annotations

import re
import secrets
import threading
import time
from contextlib import AsyncExitStack, nullcontext
from importlib import import_module

from dejaqa.api.loop import wait_for
from dejaqa.errors import CallError
from dejaqa.exhibits import Artifact
from dejaqa.findings import Category, Result, Verdict
from dejaqa.memory import scripts
from dejaqa.memory.bots.base import Link, Surroundings
from dejaqa.memory.bots.factory import bot_for
from dejaqa.memory.schedule import Job, Plan, runs_alone, schedule
from dejaqa.memory.stage import Stage
from dejaqa.memory.tally import conclude
from dejaqa.memory.trial import Fault, Trial, together
from dejaqa.suite.chat.entry import SESSION, Chat
from dejaqa.suite.chat.probes import Probe, Script
from dejaqa.suite.user_code import importing_from

_CLEANED_AT_ONCE = 8


def repeats(chat: Chat, plan: Plan) -> int:
    return plan.repeat or chat.repeat


def _users_needed(plan: Plan) -> int:
    if isinstance(plan, Script):
        return len(scripts.users_of(plan))
    return plan.kind.users


def _to_clean(trial: Trial) -> list[Link]:
    """Each user's first session, or every session if the hook names one."""
    if not (hook := trial.chat.hooks.cleanup):
        return []
    if SESSION in hook.slots:
        return [link for link in trial.links if link.known[SESSION]]
    return list({link.identity.user: link for link in reversed(trial.links)}.values())


def run_jobs(
    jobs: list[Job], around: Surroundings, seed: int | None, stop: threading.Event | None = None
) -> list[Result]:
    """One result for each job, in order. Without a seed, one is drawn."""
    names_python = any(chat.names_python for chat, _ in jobs)
    with importing_from(around.builder.suite.folder) if names_python else nullcontext():
        return wait_for(_run_all(jobs, around, seed), stop)


async def _run_all(jobs: list[Job], around: Surroundings, seed: int | None) -> list[Result]:
    async with AsyncExitStack() as stack:
        run = _Run(around, seed, stack)
        stack.push_async_callback(run.clean_up)
        for chat, _ in jobs:
            await run.prepare(chat)
        await schedule(jobs, run.probe, run.invents_users)
    return [run.results[chat.result_name(plan)] for chat, plan in jobs]


class _Run:
    def __init__(self, around: Surroundings, seed: int | None, stack: AsyncExitStack) -> None:
        self.results: dict[str, Result] = {}
        self._around, self._stack = around, stack
        self._is_replay = seed is not None
        self._seed = secrets.randbelow(10**9) if seed is None else seed
        self._dirty: list[tuple[Stage, Link, Result]] = []
        self._stages: dict[str, Stage | CallError] = {}

    async def prepare(self, chat: Chat) -> None:
        if chat.name in self._stages:
            return
        try:
            bot = bot_for(chat, self._around)
            self._stack.push_async_callback(bot.close)
            stage = self._stages[chat.name] = Stage(bot, self._is_replay)
            await stage.prepare()
        except CallError as error:
            self._stages[chat.name] = error

    def invents_users(self, chat: Chat) -> bool:
        stage = self._stages[chat.name]
        return isinstance(stage, Stage) and stage.invents_users

    async def probe(self, chat: Chat, plan: Plan) -> None:
        name, stage, started = chat.result_name(plan), self._stages[chat.name], time.monotonic()
        result = self.results[name] = Result(name, category=Category.PROBE)
        try:
            if isinstance(stage, CallError):
                raise stage
            trials = await self._trials(stage, plan, result)
        except CallError as error:
            result.error = f"Could not check: {self._around.explain(error)}"
            result.judge()
            return
        result.is_compared = True
        shown = conclude(result, trials, plan.pass_rate or chat.pass_rate)
        result.elapsed_ms = round((time.monotonic() - started) * 1000, 1)
        result.exhibits += shown.transcripts()
        if result.judge().verdict is not Verdict.PASS:
            result.exhibits += self._artifacts(name, shown, result)
        result.notes[:0] = dict.fromkeys(shown.notes)
        result.notes.append(self._seed_note(stage))

    async def _trials(self, stage: Stage, plan: Plan, result: Result) -> list[Trial]:
        # An account keeps what it was told, and would pass on the last run's memory.
        salt = secrets.token_hex(8) if self._is_replay and not stage.invents_users else ""
        seeds = [f"{self._seed}/{result.name}/{n}{salt}" for n in range(repeats(stage.chat, plan))]
        if runs_alone(stage.chat, plan):
            return [await self._trial(stage, plan, seed, result) for seed in seeds]
        return await together(*(self._trial(stage, plan, seed, result) for seed in seeds))

    async def _trial(self, stage: Stage, plan: Plan, seed: str, result: Result) -> Trial:
        module = (
            import_module(f"{__package__}.probes.{plan.name}")
            if isinstance(plan, Probe)
            else scripts
        )
        async with stage.users(_users_needed(plan)) as identities:
            trial = Trial(stage, seed, identities)
            try:
                await module.play(trial, plan)
            except Fault as fault:
                trial.findings.append(fault.finding)
            except CallError as error:
                trial.error = self._around.explain(error)
            finally:
                await self._end(trial, result)
        self._around.tick()
        return trial

    async def _end(self, trial: Trial, result: Result) -> None:
        """Also after Ctrl-C. An account is cleaned before its next trial, and the rest last."""
        dirty = _to_clean(trial)
        await trial.close(but=dirty)
        if trial.stage.invents_users:
            self._dirty += [(trial.stage, link, result) for link in dirty]
        else:
            await together(*(self._clean(trial.stage, link, result) for link in dirty))

    async def clean_up(self) -> None:
        while batch := self._dirty[:_CLEANED_AT_ONCE]:
            del self._dirty[:_CLEANED_AT_ONCE]
            await together(*(self._clean(*each) for each in batch))

    async def _clean(self, stage: Stage, link: Link, result: Result) -> None:
        try:
            await stage.hook("cleanup", link)
        except CallError as error:
            note = f"Warning: test data may be left: {self._around.explain(error)}"
            result.notes += [note] * (note not in result.notes)
        finally:
            await link.client.aclose()

    def _artifacts(self, name: str, trial: Trial, result: Result) -> list[Artifact]:
        """Of the session that shows the fault, or else of the last."""
        if self._around.builder.suite.redact:
            # No rule can be applied to a picture.
            return []
        faulty = [said.talk.session.link for said in trial.said if said.is_faulty or said.error]
        safe = re.sub(r"[^\w-]", "-", name)[:60]
        when = time.strftime("%Y%m%d-%H%M%S")
        stem = self._around.artifacts / f"{when}-{secrets.token_hex(2)}-{safe}"
        try:
            links = faulty[:1] or trial.links[-1:]
            return [artifact for link in links for artifact in trial.stage.bot.keep(link, stem)]
        except OSError as error:
            result.notes.append(f"Warning: no screenshot or trace was kept: {error.strerror}.")
            return []

    def _seed_note(self, stage: Stage) -> str:
        if stage.invents_users:
            return f"Seed {self._seed}. `--seed {self._seed}` repeats these facts."
        return f"Seed {self._seed}. An account may still hold these facts, so a rerun draws others."
