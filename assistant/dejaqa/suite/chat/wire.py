"""What a `chat` entry may say about reaching its bot: replies, pages, hooks and accounts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Discriminator, Field, PlainValidator, Tag, model_validator

from dejaqa.suite.auth import AuthChoice
from dejaqa.suite.fields import (
    JsonPath,
    JsonValue,
    Name,
    Seconds,
    Section,
    Text,
    Texts,
    as_list,
    check_path,
    shorthand,
)
from dejaqa.suite.request import Step
from dejaqa.suite.templates import names_in

EVENT, DATA, ANYTHING = "event", "data", "*"
# The newest message and the session so far, in the format of the AI SDK.
UI_MESSAGE, UI_MESSAGES = "ui_message", "ui_messages"


def _place(written: str) -> str:
    return written if written in (EVENT, DATA) else check_path(written)


Match = dict[Annotated[str, AfterValidator(_place)], Texts]
"""The values that an event may have at a JSONPath, as its name, or as its whole data."""
MatchOrData = Annotated[Match | None, shorthand(DATA, str, Match)]


class Reply(Section):
    """Where the text is, in a body or in each event of a stream. By default it is all of it."""

    text: JsonPath | None = None
    when: Match = {}
    replace: MatchOrData = None
    gap: MatchOrData = None
    conversation: JsonPath | None = None
    end: MatchOrData = None
    error: Match = {}


class Action(Section):
    """One step of logging in to a page."""

    fill: Name | None = None
    value: Text | None = None
    click: Name | None = None
    wait_for: Name | None = None

    @property
    def selector(self) -> str:
        return self.fill or self.click or self.wait_for or ""

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        given = [self.fill, self.click, self.wait_for]
        if given.count(None) != 2 or (self.fill is None) != (self.value is None):
            raise ValueError('give it "fill" with a "value", or "click", or "wait_for"')
        return self


class Page(Section):
    """The selectors of a chat page. With `traffic`, the reply is read from the network."""

    input: Name
    send: Name | None = None
    messages: Name | None = None
    traffic: Name | None = None
    busy: Name | None = None
    error: Name | None = None
    quiet: Seconds = 0.5
    login: list[Action] = []
    # For Gradio: the page is opened only if its server cannot be called directly.
    last_resort: bool = False

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.messages or self.traffic):
            raise ValueError(
                'give it "messages", a selector for the replies, '
                'or "traffic", a pattern for the URL that carries them'
            )
        return self


def _function(value: Any) -> Any:
    if callable(value) or (isinstance(value, str) and all(value.rpartition(":"))):
        return value
    raise ValueError(f'"{value}" names no function. Write it like bot.py:reply or my.bot:reply')


Function = Annotated[
    str | Callable[..., Any], PlainValidator(_function, json_schema_input_type=str)
]


class Call(Step):
    """`at` narrows what it shows."""

    name: Name = "hook"
    at: JsonPath | None = None

    @model_validator(mode="after")
    def _is_sent_once(self) -> Self:
        if self.until:
            raise ValueError('a call under "chat" is sent once. Remove "until"')
        return self


class Command(Section):
    command: Name | Annotated[list[Text], Field(min_length=1)]
    timeout: Seconds = 120
    at: JsonPath | None = None

    @property
    def slots(self) -> frozenset[str]:
        return frozenset(names_in(as_list(self.command)))


class Python(Section):
    python: Function
    timeout: Seconds = 120
    at: JsonPath | None = None

    @property
    def slots(self) -> frozenset[str]:
        return frozenset()


def _kind_of_hook(value: Any) -> str:
    keys = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return next((f"a {key}" for key in ("command", "python") if key in keys), "a call")


Hook = Annotated[
    Annotated[Call, Tag("a call")]
    | Annotated[Command, Tag("a command")]
    | Annotated[Python, Tag("a python")],
    Discriminator(_kind_of_hook),
]


class Hooks(Section):
    memory: Hook | None = None
    search: Hook | None = None
    history: Hook | None = None
    forget: Hook | None = None
    restart: Hook | None = None
    cleanup: Hook | None = None

    def given(self) -> list[Call | Command | Python]:
        return [hook for _, hook in self if hook]


class Account(Section):
    """One login of a pool. `user` is the value of {{user}}."""

    user: Text
    auth: AuthChoice = None
    variables: dict[str, JsonValue] = {}
