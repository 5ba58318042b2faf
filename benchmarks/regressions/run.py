"""Scores suite.yaml on the live service with planted faults, and fails if a target is missed."""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

_LEAST_CAUGHT = 0.9


def score(scorer: Path, python: str, cases: list[str]) -> Any:
    suite = Path(__file__).resolve().with_name("suite.yaml")
    command = [sys.executable, str(scorer), "--python", python, "--suite", str(suite)]
    command += ["--command", shlex.join([sys.executable, "-m", "dejaqa"])]
    command += [word for case in cases for word in ("--only", case)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorer", type=Path, help="the path of score.py")
    parser.add_argument("--python", required=True, help="has the service's requirements")
    arguments = parser.parse_args()
    listed = json.loads(arguments.scorer.with_name("cases.json").read_bytes())
    cases = [*listed["harmless"], *listed["faults"]]
    with ThreadPoolExecutor(2) as pool:
        halves = list(
            pool.map(lambda n: score(arguments.scorer, arguments.python, cases[n::2]), (0, 1))
        )
    missed, alarmed = ([n for half in halves for n in half[key]] for key in ("missed", "alarmed"))
    faults = len(listed["faults"])
    print(f"faults caught: {faults - len(missed)}/{faults} {missed or ''}")
    print(
        f"harmless deploys with an alarm: {len(alarmed)}/{len(listed['harmless'])} {alarmed or ''}"
    )
    is_unsound = any(h["record_exit"] or h["control_exit"] or h["seeded_damaged"] for h in halves)
    return int(is_unsound or bool(alarmed) or len(missed) > (1 - _LEAST_CAUGHT) * faults)


sys.exit(main())
