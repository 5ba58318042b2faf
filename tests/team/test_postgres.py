import json
import random
import shutil
import string
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest

from dejaqa.errors import StoreError
from dejaqa.history.database import Database
from dejaqa.workspace import Workspace
from support.bot import bot_process
from support.servers import PASSWORD, ChromaServer, free_port
from support.service import Reply


def similar(project, body):
    found = project.run("similar", json.dumps(body), "--format", "json").json["matches"]
    return [match["name"] for match in found]


def on_machine(monkeypatch, name):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path(name).resolve()))


def test_each_machines_index_catches_up_from_the_ledger(project, shared_store, monkeypatch):
    project.start({"a": 1})
    on_machine(monkeypatch, "runner")
    assert project.check(item={"renamed": {"deep": 1}}).code == 1
    on_machine(monkeypatch, "cache")
    assert similar(project, {"renamed": {"deep": 2}}) == ["item"]
    assert "disappeared" in project.ask("when did $.a disappear?").json["answer"]
    assert not Path("chroma_db").exists()


def test_text_that_postgres_cannot_hold_is_stored_anyway(project, shared_store):
    key = "".join(chr(0x4E00 + n * 7 % 9000) for n in range(3000))
    project.start({"a": "x", key: 1})
    assert project.check(item='{"a": "\\u0000\\ud800", "\\u0000": 1}').code == 1
    assert project.accept("item", "--reason", "nul\0").code == 0
    assert project.check(item=Reply("a\x01b", 500, {"X-Odd": "\xff"})).code == 1


def test_a_url_a_name_and_a_path_of_5000_characters_are_stored(project, shared_store, service):
    chance = random.Random(1)
    path, name, key = ("".join(chance.choices(string.ascii_lowercase, k=5000)) for _ in range(3))
    service[f"/{path}"] = {key: {key: 1}}
    project.suite(f"- {{name: {name}, path: /{path}}}")
    project.record()
    assert project.run("check", f"{service.url}/{path}?q={key}").code == 0
    service[f"/{path}"] = {key: {}}
    assert project.check().failing() == [("removed", f"$.{key}.{key}")]
    assert project.run("check", f"{service.url}/{path}?q={key}").code == 1
    assert project.accept(name).code == project.check().code == 0
    assert project.run("rename", "shop.yaml", name, name[::-1]).code == project.check().code == 0


def test_a_writer_that_falls_silent_blocks_nobody(project, shared_store, monkeypatch):
    project.start({"a": 1})
    with Workspace() as workspace:
        with monkeypatch.context() as patch:
            patch.setattr("dejaqa.history.backends.SILENT_SECONDS", 1)
            silent = Database(workspace.location)
        with closing(silent), pytest.raises(StoreError), silent.write() as connection:
            connection.exec_driver_sql("UPDATE runs SET suite = 'half written'")
            assert project.check().json["run"]["id"] == 2
    assert "half written" not in project.run("history").out


def test_a_bot_that_falls_silent_frees_its_conversation(shared_store, monkeypatch):
    with (
        Workspace() as workspace,
        closing(workspace.chat.conversations()) as silent,
        ExitStack() as held,
    ):
        monkeypatch.setattr("dejaqa.history.backends.SILENT_SECONDS", 1)
        with pytest.raises(psycopg.Error), silent.checkpointer.conn.connection() as connection:
            connection.execute("LOCK TABLE checkpoints")
            with psycopg.connect(shared_store) as waiting:
                waiting.execute("SET lock_timeout = '60s'; LOCK TABLE checkpoints")
        silent._checkpoints._locks._closed.set()
        held.enter_context(silent.turn_in("thread"))
        monkeypatch.setattr("dejaqa.history.backends.SILENT_SECONDS", 60)
        with closing(workspace.chat.conversations()) as other, other.turn_in("thread"):
            assert other.latest("") is None


def test_the_password_is_in_no_message(project, postgres, monkeypatch):
    on_machine(monkeypatch, "cache")
    url = postgres.new_database()
    project.suite()
    assert "there is no store in postgresql://qa@" in project.run("history", "--store", url).err
    said = project.run("check", "shop.yaml", "--store", url).out
    assert "--store postgresql://qa@" in said
    for wrong, remedy in (
        (url.replace(PASSWORD, f"{PASSWORD}x"), "Check the user and the password"),
        (postgres.url("absent"), "createdb"),
        (f"postgres://qa:{PASSWORD}@127.0.0.1:{free_port()}/qa", "Check that the server is up"),
        (f"postgresql://qa:{PASSWORD}%zz@127.0.0.1/qa", "percent-encoded"),
        (f"mysql://qa:{PASSWORD}@127.0.0.1/qa", "postgresql://"),
    ):
        ran = project.run("check", "shop.yaml", "--store", wrong)
        assert (remedy in ran.err, len(ran.err.splitlines()), ran.code > 1) == (True, 1, True)
        said += ran.err
    assert PASSWORD not in said


def test_a_newer_store_and_another_programs_are_refused_untouched(project, shared_store):
    project.start({})
    with psycopg.connect(shared_store, autocommit=True) as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
        assert "Upgrade dejaqa" in project.check().err
        database.execute("DROP TABLE identity")
        assert "belongs to another program" in project.check().err
        assert database.execute("SELECT count(*) FROM runs").fetchone() == (1,)


def test_a_restart_loses_nothing_and_an_outage_changes_no_verdict(
    project, postgres, shared_store, service
):
    project.start({"a": 1})
    for page, code in (({"a": 1}, 3), ({}, 1)):
        service["/item"] = lambda call, page=page: (service.calls[1:] or postgres.crash(), page)[1]
        service.calls.clear()
        ran = project.check()
        assert (ran.code, "This run is not stored" in ran.err) == (code, True)
        assert "Check that the server is up" in project.check().err
        postgres.start()
    assert project.check(item={"a": 1}).json["run"]["id"] > 1


def test_a_chroma_server_that_is_down_changes_no_verdict(project, monkeypatch, tmp_path):
    with ChromaServer(tmp_path / "served") as chroma:
        monkeypatch.setenv("DEJAQA_CHROMA_URL", chroma.url)
        project.start({"a": 1})
        chroma.crash()
        ran = project.check(item={"b": {"c": 1}})
        assert (ran.code, "does not answer" in ran.err, "its verdicts stand" in ran.err) == (
            1,
            True,
            True,
        )
        assert (project.run("similar", "{}").code, project.run("doctor").code) == (3, 3)
        shutil.rmtree("served")
        chroma.start()
        assert similar(project, {"b": {"c": 2}}) == similar(project, {"a": 2}) == ["item"]
    assert not Path("chroma_db/dejaqa-cache/index").exists()


@pytest.mark.full
def test_two_bots_answer_each_event_once_and_outlive_a_restart(
    shared_store, regressed, postgres, slack, model
):
    model.script = ["Hello!"]
    said = [f"hello {letter}" for letter in "abcdefghij"]
    with ExitStack() as bots, ThreadPoolExecutor(20) as pool:
        urls = []
        for _ in range(2):
            bots.enter_context(bot_process(slack, "http"))
            urls.append(slack.events_url)

        def tell_both(text):
            event = {"type": "app_mention", "channel": "CQA", "user": "UANY", "thread_ts": "1.0"}
            event |= {"text": f"<@UBOT> {text}", "ts": slack.new_ts()}
            list(pool.map(lambda url: slack.send_event(event, url), urls))

        list(pool.map(tell_both, said[:-1]))
        slack.answers_in("1.0", len(said) - 1)
        postgres.crash()
        postgres.start()
        tell_both(said[-1])
    assert [message["text"] for message in slack.messages] == ["Hello!"] * len(said)
    assert (
        sorted(m["content"] for m in model.prompts[-1]["messages"] if m["role"] == "user") == said
    )
