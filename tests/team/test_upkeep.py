import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from dejaqa.agent.assistant import Assistant
from dejaqa.context.options import Sampling
from dejaqa.exhibits import Artifact
from dejaqa.findings import Result
from dejaqa.history.schema import identity, metadata
from dejaqa.workspace import Workspace
from support.service import Reply


def rows_of(store=None):
    with Workspace(store) as workspace, workspace._context.store.database.read() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
            if table is not identity
        }


def say(store, question):
    with (
        Workspace(store) as workspace,
        Assistant(workspace, Path("shop.yaml"), remember=True) as it,
    ):
        return it.ask(question, "thread").text


def test_a_store_goes_to_postgres_and_back_whole(regressed, postgres, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    regressed.accept("profile", "--path", "$.level", "--reason", "levelled up")
    say(None, "when did score disappear?")
    url = postgres.new_database()
    assert "1 conversation" in regressed.run("store", "copy", url).out
    assert regressed.run("store", "copy", url, "backup").code == 0
    assert rows_of() == rows_of(url) == rows_of("backup")
    for store in (url, "backup"):
        assert regressed.check("--store", store).failing("profile") == [("removed", "$.score")]
        assert "$.email in profile" in say(store, "and email?")


def test_a_copy_overwrites_nothing(regressed):
    assert regressed.run("store", "copy", "backup").code == 0
    assert "holds a history already" in regressed.run("store", "copy", "backup").err
    assert "one store" in regressed.run("store", "copy", "./chroma_db").err
    assert (regressed.run("store", "copy", "absent", "new").code, Path("new").exists()) == (
        2,
        False,
    )


@pytest.fixture
def aged(either_store, project, service):
    """A recording, then a check a day, the last of them 100 days ago."""
    pages = [{"a": 1, "b": 1}] * 3 + [
        {"a": 1, "b": 1, "private": {"b": "passing-detail"}, "gone": 0} | {"a": 2}
    ]
    pages += [{"a": 1, "b": 1}] * 2 + [{"a": 1}] * 3 + [Reply({}, 500)] * 2
    project.suite()
    with Workspace() as workspace:
        for day, page in enumerate(pages):
            moment = datetime.now(UTC) - timedelta(days=100 + len(pages) - day)
            service["/item"], then = page, workspace.using(clock=lambda moment=moment: moment)
            then.check("shop.yaml", record_new=Sampling(2, 0))
    return project


def runs(project):
    return [run["id"] for run in project.run("history", "--format", "json").json["runs"]]


def test_pruning_keeps_baselines_and_the_dates_of_open_findings(aged):
    assert "Deleted 0 runs" in aged.run("store", "prune", "--older-than", "52w").out
    assert (
        "Would delete 5 runs" in aged.run("store", "prune", "--older-than", "90d", "--dry-run").out
    )
    assert len(runs(aged)) == 11
    assert aged.run("store", "prune", "--older-than", "90d").code == 0
    assert runs(aged) == [11, 10, 9, 7, 6, 1]
    (finding,) = aged.check(item={"a": 1}).result()["findings"]
    assert (finding["path"], finding["first_seen"]["id"], finding["last_good"]["id"]) == (
        "$.b",
        7,
        6,
    )
    assert aged.run("similar", json.dumps({"a": 1, "b": 1}), "--format", "json").json["matches"]
    assert "passing-detail" not in repr(rows_of())
    assert b"passing-detail" not in aged.stored_bytes()
    assert aged.run("doctor").code == 0


def test_pruning_takes_old_conversations_and_says_so(either_store, regressed):
    say(None, "when did score disappear?")
    with Workspace() as workspace:
        typed = workspace.chat.typed_file()
    typed.write_text("\n# 2020-01-02 03:04:05.6\n+old\n\n# 2999-01-02 03:04:05.6\n+new\n")
    assert "0 conversations" in regressed.run("store", "prune", "--older-than", "1d").out
    assert typed.read_text() == "\n# 2999-01-02 03:04:05.6\n+new\n"
    said = [
        regressed.run("store", "prune", "--older-than", "0d", *options).out
        for options in (["--dry-run"], [], [])
    ]
    assert ["1 conversation," in text for text in said] == [True, True, False]
    assert b"when did score" not in regressed.stored_bytes()


def test_pruning_takes_the_screenshots_that_no_kept_run_shows(project, service, monkeypatch):
    project.start({})
    folder = Path("chroma_db/artifacts").resolve()
    folder.mkdir()
    names = [f"20200102-03040{n}-abcd-probe.png" for n in range(4)] + ["mine.png"]
    for name in names:
        (folder / name).touch()
        os.utime(folder / name, (2**32,) * 2 if name == names[3] else (0, 0))
    judge = Result.judge
    for name in names[1:3]:
        shown = {"exhibits": [Artifact("Screenshot", str(folder / name))]}
        monkeypatch.setattr(
            Result, "judge", lambda r, *a, s=shown: vars(r).update(s) or judge(r, *a)
        )
        project.check()
    with Workspace() as workspace:
        later = workspace.using(clock=lambda: datetime.now(UTC) + timedelta(days=1))
        for dry_run, left in ((True, names), (False, names[2:])):
            pruned, _ = later.upkeep.prune(timedelta(0), dry_run)
            assert (pruned.artifacts, sorted(f.name for f in folder.iterdir())) == (2, left)
    assert "0 screenshots and traces" in project.run("store", "prune", "--older-than", "9d").out


def test_pruning_gives_the_room_back(project):
    project.start({"text": ""})
    for text in ("x" * 2_000_000, ""):
        project.check(item={"text": text})
    project.run("store", "prune", "--older-than", "0d")
    assert Path("chroma_db/ledger.sqlite3").stat().st_size < 500_000


def test_pruning_needs_an_age(regressed):
    assert "Write it like 90d" in regressed.run("store", "prune", "--older-than", "soon").err


def test_reindex_builds_the_index_anew(either_store, regressed):
    assert "Indexed 3 shapes" in regressed.run("store", "reindex").out


def states(project, *options):
    found = project.run("doctor", "--format", "json", *options).json["observations"]
    return {o["subject"]: o["message"] for o in found if o["state"] == "problem"}


def test_the_doctor_makes_no_store_and_calls_no_request(project, service):
    project.suite('- {name: item, path: /item, auth: {bearer: "{{env.SHOP_TOKEN}}"}}')
    assert "needs SHOP_TOKEN" in states(project, "shop.yaml")["suite"]
    Path(".env").write_text("SHOP_TOKEN=x")
    assert (states(project, "shop.yaml"), service.calls, Path("chroma_db").exists()) == (
        {},
        [],
        False,
    )


def test_the_doctor_names_each_problem(regressed, model, slack, monkeypatch):
    model.script = ["OK"]
    assert states(regressed) == {}
    model.script = [Reply({}, 401)]
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-wrong")
    with closing(sqlite3.connect("chroma_db/ledger.sqlite3")) as ledger, ledger:
        ledger.execute("DELETE FROM bodies")
    found = states(regressed)
    assert [
        "damaged" in found["store"],
        "OPENAI_API_KEY" in found["model"],
        "invalid_auth" in found["slack"],
    ] == [True] * 3


def test_a_run_that_pruning_keeps_is_kept_whole(project, service):
    service["/a"] = service["/b"] = {"n": 1}
    project.suite("- {name: a, path: /a}\n- {name: b, path: /b}")
    project.record()
    for service["/a"], service["/b"] in (({}, {"n": 1}), ({"n": 1}, {})):
        project.check()
    project.run("store", "prune", "--older-than", "0d")
    assert project.run("report", "--run", "2", "--exit-code").code == 1
