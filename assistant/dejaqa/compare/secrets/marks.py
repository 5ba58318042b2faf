"""What a secret leaves behind, and what under a secret's name is plain data and stays.

A coarse mark keeps only a format. Requests and headers get those, and so did the bodies that
earlier versions stored. A fine mark also tells the sort of secret, and never any of its characters.
"""

from __future__ import annotations

import base64
import json

from dejaqa.compare.formats import REDACTED, format_of
from dejaqa.compare.names import words
from dejaqa.compare.patterns import lazy
from dejaqa.compare.secrets.detector import Secret
from dejaqa.compare.secrets.formats import SecretKind, Span, is_opaque, shaped
from dejaqa.compare.secrets.names import is_hinted, is_notable
from dejaqa.compare.secrets.records import NUMBER, is_message
from dejaqa.compare.secrets.values import KnownSecrets
from dejaqa.compare.times import ANY_TIME
from dejaqa.compare.values import Number

HIDDEN, JWT_MARK = "<redacted>", "<redacted:jwt>"
HASH, KEY = "<redacted:hash>", "<redacted:key>"
MASKED, SENTENCE = "<redacted:masked>", "<redacted:text>"

# What a program writes where it has no value. In a text, the detector stops at the space.
VOID = lazy(
    r"undefined|null|NULL|None|nil|NaN|[Tt]rue|[Ff]alse"
    r"|(?:\[|%5[Bb])object(?:(?: |\+|%20)[A-Z][a-z]+(?:\]|%5[Dd]))?"
)
_MASK = lazy(
    r"\*{3}|[•●]{3}|\A(?:[*#]+|x{3,}|X{3,})\Z|\A\S{0,12}(?:\.{3}|…)\S{0,8}\Z"
    r"|\A[\[<(_*]*(?i:redacted|filtered|hidden|masked|scrubbed)[\]>)_*]*\Z|\A<secret>\Z"
)
_SCHEME = lazy(r"(?i)(?:bearer|basic|token|api-?key) \S+|\S+ \S{16,}")
_RANDOM_RUN = lazy(r"[A-Za-z\d]{16}")
# These identify an account in pages and signed links, where anyone may read them.
_PUBLIC_KEYS = ("AKIA", "AIza")

_MEASURES = {
    *("length", "len", "size", "count", "bits", "rounds", "iterations", "cost", "attempts"),
    *("age", "ttl", "lifetime", "timeout", "period", "interval", "duration", "limit", "version"),
    *("days", "hours", "minutes", "seconds", "ms", "expires", "expiry", "expiration", "exp"),
    *("created", "updated", "changed", "issued", "at", "time", "date", "timestamp", "port"),
}
_AMOUNT = lazy(rf"{ANY_TIME}|{NUMBER.pattern} ?(?:ms|[smhd]|(?:second|minute|hour|day)s?)?")
_DESCRIPTORS = {"type", "kind", "status", "state", "mode", "algorithm", "scheme", "strength"}
_HOLDERS = {"pin", "code", "value", "key", "number"}
_TERM = lazy(r"[A-Za-z][\w-]{0,23}")
_SYMBOL = lazy(r"[a-z]{0,2}[A-Z]{3,4}|[A-Z]{2,5}")
_TRADED = {"base", "quote", "from", "to", "in", "out", "buy", "sell", "fee", "payment", "native"}
_STATE = lazy(
    r"(?:(?:not|pre|partially|auto)[ _-]?)?(?:[a-z]{3,12}ed|pending|processing|ok|yes|no|none"
    r"|allow|deny|success|failure|error|(?:in)?valid|(?:in)?active|full|partial|manual|automatic"
    r"|optional|unknown|review|void|basic|bearer|oauth2?|public|private|anonymous"
    r"|include|omit|same-origin)"
)
_PLAIN_ADDRESS = lazy(
    r"(?:https?://[a-z\d.-]+(?::\d+)?|/[a-z]{1,14})(?:/(?:v?\d|[a-z]{1,14})(?:[._-][a-z]{1,14})*)+/?"
)

_UNITS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
FINGERPRINT = lazy(r"<redacted:\d+>")
_LIFETIME = lazy(r"<redacted:jwt_(\d{1,12})([dhms])>")
_FINE = lazy(r"<redacted:(?:(jwt)_\w+|hash|key|masked|text)>")
_SORTED = lazy(r"<redacted:(?:(jwt)_\w+|hash|key)>")


def coarse_mark(secret: Secret, span: Span) -> str:
    text = secret.text[span.start : span.end]
    if span.is_number:
        scale = Number(text).scale
        return "0." + "0" * scale if scale else "0"
    if span.kind is SecretKind.IN_URL:
        return HIDDEN
    if REDACTED.fullmatch(text):
        return text
    found = format_of(text)
    return f"<redacted:{found.lower()}>" if found in ("UUID", "JWT") else HIDDEN


def fine_mark(secret: Secret, span: Span, known: KnownSecrets, issued_at: float | None) -> str:
    """`issued_at` is the server's time, where a token in this response is likely to be new."""
    text = secret.text[span.start : span.end]
    if REDACTED.fullmatch(text) or VOID.fullmatch(text):
        return text
    if is_data(secret) and not any(known.in_text(text)):
        return text
    mark = coarse_mark(secret, span)
    if mark == JWT_MARK and text == secret.text:
        return _jwt_mark(text, issued_at)
    return _sort_of(text, secret.names[-1] if secret.names else "") if mark == HIDDEN else mark


def _sort_of(text: str, name: str) -> str:
    if _MASK.search(text[:200]):
        return MASKED
    kinds = {span.kind for span in shaped(text)}
    if SecretKind.PASSWORD_HASH in kinds:
        return HASH
    is_vendors = SecretKind.VENDOR_KEY in kinds and not text.startswith(_PUBLIC_KEYS)
    if SecretKind.PRIVATE_KEY in kinds or (is_vendors and _RANDOM_RUN.search(text)):
        return KEY
    # A form's label or a validation message. It may yet be a passphrase, so it is not kept.
    is_label = text[0].isupper() and text.replace(" ", "").isalpha() and words(text) == words(name)
    is_sentence = is_message(text) or (" " in text and text[0].isupper() and len(text) < 200)
    is_scheme = "=" in text or bool(_SCHEME.fullmatch(text))
    return SENTENCE if is_label or (is_sentence and not (kinds or is_scheme)) else HIDDEN


def is_data(secret: Secret) -> bool:
    """Whether a value that only its place made a secret is a setting, state, symbol or address."""
    if not (secret.is_named and secret.names):
        return False
    text, name = secret.text, secret.names[-1]
    if _is_address(text):
        return True
    if len(text) > 40:
        return False
    *before, last = words(name) or ("",)
    if is_notable(name):
        if last == "token" and _TRADED.issuperset(before) and _SYMBOL.fullmatch(text):
            return True
        is_decision = last in ("authorization", "auth", "credentials") or (
            last == "token" and not before
        )
        is_word = text in (text.lower(), text.upper(), text.capitalize())
        return is_decision and is_word and bool(_STATE.fullmatch(text.lower()))
    # From here on it is a field of an object such as `password: {...}`.
    if len(secret.names) < 2 or not secret.is_field or not last.isalpha() or last in _HOLDERS:
        return False
    if secret.spans[0].is_number and len(text) <= (3 if last in ("min", "max") else 2):
        return True
    if last in _MEASURES or not {"min", "max", "expires"}.isdisjoint(before):
        return bool(_AMOUNT.fullmatch(text))
    return last in _DESCRIPTORS and bool(_TERM.fullmatch(text)) and not is_opaque(text)


def _is_address(text: str) -> bool:
    """Of where a secret is had, such as `/oauth/token`. A webhook's has random parts."""
    is_plain = len(text) <= 200 and _PLAIN_ADDRESS.fullmatch(text)
    return bool(is_plain) and is_hinted(text.rstrip("/").rpartition("/")[2])


def _jwt_mark(token: str, issued_at: float | None) -> str:
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        # A few seconds more, so that a tick of the clock cannot make 7 days 6.
        seconds = int(claims["exp"] - claims.get("iat", issued_at)) + 5
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return JWT_MARK
    if not 10 <= seconds < 10**10:
        return JWT_MARK
    unit = next(unit for unit, size in _UNITS.items() if seconds >= 2 * size)
    count = seconds // 10 * 10 if unit == "s" else seconds // _UNITS[unit]
    return f"<redacted:jwt_{count}{unit}>"


def lifetime(mark: str) -> int | None:
    """In seconds."""
    found = _LIFETIME.fullmatch(mark)
    return int(found[1]) * _UNITS[found[2]] if found else None


def coarsened(text: str) -> str:
    return _FINE.sub(lambda found: JWT_MARK if found[1] else HIDDEN, text)


def are_alike(old: str, new: str) -> bool:
    """Whether two texts differ only as one live secret differs from the next."""
    if bool(FINGERPRINT.fullmatch(old)) != bool(FINGERPRINT.fullmatch(new)):
        # The rule came or went since the baseline was made.
        return all(
            REDACTED.fullmatch(mark) and mark not in (MASKED, SENTENCE) for mark in (old, new)
        )
    was, now = lifetime(old), lifetime(new)
    if was and now:
        # Some servers add jitter, so that their tokens do not all expire at once.
        return max(was, now) <= 1.25 * min(was, now)
    old, new = (_SORTED.sub(lambda found: coarsened(found[0]), text) for text in (old, new))
    return old == new
