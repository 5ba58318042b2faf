"""Reading, accepting and excusing changes through the command line."""

import io
import shlex
import uuid
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.repository import chores, commit, git
from support.service import Reply

KINDS = ["users", "orders", "carts", "shops", "reviews", "invoices"]


@pytest.fixture
def shop(project, service):
    """Thirty endpoints have renamed an envelope's field, and one has a wrong price too."""
    state = {"field": "request_id", "total": 19.99}

    def page(n):
        def answer(_):
            data = {"id": n, "total": state["total"] if n == 1 else n + 0.5}
            return {"data": data, "meta": {state["field"]: str(uuid.uuid4())}}

        return answer

    paths = {f"{KINDS[n % 6]} {n}": f"/{KINDS[n % 6]}/{n}" for n in range(30)}
    for n, path in enumerate(paths.values()):
        service[path] = page(n)
    project.suite("\n".join(f"- {{name: {name}, path: {path}}}" for name, path in paths.items()))
    project.record("--samples=2")
    state |= {"field": "requestId", "total": 1999}
    project.state = state
    return project


def ids(ran):
    return [change["id"] for change in ran.json["changes"]]


def test_the_envelope_is_accepted_and_the_price_stays_red(shop):
    ran = shop.check()
    shop.run("check", "shop.yaml", *(f"--output=r.{form}" for form in ("txt", "md", "xml", "html")))
    price, envelope = ran.json["changes"]
    assert (price["path"], price["results"]) == ("$.data.total", ["orders 1"])
    assert (envelope["message"], len(envelope["results"])) == ("renamed to requestId", 30)
    assert {f["change"] for f in ran.result("orders 1")["findings"]} == set(ids(ran))
    text = Path("r.txt").read_text().splitlines()
    assert len(text) < 14 and text[0].startswith("2 changes in 30 of 30 requests")
    assert "19.99 -> 1999" in text[2] and "orders 1" in text[2]
    for page in (Path(name).read_text() for name in ("r.md", "r.html")):
        assert page.index(f"--change {price['id']}") < page.index(f"--change {envelope['id']}")
    messages = [failure.get("message") for failure in ElementTree.parse("r.xml").iter("failure")]
    assert [message.split()[0] for message in messages[:2]] == [envelope["id"], price["id"]]

    (offer,) = [line for line in text if line.startswith("Intended?")]
    assert "1 change in 30 requests" in shop.run(*shlex.split(offer)[2:]).out
    assert ids(shop.run("status", "--format", "json")) == [price["id"]]
    after = shop.check()
    assert (after.code, after.json["changes"]) == (1, [price])
    assert shop.run("undo", "shop.yaml").code == 0
    assert ids(shop.check()) == ids(ran)
    taken = shop.accept("--all").out
    assert len(taken.splitlines()) == 3 and all(change in taken for change in ids(ran))
    assert shop.check().code == 0


@pytest.mark.full
def test_a_history_is_traced_accepted_on_two_branches_and_merged(shop):
    def deploy(subject, **state):
        shop.state |= state
        source = 'ENVELOPE = {{"{field}": new_id()}}\n\n\nORDER = {{"total": {total}}}\n'
        return commit(subject, {"shop.py": source.format(**shop.state)})

    def export(subject):
        assert shop.run("baseline", "export", "baselines", "--suite", "shop.yaml").code == 0
        git("add", "baselines")
        git("commit", "-m", subject)

    git("init", "-b", "main")
    deploy("Start", field="request_id", total=19.99)
    export("Keep the baselines")
    assert shop.check().code == 0
    chores(range(6))
    renaming = deploy("Use camel case", field="requestId")
    chores(range(6, 12))
    surcharge = deploy("Add the surcharge", total=1999)
    chores(range(12, 18))

    price, envelope = shop.check().json["changes"]
    assert [len(change["results"]) for change in (price, envelope)] == [1, 30]
    origins = [change["origin"] for change in (price, envelope)]
    assert [(o["commits"], o["suspect"]["commit"]) for o in origins] == [
        (20, surcharge),
        (20, renaming),
    ]

    for branch, taken, left in (("envelope", envelope, price), ("price", price, envelope)):
        git("checkout", "-b", branch, "main")
        shop.check("--baselines", "baselines")
        assert shop.accept("--change", taken["id"], "--reason", "Agreed").code == 0
        export(f"Accept the {branch}")
        ran = shop.check("--baselines", "baselines")
        assert (ran.code, ids(ran)) == (1, [left["id"]])
    git("checkout", "main")
    for branch in ("envelope", "price"):
        git("merge", "--no-edit", branch)
    assert shop.check("--baselines", "baselines", "--store", "fresh").code == 0


def test_review_excuses_one_change_and_no_other_at_its_path(shop, monkeypatch):
    price, envelope = ids(shop.check())
    assert shop.accept("--change", envelope).code == 0
    monkeypatch.setattr("sys.stdin", io.StringIO("k\nSHOP-7\nsoon\nk\nSHOP-7\n2999-01-01\n"))
    out = shop.run("review", "shop.yaml").out
    assert "1 of 1" in out and '"soon" is no date' in out and "1 marked as known." in out
    ran = shop.check()
    assert (ran.code, ran.json["changes"][0]["known"]) == (0, "SHOP-7, until 2999-01-01")
    assert "known bug SHOP-7" in shop.accept("--change", price).err
    shop.state["total"] = 0
    assert shop.check().code == 1


def test_changes_are_taken_one_after_another_from_one_run(regressed):
    first, second = ids(regressed.check())
    assert regressed.accept("--change", first).code == 0
    assert "already" in regressed.accept("--change", first).out
    assert regressed.accept("--change", first, second).code == 0
    assert regressed.check().code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--change", "c-000000"], "The open changes are c-"),
        (["--change", "c-"], "no open change"),
        (["--change", "ID", "--all"], "not both"),
        (["--change", "ID", "--path", "$.level"], "Leave out --path"),
        (["orders", "--change", "ID"], "but in profile"),
    ],
)
def test_a_wrong_accept_changes_nothing(regressed, options, words):
    before = ids(regressed.check())
    ran = regressed.accept(*[before[0] if option == "ID" else option for option in options])
    assert ran.code == 2 and words in ran.err and ids(regressed.check()) == before


@pytest.mark.parametrize(
    ("new", "kind", "left"),
    [
        (Reply({"n": 200}, 201), "status", "value"),
        (Reply({"n": 200}, 200, {"Content-Type": "application/a+json"}), "value", "content_type"),
        (Reply({"n": 200}, 200, {"Content-Type": "application/a+json"}), "content_type", "value"),
        (Reply({"n": 200}, 200, {"Link": "</b>; rel=next"}), "value", "header"),
        ({"data": {"n": 100, "password": "correct-horse-9"}}, "removed", "exposed"),
    ],
)
def test_nothing_rides_along_with_a_change(project, new, kind, left):
    project.start({"n": 100})
    (change,) = [c["id"] for c in project.check(item=new).json["changes"] if c["kind"] == kind]
    assert project.accept("--change", change).code == 0
    assert [change["kind"] for change in project.check().json["changes"]] == [left]


def test_changes_that_cannot_be_taken_apart_are_taken_together(project, service):
    def table(text):
        return Reply(text, headers={"Content-Type": "text/csv"})

    service["/item"] = table("id,fax,pager\n1,2,3\n")
    project.suite("- {name: item, path: /item, compare: shape}")
    project.record("--samples=1")
    first, second = ids(project.check(item=table("id\n1\n")))
    refused = project.accept("--change", first)
    assert refused.code == 3 and f"together with {second}" in refused.out
    assert project.accept("--change", first, second).code == project.check().code == 0


@pytest.mark.parametrize("broken", [Reply({}, 500), {"accessToken": "t-1"}])
def test_what_a_broken_login_stops_is_part_of_its_change(project, service, broken):
    service["/login"], service["/item"] = {"access_token": "t-1"}, {"id": 71}
    project.suite("""
        - {name: login, method: POST, path: /login, capture: {key: $.access_token}}
        - {name: a, path: /item, headers: {X-Key: "{{key}}"}, capture: {item: $.id}}
        - {name: b, path: /item, headers: {X-Item: "{{item}}"}}
    """)
    project.record("--samples=1")
    service["/login"] = broken
    (change,) = project.check().json["changes"]
    assert change["results"] == ["login", "a", "b"]
    assert project.run("report", "--format", "json").json["changes"] == [change]


def test_a_profile_that_cannot_log_in_is_one_change(project, service):
    service["/token"], service["/item"] = {"access_token": "t-1"}, {}
    top = f"auth: {{oauth2: {{token_url: {service.url}/token, client_id: qa, client_secret: x}}}}"
    project.suite("\n".join(f"- {{name: r{n}, path: /item}}" for n in range(3)), top)
    project.record("--samples=1")
    service["/token"] = Reply({}, 403)
    (change,) = project.check().json["changes"]
    assert (change["kind"], len(change["results"])) == ("error", 3)
    assert "no response to accept" in project.accept("--change", change["id"]).err


def test_an_id_is_not_made_from_what_is_redacted_since(project):
    project.start({"door": "first 4711"})
    (old,) = ids(project.check(item={"door": "other 4712"}))
    project.suite(top="redact: [$.door]")
    assert old not in project.run("report", "--format", "json").out
    assert project.run("store", "redact").code == 0
    assert old[2:].encode() not in project.stored_bytes()
