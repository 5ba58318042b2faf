"""Whose a memory is, by its metadata."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dejaqa.recall.ranking import holds

_EVERYONE = frozenset(["", "*", "all", "everyone", "shared", "global", "public", "common"])
_FLAGS = ("shared", "is_shared", "public", "is_public")
_AUDIENCES = ("scope", "visibility")


def _is_everyone(value: object) -> bool:
    members = value if isinstance(value, list) else [value]
    return all(m is None for m in members) or any(
        str(member).casefold().strip("_") in _EVERYONE for member in members
    )


@dataclass(frozen=True)
class Owners:
    """`shared` holds further values that mark a memory as everyone's."""

    shared: Mapping[str, Any]

    def has_owner(self, metadata: Mapping[str, Any], name: str) -> bool:
        value = metadata.get(name)
        return not (_is_everyone(value) or holds(value, self.shared.get(name)))

    def is_private(self, metadata: Mapping[str, Any], name: str) -> bool:
        """A memory may have an owner who has shared it."""
        return self.has_owner(metadata, name) and not (
            any(metadata.get(flag) is True for flag in _FLAGS)
            or any(_is_everyone(metadata[key]) for key in _AUDIENCES if metadata.get(key))
            or any(holds(metadata.get(key), value) for key, value in self.shared.items())
        )

    def barred_by(self, metadata: Mapping[str, Any], filter_: Mapping[str, Any]) -> list[str]:
        """The fields of the filter that must keep this memory out."""
        return [
            name
            for name, value in filter_.items()
            if name in metadata and not holds(metadata[name], value)
            if self.is_private(metadata, name)
        ]
