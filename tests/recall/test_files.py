"""Memories, queries, labels and runs, as people and programs save them."""

import json
import math
from pathlib import Path

import pytest

from dejaqa.errors import UsageError
from dejaqa.recall.inputs.files import load_memories, load_queries
from support.recall import messages, write_suite

TEXT = '不吃香菜, "真的" 🌿'
QUOTED = TEXT.replace('"', '""')


def saved(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("m.yaml", f"- id: 007\n  text: '{TEXT}'\n  user: 1\n", "utf-8"),
        ("m.json", json.dumps([{"id": "007", "text": TEXT, "metadata": {"user": 1}}]), "utf-8"),
        (
            "m.jsonl",
            json.dumps({"_id": "007", "content": TEXT, "user": 1, "v": [1]}) + "\n\n",
            "utf-8",
        ),
        ("m.csv", f'ID,Text,user\r\n007,"{QUOTED}",1\r\n,,\r\n', "utf-8-sig"),
        ("m.csv", f'sep=;\nid;text;user;\n007;"{QUOTED}";1;\n', "utf-8"),
        ("m.csv", f'Memories,,\n\nid,text,user\n007,"{QUOTED}",1', "gb18030"),
        ("m.txt", f'id\ttext\tuser\r\n007\t"{QUOTED}"\t1\r\n', "utf-16"),
    ],
)
def test_every_format_gives_the_same_memory(name, text, encoding):
    (memory,) = load_memories(saved(name, text, encoding), "gb18030")
    assert (memory.id, memory.text, memory.metadata) == ("007", TEXT, {"user": 1})


def test_trec_documents_topics_and_tab_separated_pairs_are_read():
    documents = "<DOC>\n<DOCNO> d1 </DOCNO>\n<TEXT>\n不吃\n香菜\n</TEXT>\n</DOC>\n"
    topics = "<top>\n<num> Number: 301\n<title> Any herbs?\n\n<desc> More\n</top>\n"
    found = [
        *load_memories(saved("documents", documents)),
        *load_queries(saved("topics.301", topics)),
        *load_queries(saved("q.tsv", 'q1\t"tea, please\n')),
    ]
    expected = [("d1", "不吃 香菜"), ("301", "Any herbs?"), ("q1", '"tea, please')]
    assert [(one.id, one.text) for one in found] == expected


def test_a_spreadsheet_holds_expectations_and_filters():
    text = 'Query,Within,filter.user,Min score,nothing\n"two\nlines","m1, m2",ann,0.5,FALSE\n'
    (query,) = load_queries(saved("q.csv", text))
    assert (query.text, query.within, query.filter) == ("two\nlines", ["m1", "m2"], {"user": "ann"})
    assert (query.min_score, query.nothing) == (0.5, False)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "q.csv",
            "text,topp\na,m1\n",
            'q.csv:2: unknown key "topp" in this query. Did you mean "top"?',
        ),
        ("q.csv", "id,text\n1,a\n2,b, and c\n", "q.csv:3: it has 3 cells"),
        ("q.csv", 'id,text\n1,"a\n2,b\n', "q.csv:2: unexpected end of data"),
        ("q.csv", "id,words\n1,a\n", 'no column is headed "text"'),
        ("q.csv", "id,text\n1,a\n1,b\n", 'q.csv:3: the id "1" is also at q.csv:2'),
        ("q.csv", "id,text\n1,\n", 'q.csv:2: this query has no "text"'),
        ("q.csv", "text;min_score\na;0,5\n", "must be a number, written like 0.5"),
        ("q.jsonl", '{"text": "a"}\n{"text"\n', "q.jsonl:2: not valid JSON"),
        ("q.yaml", "text: a\n", "this is no list"),
        ("q.yaml", "- text: a\n- text: b\n  k: many\n", 'q.yaml:2: "k"'),
    ],
)
def test_a_bad_file_names_its_line(name, text, said):
    with pytest.raises(UsageError) as refusal:
        load_queries(saved(name, text))
    assert said in str(refusal.value)


def test_a_null_in_an_export_says_nothing():
    (query,) = load_queries(saved("q.json", '[{"text": "a", "top": null, "never": null}]'))
    assert (query.top, query.never, query.needs_baseline) == (None, [], True)


def test_an_unnamed_encoding_is_not_guessed():
    with pytest.raises(UsageError, match="encoding: gbk"):
        load_memories(saved("m.csv", "id,text\n1,香菜\n", "gbk"))


def run_file(name, rank, queries=30):
    lines = [
        f"q{query} Q0 {'香菜' if at == rank else f'd{at}'} {at} {1 / at} mine\n"
        for query in range(queries)
        for at in range(1, 13)
    ]
    return saved(name, "".join(lines))


@pytest.fixture
def qrels():
    return saved("qrels", "".join(f"q{query} 0 香菜 1\n" for query in range(30)))


def test_score_orders_by_score_and_then_by_id_as_trec_eval_does(project):
    saved("qrels", "query-id\tcorpus-id\tscore\nq\ta\t2\nq\tz\t1\nq\tb\t0\n")
    saved("run", "q Q0 a 1 0.5 x\nq Q0 b 2 0.5 x\nq Q0 c 3 0.9 x\n")
    ran = project.run("recall", "score", "qrels", "run", "--format", "json")
    ndcg = (2 / math.log2(4)) / (2 + 1 / math.log2(3))
    expected = {"recall@10": 0.5, "mrr": 1 / 3, "ndcg@10": ndcg, "map": 1 / 6}
    assert (ran.json["version"], ran.json["metrics"]) == (1, pytest.approx(expected))
    assert "0.0000" in project.run("recall", "score", "qrels", "run", "-k", "2", "--per-query").out


def test_a_query_that_a_run_lacks_scores_nothing(project, qrels):
    ran = project.run("recall", "score", qrels, run_file("run", 1, 15), "--format", "json")
    assert ran.json["metrics"]["mrr"] == 0.5
    assert "run lacks 15 queries" in ran.err


def test_compare_fails_a_drop_and_passes_a_gain(project, qrels):
    good, bad = run_file("good", 1), run_file("bad", 8)
    ran = project.run("recall", "compare", qrels, good, bad, "--format", "json")
    assert ran.code == 1
    assert "mrr 1.0000 -> 0.1250 (worse on 30 of 30" in messages(ran, "recall_drop")[0]
    assert "香菜: rank 1 -> 8, displaced by d1" in messages(ran, "recall_drop")[0]
    assert project.run("recall", "compare", qrels, bad, good).code == 0
    assert not Path("chroma_db").exists()


def test_a_run_file_can_be_a_suites_retriever(project, qrels):
    run_file("run", 1)
    write_suite(retriever={"run": "run"}, qrels="qrels", queries=None, memories=None, embedder=None)
    project.record()
    run_file("run", 8)
    assert project.check().failing() == [("recall_drop", None)]


@pytest.mark.parametrize(
    ("labels", "run", "said"),
    [
        ("q 0 a 1\n", "q Q0 a 1 nan x\n", "run:1: this is no line of a run"),
        ("q 0 a 1\n", "q Q0 a 1 2 x\nq Q0 a 2 1 x\n", 'run:2: "q" ranks "a" twice'),
        ("q 0 a 1\n", "", "run: it is empty"),
        ("q 0 a 1\n", "7 Q0 a 1 2 x\n", "none of the labelled queries"),
        ("q Q0 a 1 2 x\n", "q 0 a 1\n", "qrels:1: this is no relevance label"),
        ("q 0 a 0\n", "q Q0 a 1 2 x\n", "labels nothing as relevant"),
    ],
)
def test_a_bad_trec_file_is_refused(project, labels, run, said):
    ran = project.run("recall", "score", saved("qrels", labels), saved("run", run))
    assert ran.code == 2
    assert said in ran.err
