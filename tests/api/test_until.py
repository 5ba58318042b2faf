import pytest

from support.service import Reply

FLOW = """
- {name: export, method: POST, path: /exports, capture: {job: $.id}}
- {name: finished, path: "/jobs/{{job}}", until: {values: {$.state: done}}, wait: WAIT}
- {name: download, path: "/files/{{job}}"}
"""


class Jobs:
    """A job is done at the third look."""

    def __init__(self, service):
        self.left, self.takes = 0, 3
        service["/exports"] = self.start
        service["/jobs/j1"] = self.look
        service["/files/j1"] = lambda _: Reply({}, 409) if self.left else {"rows": 2}

    def start(self, _):
        self.left = self.takes
        return Reply({"id": "j1"}, 202)

    def look(self, call):
        if call.headers.get("authorization") == "Bearer bob":
            return {"state": "running" if self.left else "done"}
        self.left = max(self.left - 1, 0)
        return {"state": "running" if self.left else "done"}


def looks(service):
    return sum(call.path == "/jobs/j1" for call in service.calls)


def test_what_follows_sees_the_finished_job(project, service):
    Jobs(service)
    project.suite(FLOW.replace("WAIT", "20"))
    project.record("--samples", "1")
    assert looks(service) == 3
    assert project.check().code == 0
    assert project.check("--only", "download").code == 0


def test_a_wait_in_vain_fails_once_and_becomes_no_baseline(project, service):
    jobs = Jobs(service)
    project.suite(FLOW.replace("WAIT", "20"))
    project.record("--samples", "1")
    jobs.takes = 1000
    project.suite(FLOW.replace("WAIT", "0.1"))
    service.calls.clear()
    ran = project.check()
    assert (ran.code, ran.failing("finished")) == (1, [("expectation", "$.state")])
    assert f"after {looks(service)} looks in 0.1 s" in ran.result("finished")["notes"][0]
    assert project.accept("--only", "finished").code != 0
    assert project.run("record", "shop.yaml", "--only", "finished", "--samples", "1").code == 3


def test_a_repeat_is_sent_once_and_after_the_wait(project, service):
    Jobs(service)
    project.suite(FLOW.replace("WAIT", "20, also_as: bob"), "auth_profiles: {bob: {bearer: bob}}")
    project.record("--samples", "1")
    users = [c.headers.get("authorization") for c in service.calls if c.path == "/jobs/j1"]
    assert users == [None, None, None, "Bearer bob"]


@pytest.mark.parametrize(("misses", "wait", "code"), [(2, 20, 0), (1000, 0.1, 3)])
def test_set_up_waits_for_a_status(project, service, misses, wait, code):
    replies = [Reply({}, 404)] * misses
    service["/index"] = lambda _: replies.pop() if replies else {}
    service["/item"] = {}
    project.suite(top=f"setup: [{{name: up, path: /index, until: {{status: 200}}, wait: {wait}}}]")
    ran = project.run("record", "shop.yaml", "--samples", "1")
    assert (ran.code, "looks in 0.1 s" in " ".join(ran.out.split())) == (code, code == 3)


def test_a_rate_limit_ends_the_wait_unchecked(project, service):
    project.start({"state": "done"})
    project.suite("- {name: item, path: /item, until: {values: {$.state: done}}}")
    assert project.check(item=Reply({}, 429)).code == 3


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("method: POST, until: {status: 200}", "safe: true"),
        ("until: {}", "waits for nothing"),
        ("wait: 5", '"wait" is the time for "until"'),
        ("until: {status: 200}, expect: {status: 404}", "cannot both hold"),
        ("until: {values: {$.a: 1}}, expect: {values: {$.a: 2}}", "cannot both hold"),
    ],
)
def test_a_wait_that_makes_no_sense_is_refused(project, service, keys, said):
    project.suite(f"- {{name: item, path: /item, {keys}}}")
    ran = project.run("check", "shop.yaml")
    assert (ran.code, said in " ".join(ran.err.split()), service.calls) == (2, True, [])
