"""A secret that an `exact` rule names is kept as a keyed hash, so that a change to it shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.response import Response
from dejaqa.compare.rules import select, values_at
from dejaqa.compare.secrets.formats import is_opaque
from dejaqa.compare.secrets.leaks import Role, role_of
from dejaqa.compare.secrets.marks import HASH
from dejaqa.compare.values import plain

# The key lies beside the store, so whoever has both could try a dictionary on a shorter one.
_LEAST_LENGTH = 16


def with_fingerprints(
    redacted: Response, live: Response, exact: Iterable[str], pseudonyms: Pseudonyms
) -> Response:
    """A rule for a whole object does not count, since a fresh token in it must still pass."""
    paths = [path for path in exact if not path.endswith(("*", "[*]"))]
    if not (paths and "<redacted" in redacted.text and redacted.body.kind == "json"):
        return redacted
    holder = [replace(redacted).body.value]
    for path in paths:
        places: list[Any] = list(select(path, holder, plain(holder[0])))
        values = values_at(path, live.body.value)
        for (parent, key), value in zip(places, values, strict=False):
            if len(places) == len(values) and _can_be_hashed(str(key), parent[key], value):
                parent[key] = f"<redacted:{pseudonyms.fingerprint(str(value))}>"
    return redacted if holder[0] == redacted.body.value else redacted.with_value(holder[0])


def _can_be_hashed(name: str, mark: object, live: object) -> bool:
    if not (isinstance(mark, str) and isinstance(live, str) and REDACTED.fullmatch(mark)):
        return False
    is_password = mark == HASH or role_of(name) in (Role.PASSWORD, Role.HASH)
    return not is_password and len(live) >= _LEAST_LENGTH and is_opaque(live)
