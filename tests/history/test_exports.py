import itertools
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare.acceptance import condense
from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from dejaqa.history import files
from dejaqa.history.records import NewVersion
from dejaqa.summary import Summary
from support.bodies import response
from support.exported import as_text, from_text
from support.service import Reply

FILE = Path("baselines/shop/default/item.json")
OLD_EXPORTS = Path(__file__).with_name("exports")


def export(project):
    assert project.run("baseline", "export", "baselines").code == 0
    return FILE.read_text(encoding="utf-8")


def check(project, item=None):
    return project.check("--baselines", "baselines", item=item)


def test_the_files_alone_hold_the_noise_and_the_watched_fields(project):
    hits = itertools.count()
    project.start(
        lambda _: Reply(f'{{"fee":12.50,"hits":{next(hits)}}}', headers={"X-Node": next(hits)})
    )
    project.check(item=Reply('{"fee":12.50,"hits":99,"score":1}'))
    text = export(project)
    assert '"fee": 12.50' in text and export(project) == text
    shutil.rmtree("chroma_db")
    passing = check(project, Reply('{"fee":12.50,"hits":7,"score":2}', headers={"X-Node": "z"}))
    assert [finding["kind"] for finding in passing.result()["findings"]] == ["added"]
    assert check(project, '{"fee":12.5,"hits":7}').failing() == [
        ("removed", "$.score"),
        ("precision", "$.fee"),
    ]
    assert export(project) == text


def test_an_accept_counts_once_it_is_exported(project):
    project.start({"price": 100})
    export(project)
    for expected in (1, 0):
        check(project, {"price": 120})
        assert "lives in git" in project.accept("item").out
        if expected == 0:
            assert '"price": 120' in export(project)
        assert check(project).code == expected


@pytest.mark.parametrize(
    "page",
    [Reply("a\r\nb", headers={"Content-Type": "text/plain"}), Reply(b"\0\1"), Reply("", 204)],
)
def test_other_bodies(project, page):
    project.start(page)
    export(project)
    shutil.rmtree("chroma_db")
    assert check(project).code == 0
    assert check(project, replace(page, body="x", status=200)).code == 1


def test_a_missing_file_is_no_baseline_and_a_broken_one_is_bad_input(project):
    project.start({})
    text = export(project)
    for broken, message in (
        ("<<<<<<< HEAD", "not a baseline file"),
        ("[]", "not a baseline file"),
        (text.replace('"format": 2', '"format": 3'), "newer dejaqa"),
    ):
        FILE.write_text(broken)
        ran = check(project)
        assert (ran.code, message in ran.err) == (2, True)
    FILE.unlink()
    assert check(project).verdicts == {"item": "new"}


@pytest.mark.parametrize(
    "name", ["con", "AUX", "nul.json", "com1", "lpt9 ", "prn.", "a. ", "a:b*", "x" * 300, "CON é"]
)
def test_file_names_are_valid_on_windows(name):
    path = files.notes_of(files.file_of(Path(), name, name, name)) / "2026-05-04.9f2c41d0.json"
    assert len(str(path)) < 210
    for part in path.parts:
        assert re.fullmatch(r"[a-z\d_.-]*[a-z\d]", part)
        assert not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", part.partition(".")[0])


def test_a_file_of_an_earlier_spelling_is_read_and_updated_where_it_is(project, service):
    service["/item"], suite = {"a": 1}, "s" * 40
    project.suite("- {name: con, path: /item}")
    Path("shop.yaml").write_text(Path("shop.yaml").read_text().replace("shop", suite, 1))
    export = ("baseline", "export", "out", "--suite", "shop.yaml")
    project.record()
    project.run(*export)
    (new,), old = Path("out").rglob("*.json"), Path("out", suite, "default", "con.json")
    old.parent.mkdir(parents=True)
    new.rename(old)
    shutil.rmtree(new.parent.parent)
    shutil.rmtree("chroma_db")
    assert project.check("--baselines", "out", item={"a": 2}).failing() == [("value", "$.a")]
    assert project.accept("con").code == project.run(*export).code == 0
    assert (list(Path("out").glob("*/*/*.json")), '"a": 2' in old.read_text()) == ([old], True)
    assert project.run("rename", "shop.yaml", "con", "item").code == 0
    assert list(Path("out").glob("*/*/*.json")) == [old.with_name("item.json")]


def test_any_name_gets_a_file_of_its_own_inside_the_folder():
    paths = [
        files.file_of(Path(), "..", "a/b", name) for name in ("a", "A", "../a", "a?", "价", "格")
    ]
    assert len({str(path).lower() for path in paths}) == len(paths)
    assert all(len(path.parts) == 3 and ".." not in path.parts for path in paths)


@pytest.mark.parametrize("folder", sorted(OLD_EXPORTS.iterdir()), ids=lambda path: path.name)
def test_files_of_every_released_format_are_read(project, folder):
    project.suite()
    ran = project.check("--baselines", folder, item={"price": 100, "hits": 99})
    assert ran.failing() == [("removed", "$.score"), ("value", "$.price")]


scalars = st.sampled_from([None, 1, 2, 2.5, "a", "b 1", "b 2", True])
rows = st.lists(st.dictionaries(st.sampled_from(["id", "n", "type"]), scalars), max_size=3)
bodies = st.dictionaries(st.sampled_from(["a", "b", "17"]), scalars | rows).map(json.dumps)


@given(st.lists(bodies, min_size=1, max_size=3))
def test_a_file_reads_back_as_it_was_written_and_passes_its_own_sample(samples):
    variants = [condense(v, Rules()) for v in make_variants([response(s) for s in samples])]
    text = as_text(NewVersion("item", "record", variants, {}, Summary()))
    read = from_text(text, "item")
    assert as_text(read) == text
    assert judge(read.variants, response(samples[-1]), Rules()).is_clean
