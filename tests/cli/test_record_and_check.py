import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from support.service import Reply, Service

TWO = "- {name: item, path: /item}\n- {name: other, path: /other}"


def test_the_json_report(project):
    project.start({"score": 71})
    ran = project.check(item={"extra": None})
    assert (ran.code, ran.json["version"], ran.json["suite"], ran.verdicts) == (
        1,
        1,
        "shop",
        {"item": "regressed"},
    )
    keys = ("kind", "severity", "path", "before", "after")
    assert [tuple(finding[key] for key in keys) for finding in ran.result()["findings"]] == [
        ("removed", "breaking", "$.score", "71", None),
        ("added", "info", "$.extra", None, "null"),
    ]


def test_the_text_report(project, service):
    project.start({"score": 71})
    service["/item"] = {}
    out = project.run("check", "shop.yaml").out.replace(
        project.check().json["changes"][0]["id"], "ID"
    )
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert lines[:3] == [
        "1 change in 1 of 1 request shop",
        "",
        "ID breaking $.score removed was 71 (integer), present in 3 of 3 samples item shop.yaml:5",
    ]
    assert lines[3].startswith("First seen today") and "last good" in lines[3]
    assert lines[5] == "Intended? dejaqa accept shop.yaml --change ID"
    assert "FAIL  item" in project.run("check", "shop.yaml", "--verbose").out


@pytest.mark.parametrize(
    ("item", "codes"), [({}, [1, 1, 1]), ({"a": 2}, [0, 1, 1]), ({"a": 1, "b": 1}, [0, 0, 1])]
)
def test_fail_on(project, item, codes):
    project.start({"a": 1})
    assert [
        project.check("--fail-on", level, item=item).code
        for level in ("breaking", "changed", "info")
    ] == codes


def test_a_regression_wins_over_an_unchecked_request(project, service):
    project.start({"a": 1})
    project.suite(TWO)
    assert project.check(item={}).code == 1


def test_skip_does_not_affect_the_exit_code(project):
    project.start({})
    project.suite("- {name: item, path: /item}\n- {name: other, path: /other, skip: true}")
    ran = project.check()
    assert (ran.code, ran.verdicts) == (0, {"item": "pass", "other": "skipped"})


def test_a_pass_is_one_call_per_request(project, service):
    service["/item"] = service["/other"] = {}
    project.suite(TWO)
    project.record("--samples", "4")
    project.check()
    project.check("--only", "oth*")
    assert [[call.path for call in service.calls].count(path) for path in ("/item", "/other")] == [
        5,
        6,
    ]


def test_record_again_replaces_and_more_adds(project):
    project.start({"n": 1})
    project.service["/item"] = {"n": 2}
    assert "differs from baseline version 1 at $.n" in project.record().out
    assert project.check(item={"n": 1}).code == 1
    assert "now count as noise" in project.record("--more").out
    assert project.check(item={"n": 3}).code == 0


@pytest.mark.parametrize(
    "page", [Reply({}, 500), Reply({}, 401), Reply({}, 403), Reply({}, 429), '{"cut": ']
)
def test_record_refuses_what_should_never_be_a_baseline(project, service, page):
    service["/item"], service["/other"] = page, {}
    project.suite(TWO)
    refused = project.run("record", "shop.yaml")
    assert (refused.code, "not recorded" in refused.out) == (3, True)
    assert project.check().verdicts["other"] == "pass"
    assert project.check().result("item")["baseline_version"] is None
    assert project.accept("item").code == 2


def test_an_expected_error_is_recorded(project, service):
    service["/item"] = Reply({}, 401)
    project.suite("- {name: item, path: /item, expect: {status: 401}}")
    assert "Warning" not in project.record().out
    assert project.check().code == 0


def test_record_warns_of_a_4xx_and_of_an_always_empty_list(project):
    out = project.start(Reply({"rows": []}, 404)).out
    assert "404 Not Found" in out and "always empty" in out and "$.rows" in out


def test_a_sentence_labelled_as_json_is_recorded_as_text(project):
    project.start(Reply("no such file", 404))
    assert project.check().code == 0


def test_record_new(project):
    project.start({})
    project.service["/other"] = {"a": 1}
    project.suite(TWO)
    ran = project.check("--record-new")
    assert (ran.code, ran.result("other")["recorded"]) == (0, True)
    assert project.check().verdicts == {"item": "pass", "other": "pass"}


def test_a_baseline_survives_a_new_port(project, service):
    project.start({"self": f"{service.url}/item"})
    with Service() as moved:
        moved["/item"] = {"self": f"{moved.url}/item"}
        ran = project.check("--base-url", moved.url)
    assert (ran.code, ran.result()["notes"]) == (0, [])


def test_environments_have_their_own_address_variables_and_baselines(project, service):
    service["/a/item"], service["/b/item"] = {"n": 1}, {"n": 2}
    project.suite(
        '- {name: item, path: "/{{zone}}/item"}',
        top="variables: {zone: a}\nenvironments: {staging: {variables: {zone: b}}}",
    )
    project.record()
    project.record("--env", "staging")
    assert project.check().code == project.check("--env", "staging").code == 0
    assert 'Did you mean "staging"?' in project.check("--env", "stagin").err


def test_an_edited_request_is_pointed_out(project):
    project.start({})
    project.suite("- {name: item, path: /item, query: {page: 2}, ignore: [$]}")
    result = project.check().result()
    assert result["definition_changed"] and "query" in result["notes"][0]
    project.accept("--all")
    assert not project.check().result()["definition_changed"]


def test_a_rule_that_matches_nothing_warns(project, service):
    service["/item"], service["/other"] = {"a": 1}, {"b": 1}
    project.suite(
        "- {name: item, path: /item, ignore: [$.aa]}\n- {name: other, path: /other}",
        top="exact: [$.b, $.c]",
    )
    for ran in (project.record(), project.check()):
        warnings = ran.err.splitlines()
        assert len(warnings) == 2
        assert "shop.yaml:5: `ignore: $.aa` matches nothing" in warnings[0] and "$.c" in warnings[1]


def test_a_bare_url_is_recorded_then_checked_and_accepted(project, service):
    url = f"{service.url}/item?q={{{{x}}}}&token=t0p-s3cret"
    service["/item"] = {"a": 1}
    assert (project.run("check", url).code, len(service.calls)) == (0, 3)
    service["/item"] = {}
    failed = project.run("check", url.replace("t0p", "n3w"))
    assert failed.code == 1 and "s3cret" not in failed.out
    assert project.run("accept", url).code == project.run("check", url).code == 0
    assert project.run("check", url, "-X", "POST", "--no-record-new").code == 3


def test_in_ci_a_bare_url_is_not_recorded(project, service, monkeypatch):
    monkeypatch.setenv("CI", "true")
    service["/item"] = {}
    assert [project.run("check", f"{service.url}/item").code for _ in range(2)] == [3, 3]


def test_a_new_url_is_shown_beside_its_accepted_sibling(project, service):
    service["/users/7"], service["/users/42"] = (
        {"id": 7, "name": "a", "score": 1},
        {"id": 42, "name": "b"},
    )
    project.run("check", f"{service.url}/users/7")
    ran = project.run("check", f"{service.url}/users/42", "--no-record-new", "--format", "json")
    sibling = ran.result()["sibling"]
    assert (ran.code, sibling["name"]) == (3, f"GET {service.url}/users/7")
    assert [(f["kind"], f["path"]) for f in sibling["findings"]] == [("removed", "$.score")]


def test_output_goes_to_the_file_and_not_to_stdout(project):
    project.start({})
    ran = project.check("--output", "out/report.json")
    assert ran.out == "" and json.loads(Path("out/report.json").read_text())["suite"] == "shop"
    assert project.check("--output", "shop.yaml/x").code == 2


def test_a_progress_bar_shows_on_a_terminal_only(project):
    project.start({})
    command = [sys.executable, "-m", "dejaqa", "check", "shop.yaml"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    ours, theirs = pty.openpty()
    subprocess.run(
        command,
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        check=True,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    assert b"Checking" in os.read(ours, 65536)
    os.close(ours)


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], ["httpx", "sqlalchemy", "chromadb", "langchain_core"]),
        (["check", "shop.yaml"], ["chromadb", "langchain_core", "alembic", "deepdiff"]),
        (["diff", "shop.yaml", "shop.yaml"], ["httpx", "sqlalchemy", "yaml", "rich.console"]),
    ],
)
def test_commands_load_only_what_they_use(project, arguments, heavy):
    project.start({})
    command = [sys.executable, "-X", "importtime", "-m", "dejaqa", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not set(heavy) & {line.rpartition("|")[2].strip() for line in log.splitlines()}
