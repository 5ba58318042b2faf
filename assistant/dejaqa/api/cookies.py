"""A cookie jar by RFC 6265.

Python's own refuses `Domain=localhost` and a Secure cookie on loopback, and aiohttp's respells
values.
"""

from __future__ import annotations

import math
import re
import time
from calendar import timegm
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import httpx

from dejaqa.api.routes import is_loopback

_IP_ADDRESS = re.compile(r"[\d.]+|.*:.*")
_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f]")
_BEFORE_ANY_RECORDING = timegm((2005, 1, 1, 0, 0, 0))
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PARTS = {
    "time": r"\d\d?:\d\d?:\d\d?(?!\d)",
    "day": r"\d\d?(?!\d)",
    "month": "|".join(_MONTHS),
    "year": r"\d{2,4}(?!\d)",
}


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str = field(repr=False)
    domain: str
    path: str
    has_subdomains: bool = False
    is_secure: bool = False
    expires: float = math.inf

    def is_for(self, host: str) -> bool:
        return _is_within(host, self.domain) if self.has_subdomains else host == self.domain

    def goes_to(self, url: httpx.URL) -> bool:
        path, host = _path_of(url), _host_of(url)
        is_under = path == self.path or path.startswith(self.path.removesuffix("/") + "/")
        is_protected = url.scheme in ("https", "wss") or is_loopback(host)
        return self.is_for(host) and is_under and (is_protected or not self.is_secure)


class Jar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies: dict[tuple[str, str, str], Cookie] = {}
        self.store(cookies)

    def __iter__(self) -> Iterator[Cookie]:
        """Those that have not expired, the oldest first."""
        now = time.time()
        return (cookie for cookie in self._cookies.values() if cookie.expires > now)

    def store(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            key = cookie.name, cookie.domain, cookie.path
            self._cookies[key] = cookie
            if cookie.expires <= time.time():
                del self._cookies[key]

    def sent_to(self, url: httpx.URL) -> list[Cookie]:
        """Longer paths first."""
        return sorted((c for c in self if c.goes_to(url)), key=lambda cookie: -len(cookie.path))

    def values_at(self, url: httpx.URL) -> dict[str, str]:
        """The host's cookies. Of two with one name, the first that this URL would get."""
        of_host = [cookie for cookie in self if cookie.is_for(_host_of(url))]
        return {cookie.name: cookie.value for cookie in [*of_host, *reversed(self.sent_to(url))]}


def cookies_in(headers: httpx.Headers, url: httpx.URL) -> list[Cookie]:
    """Those that a response from this URL sets or deletes."""
    lines = headers.get_list("set-cookie")
    # As in browsers, a date is read by the server's clock, which a test deployment may have set.
    clock = lines and _moment(headers.get("date", ""))
    lead = clock - time.time() if clock else 0
    return [cookie for line in lines if (cookie := _parsed(line, url, lead))]


def values_set(lines: Iterable[str], date: str) -> dict[str, str]:
    """By a response of any age, with this Date header. A cookie that it deletes is empty."""
    lead = (_moment(date) or _BEFORE_ANY_RECORDING) - time.time()
    found = filter(None, (_read(line, lead) for line in lines))
    return {name: value * (expires > time.time()) for name, value, _, expires in found}


def _read(line: str, lead: float) -> tuple[str, str, dict[str, str], float] | None:
    """Its name, its value, its other attributes, and when it expires."""
    (name, has_value, value), *rest = (
        [part.strip(" \t") for part in piece.partition("=")] for piece in line.split(";")
    )
    if not (name and has_value) or _CONTROL.search(line):
        return None
    stated, by_date, by_age = {}, math.inf, None
    for key, _, text in rest:
        if key.lower() == "max-age" and re.fullmatch(r"-?[0-9]+", text):
            by_age = time.time() + float(text)
        elif key.lower() == "expires" and (moment := _moment(text)) is not None:
            by_date = moment - lead
        elif text or key.lower() != "domain":
            stated[key.lower()] = text
    return name, value, stated, by_date if by_age is None else by_age


def _parsed(line: str, url: httpx.URL, lead: float) -> Cookie | None:
    if not (found := _read(line, lead)):
        return None
    name, value, stated, expires = found
    host, domain = _host_of(url), stated.get("domain", "").removeprefix(".").lower()
    if domain not in ("", host) and not (_is_within(host, domain) and _is_site(domain)):
        return None
    if not (path := stated.get("path", "")).startswith("/"):
        path = _path_of(url).rpartition("/")[0] or "/"
    return Cookie(name, value, domain or host, path, bool(domain), "secure" in stated, expires)


def _moment(date: str) -> float | None:
    """As section 5.1.1 reads it: each part is the first word that looks like one."""
    parts: dict[str, str] = {}
    for word in re.findall(r"[0-9a-z:]+", date.lower()):
        for name, form in _DATE_PARTS.items():
            if name not in parts and (found := re.match(form, word)):
                parts[name] = found[0]
                break
    try:
        year = int(parts["year"])
        year += 2000 if len(parts["year"]) == 2 and year < 70 else 1900 * (70 <= year < 100)
        day = year, _MONTHS.index(parts["month"]) + 1, int(parts["day"])
        return timegm((*day, *map(int, parts["time"].split(":"))))
    except (KeyError, ValueError):
        return None


def _is_site(domain: str) -> bool:
    return "." in domain or domain == "localhost"


def _is_within(host: str, domain: str) -> bool:
    return host == domain or (host.endswith(f".{domain}") and not _IP_ADDRESS.fullmatch(host))


def _host_of(url: httpx.URL) -> str:
    return url.raw_host.decode()


def _path_of(url: httpx.URL) -> str:
    return url.raw_path.decode().partition("?")[0]
