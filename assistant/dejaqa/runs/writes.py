"""Which of a suite's steps a call or a check sends, and which of those may change data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dejaqa.checks.caller import Caller
from dejaqa.context.context import Context
from dejaqa.findings import Result, Verdict
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request, Step
from dejaqa.suite.selection import Item, requests_in
from dejaqa.wording import listing


def narrowed(context: Context, suite: Suite, request: Request) -> Suite:
    """The suite with the steps that this request can do without marked as skipped.

    It keeps the logins, the steps whose captures are used, and the clean-up of what those make.
    A request that is not in the suite's file has no baseline to match, so no write leads to it.
    """
    dependencies = Caller(suite, context).runner.dependencies
    providers = dependencies.providers
    barred = () if suite.source_of(request) else {other.name for other in suite.requests}
    kept = {step.name for step in dependencies.needed([request], barred)}
    for step in reversed([*suite.setup, *suite.requests]):
        is_login = not isinstance(step, Request) and dependencies.logs_in(step)
        if not step.skip and (is_login or step.name in kept):
            kept.update([step.name], (found.name for found in providers[step.name].values()))
    for step in suite.cleanup:
        own = [found for slot, found in providers[step.name].items() if slot in step.slots]
        is_possible = all(found.name in kept for found in providers[step.name].values())
        if is_possible and any(map(dependencies.changes_data, own)):
            kept.add(step.name)

    def only_kept(steps: Iterable[Step]) -> list[Step]:
        # Skipped and not removed, so that their secrets are still redacted.
        return [s if s.name in kept else s.model_copy(update={"skip": True}) for s in steps]

    sections = ("setup", "requests", "cleanup")
    return suite.model_copy(update={key: only_kept(getattr(suite, key)) for key in sections})


def writes_of(context: Context, suite: Suite, names: Sequence[str]) -> list[Step | Item]:
    """The steps and probes that a check of these names runs, and that may change data."""
    caller, items = Caller(suite, context), suite.choose(list(names))
    sent: list[Step | Item] = [*filter(None, (suite.ready, suite.version))]
    if requests := caller.needed(requests_in(items)):
        sent += [*suite.setup, *requests, *suite.cleanup]
    for item in items:
        if isinstance(item.entry, Chat) and not item.entry.skip:
            from dejaqa.memory.stage import providers_of

            sent += [*providers_of(item.entry, caller.builder), item]
    writes = {
        id(one): one
        for one in sent
        if isinstance(one, Item) or (not one.skip and caller.runner.dependencies.changes_data(one))
    }
    return list(writes.values())


def explain_selection(caller: Caller, results: list[Result]) -> list[str]:
    """A warning of the writes that were sent unasked. A failure gets a note of those left out."""
    by_name = {result.name: result for result in results}
    added: list[str] = []
    left_out: list[str] = []
    for request in (request for request in caller.suite.requests if not request.skip):
        result = by_name.get(request.name)
        if result is None and caller.runner.dependencies.changes_data(request):
            (added if request.name in caller.sent else left_out).append(request.name)
        elif result and left_out and result.verdict is Verdict.REGRESSED:
            result.notes.append(
                f"Earlier writes were not sent: {listing(left_out, 4)}. "
                "If it shows what one of them does, name that under `needs`."
            )
    if not added:
        return []
    return [
        "these writes were sent too, since they lead to what was selected or tidy up after it: "
        f"{listing(added, 12)}."
    ]
