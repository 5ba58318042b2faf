"""`undo` and `promote`: moving between the versions of a baseline."""

from __future__ import annotations

from dataclasses import replace

from sqlalchemy import Connection

from dejaqa.context.context import Context
from dejaqa.errors import StaleError, UsageError
from dejaqa.history import schema
from dejaqa.history.baselines import (
    current_versions,
    end_versions,
    list_versions,
    load_baselines,
    save_versions,
    unpromote,
    versions_by_branch,
)
from dejaqa.history.database import in_batches
from dejaqa.history.records import NewVersion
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
    with context.store.database.write() as connection:
        versions = undoable(connection, context, suite, names)
        if only_ids and {version.id for version in versions} != set(only_ids):
            raise StaleError(
                "the baseline has changed in the meantime. Look at it again, then undo."
            )
        for batch in in_batches([version.id for version in versions]):
            end_versions(connection, schema.baselines.c.id.in_(batch), "undone", author, now)
        for version in versions:
            if version.action == "promote":
                unpromote(connection, version)
    return Decision("undone", versions)


def promote(
    context: Context, suite: Suite, names: list[str], branch: str, force: bool, reason: str | None
) -> Decision:
    """Make a branch's baselines the default branch's, which the branch then follows again."""
    source = replace(context.address(suite.name), line=context.provenance.line_of(branch))
    target = replace(source, line=schema.DEFAULT_LINE)
    if source == target:
        raise UsageError(f"{branch} is the default branch. Name the branch to promote with --from.")
    author, now = context.provenance.author, context.options.clock()
    with context.store.database.write() as connection:
        chosen = {item.name for item in suite.choose(names)}
        own = [
            v
            for v in current_versions(connection, source).values()
            if v.line == source.line and v.name in chosen
        ]
        if not own:
            raise UsageError(
                f"the branch {branch} has no baselines of its own to promote. Check its name."
            )
        defaults = current_versions(connection, target)
        promoted = []
        for baseline in load_baselines(connection, own, source.line):
            version, replaced = baseline.version, defaults.get(baseline.version.name)
            chain = _branch_versions(connection, version)
            if replaced and replaced.id > chain[-1].id and not force:
                raise StaleError(
                    f'"{version.name}" has a newer baseline on the default branch (version '
                    f"{replaced.number}, by {replaced.author}). Check and accept there, "
                    "or pass --force."
                )
            end_versions(
                connection,
                schema.baselines.c.id.in_([v.id for v in chain]),
                "promoted",
                author,
                now,
            )
            summary = replace(
                version.summary.including([v.summary for v in chain]),
                lead=f"from {branch}: {version.summary.lead}",
                tail=version.summary.tail + (f" ({version.reason})" if version.reason else ""),
            )
            promoted.append(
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
                )
            )
        return Decision(
            "promoted", save_versions(connection, target, promoted, author, reason, now)
        )


def _branch_versions(connection: Connection, version: Version) -> list[Version]:
    table, named = schema.baselines.c, schema.requests.c
    return list_versions(
        connection,
        named.suite == version.suite,
        named.environment == version.environment,
        named.name == version.name,
        table.line == version.line,
        table.ended_as.is_(None),
    )
