"""One pass over requests. Reads run side by side; a write runs alone, in its place."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from dejaqa.api.client import Client, HostGuard
from dejaqa.api.dependencies import Dependencies, session_reads, shares_cookies
from dejaqa.api.expectations import unexpected_status
from dejaqa.api.pacing import GONE
from dejaqa.api.sender import Outcome, Sender
from dejaqa.compare.judge import describe_status
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json
from dejaqa.findings import Need
from dejaqa.suite.captures import is_optional
from dejaqa.suite.request import Request, Step

# A baseline is let go once its request has passed, so a long suite is judged as it goes.
_JUDGED_AT_ONCE = 1000

Resend = Callable[[Request], Awaitable[Outcome]]
Preview = Callable[[Request, Outcome], None]
Watch = Callable[[Sequence[tuple[Request, Outcome]], Resend], Awaitable[None]]


@dataclass(frozen=True)
class Conduct:
    """What the caller decides about a pass."""

    on_done: Callable[[], None] = lambda: None
    # Whether a read's outcome is a failure, which is then fetched once more.
    fails: Callable[[Request, Outcome], bool] | None = None
    # Why a step must not be sent, if so.
    withhold: Callable[[Step], str | None] = lambda _: None
    # It is shown the requests that have ended, and may time them again before the next write.
    watch: Watch | None = None
    # It is shown each read that nothing waits for, as soon as that has ended.
    preview: Preview | None = None


def step_problem(step: Step, outcome: Outcome) -> str | None:
    """Why a step that has no baseline did not do its job."""
    response = outcome.response
    if response is None:
        return outcome.error
    waited = f" {outcome.gave_up}" if outcome.gave_up else ""
    if response.status >= 400 and not step.expect.status:
        return f"it answered {describe_status(response.status)}{waited}"
    finding = unexpected_status(step, response) or next(iter(outcome.findings), None)
    return f"{finding.path or finding.kind}: {finding.message}{waited}" if finding else None


class Runner:
    def __init__(self, sender: Sender, concurrency: int, guard: HostGuard | None = None) -> None:
        self.sender = sender
        self.suite = sender.builder.suite
        self.concurrency = concurrency
        self.guard = guard
        self.warnings: list[str] = []
        # Why the service may still hold what a pass made.
        self.left_behind: str | None = None
        # By name, what each step last answered.
        self.statuses: dict[str, int] = {}
        self.dependencies = Dependencies(sender.builder)
        self.providers = self.dependencies.providers
        self.session_reads = session_reads(self.suite)

    async def run(self, requests: list[Request], conduct: Conduct) -> dict[str, Outcome]:
        """Set-up, the requests, and then clean-up, even after a failure or Ctrl-C."""
        # A further pass would add to what was left, and learn the difference as noise.
        if self.left_behind or not requests:
            return {r.name: Outcome(error=self.left_behind, skipped=True) for r in requests}
        self.sender.builder.variables.renew()
        one = _Pass(self, conduct)
        try:
            if problem := await one.set_up():
                return {request.name: Outcome(error=problem, skipped=True) for request in requests}
            await one.send_all(requests)
            return {request.name: one.outcomes[request.name] for request in requests}
        finally:
            finishing = asyncio.ensure_future(one.finish())
            try:
                await asyncio.shield(finishing)
            finally:
                await finishing


class _Pass:
    def __init__(self, runner: Runner, conduct: Conduct) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._runner = runner
        self._conduct = conduct
        self._client = Client(runner.suite.max_body_mb, runner.guard)
        self._slots = asyncio.Semaphore(runner.concurrency)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        # A read's captures have no order, so only these count for requests that do not use them.
        self._written: dict[str, Json] = {}
        self._limited_writes: list[Step] = []

    async def set_up(self) -> str | None:
        for step in (step for step in self._runner.suite.setup if not step.skip):
            if problem := step_problem(step, await self._call(step, is_alone=True)):
                return f'the set-up step "{step.name}" failed: {problem}'
        return None

    async def finish(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        self._tasks.clear()
        try:
            for step in (step for step in self._runner.suite.cleanup if not step.skip):
                outcome = await self._call(step, is_alone=True)
                is_gone = outcome.response and outcome.response.status in GONE
                if not (outcome.skipped or is_gone) and (problem := step_problem(step, outcome)):
                    self._runner.left_behind = (
                        f'the clean-up step "{step.name}" failed, so test data may be left: '
                        f"{problem}"
                    )
                    self._runner.warnings.append(self._runner.left_behind)
        finally:
            await self._client.aclose()

    async def send_all(self, requests: list[Request]) -> None:
        reads: list[Request] = []
        for request in requests:
            if request.is_write:
                await self._settle(reads)
                reads = []
                await self._send(request)
                await self._watch([request])
                continue
            if is_alone := request.name in self._runner.session_reads:
                await self._settle(reads)
                reads = []
            # Taking the slot here bounds the number of tasks alive, however long the suite.
            await self._slots.acquire()
            task = self._tasks[request.name] = asyncio.create_task(self._send(request))
            task.add_done_callback(lambda _: self._slots.release())
            reads.append(request)
            if request.until or is_alone:
                # What follows is there to see the finished work, or to use the session.
                await self._settle(reads)
                reads = []
            elif self._conduct.fails and len(reads) % _JUDGED_AT_ONCE == 0:
                await self._failed_reads(reads[-_JUDGED_AT_ONCE:])
        await self._settle(reads)

    async def _send(self, request: Request) -> None:
        outcome = await self._call(request, request.is_write)
        self._conduct.on_done()
        # Others wait for its captures, or for its turn to end, so it cannot be confirmed later.
        if request.capture or request.is_write:
            if await self._failed([request]):
                await self._confirm(request)
        elif self._conduct.preview:
            self._conduct.preview(request, outcome)

    async def _settle(self, reads: list[Request]) -> None:
        """Failed reads are confirmed before the next write can change what they would see."""
        failed = await self._failed_reads(reads)

        async def confirm(request: Request) -> None:
            async with self._slots:
                await self._confirm(request)

        await asyncio.gather(*map(confirm, failed))
        await self._watch(reads)
        # Each was sent without the others' cookies, so a service may have opened a session for
        # each. The one to keep is that of a capture, or else the first.
        by_claim = sorted(reads, key=lambda read: not read.capture)
        for read in reversed(by_claim):
            if read.name in self._runner.session_reads or shares_cookies(read):
                self._runner.sender.keep_cookies(self._client, self.outcomes[read.name])

    async def _failed_reads(self, reads: list[Request]) -> list[Request]:
        """Once all have ended, so that judging them adds to the time of none."""
        await asyncio.gather(*(self._tasks[r.name] for r in reads if r.name in self._tasks))
        self._tasks.clear()
        return await self._failed([read for read in reads if not read.capture])

    async def _watch(self, ended: list[Request]) -> None:
        async def resend(request: Request) -> Outcome:
            again = await self._outcome(request, is_alone=False)
            self.outcomes[request.name].captured |= again.captured
            if request.capture:
                self.outcomes[request.name].cookies += again.cookies
            return again

        if self._conduct.watch and ended:
            await self._conduct.watch([(r, self.outcomes[r.name]) for r in ended], resend)

    async def _failed(self, requests: list[Request]) -> list[Request]:
        fails, usual = self._conduct.fails, self._runner.suite.confirm is not False
        asked = [r for r in requests if r.is_safe and (usual if r.confirm is None else r.confirm)]
        # A wait in vain has had its further looks.
        asked = [r for r in asked if not self.outcomes[r.name].gave_up]
        if not (fails and asked):
            return []
        # Judging takes the processor for a while, and other runs may share this event loop.
        return await asyncio.to_thread(
            lambda: [r for r in asked if fails(r, self.outcomes[r.name])]
        )

    async def _confirm(self, request: Request) -> None:
        first = self.outcomes[request.name]
        second = await self._call(request, request.is_write)
        # What depends on it goes on with whichever look gave its captures.
        captured = first.captured | second.captured
        cookies, jar = first.cookies + second.cookies, first.jar or second.jar
        self.outcomes[request.name] = replace(
            second, first=first, captured=captured, cookies=cookies, jar=jar
        )

    async def _call(self, step: Step, is_alone: bool) -> Outcome:
        outcome = self.outcomes[step.name] = await self._outcome(step, is_alone)
        if outcome.response:
            self._runner.statuses[step.name] = outcome.response.status
        if is_alone:
            self._written |= outcome.captured
        if outcome.is_rate_limited and (step.is_login or not step.is_safe):
            self._limited_writes.append(step)
        return outcome

    async def _outcome(self, step: Step, is_alone: bool) -> Outcome:
        if reason := self._conduct.withhold(step):
            return Outcome(error=reason, skipped=True)
        for write in self._limited_writes if isinstance(step, Request) else ():
            # Without the write, it would seem to have regressed.
            if write.is_login or write.resource == step.resource:
                reason = f'it follows "{write.name}", which was rate limited'
                return Outcome(error=reason, skipped=True)
        captured = {}
        for name, latest in self._runner.providers[step.name].items():
            for provider in self._runner.dependencies.candidates(name, latest):
                if provider.name in self._tasks:
                    await self._tasks[provider.name]
                earlier = self.outcomes.get(provider.name, Outcome(skipped=True))
                if name in earlier.captured:
                    captured[name] = earlier.captured[name]
                    break
            else:
                if is_optional(provider.capture[name]) and self._can_do_without(step, name):
                    continue
                need = Need(provider.name, str(provider.capture[name]))
                reason = _missing_capture(name, provider, earlier)
                return Outcome(error=reason, skipped=True, blocked_by=need)
        return await self._runner.sender.call(
            self._client, step, self._written | captured, is_alone
        )

    def _can_do_without(self, step: Step, name: str) -> bool:
        """The suite's own variable may stand in, but never as the record that a write changes."""
        if self._runner.sender.builder.variables.has(name):
            return step.is_safe or is_secret_name(name)
        return name not in step.slots and not step.auth


def _missing_capture(name: str, provider: Step, outcome: Outcome) -> str:
    outcome = outcome if outcome.response else outcome.first or outcome
    if outcome.response:
        where = f" with nothing at {provider.capture[name]}" * (outcome.response.status < 400)
        cause = f"answered {outcome.response.status}{where}"
    else:
        cause = "was skipped" if outcome.skipped else "failed"
    return f'it needs {{{{{name}}}}} from "{provider.name}", which {cause}'
