"""Each target, as rows of the table."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache, partial

from dejaqa.context.provenance import Provenance
from dejaqa.records import Subject
from dejaqa.workspace import Workspace
from speed import fetch, grouping, long_history, pages, rows, runners, shop
from speed.bench import CONCURRENCY, DEJAQA, STORE, Bench, Project
from speed.shop import VANISHING_FIELD
from speed.timing import Cost, Row, at_most, best_of, call, faster, run, under

_CHECK = "`check` of 1,000 requests"
_LIVE = "?stock=live"
_LARGE_MB = 10


@cache
def _beside_bare(bench: Bench, query: str) -> list[Cost]:
    script = [sys.executable, fetch.__file__, bench.url, 1000, CONCURRENCY]
    return best_of(3, bench.recorded(1000, query).check, partial(run, script, bench.folder))


def check(bench: Bench) -> Iterator[Row]:
    yield at_most(f"{_CHECK} : bare aiohttp", *_beside_bare(bench, ""), 1.8)


def timestamps(bench: Bench) -> Iterator[Row]:
    work = f"{_CHECK} with a timestamp in every list member : bare aiohttp"
    yield at_most(work, *_beside_bare(bench, _LIVE), 2.5)


def _ahead_of(bench: Bench, name: str, other: Cost | None, times: float) -> Row:
    if other is None:
        return Row(f"{_CHECK} : {name}", "needs npm", "", f"at least {times:g}", None)
    return faster(f"{_CHECK} : {name}", _beside_bare(bench, "")[0], other, times)


def newman(bench: Bench) -> Iterator[Row]:
    yield _ahead_of(bench, f"Newman {runners.NEWMAN}", runners.newman(bench, 1000), 15)


def bruno(bench: Bench) -> Iterator[Row]:
    yield _ahead_of(bench, f"Bruno's CLI {runners.BRUNO}", runners.bruno(bench, 1000), 1)


def deepdiff(_: Bench) -> Iterator[Row]:
    own, other = best_of(3, partial(rows.by_dejaqa, 5000), partial(rows.by_deepdiff, 5000))
    work = "5,000 shuffled, timestamped objects : deepdiff"
    yield faster(f"{work}, which pairs none", own, other, 10)
    pairing, was_stopped = rows.by_pairing_deepdiff(5000, 12 * own.seconds)
    yield faster(f"{work}, told to pair them", own, pairing, 10, was_stopped)


def objects(_: Bench) -> Iterator[Row]:
    costs = best_of(2, partial(rows.by_dejaqa, 50_000), partial(rows.by_dejaqa, 5000))
    yield at_most("50,000 shuffled, timestamped objects : 5,000", *costs, 12)


def text(bench: Bench) -> Iterator[Row]:
    large, small = best_of(2, *(partial(pages.by_dejaqa, bench.folder, mb) for mb in (10, 1)))
    yield at_most("10 MB of HTML, with a third of its lines changed : 1 MB", large, small, 12)
    yield under("The time for those 10 MB", str(large), large.seconds, 5, "s")


def memory(bench: Bench) -> Iterator[Row]:
    least = bench.recorded_url("/orders/1").check().peak_mb
    for query, which in (("", ""), (_LIVE, ", with a timestamp in every member")):
        peak = bench.recorded_url(f"/archive/{_LARGE_MB}{query}").check().peak_mb
        size = len(shop.archive(_LARGE_MB, bool(query))) / 2**20
        work = f"Peak memory of a `check` per MB of JSON{which}"
        figures = f"({peak:.0f} - {least:.0f}) MB : {size:.1f} MB"
        yield under(work, figures, (peak - least) / size, 15, "MB")


def requests(bench: Bench) -> Iterator[Row]:
    large = bench.recorded(10_000).check()
    yield at_most("`check` of 10,000 requests : 1,000", large, _beside_bare(bench, "")[0], 12)
    yield under("Its peak memory", "", large.peak_mb, 300, "MB")


def changes(bench: Bench) -> Iterator[Row]:
    project = bench.recorded(1000).copy("upgraded")
    with bench.upgraded():
        # The first check also indexes the new shapes, which would flatter the grouping.
        project.check(exit_code=1)
        own, rest = grouping.split_check(project, 10_000)
    yield at_most("Grouping 10,000 findings : the rest of that `check`", own, rest, 0.1)


def history(bench: Bench) -> Iterator[Row]:
    stores = [long_history.seed(bench, responses) for responses in (1_000_000, 10_000)]
    # Writing the seeds out would otherwise be timed with the first check.
    os.sync()
    sizes = "1,000,000 stored responses : 10,000"
    with bench.lacking(VANISHING_FIELD):
        checks = best_of(3, *(project.check for project in stores))
    yield at_most(f"`check` of {long_history.REQUESTS} requests, {sizes}", *checks, 1.5)
    asked = best_of(3, *(partial(p.dejaqa, "history", "--field", VANISHING_FIELD) for p in stores))
    yield at_most(f"`history --field`, {sizes}", *asked, 1.5)
    queried = best_of(3, *(partial(_field_lives, project) for project in stores))
    yield at_most("The same, without the start of the process", *queried, 1.5)


def _field_lives(project: Project) -> Cost:
    def ask() -> None:
        lives = workspace.history.field_lives(VANISHING_FIELD, Subject())
        told = [[spell.present for spell in life.spells] for life in lives]
        assert told == [[True, False]] * long_history.REQUESTS, told

    with Workspace(project.folder / STORE, provenance=Provenance()) as workspace:
        return call(ask)


def start(bench: Bench) -> Iterator[Row]:
    for name in ("old.json", "new.json"):
        (bench.folder / name).write_text(shop.body(1), encoding="utf-8")
    typer, usage, diff, url = best_of(
        7,
        partial(run, [sys.executable, "-c", "import typer"], bench.folder),
        partial(run, [*DEJAQA, "--help"], bench.folder),
        partial(run, [*DEJAQA, "diff", "old.json", "new.json"], bench.folder),
        bench.recorded_url("/orders/1").check,
    )
    yield at_most("`dejaqa --help` : `import typer`", usage, typer, 3)
    yield at_most("`diff` of two 2 KB files : `import typer`", diff, typer, 4)
    yield at_most("`check` of one URL : `import typer`", url, typer, 8)


TARGETS = {
    target.__name__: target
    for target in (
        *(start, check, timestamps, newman, bruno, requests, changes),
        *(deepdiff, objects, text, memory, history),
    )
}
