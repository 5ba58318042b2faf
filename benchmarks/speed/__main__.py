"""Prints the speed targets as a Markdown table, and exits with 1 if one is missed."""

import argparse
import compileall
import gc
import os
import platform
import sys

import dejaqa
from speed.bench import open_bench
from speed.targets import TARGETS
from speed.timing import HEADING


def main() -> int:
    parser = argparse.ArgumentParser("speed", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(TARGETS)}")
    names = parser.parse_args().names or list(TARGETS)
    if unknown := set(names) - TARGETS.keys():
        parser.error(f"there is no target {min(unknown)}. Name any of: {', '.join(TARGETS)}")
    # As installing does. Python may have been told not to keep what it compiles.
    compileall.compile_dir(dejaqa.__path__[0], quiet=1)
    # As the command does, for what is timed inside this process. deepdiff gains by it too.
    gc.set_threshold(100_000)
    load, has_missed = os.getloadavg()[0], False
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {load:.1f}\n")
    print(HEADING, flush=True)
    with open_bench() as bench:
        for row in (row for name in names for row in TARGETS[name](bench)):
            print(row, flush=True)
            has_missed |= row.holds is False
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
