"""A model's verdict on what anchors cannot settle. It counts only with a true quotation."""

from __future__ import annotations

import asyncio
import re
from typing import Literal

from pydantic import BaseModel, ValidationError

from dejaqa.compare.values import dump, quote
from dejaqa.errors import CallError, DejaqaError
from dejaqa.memory.anchors import fold
from dejaqa.memory.bots.base import Surroundings
from dejaqa.telemetry import own_tracing

_LONGEST_REPLY = 20_000
_SHORTEST_QUOTE = 4


class Ruling(BaseModel):
    verdict: Literal["yes", "no", "unsure"]
    quote: str


async def judge(around: Surroundings, question: str, reply: str, claim: str) -> Ruling:
    """A yes or a no. Raises CallError, so "could not check", for anything less."""
    question, reply, claim = map(around.redacted, (question, reply, claim))
    if len(reply) > _LONGEST_REPLY:
        raise CallError("the reply is too long for the judge. Ask for a shorter one.")
    answer = await asyncio.to_thread(_consult, around, question, reply, claim)
    try:
        ruling = Ruling.model_validate_json("".join(re.findall(r"\{.*\}", answer, re.DOTALL)))
    except ValidationError:
        raise CallError("the judge gave no verdict in the form asked for.") from None
    if ruling.verdict == "unsure":
        raise CallError(f"the judge could not tell whether {quote(claim)} holds.")
    quoted, whole = (" ".join(fold(text).split()) for text in (ruling.quote, reply))
    if (
        quoted not in whole
        or len(quoted.encode()) < min(_SHORTEST_QUOTE, len(whole) - 1)
        or not quoted
    ):
        raise CallError("the judge's quotation is not from the reply, so its verdict is void.")
    return ruling


def _consult(around: Surroundings, question: str, reply: str, claim: str) -> str:
    from dejaqa_prompts import render

    try:
        if (model := around.chat_model()) is None:
            raise CallError("this needs a model as its judge. Set DEJAQA_MODEL to its name.")
        case = dump({"question": question, "reply": reply, "claim": claim})
        with own_tracing():
            return str(model.invoke([("system", render("judge")), ("human", case)]).text)
    except DejaqaError as error:
        raise CallError(str(error)) from None
    except Exception as error:  # noqa: BLE001 - each provider has errors of its own
        # Its message may quote the key.
        raise CallError(f"the judge's model failed ({type(error).__name__}).") from None
