"""The examples of CONTRIBUTING.md work as one file and one line."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import dejaqa

PAGE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
TABLES = {"reports": "reports/formats.py", "memory": "suite/chat/probes.py"}
SUITE = """
chat:
  - {name: good, python: "bot.py:remembers", probes: [retell], wait: 0}
  - {name: bad, python: "bot.py:forgets", probes: [retell], wait: 0}
"""
BOT = """
told = {}
def remembers(message, user):
    if not message.endswith("?"):
        told.setdefault(user, []).append(message)
    return " ".join(told.get(user, ["Nothing."]))
def forgets(message):
    return "No idea."
"""


def test_a_new_probe_is_reported_in_a_new_format():
    source = shutil.copytree(Path(dejaqa.__file__).parent, Path("dejaqa"))
    for code, file, line in re.findall(r"```python\n(# (\S+), with +(.*?)\n.*?)```", PAGE, re.S):
        (source / file).write_text(code)
        table = source / TABLES[file.partition("/")[0]]
        text = table.read_text(encoding="utf-8")
        table.write_text(text.replace("S = {\n", f"S = {{\n{line}\n", 1), encoding="utf-8")
    Path("bot.py").write_text(BOT)
    Path("bots.yaml").write_text(SUITE)
    Path("out.tap").write_text("TAP version 14\n1..0\n")
    command = [sys.executable, "-m", "dejaqa", "check", "bots.yaml", "--output", "out.tap"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 1
    expected = "TAP version 14\n1..2\nok - good/retell\nnot ok - bad/retell\n"
    assert Path("out.tap").read_text() == expected
