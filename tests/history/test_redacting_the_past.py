"""What was stored before a `redact` rule."""

from pathlib import Path

import httpx
import pytest

from dejaqa import Workspace
from support.model import call
from support.service import Reply

STREET = "Avenue of the Many Very Long Names that a Report Will Cut Short, number 12"
PERSONAL = (
    "ann@example.test",
    "bob@example.test",
    "cy@example.test",
    "Ann Ash",
    "Avenue of",
    "87654",
)
QUESTIONS = (
    "what changed in item?",
    "is it safe to release?",
    "write a bug report for item",
    "how did email change over time?",
    "who accepted item?",
    "have we seen this failure before in item?",
    "what broke this week?",
)


def page(email="ann@example.test", street=STREET, pay=87654, price=10, **more):
    return {"email": email, "name": "Ann Ash", "street": street, "pay": pay, "price": price, **more}


def leaks(text):
    return [value for value in PERSONAL if value in text]


@pytest.fixture
def ruled(either_store, project, service):
    project.start(page())
    project.check(item=page(contact={"email": "cy@example.test"}))
    project.check(item=Reply("<p>No row for Ann Ash</p>", 500, {"Content-Type": "text/html"}))
    project.check(item=page("bob@example.test", contact={"email": "cy@example.test"}))
    assert project.accept("item", "--path", "$.email").code == 0
    project.check(
        item=page(street=f"{STREET}b", pay=187654, price=11, contact={"email": "cy@example.test"})
    )
    assert leaks(project.ask("what changed in item?").out)
    project.suite(top="redact: [$..email, $.name, $.street, $.pay]")
    return project


def everything_said(project):
    said = [project.ask(question) for question in QUESTIONS]
    said += [project.run("history", "shop.yaml", *more) for more in (["item"], ["--baselines"])]
    said += [project.run("similar", "item")]
    said += [project.run("report", "--run", run, "--format", "html") for run in range(1, 6)]
    assert [ran for ran in said if ran.code] == []
    return repr(said)


def test_a_new_rule_holds_at_once_for_all_that_is_said(ruled):
    said = everything_said(ruled)
    assert (leaks(said), "10 -> 11" in said) == ([], True)


def test_a_new_rule_holds_for_the_model(ruled, model):
    model.script = [[call("show_changes", request="item")], "It changed."]
    ruled.ask("what changed in item?")
    assert (leaks(repr(model.prompts)), "10 -> 11" in repr(model.prompts)) == ([], True)


def test_the_store_is_redacted_and_judges_as_before(ruled):
    ruled.run("baseline", "export", "chroma_db/files")
    assert "Would redact" in ruled.run("store", "redact", "--dry-run").out
    assert ruled.run("store", "copy", "before").code == 0
    assert leaks(Path("before/ledger.sqlite3").read_bytes().decode("latin-1"))
    assert ruled.run("store", "redact").code == 0
    assert ruled.run("store", "copy", "after").code == 0
    kept = ruled.stored_bytes() + Path("after/ledger.sqlite3").read_bytes()
    assert [value for value in leaks(kept.decode("latin-1")) if not value.isdigit()] == []
    again = ruled.run("store", "redact", "--format", "json").json["redacted"]
    assert again == {"responses": 0, "results": 0, "conversations": 0}
    assert leaks(everything_said(ruled)) == []
    now = page("bob@example.test", contact={"email": "cy@example.test"})
    assert (ruled.check(item=now).code, ruled.check().result()["notes"]) == (0, [])
    assert ruled.check(item=now | {"pay": 1}).failing() == [("value", "$.pay")]


@pytest.mark.parametrize("first", [[], ["store", "redact"]])
def test_a_new_export_replaces_files_that_hold_the_data(project, first):
    project.start(page())
    project.run("baseline", "export", "files")
    project.suite(top="redact: [$..email, $.name, $.street, $.pay]")
    if first:
        project.run(*first)
    assert "DEJAQA_REDACT_KEY" in project.run("baseline", "export", "files").out
    assert leaks(Path("files/shop/default/item.json").read_text()) == []
    ran = project.check("--baselines", "files")
    assert (ran.code, ran.err) == (0, "")


def test_what_a_test_called_no_secret_stays_readable(project, service):
    service["/coin"] = {"token": "bitcoin-cash"}
    with Workspace() as workspace:
        for record in (True, False):
            response = httpx.get(f"{service.url}/coin")
            checked = workspace.check_response(
                "coin", response, record=record, not_secret=["token"]
            )
            assert (checked.report.exit_code, workspace.upkeep.redact()[0].responses) == (0, 0)


def test_a_rule_that_always_held_hides_no_namesake_in_the_history(project, service):
    service["/item"] = {"buyer": {"name": "Ann Ash"}, "product": {"name": "Tea"}}
    project.suite(top="redact: $.buyer.name")
    project.record()
    project.check(item={"buyer": {"name": "Ann Ash"}, "product": {"name": "Milk"}})
    assert '"Tea" -> "Milk"' in project.run("report").out
