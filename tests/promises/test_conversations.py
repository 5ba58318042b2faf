"""Two conversations as release 0.1 saved them, after `profile` lost `score` and changed `level`.

`asked` holds "when did score disappear?". `waiting` holds "accept profile, the field was retired",
whose proposal has had no answer.
"""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


@pytest.fixture
def chat(project, service, monkeypatch):
    Path("chroma_db").mkdir()
    for dump in Path(__file__).with_name("0.1").glob("*.sql"):
        with closing(sqlite3.connect(f"chroma_db/{dump.stem}.sqlite3")) as database:
            database.executescript(dump.read_text("utf-8"))
    service["/users/1"] = {"id": 1, "level": 4}
    project.suite("- {name: profile, path: /users/1}")

    def say(conversation, line):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{line}\n"))
        ran = project.run("chat", "--suite", "shop.yaml", "--conversation", conversation)
        assert ran.code == 0 and "fault in dejaqa" not in ran.err, ran.err
        return ran.out

    return say


def test_a_follow_up_knows_what_was_asked(chat):
    assert "$.level in profile" in chat("asked", "and level?")


def test_a_yes_does_what_was_proposed(chat, project):
    assert "Accepted profile" in chat("waiting", "yes")
    assert project.check().code == 0
    assert "the field was retired" in project.run("history", "--baselines").out


def test_a_no_changes_nothing(chat, project):
    assert "Nothing was changed" in chat("waiting", "no")
    assert project.check().code == 1
