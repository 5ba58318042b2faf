"""Secrets are redacted once, at capture. Presence, JSON type, emptiness and format are kept."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from dejaqa.compare.formats import REDACTED
from dejaqa.compare.names import words
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.cover import Cover
from dejaqa.compare.secrets.detector import Detector, Secret
from dejaqa.compare.secrets.formats import is_opaque
from dejaqa.compare.secrets.marks import HIDDEN as HIDDEN
from dejaqa.compare.secrets.marks import fine_mark, is_data
from dejaqa.compare.secrets.names import Names
from dejaqa.compare.secrets.values import KnownSecrets, is_distinctive
from dejaqa.compare.shapes import spots
from dejaqa.compare.values import Json
from dejaqa.suite.logins import LOGIN

_SESSION = re.compile("sess|sid|token|auth|jwt|[cx]srf|remember|key|secret|login", re.IGNORECASE)
_URL = re.compile(r"(\w+://)([^/?#]*@)?([^/?#]*)(.*)", re.DOTALL)
_TOKEN_PATH = re.compile(r"/(auth|jwt|([\w-]+[-_])?token(-auth|/refresh)?)/?$", re.IGNORECASE)
_COOKIE_FLAGS = ("", "secure", "httponly", "partitioned")
_ID_NAMES = (("id",), ("uuid",), ("guid",), ("uid",))


def _is_session_cookie(name: str, value: str) -> bool:
    """A cookie may also hold plain data, such as an account number, to be compared."""
    is_jumbled = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return is_distinctive(value) and (len(value) >= 16 or is_jumbled or bool(_SESSION.search(name)))


def _named(secrets: Iterable[Secret]) -> Iterator[str]:
    return (s.text for s in secrets if s.is_named and not (s.is_name or s.spans[0].is_number))


class Redactor(Cover):
    """Puts a placeholder in the place of each secret that the detector finds."""

    def __init__(self, known: Iterable[str] = (), not_secret: Iterable[str] = ()) -> None:
        super().__init__(Detector(Names(not_secret), KnownSecrets(known)))

    def learn(self, secrets: Iterable[str]) -> None:
        self.detector.known.learn(secrets)

    def named_secrets(self, value: Json) -> Iterator[str]:
        """The strings in a value that stand under a secret's name."""
        return _named(self.detector.in_value(value))

    def value(self, value: Json, is_secret: bool = False) -> Json:
        return self.without(value, self.detector.in_value(value, is_secret))

    def header(self, name: str, value: str) -> str:
        """A switch is no secret, and nor is the flag in `token=x; HttpOnly`."""
        if value.lower() in ("true", "false"):
            return value
        pieces = value.split(";")
        while pieces[1:] and pieces[-1].strip().lower() in _COOKIE_FLAGS:
            pieces.pop()
        rest = ";".join(pieces)
        return self.text(rest, self.detector.in_header(name, rest)) + value[len(rest) :]

    def url(self, url: str) -> str:
        """The host stays readable even if a password happens to spell part of it."""
        found = _URL.match(url)
        if not found:
            return self.text(url)
        host, rest = f"//{found[3]}", found[4]
        spans = [
            span._replace(start=span.start - len(host), end=span.end - len(host))
            for span in self.detector.in_text(host + rest)
            if span.start >= len(host)
        ]
        path = self.text(self.covered(Secret((), rest, tuple(spans))))
        return found[1] + (f"{HIDDEN}@" if found[2] else "") + found[3] + path

    def issued(self, response: Response) -> set[str]:
        """The secrets that a response names, in its body or its headers."""
        is_json = response.body.kind == "json"
        return self._issued(response, self.detector.in_body(response) if is_json else [])

    def in_cookie(self, name: str, value: str) -> list[str]:
        """Its value, if that is a session's."""
        name, value = name.strip(' "'), value.strip(' "')
        is_secret = _is_session_cookie(name, value) and not self.detector.names.is_exempt(name)
        return [unquote(value)] if is_secret else []

    def _issued(self, response: Response, in_body: list[Secret]) -> set[str]:
        found, names = set(_named(s for s in in_body if not is_data(s))), self.detector.names
        for header, lines in response.headers.items():
            for line in lines.split("\n") if header == "set-cookie" else ():
                found.update(self.in_cookie(*line.partition(";")[0].partition("=")[::2]))
            if header != "set-cookie" and names.holds(header, lines):
                found.add(lines.rpartition(" ")[2])
        return {text for text in found if is_distinctive(text) and not REDACTED.search(text)}

    def _granted(self, response: Response, has_named: bool) -> set[str]:
        """What is long and random in the answer to a login is its token, under whatever name."""
        path = response.url.partition("?")[0] if response.method == "POST" else ""
        if response.status >= 400 or not (LOGIN.search(path) or _TOKEN_PATH.search(path)):
            return set()
        body = response.body.value if response.body.kind == "json" else response.text.strip()
        random = {
            (spot.value, words(spot.name)[-1:] in _ID_NAMES)
            for spot in spots(body)
            if isinstance(spot.value, str) and len(spot.value) >= 20 and is_opaque(spot.value)
            if not self.detector.names.is_exempt(spot.name)
        }
        # An id is the user's, unless nothing else could be the session.
        has_other = has_named or not all(is_id for _, is_id in random)
        return {text for text, is_id in random if not (is_id and has_other)}

    def response(self, response: Response) -> Response:
        """A secret that it names is also hidden wherever else it repeats it."""
        is_json, known, redactor = response.body.kind == "json", self.detector.known, self
        secrets = self.detector.in_body(response) if is_json else []
        issued = self._issued(response, secrets)
        issued |= self._granted(response, has_named=bool(issued))
        if issued := {text for text in issued if text not in known}:
            redactor = Redactor()
            redactor.detector = Detector(self.detector.names, known.including(issued))
            secrets = redactor.detector.in_body(response) if is_json else []
        headers = {
            name: "\n".join(redactor.header(name, line) for line in value.split("\n"))
            for name, value in response.headers.items()
        }
        text = response.text if response.binary else redactor._body(response, secrets)
        return replace(response, text=text, headers=headers, url=redactor.url(response.url))

    def _body(self, response: Response, secrets: list[Secret]) -> str:
        if not secrets and response.body.kind == "json" and response.body.syntax != "XML":
            return response.text
        issued_at = response.clock if response.method == "POST" else None
        mark = partial(fine_mark, known=self.detector.known, issued_at=issued_at)
        cover = self if response.is_coarse else Cover(self.detector, mark)
        text, body = response.text, response.body
        if body.kind != "json":
            return cover.body(response)
        is_open = any(s.is_name or cover.covered(s) != s.text for s in secrets)
        # XML may also hold a secret in a comment, which its structure leaves out.
        if is_open or (body.syntax == "XML" and self.text(text) != text):
            return response.with_value(cover.without(body.value, secrets)).text
        return text
