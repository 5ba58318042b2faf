"""The ways in which services spell a moment."""

from datetime import UTC, datetime
from functools import lru_cache

from dejaqa.compare.patterns import lazy

HOUR, DAY = 3_600, 86_400
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_CLOCK = r"\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?"
_ZONE = r"(?:Z|[+-]\d\d(?::?\d\d)?)"

# Longer spellings come first, because the first match wins inside a longer string.
SPELLINGS = {
    "ISO time with a zone": rf"\d{{4}}-\d\d-\d\dT{_CLOCK}{_ZONE}",
    "ISO time without a zone": rf"\d{{4}}-\d\d-\d\dT{_CLOCK}",
    "date and time": rf"\d{{4}}[-/]\d\d[-/]\d\d {_CLOCK}(?: ?{_ZONE})?",
    "compact time": r"(?:19|20)\d{6}[T_-]?\d{6}Z?(?!\d)",
    "time for a file's name": r"\d{4}-\d\d-\d\d[T_-]\d\d-\d\d(?:-\d\d)?Z?",
    "HTTP date": rf"(?:{_WEEKDAY}, )?\d\d? {_MONTH} \d{{4}} {_CLOCK}(?: GMT| UTC| [+-]\d{{4}})?",
    "C time": rf"{_WEEKDAY} {_MONTH} +\d\d? (?:{_CLOCK} (?:UTC )?\d{{4}}|\d{{4}} {_CLOCK})",
    "local time": r"\d\d?[./]\d\d?[./]\d{4},? \d?\d:\d\d(?::\d\d)?(?: [AP]M)?",
    "date": r"\d{4}[-/]\d\d[-/]\d\d",
}
ANY_TIME = "|".join(SPELLINGS.values())
_ANY_TIME = lazy(ANY_TIME)
# The commonest spellings, which every function here tries first.
ISO = lazy(rf"\d{{4}}-\d\d-\d\dT{_CLOCK}({_ZONE})?")
_BEFORE_ZONE = lazy(r" (?=[+Z-])")
_LOCAL = lazy(r"(\d\d?)[./](\d\d?)[./](\d{4}),? (\d?\d)(:[\d:]+)(?: ([AP])M)?")
_COMPACT = lazy(r"^(\d{8})[_-]?(?=\d)")
_FOR_A_NAME = lazy(r"(?<=^\d{4}-\d\d-\d\d)[T_-](\d\d-[\d-]+)")
_DAY = lazy(SPELLINGS["date"])
_ZONED = lazy(rf"\d:\d\d[\d:.,]* ?({_ZONE}|GMT|UTC)$")
_EPOCH = lazy(r"(\d{10})(\d{3}|\d{6}|\d{9})?(?:\.\d+)?|(1\.\d+)[eE]\+?0?9")
_UNITS = {0: "seconds", 3: "milliseconds", 6: "microseconds", 9: "nanoseconds"}


def parse_time(text: str) -> float | None:
    """Seconds since 1970. A time without a zone is read as UTC."""
    if ISO.fullmatch(text):
        return _from_iso(text)
    return _moment(text) if _ANY_TIME.fullmatch(text) else None


def _from_iso(text: str) -> float | None:
    try:
        return _seconds(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        return None


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


@lru_cache(maxsize=1024)
def _moment(text: str) -> float | None:
    """The responses of a run share their Date header, and rows often share a time."""
    if text[:4].isdigit():
        iso = _FOR_A_NAME.sub(lambda found: "T" + found[1].replace("-", ":"), text)
        return _from_iso(_BEFORE_ZONE.sub("", _COMPACT.sub(r"\1T", iso).replace("/", "-")))
    from email.utils import parsedate_to_datetime

    try:
        return _seconds(parsedate_to_datetime(text.replace(" UTC ", " ")))
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=1024)
def readings(text: str) -> tuple[float, ...]:
    """Every moment that the text may mean: 04/05/2031 has two, and most texts have none."""
    if ISO.fullmatch(text):
        return () if (seconds := _from_iso(text)) is None else (seconds,)
    if local := _LOCAL.fullmatch(text):
        first, second, year, hour, rest, half = local.groups()
        hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
        days = ((first, second), (second, first))
        found = [parse_time(f"{year}-{a:0>2}-{b:0>2}T{hours:02}{rest}") for a, b in days]
    else:
        found = [epoch[0] if (epoch := parse_epoch(text)) else parse_time(text)]
    return tuple(moment for moment in found if moment is not None)


def is_day(text: str) -> bool:
    return len(text) == 10 and bool(_DAY.fullmatch(text))


@lru_cache(maxsize=1024)
def zone_of(text: str) -> str | None:
    """The zone as a time spells it. A Unix time has "", and a local time has None."""
    if found := ISO.fullmatch(text) or _ZONED.search(text):
        return found[1]
    return "" if parse_epoch(text) else "Z" if text.endswith("Z") else None


def is_same_zone(one: str, other: str) -> bool:
    """Summer time adds an hour, and a writer that spells no offset as Z then spells one."""
    ones, others = ("+00:00" if zone == "Z" else zone for zone in (one, other))
    if one == other or not (ones[0] in "+-" and others[0] in "+-" and len(ones) == len(others)):
        return one == other
    return abs(int(ones[:3]) - int(others[:3])) == 1 and ones[3:] == others[3:]


def from_parts(parts: list[str]) -> str | None:
    """`[2031, 5, 4, 10, 0, 7]`, as Java and Python may write a time, in ISO form."""
    if not (5 <= len(parts) <= 7 and len(parts[0]) == 4 and all(part.isdigit() for part in parts)):
        return None
    year, month, day, hour, minute = (part.zfill(2) for part in parts[:5])
    return f"{year}-{month}-{day}T{hour}:{minute}"


def parse_epoch(text: str) -> tuple[float, str] | None:
    """A number read as a Unix time: its seconds, and the unit that it was written in."""
    found = _EPOCH.fullmatch(text)
    if not found:
        return None
    if found[3]:
        return float(text), _UNITS[0]
    finer = len(found[2] or "")
    return float(text) / 10**finer, _UNITS[finer]
