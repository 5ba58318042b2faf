"""How long `dejaqa check` takes for the default probes, against a bot with 200 ms replies."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from dejaqa.demo.chat_service import ChatService

LIMIT_SECONDS = 15


def timed_check(suite: str) -> tuple[int, float]:
    with TemporaryDirectory() as folder:
        Path(folder, "support.yaml").write_text(suite, encoding="utf-8")
        command = [sys.executable, "-m", "dejaqa", "check", "support.yaml", "--format", "json"]
        started = time.perf_counter()
        ran = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return len(json.loads(ran.stdout)["results"]), time.perf_counter() - started


def main() -> int:
    with ChatService(delay=0.2) as bot:
        bare, _, rest = bot.suite_text().partition("    wait:")
        reading = rest[rest.index("    hooks:") : rest.index("      forget:")]
        suites = {"without hooks": bare, "with `memory` and `history`": bare + reading}
        timings = {name: timed_check(suite) for name, suite in suites.items()}
    for name, (probes, seconds) in timings.items():
        print(f"{name}: {probes} probes in {seconds:.1f} s")
    return int(any(seconds > LIMIT_SECONDS for _, seconds in timings.values()))


sys.exit(main())
