import itertools
from pathlib import Path

import pytest

from support.service import Reply


def in_turn(*replies):
    """The last one stays."""
    queue = list(replies)
    return lambda call: queue.pop(0) if queue[1:] else queue[0]


def test_nothing_is_sent_until_the_service_is_ready(project, service):
    service["/item"] = {}
    service["/health"] = in_turn(Reply({}, 503), {"db": "starting"}, {"db": "up"})
    project.suite(top="ready: {path: /health, expect: {values: {$.db: up}}}")
    project.record("--samples", "1")
    assert [call.path for call in service.calls] == ["/health"] * 3 + ["/item"]


def test_a_service_that_never_gets_ready_is_not_judged(project, service):
    project.start({"a": 1})
    service["/health"] = Reply({}, 503)
    project.suite(top="ready: {path: /health, wait: 0.3}")
    ran = project.check(item=Reply({}, 503))
    assert (ran.code, ran.verdicts) == (3, {"item": "error"})
    assert "not ready within 0.3 s" in ran.result()["error"]


@pytest.mark.parametrize(
    ("version", "page"),
    [
        ("/version", {"version": "1.2", "build": {"commit_time": "x", "git_sha": "abc1234"}}),
        ("/version", Reply("abc1234\n", headers={"Content-Type": "text/plain"})),
        ("{path: /version, commit: $.at}", {"at": "abc1234"}),
        ("{path: /version, commit: header.X-Rev}", Reply({}, headers={"X-Rev": "abc1234"})),
    ],
)
def test_history_uses_the_deployed_commit(project, service, monkeypatch, version, page):
    monkeypatch.setenv("GITHUB_SHA", "f" * 40)
    project.start({"a": 1})
    service["/version"] = page
    project.suite(top=f"version: {version}")
    (finding,) = project.check(item={}).result()["findings"]
    assert finding["first_seen"]["commit"] == "abc1234"


def test_an_unknown_deployment_is_not_taken_for_the_checkout(project, monkeypatch):
    monkeypatch.setenv("GITHUB_SHA", "f" * 40)
    project.start({})
    project.suite(top="version: /version")
    ran = project.check()
    assert (ran.code, ran.json["run"]["commit"]) == (3, None)


@pytest.mark.parametrize("later", [{"commit": "bbb"}, Reply({}, 502)])
def test_a_run_that_spans_two_deployments_is_not_checked(project, service, later):
    project.start({"a": 1})
    project.suite(top="version: /version")
    service["/version"] = in_turn({"commit": "aaa"}, later)
    ran = project.check(item={"a": 1, "new": 1})
    assert (ran.code, "went from aaa to" in ran.result()["error"]) == (3, True)
    assert project.run("report", "--exit-code").code == 3
    assert "Safe to release" not in project.ask("is it safe to release?").json["answer"]
    service["/version"] = in_turn({"commit": "aaa"}, later)
    assert project.check(item={"a": 2}).code == 1
    service["/version"] = in_turn({"commit": "aaa"}, later)
    assert project.run("record", "shop.yaml").code == 3
    service["/version"] = in_turn({"commit": "aaa"}, Reply({}, 502), {"commit": "aaa"})
    assert project.check(item={"a": 1}).code == 0


def test_a_replica_that_lost_a_field_fails_every_check_that_meets_it(project, service):
    project.start({"a": 1, "b": 2})
    replicas = itertools.cycle([{"a": 1}, {"a": 1, "b": 2}])
    for _ in range(3):
        ran = project.check(item=lambda call: next(replicas))
        assert (ran.code, ran.failing()) == (1, [("removed", "$.b")])
        assert "1 of 2 looks" in ran.result()["notes"][0]
    assert "Safe to release" not in project.ask("is it safe to release?").json["answer"]


@pytest.mark.parametrize(
    ("looks", "kind"),
    [
        ([Reply({}, 500), {"a": 1}], "status"),
        ([Reply({}, 404), {"a": 1}], "status"),
        ([{"a": 2}, {"a": 1}], "value"),
        ([{"a": 2}, {}], "removed"),
        ([{"a": 2}, Reply({}, 503)], "value"),
        ([{"a": 2}, Reply({}, 429)], "value"),
        ([Reply({}, 503), {"a": 2}], "value"),
        ([Reply({}, 503)], "status"),
    ],
)
def test_seen_wrong_once_is_wrong(project, looks, kind):
    project.start({"a": 1})
    ran = project.check(item=in_turn(*looks))
    assert (ran.code, ran.failing()[0][0]) == (1, kind)


@pytest.mark.parametrize(
    "blip", [*(Reply({}, s) for s in (502, 503, 504)), Reply("{", headers={"Content-Length": 9})]
)
def test_a_read_that_the_network_fails_once_is_flaky(project, blip):
    project.start({"a": 1})
    ran = project.check(item=in_turn(blip, {"a": 1}))
    assert (ran.code, [f["kind"] for f in ran.result()["findings"]]) == (0, ["flaky"])
    assert project.check("--fail-on", "info", item=in_turn(blip, {"a": 1})).code == 1
    assert "item" in project.ask("which checks are flaky?").json["answer"]


@pytest.mark.parametrize(
    ("keys", "sent"), [("method: GET", 2), ("method: POST", 1), ("confirm: false", 1)]
)
def test_a_failure_is_confirmed_once_and_only_for_a_read(project, service, keys, sent):
    service["/item"] = {"a": 1}
    project.suite(f"- {{name: item, path: /item, {keys}}}")
    project.record()
    service.calls.clear()
    assert (project.check(item={"a": 2}).code, len(service.calls)) == (1, sent)


def test_a_regression_stands_when_the_second_look_gets_no_answer(project):
    project.start({"a": 1})
    assert project.check(item=in_turn({}, Reply("{", headers={"Content-Length": 9}))).code == 1


def test_a_read_is_confirmed_before_the_next_write_and_its_dependants(project, service):
    service["/item"], service["/next"], service["/reset"] = {"id": 1}, {}, {}
    project.suite(
        """
        - {name: item, path: /item, capture: {id: $.id}}
        - {name: next, path: "/next?{{id}}"}
        - {name: reset, method: POST, path: /reset}
        """
    )
    project.record()
    busy = Reply({}, 503)
    service["/item"], service["/next"] = in_turn(busy, {"id": 1}), in_turn(busy, {})
    service.calls.clear()
    assert project.check().code == 0
    assert [c.path for c in service.calls] == ["/item", "/item", "/next?1", "/next?1", "/reset"]


@pytest.fixture
def preview(project, service):
    service["/item"] = {"a": 1}
    project.suite(top="environments: {staging: {}, preview: {baseline_from: staging}}")
    project.record("--env", "staging")
    return project


def test_a_preview_borrows_a_baseline_and_never_changes_it(preview):
    assert preview.check("--env", "preview", item={"a": 1, "extra": 1}).code == 0
    assert preview.check("--env", "preview", item={"a": 2}).failing() == [("value", "$.a")]
    assert preview.accept("item", "--env", "preview").code == 0
    assert preview.check("--env", "preview").code == 0
    assert preview.check("--env", "staging", item={"a": 1}).result()["findings"] == []
    preview.run("undo", "shop.yaml", "--env", "preview")
    assert preview.check("--env", "preview").code == 0


def test_an_unlisted_preview_borrows_from_files(preview, service):
    preview.run("baseline", "export", "files", "--env", "staging")
    where = ("--env", "pr-7", "--base-url", service.url, "--store", "fresh", "--baselines", "files")
    assert preview.check(*where).code == 3
    assert preview.check(*where, "--baseline-from", "staging").code == 0
    assert len(list(Path("files").rglob("*.json"))) == 1
