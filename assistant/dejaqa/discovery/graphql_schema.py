"""A GraphQL schema, from a file or by introspection."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from graphql import (
    GraphQLError,
    GraphQLSchema,
    build_client_schema,
    build_schema,
    get_introspection_query,
)

from dejaqa.compare.values import plain
from dejaqa.discovery.session import Session
from dejaqa.errors import UsageError
from dejaqa.importers.documents import json_in, table
from dejaqa.suite.text import read_text

_SDL = (".graphql", ".graphqls", ".gql", ".sdl")
_MOST_MB = 32


def schema_in(file: Path) -> GraphQLSchema | None:
    """None for a file of another kind, such as OpenAPI."""
    is_sdl = file.suffix.lower() in _SDL
    if file.is_file() and file.stat().st_size > _MOST_MB * 2**20:
        raise UsageError(f"{file} is larger than {_MOST_MB} MB. Pass a part of the spec.")
    content = read_text(file)
    saved = table(plain(json_in(content))) if '"__schema"' in content else {}
    saved = table(saved.get("data", saved))
    if "__schema" in saved:
        return _built(saved, str(file))
    return _built(content, str(file)) if is_sdl else None


def _built(described: Any, source: str) -> GraphQLSchema:
    try:
        if isinstance(described, str):
            # A server's own directives, such as those of a federation, need not be declared.
            schema = build_schema(described, assume_valid=True)
        else:
            schema = build_client_schema(described)
        if schema.query_type and schema.query_type.fields:
            return schema
        cause = "it has no Query type"
    except (GraphQLError, TypeError, KeyError, AttributeError, ValueError, RecursionError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
    raise UsageError(f"{source} is no usable GraphQL schema: {cause}. Pass one with --spec.")


def introspect(session: Session, path: str) -> GraphQLSchema:
    reply = session.call({"path": path, "graphql": get_introspection_query(descriptions=False)})
    url, data = session.settings["base_url"] + path, table(table(reply.body).get("data"))
    if not data.get("__schema"):
        raise UsageError(
            f"{url} speaks GraphQL, but did not give its schema: {reply.said}. "
            "Pass the schema's file with --spec, or a credential with -H."
        )
    return _built(data, url)
