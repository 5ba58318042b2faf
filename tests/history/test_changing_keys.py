"""What is new at every run must not be a new shape at every run."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from dejaqa.context.options import Sampling
from dejaqa.records import Subject
from dejaqa.workspace import Workspace


def word(number):
    return "k" + "".join(chr(103 + int(digit)) for digit in str(number))


def sizes():
    with closing(sqlite3.connect("chroma_db/ledger.sqlite3")) as ledger:
        return [
            ledger.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for table in ("shapes", "shape_fields")
        ]


def lives(workspace, field):
    found = workspace.history.field_lives(field, Subject())
    return [[spell.present for spell in life.spells] for life in found]


MAPS = {
    "turns over": lambda n: {"by_user": {word(n): {"visits": 1}, word(n + 500): {"visits": 2}}},
    "grows": lambda n: {"by_user": {word(k): k for k in range(n + 1)}},
    "is the body": lambda n: {word(n): 1},
    "holds maps, in a list": lambda n: {"rows": [{word(n): {word(n + 1): [{word(n): None}]}}]},
    "has few keys": lambda n: {"up": {word(bit): True for bit in range(6) if n * 7 >> bit & 1}},
}


@pytest.mark.parametrize("page", MAPS.values(), ids=MAPS)
def test_a_map_whose_keys_change_between_runs_stops_adding_shapes(project, service, page):
    project.suite()
    with Workspace() as workspace:
        for run in range(14):
            service["/item"] = page(run) | {"total": 1}
            workspace.check("shop.yaml", record_new=Sampling(2, 0))
            if run == 8:
                settled = sizes()
        assert (sizes(), lives(workspace, "total")) == (settled, [[True]])
        assert workspace.upkeep.reindex() == settled[0] < 8


def test_a_recording_can_show_it_at_once_and_real_fields_keep_their_lives(project, service):
    calls, fields = count(), {"total": 1}
    service["/item"] = lambda call: {"sessions": {word(next(calls)): {"age": 1}}, **fields}
    project.suite()
    project.record()
    assert [project.check().code for _ in range(6)] == [0] * 6
    assert sizes() == [1, 6]
    fields = {"sum": 1}
    assert project.check().code == 1
    with Workspace() as workspace:
        found = [lives(workspace, name) for name in ("total", "sum", "age")]
    assert found == [[[True, False]], [[False, True]], [[True]]]
    body = json.dumps({"sessions": {"other": {"age": 1}}, "sum": 1})
    assert project.run("similar", body, "--format", "json").json["matches"]


def test_an_address_that_holds_a_new_name_at_every_run_is_one_endpoint(project, service):
    calls = count()

    def make(call):
        name = word(next(calls))
        service[f"/notes/{name}/text"] = {"text": "hello"}
        return {"slug": name}

    service["/notes"] = make
    project.suite("""
        - {name: make, method: POST, path: /notes, capture: {slug: $.slug}}
        - {name: read, path: "/notes/{{slug}}/text"}
    """)
    project.record()
    assert [project.check().code for _ in range(3)] == [0] * 3
    assert sizes()[0] == 2
