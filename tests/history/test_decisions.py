"""What each version took is data, in a new store and in one that only said it in words."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest

from dejaqa import Workspace
from dejaqa.findings import Kind
from dejaqa.queries.periods import Period
from dejaqa.records import Subject
from support.service import Reply

STORES = Path(__file__).with_name("stores")
FIELDS = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"]
PATHS = [f"$.{name}" for name in FIELDS]
STREET = "Ash House; Avenue of the Many Very Long Names that a Report Will Cut Short, number 12"
SUITE = """\
name: shop
base_url: {url}
{top}
requests:
  - {{name: item, path: /item}}
  - {{name: whole, path: /whole}}
  - {{name: part, path: /part}}
  - {{name: merged, path: /merged}}
  - {{name: person, path: /person}}
  - {{name: strict, path: /strict, expect: {{status: 200}}}}
recall:
  - name: notes
    retriever: {{http: {{path: /search, query: {{q: "{{{{query}}}}"}}}}}}
    queries: [{{text: tea, relevant: [tea]}}]
  - name: menu
    k: 2
    retriever: {{http: {{path: /menu, query: {{q: "{{{{query}}}}"}}}}}}
    queries:
      - {{text: drink, relevant: ["doc:1"], top: "doc:1", never: ["9"]}}
      - {{text: cup, within: ["2"]}}
"""


def write_suite(service, top=""):
    Path("shop.yaml").write_text(SUITE.format(url=service.url, top=top))


def numbers(*changed):
    return {name: 20 if name in changed else 10 for name in FIELDS}


def live_through(run, service):
    """The stores `0004-accepts` and `0005` are what those formats made of this."""

    def step(command, *options):
        run(command, "shop.yaml", *options)

    service["/item"] = lambda _: {"price": 100, "hits": len(service.calls)}
    service["/person"] = {"street": STREET, "pay grade": 1, "tags": ["a", "b"]}
    service["/search"], service["/strict"] = ["tea"], {}
    service["/menu"] = ["doc:1", "2", "3", "4"]
    for name in ("whole", "part", "merged"):
        service[f"/{name}"] = numbers()
    write_suite(service)
    step("record")
    service["/item"] = lambda _: {"price": 120, "hits": len(service.calls), "score": 1}
    service["/person"] = {"street": STREET + "b", "pay grade": 2, "tags": ["a", "c"]}
    service["/whole"] = service["/part"] = numbers(*FIELDS)
    step("check")
    step("accept", "item", "--reason", "new price")
    step("accept", "whole")
    step("accept", "person", "--also")
    step("accept", "part", *(word for path in PATHS[:5] + PATHS[7:] for word in ("--path", path)))
    for changed in (["hotel"], ["hotel", *FIELDS[:6]]):
        service["/merged"] = numbers(*changed)
        step("check", "--only", "merged", "--branch", "next")
        step("accept", "merged", "--branch", "next", "--reason", "planned; value: doubled")
    step("promote", "--from", "next")
    service["/part"] = numbers(*FIELDS[:5], "hotel")
    service["/search"], service["/strict"] = [], Reply({}, 201)
    service["/menu"] = ["9", "2", "3", "doc:1"]
    step("check")
    run("baseline", "export", "files")
    step("check", "--only", "strict", "--baselines", "files")


def load(name):
    Path("chroma_db").mkdir()
    with closing(sqlite3.connect("chroma_db/ledger.sqlite3")) as ledger:
        ledger.executescript((STORES / f"{name}.sql").read_text(encoding="utf-8"))


def summaries(store="chroma_db"):
    with Workspace(store) as workspace:
        return [(v.name, v.summary) for v in workspace.history.versions(Subject())]


def results(store="chroma_db"):
    with Workspace(store) as workspace:
        found = workspace.history.report(Subject(), 5).results
    return {r.name: (r.refusal, r.exhibits, [f.memories for f in r.findings]) for r in found}


@pytest.fixture(params=["0004-accepts", "0005"])
def lived(request, project, service):
    if request.param == "new":
        live_through(project.run, service)
    else:
        load(request.param)
        write_suite(service)
    return project


@pytest.mark.parametrize("lived", ["new", "0004-accepts"], indirect=True)
def test_every_accepted_field_is_known(lived):
    def accepts(field):
        said = lived.ask(f"who accepted {field}?").json["answer"]
        rows = re.findall(r"(?m)^(?:- )?(.+?): .*Accepted by tester", said)
        return sorted(name for row in rows for name in row.split(", "))

    assert accepts("foxtrot") == ["merged", "merged", "whole"]
    assert accepts("golf") == ["whole"]
    assert accepts("hotel") == ["merged", "merged", "part", "whole"]
    assert accepts("$['pay grade']") == ["person"]


def test_a_change_that_was_left_out_of_an_accept_was_fixed(lived):
    ever = Period(datetime(2000, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC))
    with Workspace() as workspace:
        changes = workspace.history.past_changes(Subject(name="part"), [Kind.VALUE], None, ever)
        episodes = list(map(workspace.history.ending, changes))
    assert {e.finding.path for e in episodes if e.decision} == {*PATHS[:5], "$.hotel"}
    assert {e.finding.path for e in episodes if e.fixed_in} == {"$.foxtrot", "$.golf"}


def test_what_cannot_be_accepted_is_not_offered(lived):
    assert {name for name, (refusal, *_) in results().items() if refusal} == {
        "strict",
        "notes",
        "menu",
    }
    said = lived.run("report", "--run", "5").out
    assert (" changes in " in said, "dejaqa accept" in said) == (True, False)


def test_a_memory_is_explained_by_its_own_findings(lived):
    def told(memory):
        return lived.ask(f"what happened to memory {memory}?").json["answer"]

    faults = ("cut by top-k: doc:1", "9 must not appear")
    assert [fault in told("doc:1") for fault in faults] == [True, False]
    assert [fault in told("9") for fault in faults] == [False, True]


def test_a_later_rule_hides_what_a_version_quotes(lived, service):
    write_suite(service, "redact: [$.street]")
    said = lived.run("history", "shop.yaml", "--baselines").out
    assert ("Cut Short" in said, "$['pay grade'] value: 1 -> 2" in said) == (False, True)
    assert lived.run("store", "redact").code == 0
    assert b"Cut Short" not in lived.stored_bytes()
    assert lived.run("history", "shop.yaml", "--baselines").out == said


def test_a_migrated_store_holds_what_a_new_one_does(project, service):
    load("0004-accepts")
    with closing(sqlite3.connect("chroma_db/ledger.sqlite3")) as ledger:
        words = [row[0] for row in ledger.execute("SELECT summary FROM baselines ORDER BY -id")]
    live_through(lambda *arguments: project.run(*arguments, "--store", "new"), service)
    assert (summaries(), results()) == (summaries("new"), results("new"))
    assert [str(summary) for _, summary in summaries()] == words


def test_pruning_and_copying_keep_what_was_taken(project):
    load("0005")
    before = summaries()
    with closing(sqlite3.connect("chroma_db/ledger.sqlite3")) as ledger, ledger:
        ledger.execute("UPDATE runs SET started_at = '2020-01-01 00:00:00.000000'")
    assert project.run("store", "prune", "--older-than", "90d").code == 0
    assert project.run("store", "copy", "copy").code == 0
    assert summaries("copy") == before


@pytest.mark.full
def test_postgresql_is_migrated_alike(project, postgres, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    load("0004-accepts")
    url = postgres.new_database()
    assert project.run("store", "copy", url).code == 0
    with psycopg.connect(url) as connection:
        connection.execute("ALTER TABLE baselines DROP COLUMN details")
        connection.execute("ALTER TABLE findings DROP COLUMN memories")
        connection.execute("UPDATE results SET details = (details::jsonb - 'refusal')::json")
        connection.execute("DROP INDEX shapes_by_body, baselines_by_source, requests_by_name")
        connection.execute(
            "ALTER TABLE requests ADD CONSTRAINT one_request UNIQUE (suite, environment, name)"
        )
        connection.execute("UPDATE alembic_version SET version_num = '0004'")
    assert (summaries(url), results(url)) == (summaries(), results())
