import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from dejaqa.suite.schema import suite_schema
from support.schema import problems


def test_init_writes_a_suite_that_works_and_never_overwrites(project, service):
    service["/users/1"] = {"id": 1}
    assert "dejaqa record api.yaml" in project.run("init", f"{service.url}/users/1?a=b").out
    assert service.calls == []
    assert (project.run("record", "api.yaml").code, project.run("check", "api.yaml").code) == (0, 0)
    assert json.loads(Path("dejaqa.schema.json").read_text()) == project.run("schema").json
    assert "exists already" in project.run("init").err


def test_init_writes_no_secret(project):
    ran = project.run("init", "http://localhost/?api_key=hunter22")
    assert (ran.code, "hunter22" in ran.err, Path("api.yaml").exists()) == (2, False, False)


@pytest.mark.parametrize(
    "text",
    [
        "reqests: []",
        "requests: [{path: /}]",
        "requests: [{name: a, path: /, expect: {status: {}}}]",
        "auth: {berer: x}",
        "compare: shapes",
    ],
)
def test_the_schema_finds_mistakes(text):
    assert problems(text)


def test_the_schema_is_valid():
    Draft202012Validator.check_schema(suite_schema())
