"""Expectations that hold only because nothing could have broken them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejaqa.errors import did_you_mean
from dejaqa.recall.catalog import Catalog, plain
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.searcher import made_up
from dejaqa.suite.recall_queries import Query
from dejaqa.wording import listing

_MOST_COMPARED = 2000


def emptiness(seen: Observation) -> Iterator[str]:
    forbids = any(q.forbidden or q.nothing or q.max_score is not None for q in seen.queries)
    if forbids and not seen.searcher.returned:
        yield (
            "no search returned anything, which an empty or broken index would do too. "
            "Fill the index, list its `memories`, or add a query that finds one"
        )


def search_for_forbidden(seen: Observation) -> None:
    """A memory that is rightly kept from a query must be found some other way."""
    searcher = seen.searcher
    filters = list({str(q.filter): q.filter for q in seen.queries}.values())[:8]
    for query in seen.queries if searcher.retriever.is_live else ():
        for label in query.forbidden:
            searches = [(label, query.filter), (query.text, {}), (label, {})]
            for text, filter_ in [*searches, *((label, other) for other in filters)]:
                if not searcher.catalog.ids_of(label):
                    searcher.attempt([made_up(text.strip("*") or text, filter_)])


def hint(label: str, catalog: Catalog, names: Names) -> str:
    """A sentence to append, where a label that names nothing comes close."""
    texts = list(catalog.texts.values())
    if any(plain(label) in plain(text) for text in texts):
        return f' For a part of a text, write "*{names.excerpt(label)}*".'
    return did_you_mean(label, map(names.redact, texts[:_MOST_COMPARED]))


def _form(id_: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", id_))


def unknown_labels(seen: Observation, names: Names) -> tuple[list[str], list[str]]:
    """Gaps and notes. An id of the retriever's own form is taken for a deleted memory's."""
    catalog = seen.searcher.catalog
    never = {label: None for q in seen.queries for label in q.never if not catalog.ids_of(label)}
    gone = {label: None for q in seen.queries for label in q.gone if not catalog.ids_of(label)}
    forms = {_form(id_) for id_ in catalog.own_ids if never or gone}
    shows_content = any(hit.aliases for hit in catalog.hits.values())
    gaps = [
        f'"never" names "{names.excerpt(label)}", which is no known memory\'s id, text or source.'
        f"{hint(label, catalog, names)} Correct it, list the memory under `memories`, or if it "
        "was deleted, write it under `gone`"
        for label in never
        if _form(label) not in forms
    ] + [
        f'"gone" names "{names.excerpt(label)}", and hits show only ids, which look different. '
        "Name its id, or return each hit's text"
        for label in gone
        if _form(label) not in forms and not shows_content
    ]
    deleted = [names.excerpt(label) for label in never if _form(label) in forms]
    note = f'"never" names {listing(deleted, 3)}, which no memory has: taken as deleted.'
    return gaps[:3], [note] * bool(deleted) + _unfound(seen.queries, catalog, names)


def _unfound(queries: list[Query], catalog: Catalog, names: Names) -> list[str]:
    """Labels may name more than an index holds, but a text is more likely mistyped."""
    texts = [one for q in queries for one in q.relevant if " " in one and not catalog.ids_of(one)]
    if not texts:
        return []
    shown = listing([f'"{names.excerpt(text)}"' for text in dict.fromkeys(texts)], 3)
    return [f'"relevant" names {shown}, which no search found.{hint(texts[0], catalog, names)}']
