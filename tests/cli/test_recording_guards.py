"""What must not become a baseline, because a broken service would pass by it."""

import itertools
import json
from pathlib import Path

import pytest

from support.service import Reply

GONE = Reply({"error": "gone"}, 404)


def first_and_then(first, later):
    replies = itertools.chain([first], itertools.repeat(later))
    return lambda call: next(replies)


@pytest.mark.parametrize(
    "later",
    [
        GONE,
        Reply({}, 302, {"Location": "/login"}),
        Reply("<p>", 200, {"Content-Type": "text/html"}),
    ],
)
def test_samples_that_succeed_and_then_fail_are_refused(project, service, later):
    service["/item"] = first_and_then({"a": 1}, later)
    project.suite()
    refused = project.run("record", "shop.yaml")
    assert (refused.code, "and then" in refused.out) == (3, True)
    assert project.check().verdicts == {"item": "new"}


@pytest.mark.parametrize(
    ("first", "later", "keys"),
    [(Reply({}, 201), {}, ""), ({}, GONE, "expect: {status: [200, 404]}")],
)
def test_two_successes_or_two_expected_statuses_are_variants(project, service, first, later, keys):
    service["/item"] = first_and_then(first, later)
    project.suite(f"- {{name: item, path: /item, {keys}}}")
    project.record()
    assert [project.check(item=page).code for page in (first, later)] == [0, 0]


def test_a_stored_failure_beside_a_success_passes_only_once_it_is_meant(project, service):
    service["/item"] = first_and_then({"a": 1}, GONE)
    project.suite("- {name: item, path: /item, expect: {status: [200, 404]}}")
    project.record()
    project.run("baseline", "export", "files")
    project.suite()
    assert project.check().failing() == [("status", None)]
    assert project.check("--baselines", "files", "--store", "fresh").code == 1
    assert project.accept("item", "--also").code == 0
    assert [project.check(item=page).code for page in (GONE, {"a": 1})] == [0, 0]
    project.run("baseline", "export", "files")
    assert len(json.loads(Path("files/shop/default/item.json").read_text())["variants"]) == 2


@pytest.mark.parametrize(
    ("broken", "place"),
    [
        ({"rows": [{"id": 1}]}, "$.score removed"),
        ({"score": None, "rows": [{"id": 1}]}, "$.score type"),
        ({"score": 1, "rows": [{}]}, "$.rows"),
        ({"score": 1, "rows": []}, "$.rows members"),
        (GONE, "status"),
    ],
)
def test_more_samples_of_a_broken_build_are_refused(project, service, broken, place):
    project.start({"score": 1, "rows": [{"id": 1}]})
    service["/item"] = broken
    refused = project.run("record", "shop.yaml", "--more")
    assert (refused.code, place in refused.out) == (3, True)
    assert project.check().code == 1


def test_a_field_that_only_the_further_samples_have_must_stay(project, service):
    project.start({"a": 1})
    service["/item"] = {"a": 1, "b": 2}
    project.record("--more")
    assert project.check().code == 0
    assert project.check(item={"a": 1}).failing() == [("removed", "$.b")]


@pytest.mark.parametrize(("options", "sent"), [([], 3), (["-X", "POST"], 1), (["--json", "{}"], 1)])
def test_the_first_check_of_a_url_sends_a_write_once(project, service, options, sent):
    service["/pay"] = {"paid": True}
    assert project.run("check", f"{service.url}/pay", *options).code == 0
    assert len(service.calls) == sent
    service["/pay"] = {"paid": False}
    assert project.run("check", f"{service.url}/pay", *options).code == 1
