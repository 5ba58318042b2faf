"""What can be checked of the manual without running it."""

import re
import runpy
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from dejaqa.suite.loader import parse_suite
from support.pages import PAGES, ROOT
from support.schema import problems

MARKDOWN = MarkdownIt("commonmark").enable("table")
YAML = {page: re.findall(r"```yaml\n(.*?)```", text, re.DOTALL) for page, text in PAGES.items()}
SUITES = [
    pytest.param(page, block, id=f"{page.stem}-{number}")
    for page, blocks in YAML.items()
    for number, block in enumerate(blocks)
    if re.search(r"^(requests|chat|recall|auth_profiles):", block, re.MULTILINE)
]


@pytest.mark.parametrize(("page", "text"), SUITES)
def test_each_suite_loads_and_fits_the_schema(page, text):
    for block in YAML[page]:
        if name := re.match(r"# (\S+\.yaml)\n", block):
            Path(name[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(name[1]).write_text(block, encoding="utf-8")
    assert parse_suite(text, Path("api.yaml").resolve()).name
    assert problems(text) == []


def test_every_link_and_anchor_resolves():
    links, anchors = [], {}
    for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "chroma_db" / "README.md"]:
        html = MARKDOWN.render(page.read_text(encoding="utf-8"))
        links += [(page, link) for link in re.findall(r'<(?:a href|img src)="(?!http)(.*?)"', html)]
        headings = re.findall(r"<h\d>(.*)</h\d>", html.lower())
        anchors[page] = {re.sub(r"<.*?>|&\w+;|[^\w -]", "", h).replace(" ", "-") for h in headings}

    def resolves(page, link):
        file, _, anchor = link.partition("#")
        target = (page.parent / file).resolve() if file else page
        return target.exists() and (not anchor or anchor in anchors[target])

    assert len(links) > 200
    assert [f"{page.name}: {link}" for page, link in links if not resolves(page, link)] == []


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert set(re.findall(r"generated: (\w+)", "".join(PAGES.values()))) == {*script["WRITERS"]}
    for page, text in PAGES.items():
        is_current = script["current"](text) == text and script["UNDESCRIBED"] not in text
        assert is_current, f"Run `python scripts/reference.py` to update {page.name}."


def test_the_index_leads_to_every_page():
    index = PAGES[ROOT / "docs" / "index.md"]
    others = [page.name for page in ROOT.glob("docs/*.md") if page.name != "index.md"]
    assert [name for name in others if f"({name}" not in index] == []
