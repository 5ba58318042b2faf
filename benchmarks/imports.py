"""Imports every spec, collection and environment file in a folder, and loads each suite.

python benchmarks/imports.py ../shared/imports

No request is sent. Each is built, with stand-ins for the variables that the import asks for.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import yaml

from dejaqa.api.builder import Builder
from dejaqa.errors import DejaqaError
from dejaqa.importers.importing import Job, import_file
from dejaqa.suite.loader import load_suite
from dejaqa.suite.text import read_text

METHODS = {"get", "put", "post", "delete", "options", "head", "patch"}


def count_items(folder):
    return sum(count_items(item) if "item" in item else 1 for item in folder.get("item", []))


def operations_in(file):
    """Counted without the importer."""
    if file.suffix == ".json":
        document = json.loads(read_text(file))
    else:
        document = yaml.safe_load(read_text(file))
    paths = document.get("paths", {}).values()
    return count_items(document) + sum(len(METHODS & item.keys()) for item in paths)


def build_all(suite, names):
    os.environ.update(dict.fromkeys(names, "http://stand-in.test"))
    builder = Builder(suite, "default")
    captured = {name: "1" for step in suite.steps for name in step.capture}
    for request in suite.requests:
        builder.build(request, builder.known_to(request, captured))
    for name in names:
        del os.environ[name]


def trial(file, output):
    environment = file.with_name(file.name.replace("_collection.", "_environment."))
    job = Job(file, output, [environment] if environment != file and environment.exists() else [])
    needs = import_file(job, file.read_bytes()).converted.needs
    suite = load_suite(output)
    build_all(suite, needs)
    found, expected = len(suite.requests), operations_in(file)
    return found == expected, f"{found} of {expected} requests"


def main(folder):
    files = sorted(file for file in Path(folder).rglob("*") if file.suffix in (".json", ".yaml"))
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for at, file in enumerate(files):
            try:
                is_good, said = trial(file, Path(scratch, f"suite{at}.yaml"))
            except DejaqaError as error:
                is_good, said = False, str(error)
            passed += is_good
            print(f"{'ok  ' if is_good else 'MISS'}  {file.name}: {said}")
    print(f"{passed} of {len(files)} files import to a suite that loads.")
    return 0 if files and passed == len(files) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
