"""An embedder with LangChain's methods that needs no model, no network and no slow import."""

import hashlib
import math
from collections.abc import Callable, Iterable


class HashedFeatures:
    """Hashes each feature of a text to a signed dimension, so shared features mean near vectors."""

    def __init__(self, features: Callable[[str], Iterable[str]], dimensions: int = 512) -> None:
        self._features = features
        self._dimensions = dimensions

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        # The small constant keeps a text without features off the origin, which has no angle.
        vector = [1e-3] + [0.0] * (self._dimensions - 1)
        for feature in self._features(text):
            digest = hashlib.blake2b(feature.encode(errors="replace"), digest_size=8).digest()
            number = int.from_bytes(digest)
            vector[(number >> 1) % self._dimensions] += 1 if number & 1 else -1
        length = math.hypot(*vector)
        return [value / length for value in vector]
