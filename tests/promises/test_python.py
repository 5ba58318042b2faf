import inspect
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import dejaqa
from support.chat import Rememberer


def test_the_releases_exports_and_their_values_are_there(released):
    assert set(released["exports"].split()) <= set(dejaqa.__all__)
    for name, values in released["values"].items():
        assert [getattr(dejaqa, name)[value.upper()] for value in values.split()] == values.split()


def test_the_keywords_in_the_docs_are_taken_at_the_paths_in_the_docs(released):
    for path, keywords in released["keywords"].items():
        inspect.signature(resolve_name(path)).bind_partial(**dict.fromkeys(keywords.split()))
        name = path.partition(":")[2]
        assert resolve_name(f"dejaqa:{name}") is resolve_name(path)


@pytest.mark.parametrize("index", ["chroma.ChromaIndex", "faiss.FaissIndex"])
def test_the_recall_example_runs_and_its_snapshot_is_a_baseline(pages, index):
    (example,) = re.findall(r"```python\n(.*?)```", pages["recall.md"], re.DOTALL)
    module, name = index.split(".")
    names = {}
    exec(example.replace(".chroma ", f".{module} ").replace("ChromaIndex", name), names)
    with names[name]({"m6": "No cilantro", "m2": "Orders green tea"}, embedder="ngram") as later:
        later.delete(["m6"])
        assert [hit.id for hit in later.search("Any cilantro?")] == ["m2"]
        queries = [{"text": "Any cilantro?", "top": "m6"}]
        found = dejaqa.evaluate(later, queries, baseline=names["found"].snapshot)
    with pytest.raises(AssertionError, match="m6"):
        found.require_pass()


def test_the_probe_example_runs(pages):
    (example,) = re.findall(r"```python\n(.*?)```", pages["memory.md"], re.DOTALL)
    names = {"my_bot": Rememberer()}
    exec(example.replace("seed=7", "seed=7, wait=0, settle=0"), names)
    assert names["result"].verdict is dejaqa.Verdict.PASS


def test_the_workspace_records_accepts_undoes_promotes_and_exports(project, service):
    service["/item"] = {"price": 100}
    project.suite()
    with dejaqa.Workspace("chroma_db") as main:
        main.record("shop.yaml", sampling=dejaqa.Sampling(samples=2, spread=0))
        service["/item"] = {"price": 120}
        with dejaqa.Workspace("chroma_db", dejaqa.Options(branch="topic")) as topic:
            (finding,) = topic.check("shop.yaml").results[0].findings
            assert (finding.kind, finding.severity) == (dejaqa.Kind.VALUE, dejaqa.Severity.CHANGED)
            topic.accept("shop.yaml", dejaqa.Acceptance(names=("item",), reason="dearer"))
        assert main.check("shop.yaml").exit_code == 1
        main.promote("shop.yaml", "topic")
        assert main.check("shop.yaml").exit_code == 0
        main.undo("shop.yaml")
        assert main.check("shop.yaml").exit_code == 1
        main.export(Path("baselines"), "shop.yaml")
    assert '"price": 100' in Path("baselines/shop/default/item.json").read_text("utf-8")


def test_pytest_has_the_names_of_the_release_and_of_the_docs(released, pages):
    pattern = r"(?:--dejaqa-|\bdejaqa_)[\w-]+"
    names = {*released["pytest"].split(), *re.findall(pattern, pages["python.md"])}
    shown = "".join(
        subprocess.run(
            [sys.executable, "-m", "pytest", "-p", "dejaqa", "--disable-plugin-autoload", flag],
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        for flag in ("--help", "--fixtures")
    )
    assert names - set(re.findall(pattern, shown)) == set()
