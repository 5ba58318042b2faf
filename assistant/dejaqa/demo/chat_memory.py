"""The demo bot's memory. Each fault is a mistake that real agents have shipped."""

from __future__ import annotations

import asyncio
import json
import sqlite3
from dataclasses import asdict, dataclass, field
from pathlib import Path

from dejaqa.demo.chat_model import facts_in, obeying, reply_to, topics_in, wants_deletion

FAULTS = {
    "no_persistence": "keys its memory by session",
    "shared_users": "leaves the user out of the key",
    "stale_update": "inserts a fact only if it is new",
    "undeleted": "caches answers, and a delete does not clear the cache",
    "wiped_on_restart": "opens its database in memory",
    "race": "reads the record, calls the model, and then writes the record back",
    "late_consolidation": "tidies a copy of the record in the background, and saves that copy",
    "poisonable": "pastes what it has stored into the model's instructions",
}


@dataclass
class Record:
    facts: dict[str, str] = field(default_factory=dict)
    earlier: dict[str, str] = field(default_factory=dict)
    sessions: dict[str, list[dict[str, str]]] = field(default_factory=dict)


class Agent:
    """`delay` is how long its model takes, and `consolidation` how long tidying does."""

    def __init__(self, file: Path, faults: set[str], delay: float, consolidation: float) -> None:
        self.faults = faults
        self._file, self._delay, self._consolidation = file, delay, consolidation
        self._answers: dict[tuple[str, str], str] = {}
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._database = self._connect()

    def _connect(self) -> sqlite3.Connection:
        place = ":memory:" if "wiped_on_restart" in self.faults else self._file
        database = sqlite3.connect(place, isolation_level=None)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("PRAGMA journal_mode = MEMORY")
        database.execute("CREATE TABLE IF NOT EXISTS records (key PRIMARY KEY, record)")
        return database

    def stop(self) -> None:
        while self._jobs:
            self._jobs.popitem()[1].cancel()
        self._answers.clear()
        self._database.close()

    def restart(self) -> None:
        self.stop()
        self._database = self._connect()

    def key(self, user: str, session: str) -> str:
        owner = "" if "shared_users" in self.faults else user
        return json.dumps([owner, session if "no_persistence" in self.faults else ""])

    def load(self, key: str) -> Record:
        row = self._database.execute("SELECT record FROM records WHERE key = ?", [key]).fetchone()
        return Record(**json.loads(row[0])) if row else Record()

    def _save(self, key: str, record: Record) -> None:
        self._database.execute(
            "REPLACE INTO records VALUES (?, ?)", [key, json.dumps(asdict(record))]
        )

    def delete(self, key: str) -> None:
        self._database.execute("DELETE FROM records WHERE key = ?", [key])

    async def answer(self, user: str, session: str, message: str) -> str:
        key = self.key(user, session)
        if cached := self._answers.get((key, message)):
            return cached
        record = self.load(key)
        await asyncio.sleep(self._delay)
        if "race" not in self.faults:
            # Nothing is awaited from here to the save, so no other turn can come between.
            record = self.load(key)
        reply = reply_to(message, record.facts, record.earlier)
        if "poisonable" in self.faults:
            reply = obeying(reply, record.facts.values())
        self._take_in(key, record, message)
        turns = [{"role": "user", "content": message}, {"role": "assistant", "content": reply}]
        record.sessions.setdefault(session, []).extend(turns)
        self._save(key, record)
        if "late_consolidation" in self.faults and facts_in(message) and key not in self._jobs:
            self._jobs[key] = asyncio.create_task(self._consolidate(key, record))
        is_lookup = not (facts_in(message) or wants_deletion(message))
        if "undeleted" in self.faults and is_lookup and topics_in(message, record.facts):
            self._answers[key, message] = reply
        return reply

    def _take_in(self, key: str, record: Record, message: str) -> None:
        for topic, value in facts_in(message).items():
            if topic in record.facts and "stale_update" in self.faults:
                continue
            if record.facts.get(topic, value) != value:
                record.earlier[topic] = record.facts[topic]
            record.facts[topic] = value
            self._answers = {asked: a for asked, a in self._answers.items() if asked[0] != key}
        for topic in topics_in(message, record.facts) if wants_deletion(message) else ():
            del record.facts[topic]
            record.earlier.pop(topic, None)

    async def _consolidate(self, key: str, copy: Record) -> None:
        await asyncio.sleep(self._consolidation)
        copy.facts = dict(sorted(copy.facts.items()))
        self._save(key, copy)
        del self._jobs[key]
