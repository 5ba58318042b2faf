"""A suite file as tests: one for each request, probe, recall entry and query."""

from __future__ import annotations

import hashlib
import json
import re
import traceback
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pytest
from filelock import FileLock

from dejaqa.errors import DejaqaError
from dejaqa.findings import Category, Finding, Report, Verdict
from dejaqa.pytest_plugin.session import Flags, Session, environment_of
from dejaqa.recall.labels import query_labels
from dejaqa.suite.loader import load_suite
from dejaqa.suite.model import Suite
from dejaqa.suite.recall import Recall
from dejaqa.suite.selection import Item
from dejaqa.suite.text import read_text


def is_suite(file: Path) -> bool:
    try:
        return bool(re.search(r'^\W*(requests|chat|recall)"?\s*:', read_text(file), re.MULTILINE))
    except DejaqaError:
        return False


@dataclass
class Ran:
    """What is wrong: with the whole run, by result, and by recall entry and query."""

    error: str | None = None
    problems: dict[str, str] = field(default_factory=dict)
    of_queries: dict[str, dict[str, str]] = field(default_factory=dict)


class SuiteFile(pytest.File):
    """The selected tests run as one check, so that chains, order and clean-up hold."""

    suite: Suite
    _ran: Ran | None = None

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.suite = load_suite(self.path)
            for item in self.suite.items():
                yield SuiteTest.from_parent(self, name=item.name, item=item)
                if isinstance(item.entry, Recall) and not item.entry.skip:
                    for label in query_labels(self.suite, item.entry, environment_of(self.config)):
                        yield SuiteTest.from_parent(
                            self, name=f"{item.name}[{label}]", item=item, query=label
                        )
        except DejaqaError as error:
            raise self.CollectError(str(error)) from None

    def ran(self) -> Ran:
        """Under xdist the first worker to get here runs it for all, so no write is sent twice."""
        if self._ran is None and not hasattr(self.config, "workerinput"):
            self._ran = self._run()
        elif self._ran is None:
            shared = Path(self.config.option.basetemp).parent
            file = shared / f"dejaqa-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}.json"
            with FileLock(file.with_suffix(".lock")):
                if not file.exists():
                    file.write_text(json.dumps(asdict(self._run())), encoding="ascii")
                self._ran = Ran(**json.loads(file.read_bytes()))
        return self._ran

    def _run(self) -> Ran:
        tests = [t for t in self.session.items if isinstance(t, SuiteTest) and t.path == self.path]
        chosen = {test.item.name for test in tests if not test.item.entry.skip}
        ran, flags = Ran(), Flags.of(self.config, self.nodeid, is_suite=True)
        try:
            session = Session.of(self.config)
            # The store may know a table's rows by another column than the tests' names show.
            suite = session.workspace.suite(self.suite)
            pairs = list(zip(self.suite.items(), suite.items(), strict=True))
            shown = {stored.name: item.name for item, stored in pairs}
            items = [stored for item, stored in pairs if item.name in chosen]
            for report in self._reports(session, suite, items):
                problems = session.settle(suite, report, flags)
                ran.problems |= {shown[name]: text for name, text in problems.items()}
                ran.of_queries |= {
                    result.name: _by_query(result.findings)
                    for result in report.results
                    if result.category is Category.RECALL and result.verdict is Verdict.REGRESSED
                    if result.name in ran.problems
                }
        except DejaqaError as error:
            ran.error = str(error)
        # Raised, it would make each further test run the whole suite again.
        except Exception:  # noqa: BLE001
            ran.error = traceback.format_exc()
        return ran

    def _reports(self, session: Session, suite: Suite, items: list[Item]) -> Iterator[Report]:
        """A probe has nothing to record, and is checked either way."""
        recorded = [i.name for i in items if session.records and i.category.has_baseline]
        if recorded:
            yield session.workspace.record(suite, recorded, session.sampling, session.adds)
        if checked := [item.name for item in items if item.name not in recorded]:
            yield session.workspace.check(suite, checked)


def _by_query(findings: list[Finding]) -> dict[str, str]:
    found: dict[str, str] = {}
    for finding in (finding for finding in findings if finding.fails()):
        subject = json.loads(finding.before or "{}")
        if label := subject.get("query"):
            found[label] = f"{found.get(label, '')}\n{finding.kind}: {finding.message}".strip()
    return found


class SuiteTest(pytest.Item):
    def __init__(self, *, item: Item, query: str | None = None, **node: Any) -> None:
        super().__init__(**node)
        self.item, self.query = item, query
        self.extra_keyword_matches.update(item.entry.tags)
        if item.entry.skip:
            self.add_marker(pytest.mark.skip(reason="skip: true"))

    def runtest(self) -> None:
        assert isinstance(self.parent, SuiteFile)
        ran, name = self.parent.ran(), self.item.name
        problem = ran.error or ran.problems.get(name)
        if self.query is not None and name in ran.of_queries:
            # What no single query is to blame for fails the entry's own test.
            problem = ran.of_queries[name].get(self.query)
        if problem:
            pytest.fail(problem, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        assert isinstance(self.parent, SuiteFile)
        line = (self.parent.suite.source_of(self.item) or "1").rpartition(":")[2]
        return self.path, int(line) - 1, self.name
