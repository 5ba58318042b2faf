"""The Link header of RFC 8288. httpx's reading of it stops at a `;` in a URL or a `=` in quotes."""

from collections.abc import Iterator

from dejaqa.compare.patterns import lazy

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_PARAMETER = lazy(rf";\s*+([^\s=;,]*+)\s*+(?:=\s*+({_QUOTED}|[^;,]*+))?\s*+")
_LINK = lazy(rf"[\s,]*+<([^>]*+)>\s*+((?:{_PARAMETER.pattern})*+)(?:,|$)")


def links(header: str) -> Iterator[tuple[str, str]]:
    """Each relation, with its target as written. Raises ValueError where the header is broken."""
    rest, at = header.replace("\n", ",").rstrip(", \t"), 0
    while at < len(rest):
        if not (link := _LINK.match(rest, at)):
            raise ValueError("not a Link header")
        # Of a parameter that is given twice, the first counts.
        parameters = {n.lower(): v.strip('"') for n, v in reversed(_PARAMETER.findall(link[2]))}
        # With an anchor, it is a link of something else.
        if not parameters.get("anchor"):
            yield from ((rel, link[1].strip()) for rel in parameters.get("rel", "").lower().split())
        at = link.end()


def next_link(header: str) -> str | None:
    return next((target for rel, target in links(header) if rel == "next"), None)
