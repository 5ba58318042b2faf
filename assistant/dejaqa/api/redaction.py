"""Secrets are redacted once, at capture. Presence, JSON type, emptiness and format are kept."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from dejaqa.compare.formats import REDACTED, format_of
from dejaqa.compare.names import words
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.detector import Detector, Secret
from dejaqa.compare.secrets.formats import SecretKind, Span, is_opaque
from dejaqa.compare.secrets.names import Names
from dejaqa.compare.secrets.values import KnownSecrets, is_distinctive
from dejaqa.compare.shapes import spots
from dejaqa.compare.values import Json, Number, make_object, pairs_of
from dejaqa.suite.request import LOGIN

HIDDEN = "<redacted>"

_SESSION = re.compile("sess|sid|token|auth|jwt|[cx]srf|remember|key|secret|login", re.IGNORECASE)
_WORD = re.compile(r"[\w.+/=-]+")
_URL = re.compile(r"(\w+://)([^/?#]*@)?([^/?#]*)(.*)", re.DOTALL)
_TOKEN_PATH = re.compile(r"/(auth|jwt|([\w-]+[-_])?token(-auth|/refresh)?)/?$", re.IGNORECASE)
_COOKIE_FLAGS = ("", "secure", "httponly", "partitioned")
_ID_NAMES = (("id",), ("uuid",), ("guid",), ("uid",))
# A placeholder can change how the text around it reads, so a changed text is read again.
_READINGS = 4


def placeholder(secret: str) -> str:
    if not secret or REDACTED.fullmatch(secret):
        return secret
    found = format_of(secret)
    return f"<redacted:{found.lower()}>" if found in ("UUID", "JWT") else HIDDEN


def _is_session_cookie(name: str, value: str) -> bool:
    """A cookie may also hold plain data, such as an account number, to be compared."""
    is_jumbled = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return is_distinctive(value) and (len(value) >= 16 or is_jumbled or bool(_SESSION.search(name)))


def _covered(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end, kind, is_number in spans:
        cover = (_zero if is_number else placeholder)(text[start:end])
        pieces += [text[done:start], HIDDEN if kind is SecretKind.IN_URL else cover]
        done = end
    return "".join(pieces) + text[done:]


def _stands_alone(text: str, span: Span) -> bool:
    """Whether it is all of the text, or one word in quotes, so that the rest reads the same."""
    around = text[max(0, span.start - 1) : span.start] + text[span.end : span.end + 1]
    return not around or (around in ('""', "''") and bool(_WORD.fullmatch(text, *span[:2])))


def _zero(number: str) -> str:
    scale = Number(number).scale
    return "0." + "0" * scale if scale else "0"


def _named(secrets: Iterable[Secret]) -> Iterator[str]:
    return (s.text for s in secrets if s.is_named and not (s.is_name or s.spans[0].is_number))


class Redactor:
    """Puts a placeholder in the place of each secret that the detector finds."""

    def __init__(self, known: Iterable[str] = (), not_secret: Iterable[str] = ()) -> None:
        self.detector = Detector(Names(not_secret), KnownSecrets(known))

    def learn(self, secrets: Iterable[str]) -> None:
        self.detector.known.learn(secrets)

    def named_secrets(self, value: Json, is_secret: bool = False) -> Iterator[str]:
        """The strings in a value that stand under a secret's name."""
        return _named(self.detector.in_value(value, is_secret))

    def text(self, text: str) -> str:
        return self._text(text, self.detector.in_text(text))

    def _text(self, text: str, spans: Sequence[Span]) -> str:
        for _ in range(_READINGS):
            hidden = _covered(text, spans)
            if hidden == text or all(_stands_alone(text, span) for span in spans):
                return hidden
            text, spans = hidden, self.detector.in_text(hidden)
        return text

    def value(self, value: Json, is_secret: bool = False) -> Json:
        return self.without(value, self.detector.in_value(value, is_secret))

    def without(self, value: Json, secrets: Iterable[Secret], depth: int = 0) -> Json:
        """The value with these of its secrets hidden. They are in the detector's order."""
        if not isinstance(value, list | dict):
            for secret in secrets:
                if isinstance(value, str):
                    value = self._text(secret.text, secret.spans)
                else:
                    value = Number(_zero(secret.text))
            return value
        pairs = [*pairs_of(value)] if isinstance(value, dict) else [("", v) for v in value]
        for at, below in groupby(secrets, lambda secret: secret.route[depth]):
            (name, child), inner = pairs[at], list(below)
            if inner[0].is_name and len(inner[0].route) == depth + 1:
                # The position keeps such keys apart, and marks them as ids.
                name, inner = f"redacted-{at:04}", inner[1:]
            pairs[at] = name, self.without(child, inner, depth + 1)
        return make_object(pairs) if isinstance(value, dict) else [child for _, child in pairs]

    def header(self, name: str, value: str) -> str:
        """A switch is no secret, and nor is the flag in `token=x; HttpOnly`."""
        if value.lower() in ("true", "false"):
            return value
        pieces = value.split(";")
        while pieces[1:] and pieces[-1].strip().lower() in _COOKIE_FLAGS:
            pieces.pop()
        rest = ";".join(pieces)
        return self._text(rest, self.detector.in_header(name, rest)) + value[len(rest) :]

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
        path = self.text(_covered(rest, spans))
        return found[1] + (f"{HIDDEN}@" if found[2] else "") + found[3] + path

    def issued(self, response: Response) -> set[str]:
        """The secrets that a response names, in its body or its headers."""
        is_json = response.body.kind == "json"
        return self._issued(response, self.detector.in_body(response) if is_json else [])

    def _issued(self, response: Response, in_body: list[Secret]) -> set[str]:
        found, names = set(_named(in_body)), self.detector.names
        for header, lines in response.headers.items():
            for line in lines.split("\n") if header == "set-cookie" else ():
                name, _, value = (
                    part.strip(' "') for part in line.partition(";")[0].partition("=")
                )
                if _is_session_cookie(name, value) and not names.is_exempt(name):
                    found.add(unquote(value))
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
        text = redactor._json(response, secrets) if is_json else redactor._other(response)
        return replace(response, text=text, headers=headers, url=redactor.url(response.url))

    def _json(self, response: Response, secrets: list[Secret]) -> str:
        text, body = response.text, response.body
        is_open = any(s.is_name or _covered(s.text, s.spans) != s.text for s in secrets)
        # XML may also hold a secret in a comment, which its structure leaves out.
        if is_open or (body.syntax == "XML" and self.text(text) != text):
            return response.with_value(self.without(body.value, secrets)).text
        return text

    def _other(self, response: Response) -> str:
        if response.binary:
            return response.text
        # First, since what only looks like a table would get new quotes around its secrets.
        text = self.text(response.text)
        if not (table := self.detector.table(replace(response, text=text))):
            return text
        named = (secret for secret in self.detector.in_value(table.value) if secret.is_named)
        hidden: Any = self.without(table.value, named)
        out = io.StringIO()
        writer = csv.writer(out, delimiter=table.delimiter, lineterminator="\n")
        writer.writerows([hidden["columns"], *hidden["rows"]])
        return self.text(out.getvalue())
