"""The exit code is the verdict's, whatever becomes of the output."""

import os
from pathlib import Path

import pytest

from dejaqa.cli.main import main
from dejaqa.workspace import Workspace
from support.process import dejaqa


@pytest.fixture
def unread():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_a_check_that_nobody_reads_does_all_its_work(regressed, slack, unread):
    options = ["--format=text", "--output=-", "--format=junit", "--output=r.xml"]
    ran = dejaqa("check", "shop.yaml", *options, "--notify-slack", "#qa", stdout=unread)
    assert (ran.returncode, ran.stderr, Path("r.xml").exists()) == (1, "", True)
    assert regressed.run("report", "--format", "json").json["run"]["id"] == 3
    assert "profile" in slack.messages[0]["text"]


@pytest.mark.parametrize(
    ("command", "code"),
    [("check shop.yaml --only orders", 0), ("schema", 0), ("--help", 0), ("check absent.yaml", 2)],
)
def test_neither_stream_has_a_reader(regressed, unread, command, code):
    assert dejaqa(*command.split(), stdout=unread, stderr=unread).returncode == code


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_or_closed_stream(regressed):
    with Path("/dev/full").open("w") as full:
        ran = dejaqa("report", "--exit-code", stdout=full, preexec_fn=lambda: os.close(2))
        assert ran.returncode == 1
        ran = dejaqa("schema", stdout=full)
    assert (ran.returncode, ran.stderr.count("\n"), "cut short" in ran.stderr) == (0, 1, True)


@pytest.mark.parametrize(
    "crash", [SystemExit(0), SystemExit(1), EOFError(), BrokenPipeError(32, ""), BaseException()]
)
def test_a_crash_is_no_verdict(project, monkeypatch, crash):
    def check(*_, **__):
        raise crash

    project.suite()
    monkeypatch.setattr(Workspace, "check", check)
    with pytest.raises(SystemExit) as stopped:
        main(["check", "shop.yaml"])
    assert stopped.value.code == 3
