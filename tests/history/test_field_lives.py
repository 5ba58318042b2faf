"""Leaping through the index finds what reading every result finds."""

import random
from itertools import groupby

import pytest

from dejaqa.history.fields import field_lives
from dejaqa.history.runs import in_past_of, list_results
from dejaqa.history.schema import DEFAULT_LINE
from dejaqa.workspace import Workspace

BODIES = [{"id": 1}, {"id": 1, "score": 7}, {"id": 1, "score": "7"}, {"id": 1, "level": 2}]


@pytest.mark.parametrize("ledger", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_spells_are_those_of_every_result_in_turn(project, service, request, ledger):
    store = request.getfixturevalue("shared_store") if ledger == "postgres" else None
    project.suite("- {name: a, path: /a, confirm: false}\n- {name: b, path: /b, confirm: false}")
    draw, had_score = random.Random(4), {}
    branches = ["main"] * 5 + ["fix", "main"] * 3 + ["fix"]
    for run_id, branch in enumerate(branches, 1):
        for name in "ab":
            service[f"/{name}"] = body = draw.choice(BODIES)
            had_score[name, run_id] = "score" in body
        project.run("check", "shop.yaml", "--branch", branch)

    with Workspace(store) as workspace, workspace._context.store.database.read() as connection:
        for line in (DEFAULT_LINE, "fix", "never-checked"):
            lives = field_lives(connection, "score", line)
            every = list_results(connection, in_past_of(line))[::-1]
            assert [life.name for life in lives] == ["a", "b"]
            for life in lives:
                runs = [stored.run.id for stored in every if stored.result.name == life.name]
                series = groupby(runs, lambda at, name=life.name: had_score[name, at])
                spells = [(there, list(ids)) for there, ids in series]
                assert [(s.present, s.first.id, s.last.id) for s in life.spells] == [
                    (there, ids[0], ids[-1]) for there, ids in spells
                ]
