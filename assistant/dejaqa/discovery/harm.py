"""What is never called unless it is named, by the words of its path and of its body."""

from __future__ import annotations

from itertools import pairwise

from dejaqa.compare.names import words
from dejaqa.discovery.operations import Api, Operation
from dejaqa.importers.documents import table
from dejaqa.wording import singular

_LOGOUT = {"logout", "signout", "logoff"}
_CALLS_OTHERS = "it makes the service call others"
_WRITES = {
    "it handles passwords or credentials": "password passwd credential token session totp mfa otp",
    "it changes an account": "me self whoami register registration signup auth oauth",
    "it acts in bulk": "bulk batch all purge flush truncate wipe",
    "it is administrative": "admin administration sudo shutdown restart maintenance database",
    "it would put the record out of reach": "rename",
    _CALLS_OTHERS: "hook webhook mirror migrate invite invitation",
}
_VERBS = "delete remove destroy reset clear purge flush shutdown restart reboot revoke unsubscribe"
_SEARCHES = "search query filter find lookup count paginate list history preview"
# On a record, these may change it, as validating an invoice does.
_SUMS = "validate calculate estimate quote render markdown markup get"
_READING = ("get", "read", "list", "search", "count", "find")
_ADDRESSES = {"host", "hostname", "bucket", "endpoint", "url", "uri", "dsn", "container", "broker"}
_LOGINS = {"port", "password", "pass", "secret", "credentials", "token", "auth"}
_KEYS = {"api", "access", "account", "private"}


def _words(op: Operation) -> set[str]:
    found = [word for segment in op.place for word in words(segment)]
    pairs = ("".join(pair) for pair in pairwise(found))
    return {*found, *map(singular, found), *pairs}


def is_logout(op: Operation) -> bool:
    return bool(_words(op) & _LOGOUT)


def is_search(op: Operation) -> bool:
    """A POST that only reads."""
    if op.method != "POST" or not op.tail or op.has_rows or "201" in op.responses:
        return False
    last = words(op.tail[-1]) or ("",)
    ends = {last[0], last[-1]}
    if op.verb in ("create", "add") or "read" in last:
        return False
    is_general = not op.home and (op.verb in _READING or ends & set(_SUMS.split()))
    return bool(is_general or ends & set(_SEARCHES.split()))


def is_read(op: Operation) -> bool:
    return op.method in ("GET", "HEAD") or is_search(op)


def _connects(op: Operation) -> bool:
    """A body with an address and a way in describes another system, which the service will try."""
    names = [words(name) for name in table(op.body.get("properties"))]
    has_login = any(
        _LOGINS.intersection(name) or (name[-1:] == ("key",) and _KEYS.intersection(name))
        for name in names
    )
    return has_login and any(_ADDRESSES.intersection(name[-1:]) for name in names)


def reason_to_leave(op: Operation) -> str | None:
    if is_logout(op):
        return "it logs out"
    if op.method in ("GET", "HEAD"):
        is_verb = op.tail and set(words(op.tail[-1])[:1]) & set(_VERBS.split())
        return "its name says that it changes something" if is_verb else None
    found = _words(op)
    if op.method == "POST" and not op.home and op.noun == "user":
        return "it changes an account"
    named = (reason for reason, names in _WRITES.items() if found & set(names.split()))
    return next(named, _CALLS_OTHERS if _connects(op) else None)


def plain_reads(api: Api) -> list[Operation]:
    """Those that name no record, and do no harm."""
    return [o for o in api.operations if o.method == "GET" and not (o.home or reason_to_leave(o))]
