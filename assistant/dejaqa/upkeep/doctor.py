"""`doctor`: whether the store and a suite can be used from this machine. It calls no request."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select

from dejaqa.api.builder import Builder
from dejaqa.api.redaction import Redactor
from dejaqa.errors import DejaqaError, StoreError, UsageError
from dejaqa.history import schema
from dejaqa.history.backends import require_sqlite
from dejaqa.history.folder import LEDGER_FILE
from dejaqa.history.location import locate
from dejaqa.history.search.served_index import ServedIndex
from dejaqa.history.search.similar import count_indexed_shapes
from dejaqa.history.store import Store
from dejaqa.records import Observation
from dejaqa.suite.loader import load_suite
from dejaqa.suite.templates import ENV, names_in
from dejaqa.wording import count, listing

_LITTLE_SPACE = 200 * 2**20


def examine_store(written: str | None) -> Iterator[Observation]:
    try:
        require_sqlite()
        location = locate(written)
        if not (location.url or (location.folder / LEDGER_FILE).exists()):
            yield Observation(
                "store", "note", f"there is none in {location} yet. `dejaqa record` makes it."
            )
            return
        store = Store(location)
    except DejaqaError as error:
        yield Observation("store", "problem", str(error))
        return
    with closing(store):
        yield (ledger := Observation.of("store", lambda: _ledger(store)))
        yield Observation.of("disk", lambda: _disk(store.folder))
        if ledger.state == "ok":
            yield Observation.of("index", lambda: _index(store))


def _ledger(store: Store) -> str:
    with store.database.read() as connection:
        if not store.location.url:
            checks = ("integrity_check(1)", "foreign_key_check")
            found = [
                row for check in checks for row in connection.exec_driver_sql(f"PRAGMA {check}")
            ]
            if faults := [" ".join(map(str, row)) for row in found if row[0] != "ok"]:
                raise StoreError(
                    f"{store.location} is damaged ({faults[0]}). Restore it from a backup."
                )
        runs, versions = (
            connection.execute(select(func.count()).select_from(t)).scalar_one()
            for t in (schema.runs, schema.baselines)
        )
    with store.database.write() as connection:
        connection.execute(schema.identity.update().values(store_id=schema.identity.c.store_id))
    return (
        f"{store.location} is writable, with {count(runs, 'run')} and "
        f"{count(versions, 'baseline version')}."
    )


def _disk(folder: Path) -> str:
    free = shutil.disk_usage(folder).free
    if free < _LITTLE_SPACE:
        raise StoreError(
            f"only {free // 2**20} MB are free. Free some, or run `dejaqa store prune`."
        )
    return f"{free / 2**30:.1f} GB are free for {folder}."


def _index(store: Store) -> str:
    held = count_indexed_shapes(store.database, store.index)
    with store.database.read() as connection:
        due = connection.execute(select(func.count()).select_from(schema.shapes)).scalar_one()
    if held < due:
        raise StoreError(f"it holds {held} of {due} shapes. Run `dejaqa store reindex`.")
    place = store.index.url if isinstance(store.index, ServedIndex) else "this machine"
    return f"{count(held, 'shape')}, on {place}."


def examine_suite(file: Path, environment: str) -> str:
    suite = load_suite(file)
    builder = Builder(suite, environment)
    steps = [step for step in suite.steps if not step.skip]
    checks = [check for check in (*suite.chat, *suite.recall) if not check.skip]
    slots = {name for step in steps for name in builder.slots_of(step)}
    slots.update(*(builder.profile(check.auth).slots for check in checks))
    slots.update(names_in([check.model_dump(mode="json") for check in checks]))
    slots.update(names_in([builder.variables.written.get(name) for name in slots]))
    wanted = sorted(name.removeprefix(ENV) for name in slots if name.startswith(ENV))
    if unset := [name for name in wanted if builder.variables.from_environment(name) is None]:
        raise UsageError(f"{file} needs {listing(unset, 12)}. Export that, or put it in .env.")
    place = (
        f" at {Redactor().url(builder.base_url())}"
        if any(map(builder.needs_base_url, steps))
        else ""
    )
    return f"{file} loads, with {count(len(suite.items()), 'check')}{place}."
