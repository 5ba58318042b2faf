import httpx
import pytest

from dejaqa import Workspace
from support.service import Reply

TOKEN = "9fK2xQ7LmZ0pB4vT8nWcY1eR6sHdJ3aU"
USER = "0b9e6c1e-3f0a-4a51-9a55-0c1d2e3f4a5b"


@pytest.mark.parametrize("path", ["/login", "/api/sign-in?next=/", "/api-token-auth/"])
@pytest.mark.parametrize(
    "page",
    [
        {"access": TOKEN},
        {"data": [{"t": TOKEN}], "user": {"id": USER}},
        {"id": TOKEN},
        Reply(TOKEN, headers={"Content-Type": "text/plain"}),
    ],
)
def test_a_login_s_token_is_hidden_under_any_name(project, service, path, page):
    service[path.partition("?")[0]] = page
    with Workspace() as workspace:
        for record in (True, False):
            checked = workspace.check_response("in", httpx.post(service.url + path), record=record)
            assert checked.report.exit_code == 0
    assert TOKEN.encode() not in project.stored_bytes()


def test_the_rest_of_a_login_stays_readable(project, service):
    avatar = TOKEN[::-1]
    service["/login"] = {"r": TOKEN, "user_id": USER, "avatar": avatar, "plan": "SHOP-41"}
    project.suite("- {name: login, method: POST, path: /login}", "not_secret: [avatar]")
    project.record()
    stored = project.stored_bytes()
    assert [text for text in (TOKEN, USER, avatar, "SHOP-41") if text.encode() not in stored] == [
        TOKEN
    ]
