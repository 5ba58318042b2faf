import pytest

from support.service import Reply

PROFILES = "auth_profiles: {api: {bearer: '{{token}}'}, admin: {basic: {username: a}}, web: {}}\n"
READERS = {"usual": "", "none": "auth: none", "api": "auth: api", "web": "auth: web"}


def with_the_cookie(project, service, write, top=""):
    """The readers that were sent the cookie which the write got."""
    service["/login"] = service["/cart"] = Reply(
        {"token": "t0ken-of-ours"}, headers={"Set-Cookie": "sid=c00k1e-value"}
    )
    reads = [f"- {{name: {name}, path: /{name}, {auth}}}" for name, auth in READERS.items()]
    service.pages |= {f"/{name}": {} for name in READERS}
    first = f"- {{name: write, method: POST, capture: {{token: $.token}}, {write}}}"
    project.suite("\n".join([first, *reads]), PROFILES + top)
    project.record("--samples", "1")
    return {call.path[1:] for call in service.calls if "cookie" in call.headers}


@pytest.mark.parametrize(
    ("write", "top", "readers"),
    [
        ("path: /login", "", {"usual"}),
        ("path: /login", "auth: none", {"usual"}),
        ("path: /login", "auth: web", {"usual", "web"}),
        ("path: /login", "auth: api", set()),
        ("path: /login, auth: none", "", {"usual"}),
        ("path: /login, auth: none", "auth: api", set()),
        ("path: /login, auth: web", "auth: api", {"web"}),
        ("path: /login, auth: admin", "", set()),
        ("path: /login, auth: admin", "auth: admin", {"usual"}),
        ("path: /login, auth: {bearer: other}", "auth: {bearer: one}", set()),
        ("path: /cart, auth: none", "", {"none"}),
    ],
)
def test_a_cookie_stays_with_the_profile_that_got_it(project, service, write, top, readers):
    assert with_the_cookie(project, service, write, top) == readers


def test_a_broken_token_check_fails_though_the_login_set_a_cookie(project, service):
    service["/login"] = Reply({"token": "t0ken-of-ours"}, headers={"Set-Cookie": "sid=c00k1e-v"})
    accepted = {"authorization", "cookie"}
    service["/me"] = lambda call: Reply({}, 200 if accepted & call.headers.keys() else 401)
    project.suite(
        """
        - {name: login, method: POST, path: /login, capture: {token: $.token}}
        - {name: me, path: /me}
        - {name: stranger, path: /me, auth: none, expect: {status: 401}}
        """,
        "auth: {bearer: '{{token}}'}",
    )
    project.record()
    accepted.remove("authorization")
    assert project.check().verdicts == {"login": "pass", "me": "regressed", "stranger": "pass"}


def test_a_login_takes_a_strangers_cookies_with_it(project, service):
    service["/form"] = Reply({}, headers={"Set-Cookie": "csrf=1"})
    service["/login"] = Reply({}, headers={"Set-Cookie": "sid=2"})
    service["/me"] = {}
    project.suite(
        """
        - {name: login, method: POST, path: /login, auth: none}
        - {name: me, path: /me}
        - {name: stranger, path: "/me?stranger", auth: none}
        """,
        "setup: [{name: form, path: /form, auth: none}]",
    )
    project.record("--samples", "1")
    assert {call.path: call.headers.get("cookie") for call in service.calls} == {
        "/form": None,
        "/login": "csrf=1",
        "/me": "csrf=1; sid=2",
        "/me?stranger": None,
    }
