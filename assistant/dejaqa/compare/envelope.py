"""Headers. All but a redirect's target give `info`, and only where a person cares."""

import re
from dataclasses import replace
from functools import lru_cache

from dejaqa.compare.differences import contrast
from dejaqa.compare.names import is_entry_key
from dejaqa.compare.noise import Setting, recognise_text
from dejaqa.compare.response import Response
from dejaqa.compare.values import brief, quote
from dejaqa.findings import Finding, Kind

# These describe one transfer, cache state or trace, and say nothing of the service's behaviour.
_TRANSIENT = re.compile(
    r"date|age|expires|etag|last-modified|connection|keep-alive|via|retry-after|alt-svc|nel"
    r"|content-(length|encoding|md5|digest|range)|transfer-encoding|server-timing|report-to"
    r"|trace(parent|state)|x-(served-by|timer|runtime|varnish)|(x-amz|cf|x-b3|x-envoy)-.*"
    r"|.*(request|trace|correlation|span)-?id|.*-(time|duration)|x-cache.*"
    r"|.*rate-?limit-(remaining|reset|used).*"
)


@lru_cache(maxsize=1024)
def is_transient(header: str) -> bool:
    return bool(_TRANSIENT.fullmatch(header))


def varying_headers(samples: list[Response]) -> set[str]:
    names = {name for sample in samples for name in sample.headers if not is_transient(name)}
    last = samples[-1].headers
    spellings = {name: {sample.headers.get(name) for sample in samples} for name in names}
    return {
        name
        for name, values in spellings.items()
        if any(_normal(value) != _normal(last.get(name)) for value in values - {last.get(name)})
    }


def compare_headers(
    samples: list[Response], varying: set[str], new: Response, setting: Setting
) -> list[Finding]:
    findings = []
    old = samples[-1].headers
    for name in dict.fromkeys([*old, *new.headers]):
        was, now = old.get(name), new.headers.get(name)
        if name == "location" and _redirects_elsewhere(samples, new, setting):
            findings.append(replace(_header_finding(name, was, now), kind=Kind.VALUE))
            continue
        if was == now or name in varying or is_transient(name):
            continue
        if name == "content-type" and samples[-1].media_type != new.media_type:
            continue
        if (
            was
            and now
            and (_normal(was) == _normal(now) or recognise_text(was, now, name, setting))
        ):
            continue
        findings.append(_header_finding(name, was, now))
    return findings


def _redirects_elsewhere(samples: list[Response], new: Response, setting: Setting) -> bool:
    """A redirect's target is its whole answer. Its query and the ids in its path may vary."""

    def target(response: Response) -> str:
        host, path = re.findall(
            r"^((?:\w+:)?//[^/?]*)?([^?]*)", response.headers.get("location", "")
        )[0]
        return str(host) + "/".join("*" if is_entry_key(part) else part for part in path.split("/"))

    old, *others = set(map(target, samples))
    is_changed = (
        not others and old != target(new) and not recognise_text(old, target(new), "", setting)
    )
    return 300 <= new.status < 400 and is_changed


def _normal(value: str | None) -> list[str] | None:
    return None if value is None else sorted(re.split(r"\s*[,;]\s*", value.lower()))


def _header_finding(name: str, was: str | None, now: str | None) -> Finding:
    before, after = (None if value is None else quote(value) for value in (was, now))
    if before and after:
        message = contrast(before, after)
    else:
        message = f"gone, was {brief(before)}" if before else f"new, {brief(after or '')}"
    return Finding(Kind.HEADER, None, before, after, f"{name}: {message}")
