"""The manual's examples are run, and must print what the page shows.

A page takes part with a line `<!-- examples: run -->` above its title, or `<!-- examples: full -->`
if it needs more than two seconds or a large part. It starts in an empty folder, and from the top:

- A block whose first line is `# NAME.EXT` is written to that file. For a format without comments,
  open the block with ```json file=NAME.EXT instead.
- Each `$ COMMAND` of a ```console block is run, and the lines under it are its stdout and stderr.
  `...` stands for any text, and on a line of its own for any lines. `$ echo $?` gives the last exit
  code, and must follow a command that exits with more than 1. A ```sh block is never run.
- `<!-- $ COMMAND -->` is run out of sight. `export NAME=VALUE` holds for the rest of the page.
  `COMMAND &` starts the page's own server, at localhost:8080, and `kill $!` stops it.

The demo shop is at localhost:8000, at release 1, with ADA_PASSWORD and GRACE_PASSWORD set. The demo
bot is at localhost:8001, with no fault. Spacing, times, durations and ids may differ.

`REWRITE_DOCS=1 pytest tests/docs/test_examples.py -k PAGE` replaces each output that does not match
with the real one. So write the commands alone, run that, and shorten with `...`.
"""

import io
import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from dejaqa.cli.main import main
from dejaqa.demo.chat_service import ChatService
from dejaqa.demo.shop import PASSWORDS, Shop
from support.pages import PAGES

SERVICES = {8000: Shop, 8001: ChatService}
PART = re.compile(r"^```([^\n]*)\n(.*?)^```$|^<!-- \$ ([^\n]*) -->$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|\+00:00)?)?|(?:today|yesterday) \d\d:\d\d"
    r"|\b\d[\d.,]* ?(?:ms|s|kB|KB|MB)\b|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b"
    r"|\bc-[\da-f]{6,}\b|\b[\da-f]{7,40}\b|(?<=127\.0\.0\.1:)\d+"
)
MARKED = [
    pytest.param(page, id=page.stem, marks=[pytest.mark.full] * (mark[1] == "full"))
    for page, text in PAGES.items()
    if (mark := re.search(r"^<!-- examples: (run|full) -->$", text, re.M))
]


def matches(shown, real):
    *parts, real = (re.sub(r"\s+", "", VARYING.sub("*", t)) for t in (*shown.split("..."), real))
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), real))


class Terminal:
    def __init__(self, ports, monkeypatch):
        self.ports, self.monkeypatch, self.code = ports, monkeypatch, 0
        self.server = None

    def stop_server(self):
        if self.server:
            self.server.kill()
            self.server.wait()

    def real(self, text):
        for shown, real in self.ports.items():
            text = re.sub(rf"(localhost|127\.0\.0\.1):{shown}\b", f"127.0.0.1:{real}", text)
        return text

    def run(self, command):
        if command == "echo $?":
            code, self.code = self.code, 0
            return f"{code}\n"
        assert self.code < 2, f"the command before `{command}` exited with {self.code}"
        self.code, text = self._run(self.real(command))
        for shown, real in self.ports.items():
            text = text.replace(f"127.0.0.1:{real}", f"localhost:{shown}")
        lines = text.replace(str(Path.cwd()), "/home/you/shop").strip("\n").splitlines()
        return "".join(f"{line.rstrip()}\n" for line in lines)

    def _run(self, command):
        program, *words = shlex.split(command.replace("\\\n", ""), comments=True)
        if program == "export":
            for word in words:
                self.monkeypatch.setenv(*word.split("=", 1))
            return 0, ""
        if command == "kill $!":
            self.stop_server()
            return 0, ""
        if command.endswith(" &"):
            self.server = subprocess.Popen(["bash", "-c", f"exec {command[:-1]}"])
            return 0, ""
        if program != "dejaqa" or {"|", ">", "<", "&&", "--"} & {*words}:
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            ran = subprocess.run(["bash", "-c", command], input="", text=True, **streams)
            return ran.returncode, ran.stdout
        out = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        with redirect_stdout(out), redirect_stderr(out), pytest.raises(SystemExit) as stopped:
            main(words)
        return stopped.value.code or 0, out.buffer.getvalue().decode()


@pytest.fixture
def terminal(page, monkeypatch):
    for user, password in PASSWORDS.items():
        monkeypatch.setenv(f"{user.upper()}_PASSWORD", password)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("DEJAQA_AUTHOR", "you")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "you")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "you@example.test")
    # A busy machine would add remarks on speed.
    monkeypatch.setattr("dejaqa.compare.latency._LATENCY_MS", 60_000)
    with ExitStack() as stack:
        wanted = {port: start for port, start in SERVICES.items() if f":{port}" in PAGES[page]}
        urls = {port: stack.enter_context(start()).url for port, start in wanted.items()}
        ports = {port: url.rpartition(":")[2] for port, url in urls.items()}
        with socket.create_server(("127.0.0.1", 0)) as free:
            terminal = Terminal(ports | {8080: free.getsockname()[1]}, monkeypatch)
        stack.callback(terminal.stop_server)
        yield terminal


@pytest.mark.parametrize("page", MARKED)
def test_the_page_shows_what_its_commands_print(page, terminal):
    stale = []

    def command(found):
        typed, shown = found.groups()
        if matches(shown, real := terminal.run(typed)):
            return found[0]
        stale.append(f"$ {typed}\n--- the page shows\n{shown}--- it prints\n{real}")
        return f"$ {typed}\n{real}"

    def part(found):
        opening, text, unseen = found.groups()
        if unseen:
            terminal.run(unseen)
        elif opening == "console":
            return f"```console\n{COMMAND.sub(command, text)}```"
        elif name := re.search(r"file=(\S+)", opening) or re.match(r"# (\S*\.\w+)\n", text):
            Path(name[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(name[1]).write_text(terminal.real(text), encoding="utf-8")
        return found[0]

    current = PART.sub(part, PAGES[page])
    if os.environ.get("REWRITE_DOCS"):
        page.write_text(current, encoding="utf-8")
    elif stale:
        pytest.fail("\n".join([*stale, "REWRITE_DOCS=1 updates the page."]), pytrace=False)
    assert terminal.code < 2, f"the last command exited with {terminal.code}"


def test_only_spacing_times_and_ids_may_differ():
    shown = "c-71efe1  $.total  900 -> 90.\n...\nFirst seen today 09:11 (run 2), in 12 ms\n"
    real = "c-00aa12 $.total 900 -> 90.\nmore\nFirst seen today 23:59 (run 2), in 1,250 ms\n"
    assert matches(shown, real)
    for old, new in [("-> 90", "-> 80"), ("run 2", "run 3"), ("ms\n", "ms\nwarning\n")]:
        assert not matches(shown, real.replace(old, new))
