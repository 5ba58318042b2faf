"""The secrets that a request carries, so that a response cannot echo them into the store."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, urlsplit

from dejaqa.compare.secrets.detector import Detector, Secret
from dejaqa.compare.secrets.formats import SecretKind, is_jumbled
from dejaqa.compare.secrets.names import Names, is_secret_name
from dejaqa.compare.secrets.values import is_distinctive
from dejaqa.compare.values import Json


def basic_credential(username: str, password: str) -> str:
    return base64.b64encode(f"{username}:{password}".encode(errors="replace")).decode()


def sent_secrets(
    url: str, headers: dict[str, str], cookies: dict[str, str], fields: Json, not_secret: list[str]
) -> Iterator[str]:
    parts = urlsplit(url)
    if parts.username or parts.password:
        username, password = unquote(parts.username or ""), unquote(parts.password or "")
        yield from (password or username, basic_credential(username, password))
    named: list[Json] = [{name: value} for name, value in parse_qsl(parts.query)]
    texts: list[Json] = [[text] for text in (url, *headers.values())]
    for secret in Detector(Names(not_secret)).in_value([*named, fields, {**cookies}, texts]):
        yield from _revealed(secret)
    yield from (
        unquote(v) for name, v in cookies.items() if is_distinctive(v) and name not in not_secret
    )
    for name, value in headers.items():
        if name.lower() == "cookie":
            yield from filter(is_distinctive, re.findall(r"=([^;]+)", value))
        elif is_secret_name(name):
            scheme, _, rest = value.partition(" ")
            if scheme.lower() not in ("bearer", "basic", "token") or rest:
                yield rest or value
            if scheme.lower() == "basic":
                yield from _basic_password(rest)


def _revealed(secret: Secret) -> Iterator[str]:
    """As the service reads it, which is also how it may echo it."""
    for span in (span for span in secret.spans if not span.is_number):
        text = secret.text[span.start : span.end]
        is_quoted = secret.text[span.end : span.end + 1] in ('"', "'")
        if secret.is_named:
            yield text
        # A bare word may be a field's name, as in GraphQL's `{ token: access_token }`.
        elif is_jumbled(text) or (is_quoted and span.kind is SecretKind.NAMED):
            yield from (text, unquote(text), re.sub(r"\\(.)", r"\1", text))


def _basic_password(encoded: str) -> list[str]:
    try:
        return [base64.b64decode(encoded).decode().partition(":")[2]]
    except ValueError:
        return []
