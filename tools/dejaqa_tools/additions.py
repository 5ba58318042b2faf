"""Requests that would be added to a suite: the question, and running them after a yes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from dejaqa.api.footprint import logs_out
from dejaqa.api.redaction import Redactor
from dejaqa.compare.values import brief
from dejaqa.context.options import Sampling
from dejaqa.errors import StaleError, UsageError
from dejaqa.findings import Report, Result, Verdict
from dejaqa.importers.documents import Table
from dejaqa.importers.yaml_text import member_lines
from dejaqa.reports.text import render_result
from dejaqa.reports.wording import place, plain_text
from dejaqa.suite.editor import Draft
from dejaqa.suite.model import Suite
from dejaqa.wording import count, listing
from dejaqa.writing import write_whole
from dejaqa_tools.calling import question, writes_in
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Change, Evidence, Proposal
from dejaqa_tools.facts import Claim, Fact, Point

CHANGED = "Things changed in the meantime, so nothing was done. Ask again."
SAMPLING = Sampling()
_FEW = 10


def proposal(asked: str, approved: str | None, **pin: Any) -> Proposal | None:
    """None once this very question has its yes. The pin leads back to the caller."""
    if approved is None:
        return Proposal(text=asked, pin=pin | {"approved": asked})
    if approved != asked:
        raise StaleError(CHANGED)
    return None


def draft_of(suite: Suite) -> Draft:
    if suite.path is None:
        raise UsageError("That needs a suite file, and this request has none.")
    return Draft.of(suite.path)


def yaml_of(entries: list[Table]) -> list[str]:
    return [line for entry in entries for line in member_lines(entry, 0)]


def with_entries(draft: Draft, entries: list[Table]) -> Draft:
    """They go before a closing logout, which would shut them out."""
    logouts = {request.name for request in draft.suite.requests if logs_out(request)}
    return draft.with_requests(yaml_of(entries), logouts) if entries else draft


def new_names(old: Draft, new: Draft) -> list[str]:
    """With the repeats that the suite's `also_as` gives them."""
    present = {request.name for request in old.suite.requests}
    return [request.name for request in new.suite.requests if request.name not in present]


def where(ctx: ToolContext, suite: Suite, environment: str) -> str:
    url = ctx.base_url(suite, environment)
    return place(environment) + (f" at {Redactor().url(url)}" if url else "")


def outcome_of(result: Result) -> str:
    """What follows its name in a sentence."""
    if failing := [finding for finding in result.findings if finding.fails()]:
        return f"fails: {brief(failing[0].message, 160)}"
    if result.is_judged:
        return f"got {result.status}, and {'is recorded' if result.recorded else 'passes'}"
    return f"could not be checked: {brief(result.error or 'it has no baseline', 240).rstrip('.')}"


@dataclass(frozen=True)
class Addition:
    """`names` are the requests to run, and `yaml` is what `new` has more than `old`."""

    ctx: ToolContext
    environment: str
    old: Draft
    new: Draft
    names: list[str]
    yaml: list[str]

    @property
    def suite(self) -> Suite:
        return self.ctx.workspace.suite(self.new.suite)

    @property
    def shown(self) -> list[str]:
        """A request may take a header from its like, and a suite may spell a secret out."""
        return Redactor(self.ctx.secrets()).text("\n".join(self.yaml)).splitlines()

    def question(self, lead: str) -> str:
        writes = writes_in(self.ctx, self.suite, self.environment, self.names)
        return f"{question(lead, writes)}\n\n{plain_text(self.shown)}".rstrip()

    def _replace(self, old: Draft, new: Draft) -> bool:
        """False where someone else has edited the file, since their edit must not be lost."""
        if (is_same := Draft.of(old.path) == old) and new != old:
            write_whole(new.path, new.content)
        return is_same

    @contextmanager
    def tried(self) -> Iterator[Report]:
        """Saves and runs it. An error, also in the caller's block, takes all of it back.

        What has a baseline is held to it, and the rest is recorded unless it fails.
        """
        workspace, report = self.ctx.caller(self.suite, self.environment), None
        if not self._replace(self.old, self.new):
            raise StaleError(CHANGED)
        try:
            yield (report := workspace.check(self.suite, self.names, record_new=SAMPLING))
        except BaseException:
            self.cut_back(self.old, report.results if report else [])
            raise

    def cut_back(self, to: Draft, dropped: list[Result]) -> None:
        if not self._replace(self.new, to):
            raise StaleError(
                f"{to.path.name} was edited while its new requests ran, so those that did not "
                "work are still in it. Run `dejaqa check`, and take them out."
            )
        if recorded := [result.name for result in dropped if result.recorded]:
            self.ctx.at(self.environment).undo(self.suite, recorded)

    def evidence(self, lines: list[str], report: Report, facts: list[Fact]) -> Evidence:
        results = [result for result in report.results if result.name in self.names]
        warned = [r.name for r in results if any(n.startswith("Warning") for n in r.notes)]
        if warned or report.warnings:
            whose = f" for {listing([brief(name, 30) for name in warned], 3)}" if warned else ""
            lines = [*lines, f"The details have warnings{whose}."]
        details = [line for result in results for line in render_result(result, self.ctx.view)]
        # Of many, a model needs only those that say more than the caller's own facts.
        telling = [r for r in results if len(results) <= _FEW or not r.recorded]
        facts = [*facts, *(self._fact(result, report) for result in telling)]
        return Evidence.of(
            lines,
            facts=facts,
            details=plain_text([*self.shown, "", *details, *report.warnings]).strip(),
            requests=self.names,
            environment=self.environment,
            change=Change(requests=self.names, is_watch=True),
        )

    def _fact(self, result: Result, report: Report) -> Fact:
        judged = {Claim.COVERED: True, Claim.FAILS: result.verdict is Verdict.REGRESSED}
        return Fact(
            text=f"{result.name} is in {self.new.path.name}; it {outcome_of(result)}.",
            claims={Claim.DONE: True, Claim.ADDED: True} | (judged if result.is_judged else {}),
            environment=self.environment,
            requests=[result.name],
            point=Point.of(report.run),
            values=[self.new.path.name, f"{result.method} {result.url}", outcome_of(result)],
        )


def outcomes(results: list[Result]) -> list[str]:
    """The failing first."""
    first = sorted(results, key=lambda result: result.verdict is not Verdict.REGRESSED)[:2]
    more = len(results) - len(first)
    return [f"{brief(result.name)} {outcome_of(result)}." for result in first] + (
        [f"The details have {count(more, 'more result')}."] * bool(more)
    )
