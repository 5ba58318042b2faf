"""Running probes side by side, and making a result of each."""

from __future__ import annotations

import re
import secrets
import threading
import time
from contextlib import AsyncExitStack, nullcontext
from functools import partial
from importlib import import_module

from dejaqa.api.loop import wait_for
from dejaqa.errors import CallError
from dejaqa.exhibits import Artifact
from dejaqa.findings import Category, Kind, Result, Verdict
from dejaqa.memory import scripts
from dejaqa.memory.bots.base import Link, Surroundings
from dejaqa.memory.bots.factory import bot_for
from dejaqa.memory.schedule import Plan, runs_alone, schedule
from dejaqa.memory.stage import Stage
from dejaqa.memory.tally import PROVED_AT_ONCE, conclude
from dejaqa.memory.trial import Fault, Trial, is_transient, together
from dejaqa.suite.chat.entry import SESSION, USER, Chat
from dejaqa.suite.chat.probes import Probe, Script
from dejaqa.suite.user_code import importing_from

Job = tuple[Chat, Plan]
_CLEANED_AT_ONCE = 8
# After so many trials that could not be checked, and none that could, no other is begun.
_HOPELESS = 2


def repeats(chat: Chat, plan: Plan) -> int:
    return plan.repeat or chat.repeat


def _users_wanted(stage: Stage, plan: Plan) -> int:
    if isinstance(plan, Script):
        return len(scripts.users_of(plan))
    return plan.kind.users + (plan.kind.bystander and stage.has_users(plan.kind.users + 1))


def _blame_tools(trial: Trial) -> None:
    """A wrong answer after a tool's error says nothing of the memory."""
    failing = [finding for finding in trial.findings if finding.fails()]
    said = next((said for said in trial.said if said.tool_errors), None)
    if said and failing and not any(finding.kind in PROVED_AT_ONCE for finding in failing):
        trial.findings, trial.error = [], trial.tool_failure(said)


def _scope_hint(stage: Stage, result: Result) -> str | None:
    """Where the scope was inferred, and the other one would explain what was found."""
    kinds = {finding.kind for finding in result.findings}
    if stage.chat.scope or stage.chat.accounts or stage.bot.sends(USER):
        return None
    if stage.is_per_session and kinds & set(PROVED_AT_ONCE):
        return "No user is sent, so each session is a user. If all are one, set `scope: user`."
    if not stage.is_per_session and Kind.FORGOT in kinds:
        return "If its memory is meant to end with the session, set `scope: session`."
    return None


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
        staged = [(stage, plan) for chat, plan in jobs if (stage := await run.stage(chat, plan))]
        await schedule(staged, run.probe)
    return [run.results[chat.result_name(plan)] for chat, plan in jobs]


class _Run:
    def __init__(self, around: Surroundings, seed: int | None, stack: AsyncExitStack) -> None:
        self.results: dict[str, Result] = {}
        self._around, self._stack = around, stack
        self._is_replay = seed is not None
        self._seed = secrets.randbelow(10**9) if seed is None else seed
        self._dirty: list[tuple[Stage, Link, Result]] = []
        self._stages: dict[str, Stage | CallError] = {}

    async def stage(self, chat: Chat, plan: Plan) -> Stage | None:
        """None where the bot cannot be reached, which is then the plan's result."""
        if chat.name not in self._stages:
            try:
                bot = bot_for(chat, self._around)
                self._stack.push_async_callback(bot.close)
                prepared = self._stages[chat.name] = Stage(bot, self._is_replay)
                await prepared.prepare()
            except CallError as error:
                self._stages[chat.name] = error
        name = chat.result_name(plan)
        self.results[name] = Result(name, category=Category.PROBE)
        if isinstance(stage := self._stages[chat.name], Stage):
            return stage
        self._give_up(self.results[name], stage)
        return None

    def _give_up(self, result: Result, error: CallError) -> None:
        result.error = f"Could not check: {self._around.explain(error)}"
        result.judge()

    async def probe(self, stage: Stage, plan: Plan) -> None:
        chat, started = stage.chat, time.monotonic()
        result = self.results[name := chat.result_name(plan)]
        try:
            trials = await self._trials(stage, plan, result)
        except CallError as error:
            self._give_up(result, error)
            return
        result.is_compared = True
        shown = conclude(result, trials, plan.pass_rate or chat.pass_rate)
        result.elapsed_ms = round((time.monotonic() - started) * 1000, 1)
        result.exhibits += shown.transcripts()
        if result.judge().verdict not in (Verdict.PASS, Verdict.SKIPPED):
            result.exhibits += self._artifacts(name, shown, result)
        result.notes[:0] = dict.fromkeys(shown.notes)
        result.notes += filter(None, (_scope_hint(stage, result), self._seed_note(stage)))

    async def _trials(self, stage: Stage, plan: Plan, result: Result) -> list[Trial]:
        # An account keeps what it was told, and would pass on the last run's memory.
        salt = secrets.token_hex(8) if self._is_replay and not stage.invents_users else ""
        *seeds, spare = (
            f"{self._seed}/{result.name}/{n}{salt}" for n in range(repeats(stage.chat, plan) + 1)
        )
        ended: list[Trial] = []
        play = partial(self._trial, stage, plan, result, ended)
        if runs_alone(stage, plan):
            played = [await play(seed) for seed in seeds]
        else:
            played = await together(*map(play, seeds))
        trials = [trial for trial in played if trial]
        errors = [trial.error for trial in trials if trial.error and not trial.findings]
        # Among hundreds of messages, a network may well drop one.
        if len(trials) > 1 and len(errors) == 1 and is_transient(errors[0]):
            result.notes.append(f"One trial was begun anew: {self._around.explain(errors[0])}")
            kept = [trial for trial in trials if trial.error is not errors[0]]
            return [*kept, *filter(None, [await play(spare)])]
        return trials

    async def _trial(
        self, stage: Stage, plan: Plan, result: Result, ended: list[Trial], seed: str
    ) -> Trial | None:
        module = (
            import_module(f"{__package__}.probes.{plan.name}")
            if isinstance(plan, Probe)
            else scripts
        )
        async with stage.users(_users_wanted(stage, plan)) as identities:
            if len(ended) >= _HOPELESS and all(t.error and not t.findings for t in ended):
                return None
            trial = Trial(stage, seed, identities)
            try:
                await module.play(trial, plan)
            except Fault as fault:
                trial.findings.append(fault.finding)
            except CallError as error:
                trial.error = error
            finally:
                await self._end(trial, result)
            _blame_tools(trial)
            ended.append(trial)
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
