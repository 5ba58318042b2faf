"""The Link header of RFC 8288. httpx's reading of it stops at a `;` in a URL or a `=` in quotes."""

import re

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_PARAMETER = re.compile(rf";\s*+([^\s=;,]*+)\s*+(?:=\s*+({_QUOTED}|[^;,]*+))?\s*+")
_LINK = re.compile(rf"[\s,]*+<([^>]*+)>\s*+((?:{_PARAMETER.pattern})*+)(?:,|$)")


def next_link(header: str) -> str | None:
    """The target of `rel="next"`, as written. Raises ValueError where the header is broken."""
    rest, at = header.replace("\n", ",").rstrip(", \t"), 0
    while at < len(rest):
        if not (link := _LINK.match(rest, at)):
            raise ValueError("not a Link header")
        # Of a parameter that is given twice, the first counts.
        parameters = {n.lower(): v.strip('"') for n, v in reversed(_PARAMETER.findall(link[2]))}
        # With an anchor, it is the next page of something else.
        if "next" in parameters.get("rel", "").lower().split() and not parameters.get("anchor"):
            return link[1].strip()
        at = link.end()
    return None
