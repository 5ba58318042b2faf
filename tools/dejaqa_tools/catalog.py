"""The names that a question or an answer may use. Each kind is read when it is first needed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.shapes import Spot, spots
from dejaqa.compare.values import type_of
from dejaqa.findings import Category, Finding, RunInfo
from dejaqa.records import StoredResponse, Subject, Suites
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.request import Repeat
from dejaqa.suite.selection import Item
from dejaqa.workspace import Workspace

_RECENT = 500


@dataclass
class Catalog:
    _workspace: Workspace
    suites: Suites
    _subjects: list[Subject]

    @cached_property
    def _items(self) -> list[Item]:
        return [item for suite in self.suites.values() if suite for item in suite.items()]

    @cached_property
    def requests(self) -> list[str]:
        stored = (subject.name or "" for subject in self._subjects)
        return [*dict.fromkeys([*(item.name for item in self._items), *stored])]

    @cached_property
    def paths(self) -> dict[str, str]:
        """The name of the request at each path, a read before a write, and then the plainest."""
        every = [request for suite in self.suites.values() if suite for request in suite.requests]
        every.sort(key=lambda r: (r.is_write, isinstance(r, Repeat), len(r.query) + len(r.headers)))
        return {request.address: request.name for request in reversed(every)}

    @cached_property
    def _ends(self) -> dict[str, str]:
        """The last two or more words of a request's name, where no other name ends in them."""
        ends: dict[str, list[str]] = {}
        for name in self.requests:
            own = name.lower().split()
            for at in range(len(own) - 1):
                ends.setdefault(" ".join(own[at:]), []).append(name)
        return {end: names[0] for end, names in ends.items() if not names[1:]}

    def in_full(self, text: str, is_ordinary: Callable[[str], bool]) -> str:
        """With the whole name of each request that the text calls by its last words."""

        def whole(end: re.Match[str]) -> str:
            return end[0] if is_ordinary(end[0]) else self._ends.get(end[0].lower(), end[0])

        said = text.lower()
        ends = sorted((end for end in self._ends if end in said), key=len, reverse=True)
        pattern = rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, ends))})\b"
        return re.sub(pattern, whole, text, flags=re.IGNORECASE) if ends else text

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The results of each entry that has several, such as a chat agent or a table."""
        found: dict[str, list[str]] = {}
        for item in (item for item in self._items if item.group != item.name):
            found.setdefault(item.group, []).append(item.name)
        return found

    @property
    def probes(self) -> dict[str, list[str]]:
        """Each memory probe, with the kinds of fact that its agent is told."""
        return {i.name: [*i.entry.facts] for i in self._items if isinstance(i.entry, Chat)}

    @property
    def retrievers(self) -> list[str]:
        return [item.name for item in self._items if item.category is Category.RECALL]

    @cached_property
    def environments(self) -> list[str]:
        stated = [name for suite in self.suites.values() if suite for name in suite.environments]
        return [*dict.fromkeys([*stated, *(s.environment or "" for s in self._subjects)])]

    @cached_property
    def fields(self) -> list[str]:
        return self._workspace.history.field_names()

    @cached_property
    def runs(self) -> list[RunInfo]:
        found = self._workspace.history.runs(Subject(), _RECENT)
        return [run for run, _ in found if run.suite in self.suites]

    @property
    def branches(self) -> list[str]:
        return [*dict.fromkeys([self._workspace.branch, *(run.branch for run in self.runs)])]

    @cached_property
    def revisions(self) -> list[str]:
        """The commits and versions that runs were of, and the repository's tags."""
        ran = (run.commit for run in self.runs if run.commit)
        return [*dict.fromkeys([*ran, *self._workspace.git.tags()])]

    @cached_property
    def people(self) -> list[str]:
        deciders = self._workspace.history.deciders(_RECENT)
        return [*dict.fromkeys([*self._workspace.git.authors(), *deciders])]

    @cached_property
    def _findings(self) -> list[Finding]:
        return [f for f in self._workspace.history.recent_findings() if f.path]

    @property
    def changed(self) -> list[str]:
        """The paths of past findings, the latest first."""
        return [*dict.fromkeys(finding.path or "" for finding in self._findings)]

    @property
    def changed_values(self) -> dict[str, str]:
        """Each short value that a field or header changed from or to, with the path."""
        return {
            text.strip('"'): finding.path or ""
            for finding in reversed(self._findings)
            for text in (finding.before, finding.after)
            if text and 2 < len(text) < 60 and text[0] not in "[{"
        }

    @cached_property
    def _responses(self) -> list[tuple[str, StoredResponse]]:
        history = self._workspace.history
        latest = [s for s in history.latest(Subject()) if s.run.suite in self.suites][-_RECENT:]
        found = history.responses([s for s in latest if s.result.category is Category.REQUEST])
        return [(s.result.name, found[s.id]) for s in latest if s.id in found]

    @cached_property
    def headers(self) -> list[str]:
        sent = [name for _, response in self._responses for name in response.headers]
        return [*dict.fromkeys([*filter(None, map(header_at, self.changed)), *sent])]

    def sends(self, request: str, field: str) -> bool:
        """Whether it ever did. Any request may send a header."""
        return bool(
            header_at(field) or self._workspace.history.field_lives(field, Subject(name=request))
        )

    def _spots(self, request: str | None) -> Iterator[Spot]:
        for name, response in self._responses:
            if request in (None, name) and response.body.kind == "json":
                yield from (spot for spot in spots(response.body.value) if spot.name)

    def cells(self, request: str | None) -> dict[str, str]:
        """Each short text in the rows of the last responses, with the name of its field."""
        return {
            spot.value: spot.name
            for spot in self._spots(request)
            if "[*]" in spot.path and isinstance(spot.value, str) and len(spot.value) < 60
        }

    def types(self, request: str | None) -> dict[str, str]:
        """The fields of the last responses that hold a single value, each with its type."""
        plain = (s for s in self._spots(request) if not isinstance(s.value, dict | list | None))
        return {spot.name: type_of(spot.value) for spot in plain}
