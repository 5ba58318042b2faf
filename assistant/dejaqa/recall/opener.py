"""From an entry of a suite to its memories, queries and open retriever."""

from __future__ import annotations

import inspect
import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dejaqa.api.builder import url_problem
from dejaqa.api.client import HostGuard
from dejaqa.api.loop import wait_for
from dejaqa.api.sender import Sender
from dejaqa.errors import UsageError, translating
from dejaqa.recall.embedders import Embedder, as_embedder, model_embedder, openai_embedder
from dejaqa.recall.inputs.files import Source, load_memories, load_queries
from dejaqa.recall.inputs.rows import read_file
from dejaqa.recall.inputs.trec import labelled, queries_of, read_qrels
from dejaqa.recall.retrievers.base import Retriever
from dejaqa.recall.retrievers.chroma import TIMEOUT, ChromaCollection, ChromaFolder, ChromaIndex
from dejaqa.recall.retrievers.faiss import FaissFile, FaissIndex
from dejaqa.recall.retrievers.faiss_contents import Names
from dejaqa.recall.retrievers.hits import HitReader
from dejaqa.recall.retrievers.http import HttpRetriever
from dejaqa.recall.retrievers.langchain import NewStore
from dejaqa.recall.retrievers.results import settled
from dejaqa.recall.retrievers.runs import RunFile
from dejaqa.recall.retrievers.table import as_retriever
from dejaqa.suite import user_code
from dejaqa.suite.recall import OBJECT_SETTINGS, Chroma, EmbedderChoice, Faiss, Recall
from dejaqa.suite.recall_queries import Memory, Query
from dejaqa.suite.templates import names_in

_OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Opener:
    entry: Recall
    sender: Sender
    concurrency: int = 8
    guard: HostGuard | None = None
    stop: threading.Event | None = None

    def _text(self, template: str) -> str:
        return self.sender.builder.variables.text(template, {})

    def _path(self, template: str) -> Path:
        return self.sender.builder.suite.folder / Path(self._text(template)).expanduser()

    def _url(self, template: str) -> str:
        url = self._text(template).strip().rstrip("/")
        if problem := url_problem(url):
            raise UsageError(f'"{self.sender.redactor.url(url)}" is no URL: {problem}. Correct it.')
        if self.guard:
            self.guard(url)
        return url

    def _source(self, written: str | Source) -> Source:
        return self._path(written) if isinstance(written, str) else written

    def memories(self) -> list[Memory]:
        return load_memories(self._source(self.entry.memories), self.entry.encoding)

    def queries(self) -> list[Query]:
        queries = load_queries(self._source(self.entry.queries), self.entry.encoding)
        if not self.entry.qrels:
            return queries
        qrels = read_qrels(path := self._path(self.entry.qrels))
        is_by_id = self.entry.retriever.run and not queries
        return queries_of(qrels) if is_by_id else labelled(queries, qrels, path)

    @contextmanager
    def retriever(self, memories: list[Memory]) -> Iterator[Retriever]:
        chosen, embedder = self.entry.retriever, self.entry.embedder
        with ExitStack() as stack:
            if chosen.python or chosen.new_store or (embedder and embedder.python):
                stack.enter_context(user_code.importing_from(self.sender.builder.suite.folder))
            made = self._embedder(embedder) if embedder else None
            yield stack.enter_context(self._open(memories, made))

    def _open(self, memories: list[Memory], embedder: Embedder | None) -> Retriever:
        chosen = self.entry.retriever
        if chosen.chroma:
            return self._chroma(chosen.chroma, memories, embedder)
        if chosen.faiss:
            return self._faiss(chosen.faiss, memories, embedder)
        if chosen.python:
            target, scores = _instance(self._text(chosen.python)), self.entry.scores
            return as_retriever(target, embedder, memories, scores=scores, **self._settings())
        if chosen.new_store:
            return NewStore(user_code.resolve(self._text(chosen.new_store)), memories, embedder)
        found: Retriever
        if chosen.http:
            search = chosen.http.model_copy(update={"auth": chosen.http.auth or self.entry.auth})
            reader = HitReader(memories, keeps_distances=self.entry.scores == "distance")
            found = HttpRetriever(
                search, self.sender, reader, self.concurrency, self.guard, self.stop
            )
        else:
            found = RunFile(self._path(chosen.run or ""))
        found.embedder = embedder
        return found

    def _settings(self) -> dict[str, Any]:
        given = self.entry.retriever.model_dump(include=OBJECT_SETTINGS, exclude_none=True)
        settings = {n: self._text(v) if isinstance(v, str) else v for n, v in given.items()}
        return settings | ({"ids": _read_ids(self._path(given["ids"]))} if "ids" in given else {})

    def _chroma(self, chroma: Chroma, memories: list[Memory], embedder: object) -> Retriever:
        collection = chroma.collection and self._text(chroma.collection)
        scope = {"tenant": self._text(chroma.tenant), "database": self._text(chroma.database)}
        if chroma.path:
            return ChromaFolder(self._path(chroma.path), collection, embedder, **scope)
        if chroma.url:
            url, timeout = (
                self._url(chroma.url),
                chroma.timeout or self.sender.builder.suite.timeout,
            )
            return ChromaCollection.on_server(
                url, collection, embedder, timeout or TIMEOUT, headers=self._headers(), **scope
            )
        return ChromaIndex(memories, embedder, chroma.metric, chroma.hnsw)

    def _headers(self) -> dict[str, str]:
        """The suite's own credential is for its service, so only the entry's goes to Chroma."""
        if not self.entry.auth:
            return {}
        profile = self.sender.builder.profile(self.entry.auth)
        return wait_for(self.sender.authenticator.credentials(profile), self.stop).headers

    def _faiss(self, faiss: Faiss, memories: list[Memory], embedder: object) -> Retriever:
        params = self._text(faiss.params)
        if faiss.path:
            ids = _read_ids(self._path(faiss.ids)) if faiss.ids else None
            return FaissFile(self._path(faiss.path), embedder, memories, ids, params)
        return FaissIndex(memories, embedder, faiss.metric, self._text(faiss.factory), params)

    def _embedder(self, chosen: EmbedderChoice) -> Embedder:
        if chosen.openai:
            found = self._openai(chosen, self._text(chosen.openai))
        elif chosen.python:
            reference = self._text(chosen.python)
            found = as_embedder(_instance(reference), reference)
        else:
            folder = self.sender.builder.suite.folder
            found = model_embedder(self._text(chosen.model or ""), folder, chosen.dimensions)
        return replace(
            found,
            query_prefix=chosen.query_prefix,
            document_prefix=chosen.document_prefix,
            normalize=chosen.normalize,
        )

    def _openai(self, chosen: EmbedderChoice, model: str) -> Embedder:
        """OPENAI_API_KEY goes only to the server that it is for."""
        variables = self.sender.builder.variables
        usual = (variables.from_environment("OPENAI_BASE_URL") or _OPENAI).rstrip("/")
        url = self._url(chosen.url or usual)
        key = variables.from_environment("OPENAI_API_KEY") if url == usual else None
        key = self._text(chosen.api_key) if chosen.api_key else key
        if not key and url == _OPENAI:
            raise UsageError('OPENAI_API_KEY is not set. Set it, or give the embedder a "url".')
        self.sender.redactor.learn([key or "", *variables.secrets_in(names_in(chosen.url))])
        # A local server needs no key, but the client insists on one.
        return openai_embedder(model, url, key or "none", chosen.dimensions)


def _instance(reference: str) -> Any:
    """A class, or a function that takes no arguments, is called to make the object."""
    found = user_code.resolve(reference)
    with translating(f'"{reference}"', "Correct it"):
        is_function = inspect.isfunction(found) or hasattr(found, "cache_clear")
        is_factory = is_function and not inspect.signature(found).parameters
        return settled(found()) if is_factory or inspect.isclass(found) else found


def _read_ids(path: Path) -> Names:
    """A JSON list, a JSON object from the index's numbers to ids, or one id on each line."""
    text = read_file(path).strip()
    try:
        found = json.loads(text) if text[:1] in ("[", "{") else text.split("\n")
        if isinstance(found, dict):
            return {int(label): str(id_) for label, id_ in found.items()}
    except ValueError as error:
        raise UsageError(f"{path}: not valid as ids ({error}). Correct it.") from None
    return [str(id_).strip() for id_ in found]
