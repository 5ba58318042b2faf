"""Calling the service as the suite will, and keeping the requests that worked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from dejaqa.api.builder import Builder
from dejaqa.api.client import Client, Outgoing
from dejaqa.api.cookies import values_set
from dejaqa.api.loop import wait_for
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.sender import Sender
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.response import Response
from dejaqa.compare.values import dump, plain
from dejaqa.discovery.complaints import gist
from dejaqa.errors import CallError, CancelledError
from dejaqa.importers.documents import Table, table, text
from dejaqa.importers.fetching import MOST_MB
from dejaqa.importers.linking import Links
from dejaqa.importers.slots import Numbering, replace_slots
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request
from dejaqa.suite.validation import validated
from dejaqa.suite.yaml_tree import read_tree

_SENT = "method path safe query headers json form multipart"
_TIMEOUT = 15


@dataclass
class Reply:
    """Not redacted. The status is 0 where there was no answer."""

    status: int
    body: Any
    # Its start or its error, fit to be shown.
    said: str
    response: Response | None = None
    redacted: Response | None = None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_refusal(self) -> bool:
        return 400 <= self.status < 500 and self.status not in (405, 429)

    @property
    def headers(self) -> dict[str, str]:
        return self.response.headers if self.response else {}

    @property
    def cookies(self) -> dict[str, str]:
        lines, date = (self.headers.get(name, "") for name in ("set-cookie", "date"))
        return {name: value for name, value in values_set(lines.split("\n"), date).items() if value}


class _Client(Client):
    last: Response | None = None

    async def send(self, outgoing: Outgoing, keep_cookies: bool) -> Response:
        self.last = await super().send(outgoing, keep_cookies)
        return self.last


class Session:
    """An entry is a request in the suite's own words. `settings` are the keys at its top."""

    def __init__(self, settings: Table, output: Path, progress: Callable[[str], None]) -> None:
        self.settings, self.output, self.progress = settings, output, progress
        self.entries: list[Table] = []
        self.cleanup: list[Table] = []
        self.links = Links()
        # The profiles, other than the suite's own, that an owned request is repeated as.
        self.others: list[str] = []
        # The first user's session with a wrong CSRF token, until a write has been tried with it.
        self.forger: Table | None = None
        # Each request that was answered with a 5xx, by its operation.
        self.bugs: dict[str, str] = {}
        # By name, what each request answered first, when the service held nothing of a pass.
        self.first_answers: dict[str, Response] = {}
        # The part of the suite that is being explored, and the one that each request is in.
        self.part = ""
        self.parts: dict[str, str] = {}
        self.is_aside, self._caller = False, Table()
        self.stop = threading.Event()
        self.names = Numbering(" ")
        self._client = _Client(MOST_MB, self.guard)
        self.configure()

    def configure(self, **settings: Any) -> None:
        self.settings.update(settings)
        suite = validated(Suite, self.settings | {"name": "new", "timeout": _TIMEOUT}, "the suite")
        suite.locate(self.output, {}, is_named=True)
        self.sender = sender_for(suite)

    def guard(self, url: str) -> None:
        home, there = httpx.URL(self.settings["base_url"]), httpx.URL(url)
        if (home.scheme, home.netloc) != (there.scheme, there.netloc):
            raise CallError(f"{there.host} is not the given host, so it is not called.")

    def checkpoint(self) -> None:
        """Ctrl-C takes effect here, where all that was created is known."""
        if self.stop.is_set() and not self.is_aside:
            raise CancelledError("Stopped. No suite was written.")

    @contextmanager
    def aside(self, auth: Table | str | None = None) -> Iterator[None]:
        """For tidying up, which the suite does not keep and Ctrl-C does not stop."""
        was = self.is_aside, self._caller
        self.is_aside, self._caller = True, {"auth": auth} if auth else self._caller
        try:
            yield
        finally:
            self.is_aside, self._caller = was

    def given_headers(self) -> set[str]:
        """Those that the suite or its profiles send, in lower case."""
        profiles = table(self.settings.get("auth_profiles")).values()
        keys = [text(table(profile.get("api_key")).get("header")) for profile in profiles]
        return {n.lower() for n in ("authorization", *keys, *self.settings.get("headers", ()))}

    def filled(self, template: str) -> str:
        known = self.links.known
        return str(replace_slots(template, lambda n: text(known[n]) if n in known else None))

    def call(self, entry: Table, about: object = "") -> Reply:
        step = validated(
            Request, read_tree(dump(self._caller | entry | {"name": "request"}), ""), "a request"
        )
        self._client.last = None
        outcome = wait_for(self.sender.call(self._client, step, self.links.known, step.is_write))
        live: Response | None = self._client.last
        if outcome.response is None or live is None:
            return Reply(0, None, outcome.error or "no answer")
        self.links.known |= outcome.captured
        if live.status >= 500 and about:
            variables, known = self.sender.builder.variables, self.links.known
            given = variables.json(step.json_body, known) if "json" in entry else entry.get("form")
            sent = "" if given is None else f" {dump(self.sender.redactor.value(given))}"
            request = f"{live.status} from {step.method} {outcome.url}{sent}"
            self.bugs.setdefault(str(about), request)
        body = plain(live.body.value) if live.body.kind == "json" else None
        shown = outcome.response
        said = (live.status >= 400 and gist(shown.body.value)) or shown.text[:1000]
        return Reply(
            live.status, body, " ".join([str(live.status), *said.split()])[:140], live, shown
        )

    def keep(self, name: str, entry: Table, reply: Reply) -> Table:
        if self.is_aside:
            return entry
        entry["name"] = name = self.names.unused(name)
        entry["expect"] = {"status": reply.status}
        self.entries.append(entry)
        self.parts[name] = self.part
        if reply.redacted:
            self.first_answers[name] = reply.redacted
        return entry

    def close(self) -> None:
        wait_for(self._client.aclose())


def sent_part(entry: Table) -> Table:
    """What another request needs to send the same."""
    return {key: entry[key] for key in _SENT.split() if key in entry}


def sender_for(suite: Suite) -> Sender:
    return Sender(Builder(suite, DEFAULT_ENVIRONMENT), Pseudonyms(lambda: "discover"))
