"""`also_as` and `denied_to`: one request, sent again as other users and as a stranger."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote_plus

from dejaqa.compare.names import words
from dejaqa.compare.secrets.names import is_notable, is_secret_name
from dejaqa.compare.values import Json
from dejaqa.errors import SuiteError, did_you_mean
from dejaqa.findings import Kind
from dejaqa.suite.auth import NO_AUTH, Auth, Profile
from dejaqa.suite.captures import place_of, reads_secret
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Expect, Repeat, Request, group_of, written_name
from dejaqa.suite.templates import is_ambient, names_in
from dejaqa.suite.validation import line_seen_from

_ROUTE = ("ca", "insecure", "proxy")


def with_repeats(suite: Suite, lines: dict[str, str]) -> list[Request]:
    """The suite's requests with their repeats, whose names are added to `lines`."""
    _require_profiles(suite, suite.also_as, f"{suite.path}: the suite", "also_as")
    if not (suite.also_as or any(r.also_as or r.denied_to for r in suite.requests)):
        return suite.requests
    credentials, requests = _Credentials(suite), list[Request]()
    known = suite.variable_names().union(*(step.capture for step in suite.setup))
    for request in suite.requests:
        who = f'{suite.source_of(request)}: request "{request.name}"'
        # A write may destroy the record, and a capture may replace the value that it used.
        may_destroy = request.is_write and not request.until
        is_first = may_destroy or not request.slots.isdisjoint(request.capture)
        repeats = [
            _repeat(suite, request, profile, credentials, is_first)
            for profile in _profiles(suite, request, known | request.variables.keys(), who)
        ]
        for repeat in repeats:
            if repeat.name in lines:
                raise SuiteError(
                    f'{who} is repeated as "{repeat.name}", which is also the name on '
                    f"{line_seen_from(lines[request.name], lines[repeat.name])}. "
                    "Remove or rename that one."
                )
            lines[repeat.name] = lines[request.name]
        requests += [*repeats, request] if is_first else [request, *repeats]
        known.update(request.capture)
    return requests


def _require_profiles(suite: Suite, names: Iterable[str], who: str, key: str) -> None:
    choices = [*suite.auth_profiles, NO_AUTH]
    for name in (name for name in names if name not in choices):
        remedy = did_you_mean(name, choices) or (
            f' Add it to "auth_profiles", or write {NO_AUTH} for a stranger.'
        )
        raise SuiteError(f'{who} has "{name}" in "{key}", which is no auth profile.{remedy}')


def _profile_of(suite: Suite, request: Request) -> Profile:
    return (request.auth or suite.auth or Auth()).resolved(suite.auth_profiles)


def _profiles(suite: Suite, request: Request, known: set[str], who: str) -> list[str]:
    def missing(slots: Iterable[str]) -> list[str]:
        return sorted(slot for slot in slots if slot not in known and not is_ambient(slot))

    own = (request.auth or suite.auth or Auth()).use
    names = request.also_as
    if names is None:
        sent = names_in([*suite.headers.values(), *suite.cookies.values()])
        is_before_login = missing([*_profile_of(suite, request).slots, *sent])
        is_refused = min(request.expect.status, default=200) >= 400
        # Another service, with a credential of its own, must not be shown our users'.
        is_foreign = request.url and request.auth
        is_apt = not (request.is_write or is_before_login or is_refused or is_foreign)
        names = suite.also_as if is_apt and own != NO_AUTH else []
    for key, named in (("also_as", request.also_as or []), ("denied_to", request.denied_to)):
        if named and request.is_login:
            raise SuiteError(f'{who} is a login, which takes no "{key}". Write one for each user.')
        _require_profiles(suite, named, who, key)
    if own in request.denied_to:
        raise SuiteError(f'{who} is sent as "{own}", so it cannot be denied to them. Name another.')
    names = [*names, *request.denied_to]
    for name in names:
        if name != own and (slots := missing(suite.auth_profiles.get(name, Profile()).slots)):
            raise SuiteError(
                f'{who} is repeated as "{name}", whose {{{{{slots[0]}}}}} is not captured yet. '
                "Move that login above it, or give it `also_as: []`."
            )
    return [name for name in dict.fromkeys(names) if name != own]


class _Credentials:
    """Tells the headers and parameters that say who is calling from those that say what for."""

    def __init__(self, suite: Suite) -> None:
        auths = [suite.auth, *(step.auth for step in suite.steps)]
        auths += [environment.auth for environment in suite.environments.values()]
        keys = [p.api_key for p in (*suite.auth_profiles.values(), *auths) if p and p.api_key]
        self._places = {place.lower() for key in keys for place in (key.header, key.query) if place}
        self._slots = {
            name
            for step in suite.steps
            for name, source in step.capture.items()
            if reads_secret(source) or is_secret_name(place_of(source))
        }
        for variables in (suite.variables, *(e.variables for e in suite.environments.values())):
            self._slots |= {name for name, value in variables.items() if self._is_secret(value)}

    def _is_secret(self, value: Json) -> bool:
        return any(slot in self._slots or is_secret_name(slot) for slot in names_in(value))

    def in_query(self, name: str, value: Json) -> bool:
        return name.lower() in self._places or is_secret_name(name) or self._is_secret(value)

    def in_header(self, name: str, value: str) -> bool:
        return self.in_query(name, value) or is_notable(name) or "auth" in words(name)

    def taken_from(self, address: str | None) -> str | None:
        if not address or "?" not in address:
            return address
        start, _, query = address.partition("?")
        pairs = [(pair, *pair.partition("=")[::2]) for pair in query.split("&")]
        kept = [pair for pair, name, value in pairs if not self.in_query(unquote_plus(name), value)]
        return f"{start}?{'&'.join(kept)}" if kept else start


def _repeat(
    suite: Suite, request: Request, profile: str, credentials: _Credentials, is_first: bool
) -> Repeat:
    suffix = f" as {'stranger' if profile == NO_AUTH else profile}"
    owners, own = _profile_of(suite, request), suite.auth_profiles.get(profile, Profile())
    route = {name: getattr(owners, name) for name in _ROUTE if getattr(own, name) is None}
    fields: dict[str, Any] = {name: getattr(request, name) for name in Request.model_fields} | {
        "name": request.name + suffix,
        "group": group_of(request) + suffix,
        "written": written_name(request),
        "original": request.name,
        "must_be_refused": profile in request.denied_to,
        # What it sees is held against what its owner sees in the same pass.
        "needs": request.needs if is_first else [*request.needs, request.name],
        "auth": Auth(use=profile, **(route if request.auth else {})),
        "path": credentials.taken_from(request.path),
        "url": credentials.taken_from(request.url),
        "query": {n: v for n, v in request.query.items() if not credentials.in_query(n, [*v])},
        "headers": {n: v for n, v in request.headers.items() if not credentials.in_header(n, v)},
        "suite_headers": {
            n: v for n, v in suite.headers.items() if not credentials.in_header(n, v)
        },
        "cookies": {},
        "capture": {},
        # GraphQL refuses with errors under a 200.
        "expect": Expect(graphql_errors=True),
        # It follows its owner's wait, and a refusal would never end its own.
        "until": None,
        "known": [bug for bug in request.known if bug.kind is not Kind.STATUS],
    }
    return Repeat.model_construct({*request.model_fields_set}, **fields)
