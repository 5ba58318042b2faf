"""Timing processes and functions, and the rows of the table."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

# Linux counts peak memory in KB, and macOS in bytes.
_PER_MB = 2**20 if sys.platform == "darwin" else 2**10
# A child's peak memory starts at its parent's, so the parent must be small.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawn(
    sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)]
)
_, status, used = os.wait4(child, 0)
seconds = time.perf_counter() - started
print(os.waitstatus_to_exitcode(status), seconds, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float | None = None
    peak_mb: float = 0.0
    output: str = ""

    def __str__(self) -> str:
        digits = 2 if self.seconds >= 0.1 else 3
        cpu = "" if self.cpu_seconds is None else f" ({self.cpu_seconds:.{digits}f})"
        return f"{self.seconds:.{digits}f} s{cpu}"


def run(command: Sequence[object], folder: Path, exit_code: int = 0) -> Cost:
    """The whole process, from its start to its exit. CPU time includes that of its children."""
    with TemporaryFile("w+") as output:
        launcher = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *map(str, command)]
        figures = subprocess.check_output(launcher, cwd=folder, stderr=output)
        output.seek(0)
        said = output.read()
    code, seconds, cpu_seconds, peak = map(float, figures.split())
    if code != exit_code:
        raise SystemExit(f"{command} exited with {code:g}:\n{said[-2000:]}")
    return Cost(seconds, cpu_seconds, peak / _PER_MB, said)


def call(work: Callable[[], object]) -> Cost:
    started, cpu = time.perf_counter(), time.process_time()
    work()
    return Cost(time.perf_counter() - started, time.process_time() - cpu)


def best_of(rounds: int, *sides: Callable[[], Cost]) -> list[Cost]:
    """The sides take turns, so that a busy spell of the machine falls on all of them."""
    taken = [[side() for side in sides] for _ in range(rounds)]
    return [min(costs) for costs in zip(*taken, strict=True)]


@dataclass(frozen=True)
class Row:
    """`holds` is None for what could not be measured."""

    work: str
    figures: str
    result: str
    target: str
    holds: bool | None

    def __str__(self) -> str:
        verdict = {True: "pass", False: "**miss**", None: "not measured"}[self.holds]
        return f"| {self.work} | {self.figures} | {self.result} | {self.target} | {verdict} |"


HEADING = "| Work | Time (CPU time) | Result | Target | |\n|---|---|---|---|---|"


def at_most(work: str, own: Cost, other: Cost, times: float) -> Row:
    ratio = own.seconds / other.seconds
    return Row(work, f"{own} : {other}", f"{ratio:.2f} times", f"at most {times:g}", ratio <= times)


def under(work: str, figures: str, amount: float, most: float, unit: str) -> Row:
    return Row(work, figures, f"{amount:.3g} {unit}", f"under {most:g}", amount < most)


def faster(work: str, own: Cost, other: Cost, times: float, was_stopped: bool = False) -> Row:
    ratio, over = other.seconds / own.seconds, "over " * was_stopped
    result = f"{over}{ratio:.1f} times faster"
    return Row(work, f"{own} : {over}{other}", result, f"at least {times:g}", ratio >= times)
