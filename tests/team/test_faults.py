"""`pytest tests/team --long` runs these at full length."""

import ctypes
import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

import pytest

from dejaqa.queries.diff import from_bytes
from dejaqa.records import Subject
from dejaqa.workspace import Workspace
from support.bot import bot_process
from support.process import dejaqa
from support.slack import text_of

NAMES = [f"item[{n}]" for n in range(4)]


def word(number):
    return "f" + "".join(chr(97 + int(digit)) for digit in str(number))


WRITER = """
import sys
from dejaqa.checks.requests.samples import Sampling
from dejaqa.workspace import Workspace
with Workspace() as workspace:
    for url in sys.argv[1:]:
        report = workspace.check(url, record_new=Sampling(1, 0))
        print(report.run.id, report.exit_code, len(report.warnings), flush=True)
"""


@pytest.mark.full
def test_eight_writers_and_a_reading_bot_lose_nothing(
    either_store, regressed, service, slack, is_long
):
    each = 25 if is_long else 3
    for n in range(8 * each):
        service[f"/{word(n)}"] = {word(n): n}
    urls = [f"{service.url}/{word(n)}" for n in range(8 * each)]
    with bot_process(slack, "http"):
        writers = [
            subprocess.Popen(
                [sys.executable, "-c", WRITER, *urls[n::8]], stdout=subprocess.PIPE, text=True
            )
            for n in range(8)
        ]
        while any(writer.poll() is None for writer in writers):
            assert "profile" in text_of(slack.ask('have we seen {"id": 1, "level": 4} before?'))
    told = [line.split() for writer in writers for line in writer.communicate()[0].splitlines()]
    assert Counter((code, warnings) for _, code, warnings in told) == {("0", "0"): len(urls)}
    with Workspace() as workspace:
        stored = {run.id for run, _ in workspace.history.runs(Subject(), 10_000)}
        assert {int(run) for run, *_ in told} <= stored
        for n, url in enumerate(urls):
            body = from_bytes(json.dumps({word(n): 0}).encode(), "probe")
            assert workspace.history.similar(body, 1)[0].name == f"GET {url}"


def kill_one_life(victim, chance):
    """What it said, up to a SIGKILL shortly after it began some write or some step."""
    print(file=victim.stdin, flush=True)
    trigger = chance.choice(["writing", "writing", "writing", "indexing", "starting"])
    left = chance.randint(1, 30 if trigger == "writing" else 3)
    said = []
    for line in victim.stdout:
        said.append(line.split())
        assert said[-1][0] != "failed", line
        if said[-1][0] == "dead":
            return said[:-1]
        if said[-1][0] == trigger and (left := left - 1) == 0:
            time.sleep(chance.random() * (0.002 if trigger == "writing" else 0.05))
            os.kill(int(said[0][1]), signal.SIGKILL)
    raise AssertionError("the victim's parent has gone")


def item_of(release):
    """Each has a shape of its own, by its types. Keys that kept changing would not be indexed."""
    return {"release": release} | {word(n): "x" if release >> n & 1 else True for n in range(12)}


def baseline_releases(workspace):
    baselines = workspace.history.baselines("shop", NAMES)
    assert sorted(baselines) == NAMES
    return {
        s.body.value["release"].text
        for b in baselines.values()
        for v in b.variants
        for s in v.samples
    }


@pytest.mark.full
def test_kill_9_leaves_the_old_baseline_or_the_new_one_whole(
    either_store, project, service, is_long
):
    releases, state = count(1), {"release": 0}
    service["/release"] = lambda call: state.update(release=next(releases)) or state
    service["/item"] = lambda call: item_of(state["release"])
    project.suite("- {name: item, path: /item, each: {n: [0, 1, 2, 3]}}")
    project.record()
    chance, standing, runs, inside, lives = random.Random(1), "0", set(), 0, 100 if is_long else 12
    command = [sys.executable, Path(__file__).with_name("victim.py"), service.url]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as victim:
        for _ in range(lives):
            said, pending = kill_one_life(victim, chance), standing
            for event, *words in said:
                if event == "starting" and words[0] != "check":
                    pending = words[1]
                elif event == "saved":
                    standing = pending
                    runs.add(int(words[1]))
            inside += said[-1][0] == "writing"
            with Workspace() as workspace:
                (found,) = baseline_releases(workspace)
                assert found in (standing, pending)
                standing = found
                assert runs - {0} <= {
                    run.id for run, _ in workspace.history.runs(Subject(), 10_000)
                }
                probe = from_bytes(json.dumps(item_of(int(found))).encode(), "probe")
                nearest = workspace.history.similar(probe, 1)[0].response
                assert nearest.body.value["release"].text == found
    print(f"{inside} of {lives} kills were inside a ledger write")
    assert inside >= lives // 2
    assert project.run("doctor").code == 0


def no_privilege():
    """Root may write anywhere, until it gives up CAP_DAC_OVERRIDE."""
    if os.geteuid() == 0:
        drop_from_bounding_set, dac_override = 24, 1
        assert ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0) == 0


@pytest.mark.full
def test_a_full_disk_changes_no_verdict_and_loses_nothing(project, service):
    project.start({"a": 1, "text": "x" * 200_000})
    for page, code in (({"a": 1, "text": "x" * 200_000, "b": 1}, 3), ({"text": "x" * 200_000}, 1)):
        service["/item"] = page
        ran = dejaqa("check", "shop.yaml", room=2**16)
        assert (ran.returncode, "Free some disk space. This run is not stored" in ran.stderr) == (
            code,
            True,
        )
    ran = dejaqa("record", "shop.yaml", room=2**16)
    assert (ran.returncode, ran.stdout, len(ran.stderr.splitlines())) == (3, "", 1)
    assert project.check().failing() == [("removed", "$.a")]


def test_a_read_only_store_is_one_clear_line(project, service):
    project.start({"a": 1})
    paths = [Path("chroma_db"), *Path("chroma_db").rglob("*")]
    for path in paths:
        path.chmod(0o555)
    ran = dejaqa("check", "shop.yaml", preexec_fn=no_privilege)
    for path in paths:
        path.chmod(0o755)
    assert (
        ran.returncode,
        "Make the folder writable" in ran.stderr,
        len(ran.stderr.splitlines()),
    ) == (3, True, 1)
    assert project.check().code == 0
