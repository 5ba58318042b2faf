"""How long the HTML report of a large run takes to write, and how large it is.

python benchmarks/report_size.py [FOLDER-TO-KEEP-THE-PAGES]
"""

import json
import sys
import tempfile
import time
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from dejaqa.context.options import Sampling
from dejaqa.reports.html.page import render_html
from dejaqa.reports.text import View
from dejaqa.workspace import Workspace
from support.service import Service


def measure(label, requests, members, runs, folder):
    ticks = count()

    def page(price):
        rows = [
            {"id": n, "name": f"Item number {n}", "price": price if n % 50 == 0 else 9, "on": True}
            for n in range(members)
        ]
        return lambda _: {"items": rows, "served": next(ticks)}

    with Service() as service, Workspace(folder / label) as workspace:
        suite = folder / f"{label}.json"
        listed = [{"name": f"r{n}", "path": "/item"} for n in range(requests)]
        suite.write_text(json.dumps({"name": label, "base_url": service.url, "requests": listed}))
        service["/item"] = page(9)
        workspace.record(suite, sampling=Sampling(2, 0))
        for _ in range(runs):
            workspace.check(suite)
        service["/item"] = page(10)
        report = workspace.check(suite)
        started = time.perf_counter()
        html = render_html(report, View(datetime.now(UTC), workspace=workspace)).encode()
    print(f"{label}: {time.perf_counter() - started:.1f} s, {len(html) / 1e6:.1f} MB")
    (folder / f"{label}.html").write_bytes(html)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        measure("1000-requests", 1000, 5, 1, kept)
        measure("5-MB-body", 1, 72_000, 0, kept)
