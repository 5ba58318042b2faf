"""Plausible values that are the same every time, and values just past a schema's bounds."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from dejaqa.compare.names import is_reference, words
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.discovery.operations import Api
from dejaqa.importers.documents import Table, members, text
from dejaqa.importers.openapi_schemas import stated_example
from dejaqa.importers.slots import map_texts

# In every text that is made up, so that it can be no existing record's name.
MARK = "dejaqa"
RUN = "run"
NO_UUID = "00000000-0000-4000-8000-000000000000"
_LABELS = ("birch", "alder", "cedar")
_LATER = {"end", "ends", "until", "to", "due", "expires", "out", "before"}
_BY_NAME = {
    "email": "{mark}@dejaqa.example",
    "url": "https://dejaqa.invalid/{n}",
    "date": "2040-0{month}-1{n}",
    "datetime": "2040-0{month}-1{n}T10:00:00Z",
    "time": "1{month}:0{n}:00",
    "uuid": NO_UUID[:-1] + "{n}",
    "phone": "+1202555014{n}",
    "color": "#00aab{n}",
    "currency": "EUR",
    "country": "DE",
    "timezone": "UTC",
    "decimal": "1{n}.35",
    "byte": "ZGVqYXFh",
    "ipv4": "192.0.2.1{n}",
    "duration": "PT1{n}M",
}
_SYNONYMS = {"uri": "url", "website": "url", "at": "datetime", "on": "date", "colour": "color"}
Refer = Callable[[str, Table], Any]
"""The slot for the record that a field names, or None."""


def unique(value: Any) -> Any:
    """With made-up texts that differ from pass to pass."""
    marked = re.compile(MARK + r"(?=[-_ ])")
    return map_texts(value, lambda own: marked.sub(MARK + "{{" + RUN + "}}", own))


class Values:
    """`n` tells the rows of one kind apart."""

    def __init__(self, api: Api, refer: Refer, noun: str = "", n: int = 0) -> None:
        self._api, self._refer, self._noun, self.n = api, refer, noun, n
        self._left = 300

    def body(self, schema: Table, is_full: bool, depth: int = 0) -> Any:
        """A full one leaves out only what has a default, so that defaults are seen."""
        if schema["type"] not in ("object", ""):
            return self.of("", schema, depth)
        found, needed = {}, members(schema.get("required"))
        for name, own in self._api.fields(schema).items():
            if name in needed:
                found[name] = self.of(name, own, depth + 1)
            elif is_full and (value := self._optional(name, own)) is not None:
                found[name] = value
        return found

    def _optional(self, name: str, schema: Table) -> Any:
        if name.lower() in ("id", "uuid", "pk") or schema.get("default") not in (None, "", []):
            return None
        if (linked := self._linked(name, schema)) is not None:
            return linked
        is_plain = schema["type"] in ("string", "integer", "number", "boolean")
        if not is_plain or is_reference(name) or is_secret_name(name) or schema.get("deprecated"):
            return None
        value = self.of(name, schema, 1)
        return None if "://" in text(value) or schema.get("format") == "binary" else value

    def _linked(self, name: str, schema: Table) -> Any:
        is_list = schema["type"] == "array"
        own = self._api.schema(schema.get("items")) if is_list else schema
        if own["type"] not in ("string", "integer") or "enum" in own:
            return None
        found = self._refer(name, own)
        return [found] if is_list and found is not None else found

    def of(self, name: str, schema: Table, depth: int = 0) -> Any:
        self._left -= 1
        kind, n = schema["type"], self.n
        if choices := [v for v in members(schema.get("enum", schema.get("const"))) if v]:
            return choices[n % len(choices)]
        if (linked := self._linked(name, schema)) is not None:
            return linked
        is_spent = depth > 6 or self._left < 0
        if kind == "array":
            own, count = self._api.schema(schema.get("items")), _bound(schema, "minItems") or 1
            return [] if is_spent else [self.of(name, own, depth + 1)] * min(int(count), 20)
        if kind == "object":
            return {} if is_spent else self.body(schema, False, depth + 1)
        if kind == "boolean":
            return n % 2 == 0
        if kind in ("integer", "number"):
            return _number(schema, 3 + 2 * n if kind == "integer" else 12.35 + 7 * n)
        return self._text(name, schema)

    def _text(self, name: str, schema: Table) -> str:
        n, said = self.n, words(name)
        label = _LABELS[n % 3] + str(n // 3 or "")
        mark = "-".join([MARK, *self._noun.split()[-1:], label])
        form = text(schema.get("format")).replace("-", "")
        forms = [_SYNONYMS.get(word, word) for word in (form, *said[-1:], *said[:1])]
        month = 3 if _LATER.intersection(said) else 1
        shaped = [_BY_NAME[f].format(mark=mark, n=n, month=month) for f in forms if f in _BY_NAME]
        if "base64" in text(schema.get("description")).lower():
            shaped.append(_BY_NAME["byte"])
        stated = stated_example(schema, self._api.refs)
        others = [f"{MARK}_{label}", f"{MARK}{label}", text(stated), f"1{n}.35", f"DQA-100{n}"]
        choices = [*shaped, mark, *others, f"DQ{'ABC'[n % 3]}", f"DQ{n}", f"1234{n}", "DE"]
        least, most = int(_bound(schema, "minLength") or 0), _bound(schema, "maxLength") or 999
        choices = [choice.ljust(min(least, 999), "x") for choice in choices if choice]
        fitting = (c for c in choices if len(c) <= most and _matches(schema.get("pattern"), c))
        return next(fitting, choices[0][: int(most)])


def _matches(pattern: Any, value: str) -> bool:
    with suppress(re.error, OverflowError):
        return bool(re.search(text(pattern), value))
    return True


def _bound(schema: Table, key: str) -> float | None:
    value = schema.get(key)
    return value if type(value) in (int, float) and abs(value or 0) < 2**31 - 1 else None


def _limits(schema: Table) -> tuple[float | None, float | None]:
    """The least and the most that it allows, to the nearest whole step."""
    found = []
    for key, step in (("inimum", 1), ("aximum", -1)):
        value, beyond = _bound(schema, f"m{key}"), _bound(schema, f"exclusiveM{key}")
        beyond = value if schema.get(f"exclusiveM{key}") is True else beyond
        value = value if beyond is None else beyond + step
        found.append(int(value) if value is not None and value == int(value) else value)
    return found[0], found[1]


def _number(schema: Table, wanted: float) -> float:
    least, most = _limits(schema)
    value = max(wanted, -math.inf if least is None else least + wanted % 7 // 2)
    value = value if most is None else min(value, most)
    if step := _bound(schema, "multipleOf"):
        value = math.ceil(value / step) * step
    return int(value) if schema["type"] == "integer" else round(value, 2)


def violations(schema: Table) -> Iterator[tuple[str, Any]]:
    """What is wrong with each value, and the value."""
    least, most = _limits(schema)
    if least is not None:
        yield "too small", least - 1
    if most is not None:
        yield "too large", most + 1
    if schema["type"] == "string" and (shortest := _bound(schema, "minLength")):
        yield "too short", "x" * min(int(shortest) - 1, 300)
    if (longest := _bound(schema, "maxLength")) and longest <= 300:
        yield "too long", "x" * (int(longest) + 1)
    if schema["type"] == "array" and _bound(schema, "minItems"):
        yield "empty", []
    if "enum" in schema or schema.get("format") in ("email", "date", "date-time"):
        yield "invalid", "not-valid"
    if least is None and schema["type"] in ("integer", "number") and "in" not in schema:
        yield "negative", -1


def broken_bodies(api: Api, schema: Table, body: Any) -> Iterator[tuple[str, Any]]:
    """Copies of a body that worked, each with one fault."""
    if isinstance(body, list) and body:
        inner = broken_bodies(api, api.schema(schema.get("items")), body[0])
        yield from ((fault, [value, *body[1:]]) for fault, value in inner)
    for name, own in api.fields(schema).items() if isinstance(body, dict) else ():
        if name in members(schema.get("required")):
            yield f"no {name}", {key: value for key, value in body.items() if key != name}
        if "{{" not in text(body.get(name)) or own["type"] == "array":
            yield from ((f"{name} {why}", body | {name: v}) for why, v in violations(own))
        inner = broken_bodies(api, own, body.get(name))
        yield from ((fault, body | {name: value}) for fault, value in inner)
