"""Naming and retiring the variants of a baseline. Each is a new version, so it can be undone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from dejaqa.baselines.deciding import make_versions
from dejaqa.context.context import Context
from dejaqa.errors import UsageError
from dejaqa.history.baselines import NewVersions, current_baselines
from dejaqa.history.due_variants import Part, named
from dejaqa.history.records import NewVersion
from dejaqa.records import Baseline, Decision, Version
from dejaqa.suite.model import Suite
from dejaqa.summary import Summary
from dejaqa.wording import listing


def require_variant_name(name: str) -> str:
    if not name.strip() or name.isdecimal():
        raise UsageError(f'"{name}" cannot name a variant, since numbers count them. Use a word.')
    return name


def rename(context: Context, suite: Suite, request: str, variant: str, name: str) -> Decision:
    def change(chosen: Part) -> NewVersion:
        variants = [
            named(old, require_variant_name(name)) if at in chosen.positions else old
            for at, old in enumerate(chosen.whole.variants)
        ]
        summary = Summary(f'the variant {variant} is now "{name}"')
        return NewVersion(request, "name", variants, {}, summary, sightings=chosen.whole.sightings)

    return Decision("named", _change(context, suite, request, variant, None, change))


def retire(
    context: Context, suite: Suite, request: str, variant: str, reason: str | None
) -> Decision:
    def change(chosen: Part) -> NewVersion:
        rest = chosen.rest
        if not rest.variants:
            raise UsageError(
                f'that is the only variant of "{request}". `dejaqa record` replaces a whole '
                f"baseline."
            )
        summary = Summary(f"the variant {variant} no longer passes")
        return NewVersion(request, "retire", rest.variants, {}, summary, sightings=rest.sightings)

    return Decision("retired", _change(context, suite, request, variant, reason, change))


def _change(
    context: Context,
    suite: Suite,
    request: str,
    variant: str,
    reason: str | None,
    change: Callable[[Part], NewVersion],
) -> list[Version]:
    names, address = [r.name for r in suite.select([request])], context.address(suite.name)

    def decide(connection: Connection, new: NewVersions) -> None:
        baselines = current_baselines(connection, address, names)
        if not baselines:
            raise UsageError(f'"{request}" has no baseline here. Run `dejaqa record` first.')
        for name, old in baselines.items():
            own = replace(change(_find(old, variant)), name=name, definition=old.definition)
            new.add(replace(own, replaces_id=old.version.id), reason)

    return make_versions(context, address, names, decide)


def _find(baseline: Baseline, wanted: str) -> Part:
    """By its name, or its number from 1."""
    labels = [(str(at + 1), v.carried.name) for at, v in enumerate(baseline.variants)]
    if positions := [at for at, label in enumerate(labels) if wanted in label]:
        return Part(baseline, positions)
    known = listing([name or number for number, name in labels], 12)
    raise UsageError(f'"{baseline.version.name}" has no variant "{wanted}". It has: {known}.')
