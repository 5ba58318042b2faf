"""Each stack, filled as its own users fill it. A function here takes the memories as rows."""

import json
from functools import reduce
from pathlib import Path
from uuid import uuid4

import numpy as np
from langchain_core.embeddings import Embeddings

from dejaqa.recall.embedders import ngram_embedder
from support.recall import CILANTRO, rows

SIZE = 256
EMBEDDER = ngram_embedder(SIZE)
BOB = "o'brien"
ROWS = [
    *(row | {"user": "ann", "app": 1} for row in rows()),
    {"id": "b1", "text": "Should have extra cilantro with the noodles", "user": BOB, "app": 1},
    {"id": "b2", "text": "Has a cat called Crumb", "user": BOB, "app": 2},
]
QUERIES = [
    {"text": CILANTRO, "filter": {"user": "ann", "app": 1}, "top": "m6"},
    {"text": "What is the dog called?", "filter": {"user": "ann"}, "relevant": ["m3"]},
    {"text": "What is the cat called?", "filter": {"user": BOB}, "top": "b2"},
]


def embed(text):
    return EMBEDDER.documents([text])[0].tolist()


def fields(row):
    return {"user": row["user"], "app": row["app"]}


def held():
    """What the application holds in this run."""
    return json.loads(Path("held.json").read_text())


class Spelling(Embeddings):
    def embed_documents(self, texts):
        return [embed(text) for text in texts]

    def embed_query(self, text):
        return embed(text)


def qdrant(rows, distance="Cosine", named=False):
    from qdrant_client import QdrantClient, models

    client, space = QdrantClient(":memory:"), models.VectorParams(size=SIZE, distance=distance)
    client.create_collection("notes", {"body": space, "title": space} if named else space)
    points = [
        models.PointStruct(
            id=str(uuid4()),
            vector={"body": embed(row["text"])} if named else embed(row["text"]),
            payload={"text": row["text"], **fields(row)},
        )
        for row in rows
    ]
    client.upload_points("notes", points)
    return client


def qdrant_function(rows, distance):
    from qdrant_client import models

    client = qdrant(rows, distance)

    def search(query, limit, filters):
        must = [models.FieldCondition(key=n, match={"value": v}) for n, v in filters.items()]
        return client.query_points(
            "notes", embed(query), query_filter=models.Filter(must=must), limit=limit
        )

    return search


def lance(rows):
    import lancedb

    data = [row | {"vector": embed(row["text"])} for row in rows]
    return lancedb.connect(uuid4().hex).create_table("notes", data)


def lance_function(rows, form):
    from lancedb.expr import col, lit

    table = lance(rows)

    def search(query, k, filter):
        tests = [col(name) == lit(value) for name, value in filter.items()]
        found = reduce(lambda query, test: query.where(test), tests, table.search(embed(query)))
        found = found.limit(k)
        return getattr(found, form)() if form else found

    return search


def llama_embedding():
    from llama_index.core import MockEmbedding

    class Model(MockEmbedding):
        def _get_query_embedding(self, query):
            return embed(query)

        def _get_text_embedding(self, text):
            return embed(text)

    return Model(SIZE)


def llama(rows):
    from llama_index.core import Document, VectorStoreIndex

    documents = [Document(id_=row["id"], text=row["text"], metadata=fields(row)) for row in rows]
    return VectorStoreIndex.from_documents(documents, embed_model=llama_embedding())


def llama_function(rows):
    from llama_index.core.vector_stores import MetadataFilters

    index = llama(rows)

    def search(query, top_k, filters):
        tests = MetadataFilters(filters=[{"key": n, "value": v} for n, v in filters.items()])
        return index.as_retriever(similarity_top_k=top_k, filters=tests).retrieve(query)

    return search


def langgraph(rows):
    from langgraph.store.memory import InMemoryStore

    store = InMemoryStore(index={"embed": Spelling(), "dims": SIZE, "fields": ["text"]})
    for row in rows:
        store.put(("memories", row["user"]), row["id"], {"text": row["text"], "app": row["app"]})
    return store


def langgraph_function(rows):
    store = langgraph(rows)

    def search(query, limit, user=None, **rest):
        prefix = ("memories", user) if user else ()
        return store.search(prefix, query=query, filter=rest, limit=limit)

    return search


def mem0(rows, provider="qdrant", is_async=False):
    from mem0 import AsyncMemory, Memory

    from dejaqa.recall.retrievers.results import settled

    place = {"path": str(Path(uuid4().hex).resolve())}
    size = {"embedding_model_dims": SIZE} if provider == "qdrant" else {}
    config = {
        "vector_store": {"provider": provider, "config": place | size},
        "embedder": {"provider": "langchain", "config": {"model": Spelling()}},
        "llm": {"provider": "openai", "config": {"api_key": "unused"}},
        "history_db_path": ":memory:",
    }
    memory = settled((AsyncMemory if is_async else Memory).from_config(config))
    for row in rows:
        more = {"metadata": {"app": row["app"]}, "infer": False}
        settled(memory.add(row["text"], user_id=row["user"], **more))
    return memory


def new_langchain(kind, embeddings, is_ip=False):
    if kind == "memory":
        from langchain_core.vectorstores import InMemoryVectorStore

        return InMemoryVectorStore(embeddings)
    if kind == "chroma":
        from langchain_chroma import Chroma

        space = {"hnsw": {"space": "ip" if is_ip else "l2"}}
        place = str(Path(uuid4().hex).resolve())
        return Chroma("notes", embeddings, place, collection_configuration=space)
    if kind == "qdrant":
        from langchain_qdrant import QdrantVectorStore

        distance = "Dot" if is_ip else "Euclid"
        return QdrantVectorStore(qdrant([], distance), "notes", embeddings, distance=distance)
    if kind == "lancedb":
        from langchain_community.vectorstores import LanceDB

        return LanceDB(embedding=embeddings, uri=uuid4().hex)
    import faiss
    from langchain_community.docstore import InMemoryDocstore
    from langchain_community.vectorstores import FAISS

    index = faiss.IndexFlatIP(SIZE) if is_ip else faiss.IndexFlatL2(SIZE)
    strategy = "MAX_INNER_PRODUCT" if is_ip else "EUCLIDEAN_DISTANCE"
    return FAISS(embeddings, index, InMemoryDocstore(), {}, distance_strategy=strategy)


def langchain(rows, kind, is_ip=False):
    store = new_langchain(kind, Spelling(), is_ip)
    store.add_texts([row["text"] for row in rows], [fields(row) for row in rows])
    return store


def faiss_index(rows, factory="Flat", labels=None):
    import faiss

    vectors = np.array([embed(row["text"]) for row in rows], np.float32)
    index = faiss.index_factory(SIZE, factory)
    index.train(vectors)
    index.add(vectors) if labels is None else index.add_with_ids(vectors, np.array(labels))
    return index
