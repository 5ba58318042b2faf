"""What a suite, or a file beside it, may say about memories and queries."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    model_validator,
)

from dejaqa.compare.values import plain
from dejaqa.suite.fields import Scalar, Section, as_list, one_or_many
from dejaqa.suite.yaml_tree import as_json

LIST_KEYS = ("relevant", "within", "order", "never", "gone")


def words_of(cell: str) -> list[str]:
    return re.findall(r"[^\s,;|，；、]+", cell)


def digest(text: str) -> str:
    """The id of what has none."""
    return "#" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, str | int | float) else value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Fill it in")
    return text.encode(errors="replace").decode()


def _metadata_value(value: Any) -> Any:
    if not isinstance(found := plain(as_json(value)), str | int | float):
        raise ValueError("it must be text, a number, true or false")
    return found


def _graded(value: Any) -> Any:
    return value if isinstance(value, dict) else dict.fromkeys(map(str, as_list(value)), 1)


Words = Annotated[
    str, BeforeValidator(_as_text, json_schema_input_type=Scalar), AfterValidator(_filled)
]
Id = Annotated[Words, AfterValidator(str.strip)]
Ids = Annotated[list[Id], one_or_many(Scalar)]
Metadata = dict[
    str, Annotated[Any, BeforeValidator(_metadata_value, json_schema_input_type=Scalar)]
]
Grades = Annotated[
    dict[Id, int],
    BeforeValidator(_graded, json_schema_input_type=Scalar | list[Scalar] | dict[str, int]),
]
Depth = Annotated[int, Field(ge=1, le=10_000)]


class Memory(Section):
    """Any other key is metadata."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": True})

    id: Id = ""
    text: Words
    metadata: Metadata = {}

    @model_validator(mode="before")
    @classmethod
    def _gather_metadata(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("metadata") or {}, dict):
            return data
        found = {**data, **(data.get("metadata") or {})}
        # No index can filter by a nested value, so an export's vectors and lists are left out.
        metadata = {
            name: value
            for name, value in found.items()
            if name not in cls.model_fields
            if isinstance(plain(as_json(value)), str | int | float)
        }
        own = {name: data[name] for name in ("id", "text") if name in data}
        return {**own, "metadata": metadata}

    @model_validator(mode="after")
    def _identify(self) -> Self:
        self.id = self.id or digest(self.text)
        return self


class Query(Section):
    """`relevant` is measured against the baseline. What follows it must hold in every run.

    A label is a memory's id, its text, a *part* of its text, or its source document.
    """

    id: Id | None = None
    text: Words
    description: str | None = None
    filter: Metadata = {}
    k: Depth | None = None
    relevant: Grades = {}
    top: Id | None = None
    within: Ids = []
    order: Ids = []
    prefix: Words | None = None
    min_score: FiniteFloat | None = None
    max_score: FiniteFloat | None = None
    never: Ids = []
    gone: Ids = []
    nothing: bool = False

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.nothing and (self.wanted or self.prefix):
            raise ValueError('it expects "nothing", and also a hit. Keep one of the two')
        if both := [id_ for id_ in self.wanted if id_ in self.forbidden]:
            key = "never" if both[0] in self.never else "gone"
            raise ValueError(f'"{both[0]}" is expected, and also under "{key}". Keep one')
        return self

    @property
    def key(self) -> str:
        """What a baseline knows it by, so that it may be renamed, moved or labelled anew."""
        return digest(json.dumps([self.text, self.filter], sort_keys=True))

    @property
    def expected(self) -> list[str]:
        return list(dict.fromkeys([*self.order, *filter(None, [self.top]), *self.within]))

    @property
    def wanted(self) -> list[str]:
        labelled = [id_ for id_, grade in self.relevant.items() if grade > 0]
        return list(dict.fromkeys([*self.expected, *labelled]))

    @property
    def forbidden(self) -> list[str]:
        return [*self.never, *self.gone]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys([*self.relevant, *self.expected, *self.forbidden]))

    @property
    def states_its_hits(self) -> bool:
        return bool(self.expected or self.prefix or self.nothing)

    @property
    def needs_baseline(self) -> bool:
        is_bounded = self.min_score is not None or self.max_score is not None
        return bool(self.relevant) or not (self.states_its_hits or self.forbidden or is_bounded)
