"""What the samples show of their headers: which parts vary, and which come and go."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from dejaqa.compare.headers.contracts import PRESENCE
from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.headers.policy import HIDDEN, Parts, Policy
from dejaqa.compare.headers.table import is_transient, policy_for
from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Response

_NONCE = lazy(r"'nonce-[^'\s;,]*+'")
_PLACEHOLDER = lazy(r"<(?:redacted|personal)[\w:-]*+>")


def read(policy: Policy, value: str | None) -> Parts:
    """Nonces aside, a service sends the same few values again and again."""
    return {} if value is None else _read(policy.read, _NONCE.sub("'nonce-'", value))


@lru_cache(maxsize=512)
def _read(reader: Callable[[str], Parts], value: str) -> Parts:
    return reader(_PLACEHOLDER.sub(HIDDEN, value))


def moved(value: str, old: Response, new: Response) -> str:
    """A header of `old`, as the service would write it at the address of `new`."""
    if old.origin == new.origin or not (old.origin and new.origin):
        return value
    (was, old_port), (now, new_port) = (
        re.findall(r"^\w+://(.*?(:\d+)?)$", response.origin)[0] for response in (old, new)
    )
    swaps = {old.origin: new.origin, f"//{was}": f"//{now}"}
    # A host such as "api" is also a word, so alone it counts only with a dot or a port.
    swaps |= {was: now} if re.search("[.:]", was) else {}
    names = "|".join(rf"(?<![\w.-]){re.escape(n)}" if n == was else re.escape(n) for n in swaps)
    # It may know itself by another name, such as localhost.
    port = f"|{old_port}" if old_port and new_port else ""
    return re.sub(rf"(?:{names}{port})(?![\w-]|[.:]\w)", lambda m: swaps.get(m[0], new_port), value)


def _varies(name: str, part: str) -> str:
    return f"{name}: {part} varies"


def _comes_and_goes(name: str, part: str | None) -> str:
    return f"{name}: {'it' if part is None else part} comes and goes"


def learn_headers(samples: Sequence[Response]) -> set[str]:
    """Stores and baseline files hold these keys, so their spelling never changes."""
    learned, last = set(), samples[-1]
    for name in {name for sample in samples for name in sample.headers}:
        if not (policy := policy_for(name)):
            continue
        values = [moved(s.headers[name], s, last) for s in samples if name in s.headers]
        if len(values) < len(samples):
            learned.add(_comes_and_goes(name, None))
        readings = [read(policy, value) for value in set(values)]
        for part in set().union(*readings):
            if any(part not in parts for parts in readings):
                learned.add(_comes_and_goes(name, part))
            if len({parts[part] for parts in readings if part in parts}) > 1:
                learned.add(_varies(name, part))
    return learned


class Learned(NamedTuple):
    """What was learned of one header, whose value in the baseline is `value`."""

    keys: Collection[str]
    name: str
    value: str | None
    is_redirect: bool

    @property
    def _is_vague(self) -> bool:
        """Earlier versions kept only the name of a header that varied, in whatever way.

        A nonce shows what it was that varied.
        """
        return self.name in self.keys and "'nonce-" not in (self.value or "")

    @property
    def may_be_absent(self) -> bool:
        is_vague = self._is_vague and self.name != "location"
        return is_vague or _comes_and_goes(self.name, None) in self.keys

    def frees(self, part: str, was: str | None, now: str | None) -> bool:
        # A redirect varies by its query, and a cookie by its expiry and not by its guards.
        is_vague = self._is_vague and (part.startswith("?") or not self.is_redirect)
        if was is None or now is None:
            return is_vague or _comes_and_goes(self.name, part) in self.keys
        return (is_vague and self.name != "set-cookie") or _varies(self.name, part) in self.keys


def transient_evidence(headers: Mapping[str, str], exact: Collection[str]) -> dict[str, str]:
    """A baseline file leaves out transient headers. This is what judging still needs of them."""
    whole = set(map(header_at, exact))
    return {
        name: "" if policy_for(name) is PRESENCE and name not in whole else value
        for name, value in headers.items()
        if is_transient(name) and (policy_for(name) or name in whole)
    }
