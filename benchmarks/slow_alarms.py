"""Whether `slow` stays quiet beside busy processors, and still finds an endpoint that is slow."""

import asyncio
import os
import random
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from multiprocessing import Process, Value
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiohttp import web

from dejaqa import Kind, Report, Workspace

QUIET_RUNS, PLANTED_RUNS = 50, 10
PLANTED = "light3"
PLANTED_SECONDS = 0.4
STALL_SECONDS, STALL_CHANCE = 0.3, 0.02
# Milliseconds of the processor's time. The service does one thing at a time, so they queue.
WORK = {**{f"light{n}": 2 for n in range(10)}, "heavy": 60, "large": 5}
ROWS = [{"id": n, "name": f"row {n}", "tags": ["a", "b"]} for n in range(1500)]
CALM, NOISY, WAITING, BLOCKING = range(4)


def serve(listener: socket.socket, mode: Any) -> None:
    chance = random.Random(1)

    async def answer(request: web.Request) -> web.Response:
        name = request.match_info["name"]
        until = time.process_time() + WORK[name] / 1000
        while time.process_time() < until:
            pass
        # The whole service stops, as for a garbage collection or a noisy neighbour.
        if mode.value != CALM and chance.random() < STALL_CHANCE:
            time.sleep(STALL_SECONDS)
        if name == PLANTED and mode.value == WAITING:
            await asyncio.sleep(PLANTED_SECONDS)
        if name == PLANTED and mode.value == BLOCKING:
            time.sleep(PLANTED_SECONDS)
        return web.json_response(ROWS if name == "large" else {"name": name})

    app = web.Application()
    app.router.add_get("/{name}", answer)
    web.run_app(app, sock=listener, print=None)


def spin() -> None:
    while True:
        pass


@contextmanager
def running(*processes: Process) -> Iterator[None]:
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.join()


def having(report: Report, kind: Kind) -> list[str]:
    return [r.name for r in report.results if any(f.kind is kind for f in r.findings)]


def main() -> int:
    listener, mode = socket.create_server(("127.0.0.1", 0)), Value("i", CALM)
    requests = "".join(f"  - {{name: {name}, path: /{name}}}\n" for name in WORK)
    suite = f"base_url: http://127.0.0.1:{listener.getsockname()[1]}\nrequests:\n{requests}"
    spinners = [Process(target=spin) for _ in range(os.cpu_count() or 1)]
    service = Process(target=serve, args=(listener, mode))
    with TemporaryDirectory() as folder, chdir(folder), running(service):
        Path("shop.yaml").write_text(suite, encoding="utf-8")
        workspace = Workspace()
        assert workspace.record("shop.yaml").exit_code == 0

        def check(now: int) -> Report:
            mode.value = now
            return workspace.check("shop.yaml")

        with running(*spinners):
            quiet = [check(NOISY) for _ in range(QUIET_RUNS)]
            planted = [check((WAITING, BLOCKING)[n % 2]) for n in range(PLANTED_RUNS)]
    alarms = sum(report.exit_code != 0 for report in quiet)
    late = sum(bool(having(report, Kind.LATENCY)) for report in quiet)
    caught = sum(having(report, Kind.SLOW) == [PLANTED] for report in planted)
    print(f"slow: {alarms} false alarms in {QUIET_RUNS} runs beside {len(spinners)} busy processes")
    print(f"      {late} of those runs had a request that was late enough for `latency`")
    print(f"      the planted endpoint, and no other, failed in {caught} of {PLANTED_RUNS} runs")
    return int(alarms > 0 or caught < PLANTED_RUNS)


if __name__ == "__main__":
    sys.exit(main())
