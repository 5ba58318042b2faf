"""Each adapter, against the real package."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejaqa import as_retriever, evaluate
from dejaqa.errors import CallError, UsageError
from dejaqa.suite.recall import Policy
from dejaqa.suite.user_code import importing_from
from support import stacks
from support.recall import CILANTRO, causes, files_in, messages, write_suite
from support.stacks import BOB, EMBEDDER, QUERIES, ROWS, embed

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
PAGE = Path(__file__).parents[2] / "docs" / "retrievers.md"
PRESENT_MEM0 = Path(sys.prefix) / "mem0" / "2.2.1"


@pytest.fixture(params=["present", "previous"])
def either_mem0(request, monkeypatch, quiet_mem0):
    if request.param == "present":
        if not PRESENT_MEM0.is_dir():
            pytest.skip("mem0 2.2.1 is absent. Run make install-full")
        monkeypatch.syspath_prepend(PRESENT_MEM0)
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "mem0"]:
        del sys.modules[name]


def passes_rebuilt_and_fails_on_a_loss(project, make, queries=QUERIES[1:], **settings):
    Path("app.py").write_text(f"from support.stacks import *\ndef thing(): return {make}\n")
    retriever = {"python": "app:thing", **settings}
    embedder = {"model": "ngram", "dimensions": stacks.SIZE}
    # The repeats cost most of the time, and the guides below run with them.
    entry = {"memories": ROWS, "queries": queries, "consistency": "off"}
    write_suite(retriever=retriever, embedder=embedder, **entry)
    Path("held.json").write_text(json.dumps(ROWS))
    project.record()
    Path("held.json").write_text(json.dumps(ROWS[::-1]))
    ran = project.check()
    assert (ran.code, ran.result()["findings"]) == (0, []), ran.out
    Path("held.json").write_text(json.dumps([row for row in ROWS if row["id"] != "m3"]))
    ran = project.check()
    assert ran.code == 1, ran.out
    assert [*causes(ran)] == ["absent from the index"]
    assert "m3" in messages(ran, "recall_drop")[0]


@pytest.mark.parametrize(
    "make",
    [
        "qdrant(held())",
        "qdrant_function(held(), 'Euclid')",
        "lance(held())",
        "lance_function(held(), 'to_list')",
        "llama(held())",
        "llama(held()).as_retriever(similarity_top_k=3)",
        "llama_function(held())",
        "langgraph(held())",
        "langgraph_function(held())",
        *(f"langchain(held(), '{kind}')" for kind in ("chroma", "faiss", "lancedb", "qdrant")),
        "langchain(held(), 'qdrant').as_retriever()",
    ],
)
def test_a_stack_passes_after_a_rebuild_and_fails_on_a_lost_memory(project, make):
    passes_rebuilt_and_fails_on_a_loss(project, make)


def test_a_named_vector_is_chosen_in_the_suite(project):
    make = "qdrant(held(), named=True)"
    passes_rebuilt_and_fails_on_a_loss(project, make, QUERIES, collection="notes", vector="body")
    with pytest.raises(CallError, match=r'"vector" is not set\. It has: body, title'):
        as_retriever(stacks.qdrant(ROWS, named=True), EMBEDDER)


def test_mem0_passes_after_a_rebuild_and_fails_on_a_lost_memory(project, either_mem0):
    passes_rebuilt_and_fails_on_a_loss(project, "mem0(held())")


def test_mem0_is_searched_async_and_needs_an_owner(either_mem0):
    memory = stacks.mem0(ROWS, is_async=True)
    asked = [{"text": CILANTRO, "filter": {"user_id": "ann", "app": 1}, "prefix": "No cilantro"}]
    evaluate(memory, asked, own_text=2).require_pass()
    evaluate(memory, own_text=2).require_pass()
    with pytest.raises(CallError, match="searches only the memories of a user"):
        evaluate(memory, [CILANTRO])


def cosines():
    asked = np.array(embed(CILANTRO))
    return sorted((asked @ embed(row["text"]) for row in ROWS), reverse=True)[:3]


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        *((f"qdrant(ROWS, '{distance}')", {}) for distance in ("Cosine", "Dot", "Euclid")),
        *(("lance(ROWS)", {"metric": metric}) for metric in ("cosine", "ip", "l2")),
        *((f"langchain(ROWS, '{kind}', True)", {}) for kind in ("chroma", "faiss", "qdrant")),
        ("langgraph(ROWS)", {}),
        ("faiss_index(ROWS)", {}),
    ],
)
def test_the_score_of_unit_vectors_is_their_cosine(make, settings):
    hits = as_retriever(eval(make, vars(stacks)), EMBEDDER, **settings).search(CILANTRO, 3)
    assert [hit.score for hit in hits] == pytest.approx(cosines(), abs=1e-4)


@pytest.mark.parametrize("form", [None, "to_list", "to_arrow", "to_pandas"])
def test_lancedbs_results_are_read_in_each_form(form):
    search = stacks.lance_function(ROWS, form)
    (hit,) = as_retriever(search).search(CILANTRO, 1, {"user": BOB})
    assert (hit.id, hit.text, hit.metadata["user"]) == ("b1", ROWS[-2]["text"], BOB)
    assert hit.score == pytest.approx(2 * cosines()[0] - 1, abs=1e-4)
    (own,) = as_retriever(search, scores="distance").search(CILANTRO, 1)
    assert own.score == pytest.approx(1 - hit.score)
    assert "vector" not in hit.metadata


def test_lancedbs_full_text_and_hybrid_scores_are_similarities():
    table = stacks.lance(ROWS)
    table.create_fts_index("text")

    def hybrid(query, k):
        return table.search(query_type="hybrid").vector(embed(query)).text(query).limit(k)

    for thing in (table, hybrid):
        first, second = as_retriever(thing).search("cilantro soap", 2)
        assert (first.id, second.id) == ("m6", "b1")
        assert first.score > second.score > 0


def test_a_lancedb_filter_value_stays_text_and_the_table_is_not_written_to():
    odd = ["x' OR '1'='1", "a\\", "a\\'", '"', "%", "--", "1", "`", "\n"]
    table = stacks.lance([ROWS[0] | {"id": user, "user": user} for user in odd])
    before, retriever = files_in("."), as_retriever(table, EMBEDDER)

    @settings(max_examples=30)
    @given(st.sampled_from(odd) | st.text("'\\\" ;-%a1`)\n", max_size=6), st.sampled_from([1, "1"]))
    def only_its_own(user, app):
        hits = retriever.search("train", 20, {"user": user, "app": app})
        assert [hit.id for hit in hits] == [user] * (user in odd)

    only_its_own()
    with pytest.raises(CallError, match="no column"):
        retriever.search("train", 1, {"true OR user": "x"})
    assert files_in(".") == before


@pytest.mark.parametrize("kind", ["faiss", "lancedb", "qdrant"])
def test_a_new_store_is_filled_and_filtered(project, kind):
    app = f"from support.stacks import *\ndef make(e): return new_langchain('{kind}', e)\n"
    Path("app.py").write_text(app)
    embedder = {"model": "ngram", "dimensions": stacks.SIZE}
    entry = {"embedder": embedder, "memories": ROWS, "queries": QUERIES[2:], "own_text": 2}
    write_suite(retriever={"new_store": "app:make"}, **entry)
    ran = project.check()
    assert ran.code == 0, ran.out


@pytest.mark.parametrize("kind", ["memory", "chroma", "faiss", "lancedb", "qdrant"])
def test_a_langchain_store_lists_what_its_searches_return(kind):
    retriever = as_retriever(stacks.langchain(ROWS, kind))
    listed = {one.id: (one.text, one.metadata["user"]) for one in retriever.stored(None)}
    hits = retriever.search(CILANTRO, 20)
    assert listed == {hit.id: (hit.text, hit.metadata["user"]) for hit in hits}
    assert len(listed) == len(ROWS)


@pytest.mark.parametrize("kind", ["memory", "chroma", "faiss", "lancedb", "qdrant"])
def test_a_retrievers_own_filter_holds_beside_the_querys(kind):
    from qdrant_client import models

    own = {
        "memory": lambda document: document.metadata["app"] == 1,
        "lancedb": "metadata.app = 1",
        "qdrant": models.Filter(must=[{"key": "metadata.app", "match": {"value": 1}}]),
    }.get(kind, {"app": 1})
    retriever = stacks.langchain(ROWS, kind).as_retriever(search_kwargs={"filter": own})
    hits = as_retriever(retriever, memories=ROWS).search("cat", 5, {"user": BOB})
    assert [hit.id for hit in hits] == ["b1"]


def test_a_langchain_retriever_hands_the_filter_to_those_within_it():
    from langchain_classic.retrievers import EnsembleRetriever, ParentDocumentRetriever
    from langchain_core.documents import Document
    from langchain_core.stores import InMemoryStore
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    parents = ParentDocumentRetriever(
        vectorstore=stacks.new_langchain("memory", stacks.Spelling()),
        docstore=InMemoryStore(),
        child_splitter=RecursiveCharacterTextSplitter(chunk_size=30, chunk_overlap=0),
    )
    parents.add_documents([Document(row["text"], metadata=stacks.fields(row)) for row in ROWS])
    both = EnsembleRetriever(retrievers=[parents, stacks.langchain(ROWS, "faiss").as_retriever()])
    hits = as_retriever(both.with_config(tags=["x"]), memories=ROWS).search("dog", 9, {"user": BOB})
    assert {hit.id for hit in hits} == {"b1", "b2"}
    assert parents.search_kwargs == {}


def test_qdrants_groups_and_dumped_points_are_read():
    client = stacks.qdrant(ROWS, "Euclid")
    for search in (
        lambda query: client.query_points_groups("notes", "user", embed(query), group_size=1),
        lambda query: client.query_points("notes", embed(query)).model_dump(),
    ):
        first, second = as_retriever(search, memories=ROWS).search(CILANTRO, 2)
        assert (first.id, second.id, second.metadata["user"]) == ("b1", "m6", "ann")
        assert first.score > second.score


def test_a_llamaindex_retrievers_own_filter_holds_and_is_left_as_it_was():
    from llama_index.core.llms import MockLLM
    from llama_index.core.vector_stores import MetadataFilters

    own = MetadataFilters(filters=[{"key": "app", "value": 1}])
    engine = stacks.llama(ROWS).as_query_engine(MockLLM(), filters=own)
    for thing in (engine, engine.retriever):
        (hit,) = as_retriever(thing).search("cat", 5, {"user": BOB})
        assert hit.metadata == {"user": BOB, "app": 1, "ref_doc_id": "b1"}
    assert len(engine.retriever._filters.filters) == 1


def test_a_retriever_that_takes_no_filter_is_not_checked():
    from llama_index.core import Document, SummaryIndex

    index = SummaryIndex.from_documents([Document(text="Orders green tea")])
    with pytest.raises(
        CallError, match='filters by "user", which the SummaryIndexRetriever cannot'
    ):
        evaluate(index, QUERIES[1:2])


def test_distances_from_a_store_are_not_inverted_but_a_reversed_ranking_is():
    store, client = stacks.langchain(ROWS, "faiss"), stacks.qdrant(ROWS)
    asked = [{"text": "What is the dog called?", "within": ["m3"]}]
    evaluate(store.similarity_search_with_score, asked, memories=ROWS).require_pass()

    def worst_first(query, k):
        return client.query_points("notes", embed(query), limit=k).points[::-1]

    found = evaluate(worst_first, asked, memories=ROWS, policy=Policy(k=3))
    assert any(f.message.startswith("inverted scores") for f in found.findings)


def test_another_embedder_than_the_one_that_filled_it_is_diagnosed():
    for thing in (stacks.qdrant(ROWS), stacks.lance(ROWS)):
        other = evaluate(thing, QUERIES[2:], embedder=lambda texts: [embed(t)[::-1] for t in texts])
        assert any(f.message.startswith("embedding drift") for f in other.findings)
        wider = evaluate(thing, QUERIES[2:], embedder="ngram")
        assert any(f.message.startswith("dimension mismatch") for f in wider.findings)
        with pytest.raises(UsageError, match='needs an "embedder"'):
            evaluate(thing, QUERIES)


GUIDES = dict(re.findall(r"^## ([^\n]+)\n\n```python\n(.*?)^```$", PAGE.read_text(), re.M | re.S))


def run_guide(name):
    """It must pass as printed, and fail once it expects another memory."""
    (embedding,) = re.findall(r"```python\n(# spelling\.py\n.*?)```", PAGE.read_text(), re.S)
    Path("spelling.py").write_text(embedding)
    with importing_from(Path()):
        scope = {}
        exec(GUIDES[name], scope)
        last = GUIDES[name].splitlines()[-1]
        with pytest.raises(AssertionError):
            exec(last.replace("asked", "[{**asked[0], 'text': 'Green tea?'}]"), scope)


@pytest.mark.parametrize(
    "name", ["Qdrant", "LanceDB", "LlamaIndex", "LangGraph", "LangChain", "FAISS"]
)
def test_the_guide_runs_as_printed(name):
    run_guide(name)


def test_the_guide_for_mem0_runs_as_printed(either_mem0):
    run_guide("mem0")
