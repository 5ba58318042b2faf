"""Running a suite's own hooks: a call, a command or a Python function."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from tempfile import TemporaryFile

from dejaqa.api.compression import too_large
from dejaqa.api.pacing import GONE
from dejaqa.api.tokens import command_words
from dejaqa.compare.response import read_body
from dejaqa.compare.rules import values_at
from dejaqa.compare.values import Json, as_text, brief
from dejaqa.errors import CallError
from dejaqa.memory.bots import functions
from dejaqa.memory.bots.base import Link, StatusError, timed
from dejaqa.memory.bots.events import UnusableReply
from dejaqa.suite.chat.wire import Call, Command, Python


def slots_of(hook: Call | Command | Python) -> frozenset[str]:
    """What it is told. A function that cannot be loaded says so when it is called."""
    if not isinstance(hook, Python):
        return frozenset(hook.slots)
    with suppress(CallError):
        return frozenset(functions.slots_taken(functions.load(hook.python)).values())
    return frozenset()


async def run_hook(link: Link, name: str, slots: dict[str, Json]) -> Json:
    """What it shows, not yet redacted."""
    hook: Call | Command | Python = getattr(link.chat.hooks, name)
    try:
        text = await _output(link, hook, slots)
    except CallError as error:
        if name == "cleanup" and isinstance(error, StatusError) and error.status in GONE:
            return None
        evidence = error.evidence if isinstance(error, UnusableReply) else ""
        raise UnusableReply(f"the {name} hook failed: {error}", evidence) from None
    body = read_body(text, "")
    value: Json = body.value if body.kind == "json" else [*text.splitlines()]
    return values_at(hook.at, value) if hook.at else value


async def _output(link: Link, hook: Call | Command | Python, slots: dict[str, Json]) -> str:
    if isinstance(hook, Call):
        return (await link.send(hook, slots)).text
    if isinstance(hook, Command):
        return await _run_command(link, hook, link.known | slots)
    found = await functions.call(functions.load(hook.python), link.known | slots, hook.timeout)
    return functions.as_json_text(found[0] if len(found) == 1 else found)


async def _run_command(link: Link, hook: Command, known: dict[str, Json]) -> str:
    """Its output goes to files: a server that it starts would hold a pipe open."""
    builder = link.around.builder
    words = [builder.variables.text(w, known) for w in command_words(hook.command, "the command")]
    with TemporaryFile() as out, TemporaryFile() as err:
        try:
            process = await asyncio.create_subprocess_exec(
                *words,
                cwd=builder.suite.folder,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
        except (OSError, ValueError):
            raise CallError(f"{brief(words[0])} cannot be started. Correct `command`.") from None
        try:
            async with timed(hook.timeout):
                code = await process.wait()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        shown, most = err if code else out, int(builder.suite.max_body_mb * 2**20)
        shown.seek(0)
        printed = shown.read(most + 1)
    if code:
        raise UnusableReply(f"it exited with {code}", printed.decode(errors="replace"))
    if len(printed) > most:
        raise too_large(builder.suite.max_body_mb)
    return printed.decode(errors="replace")


def texts_in(value: Json, path: str = "$") -> list[tuple[str, str]]:
    """Every text that a hook shows, in order, with its path less the positions in lists."""
    if isinstance(value, dict):
        return [found for key, child in value.items() for found in texts_in(child, f"{path}.{key}")]
    if isinstance(value, list):
        return [found for child in value for found in texts_in(child, f"{path}[*]")]
    return [(path, as_text(value))]
