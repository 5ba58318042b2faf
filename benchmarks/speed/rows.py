"""One long list, shuffled and stamped anew in each response."""

import json
import random
import signal
from datetime import UTC, datetime, timedelta
from math import ceil

from deepdiff import DeepDiff

from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Rules
from speed.timing import Cost, call

_NOW = datetime(2031, 5, 4, 10, tzinfo=UTC)


def listing(count: int, minute: int, wrong_price: bool = False) -> Response:
    at = _NOW + timedelta(minutes=minute)
    rows = [
        {
            "id": number,
            "name": f"Product {number}",
            "price": 100 + number * 37 % 9000 + (wrong_price and number == count // 2),
            "in_stock": number % 7 != 0,
            "tags": ["new", "sale", "gift"][: number % 3 + 1],
            "checked_at": (at + timedelta(microseconds=number + 1)).isoformat(),
        }
        for number in range(count)
    ]
    random.Random(minute).shuffle(rows)
    return Response(200, json.dumps({"items": rows}), at, {"content-type": "application/json"})


def two_listings(count: int) -> tuple[Response, Response]:
    return listing(count, 0), listing(count, 1, wrong_price=True)


def by_dejaqa(count: int) -> Cost:
    """From the two texts to the one finding, as a check does it."""
    old, new = two_listings(count)

    def compare() -> None:
        found = judge(make_variants([old]), new, Rules(), skim=True).findings
        assert [(f.path, f.count) for f in found] == [("$.items[*].price", 1)], found

    return call(compare)


def by_deepdiff(count: int, **options: float) -> Cost:
    texts = [response.text for response in two_listings(count)]
    return call(lambda: DeepDiff(*map(json.loads, texts), ignore_order=True, **options))


def by_pairing_deepdiff(count: int, most_seconds: float) -> tuple[Cost, bool]:
    """By default it pairs nothing where most members differ. Also whether it had to be stopped."""

    def stop(*_: object) -> None:
        raise _Stopped

    usual = signal.signal(signal.SIGALRM, stop)
    # The extra second is for writing the listings.
    signal.alarm(ceil(most_seconds) + 1)
    try:
        return by_deepdiff(count, cutoff_intersection_for_pairs=1), False
    except _Stopped:
        return Cost(most_seconds), True
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, usual)


class _Stopped(BaseException):
    """No `except Exception` in deepdiff can swallow it."""
