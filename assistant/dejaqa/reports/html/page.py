"""The HTML report. It depends on the run and the store alone, so it can be made again later."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.judge import describe_status
from dejaqa.context.targets import URL_SUITE
from dejaqa.findings import Report, Result
from dejaqa.queries.diff import Diff
from dejaqa.records import MOST_RUNS, Background
from dejaqa.reports import changes, coverage, exhibits, news, wording
from dejaqa.reports.html import charts
from dejaqa.reports.html.bodies import Bodies, bodies_of
from dejaqa.reports.html.folds import cells_of
from dejaqa.reports.html.images import Images
from dejaqa.reports.news import State
from dejaqa.reports.text import View
from dejaqa.reports.wording import Commands
from dejaqa.wording import count
from dejaqa.workspace import Workspace

# What keeps the page of a large run to a few megabytes, and to seconds in the making.
_MOST_BODIES = 200
_MOST_CHARACTERS = 20_000_000
_MOST_ROWS = 20_000
_MOST_FOLDED_ROWS = 1_000
_MOST_OPEN = 3
_WORDS = {
    State.ERROR: "with an error",
    State.NEW: "without a baseline",
    State.BLOCKED: "skipped, unchecked",
    State.KNOWN: "with a known bug",
    State.PASS: "passed",
}


@dataclass(frozen=True)
class Card:
    result: Result
    anchor: str
    state: State
    is_open: bool
    step: news.Step | None
    timeline: charts.Timeline | None
    bodies: Bodies | None
    is_cut: bool


def render_html(report: Report, view: View) -> str:
    results = sorted(report.results, key=news.gravity)
    answered = [result.name for result in results if result.status]
    backgrounds: Mapping[str, Background] = {}
    if isinstance(report, Diff):
        backgrounds = {report.results[0].name: Background(report.response, report.compared)}
    if (workspace := view.workspace) and report.run:
        with_bodies = answered[: view.most(_MOST_BODIES)]
        backgrounds = workspace.history.backgrounds(
            report.run, with_bodies, view.most(_MOST_CHARACTERS)
        )
        view = replace(view, commands=view.commands or _commands_of(report, workspace))
    overview = changes.Overview.of(report.changes, results)
    # The one request of a rare change is worth opening, where thirty with the same are not.
    alone = [c.results[0] for c in overview.shown if c.fails and len(c.results) == 1]
    alone += [r for r, _ in overview.rest if State.of(r) is State.REGRESSED]
    opened = list(dict.fromkeys(r.name for r in (results if len(results) == 1 else alone)))
    cards = _cards(results, backgrounds, set(opened[:_MOST_OPEN]), view)
    style, script = _asset("page.css"), _asset("page.js")
    page = _environment().get_template("page.html")
    return page.render(
        report=report,
        run=report.run,
        view=view,
        cards=cards,
        overview=overview,
        anchors={card.result.name: card.anchor for card in cards},
        tally=Counter(card.state for card in cards),
        latencies=charts.Latencies(results, backgrounds),
        images=Images(),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; "
        f"script-src {_digest(script)}; base-uri 'none'; form-action 'none'",
    )


def _cards(
    results: list[Result], backgrounds: Mapping[str, Background], opened: set[str], view: View
) -> list[Card]:
    cards, room = [], view.most(_MOST_ROWS)
    for at, result in enumerate(results, 1):
        background = backgrounds.get(result.name, Background())
        # Folds take a small share of what is left, so that later changes still have room.
        spare = min(view.most(_MOST_FOLDED_ROWS), room // 20)
        bodies = bodies_of(result, background, spare) if room > 0 else None
        is_cut = bool(result.status and backgrounds) and (room <= 0 or not background.response)
        room -= bodies.size if bodies else 0
        step = news.next_step(result, view.commands)
        timeline = charts.Timeline(background.past) if background.past else None
        state, is_open = State.of(result), result.name in opened
        cards.append(Card(result, f"r{at}", state, is_open, step, timeline, bodies, is_cut))
    return cards


def _commands_of(report: Report, workspace: Workspace) -> Commands | None:
    """The commands that the report of a stored run offered at the time."""
    run, store = report.run, str(workspace.location.folder)
    if run is None or news.is_against(run) or not report.results:
        return None
    options = ("--store", store) * (store != "chroma_db")
    options += ("--env", run.environment) * (run.environment != DEFAULT_ENVIRONMENT)
    if run.suite == URL_SUITE:
        method, _, url = report.results[0].name.partition(" ")
        return Commands(url, ("--method", method) * (method != "GET") + options, is_url=True)
    return Commands(wording.nearby(run.suite_file), options) if run.suite_file else None


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "news": news,
        "changes": changes,
        "charts": charts,
        "coverage": coverage,
        "exhibits": exhibits,
        "wording": wording,
        "count": count,
        "most_runs": MOST_RUNS,
        "cells_of": cells_of,
        "describe_status": describe_status,
        "words_for": lambda state: _WORDS.get(state, state.value),
    }
    return environment


def _visible(value: object) -> object:
    """Control characters are spelled out, so that none can hide or reorder text."""
    if isinstance(value, Markup) or not isinstance(value, str) or value.isprintable():
        return value
    return "\n".join("\t".join(map(wording.safe, line.split("\t"))) for line in value.split("\n"))


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
