"""Which of a suite's steps a call or a check sends, and which of those may change data."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from dejaqa.api.builder import Builder
from dejaqa.checks.caller import Caller
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.context.context import Context
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request, Step
from dejaqa.suite.selection import Item, requests_in

_GIVES_A_SESSION = re.compile(
    r"(^|/)((api-)?token-auth|auth|jwt|sessions?|(access[-_])?token)/?$", re.IGNORECASE
)


def _logs_in(step: Step, builder: Builder) -> bool:
    """An address such as /sessions may be any resource, so a credential must go in or come out."""
    if step.method != "POST" or step.safe is False:
        return False
    if step.is_login:
        return True
    if not (step.safe or _GIVES_A_SESSION.search(step.address.partition("?")[0])):
        return False
    fields = step.json_body if isinstance(step.json_body, dict) else step.form or {}
    return any(map(is_secret_name, fields)) or not builder.secret_captures().isdisjoint(
        step.capture
    )


def _changes_data(step: Step, builder: Builder) -> bool:
    """`safe` vouches for a POST. On a PUT or a DELETE it says only that a repeat does no harm."""
    is_vouched_for = step.safe and step.method == "POST"
    return step.is_write and not (is_vouched_for or _logs_in(step, builder))


def narrowed(context: Context, suite: Suite, request: Request) -> Suite:
    """The suite with the set-up and clean-up that this request can do without marked as skipped.

    It keeps the logins, the steps whose captures are used, and the clean-up of what those make.
    """
    caller = Caller(suite, context)
    providers, builder = caller.runner.providers, caller.builder
    kept = {step.name for step in caller.runner.with_providers([request])}
    for step in reversed([*suite.setup, *suite.requests]):
        is_login = not isinstance(step, Request) and _logs_in(step, builder)
        if not step.skip and (is_login or step.name in kept):
            kept.update([step.name], (found.name for found in providers[step.name].values()))
    for step in suite.cleanup:
        own = [found for slot, found in providers[step.name].items() if slot in step.slots]
        is_possible = all(found.name in kept for found in providers[step.name].values())
        if is_possible and any(_changes_data(found, builder) for found in own):
            kept.add(step.name)

    def only_kept(steps: Iterable[Step]) -> list[Step]:
        # Skipped and not removed, so that their secrets are still redacted.
        return [s if s.name in kept else s.model_copy(update={"skip": True}) for s in steps]

    return suite.model_copy(
        update={"setup": only_kept(suite.setup), "cleanup": only_kept(suite.cleanup)}
    )


def writes_of(context: Context, suite: Suite, names: Sequence[str]) -> list[Step | Item]:
    """The steps and probes that a check of these names runs, and that may change data."""
    caller, items = Caller(suite, context), suite.choose(list(names))
    sent: list[Step | Item] = [*filter(None, (suite.ready, suite.version))]
    if requests := caller.runner.with_providers(requests_in(items)):
        sent += [*suite.setup, *requests, *suite.cleanup]
    for item in items:
        if isinstance(item.entry, Chat) and not item.entry.skip:
            from dejaqa.memory.stage import providers_of

            sent += [*providers_of(item.entry, caller.builder), item]
    writes = {
        id(one): one
        for one in sent
        if isinstance(one, Item) or (not one.skip and _changes_data(one, caller.builder))
    }
    return list(writes.values())
