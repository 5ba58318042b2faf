"""The comment on a pull request, and the action and the jobs of docs/ci.md that post it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from support.forges import TOKEN, GitHub, GitLab
from support.service import Reply

ROOT = Path(__file__).parents[2]
ACTION = ROOT / ".github" / "actions" / "check"
PAGE = (ROOT / "docs" / "ci.md").read_text(encoding="utf-8")
WORKFLOW, PIPELINE = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[-2:])
HOSTILE = "@ann <img src=x> #1 !2 %3 ``` $(touch ran)\n/merge\n::add-mask::x\n##[error]x"


@pytest.fixture(params=[GitHub, GitLab])
def forge(request, project, monkeypatch):
    project.start({"score": 71})
    project.run("baseline", "export", "baselines", "--suite", "shop.yaml")
    with request.param() as running:
        enter(monkeypatch, running)
        monkeypatch.setenv("DEJAQA_COMMENT_TOKEN", TOKEN)
        yield running


def enter(monkeypatch, forge, **job):
    for name, value in forge.variables(**job).items():
        monkeypatch.setenv(name, value)


def check(project, *options, item=None):
    return project.check("--baselines", "baselines", "--comment", *options, item=item)


def shell(script, variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    variables = os.environ | {"PATH": path} | variables
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def run_action(**given):
    """As the runner does, which fills each expression in as text."""
    action = yaml.safe_load((ACTION / "action.yml").read_bytes())
    values = {"github.token": TOKEN, "toJSON(matrix)": "null"}

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: values[found[1]], text)

    assert given.keys() <= action["inputs"].keys()
    for name, about in action["inputs"].items():
        values[f"inputs.{name}"] = given[name] if name in given else filled(about["default"])
    (step,) = action["runs"]["steps"]
    runner = {"GITHUB_ACTION_PATH": str(ACTION), "RUNNER_TEMP": ".", "GITHUB_OUTPUT": "outputs"}
    runner["GITHUB_STEP_SUMMARY"] = "summary.md"
    return shell(filled(step["run"]), runner | {n: filled(v) for n, v in step["env"].items()})


@pytest.mark.full
def test_the_job_in_the_docs_fails_and_then_passes(forge, service, monkeypatch):
    (step,) = [s for s in WORKFLOW["jobs"]["dejaqa"]["steps"] if "/dejaqa/" in s["uses"]]
    assert ROOT / step["uses"].split("/", 2)[2].partition("@")[0] == ACTION
    for page, code, said in (({"score": HOSTILE}, 1, "--change c-"), ({"score": 71}, 0, "✅")):
        shutil.rmtree("chroma_db")
        service["/item"] = page
        if isinstance(forge, GitHub):
            monkeypatch.delenv("DEJAQA_COMMENT_TOKEN", raising=False)
            options = step["with"]["options"] + " --output '$(touch ran); *.md'"
            ran = run_action(**step["with"] | {"options": options})
            first, *_, last = ran.stdout.splitlines()
            assert last == f"::{first.removeprefix('::stop-commands::')}::" and not ran.stderr
            assert Path("outputs").read_text().endswith(f"exit-code={code}\n")
            for file in ("summary.md", "$(touch ran); *.md"):
                assert said in Path(file).read_text(encoding="utf-8")
        else:
            ran = shell("\n".join(PIPELINE["dejaqa"]["script"]), {})
        assert ran.returncode == JUnitXml.fromfile("reports/junit.xml").failures == code, ran
        (comment,) = forge.comments
        assert comment["id"] == 1 and said in comment["body"]
        assert TOKEN not in ran.stdout + ran.stderr and not Path("ran").exists()


def test_it_finds_its_own_comment_among_many_and_leaves_the_others(forge, project, monkeypatch):
    assert check(project).code == 0 and forge.comments == []
    check(project, item={})
    body = forge.comments.pop()["body"]
    assert "dejaqa baseline export baselines --suite shop.yaml" in body
    for author in [None, "eve", "other[bot]"] * 40 + [forge.bot] * 2 + ["eve"] * 120:
        forge.write(author, body)
    check(project, item={"score": 71})
    (own,) = forge.own
    assert "✅" in own["body"] and [c["body"] for c in forge.comments].count(body) == 240
    enter(monkeypatch, forge, pipeline=99)
    assert check(project, item={}).code == 1 and "✅" in own["body"]


def test_each_check_keeps_a_comment_and_says_when_it_cannot_start(forge, project, monkeypatch):
    for key, options in [("", ()), ("", ("--env", "eu")), ("arm", ())] * 2:
        monkeypatch.setenv("DEJAQA_COMMENT_KEY", key)
        check(project, *options, item={})
    Path("shop.yaml").write_text("requests: [")
    assert check(project).code == 2
    assert ["not valid YAML" in comment["body"] for comment in forge.own] == [False, False, True]


def test_no_trouble_with_the_host_changes_the_exit_code(forge, project, monkeypatch):
    for source, refusal, remedy in (
        ("eve/shop", Reply({}, 403), "A fork's job"),
        ("acme/shop", Reply({}, 403), "pull-requests: write|the scope `api`"),
        ("acme/shop", Reply({}, 403, {"Retry-After": 60}), "again later"),
        ("acme/shop", Reply("<html>", 502), "again later"),
    ):
        enter(monkeypatch, forge, source=source)
        forge.refusal = refusal
        ran = check(project, item={})
        assert ran.code == 1 and re.search(remedy, ran.err)
    monkeypatch.setenv("DEJAQA_COMMENT_TOKEN", "")
    ran = check(project, item={"score": 71})
    assert ran.code == 0 and "holds no token" in ran.err


def test_a_long_and_hostile_report_fits_and_stays_text(forge, project, service):
    names = [f"r{n}" for n in range(30)]
    project.suite("\n".join(f"- {{name: {name}, path: /{name}}}" for name in names))
    for text in ("old", HOSTILE):
        for name in names:
            lines = "\n".join(f"{text} {name} {n} {'é' * 150}" for n in range(12))
            service[f"/{name}"] = Reply(lines, headers={"Content-Type": "text/plain"})
        service["/r0"] = {text: text}
        project.record() if text == "old" else project.check("--comment", "--verbose")
    (comment,) = forge.own
    assert "Cut to fit" in comment["body"] and "@ann" in comment["body"]
    page = MarkdownIt().enable("table").render(comment["body"])
    prose = re.sub(r"<code.*?</code>", "", page, flags=re.DOTALL)
    assert not re.search(r"@ann|<img|#1|!2|%3", prose)
