"""Which fields of Query a GraphQL request asks for, and which of them its answer holds."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from dejaqa.compare.values import Json, as_object
from dejaqa.operations import Miss
from dejaqa.suite.request import Step
from dejaqa.suite.templates import fill


def asked_by(step: Step) -> dict[str, str] | None:
    """Each field, by its key in the answer. None for a request of another kind."""
    if step.graphql:
        return _root_fields(step.graphql.query, step.graphql.operation)
    sent = as_object(step.json_body) if step.is_graphql else {}
    query, name = sent.get("query"), sent.get("operationName")
    return _root_fields(query, str(name or "")) if isinstance(query, str) else None


def answered(asked: dict[str, str], body: Json) -> dict[str, Miss | None]:
    """Why the answer does not hold each field, or None where it does."""
    data, errors = as_object(as_object(body).get("data")), as_object(body).get("errors")
    paths = [as_object(error).get("path") for error in errors] if isinstance(errors, list) else []
    # An error with no path is about the whole query.
    erring = {str(path[0]) if isinstance(path, list) and path else None for path in paths}
    found: dict[str, Miss | None] = {}
    for key, name in asked.items():
        miss = Miss.ERRORS if erring & {key, None} else Miss.NULL if data.get(key) is None else None
        found[name] = found.get(name, miss) and miss
    return found


@lru_cache(maxsize=1024)
def _root_fields(template: str, operation: str | None) -> dict[str, str] | None:
    # It is slow to load, and most suites have no use for it.
    import graphql

    try:
        # A bare name is valid wherever a slot may stand for a value.
        document = graphql.parse(fill(template, lambda _: "slot"), no_location=True)
    except (graphql.GraphQLError, RecursionError):
        return None
    chosen = graphql.get_operation_ast(document, operation or None)
    is_query = chosen and chosen.operation is graphql.OperationType.QUERY
    fragments = {
        node.name.value: node
        for node in document.definitions
        if isinstance(node, graphql.FragmentDefinitionNode)
    }
    due: list[Any] = [chosen] if is_query else []
    found = {}
    for node in due:
        if isinstance(node, graphql.FieldNode):
            found[(node.alias or node.name).value] = node.name.value
        elif isinstance(node, graphql.FragmentSpreadNode):
            due += filter(None, [fragments.pop(node.name.value, None)])
        else:
            due += node.selection_set.selections
    return found
