"""The marks in the side-by-side bodies, read from the page as it is written."""

import itertools
import json
import re
import sqlite3
import uuid
from contextlib import closing
from html import unescape
from pathlib import Path

import pytest

from dejaqa.history.folder import LEDGER_FILE
from support.service import Reply, Service

ROW = re.compile(r'<tr class="d\d+ (marked|muted)[^"]*">(.*?)</tr>', re.DOTALL)


def marks(page, wanted="marked"):
    """The old side, the new side and the label of each such row."""
    return [
        tuple(
            unescape(re.sub("<i>.*?</i>|<[^>]*>", "", cell)).strip()
            for cell in re.findall("<td.*?</td>", cells)
        )
        for kind, cells in ROW.findall(page)
        if kind == wanted
    ]


@pytest.fixture
def compare(project, service):
    def compare(old, new, rules=""):
        service["/item"] = old
        project.suite(f"- {{name: item, path: /item, {rules}}}")
        project.record()
        service["/item"] = new
        ran = project.run("check", "shop.yaml", "--format", "html")
        assert "could not be written" not in ran.err
        return ran.out

    return compare


def test_a_shuffled_list_is_marked_only_where_it_changed(compare):
    ticks = itertools.count()

    def page(ids, dear):
        return lambda _: [{"id": n, "price": 9 + (n == dear), "views": next(ticks)} for n in ids]

    html = compare(page([1, 2, 3], None), page([3, 1, 2], 2))
    assert marks(html) == [('"price": 9', '"price": 10', "value")]
    assert [label for *_, label in marks(html, "muted")] == ["varied while recording"] * 3


def test_fields_members_and_the_spelling_of_numbers(compare):
    old = '{"gone": 1, "p": 12.50, "o": {"a": 1}, "tags": ["x", "y"], "a b": 9007199254740993}'
    new = '{"a b": 9007199254740992, "tags": ["z", "x"], "o": null, "p": 12.5, "fresh": true}'
    assert set(marks(compare(old, new))) == {
        ('"gone": 1', "", "removed"),
        ('"p": 12.50', '"p": 12.5', "precision"),
        ('"o": {', '"o": null', "type"),
        ('"a": 1', "", ""),
        ("}", "", ""),
        ('"y"', "", "members"),
        ("", '"z"', "members"),
        ('"a b": 9007199254740993', '"a b": 9007199254740992', "value"),
        ("", '"fresh": true', "added"),
    }


def test_a_map_keyed_by_ids(compare):
    html = compare({"101": {"n": 1}, "102": {"n": 2}, "103": 5}, {"102": {"n": 3}, "101": {"n": 1}})
    assert set(marks(html)) == {('"n": 2', '"n": 3', "value"), ('"103": 5', "", "members")}


def test_a_key_that_is_redrawn_is_muted(compare):
    html = compare({str(uuid.uuid4()): {"n": 1}}, {str(uuid.uuid4()): {"n": 1}})
    assert not marks(html) and len(marks(html, "muted")) == 1


def test_one_path_can_be_noise_in_one_member_and_a_change_in_others(compare):
    def page(limit):
        return lambda _: [
            {"name": "boot", "value": str(uuid.uuid4())},
            {"name": "low", "value": f"{limit} MB"},
            {"name": "high", "value": f"{limit}0 MB"},
        ]

    html = compare(page(1), page(2))
    assert [new for _, new, _ in marks(html)] == ['"value": "2 MB"', '"value": "20 MB"']
    assert len(marks(html, "muted")) == 1


def prices(*amounts):
    return [{"id": n, "p": amount} for n, amount in enumerate(amounts)]


@pytest.mark.parametrize(
    ("rules", "marked"),
    [
        ("tolerance: {'$[*].p': 2}", ['"p": 30', '"p": 40']),
        ("ignore: ['$[?@.id != 1].p']", ['"p": 30']),
        ("ignore: ['$[*].p']", []),
    ],
)
def test_rules_that_mute_some_members(compare, rules, marked):
    html = compare(prices(10, 10, 10), prices(11, 30, 40), rules)
    assert [(new, label) for _, new, label in marks(html)] == [(m, "value") for m in marked]
    assert len(marks(html, "muted")) == 3 - len(marked)


def test_a_key_rule_pairs_what_looks_unlike_and_parts_what_looks_alike(compare):
    old = [{"w": "a", "x": 1, "y": 2, "z": 5}, {"w": "b", "x": 3, "y": 4, "z": 6}]
    unlike = [old[1], {"w": "a", "x": 7, "y": 8, "z": 9}]
    html = compare(old, unlike, "key: {$: w}")
    assert [label for *_, label in marks(html)] == ["value"] * 3
    html = compare(old, [old[1], {**old[0], "w": "c", "x": 0}], "key: {$: w}")
    assert [label for *_, label in marks(html) if label] == ["members"] * 2


def test_under_shape_a_fault_in_a_new_member_is_marked(compare):
    old = [{"id": 1, "name": "a", "n": 1}, {"id": 2, "name": "b", "n": 2}]
    html = compare(old, [{**old[0], "n": 5}, {"id": 3, "n": "7"}], "compare: shape")
    assert set(marks(html)) == {("", '"n": "7"', "type"), ('"name": "b"', "", "removed")}


def test_an_order_that_matters(compare):
    html = compare(["a", "b", "c"], ["b", "a", "c"], "ordered: [$]")
    assert [label for *_, label in marks(html)] == [f"order, moved from [{n}]" for n in (1, 0)]


def test_a_duplicate_key(compare):
    assert marks(compare('{"a": 1}', '{"a": 2, "a": 1}')) == [("", '"a": 2', "malformed")]


def test_an_unmet_expectation_is_marked_though_nothing_changed(project):
    project.start({"rows": [{"ok": False}]})
    project.suite("- {name: item, path: /item, expect: {values: {'$.rows[0].ok': true}}}")
    html = project.run("check", "shop.yaml", "--format", "html").out
    assert marks(html) == [('"ok": false', '"ok": false', "expectation")]


@pytest.mark.parametrize(
    ("media_type", "template", "old", "new"),
    [
        ("application/xml", "<r><n>%s</n><m>x</m></r>", '"n": "1"', '"n": "2"'),
        ("application/x-ndjson", '{"id":1,"n":%s}\n{"id":2,"n":5}\n', '"n": 1', '"n": 2'),
        ("text/plain", "same\nn is %s\nsame again\nend", "n is 1", "n is 2"),
    ],
)
def test_other_syntaxes(compare, media_type, template, old, new):
    pages = (Reply(template % n, headers={"Content-Type": media_type}) for n in (1, 2))
    assert marks(compare(*pages)) == [(old, new, "value")]


def test_a_changed_status_shows_both_bodies_unmarked(compare):
    html = compare({"fine": 1}, Reply({"error": "db down"}, 500))
    assert not marks(html) and "&#34;fine&#34;: 1" in html and "nothing is marked" in html


def test_against_a_reference(project, service):
    project.suite()
    ticks = itertools.count()
    service["/item"] = {"n": 2, "views": -1}
    with Service() as reference:
        reference["/item"] = lambda _: {"n": 1, "views": next(ticks)}
        ran = project.run(
            "check", "shop.yaml", "--against", reference.url, "--output=r.html", "--output=r.md"
        )
    html = Path("r.html").read_text("utf-8")
    assert marks(html) == [('"n": 1', '"n": 2', "value")] and len(marks(html, "muted")) == 1
    assert "<b>Reference</b>" in html and "dejaqa accept" not in html
    assert all("a live reference" in r for r in (html, ran.err, Path("r.md").read_text("utf-8")))


def test_a_stored_run_gives_the_same_page_whatever_happened_since(compare, project):
    html = compare(prices(10, 10, 10), prices(11, 30, 40), "tolerance: {'$[*].p': 2}")
    project.accept("item")
    project.suite()
    project.check(item=prices(1))
    assert project.run("report", "--run", 2, "--format", "html").out == html


def test_a_result_that_does_not_name_its_sample_falls_back_on_its_baseline(compare, project):
    html = compare({"n": 1}, {"n": 2})
    with closing(sqlite3.connect(Path("chroma_db", LEDGER_FILE))) as ledger, ledger:
        ledger.execute("UPDATE results SET compared_id = NULL")
    assert project.run("report", "--format", "html").out == html


def test_a_large_run_lists_every_result_and_says_which_bodies_it_leaves_out(project, service):
    service["/item"] = {"n": 1}
    project.suite("\n".join(f"- {{name: r{n}, path: /item}}" for n in range(205)))
    html = project.record("--samples=1", "--format=html").out
    assert html.count('<details class="card') == 205 and html.count("bodies are left out") == 5


def test_diff_folds_and_cuts_a_large_body_and_still_shows_every_finding(project):
    rows = [{"id": n, "n": 1, "m": 1} for n in range(3000)]
    Path("a.json").write_text(json.dumps({"rows": rows, "long": "ab " * 50_000 + "old"}))
    rows = [{**row, "n": 2, "m": 1 + (row["id"] == 2900)} for row in rows]
    Path("b.json").write_text(json.dumps({"rows": rows, "long": "ab " * 50_000 + "new"}))
    html = project.run("diff", "a.json", "b.json", "--format", "html").out
    assert ('"m": 1', '"m": 2', "value") in marks(html) and "<ins>new</ins>" in html
    assert "lines are left out" in html and "characters cut" in html and "more changes" in html
    assert len(html) < 400_000


def test_a_watched_field_that_vanished_has_its_line(project, service):
    project.start({"id": 1})
    project.check(item={"id": 1, "score": 71})
    service["/item"] = {"id": 1}
    page = project.run("check", "shop.yaml", "--format", "html").out
    assert marks(page) == [('"score": 71', "", "removed")]
