"""Logging in by a GraphQL mutation: which one it is, where its token is, and how that is sent."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLSchema,
    get_named_type,
    get_nullable_type,
    is_input_object_type,
    is_leaf_type,
    is_required_argument,
)

from dejaqa.compare.causes import last_step
from dejaqa.compare.names import words
from dejaqa.compare.values import children
from dejaqa.discovery.graphql_queries import problem_with
from dejaqa.discovery.graphql_selections import Selection, call_of, fill
from dejaqa.discovery.login import PASSWORD, USER, User, texts_in
from dejaqa.discovery.session import Reply, Session
from dejaqa.importers.documents import Table, table
from dejaqa.suite.auth import NO_AUTH
from dejaqa.suite.templates import literal

# A wrong guess would hand a real password to a mutation that changes something. So every word of
# the name must be one of these, and what is created must be a token or a session.
_ENTERING = {"login", "logon", "signin", "auth", "authenticate", "authorize"}
_ISSUED = {"token", "jwt", "session"}
_ISSUING = {"create", "generate", "issue", "new", "obtain", "get"}
_OTHERS = "user customer member with by and password email username credentials access json web"
_TOKEN = re.compile(r"token|jwt|^access$|^authorization$|key$", re.IGNORECASE)
_NO_TOKEN = re.compile(r"refresh|expir|type|[cx]srf", re.IGNORECASE)
_MOST_PROBES = 20
_JAR = "login"
# What a read gave. A null and an empty list are nothing.
_REFUSAL, _NOTHING, _SOMETHING = range(3)


@dataclass
class LoginMutation:
    name: str
    query: str
    # The argument that holds the two fields, if they are not arguments themselves.
    holder: str | None
    user_field: str
    password_field: str

    def entry(self, path: str, login: str, password: str, auth: str) -> Table:
        given: Table = {self.user_field: literal(login), self.password_field: password}
        graphql = {"query": self.query, "variables": {self.holder: given} if self.holder else given}
        return {"path": path, "auth": auth, "safe": True, "graphql": graphql, "tags": ["login"]}


def find_login(schema: GraphQLSchema) -> LoginMutation | None:
    """Of several, the one with the plainest name."""
    fields = schema.mutation_type.fields if schema.mutation_type else {}
    names = sorted(filter(_is_login, fields), key=lambda name: len(words(name)))
    return next(filter(None, (_mutation(schema, name, fields[name]) for name in names)), None)


def _is_login(name: str) -> bool:
    found = set(re.sub(r"\b(log|sign) ([io]n)\b", r"\1\2", " ".join(words(name))).split())
    is_known = found <= {*_ENTERING, *_ISSUED, *_ISSUING, *_OTHERS.split()}
    return is_known and bool(found & _ISSUED or (found & _ENTERING and not found & _ISSUING))


def _mutation(schema: GraphQLSchema, name: str, own: GraphQLField) -> LoginMutation | None:
    kinds = {n: get_nullable_type(argument.type) for n, argument in own.args.items()}
    inputs = [(n, kind.fields) for n, kind in kinds.items() if is_input_object_type(kind)]
    for holder, fields in [(None, own.args), *inputs]:
        needed = {n for n, field in fields.items() if is_required_argument(field)}
        password = next(filter(PASSWORD.fullmatch, fields), None)
        logins = [n for n in fields if USER.search(n) and n != password]
        login = min(logins, key=lambda n: n not in needed, default=None)
        if password and login and needed <= {login, password}:
            sent = [holder] if holder else [login, password]
            kind = get_named_type(own.type)
            # The redactor knows a token by its name.
            alias = "token: " * is_leaf_type(kind)
            root = Selection(alias + call_of(name, {n: f"${n}" for n in sent}), name, kind)
            fill(schema, root, 1, ())
            _keep_tokens(root)
            header = call_of("mutation", {f"${n}": str(own.args[n].type) for n in sent})
            return LoginMutation(name, root.document(header), holder, login, password)
    return None


def _is_token(name: str) -> bool:
    return bool(_TOKEN.search(name) and not _NO_TOKEN.search(name))


def _keep_tokens(selection: Selection) -> bool:
    """The rest of a login's answer, such as the time of the last one, is only noise."""
    if is_leaf_type(selection.type):
        return _is_token(selection.key)
    selection.inner = list(filter(_keep_tokens, selection.inner))
    return bool(selection.inner)


class MutationEntrance:
    """Leaves the session logged in as the first user, with a profile for each."""

    def __init__(self, session: Session, path: str, login: LoginMutation) -> None:
        self._session, self._path, self._login = session, path, login
        self._profiles: Table = {}
        # The reads that give a stranger nothing, and how much each gave.
        self._closed: list[tuple[Table, int]] = []

    def enter(self, users: list[User], probes: list[Table]) -> None:
        session, names = self._session, list[str]()
        for probe in probes:
            session.checkpoint()
            if (level := _yield_of(session.call(probe))) < _SOMETHING:
                self._closed.append((probe, level))
        self._closed = sorted(self._closed, key=lambda pair: pair[1])[:_MOST_PROBES]
        for user in users:
            names.append(user.profile_name(names, _JAR))
            self._log_in(user, names[-1])
        session.others = [*names[1:], NO_AUTH]

    def _set(self, name: str, profile: Table) -> None:
        self._profiles[name] = profile
        # Which profile is the suite's own decides which cookie jar it has.
        self._session.configure(auth_profiles=self._profiles, auth=next(iter(self._profiles)))

    def _log_in(self, user: User, name: str) -> None:
        session = self._session
        self._set(name, {})
        entry = self._login.entry(self._path, user.login, user.password, name)
        reply = session.call(entry)
        problem = problem_with(session, reply)
        profiles = [] if problem else list(self._ways(entry, reply, name))
        chosen = next((profile for profile in profiles if self._opens(name, profile)), None)
        # Where a stranger is refused nothing, no way can be told from another.
        if chosen is None and all(level > _REFUSAL for _, level in self._closed):
            chosen = min(profiles, key=lambda profile: not profile, default=None)
        if chosen is None:
            cause = problem or f"it gave no {'access to any query' if profiles else 'token'}"
            raise user.refusal(f" by {self._login.name}, since {cause}")
        self._set(name, chosen)
        if chosen:
            # A cookie that comes with the token must not end up in the stranger's jar.
            entry["auth"] = _JAR if reply.cookies else NO_AUTH
            if reply.cookies:
                self._set(_JAR, {})
        session.keep(f"login as {name}", entry, reply)

    def _ways(self, entry: Table, reply: Reply, name: str) -> Iterator[Table]:
        if reply.cookies:
            yield {}
        headers = [(f"header.{n}", value) for n, value in reply.headers.items() if _is_token(n)]
        texts = texts_in(table(reply.body).get("data"), "$.data")
        fields = [(at, value) for at, value in texts if value and _is_token(last_step(at))]
        for at, value in [*fields, *headers][:2]:
            token = self._session.links.capture(entry, f"{name} token", at, value)
            yield {"bearer": token}
            for word in ("JWT ", "Token ", ""):
                yield {"api_key": {"header": "Authorization", "value": word + token}}
            for header in ("X-Auth-Token", "X-Access-Token", "X-Token"):
                yield {"api_key": {"header": header, "value": token}}

    def _opens(self, name: str, profile: Table) -> bool:
        self._session.checkpoint()
        self._set(name, profile)
        return any(
            _yield_of(self._session.call(probe | {"auth": name})) > level
            for probe, level in self._closed
        )


def _yield_of(reply: Reply) -> int:
    body = table(reply.body)
    if _has_value(body.get("data")):
        return _SOMETHING
    return _NOTHING if reply.ok and not body.get("errors") else _REFUSAL


def _has_value(value: Any) -> bool:
    return any(map(_has_value, children(value))) if isinstance(value, dict | list) else bool(value)
