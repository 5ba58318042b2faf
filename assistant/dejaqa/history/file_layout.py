"""How a baseline's document lies in its files, so that git can merge two edits of it.

Git reports a conflict where two branches change neighbouring lines, or add lines in one place. So
values stand a blank line apart, a key that is removed keeps its line, and a key that is added goes
into the note of that export, which is a file of its own.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any

from dejaqa.compare.values import (
    DuplicateKeys,
    Json,
    dump,
    make_object,
    map_leaves,
    pairs_of,
    parse,
    quote,
)

REMOVED = "<removed>"
# A response's own text of that form gets one more "<".
_LIKE_REMOVED = re.compile("<+removed>")
_ON_ONE_LINE = re.compile(r"/variants/\d+/learned/paths/[^/]*|/watched/[^/]*")
_VARIANT = re.compile(r"/variants/\d+")
_LONGEST_LIST = 60


@dataclass
class Note:
    """What one export changed, and why."""

    captured_at: datetime
    accepted: list[Json] = field(default_factory=list)
    # By JSON Pointer into the document.
    adds: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def read(cls, text: str) -> Note:
        found: Any = parse(text)
        moment = datetime.fromisoformat(found["captured_at"])
        if moment.tzinfo is None:
            raise ValueError("its time has no zone")
        return cls(moment, [*found["accepted"]], {**found["adds"]})

    def text(self) -> str:
        moment = self.captured_at.isoformat()
        return to_text({"captured_at": moment, "accepted": self.accepted, "adds": self.adds})

    def file_name(self) -> str:
        digest = hashlib.sha256(self.text().encode()).hexdigest()[:8]
        return f"{self.captured_at:%Y-%m-%d}.{digest}.json"


@dataclass
class Layout:
    """The content of a baseline's file, and its notes by their file names."""

    main: Json
    notes: dict[str, Note] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Json) -> Layout:
        return cls(map_leaves(document, _escape))

    def document(self) -> Json:
        whole = deepcopy(self.main)
        for pointer, note in sorted(self._adders().items()):
            *steps, key = (s.replace("~1", "/").replace("~0", "~") for s in pointer.split("/")[1:])
            parent: Any = whole
            # Another branch may have removed what it was added to.
            with suppress(LookupError, TypeError, ValueError, AttributeError):
                for step in steps:
                    parent = parent[int(step) if isinstance(parent, list) else step]
                parent.setdefault(key, deepcopy(note.adds[pointer]))
        return _unescaped(whole)

    def edit(self, document: Json) -> dict[str, Json]:
        """Make it hold this document. Gives what has no line yet, which a new note must add."""
        adders, held, adds = self._adders(), set[str](), dict[str, Json]()

        def edited(old: Json, new: Json, at: str) -> Json:
            if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
                return [edited(old[n], child, f"{at}/{n}") for n, child in enumerate(new)]
            if not (isinstance(old, dict) and isinstance(new, dict)) or _is_replaced(old, new, at):
                return new
            fresh = [key for key in new if key not in old and _below(at, key) not in adders]
            # Those that the old document lacks as well may take the line of a key that went.
            gone = [key for key in old if key not in new and old[key] != REMOVED]
            renamed = dict(zip(gone, fresh, strict=False))
            adds.update({_below(at, key): new[key] for key in fresh[len(gone) :]})
            for key in (key for key in new if key not in old):
                if note := adders.get(pointer := _below(at, key)):
                    note.adds[pointer] = edited(note.adds[pointer], new[key], pointer)
                    held.add(pointer)
            lines = ((renamed.get(key, key), child) for key, child in old.items())
            return {
                key: edited(child, new[key], _below(at, key)) if key in new else REMOVED
                for key, child in lines
            }

        self.main = edited(self.main, map_leaves(document, _escape), "")
        for note in self.notes.values():
            note.adds.update(dict.fromkeys(note.adds.keys() - held, REMOVED))
        return adds

    def _adders(self) -> dict[str, Note]:
        """Where two branches have added the same key, the later response counts."""
        notes = sorted(self.notes.items(), key=lambda named: (named[1].captured_at, named[0]))
        return {pointer: note for _, note in notes for pointer in note.adds}


def _below(pointer: str, key: str) -> str:
    return f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"


def _is_replaced(old: dict[str, Json], new: dict[str, Json], at: str) -> bool:
    if _VARIANT.fullmatch(at):
        return old.get("captured_at") != new.get("captured_at")
    return bool(_ON_ONE_LINE.fullmatch(at)) or DuplicateKeys in (type(old), type(new))


def _escape(value: Json) -> Json:
    return f"<{value}" if isinstance(value, str) and _LIKE_REMOVED.fullmatch(value) else value


def _unescaped(value: Json) -> Json:
    if isinstance(value, dict):
        return make_object([(k, _unescaped(v)) for k, v in pairs_of(value) if v != REMOVED])
    if isinstance(value, list):
        return list(map(_unescaped, value))
    return value[1:] if isinstance(value, str) and _LIKE_REMOVED.fullmatch(value) else value


def to_text(value: Json) -> str:
    """One value a line, so that a diff shows one change a line."""
    lines = [*_lines(value, "", "", "", ""), ""]
    return "".join(
        line + ("\n\n" if line.strip(" {[") and following.strip(" {}[],") else "\n")
        for line, following in pairwise(lines)
    )


def _lines(value: Json, at: str, margin: str, label: str, comma: str) -> Iterator[str]:
    if isinstance(value, dict) and value and not _ON_ONE_LINE.fullmatch(at):
        # A note's keys are pointers already.
        children = [
            (key if at == "/adds" else _below(at, key), f"{quote(key)}: ", child)
            for key, child in pairs_of(value)
        ]
    elif isinstance(value, list) and (
        any(isinstance(v, dict | list) for v in value) or len(dump(value)) > _LONGEST_LIST
    ):
        children = [(f"{at}/{n}", "", child) for n, child in enumerate(value)]
    else:
        yield f"{margin}{label}{dump(value)}{comma}"
        return
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    yield f"{margin}{label}{opening}"
    for n, (pointer, name, child) in enumerate(children, 1):
        yield from _lines(child, pointer, margin + "  ", name, "," * (n < len(children)))
    yield f"{margin}{closing}{comma}"
