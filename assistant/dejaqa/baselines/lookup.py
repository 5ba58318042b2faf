"""Which baselines a check is judged by: the store's or files', its own or another environment's."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from dejaqa.context.context import Context
from dejaqa.history.baselines import current_baselines
from dejaqa.records import Baseline
from dejaqa.suite.model import Suite


def lender_of(context: Context, suite: Suite) -> str | None:
    stated = suite.environment(context.options.environment).baseline_from
    return context.options.baseline_from or stated


def baselines_for(context: Context, suite: Suite, names: Collection[str]) -> dict[str, Baseline]:
    own = _own(context, suite, names)
    if lender := lender_of(context, suite):
        there = replace(context, options=replace(context.options, environment=lender))
        return _own(there, suite, set(names) - own.keys()) | own
    return own


def _own(context: Context, suite: Suite, names: Collection[str]) -> dict[str, Baseline]:
    if folder := context.options.baselines:
        from dejaqa.baselines.export import baselines_from

        return baselines_from(context, suite, names, folder)
    with context.store.database.read() as connection:
        return current_baselines(connection, context.address(suite.name), set(names))
