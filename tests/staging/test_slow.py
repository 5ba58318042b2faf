"""`slow`. The service states how long each answer took, so no test waits or reads a clock."""

from dataclasses import replace
from itertools import chain, repeat
from urllib.parse import urlsplit

import pytest

from dejaqa.api import client
from dejaqa.checks.requests import stopwatch

SUITE = "\n".join(f"- {{name: {name}, path: /{name}}}" for name in "abcd")


@pytest.fixture
def times(project, service, monkeypatch):
    """By name: milliseconds, or an iterator of them."""
    found, made = {"a": 5, "b": 4, "c": 6, "d": 90}, client.to_response

    def timed(*parts):
        response = made(*parts)
        took = found[urlsplit(response.url).path.split("/")[1]]
        return replace(response, elapsed_ms=took if isinstance(took, int) else next(took))

    monkeypatch.setattr(client, "to_response", timed)
    monkeypatch.setattr(stopwatch, "_contention", lambda: 1)
    for name in found:
        service[f"/{name}"] = {"name": name}
    project.suite(SUITE)
    return found


def first(*looks, then):
    return chain(looks, repeat(then))


def kinds(ran):
    return {r["name"]: f["kind"] for r in ran.json["results"] for f in r["findings"]}


@pytest.mark.parametrize("source", [(), ("--baselines", "files")])
def test_it_fails_until_accepted_though_the_last_sample_was_cold(project, times, source):
    times["a"] = first(5, 5, then=900)
    project.record()
    project.run("baseline", "export", "files")
    times["a"] = first(2000, then=405)
    ran = project.check(*source)
    (finding,) = ran.result("a")["findings"]
    assert (ran.code, kinds(ran)) == (1, {"a": "slow"})
    assert (finding["before"], finding["after"]) == ("5", "405")
    assert project.run("status", "shop.yaml").code == 1
    assert "slow" in project.accept("a").out
    project.run("baseline", "export", "files")
    assert [project.check(*source).code, project.run("status", "shop.yaml").code] == [0, 0]
    times["a"] = 90_000
    assert kinds(project.check(*source)) == {"a": "slow"}


@pytest.mark.parametrize(
    "now",
    [
        pytest.param(lambda: {"a": first(900, 600, 400, then=5)}, id="a cold start"),
        pytest.param(lambda: {"a": 30, "b": 24, "c": 36, "d": 600}, id="a slower machine"),
        pytest.param(lambda: {"a": 405, "b": 404, "c": 406, "d": 500}, id="a farther network"),
        pytest.param(
            lambda: {"a": 500} | {name: first(4, then=600) for name in "bcd"}, id="a stall"
        ),
        pytest.param(lambda: {"a": 60, "d": 260}, id="too little"),
    ],
)
def test_what_is_not_one_endpoint_s_fault_passes(project, times, now):
    project.record()
    times |= now()
    assert project.check().code == 0


def test_a_usual_time_is_not_the_wait_for_other_requests(project, times):
    times |= {name: first(400, 400, 5, then=400) for name in "abcd"}
    project.record()
    project.run("baseline", "export", "files")
    times |= {name: first(400, then=5) for name in "abcd"}
    assert kinds(project.check()) == {}
    times |= {name: first(400, then=5) for name in "bcd"} | {"a": 405}
    assert kinds(project.check("--baselines", "files")) == {"a": "slow"}


def test_a_busy_processor_excuses_long_work(project, times, monkeypatch):
    project.record()
    times["d"] = 450
    assert project.check().code == 1
    monkeypatch.setattr(stopwatch, "_contention", lambda: 4)
    assert project.check().code == 0


def test_the_neighbours_that_it_held_up_neither_fail_nor_excuse_it(project, times):
    project.record()
    times |= {"a": 405, "b": first(409, then=4), "c": first(415, then=6), "d": first(515, then=99)}
    assert [name for name, kind in kinds(project.check()).items() if kind == "slow"] == ["a"]
    assert project.check("--only", "a").failing() == [("slow", None)]


@pytest.mark.parametrize("keys", ["method: POST", "confirm: false", "safe: false"])
def test_what_may_not_be_sent_again_is_only_latency(project, service, times, keys):
    project.suite(SUITE.replace("path: /a", f"path: /a, {keys}"))
    project.record()
    times["a"] = 405
    service.calls.clear()
    ran = project.check()
    assert (ran.code, kinds(ran), len(service.calls)) == (0, {"a": "latency"}, 4)


def test_a_table_s_rows_do_not_excuse_each_other_and_few_are_sent_again(project, service, times):
    project.suite(SUITE.replace("path: /a", f"path: '/a?n={{{{n}}}}', each: {{n: {[*range(20)]}}}"))
    project.record("--samples", "1")
    times["a"] = 405
    service.calls.clear()
    assert list(kinds(project.check()).values()) == ["slow"] * 20
    assert len(service.calls) < 40


def test_accepting_another_change_at_a_busy_moment_keeps_the_usual_time(project, service, times):
    project.record()
    times["a"], service["/a"] = first(700, then=5), {"name": "new"}
    project.check()
    project.accept("a")
    times["a"] = 405
    assert kinds(project.check()) == {"a": "slow"}


def test_it_is_accepted_beside_a_known_bug_and_can_be_one(project, service, times):
    project.record()
    times["a"], service["/a"] = 405, {"name": "wrong"}
    bug = "known: [{%s, ticket: S-1, until: 2999-01-01}]"
    project.suite(SUITE, bug % "kind: slow")
    assert project.check().code == 1
    project.suite(SUITE, bug % "path: $.name")
    assert [project.check().code, project.accept("a").code, project.check().code] == [1, 0, 0]
    project.suite(SUITE)
    assert project.check().failing("a") == [("value", "$.name")]


@pytest.mark.parametrize(("levels", "keys"), [("{slow: info}", ""), ("{}", ", method: POST")])
def test_its_level_is_the_suite_s_to_set(project, times, levels, keys):
    requests = SUITE.replace("path: /a", f"path: /a{keys}")
    project.suite(requests, f"severity: {levels}")
    project.record()
    times["a"] = 405
    assert project.check().code == 0
    project.suite(requests, "severity: {latency: changed}")
    assert project.run("status", "shop.yaml").code == 1
    assert [project.check().code, project.accept("a").code, project.check().code] == [1, 0, 0]
