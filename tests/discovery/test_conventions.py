"""One habit of real services each, on a service that is otherwise plain."""

import copy
import json
import re
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.crud import NUMBER, TEXT, Crud, querying, taking
from support.service import Reply, Service


@pytest.fixture
def service():
    with Crud() as running:
        yield running


def discover(project, *options):
    before = copy.deepcopy(project.service.rows)
    ran = project.run("discover", project.service.url, "-o", "shop.yaml", "--writes", *options)
    assert ran.code == 0, ran
    assert before.items() <= project.service.rows.items()
    return ran.out


def suite():
    return Path("shop.yaml").read_text(encoding="utf-8")


def writes(service):
    return {(call.method, call.path) for call in service.calls if call.method != "GET"}


def test_a_record_is_created_by_put_at_a_free_key_only(project, service):
    key = {"in": "path", "name": "code", "schema": TEXT | {"pattern": "^[A-Z]{3}$"}}
    item = {"parameters": [key], "get": {}, "put": taking({"label": TEXT}), "delete": {}}
    service.paths["/centres/{code}"] = item

    def put(call):
        if call.method == "PUT":
            service.rows[call.path] = call.json
            return call.json
        return None

    service.intercept = put
    assert "reach 3 of 3" in discover(project)
    assert service.rows == {}
    taken = next(call.path for call in service.calls if call.method == "PUT")
    service.rows[taken], service.calls = {"label": "Somebody's"}, []
    service.paths["/health"], service["/health"] = {"get": {}}, {"ok": True}
    Path("shop.yaml").unlink()
    discover(project)
    assert not writes(service)


def test_a_record_is_found_at_its_location(project, service):
    service.collection("/notes")
    del service.paths["/notes"]["get"]

    def locate(call):
        if call.method == "POST" and (reply := service.usual(call)).status == 201:
            return Reply("", 201, {"Location": f"/notes/{reply.body['id']}"})
        return None

    service.intercept = locate
    assert "reach 4 of 4" in discover(project)
    assert service.rows == {}


def test_a_link_says_what_a_name_does_not(project, service):
    service.collection("/quotes")
    service.collection("/bookings", {"offer": NUMBER}, ("name", "offer"))
    service.paths["/bookings"]["post"]["operationId"] = "book"
    link = {"operationId": "book", "requestBody": {"offer": "$response.body#/id"}}
    service.paths["/quotes"]["post"]["responses"]["201"] = {"links": {"Book": link}}

    def once(call):
        if call.method == "POST" and call.path == "/bookings" and "offer" in call.json:
            offer = call.json["offer"]
            is_used = any(row.get("offer") == offer for row in service.rows.values())
            if is_used or f"/quotes/{offer}" not in service.rows:
                return Reply({"detail": "That is of no use."}, 409)
        return None

    service.intercept = once
    assert "reach 10 of 10" in discover(project)
    assert "name: create third booking" in suite()


def test_a_change_names_the_present_version(project, service):
    service.collection("/pages")
    change = taking({"name": TEXT, "version": NUMBER}, ["version"])
    service.paths["/pages/{id}"]["patch"] = change | {
        "parameters": [{"in": "header", "name": "If-Match", "schema": TEXT}]
    }

    def lock(call):
        if not (row := service.rows.get(call.path)) or call.method == "DELETE":
            return None
        version = row.setdefault("version", 41)
        if call.method == "PATCH":
            if (call.headers.get("if-match"), call.json.get("version")) != (f"v{version}", version):
                return Reply({}, 412)
            row |= call.json | {"version": version + 1}
        return Reply(row, headers={"ETag": f"v{row['version']}"})

    service.intercept = lock
    assert "reach 5 of 5" in discover(project)
    assert "change page with a stale version" in suite()


def test_actions_follow_the_states_and_branch_on_a_second_record(project, service):
    service.collection("/claims")
    service.collection("/claims/{claim}/lines")
    moves = {
        "approve": ("sent", "approved"),
        "reject": ("sent", "rejected"),
        "send": ("draft", "sent"),
    }
    service.paths |= {f"/claims/{{id}}/{verb}": {"post": {}} for verb in moves}

    def move(call):
        path, _, verb = call.path.rpartition("/")
        claim = service.rows.get("/".join(call.path.split("/")[:3]), {})
        state = claim.setdefault("status", "draft")
        if "/lines" in call.path and call.method != "GET" and state != "draft":
            return Reply({"detail": "It is frozen."}, 409)
        if verb not in moves:
            return None
        if state != moves[verb][0] or not any(at.startswith(f"{path}/") for at in service.rows):
            return Reply({"detail": "Not now."}, 409)
        claim["status"] = moves[verb][1]
        return claim

    service.intercept = move
    assert "reach 13 of 13" in discover(project)
    assert service.rows == {}
    assert "name: claim send again" in suite()
    assert "name: claim approve too early" in suite()


def test_two_fields_get_two_records_by_their_descriptions(project, service):
    service.collection("/branches")
    ends = {end: TEXT | {"description": f"The {end} branch"} for end in ("base", "head")}
    service.collection("/pulls", ends, ("name", "base", "head"))

    def check(call):
        if call.method == "POST" and call.path == "/pulls":
            names = {row["name"] for at, row in service.rows.items() if "branches" in at}
            if len({call.json.get("base"), call.json.get("head")} & names) < 2:
                return Reply({"message": "not found"}, 404)
        return None

    service.intercept = check
    assert "reach 10 of 10" in discover(project)


def test_a_body_follows_patterns_subtypes_and_references_in_objects(project, service):
    service.paths["/topics"], service["/topics"] = {"get": {}}, [{"id": 4, "name": "Art"}]
    fields = {"code": TEXT | {"pattern": r"^[A-Z]{2}-\d{3}$"}, "type": TEXT}
    fields["topic"] = {"properties": {"id": NUMBER, "name": TEXT}}
    service.collection("/courses", fields, ("name", *fields))
    media = service.paths["/courses"]["post"]["requestBody"]["content"]["application/json"]
    own = media["schema"] | {"discriminator": {"propertyName": "type"}}
    service.pages["/openapi.json"]["components"] = {"schemas": {"Video": own}}
    media["schema"] = {"oneOf": [{"$ref": "#/components/schemas/Video"}]}
    discover(project)
    sent = next(call.json for call in service.calls if call.method == "POST")
    assert re.fullmatch(r"[A-Z]{2}-\d{3}", sent["code"])
    assert (sent["type"], sent["topic"]) == ("Video", {"id": 4})


def test_a_tenant_header_spread_parameters_and_json_patch(project, service):
    service.collection("/learners")
    service.paths["/teams"], service["/teams"] = {"get": {}}, [{"id": "t-1", "name": "Ours"}]
    header = {"in": "header", "name": "X-Tenant-ID", "required": True, "description": "The team"}
    service.paths["/learners"]["get"] = querying(pageable={"properties": {"limit": NUMBER}})
    steps = {"application/json-patch+json": {"schema": {"type": "array", "items": {}}}}
    service.paths["/learners/{id}"]["patch"] = {"requestBody": {"content": steps}}
    for path in ("/learners", "/learners/{id}"):
        service.paths[path]["parameters"] = [header | {"schema": TEXT}]

    def guard(call):
        if call.headers.get("x-tenant-id") != "t-1":
            return Reply({}, 403)
        if call.method == "PATCH":
            service.rows[call.path] |= {step["path"][1:]: step["value"] for step in call.json}
            return {}
        return None

    service.intercept = guard
    assert "reach 6 of 6" in discover(project)
    assert "learners by limit 2" in suite()


def test_a_record_is_made_once_what_it_names_is_in_the_right_state(project, service):
    service.collection("/courses")
    service.collection("/bookings", {"course_id": NUMBER}, ("name", "course_id"))
    service.paths["/courses/{id}/publish"] = {"post": {}}

    def rule(call):
        if call.path.endswith("publish"):
            return service.rows[call.path.removesuffix("/publish")].setdefault("state", "open")
        is_new = (call.method, call.path) == ("POST", "/bookings")
        course = service.rows.get(f"/courses/{call.json.get('course_id')}", {}) if is_new else None
        return None if course is None or "state" in course else Reply({}, 422)

    service.intercept = rule
    assert "reach 11 of 11" in discover(project)
    assert service.rows == {}


def test_what_an_action_makes_is_deleted(project, service):
    service.collection("/boards")
    service.paths["/boards/{id}/generate"] = {"post": taking({"name": TEXT}, ["name"], "201")}
    service.intercept = lambda call: (
        Reply(service.add("/boards", call.json), 201) if call.path.endswith("generate") else None
    )
    assert "reach 6 of 6" in discover(project)
    assert service.rows == {}


def test_a_partial_put_and_a_record_that_stays_show_their_defaults(project, service):
    service.collection("/leases", {"note": TEXT})
    service.paths["/leases/{id}"] = {
        "get": {},
        "put": taking({"name": TEXT, "note": TEXT}, ["name"]),
    }
    discover(project)
    bare = {c.method for c in service.calls if c.method != "GET" and list(c.json) == ["name"]}
    assert bare == {"POST", "PUT"}


def test_a_read_gets_the_optional_parameter_that_it_needs(project, service):
    service.collection("/projects")
    service.paths["/columns"] = {"get": querying(project=NUMBER)}
    service["/columns"] = lambda call: Reply(
        ["title"], 200 if f"/projects/{call.path.partition('=')[2]}" in service.rows else 404
    )
    assert "reach 6 of 6" in discover(project)


def test_another_address_of_a_record_is_used(project, service):
    service.collection("/flows")
    service.paths["/flows/name/{name}"] = {"get": {}}
    service.intercept = lambda call: next(
        (row for row in service.rows.values() if call.path == f"/flows/name/{row['name']}"), None
    )
    assert "reach 6 of 6" in discover(project)


def test_a_cursor_in_a_link_is_followed(project, service):
    rows = [{"id": n, "name": f"row {n}"} for n in range(5)]
    service.paths["/events"] = {"get": querying(cursor=TEXT, page_size=NUMBER)}
    lost = []

    def page(call):
        query = dict(parse_qsl(urlsplit(call.path).query))
        start, size = int(query.get("cursor", 0)), int(query.get("page_size", 9)) or 1
        end = start + size + len(lost) * bool(start)
        link = f"{service.url}/events?cursor={end}&page_size={size}" if end < 5 else None
        return {"next": link, "results": rows[start : start + size]}

    service["/events"] = page
    discover(project)
    project.record("--samples", "2")
    lost.append("a row between the later pages")
    assert project.check().verdicts["events page by page"] == "regressed"


def test_settings_and_connections_to_other_systems_are_left_alone(project, service):
    service.paths["/settings"] = {"get": {}, "post": taking({"ttl": NUMBER})}
    service["/settings"] = {"ttl": 30}
    service.collection("/storages", {"host": TEXT, "password": TEXT})
    out = discover(project)
    assert "POST /storages: left alone, since it makes the service call others" in out
    assert "POST /settings: left alone" in out
    assert not writes(service)


def test_a_post_that_sounds_like_a_read_is_not_sent_to_an_old_record(project, service):
    service.collection("/invoices")
    old = service.add("/invoices", {"name": "March"})
    for verb in ("validate", "read"):
        service.paths[f"/invoices/{{id}}/{verb}"] = {"post": {"summary": "Read the invoice"}}
    service.intercept = lambda call: {} if call.path.endswith(("validate", "read")) else None
    assert "reach 7 of 7" in discover(project)
    assert not [path for _, path in writes(service) if f"/{old['id']}" in path]


def test_an_action_names_no_old_record_where_none_could_be_made(project, service):
    service.collection("/orders")
    service.collection("/orders/{order}/notes")
    service.add("/orders", {"name": "March"})
    service.paths["/refunds"] = {"post": taking({"order_id": NUMBER}, ["order_id"], "201")}
    service.intercept = lambda call: Reply({}, 403) if call.method == "POST" else None
    discover(project)
    named = [call.json["order_id"] for call in service.calls if call.path == "/refunds"]
    assert set(named) == {999999999}
    assert not [path for _, path in writes(service) if "100" in path]


def test_what_a_pass_leaves_behind_does_not_fail_on_a_fresh_database(project, service):
    service.collection("/jobs")
    service.paths |= {"/pools": {"get": {}}, "/stats": {"get": {}}, "/log": {"get": {}}}

    def made():
        return [call for call in service.calls if call.method == "POST"]

    service["/pools"] = lambda _: [{"id": 1, "name": "default"}] * bool(made())
    service["/stats"] = lambda _: {"pools": len(made()[:1]), "limit": limit}
    service["/log"] = lambda _: [{"id": n} for n, _ in enumerate(made())]
    limit = 20
    discover(project)
    project.record("--samples", "2")
    service.calls.clear()
    assert project.check().code == 0
    limit = 2
    assert project.check().verdicts["stats"] == "regressed"


LOGIN_PAGE = """<meta name="application-name" content="Shop"><form method="post">
<input type=hidden value='{}' name=authenticity_token><input name="user[email]">
<input type="password" name="user[password]"></form>"""


def test_a_login_page_with_a_hidden_token(project, service, monkeypatch):
    monkeypatch.setenv("ANN", "ann-Secret-4711")
    service.collection("/notes")
    service.paths["/files"], service["/files"] = (
        {"post": {"responses": {"201": {}}}},
        lambda call: guard(call) or Reply({}, 201),
    )
    tokens, sessions = {}, set()

    def login(call):
        cookie = call.headers.get("cookie")
        if call.method == "GET":
            tokens[cookie := f"sid=s{len(tokens)}-0123456789"] = f"t{len(tokens)}-9876543210"
            headers = {"Content-Type": "text/html", "Set-Cookie": cookie}
            return Reply(LOGIN_PAGE.format(tokens[cookie]), headers=headers)
        given = dict(parse_qsl(call.body.decode()))
        wanted = {"user[email]": "ann", "user[password]": "ann-Secret-4711"}
        if given != wanted | {"authenticity_token": tokens.get(cookie)}:
            return Reply("", 422)
        sessions.add(cookie)
        return Reply("", 302, {"Location": "/"})

    def guard(call):
        cookie = call.headers.get("cookie")
        has_token = call.method == "GET" or call.headers.get("x-csrf-token") == tokens.get(cookie)
        return None if cookie in sessions and has_token else Reply({}, 401)

    service["/login"], service.intercept = login, guard
    assert "reach 6 of 6" in discover(project, "--user", "ann:ANN")
    assert "9876543210" not in suite()
    assert "create file with no CSRF token" in suite()
    project.record("--samples", "2")
    assert project.check().code == 0


def test_the_spec_may_be_a_file_or_on_another_host(project, service, monkeypatch):
    monkeypatch.setenv("KEY", "key-0123456789")
    service.paths["/ping"], service["/api/ping"] = {"get": {}}, {"ok": True}
    document = service.pages.pop("/openapi.json")
    Path("api.json").write_text(json.dumps(document), encoding="utf-8")
    with Service() as elsewhere:
        elsewhere["/api.json"] = document
        for spec in ("api.json", f"{elsewhere.url}/api.json"):
            Path("shop.yaml").unlink(missing_ok=True)
            assert "reach 1 of 1" in discover(project, "--spec", spec, "-H", "X-Key: {{env.KEY}}")
            assert "Reached 1 of the spec's 1" in project.record("--samples", "1").out
        assert not [call for call in elsewhere.calls if "x-key" in call.headers]


def test_the_rate_limit_holds_while_discovering(project, service):
    times = []
    service.paths["/ping"] = {"get": {}}
    service["/ping"] = lambda _: times.append(time.monotonic()) or {"ok": True}
    discover(project, "--rate-limit", "25/s")
    assert "25/s" in suite()
    assert times[-1] - times[0] >= (len(times) - 4) / 25 > 0


@pytest.mark.parametrize("witness", ["/whoami", "/shop/stock/levels"])
def test_a_login_works_though_its_user_may_read_little(project, service, monkeypatch, witness):
    monkeypatch.setenv("ANN", "ann-Secret-4711")
    service.paths["/login"] = {"post": taking({"username": TEXT, "password": TEXT})}
    service.paths |= {path: {"get": {}} for path in ("/a", "/b", "/c", "/d", witness)}

    def guard(call):
        if call.path == "/login":
            is_right = call.json["password"] == "ann-Secret-4711"
            return {"access_token": "Zx81Kq0pLm42abCD"} if is_right else Reply({}, 401)
        if call.path == witness and call.headers.get("authorization") == "Bearer Zx81Kq0pLm42abCD":
            return {"name": "ann"}
        return {"name": None} if call.path == "/whoami" else Reply({}, 401)

    service.intercept = guard
    assert "reach 2 of 6" in discover(project, "--user", "ann:ANN")
    assert "bearer:" in suite()


def test_a_tree_is_entered_at_its_root(project, service):
    inputs = {"parameters": [{"in": "path", "name": "file_path", "schema": TEXT}]}
    service.paths |= {f"/{part}/{{file_path}}": {"get": inputs} for part in ("content", "tree")}
    service["/tree/"] = {"items": [{"name": "folder"}, {"name": "notes"}]}
    service["/content/notes"] = {"text": "milk"}
    assert "reach 2 of 2" in discover(project)
    project.record()
    service["/content/notes"] = {"text": "tea"}
    assert project.check().code == 1
