"""The one facade that every front end and tool calls. It is synchronous and thread-safe."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from dejaqa.baselines import accept, export, variants, versions
from dejaqa.baselines.decisions import Decision
from dejaqa.baselines.export import Exported
from dejaqa.checks.caller import Caller
from dejaqa.compare.response import Response
from dejaqa.context.context import Context
from dejaqa.context.options import Acceptance, Options, Sampling
from dejaqa.context.provenance import Provenance
from dejaqa.context.suite_names import identified
from dejaqa.context.targets import open_target
from dejaqa.errors import CallError
from dejaqa.findings import Finding, Report, Severity
from dejaqa.history.location import Location
from dejaqa.history.records import StoredResult, Version
from dejaqa.history.store import Store
from dejaqa.queries.history import History
from dejaqa.runs.pipeline import Pipeline, Plan
from dejaqa.runs.python_checks import Checked, Fetched, check_response, check_retriever
from dejaqa.suite.model import Suite
from dejaqa.upkeep.chat_log import ChatLog
from dejaqa.upkeep.store import Upkeep

Target = Suite | Path | str
"""A loaded suite, the path of a suite file, or a bare URL."""


class Workspace:
    """One store, seen from one environment and branch."""

    def __init__(
        self,
        store: Path | str | None = None,
        options: Options | None = None,
        provenance: Provenance | None = None,
        must_exist: bool = False,
    ) -> None:
        self.context = Context(
            Store(Location.of(store), must_exist),
            options or Options(),
            provenance or Provenance.detect(),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.context.store.close()

    def using(self, provenance: Provenance | None = None, **options: Any) -> Workspace:
        """The same store with other `Options`, such as another environment."""
        other = copy.copy(self)
        other.context = Context(
            self.context.store,
            replace(self.context.options, **options),
            provenance or self.context.provenance,
        )
        return other

    @property
    def history(self) -> History:
        return History(self.context)

    @property
    def chat(self) -> ChatLog:
        return ChatLog(self.context)

    @property
    def upkeep(self) -> Upkeep:
        return Upkeep(self.context)

    def suite(self, target: Target) -> Suite:
        """Loaded, and under the name that this store has for it."""
        loaded = target if isinstance(target, Suite) else open_target(target)
        return identified(self.context, loaded)

    def record(
        self,
        target: Target,
        only: Sequence[str] = (),
        sampling: Sampling | None = None,
        more: bool = False,
        reason: str | None = None,
        tags: Sequence[str] = (),
    ) -> Report:
        plan = Plan(None, sampling or Sampling(), only, tags, more, reason)
        return Pipeline(self.context, self.suite(target), plan).run()

    def check(
        self,
        target: Target,
        only: Sequence[str] = (),
        fail_on: Severity = Severity.CHANGED,
        record_new: Sampling | None = None,
        kind: str = "check",
        tags: Sequence[str] = (),
    ) -> Report:
        """With `record_new`, a request that has no baseline is recorded. `kind` labels the run.

        A tag that starts with `!` leaves out what has it.
        """
        plan = Plan(fail_on, record_new, only, tags, kind=kind)
        return Pipeline(self.context, self.suite(target), plan).run()

    def check_response(
        self,
        name: str,
        response: Fetched,
        *,
        suite: str = "python",
        record: bool = False,
        more: bool = False,
        sampling: Sampling | None = None,
        fail_on: Severity = Severity.CHANGED,
        **rules: Any,
    ) -> Checked:
        """Judges or records a response of httpx or requests. `rules` are as in a suite."""
        plan = Plan(None, sampling or Sampling(), more=more) if record or more else Plan(fail_on)
        return check_response(self.context, suite, name, response, rules, plan)

    def check_retriever(
        self,
        name: str,
        retriever: Any,
        queries: Any = (),
        *,
        suite: str = "python",
        record: bool = False,
        **settings: Any,
    ) -> Checked:
        """Judges or records an index, a store or a function. `settings` are as in `recall`."""
        plan = Plan(None, Sampling()) if record else Plan(Severity.CHANGED)
        return check_retriever(self.context, suite, name, retriever, queries, settings, plan)

    def export(self, folder: Path, target: Target | None = None) -> Exported:
        """The baselines of one suite, or of every suite in the store."""
        named = self.suite(target) if target else None
        suites = {named.name: named} if named else self.history.suites()
        return export.export(self.context, dict(suites), folder)

    def fetch(self, target: Target) -> Response:
        """The redacted response to a target's last request. It is not stored."""
        suite = self.suite(target)
        request = suite.requests[-1]
        outcome = Caller(suite, self.context).one_pass([request])[request.name]
        if outcome.response is None:
            raise CallError(outcome.error)
        return outcome.response

    def accept(self, target: Target, acceptance: Acceptance | None = None) -> Decision:
        return accept.accept(self.context, self.suite(target), acceptance or Acceptance())

    def pending(self, target: Target, run_id: int | None = None) -> list[StoredResult]:
        """What there is to accept."""
        return accept.pending(self.context, self.suite(target), run_id)

    def changes_at(self, target: Target, stored: StoredResult, path: str) -> list[Finding]:
        """What accepting only that JSONPath of a result would take."""
        return accept.changes_at(self.context, self.suite(target), stored, path)

    def undoable(self, target: Target, names: Sequence[str] = ()) -> list[Version]:
        """The versions that `undo` would end."""
        with self.context.store.database.read() as connection:
            return versions.undoable(connection, self.context, self.suite(target), list(names))

    def undo(
        self, target: Target, names: Sequence[str] = (), only_ids: Sequence[int] = ()
    ) -> Decision:
        return versions.undo(self.context, self.suite(target), list(names), tuple(only_ids))

    def promote(
        self,
        target: Target,
        branch: str,
        names: Sequence[str] = (),
        force: bool = False,
        reason: str | None = None,
    ) -> Decision:
        return versions.promote(
            self.context, self.suite(target), list(names), branch, force, reason
        )

    def name_variant(self, target: Target, request: str, variant: str, name: str) -> Decision:
        """`variant` is its present name, or its number from 1."""
        return variants.rename(self.context, self.suite(target), request, variant, name)

    def retire_variant(
        self, target: Target, request: str, variant: str, reason: str | None = None
    ) -> Decision:
        return variants.retire(self.context, self.suite(target), request, variant, reason)
