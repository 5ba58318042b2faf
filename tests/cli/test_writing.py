"""An output replaces only an earlier one, and is written whole or not at all."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dejaqa.writing import write_whole
from support.process import dejaqa

COMMANDS = [
    "check shop.yaml",
    "record shop.yaml",
    "report",
    "history",
    "history profile",
    "history --baselines",
    "history --approvals",
    "history --field score",
    "similar profile",
    "accept shop.yaml --all",
    "undo shop.yaml",
    "variant list shop.yaml",
    "ask status",
    "diff a.json b.json",
    "diff a.json b.json --raw",
    "recall score qrels run",
]


@pytest.fixture
def files(regressed):
    texts = {"a.json": '{"version": 1, "n": 1}', "b.json": "{}", ".env": "A=b", "notes.txt": "x"}
    for name, text in (texts | {"qrels": "q 0 d 1\n", "run": "q Q0 d 1 1.0 t\n"}).items():
        Path(name).write_text(text)
    Path("link").symlink_to("shop.yaml")
    regressed.run("baseline", "export", "baselines")
    return regressed


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_replaces_its_own_reports_and_nothing_else(files, service, command):
    kept = ["shop.yaml", "link", "baselines/../shop.yaml", ".env", "a.json", "notes.txt"]
    kept += ["baselines/shop/default/orders.json", "chroma_db/ledger.sqlite3"]
    before = [Path(name).read_bytes() for name in kept]
    for name in kept:
        ran = files.run(*command.split(), "--format", "text", "--output", name)
        assert (ran.code, "Pass another --output" in ran.err) == (2, True), name
    assert ([Path(name).read_bytes() for name in kept], service.calls) == (before, [])
    for form in ("json", "text", "json"):
        files.record()
        ran = files.run(*command.split(), "--format", form, "--output", "out")
        assert ran.code != 2 and Path("out").read_text().startswith("{") == (form == "json")


def test_every_format_is_known_again(regressed):
    outputs = [f"--output=r.{end}" for end in ("txt", "json", "xml", "md", "html")]
    for command, code in (("check", 1), ("record", 0), ("check", 0), ("check", 0)):
        ran = regressed.run(command, "shop.yaml", *outputs)
        assert (ran.code, "could not be written" in ran.err) == (code, False)


def test_a_report_that_is_an_input_stays(regressed):
    regressed.run("report", "--output", "r.json")
    Path("b.json").write_text("{}")
    for command in ("diff b.json r.json", "similar r.json", "ask --batch r.json"):
        assert "also an input" in regressed.run(*command.split(), "--output", "./r.json").err


def test_init_keeps_a_schema_that_is_not_its_own(project):
    assert [project.run("init", "--output", name).code for name in ("a.yaml", "b.yaml")] == [0, 0]
    Path("dejaqa.schema.json").write_text("{}")
    assert (project.run("init").code, Path("api.yaml").exists()) == (2, False)


def test_a_file_keeps_its_mode_and_its_links():
    file, link = Path("file"), Path("link")
    file.touch(0o640)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o640,
    )


def test_pipes_and_devices_are_written_to(regressed):
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(Path("pipe").read_text)
        assert regressed.check("--output", "pipe").code == 1
        assert json.loads(read.result())["exit_code"] == 1
    assert regressed.check("--output", os.devnull).code == 1 and Path(os.devnull).is_char_device()
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        dejaqa("report", "--format", "json", "--output", "/dev/stdout", stdout=log)
    assert Path("log").read_text().startswith("earlier\n{")


def test_a_full_disk_leaves_reports_and_exports_as_they_were(project, service):
    def written():
        return {file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file()}

    service["/a"] = service["/b"] = {"text": "x"}
    project.suite("- {name: a, path: /a}\n- {name: b, path: /b}")
    project.record()
    project.run("baseline", "export", "out")
    project.run("report", "--output", "out/r.json")
    service["/a"], service["/b"], before = {"text": "y"}, {"text": "y" * 200_000}, written()
    project.check()
    ran = dejaqa("report", "--exit-code", "--output", "out/r.json", room=100_000)
    assert (ran.returncode, "The verdict stands" in ran.stderr) == (1, True)
    project.accept("--all")
    ran = dejaqa("baseline", "export", "out", room=100_000)
    assert (ran.returncode, "cannot be written" in ran.stderr, written()) == (2, True, before)
