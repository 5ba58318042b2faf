"""Running the user's command, or waiting for Ctrl-C, while the proxy serves."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dejaqa.errors import UsageError
from dejaqa.proxy.addresses import LOOPBACK
from dejaqa.signals import handling

VARIABLE = "DEJAQA_CAPTURE_URL"
_POLL_SECONDS = 0.05


@contextmanager
def holding_signals() -> Iterator[list[int]]:
    """They are listed and end nothing, so that a second Ctrl-C cannot lose the traffic."""
    received: list[int] = []
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    with handling(received.append, *numbers):
        yield received


def wait_for_signal(received: list[int]) -> None:
    while not received:
        time.sleep(_POLL_SECONDS)


def run_command(command: list[str], url: str, received: list[int]) -> int:
    """Gives its exit code as a shell would, and hands it the signals that come meanwhile."""
    shares_terminal = _is_in_foreground()
    try:
        process = subprocess.Popen(
            # Windows finds npm.cmd only so.
            [shutil.which(command[0]) or command[0], *command[1:]],
            env=_environment(url),
            # In a group of its own, a signal also reaches what `sh -c` has started.
            process_group=None if shares_terminal else 0,
        )
    except OSError as error:
        raise UsageError(
            f"{command[0]} cannot be run ({error.strerror}). Name a program after --, "
            "and for a line of shell write: -- sh -c '...'"
        ) from None
    while (code := process.poll()) is None:
        time.sleep(_POLL_SECONDS)
        while received:
            _hand_on(received.pop(0), process, shares_terminal)
    return code if code >= 0 else 128 - code


def _hand_on(number: int, process: subprocess.Popen[bytes], shares_terminal: bool) -> None:
    with suppress(OSError):
        if sys.platform != "win32" and not shares_terminal:
            os.killpg(process.pid, number)
        # The terminal has sent it Ctrl-C too, and a second would cut its clean-up short.
        elif number != signal.SIGINT:
            process.send_signal(number)


def _is_in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _environment(url: str) -> dict[str, str]:
    """A company's proxy cannot reach this one, so the command must not ask it to."""
    environment = {**os.environ, VARIABLE: url}
    if any(name.lower() in ("http_proxy", "all_proxy") for name in environment):
        usual = environment.get("no_proxy") or environment.get("NO_PROXY", "")
        for name in ("no_proxy", "NO_PROXY"):
            if (hosts := environment.get(name, usual)) != "*":
                environment[name] = f"{hosts},{LOOPBACK}".lstrip(",")
    return environment
