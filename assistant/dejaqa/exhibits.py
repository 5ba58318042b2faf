"""What a result shows besides its findings. Each is stored with it, so it must be redacted."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Turn:
    """One message to a chat agent and its reply. Times are from the start of the probe."""

    user: str
    session: str
    message: str
    reply: str | None
    started_ms: float
    ended_ms: float
    # A few words on how it went, such as "lost" or the error.
    remark: str | None = None
    is_faulty: bool = False


@dataclass(frozen=True)
class Transcript:
    """Where `concurrent`, the turns overlap, and reports draw them on a timeline."""

    title: str
    turns: list[Turn]
    concurrent: bool = False
    kind: Literal["transcript"] = "transcript"


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    # Where each row is about one memory, their ids.
    memories: list[str] = field(default_factory=list)
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class Move:
    """The rank of one memory for one query, from 1. None is not retrieved."""

    query: str
    memory: str
    before: int | None
    after: int | None


@dataclass(frozen=True)
class RankMoves:
    title: str
    k: int
    moves: list[Move]
    kind: Literal["rank_moves"] = "rank_moves"


@dataclass(frozen=True)
class Artifact:
    """A file that a check left on disk, such as a screenshot."""

    title: str
    path: str
    kind: Literal["artifact"] = "artifact"


Exhibit = Transcript | Table | RankMoves | Artifact
