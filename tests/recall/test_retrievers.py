"""Existing indexes, services and the user's own code."""

import json
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from uuid import uuid4

import faiss
import httpx
import numpy as np
import pytest

from dejaqa import as_retriever
from dejaqa.context.options import Options
from dejaqa.errors import CallError
from dejaqa.recall.embedders import ngram_embedder
from dejaqa.recall.retrievers.faiss import FaissIndex
from dejaqa.telemetry import chroma_settings
from dejaqa.workspace import Workspace
from support.recall import (
    CILANTRO,
    MEMORIES,
    causes,
    files_in,
    messages,
    rows,
    save_chroma,
    write_suite,
)
from support.service import Reply
from support.stacks import Spelling

APP = """
from uuid import uuid4
from langchain_chroma import Chroma
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from dejaqa.recall.embedders import ngram_embedder
from support.recall import MEMORIES

class Spelling(Embeddings):
    def embed_documents(self, texts):
        return ngram_embedder().documents(texts).tolist()
    def embed_query(self, text):
        return self.embed_documents([text])[0]

def filled(store, **ids):
    store.add_texts([*MEMORIES.values()], [{"user": "ann", "app": 1} for _ in MEMORIES], **ids)
    return store

def new_chroma(embeddings):
    return Chroma(uuid4().hex, embeddings, persist_directory=f"{__file__}.{uuid4().hex}")

def chroma():
    return filled(new_chroma(Spelling()), ids=[*MEMORIES])

def chroma_without_ids():
    return filled(new_chroma(Spelling()))

def collection():
    return chroma()._collection

def new_store(embeddings):
    return InMemoryVectorStore(embeddings)

store = filled(new_store(Spelling()), ids=[*MEMORIES])
retriever = store.as_retriever()
narrow = store.as_retriever(search_kwargs={"k": 1})

def shared(embeddings):
    return store

def texts(query, user=None, app=None):
    print("searching")
    found = retriever.invoke(query, filter=lambda d: d.metadata == {"user": user, "app": app})
    return [document.page_content for document in found]

async def dicts(query, limit, filters):
    found = await store.asimilarity_search_with_score(
        query, limit, filter=lambda d: d.metadata == filters
    )
    return [{"id": document.id, "score": score} for document, score in found]

def broken(query):
    raise KeyError("no index")
"""
FILTERED = [{"text": CILANTRO, "filter": {"user": "ann", "app": 1}, "top": "m6"}]


@pytest.fixture
def app():
    Path("app.py").write_text(APP)


def test_a_chroma_folder_is_searched_and_never_written_to(project):
    save_chroma("db", ngram_embedder())
    before = files_in("db")
    write_suite(retriever={"chroma": {"path": "db", "collection": "notes"}}, memories=None)
    project.record()
    assert project.check().code == 0
    write_suite(retriever={"chroma": {"path": "db"}}, memories=[{"id": "x", "text": "Never added"}])
    assert "absent from the index" in causes(project.check())
    assert files_in("db") == before


@pytest.mark.parametrize(
    ("retriever", "said"),
    [
        ({"chroma": {"path": "db", "collection": "note"}}, 'Did you mean "notes"?'),
        ({"chroma": {"path": "nowhere"}}, "is no Chroma folder"),
        ({"faiss": {"path": "nowhere"}}, "no such file"),
        ({"faiss": {"path": "shop.yaml"}}, "FAISS failed"),
        ({"faiss": {"factory": "IVF99,Flat"}}, "training points"),
        ({"python": "app:broken"}, "KeyError: 'no index'"),
        ({"python": "app:missing"}, "has no attribute 'missing'"),
    ],
)
def test_a_retriever_that_cannot_be_asked_is_an_error(project, app, retriever, said):
    save_chroma("db", ngram_embedder())
    write_suite(retriever=retriever)
    ran = project.check()
    assert ran.code == 3
    assert said in ran.result()["error"]
    assert not Path("nowhere").exists()


@pytest.mark.parametrize(
    "factory", ["Flat", "HNSW8", "IDMap,Flat", "IDMap2,HNSW8", "IVF1,Flat", "SQ4"]
)
def test_a_faiss_file_is_searched_and_never_written_to(project, factory):
    vectors = ngram_embedder().documents(list(MEMORIES.values()))
    index = faiss.index_factory(1024, factory)
    index.train(vectors)
    index.add_with_ids(vectors, np.arange(12)) if "IDMap" in factory else index.add(vectors)
    Path("db").mkdir()
    faiss.write_index(index, "db/index")
    Path("db/ids.json").write_text(json.dumps(list(MEMORIES)))
    before = files_in("db")
    write_suite(retriever={"faiss": {"path": "db/index", "ids": "db/ids.json"}})
    assert project.check().result()["findings"] == []
    assert files_in("db") == before


@pytest.fixture
def hanging_chroma(service):
    """It gives so many of a client's first answers, and no more."""
    scope = "/api/v2/tenants/default_tenant/databases/default_database"
    notes = {"id": str(uuid4()), "name": "notes", "configuration_json": {}}
    notes |= {"tenant": "default_tenant", "database": "default_database"}
    replies = {
        "/api/v2/auth/identity": {"user_id": "", "tenant": "default_tenant", "databases": []},
        "/api/v2/tenants/default_tenant": {"name": "default_tenant"},
        scope: {"id": notes["id"], "name": "default_database", "tenant": "default_tenant"},
        f"{scope}/collections": [notes],
        f"{scope}/collections/notes": notes,
        f"{scope}/collections/{notes['id']}/count": 12,
        f"{scope}/collections/{notes['id']}/get": {},
        f"{scope}/collections/{notes['id']}/query": {},
    }
    released = threading.Event()

    def answer(most):
        for at, (path, reply) in enumerate(replies.items()):
            service[path] = reply if at < most else lambda _: released.wait(60)

    yield answer
    released.set()


@pytest.mark.parametrize("answers", [0, 4, 6], ids=["connecting", "opening", "reading"])
def test_a_chroma_server_that_hangs_is_an_error(project, service, hanging_chroma, answers):
    hanging_chroma(answers)
    write_suite(retriever={"chroma": {"url": service.url, "timeout": 0.3}})
    ran = project.check()
    assert ran.code == 3
    assert ran.result()["error"].startswith("Chroma did not answer within 0.3 s")


def test_a_chroma_server_that_hangs_beneath_langchain_is_an_error(service, hanging_chroma):
    from chromadb import HttpClient
    from langchain_chroma import Chroma

    hanging_chroma(5)
    client = HttpClient(service.url, settings=chroma_settings())
    store = Chroma("notes", Spelling(), client=client, create_collection_if_not_exists=False)
    narrowed = store.as_retriever(search_kwargs={"filter": {"user": "ann"}})
    with pytest.raises(CallError, match="Chroma did not answer"):
        as_retriever(narrowed, timeout=0.3).search(CILANTRO)


@pytest.mark.full
def test_a_chroma_server_is_searched(project):
    save_chroma("db", ngram_embedder())
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, program = f"http://127.0.0.1:{port}", Path(sys.executable).with_name("chroma")
    command = [program, "run", "--path", "db", "--host", "127.0.0.1", "--port", str(port)]
    write_suite(retriever={"chroma": {"url": url, "collection": "notes"}}, memories=None)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                try:
                    httpx.get(f"{url}/api/v2/heartbeat", trust_env=False)
                    break
                except httpx.TransportError:
                    time.sleep(0.1)
            project.record()
            assert project.check().verdicts == {"memory": "pass"}
        finally:
            server.kill()
    assert "Check that it runs" in project.check().result()["error"]


@pytest.mark.parametrize(
    "retriever",
    [
        *(
            {"python": f"app:{name}"}
            for name in ("chroma", "chroma_without_ids", "collection", "store", "retriever")
        ),
        {"python": "app.py:texts"},
        {"python": "app:dicts"},
        {"new_store": "app:new_store"},
        {"new_store": "app:new_chroma"},
    ],
    ids=str,
)
def test_the_users_own_code_is_searched(project, app, retriever):
    memories = [row | {"user": "ann", "app": 1} for row in rows()]
    entry = {"retriever": retriever, "embedder": {"python": "app:Spelling"}, "memories": memories}
    write_suite(**entry, queries=FILTERED)
    assert project.check().result()["findings"] == []
    write_suite(**entry, queries=[FILTERED[0] | {"top": "m2"}])
    assert 'behind m6 "No cilantro' in messages(project.check(), "expectation")[0]


def test_a_retrievers_own_k_is_checked_and_edited_code_is_loaded_anew(project, app):
    asked = [{"text": "cilantro soap tea", "relevant": ["m6", "m2"]}]
    write_suite(retriever={"python": "app:retriever"}, queries=asked)
    project.record()
    Path("app.py").write_text(APP + "retriever = narrow\n")
    assert causes(project.check())["cut by top-k"].endswith("the hits now stop at 1")


def test_a_store_that_is_not_empty_is_not_filled(project, app):
    write_suite(retriever={"new_store": "app:shared"})
    assert "is not empty, so nothing was written" in project.check().err


@pytest.fixture
def endpoint(service, monkeypatch):
    index = FaissIndex([row | {"user": "ann"} for row in rows()])

    def search(call):
        if call.headers.get("authorization") != "Bearer s3cr3t-t0ken":
            return Reply({"error": "who?"}, 401)
        if call.json["limit"] > 20:
            return Reply({"error": "too many"}, 422)
        hits = index.search(call.json["q"], call.json["limit"], {"user": call.json["user"]})
        return {
            "results": [{"doc": {"ref": h.id}, "score": h.score, "memory": h.text} for h in hits]
        }

    def write(**changes):
        body = {"q": "{{query}}", "limit": "{{k}}", "user": "{{filter.user}}"}
        http = {"path": "/search", "json": body, "hits": "$.results[*]", "id": "$.doc.ref"}
        write_suite(
            {"base_url": service.url, "auth": {"bearer": "{{env.SEARCH_TOKEN}}"}},
            retriever={"http": http | changes},
            embedder=None,
            memories=[row | {"user": "ann"} for row in rows()],
            queries=[{"text": "cilantro {{k}}", "filter": {"user": "ann"}, "top": "m6"}],
        )

    service["/search"] = search
    monkeypatch.setenv("SEARCH_TOKEN", "s3cr3t-t0ken")
    write()
    return write


def test_an_endpoint_is_called_with_the_suites_auth(project, service, endpoint):
    project.record()
    ran = project.check()
    assert ran.code == 0
    assert "Ranks past k are unknown" in ran.result()["notes"][0]
    assert service.calls[0].json == {"q": "cilantro {{k}}", "limit": 3, "user": "ann"}
    assert b"s3cr3t" not in project.stored_bytes()


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply({"error": "down"}, 500), "answered 500"),
        ({"error": "down"}, "no list at $.results"),
        ({"results": [{"score": 1}]}, "nothing at $.doc.ref"),
        ({"results": [{"doc": {"ref": 1}, "score": "high"}]}, "no finite number"),
    ],
)
def test_a_broken_reply_is_an_error_and_never_an_empty_result(
    project, service, endpoint, reply, said
):
    service["/search"] = reply
    ran = project.check()
    assert ran.code == 3
    assert said in ran.result()["error"]


def test_a_services_own_word_on_dimensions_is_the_evidence(project, service, endpoint):
    service["/search"] = Reply({"error": "expected dimension of 384, got 768"}, 500)
    assert "384, got 768" in causes(project.check())["dimension mismatch"]


def test_the_host_guard_sees_every_address(service, endpoint):
    def refuse(url):
        raise CallError("not allowed")

    with Workspace("chroma_db", Options(guard=refuse)) as workspace:
        errors = [workspace.check("shop.yaml").results[0].error]
        for entry in (
            {"retriever": {"chroma": {"url": service.url}}},
            {"embedder": {"openai": "small", "url": service.url}},
        ):
            write_suite(**entry)
            errors.append(workspace.check("shop.yaml").results[0].error)
    assert (errors, service.calls) == (["not allowed"] * 3, [])


def test_an_openai_compatible_embedder_gets_only_its_own_key(project, service, monkeypatch):
    def embeddings(call):
        vectors = ngram_embedder().documents(call.json["input"]).tolist()
        return {"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]}

    service["/v1/embeddings"] = service["/other/embeddings"] = embeddings
    monkeypatch.setenv("OPENAI_BASE_URL", f"{service.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "usual-key-1")
    for url, key in (({}, "usual-key-1"), ({"url": f"{service.url}/other"}, "none")):
        write_suite(embedder={"openai": "small", **url})
        assert project.check().code == 0
        assert service.calls[-1].headers["authorization"] == f"Bearer {key}"
    service["/other/embeddings"] = Reply({"error": {"message": "bad key usual-k***"}}, 401)
    assert "its key was refused" in project.check().result()["error"]
