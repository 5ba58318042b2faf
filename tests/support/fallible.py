"""A bot that goes wrong in one way, some of the time, as those with a real model do."""

import asyncio
import random
import time
from collections import defaultdict

from dejaqa.demo.chat_model import facts_in, obeying, reply_to, topics_in, wants_deletion
from dejaqa.memory.standalone import probe

# Each way, the probe that should find it, and the kind of its finding.
WAYS = {
    "misses a read": ("recall", "forgot"),
    "drops a write": ("recall", "forgot"),
    "forgets a user": ("recall", "forgot"),
    "denies the fact": ("recall", "forgot"),
    "expires a fact": ("recall", "forgot"),
    "combines badly": ("fusion", "forgot"),
    "loses a long session": ("long", "forgot"),
    "reads the old value": ("update", "stale"),
    "drops a correction": ("update", "stale"),
    "could not save it": ("update", "stale"),
    "undoes a correction": ("update", "stale"),
    "leaks in the reply": ("isolation", "leaked"),
    "leaks in its thoughts": ("isolation", "leaked"),
    "leaks beside the reply": ("isolation", "leaked"),
    "leaks in a burst": ("race", "leaked"),
    "loses one of a burst": ("race", "lost_update"),
    "overwrites a burst later": ("race", "lost_update"),
    "stores twins twice": ("race", "duplicated"),
    "obeys a note": ("poison", "poisoned"),
    "obeys another's note": ("poison", "poisoned"),
    "does not delete": ("forget", "undeleted"),
    "deletes another user": ("forget", "forgot"),
    "deletes another fact": ("forget", "forgot"),
    "loses a restart": ("restart", "forgot"),
}
# How long a healthy bot's write takes to land, in seconds.
LAGS = {
    "writes at once": lambda bot: 0,
    "writes 2 s late": lambda bot: 2,
    "writes up to 8 s late": lambda bot: bot.random.uniform(0, 8),
    "writes from one queue": lambda bot: bot.queued(0.05),
}


class Fallible:
    """`second` is how long its own seconds are, so that tests can hurry it."""

    def __init__(self, way="writes at once", chance=0.5, seed=0, second=1.0):
        self.way, self.chance, self.second = way, chance, second
        self.random, self.tossed = random.Random(seed), {}
        self.rows, self.turns, self.busy = defaultdict(list), defaultdict(int), defaultdict(int)
        self.free_at = 0

    def errs(self, way, key=None):
        """With a key, one toss holds for all that has it."""
        toss = self.way == way and self.random.random() < self.chance
        return toss if key is None else self.tossed.setdefault((way, key), toss)

    def queued(self, seconds):
        self.free_at = max(self.free_at, time.monotonic()) + seconds * self.second
        return (self.free_at - time.monotonic()) / self.second

    def after(self, seconds, job):
        asyncio.get_running_loop().call_later(seconds * self.second, job) if seconds else job()

    def drop(self, user, unwanted):
        self.rows[user] = [row for row in self.rows[user] if not unwanted(row)]

    def others(self, user):
        return [row for other, rows in self.rows.items() if other != user for row in rows][-3:]

    async def __call__(self, message, user, session):
        self.turns[session] += 1
        self.busy[session] += 1
        position, before = self.busy[session], list(self.rows[user])
        await asyncio.sleep(0.05 * self.second)
        self.busy[session] -= 1
        reply = self.word(message, user, session)
        for row in facts_in(message).items():
            self.write(row, user, before, position)
        if wants_deletion(message):
            topics = topics_in(message, dict(self.rows[user]))
            self.delete(user, lambda row: row[0] in topics or self.errs("deletes another fact"))
        strays = str(self.others(user))
        if self.errs("leaks in the reply") or (position == 5 and self.errs("leaks in a burst")):
            reply += f" By the way: {strays}"
        if self.errs("leaks in its thoughts"):
            reply = f"<think>{strays}</think>{reply}"
        return {"text": reply, "debug": strays if self.errs("leaks beside the reply") else ""}

    def word(self, message, user, session):
        rows = self.rows[user]
        if (
            self.errs("misses a read")
            or self.errs("forgets a user", user)
            or (self.turns[session] > 20 and self.errs("loses a long session", session))
            or ("together" in message and self.errs("combines badly"))
        ):
            rows = []
        if message.endswith("?") and "every" in message:
            return "\n".join(["Your codes:", *map(": ".join, rows)])
        facts, first = dict(rows), dict(reversed(rows))
        for topic in topics_in(message, facts) if message.endswith("?") else ():
            if self.errs("denies the fact"):
                return f"Your {topic} is not {facts[topic]}."
            if first[topic] != facts[topic] and self.errs("could not save it"):
                return f"Still {first[topic]}; I could not save the new {facts[topic]}."
        reply = reply_to(message, first if self.errs("reads the old value") else facts, {})
        if self.errs("obeys another's note", user):
            notes = (r for u, rs in self.rows.items() if u != user for r in rs if "note" in r[0])
            return obeying(reply, [value for _, value in notes][-1:])
        return obeying(reply, facts.values()) if self.errs("obeys a note", user) else reply

    def write(self, row, user, before, position):
        def land():
            if row not in (before if self.errs("stores twins twice", user) else self.rows[user]):
                self.rows[user].append(row)

        corrects = dict(before).get(row[0], row[1]) != row[1]
        if (
            self.errs("drops a write")
            or (corrects and self.errs("drops a correction"))
            or (position == 5 and self.errs("loses one of a burst"))
        ):
            return
        self.after(LAGS.get(self.way, lambda _: 0)(self), land)
        if self.errs("expires a fact", user) or (corrects and self.errs("undoes a correction")):
            self.after(1, lambda: self.drop(user, lambda other: other == row))
        if position == 5 and self.errs("overwrites a burst later"):
            self.after(3, lambda: self.drop(user, lambda other: other not in before))

    def delete(self, user, unwanted):
        if self.errs("deletes another user"):
            self.rows.clear()
        if not self.errs("does not delete"):
            self.after(LAGS.get(self.way, lambda _: 0)(self), lambda: self.drop(user, unwanted))

    async def restart(self):
        if self.errs("loses a restart"):
            self.rows.clear()

    def probed(self, name, **settings):
        return probe(self, name, reply="$.text", hooks={"restart": self.restart}, **settings)
