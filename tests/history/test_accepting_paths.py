"""`--path` means what JSONPath means, in every request that it reaches."""

from pathlib import Path

import pytest

from dejaqa.agent.assistant import Assistant
from dejaqa.workspace import Workspace

ALL = {"a $.x", "a $.id", "a $.meta.x", "a $.meta.y", "b $.rows[*].x", "b $.identity", "c $.x"}


@pytest.fixture
def changed(project, service):
    service["/a"] = {"x": 1, "id": 1, "meta": {"x": 1, "y": 1}}
    service["/b"] = {"identity": 1, "rows": [{"sku": "p", "x": 1}, {"sku": "q", "x": 1}]}
    service["/c"] = {"x": 1, "z": 1}
    project.suite("\n".join(f"- {{name: {name}, path: /{name}}}" for name in "abc"))
    project.record()
    service["/a"] = {"x": 2, "id": 2, "meta": {"y": 2}}
    service["/b"] = {"identity": 2, "rows": [{"sku": "p", "x": 2}, {"sku": "q", "x": 3}]}
    service["/c"] = {"z": 1}
    assert failing(project) == ALL
    return project


def failing(project):
    ran = project.check()
    return {f"{name} {path}" for name in "abc" for _, path in ran.failing(name)}


@pytest.mark.parametrize(
    ("paths", "taken"),
    [
        (["$..x"], {"a $.x", "a $.meta.x", "b $.rows[*].x", "c $.x"}),
        (["$.id"], {"a $.id"}),
        (["$['meta']"], {"a $.meta.x", "a $.meta.y"}),
        (["$.*.x"], {"a $.meta.x"}),
        (["$.rows[?@.x > 1]"], {"b $.rows[*].x"}),
        (["$.id", "$.identity"], {"a $.id", "b $.identity"}),
        (["$.absent"], set()),
    ],
)
def test_all_takes_every_match_and_nothing_else(changed, paths, taken):
    ran = changed.accept("--all", *(f"--path={path}" for path in paths))
    assert (ran.code, "nothing changed there" in ran.out) == (0, not taken)
    assert failing(changed) == ALL - taken


def test_the_assistant_takes_the_same(changed):
    with Workspace() as workspace, Assistant(workspace, Path("shop.yaml")) as assistant:
        assert assistant.ask("accept all changes to $..x", "c").proposal
        assistant.decide(True, "c")
    assert failing(changed) == {"a $.id", "a $.meta.y", "b $.identity"}
