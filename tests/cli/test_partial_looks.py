import pytest

from support.service import Reply

LIMITED = Reply({"error": "slow down"}, 429)


@pytest.mark.parametrize("page", [LIMITED, Reply({}, 403, {"X-RateLimit-Remaining": "0"})])
@pytest.mark.parametrize("expect", ["{}", "{status: 200, values: {$.a: 1}}"])
def test_a_rate_limit_is_not_checked(project, service, page, expect):
    project.start({"a": 1})
    project.suite(f"- {{name: item, path: /item, expect: {expect}}}")
    service.calls.clear()
    ran = project.check(item=page)
    assert (ran.code, ran.verdicts, ran.failing()) == (3, {"item": "error"}, [])
    assert ("`rate_limit`" in ran.result()["error"], len(service.calls)) == (True, 1)
    assert "Safe to release" not in project.ask("is it safe to release?").json["answer"]


def test_a_rate_limit_that_is_expected_is_checked(project, service):
    service["/item"] = LIMITED
    project.suite("- {name: item, path: /item, expect: {status: 429}}")
    project.record()
    assert project.check().code == 0
    assert project.check(item={}).code == 1


def test_what_a_rate_limited_write_would_have_changed_is_not_judged(project, service):
    service["/orders/pay"], service["/orders"], service["/users"] = {}, {"paid": True}, {}
    project.suite(
        """
        - {name: pay, method: POST, path: /orders/pay}
        - {name: orders, path: /orders}
        - {name: users, path: /users}
        """
    )
    project.record()
    service["/orders/pay"], service["/orders"] = LIMITED, {"paid": False}
    ran = project.check()
    assert (ran.code, ran.verdicts) == (3, {"pay": "error", "orders": "skipped", "users": "pass"})
