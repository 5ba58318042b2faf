"""dejaqa as a process of its own, for what only a process can suffer."""

import resource
import signal
import subprocess
import sys


def dejaqa(*arguments, room=None, **streams):
    """With `room`, no file may grow past that many bytes, as on a full disk."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    usual = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "preexec_fn": room and limit}
    command = [sys.executable, "-B", "-m", "dejaqa", *arguments]
    return subprocess.run(command, text=True, check=False, **usual | streams)
