"""Card numbers, IBANs and national ids: personal data that needs no `redact` rule."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from dejaqa.compare.names import words


class _Kind(NamedTuple):
    # What a text that holds one must contain, once each digit is 0, each capital A and each
    # separator a dash. Looking for these is many times quicker than the pattern.
    hints: tuple[bytes, ...]
    pattern: str
    # The module of python-stdnum that knows its check digits.
    checker: str | None


_ISSUER = r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|3\d{3}|6\d{3})"
_BARE_CARD = _Kind(
    (b"0" * 14,), r"(?:4\d|5[1-5]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[068]\d{12}", "luhn"
)
_KINDS = (
    _BARE_CARD,
    _Kind((b"0000-0000-0000",), rf"{_ISSUER}(?:[ -]\d{{4}}){{3}}(?:[ -]\d{{3}})?", "luhn"),
    _Kind((b"0000-000000-0000",), r"3\d{3}[ -]\d{6}[ -]\d{4,5}", "luhn"),
    _Kind(
        (b"AA00",), r"[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)", "iban"
    ),
    # The national ids whose looks rule out chance: US, UK, Brazil, China, Italy, Sweden, Swiss.
    _Kind((b"000-00-0000",), r"\d{3}-\d\d-\d{4}", None),
    _Kind((b"AA-00-00-00-A",), r"[A-Z]{2} \d\d \d\d \d\d [A-D]", None),
    _Kind((b"000-000-000-00",), r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    _Kind((b"0" * 17,), r"[1-8]\d{5}(?:19|20)\d{9}[\dX]", "cn.ric"),
    _Kind((b"AA00",), r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]", "it.codicefiscale"),
    _Kind((b"000000-0000",), r"(?:19|20)?\d{6}-\d{4}", "se.personnummer"),
    _Kind((b"000-0000-0000-00",), r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn"),
)
_ANY_HINT = re.compile(b"|".join(hint for kind in _KINDS for hint in kind.hints))
_LOOKS = bytes.maketrans(
    f"{string.digits}{string.ascii_uppercase} .".encode(), b"0" * 10 + b"A" * 26 + b"--"
)
# Not a part of a longer id, of a fraction, or of a hash that stands for personal data.
_ALONE = (
    r"(?<![0-9A-Za-z])(?<!\d[.-])(?<![0-9A-Fa-f]{4}-)(?:%s)"
    r"(?![0-9A-Za-z]|[.-]\d|(?<=:\d{4}-\d{4}-\d{4}-\d{4})>)"
)
_NAME = re.compile(
    r"""(?:.*_)?(?:
    (?:ssn|iban|nino|cpf|curp|aadhaar|bsn|pesel|personnummer|dni|nric|passport|social_security
      |national_(?:id|identity|insurance)|tax_?(?:payer_)?id|id_card|drivers?_licen[cs]e
      |(?:credit_?|debit_?)?card)_?(?:number|num|no|nr)?
    |cc_?(?:number|num))""",
    re.VERBOSE,
)
_NAME_HINTS = (
    *("ssn", "iban", "nino", "cpf", "curp", "aadhaar", "bsn", "pesel", "personn", "dni", "nric"),
    *("passport", "social", "national", "tax", "card", "licen", "cc_n", "ccn"),
)
_NUMBER = re.compile(r"(?=(?:\D*\d){6})[0-9A-Z][0-9A-Z ./-]{5,41}")
_ID_WORDS = frozenset({"id", "ids", "key", "ref", "sku", "seq", "hash", "nonce", "tracking"})


@lru_cache(maxsize=8192)
def is_number_name(name: str) -> bool:
    return bool(_NAME.fullmatch("_".join(words(name))))


def is_named_number(name: str, value: str) -> bool:
    """Under such a name, wrong check digits do not matter. A masked number stays readable."""
    return is_number_name(name) and bool(_NUMBER.fullmatch(value))


def _likely(text: str) -> list[_Kind]:
    looks = text.encode(errors="replace").translate(_LOOKS)
    # One search is quicker for a short text, and a search for each hint for a long one.
    if len(looks) < 200 and not _ANY_HINT.search(looks):
        return []
    return [kind for kind in _KINDS if any(map(looks.__contains__, kind.hints))]


def may_hold_number(text: str) -> bool:
    return any(map(text.lower().__contains__, _NAME_HINTS)) or shows_number(text)


def shows_number(text: str) -> bool:
    """By its looks alone."""
    return hide_numbers(text, lambda _: "") != text


def hide_numbers(text: str, hide: Callable[[str], str], name: str = "") -> str:
    """`name` is that of the field which holds the text."""
    if is_named_number(name, text):
        return hide(text)
    for kind in _likely(text) if len(text) > 10 else ():
        # One long id in ten has a card's check digit.
        if kind is not _BARE_CARD or _ID_WORDS.isdisjoint(words(name)):
            text = _hide_kind(text, kind, hide)
    return text


def _hide_kind(text: str, kind: _Kind, hide: Callable[[str], str]) -> str:
    def hidden(found: re.Match[str]) -> str:
        # Where it is written in groups, the last may be the next word.
        for number in (found[0], found[0].rpartition(" ")[0] if len(found[0]) > 19 else ""):
            if number and _is_valid(kind, number):
                return hide(number) + found[0][len(number) :]
        return found[0]

    return re.sub(_ALONE % kind.pattern, hidden, text)


def _is_valid(kind: _Kind, number: str) -> bool:
    if kind.checker is None:
        return True
    compact = re.sub("[ -]", "", number) if kind.checker == "luhn" else number
    return bool(import_module(f"stdnum.{kind.checker}").is_valid(compact))
