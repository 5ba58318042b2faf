"""OpenAPI's dialects of JSON Schema as one, with only what a stored response can be held to."""

from __future__ import annotations

from typing import Any

from dejaqa.compare.values import Number, plain
from dejaqa.importers.documents import Table, is_on, members, table, tables
from dejaqa.spec.reading import Spec

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
# Not the length of a list, since pages are joined, nor `format` and `pattern`, which have dialects.
LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength")


class Schemas:
    """Every reference becomes one into `$defs`, so the validator has nothing to fetch."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._definitions: Table = {}
        self._due: list[Table] = []

    def standard(self, written: Any) -> Table:
        schema = self._schema(written)
        while self._due:
            target = self._due.pop()
            self._definitions[str(id(target))] = self._schema(target)
        return schema | {"$defs": self._definitions}

    def _schema(self, node: Any) -> Table:
        written = table(node)
        schema = self._reference(written) if "$ref" in written else self._keywords(written)
        choices = [*tables(written.get("anyOf")), *tables(written.get("oneOf"))]
        others = [choice for choice in choices if choice.get("type") != "null"]
        # Redaction may leave a value that fits two, so `oneOf` asks for no more than `anyOf`.
        if others[1:]:
            schema["anyOf"] = list(map(self._schema, others))
        elif others:
            schema["allOf"] = [*schema.get("allOf", ()), self._schema(others[0])]
        # Swagger 2 has no way to allow null, so it forbids none.
        is_nullable = self._spec.is_swagger or len(others) < len(choices)
        if is_nullable or is_on(written.get("nullable", written.get("x-nullable"))):
            return {"if": {"type": "null"}, "else": schema}
        return schema

    def _reference(self, written: Table) -> Table:
        if not (target := self._spec.refs.target(written)):
            return {}
        if (name := str(id(target))) not in self._definitions:
            self._definitions[name] = {}
            self._due.append(target)
        return {"$ref": f"#/$defs/{name}"}

    def _keywords(self, written: Table) -> Table:
        properties, extra = table(written.get("properties")), written.get("additionalProperties")
        schema: Table = {
            key: plain(written[key]) for key in LIMITS if isinstance(written.get(key), Number)
        }
        if (types := members(written.get("type"))) and all(t is None or t in _TYPES for t in types):
            schema["type"] = [name or "null" for name in types]
        if choices := [written["const"]] if "const" in written else members(written.get("enum")):
            schema["enum"] = plain(choices)
        schema["required"] = [
            name
            for name in members(written.get("required"))
            if isinstance(name, str)
            and not is_on(self._spec.refs.resolved(properties.get(name)).get("writeOnly"))
        ]
        schema["properties"] = {name: self._schema(child) for name, child in properties.items()}
        if extra is not None and "patternProperties" not in written:
            schema["additionalProperties"] = extra is not False and self._schema(extra)
        if "items" in written and "prefixItems" not in written:
            schema["items"] = self._schema(written["items"])
        if parts := tables(written.get("allOf")):
            schema["allOf"] = list(map(self._schema, parts))
        return schema
