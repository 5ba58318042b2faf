"""A running shop, and recorded suites to check it with."""

from __future__ import annotations

import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import httpx

from speed import shop
from speed.timing import Cost, run

CONCURRENCY = 32
DEJAQA = sys.executable, "-m", "dejaqa"
SUITE, STORE = "shop.yaml", "store"


@dataclass(frozen=True)
class Project:
    folder: Path
    target: str = SUITE

    def dejaqa(self, *arguments: str, exit_code: int = 0) -> Cost:
        where = "--store", STORE, "--branch", "main"
        return run([*DEJAQA, *arguments, *where], self.folder, exit_code)

    def check(self, exit_code: int = 0) -> Cost:
        return self.dejaqa("check", self.target, exit_code=exit_code)

    def copy(self, name: str) -> Project:
        """For a benchmark that changes the store."""
        return Project(shutil.copytree(self.folder, self.folder.with_name(name)), self.target)


@dataclass(frozen=True)
class Bench:
    folder: Path
    url: str

    def recorded(self, requests: int, query: str = "") -> Project:
        """Recorded with the defaults. Those who ask for the same one share it."""
        project = Project(self.folder / quote(f"{requests}{query}", safe=""))
        if not project.folder.exists():
            project.folder.mkdir()
            lines = ["name: shop", f"base_url: {self.url}", f"concurrency: {CONCURRENCY}"]
            lines += ["requests:"]
            lines += [
                f"  - name: order {number}\n    path: /orders/{number}{query}"
                for number in range(1, requests + 1)
            ]
            (project.folder / SUITE).write_text("\n".join(lines) + "\n", encoding="utf-8")
            project.dejaqa("record", SUITE)
        return project

    def recorded_url(self, path: str) -> Project:
        project = Project(self.folder / quote(path, safe=""), self.url + path)
        if not project.folder.exists():
            project.folder.mkdir()
            project.dejaqa("record", project.target)
        return project

    def lacking(self, field: str) -> AbstractContextManager[None]:
        return self._switched("lacks", f"/{field}")

    def upgraded(self) -> AbstractContextManager[None]:
        return self._switched("upgrade")

    @contextmanager
    def _switched(self, switch: str, setting: str = "") -> Iterator[None]:
        httpx.put(f"{self.url}/{switch}{setting}", trust_env=False).raise_for_status()
        try:
            yield
        finally:
            httpx.delete(f"{self.url}/{switch}", trust_env=False).raise_for_status()


@contextmanager
def open_bench() -> Iterator[Bench]:
    """The shop has a process of its own, so that its work counts for neither side."""
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listening:
        command = [sys.executable, shop.__file__, str(listening.fileno())]
        with subprocess.Popen(command, pass_fds=[listening.fileno()]) as server:
            try:
                yield Bench(Path(folder), f"http://127.0.0.1:{listening.getsockname()[1]}")
            finally:
                server.terminate()
