import json
from pathlib import Path

import pytest

from support.service import Reply

RULE = '- {name: item, path: /item, redact: ["$.people[*].email", $.phone, $.address]}'
PERSONAL = ("ann@example.test", "ann%40example.test", "5550001234", "Rue Cler", "bob@example.test")


def page(email="ann@example.test", phone=5550001234, street="Rue Cler"):
    return {
        "people": [{"id": 1, "email": email}],
        "phone": phone,
        "address": {"street": street, "verified": True},
        "note": f"Sent to {email}.",
        "link": f"/mail?to={str(email).replace('@', '%40')}",
    }


def leaks(content):
    return [text for text in PERSONAL if text.encode() in content]


@pytest.fixture
def private(project, service):
    service["/item"] = page()
    project.suite(RULE)
    project.record()
    return project


@pytest.mark.parametrize(
    ("changed", "found"),
    [
        (page(), []),
        (page(email="bob@example.test"), [("value", "$.people[*].email")]),
        (page(phone=5550001235), [("value", "$.phone")]),
        (page(phone="5550001234"), [("type", "$.phone")]),
        (page(street=""), [("value", "$.address.street")]),
        (json.dumps(page())[:-9], [("malformed", None)]),
    ],
)
def test_a_change_shows_and_the_data_does_not(private, changed, found):
    ran = private.check(item=changed)
    assert ran.failing() == found
    private.run("baseline", "export", "chroma_db/files")
    assert leaks(ran.out.encode() + private.stored_bytes()) == []


def test_without_the_key_hidden_values_are_not_checked_and_the_rest_is(private):
    private.run("baseline", "export", "files")
    fresh = ("--baselines", "files", "--store", "fresh")
    for item in (page(), page(email="bob@example.test")):
        ran = private.check(*fresh, item=item)
        assert (ran.code, ran.failing()) == (3, [])
        assert "DEJAQA_REDACT_KEY" in ran.result()["error"]
    assert private.check(*fresh, item=page(phone=None)).failing() == [("type", "$.phone")]
    assert private.accept("item", "--store", "fresh").code == 2
    assert private.run("record", "shop.yaml", "--more", "--store", "fresh").code == 3


@pytest.mark.parametrize(
    ("keys", "item"),
    [("compare: shape", page()), ("ignore: $..email", {"email": "a@b.test"}), ("", {})],
)
def test_no_key_is_needed_where_no_hidden_value_is_compared(project, service, keys, item):
    service["/item"] = item
    project.suite(f"- {{name: item, path: /item, {keys}}}", "redact: $..email")
    project.record()
    project.run("baseline", "export", "files")
    assert project.check("--baselines", "files", "--store", "fresh").code == 0


def test_a_shared_key_compares_across_stores(private):
    Path(".env").write_text("DEJAQA_REDACT_KEY=team-key")
    private.record()
    private.run("baseline", "export", "files")
    fresh = ("--baselines", "files", "--store", "fresh")
    assert (
        private.check(*fresh).result()["notes"],
        private.check(*fresh, item=page(phone=1)).code,
    ) == ([], 1)


def test_a_rule_added_later_raises_no_alarm_and_holds_for_the_export(project):
    project.start(page())
    project.suite(RULE)
    assert project.check().code == 0
    ran = project.check(item=page(email="bob@example.test"))
    assert (ran.code, leaks(ran.out.encode())) == (1, [])
    assert project.run("baseline", "export", "files").code == 0
    assert leaks(Path("files/shop/default/item.json").read_bytes()) == []
    assert project.check("--baselines", "files", "--env", "default", item=page()).code == 0
    project.check(item=page(email="bob@example.test"))
    assert leaks(project.accept("item").out.encode()) == []
    assert project.run("baseline", "export", "files").code == 0
    assert leaks(Path("files/shop/default/item.json").read_bytes()) == []


def test_a_path_that_hides_nothing_is_a_warning(project, service):
    service["/item"] = page()
    project.suite("- {name: item, path: /item, redact: $.fone}")
    assert "`redact: $.fone` matches nothing" in project.record().err


def test_it_is_hidden_as_a_key_in_a_link_and_in_a_request_that_captured_it(project, service):
    service["/item"] = page() | {
        "seen": {"ann@example.test": 1},
        "map": "?q=Rue+Cler",
        "sms": "to 5550001234",
    }
    service["/find"] = lambda call: {"asked": call.path}
    project.suite(
        RULE.replace("}", ', capture: {mail: "$.people[0].email"}}')
        + '\n- {name: find, path: /find, query: {email: "{{mail}}"}}'
    )
    said = project.record().out + project.check().out
    assert leaks(said.encode() + project.stored_bytes().replace(b"+", b" ")) == []


def test_json_with_a_warning_behind_it_is_hidden_whole(private):
    private.check(
        item=Reply(json.dumps(page()) + "<b>Warning</b>", headers={"Content-Type": "text/html"})
    )
    assert leaks(private.stored_bytes()) == []


def test_a_hidden_value_keeps_its_format(project, service):
    service["/item"] = {"born": "1990-01-19"}
    project.suite("- {name: item, path: /item, redact: $.born, compare: shape}")
    project.record()
    assert project.check(item={"born": "1984-06-02"}).code == 0
    assert project.check(item={"born": "Invalid Date"}).failing() == [("format", "$.born")]


def text(body, kind, status=200):
    return Reply(body, status, {"Content-Type": kind})


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/csv", "id,E-Mail,Street address\r\n1,{mail},{street}\r\n"),
        ("text/csv", 'Address list, December\n\nid;address;note\n1;"{street}";"to {mail}"\n'),
        ("text/csv", "address\n{street}\n"),
        ("text/plain", "id\taddress\tcontact\n1\t{street}\t{mail}\n"),
        ("text/html", '<input name="address" value="{street}"><a href="mailto:{mail}">'),
        ("text/html", "<tr><th>Address</th>\n<td>{street}</td></tr> <p>Mail {mail}.</p>"),
        ("text/plain", "Customer: address: {street}\n'email': '{mail}'"),
        ("text/event-stream", 'data: {{"address": "{street}", "email": "{mail}"}}\n\n'),
    ],
)
def test_a_rule_reaches_tables_and_pages(project, service, kind, body):
    def filled(mail="ann@example.test", street="Rue Cler"):
        return text(body.format(mail=mail, street=street), kind)

    service["/item"] = filled()
    project.suite(top="redact: [$..email, $..address]")
    project.record()
    assert project.check().code == 0
    ran = project.check(item=filled(street="Rue Clerc"))
    assert (ran.code, leaks(ran.out.encode() + project.stored_bytes())) == (1, [])


@pytest.mark.parametrize("rule", ["$..email", "[$..email, $..street]"])
@pytest.mark.parametrize("status", [200, 500])
def test_a_rule_reaches_an_error_page(project, service, rule, status):
    service["/item"] = {"email": "ann@example.test", "street": "Rue Cler" * ("street" in rule)}
    project.suite(top=f"redact: {rule}")
    project.record()
    said = f"<h1>No row</h1> for ann%40example.test of {service.pages['/item']['street']}"
    ran = project.check(item=text(said, "text/html", status))
    assert (ran.code, leaks(ran.out.encode() + project.stored_bytes())) == (1, [])
    assert (b"No row" in project.stored_bytes()) == (rule == "$..email")
    ran = project.check(item=Reply({"error": "no user bob@example.test"}, 404))
    assert (ran.code, leaks(ran.out.encode() + project.stored_bytes())) == (1, [])


def test_a_rule_reaches_a_transcript(project, service):
    service["/item"] = page()
    service["/chat"] = {
        "reply": "Call 5550001234, or write to bob@example.test in Rue Cler.",
        "user": {"street": "Rue Cler"},
    }
    chat = f"{{name: bot, url: '{service.url}/chat', reply: $.reply, probes: [recall], wait: 0.01"
    body = "json: {user: '{{user}}', session: '{{session}}', message: '{{message}}'}"
    project.suite(top=f"redact: [$..email, $..phone, $.user.street]\nchat: [{chat}, {body}}}]")
    ran = project.check()
    assert "Call <personal>, or write to <personal> in <personal>." in ran.out
    assert b"bob@example.test" not in project.stored_bytes()


@pytest.mark.parametrize(
    "moved",
    [
        {"result": page()},
        [page()],
        {"people": [{"id": 1, "emailAddress": "ann@example.test"}], "home_address": "Rue Cler"},
    ],
)
def test_a_rule_follows_its_field_to_a_new_place(private, moved):
    ran = private.check(item=moved)
    assert (ran.code, leaks(ran.out.encode() + private.stored_bytes())) == (1, [])
    assert private.accept("--all").code == 0
    assert (private.check().code, leaks(private.stored_bytes())) == (0, [])


@pytest.mark.parametrize(
    ("rule", "people"),
    [("$.people[*].name", []), ("$.people.name", None), ("$.people[?@.vip].name", [{"id": 1}])],
)
def test_a_rule_with_nobody_to_hide_hides_no_namesake(project, service, rule, people):
    service["/item"] = {"name": "Chess club", "people": people}
    project.suite(f'- {{name: item, path: /item, redact: ["{rule}"]}}')
    project.record()
    assert b"Chess club" in project.stored_bytes()
