"""Exploring an OpenAPI service: the way in, what is there, and then the flows."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from dejaqa.compare.names import is_reference
from dejaqa.discovery.actions import Actions
from dejaqa.discovery.addresses import is_tree
from dejaqa.discovery.deletions import Deletions
from dejaqa.discovery.flows import Flows
from dejaqa.discovery.harm import is_logout, is_read, reason_to_leave
from dejaqa.discovery.login import Entrance, User, probes_of
from dejaqa.discovery.operations import Api, Operation
from dejaqa.discovery.reads import Reader
from dejaqa.discovery.records import Records, Resource, resources_in
from dejaqa.discovery.references import References
from dejaqa.discovery.session import Session
from dejaqa.discovery.writes import Writer
from dejaqa.errors import UsageError
from dejaqa.importers.documents import Table
from dejaqa.suite.templates import literal

_ACCOUNTS = ("user", "account", "profile")
_NOT_ITS_OWN = "left alone, since it may change what discover did not create"


@dataclass
class Explored:
    """What an explorer hands to the writer, beside the session's entries."""

    # Each operation's name, with the entries that reached it.
    operations: dict[str, list[Table]]
    # Why one was not reached, where that is known.
    reasons: dict[str, str]
    leftovers: list[str] = field(default_factory=list)


def explore(
    session: Session,
    api: Api,
    users: list[User],
    writes: bool,
    included: list[str],
    unwanted: Container[Operation] = (),
) -> Explored:
    named, resources = _named(api, included), resources_in(api)
    left = {op: _left(op, resources.get(op), writes) for op in api.operations if op not in named}
    left |= {op: "it needs --writes" for op in named if not (writes or is_read(op))}
    allowed = [op for op in api.operations if not left.get(op) and op not in unwanted]
    records = Records(api, list(resources.values()), set(allowed))
    logins = [literal(user.login) for user in users]
    reader = Reader(session, api, References(session.links, records, api.prefix, logins))
    entrance, writer = Entrance(session, api, probes_of(api)), Writer(session, api, reader)
    if users:
        entrance.enter(users)
        if writes:
            entrance.refresh(users[0])
    session.part = "what is there"
    can_seed = {resource.collection for resource in records.resources}
    for op in (op for op in allowed if op.method == "GET" and is_tree(op)):
        reader.read_root(op)
    for op in sorted(filter(is_read, allowed), key=lambda op: _reading_order(api, op)):
        session.progress(str(op))
        reader.read(op, reader.existing, is_last_chance=op.place not in can_seed)
    for resource in list(records.resources):
        op = resource.creator
        if api.at("GET", op.place) in reader.existing.seen and not (op.home or resource.homes):
            # It is one record, such as the settings, and not a list to add to.
            records.resources.remove(resource)
            left[op] = None if op in named else _NOT_ITS_OWN
    flows = Flows(session, api, records, reader, writer)
    deletions = Deletions(session, records, reader, writer, flows)
    try:
        for part, step in (
            ("creating and changing", flows.build),
            ("actions", Actions(session, records, reader, writer, flows, deletions).act),
            ("deleting", deletions.delete_all),
        ) * writes:
            session.part = part
            step()
        session.part = ""
        for op in sorted((op for op in named if op in allowed), key=is_logout):
            _send_named(session, op, api.prefix, reader, writer, entrance)
    finally:
        for record in reversed(records.leftovers()):
            flows.remove(record)
    reasons = {str(op): why for op, why in (*reader.reasons.items(), *left.items()) if why}
    reached = {str(op): reader.reached.get(op, []) for op in api.operations}
    for op, entries in entrance.reached().items():
        reached[str(op)] = entries
    return Explored(reached, reasons, [record.name for record in records.leftovers()])


def _reading_order(api: Api, op: Operation) -> tuple[bool, bool, str, int, int]:
    """A list comes before its rows and before what names them, in any part of the service."""
    named = (
        own
        for name, own in (op.inputs("query") | op.inputs("header")).items()
        if is_reference(name)
    )
    has_list = not op.home or api.at("GET", op.homes[0][:-1])
    return (
        any(own.get("required") for own in named),
        not has_list,
        op.resource,
        len(op.homes),
        len(op.place),
    )


def _named(api: Api, patterns: list[str]) -> list[Operation]:
    for pattern in patterns:
        if not any(fnmatchcase(str(op), pattern) for op in api.operations):
            raise UsageError(
                f'--include "{pattern}" names no operation. Write it like "{api.operations[0]}".'
            )
    return [op for op in api.operations if any(fnmatchcase(str(op), p) for p in patterns)]


def _left(op: Operation, resource: Resource | None, writes: bool) -> str | None:
    if op.method not in ("GET", "HEAD") and not writes:
        return "it needs --writes"
    if reason := reason_to_leave(op):
        return f"left alone, since {reason}"
    if is_read(op):
        return None
    is_of_account = op.resource in _ACCOUNTS and op.homes[:1] != [op.place[:2]]
    if is_of_account and not (resource and any(op.resource not in h for h in resource.homes)):
        return "left alone, since it changes an account"
    return None if op.home or resource else _NOT_ITS_OWN


def _send_named(
    session: Session, op: Operation, prefix: str, reader: Reader, writer: Writer, entrance: Entrance
) -> None:
    """One that names a record is sent only to a record that was made for it, in its flow."""
    if op.home or op in reader.reached or not (done := writer.act(op, prefix)):
        return
    done[0].pop("also_as", None)
    if is_logout(op) and entrance.logins:
        login = dict(entrance.logins[0])
        session.keep("login again", login, session.call(login))
