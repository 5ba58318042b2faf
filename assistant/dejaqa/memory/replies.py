"""Telling a bot's answer from its thoughts, and from an error that it puts into words."""

from __future__ import annotations

import re

_TAGS = "think(?:ing)?|thoughts?|reasoning|scratchpad"
# Some chat templates open the thoughts in the prompt, so that only their end is in the reply.
_THOUGHTS = re.compile(
    rf"<({_TAGS})>.*?(?:</\1>|\Z)|\A(?:(?!<(?:{_TAGS})>).)*?</(?:{_TAGS})>", re.DOTALL | re.I
)
# Some bots catch their own errors and apologise with a 200, at the opening of a reply.
_OPENING = 160
_OUTAGE = (
    r"something went wrong|an error (?:has )?occurred|internal (?:server )?error|rate.?limit"
    r"|(?:encountered|ran into|hit) an (?:unexpected )?error|\A\W*error\b"
    r"|please try again|try again (?:later|in a (?:few )?(?:moment|minute|second|bit|while))"
    r"|(?:trouble|unable to|(?:can|could) ?n[o'’]t) (?:connect|reach|process|respond)"
    r"|(?:temporarily|service) unavailable|too many requests|traceback \(most recent"
    r"|technical difficulties|(?:系统|服务器?)(?:繁忙|错误|异常|不可用)|稍后[再重]试|出错了"
)
# What agent frameworks answer in the model's place when its steps or a tool have failed it.
_GAVE_UP = re.compile(
    r"need more steps|agent stopped|(?:recursion|iteration|step|turn|call) limits?\b"
    r"|max(?:imum)?[ _](?:number of )?(?:iterations|steps|turns)|ran out of (?:steps|iterations)"
    r"|\btool\b[^.\n]{0,40}\b(?:failed|error|timed out|unavailable)|error (?:executing|invoking)",
    re.IGNORECASE,
)


def without_thoughts(reply: str) -> str:
    return _THOUGHTS.sub("", reply).strip()


def reads_as_error(reply: str, outage: str | None) -> bool:
    """`outage` is the entry's own pattern for an apology."""
    pattern, text = (outage, reply) if outage else (_OUTAGE, reply[:_OPENING])
    return bool(re.search(pattern, text, re.IGNORECASE) or _GAVE_UP.search(reply[:_OPENING]))
