"""What must be sent with part of a suite, for that part to behave as in the whole run."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from functools import cached_property

from dejaqa.api.builder import Builder
from dejaqa.api.footprint import Footprint, Key, changes_data, footprint, logs_in, logs_out
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.suite.captures import belongs_to_session, is_optional
from dejaqa.suite.logins import LOGIN
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Request, Step, names_of

_Queues = dict[Key, deque[int]]


def session_reads(suite: Suite) -> set[str]:
    """The reads that run alone, since what follows may need the cookies that they get."""
    own = [request for request in suite.requests if not isinstance(request, Repeat)]
    needed = {name for request in own for name in request.needs}
    return {
        request.name
        for request in own
        if suite.concurrency == 1
        or request.follow_redirects
        or needed & names_of(request)
        or LOGIN.search(request.address.partition("?")[0])
        or any(belongs_to_session(*capture) for capture in request.capture.items())
    }


def shares_cookies(read: Request) -> bool:
    """A session that a read's own credential opened would let others in as that user."""
    stated = (name for name in (*read.headers, *read.query) if not re.search("(?i)[cx]srf", name))
    return not (isinstance(read, Repeat) or read.cookies or any(map(is_secret_name, stated)))


class Dependencies:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._requests = [request for request in builder.suite.requests if not request.skip]
        # For each optional capture, the step that captured its name before.
        self._before: dict[tuple[str, str], Step | None] = {}
        self.providers = self._find_providers()

    def _find_providers(self) -> dict[str, dict[str, Step]]:
        """For each step, the earlier step that captures each name that it uses."""
        latest: dict[str, Step] = {}
        providers = {}
        for step in self._builder.suite.steps:
            slots = self._builder.slots_of(step) if latest else frozenset()
            providers[step.name] = {name: latest[name] for name in sorted(slots) if name in latest}
            for name in (name for name, capture in step.capture.items() if is_optional(capture)):
                self._before[step.name, name] = latest.get(name)
            for name in step.capture:
                if not (step.skip and self._outlives(name, step, name in latest)):
                    latest[name] = step
        return providers

    def _outlives(self, name: str, skipped: Step, is_captured: bool) -> bool:
        """A credential that is not renewed still holds. A login's may be another user's."""
        is_written = name in self._builder.variables.written
        return name in self._credentials and (
            not self.logs_in(skipped) if is_captured else is_written
        )

    def candidates(self, name: str, provider: Step | None) -> Iterator[Step]:
        """The steps that may give a name its value, the latest first."""
        while provider:
            yield provider
            provider = self._before.get((provider.name, name))

    def _givers(self, name: str, provider: Step) -> list[Step]:
        """Of all that may renew a token, the logins are enough."""
        steps = list(self.candidates(name, provider))
        if len(steps) == 1 or name not in self._credentials:
            return steps
        return [s for s in steps if self.logs_in(s) or not is_optional(s.capture[name])] or steps

    @cached_property
    def _credentials(self) -> set[str]:
        captured = {name for step in self._builder.suite.steps for name in step.capture}
        return self._builder.secret_captures().union(filter(is_secret_name, captured))

    def logs_in(self, step: Step) -> bool:
        return logs_in(step, self._credentials)

    def changes_data(self, step: Step) -> bool:
        return step.is_write and changes_data(step, self._credentials)

    def needed(self, requests: list[Request], barred: Collection[str] = ()) -> list[Request]:
        """These requests, what leads to them and what puts that back, in the suite's order.

        One that is `barred` comes only for its captures or its session.
        """
        names = {request.name for request in requests}
        if all(request.name in names for request in self._requests):
            return self._requests
        places = {request.name: at for at, request in enumerate(self._requests)}
        due, found = [places[name] for name in names if name in places], set()
        last = max(due, default=0)
        changers, undoers = self._queues(last, barred)
        while due:
            if (at := due.pop()) in found:
                continue
            found.add(at)
            name = self._requests[at].name
            steps = [s for used in self.providers[name].items() for s in self._givers(*used)]
            steps += self._logins[name]
            due += [places[step.name] for step in steps if step.name in places]
            shows = self._footprints[name].shows
            if at > last:
                # It only tidies up, so nothing but the earlier steps on its own record matter.
                shows = {key for key in shows if key[0] in ("family", "request")}
            # Each write leaves its queue once it is taken, which keeps this linear.
            for writes in (changers[key] for key in shows):
                while writes and writes[0] < at:
                    due.append(writes.popleft())
            for writes in (undoers[key] for key in self._footprints[name].leaves):
                while writes and writes[-1] > at:
                    due.append(writes.pop())
        return [self._requests[at] for at in sorted(found)]

    def _queues(self, last: int, barred: Collection[str]) -> tuple[_Queues, _Queues]:
        """The places of the writes that change each key, and of those that put it back."""
        changers: _Queues = defaultdict(deque)
        undoers: _Queues = defaultdict(deque)
        # What is made after the last selected request is not needed to remove what was made before.
        later: set[str] = set()
        for at, request in enumerate(self._requests):
            name, found = request.name, self._footprints[request.name]
            makes = request.method == "POST" and request.capture and self.changes_data(request)
            if at > last and (makes or any(p.name in later for p in self.providers[name].values())):
                later.add(name)
            if name not in barred:
                for key in () if name in later else found.changes:
                    changers[key].append(at)
                for key in found.undoes:
                    undoers[key].append(at)
        return changers, undoers

    def ties(self) -> Iterator[tuple[str, str]]:
        """Pairs that must not run apart against one service, in whichever order they stand.

        A credential ties nothing together, since each runner can log in for itself.
        """
        meetings: dict[Key, list[str]] = defaultdict(list)
        changed = {key for found in self._footprints.values() for key in found.changes}
        shown = {key for found in self._footprints.values() for key in found.shows}
        writers = {r.resource: r.name for r in self._requests if not r.is_safe}
        for request in self._requests:
            name, found = request.name, self._footprints[request.name]
            for provider in self._data_providers(request).values():
                if isinstance(provider, Request):
                    yield name, provider.name
            if writer := writers.get(request.resource):
                yield name, writer
            for key in (found.shows & changed) | (found.changes & shown):
                if key[0] != "session":
                    meetings[key].append(name)
        for first, *others in meetings.values():
            yield from ((first, other) for other in others)

    def _data_providers(self, step: Step) -> dict[str, Step]:
        return {n: p for n, p in self.providers[step.name].items() if n not in self._credentials}

    @cached_property
    def _logins(self) -> dict[str, list[Step]]:
        """A cookie shows in no capture, so each request gets the last login, and its profile's."""
        latest: dict[str | None, Step] = {}
        found: dict[str, list[Step]] = {}
        for request in self._requests:
            jar = request.auth.model_dump_json() if request.auth else ""
            is_login = request.is_login or self.logs_in(request)
            found[request.name] = [latest[k] for k in (None, jar) if k in latest and not is_login]
            if is_login:
                latest[jar] = request
                if min(request.expect.status, default=200) < 400:
                    latest[None] = request
        return found

    @cached_property
    def _footprints(self) -> dict[str, Footprint]:
        families = self._families()
        asked = {name for request in self._requests for name in request.needs}
        found = {}
        for request in self._requests:
            providers = self._data_providers(request)
            one = found[request.name] = footprint(
                request, self._builder, providers, self._credentials
            )
            family = ("family", families[request.name])
            tokens = self.providers[request.name].items()
            sessions = {("session", p.name) for n, p in tokens if n in self._credentials}
            sessions = sessions or {("session", login.name) for login in self._logins[request.name]}
            one.shows |= {family, *sessions, *(("request", name) for name in request.needs)}
            if logs_out(request):
                one.changes = set(sessions) or {("session",)}
            if not sessions:
                one.shows.add(("session",))
            if self.changes_data(request) or request.until:
                one.changes.add(family)
            one.changes |= {("request", n) for n in asked & names_of(request)}
        return found

    def _families(self) -> dict[str, str]:
        """For each step, one name for all that its captures link it to, however indirectly."""
        parents: dict[str, str] = {}

        def root(name: str) -> str:
            while parents.setdefault(name, name) != name:
                parents[name] = name = parents[parents[name]]
            return name

        for step in (*self._builder.suite.setup, *self._requests):
            for slot, provider in self._data_providers(step).items():
                if slot in step.slots:
                    parents[root(step.name)] = root(provider.name)
        return {request.name: root(request.name) for request in self._requests}
