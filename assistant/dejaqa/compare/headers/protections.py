"""Headers that protect users by a switch, a level or a list: caching, HSTS, CORS and the like."""

from __future__ import annotations

from dejaqa.compare.headers.policy import (
    HIDDEN,
    Change,
    Harm,
    Parts,
    Policy,
    directives,
    items,
    weakened,
)

# A browser lets a script read or send these without being told.
_ALWAYS_ALLOWED = {
    *("cache-control", "content-language", "content-length", "expires", "last-modified"),
    *("pragma", "accept", "accept-language", "get", "head", "post"),
}


def ranked(*levels: str, last_counts: bool = False) -> Policy:
    """The levels go from the weakest to the strongest. Any other value protects nobody."""

    def rank(level: str | None) -> int:
        return levels.index(level) if level in levels else -1

    def read(value: str) -> Parts:
        said = [name for name, _ in items(value)]
        known = [name for name in said if name in levels] or said or [""]
        return {"policy": known[-1] if last_counts else max(known, key=rank)}

    def harm(change: Change) -> Harm | None:
        return weakened(change, max(rank(change.now), 0) < rank(change.was))

    return Policy(read, harm)


def _cache_harm(change: Change) -> Harm | None:
    """`private="Set-Cookie"` leaves the body public, and `no-store` says more than `private`."""
    is_guard = change.part in ("no-store", "private") and change.was == ""
    return weakened(change, is_guard and "no-store" not in change.new)


def _read_hsts(value: str) -> Parts:
    """Browsers heed only the first, and an age of 0 switches it off."""
    parts = directives(value.partition("\n")[0])
    age = parts.get("max-age", "").lstrip("0")
    return parts | {"max-age": age} if age.isdecimal() else {}


def _hsts_harm(change: Change) -> Harm | None:
    was, now = change.was, change.now
    if was is None or change.left_tls:
        return None
    return weakened(change, now is None or (len(now), now) < (len(was), was))


def _read_origin(value: str) -> Parts:
    """Browsers refuse a header that is repeated, so a repeat is no longer the same origin."""
    return {"origin": ", ".join(value.lower().split("\n"))} if value else {}


def _origin_harm(change: Change) -> Harm | None:
    if change.was is None:
        # `Vary: Origin` shows that the service looked at the origin, and refused it.
        was_refused = "origin" in directives(change.beside.get("vary", ""))
        return weakened(change, was_refused or change.now in ("*", "null"))
    return weakened(change, change.was != "*" or not change.now or "," in change.now)


def _read_credentials(value: str) -> Parts:
    return {"credentials": value.lower() if value.lower() in ("true", HIDDEN) else "false"}


def _credentials_harm(change: Change) -> Harm | None:
    is_switched = {change.was, change.now} != {"false", None}
    return weakened(change, is_switched and "access-control-allow-origin" in change.beside)


def _allowance_harm(change: Change) -> Harm | None:
    is_lost = change.now is None and "*" not in change.new
    # From `*` to a list is a tightening.
    is_tightened = change.part == "*" and change.new
    return weakened(change, is_lost and not is_tightened and change.part not in _ALWAYS_ALLOWED)


CACHING = Policy(directives, _cache_harm)
HSTS = Policy(_read_hsts, _hsts_harm)
CORS_ORIGIN = Policy(_read_origin, _origin_harm)
# Earlier versions took its value for a secret.
CORS_CREDENTIALS = Policy(
    _read_credentials, _credentials_harm, is_same=lambda _, *both: HIDDEN in both
)
CORS_LIST = Policy(directives, _allowance_harm)
SWITCHES = Policy(directives, lambda change: weakened(change, change.now is None))
