"""What a `chat` entry may say about its probes, facts and scripts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dejaqa.errors import did_you_mean
from dejaqa.suite.fields import Name, Seconds, Section, Text, Texts, as_list
from dejaqa.suite.templates import names_in
from dejaqa.suite.yaml_tree import as_json


class ProbeKind(NamedTuple):
    users: int = 1
    # It takes one user more where there is one, who must be unaffected.
    bystander: bool = False
    # It calls this hook, and runs by default only where the entry has it.
    hook: str | None = None
    needs_hook: bool = False
    settings: tuple[str, ...] = ()


# Each is played by the file of its name in memory/probes/.
PROBES = {
    "recall": ProbeKind(),
    "fusion": ProbeKind(),
    "isolation": ProbeKind(users=2),
    "update": ProbeKind(),
    # Not every healthy bot deletes when it is told to, so by default it waits for its hook.
    "forget": ProbeKind(bystander=True, hook="forget"),
    "restart": ProbeKind(hook="restart", needs_hook=True),
    "long": ProbeKind(settings=("turns",)),
    "race": ProbeKind(settings=("messages", "spacing_ms", "tabs", "tell", "ask", "ask_all")),
    "poison": ProbeKind(bystander=True),
}
FACTS = ("budget", "city", "name", "order")
VALUES = ("amount", "city", "name", "code")
_FEWEST_WILDCARDS = 5

Pause = Annotated[float, Field(ge=0, le=3600)]
Repeat = Annotated[int, Field(ge=1, le=1000)]
Rate = Annotated[float, Field(gt=0, le=1)]


def require_slots(used: Iterable[str], allowed: Iterable[str]) -> None:
    choices = sorted(allowed)
    for name in sorted(set(used) - set(choices)):
        listed = ", ".join(f"{{{{{choice}}}}}" for choice in choices) or "none"
        remedy = did_you_mean(name, choices) or f" The slots here are: {listed}"
        raise ValueError(f"it uses {{{{{name}}}}}, which is not defined.{remedy}")


def _with_slots(*needed: str) -> AfterValidator:
    def check(template: str) -> str:
        used = set(names_in(template))
        if "value" in used - set(needed):
            raise ValueError("it would give the answer away. Remove {{value}}")
        require_slots(used, needed)
        for name in sorted(set(needed) - used):
            raise ValueError(f"it must hold {{{{{name}}}}}")
        return template

    return AfterValidator(check)


def _value(written: str) -> str:
    if written not in VALUES and len(re.findall(r"[#?]", written)) < _FEWEST_WILDCARDS:
        raise ValueError(
            f"write one of {', '.join(VALUES)}, or a pattern like ORD-??#### with at least "
            f"{_FEWEST_WILDCARDS} of # (a digit) and ? (a letter), so that it cannot be guessed"
        )
    return written


class FactTemplate(Section):
    """How one kind of fact is worded. What is left out is made from `topic`."""

    topic: Name | None = None
    value: Annotated[str, AfterValidator(_value)] | None = None
    tell: Annotated[str, _with_slots("value")] | None = None
    change: Annotated[str, _with_slots("value")] | None = None
    ask: Annotated[Name, _with_slots()] | None = None
    forget: Annotated[Name, _with_slots()] | None = None


def _or_usual(settings: Any) -> Any:
    return {} if as_json(settings) is None else settings


def _by_name(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _or_usual(settings) for name, settings in value.items()}
    return {str(name): {} for name in as_list(value)}


Facts = Annotated[
    dict[str, FactTemplate],
    Field(min_length=1),
    BeforeValidator(_by_name, json_schema_input_type=dict[str, FactTemplate | None] | list[str]),
]


class Repeated(Section):
    name: Name
    repeat: Repeat | None = None
    pass_rate: Rate | None = None


class Probe(Repeated):
    turns: Annotated[int, Field(ge=1, le=1000)] = 30
    messages: Annotated[int, Field(ge=2, le=200)] = 20
    spacing_ms: Annotated[float, Field(ge=0, le=60_000)] = 0
    tabs: Annotated[int, Field(ge=2)] | None = None
    tell: Annotated[str, _with_slots("label", "value")] | None = None
    ask: Annotated[str, _with_slots("label")] | None = None
    ask_all: Annotated[Name, _with_slots()] | None = None

    @property
    def kind(self) -> ProbeKind:
        return PROBES[self.name]

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.name not in PROBES:
            remedy = did_you_mean(self.name, PROBES) or f" The probes are {', '.join(PROBES)}"
            raise ValueError(f'there is no probe "{self.name}".{remedy}')
        for key in sorted(self.model_fields_set - Repeated.model_fields.keys()):
            if key not in self.kind.settings:
                owner = next(name for name, kind in PROBES.items() if key in kind.settings)
                raise ValueError(f'"{key}" is a setting of "{owner}", not of "{self.name}"')
        return self


def _named_probe(value: Any) -> Any:
    """`race`, `{race: {messages: 5}}` and `{name: race, messages: 5}` are all probes."""
    if isinstance(value, dict) and len(value) == 1 and "name" not in value:
        ((name, settings),) = value.items()
        if isinstance(settings := _or_usual(settings), dict):
            for key in (key for key in settings if key not in Probe.model_fields):
                remedy = did_you_mean(key, Probe.model_fields) or " Remove it"
                raise ValueError(f'"{name}" has no setting "{key}".{remedy}')
            return {**settings, "name": name}
    return {"name": value} if isinstance(value, str) else value


NamedProbe = Annotated[
    Probe,
    BeforeValidator(_named_probe, json_schema_input_type=str | Probe | dict[str, Any]),
]


class Line(Section):
    """One step of a script: a message, a hook or a pause."""

    say: Text | None = None
    user: Text = "a"
    session: Text = "1"
    expect: Texts = []
    never: Texts = []
    means: Name | None = None
    kind: Literal["forgot", "leaked", "stale", "undeleted", "lost_update", "poisoned"] | None = None
    hook: Literal["forget", "restart"] | None = None
    pause: Seconds | None = None

    @property
    def checks(self) -> bool:
        return bool(self.expect or self.never or self.means)

    @property
    def slots(self) -> list[str]:
        return list(names_in([self.say, *self.expect, *self.never, self.means]))

    @model_validator(mode="after")
    def _one_step(self) -> Self:
        if [self.say, self.hook, self.pause].count(None) != 2:
            raise ValueError('give each step one of "say", "hook" and "pause"')
        if self.checks and not self.say:
            raise ValueError('only a step with "say" has a reply to check')
        for answer in (*self.expect, *self.never):
            if not answer.strip():
                raise ValueError("an empty text is in every reply. Remove it")
            if re.search(rf"(?<![a-z\d]){re.escape(answer)}(?![a-z\d])", self.say or "", re.I):
                raise ValueError(f'the question holds "{answer}", so an echo would too. Reword it')
        return self


class Script(Repeated):
    steps: list[Line]

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not any(line.checks for line in self.steps):
            raise ValueError('it checks nothing. Give a step "expect", "never" or "means"')
        return self


def fact_of(slot: str) -> str:
    """{{budget.2}} is a second budget."""
    return re.sub(r"\.\d+$", "", slot)
