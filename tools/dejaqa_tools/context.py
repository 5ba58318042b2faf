"""What the tools work with: the workspace, the suites, and the requests and places in them."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from dejaqa.api.builder import Builder
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.compare.rules import Rules
from dejaqa.context.calls import host_guard, is_marked_unsafe
from dejaqa.context.options import Options, base_url_of
from dejaqa.errors import AmbiguousError, UsageError, did_you_mean
from dejaqa.findings import RunInfo
from dejaqa.records import Embedder, StoredResult, Subject
from dejaqa.reports.text import View
from dejaqa.suite.model import Suite
from dejaqa.wording import listing
from dejaqa.workspace import Workspace
from dejaqa_tools.catalog import Catalog


@dataclass(frozen=True)
class ToolContext:
    """With no `suite_file`, every suite in the store is in view, from the file that it last ran."""

    workspace: Workspace
    suite_file: Path | None = None
    allow_hosts: tuple[str, ...] = ()
    embedder: Embedder = field(default_factory=Embedder)
    # What the process was started with, where a turn looks at a run that was made elsewhere.
    own_options: Options | None = None
    # Set where the user is not in the checkout, so a baseline that lives in git needs a patch.
    is_remote: bool = False
    # What may be sent without a yes: the suite's own writes, and a read that is not in the suite.
    allows_suite_writes: bool = False
    allows_any_read: bool = True

    def for_turn(
        self, stop: threading.Event, author: str | None, about: RunInfo | None
    ) -> ToolContext:
        """With `about`, things are seen from that run's place and branch, and as of then."""
        source = self.workspace.provenance.refreshed()
        source = replace(source, author=author or source.author)
        workspace = self.workspace.using(source, stop=stop)
        if about:
            is_usable = about.base_url and "<redacted" not in about.base_url
            workspace = workspace.using(
                source if about.branch == source.branch else replace(source, commit=None),
                environment=about.environment,
                branch=about.branch,
                as_of_run=about.id,
                base_url=about.base_url if is_usable else None,
            )
        return replace(self, workspace=workspace, own_options=self.workspace.options)

    def at_present(self) -> ToolContext:
        return replace(self, workspace=self.workspace.using(as_of_run=None))

    @property
    def now(self) -> datetime:
        return self.workspace.options.clock()

    @property
    def view(self) -> View:
        return View(self.now)

    def suites(self) -> dict[str, Suite | None]:
        """By name, the last to run first. None stands for a suite whose file is not at hand."""
        if self.suite_file:
            suite = self.workspace.suite(self.suite_file)
            return {suite.name: suite}
        return self.workspace.history.suites()

    def suite(self, name: str | None = None) -> Suite:
        suites = self.suites()
        if name and name not in suites:
            raise UsageError(f'I know no suite "{name}".{_choices(name, list(suites))}')
        found = [suite for key, suite in suites.items() if suite and name in (None, key)]
        if len(found) > 1:
            raise AmbiguousError(f"Which suite: {listing([suite.name for suite in found], 8)}?")
        if not found:
            raise UsageError("That needs the suite's file, which I do not have. Pass --suite FILE.")
        return found[0]

    def secrets(self) -> list[str]:
        suites = filter(None, self.suites().values())
        return [s for suite in suites for s in Builder(suite, DEFAULT_ENVIRONMENT).fixed_secrets()]

    def subjects(self) -> list[Subject]:
        suites = self.suites()
        return [subject for subject in self.workspace.history.subjects() if subject.suite in suites]

    def catalog(self) -> Catalog:
        return Catalog(self.workspace, self.suites(), self.subjects())

    def environment(self, name: str | None) -> str:
        """The one named; else the session's; else, if the default was never run, the last run's."""
        own = self.workspace.options.environment
        if name and name != own:
            known = self.catalog().environments
            if name not in known:
                raise UsageError(f'I know no environment "{name}".{_choices(name, known)}')
        return name or self.workspace.history.likely_environment(self.suites())

    def places(self, name: str | None) -> list[str]:
        """Where to look: that environment, and where it is only a guess, the others after it."""
        chosen = self.environment(name)
        if name or chosen == self.workspace.options.environment:
            return [chosen]
        return [*dict.fromkeys([chosen, *(s.environment or "" for s in self.subjects())])]

    def branch(self, name: str | None) -> str | None:
        if name and name not in (known := self.catalog().branches):
            raise UsageError(f'No recent run was on the branch "{name}".{_choices(name, known)}')
        return name

    def on(self, branch: str | None) -> ToolContext:
        """Seen from a branch. Which commit another branch is at is not known."""
        if branch in (None, self.workspace.branch):
            return self
        source = replace(self.workspace.provenance, commit=None)
        return replace(self, workspace=self.workspace.using(source, branch=branch))

    def at(self, environment: str) -> Workspace:
        return self.workspace.using(environment=environment)

    def current(self, environment: str) -> list[StoredResult]:
        return self.at(environment).current(self.suites())

    def last_result(self, subject: Subject) -> StoredResult | None:
        suite = subject.suite or ""
        found = self.at(subject.environment or "").current(
            {suite: self.suites()[suite]}, subject.name
        )
        return next(iter(found), None)

    def rules(self, subject: Subject) -> Rules:
        suite = self.suites()[subject.suite or ""]
        own = [r for r in suite.requests if r.name == subject.name] if suite else []
        return suite.rules_for(own[0]) if suite and own else Rules()

    def find(self, name: str, environment: str) -> Subject:
        """A request by its name or its path, or as `suite/name` where several suites have it."""
        suites, catalog = self.suites(), self.catalog()
        suite_name, _, rest = name.partition("/")
        if name not in catalog.requests and suite_name in suites:
            suites, name = {suite_name: suites[suite_name]}, rest
        if name not in catalog.requests:
            name = catalog.paths.get(name) or (
                f"GET {name}" if f"GET {name}" in catalog.requests else name
            )
        stored = {subject.suite for subject in self.subjects() if subject.name == name}
        homes = [
            key
            for key, suite in suites.items()
            if key in stored or (suite and any(item.name == name for item in suite.items()))
        ]
        if len(homes) > 1:
            raise AmbiguousError(f"Which suite's {name}: {listing(homes, 8)}?")
        if not homes:
            if members := catalog.groups.get(name):
                raise AmbiguousError(f"Which one: {listing(members, 12)}?")
            raise UsageError(f'I know no request "{name}".{_choices(name, catalog.requests)}')
        return Subject(homes[0], environment, name)

    def select(self, name: str | None, environment: str) -> list[Subject]:
        """One request, or all that have run in the environment and are still in their suite."""
        if name:
            return [self.find(name, environment)]
        names = {
            key: {i.name for i in suite.items()} for key, suite in self.suites().items() if suite
        }
        return [
            subject
            for subject in self.subjects()
            if subject.environment == environment
            if subject.suite not in names or subject.name in names[subject.suite]
        ]

    def caller(self, suite: Suite | None, environment: str) -> Workspace:
        """The workspace for calling a service.

        Every request that it sends passes the host guard.
        """
        aimed, own = (
            self.workspace.options.aimed_at(environment),
            self.own_options or self.workspace.options,
        )
        is_stated = environment in (
            own.environment,
            DEFAULT_ENVIRONMENT,
            *(suite.environments if suite else ()),
        )
        if suite and not (is_stated or aimed.base_url):
            raise UsageError(
                f'The suite does not say where "{environment}" is. Add it under `environments`.'
            )
        guard = host_guard(
            filter(None, self.suites().values()), [*self.allow_hosts, *filter(None, [own.base_url])]
        )
        if aimed.base_url:
            guard(aimed.base_url)
        return self.workspace.using(environment=environment, base_url=aimed.base_url, guard=guard)

    def is_marked_unsafe(self, url: str, environment: str) -> bool:
        suites = filter(None, self.suites().values())
        return any(is_marked_unsafe(s, self.base_url(s, environment), url) for s in suites)

    def base_url(self, suite: Suite | None, environment: str) -> str | None:
        return base_url_of(suite, self.workspace.options.aimed_at(environment))


def _choices(word: str, known: list[str]) -> str:
    return did_you_mean(word, known) or (
        f" I know: {listing(known, 12)}." if known else " Nothing is recorded yet."
    )
