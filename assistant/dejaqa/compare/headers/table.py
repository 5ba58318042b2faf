"""Which policy judges which header. A header with none is only ever `info`."""

import re
from functools import lru_cache

from dejaqa.compare.headers import allowlists, contracts, protections
from dejaqa.compare.headers.cookies import COOKIES
from dejaqa.compare.headers.policy import Parts, Policy
from dejaqa.compare.headers.protections import ranked
from dejaqa.compare.patterns import lazy

POLICIES = {
    "content-security-policy": allowlists.CSP,
    "content-security-policy-report-only": allowlists.CSP_ON_TRIAL,
    "permissions-policy": allowlists.PERMISSIONS,
    "set-cookie": COOKIES,
    "cache-control": protections.CACHING,
    "strict-transport-security": protections.HSTS,
    "clear-site-data": protections.SWITCHES,
    "access-control-allow-origin": protections.CORS_ORIGIN,
    "access-control-allow-credentials": protections.CORS_CREDENTIALS,
    "access-control-(allow-methods|allow-headers|expose-headers)": protections.CORS_LIST,
    "x-content-type-options": ranked("", "nosniff"),
    "x-frame-options": ranked("allowall", "sameorigin", "deny"),
    "cross-origin-opener-policy": ranked(
        "unsafe-none", "same-origin-allow-popups", "noopener-allow-popups", "same-origin"
    ),
    "cross-origin-resource-policy": ranked("cross-origin", "same-site", "same-origin"),
    "cross-origin-embedder-policy": ranked("unsafe-none", "credentialless", "require-corp"),
    "referrer-policy": ranked(
        *("unsafe-url", "no-referrer-when-downgrade", "origin-when-cross-origin", "origin"),
        *("strict-origin-when-cross-origin", "strict-origin", "same-origin", "no-referrer"),
        last_counts=True,
    ),
    "(content-|operation-)?location": contracts.ADDRESS,
    "link": contracts.LINKS,
    "(x-)?(next|prev|previous)-(page|cursor)": contracts.NEXT_PAGE,
    "(x-)?(wp-|pagination-)?(total(-?(count|records|items|objects|results))?"
    "|(current-|per-)?page|page-size)": contracts.COUNT,
    "(x-)?(wp-|pagination-)?(total-?pages|page-count)": contracts.PAGE_COUNT,
    "content-range": contracts.RANGE,
    "content-disposition": contracts.DISPOSITION,
    "www-authenticate": contracts.CHALLENGES,
    "allow|accept-(patch|post)": contracts.CHOICES,
    "etag|retry-after": contracts.PRESENCE,
}
"""By a pattern for the name, in lower case."""

# Their values describe one transfer, cache state or trace, and not the service's behaviour.
_TRANSIENT = lazy(
    r"date|age|expires|etag|last-modified|connection|keep-alive|via|retry-after|alt-svc|nel"
    r"|content-(length|encoding|md5|digest|range)|transfer-encoding|server-timing|report-to"
    r"|trace(parent|state)|x-(served-by|timer|runtime|varnish)|(x-amz|cf|x-b3|x-envoy)-.*"
    r"|.*(request|trace|correlation|span)-?id|.*-(time|duration)|x-cache.*"
    r"|.*rate-?limit-(remaining|reset|used).*"
)


def _read_any(value: str) -> Parts:
    listed = [item.strip() for item in re.split("[,;\n]", value)]
    # A date has a comma too, and must stay whole to be recognised.
    is_list = len(listed) > 1 and not value.endswith("GMT")
    return {"value": ", ".join(sorted({item.lower() for item in listed})) if is_list else value}


OTHER = Policy(_read_any, is_same=lambda _, was, now: was.lower() == now.lower())


@lru_cache(maxsize=1024)
def is_transient(name: str) -> bool:
    return bool(_TRANSIENT.fullmatch(name))


@lru_cache(maxsize=1024)
def policy_for(name: str) -> Policy | None:
    """None for a header that is not compared at all."""
    listed = (policy for pattern, policy in POLICIES.items() if re.fullmatch(pattern, name))
    return next(listed, None if is_transient(name) else OTHER)
