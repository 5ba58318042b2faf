"""One retriever, asked and judged. This is the engine that suites, tests and scripts share."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dejaqa.errors import ForeignError, UsageError, did_you_mean
from dejaqa.findings import Finding, Kind
from dejaqa.recall.catalog import Catalog
from dejaqa.recall.diagnosis import Cause, Diagnosis
from dejaqa.recall.filters import try_filters
from dejaqa.recall.gaps import search_for_forbidden
from dejaqa.recall.inputs.files import Source, load_memories, load_queries
from dejaqa.recall.judge import Evaluation, Judge
from dejaqa.recall.movement import as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import observe
from dejaqa.recall.retrievers.base import DimensionError
from dejaqa.recall.retrievers.table import as_retriever
from dejaqa.recall.searcher import Searcher
from dejaqa.recall.snapshot import Snapshot
from dejaqa.suite.recall import OBJECT_SETTINGS, Policy
from dejaqa.suite.recall_queries import Memory, Query
from dejaqa.suite.validation import validated
from dejaqa.wording import listing

# How a foreign store says it, as in "expecting embedding with dimension of 384, got 768".
_TWO_DIMENSIONS = re.compile(r"(?=.*\bdim(ension)?s?\b)(\D*\b\d+\b){2}", re.IGNORECASE)


def evaluate(
    retriever: Any,
    queries: Source = (),
    *,
    memories: Source = (),
    embedder: Any = None,
    baseline: str | None = None,
    policy: Policy | None = None,
    redact: Callable[[str], str] = str,
    k: int | None = None,
    **settings: Any,
) -> Evaluation:
    """`retriever` is anything that `as_retriever` takes, such as a vector store or a function.

    `memories` are those that it should hold. A fresh index knows its own. `k` and `settings`, such
    as `threshold` or `collection`, are as in a suite.
    """
    known = load_memories(memories)
    adapting = {name: settings.pop(name) for name in OBJECT_SETTINGS if name in settings}
    policy = _policy(policy or Policy(), settings | ({} if k is None else {"k": k}))
    opened = as_retriever(retriever, embedder, known, scores=policy.scores, **adapting)
    known = known or list(opened.memories.values())
    asked, old = load_queries(queries), None if baseline is None else Snapshot.read(baseline)
    _refuse_slips(asked, known)
    catalog = Catalog(known, (label for query in asked for label in query.labels))
    try:
        seen = observe(Searcher(opened, policy, catalog), asked, known)
    except DimensionError as error:
        return _unsearchable(redact(str(error)))
    except ForeignError as error:
        if not _TWO_DIMENSIONS.match(error.said):
            raise
        return _unsearchable(redact(error.said))
    if not (asked or seen.lookups):
        raise UsageError('there is nothing to check. Give it "queries" or "memories".')
    old_ids = old.ids if old else set()
    seen.queries = [catalog.with_lists_split(query, old_ids) for query in asked]
    search_for_forbidden(seen)
    names = Names(ChainMap(catalog.texts, dict(old.excerpts) if old else {}), redact)
    filters = try_filters(seen, names)
    found = Judge(seen, names, old).evaluation(filters)
    found.findings = [_redacted(finding, redact) for finding in found.findings]
    found.notes, found.gaps = list(map(redact, found.notes)), list(map(redact, found.gaps))
    return found


def _policy(given: Policy, settings: dict[str, Any]) -> Policy:
    usual = {name: getattr(given, name) for name in Policy.model_fields}
    return validated(Policy, usual | settings, "the settings") if settings else given


def _refuse_slips(queries: list[Query], memories: list[Memory]) -> None:
    """A misspelt filter or forbidden id matches nothing, and so would pass whatever leaks."""
    ids = {memory.id.casefold(): memory.id for memory in memories}
    keys = {key for memory in memories for key in memory.metadata}
    for query in queries:
        for id_ in (id_ for id_ in query.forbidden if ids.get(id_.casefold(), id_) != id_):
            if all(memory.id != id_ for memory in memories):
                raise UsageError(
                    f'"never" names "{id_}", and the memory is "{ids[id_.casefold()]}". Correct it.'
                )
        for key in query.filter.keys() - keys if keys else ():
            remedy = did_you_mean(key, keys) or f" They have: {listing(sorted(keys), 8)}."
            raise UsageError(f'a filter names "{key}", which no memory has.{remedy}')


def _unsearchable(evidence: str) -> Evaluation:
    message = "no query can be answered. Rebuild the index, or go back to its embedder"
    failure = Finding(Kind.EXPECTATION, None, as_text({"searchable": True}), None, message)
    return Evaluation([failure, Diagnosis(Cause.DIMENSIONS, evidence).finding()])


def _redacted(finding: Finding, redact: Callable[[str], str]) -> Finding:
    before, after, detail = (
        t and redact(t) for t in (finding.before, finding.after, finding.detail)
    )
    message, ids = redact(finding.message), tuple(map(redact, finding.memories))
    return replace(
        finding, before=before, after=after, detail=detail, message=message, memories=ids
    )
