"""The same requests as a collection, run by Newman and by Bruno's command line.

Each runs with no scripts and no tests, which is the least that it can do.
"""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

from platformdirs import user_cache_path

from speed.bench import Bench
from speed.timing import Cost, run

NEWMAN, BRUNO = "6.2.2", "4.3.0"
_SCHEMA = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json"


def _install(package: str, version: str, name: str) -> Path | None:
    """Into the user's cache, once. None where npm is absent, or fails."""
    folder = user_cache_path("dejaqa") / f"{name}-{version}"
    program = folder / "node_modules/.bin" / name
    if not program.exists() and (npm := shutil.which("npm")):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "package.json").write_text("{}", encoding="utf-8")
        command = [npm, "install", "--silent", "--ignore-scripts", f"{package}@{version}"]
        subprocess.run(command, cwd=folder, check=False, stdout=subprocess.DEVNULL)
    return program if program.exists() and shutil.which("node") else None


def newman(bench: Bench, requests: int) -> Cost | None:
    if not (program := _install("newman", NEWMAN, "newman")):
        return None
    items = [
        {"name": f"order {number}", "request": f"{bench.url}/orders/{number}"}
        for number in range(1, requests + 1)
    ]
    collection = bench.folder / "collection.json"
    document = {"info": {"name": "shop", "schema": _SCHEMA}, "item": items}
    collection.write_text(json.dumps(document), encoding="utf-8")
    return run([program, "run", collection, "--silent"], bench.folder)


def bruno(bench: Bench, requests: int) -> Cost | None:
    if not (program := _install("@usebruno/cli", BRUNO, "bru")):
        return None
    folder = bench.folder / "bruno"
    folder.mkdir()
    settings = {"version": "1", "name": "shop", "type": "collection"}
    (folder / "bruno.json").write_text(json.dumps(settings), encoding="utf-8")
    for number in range(1, requests + 1):
        meta = f"meta {{\n  name: order {number}\n  type: http\n  seq: {number}\n}}\n"
        call = f"get {{\n  url: {bench.url}/orders/{number}\n  body: none\n  auth: none\n}}\n"
        (folder / f"order-{number}.bru").write_text(f"{meta}\n{call}", encoding="utf-8")
    cost = run([program, "run"], folder)
    # It skips a file that it cannot read, and still exits with 0.
    if (answered := cost.output.count("200 OK")) != requests:
        raise SystemExit(f"Bruno got {answered} answers, and not {requests}.")
    return cost
