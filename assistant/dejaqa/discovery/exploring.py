"""Exploring an OpenAPI service: the way in, what is there, and then the flows."""

from __future__ import annotations

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from dejaqa.discovery.addresses import readable
from dejaqa.discovery.flows import Flows
from dejaqa.discovery.harm import is_logout, is_search, reason_to_leave
from dejaqa.discovery.login import Entrance, User, probes_of
from dejaqa.discovery.operations import Api, Operation
from dejaqa.discovery.reads import Reader
from dejaqa.discovery.records import homes_made_by, is_creator
from dejaqa.discovery.session import Session
from dejaqa.errors import UsageError
from dejaqa.importers.documents import Table
from dejaqa.suite.templates import literal

_ACCOUNTS = ("user", "account", "profile")


@dataclass
class Explored:
    """What an explorer hands to the writer, beside the session's entries."""

    # Each operation's name, with the entries that reached it.
    operations: dict[str, list[Table]]
    # Why one was not reached, where that is known.
    reasons: dict[str, str]
    leftovers: list[str] = field(default_factory=list)


def explore(
    session: Session, api: Api, users: list[User], writes: bool, included: list[str]
) -> Explored:
    named = _named(api, included)
    left = {op: why for op in api.operations if op not in named and (why := _left(api, op, writes))}
    left |= {op: "it needs --writes" for op in named if not (writes or _is_read(op))}
    allowed = [op for op in api.operations if op not in left]
    entrance = Entrance(session, api, probes_of(api))
    reader = Reader(session, api, [literal(user.login) for user in users])
    if users:
        entrance.enter(users)
        if writes:
            entrance.refresh(users[0])
    flows = Flows(session, api, reader, allowed if writes else [])
    for op in sorted(filter(_is_read, allowed), key=lambda op: _reading_order(api, op)):
        session.progress(str(op))
        can_seed = (post := api.at("POST", op.place)) in allowed and post is not op
        reader.read(op, reader.existing, is_last_chance=not (writes and can_seed))
    try:
        flows.build()
        for op in sorted((op for op in named if op in allowed), key=is_logout):
            _send_named(session, op, reader, flows, entrance)
    finally:
        flows.clean_up()
    reasons = {str(op): why for op, why in (reader.reasons | left).items()}
    reached = {str(op): reader.reached.get(op, []) for op in api.operations}
    for op, entries in entrance.reached().items():
        reached[str(op)] = entries
    return Explored(reached, reasons, [record.name for record in flows.leftovers()])


def _is_read(op: Operation) -> bool:
    return op.method in ("GET", "HEAD") or is_search(op)


def _reading_order(api: Api, op: Operation) -> tuple[bool, str, int, int]:
    """A list comes before its rows, even where it is in another part of the service."""
    has_list = not op.home or api.at("GET", op.homes[0][:-1])
    return not has_list, op.resource, len(op.homes), len(op.place)


def _named(api: Api, patterns: list[str]) -> list[Operation]:
    for pattern in patterns:
        if not any(fnmatchcase(str(op), pattern) for op in api.operations):
            raise UsageError(
                f'--include "{pattern}" names no operation. Write it like "{api.operations[0]}".'
            )
    return [op for op in api.operations if any(fnmatchcase(str(op), p) for p in patterns)]


def _left(api: Api, op: Operation, writes: bool) -> str | None:
    if op.method not in ("GET", "HEAD") and not writes:
        return "it needs --writes"
    reason = reason_to_leave(op)
    if not (reason or _is_read(op)) and op.resource in _ACCOUNTS and op.homes[:1] != [op.place[:2]]:
        homes = homes_made_by(api, op) if op.method == "POST" else {}
        reason = None if any(op.resource not in home for home in homes) else "it changes an account"
    if not (reason or _is_read(op) or op.home or is_creator(api, op)):
        reason = "it may change what discover did not create"
    return reason and f"left alone, since {reason}"


def _send_named(
    session: Session, op: Operation, reader: Reader, flows: Flows, entrance: Entrance
) -> None:
    """One that names a record is sent only to a record that was made for it, in its flow."""
    if op.home or op in reader.reached:
        return
    path = next(readable(op, (), reader.own, session.links, ""))
    if flows.send(op, path) and is_logout(op) and entrance.logins:
        login = dict(entrance.logins[0])
        session.keep("login again", login, session.call(login))
