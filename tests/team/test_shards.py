import pytest

pytestmark = pytest.mark.usefixtures("either_store")
SUITE = """
- {name: login, method: POST, path: /login, capture: {token: $.token}}
- {name: create, method: POST, path: /v1/orders, capture: {order: $.id}}
- {name: invoice, path: "/v1/invoices?{{order}}"}
- {name: orders, path: /v1/orders}
- {name: page, path: "/v1/pages?{{n}}", each: {n: [1, 2, 3, 4, 5]}}
"""


@pytest.fixture
def split(project, service):
    service["/login"], service["/v1/orders"] = {"token": "t0ken-value"}, {"id": 7}
    service["/v1/invoices"] = service["/v1/pages"] = {"a": 1}
    project.suite(SUITE, 'headers: {Authorization: "Bearer {{token}}"}')
    project.record("--samples", "1")
    return project


def last_run(project):
    return project.run("report", "--format", "json")


def test_shards_keep_chains_whole_and_add_up_to_one_run(split, service):
    service["/v1/invoices"] = {}
    first, third = split.check("--shard", "1/3"), split.check("--shard", "3/3")
    assert (list(first.verdicts), first.code, third.code) == (["create", "invoice", "orders"], 1, 0)
    assert "lacks shard 2" in last_run(split).err
    second = split.check("--shard", "2/3")
    assert len({ran.json["run"]["id"] for ran in (first, second, third)}) == 1
    assert [len(ran.verdicts) for ran in (first, second, third)] == [3, 3, 3]
    whole = last_run(split)
    assert (len(whole.json["results"]), whole.json["warnings"]) == (9, [])
    assert whole.verdicts == split.check().verdicts


def test_a_run_that_lacks_a_shard_is_no_pass(split):
    assert split.check("--shard", "1/2").code == 0
    ran = split.run("report", "--exit-code", "--format", "junit")
    assert (ran.code, 'errors="1"' in ran.out) == (3, True)
    assert "This run is incomplete" in split.run("report").out


def test_pipelines_do_not_mix(split, monkeypatch):
    def run_of(pipeline, shard):
        monkeypatch.setenv("CI_PIPELINE_ID", pipeline)
        return split.check("--shard", shard).json["run"]["id"]

    runs = [
        run_of(*job)
        for job in (("a", "1/2"), ("b", "1/2"), ("a", "2/2"), ("b", "2/2"), ("b", "2/2"))
    ]
    assert runs == [2, 3, 2, 3, 3]


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": "7"},
        {"GITLAB_CI": "true", "CI_PIPELINE_ID": "7"},
        {"CIRCLECI": "true", "CIRCLE_WORKFLOW_WORKSPACE_ID": "7"},
    ],
)
def test_a_shard_that_is_run_again_replaces_its_results(split, service, monkeypatch, variables):
    def run(shard, invoices):
        attempt = str(len(service.calls))
        each = dict.fromkeys(("GITHUB_RUN_ATTEMPT", "CI_JOB_ID", "CIRCLE_WORKFLOW_ID"), attempt)
        for name, value in (variables and variables | each).items():
            monkeypatch.setenv(name, value)
        service["/v1/invoices"] = invoices
        split.check("--shard", shard)
        return split.run("report", "--exit-code").code

    assert [run("1/2", {}), run("2/2", {}), run("2/2", {})] == [1, 1, 1]
    split.check("--only", "orders")
    assert run("1/2", {"a": 1}) == 0
    assert list(last_run(split).verdicts.values()) == ["pass"] * 9
    runs = split.run("history", "--format", "json").json["runs"]
    assert [listed["results"] for listed in runs if listed["id"] == 2] == [{"pass": 9}]
    assert "Not safe" not in split.ask("is it safe to release?").out
    assert run("1/2", {"a": 2}) == 1
    assert "1 -> 2" in split.accept("--all", "--run", "2").out


def test_a_pipeline_reports_its_own_shards(split, service, monkeypatch):
    for pipeline, service["/v1/invoices"] in (("a", {}), ("b", {"a": 1})):
        monkeypatch.setenv("DEJAQA_PIPELINE", pipeline)
        split.check("--shard", "1/1")
    monkeypatch.setenv("DEJAQA_PIPELINE", "a")
    assert split.run("report", "--exit-code").code == 1


def test_an_empty_or_impossible_shard_says_so(split):
    assert (split.check("--shard", "9/9").code, split.check("--shard", "0/2").code) == (3, 2)
