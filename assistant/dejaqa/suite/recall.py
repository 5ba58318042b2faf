"""What the `recall` section may say."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    FiniteFloat,
    Tag,
    field_validator,
    model_validator,
)

from dejaqa.errors import did_you_mean
from dejaqa.suite.checks import Check
from dejaqa.suite.fields import JsonPath, Name, Seconds, Section, shorthand
from dejaqa.suite.recall_queries import Depth, Memory, Metadata, Query
from dejaqa.suite.request import Step

Metric = Literal["cosine", "ip", "l2"]
Consistency = Literal["close", "exact", "off"]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
# What `python` may say about its object.
OBJECT_SETTINGS = {"collection", "vector", "text", "metric", "ids", "timeout"}
_FRESH = ("chroma", "faiss")


def _one_of(section: Section, *keys: str) -> None:
    if sum(getattr(section, key) is not None for key in keys) != 1:
        raise ValueError(f"give it exactly one of {', '.join(keys)}")


def _refuse(section: Section, keys: set[str], reason: str) -> None:
    if given := sorted(keys & section.model_fields_set):
        raise ValueError(f'"{given[0]}" {reason}. Remove it')


class EmbedderChoice(Section):
    """`model` is a sentence-transformers name or folder, or "ngram"."""

    model: Name | None = None
    openai: Name | None = None
    python: Name | None = None
    url: Name | None = None
    api_key: Name | None = None
    dimensions: Count | None = None
    query_prefix: str = ""
    document_prefix: str = ""
    normalize: bool = False

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        _one_of(self, "model", "openai", "python")
        if not self.openai:
            _refuse(self, {"url", "api_key"}, 'is for "openai"')
        return self


class Chroma(Section):
    """With neither `path` nor `url`, it is a fresh index."""

    path: Name | None = None
    url: Name | None = None
    collection: Name | None = None
    tenant: Name = "default_tenant"
    database: Name = "default_database"
    timeout: Seconds | None = None
    metric: Metric = "cosine"
    hnsw: dict[Literal["ef_search", "ef_construction", "max_neighbors"], Count] = {}

    @model_validator(mode="after")
    def _fresh_or_existing(self) -> Self:
        if not self.url:
            _refuse(self, {"timeout"}, 'needs a "url"')
        if self.path or self.url:
            _one_of(self, "path", "url")
            _refuse(self, {"metric", "hnsw"}, "is read from an existing index")
        else:
            _refuse(self, {"collection", "tenant", "database"}, 'needs a "path" or a "url"')
        return self


class Faiss(Section):
    """With no `path`, it is a fresh index. `factory` and `params` are in FAISS's own words."""

    path: Name | None = None
    ids: Name | None = None
    metric: Metric = "cosine"
    factory: Name = "Flat"
    params: str = ""

    @model_validator(mode="after")
    def _fresh_or_existing(self) -> Self:
        if self.path:
            _refuse(self, {"metric", "factory"}, "is read from an existing index")
        else:
            _refuse(self, {"ids"}, 'needs a "path"')
        return self


class Search(Step):
    """A request with {{query}}, and where its reply holds the hits. The rest is within a hit."""

    name: Name = "search"
    safe: bool | None = True
    hits: JsonPath = "$"
    id: JsonPath | None = None
    score: JsonPath | None = None
    text: JsonPath | None = None
    metadata: JsonPath | None = None

    @model_validator(mode="after")
    def _sends_the_query(self) -> Self:
        if "query" not in self.slots:
            raise ValueError('it never sends the query. Put "{{query}}" in its "json" or "query"')
        if self.has_json and "method" not in self.model_fields_set:
            self.method = "POST"
        return self


class RetrieverChoice(Section):
    chroma: Chroma | None = None
    faiss: Faiss | None = None
    http: Search | None = None
    python: Name | None = None
    new_store: Name | None = None
    run: Name | None = None
    collection: Name | None = None
    vector: Name | None = None
    text: Name | None = None
    metric: Metric | None = None
    ids: Name | None = None
    timeout: Seconds | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        _one_of(self, *(key for key in type(self).model_fields if key not in OBJECT_SETTINGS))
        if not self.python:
            _refuse(self, OBJECT_SETTINGS, 'is for "python" here, and others take theirs within')
        return self

    @property
    def is_fresh(self) -> bool:
        chroma, faiss = self.chroma, self.faiss
        is_new = (chroma and not (chroma.path or chroma.url)) or (faiss and not faiss.path)
        return bool(is_new or self.new_store)


def _named_retriever(value: Any) -> Any:
    if isinstance(value, str) and value not in _FRESH:
        remedy = did_you_mean(value, _FRESH) or " Write chroma, faiss, or a mapping"
        raise ValueError(f'"{value}" is no retriever.{remedy}')
    return {value: {}} if isinstance(value, str) else value


_FILE_OR_LIST = Discriminator(lambda value: "<file>" if isinstance(value, str) else "<list>")
_Memory = Annotated[Memory, shorthand("text", str, Memory)]
_Query = Annotated[Query, shorthand("text", str, Query)]
_File = Annotated[Name, Tag("<file>")]


class Policy(Section):
    """How a retriever is asked, and how much it may change."""

    k: Depth = 10
    threshold: FiniteFloat | None = None
    scores: Literal["similarity", "distance"] = "similarity"
    min_effect: Share = 0.03
    significance: Share = 0.05
    min_overlap: Share = 0.9
    consistency: Consistency = "close"
    # The most memories that are looked up by their own text. Unset, all must be.
    own_text: Annotated[int, Field(ge=0)] | None = None
    # The value of a filter's field that marks a memory as everyone's.
    shared: Metadata = {}

    @field_validator("consistency", mode="before", json_schema_input_type=Consistency | bool)
    @classmethod
    def _from_switch(cls, value: Any) -> Any:
        return {"true": "close", "false": "off"}.get(str(value).lower(), value)

    def admits(self, score: float | None) -> bool:
        if self.threshold is None or score is None:
            return True
        return score <= self.threshold if self.scores == "distance" else score >= self.threshold


class Recall(Check, Policy):
    """A retriever and its queries."""

    retriever: Annotated[
        RetrieverChoice,
        BeforeValidator(
            _named_retriever, json_schema_input_type=Literal["chroma", "faiss"] | RetrieverChoice
        ),
    ]
    embedder: Annotated[EmbedderChoice | None, shorthand("model", str, EmbedderChoice)] = None
    memories: Annotated[_File | Annotated[list[_Memory], Tag("<list>")], _FILE_OR_LIST] = []
    queries: Annotated[_File | Annotated[list[_Query], Tag("<list>")], _FILE_OR_LIST] = []
    qrels: Name | None = None
    encoding: Name | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        chosen = self.retriever
        if (chosen.chroma or chosen.faiss or chosen.new_store) and not self.embedder:
            raise ValueError('it needs an "embedder": a model\'s name, or ngram for an offline one')
        if chosen.is_fresh and "memories" not in self.model_fields_set:
            raise ValueError('a fresh index needs "memories". Name a file, or list them')
        if (chosen.chroma or chosen.faiss) and self.scores == "distance":
            raise ValueError('Chroma and FAISS are scored by similarity here. Remove "scores"')
        if chosen.run and not (self.queries or self.qrels):
            raise ValueError('a run file needs "qrels" or "queries". Add one')
        return self

    def addresses(self) -> list[str]:
        chroma, http = self.retriever.chroma, self.retriever.http
        found = (chroma and chroma.url, http and http.address, self.embedder and self.embedder.url)
        return [address for address in found if isinstance(address, str)]
