"""Finding stored responses that look like a given one: by shape in Chroma, then by their values."""

from __future__ import annotations

import hashlib
from functools import partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, func, select

from dejaqa.compare.names import endpoint_of
from dejaqa.compare.response import Response, read_body
from dejaqa.compare.shapes import overlap, shape_features, shape_of, spots, terms_of
from dejaqa.compare.values import Json, brief, dump, type_of
from dejaqa.history.baselines import current_versions, load_baselines
from dejaqa.history.database import Database
from dejaqa.history.records import Address
from dejaqa.history.responses import load_responses
from dejaqa.history.schema import (
    baseline_samples,
    bodies,
    requests,
    responses,
    shape_fields,
    shapes,
)
from dejaqa.history.search.embeddings import HashedFeatures
from dejaqa.history.search.index import Document, Index, Source
from dejaqa.records import Baseline, Match

if TYPE_CHECKING:
    from langchain_chroma import Chroma

_LONGEST_DOCUMENT = 32_000
_SHAPES_SEARCHED = 20
_GISTS_PER_SHAPE = 200
_MOST_NAMES = 200
_LEAST_LIKENESS = 0.3


def _document(text: str, kind: str) -> str:
    if len(text) <= _LONGEST_DOCUMENT:
        return text or " "
    if kind != "json":
        return text[:_LONGEST_DOCUMENT]
    return dump(_sketch(read_body(text, "application/json").value))


def _sketch(value: Json) -> Json:
    """The same shape in less space: short strings, and only the members that add a path."""
    if isinstance(value, dict):
        return {name: _sketch(child) for name, child in value.items()}
    if not isinstance(value, list):
        return brief(value, 200) if isinstance(value, str) else value
    kept: list[Json] = []
    seen: set[tuple[str, str]] = set()
    for member in value:
        paths = {(spot.path, type_of(spot.value)) for spot in spots(member)}
        if not paths <= seen:
            kept.append(_sketch(member))
            seen |= paths
    return kept


def shape_source(database: Database) -> Source:
    """One entry per endpoint, status and shape, since equal vectors crowd out all others."""

    def document(row: Row[Any]) -> Document:
        text = _document(row.text, row.kind)
        return text, {"endpoint": row.endpoint, "status": row.status, "features": _digest(text)}

    query, embedder = select(shapes, bodies.c.text).join(bodies), partial(HashedFeatures, _features)
    return Source(database, "responses", query, document, "shapes-1", embedder)


def count_indexed_shapes(database: Database, index: Index) -> int:
    return index.use(shape_source(database), lambda vectors: len(vectors.get(include=[])["ids"]))


def _features(document: str) -> set[str]:
    return shape_features(read_body(document, ""))


def _digest(document: str) -> str:
    return hashlib.sha256(ascii(sorted(_features(document))).encode()).hexdigest()[:16]


def _nearest_shapes(
    database: Database, index: Index, response: Response, endpoint: str | None = None
) -> list[int]:
    source, query = shape_source(database), _document(response.text, response.body.kind)
    if not source.newest():
        return []
    same: dict[str, Any] = {"features": _digest(query)}
    only: Any = {"endpoint": endpoint} if endpoint else None

    def search(vectors: Chroma) -> list[str | None]:
        # The vector search is approximate, and the very same shape must never be missed.
        exact = vectors.get(where={"$and": [same, only]} if only else same, limit=_SHAPES_SEARCHED)
        return [
            *exact["ids"],
            *(found.id for found in vectors.similarity_search(query, _SHAPES_SEARCHED, only)),
        ]

    found = [int(shape_id) for shape_id in index.use(source, search) if shape_id]
    with database.read() as connection:
        return list(dict.fromkeys(found + _sharing_names(connection, response, endpoint)))


def _sharing_names(connection: Connection, response: Response, endpoint: str | None) -> list[int]:
    """Among hundreds of unrelated shapes, all equally far apart, Chroma's graph loses its way."""
    names = sorted({name for _, name, _ in shape_of(response.body) if name})[:_MOST_NAMES]
    query = select(shapes.c.id).join(shape_fields).where(shape_fields.c.name.in_(names))
    query = query.where(shapes.c.endpoint == endpoint) if endpoint else query
    most_shared = func.count(shape_fields.c.name.distinct()).desc()
    ranked = query.group_by(shapes.c.id).order_by(most_shared, shapes.c.id.desc())
    return list(connection.scalars(ranked.limit(_SHAPES_SEARCHED)))


def find_similar(database: Database, index: Index, response: Response, limit: int) -> list[Match]:
    shape_ids = _nearest_shapes(database, index, response)
    features, terms = shape_features(response.body), terms_of(response)
    matches = []
    with database.read() as connection:
        for shape_id in shape_ids:
            matches += _matches_of_shape(connection, shape_id, features, terms)
    if response.body.kind != "json":
        matches = [match for match in matches if match.value_likeness > 0]
    matches.sort(key=lambda m: (m.shape_likeness + m.value_likeness, m.response.id), reverse=True)
    return matches[:limit]


def _matches_of_shape(
    connection: Connection, shape_id: int, features: set[str], terms: set[str]
) -> list[Match]:
    newest = func.max(responses.c.id)
    gists = (
        select(newest, func.count())
        .where(responses.c.shape_id == shape_id)
        .group_by(responses.c.gist)
    )
    latest = connection.execute(gists.order_by(newest.desc()).limit(_GISTS_PER_SHAPE))
    counts = dict(latest.all())
    stored = load_responses(connection, counts)
    likeness = overlap(features, shape_features(stored[max(stored)].body)) if stored else 0
    if likeness < _LEAST_LIKENESS:
        return []
    owners = select(
        responses.c.id,
        responses.c.run_id,
        requests.c.suite,
        requests.c.environment,
        requests.c.name,
    )
    return [
        Match(
            row.suite,
            row.environment,
            row.name,
            row.run_id,
            stored[row.id],
            round(likeness, 2),
            round(overlap(terms, terms_of(stored[row.id])), 2),
            counts[row.id],
        )
        for row in connection.execute(owners.join(requests).where(responses.c.id.in_(counts)))
    ]


def find_sibling(
    database: Database, index: Index, response: Response, address: Address
) -> Baseline | None:
    """The accepted baseline, in any suite, of the nearest response from the same endpoint."""
    endpoint = endpoint_of(response.method, response.url)
    with database.read() as connection:
        if connection.scalar(select(shapes.c.id).filter_by(endpoint=endpoint).limit(1)) is None:
            return None
    shape_ids = _nearest_shapes(database, index, response, endpoint)
    accepted = (
        select(baseline_samples.c.baseline_id, requests.c.suite, requests.c.name)
        .join(responses, responses.c.id == baseline_samples.c.response_id)
        .join(requests)
        .where(requests.c.environment == address.environment)
        .order_by(baseline_samples.c.id.desc())
    )
    with database.read() as connection:
        for shape_id in shape_ids:
            for row in connection.execute(
                accepted.where(responses.c.shape_id == shape_id).limit(20)
            ).all():
                home = Address(row.suite, address.environment, address.line)
                version = current_versions(connection, home).get(row.name)
                if version and version.id == row.baseline_id:
                    return load_baselines(connection, [version], address.line)[0]
    return None
