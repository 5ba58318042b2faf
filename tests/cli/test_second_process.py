"""A long check has a second process compare its responses, which must change nothing."""

import json
import pickle
from concurrent.futures import wait
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.checks.requests import checker, second_core
from dejaqa.checks.requests.second_core import SecondCore, Task
from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from dejaqa.compare.shapes import shape_of
from support.bodies import UUID_A, UUID_B, response
from support.service import Reply

PAGES = {
    "same": lambda new: {"total": 5, "request_id": str(uuid4())},
    "value": lambda new: {"total": 5 + new},
    "renamed": lambda new: {"createdAt" if new else "created_at": "2021-03-04T05:06:07Z"},
    "added": lambda new: {"a": 1, **({"b": [1]} if new else {})},
    "ignored": lambda new: {"build": 7 + new},
    "leak": lambda new: {"name": "Ada", **({"password": "hunter22x"} if new else {})},
    "status": lambda new: Reply({"a": 1}, 500 if new else 200),
    "page": lambda new: Reply("<html>Oops</html>" if new else {"a": 1}),
    "text": lambda new: Reply(f"one\ntwo {new}\n", headers={"Content-Type": "text/plain"}),
    "xml": lambda new: Reply(f"<a><b>{new}</b></a>", headers={"Content-Type": "text/xml"}),
    "owner": lambda new: {"id": ("3f9a1c77b2e04d58", "b81d5e02c9a7436f")[new], "name": "Ada"},
    "pet": lambda new: {"owner_id": ("3f9a1c77b2e04d58", "b81d5e02c9a7436f")[new], "age": 3},
}


@pytest.fixture
def changed(project, service):
    requests = [{"name": name, "path": f"/{name}", "ignore": "$.build"} for name in PAGES]
    project.suite("\n".join(f"- {json.dumps(request)}" for request in requests))
    for new in (False, True):
        for name, page in PAGES.items():
            service[f"/{name}"] = lambda _, page=page, new=new: page(new)
        if not new:
            project.record()
    return project


def said(project):
    ran = project.run("check", "shop.yaml", "--bisect", "--format", "json")
    for result in ran.json["results"]:
        yield (
            *(result[key] for key in ("name", "verdict", "muted", "notes")),
            [f for f in result["findings"] if f["kind"] not in ("latency", "slow")],
        )
    yield ran.code, ran.err


@pytest.fixture
def answered(monkeypatch):
    """Turns the second process on, and has it waited for. Gives what it answered."""
    answers, take = [], SecondCore.take

    def patient(self, seen):
        wait([asked for _, asked in self._batches])
        answers.extend(key for _, asked in self._batches for key in asked.result())
        return take(self, seen)

    def turn_on():
        monkeypatch.setattr(checker, "LEAST_REQUESTS", 1)
        monkeypatch.setattr(second_core, "_BATCH", 3)
        monkeypatch.setattr(second_core, "_cores", lambda: 2)
        monkeypatch.setattr("dejaqa.checks.requests.second_core._START", start)
        monkeypatch.setattr(SecondCore, "take", patient)
        return answers

    # At its own low priority, it could keep this test waiting on a busy machine.
    start = f"import os; del os.nice; {second_core._START}"
    return turn_on


def test_it_gives_the_report_that_one_process_gives(changed, answered):
    alone, answers = list(said(changed)), answered()
    assert list(said(changed)) == alone
    assert len(set(answers)) == len(PAGES)
    assert {row[1] for row in alone[:-1]} == {"pass", "regressed"}


def test_judging_a_long_suite_as_it_goes_changes_nothing(changed, answered, monkeypatch):
    alone = list(said(changed))
    monkeypatch.setattr("dejaqa.api.runner._JUDGED_AT_ONCE", 5)
    assert list(said(changed)) == alone
    answered()
    assert list(said(changed)) == alone


@pytest.mark.parametrize("start", ["exit()", "print('nonsense')"], ids=["dead", "garbled"])
def test_one_that_fails_changes_nothing(changed, answered, monkeypatch, start):
    alone, answers = list(said(changed)), answered()
    monkeypatch.setattr(second_core, "_START", start)
    assert (list(said(changed)), answers) == (alone, [])


def test_one_that_hangs_is_not_waited_for(changed, answered, monkeypatch):
    alone, take = list(said(changed)), SecondCore.take
    answered()
    monkeypatch.setattr(SecondCore, "take", take)
    monkeypatch.setattr(second_core, "_START", "import time; time.sleep(600)")
    assert list(said(changed)) == alone


bodies = st.recursive(
    st.sampled_from([None, True, 1, 2.5, "a", UUID_A, UUID_B, "2031-05-04T10:00:00Z"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "name", "owner_id", UUID_A]), inner, max_size=3)
    ),
    max_leaves=8,
).map(lambda value: response({"data": value}))


@given(st.lists(bodies, min_size=2, max_size=4), st.sampled_from([(), ("$..id",)]))
def test_a_comparison_is_the_same_after_the_way_there_and_back(responses, ignored):
    task = Task(make_variants(responses[:-1]), responses[-1], Rules(ignore=ignored), [])
    answers = second_core._answer(pickle.loads(pickle.dumps({0: task})))
    (there, sketch), here = pickle.loads(pickle.dumps(answers))[0], judge(*task)
    for part in ("variant", "findings", "muted", "sightings", "matched", "ids", "replaced_ids"):
        assert getattr(there, part) == getattr(here, part)
    assert set(sketch.shape) == shape_of(task.response.body)
