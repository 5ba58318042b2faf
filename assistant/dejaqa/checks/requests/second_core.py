"""A second process, which compares responses while the first is still sending requests.

It is never waited for. Whatever it has not done when it is needed, for whatever reason, the first
process does by the same function. It gets only what is redacted, and only through a pipe.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, Self

from dejaqa.compare.baseline import Variant
from dejaqa.compare.judge import Comparison, judge
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Rules
from dejaqa.compare.sightings import Sighting
from dejaqa.compare.sketch import Sketch, keep_sketch, sketch_of

# Fewer are compared sooner than a process starts.
LEAST_REQUESTS = 200
_BATCH = 24
# A longer body stays here, so that a batch takes little memory.
_LONGEST_TEXT = 2**18
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Task(NamedTuple):
    variants: Sequence[Variant]
    response: Response
    rules: Rules
    sightings: Sequence[Sighting]


# Both are by the identity of the response in the first process.
_Tasks = dict[int, Task]
_Answers = dict[int, tuple[Comparison, Sketch]]


def _answer(tasks: _Tasks) -> _Answers:
    """One that raises is left out. It raises again where it is needed."""
    answers = {}
    for key, task in tasks.items():
        with suppress(Exception):
            found = judge(*task, skim=True).without_bodies()
            answers[key] = found, sketch_of(task.response)
        for response in (task.response, *(s for v in task.variants for s in v.samples)):
            response.forget_body()
    return answers


def serve() -> None:
    gc.set_threshold(100_000)
    # A service on this machine is being timed, and comes first.
    with suppress(AttributeError, OSError):
        os.nice(10)
    while True:
        sys.stdout.buffer.write(pickle.dumps(_answer(pickle.load(sys.stdin.buffer))))
        sys.stdout.buffer.flush()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class SecondCore:
    """As a context, it has a process if `is_wanted` and if the machine has a core for it."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._process: subprocess.Popen[bytes] | None = None
        self._line = ThreadPoolExecutor(1)
        self._filling: _Tasks = {}
        self._batches: deque[tuple[_Tasks, Future[_Answers]]] = deque()
        # Holding each response keeps its identity from being used again.
        self._sent: dict[int, Response] = {}
        self._answers: _Answers = {}

    def __enter__(self) -> Self:
        if self._is_wanted and sys.executable and _cores() > 1:
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, *sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._line.shutdown()
            self._process.communicate()

    def __bool__(self) -> bool:
        return self._process is not None

    def give(self, task: Task) -> None:
        if len(task.response.text) <= _LONGEST_TEXT:
            task.response.forget_body()
            self._filling[id(task.response)] = task
        if len(self._filling) >= _BATCH:
            tasks, self._filling = self._filling, {}
            self._sent |= {key: task.response for key, task in tasks.items()}
            self._batches.append((tasks, self._line.submit(self._ask, tasks)))

    def _ask(self, tasks: _Tasks) -> _Answers:
        assert self._process and self._process.stdin and self._process.stdout
        with suppress(Exception):
            self._process.stdin.write(pickle.dumps(tasks))
            self._process.stdin.flush()
            answers: _Answers = pickle.load(self._process.stdout)
            return answers
        return {}

    def take(self, response: Response) -> Comparison | None:
        """The comparison of a response that was given, without its profile and differences."""
        key = id(response)
        self._filling.pop(key, None)
        while key in self._sent and key not in self._answers and self._batches:
            if self._batches[0][1].done():
                self._answers |= self._batches.popleft()[1].result()
            else:
                # From the far end, so that the two processes meet in the middle.
                tasks, asked = self._batches.pop()
                asked.cancel()
                self._answers |= _answer(tasks)
        if not (self._sent.pop(key, None) and key in self._answers):
            return None
        comparison, sketch = self._answers.pop(key)
        keep_sketch(response, sketch)
        return comparison
