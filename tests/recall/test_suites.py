"""The `recall` section from record to accept, through the command line."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from dejaqa.demo.story import tell_recall
from dejaqa.exhibits import Move, RankMoves, Table
from dejaqa.workspace import Workspace
from support.demo import SilentNarrator
from support.recall import ASKED, CILANTRO, MEMORIES, causes, messages, queries, rows, write_suite

SMALL = {"model": "ngram", "dimensions": 24}


@pytest.fixture
def dropped(project):
    """A smaller embedder has cost the cilantro memory its place."""
    write_suite(queries=queries("relevant"))
    project.record()
    write_suite(queries=queries("relevant"), embedder=SMALL)
    return project


def test_a_drop_stays_red_until_it_is_accepted_and_can_be_undone(dropped):
    first, second = dropped.check(), dropped.check()
    assert (first.code, second.code) == (1, 1)
    (message,) = messages(second, "recall_drop")
    assert message.startswith('m6 "No cilantro, it tastes like soap": rank 1 -> 5')
    assert "displaced by m10" in message
    assert second.result()["findings"][0]["first_seen"]["id"] == first.json["run"]["id"]
    assert dropped.accept("memory").code == 0
    assert dropped.check().result()["findings"] == []
    assert dropped.run("undo", "shop.yaml", "memory").code == 0
    assert dropped.check().code == 1


def test_an_accept_holds_on_its_branch_until_it_is_promoted(dropped):
    dropped.check("--branch", "swap")
    assert dropped.accept("memory", "--branch", "swap").code == 0
    assert (dropped.check("--branch", "swap").code, dropped.check().code) == (0, 1)
    assert dropped.run("promote", "shop.yaml", "--from", "swap").code == 0
    assert dropped.check().code == 0


def test_an_exported_baseline_judges_with_an_empty_store(dropped):
    assert dropped.run("baseline", "export", "baselines").code == 0
    elsewhere = "--baselines", "baselines", "--store", "other"
    assert "embedding drift" in causes(dropped.check(*elsewhere))
    write_suite(queries=queries("relevant"))
    ran = dropped.check(*elsewhere)
    assert (ran.code, ran.result()["findings"]) == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 1,\n\n        "index"', '"format": 9, "index"', "newer"),
        ('"canaries"', '"x"', "Record it again"),
    ],
)
def test_a_baseline_that_cannot_be_read_is_no_pass(dropped, old, new, said):
    dropped.run("baseline", "export", "baselines")
    (file,) = Path("baselines").rglob("*.json")
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    ran = dropped.check("--baselines", "baselines")
    assert ran.code == 3
    assert said in ran.result()["error"]


def test_the_result_shows_metrics_losses_and_movement(dropped):
    with Workspace("chroma_db") as workspace:
        metrics, losses, moves = workspace.check("shop.yaml").results[0].exhibits
    assert isinstance(metrics, Table)
    assert metrics.rows[0][:4] == ["recall@3", "1.0000", "0.7500", "-0.2500"]
    memory = f'm6 "{MEMORIES["m6"]}"'
    assert losses.rows[0][1:3] + losses.rows[0][4:] == [memory, "1 -> 5", "cut by top-k"]
    assert moves == RankMoves("Rank movement", 3, [Move(f'"{CILANTRO}"', memory, 1, 5)])


def test_expectations_need_no_baseline_and_cannot_be_recorded_or_accepted_away(project):
    write_suite()
    assert project.check().verdicts == {"memory": "pass"}
    write_suite(embedder=SMALL)
    assert project.check().failing() == [("expectation", None)]
    assert project.accept("memory").code == 2
    ran = project.run("record", "shop.yaml")
    assert ran.code == 3
    assert "not recorded: it fails its own expectations" in ran.out


def test_a_known_bug_is_reported_and_neither_fails_nor_blocks_a_record(project):
    write_suite(
        embedder=SMALL, known={"kind": "expectation", "ticket": "M-1", "until": "2999-01-01"}
    )
    project.record()
    ran = project.check()
    assert (ran.code, ran.failing()) == (0, [("expectation", None)])


@pytest.mark.parametrize("asked", [queries("relevant"), list(ASKED.values())])
def test_labels_and_bare_queries_are_unchecked_without_a_baseline(project, asked):
    write_suite(queries=asked)
    assert (project.check().code, project.check().verdicts) == (3, {"memory": "new"})
    assert project.check("--record-new").code == 0
    assert project.check().verdicts == {"memory": "pass"}


def test_a_query_that_the_baseline_lacks_is_unchecked_until_accepted(project):
    write_suite(queries=[CILANTRO])
    project.record()
    write_suite(queries=["Any allergies?", {"id": "renamed", "text": CILANTRO}])
    ran = project.check()
    assert ran.code == 3
    assert 'No baseline to judge 1 query by: "Any allergies?".' in ran.result()["notes"]
    project.accept("--all")
    assert project.check().code == 0


def test_bare_queries_are_compared_by_overlap(project):
    write_suite(queries=list(ASKED.values()))
    project.record()
    write_suite(queries=list(ASKED.values()), embedder=SMALL)
    ran = project.check()
    assert ran.failing() == [("rank", None)]
    assert "rank-biased overlap 0." in messages(ran, "rank")[0]
    assert project.check("--fail-on", "breaking").code == 0


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"queries": [CILANTRO], "memories": []}, "no query returned anything"),
        ({"queries": [{"text": CILANTRO, "relevant": "6"}]}, "the labels use the index's ids"),
    ],
)
def test_a_state_that_could_not_get_worse_is_no_baseline(project, entry, said):
    write_suite(**entry)
    assert said in project.run("record", "shop.yaml").out
    assert project.check().code == 3
    assert project.accept("memory").code == 2


@pytest.mark.parametrize("retriever", ["chroma", "faiss"])
def test_an_empty_index_has_not_passed(project, retriever):
    write_suite(retriever=retriever, memories=[], queries=[{"text": CILANTRO, "nothing": True}])
    ran = project.check()
    assert (ran.code, ran.result()["notes"]) == (3, ["The index is empty."])
    write_suite(retriever=retriever, memories=[])
    assert "absent from the index" in causes(project.check())


def test_no_secret_is_stored_or_shown(project):
    key = "sk-" + "a1" * 14
    memories = rows({**MEMORIES, key: f"My cilantro shop has the key {key}"})
    write_suite(memories=memories, queries=[{"text": f"cilantro key {key}", "relevant": key}])
    project.record()
    assert project.check().code == 0
    write_suite(memories=memories, queries=[{"text": f"cilantro key {key}", "top": "m6"}])
    ran = project.check()
    assert ran.code == 1
    assert key[:12] not in ran.out
    assert key[:12].encode() not in project.stored_bytes()


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"retriever": "chrome"}, 'Did you mean "chroma"?'),
        ({"embedder": None}, 'it needs an "embedder"'),
        ({"memories": None}, 'a fresh index needs "memories"'),
        ({"queries": [{"text": "a", "topp": "m1"}]}, 'Did you mean "top"?'),
        ({"queries": [{"text": "a", "top": "m1", "never": "m1"}]}, 'also under "never"'),
        ({"queries": [{"text": " "}]}, "it is empty"),
        ({"queries": "missing.csv"}, "missing.csv: no such file"),
        ({"queries": None, "own_text": 0}, "there is nothing to check"),
        ({"memories": [*rows(), *rows()]}, 'the id "m1" is also at memory 1'),
        ({"retriever": {"chroma": {"path": "db", "metric": "ip"}}}, "read from an existing index"),
        ({"retriever": {"http": {"path": "/search"}}}, "it never sends the query"),
        ({"retriever": {"python": "app"}}, "like app.memory:search"),
        ({"embedder": "./nowhere"}, "no such folder"),
        ({"k": 0}, '"k" in recall "memory"'),
    ],
)
def test_a_wrong_entry_is_refused_with_its_line(project, entry, said):
    write_suite(**entry)
    ran = project.check()
    assert ran.code == 2
    assert ran.err.startswith("shop.yaml:")
    assert said in ran.err


def test_a_missing_extra_names_its_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    write_suite()
    assert 'pip install ".[recall]"' in project.check().err


def test_loading_a_suite_loads_no_index():
    code = "import sys, json, dejaqa.cli.main, dejaqa.workspace; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code], timeout=60))
    assert not {"numpy", "chromadb", "faiss", "scipy", "ir_measures"}.intersection(loaded)


def test_the_demo_loses_the_cilantro_memory_with_no_extra(monkeypatch):
    for module in ("faiss", "ir_measures"):
        monkeypatch.setitem(sys.modules, module, None)
    with Workspace("chroma_db") as workspace:
        tell_recall(narrator := SilentNarrator(workspace))
    reports = narrator.reports
    assert [report.exit_code for report in reports] == [0, 1]
    lost, drift, _ = (finding.message for finding in reports[1].results[0].findings)
    assert lost.startswith('m6 "No cilantro')
    assert drift.startswith("embedding drift")
