"""Each test runs a user's pytest in a process of its own."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from textwrap import dedent
from xml.etree import ElementTree

import pytest

from support.service import Reply

DOCS = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
CONFTEST = """
import httpx, pytest

@pytest.fixture
def client():
    return httpx.Client(base_url="{url}", headers={{"X-Api-Key": "k3y-0f-ours"}})

@pytest.fixture
def bot():
    told = {{}}
    def reply(message, user):
        if not message.endswith("?"):
            told.setdefault(user, []).append(message)
        return " ".join(told.get(user, ["Nothing."]))
    return reply
"""


def run(*arguments):
    """Each test's failure, or None where it passed."""
    command = [sys.executable, "-m", "pytest", "--junitxml=out.xml"]
    command += [f"-pno:{name}" for name in ("langsmith_plugin", "hypothesispytest", "anyio")]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return {
        case.get("name"): next((part.text or part.get("message") for part in case), None)
        for case in ElementTree.parse("out.xml").iter("testcase")
    }


def failing(*arguments):
    return sorted(name for name, failure in run(*arguments).items() if failure)


@pytest.fixture
def user(project, service):
    Path("pytest.ini").write_text("[pytest]\n")
    Path("conftest.py").write_text(CONFTEST.format(url=service.url))
    return project


@pytest.mark.full
def test_the_example_in_the_docs_is_recorded_checked_and_accepted(user, service):
    Path("test_it.py").write_text(re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)[1])
    hits = count()
    service["/users/1"] = {"score": 71, "echo": "k3y-0f-ours"}
    service["/orders"] = lambda call: {"hits": next(hits), "motd": "hi"}
    first = run()
    assert [name for name, failure in first.items() if failure] == ["test_profile", "test_orders"]
    assert "pytest --dejaqa-record" in first["test_profile"]
    only = ("-k", "profile or orders", "--dejaqa-baselines", "files")
    assert failing("--dejaqa-record", *only) == []
    assert b"k3y-0f-ours" not in user.stored_bytes()
    shutil.rmtree("chroma_db")
    service["/users/1"] = {"echo": "k3y-0f-ours"}
    found = run(*only)
    assert ("$.score" in found["test_profile"], found["test_orders"]) == (True, None)
    assert failing("--dejaqa-accept", *only) == []
    (file,) = Path("files").rglob("*profile*.json")
    assert '"score": "<removed>"' in file.read_text()
    service["/users/1"] = {"echo": "k3y-0f-ours", "password": "hunter2"}
    assert failing("--dejaqa-accept", *only) == ["test_profile"]


def test_faults_of_all_three_kinds_fail_with_their_findings(user, service):
    service["/down"] = Reply({}, 503)
    source = f"""
        import requests

        def test_outage(dejaqa_check):
            dejaqa_check(requests.get("{service.url}/down"))

        def test_typo(client, dejaqa_check):
            dejaqa_check(client.get("/down"), ignor="$.a")

        def test_forgetful(dejaqa_probe):
            dejaqa_probe(lambda message: "I see.", wait=0)

        def test_deleted(dejaqa_faiss, dejaqa_recall):
            index = dejaqa_faiss({{"m6": "No cilantro", "m2": "Green tea"}})
            index.delete(["m6"])
            dejaqa_recall(index, [{{"text": "cilantro", "top": "m6"}}])
        """
    Path("test_it.py").write_text(dedent(source))
    found = run("--dejaqa-record")
    assert "not recorded: it answered 503" in found["test_outage"]
    assert 'Did you mean "ignore"?' in found["test_typo"]
    assert "forgot" in found["test_forgetful"]
    assert "absent from the index" in found["test_deleted"]


RECALL = """
recall:
  - name: notes
    retriever: faiss
    embedder: ngram
    k: 1
    memories: {memories}
    queries: [{{id: herb, text: any cilantro, relevant: m6}}, {{id: tea, text: green tea, top: m2}}]
"""


@pytest.mark.full
def test_a_suite_is_one_test_per_request_and_query_and_one_run_under_xdist(user, service):
    def write(memories):
        user.suite(
            """
            - {name: create, method: POST, path: /item, capture: {id: $.id}}
            - {name: read, path: "/read?{{id}}"}
            - {name: later, path: /later, skip: true}
            """,
            RECALL.format(memories=json.dumps([{"id": i, "text": t} for i, t in memories.items()])),
        )

    service["/item"], service["/read"] = {"id": 1}, {"a": 1}
    write({"m6": "No cilantro", "m2": "Orders green tea"})
    assert failing("shop.yaml", "--dejaqa-record") == ["later"]
    service["/read"] = {}
    service.calls.clear()
    write({"m2": "Orders green tea"})
    Path("shop.yaml").rename("shop.dejaqa.yaml")
    assert failing("-n", "2") == ["later", "notes", 'notes[herb "any cilantro"]', "read"]
    assert [call.method for call in service.calls].count("POST") == 1


@pytest.mark.full
def test_workers_record_side_by_side(user, service):
    service["/item"] = lambda call: {"asked": call.path}
    source = """
        import pytest

        @pytest.mark.parametrize("n", range(20))
        def test_item(client, dejaqa_check, n):
            dejaqa_check(client.get(f"/item?{n}"))
            dejaqa_check(client.get(f"/item?again={n}"))
        """
    Path("test_it.py").write_text(dedent(source))
    assert failing("-n", "4", "--dejaqa-record") == failing("-n", "3") == []
    assert (
        len(
            user.run("history", "--baselines", "--limit", "99", "--format", "json").json[
                "baselines"
            ]
        )
        == 40
    )


def test_a_run_that_does_not_use_it_loads_nothing(user):
    source = """
        import sys

        def test_light():
            watched = ("dejaqa", "sqlalchemy", "chromadb")
            loaded = {name for name in sys.modules if name.startswith(watched)}
            assert loaded == {"dejaqa", "dejaqa.pytest_plugin"}
        """
    Path("test_it.py").write_text(dedent(source))
    Path("other.yaml").write_text("requests: []")
    assert (run(), Path("chroma_db").exists()) == ({"test_light": None}, False)


@pytest.mark.parametrize("file", ["test_it.py", pytest.param("shop.yaml", marks=pytest.mark.full)])
@pytest.mark.full
def test_the_command_that_is_offered_records_no_other_test_s_regression(user, service, file):
    def write(*names):
        user.suite("\n".join(f"- {{name: test_{n}, path: /{n}}}" for n in names))
        test = "def test_{0}(client, dejaqa_check): dejaqa_check(client.get('/{0}'))\n"
        Path("test_it.py").write_text("".join(map(test.format, names)))

    service["/old"], service["/new"] = {"score": 71}, {}
    write("old")
    run(file, "--dejaqa-record")
    service["/old"] = {}
    write("old", "new")
    (offer,) = re.findall(r"Record it:  (.*)", run(file)["test_new"])
    assert run(*shlex.split(offer)[1:]) == {"test_new": None}
    assert failing(file) == ["test_old"]


@pytest.mark.full
def test_recording_and_accepting_say_what_they_replaced(user, service):
    Path("test_it.py").write_text("def test_a(client, dejaqa_check): dejaqa_check(client.get('/'))")

    def output(flag, page):
        service["/"] = page
        command = [sys.executable, "-m", "pytest", "-p", "no:langsmith_plugin", flag]
        return subprocess.check_output([*command, "-W", "error::UserWarning"], text=True)

    output("--dejaqa-record", {"score": 71})
    assert "differs from baseline version 1 at $.score" in output("--dejaqa-record", {})
    assert "Accepted test_it.py::test_a: status: 200 -> 404" in output(
        "--dejaqa-accept", Reply({}, 404)
    )
