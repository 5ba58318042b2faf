"""`ready` and `version`: waiting for a deployment, and asking which commit it runs."""

from __future__ import annotations

import asyncio
import re
import time
from contextlib import aclosing

from dejaqa.api.client import Client
from dejaqa.api.runner import Runner, step_problem
from dejaqa.api.sender import Outcome
from dejaqa.api.sources import read_source
from dejaqa.compare.names import words
from dejaqa.compare.response import Response
from dejaqa.compare.shapes import spots
from dejaqa.compare.values import Json, as_text
from dejaqa.errors import CallError
from dejaqa.suite.model import Ready, Version
from dejaqa.suite.request import Step

_LONGEST_PAUSE = 2.0
_COMMIT_WORDS = ("commit", "sha", "revision", "version")


async def _call(runner: Runner, step: Step) -> Outcome:
    async with aclosing(Client(runner.suite.max_body_mb, runner.guard)) as client:
        return await runner.sender.call(client, step, {}, keep_cookies=False)


async def wait_until_ready(runner: Runner, ready: Ready) -> str | None:
    """None once it is, or else why it never was."""
    deadline, pause = time.monotonic() + ready.wait, 0.1
    while True:
        timeout = min(ready.timeout or 10, max(deadline - time.monotonic(), 1))
        outcome = await _call(runner, ready.model_copy(update={"timeout": timeout, "retries": 0}))
        if not (problem := step_problem(ready, outcome)):
            return None
        if outcome.error and not outcome.is_transient:
            return f"`ready` could not be called: {problem}"
        if time.monotonic() + pause > deadline:
            return (
                f"the service was not ready within {ready.wait:g} s (`wait` in `ready`): {problem}"
            )
        await asyncio.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)


async def deployed_commit(runner: Runner, version: Version) -> str:
    outcome = await _call(runner, version)
    if (problem := step_problem(version, outcome)) or not outcome.response:
        is_refused = outcome.response and outcome.response.status in (401, 403)
        remedy = (
            ". It is called before any login, so give it an `auth` of its own" if is_refused else ""
        )
        raise CallError(f"{problem}{remedy}")
    response = outcome.response
    found = read_source(response, version.commit) if version.commit else _likely(response)
    if not found or found[0] is None or not re.fullmatch(r"[\w.+/@:-]{1,100}", as_text(found[0])):
        raise CallError("its response names no commit. Set `commit` in `version` to its path")
    return as_text(found[0])


def _likely(response: Response) -> list[Json]:
    if not isinstance(response.body.value, dict):
        return read_source(response, "$")
    scalars = [s for s in spots(response.body.value) if not isinstance(s.value, dict | list)]
    return [
        s.value
        for word in _COMMIT_WORDS
        for s in scalars
        if word in words(s.name)[-2:] and not _is_about(s.name)
    ]


def _is_about(name: str) -> bool:
    return words(name)[-1] not in (*_COMMIT_WORDS, "id", "hash")
