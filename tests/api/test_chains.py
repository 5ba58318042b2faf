import subprocess
import sys
import threading
from itertools import count

import pytest

from dejaqa.errors import CancelledError
from dejaqa.workspace import Workspace
from support.service import Reply

ONE = ("--samples", "1")
LIFECYCLE = """
setup:
  - {name: create, method: POST, path: /orders, capture: {order: $.id}}
cleanup:
  - {name: delete, method: DELETE, path: "/orders/{{order}}"}
"""
READ = '- {name: order, path: "/orders/{{order}}"}'


def calls(service):
    return [f"{call.method} {call.path}" for call in service.calls]


@pytest.fixture
def orders(project, service):
    service["/orders"], service["/orders/7"] = {"id": 7}, {"state": "new"}
    project.suite(READ, LIFECYCLE)
    return project


def test_each_pass_is_set_up_and_cleaned_up(orders, service):
    assert orders.record("--samples", "2", "--format", "json").verdicts == {"order": "new"}
    assert calls(service) == ["POST /orders", "GET /orders/7", "DELETE /orders/7"] * 2


def test_a_failed_set_up_checks_nothing(orders, service):
    orders.record(*ONE)
    service["/orders"] = Reply({"id": 7}, 500)
    ran = orders.check()
    assert (ran.code, ran.verdicts) == (3, {"order": "skipped"})
    assert 'set-up step "create" failed: it answered 500' in ran.result()["error"]


def test_a_failed_clean_up_warns_and_leaves_the_verdict(orders, service):
    service["/orders/7"] = lambda call: Reply({}, 500 if call.method == "DELETE" else 200)
    orders.record(*ONE)
    ran = orders.check()
    assert (ran.code, 'clean-up step "delete" failed' in ran.err) == (0, True)


def test_what_a_failed_clean_up_leaves_is_not_learned_as_noise(orders, service):
    service["/orders/7"] = lambda call: Reply({}, 500 if call.method == "DELETE" else 200)
    ran = orders.run("record", "shop.yaml", "--format", "json")
    assert (ran.code, ran.result()["recorded"]) == (3, False)
    assert 'clean-up step "delete" failed' in ran.result()["error"]
    assert calls(service).count("POST /orders") == 1


def test_clean_up_runs_when_the_user_stops_the_run(orders, service):
    stop = threading.Event()
    service["/orders/7"] = lambda c: stop.set() or Reply({}, delay=5 * (c.method == "GET"))
    with Workspace() as workspace, pytest.raises(CancelledError):
        workspace.using(stop=stop).check("shop.yaml")
    assert calls(service)[-1] == "DELETE /orders/7"


def test_a_header_and_a_cookie_can_be_captured(project, service):
    service["/new"] = Reply(
        {}, headers={"Location": "/things/5", "Set-Cookie": "xs=abcd1234; Path=/"}
    )
    service["/things/5"] = lambda call: {"heard": call.headers["x-copy"]}
    project.suite(
        """
        - {name: new, method: POST, path: /new, capture: {at: header.location, xs: cookie.xs}}
        - {name: thing, path: "{{at}}", headers: {X-Copy: "{{xs}}"}}
        """
    )
    project.record(*ONE)
    assert service.calls[-1].headers["x-copy"] == "abcd1234"
    assert b"abcd1234" not in project.stored_bytes()


@pytest.fixture
def echoing(project, service):
    """The id is the same while recording, so only its being an echo can mute it."""

    def deploy(order, page):
        service["/orders"], service[f"/orders/{order}"] = {"id": order}, page

    project.suite(READ, LIFECYCLE)
    deploy(7, {"id": 7, "self": "/orders/7", "quantity": 7, "rows": [{"order_id": 7}]})
    project.record()
    return deploy


@pytest.mark.parametrize("from_files", [False, True])
def test_an_echoed_capture_is_noise(project, echoing, from_files):
    project.run("baseline", "export", "files")
    echoing(8, {"id": 8, "self": "/orders/8", "quantity": 7, "rows": [{"order_id": 8}]})
    ran = project.check(*(("--baselines", "files", "--store", "fresh") if from_files else ()))
    assert ran.code == 0
    assert {"path": "$.id", "reason": "echo of the capture order"} in ran.result()["muted"]


def test_only_a_true_echo_is_muted(project, echoing):
    echoing(8, {"id": 9, "self": "/order/8", "quantity": 8, "rows": [{"order_id": 8}]})
    assert project.check().failing() == [
        ("value", "$.id"),
        ("value", "$.self"),
        ("value", "$.quantity"),
    ]


@pytest.mark.parametrize(
    ("expected", "page", "message"),
    [
        ("{$.total: 4}", {"total": 4.0}, None),
        ("{$.total: 4}", {"total": "4"}, 'expected 4, got "4"'),
        ("{$.total: null}", {}, "expected null, got nothing"),
        ("{$.ok: true}", {"ok": 1}, "expected true, got 1"),
        ('{"$.rows[*].a": no}', {"rows": [{"a": "no"}, {"a": "yes"}]}, 'expected "no", got "yes"'),
        ('{"$.rows[*].a": 1}', {"rows": []}, "expected 1, got nothing"),
        ("{$.a: {b: [1]}}", {"a": {"b": [1]}}, None),
        ("{header.Content-Length: 2}", {}, None),
        ("{$.token: right-one}", {"token": "right-one"}, None),
        ("{$.token: right-one}", {"token": "wrong-one"}, 'expected "<redacted>", got "<redacted>"'),
    ],
)
def test_an_expected_value_needs_no_baseline_to_fail(project, expected, page, message):
    project.suite(f"- {{name: item, path: /item, expect: {{values: {expected}}}}}")
    ran = project.check(item=page)
    assert [f["message"] for f in ran.result()["findings"]] == ([message] if message else [])
    assert ran.code == (1 if message else 3)


def test_an_expectation_outranks_noise_and_cannot_be_accepted(project, service):
    ids = count(100)
    service["/orders"] = lambda call: {"id": next(ids)}
    service["/item"] = lambda call: {"id": int(call.path[-3:])}
    project.suite(
        '- {name: item, path: "/item?{{order}}", expect: {values: {$.id: "{{order}}"}}}',
        LIFECYCLE,
    )
    project.record()
    assert project.check(item={"id": 101}).failing() == [("expectation", "$.id")]
    assert "expected 103, got 101" in project.accept("item").err
    assert "1 regressed" in project.run("report").out
    assert "item" in project.ask("what is failing?").json["answer"]


@pytest.mark.parametrize("reply", [Reply({"id": "REAL-77"}, 409), {"id": ""}, {"id": None}])
def test_no_step_acts_on_an_id_that_was_not_made(orders, service, reply):
    service["/orders"] = reply
    assert (orders.check().code, calls(service)) == (3, ["POST /orders"])


def test_sigterm_during_the_clean_up_lets_it_finish(project, service):
    project.suite(
        top="cleanup: [{name: a, method: DELETE, path: /a}, {name: b, method: DELETE, path: /b}]"
    )
    with subprocess.Popen([sys.executable, "-m", "dejaqa", "check", "shop.yaml"]) as process:
        service["/a"] = lambda call: process.terminate() or Reply({}, delay=0.5)
    assert (process.returncode, calls(service)[1:]) == (130, ["DELETE /a", "DELETE /b"])


def test_a_cookie_login_is_sent_for_a_selected_request(project, service):
    service["/login"] = Reply({}, headers={"Set-Cookie": "account=ACC-10001"})
    service["/item"] = lambda call: {"account": call.headers["cookie"].partition("=")[2]}
    project.suite(
        """
        - {name: enter, method: POST, path: /login}
        - {name: other, method: POST, path: /other}
        - {name: item, path: /item}
        """
    )
    project.record()
    service.calls.clear()
    assert (project.check("--only", "item").code, calls(service)) == (
        0,
        ["POST /login", "GET /item"],
    )
    service["/login"] = Reply({}, headers={"Set-Cookie": "account=ACC-20002"})
    assert project.check("--only", "item").failing() == [("value", "$.account")]


@pytest.mark.parametrize("address", ["/reset", "/reset?all=1", "/wipe/7"])
def test_the_assistant_asks_before_a_get_that_is_not_safe(project, service, address):
    project.suite(
        """
        - {name: reset, path: /reset, safe: false}
        - {name: wipe, path: "/wipe/{{n}}", safe: false, skip: true, variables: {n: 1}}
        """
    )
    assert (
        "needs a person's yes" in project.ask(f"call GET {address}").json["answer"],
        service.calls,
    ) == (True, [])
