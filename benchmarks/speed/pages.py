"""A long HTML page in which every third line has changed."""

import random
from pathlib import Path

from dejaqa.compare.rules import Rules
from dejaqa.findings import Severity
from dejaqa.queries.diff import diff_files
from speed.shop import order
from speed.timing import Cost, call


def page(megabytes: int, has_changed: bool) -> str:
    draw, lines, size = random.Random(0), ["<!doctype html>", "<table>"], 0
    while size < megabytes * 10**6:
        item = draw.choice(order(draw.randrange(100))["items"])
        price = draw.randrange(199, 19_999) + (has_changed and len(lines) % 3 == 0)
        cells = len(lines), item["sku"], item["title"], f"{price / 100:06.2f}"
        lines.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
        size += len(lines[-1]) + 1
    return "\n".join([*lines, "</table>"])


def by_dejaqa(folder: Path, megabytes: int) -> Cost:
    """From two files to the report, redaction included, as `diff` does it."""
    old, new = folder / "old.html", folder / "new.html"
    old.write_text(page(megabytes, has_changed=False), encoding="utf-8")
    new.write_text(page(megabytes, has_changed=True), encoding="utf-8")

    def compare() -> None:
        assert diff_files([old], new, Rules(), Severity.CHANGED).exit_code == 1

    return call(compare)
