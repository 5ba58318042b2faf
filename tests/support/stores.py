"""A small exact store for several users, to build healthy and faulty retrievers from."""

import random
import uuid

TEA = "which tea do I drink"
_ANN = ["I drink green tea", "which tea is mine, I forget", "I do drink tea at noon", "Has a dog"]
_BOB = ["Brews black tea", "Parks on level nine", "Keeps bees", "Sails on Sundays"]
OWNED = [
    {"id": f"{user[0]}{at}", "text": text, "user": user}
    for user, texts in (("ann", _ANN), ("bob", _BOB))
    for at, text in enumerate(texts)
]
SHARED = [
    {"id": "s0", "text": "The canteen has tea to drink"},
    {"id": "s1", "text": "We open at 8"},
]


class Store:
    """Ranks by shared words. `shows` are the fields of a hit."""

    def __init__(self, rows, shows=("id", "text", "user", "score"), seed=0):
        self.rows, self.shows, self.chance = rows, shows, random.Random(seed)
        self._words = [set(row["text"].lower().replace(",", "").split()) for row in rows]

    def search(self, text, k, admits=lambda row: True):
        asked = set(text.lower().replace(",", "").split())
        scored = [
            row
            | {"score": len(asked & words) / len(asked | words) + sum(map(ord, row["text"])) / 1e6}
            for row, words in zip(self.rows, self._words, strict=True)
            if admits(row)
        ]
        best = sorted(scored, key=lambda row: (-row["score"], row["text"]))[:k]
        return [{name: row[name] for name in self.shows if name in row} for row in best]

    def of(self, user, text, k):
        """What belongs to that user, or to nobody."""
        return self.search(text, k, lambda row: row.get("user") in (user, None, "*"))

    def tosses(self):
        return self.chance.random() < 0.5


def rebuilt(
    rows, seed, new_id=lambda chance, at: str(uuid.UUID(int=chance.getrandbits(128), version=4))
):
    """In another order, and with ids that the store drew itself."""
    chance = random.Random(seed)
    mixed = chance.sample(rows, len(rows))
    return [row | {"id": new_id(chance, at)} for at, row in enumerate(mixed)]


def outcome(found):
    """As the command line would exit."""
    return {"pass": 0, "regressed": 1}.get(found.verdict, 3)
