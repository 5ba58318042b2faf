"""A store with a long past: real checks, each then repeated many times over by bulk SQL."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from contextlib import closing

from dejaqa.history.folder import LEDGER_FILE
from speed.bench import STORE, SUITE, Bench, Project
from speed.shop import VANISHING_FIELD

REQUESTS = 100
# Three passes to record, and three checks.
_REAL_RESPONSES = 6 * REQUESTS


def seed(bench: Bench, responses: int) -> Project:
    """Half-way through, a field vanishes and that is accepted."""
    project = bench.recorded(REQUESTS).copy(f"history-{responses}")
    repeats = (responses - _REAL_RESPONSES) // REQUESTS // 2
    project.check()
    _repeat_last_run(project, repeats)
    with bench.lacking(VANISHING_FIELD):
        project.check(exit_code=1)
        project.dejaqa("accept", SUITE, "--all")
        project.check()
    _repeat_last_run(project, repeats)
    return project


def _repeat_last_run(project: Project, times: int) -> None:
    """Each copy has a body of its own, as a new request id gives it."""
    with closing(sqlite3.connect(project.folder / STORE / LEDGER_FILE)) as ledger:
        ledger.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000"
        )
        (run,) = ledger.execute("SELECT max(id) FROM runs").fetchone()
        ledger.execute("CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY)")
        ledger.executemany("INSERT INTO copies VALUES (?)", zip(range(1, times + 1)))
        ledger.execute("CREATE TEMP TABLE hashes (id INTEGER PRIMARY KEY, hash TEXT)")
        _copy_bodies(ledger, run, times)
        later = f"+ n * {REQUESTS}"
        moved = {"id": f"id {later}", "run_id": "run_id + n"}
        own_body = f"(SELECT hash FROM hashes WHERE hashes.id = responses.id {later})"
        _copy(ledger, "runs", f"id = {run}", id="id + n")
        _copy(ledger, "responses", f"run_id = {run}", **moved, body_hash=own_body)
        _copy(ledger, "results", f"run_id = {run}", **moved, response_id=f"response_id {later}")
        ledger.commit()
        ledger.execute("PRAGMA journal_mode=WAL")


def _copy_bodies(ledger: sqlite3.Connection, run: int, times: int) -> None:
    query = "SELECT id, text FROM responses JOIN bodies ON hash = body_hash WHERE run_id = ?"
    real = [
        (at, text, json.loads(text)["meta"]["request_id"][:8])
        for at, text in ledger.execute(query, [run])
    ]
    for n in range(1, times + 1):
        texts = {at + n * REQUESTS: text.replace(stamp, f"{n:08x}") for at, text, stamp in real}
        hashes = {at: hashlib.sha256(text.encode()).hexdigest() for at, text in texts.items()}
        rows = zip(hashes.values(), texts.values(), strict=True)
        ledger.executemany("INSERT INTO bodies (hash, text) VALUES (?, ?)", rows)
        ledger.executemany("INSERT INTO hashes VALUES (?, ?)", hashes.items())


def _copy(ledger: sqlite3.Connection, table: str, where: str, **changed: str) -> None:
    columns = [name for _, name, *_ in ledger.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
    ledger.execute(f"CREATE TEMP TABLE real_{table} AS SELECT * FROM {table} WHERE {where}")
    ledger.execute(
        f"INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN real_{table} AS {table}"
    )
