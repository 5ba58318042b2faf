"""Real embedding models, from the Hugging Face hub."""

import shutil
import sys
from pathlib import Path

import pytest

from dejaqa.errors import ModelError
from dejaqa.recall.embedders import model_embedder
from dejaqa.recall.vectors import unit
from support.recall import CHINESE, MEMORIES, causes, messages, write_suite

pytestmark = pytest.mark.full
MULTILINGUAL, ENGLISH = "paraphrase-multilingual-MiniLM-L12-v2", "all-MiniLM-L6-v2"
ONNX = "Xenova/all-MiniLM-L6-v2"


def downloaded(name):
    if name != ONNX:
        pytest.importorskip("sentence_transformers")
    try:
        return model_embedder(name)
    except ModelError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("retriever", ["chroma", "faiss"])
def test_a_swap_to_an_english_model_loses_chinese_memories(project, retriever):
    downloaded(MULTILINGUAL), downloaded(ENGLISH)
    write_suite(
        {"variables": {"model": MULTILINGUAL}},
        retriever=retriever,
        embedder="{{model}}",
        memories=[{"id": f"m{at}", "text": text} for at, (text, _) in enumerate(CHINESE)],
        queries=[{"text": text, "relevant": f"m{at}"} for at, (_, text) in enumerate(CHINESE)],
    )
    project.record()
    assert project.check().result()["findings"] == []
    ran = project.check("--var", f"model={ENGLISH}")
    assert ran.code == 1
    assert messages(ran, "recall_drop")[0].startswith("recall@3")
    drift = causes(ran)["embedding drift"]
    assert f"was {MULTILINGUAL} and is {ENGLISH}, and the canary texts have moved" in drift
    assert "With it: recall@3" in drift


def test_onnx_gives_the_vectors_that_sentence_transformers_gives():
    texts = list(MEMORIES.values())
    by_onnx, by_torch = (unit(downloaded(name).documents(texts)) for name in (ONNX, ENGLISH))
    assert by_onnx == pytest.approx(by_torch, abs=1e-4)


def test_a_folder_needs_torch_only_without_onnx(project, monkeypatch):
    from huggingface_hub import hf_hub_download

    downloaded(ONNX)
    Path("model").mkdir()
    for file in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(ONNX, file), "model")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    write_suite(embedder="./model", queries=[{"text": "Which herb do I dislike?", "top": "m6"}])
    assert project.check().code == 0
    Path("model/model.onnx").unlink()
    assert 'pip install ".[sentence-transformers]"' in project.check().err
