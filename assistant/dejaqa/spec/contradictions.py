"""Where stored responses are not as the spec says."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from dejaqa.compare.response import Response
from dejaqa.compare.values import brief, field_path, parse, plain, type_label
from dejaqa.operations import Contradiction, Operation
from dejaqa.spec.reading import Spec
from dejaqa.spec.schemas import LIMITS, Schemas

_MOST_ERRORS = 2000
# What stands in the store for a secret or for personal data, as a text and as a number.
_MARK = re.compile("<(redacted|personal)[:>]")
_MASKED_NUMBER = re.compile(r"0(\.0+)?|1\d{8}(\.\d+)?|99999\d{16}")
_Problem = tuple[str | None, str]


def _unless_masked(keyword: Callable[..., Any]) -> Callable[..., Any]:
    def check(validator: Any, stated: Any, value: Any, schema: Any) -> Any:
        is_number = isinstance(value, int | float) and _MASKED_NUMBER.fullmatch(str(value))
        is_masked = is_number or (isinstance(value, str) and _MARK.search(value))
        return () if is_masked else keyword(validator, stated, value, schema)

    return check


def _type(validator: Any, stated: list[str], value: Any, schema: Any) -> Any:
    """The hash of 4.0 is no whole number."""
    is_hash = isinstance(value, float) and _MASKED_NUMBER.fullmatch(str(value))
    if is_hash and "integer" in stated:
        return ()
    return Draft202012Validator.VALIDATORS["type"](validator, stated, value, schema)


_extend: Callable[..., Any] = validators.extend
_Validator = _extend(
    Draft202012Validator,
    {key: _unless_masked(Draft202012Validator.VALIDATORS[key]) for key in ("enum", *LIMITS)}
    | {"type": _type},
)


def contradictions(
    spec: Spec, seen: Iterable[tuple[str, Operation, Response]]
) -> list[Contradiction]:
    """Each once, with the names of all the requests that show it."""
    schemas = Schemas(spec)
    found: dict[tuple[str, int, str | None, str], list[str]] = {}
    for name, operation, response in seen:
        for path, message in dict.fromkeys(_problems(spec, schemas, operation, response)):
            found.setdefault((operation.label, response.status, path, message), []).append(name)
        response.forget_body()
    return [Contradiction(*key, names) for key, names in found.items()]


def _problems(
    spec: Spec, schemas: Schemas, operation: Operation, response: Response
) -> Iterator[_Problem]:
    listed, status = spec.responses(operation), str(response.status)
    code = next((code for code in (status, f"{status[0]}XX", "DEFAULT") if code in listed), None)
    # Few specs list every refusal, and one may come from a proxy.
    is_success = response.status < 300
    if code is None:
        if is_success and listed:
            yield None, f"the spec lists only {', '.join(listed)}"
        return
    contents, sent = spec.contents(listed[code]), response.media_type
    kinds = [kind for kind in contents if fnmatchcase(sent, kind)]
    if response.body.kind == "empty" or not contents:
        return
    if not kinds and is_success:
        yield None, f"it is {sent or 'of no type'}, and the spec says {' or '.join(contents)}"
    if kinds and response.body.kind == "json" and response.body.syntax == "JSON" and "json" in sent:
        # A schema that is its own part never ends, and says nothing.
        with suppress(RecursionError):
            schema = schemas.standard(contents[min(kinds, key=lambda kind: kind.count("*"))])
            errors = _Validator(schema, registry=Registry()).iter_errors(plain(response.body.value))
            for error in islice(errors, _MOST_ERRORS):
                yield from _described(error)


def _described(error: ValidationError) -> Iterator[_Problem]:
    path, value = "$", error.instance
    stated: Any = error.validator_value
    for step in error.absolute_path:
        path = f"{path}[*]" if isinstance(step, int) else field_path(path, step)
    if error.validator == "required":
        absent = (name for name in stated if name not in value)
        yield from ((field_path(path, n), "is absent, and the spec requires it") for n in absent)
    elif error.validator == "additionalProperties":
        schema: Any = error.schema
        extra = (name for name in value if name not in schema["properties"])
        yield from ((field_path(path, n), "is a field that the spec forbids") for n in extra)
    elif error.validator == "type":
        kind = type_label(parse(json.dumps(value)))
        yield path, f"is {kind}, and the spec says {' or '.join(stated)}"
    elif error.validator == "enum":
        shown, allowed = (brief(json.dumps(v, ensure_ascii=False)) for v in (value, stated))
        yield path, f"is {shown}, and the spec allows {allowed}"
    elif error.validator == "anyOf":
        yield path, f"fits none of the spec's {len(stated)} alternatives"
    else:
        yield path, f"is beyond the spec's {error.validator} of {stated}"
