"""Stands in for `dejaqa`, and makes each check as CI does: by exported files, with a new store."""

import subprocess
import sys

dejaqa, (verb, suite, *options) = [sys.executable, "-m", "dejaqa"], sys.argv[1:]
if verb == "check":
    at = options.index("--store") + 1
    store = options[at]
    export = ["baseline", "export", f"{store}-files", "--suite", suite, "--store", store]
    subprocess.run([*dejaqa, *export], check=True, capture_output=True)
    options[at : at + 1] = [f"{store}-new", "--baselines", f"{store}-files"]
sys.exit(subprocess.run([*dejaqa, verb, suite, *options], check=False).returncode)
