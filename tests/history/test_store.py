import asyncio
import json
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from dejaqa.history.database import upgrade
from dejaqa.history.schema import REVISION, metadata
from dejaqa.workspace import Workspace
from support.service import Reply

LEDGER, INDEX = Path("chroma_db/ledger.sqlite3"), Path("chroma_db/dejaqa-cache/index")
OLD_STORES = Path(__file__).with_name("stores")


def sql(statement):
    with closing(sqlite3.connect(LEDGER)) as ledger, ledger:
        return ledger.execute(statement).fetchall()


def similar(project, body):
    return project.run("similar", json.dumps(body), "--format", "json").json["matches"]


def layout(connection):
    """Each table as the database itself describes it, with its number of rows."""
    found = inspect(connection)
    return {
        table: [
            sorted(repr(sorted(column.items())) for column in found.get_columns(table)),
            sorted(map(repr, found.get_foreign_keys(table))),
            found.get_pk_constraint(table),
            found.get_indexes(table),
            found.get_unique_constraints(table),
            found.get_check_constraints(table),
            connection.scalar(text(f"SELECT count(*) FROM {table}")),
        ]
        for table in found.get_table_names()
    }


@pytest.mark.usefixtures("either_store")
def test_the_migrations_build_exactly_the_schema_of_a_new_store():
    with Workspace() as workspace, workspace._context.store.database.write() as connection:
        new = layout(connection)
        assert MigrationContext.configure(connection).get_current_revision() == REVISION
        metadata.drop_all(connection)
        connection.execute(text("DROP TABLE alembic_version"))
        upgrade(connection)
        context = MigrationContext.configure(connection)
        # Alembic does not see that this constraint is SQLite's alone.
        lacking = [] if connection.dialect.name == "sqlite" else [("add_constraint", "one_request")]
        found = [(how, what.name) for how, what in compare_metadata(context, metadata)]
        assert (found, context.get_current_revision()) == (lacking, REVISION)
        assert layout(connection) == new


@pytest.mark.parametrize("dump", sorted(OLD_STORES.glob("*.sql")), ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(project, dump):
    LEDGER.parent.mkdir()
    with closing(sqlite3.connect(LEDGER)) as ledger:
        ledger.executescript(dump.read_text(encoding="utf-8"))
    project.suite()
    assert project.check(item={"price": 120, "hits": 99, "score": 1}).code == 0
    assert project.check(item={"price": 100, "hits": 99}).failing() == [
        ("removed", "$.score"),
        ("value", "$.price"),
    ]
    assert "new price" in project.run("history", "--baselines").out
    assert similar(project, {"price": 1, "hits": 1})[0]["name"] == "item"


def test_a_store_from_a_newer_version_is_refused_untouched(project):
    project.start({})
    sql("UPDATE alembic_version SET version_num = '9999'")
    before = LEDGER.read_bytes()
    ran = project.check()
    assert (ran.code, "Upgrade dejaqa" in ran.err, LEDGER.read_bytes()) == (3, True, before)


def test_an_old_sqlite_is_named_with_the_remedy(project, monkeypatch):
    project.suite()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    for ran in (project.check(), project.run("doctor")):
        said = " ".join((ran.out + ran.err).split())
        assert (ran.code, "SQLite 3.35 or newer, and this Python has 3.31.1" in said) == (3, True)
    assert not LEDGER.parent.exists()


def test_a_damaged_ledger_is_one_clear_line(project):
    project.start({})
    LEDGER.write_bytes(b"not a database" * 100)
    ran = project.check()
    assert (ran.code, len(ran.err.splitlines())) == (3, 1)


def test_bodies_and_shapes_are_stored_once(project):
    project.start({"a": 1})
    project.check(item={"a": 2})
    assert [
        sql(f"SELECT count(*) FROM {table}")[0][0] for table in ("responses", "bodies", "shapes")
    ] == [4, 2, 1]


@pytest.mark.usefixtures("either_store")
def test_similar_ranks_one_shape_by_its_values(project):
    project.start({"id": 1, "name": "a"})
    for error in ("DB timeout after 30 s", "card declined", "DB timeout after 31 s"):
        project.check(item=Reply({"error": error}, 500))
    first, second = similar(project, {"error": "DB timeout after 99 s"})
    assert ("DB timeout" in first["body"], first["times_seen"], "declined" in second["body"]) == (
        True,
        2,
        True,
    )
    assert similar(project, {"nothing": {"alike": []}}) == []


@pytest.mark.usefixtures("either_store")
def test_a_long_body_is_found_by_its_shape(project):
    project.start({"rows": [{"id": n, "text": "x" * 100} for n in range(1000)], "end": True})
    assert (
        similar(project, {"rows": [{"id": 1, "text": "y"}], "end": False})[0]["shape_likeness"] == 1
    )


def test_no_stray_memory_is_left_in_the_index(project):
    freed = [bytes([n % 255 + 1]) * 100_000 for n in range(200)]
    del freed
    project.start({"a": 1})
    (slots,) = INDEX.glob("*/data_level0.bin")
    assert set(slots.read_bytes() + slots.with_name("length.bin").read_bytes()) == {0}


@pytest.mark.usefixtures("either_store")
@pytest.mark.full
def test_an_index_large_enough_to_be_flushed_still_finds_each_shape(project, service):
    def body(n):
        return {"f" + "".join(chr(97 + int(digit)) for digit in str(n)): 1, "g": 1}

    service["/item"] = lambda call: body(int(call.path.partition("=")[2]))
    project.suite("\n".join(f"- {{name: r{n}, path: /item?n={n}}}" for n in range(1100)))
    project.record("--samples", "1")
    assert [similar(project, body(n))[0]["name"] for n in (3, 700, 1099)] == ["r3", "r700", "r1099"]


def overwrite_index():
    for file in INDEX.rglob("*"):
        if file.is_file() and file.name != "clean.json":
            file.write_bytes(b"\xff" * file.stat().st_size)


def crash_inside_a_write():
    code = (
        "import os; from dejaqa.workspace import Workspace; "
        "from dejaqa.history.search.similar import shape_source;"
        "store = Workspace()._context.store;"
        "store.index.use(shape_source(store.database), lambda v: (v.delete(['1']), os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 9


@pytest.mark.parametrize(
    "damage", [lambda: shutil.rmtree(INDEX), overwrite_index, crash_inside_a_write]
)
def test_the_index_is_rebuilt_from_the_ledger(project, damage):
    project.start({"a": 1})
    damage()
    assert [match["name"] for match in similar(project, {"a": 1})] == ["item"]


def test_an_index_that_cannot_be_written_changes_no_verdict(project):
    project.start({"a": 1})
    shutil.rmtree(INDEX)
    INDEX.write_text("in the way")
    assert [project.check().code, project.check(item={}).code] == [0, 1]
    assert "its verdicts stand" in project.check().err


@pytest.mark.usefixtures("either_store")
@pytest.mark.full
def test_processes_that_share_a_new_store_lose_nothing(project, service):
    for n in range(3):
        service[f"/p{n}"] = {f"field_{letter * 3}": n for letter in "abc"[n]}
    commands = [[sys.executable, "-m", "dejaqa", "check", f"{service.url}/p{n}"] for n in range(3)]
    assert [
        process.wait(120) for process in [subprocess.Popen(command) for command in commands]
    ] == [0, 0, 0]
    for n in range(3):
        assert similar(project, service.pages[f"/p{n}"])[0]["name"].endswith(f"/p{n}")


def test_the_facade_works_inside_a_running_event_loop(project):
    project.start({})

    async def check():
        with Workspace() as workspace:
            return workspace.check("shop.yaml").exit_code

    assert asyncio.run(check()) == 0


def test_threads_can_make_stores_at_once():
    with ThreadPoolExecutor(4) as pool:
        for workspace in pool.map(Workspace, "abcd"):
            with workspace:
                assert workspace.history.subjects() == []


def test_a_near_shape_is_found_among_hundreds_of_unrelated_ones(regressed, service):
    service["/item"] = lambda call: {"f" + "".join(chr(97 + int(d)) for d in call.path[6:]): 1}
    regressed.suite(f"- {{name: r, path: '/item?{{{{n}}}}', each: {{n: {list(range(300))}}}}}")
    regressed.record("--samples", "1")
    assert similar(regressed, {"id": 1, "level": 4})[0]["name"] == "profile"
