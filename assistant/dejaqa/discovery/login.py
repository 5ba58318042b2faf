"""Finding the way in: the login, where its token is, and how that is sent."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from dejaqa.api.sources import Inputs
from dejaqa.compare.values import field_path
from dejaqa.discovery.harm import plain_reads
from dejaqa.discovery.operations import Api, Operation
from dejaqa.discovery.session import Reply, Session
from dejaqa.errors import UsageError
from dejaqa.importers.documents import Table, members, table, text
from dejaqa.importers.formats.openapi.schemas import stated_example
from dejaqa.importers.slots import slot, unused_name
from dejaqa.suite.auth import NO_AUTH
from dejaqa.suite.fields import INPUT
from dejaqa.suite.templates import literal
from dejaqa.wording import listing

_LOGIN = re.compile(r"log.?[io]n|sign.?in|auth|token|session|jwt", re.IGNORECASE)
_NO_LOGIN = re.compile(r"regist|sign.?up|reset|change|password|refresh|users?/?$", re.IGNORECASE)
PASSWORD = re.compile(r"(user.?)?(pass(word|wd|phrase)?|pwd)", re.IGNORECASE)
USER = re.compile(r"user|login|mail|ident|name|account", re.IGNORECASE)
_TOKEN = re.compile(r"access|jwt|token|bearer|authorization|key$|session", re.IGNORECASE)
_CSRF = re.compile(r"[cx]srf|authenticity|forgery|verificationtoken|\b_token", re.IGNORECASE)
_PAGES = """/login /login/ /accounts/login/ /user/login/ /api-auth/login/ /auth/login /signin
/users/sign_in"""
_OF_ONESELF = re.compile(r"\b(me|self|whoami|profile|current|user(info)?)/?$", re.IGNORECASE)
# A user may lack the right to many reads. Each try with Basic may count towards a lock-out.
_MOST_CLOSED, _MOST_BASIC = 10, 3


@dataclass(frozen=True)
class User:
    login: str
    variable: str

    @property
    def basic(self) -> Table:
        return {"basic": {"username": literal(self.login), "password": self.password}}

    @property
    def password(self) -> str:
        return slot(f"env.{self.variable}")

    def profile_name(self, others: Collection[str], *reserved: str) -> str:
        own = re.sub(r"\W+", "_", self.login.partition("@")[0]) or "user"
        taken = [*others, *reserved, NO_AUTH, "stranger"]
        return unused_name("other user" if others else own, taken, " ")

    def refusal(self, how: str) -> UsageError:
        return UsageError(
            f'Could not log in as "{self.login}"{how}. Check the login and {self.variable}, '
            "or pass a credential with -H 'Authorization: Bearer {{env.TOKEN}}'."
        )


@dataclass
class _Form:
    path: str
    encoding: str
    user_field: str
    password_field: str
    fixed: Table
    # Where a CSRF cookie is to be had first.
    page: str = ""

    def entry(self, user: User) -> Table:
        fields = {self.user_field: literal(user.login), self.password_field: user.password}
        body = {self.encoding: self.fixed | fields}
        return {"method": "POST", "path": self.path, "auth": NO_AUTH, "safe": True} | body


class Entrance:
    """Leaves the session logged in as the first user, with a profile for each."""

    def __init__(self, session: Session, api: Api | None, probes: list[Table]) -> None:
        """`probes` are reads, of which some may need a login."""
        self._session, self._api = session, api
        self._operations = api.operations if api else []
        self._prefix, self._schemes = (api.prefix, api.schemes) if api else ("", [])
        self._probes = probes
        self._closed: list[Table] = []
        self._failures: list[str] = []
        self._form: _Form | None = None
        self.logins: list[Table] = []

    def enter(self, users: list[User]) -> None:
        session, profiles = self._session, dict[str, Table]()
        for probe in self._probes:
            session.checkpoint()
            if session.call(probe | {"auth": NO_AUTH}).status in (401, 403, 302, 303):
                self._closed.append(probe)
                if len(self._closed) == _MOST_CLOSED:
                    break
        for user in users:
            name = user.profile_name(profiles)
            session.configure(auth_profiles=profiles | {name: {}})
            profiles[name] = self._log_in(user, name)
        session.configure(auth_profiles=profiles, auth=next(iter(profiles)))
        session.others = [*list(profiles)[1:], NO_AUTH]
        first, own = next(iter(profiles.items()))
        if _CSRF.search(header := text(table(own.get("api_key")).get("header"))):
            session.forger = {"use": first} | _asking(header)
        if self._form and not self._form.page:
            # A wrong password for a real user would count towards locking them out.
            entry = self._form.entry(User("nobody@dejaqa.example", ""))
            entry[self._form.encoding][self._form.password_field] = "not-a-password"
            if (reply := session.call(entry, f"POST {self._form.path}")).is_refusal:
                session.keep("login as unknown user", entry, reply)

    def _log_in(self, user: User, name: str) -> Table:
        self._failures = []
        forms = [self._form] if self._form else list(self._stated_forms())
        for form in forms:
            if (profile := self._try(form, user, name)) is not None:
                return profile
        has_basic = any("basic" in text([*s.values()]).lower() for s in self._schemes)
        if (self._closed or has_basic) and self._opens(user, user.basic, _MOST_BASIC):
            return user.basic
        for form in () if forms else self._page_forms():
            if (profile := self._try(form, user, name)) is not None:
                return profile
        cause = "; ".join(dict.fromkeys(self._failures))
        raise user.refusal(f": {cause or 'the spec shows no login, and Basic was refused'}")

    def _opens(self, user: User, auth: Table | str, most: int = _MOST_CLOSED) -> bool:
        def names_user(probe: Table, auth: Table | str) -> bool:
            reply = self._session.call(probe | {"auth": auth})
            return reply.ok and user.login in text(reply.body)

        if not self._closed:
            return True
        if any(self._session.call(probe | {"auth": auth}).ok for probe in self._closed[:most]):
            return True
        # Some services tell a stranger, too, who they are: nobody.
        own = [p for p in self._probes if _OF_ONESELF.search(p["path"]) and p not in self._closed]
        return any(names_user(p, auth) and not names_user(p, NO_AUTH) for p in own[:1])

    def _stated_forms(self) -> Iterator[_Form]:
        for op in self._operations:
            is_login = _LOGIN.search(op.path) and not _NO_LOGIN.search(op.path)
            if not (self._api and op.method == "POST" and is_login and not op.home):
                continue
            fields = self._api.fields(op.body)
            password = next(filter(PASSWORD.fullmatch, fields), None)
            names = [n for n in fields if USER.search(n) and n != password]
            needed = members(op.body.get("required"))
            fixed = {n: stated_example(fields[n], self._api.refs) for n in fields if n in needed}
            fixed = {n: v for n, v in fixed.items() if v is not None and n not in names}
            fixed |= {"grant_type": "password"} if "grant_type" in fields else {}
            for name in sorted(names, key=lambda n: n not in needed)[:2] if password else ():
                yield _Form(self._prefix + op.path, op.encoding, name, password or "", fixed)
        for scheme in self._schemes:
            own = scheme if scheme.get("flow") == "password" else {}
            if url := text(table(table(scheme.get("flows")).get("password", own)).get("tokenUrl")):
                path = urlsplit(url).path
                path = path if path.startswith("/") else f"{self._prefix}/{path}"
                yield _Form(path, "form", "username", "password", {"grant_type": "password"})

    def _page_forms(self) -> Iterator[_Form]:
        for page in _PAGES.split():
            reply = self._session.call({"path": page, "auth": NO_AUTH})
            names = [n for n in _inputs(reply) if not re.search("(?i)application|apple|msapp", n)]
            password = next((n for n in names if PASSWORD.fullmatch(_inner(n))), None)
            others = (n for n in names if n != password and not _CSRF.search(n))
            if password and (name := next((n for n in others if USER.search(_inner(n))), None)):
                yield _Form(page, "form", name, password, {}, page)

    def _try(self, form: _Form, user: User, name: str) -> Table | None:
        session, entry, before = self._session, form.entry(user), None
        reply = Reply(403, None, "") if form.page else session.call(entry)
        if form.page or (reply.status in (400, 403, 419) and _CSRF.search(reply.said)):
            before = self._csrf(form, name)
        if before or (reply.cookies and not _tokens(reply)):
            # A session lives in its profile's cookie jar.
            entry["auth"] = name
            profile = before[2] if before else {}
            if before and form.encoding == "form":
                entry["form"] |= self._hidden_fields(*before[:2], name)
            session.configure(auth_profiles=session.settings["auth_profiles"] | {name: profile})
            reply = session.call(entry)
        elif form.page:
            entry["auth"] = name
            reply = session.call(entry)
        self._failures.append(f"POST {form.path} answered {reply.said[:90]}")
        if not 200 <= reply.status < 400:
            return None
        for profile in self._profiles(entry, reply, name, before[2] if before else {}):
            session.configure(auth_profiles=session.settings["auth_profiles"] | {name: profile})
            if self._opens(user, name):
                if before:
                    # A page is there for its token, and its text changes with every build.
                    before[0].update({"compare": "shape"} if before[1].body is None else {})
                    session.keep(f"csrf token of {name}", before[0], before[1])
                self.logins.append(session.keep(f"login as {name}", entry, reply))
                self._form = form
                return profile
        refused = listing([probe["path"] for probe in self._closed], 3) or "the service"
        self._failures[-1] = (
            f"POST {form.path} answered {reply.status}, but gave no access to {refused}"
        )
        return None

    def _csrf(self, form: _Form, name: str) -> tuple[Table, Reply, Table] | None:
        stated = [op for op in self._operations if op.method == "GET" and _CSRF.search(op.path)]
        for page in [*(self._prefix + op.path for op in stated), form.path, "/"]:
            # Only a write keeps its cookies.
            entry = {"path": page, "auth": {"use": name} | _asking("X-CSRF-Token"), "safe": False}
            reply = self._session.call(entry)
            if reply.ok and (profile := self._csrf_profile(entry, reply, name)):
                return entry, reply, profile
        return None

    def _hidden_fields(self, page: Table, reply: Reply, name: str) -> Table:
        capture = self._session.links.capture
        found = ((n, v) for n, v in _inputs(reply).items() if _CSRF.search(n))
        return {n: capture(page, f"{name} {n}", INPUT + n, value) for n, value in found}

    def _csrf_profile(self, entry: Table, reply: Reply, name: str) -> Table:
        found = [(f"cookie.{n}", v) for n, v in reply.cookies.items()] + list(texts_in(reply.body))
        found += [(f"header.{n}", v) for n, v in reply.headers.items()]
        found += [(INPUT + n, v) for n, v in _inputs(reply).items() if "param" not in n]
        stated = [text(s.get("name")) for s in self._schemes if s.get("in") == "header"]
        stated += [header for op in self._operations for header in op.inputs("header")]
        for at, value in (pair for pair in found if _CSRF.search(pair[0])):
            usual = {"cookie.csrftoken": "X-CSRFToken", "cookie.XSRF-TOKEN": "X-XSRF-TOKEN"}
            header = next(filter(_CSRF.search, stated), usual.get(at, "X-CSRF-Token"))
            token = self._session.links.capture(entry, f"{name} csrf token", at, value)
            return {"api_key": {"header": header, "value": token}}
        return {}

    def _profiles(self, entry: Table, reply: Reply, name: str, csrf: Table) -> Iterator[Table]:
        if entry["auth"] == name:
            renewed = self._csrf_profile(entry, reply, name)
            if renewed:
                # The login itself still sends the token from before it.
                entry["auth"] = {"use": name} | (csrf or _asking(renewed["api_key"]["header"]))
            yield renewed or csrf
        for at, value in _tokens(reply)[:2]:
            token = self._session.links.capture(entry, f"{name} token", at, value)
            ways: list[Table] = []
            for scheme in (s for s in self._schemes if text(s.get("type")).lower() == "apikey"):
                where, key = text(scheme.get("in")), text(scheme.get("name"))
                if where in ("header", "query", "cookie") and key.lower() != "authorization":
                    ways.append({"api_key": {where: key, "value": token}})
            usual: list[Table] = [{"bearer": token}] + [
                {"api_key": {"header": "Authorization", "value": word + token}}
                for word in ("Token ", "JWT ", "")
            ]
            yield from [*usual, *ways]

    def refresh(self, user: User) -> None:
        """It may end the session that it renews, so it comes first, with a login of its own."""
        session, form = self._session, self._form
        named = (o for o in self._operations if o.method == "POST" and "refresh" in o.path.lower())
        op = next((o for o in named if _LOGIN.search(text([o.path, o.body])) and not o.home), None)
        if not (op and form and self._api) or self.logins[0]["auth"] != NO_AUTH:
            return
        login = form.entry(user)
        given, entry = session.call(login), dict[str, Any](method="POST", auth=NO_AUTH)
        entry["path"] = self._prefix + op.path
        for name, value in given.cookies.items():
            kept = session.links.capture(login, f"{name} cookie", f"cookie.{name}", value)
            entry.setdefault("cookies", {})[name] = kept
        fields = [n for n in self._api.fields(op.body) if re.search("(?i)refresh|token", n)]
        for at, value in texts_in(given.body) if fields else ():
            if "refresh" in at.lower():
                kept = session.links.capture(login, "refresh token", at, value)
                entry[op.encoding] = {fields[0]: kept}
        if (reply := session.call(entry, op)).ok:
            session.keep("login to refresh", login, given)
            session.keep("refresh", entry, reply)
            session.entries[:] = [login, entry, *session.entries[:-2]]
        for earlier in self.logins:
            session.call(earlier)

    def reached(self) -> dict[Operation, list[Table]]:
        """The operations that the way in used. Only its entries name a profile."""
        found: dict[Operation, list[Table]] = {}
        ways = {(op.method, self._prefix + op.path): op for op in self._operations}
        for entry in self._session.entries:
            op = ways.get((entry.get("method", "GET"), entry["path"]))
            if op and "auth" in entry and entry["expect"]["status"] < 400:
                found.setdefault(op, []).append(entry)
        return found


def probes_of(api: Api) -> list[Table]:
    """Reads that may show whether a credential works."""
    reads = [op for op in plain_reads(api) if "admin" not in op.path]
    reads.sort(key=lambda op: (not _OF_ONESELF.search(op.path), len(op.place)))
    return [{"path": api.prefix + op.path} for op in reads]


def _asking(header: str) -> Table:
    """Stands in for a CSRF token that is not known yet."""
    return {"api_key": {"header": header, "value": "fetch"}}


def _inputs(reply: Reply) -> dict[str, str]:
    is_page = reply.ok and reply.body is None
    return Inputs(reply.response.text).values if is_page and reply.response else {}


def _inner(name: str) -> str:
    """`email` for `user[email]`."""
    return name.rpartition("[")[2].rstrip("]")


def texts_in(value: Any, at: str = "$") -> Iterator[tuple[str, str]]:
    for name, child in table(value).items():
        if isinstance(child, str):
            yield field_path(at, name), child
        yield from texts_in(child, field_path(at, name))


def _tokens(reply: Reply) -> list[tuple[str, str]]:
    found = [*texts_in(reply.body), *((f"header.{n}", v) for n, v in reply.headers.items())]
    found = [
        (at, value)
        for at, value in found
        if _TOKEN.search(at) and not re.search(r"(?i)refresh|expir|type|[cx]srf|control", at)
    ]
    return sorted(found, key=lambda pair: "access" not in pair[0].lower())
