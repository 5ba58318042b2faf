"""What a person gets back. Only `prose` comes from a model; all else is rendered by code."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage

from dejaqa.agent.planner.model import BUILT_IN
from dejaqa.agent.settings import HOW_TO_USE_A_MODEL
from dejaqa.agent.supervision import FELL_BACK, marked
from dejaqa.agent.turns import outcomes_of
from dejaqa.reports.wording import plain_text
from dejaqa_tools.evidence import Evidence

_NO_LLM = f"Answered by the built-in planner, which is not an LLM. {HOW_TO_USE_A_MODEL}"
_ADVICE = "Advice (the model's opinion, not a verdict): "
# A regression outweighs a request that could not be checked.
_GRAVEST_FIRST = (1, 3, 0)


@dataclass(frozen=True)
class Answer:
    """With `proposal` set, the turn is paused until `Assistant.decide` is called."""

    prose: str
    model: str
    tools: list[str] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    notice: str = ""
    proposal: str | None = None
    proposal_id: str | None = None

    @property
    def body(self) -> str:
        blocks = [self.prose, *dict.fromkeys(item.shown for item in self.evidence), self.proposal]
        return "\n\n".join(filter(None, blocks))

    @property
    def text(self) -> str:
        return f"{self.body}\n\n({self.notice})" if self.notice else self.body

    @property
    def findings(self) -> list[dict[str, Any]]:
        listed = [finding for item in self.evidence for finding in item.findings]
        return [finding for at, finding in enumerate(listed) if finding not in listed[:at]]

    @property
    def exit_code(self) -> int:
        """That of the checks that ran. A model has no say in it."""
        codes = {item.exit_code for item in self.evidence}
        return next((code for code in _GRAVEST_FIRST if code in codes), 0)

    def document(self) -> dict[str, Any]:
        return {
            "answer": self.text,
            "model": self.model,
            "tools": self.tools,
            "findings": self.findings,
        }


def answer_of(
    turn: list[AnyMessage], model: str, proposal: str | None, proposal_id: str | None
) -> Answer:
    outcomes, cause, last = outcomes_of(turn), marked(turn, FELL_BACK), turn[-1]
    evidence = [found for _, found in outcomes]
    prose = plain_text(last.text.strip().split("\n")) if isinstance(last, AIMessage) else ""
    notice = _NO_LLM if model == BUILT_IN else ""
    if cause:
        model, notice = (
            BUILT_IN,
            f"{cause} This is the evidence alone, from the built-in planner, which is not an LLM.",
        )
    elif model != BUILT_IN:
        prose = (
            _ADVICE + prose if prose and any(item.asks_for_opinion for item in evidence) else prose
        )
    # A mistake that a later call to the same tool put right is of no interest to the reader.
    worked = {
        call["name"]: at for at, (call, found) in enumerate(outcomes) if found.status != "error"
    }
    if model != BUILT_IN or cause:
        evidence = [
            f
            for at, (c, f) in enumerate(outcomes)
            if f.status != "error" or at > worked.get(c["name"], -1)
        ]
    return Answer(
        prose,
        model,
        [call["name"] for call, _ in outcomes],
        evidence,
        notice,
        proposal,
        proposal_id,
    )
