"""Which of a service's data a step may show or change, as far as its text tells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from dejaqa.api.builder import Builder
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json, as_text
from dejaqa.suite.captures import is_optional
from dejaqa.suite.request import Step, path_segments
from dejaqa.suite.templates import fill, names_in
from dejaqa.wording import singular

Key = tuple[str, ...]
"""A part of the service's data. Two steps with a key in common may meet there."""

_GIVES_A_SESSION = re.compile(
    r"(^|/)((api-)?token-auth|auth|jwt|sessions?|(access[-_])?token)/?$", re.IGNORECASE
)
_ENDS_A_SESSION = re.compile(r"(log|sign)[-_]?(out|off)|revoke|^DELETE .*/(session|token)s?\b")
_REMOVES = re.compile(r"^DELETE |/(delete|remove|destroy|cancel|archive|void|close)/?$")
# These gather from the whole service, so their address does not say which writes they show.
_OVERVIEW = re.compile(
    r"report|summary|overview|dashboard|stat|statistic|analytic|metric|total|count|usage|balance"
    r"|search|export|feed|timeline|activity|audit|event|history|change|notification"
)
_REFERENCE = re.compile(r"(.+?)(?:[-_](?:id|uuid|key)s?|Ids?|IDs?)")
_OWN_RECORD = frozenset({"me", "self", "whoami", "profile", "account"})
_MANY = frozenset({"all", "bulk", "batch"})
_EVERYTHING: Key = ("everything",)


@dataclass
class Footprint:
    """A write leads to a later step that `shows` what it `changes`.

    It is put back by a later one that `undoes` what it `leaves`.
    """

    shows: set[Key] = field(default_factory=set)
    changes: set[Key] = field(default_factory=set)
    leaves: set[Key] = field(default_factory=set)
    undoes: set[Key] = field(default_factory=set)


def logs_in(step: Step, credentials: set[str]) -> bool:
    """An address such as /sessions may be any resource, so a credential must go in or come out."""
    if step.method != "POST" or step.safe is False:
        return False
    if step.is_login:
        return True
    if not (step.safe or _GIVES_A_SESSION.search(step.address.partition("?")[0])):
        return False
    fields = step.json_body if isinstance(step.json_body, dict) else step.form or {}
    captured = (name for name, capture in step.capture.items() if not is_optional(capture))
    return any(map(is_secret_name, fields)) or not credentials.isdisjoint(captured)


def changes_data(step: Step, credentials: set[str]) -> bool:
    """`safe` vouches for a POST. On a PUT or a DELETE it says only that a repeat does no harm."""
    is_vouched_for = step.safe and step.method == "POST"
    return step.is_write and not (is_vouched_for or logs_in(step, credentials))


def logs_out(step: Step) -> bool:
    return step.is_write and bool(_ENDS_A_SESSION.search(f"{step.method} /{step.address.lower()}"))


class _Target:
    """What a step addresses and sends, with the values of its variables put in."""

    def __init__(self, step: Step, builder: Builder, providers: Mapping[str, Step]) -> None:
        written = builder.variables.written | step.variables

        def value(name: str) -> str:
            is_fixed = name in step.variables or (name in written and name not in providers)
            return as_text(written[name]) if is_fixed else f"{{{{{name}}}}}"

        self.resource, *self.below = path_segments(fill(step.address, value)) or [""]
        self.noun = _noun(self.resource)
        self.fields = [(name, fill(text, value)) for name, text in _fields(step)]
        self.values = {text for _, text in self.fields if text}
        own = {
            fill(s, value) for s in step.address.split("/") if step.variables.keys() & names_in(s)
        }
        self.record = next((s for s in self.below[:1] if _is_id(s) or s in own), None)
        self.origins = [providers[name] for name in names_in(self.record) if name in providers]


def footprint(
    step: Step, builder: Builder, providers: Mapping[str, Step], credentials: set[str]
) -> Footprint:
    """`providers` are those of the captures that it uses as data, and so of no credential."""
    target = _Target(step, builder, providers)
    found = _in_resource(step, target, credentials)
    _add_mentions(found, target)
    if not changes_data(step, credentials):
        found.shows |= {("value", value) for value in target.values}
        overview = {_EVERYTHING} if _OVERVIEW.fullmatch(target.noun) else set()
        return Footprint(found.shows | overview)
    found.changes.add(_EVERYTHING)
    _add_undoing(found, step, target, providers)
    return found


def _in_resource(step: Step, target: _Target, credentials: set[str]) -> Footprint:
    """Steps under one resource meet, unless they plainly name different records."""
    noun, record, below = target.noun, target.record, target.below
    any_of, all_of, made, listed = ((part, noun) for part in ("any", "all", "made", "listed"))
    if any(changes_data(origin, credentials) for origin in target.origins):
        # The suite made that record, so captures tie it to the other steps on it.
        return Footprint({all_of}, {any_of, made})
    if record and not target.origins:
        own = ("record", noun, record)
        return Footprint({all_of, made, own, ("value", record)}, {any_of, own})
    creates = step.capture and not below and changes_data(step, credentials)
    if step.method == "POST" and (creates or logs_in(step, credentials)):
        named = {("record", noun, value) for value in target.values}
        return Footprint({all_of, made, *named}, {any_of, made})
    if record or not below or _OVERVIEW.fullmatch(_noun(below[0])):
        return Footprint({any_of, listed}, {any_of, all_of})
    # /users/bob may be a record or a list. A deletion cannot be taken back, so assume a record.
    own = ("record", noun, below[0])
    is_one = target.resource.endswith("s") and not below[1:] and below[0] not in _MANY
    changes: set[Key] = {listed, own} if step.method == "DELETE" and is_one else {any_of, all_of}
    return Footprint({any_of, own}, changes)


def _add_mentions(found: Footprint, target: _Target) -> None:
    """Other resources that it names, as /users/1/orders and `order_id` name orders."""
    for word in (_noun(segment) for segment in target.below if not _is_id(segment)):
        found.shows |= {("any", word), ("listed", word)}
        found.changes |= {("any", word), ("all", word)}
    for name, value in target.fields:
        if reference := _REFERENCE.fullmatch(name):
            other = _noun(reference[1])
            found.shows |= {("record", other, value), ("all", other)}
            found.changes |= {("record", other, value), ("any", other)}
    # A bare number says too little: a quantity of 7 is not order 7.
    found.changes |= {("value", value) for value in target.values if not value.isdigit()}


def _add_undoing(
    found: Footprint, step: Step, target: _Target, providers: Mapping[str, Step]
) -> None:
    address = ("address", target.resource, *target.below)
    found.leaves.add(("maker", step.name))
    if step.method == "POST":
        found.leaves |= {("named", target.noun, value) for value in target.values}
    else:
        found.undoes.add(address)
    # Emptying a whole collection would take more than this step has put there.
    if step.method != "POST" or target.record:
        found.leaves.add(address)
    if _REMOVES.search(f"{step.method} {step.address.partition('?')[0]}"):
        # DELETE /orders/{{order}}/lines/{{line}} removes the line alone.
        removed = [name for name in names_in(step.address) if name in providers][-1:] or step.slots
        found.undoes |= {("maker", p.name) for name, p in providers.items() if name in removed}
        found.undoes |= {("named", target.noun, last) for last in target.below[-1:]}


def _is_id(segment: str) -> bool:
    return bool(re.search(r"\d|\{\{", segment))


def _noun(word: str) -> str:
    """`order` for `Orders.json`. It need only be the same for both spellings."""
    plain = re.sub(r"\.\w+$|[-_]", "", word.lower())
    return "user" if plain in _OWN_RECORD else singular(plain)


def _fields(step: Step) -> Iterator[tuple[str, str]]:
    yield from parse_qsl(step.address.partition("?")[2])
    for name, values in (step.query | (step.form or {})).items():
        yield from ((name, value) for value in values)
    yield from _leaves(step.graphql.variables if step.graphql else step.json_body, "")


def _leaves(value: Json, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _leaves(child, key)
    elif isinstance(value, list):
        for child in value:
            yield from _leaves(child, name)
    elif value is not None and not isinstance(value, bool):
        yield name, as_text(value)
