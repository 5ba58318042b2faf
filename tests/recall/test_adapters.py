"""The adapters that need no further package, and the reading of results."""

import json
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.store.memory import InMemoryStore

from dejaqa import as_retriever, evaluate
from dejaqa.errors import CallError, DejaqaError, UsageError
from dejaqa.recall.retrievers.faiss import FaissFile, FaissIndex
from support import stacks
from support.recall import CILANTRO, MEMORIES, causes, queries, write_suite
from support.stacks import BOB, EMBEDDER, QUERIES, ROWS, SIZE, Spelling, embed, faiss_index

_WORDS = " ".join(MEMORIES.values()).split()
TEXTS = [" ".join(random.Random(n).sample(_WORDS, 6)) for n in range(80)]
NUMBERS = random.Random(0).sample(range(100), 80)
KINDS = [
    "IVF2,Flat",
    "IVF2,SQ8",
    "IVF2,PQ32x4np",
    "IVF2,PQ32x4fs",
    "PCA32,IVF2,Flat",
    "L2norm,IVF2,Flat",
    "IDMap,Flat",
    "IDMap2,HNSW8",
    "IDMap,IVF2,Flat",
    "IDMap,PCA32,Flat",
    "IDMap2,SQ4",
]


def numbered(numbers=NUMBERS):
    return [{"id": str(n), "text": text} for n, text in zip(numbers, TEXTS, strict=True)]


def said(found):
    return sorted(finding.message.partition(":")[0] for finding in found.findings)


@pytest.mark.parametrize(
    "factory", [KINDS[0], *(pytest.param(k, marks=pytest.mark.full) for k in KINDS[1:])]
)
def test_a_faiss_index_keeps_its_own_ids_and_is_left_as_it_was(factory):
    index = faiss_index(numbered(), factory, NUMBERS)
    faiss.write_index(index, "index")
    assert said(evaluate(FaissFile(Path("index"), EMBEDDER, numbered()))) == []
    assert said(evaluate(index, memories=numbered(), embedder=EMBEDDER)) == []
    assert faiss.serialize_index(index).tobytes() == Path("index").read_bytes()


@pytest.mark.parametrize("factory", ["IVF2,Flat", "IVF2,PQ32x4np", "IDMap2,Flat", "IDMap,SQ8"])
@pytest.mark.parametrize("names", [NUMBERS, [f"m{n}" for n in range(80)]], ids=["own", "by row"])
def test_a_removed_vector_is_absent_and_no_drift(factory, names):
    index = faiss_index(numbered(), factory, NUMBERS if names is NUMBERS else range(80))
    index.remove_ids(np.array([NUMBERS[3] if names is NUMBERS else 3]))
    found = evaluate(index, memories=numbered(names), embedder=EMBEDDER)
    assert said(found) == ["1 of 80 memories is not found by its own text", "absent from the index"]
    assert found.findings[1].memories == (str(names[3]),)


@pytest.mark.parametrize("labels", [range(1, 81), range(1000, 1560, 7)], ids=str)
@pytest.mark.parametrize("factory", ["IVF2,Flat", "IDMap,Flat"])
def test_rising_numbers_are_paired_with_the_memories_in_order(factory, labels):
    index, named = faiss_index(numbered(), factory, labels), numbered([f"m{n}" for n in range(80)])
    assert said(evaluate(index, memories=named, embedder=EMBEDDER)) == []


def test_numbers_that_cannot_be_paired_need_a_table_of_ids(project):
    faiss.write_index(faiss_index(numbered(), "IVF2,Flat", NUMBERS), "index")
    Path("ids.json").write_text(json.dumps({number: f"m{n}" for n, number in enumerate(NUMBERS)}))
    named = numbered([f"m{n}" for n in range(80)])
    entry = {"embedder": {"model": "ngram", "dimensions": SIZE}, "memories": named, "queries": None}
    write_suite(retriever={"faiss": {"path": "index"}}, **entry)
    assert "has its own numbers" in project.check().result()["error"]
    write_suite(retriever={"faiss": {"path": "index", "ids": "ids.json"}}, **entry)
    assert project.check().code == 0


def test_an_ivf_index_that_another_embedder_filled_has_drifted():
    index = faiss_index(numbered(), "IVF2,Flat", NUMBERS)
    found = evaluate(index, memories=numbered(), embedder=lambda t: [embed(x)[::-1] for x in t])
    assert "embedding drift" in said(found)


def test_a_fresh_index_may_have_an_id_map():
    evaluate(FaissIndex(MEMORIES, factory="IDMap,Flat"), queries()).require_pass()


def test_a_faiss_index_in_memory_passes_after_a_rebuild_and_fails_on_a_loss(project):
    def build(rows):
        Path("ids.txt").write_text("\n".join(row["id"] for row in rows))
        Path("app.py").write_text(f"from support.stacks import *\nindex = faiss_index({rows})")

    embedder, retriever = {"model": "ngram", "dimensions": SIZE}, {"python": "app:index"}
    retriever["ids"] = "ids.txt"
    write_suite(retriever=retriever, embedder=embedder, memories=ROWS, queries=QUERIES)
    build(ROWS)
    project.record()
    build(ROWS[::-1])
    assert project.check().code == 0
    build(ROWS[:2] + ROWS[3:])
    assert [*causes(project.check())] == ["absent from the index"]


def test_what_faiss_and_chroma_return_is_read():
    index = faiss_index(ROWS)
    collection = stacks.langchain(ROWS, "chroma")._collection
    for search in (
        lambda query, k: index.search(np.array([embed(query)], np.float32), k),
        lambda query, k: collection.query([embed(query)], n_results=k),
    ):
        first, second = as_retriever(search, memories=ROWS).search(CILANTRO, 2)
        assert (first.id, second.id) == ("b1", "m6")
        assert first.score > second.score


@pytest.fixture
def store():
    store = InMemoryStore(index={"embed": Spelling(), "dims": SIZE})
    for user, food in (("ann", "No cilantro"), ("anna", "Extra cilantro, please")):
        store.put((user, "memories"), "food", {"data": food, "kind": "taste"})
        store.put((user, "settings"), "theme", {"data": "Dark cilantro"}, index=False)
    return store


@pytest.mark.parametrize(
    "filter_",
    [{"user_id": "ann"}, {"namespace": "ann/memories"}, {"namespace": "ann", "kind": "taste"}],
    ids=str,
)
def test_a_namespace_is_the_users_filter(store, filter_):
    (hit,) = as_retriever(store).search("cilantro", 5, filter_)
    assert (hit.id, hit.text) == ("food", "No cilantro")
    assert filter_.items() <= hit.metadata.items()
    evaluate(store, [{"text": "cilantro", "filter": filter_, "top": "food"}]).require_pass()


def test_another_users_item_with_the_same_key_is_a_leak(store):
    def search(query, user_id=None):
        return store.search((), query=query, limit=2)

    found = evaluate(search, [{"text": "No cilantro", "filter": {"user_id": "ann"}, "top": "food"}])
    assert any("user_id=anna" in finding.message for finding in found.findings)


def test_a_store_without_an_index_is_not_checked():
    with pytest.raises(CallError, match="has no index"):
        evaluate(InMemoryStore(), [CILANTRO])


def test_a_function_gets_the_filter_in_each_place_that_takes_it():
    told = []

    def loose(query, **keywords):
        told.append(keywords)
        return []

    def both(query, user, top_n, filters=None):
        return loose(query, user=user, top_n=top_n, filters=filters)

    for function in (loose, both):
        as_retriever(function).search("tea", 2, {"user": BOB})
    assert told == [{"user": BOB}, {"user": BOB, "top_n": 2, "filters": {"user": BOB}}]
    with pytest.raises(UsageError, match='filters by "query"'):
        as_retriever(lambda query: []).search("tea", 2, {"query": "x"})


def test_a_langchain_retriever_that_would_drop_the_filter_is_not_checked():
    class Fixed(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            return [Document("No cilantro", id="m6")]

    for thing in (Fixed(), Fixed().invoke, Fixed().with_config(tags=["memory"])):
        with pytest.raises(CallError, match='filters by "user", which the Fixed cannot be told'):
            evaluate(thing, QUERIES[:1])


def test_an_unknown_store_is_told_in_the_form_that_it_declares():
    told = []

    class Mapped:
        def similarity_search(self, query, k, pre_filter: dict[str, str] | None = None):
            told.append(pre_filter)
            return []

    class Spoken:
        def similarity_search(self, query, k, filter: str | None = None, **keywords):
            return []

    as_retriever(Mapped()).search("tea", 1, {"user": "ann"})
    assert told == [{"user": "ann"}]
    with pytest.raises(CallError, match="the Spoken cannot be told"):
        as_retriever(Spoken()).search("tea", 1, {"user": "ann"})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Milvus", {"expr": r'user == "a\" or 1" and app == 1'}),
        (
            "ElasticsearchStore",
            {
                "filter": [
                    {"term": {"metadata.user.keyword": 'a" or 1'}},
                    {"term": {"metadata.app": 1}},
                ]
            },
        ),
    ],
)
def test_a_store_that_needs_a_server_is_told_in_its_own_language(name, expected):
    told = []
    store = type(
        name, (), {"similarity_search": lambda _, query, k, **rest: told.append(rest) or []}
    )
    as_retriever(store()).search("tea", 1, {"user": 'a" or 1', "app": 1})
    assert told == [expected]


@pytest.mark.parametrize("k", [1, 3])
def test_a_stores_distances_become_similarities(k):
    class Far(InMemoryVectorStore):
        def similarity_search_with_score(self, query, k=4, **keywords):
            found = super().similarity_search_with_score(query, k, **keywords)
            return [(document, 1 - score) for document, score in found]

    far, near = (kind.from_texts([*MEMORIES.values()], Spelling()) for kind in (Far, Far.__base__))
    one, two = ([h.score for h in as_retriever(s).search(CILANTRO, k)] for s in (far, near))
    assert one == pytest.approx(two)


@pytest.mark.parametrize(
    "item",
    [
        {"id": "m6", "memory": "No cilantro", "score": 0.5, "user": "ann", "metadata": None},
        {"id": "m6", "text": "No cilantro", "_distance": 0.5, "metadata": {"user": "ann"}},
        {"id": "m6", "note": "No cilantro", "_distance": 0.5, "user": "ann", "v": np.ones(3)},
        SimpleNamespace(id="m6", text="No cilantro", score=np.float32(0.5), user="ann"),
        (Document("No cilantro", id="m6", metadata={"user": "ann"}), 0.5),
    ],
)
@pytest.mark.parametrize("wrap", [list, iter, lambda items: {"results": items}])
def test_a_hit_has_its_text_and_its_flat_metadata(item, wrap):
    (hit,) = as_retriever(lambda query: wrap([item])).search("cilantro")
    assert (hit.id, hit.text, hit.score, hit.metadata["user"]) == ("m6", "No cilantro", 0.5, "ann")


_NAMES = st.sampled_from(
    [
        *("id", "text", "score", "_distance", "metadata", "payload", "results", "ids"),
        *("documents", "distances", "namespace", "key", "value", "_node_content"),
    ]
)
_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)


@given(
    st.recursive(_SCALARS, lambda one: st.lists(one) | st.dictionaries(_NAMES, one), max_leaves=8)
)
def test_any_result_is_hits_or_an_error(result):
    try:
        hits = as_retriever(lambda query: result).search("tea")
    except DejaqaError:
        return
    assert all(isinstance(hit.id, str) and isinstance(hit.text, str | None) for hit in hits)


def test_a_setting_that_the_object_does_not_take_is_refused():
    with pytest.raises(UsageError, match='"collection" is not for a function'):
        as_retriever(lambda query: [], collection="notes")


@pytest.mark.full
def test_no_stack_is_imported_for_a_function():
    program = (
        "import sys, dejaqa.recall.opener; dejaqa.as_retriever(lambda query: []).search('tea'); "
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {*loaded} & {
        "chromadb",
        "faiss",
        "lancedb",
        "llama_index",
        "mem0",
        "qdrant_client",
    } == set()
