"""From a suite's request to one that can be sent."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

from dejaqa.api.bodies import filled_pairs, graphql_template, make_payload, url_encoded, utf8
from dejaqa.api.client import Outgoing
from dejaqa.api.expectations import expected_secrets
from dejaqa.api.redaction import Redactor
from dejaqa.api.secrets import sent_secrets
from dejaqa.api.variables import ABSOLUTE, DEFAULT_ENVIRONMENT, Known, Variables
from dejaqa.compare.secrets.values import is_distinctive
from dejaqa.compare.values import Json, as_text
from dejaqa.errors import CallError, UsageError, did_you_mean
from dejaqa.suite.auth import NO_AUTH, Auth, Profile
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Step
from dejaqa.suite.templates import fill_slots, is_verbatim, names_in, slots_in

_TIMEOUT = 30.0


def url_problem(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError as error:
        return str(error).partition(" as ")[0].lower()
    if parts.scheme not in ("http", "https"):
        return "it must start with http:// or https://"
    return None if host and " " not in host else "it names no host"


def require_url(url: str) -> str:
    """The URL as it may be shown."""
    shown = Redactor().url(url)
    if problem := url_problem(url):
        raise UsageError(f'"{shown}" is not a valid URL: {problem}. Correct it.')
    return shown


def with_query(url: str, values: Mapping[str, str]) -> str:
    """Sets these parameters, and leaves the others spelled as they are."""
    if not values:
        return url
    address, _, query = url.partition("#")[0].partition("?")
    kept = [p for p in query.split("&") if p and unquote_plus(p.partition("=")[0]) not in values]
    return f"{address}?{'&'.join([*kept, url_encoded(list(values.items()))])}"


def _cookie_value(value: str) -> str:
    """As it is written, unless that would make two cookies of it."""
    if ";" in value or not value.isprintable():
        return quote(utf8(value), safe="!#$%&'()*+-./:<=>?@[]^`{|}~\"")
    return value


class Builder:
    """Fills in a suite's requests for one environment."""

    def __init__(
        self,
        suite: Suite,
        environment: str,
        base_url: str | None = None,
        overrides: Known | None = None,
    ) -> None:
        known = suite.environments
        if known and environment not in (*known, DEFAULT_ENVIRONMENT) and not base_url:
            remedy = did_you_mean(environment, known) or f" It has: {', '.join(known)}."
            raise UsageError(f'suite "{suite.name}" has no environment "{environment}".{remedy}')
        self.suite = suite
        self.variables = Variables(suite, environment, overrides)
        self.written_url = base_url or self.variables.environment.base_url or suite.base_url
        self._shared_slots = frozenset(names_in([*suite.headers.values(), *suite.cookies.values()]))
        self._profiles: dict[str, Profile] = {}

    @property
    def has_base_url(self) -> bool:
        return bool(self.written_url)

    def base_url(self) -> str:
        if not self.written_url:
            raise UsageError(
                f'suite "{self.suite.name}" has no base_url. Add one, or pass --base-url.'
            )
        try:
            url = self.variables.text(self.written_url, {}).strip()
        except CallError as error:
            raise UsageError(f"base_url: {error}") from None
        if problem := url_problem(url):
            shown = Redactor().url(url)
            raise UsageError(f'the base URL "{shown}" is not valid: {problem}. Correct it.')
        return url.rstrip("/")

    def needs_base_url(self, step: Step) -> bool:
        return step.path is not None and not ABSOLUTE.match(step.path)

    def profile(self, choice: Auth | None) -> Profile:
        """None is the suite's. Another profile still takes the suite's certificates and proxy."""
        key = choice.model_dump_json() if choice else ""
        if key not in self._profiles:
            usual = self.variables.environment.auth or self.suite.auth
            named = self.suite.auth_profiles
            layers = [auth.resolved(named) for auth in (self.suite.auth, usual, choice) if auth]
            fields = {name: value for layer in layers for name, value in layer.connection().items()}
            own = layers[-1].model_dump(exclude_none=True) if layers else {}
            self._profiles[key] = Profile.model_validate(fields | own)
        return self._profiles[key]

    def profile_for(self, step: Step, known: Known) -> Profile:
        """The suite's credential is left out before the capture that it needs, as for the login."""
        profile = self.profile(step.auth)
        is_sent = step.auth or self._can_fill(profile.slots, known)
        return profile if is_sent else Profile.model_validate(profile.connection())

    def jar_for(self, step: Step, profile: Profile) -> str:
        """Each profile has its own cookies, or a session would hide a broken token check."""
        if not self.suite.cookie_jar:
            return f"of {step.name}"
        if self.suite.cookie_jar == "shared" and not isinstance(step, Repeat):
            return ""
        usual = self.variables.environment.auth or self.suite.auth
        choice, name = step.auth or usual, step.auth and step.auth.use
        is_apart = profile.has_credential or name == NO_AUTH or (name and choice != usual)
        return choice.use or choice.model_dump_json() if choice and is_apart else ""

    def is_link(self, step: Step, captured: Container[str]) -> bool:
        """Whether a response gave its address, and it names no credential of its own."""
        leading = next(names_in(step.address), "") if step.address.startswith("{{") else ""
        return leading in captured and (not step.auth or isinstance(step, Repeat))

    def slots_of(self, step: Step) -> frozenset[str]:
        in_profile = self.profile(step.auth).slots
        return step.slots.union(self._shared_slots, in_profile) - step.variables.keys()

    def known_to(self, step: Step, captured: Known) -> Known:
        own = {name: self.variables.json(value, captured) for name, value in step.variables.items()}
        return {**captured, **own}

    def _can_fill(self, slots: Iterable[str], known: Known) -> bool:
        return all(name in known or self.variables.has(name) for name in slots)

    def headers_and_cookies(self, step: Step, known: Known) -> list[dict[str, str]]:
        """A suite's header that needs a capture is sent only after it, so not to the login."""

        def merged(shared: dict[str, str], own: dict[str, str]) -> dict[str, str]:
            stated = set(map(str.lower, own))
            return {
                n: v
                for n, v in shared.items()
                if n.lower() not in stated and self._can_fill(names_in(v), known)
            } | own

        suite = self.suite
        shared = (
            (step.suite_headers, {}) if isinstance(step, Repeat) else (suite.headers, suite.cookies)
        )
        return [merged(shared[0], step.headers), merged(shared[1], step.cookies)]

    def _filled(self, templates: dict[str, str], known: Known) -> dict[str, str]:
        filled = {n: self.variables.text(v, known).strip() for n, v in templates.items()}
        for name, value in filled.items():
            if re.search(r"[\r\n\0]", value):
                raise CallError(f"the value of the header {name} holds a line break. Remove it.")
        return filled

    def build(self, step: Step, known: Known) -> Outgoing:
        """Without its auth profile, which may need a token first."""
        suite = self.suite
        headers, cookies = (self._filled(t, known) for t in self.headers_and_cookies(step, known))
        cookies = {name: _cookie_value(value) for name, value in cookies.items()}
        payload = make_payload(step, self.variables, known, suite.folder)
        if step.multipart is not None:
            # Only this Content-Type names the boundary.
            headers = {n: value for n, value in headers.items() if n.lower() != "content-type"}
        if payload.media_type and "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = payload.media_type
        url = self._url(step, known)
        follows = suite.follow_redirects if step.follow_redirects is None else step.follow_redirects
        fields: Json = [payload.fields, {name: known.get(name) for name in step.variables}]
        secrets = [
            *sent_secrets(url, headers, cookies, fields, suite.not_secret),
            *self.variables.secrets_in(self.slots_of(step)),
            *self._expected_secrets(step),
        ]
        return Outgoing(
            step.method,
            url,
            headers,
            payload.content or None,
            step.timeout or suite.timeout or _TIMEOUT,
            bool(follows),
            secrets,
            cookies,
            is_safe=step.is_safe,
        )

    def _expected_secrets(self, step: Step) -> Iterator[str]:
        """A service may show one in another place, as in an error."""
        for source, value in step.expect.values.items():
            found = expected_secrets(source, value, self.suite.not_secret)
            yield from (text for text in found if is_distinctive(text) and "{{" not in text)

    def _url(self, step: Step, known: Known) -> str:
        def piece(slot: re.Match[str]) -> str:
            name = slot[1]
            value = as_text(self.variables.lookup(name, known))
            is_in_path = name in names_in(step.address.partition("?")[0])
            if is_in_path and name not in step.variables and known.get(name, True) in ("", None):
                raise CallError(
                    f"the capture {{{{{name}}}}} is empty, so the path would name something else. "
                    "Check the request that captures it."
                )
            # What a server or a table gave stays one segment, unless it starts the address.
            is_whole = slot.start() == 0 and (ABSOLUTE.match(value) or slot[0] == step.address)
            if name not in known or is_whole or is_verbatim(slot):
                return value
            return quote(utf8(value), safe="") if value.strip(".") else "%2E" * len(value)

        url = fill_slots(step.address, piece).strip()
        given = [s.start() for s in slots_in(step.address) if s[1] in known and is_verbatim(s)]
        if (step.path is not None or 0 in given) and not ABSOLUTE.match(url):
            url = f"{self.base_url()}/{url.removeprefix('/')}" if url else self.base_url()
        if problem := url_problem(url):
            raise CallError(f'"{url}" is not a valid URL: {problem}. Correct it in the suite.')
        if given:
            self._require_own_host(url, fill_slots(step.address[: given[0]], piece))
        if isinstance(step, Repeat):
            url = re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)
        pairs = filled_pairs(step.query, self.variables, known)
        if step.graphql and step.method == "GET":
            parts = graphql_template(step.graphql).items()
            pairs += [(name, as_text(self.variables.json(part, known))) for name, part in parts]
        if pairs:
            url = url.partition("#")[0]
            url += ("&" if "?" in url else "?") + url_encoded(pairs)
        return url

    def _require_own_host(self, url: str, written: str) -> None:
        """A response may choose the path, but only the suite names a host."""
        listed = [written, self.base_url() if self.has_base_url else "", *self.suite.allow_hosts]
        allowed = {re.sub(r"^\w+://([^/?#]*@)?|[/?#].*", "", entry).lower() for entry in listed}
        parts = urlsplit(url)
        if allowed.isdisjoint({parts.hostname, parts.netloc.lower().rpartition("@")[2]}):
            raise CallError(
                f"a captured value leads to the host {parts.hostname}, so it was not sent. "
                "If that is meant, add the host to `allow_hosts` in the suite."
            )

    def fixed_secrets(self) -> Iterator[str]:
        """The secrets of every request, so that redaction does not depend on which ones run."""
        stand_ins = {name: "" for step in self.suite.steps for name in step.capture}
        for step in self.suite.steps:
            yield from self.variables.secrets_in(self.slots_of(step))
            with suppress(CallError, UsageError):
                yield from self.build(step, self.known_to(step, stand_ins)).secrets
        for profile in (*self.suite.auth_profiles.values(), *self._profiles.values()):
            for template in profile.secrets():
                with suppress(CallError):
                    yield self.variables.text(template, {})

    def secret_captures(self) -> set[str]:
        """The captures that some request sends in a secret's place."""
        places: list[Json] = [{**self.suite.headers, "cookie": [*self.suite.cookies.values()]}]
        for step in self.suite.steps:
            places += [
                {**step.headers, "cookie": [*step.cookies.values()]},
                {"secret": [*self.profile(step.auth).secrets()]},
                step.json_body,
                step.graphql.variables if step.graphql else None,
                {**dict(parse_qsl(step.address.partition("?")[2]))},
            ]
            for name, values in (step.query | (step.form or {})).items():
                places.append({name: [*values]})
        return {name for text in Redactor().named_secrets(places) for name in names_in(text)}
