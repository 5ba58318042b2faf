from pathlib import Path

import pytest

from dejaqa import DejaqaError, FaissIndex, evaluate

MEMORIES = [
    {"id": "a1", "text": "green tea", "user": "ann"},
    {"id": "b1", "text": "black tea", "user": "bob"},
]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"never": "B1"}, 'the memory is "b1"'),
        ({"filter": {"usr": "ann"}, "never": "b1"}, 'mean "user"'),
    ],
)
def test_a_slip_that_would_pass_any_leak_is_refused(query, message):
    with pytest.raises(DejaqaError, match=message):
        evaluate(FaissIndex(MEMORIES), [{"text": "tea", **query}])


def test_a_leak_is_named_by_the_memories_or_else_inferred():
    def leaky(text, filter):
        return [("a1", 0.9), ("b1", 0.8)]

    queries = [{"text": "tea", "filter": {"user": "ann"}, "top": "a1"}]
    assert "changes nothing" in evaluate(leaky, queries).findings[0].message
    assert (
        "the filter let through b1"
        in evaluate(leaky, queries, memories=MEMORIES).findings[0].message
    )


def test_losing_the_only_labelled_memory_is_explained_and_never_safe(project):
    def write(memories):
        entry = f"name: notes, retriever: faiss, embedder: ngram, memories: {memories}"
        Path("shop.yaml").write_text(
            f"recall: [{{{entry}, queries: [{{text: tea, relevant: a1}}]}}]"
        )

    write(MEMORIES)
    project.record()
    write(MEMORIES[1:])
    ran = project.run("check", "shop.yaml")
    assert (ran.code, "Intended?" in ran.out) == (1, False)
    assert "no query returned a relevant memory" in project.accept("notes").err
    assert "Not safe" in project.ask("is it safe to release?").json["answer"]
    assert (
        "absent from the index"
        in project.ask("why is the green tea memory not recalled?").json["answer"]
    )


def test_a_key_that_the_users_code_quotes_is_redacted(project, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "abcd1234efgh")
    Path("mine.py").write_text(
        "import os\ndef search(text):\n    raise OSError(os.environ['MY_API_KEY'])"
    )
    Path("shop.yaml").write_text(
        "recall: [{name: n, retriever: {python: 'mine:search'}, queries: [tea]}]"
    )
    ran = project.check()
    assert (ran.code, b"abcd1234efgh" in ran.out.encode() + project.stored_bytes()) == (3, False)


@pytest.mark.parametrize(
    ("hits", "label", "said"),
    [(["a1"], {"relevant": "doc_1"}, "a relevant memory"), ([], {}, "anything")],
)
def test_matching_a_baseline_that_recalled_nothing_is_no_pass(hits, label, said):
    asked = [{"text": "tea", **label}]
    baseline = evaluate(lambda text: hits, asked).snapshot
    with pytest.raises(AssertionError, match=f"Not checked: no query returned {said}"):
        evaluate(lambda text: hits, asked, baseline=baseline).require_pass()


@pytest.mark.parametrize("content", ["", "text,top\n"])
def test_a_query_file_that_was_emptied_is_refused(content):
    Path("q.csv").write_text(content)
    with pytest.raises(DejaqaError, match=r"q\.csv holds no queries"):
        evaluate(FaissIndex(MEMORIES), Path("q.csv"))
