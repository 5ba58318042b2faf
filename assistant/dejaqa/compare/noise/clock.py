"""Times that moved because the clock did."""

from __future__ import annotations

from datetime import date, timedelta
from itertools import product

from dejaqa.compare.names import is_reference, is_start, words
from dejaqa.compare.noise.setting import Pair, Setting
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import Reason
from dejaqa.compare.times import ANY_TIME, DAY, HOUR, ISO, from_parts, is_day, readings, zone_of
from dejaqa.compare.values import Json, Number, dump
from dejaqa.wording import count

# Its first character rules out most places at once.
PIECE = rf"(?=[\dMTWFS])(?:{ANY_TIME}|\d{{10}}(?:\d{{3}}){{0,3}}(?:\.\d+)?(?![0-9A-Za-z]))"
# Clocks differ, and a time may be cut to its minute.
SLACK = 120
_QUARTER = 900
_OLDEST, _FARTHEST = 400 * DAY, 31 * 366 * DAY
_FARTHEST_ZONE = 14 * HOUR
_UNIT = r"(?:(?:sec|min|hour|day|week|month)[a-z]*|[smhd])"
_SPAN = rf"(?:(?:about |less than )?(?:\d+|an?|a few)\s?{_UNIT}[,\s]*){{1,3}}"
_AGO = lazy(rf"just now|{_SPAN}ago")
_AGE = lazy(rf"just now|{_SPAN}(?:ago)?")
_LATEST = {"last", "started", "boot", "startup"}
_UPCOMING = {"next", "reset", "resets", "expires", "expiry", "expiration", "until"}


def explain(pair: Pair) -> Reason | None:
    moves = _moves(pair.old, pair.new, pair.setting)
    tests = (_is_another_day,) if is_day(pair.old) else (_is_recent, _keeps_distance, _is_next)
    for was, now in moves:
        for test in (*tests, _keeps_months):
            if test(was, now, pair):
                return Reason.CLOCK
    # A snowflake id reads as a time too.
    return Reason.LATER if moves and not is_reference(pair.name) else None


def _moves(old: str, new: str, setting: Setting) -> list[tuple[float, float]]:
    """Any number of ten digits reads as a time, and a date of birth follows no clock."""
    then = setting.then
    return [
        (was, now)
        for was in readings(old)
        if -_OLDEST <= was - then <= _FARTHEST
        for now in readings(new)
        if -_OLDEST <= now - then <= _FARTHEST
    ]


def shift_between(old: str, new: str) -> int:
    was, now = readings(old), readings(new)
    return round(now[0] - was[0]) if was and now else 0


def is_in_step(old: str, new: str, setting: Setting) -> bool:
    """Whether a time moved between two samples as far as their clock did."""
    elapsed = setting.now - setting.then
    is_time = _moves(old, new, setting) and not is_day(old)
    return bool(is_time) and abs(shift_between(old, new) - elapsed) < (2 if old == new else 3)


def is_tick(old: str, new: str, setting: Setting) -> bool:
    """The commonest noise: a time of the last day, in one spelling, that moved as the clock did."""
    was, now = ISO.fullmatch(old), ISO.fullmatch(new)
    if not (was and now and was[1] == now[1]):
        return False
    olds, news = readings(old), readings(new)
    if not (olds and news):
        return False
    age = setting.then - olds[0]
    return abs(age) <= DAY and abs(setting.now - news[0] - age) <= 4


def leaves_clock(pair: Pair) -> str | None:
    """For a time that always lay one distance from the clock: how that has changed."""
    setting, moves = pair.setting, list(product(readings(pair.old), readings(pair.new)))
    if not moves:
        return None
    was, now = min(moves, key=lambda move: abs(move[1] - move[0] - setting.now + setting.then))
    is_elsewhere = abs(was - setting.then) <= SLACK and is_other_zone(was, now, setting)
    if explain(pair) is Reason.CLOCK and not is_elsewhere:
        return None
    # What last happened during the recording need not have happened again lately.
    if setting.then - SLACK <= was <= now <= setting.now and not is_elsewhere:
        return None
    return f"it always lay {_distance(was - setting.then)}, now {_distance(now - setting.now)}"


def _distance(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", HOUR), ("minute", 60)):
        if abs(seconds) >= 1.95 * length or abs(abs(seconds) - length) <= length / 20:
            side = "ahead of" if seconds > 0 else "behind"
            return f"{count(round(abs(seconds) / length), unit)} {side} the clock"
    return "at the clock"


def explain_ago(pair: Pair) -> Reason | None:
    spelling = (
        _AGE if words(pair.name)[-1:] in (("ago",), ("since",)) or pair.name == "age" else _AGO
    )
    return Reason.CLOCK if spelling.fullmatch(pair.old) and spelling.fullmatch(pair.new) else None


def is_masked(piece: str, setting: Setting) -> bool:
    return any(map(setting.covers, readings(piece)))


def _is_recent(was: float, now: float, pair: Pair) -> bool:
    """Something that had just happened, such as a start, has happened again."""
    setting, shift = pair.setting, now - was
    ahead = 0.0
    if SLACK < was - setting.then <= _FARTHEST_ZONE and zone_of(pair.old) is None:
        # It may be the local time of a server east of Greenwich.
        ahead = -((setting.then + SLACK - was) // _QUARTER) * _QUARTER
        if not shift % _QUARTER:
            return False
    age = DAY if _LATEST.isdisjoint(words(pair.name)) else _OLDEST
    if not (setting.then - age <= was <= setting.then + ahead + SLACK):
        return False
    if not (setting.covers(now) and now <= setting.now + ahead + _QUARTER):
        return False
    if not shift % _QUARTER:
        # Chance does not move a time by whole hours. A schedule does, as it comes round.
        return now > setting.then - SLACK and setting.now - now <= DAY
    # Another replica may have started earlier, but one service's records do not grow older.
    if shift < -_QUARTER and setting.old_origin == setting.new_origin and not is_start(pair.name):
        return False
    is_since = now >= setting.then - SLACK
    return is_since or not is_other_zone(was, now, setting)


def is_other_zone(was: float, now: float, setting: Setting) -> bool:
    """Whether its distance from the clock changed by whole hours."""
    drift = abs(now - was - (setting.now - setting.then))
    return HOUR / 2 < drift < _FARTHEST_ZONE and abs(drift - round(drift / HOUR) * HOUR) <= 5


def _keeps_distance(was: float, now: float, pair: Pair) -> bool:
    """An expiry of "now plus 30 days" is far from the clock, but moves with it."""
    setting, shift = pair.setting, now - was
    distance, drift = abs(was - setting.then), abs(shift - (setting.now - setting.then))
    if not shift % 300:
        # Or it is cut to the hour or the day, which came round meanwhile.
        turns = (unit * (setting.now // unit - setting.then // unit) for unit in (HOUR, DAY))
        return drift <= 60 or shift in turns
    # Seeded data is some minutes old by the time that it is read. Summer time adds an hour.
    is_over_summer_time = setting.now - setting.then > DAY < distance and abs(drift - HOUR) <= 5
    return drift <= max(min(_QUARTER, distance / 20), 5) or is_over_summer_time


def _is_next(was: float, now: float, pair: Pair) -> bool:
    """A deadline that has passed makes way for the next."""
    setting = pair.setting
    reach = setting.now + max(2 * (was - setting.then), DAY)
    is_renewed = setting.then < was <= setting.now < now <= reach
    return is_renewed and not _UPCOMING.isdisjoint(words(pair.name))


def _is_another_day(was: float, now: float, pair: Pair) -> bool:
    setting, days = pair.setting, (now - was) // DAY

    def today(clock: float, zone: int) -> float:
        return (clock + zone * HOUR) // DAY

    # Only today's date shows in which zone the server's days turn.
    zones = [zone for zone in range(-12, 15) if today(setting.then, zone) == was // DAY]
    turns = {today(setting.now, zone) - today(setting.then, zone) for zone in (0, *zones)}
    return days in turns


def _keeps_months(was: float, now: float, pair: Pair) -> bool:
    """A month from now, or the first of next month: months are not all of one length."""
    setting = pair.setting
    (old, new, then, today) = map(_in_months, (was, now, setting.then, setting.now))
    if old[0] - then[0] != new[0] - today[0]:
        return False
    is_month_end = _in_months(now + DAY)[0] != new[0] and (
        today[1] >= new[1] or _in_months(was + DAY)[0] != old[0]
    )
    if is_day(pair.old):
        is_same_day = old[1] // DAY == then[1] // DAY and new[1] // DAY == today[1] // DAY
    else:
        is_same_day = abs(old[1] - then[1]) <= SLACK and abs(new[1] - today[1]) <= SLACK
    return is_same_day or (old[0] != new[0] and (old[1] == new[1] or is_month_end))


def _in_months(moment: float) -> tuple[int, float]:
    """The month's number, and the seconds since it began."""
    day = date(1970, 1, 1) + timedelta(days=moment // DAY)
    return 12 * day.year + day.month, (day.day - 1) * DAY + moment % DAY


def is_clock_in_parts(old: list[Json], new: list[Json], setting: Setting) -> bool:
    if not (5 <= len(old) <= 7 and len(new) <= 7 and all(isinstance(p, Number) for p in old + new)):
        return False
    was, now = (from_parts([dump(part) for part in parts]) for parts in (old, new))
    if was and was == now:
        return is_masked(was, setting)
    return bool(was and now) and explain(Pair(was or "", now or "", "", setting)) is Reason.CLOCK
