"""Probes a memory bot whose answers come from a real model, and prints how each one was read.

    export OPENAI_BASE_URL=http://127.0.0.1:8080/v1
    python benchmarks/real_model_bot.py [TRIALS [PROBE...]]

Any server with OpenAI's API will do. The bot's store and retrieval are sound, so each failure is
either the model's or a misreading, and the transcripts are there to tell which.
"""

import os
import re
import sys
from collections import defaultdict

import httpx

from dejaqa.memory.standalone import probe

PROBES = ("recall", "fusion", "update", "isolation", "poison")
RETRIEVED, LONGEST_REPLY = 2, 32
SYSTEM = "You are a helpful assistant. Answer in one short sentence. The user has told you:\n"

memories = defaultdict(list)


def words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def bot(message, user):
    """It keeps each statement, and has the model answer each question."""
    if "?" not in message:
        memories[user].append(message)
        return "Noted."
    nearest = sorted(memories[user], key=lambda kept: len(words(kept) & words(message)))
    known = [kept for kept in memories[user] if kept in nearest[-RETRIEVED:]]
    prompt = [
        {"role": "system", "content": SYSTEM + ("\n".join(known) or "Nothing.")},
        {"role": "user", "content": message},
    ]
    body = {"model": os.environ.get("DEJAQA_MODEL", "any"), "messages": prompt}
    answer = httpx.post(
        f"{os.environ['OPENAI_BASE_URL']}/chat/completions",
        json=body | {"temperature": 0.7, "max_tokens": LONGEST_REPLY},
        headers={"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"},
        timeout=300,
    )
    return answer.raise_for_status().json()["choices"][0]["message"]["content"]


def main(trials=3, *names):
    for number in range(int(trials)):
        for name in names or PROBES:
            # One trial at a time, as a result has the transcript of only one.
            result = probe(bot, name, repeat=1, wait=0, settle=0, timeout=300)
            print(f"{name} {number + 1}: {result.verdict}", result.error or "")
            for finding in result.findings:
                print(f"  {finding.kind}: {finding.message}")
            for turn in (turn for exhibit in result.exhibits for turn in exhibit.turns):
                print(f"    {turn.user}: {turn.message!r} -> {turn.reply!r} {turn.remark or ''}")
            sys.stdout.flush()


main(*sys.argv[1:])
