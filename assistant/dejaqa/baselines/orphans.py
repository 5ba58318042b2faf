"""Baselines whose request has left the suite, and the new requests that seem to be those."""

from __future__ import annotations

from contextlib import suppress
from difflib import get_close_matches

from dejaqa.context.context import Context
from dejaqa.context.suite_names import name_in_folder
from dejaqa.errors import UsageError
from dejaqa.findings import Renaming
from dejaqa.history import files
from dejaqa.history.baselines import current_baselines, current_versions
from dejaqa.history.records import Entry
from dejaqa.privacy.privacy import edited_parts
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Request, group_of

# A suite's headers or login may well change in the same commit.
_INCIDENTAL = {"headers", "cookies", "auth"}


def offer_renames(context: Context, suite: Suite, entries: list[Entry]) -> None:
    """For those with no baseline: the orphaned one that asked for the same."""
    entries = [entry for entry in entries if entry.definition and not entry.result.recorded]
    orphans = _orphans(context, suite) if entries and suite.path else {}
    by_address: dict[str | None, list[str]] = {}
    for name, definition in orphans.items():
        # A repeat follows its owner.
        if name.rpartition(" as ")[0] not in orphans:
            by_address.setdefault(definition.get("path"), []).append(name)
    requests, offers = {r.name: r for r in suite.requests}, dict[str, Renaming]()
    for entry in entries:
        request = requests.get(entry.result.name)
        if request is None or isinstance(request, Repeat):
            continue
        near = by_address.get(entry.definition.get("path"), [])
        same = [
            n for n in near if _INCIDENTAL.issuperset(edited_parts(orphans[n], entry.definition))
        ]
        for old in get_close_matches(request.name, same, n=1, cutoff=0):
            near.remove(old)
            offers[request.name] = _renaming(old, request)
    for result in (entry.result for entry in entries):
        request = requests.get(result.name)
        result.renaming = offers.get(
            request.original if isinstance(request, Repeat) else result.name
        )


def _renaming(old: str, request: Request) -> Renaming:
    """One command renames all the rows of a table."""
    group = group_of(request)
    row = request.name.removeprefix(group)
    is_whole = request.name.startswith(group) and old.endswith(row) and old != row
    return Renaming(old.removesuffix(row), group) if is_whole else Renaming(old, request.name)


def _orphans(context: Context, suite: Suite) -> dict[str, dict[str, str]]:
    """What each asked for, by its name."""
    address, names = context.address(suite.name), {item.name for item in suite.items()}
    if not (folder := context.options.baselines):
        with context.store.database.read() as connection:
            left = current_versions(connection, address).keys() - names
            return {
                n: b.definition for n, b in current_baselines(connection, address, left).items()
            }
    home, found = name_in_folder(context, suite, folder), {}
    own = {files.file_of(folder, home, address.environment, name) for name in names}
    for file in sorted({*min(own).parent.glob("*.json")} - own):
        with suppress(UsageError):
            layout = files.read_layout(files.texts_at(file))
            name = layout.main.get("name") if isinstance(layout.main, dict) else None
            if isinstance(name, str):
                found[name] = files.from_layout(layout, name, str(file)).definition
    return found
