"""What a person decides about a baseline, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass, field

from dejaqa.history.records import Version


@dataclass
class Decision:
    """The versions that a decision made or ended, and what it left alone, with the reason."""

    action: str
    versions: list[Version] = field(default_factory=list)
    unchanged: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    # By request: the patch that stands in for a new version, or that the user still has to export.
    patches: dict[str, str] = field(default_factory=dict)
