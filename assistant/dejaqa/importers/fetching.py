"""Getting one document from an address."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from dejaqa.api.builder import Builder, require_url
from dejaqa.api.client import Client, HostGuard
from dejaqa.api.loop import wait_for
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.sender import Sender
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.judge import describe_status
from dejaqa.errors import CallError
from dejaqa.importers.documents import Table
from dejaqa.suite.auth import Profile
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Step
from dejaqa.suite.templates import literal

MOST_MB = 64
_SECONDS = 30


class Fetched(NamedTuple):
    text: str
    # After any redirects.
    url: str


def fetch_source(url: str) -> Fetched:
    """With no suite, and so with no credential but the address's own."""
    sender = Sender(Builder(Suite(name="import"), DEFAULT_ENVIRONMENT), Pseudonyms(str))
    shown = require_url(url)
    try:
        return wait_for(fetch({"url": literal(url)}, sender, None, _SECONDS))
    except CallError as error:
        said = sender.redactor.text(str(error))
        raise CallError(f"{shown} could not be fetched: {said}") from None


def _origins(urls: Iterable[str]) -> set[tuple[str, str]]:
    return {(parts.scheme, parts.netloc) for parts in map(urlsplit, urls)}


async def fetch(asking: Table, sender: Sender, guard: HostGuard | None, seconds: float) -> Fetched:
    """`asking` holds a request's keys. The suite's credentials go only to its own host."""
    builder = sender.builder
    step = Step(name="spec", timeout=seconds, follow_redirects=True, **asking)
    outgoing, profile = builder.build(step, {}), builder.profile_for(step, {})
    if not builder.has_base_url or len(_origins([outgoing.url, builder.base_url()])) > 1:
        outgoing = replace(outgoing, headers={}, cookies={})
        profile = Profile.model_validate(profile.connection())
    visited = []

    def stay(url: str) -> None:
        if urlsplit(url).hostname != urlsplit(outgoing.url).hostname:
            raise CallError("it redirects to another host. Name that address, or a file.")
        if guard:
            guard(url)
        visited.append(url)

    credentials = await sender.authenticator.credentials(profile)
    async with aclosing(Client(MOST_MB, stay)) as client:
        response = await client.send(credentials.applied_to(outgoing), keep_cookies=False)
    if response.status >= 300:
        raise CallError(
            f"it answered {describe_status(response.status)}. "
            "Correct the address, or save the spec and name the file."
        )
    return Fetched(response.text, visited[-1])
