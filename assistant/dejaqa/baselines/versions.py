"""`undo` and `promote`: moving between the versions of a baseline."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from dejaqa.baselines.deciding import make_versions
from dejaqa.context.context import Context
from dejaqa.errors import StaleError, UsageError
from dejaqa.history import schema
from dejaqa.history.baselines import (
    NewVersions,
    current_versions,
    end_versions,
    list_versions,
    load_baselines,
    standing,
    unpromote,
    versions_by_branch,
)
from dejaqa.history.database import Planned
from dejaqa.history.records import Address, NewVersion
from dejaqa.history.responses import requests_of
from dejaqa.records import Decision, Version
from dejaqa.suite.model import Suite


def undoable(
    connection: Connection, context: Context, suite: Suite, names: list[str]
) -> list[Version]:
    """The named requests' newest versions on this branch, or all that the last command made."""
    lines = versions_by_branch(connection, context.address(suite.name))
    chosen = [item.name for item in suite.choose(names)]
    own = [lines[name][context.line] for name in chosen if context.line in lines.get(name, {})]
    missing = [name for name in chosen if context.line not in lines.get(name, {})]
    if missing and (names or not own):
        raise UsageError(
            f'"{missing[0]}" has no baseline of its own on the branch {context.branch}, '
            "so there is "
            "nothing to undo. `dejaqa history --baselines` lists the versions."
        )
    last = max(own, key=lambda version: version.id, default=None)
    return own if names else [v for v in own if last and v.created_at == last.created_at]


def undo(
    context: Context, suite: Suite, names: list[str], only_ids: tuple[int, ...] = ()
) -> Decision:
    """`only_ids` makes sure that the versions undone are those that a person was shown."""
    author, now = context.provenance.author, context.options.clock()

    def plan(connection: Connection) -> Planned[list[Version]]:
        versions = undoable(connection, context, suite, names)
        if only_ids and {version.id for version in versions} != set(only_ids):
            raise StaleError(
                "the baseline has changed in the meantime. Look at it again, then undo."
            )

        def write(connection: Connection) -> list[Version]:
            end_versions(connection, [version.id for version in versions], "undone", author, now)
            unpromote(connection, [version for version in versions if version.action == "promote"])
            return versions

        return Planned(write)

    basis = partial(standing, suite=suite.name, names=[item.name for item in suite.choose(names)])
    return Decision("undone", context.store.database.change(basis, plan) or [])


def promote(
    context: Context, suite: Suite, names: list[str], branch: str, force: bool, reason: str | None
) -> Decision:
    """Make a branch's baselines the default branch's, which the branch then follows again."""
    source = replace(context.address(suite.name), line=context.provenance.line_of(branch))
    target = replace(source, line=schema.DEFAULT_LINE)
    if source == target:
        raise UsageError(f"{branch} is the default branch. Name the branch to promote with --from.")
    chosen = {item.name for item in suite.choose(names)}

    def decide(connection: Connection, new: NewVersions) -> None:
        own = [
            v
            for v in current_versions(connection, source).values()
            if v.line == source.line and v.name in chosen
        ]
        if not own:
            raise UsageError(
                f"the branch {branch} has no baselines of its own to promote. Check its name."
            )
        defaults, chains = current_versions(connection, target), _on_branch(connection, source)
        for baseline in load_baselines(connection, own, source.line):
            version, replaced = baseline.version, defaults.get(baseline.version.name)
            chain = chains[version.name]
            if replaced and replaced.id > chain[-1].id and not force:
                raise StaleError(
                    f'"{version.name}" has a newer baseline on the default branch (version '
                    f"{replaced.number}, by {replaced.author}). Check and accept there, "
                    "or pass --force."
                )
            summary = replace(
                version.summary.including([v.summary for v in chain]),
                lead=f"from {branch}: {version.summary.lead}",
                tail=version.summary.tail + (f" ({version.reason})" if version.reason else ""),
            )
            new.add(
                NewVersion(
                    version.name,
                    "promote",
                    baseline.variants,
                    baseline.definition,
                    summary,
                    replaced.id if replaced else None,
                    version.source_response_id,
                    baseline.sightings,
                    baseline.snapshot,
                ),
                reason,
            )
            for earlier in chain:
                new.end(earlier, "promoted")

    return Decision("promoted", make_versions(context, target, chosen, decide))


def _on_branch(connection: Connection, address: Address) -> dict[str, list[Version]]:
    """Each request's versions that stand on a branch, the newest first."""
    table, found = schema.baselines.c, dict[str, list[Version]]()
    for version in list_versions(
        connection, requests_of(address), table.line == address.line, table.ended_as.is_(None)
    ):
        found.setdefault(version.name, []).append(version)
    return found
