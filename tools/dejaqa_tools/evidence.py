"""What a tool returns: a short answer by code, and the facts and details beneath it."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel

from dejaqa.errors import UsageError
from dejaqa.findings import Category, Finding, Result, RunInfo
from dejaqa.records import Safety, StoredResult
from dejaqa.reports.documents import finding_document
from dejaqa.reports.wording import Line, plain_text, safe
from dejaqa_tools.facts import Fact

T = TypeVar("T")
# What a model is sent of one result.
MOST_CHARACTERS = 6000
PAGE = 15
_LONGEST_ANSWER = 1000
_MOST_FINDINGS = 200
_LONGEST_DETAILS = 500_000
_IN_THE_EVIDENCE = "more, which the evidence lists."
_IS_SHOWN = " [The verdict line: code shows it to the user.]"

Status = Literal["ok", "empty", "error", "declined"]
Row = list[Fact]
"""One line of an answer: a fact, and those that say more about the same thing."""


class Change(BaseModel):
    """What "undo that" would take back. With a `rule`, it is an edit of the suite."""

    requests: list[str]
    rule: str | None = None
    path: str | None = None
    is_watch: bool = False


class Evidence(BaseModel):
    status: Status = "ok"
    # How an environment or a request stands, in one line. With `safety`, it is an environment's.
    verdict: str = ""
    safety: Safety | None = None
    text: str = ""
    facts: list[Fact] = []
    # What is too long for the answer, such as a diff.
    details: str = ""
    # What was left out, and how to get it.
    cut: str | None = None
    patch: str = ""
    # It is shown whole, since a cut one would not run, and a model has no use for it.
    script: str = ""
    findings: list[dict[str, Any]] = []
    # The present verdict of each request that the tool looked at.
    verdicts: dict[str, str] = {}
    # The run in which each request gave the response that is shown.
    runs: dict[str, int] = {}
    probes: list[str] = []
    exit_code: int | None = None
    needs_check: bool = False
    # What "it", "that field", "that commit" and "all of them" mean in the next question.
    requests: list[str] = []
    paths: list[str] = []
    changes: list[str] = []
    commit: str | None = None
    environment: str | None = None
    change: Change | None = None

    @classmethod
    def of(cls, lines: Sequence[Line], details: str | Sequence[Line] = "", **fields: Any) -> Self:
        folded = plain_text(details.split("\n") if isinstance(details, str) else details)
        if len(folded) > _LONGEST_DETAILS:
            folded = folded[:_LONGEST_DETAILS] + "\n(The rest is cut.)"
        return cls(text=plain_text(lines).strip("\n"), details=folded.strip("\n"), **fields)

    @classmethod
    def listed(
        cls,
        head: Sequence[Fact | str],
        items: Sequence[T],
        row_of: Callable[[T], Row],
        page: int = 1,
        tail: Sequence[Fact | str] = (),
        rest: str | None = None,
        **fields: Any,
    ) -> Self:
        """The text has the rows that fit, and the facts have those of a whole page.

        A tool that takes no `page` says in `rest` how to get what is left out.
        """
        start = (page - 1) * PAGE
        if page != 1 and not 0 <= start < len(items):
            last = max(math.ceil(len(items) / PAGE), 1)
            raise UsageError(f"There is no page {page}. The first is 1, and the last is {last}.")
        rows = list(map(row_of, items[start : start + PAGE]))
        before, after = (
            [e if isinstance(e, str) else e.text for e in end if isinstance(e, str) or e.is_told]
            for end in (head, tail)
        )
        room = _LONGEST_ANSWER - len("".join([*before, *after, fields.get("verdict", "")]))
        spoken = [row for row in rows if any(fact.is_told for fact in row)]
        lines: list[str] = []
        for row in spoken:
            line = "- " * bool(spoken[1:]) + " ".join(fact.text for fact in row if fact.is_told)
            if (room := room - len(line)) < 0 and lines:
                break
            lines.append(line)
        told = [fact for row in spoken[: len(lines)] for fact in row]
        if len(lines) < len(spoken):
            lines.append(f"... and {len(spoken) - len(lines)} {_IN_THE_EVIDENCE}")
        if len(rows) < len(items) and rest:
            fields["cut"] = f"Only the first {len(rows)} of {len(items)} are here. {rest}"
        elif len(rows) < len(items):
            following = f" Page {page + 1} has more." * (start + PAGE < len(items))
            fields["cut"] = f"This is page {page}, with {len(rows)} of {len(items)}.{following}"
        ends = [fact for fact in (*head, *tail) if isinstance(fact, Fact)]
        facts = [*fields.pop("facts", ()), *ends, *(fact for row in rows for fact in row)]
        about: dict[str, Any] = {
            "requests": [*dict.fromkeys(name for fact in told for name in fact.requests)],
            "paths": [*dict.fromkeys(path for fact in told for path in fact.paths[:1])],
            "changes": [*dict.fromkeys(fact.change for fact in told if fact.change)],
            "commit": next(
                (f.point.commit for f in told if f.point.run is None and f.point.commit), None
            ),
        }
        return cls.of([*before, *lines, *after], facts=facts, **about | fields)

    def also_cut(self, note: str) -> None:
        self.cut = " ".join(filter(None, [self.cut, note]))

    def with_findings(self, name: str, findings: Iterable[Finding]) -> Self:
        listed = [{"request": name, **finding_document(finding)} for finding in findings]
        self.findings += listed[: _MOST_FINDINGS - len(self.findings)]
        return self

    def with_results(self, results: Sequence[Result], run: RunInfo | None = None) -> Self:
        self.runs |= {result.name: run.id for result in results} if run else {}
        self.probes += [result.name for result in results if result.category is Category.PROBE]
        for result in results:
            self.verdicts[result.name] = result.outcome
            self.with_findings(result.name, result.findings)
        return self

    def with_stored(self, stored: Sequence[StoredResult]) -> Self:
        self.runs |= {one.result.name: one.run.id for one in stored}
        return self.with_results([one.result for one in stored])

    @property
    def shown(self) -> str:
        """All but its verdict, which an answer puts first."""
        text = "\n".join(filter(None, [self.text, self.cut and f"({self.cut})"]))
        return f"{text}\n\n{self.script}" if self.script else text

    @property
    def folded(self) -> str:
        return self._unfolded(lambda fact: fact.text)

    def _unfolded(self, text_of: Callable[[Fact], str]) -> str:
        """What holds in each environment is a fact in each, and is said once."""
        distinct = (next(alike) for _, alike in groupby(self.facts, lambda fact: fact.text))
        facts = "\n".join(safe(f"{fact.id}  {text_of(fact)}") for fact in distinct)
        return "\n\n".join(filter(None, [facts, self.details]))

    def document(self) -> dict[str, Any]:
        facts = [
            {
                "id": f.id,
                **f.model_dump(
                    mode="json", exclude_defaults=True, exclude={"gist", "is_told", "values"}
                ),
            }
            for f in self.facts
        ]
        text = "\n".join(filter(None, [self.verdict, self.text]))
        return {
            "status": self.status,
            "text": text,
            "facts": facts,
            "details": self.details,
            "cut": self.cut,
        }

    def for_model(self, shows_verdict: bool = True) -> str:
        """`shows_verdict` is whether the user gets the verdict line whatever the model says."""

        def marked(text: str) -> str:
            return text + _IS_SHOWN * (shows_verdict and bool(text) and text == self.verdict)

        said = [
            marked(line)
            for line in [self.verdict, *self.text.split("\n")]
            if not line.endswith(_IN_THE_EVIDENCE)
            if not any(safe(fact.text) in line for fact in self.facts)
        ]
        facts = self._unfolded(lambda fact: marked(fact.gist or fact.text))
        whole = "\n".join(filter(None, [*said, facts]))
        cuts = [self.cut] if self.cut else []
        if len(whole) > MOST_CHARACTERS:
            left = len(whole) - MOST_CHARACTERS
            cuts.append(f"The last {left} characters are cut. Ask about one request or field.")
        result = {"status": self.status, "result": whole[:MOST_CHARACTERS]}
        return json.dumps(result | ({"cut": " ".join(cuts)} if cuts else {}), ensure_ascii=False)


class Proposal(BaseModel):
    """What a person is asked to approve. `pin` ties the action to exactly what was shown."""

    text: str
    pin: dict[str, Any] = {}
