"""What `record` says of a record that another user or a stranger can already read or change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote, urlsplit

from dejaqa.api.sender import Outcome
from dejaqa.checks.caller import Caller
from dejaqa.checks.requests.access import answers, caller_of, has_graphql_errors
from dejaqa.compare.names import is_entry_key
from dejaqa.compare.ownership import (
    Record,
    common,
    is_owned,
    is_same,
    lists_in,
    record_in,
    says_public,
)
from dejaqa.compare.refusals import NOT_FOUND, is_allowed
from dejaqa.compare.response import Response
from dejaqa.findings import Result
from dejaqa.suite.auth import NO_AUTH
from dejaqa.suite.request import Repeat, Request
from dejaqa.wording import listing


class OpenRecords:
    """Seeing the same is no fault, as in a catalogue. Something must show that it is an owner's."""

    def __init__(self, caller: Caller, outcomes: Mapping[str, Outcome]) -> None:
        self._providers, self._outcomes = caller.runner.providers, outcomes
        self._repeats = {
            r.name: r for r in caller.suite.requests if isinstance(r, Repeat) and r.name in outcomes
        }

    def report(self, results: Iterable[Result]) -> list[str]:
        """Notes each on its result, and gives the run's warnings."""
        names = []
        for result in results:
            repeat = self._repeats.get(result.name)
            if repeat and (deed := self._deed(repeat)):
                names.append(repeat.name)
                result.notes.append(
                    f'Warning: {caller_of(repeat)} can already {deed} in "{repeat.original}". '
                    "Fix the service and record again, or if that is meant, give that request an "
                    f"`also_as` without `{_profile(repeat)}`."
                )
        opened = f"another user or a stranger already gets in: {listing(names, 8)}."
        return [opened] * bool(names) + self._unknown_users()

    def _unknown_users(self) -> list[str]:
        """A wrong password looks like perfect access control."""
        statuses: dict[str, set[int]] = {}
        for repeat in self._repeats.values():
            if response := self._outcomes[repeat.name].response:
                statuses.setdefault(_profile(repeat), set()).add(response.status)
        return [
            f'every request as "{name}" answered 401, as a stranger\'s would. '
            "Check that profile's credential."
            for name, seen in statuses.items()
            if seen == {401} and name != NO_AUTH
        ]

    def _deed(self, repeat: Repeat) -> str | None:
        own = self._outcomes[repeat.name].response
        if not (own and is_allowed(own)):
            return None
        pair = answers(repeat, self._outcomes)
        # A POST that may be repeated is a search.
        if repeat.is_write and not (repeat.is_safe and repeat.method == "POST"):
            deed = "change the record" if self._changes(repeat, own) else None
        else:
            deed = "read what is the owner's" if pair and self._reads(repeat, *pair) else None
        for response in pair or (own,):
            response.forget_body()
        return deed

    def _changes(self, repeat: Repeat, own: Response) -> bool:
        """With no record in its address, as in `PUT /me`, it may have changed its caller's own."""
        owners = self._outcomes.get(repeat.original, Outcome()).response
        if has_graphql_errors(repeat, own):
            return False
        if self._is_made(repeat) or any(map(is_entry_key, _segments(own)[-2:])):
            return True
        if owners and repeat.method == "DELETE" and owners.status == NOT_FOUND:
            return True
        return bool(owners and repeat.method != "POST" and _common_record(owners, own))

    def _reads(self, repeat: Repeat, owners: Response, own: Response) -> bool:
        theirs = dict(lists_in(own.body.value))
        rows = [
            row
            for path, found in lists_in(owners.body.value)
            for row in common(found, theirs.get(path, {})).values()
        ]
        record = _common_record(owners, own)
        place, segments = (_profile(repeat), repeat.resource), _segments(own)
        if any((place[0], *segments[:end]) in self._public for end in range(len(segments) + 1)):
            return False
        is_stranger = _profile(repeat) == NO_AUTH
        is_open = is_stranger or repeat.original in self._open_to_all
        if any(is_owned(one, is_open) for one in ([record] if record else rows)):
            return True
        if not (record or rows or (own.body.kind != "empty" and own.text == owners.text)):
            return False
        listed = [self._listed[key] for part in segments if (key := (*place, part)) in self._listed]
        if listed and not all(listed):
            return True
        if listed and is_stranger:
            return False
        # Whoever names a user on the request itself means its record to be kept from them. But
        # what all may read at an address with no id describes the service.
        is_notice = is_open and not (repeat.slots or any(map(is_entry_key, segments)))
        return self._is_made(repeat) or bool(record and repeat.also_as and not is_notice)

    def _is_made(self, request: Request) -> bool:
        """Whether it names what one of the owner's writes gave."""
        providers = self._providers[request.name].items()
        return any(step.is_write and slot in request.slots for slot, step in providers)

    def _allowed(self) -> Iterator[tuple[Repeat, Response]]:
        for repeat in self._repeats.values():
            response = self._outcomes[repeat.name].response
            if response and repeat.is_safe and is_allowed(response):
                yield repeat, response
                response.forget_body()

    @cached_property
    def _open_to_all(self) -> set[str]:
        return {repeat.original for repeat, _ in self._allowed() if _profile(repeat) == NO_AUTH}

    @cached_property
    def _public(self) -> set[tuple[str, ...]]:
        """The profile and path of each record that says it is public, as is all below it."""
        return {
            (_profile(repeat), *_segments(response))
            for repeat, response in self._allowed()
            if says_public(record_in(response.body.value) or {})
        }

    @cached_property
    def _listed(self) -> dict[tuple[str, str, str], bool]:
        """By profile, resource and id: whether a row of the owner's lists is in theirs too."""
        found: dict[tuple[str, str, str], bool] = {}
        for repeat in (repeat for repeat in self._repeats.values() if repeat.is_safe):
            owners = self._outcomes.get(repeat.original, Outcome()).response
            own = self._outcomes[repeat.name].response
            if not (owners and own):
                continue
            theirs = dict(lists_in(own.body.value))
            for path, rows in lists_in(owners.body.value):
                shared = common(rows, theirs.get(path, {}))
                for row in rows:
                    key = _profile(repeat), repeat.resource, row
                    found[key] = found.get(key, False) or row in shared
            for response in (owners, own):
                response.forget_body()
        return found


def _profile(repeat: Repeat) -> str:
    return (repeat.auth and repeat.auth.use) or NO_AUTH


def _segments(response: Response) -> list[str]:
    return [unquote(part) for part in urlsplit(response.url).path.split("/") if part]


def _common_record(owners: Response, own: Response) -> Record | None:
    one, other = record_in(owners.body.value), record_in(own.body.value)
    return one if one and other and is_same(one, other) else None
