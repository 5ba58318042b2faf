"""users/api.yaml and orders/api.yaml, with no `name`, each have their own baselines."""

import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

TEAMS = ("users", "orders")


@pytest.fixture(params=["git", "plain"])
def top(request, service, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    if request.param == "git":
        subprocess.run(["git", "init", "-qb", "main"], check=True)
    for team in TEAMS:
        service[f"/{team}"] = {team: 1}
    return Path.cwd()


def write(project, team, head="", file=None):
    file = Path(file or f"{team}/api.yaml")
    file.parent.mkdir(exist_ok=True)
    requests = f"requests: [{{name: list, path: /{team}}}]"
    file.write_text(f"{head}\nbase_url: {project.service.url}\n{requests}\n")
    return file


def record(project, team, head=""):
    assert project.run("record", write(project, team, head)).code == 0


def checks(project, *options):
    found = [project.run("check", f"{t}/api.yaml", "--format=json", *options) for t in TEAMS]
    return [(ran.json["suite"], ran.code) for ran in found]


def test_each_has_its_own_baselines_and_status(top, either_store, project, service):
    for team in TEAMS:
        record(project, team)
    service["/users"] = {}
    assert checks(project) == [("users/api", 1), ("orders/api", 0)]
    assert project.run("ask", "is it safe to release?").out.startswith("Not safe")
    assert project.run("ask", "can we ship?", "--suite=users/api.yaml").out.startswith("Not safe")
    assert [project.run("report", f"{t}/api.yaml", "--exit-code").code for t in TEAMS] == [1, 0]
    project.run("accept", "users/api.yaml", "--all")
    shutil.copytree(top, "../clone")
    with chdir("../clone"):
        assert checks(project) == [("users/api", 0), ("orders/api", 0)]


@pytest.mark.full
def test_the_working_folder_and_a_move_change_nothing(top, project):
    for team in TEAMS:
        with chdir(write(project, team).parent):
            project.run("record", "api.yaml", "--store", "../chroma_db")
    assert [code for _, code in checks(project)] == [0, 0]
    project.run("baseline", "export", "baselines")
    with chdir(top.rename(top.with_name("moved"))):
        assert [code for _, code in checks(project)] == [0, 0]
        shutil.rmtree("chroma_db")
        assert [code for _, code in checks(project, "--baselines=baselines")] == [0, 0]
        files = [f"{team}/api.yaml" for team in TEAMS]
        command = [sys.executable, "-m", "pytest", *files, "--dejaqa-baselines=baselines"]
        assert "2 passed" in subprocess.check_output(command, text=True)


def as_released(project, *teams):
    """Release 0.1 called each of them `api`."""
    for team in teams:
        record(project, team, "name: api")
        write(project, team)
    project.run("baseline", "export", "baselines")


def test_a_released_suite_keeps_its_name_when_another_joins_it(top, project):
    as_released(project, "users")
    write(project, "orders")
    assert checks(project) == [("api", 0), ("orders/api", 3)]
    assert checks(project, "--baselines=baselines", "--store=ci") == [("api", 0), ("orders/api", 3)]
    record(project, "orders")
    project.run("baseline", "export", "baselines")
    for options in ((), ("--baselines=baselines", "--store=later")):
        assert checks(project, *options) == [("api", 0), ("orders/api", 0)]


def test_a_new_store_exports_to_the_released_folder(top, project):
    as_released(project, "users")
    shutil.rmtree("chroma_db")
    record(project, "users")
    project.run("baseline", "export", "baselines")
    assert [folder.name for folder in Path("baselines").iterdir()] == ["api"]
    assert project.run("check", "users/api.yaml", "--baselines=baselines").code == 0


def test_baselines_that_both_have_recorded_are_neithers(top, project, service):
    as_released(project, *TEAMS)
    service.calls.clear()
    ran = project.run("check", "users/api.yaml")
    assert (ran.code, "`name: api`" in ran.err, service.calls) == (2, True, [])
    write(project, "orders", "name: api")
    assert checks(project) == [("users/api", 3), ("api", 0)]


def test_one_at_the_top_keeps_the_short_name_in_every_clone(top, project):
    project.run("record", write(project, "users", file="api.yaml"))
    record(project, "orders")
    ran = project.run("record", write(project, "orders", file="api.yml"))
    assert (ran.code, "`name: api`" in ran.err) == (2, True)
    shutil.copytree(top, "../clone")
    with chdir("../clone"):
        ran = project.run("check", "api.yaml", "--format=json")
    assert (ran.json["suite"], ran.code) == ("api", 0)


def test_init_and_import_do_not_give_two_suites_one_name(top, project, service):
    for team in TEAMS:
        Path("curl.txt").write_text(f"curl {service.url}/{team}")
        project.run("init", f"{service.url}/{team}", "--output", f"{team}/first.yaml")
        for option in ("--force", "--update"):
            project.run("import", "curl.txt", "--output", f"{team}/api.yaml", option)
    files = [f"{team}/{name}.yaml" for team in TEAMS for name in ("first", "api")]
    assert len({project.run("record", file, "--format=json").json["suite"] for file in files}) == 4
