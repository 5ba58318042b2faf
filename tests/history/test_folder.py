"""The store beside other people's files, and out of other people's sight."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import chromadb
import pytest

STORE = Path("chroma_db")
OLD_LEDGER = Path(__file__).with_name("stores") / "0004.sql"
PAGE = {"price": 120, "hits": 99, "score": 1}


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def put(name, text="theirs"):
    (STORE / name).parent.mkdir(parents=True, exist_ok=True)
    (STORE / name).write_text(text)


def chroma_in(folder, collection, metadata=None):
    client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    client.create_collection(collection).add("1", [1.0, 0.0], metadata, "a-kept-text")
    client.close()


def state():
    return {
        path: (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in (STORE, *STORE.rglob("*"))
    }


def staged():
    subprocess.run("git init -q && git add .", shell=True, check=True)
    return set(subprocess.check_output(["git", "ls-files", STORE], text=True).split())


def readable_by_others(path):
    return [
        file
        for entry in (path.iterdir() if path.is_dir() else ())
        if entry.stat().st_mode & 0o077
        for file in ([entry] if entry.is_file() else readable_by_others(entry))
    ]


def use_everything(project):
    project.service["/item"] = PAGE
    project.suite(top="redact: [$.score]")
    project.record()
    assert project.check().code == 0
    assert project.ask("what is failing?", "--conversation", "c").code == 0
    for command in ("store reindex", "store prune --older-than 0d", "store copy backup"):
        assert project.run(*command.split()).code == 0
    for mark in STORE.glob("**/dejaqa-cache/index/clean.json"):
        mark.unlink()
    assert project.run("similar", "item", "--format", "json").json["matches"]


@pytest.mark.parametrize(
    "names",
    [
        ["index/index_7.bin", "index/clean.json", "index.lock", "locks/a.lock"],
        [".gitignore", "artifacts/model.bin", "conversations.sqlite3", "redact.key"],
    ],
)
def test_it_works_beside_a_users_own_files_and_git_sees_only_theirs(project, names):
    chroma_in(STORE, "documents")
    chroma_in(STORE / "index", "responses")
    for name in names:
        put(name)
    before = state()
    theirs = {path for path in before if path.is_file()}
    use_everything(project)
    assert before.items() <= state().items()
    assert staged() == set(map(str, theirs))
    assert set(readable_by_others(STORE)) == theirs
    assert readable_by_others(Path("backup")) == []


def test_another_programs_ledger_is_left_alone(project):
    STORE.mkdir()
    with closing(sqlite3.connect(STORE / "ledger.sqlite3")) as ledger:
        ledger.execute("CREATE TABLE accounts (id)")
    before = state()
    project.start(PAGE)
    assert project.check().code == 0 and before.items() <= state().items()


def test_a_new_store_is_private_and_hides_nothing_that_joins_it(project):
    use_everything(project)
    assert (STORE.stat().st_mode & 0o077, readable_by_others(STORE)) == (0, [])
    put("index/index_7.bin")
    assert project.run("store", "reindex").code == 0
    assert staged() == {"chroma_db/index/index_7.bin"}


def released_store(ignored):
    chroma_in(STORE / "index", "responses", {"endpoint": "GET /", "status": 200, "features": "f"})
    with closing(sqlite3.connect(STORE / "ledger.sqlite3")) as ledger:
        ledger.executescript(OLD_LEDGER.read_text(encoding="utf-8"))
    for name in ("redact.key", "chat-history.txt", "artifacts/20260101-120000-ab12-bot.png"):
        put(name, "ours")
    for name in ("index.lock", "ledger.lock", "locks/0123456789abcdef.lock"):
        put(name, "")
    if ignored:
        put(".gitignore", ignored)


@pytest.mark.parametrize("ignored", [None, "*\n", "*.tmp\n"])
def test_a_released_store_opens_private_and_ignored_with_no_old_index(project, ignored):
    released_store(ignored)
    project.suite()
    assert [project.check(item=PAGE).code for _ in range(2)] == [0, 0]
    theirs = [STORE / ".gitignore"] if ignored == "*.tmp\n" else []
    assert (readable_by_others(STORE), staged()) == (theirs, set(map(str, theirs)))
    assert b"a-kept-text" not in project.stored_bytes()
    assert [key.read_text() for key in STORE.rglob("redact.key")] == ["ours"]
    assert not ignored or (STORE / ".gitignore").read_text() == ignored


def test_an_index_that_was_put_back_beside_a_released_store_stays(project):
    released_store(None)
    shutil.rmtree(STORE / "index")
    chroma_in(STORE / "index", "responses")
    theirs = {path: kept for path, kept in state().items() if "index" in path.parts}
    project.suite()
    assert project.check(item=PAGE).code == 0 and theirs.items() <= state().items()


@pytest.mark.full
def test_a_teams_cache_is_private_and_its_chroma_server_keeps_other_collections(
    project, shared_store, chroma_server, monkeypatch
):
    monkeypatch.setenv("DEJAQA_CHROMA_URL", chroma_server.url)
    client = chromadb.HttpClient(chroma_server.url, int(chroma_server.url.rpartition(":")[2]))
    theirs = client.create_collection("dejaqa-responses")
    theirs.add("1", [1.0, 0.0])
    use_everything(project)
    assert (theirs.count(), readable_by_others(Path("cache"))) == (1, [])
