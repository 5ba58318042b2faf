"""Runs the drift scorer on both corpora and by both routes, and fails if a target is missed."""

import argparse
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

# The lowest and the highest percentage that is allowed.
_CAUGHT = {"structural_caught": (100, 100), "value_caught": (97, 100), "false_breaking": (0, 0)}
_MOST_COLD_ALARMS = {"corpus": 3, "recreated": 6}
_STORE = shlex.join([sys.executable, "-m", "dejaqa"])
_FILES = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("exported.py"))])


def score(scorer: Path, route: str, corpus: str, setting: str, seed: int) -> str:
    """Each wrong verdict, and then the counts."""
    options = ["--corpus", str(scorer.with_name(corpus)), "--setting", setting, "--seed", str(seed)]
    command = [sys.executable, str(scorer), "--command", route, "--verbose", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return "\n".join(line for line in done.stderr.splitlines() if not line.startswith("warning"))


def is_met(corpus: str, setting: str, outputs: list[str]) -> bool:
    hits, totals = Counter[str](), Counter[str]()
    for name, hit, total in re.findall(r"^(\w+): (\d+)/(\d+)$", "\n".join(outputs), re.MULTILINE):
        hits[name] += int(hit)
        totals[name] += int(total)
    most = _MOST_COLD_ALARMS[corpus] if setting == "cold" else 0
    met = []
    for name, (lowest, highest) in (_CAUGHT | {"false_alarms": (0, most)}).items():
        share = 100 * hits[name] / totals[name]
        met.append(lowest <= share <= highest)
        figure = f"{hits[name]}/{totals[name]} = {share:.2f}%"
        print(f"{corpus} {setting} {name}: {figure}{'' if met[-1] else '  MISSED'}")
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorer", type=Path, help="the path of score.py")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    missed = False
    for corpus, setting in product(_MOST_COLD_ALARMS, ("cold", "warm")):
        runs = [(_FILES, 1), *((_STORE, n + 1) for n in range(arguments.seeds))]
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(score, arguments.scorer, r, corpus, setting, n) for r, n in runs]
        by_files, *by_store = (job.result() for job in jobs)
        missed |= not is_met(corpus, setting, by_store)
        if by_files != by_store[0]:
            missed = True
            print(f"MISSED: exported files judge\n{by_files}\nand the store\n{by_store[0]}")
    return int(missed)


sys.exit(main())
