"""Calling one deployment of a suite's service."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace

from dejaqa.api.definition import definition
from dejaqa.api.deployment import deployed_commit, wait_until_ready
from dejaqa.api.loop import wait_for
from dejaqa.api.runner import Conduct, Preview, Runner, Watch
from dejaqa.api.sender import Outcome, Sender
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.secrets.values import is_distinctive
from dejaqa.context.context import Context
from dejaqa.context.options import builder_for
from dejaqa.errors import CallError
from dejaqa.findings import RunInfo
from dejaqa.history.records import Entry
from dejaqa.privacy.privacy import Privacy
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request, Step


class Caller:
    """Makes passes over one suite's requests, and counts them for the progress bar."""

    def __init__(self, suite: Suite, context: Context) -> None:
        self.suite = suite
        self.builder = builder_for(suite, context.options)
        self.sender = Sender(self.builder, context.pseudonyms(suite))
        self.runner = Runner(
            self.sender, context.options.concurrency or suite.concurrency, context.options.guard
        )
        # Why nothing can be called, once `arrive` has found that.
        self.obstacle: str | None = None
        self.withhold: Callable[[Step], str | None] = lambda _: None
        # What `--skip-tag` left out, which is not sent for the sake of another request.
        self.barred: set[str] = set()
        # The names of all that its passes have sent.
        self.sent: set[str] = set()
        self.watch: Watch | None = None
        self._context = context
        self._done = self._total = 0
        self._no_commit: str | None = None

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.runner.warnings + self.sender.authenticator.warnings))

    def arrive(self, run: RunInfo) -> RunInfo:
        """The checkout's commit says nothing of a shared server, so `version` replaces it."""
        if self.suite.ready:
            waiting = wait_until_ready(self.runner, self.suite.ready)
            self.obstacle = wait_for(waiting, self._context.options.stop)
        return replace(run, commit=self._commit()) if self.suite.version else run

    def leave(self, run: RunInfo, entries: Iterable[Entry]) -> None:
        """A run that spans two deployments has checked neither, and nor has one that may."""
        if reason := self.redeployment(run) if run.commit else self._no_commit:
            for entry in entries:
                if not entry.result.is_skipped:
                    entry.leave_unchecked(reason)

    def redeployment(self, run: RunInfo) -> str | None:
        if not (self.suite.version and run.commit) or (now := self._commit()) == run.commit:
            return None
        return (
            f"the service went from {run.commit} to {now or 'an unknown version'} during "
            "the run, so its results mix two deployments. Run it again."
        )

    def _commit(self) -> str | None:
        if self.obstacle or not self.suite.version:
            return None
        for _ in range(2):
            try:
                asking = deployed_commit(self.runner, self.suite.version)
                return wait_for(asking, self._context.options.stop)
            except CallError as error:
                self._no_commit = (
                    "`version` gave no commit, so the run may span two deployments: "
                    f"{str(error).rstrip('.')}."
                )
        return None

    def needed(self, requests: list[Request]) -> list[Request]:
        return self.runner.dependencies.needed(requests, self.barred) if requests else []

    def expect(self, requests: list[Request], passes: int) -> None:
        needed = self.needed(requests)
        if any(map(self.builder.needs_base_url, [*needed, *(self.suite.setup if needed else ())])):
            self.builder.base_url()
        self.expect_calls(len(needed) * passes)

    def expect_calls(self, count: int) -> None:
        self._total += count

    def one_pass(
        self,
        requests: list[Request],
        fails: Callable[[Request, Outcome], bool] | None = None,
        preview: Preview | None = None,
    ) -> dict[str, Outcome]:
        needed = self.needed(requests)
        if self.obstacle:
            return {request.name: Outcome(error=self.obstacle) for request in needed}
        conduct = Conduct(self.tick, fails, self.withhold, self.watch, preview)
        outcomes = wait_for(self.runner.run(needed, conduct), self._context.options.stop)
        self.sent.update(name for name, outcome in outcomes.items() if not outcome.skipped)
        return outcomes

    def hide_environment(self) -> None:
        """The user's own code may read any variable, and quote it in an error."""
        self.sender.redactor.learn(
            value
            for name, value in os.environ.items()
            if is_secret_name(name) and is_distinctive(value)
        )

    def tick(self) -> None:
        self._done += 1
        if self._context.options.progress:
            self._context.options.progress(self._done, self._total)

    def privacy(self, request: Request) -> Privacy:
        paths = (*self.suite.redact, *request.redact)
        return Privacy(self.sender.redactor, self.sender.pseudonyms, paths)

    def definition(self, request: Request, responses: Iterable[Response] = ()) -> dict[str, str]:
        found = definition(self.builder, request, self.sender.fixed_redactor)
        return self.privacy(request).definition(found, responses)
