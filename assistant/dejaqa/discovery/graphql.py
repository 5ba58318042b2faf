"""Finding a service's GraphQL endpoint, alone or beside its OpenAPI operations."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from graphql import GraphQLSchema

from dejaqa.discovery.exploring import Explored
from dejaqa.discovery.graphql_queries import Queries
from dejaqa.discovery.graphql_schema import introspect, schema_in
from dejaqa.discovery.login import Entrance, User
from dejaqa.discovery.operations import Api
from dejaqa.discovery.session import Session
from dejaqa.errors import UsageError
from dejaqa.importers.documents import Table, table
from dejaqa.suite.templates import literal

_USUAL = ("/graphql", "/graphql/", "/api/graphql", "/api/graphql/", "/v1/graphql")
_PROBE = "{ __typename }"


def _is_endpoint(address: str) -> bool:
    return address.rstrip("/").lower().endswith(("/graphql", "/gql"))


def find_endpoint(session: Session, auth: Table | None) -> str | None:
    """Its path. `auth` is tried where the address asks for a login."""
    for path in [""] if _is_endpoint(session.settings["base_url"]) else _USUAL:
        session.checkpoint()
        reply = session.call({"path": path, "graphql": _PROBE})
        if reply.status in (401, 403) and auth:
            reply = session.call({"path": path, "graphql": _PROBE, "auth": auth})
        body = table(reply.body)
        if "__typename" in table(body.get("data")) or (reply.ok and body.get("errors")):
            return path
    return None


def explore_at(
    session: Session, path: str, schema: GraphQLSchema | None, users: list[User]
) -> Explored:
    if users:
        Entrance(session, None, [{"path": path, "graphql": _PROBE}]).enter(users)
    return Queries(session, path, schema or introspect(session, path)).explore()


def explore_named(session: Session, spec: str | None, users: list[User]) -> Explored | None:
    """None unless --spec or the base URL says that it is GraphQL."""
    base = session.settings["base_url"]
    if spec and spec.startswith(f"{base}/") and _is_endpoint(spec):
        return explore_at(session, literal(spec.removeprefix(base)), None, users)
    schema = schema_in(Path(spec)) if spec and "://" not in spec else None
    if not schema and (spec or not _is_endpoint(base)):
        return None
    if (path := find_endpoint(session, users[0].basic if users else None)) is None:
        raise UsageError(
            f"No GraphQL endpoint answered at {base}. Check that it is running, end the base URL "
            "with the endpoint's path, and pass --user or -H if it needs a login."
        )
    return explore_at(session, path, schema, users)


def explore_beside(
    session: Session, api: Api, users: list[User], explore_rest: Callable[[], Explored]
) -> Explored:
    """A framework may list the endpoint in its OpenAPI document, which tells nothing of it."""
    paths = [op.path for op in api.operations if op.method == "POST" and _is_endpoint(op.path)]
    if not paths or "{" in paths[0]:
        return explore_rest()
    path = api.prefix + paths[0]
    api.operations = [op for op in api.operations if op.path != paths[0]]
    if not api.operations:
        return explore_at(session, path, None, users)
    found = explore_rest()
    try:
        queries = explore_at(session, path, None, [])
    except UsageError as error:
        queries = Explored({f"POST {paths[0]}": []}, {f"POST {paths[0]}": f"no schema: {error}"})
    found.operations |= queries.operations
    found.reasons |= queries.reasons
    return found
