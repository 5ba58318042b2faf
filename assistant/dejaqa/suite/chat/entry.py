"""What the `chat` section may say."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from dejaqa.suite.chat.presets import with_preset
from dejaqa.suite.chat.probes import (
    FACTS,
    PROBES,
    Facts,
    FactTemplate,
    NamedProbe,
    Pause,
    Probe,
    Rate,
    Repeat,
    Script,
    fact_of,
    require_slots,
)
from dejaqa.suite.chat.wire import (
    UI_MESSAGE,
    UI_MESSAGES,
    Account,
    Call,
    Function,
    Hooks,
    Page,
    Reply,
)
from dejaqa.suite.checks import Check
from dejaqa.suite.fields import (
    Headers,
    JsonValue,
    Name,
    Seconds,
    Source,
    Texts,
    one_or_many,
    shorthand,
)
from dejaqa.suite.request import Step
from dejaqa.suite.templates import names_in

USER, SESSION, MESSAGE, MESSAGES = "user", "session", "message", "messages"
# The forget hook is also told which fact to delete.
FACT, VALUE = "fact", "value"
_SAID = {MESSAGE, MESSAGES, UI_MESSAGE, UI_MESSAGES}
_OF_THE_REQUEST = ("url", "path", "headers", "cookies", "query", "form", "body", "follow_redirects")


def _pattern(written: str) -> str:
    try:
        re.compile(written)
    except re.error as error:
        raise ValueError(f'"{written}" is no regular expression ({error})') from None
    return written


def as_http(address: str) -> str:
    """A WebSocket starts as an HTTP request to this address."""
    return re.sub(r"^ws(?=s?://)", "http", address)


class Chat(Check):
    """A chat agent whose memory is probed."""

    preset: Name | None = None
    url: str | None = None
    path: str | None = None
    python: Function | None = None
    browser: Page | None = None
    websocket: bool = False
    method: str = "POST"
    headers: Headers = {}
    cookies: Headers = {}
    query: dict[str, Texts] = {}
    json_body: JsonValue = Field(None, alias="json")
    form: dict[str, Texts] | None = None
    body: str | None = None
    follow_redirects: bool | None = None
    timeout: Seconds = 60
    reply: Annotated[Reply, shorthand("text", str, Reply)] = Reply()
    outage: Annotated[Name, AfterValidator(_pattern)] | None = None
    start: Annotated[list[Call], one_or_many(Call)] = []
    capture: dict[str, Source] = {}
    accounts: list[Account] = []
    hooks: Hooks = Hooks()
    scope: Literal["user", "session"] | None = None

    probes: Annotated[list[NamedProbe], one_or_many(NamedProbe)] = []
    scripts: list[Script] = []
    language: Literal["en", "zh"] = "en"
    facts: Facts = {name: FactTemplate() for name in FACTS}
    wait: Pause = 10
    settle: Pause = 5
    # So many trials miss a bot that is wrong half of the time in one run of 256.
    repeat: Repeat = 8
    pass_rate: Rate = 1
    concurrency: Annotated[int, Field(ge=1)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        return with_preset(data) if isinstance(data, dict) and data.get("preset") else data

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if [self.url, self.path, self.python].count(None) != 2:
            raise ValueError('give it one of "url", "path", which follows base_url, and "python"')
        if self.python and self.browser:
            raise ValueError('"browser" needs the "url" of the page, not "python"')
        if not (self.python or _SAID & self.request.slots or self.browser):
            raise ValueError(
                'it never sends {{message}}. Add it, like json: {text: "{{message}}"}, '
                'or name a "preset"'
            )
        users = [account.user for account in self.accounts]
        if len(set(users)) < len(users):
            raise ValueError('two of its "accounts" have the same "user". Keep one of them')
        return self

    @model_validator(mode="after")
    def _can_be_probed(self) -> Self:
        if "probes" not in self.model_fields_set:
            self.probes = [
                Probe(name=name)
                for name, kind in PROBES.items()
                if not kind.hook or getattr(self.hooks, kind.hook)
            ]
        names = [plan.name for plan in self.plans]
        if not names:
            raise ValueError('it checks nothing. Name some "probes", or leave that key out')
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f'"{name}" is twice among its probes and scripts. Keep one')
        lines = [line for script in self.scripts for line in script.steps]
        require_slots(
            (fact_of(slot) for line in lines for slot in line.slots), {*FACTS, *self.facts}
        )
        needed = [line.hook for line in lines] + [
            p.kind.hook for p in self.probes if p.kind.needs_hook
        ]
        for hook in (hook for hook in needed if hook and not getattr(self.hooks, hook)):
            raise ValueError(f'it needs a {hook} hook. Add "{hook}" to its "hooks"')
        return self

    @property
    def plans(self) -> list[Probe | Script]:
        return [*self.probes, *self.scripts]

    @cached_property
    def request(self) -> Call:
        """The call that carries a message, or that opens the page."""
        fields = {key: getattr(self, key) for key in _OF_THE_REQUEST}
        fields |= {} if self.json_body is None else {"json": self.json_body}
        return Call.model_validate({**fields, "method": self.method, "timeout": self.timeout})

    @property
    def names_python(self) -> bool:
        parts = [self, *self.hooks.given()]
        return any(isinstance(getattr(part, "python", None), str) for part in parts)

    @property
    def calls(self) -> list[Step]:
        hooks = [hook for hook in self.hooks.given() if isinstance(hook, Call)]
        return [*([] if self.python else [self.request]), *self.start, *hooks]

    @property
    def sent_slots(self) -> set[str]:
        """The slots of all that a session sends to the bot, its hooks aside."""
        logins = [action.value for action in self.browser.login] if self.browser else []
        own = set(names_in([*self.headers.values(), *logins]))
        calls = [*([] if self.python else [self.request]), *self.start]
        return own.union(self.auth.slots if self.auth else (), *(call.slots for call in calls))

    @property
    def slots(self) -> frozenset[str]:
        """The names in its templates that the suite must define."""
        used, own = self.sent_slots, {USER, SESSION, *_SAID, *self.capture}
        for account in self.accounts:
            used.update(names_in([account.user, account.variables]))
            used.update(account.auth.slots if account.auth else ())
            own.update(account.variables)
        for hook in self.hooks.given():
            used.update(hook.slots - {FACT, VALUE} if hook is self.hooks.forget else hook.slots)
        return frozenset(used - own.union(*(call.capture for call in self.start)))

    def result_name(self, plan: Probe | Script) -> str:
        return f"{self.name}/{plan.name}"

    def result_names(self) -> list[str]:
        return [self.result_name(plan) for plan in self.plans]

    def addresses(self) -> list[str]:
        return list(dict.fromkeys(as_http(call.address) for call in self.calls))
