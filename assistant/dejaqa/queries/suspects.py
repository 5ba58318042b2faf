"""The commit whose diff best fits a change. Where none clearly does, there is no suspect."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from dejaqa.api.redaction import Redactor
from dejaqa.compare.causes import is_commonplace, names_in
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.names import is_entry_key, is_envelope, words
from dejaqa.findings import Change, Finding, Kind
from dejaqa.origin import Clue, Suspect
from dejaqa.queries.commits import Commit, Hunk
from dejaqa.suite.request import path_segments
from dejaqa.wording import singular

_COMMENT = re.compile(r"\s*(#(?!\[)|//|/?\*|--\s|<!--|(import|from|using|use|require) )")
_TEST = re.compile(r"(^|[/_.-])(tests?|specs?|__tests__|e2e|testdata)[/_.-]|[a-z]Tests?\.")
_NAME = re.compile(r"[A-Za-z_]\w*")
# The points that a suspect needs, and how far it must be ahead of the next commit.
_ENOUGH, _LEAD = 3, 2
# A diff of more lines holds any common word by chance.
_LARGE = 200
_MOST_CLUES = 8
# Which way the count of a name or a value should go.
_LESS, _ANY, _MORE = -1, 0, 1


class _Fit(NamedTuple):
    points: int
    clue: Clue = Clue.FIELD
    text: str = ""
    file: str = ""


class _Diff:
    """What a commit did to one file. Each pair is of the removed and the added lines."""

    def __init__(self, file: str, hunks: list[Hunk], moved: set[str]) -> None:
        def text(lines: Iterator[str]) -> str:
            return "\n".join(s for s in lines if s.strip() not in moved and not _COMMENT.match(s))

        self.file = file
        self.sides = (
            text(line for hunk in hunks for line in hunk.removed),
            text(line for hunk in hunks for line in hunk.added),
        )
        self.names = [Counter(map(_bare, _NAME.findall(side))) for side in self.sides]
        self.topics = _stems(" ".join({file, *(hunk.heading for hunk in hunks)}))
        called = (name for hunk in hunks for name in re.findall(r"(\w+)\(", hunk.heading)[:1])
        self.functions = [*map(_stems, set(called))]
        self.is_large = sum(side.count("\n") for side in self.sides) > _LARGE

    def counts(self, pattern: str) -> list[int]:
        return [len(re.findall(pattern, side, re.IGNORECASE)) for side in self.sides]

    def spelled(self, text: str) -> list[int]:
        is_there = any(text in side for side in self.sides)
        return self.counts(rf"(?<![\w.]){re.escape(text)}(?!\w|\.\d)") if is_there else [0, 0]


@lru_cache(maxsize=8192)
def _bare(name: str) -> str:
    """The same in every naming style."""
    return "".join(words(name)) or name


def _stems(text: str) -> set[str]:
    return {singular(word) for word in words(text) if len(word) > 2}


def _diffs(commit: Commit) -> list[_Diff]:
    by_file = defaultdict(list)
    for hunk in commit.hunks:
        by_file[hunk.file].append(hunk)
    removed = {line.strip() for hunk in commit.hunks for line in hunk.removed}
    moved = removed.intersection(line.strip() for hunk in commit.hunks for line in hunk.added)
    return [_Diff(file, hunks, moved) for file, hunks in by_file.items()]


class Suspects:
    def __init__(self, commits: Sequence[Commit]) -> None:
        self._commits = [(commit, _diffs(commit)) for commit in commits]

    def of(self, change: Change) -> Suspect | None:
        clues, ranked = _Clues(change), []
        for commit, diffs in self._commits:
            fits = [fit for fit in map(clues.fit, diffs) if fit.points]
            if best := max((fit for fit in fits if not _TEST.search(fit.file)), default=None):
                # A test that changed with it supports a suspicion, and raises none.
                is_tested = any(_TEST.search(fit.file) and fit.points >= _ENOUGH for fit in fits)
                ranked.append((best.points + is_tested, best, commit))
        ranked.sort(key=lambda found: -found[0])
        first, second, *_ = (*(points for points, _, _ in ranked), 0, 0)
        if first < _ENOUGH or first - second < _LEAD or ranked[0][2].is_dropped:
            return None
        _, fit, commit = ranked[0]
        subject = Redactor().text(commit.subject)
        return Suspect(commit.id, subject, fit.clue, fit.text, fit.file, commit.author)


class _Clues:
    def __init__(self, change: Change) -> None:
        self._names: dict[str, int] = {}
        self._values: dict[str, int] = {}
        for finding in change.findings[:_MOST_CLUES]:
            self._add(finding)
        paths = {urlsplit(result.url).path for result, _ in change.occurrences[:_MOST_CLUES]}
        routes = {tuple(s for s in path_segments(p) if not is_entry_key(s)) for p in paths}
        # What befell many routes was not done in one of them.
        self._route = routes.pop() if len(routes) == 1 else ()

    def _add(self, finding: Finding) -> None:
        if move := finding.cause and finding.cause.move:
            for was, now in (map(names_in, pair) for pair in move.paths[:_MOST_CLUES]):
                self._names |= {name: _LESS for name in was if name not in now}
                self._names |= {name: _MORE for name in now if name not in was}
            return
        steps = [step for step in names_in(finding.path or "") if not is_entry_key(step)]
        if name := header_at(finding.path) or "".join(steps[-1:]):
            ways = {Kind.REMOVED: _LESS, Kind.ADDED: _MORE, Kind.EXPOSED: _MORE}
            self._names[name] = ways.get(finding.kind, _ANY)
        for text, way in ((finding.before or "", _LESS), (finding.after or "", _MORE)):
            is_scalar = 3 <= len(text.strip('"')) <= 200 and text[0] not in "[{"
            if is_scalar and not (is_commonplace(text) or REDACTED.search(text)):
                self._values[text.strip('"')] = way

    def fit(self, diff: _Diff) -> _Fit:
        """The points of its three best clues, under the best."""
        fits = [_Fit(_of_name(diff, n, way), Clue.FIELD, n) for n, way in self._names.items()]
        fits += [_Fit(_of_value(diff, v, way), Clue.VALUE, v) for v, way in self._values.items()]
        if self._route:
            fits.append(_Fit(self._of_route(diff), Clue.ROUTE, "/" + "/".join(self._route)))
        best = sorted(fits, key=lambda fit: -fit.points)[:3]
        if not best or best[0].points < 2:
            return _Fit(0)
        points = sum(fit.points for fit in best) - diff.is_large
        return best[0]._replace(points=points, file=diff.file)

    def _of_route(self, diff: _Diff) -> int:
        last = self._route[-1]
        is_named = any(last in side for side in diff.sides) and any(
            diff.counts(rf"/{re.escape(last)}\b")
        )
        # A handler's name is the route's, without its ".json", and at most one more word.
        own = _stems(last.partition(".")[0])
        is_handler = any(own and own <= name and len(name - own) < 2 for name in diff.functions)
        if is_named or is_handler:
            # With no field to go by, as for a status, the route is all there is.
            return 1 if self._names else 3
        return int(bool(_stems(last) & diff.topics))


def _went(way: int, counts: Sequence[int]) -> bool:
    return (counts[1] - counts[0]) * way > 0


def _of_name(diff: _Diff, name: str, way: int) -> int:
    styled, spelled = [side[_bare(name)] for side in diff.names], diff.spelled(name)
    if not any(styled + spelled):
        return 0
    word = re.escape(name)
    keys = diff.counts(rf"""["'`]{word}["'`,]|(?<![\w.]){word}\s*[:=](?!=)""")
    if way == _ANY:
        points = 2 + (all(styled) or any(keys))
    elif _went(way, keys):
        points = 3
    elif _went(way, styled) or _went(way, spelled):
        # Any commit may use a name once more.
        points = 2 if way == _LESS else 1
    else:
        # Writing a lost key anew may mean a rewrite, which casts doubt on other commits.
        points = 2 * (way == _LESS and any(keys))
    # Such a word is in any program.
    return points - bool(points and (is_envelope(name) or len(name) < 3))


def _of_value(diff: _Diff, text: str, way: int) -> int:
    return (3 if len(text) > 4 else 2) * _went(way, diff.spelled(text))
