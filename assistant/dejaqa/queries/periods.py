"""Times as people say them: "yesterday", "last Tuesday", "3 days ago", "20 Dec", "run 12"."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from dejaqa.errors import UsageError

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_COUNTS |= {"seven": 7, "ten": 10, "couple": 2, "few": 3}
_UNITS = {"minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_592_000}
_COUNT = rf"\d{{1,4}}|{'|'.join(_COUNTS)}"
_UNIT = "|".join(_UNITS)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_DAY = r"\d\d?(?:st|nd|rd|th)?"

PERIOD = re.compile(
    rf"""\b(?:(?P<iso>\d{{4}}-\d\d-\d\d(?:[t\ ]\d\d:\d\d(?::\d\d)?(?:z|[+-]\d\d:\d\d)?)?)
    | run\ \#?(?P<run>\d{{1,9}})
    | (?P<word>(?:the\ )?day\ before\ yesterday|yesterday|today|now|this\ (?:morning|afternoon|week)
        |last\ night|overnight)
    | (?P<last>last\ )?(?P<weekday>{"|".join(WEEKDAYS)})
    | (?P<ago>{_COUNT})\ (?:of\ )?(?P<ago_unit>{_UNIT})s?\ ago
    | (?P<the>the\ )?(?:last|past)\ (?:(?P<span>{_COUNT})\ (?:of\ )?)?(?P<span_unit>{_UNIT})s?
    | (?P<calendar>{_DAY}\ (?:of\ )?(?:{_MONTH})|(?:{_MONTH})\ {_DAY})(?:,?\ (?P<year>\d{{4}}))?
    )\b""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Period:
    """From `start` to just before `end`, or else one run."""

    start: datetime
    end: datetime
    run_id: int | None = None


def parse_period(text: str, now: datetime) -> Period:
    """Days begin at the reader's midnight. A weekday is the latest such day."""
    found = PERIOD.search(" ".join(text.lower().split()))
    try:
        if found:
            return _period(found, now.astimezone())
    except (ValueError, OverflowError):
        pass
    raise UsageError(
        f'"{text}" is no time that I know. Say "yesterday", "last Tuesday", '
        '"2031-05-04" or "run 12".'
    )


def _whole(day: date, days: int = 1) -> Period:
    start = datetime.combine(day, time())
    return Period(start.astimezone(), (start + timedelta(days)).astimezone())


def _period(found: re.Match[str], now: datetime) -> Period:
    today = now.date()
    if found["run"]:
        return Period(now, now, int(found["run"]))
    if iso := found["iso"]:
        moment = datetime.fromisoformat(iso.upper()).astimezone()
        return (
            _whole(moment.date())
            if len(iso) == 10
            else Period(moment, moment + timedelta(minutes=1))
        )
    if word := found["word"]:
        if word == "this week":
            return _whole(today - timedelta(today.weekday()), 7)
        if "night" in word:
            midnight = _whole(today).start
            return Period(midnight - timedelta(hours=6), midnight + timedelta(hours=7))
        return _whole(today - timedelta(("yesterday" in word) + ("before" in word)))
    if found["weekday"]:
        days = (today.weekday() - WEEKDAYS.index(found["weekday"])) % 7
        return _whole(today - timedelta(days or 7 * bool(found["last"])))
    if found["calendar"]:
        return _whole(_calendar_day(found["calendar"], found["year"], today))
    return _relative(found, now)


def _relative(found: re.Match[str], now: datetime) -> Period:
    unit, spoken = found["ago_unit"] or found["span_unit"], found["ago"] or found["span"] or "1"
    then = now - timedelta(seconds=_UNITS[unit] * (_COUNTS.get(spoken) or int(spoken)))
    if found["ago"]:
        return Period(then, then) if unit in ("minute", "hour") else _whole(then.date())
    if found[0] == "last week":
        return _whole(then.date() - timedelta(then.weekday()), 7)
    if found[0] == "last month":
        first = (now.date().replace(day=1) - timedelta(1)).replace(day=1)
        return _whole(first, calendar.monthrange(first.year, first.month)[1])
    return Period(then, now + timedelta(seconds=1))


def _calendar_day(text: str, year: str | None, today: date) -> date:
    month = next(at for at, name in enumerate(MONTHS, 1) if name[:3] in text)
    day = date(int(year or today.year), month, int(re.sub(r"\D", "", text)))
    return day if year or day <= today else day.replace(year=day.year - 1)
