"""One retriever, asked and judged. This is the engine that suites, tests and scripts share."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dejaqa.errors import ForeignError, UsageError, did_you_mean
from dejaqa.findings import Finding, Kind
from dejaqa.recall.diagnosis import Cause, Diagnosis
from dejaqa.recall.inputs.files import Source, load_memories, load_queries
from dejaqa.recall.judge import Evaluation, Judge
from dejaqa.recall.movement import as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation, Observer
from dejaqa.recall.retrievers.base import DimensionError
from dejaqa.recall.retrievers.table import as_retriever
from dejaqa.recall.snapshot import Snapshot
from dejaqa.suite.recall import Policy
from dejaqa.suite.recall_queries import Memory, Query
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
) -> Evaluation:
    """`retriever` is a Retriever, a LangChain vector store or retriever, or a function.

    `memories` are those that it should hold. A fresh index knows its own.
    """
    known = load_memories(memories)
    policy = policy or Policy()
    opened = as_retriever(retriever, embedder, known, scores=policy.scores)
    known = known or list(opened.memories.values())
    asked, old = load_queries(queries), None if baseline is None else Snapshot.read(baseline)
    _refuse_slips(asked, known)
    try:
        seen = Observer(policy, known).observe(opened, asked)
    except DimensionError as error:
        return _unsearchable(redact(str(error)))
    except ForeignError as error:
        if not _TWO_DIMENSIONS.match(error.said):
            raise
        return _unsearchable(redact(error.said))
    if not (asked or seen.lookups):
        raise UsageError('there is nothing to check. Give it "queries" or "memories".')
    found = Judge(opened, seen, policy, _names(seen, known, old, redact), old).evaluation()
    found.findings = [_redacted(finding, redact) for finding in found.findings]
    found.notes = [redact(note) for note in (*found.notes, *_blind_spots(seen, known))]
    return found


def _refuse_slips(queries: list[Query], memories: list[Memory]) -> None:
    """A misspelt filter or forbidden id matches nothing, and so would pass whatever leaks."""
    ids = {memory.id.casefold(): memory.id for memory in memories}
    keys = {key for memory in memories for key in memory.metadata}
    for query in queries:
        for id_ in (id_ for id_ in query.never if ids.get(id_.casefold(), id_) != id_):
            if all(memory.id != id_ for memory in memories):
                raise UsageError(
                    f'"never" names "{id_}", and the memory is "{ids[id_.casefold()]}". Correct it.'
                )
        for key in query.filter.keys() - keys if keys else ():
            remedy = did_you_mean(key, keys) or f" They have: {listing(sorted(keys), 8)}."
            raise UsageError(f'a filter names "{key}", which no memory has.{remedy}')


def _blind_spots(seen: Observation, memories: list[Memory]) -> list[str]:
    ids, notes = {memory.id for memory in memories}, []
    if strange := sorted(
        {id_ for query in seen.queries for id_ in query.never} - ids if ids else ()
    ):
        notes.append(f'"never" names {listing(strange, 3)}, which `memories` does not list.')
    unseen = {
        key
        for query, ranking in zip(seen.queries, seen.passes[0].rankings, strict=True)
        for key in query.filter
        if any(key not in hit.metadata for hit in ranking.hits)
    }
    if unseen:
        notes.append(
            f"Warning: hits do not show their {listing(sorted(unseen), 3)}, so a leak through that "
            "filter would go unnoticed. List `memories` with it, or name ids under `never`."
        )
    return notes


def _unsearchable(evidence: str) -> Evaluation:
    message = "no query can be answered. Rebuild the index, or go back to its embedder"
    failure = Finding(Kind.EXPECTATION, None, as_text({"searchable": True}), None, message)
    return Evaluation([failure, Diagnosis(Cause.DIMENSIONS, evidence).finding()])


def _names(
    seen: Observation, memories: list[Memory], old: Snapshot | None, redact: Callable[[str], str]
) -> Names:
    texts = dict(old.excerpts) if old else {}
    texts |= {query.within[0]: query.text for query, _ in seen.lookups}
    texts |= {memory.id: memory.text for memory in memories}
    texts |= {h.id: h.text for one in seen.passes for r in one.rankings for h in r.whole if h.text}
    return Names(texts, redact)


def _redacted(finding: Finding, redact: Callable[[str], str]) -> Finding:
    before, after, detail = (
        t and redact(t) for t in (finding.before, finding.after, finding.detail)
    )
    message, ids = redact(finding.message), tuple(map(redact, finding.memories))
    return replace(
        finding, before=before, after=after, detail=detail, message=message, memories=ids
    )
