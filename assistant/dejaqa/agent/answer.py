"""What a person gets back. Only `prose` comes from a model; all else is rendered by code."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage

from dejaqa.agent.planner.model import BUILT_IN
from dejaqa.agent.settings import HOW_TO_USE_A_MODEL
from dejaqa.agent.supervision import FELL_BACK, marked
from dejaqa.agent.turns import evidence_of, outcomes_of
from dejaqa.reports.wording import plain_text
from dejaqa_tools.evidence import Evidence

_NO_LLM = f"Answered by the built-in planner, which is not an LLM. {HOW_TO_USE_A_MODEL}"
_EVIDENCE_ALONE = "This is the evidence alone, from the built-in planner, which is not an LLM."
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


def answer_of(turn: list[AnyMessage], model: str) -> Answer:
    outcomes, last = outcomes_of(turn), turn[-1]
    tools = [call["name"] for call, _ in outcomes]
    prose = plain_text(last.text.strip().split("\n")) if isinstance(last, AIMessage) else ""
    # A mistake that a later call to the same tool put right is of no interest to the reader.
    worked = {tools[at]: at for at, (_, found) in enumerate(outcomes) if found.status != "error"}
    evidence = [
        found
        for at, (_, found) in enumerate(outcomes)
        if found.status != "error" or at > worked.get(tools[at], -1)
    ]
    if cause := marked(turn, FELL_BACK):
        return Answer(prose, BUILT_IN, tools, evidence, f"{cause} {_EVIDENCE_ALONE}")
    if model == BUILT_IN:
        return Answer(prose, BUILT_IN, tools, evidence_of(turn), _NO_LLM)
    is_advice = prose and any(found.asks_for_opinion for _, found in outcomes)
    return Answer(_ADVICE + prose if is_advice else prose, model, tools, evidence)
