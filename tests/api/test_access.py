"""`also_as`, and the finding `access`."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare.refusals import leads_to_login
from dejaqa.compare.response import Response
from dejaqa.suite.editor import add_rule
from dejaqa.suite.loader import load_suite
from support.notes import PROFILES, Notes
from support.service import Reply

EVERY_READ = PROFILES + "also_as: [bob, none]"
FLOW = """
- {name: me, path: /me}
- {name: plans, path: /plans}
- {name: plan, path: /plans/1}
- {name: notes, path: /notes}
- {name: add, method: POST, path: /notes, json: {text: jam}, capture: {note: $.id}}
- {name: note, path: "/notes/{{note}}", expect: {values: {$.text: jam}}, ignore: [$.text]}
- {name: delete, method: DELETE, path: "/notes/{{note}}", also_as: [bob]}
"""
LIST = "- {name: notes, path: /notes, compare: shape, also_as: bob}"


@pytest.fixture
def notes(service):
    return Notes(service)


def access(ran):
    return {
        r["name"]: f["path"]
        for r in ran.json["results"]
        for f in r["findings"]
        if f["kind"] == "access"
    }


def warned(ran):
    return [r["name"] for r in ran.json["results"] if any("Warning" in n for n in r["notes"])]


def test_a_sound_service_records_with_no_warning_and_each_hole_is_access(project, notes):
    project.suite(FLOW, EVERY_READ)
    ran = project.record("--format", "json")
    assert (warned(ran), ran.json["warnings"]) == ([], [])
    assert list(ran.verdicts)[-5:] == [
        *("note", "note as bob", "note as stranger", "delete as bob", "delete")
    ]
    assert project.check().code == 0
    for fault, found in {
        "anyone may GET": {"note as bob": None},
        "anyone may DELETE": {"delete as bob": None},
        "no login": {"me as stranger": None, "notes as stranger": None},
        "bob lists all": {"notes as bob": "$.items"},
        "alice lists all": {"notes as bob": "$.items"},
    }.items():
        notes.faults = {fault}
        ran = project.check()
        assert (ran.code, access(ran)) == (1, found), fault
        status = project.run("status", "shop.yaml", "--format", "json")
        assert (status.code, access(status)) == (1, found), fault


@pytest.mark.parametrize("source", [(), ("--baselines", "files")])
def test_another_s_rows_are_access_until_accepted_whatever_their_ids(project, notes, source):
    project.suite(LIST, PROFILES)
    project.record()
    project.run("baseline", "export", "files")
    notes.seed()
    notes.add(None, "a notice to all")
    assert project.check(*source).code == 0
    notes.faults = {"bob lists all"}
    assert project.check(*source).failing("notes as bob") == [("access", "$.items")]
    project.accept("notes")
    assert project.run("status", "shop.yaml").code == 1
    assert "access" in project.accept("notes as bob").out
    project.run("baseline", "export", "files")
    notes.seed()
    assert [project.check(*source).code, project.run("status", "shop.yaml").code] == [0, 0]


def test_a_repeat_that_is_selected_alone_is_still_held_against_its_owner(project, notes):
    project.suite(LIST, PROFILES)
    project.record("--only", "notes as bob")
    notes.faults = {"bob lists all"}
    assert access(project.check("--only", "notes as bob")) == {"notes as bob": "$.items"}


def test_ids_that_each_user_counts_from_one_are_no_leak(project, service):
    texts = {"alice": ["milk", "tea"], "bob": ["nails"]}
    service["/notes"] = lambda call: [
        {"id": at, "text": text}
        for at, text in enumerate(texts[call.headers["authorization"][7:].split("-")[0]])
    ]
    project.suite(LIST, PROFILES)
    project.record()
    texts["alice"].pop(0), texts["bob"].append("glue")
    assert project.check().code == 0


@pytest.mark.parametrize(
    ("faults", "names"),
    [
        ({"anyone may GET"}, ["note as bob", "first as bob"]),
        ({"anyone may DELETE"}, ["delete as bob"]),
        (
            {"anyone may GET", "no login"},
            ["note as bob", "note as stranger", "first as bob", "first as stranger"],
        ),
    ],
)
def test_a_record_that_is_already_open_is_reported_at_record(project, notes, faults, names):
    notes.faults = faults
    project.suite(FLOW + "- {name: first, path: /notes/1}", EVERY_READ)
    ran = project.record("--format", "json")
    said = [r["name"] for r in ran.json["results"] if "can already" in " ".join(r["notes"])]
    assert said == names
    assert names[0] in ran.json["warnings"][0]


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ({"data": {"id": 7, "owner_id": 3}}, True),
        ([{"id": 7, "userId": 3}], True),
        ({"id": 7, "owner": {"id": 3}, "private": False}, False),
        ({"id": 7, "author": "Ann", "user_count": 3}, False),
        ({"status": "ok"}, False),
    ],
)
def test_a_record_that_names_its_owner_is_not_taken_for_public(project, service, body, is_reported):
    service["/item"] = body
    project.suite(top=PROFILES + "also_as: bob")
    assert warned(project.record("--format", "json")) == ["item as bob"] * is_reported


def test_what_all_may_read_at_an_address_with_no_id_is_not_reported(project, service):
    service["/about"] = service["/items/7"] = {"id": 7, "name": "Shop"}
    requests = "- {name: a, path: /about, also_as: [bob, none]}\n"
    project.suite(requests + "- {name: b, path: /items/7, also_as: [none]}", PROFILES)
    assert warned(project.record("--format", "json")) == ["b as stranger"]


def test_refusals_all_round_point_at_the_credential(project, service):
    service["/a"] = service["/b"] = {"ok": True}
    project.suite("- {name: a, path: /a}\n- {name: b, path: /b}")
    project.record()
    service["/a"] = service["/b"] = Reply({}, 401)
    ran = project.run("check", "shop.yaml")
    assert (ran.code, "credential has expired" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("board", "post"), [({"private": False}, {"user_id": 3}), ({}, {"user": {"login": "ann"}})]
)
def test_what_is_published_is_not_reported(project, service, board, post):
    service["/boards/a"], service["/boards/a/posts"] = {"id": 1, **board}, [{"id": 7, **post}]
    project.suite("- {name: a, path: /boards/a}\n- {name: b, path: /boards/a/posts}", EVERY_READ)
    assert warned(project.record("--format", "json")) == []


def test_a_paged_read_and_a_query_may_be_refused(project, service):
    def guarded(page, refusal):
        return lambda call: page if "alice" in call.headers.get("authorization", "") else refusal

    service["/list"] = guarded({"items": [1], "next": None}, Reply({"error": "no"}, 403))
    service["/graphql"] = guarded(
        {"data": {"me": 1}}, {"data": None, "errors": [{"message": "no"}]}
    )
    project.suite(
        "- {name: list, path: /list, paginate: {items: $.items, next: $.next}}\n"
        "- {name: query, path: /graphql, graphql: '{ me }'}",
        EVERY_READ,
    )
    assert warned(project.record("--format", "json")) == []
    assert list(project.check().verdicts.values()) == ["pass"] * 6
    service["/graphql"] = {"data": {"me": 1}}
    assert access(project.check()) == {"query as bob": None, "query as stranger": None}


def test_a_profile_that_is_never_let_in_is_reported(project, notes):
    project.suite("- {name: me, path: /me}", PROFILES.replace("bob-", "eve-") + "also_as: bob")
    (warning,) = project.record("--format", "json").json["warnings"]
    assert 'every request as "bob" answered 401' in warning


def test_a_repeat_carries_nothing_of_its_owner_s(project, service, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "owners-1")
    service["/login"] = Reply({"access_token": "owners-2"}, headers={"Set-Cookie": "s=owners-3"})
    service["/item"] = {"ok": True}
    project.suite(
        """
        - {name: login, method: POST, path: /login, capture: {t: $.access_token}}
        - name: item
          path: /item?api_key=owners-4&page=2
          query: {k: "{{env.SHOP_TOKEN}}", sort: name}
          headers: {X-Who: "{{t}}", X-Session: owners-5, Accept: text/csv}
          cookies: {c: owners-6}
        """,
        """
        headers: {Authorization: Bearer owners-7, X-Tenant: acme}
        cookies: {d: owners-8}
        auth_profiles: {bob: {bearer: bobs-token}}
        also_as: [bob, none]
        """,
    )
    project.record("--samples", "1", "--base-url", service.url.replace("//", "//ann:owners-9@"))
    repeats = [call for call in service.calls[1:] if "owners" not in str(call)]
    assert {call.headers.get("authorization") for call in repeats} == {None, "Bearer bobs-token"}
    assert {(c.path, c.headers["accept"], c.headers["x-tenant"]) for c in repeats} == {
        ("/item?page=2&sort=name", "text/csv", "acme")
    }


def test_a_link_to_another_host_gets_no_user_s_credential(project, service):
    service["/item"] = {"link": service.url.replace("127.0.0.1", "localhost") + "/file"}
    service["/file"] = {"ok": True}
    project.suite(
        '- {name: item, path: /item, capture: {link: $.link}}\n- {name: file, path: "{{link}}"}',
        EVERY_READ,
    )
    project.record("--samples", "1")
    sent = [call.headers.get("authorization") for call in service.calls if call.path == "/file"]
    assert sent == [None] * 3


TO_LOGIN = Reply("", 302, {"Location": "/users/sign_in"})


@pytest.mark.parametrize(
    ("keys", "before", "kind"),
    [
        ("expect: {status: 403}", Reply({}, 403), "access"),
        ("expect: {status: [200, 401]}", Reply({}, 401), "access"),
        ("auth: bob", Reply({}, 404), "access"),
        ("auth: none, expect: {status: 302}", TO_LOGIN, "access"),
        ("auth: alice", Reply({}, 404), "status"),
        ("tags: t", TO_LOGIN, "status"),
        ("auth: bob", Reply("", 302, {"Location": "/v2/item"}), "status"),
    ],
)
def test_a_plain_request_that_gets_in(project, service, keys, before, kind):
    service["/item"] = before
    project.suite(f"- {{name: item, path: /item, {keys}}}", PROFILES)
    project.record()
    assert project.check(item={"id": 1}).failing() == [(kind, None)]
    assert project.run("status", "shop.yaml", "--format", "json").failing() == [(kind, None)]


def test_more_samples_cannot_let_anybody_in(project, notes):
    project.suite("- {name: note, path: /notes/1}", EVERY_READ + "\nseverity: {status: info}")
    project.record()
    notes.faults = {"anyone may GET"}
    assert project.run("record", "shop.yaml", "--more").code == 3
    assert project.check().code == 1


def test_a_table_s_rows_are_repeated_and_a_rule_goes_to_the_written_request(project):
    project.suite("- {name: note, path: '/notes/{{n}}', each: {n: [1, 2]}}", EVERY_READ)
    add_rule(Path("shop.yaml"), "note[2] as bob", "ignore", "$.text")
    chosen = load_suite(Path("shop.yaml")).select(["note as bob"])
    assert [(r.name, r.ignore) for r in chosen] == [
        (f"note[{n}] as bob", ["$.text"]) for n in (1, 2)
    ]


@pytest.mark.parametrize(
    ("requests", "said"),
    [
        ("- {name: a, path: /a, also_as: bobb}", 'no auth profile. Did you mean "bob"?'),
        ("- {name: a, path: /a, also_as: stranger}", "write none for a stranger"),
        ("- {name: a, path: /a, also_as: bob}\n- {name: a as bob, path: /a}", "also the name on"),
        ("- {name: a, method: POST, path: /login, also_as: none}", "is a login"),
        (
            "- {name: a, path: /a, also_as: eve}\n- {name: b, path: /b, capture: {t: $.t}}",
            "{{t}} is not captured yet",
        ),
    ],
)
def test_a_repeat_that_cannot_be_sent_is_refused(project, requests, said):
    project.suite(requests, PROFILES + '  eve: {bearer: "{{t}}"}\n' * ("eve" in requests))
    ran = project.check()
    assert (ran.code, said in ran.err) == (2, True), ran.err


def response(path, status, location="", text=""):
    headers = {"location": location, "content-type": "text/html"}
    return Response(status, text, datetime.now(UTC), headers, url=f"https://shop.example{path}")


@pytest.mark.parametrize(
    ("path", "location", "is_login"),
    [
        ("/orders", "/accounts/login/?next=/orders", True),
        ("/orders", "/anmelden?weiter=%2Forders", True),
        ("/orders", "https://sso.example/start", True),
        ("/orders", "/oauth2/authorize?client_id=1", True),
        ("/orders", "/#/signin", True),
        ("/orders", "/orders/", False),
        ("/orders", "/authors/7", False),
        ("/orders", "/catalog-index", False),
        ("/logout", "/login", False),
    ],
)
def test_a_redirect_to_the_login_is_told_from_others(path, location, is_login):
    assert leads_to_login(response(path, 302, location)) is is_login


@pytest.mark.parametrize(("title", "is_login"), [("Sign in", True), ("Your settings", False)])
def test_a_login_form_in_place_of_the_page(title, is_login):
    page = f'<title>{title}</title><form><input name="p" type="password"></form>'
    assert leads_to_login(response("/orders", 200, text=page)) is is_login


@given(st.text("/[]:?#=%&.alogin"), st.text("/[]:?#=%&.alogin"))
def test_only_a_redirect_or_a_page_leads_to_the_login_whatever_its_address(path, location):
    assert leads_to_login(response(path, 302, location)) in (True, False)
    assert not leads_to_login(response(path, 201, location))
