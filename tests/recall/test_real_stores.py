"""Stores that draw their own ids, judged with no list of their memories."""

import random

import pytest

from dejaqa import evaluate
from support import stacks
from support.recall import CILANTRO, MEMORIES
from support.stacks import BOB, EMBEDDER, ROWS
from support.stores import outcome

pytestmark = [
    pytest.mark.usefixtures("quiet_mem0"),
    pytest.mark.full,
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
]
ANN = {"user": "ann"}
ASKED = [
    {"text": CILANTRO, "filter": ANN, "top": MEMORIES["m6"], "never": "*extra cilantro*"},
    {"text": "What is the dog called?", "filter": ANN, "relevant": MEMORIES["m3"]},
    {"text": "What is the cat called?", "filter": {"user": BOB}},
]


@pytest.mark.parametrize("make", [stacks.mem0, stacks.qdrant, stacks.llama])
def test_a_rebuild_passes_and_a_lost_memory_fails(make):
    def run(rows, baseline=None):
        return evaluate(make(rows), ASKED, embedder=EMBEDDER, baseline=baseline, k=3)

    baseline = run(ROWS).snapshot
    run(ROWS[::-1], baseline).require_pass()
    found = run([row for row in ROWS if row["id"] != "m3"], baseline)
    assert outcome(found) == 1
    assert found.findings[0].message.startswith(f"{MEMORIES['m3']}: rank 1 -> not returned")


@pytest.mark.parametrize(
    "make", [lambda rows: stacks.qdrant_function(rows, "Cosine"), stacks.llama_function]
)
def test_a_filter_that_an_application_drops_half_of_the_time_fails(make):
    search, chance = make(ROWS), random.Random(0)
    asked = [{"text": "What is the dog called?", "filter": ANN, "top": MEMORIES["m3"]}]

    def careless(query, k, filters):
        return search(query, k, filters if chance.random() < 0.5 else {})

    evaluate(search, asked, k=1).require_pass()
    assert {outcome(evaluate(careless, asked, k=1)) for _ in range(20)} == {1}


def test_a_label_names_all_the_chunks_of_a_llama_index_document():
    from llama_index.core import Document, VectorStoreIndex
    from llama_index.core.node_parser import TokenTextSplitter

    texts = [*MEMORIES.values()]
    documents = {"diary": ". ".join(texts[:8]), "letters": ". ".join(texts[9:])}

    def index():
        return VectorStoreIndex.from_documents(
            [Document(id_=name, text=text) for name, text in documents.items()],
            embed_model=stacks.llama_embedding(),
            transformations=[TokenTextSplitter(20, 0, tokenizer=str.split)],
        )

    asked = [{"text": CILANTRO, "top": "diary", "relevant": "diary"}, {"text": "cello"}]
    baseline = evaluate(index(), asked, k=2).snapshot
    evaluate(index(), asked, baseline=baseline, k=2).require_pass()
    assert outcome(evaluate(index(), [{"text": CILANTRO, "never": "diary"}], k=2)) == 1
