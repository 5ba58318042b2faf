"""Grouping a run's findings into changes. It is pure, and reads nothing but the results.

A finding's id depends on its own result alone, so a shard, `--only` and a later run give the same
one. Where it is unclear whether two findings have one cause, they stay apart.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from dejaqa.compare.formats import steady_words
from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.values import digest, is_within
from dejaqa.errors import UsageError
from dejaqa.findings import Category, Change, Finding, Kind, Occurrence, Result, Severity
from dejaqa.wording import listing

ID_LENGTH = len("c-3f9a01")
# These come from what stands before an endpoint: the login, a limiter or a gateway.
_AT_THE_GATE = ("401", "403", "429", "502", "503", "504")
_OF_ONE_ENDPOINT = ("401", "403", "404", "405", "410")
# These show no values by which two could be told apart, or must be decided one at a time.
_OF_ONE_RESULT = (Kind.SLOW, Kind.LATENCY, Kind.FLAKY, Kind.PAGINATION, Kind.ACCESS, Kind.EXPOSED)


def group_changes(results: Sequence[Result]) -> list[Change]:
    """The most serious and the rarest first. It also gives each finding its change's id."""
    keys = [_keys(result) for result in results]
    unchecked = _unchecked(results)
    every = {key for own in keys for key in own} | {_error_key(root) for _, root, _ in unchecked}
    # Two causes never share an id, even where their short ones would be the same.
    shorts = Counter(key[:ID_LENGTH] for key in every)
    changes = {
        key: Change(key if shorts[key[:ID_LENGTH]] > 1 else key[:ID_LENGTH], key) for key in every
    }
    for result, own in zip(results, keys, strict=True):
        _label(result, [changes[key].id for key in own])
        for finding, key in zip(result.findings, own, strict=True):
            changes[key].occurrences.append(Occurrence(result, finding))
    by_id = {change.id: change for change in changes.values()}
    for result, root, path in unchecked:
        blocker = _blocking(root, path)
        change = by_id[blocker.change or ""] if blocker else changes[_error_key(root)]
        change.unchecked.append(result)
        change.error = None if blocker else root.error
    shown = [c for c in changes.values() if c.occurrences or len(c.unchecked) > 1]
    places = {id(result): at for at, result in enumerate(results)}
    return sorted(shown, key=lambda change: (*_urgency(change), *_position(change, places)))


def label(result: Result, length: int | None = ID_LENGTH) -> Result:
    """Gives the findings of a result that is read apart from its run their changes' ids."""
    _label(result, [key[:length] for key in _keys(result)])
    return result


def find_change(changes: Sequence[Change], wanted: str) -> Change:
    """By its id, which another run may have had to spell at length."""
    found = [c for c in changes if len(wanted) >= ID_LENGTH and c.key.startswith(wanted.lower())]
    if len(found) == 1:
        return found[0]
    ids = listing([change.id for change in found or changes], 8)
    if found:
        raise UsageError(f"{wanted} begins the ids of several changes. Name one of {ids}.")
    there = f"The open changes are {ids}" if changes else "No change is open"
    raise UsageError(f"there is no open change {wanted}. {there}; `dejaqa check` shows them.")


def _label(result: Result, ids: list[str]) -> None:
    pairs = zip(result.findings, ids, strict=True)
    result.findings = [f if f.change == id_ else replace(f, change=id_) for f, id_ in pairs]


def _urgency(change: Change) -> tuple[bool, int, int, int]:
    size, rank = len(change.results), change.severity.rank
    # A field that moved everywhere was meant to, and must not bury a value that is wrong once.
    weight = max(rank, Severity.CHANGED.rank) if change.move and size > 1 else rank
    return not change.fails, weight, size, rank


def _position(change: Change, places: dict[int, int]) -> tuple[int, str, str]:
    return places[id(change.results[0])], change.path or "", change.key


def _keys(result: Result) -> list[str]:
    if result.category is Category.RECALL:
        # Its findings are views of one set of rankings, which is accepted whole.
        seen = sorted(repr((f.kind.value, f.before, f.after)) for f in result.findings)
        return [f"c-{digest(result.name, *seen)}"] * len(seen)
    return [f"c-{f.cause.digest if f.cause else digest(*_key(result, f))}" for f in result.findings]


def _key(result: Result, finding: Finding) -> tuple[object, ...]:
    """For a finding that is not of a JSON body, or that an earlier release stored."""
    kind, path, before, after = finding.kind, finding.path, finding.before, finding.after
    alone = kind, path, result.name
    if result.category is Category.PROBE:
        return *alone, before
    if kind in _OF_ONE_RESULT:
        return alone
    if kind is Kind.STATUS:
        return _status_key(result, finding)
    if kind is Kind.GRAPHQL_ERRORS:
        return kind, *sorted(steady_words(after or ""))
    if kind is Kind.HEADER and path and (before is None or after is None):
        return kind, path, after is None
    if kind in (Kind.HEADER, Kind.PROTECTION):
        return kind, path, finding.message
    if header_at(path):
        return kind, path, after and before, after
    if kind is Kind.CONTENT_TYPE:
        # Any other new type hides whatever else happened to the body.
        is_readable = all("json" in (text or "") for text in (before, after))
        return (kind, before, after) if is_readable else (*alone, before, after)
    # `before` and `after` are only those of the first member, or of the first line.
    is_whole = finding.count == 1 and (before or after)
    return (kind, path, before, after) if is_whole else (*alone, before, after, finding.detail)


def _status_key(result: Result, finding: Finding) -> tuple[object, ...]:
    before, after = finding.before or "", finding.after or ""
    if after in _AT_THE_GATE:
        return finding.kind, after
    if after >= "500":
        return finding.kind, after, *sorted(steady_words(finding.message))
    is_convention = before[:1] == after[:1] and not {before, after} & {*_OF_ONE_ENDPOINT}
    return finding.kind, before, after, None if is_convention else result.name


def _unchecked(results: Sequence[Result]) -> list[tuple[Result, Result, str | None]]:
    """Each with the result that stopped it, which may be itself, and what it needed of that."""
    by_name = {result.name: result for result in results}
    roots: dict[str, tuple[Result, str | None]] = {}
    for result in (result for result in results if result.error and not result.findings):
        need = result.blocked_by
        if need and need.name in roots:
            roots[result.name] = roots[need.name]
        elif need and (earlier := by_name.get(need.name)) and _blocking(earlier, need.source):
            roots[result.name] = earlier, need.source
        else:
            roots[result.name] = result, None
    return [(by_name[name], *root) for name, root in roots.items()]


def _blocking(result: Result, source: str | None) -> Finding | None:
    """The finding for which a response lacks what was to be captured from it."""
    failing = (f for f in result.findings if f.severity is Severity.BREAKING)
    return next((f for f in failing if is_within(source or "", f.path or source or "")), None)


def _error_key(root: Result) -> str:
    return f"c-{digest('error', root.error)}"
