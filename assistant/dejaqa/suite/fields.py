"""The kinds of value that every part of a suite is made of."""

from __future__ import annotations

import re
from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    model_validator,
)
from pydantic_core import core_schema

from dejaqa.compare.headers.paths import HEADER, header_at, header_path
from dejaqa.compare.rules import compile_path
from dejaqa.errors import UsageError
from dejaqa.suite.yaml_tree import as_json

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
COOKIE = "cookie."
INPUT = "input."


def check_path(path: str) -> str:
    try:
        compile_path(path)
    except ValueError as error:
        example = f"$.{path}" if path.isidentifier() else "$.items[*].id"
        raise ValueError(
            f'"{path}" is not a JSONPath ({error}). Write it like "{example}"'
        ) from None
    return path


def _place(written: str) -> str:
    if header_at(written) is not None:
        return header_path(_header_name(written[len(HEADER) :]))
    if written.lower().startswith("headers."):
        raise ValueError(f'"{written}" is no path. Write it like "{header_path(written[8:])}"')
    return check_path(written)


def require_path(path: str) -> str:
    """For a JSONPath or a header that is given outside a suite file."""
    try:
        return _place(path)
    except ValueError as error:
        raise UsageError(f"{error}.") from None


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def one_or_many(kind: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=kind | list[kind])


def _source(written: str) -> str:
    if written.startswith(INPUT) and written != INPUT:
        return written
    if written.startswith((HEADER, COOKIE)):
        _header_name(written.partition(".")[2])
        return written
    return check_path(written)


def _header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError(f'"{name}" is no header name. Use letters, digits and hyphens')
    return name


Scalar = str | float | bool
"""What an editor may see where the suite reads text."""

Text = Annotated[str, BeforeValidator(lambda value: value, json_schema_input_type=Scalar)]
Name = Annotated[str, Field(min_length=1)]
JsonPath = Annotated[str, AfterValidator(check_path)]
Source = Annotated[str, AfterValidator(_source)]
"""A place in a response: a JSONPath, `header.NAME` or `cookie.NAME`."""
Paths = Annotated[list[JsonPath], one_or_many(str)]
Place = Annotated[str, AfterValidator(_place)]
"""Where a finding can be: a JSONPath or `header.NAME`."""
Places = Annotated[list[Place], one_or_many(str)]
Texts = Annotated[list[str], one_or_many(Scalar)]
JsonValue = Annotated[Any, BeforeValidator(as_json)]
HeaderName = Annotated[str, AfterValidator(_header_name)]
Headers = dict[HeaderName, Text]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Section(BaseModel):
    # Most sections are only ever read as part of a suite, and need no validator of their own.
    model_config = ConfigDict(extra="forbid", populate_by_name=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blank_keys(cls, data: Any) -> Any:
        """`headers:` with nothing after it means no headers."""
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


class Seldom:
    """Marks a large section that most suites lack. Its validator is built when one has it."""

    def __get_pydantic_core_schema__(self, kind: Any, _: Any) -> core_schema.CoreSchema:
        self._adapter = cache(lambda: TypeAdapter(kind))
        return core_schema.no_info_plain_validator_function(
            lambda value: self._adapter().validate_python(value),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda value: self._adapter().dump_python(value)
            ),
        )

    def __get_pydantic_json_schema__(self, _: Any, handler: Any) -> Any:
        return handler(self._adapter().core_schema)


def shorthand(key: str, kind: Any, section: Any) -> BeforeValidator:
    """Lets a section be written as the value of its one main key."""
    return BeforeValidator(
        lambda value: (
            value if value is None or isinstance(value, dict | BaseModel) else {key: value}
        ),
        json_schema_input_type=kind | section,
    )
