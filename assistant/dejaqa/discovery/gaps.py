"""Reads for the operations that a suite misses, found with that suite's own way in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dejaqa.api.loop import wait_for
from dejaqa.api.runner import step_problem
from dejaqa.api.sender import Sender
from dejaqa.context.calls import is_marked_unsafe
from dejaqa.context.options import Options
from dejaqa.discovery.exploring import explore
from dejaqa.discovery.operations import Api, Operation
from dejaqa.discovery.session import Session
from dejaqa.discovery.spec import api_of, find_spec
from dejaqa.discovery.writing import converted
from dejaqa.errors import CallError, UsageError
from dejaqa.findings import Result
from dejaqa.importers.documents import Table
from dejaqa.importers.slots import slots_in
from dejaqa.operations import QUERY, Gaps, Miss, Outline, Scope
from dejaqa.spec.reach import place_steps, reach_of
from dejaqa.spec.reading import Spec, read_spec, stated_spec
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Step

_SECONDS = 30
# Another request may do better than these.
_MENDABLE = (Miss.NO_REQUEST, Miss.NOT_FOUND, Miss.LOGIN, Miss.REFUSED, Miss.REDIRECTED)


class _SuiteSession(Session):
    """It calls with a suite's headers, credentials and captures, in place of its own."""

    def __init__(self, sender: Sender, options: Options, taken: Iterable[str]) -> None:
        self.sender, self._guard, suite = sender, options.guard, sender.builder.suite
        settings = {
            "base_url": sender.builder.base_url(),
            "headers": suite.headers,
            "variables": {},
        }
        super().__init__(settings, suite.path or Path(), lambda _: None)
        self.stop = options.stop or self.stop
        self.names.taken |= {
            *taken,
            *(s.name for s in suite.steps),
            *(i.name for i in suite.items()),
        }
        self.links.names.taken = suite.variable_names().union(*(s.capture for s in suite.steps))

    def configure(self, **settings: Any) -> None:
        self.settings.update(settings)

    def guard(self, url: str) -> None:
        """A login may be at another of the suite's hosts."""
        (self._guard or super().guard)(url)
        # An id in a path can spell what the spec's template did not.
        if is_marked_unsafe(self.sender.builder.suite, self.settings["base_url"], url):
            raise CallError("the suite marks it `safe: false`")

    def _send(self, step: Step) -> str | None:
        outcome = wait_for(self.sender.call(self._client, step, self.links.known, True))
        self.links.known |= outcome.captured
        return step_problem(step, outcome)

    @contextmanager
    def entered(self, way_in: Suite) -> Iterator[None]:
        try:
            for step in (step for step in (*way_in.setup, *way_in.requests) if not step.skip):
                if problem := self._send(step):
                    raise CallError(f'Nothing was added, since "{step.name}" failed: {problem}')
            yield
        finally:
            for step in (step for step in way_in.cleanup if not step.skip):
                self._send(step)
            self.close()


def find_gaps(
    sender: Sender, options: Options, way_in: Suite, results: list[Result], taken: Iterable[str]
) -> Gaps:
    """`results` are the suite's latest, and `taken` are names that no new request may have."""
    session = _SuiteSession(sender, options, taken)
    with session.entered(way_in):
        spec, address = _spec(session, options)
        missed, api = _missed(session, spec, results), api_of(session, spec)
        wanted = [op for op in api.operations if missed.get(str(op)) in _MENDABLE]
        skipped = {op for op in api.operations if missed.get(str(op)) is Miss.SKIPPED}
        explored = explore(session, api, [], False, [], skipped | _needless(api, wanted))
    reads = [label for label in missed if label.startswith(("GET ", "HEAD "))]
    found = {str(op): explored.operations[str(op)] for op in wanted}
    reached = {entries[0]["name"]: label for label, entries in found.items() if entries}
    session.entries = _with_providers(session.entries, set(reached))
    entries = converted(session, {}).entries
    return Gaps(
        address,
        len(spec.operations),
        [{key: value for key, value in e.items() if key != "imported"} for e in entries],
        reached,
        {
            label: explored.reasons.get(label, "no record was found for its path")
            if label in found
            else "the suite's request for it is skipped or failing"
            for label in reads
            if not found.get(label)
        },
        [label for label in missed if label not in reads],
    )


def _spec(session: Session, options: Options) -> tuple[Spec, str]:
    suite = session.sender.builder.suite
    if suite.spec:
        named = stated_spec(suite.spec, suite.folder)
        found = read_spec(named, session.sender, options.guard, _SECONDS), suite.spec
    elif sought := find_spec(session, None, None):
        found = sought
    else:
        raise UsageError(
            "The suite names no spec, and the service has none at the usual addresses. "
            "Give the suite a `spec`: the URL or the file of its OpenAPI document."
        )
    if any(operation.method == QUERY for operation in found[0].operations):
        raise UsageError("For a GraphQL schema, `dejaqa discover --update` adds the queries.")
    return found


def _missed(session: Session, spec: Spec, results: list[Result]) -> dict[str, Miss | None]:
    """Not those that have a request which has yet to run."""
    base_url, outline = session.settings["base_url"], Outline(spec.operations, spec.prefixes)
    builder, scope = session.sender.builder, Scope(outline=outline)
    # The last run may have gone to another address.
    results = [result for result in results if result.url.startswith(base_url)]
    results += [Result(step.name, is_skipped=True) for step in builder.suite.steps if step.skip]
    scope.placed = place_steps(builder, outline, base_url, results, scope)
    reach = reach_of(scope, base_url, results)
    assert reach
    return {v.operation.label: v.miss for v in reach.missed if v.miss is not Miss.NOT_SENT}


def _needless(api: Api, wanted: list[Operation]) -> set[Operation]:
    """Those that are not wanted, and can give no id to one that is."""
    above = {op.place[:end] for op in wanted for end in range(len(op.place) + 1)}
    needs_ids = any(
        p.get("required") or p.get("in") == "path" for o in wanted for p in o.parameters
    )
    has_lists = needs_ids or any(op.home for op in wanted)
    return {op for op in api.operations if op.place not in above and (op.home or not has_lists)}


def _with_providers(entries: list[Table], names: set[str]) -> list[Table]:
    kept, slots = [], set[str]()
    for entry in reversed(entries):
        if entry["name"] in names or slots.intersection(entry.get("capture", ())):
            kept.append(entry)
            slots.update(slots_in(entry))
    return kept[::-1]
