"""How long each writer holds the store's lock, while another process goes on storing checks.

python benchmarks/store_lock.py [--requests 10000] [--store postgresql://...]
"""

import argparse
import multiprocessing
import os
import socket
import tempfile
import time
from contextlib import chdir, contextmanager
from datetime import timedelta
from pathlib import Path

from aiohttp import web

from dejaqa.context.options import Sampling
from dejaqa.history.database import Database
from dejaqa.workspace import Workspace

# Of each write in this process: the seconds that it waited, held the lock, and computed meanwhile.
WRITES = []


def time_writes():
    write = Database.write

    @contextmanager
    def timed(database):
        asked = time.perf_counter()
        with write(database) as connection:
            got, computed = time.perf_counter(), time.thread_time()
            yield connection
        WRITES.append((got - asked, time.perf_counter() - got, time.thread_time() - computed))

    Database.write = timed


def serve(listener, price):
    async def item(request):
        rows = [{"sku": f"s{n}", "count": n} for n in range(5)]
        body = {"id": request.match_info["n"], "price": price.value, "rows": rows}
        return web.json_response(body | {"request_id": os.urandom(8).hex()})

    application = web.Application()
    application.router.add_get("/items/{n}", item)
    web.run_app(application, sock=listener, print=None)


def keep_checking(store, url, stored, longest_wait):
    time_writes()
    with Workspace(store) as workspace:
        while True:
            assert workspace.check(url, record_new=Sampling(2, 0)).run
            stored.value += 1
            longest_wait.value = max(longest_wait.value, *(waited for waited, _, _ in WRITES))
            WRITES.clear()
            time.sleep(0.5)


def measure(requests, store):
    processes = multiprocessing.get_context("spawn")
    price, stored, longest_wait = (processes.Value(kind, 0) for kind in "iid")
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    processes.Process(target=serve, args=(listener, price), daemon=True).start()
    given = store, f"{url}/items/0", stored, longest_wait
    processes.Process(target=keep_checking, args=given, daemon=True).start()
    while not stored.value:
        time.sleep(0.1)
    lines = "".join(f"  - {{name: item {n}, path: /items/{n}}}\n" for n in range(requests))
    Path("big.yaml").write_text(f"name: big\nbase_url: {url}\nrequests:\n{lines}")
    time_writes()
    print("command   took   longest hold (processor)   checks stored meanwhile   longest wait")
    with Workspace(store) as workspace:
        suite = workspace.suite("big.yaml")
        for name, work in (
            ("record", lambda: workspace.record(suite, sampling=Sampling(3, 0))),
            ("check", lambda: workspace.check(suite)),
            ("check", lambda: workspace.check(suite)),
            ("accept", lambda: workspace.accept(suite)),
            ("undo", lambda: workspace.undo(suite)),
            ("prune", lambda: workspace.upkeep.prune(timedelta(0))),
        ):
            WRITES.clear()
            stored.value, longest_wait.value, started = 0, 0, time.perf_counter()
            work()
            _, held, computed = max(WRITES, key=lambda write: write[1])
            print(
                f"{name:6} {time.perf_counter() - started:6.1f} s {held:10.2f} s ({computed:.2f} s)"
                f"{stored.value:22} {longest_wait.value:18.2f} s",
                flush=True,
            )
            # Every request fails from here on.
            price.value += 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--store", default="store")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        measure(options.requests, options.store)
