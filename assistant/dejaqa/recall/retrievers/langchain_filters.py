"""A query's filter, in the language of each LangChain store."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from dejaqa.errors import CallError
from dejaqa.recall.ranking import mismatched
from dejaqa.recall.retrievers.adapter import unfilterable
from dejaqa.recall.retrievers.base import Ask
from dejaqa.recall.retrievers.chroma import where_of
from dejaqa.recall.retrievers.lancedb import sql_filter
from dejaqa.recall.retrievers.qdrant import native_filter

Options = dict[str, Any]
_FILTERING = re.compile(r"(?:\w+_)?filters?|where(?:_str)?|expr")


def kinds_of(thing: Any) -> set[str]:
    return {kind.__name__ for kind in type(thing).__mro__}


def _predicate(_: Any, filter_: Mapping[str, Any]) -> Options:
    return {"filter": lambda document: not mismatched(document.metadata, filter_)}


def _qdrant(store: Any, filter_: Mapping[str, Any]) -> Options:
    prefix = f"{store.metadata_payload_key}."
    return {
        "filter": native_filter({prefix + n.removeprefix(prefix): v for n, v in filter_.items()})
    }


def _lancedb(store: Any, filter_: Mapping[str, Any]) -> Options:
    return {"filter": sql_filter(store.get_table().schema, filter_), "prefilter": True}


def _milvus(_: Any, filter_: Mapping[str, Any]) -> Options:
    if odd := [name for name in filter_ if not name.isidentifier()]:
        raise CallError(f'a filter names "{odd[0]}", which is no field of Milvus. Correct it.')
    tests = (f"{name} == {json.dumps(v, ensure_ascii=False)}" for name, v in filter_.items())
    return {"expr": " and ".join(tests)}


def _elasticsearch(_: Any, filter_: Mapping[str, Any]) -> Options:
    terms = ({f"metadata.{n}{'.keyword' * isinstance(v, str)}": v} for n, v in filter_.items())
    return {"filter": [{"term": term} for term in terms]}


_LANGUAGES: dict[str, Callable[[Any, Mapping[str, Any]], Options]] = {
    "Chroma": lambda _, filter_: {"filter": where_of(filter_)},
    "ElasticsearchStore": _elasticsearch,
    "InMemoryVectorStore": _predicate,
    "LanceDB": _lancedb,
    "Milvus": _milvus,
    "Qdrant": _qdrant,
    "QdrantVectorStore": _qdrant,
}


def store_filter(store: Any, ask: Ask) -> Options:
    """The keywords for its search. Any other store is told in the form that its signature asks."""
    if not ask.filter:
        return {}
    if known := kinds_of(store) & _LANGUAGES.keys():
        return _LANGUAGES[min(known)](store, ask.filter)
    methods = (getattr(store, f"similarity_search{end}", None) for end in ("_with_score", ""))
    every = [p for m in filter(None, methods) for p in inspect.signature(m).parameters.values()]
    declared = [p for p in every if _FILTERING.fullmatch(p.name)]
    if not declared and any(p.kind is p.VAR_KEYWORD for p in every):
        return {"filter": dict(ask.filter)}
    for parameter in declared:
        form = str(parameter.annotation).lower()
        takes_mapping = re.search(r"(?<!list\[)(?<!list\[typing\.)\b(dict|mapping)\b", form)
        if takes_mapping or re.search(r"_empty|^(typing\.)?(optional\[)?any\b", form):
            return {parameter.name: dict(ask.filter)}
        if "callable" in form:
            return {parameter.name: _predicate(store, ask.filter)["filter"]}
    raise unfilterable(store, ask)


def filtered(retriever: Any, ask: Ask) -> Any:
    """A stand-in whose `invoke` adds the query's filter to the retriever's own."""
    # How the user's own class hands a filter on is part of what is being checked.
    is_stock = type(retriever).__module__.startswith("langchain")
    for name in ("bound", "base_retriever") if is_stock else ():
        if inner := getattr(retriever, name, None):
            return retriever.model_copy(update={name: filtered(inner, ask)})
    if is_stock and (parts := getattr(retriever, "retrievers", None)):
        return retriever.model_copy(update={"retrievers": [filtered(one, ask) for one in parts]})
    own = getattr(retriever, "search_kwargs", None)
    if (store := getattr(retriever, "vectorstore", None)) is not None:
        told = {
            name: _joined(store, own[name], new, ask.filter) if own and own.get(name) else new
            for name, new in store_filter(store, ask).items()
        }
    else:
        search = getattr(retriever, "_get_relevant_documents", getattr(retriever, "func", None))
        names = inspect.signature(search).parameters.keys() if search else set()
        told = dict(ask.filter) if ask.filter.keys() <= names else {"filter": dict(ask.filter)}
    # LangChain drops the keywords of a retriever that declares none.
    if getattr(retriever, "_expects_other_args", True):
        return SimpleNamespace(invoke=partial(retriever.invoke, **told))
    if not is_stock or store is None or own is None:
        raise unfilterable(retriever, ask)
    return retriever.model_copy(update={"search_kwargs": own | told})


def _joined(store: Any, own: Any, new: Any, filter_: Mapping[str, Any]) -> Any:
    """Where both are mappings that name one field, the query's value stands."""
    if isinstance(own, Mapping) and isinstance(new, Mapping):
        if "$and" not in own and "Chroma" not in kinds_of(store):
            return {**own, **new}
        kept = [clause for clause in own.get("$and", [own]) if not clause.keys() <= filter_.keys()]
        return {"$and": [*kept, new]} if kept else new
    if callable(own):
        # FAISS hands its function the metadata, and other stores the document.
        return lambda one: (
            own(one) and not mismatched(one if isinstance(one, Mapping) else one.metadata, filter_)
        )
    if "LanceDB" in kinds_of(store) and isinstance(own, Mapping):
        own = _lancedb(store, own)["filter"]
    if isinstance(new, str):
        return f"({own}) and ({new})"
    if hasattr(new, "must"):
        return type(new)(must=[own, new])
    return own + new if isinstance(new, list) else own & new
