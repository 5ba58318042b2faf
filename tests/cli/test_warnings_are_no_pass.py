import httpx
import pytest

from dejaqa import Workspace
from support.service import Reply, Service

OLD, NEW = "0b9e6c1e-3f0a-4a51-9a55-0c1d2e3f4a5b", "7c1d55aa-11fe-4b62-8b66-9f8e7d6c5b4a"


def test_a_rate_limit_from_python_is_not_checked(service):
    with Workspace() as workspace:
        service["/item"] = {"a": 1}
        workspace.check_response("item", httpx.get(f"{service.url}/item"), record=True)
        service["/item"] = Reply({}, 429)
        checked = workspace.check_response("item", httpx.get(f"{service.url}/item"))
    assert (checked.report.exit_code, checked.result.findings) == (3, [])


def test_a_rule_from_python_follows_its_field(project, service):
    service["/item"] = {"result": [{"name": "Ann Smith"}]}
    with Workspace() as workspace:
        response = httpx.get(f"{service.url}/item")
        workspace.check_response("item", response, record=True, redact=["$.data[*].name"])
    assert b"Ann Smith" not in project.stored_bytes()


def test_a_deployment_that_does_not_say_its_version_is_not_checked(project, service):
    project.start({"a": 1})
    project.suite(top="version: /version")
    service["/version"] = Reply({}, 503)
    ran = project.check()
    assert (ran.code, ran.json["run"]["commit"]) == (3, None)
    assert "`version` gave no commit" in ran.result()["error"]
    assert "Safe to release" not in project.ask("is it safe to release?").json["answer"]
    assert project.check(item={"a": 2}).code == 1
    assert project.run("record", "shop.yaml").code == 3


@pytest.mark.parametrize(("rule", "code"), [("$.ownr", 3), ("$.owner", 1), ("$.rows[*].id", 0)])
def test_a_misspelt_exact_rule_is_not_checked(project, service, rule, code):
    project.start({"id": OLD, "owner": OLD, "rows": []})
    project.suite(f'- {{name: item, path: /item, exact: ["{rule}"]}}')
    assert project.check(item={"id": NEW, "owner": NEW, "rows": []}).code == code


def test_passes_of_two_deployments_do_not_add_up_to_safe(project, service):
    service["/a"], service["/b"], service["/version"] = {}, {}, {"commit": "aaa"}
    project.suite("- {name: a, path: /a}\n- {name: b, path: /b}", "version: /version")
    project.record()
    project.check()
    service["/version"] = {"commit": "bbb"}
    assert project.check("--only", "a").code == 0
    answer = project.ask("is it safe to release?").json["answer"]
    assert ("Safe to release" in answer, "another deployment: b" in answer) == (False, True)
    project.check("--only", "b")
    assert "Safe to release" in project.ask("is it safe to release?").json["answer"]


def test_a_reference_that_is_redeployed_meanwhile_teaches_nothing(project, service):
    service["/item"], service["/version"] = {"a": 1}, {"commit": "aaa"}
    project.suite(top="version: /version")
    with Service() as reference:
        pages, commits = iter([{"a": 1, "b": 2}]), iter(["old"])
        reference["/item"] = lambda _: next(pages, {"a": 1})
        reference["/version"] = lambda _: {"commit": next(commits, "new")}
        ran = project.check("--against", reference.url)
    assert (ran.code, "went from old to new" in ran.result()["error"]) == (3, True)


def test_no_shard_is_left_with_only_what_is_skipped(project, service):
    service["/a"] = service["/b"] = {}
    project.suite(
        """
        - {name: a, path: /a}
        - {name: add a, method: POST, path: /a, skip: true}
        - {name: b, path: /b}
        - {name: add b, method: POST, path: /b, skip: true}
        """
    )
    project.record()
    assert [project.check("--shard", shard).code for shard in ("1/2", "2/2")] == [0, 0]
