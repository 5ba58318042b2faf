"""What a place for conversations must offer."""

from __future__ import annotations

import hashlib
from contextlib import AbstractContextManager
from typing import Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver

NAMES = (
    "SELECT thread_id FROM checkpoints WHERE thread_id LIKE {} "
    "GROUP BY thread_id ORDER BY max(checkpoint_id) DESC"
)


def lock_key(conversation: str) -> bytes:
    return hashlib.sha256(conversation.encode(errors="replace")).digest()[:8]


class Checkpoints(Protocol):
    @property
    def checkpointer(self) -> BaseCheckpointSaver[str]: ...

    def close(self) -> None: ...

    def compact(self) -> None:
        """Takes what was deleted off the disk."""

    def names(self, prefix: str) -> list[str]:
        """The one that was last spoken in is first."""

    def alone_in(self, conversation: str) -> AbstractContextManager[None]:
        """Keeps every other process out of that conversation."""
