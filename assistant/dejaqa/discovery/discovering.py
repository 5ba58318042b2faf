"""`dejaqa discover`: explore, verify, and only then write."""

from __future__ import annotations

import os
import re
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from dejaqa.api.builder import require_url
from dejaqa.compare.names import words
from dejaqa.compare.secrets.names import is_notable, is_secret_name
from dejaqa.discovery import graphql
from dejaqa.discovery.exploring import Explored, explore
from dejaqa.discovery.login import User
from dejaqa.discovery.session import Session
from dejaqa.discovery.spec import api_of, find_spec
from dejaqa.discovery.verifying import Verifier
from dejaqa.discovery.writing import converted
from dejaqa.errors import UsageError
from dejaqa.importers.documents import Table
from dejaqa.importers.draft import Notes, add_note
from dejaqa.importers.linking import RUN
from dejaqa.importers.slots import has_slot, slot, slots_in
from dejaqa.importers.updating import Changes, update
from dejaqa.importers.writing import suite_text
from dejaqa.signals import handling
from dejaqa.suite.auth import NO_AUTH
from dejaqa.suite.loader import load_suite, parse_suite
from dejaqa.suite.model import Suite
from dejaqa.suite.templates import ENV, literal
from dejaqa.writing import write_whole

_NO_RECORD = "no record was found or made for its path"


@dataclass(frozen=True)
class Job:
    base_url: str
    output: Path
    spec: str | None = None
    users: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    writes: bool = False
    update: bool = False
    include: list[str] = field(default_factory=list)
    rate_limit: str | None = None


@dataclass
class Discovered:
    job: Job
    requests: int
    operations: int
    unreached: dict[str, str]
    bugs: list[str]
    open_writes: list[str]
    leftovers: list[str]
    # The environment variables that now stand for a header's credential.
    variables: list[str]
    changes: Changes | None


def discover(job: Job, progress: Callable[[str], None]) -> Discovered:
    present, users = _present_suite(job), list(map(_user, job.users))
    headers, secrets = _headers(job.headers)
    with _environment(secrets):
        session = Session(_settings(job, headers, present), job.output, progress)
        try:
            _require_variables(session, [*(u.variable for u in users), *_variables_in(headers)])
            if any(map(_is_credential, headers)):
                session.others = [NO_AUTH]
            with _stopping(session.stop):
                explored = _explore(job, session, users)
                verifier = Verifier(session)
                verifier.verify()
        finally:
            session.close()
    unreached = _unreached(session, explored, verifier.dropped)
    if len(unreached) == len(explored.operations):
        name, reason = next(iter(unreached.items()))
        raise UsageError(
            f"No operation succeeded, so no suite was written. For {name}, {reason}. "
            "Check the base URL, and pass --user or -H if the service needs a login."
        )
    result = converted(session, _notes(unreached))
    text = suite_text(result)
    changes = update(job.output, result) if present else None
    if not present:
        write_whole(job.output, text.encode())
    return Discovered(
        job,
        # With the repeats as other users, as `record` counts them.
        len(parse_suite(text, job.output).requests),
        len(explored.operations),
        unreached,
        list(session.bugs.values()),
        verifier.open_writes,
        explored.leftovers,
        list(secrets),
        changes,
    )


def _explore(job: Job, session: Session, users: list[User]) -> Explored:
    session.progress("looking for the spec")
    auth = users[0].basic if users else None
    if queries := graphql.explore_named(session, job.spec, users):
        return queries
    found = find_spec(session, job.spec, auth)
    if found is None:
        if (path := graphql.find_endpoint(session, auth)) is not None:
            return graphql.explore_at(session, path, None, users)
        raise UsageError(
            f"{job.base_url} has no OpenAPI document at the usual addresses, such as "
            "/openapi.json, and no GraphQL endpoint. Pass its file or URL with --spec."
        )
    spec, address = found
    api = api_of(session, spec)
    session.settings["spec"] = session.sender.redactor.url(address)
    explored = graphql.explore_beside(
        session, api, users, lambda: explore(session, api, users, job.writes, job.include)
    )
    # The spec itself changes with each new operation, which harms nobody.
    for entry in (entry for entry in session.entries if entry["path"] == address):
        entry.update(compare="shape", also_as=[])
    return explored


def _present_suite(job: Job) -> Suite | None:
    output = job.output
    if output.is_dir() or output.suffix.lower() == ".json":
        raise UsageError(f"{output}: a suite is written as a YAML file. Name one, like api.yaml.")
    if not (output.exists() and output.stat().st_size):
        return None
    if not job.update:
        raise UsageError(
            f"{output} exists. Pass --update to keep your edits and add what is new, or delete it."
        )
    return load_suite(output)


def _settings(job: Job, headers: Table, present: Suite | None) -> Table:
    if re.match(r"[^/]*//[^/]*@", job.base_url):
        raise UsageError("The base URL holds a login. Pass that with --user LOGIN:VAR.")
    require_url(job.base_url)
    rate = job.rate_limit or (present and present.rate_limit)
    optional = {"headers": headers, "rate_limit": rate}
    usual = {"base_url": job.base_url.rstrip("/"), "variables": {RUN: slot("$random_int")}}
    return usual | {key: value for key, value in optional.items() if value}


def _user(given: str) -> User:
    login, _, variable = given.rpartition(":")
    if not login or not re.fullmatch(r"[A-Za-z_]\w*", variable):
        raise UsageError(
            "--user takes a login and the name of the environment variable that holds its "
            "password, like qa1:QA1_PASSWORD."
        )
    return User(login, variable)


def _is_credential(name: str) -> bool:
    return is_secret_name(name) or is_notable(name) or bool({"auth", "cookie"} & set(words(name)))


def _headers(lines: list[str]) -> tuple[Table, dict[str, str]]:
    """A credential stays out of the suite, which names an environment variable in its place."""
    headers, secrets = {}, dict[str, str]()
    for line in lines:
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon:
            raise UsageError('a header has no colon. Write it as "Name: value".')
        headers[name] = value
        if _is_credential(name) and not has_slot(value):
            scheme, secret = re.findall(r"(?s)^([A-Za-z]+ )?(.*)", value)[0]
            holders = sorted(n for n, held in os.environ.items() if secret and held == secret)
            variable = holders[0] if holders else "_".join(words(name)).upper()
            secrets |= {} if holders else {variable: secret}
            headers[name] = literal(scheme) + slot(ENV + variable)
    return headers, secrets


def _variables_in(headers: Table) -> list[str]:
    return [name.removeprefix(ENV) for name in slots_in(headers) if name.startswith(ENV)]


def _require_variables(session: Session, names: list[str]) -> None:
    """The name is not shown unless it looks like one, since it may be the password itself."""
    for name in names:
        if session.sender.builder.variables.from_environment(name) is None:
            shown = name if name.isupper() else "that --user or -H names"
            raise UsageError(
                f"The environment variable {shown} is not set. "
                "Export it, or put it in .env beside the suite."
            )


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _stopping(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C lets the call in flight end, so that what it makes can be deleted."""

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    with handling(handle, signal.SIGINT, signal.SIGTERM):
        yield


def _unreached(session: Session, explored: Explored, dropped: dict[str, str]) -> dict[str, str]:
    kept = {entry["name"] for entry in session.entries}
    return {
        name: dropped[entries[0]["name"]] if entries else explored.reasons.get(name, _NO_RECORD)
        for name, entries in explored.operations.items()
        if kept.isdisjoint(entry["name"] for entry in entries)
    }


def _notes(unreached: dict[str, str]) -> Notes:
    """A service's own words may differ from run to run, so the file has only the status."""
    notes: Notes = {"Written by `dejaqa discover`. Edit it freely: --update keeps your edits": {}}
    for name, reason in unreached.items():
        add_note(notes, f"Not reached ({re.split(r'(?<=[0-9]{3}) |: ', reason)[0]})", name)
    return notes
