"""What is never called unless it is named, by the words of its path."""

from __future__ import annotations

from itertools import pairwise

from dejaqa.compare.names import words
from dejaqa.discovery.operations import Operation, singular

_LOGOUT = {"logout", "signout", "logoff"}
_WRITES = {
    "it handles passwords or credentials": "password passwd credential token session totp mfa otp",
    "it changes an account": "me self whoami register registration signup auth oauth",
    "it acts in bulk": "bulk batch all purge flush truncate wipe",
    "it is administrative": "admin administration sudo shutdown restart maintenance database",
    "it would put the record out of reach": "rename",
    "it makes the service call others": "hook webhook mirror migrate invite invitation",
}
_VERBS = "delete remove destroy reset clear purge flush shutdown restart reboot revoke unsubscribe"
_SEARCHES = """search query filter find lookup count paginate list history preview validate
calculate estimate render markdown markup"""


def _words(op: Operation) -> set[str]:
    found = [word for segment in op.place for word in words(segment)]
    pairs = ("".join(pair) for pair in pairwise(found))
    return {*found, *map(singular, found), *pairs}


def is_logout(op: Operation) -> bool:
    return bool(_words(op) & _LOGOUT)


def is_search(op: Operation) -> bool:
    """A POST that only reads."""
    last = words(op.tail[-1]) if op.tail else ()
    is_named = last and {last[0], last[-1]} & set(_SEARCHES.split())
    return op.method == "POST" and bool(is_named) and "201" not in op.responses


def reason_to_leave(op: Operation) -> str | None:
    if is_logout(op):
        return "it logs out"
    if op.method in ("GET", "HEAD"):
        is_verb = op.tail and set(words(op.tail[-1])[:1]) & set(_VERBS.split())
        return "its name says that it changes something" if is_verb else None
    found = _words(op)
    if op.method == "POST" and not op.home and op.noun == "user":
        return "it changes an account"
    return next((reason for reason, names in _WRITES.items() if found & set(names.split())), None)
