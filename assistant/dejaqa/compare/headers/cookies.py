"""Set-Cookie: which cookies are set, and how each is guarded. Values and dates never count."""

from __future__ import annotations

import re

from dejaqa.compare.headers.addresses import without_ids
from dejaqa.compare.headers.policy import Change, Harm, Parts, Policy, broken, directives
from dejaqa.findings import Kind

_FLAGS = ("HttpOnly", "Secure")
_SAME_SITE = ("none", "unset", "lax", "strict")


def _is_cleared(value: str, attributes: Parts) -> bool:
    if "max-age" in attributes:
        return not value or bool(re.fullmatch(r"0+|-\d+", attributes["max-age"]))
    return not value or any("1970" in name or "-70 " in name for name in attributes)


def _read(header: str) -> Parts:
    """A flag is a part even where it is off, so a cookie that comes and goes still keeps it."""
    parts: Parts = {}
    for line in header.split("\n"):
        pair, _, rest = line.partition(";")
        name, _, value = (text.strip() for text in pair.partition("="))
        name, attributes = without_ids(name).replace(" ", "_"), directives(rest)
        if _is_cleared(value, attributes):
            parts.setdefault(name, "cleared")
            continue
        same_site = attributes.get("samesite")
        parts[name] = "set"
        parts |= {f"{name} {f}": "on" if f.lower() in attributes else "off" for f in _FLAGS}
        parts[f"{name} SameSite"] = same_site if same_site in _SAME_SITE else "unset"
        parts[f"{name} Path"] = without_ids(attributes.get("path") or "unset")
        parts[f"{name} Domain"] = attributes.get("domain", "unset").lstrip(".")
        if re.fullmatch(r"\d{1,12}", attributes.get("max-age", "")):
            parts[f"{name} Max-Age"] = attributes["max-age"]
    return parts


def _harm(change: Change) -> Harm | None:
    name, _, attribute = change.part.partition(" ")
    was, now = change.was, change.now
    if was and not attribute:
        return Harm(Kind.CONTRACT_HEADER, f"the cookie {name} is no longer {was}", now is None)
    if not (was and now) or (attribute == "Secure" and change.left_tls):
        return None
    if attribute in _FLAGS and now == "off":
        return Harm(Kind.PROTECTION, f"the cookie {name} lost {attribute}")
    if attribute == "SameSite" and _SAME_SITE.index(now) < _SAME_SITE.index(was):
        return Harm(Kind.PROTECTION, f"the cookie {change}")
    if attribute == "Max-Age" and not int(was) / 2 <= int(now) <= int(was) * 2:
        return broken(change)
    return broken(change) if attribute == "Path" else None


def _describe(change: Change) -> str:
    if change.was and change.now and not change.part.endswith("Max-Age"):
        return f"the cookie {change}"
    return "" if " " in change.part else f"a new cookie, {change.part}"


COOKIES = Policy(_read, _harm, describe=_describe)
