"""Content-Security-Policy and Permissions-Policy: directives, each with the sources it allows."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TypeAlias

from dejaqa.compare.headers.policy import Change, Harm, Parts, Policy, items
from dejaqa.compare.patterns import lazy
from dejaqa.findings import Kind
from dejaqa.wording import listing

_Lists: TypeAlias = Mapping[str, set[str]]

_FALLBACKS = {
    "script-src-elem": ("script-src",),
    "script-src-attr": ("script-src",),
    "style-src-elem": ("style-src",),
    "style-src-attr": ("style-src",),
    "frame-src": ("child-src",),
    "worker-src": ("child-src", "script-src"),
}
_REPORTING = ("report-uri", "report-to")
_ONE_OFF = lazy(r"'(?:nonce|sha\d+)-|'?redacted")
_NO_SOURCE = ("'none'", "'report-sample'")
# Beside a nonce or a hash, browsers disregard 'unsafe-inline'. Without one, it allows this.
_INLINE = "all-inline-code"
# Hosts are a part of their own, so that one that varies does not mute a new keyword.
_HOSTS = " hosts"
_NETWORK = ("http", "https", "ws", "wss")
_MOST_POLICIES = 8


def _in_force(lists: _Lists, directive: str) -> set[str] | None:
    """None where nothing limits it."""
    default = ("default-src",) if "-src" in directive else ()
    names = (directive, *_FALLBACKS.get(directive, ()), *default)
    return next((lists[name] for name in names if name in lists), None)


def _is_host(source: str) -> bool:
    return not source.startswith("'") and bool(re.search(r"\.|:.", source))


def _allows(sources: set[str], source: str) -> bool:
    if source in sources:
        return True
    if not _is_host(source):
        is_network = source in ("'self'", "self") or source.removesuffix(":") in _NETWORK
        return is_network and ("*" in sources or (source == "https:" and "http:" in sources))
    scheme, _, address = source.rpartition("://")
    host = address.partition("/")[0]
    labels = host.split(".")[-10:]
    wider = [address, host, *(".".join(["*", *labels[at:]]) for at in range(1, len(labels) + 1))]
    scheme = scheme or "https"
    return f"{scheme}:" in sources or any(
        name in sources or f"{scheme}://{name}" in sources for name in wider
    )


def _parts(lists: _Lists) -> Parts:
    parts = {}
    for directive, sources in lists.items():
        parts[directive] = " ".join(sorted(s for s in sources if not _is_host(s)))
        parts[directive + _HOSTS] = " ".join(sorted(filter(_is_host, sources)))
    return parts


def _sources(parts: Parts, directive: str) -> set[str] | None:
    names = (directive, *_FALLBACKS.get(directive, ()), "default-src")
    lists = {n: set(f"{parts[n]} {parts[n + _HOSTS]}".split()) for n in names if n in parts}
    return _in_force(lists, directive)


def _one_policy(text: str) -> _Lists:
    lists: dict[str, set[str]] = {}
    for name, *listed in filter(None, map(str.split, text.lower().split(";"))):
        sources = {s for s in listed if not _ONE_OFF.match(s) and s not in _NO_SOURCE}
        if "'unsafe-inline'" in sources and not any(map(_ONE_OFF.match, listed)):
            sources.add(_INLINE)
        if name not in _REPORTING:
            lists.setdefault(name, sources)
    return lists


def _read_csp(value: str) -> Parts:
    """With several policies, as when a proxy adds its own, a source must pass them all."""
    policies = [_one_policy(text) for text in re.split("[,\n]", value)[:_MOST_POLICIES]]
    lists = {}
    for directive in {name for policy in policies for name in policy}:
        limits = [s for policy in policies if (s := _in_force(policy, directive)) is not None]
        named = set().union(*limits)
        lists[directive] = {s for s in named if all(_allows(limit, s) for limit in limits)}
    return _parts(lists)


def _read_permissions(value: str) -> Parts:
    lists = {name: set(re.findall(r'[^\s()"]+', text.lower())) for name, text in items(value)}
    return _parts({name: s for name, s in lists.items() if "*" not in s and " " not in name})


def _harm(change: Change) -> Harm | None:
    directive = change.part.removesuffix(_HOSTS)
    was, now = _sources(change.old, directive), _sources(change.new, directive)
    if was is None:
        return None
    if now is None:
        return Harm(Kind.PROTECTION, f"lost {directive}")
    gained = {s for s in now if _is_host(s) == (directive != change.part) and not _allows(was, s)}
    if "'unsafe-inline'" in gained:
        gained.discard(_INLINE)
    said = f"{directive} now allows {listing(sorted(gained), 4)}"
    return Harm(Kind.PROTECTION, said) if gained else None


def _describe(change: Change) -> str:
    return f"{change.part.removesuffix(_HOSTS)} changed"


CSP = Policy(_read_csp, _harm, describe=_describe)
CSP_ON_TRIAL = Policy(_read_csp, describe=_describe)
PERMISSIONS = Policy(_read_permissions, _harm, describe=_describe)
