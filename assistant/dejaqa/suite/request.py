"""What a suite may say about one request."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from dejaqa.compare.values import Json
from dejaqa.errors import did_you_mean
from dejaqa.suite.captures import Capture
from dejaqa.suite.fields import (
    JsonPath,
    JsonValue,
    Name,
    Scalar,
    Seconds,
    Section,
    Source,
    Text,
    Texts,
    one_or_many,
    shorthand,
)
from dejaqa.suite.graphql import holds_query, only_reads
from dejaqa.suite.logins import LOGIN
from dejaqa.suite.settings import Flagged, Shared
from dejaqa.suite.templates import names_in

READS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY", "PROPFIND"})
METHODS = READS | {"POST", "PUT", "PATCH", "DELETE"}
_PREFIX = re.compile(r"|api|rest|v\d[\w.]*|\{\{.*")
_BODIES = ("form", "multipart", "body", "body_file", "graphql")


Spelling = Literal["decimal_point", "decimal_comma", "as_typed"]


def is_method(name: str) -> bool:
    """A service may have its own, such as PURGE. One letter from a usual one is a slip."""
    if name in METHODS:
        return True
    from rapidfuzz.distance import OSA

    is_slip = any(OSA.distance(name, usual) == 1 for usual in METHODS)
    return bool(re.fullmatch(r"[A-Z][A-Z_-]+", name)) and name != "CONNECT" and not is_slip


def path_segments(address: str) -> list[str]:
    """From the resource on: `orders` and `7` for /api/v2/orders/7."""
    segments = re.sub(r"^\w+://[^/]*|[?#].*", "", address).split("/")
    return [segment for segment in dropwhile(_PREFIX.fullmatch, segments) if segment]


class Expect(Section):
    status: Annotated[list[Annotated[int, Field(ge=100, le=599)]], one_or_many(int)] = []
    values: dict[Source, JsonValue] = {}
    graphql_errors: bool = False


# Shared, since a copy for each of ten thousand requests takes time and memory.
_NO_EXPECTATION = Expect.model_construct()


class Part(Section):
    """One part of a multipart body: a value, or a file beside the suite."""

    value: Text | None = None
    file: Name | None = None
    filename: Text | None = None
    content_type: Name | None = None

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if (self.value is None) == (self.file is None):
            raise ValueError('give the part either a "value" or a "file"')
        return self


Parts = Annotated[
    list[Annotated[Part, shorthand("value", Scalar, Part)]], one_or_many(Scalar | Part)
]


class GraphQL(Section):
    query: Name
    variables: dict[str, JsonValue] = {}
    operation: Name | None = None


class Paginate(Section):
    """With none of `next`, `cursor`, `offset` and `page`, the Link header is followed."""

    items: JsonPath | None = None
    next: Source | None = None
    cursor: Source | None = None
    param: Name = "cursor"
    offset: Name | None = None
    page: Name | None = None
    more: JsonPath | None = None
    max_pages: Annotated[int, Field(ge=1)] = 20
    first_pages: Annotated[int, Field(ge=1)] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.next, self.cursor, self.offset, self.page)) > 1:
            raise ValueError('keep one of "next", "cursor", "offset" and "page"')
        return self


class Step(Shared):
    """A call. In `setup` and `cleanup` it has no baseline."""

    waits_anyway: ClassVar[bool] = False

    name: Name
    description: str | None = None
    method: str = "GET"
    path: str | None = None
    url: str | None = None
    query: dict[str, Texts] = {}
    json_body: JsonValue = Field(None, alias="json")
    form: dict[str, Texts] | None = None
    multipart: dict[str, Parts] | None = None
    body: str | None = None
    body_file: Name | None = None
    graphql: Annotated[GraphQL | None, shorthand("query", str, GraphQL)] = None
    variables: dict[str, JsonValue] = {}
    capture: dict[str, Capture] = {}
    expect: Expect = Field(default_factory=lambda: _NO_EXPECTATION)
    until: Expect | None = None
    wait: Seconds = 30
    events: Annotated[int, Field(ge=1)] | None = None
    safe: bool | None = None
    skip: bool = False

    @field_validator("method")
    @classmethod
    def _known_method(cls, written: str) -> str:
        method = written.strip().upper()
        if not is_method(method):
            remedy = did_you_mean(method, METHODS) or " Use GET, POST, PUT, PATCH or DELETE"
            raise ValueError(f'unknown method "{written}".{remedy}')
        return method

    @model_validator(mode="after")
    def _one_address_and_one_body(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError('give it either a "path", which follows base_url, or a whole "url"')
        if len(bodies := self.body_keys) > 1:
            raise ValueError(f'it has more than one body. Keep "{bodies[0]}" or "{bodies[1]}"')
        if self.graphql and "method" not in self.model_fields_set:
            self.method = "POST"
        return self

    @model_validator(mode="after")
    def _expects_what_it_waits_for(self) -> Self:
        """So a wait in vain fails wherever an unmet expectation does, and is never recorded."""
        until, expect = self.until, self.expect
        if until is None:
            if "wait" in self.model_fields_set and not self.waits_anyway:
                raise ValueError('"wait" is the time for "until". Add that, or use "timeout"')
            return self
        if not (until.status or until.values):
            raise ValueError('"until" waits for nothing. Give it a "status" or "values"')
        if not self.is_safe:
            raise ValueError(
                '"until" would send this write again and again. Put it on a read that follows, '
                "or add `safe: true`"
            )
        both = [status for status in expect.status if status in (until.status or expect.status)]
        differ = any(expect.values.get(at, value) != value for at, value in until.values.items())
        if differ or (expect.status and not both):
            raise ValueError('"until" and "expect" cannot both hold. Correct one of them')
        self.expect = Expect(
            status=both or until.status,
            values=until.values | expect.values,
            graphql_errors=until.graphql_errors or expect.graphql_errors,
        )
        return self

    @property
    def has_json(self) -> bool:
        return "json_body" in self.model_fields_set

    @property
    def body_keys(self) -> list[str]:
        return ["json"] * self.has_json + [n for n in _BODIES if getattr(self, n) is not None]

    @property
    def address(self) -> str:
        return self.url or self.path or ""

    @property
    def is_write(self) -> bool:
        """Whether it must run alone, in its place."""
        is_query = self.graphql is not None and only_reads(self.graphql.query)
        return self.safe is False or not (self.method in READS or is_query)

    @property
    def is_safe(self) -> bool:
        """Whether it may be sent again, or to a reference deployment."""
        return self.safe or not self.is_write

    @property
    def is_login(self) -> bool:
        """It may give its session as a cookie, which no capture shows."""
        return self.is_write and bool(LOGIN.search(self.address.partition("?")[0]))

    @property
    def resource(self) -> str:
        """`orders` for /api/v2/orders/7. A write there may change what any read there sees."""
        return next(iter(path_segments(self.address)), "")

    @property
    def is_graphql(self) -> bool:
        return bool(
            self.graphql
            or holds_query(self.json_body)
            or re.search(r"/graphql/?(\?|$)", self.address)
        )

    @cached_property
    def slots(self) -> frozenset[str]:
        """The names in its own templates that it does not define itself."""
        return frozenset(self.slots_in_order()) - self.variables.keys()

    def slots_in_order(self) -> Iterator[str]:
        return names_in([self._templates(), *self.variables.values()])

    def _templates(self) -> list[Json]:
        fields = [*self.query.values(), *(self.form or {}).values()]
        parts = [part for listed in (self.multipart or {}).values() for part in listed]
        return [
            self.address,
            *(text for values in fields for text in values),
            *(self.body, self.body_file, self.json_body),
            self.graphql.model_dump() if self.graphql else None,
            *(text for part in parts for text in (part.value, part.file, part.filename)),
            *self.headers.values(),
            *self.cookies.values(),
            *self.expect.values.values(),
        ]


class Request(Step):
    tags: Texts = []
    needs: Texts = []
    # None leaves it to the suite's.
    also_as: Texts | None = None
    denied_to: Texts = []
    each: str | list[dict[str, JsonValue]] | dict[str, JsonValue] | None = None
    cells: Spelling | dict[str, Spelling] | None = None
    paginate: Annotated[
        Paginate | None,
        BeforeValidator(
            lambda value: {} if str(value).lower() == "link" else value,
            json_schema_input_type=Paginate | str,
        ),
    ] = None
    variants: dict[str, Flagged] = {}
    imported: Name | None = None

    @cached_property
    def slots(self) -> frozenset[str]:
        flags = {name for variant in self.variants.values() for name in variant.when}
        return super().slots | (flags - self.variables.keys())


class Row(Request):
    """One row of a request's `each` table. `group` is the name in the file."""

    group: str
    # Its name, and what other columns would call it, since a baseline may have such a name.
    namings: tuple[str, ...] = ()


class Repeat(Row):
    """A request as another user sends it, with none of its owner's credentials."""

    original: str
    written: str
    # Those of the suite's headers that it may send.
    suite_headers: dict[str, str]
    must_be_refused: bool = False


def group_of(request: Request) -> str:
    """What selects it with its like. A repeat has its own, or `accept` would take it unasked."""
    return request.group if isinstance(request, Row) else request.name


def written_name(request: Request) -> str:
    return request.written if isinstance(request, Repeat) else group_of(request)


def names_of(request: Request) -> set[str]:
    """All that a person or a store may call it."""
    return {request.name, *((request.group, *request.namings) if isinstance(request, Row) else ())}
