"""What every run and query is given: the store, and where and when it works."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from dejaqa.api.personal.pseudonyms import KEY_VARIABLE, Pseudonyms
from dejaqa.api.redaction import Redactor
from dejaqa.api.variables import Variables
from dejaqa.context.options import Options, base_url_of
from dejaqa.context.provenance import Provenance
from dejaqa.errors import StoreError
from dejaqa.findings import RunInfo
from dejaqa.history.pull_requests import branch_of, link_with_number
from dejaqa.history.records import Address
from dejaqa.history.search.similar import shape_source
from dejaqa.history.store import Store
from dejaqa.suite.model import Suite


@dataclass(frozen=True)
class Context:
    store: Store
    options: Options
    provenance: Provenance

    @cached_property
    def branch(self) -> str:
        return self.options.branch or self._branch_of_pull_request() or self.provenance.branch

    def _branch_of_pull_request(self) -> str | None:
        source = self.provenance
        if not (source.is_branch_guessed and source.ci_url and source.pull_request):
            return None
        with self.store.database.read() as connection:
            return branch_of(connection, source.ci_url, source.pull_request)

    @property
    def line(self) -> str:
        return self.provenance.line_of(self.branch)

    def address(self, suite: str) -> Address:
        return Address(suite, self.options.environment, self.line)

    def pseudonyms(self, suite: Suite) -> Pseudonyms:
        def key() -> str:
            stated = Variables(suite, self.options.environment).from_environment(KEY_VARIABLE)
            return stated or self.store.own_key()

        return Pseudonyms(key)

    def new_run(self, kind: str, suite: Suite) -> RunInfo:
        link, number = self.provenance.ci_url, self.provenance.pull_request
        if link and number and not self.options.branch:
            link = link_with_number(link, number)
        return RunInfo(
            id=0,
            kind=kind,
            suite=suite.name,
            environment=self.options.environment,
            branch=self.branch,
            started_at=self.options.clock(),
            commit=self.provenance.commit,
            ci_url=link,
            suite_file=str(suite.path.resolve()) if suite.path else None,
            base_url=(url := base_url_of(suite, self.options)) and Redactor().url(url),
        )

    def index_new_shapes(self) -> list[str]:
        """Warnings, because a broken index never changes a verdict."""
        try:
            self.store.index.catch_up(shape_source(self.store.database))
        except StoreError as error:
            return [f"{error} The run is stored, and its verdicts stand."]
        return []
