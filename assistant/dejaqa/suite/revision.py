"""Adding and replacing whole requests in a suite's text, as an import's update does."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from dejaqa.suite.editor import Source, entry_of, quoted
from dejaqa.suite.yaml_tree import read_tree


class Revision(Source):
    """Several edits to a block-style suite, saved together or not at all.

    Lines are given without indentation. Each edit also changes `tree`, by reading its lines alone,
    so that saving is refused if they mean something else in their place, as in a JSON suite.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._edits: list[tuple[int, int, str]] = []
        self._key, self._listed = entry_of(self.root, "requests")
        self._requests = list(self.tree.get("requests") or [])
        self._inserted: dict[int, list[Any]] = {}

    def _read(self, lines: list[str]) -> Any:
        return read_tree("\n".join([*lines, ""]), str(self._path))

    def _put(self, start: int, end: int, lines: list[str], column: int) -> None:
        indented = ((line and " " * column + line) + self.newline for line in lines)
        self._edits.append((start, end, "".join(indented)))

    def _insert(self, at: int, lines: list[str], column: int) -> None:
        self._put(at, at, lines, column)

    def _span(self, at: int) -> tuple[int, int]:
        node = self._listed.value[at]
        return self.line_start(node.start_mark.line), self.line_after(node)

    def request_has_comments(self, at: int) -> bool:
        """Errs towards yes, since a # may also stand in a value."""
        start, end = self._span(at)
        return bool(re.search(r"\s#", self.text[start:end]))

    def replace_request(self, at: int, lines: list[str]) -> None:
        (self._requests[at],) = self._read(lines)
        self._put(*self._span(at), lines, self._listed.start_mark.column)

    def insert_request(self, after: int, lines: list[str]) -> None:
        """After the request at that position in the file, or first for -1."""
        is_first_edit = not self._inserted
        self._inserted.setdefault(after, []).extend(self._read(lines))
        if self._requests:
            at = self._span(after)[1] if after >= 0 else self._line_below(self._key)
            self._insert(at, lines, self._listed.start_mark.column)
            return
        at = self._line_below(self._listed) if self._key else len(self.text)
        if is_first_edit:
            self._open(self._key, self._listed, "requests")
        self._insert(at, lines, 2)

    def prepend(self, section: str, lines: list[str]) -> None:
        """To a list of steps that is there, and has some."""
        key, listed = entry_of(self.root, section)
        self.tree[section] = [*self._read(lines), *self.tree[section]]
        self._insert(self._line_below(key), lines, listed.start_mark.column)

    def _line_below(self, node: Any) -> int:
        return self.line_start(node.end_mark.line + 1)

    def _open(self, key: Any, value: Any, name: str) -> None:
        """Makes a missing, blank or empty key ready for lines below it."""
        if key is None:
            self._insert(len(self.text), [f"{name}:"], 0)
        else:
            self._put(self.offset(key.end_mark) + 1, self.offset(value.end_mark), [], 0)

    def add_keys(self, section: str | None, lines: list[str]) -> None:
        """To a mapping at the suite's top, or for None to the top itself."""
        if section is None:
            self.tree.update(self._read(lines))
            first = self._key or entry_of(self.root, next(iter(self.tree)))[0]
            at = self.line_start(first.start_mark.line)
            self._insert(at, lines, 0)
            return
        key, node = entry_of(self.root, section)
        is_filled = bool(self.tree[section])
        self.tree[section] = {**(self.tree[section] or {}), **self._read(lines)}
        if is_filled and node.flow_style:
            at = self.offset(node.value[-1][1].end_mark)
            self._edits.append((at, at, ", " + quoted(self._read(lines))[1:-1]))
        elif is_filled:
            self._insert(self.line_after(node), lines, node.start_mark.column)
        else:
            self._open(key, node, section)
            self._insert(self._line_below(node), lines, 2)

    def replace_comment(self, pattern: re.Pattern[str], lines: list[str]) -> None:
        """One that is not there yet goes to the end."""
        found = pattern.search(self.text)
        start, end = found.span() if found else (len(self.text), len(self.text))
        self._put(start, end, lines, 0)

    def save(self) -> None:
        self.tree["requests"] = [
            request
            for at, kept in enumerate([None, *self._requests], -1)
            for request in [*([kept] if kept else []), *self._inserted.get(at, [])]
        ]
        text, done = "", 0
        for start, end, new in sorted(self._edits, key=lambda edit: edit[:2]):
            text += self.text[done:start]
            lacks_break = new.endswith("\n") and text[-1:] not in ("", "\n", "\r")
            text, done = text + self.newline * lacks_break + new, end
        if (text := text + self.text[done:]) != self.text:
            self.splice(0, len(self.text), text)
