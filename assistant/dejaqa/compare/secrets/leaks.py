"""Which of the secrets in a redacted body a client has no business seeing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from dejaqa.compare.formats import REDACTED
from dejaqa.compare.names import is_entry_key, words
from dejaqa.compare.patterns import lazy
from dejaqa.compare.profile import Node
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.detector import Detector, Secret
from dejaqa.compare.secrets.marks import HASH, KEY, MASKED, SENTENCE, coarsened
from dejaqa.compare.secrets.marks import JWT_MARK as JWT
from dejaqa.compare.secrets.names import is_notable
from dejaqa.compare.secrets.traces import is_frames, may_hold_trace, trace_in
from dejaqa.compare.values import Json, field_path, pairs_of, quote

Steps = tuple[str | int, ...]


class Role(StrEnum):
    PASSWORD = "a password"
    HASH = "a password hash"
    KEY = "a key or a secret"
    TOKEN = "a token"


# The first that ends a name's words decides. Any other name, such as that of a cursor, a CSRF token
# or a voucher's code, is redacted to be safe, and is no leak.
_ROLES: list[tuple[Role | None, str]] = [
    (None, r"(?:has|is|use|require[sd]?|needs?|show|allow|forgot|public|publishable) .*"),
    (Role.HASH, r"(?:password|passwd|pwd|pass) ?(?:hash|digest|salt)|(?:hashed|encrypted) pass\w+"),
    (Role.KEY, r"(?:temp|temporary|initial|generated|one time|app) password"),
    (Role.PASSWORD, r"\w*(?:passwords?|passwd|passphrase)(?: \w+)?|pass phrase|pwd?|pass|cv[vc]"),
    (
        Role.KEY,
        r"\w*secrets?(?: \w+){0,2}|credentials?|passcode|t?otp|(?:recovery|backup|seed) \w+"
        r"|(?:api|private|access|signing|encryption|auth|master|admin|service|account|shared|hmac"
        r"|ssh|tls|primary|secondary|subscription) ?keys?(?: data)?"
        r"|(?:reset|password|verification|confirmation|activation|remember|admin|root|bot|service"
        r"|private|secret|personal) tokens?",
    ),
    (
        Role.TOKEN,
        r"^tokens?|(?:access|o?auth|authentication|refresh|id|api|session|bearer|user) ?tokens?"
        r"|jwt|authorization|^cookies?|session key|j?sessionid|phpsessid",
    ),
]
_ROLE_PATTERNS = [(role, lazy(rf"\b(?:{pattern})$")) for role, pattern in _ROLES]
_PAGING = {"page", "paging", "pagination", "cursor", "next", "prev", "previous", "csrf", "xsrf"}
# A schema, a form or a list of messages speaks of secrets, and holds none.
_SPEAKING = {
    *("properties", "components", "definitions", "defs", "schema", "example", "examples"),
    *("errors", "messages", "labels", "translations", "i18n", "placeholders"),
}
_PUBLIC_PARTS = {
    *("id", "name", "user", "username", "login", "email", "host", "url", "type", "title", "label"),
    *("description", "format", "pattern", "placeholder", "provider", "scope", "scopes", "prefix"),
    *("hint", "region", "path", "file", "ref", "at", "by", "message", "status", "chars"),
}
_OF_GRANT = {"expires", "expiry", "expiration", "ttl", "scope", "token"}
_OF_RECORD = {"id", "name", "username", "email"}
_MOST_FIELDS = 100
_OF_CALL = {"request", "trace", "correlation", "error"}
_LOGIN = lazy(r"(?i)log.?(?:in|on)|sign.?(?:in|up)|register|auth|token|session|refresh|jwt")
_VAULT = lazy(r"(?i)secret|credential|keys?\b|token|otp|mfa|2fa")
_LABEL = lazy(
    r"""(?<![\w.-])([\w.-]++)(?:[^\w<&]|&\w+;|</?\w+>|type=\W?(?:hidden|text)\b"""
    r"""|\b(?:value|content|Bearer|Basic|Token)\b)*+\Z"""
)
_DSN = lazy(r"://[^\s/:@]*:\Z")
_IN_LINK = lazy(r"[?&#;][\w.-]+=\Z|://\S*\Z")
# A redacted number is a zero, and so is many a flag, so only these very names count.
_NUMERIC = ("password", "passcode", "otp", "cvv", "cvc")
_ZEROED = lazy(rf'"(?:{"|".join(_NUMERIC)})"\s*:\s*0')
_DETECTOR = Detector()


@dataclass(frozen=True)
class Leak:
    """`path` stands for all members of a list or a map, and `steps` lead to this one."""

    path: str
    steps: Steps
    what: str
    # What tells it from other secrets: where it is, and what it is called there.
    place: str
    is_whole: bool = True
    # The client asked for it, as with a login's token, so it must not go missing.
    is_issued: bool = False
    # It may appear with no alarm.
    is_expected: bool = False
    # Only its looks tell what it is, and another secret in its place may have none.
    is_by_looks: bool = False

    @property
    def is_trace(self) -> bool:
        return not isinstance(self.what, Role)


def leaks_in(response: Response, profile: Node | None = None) -> list[Leak]:
    if response.binary:
        return []
    found: list[Leak] = []
    names: dict[int, list[str]] = {}
    is_marked = "<redacted" in response.text or _ZEROED.search(response.text)
    has_signs = may_hold_trace(response.text)
    is_json = (is_marked or has_signs) and response.body.kind == "json"
    if is_marked:
        for secret in _DETECTOR.in_body(response):
            steps = _steps(response.body.value, secret.route, names) if is_json else ()
            found += () if secret.is_name else _leaks(secret, steps, response, profile)
    if has_signs:
        for steps, what in _traces(response.body.value if is_json else response.text, ()):
            path = general_path(steps, profile)
            is_issued = _is_of_failed_job(response, steps)
            found.append(Leak(path, steps, what, f"{path} trace", is_issued=is_issued))
    return found


def _is_of_failed_job(response: Response, steps: Steps) -> bool:
    """A monitor's record of a failure has a trace as its data, unlike the server's own error."""
    record = value_at(response.body.value, steps[:-1]) if steps else None
    if response.status >= 400 or not isinstance(record, dict):
        return False
    said = {words(name): value for name, value in islice(record.items(), _MOST_FIELDS)}
    has_id = any(n[-1:] in (("id",), ("uuid",)) and _OF_CALL.isdisjoint(n) for n in said)
    states = (str(said.get((name,))).lower() for name in ("state", "status"))
    return has_id and any(state.startswith(("fail", "dead", "retry")) for state in states)


def general_path(steps: Steps, node: Node | None) -> str:
    """Only a profile knows a map whose keys are plain words."""
    path = "$"
    for step in steps:
        if isinstance(step, int):
            path, node = f"{path}[*]", node and node.members
        elif node.is_entry(step) if node else is_entry_key(step):
            path, node = f"{path}.*", node and node.entries
        else:
            path, node = field_path(path, step), node and node.fields.get(step)
    return path


def value_at(value: Any, steps: Steps) -> Any:
    for step in steps:
        value = value[step]
    return value


def _steps(value: Json, route: Sequence[int], names: dict[int, list[str]]) -> Steps:
    """`names` remembers each object's keys, since a large one may hold many secrets."""
    steps: list[str | int] = []
    for at in route:
        if isinstance(value, dict) and id(value) not in names:
            names[id(value)] = [name for name, _ in pairs_of(value)]
        # Under a duplicate key, the route may lead into a value that the last one has replaced.
        if isinstance(value, dict) and at < len(names[id(value)]):
            name = names[id(value)][at]
            steps.append(name)
            value = value[name]
        elif isinstance(value, list) and at < len(value):
            steps.append(at)
            value = value[at]
        else:
            break
    return tuple(steps)


def _traces(value: Json, steps: Steps) -> Iterator[tuple[Steps, str]]:
    if isinstance(value, str):
        if len(value) > 15 and (what := trace_in(value)):
            yield steps, what
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from _traces(child, (*steps, name))
    elif isinstance(value, list) and is_frames(str(steps[-1]) if steps else "", value):
        yield steps, "a stack trace"
    elif isinstance(value, list):
        for at, child in enumerate(value):
            yield from _traces(child, (*steps, at))


@lru_cache(maxsize=1024)
def role_of(name: str) -> Role | None:
    phrase = " ".join(word for word in words(name[-200:]) if not word.isdigit())
    return next((role for role, pattern in _ROLE_PATTERNS if pattern.search(phrase)), None)


def label_before(text: str, at: int) -> str:
    """The secret's name that a text gives to what stands at this position."""
    before = text[max(0, at - 100) : at].rpartition("<redacted")[2]
    found = (_LABEL.match(before, word.start()) for word in re.finditer(r"[\w.-]+", before))
    return next((label[1] for label in found if label and is_notable(label[1])), "")


def _leaks(secret: Secret, steps: Steps, response: Response, node: Node | None) -> Iterator[Leak]:
    path, text = general_path(steps, node), secret.text
    marks = [(found[0], found.start()) for found in REDACTED.finditer(text)]
    if secret.spans[0].is_number and steps and steps[-1] in _NUMERIC:
        marks = [(text, 0)]
    for mark, at in marks:
        is_whole, before = mark == text, text[max(0, at - 100) : at]
        label = label_before(text, at) or ("password" if _DSN.search(before) else "")
        if is_whole:
            label = next((name for name in reversed(secret.names) if is_notable(name)), "")
        role = _role(mark, label, secret.names, is_whole, is_linked=bool(_IN_LINK.search(before)))
        if role is None:
            continue
        # All that lies under a secret's name is one secret, whatever its parts are called.
        depth = len(steps) - steps[::-1].index(label) if is_whole and label in steps else len(steps)
        place = f"{general_path(steps[:depth], node)} {quote(label.lower() or role)}"
        yield Leak(
            path,
            steps,
            role,
            place,
            is_whole,
            *_excuses(role, steps, response),
            mark in (HASH, KEY),
        )


@lru_cache(maxsize=1024)
def _role(
    mark: str, label: str, names: tuple[str, ...], is_whole: bool, is_linked: bool
) -> Role | None:
    said = {word for name in names[-3:] for word in words(name)} | {*words(label)}
    role = role_of(label)
    if mark == HASH:
        return Role.HASH
    if mark == KEY:
        return role if role is Role.TOKEN else Role.KEY
    if mark in (MASKED, SENTENCE) or not _SPEAKING.isdisjoint(n.lstrip("$").lower() for n in names):
        return None
    is_part = is_whole and label and names[-1] != label
    if is_part and _PUBLIC_PARTS.intersection(words(names[-1])[-1:]):
        return None
    # A signed link is meant to be handed out, with its token or the name of its credential.
    is_signed = is_linked and (role in (None, Role.TOKEN) or "credential" in said)
    if is_signed or (role in (None, Role.TOKEN) and said & _PAGING):
        return None
    return Role.TOKEN if not label and coarsened(mark) == JWT else role


def _excuses(role: Role, steps: Steps, response: Response) -> tuple[bool, bool]:
    """Whether the client asked for it, and whether it is no surprise in a new field."""
    address = urlsplit(response.url).path.rstrip("/")
    is_write = response.method not in ("GET", "HEAD")
    is_single = not any(isinstance(step, int) for step in steps)
    if response.status >= 400 or role is Role.HASH:
        return False, False
    if role is Role.PASSWORD:
        return bool(re.search("(?i)secret|credential", address)), False
    if role is Role.KEY:
        is_asked = bool(_VAULT.search(address))
        return (is_write and (is_single or is_asked)) or (
            is_asked and is_single
        ), is_asked and is_write
    is_login = bool(_LOGIN.search(address.rpartition("/")[2])) and (is_write or is_single)
    holder = value_at(response.body.value, steps[:-1]) if steps else {}
    beside = (
        {*islice(holder, _MOST_FIELDS)} - {steps[-1]}
        if steps and isinstance(holder, dict)
        else set()
    )
    is_grant = _OF_RECORD.isdisjoint(beside) or any(_OF_GRANT & {*words(name)} for name in beside)
    is_made = is_login or (is_single and response.method == "POST")
    return is_made or (is_single and (is_write or is_grant)), is_made
