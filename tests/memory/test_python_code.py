"""Bots and hooks that a suite names in the user's own Python."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dejaqa import Workspace
from support.chat import write_suite

BOT = """
told = []
def reply(message):
    print("heard", message)
    told.append(message)
    return " ".join(told)
def restart():
    told.clear()
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("bot", "hook", "files"),
    [
        ("bot.py:reply", "bot.py:restart", {"bot.py": BOT}),
        ("bot:reply", "bot.py:restart", {"bot.py": BOT}),
        ("bot.py:reply", "bot:restart", {"bot.py": BOT}),
        ("app.bot:reply", "./app/bot.py:restart", {"app/bot.py": BOT}),
        ("a/bot.py:reply", "a/h.py:restart", {"a/bot.py": BOT, "a/h.py": "from bot import *"}),
        ("a/bot.py:reply", "a/h.py:restart", {"a/bot.py": BOT, "a/h.py": "from .bot import *"}),
        ("a/m.py:reply", "a/bot.py:restart", {"a/bot.py": BOT, "a/m.py": "from bot import *"}),
        ("a/bot.py:reply", "a:restart", {"a/bot.py": BOT, "a/__init__.py": "from .bot import *"}),
        ("my-bot.v2.py:reply", "my-bot.v2.py:restart", {"my-bot.v2.py": BOT}),
        ("json.py:reply", "json.py:restart", {"json.py": BOT}),
    ],
)
def test_a_hook_acts_on_the_bots_own_state(project, bot, hook, files):
    write(files)
    write_suite(f"python: {bot}\nprobes: restart\nhooks: {{restart: {{python: '{hook}'}}}}")
    assert project.check().failing() == [("forgot", None)]


@pytest.mark.parametrize(
    ("bot", "edited", "files"),
    [
        ("bot:reply", "bot.py", {}),
        ("bot.py:reply", "brain.py", {"bot.py": "from brain import reply"}),
        ("bot.py:brain.reply", "app/brain.py", {"bot.py": "from app import brain"}),
        ("../far/bot.py:reply", "../far/brain.py", {"../far/bot.py": "from brain import reply"}),
        ("installed:reply", "src/installed.py", {}),
    ],
)
def test_an_edit_shows_in_the_next_run(project, monkeypatch, bot, edited, files):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    monkeypatch.syspath_prepend(Path("src").resolve())
    write_suite(f"python: {bot}\nprobes: recall")
    path = list(sys.path)
    for code, exit_code in ((BOT, 0), (BOT.replace("told.append", "len"), 1), (BOT, 0)):
        write(files | {edited: code.replace("return", "return 'Hm. ' +")})
        assert project.check().code == exit_code
    assert sys.path == path


def test_a_module_that_the_program_has_loaded_is_used_and_kept(monkeypatch):
    write({"hosted.py": BOT})
    monkeypatch.syspath_prepend(Path.cwd())
    hosted = __import__("hosted")
    write_suite("python: hosted.py:reply\nprobes: recall")
    with Workspace() as workspace:
        assert workspace.check("shop.yaml").exit_code == 0
    assert hosted.told and sys.modules.pop("hosted") is hosted


def test_runs_in_two_threads_each_get_their_own_bot(monkeypatch):
    for folder, code in (("good", BOT), ("bad", "def reply(message): return 'Hello.'")):
        write({f"{folder}/bot.py": code})
        write_suite("python: bot:reply\nprobes: recall")
        Path("shop.yaml").rename(f"{folder}/shop.yaml")
    with Workspace() as workspace, ThreadPoolExecutor(4) as pool:
        reports = pool.map(workspace.check, ["good/shop.yaml", "bad/shop.yaml"] * 2)
        assert [report.exit_code == 0 for report in reports] == [True, False] * 2


@pytest.mark.parametrize(
    ("bot", "said"),
    [
        ("gone.py:reply", "No such file"),
        ("bot.py:answer", "no attribute 'answer'"),
        ("bot.py:told", "is not callable"),
        ("broken.py:reply", "SystemExit: 1"),
    ],
)
def test_code_that_does_not_load_is_not_checked(project, bot, said):
    write({"bot.py": BOT, "broken.py": "raise SystemExit(1)"})
    write_suite(f"python: {bot}\nprobes: recall")
    ran = project.check()
    assert ran.code == 3 and said in ran.result()["error"]
