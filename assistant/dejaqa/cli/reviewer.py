"""The dialogue of `review`. Each decision takes effect at once, so quitting loses nothing."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from dejaqa.cli.output import show
from dejaqa.context.options import Acceptance
from dejaqa.errors import UsageError
from dejaqa.findings import Finding, Verdict
from dejaqa.records import StoredResult
from dejaqa.reports.history import render_decision
from dejaqa.reports.news import header_news
from dejaqa.reports.text import View, render_findings, render_result
from dejaqa.reports.wording import Span
from dejaqa.suite.editor import add_rule
from dejaqa.suite.loader import load_suite
from dejaqa.suite.model import Suite
from dejaqa.suite.mute_rules import EFFECTS, rule_for
from dejaqa.wording import count
from dejaqa.workspace import Workspace

_ACCEPT, _VARIANT, _MUTE, _EACH, _SKIP, _QUIT = (
    "accept",
    "variant",
    "mute",
    "one by one",
    "skip",
    "quit",
)
_DONE = {_ACCEPT: "accepted", _VARIANT: "kept as a variant", _MUTE: "muted", _SKIP: "skipped"}


def _choose(choices: list[str]) -> str:
    """By a word or its first letters. There is no default, so a stray Enter decides nothing."""
    prompt = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    while True:
        typed = input(f"{prompt}? ").strip().lower()
        if typed and _QUIT.startswith(typed):
            raise EOFError
        if chosen := [choice for choice in choices if typed and choice.startswith(typed)]:
            return chosen[0]


class Reviewer:
    def __init__(self, workspace: Workspace, suite: Suite) -> None:
        self._workspace = workspace
        self._suite = suite
        self._view = View(datetime.now(UTC), verbose=True)
        self._tally: Counter[str] = Counter()

    def review(self, names: list[str], run: int | None) -> None:
        chosen = {item.name for item in self._suite.choose(names)}
        listed = [s for s in self._workspace.pending(self._suite, run) if s.result.name in chosen]
        pending = [s for s in listed if self._open(s) or not s.result.findings]
        # Someone who names a request wants to see all of it.
        minor = [] if names else [stored for stored in pending if self._is_minor(stored)]
        pending = [stored for stored in pending if names or not self._is_minor(stored)]
        if minor:
            which = count(len(minor), "request")
            show([f"Left out: {which} whose only news is a harmless header. Name one to see it."])
        if not pending:
            show(["Nothing is pending. `dejaqa check` finds what has changed."])
            return
        with suppress(EOFError, KeyboardInterrupt):
            for number, stored in enumerate(pending, 1):
                show(["", [Span(f"{number} of {len(pending)}", "dim")]])
                show(render_result(stored.result, self._view, findings=self._open(stored)))
                self._decide(stored, self._open(stored), is_whole=True)
        done = ", ".join(f"{times} {_DONE[choice]}" for choice, times in self._tally.items())
        show(["", f"{done or 'Nothing was decided'}."])

    def _is_minor(self, stored: StoredResult) -> bool:
        result, findings = stored.result, self._open(stored)
        is_strict = result.verdict is Verdict.REGRESSED and not any(
            finding.fails() for finding in result.findings
        )
        return bool(findings) and not is_strict and all(map(header_news, findings))

    def _open(self, stored: StoredResult) -> list[Finding]:
        """Without those that a rule has muted since the run."""
        rules = {
            rule
            for r in self._suite.select([stored.result.name])
            for rule in self._suite.rules_for(r)
        }
        return [f for f in stored.result.findings if f.is_news and (_rule(f), f.path) not in rules]

    def _decide(self, stored: StoredResult, findings: list[Finding], is_whole: bool) -> None:
        failing = [finding for finding in findings if finding.fails()]
        is_request = stored.result.status is not None
        offered = {
            _ACCEPT: True,
            _VARIANT: is_whole and is_request and stored.baseline_id is not None,
            _MUTE: bool(self._suite.path and failing and all(map(_rule, failing))),
            _EACH: is_whole and len(_places(findings)) > 1,
            _SKIP: True,
            _QUIT: True,
        }
        while True:
            choice = _choose([choice for choice, is_offered in offered.items() if is_offered])
            try:
                self._apply(choice, stored, findings, is_whole)
            except UsageError as error:
                show([[Span(str(error), "yellow")]])
            else:
                self._tally.update([choice] * (choice in _DONE))
                return

    def _apply(
        self, choice: str, stored: StoredResult, findings: list[Finding], is_whole: bool
    ) -> None:
        if choice == _EACH:
            for path in _places(findings):
                here = [finding for finding in findings if finding.path == path]
                show(render_findings(here, self._view))
                self._decide(stored, here, is_whole=False)
        elif choice == _MUTE:
            self._mute(stored.result.name, [finding for finding in findings if finding.fails()])
        elif choice != _SKIP:
            paths = () if is_whole else (findings[0].path or "",)
            wanted = Acceptance((stored.result.name,), paths, choice == _VARIANT, stored.run.id)
            name = input("A name for the variant (optional): ").strip() if wanted.also else ""
            wanted = replace(
                wanted, variant=name or None, reason=input("Why (optional)? ").strip() or None
            )
            show(render_decision(self._workspace.accept(self._suite, wanted)))

    def _mute(self, name: str, findings: list[Finding]) -> None:
        file = self._suite.path
        assert file
        for rule, path in dict.fromkeys((rule_for(f), f.path or "") for f in findings):
            add_rule(file, name, rule, path)
            self._suite = load_suite(file)
            show([f"Wrote `{rule}: {path}` to {file}. {EFFECTS[rule]}"])


def _places(findings: list[Finding]) -> list[str]:
    """Those that are worth a decision each."""
    return list(dict.fromkeys(f.path for f in findings if f.path and not header_news(f)))


def _rule(finding: Finding) -> str | None:
    try:
        return rule_for(finding)
    except UsageError:
        return None
