"""From the requests of one recording, in their order, to the calls of a draft."""

from __future__ import annotations

import re
from typing import Any

from dejaqa.compare.names import endpoint_of, words
from dejaqa.compare.values import Number
from dejaqa.importers import messages
from dejaqa.importers.documents import table
from dejaqa.importers.draft import Call, Draft
from dejaqa.importers.linking import RUN, Links
from dejaqa.importers.recording.captures import Captures, adopt_credential
from dejaqa.importers.recording.cleanup import cleanup_steps
from dejaqa.importers.recording.exchanges import SAME_AGAIN, Answer, Exchange
from dejaqa.importers.recording.folding import REPEATS, fold
from dejaqa.importers.recording.matching import Matcher
from dejaqa.importers.recording.nouns import noun_of_name, noun_of_path
from dejaqa.importers.recording.unique import Renamer, telling_fields
from dejaqa.importers.recording.users import Passwords, logins_of
from dejaqa.importers.slots import SLOT, has_slot
from dejaqa.importers.writes import is_login, skip_if_write
from dejaqa.suite.request import READS, path_segments

PAGES, ASSETS = "pages", "scripts, styles, images and fonts"
_REFUSED = (400, 401, 403, 422, 429)
_FIRST_FIELD = re.compile(r"\{\s*(?:\w+\s*:\s*)?(\w+)")
_PASSWORD_INPUT = re.compile(r"""type=["']?password""", re.IGNORECASE)
_RESET = re.compile(r"(\w+ )?(flush|reset|truncate|wipe|reseed)( db| database| data| all| state)?")
_OF_TESTS = re.compile(r"test|debug|dev|admin|/db\b|database")


class Session:
    """With `keeps_writes`, the requests are a team's own tests, and are made fit to repeat."""

    def __init__(self, draft: Draft, keeps_writes: bool) -> None:
        self.draft, self.keeps_writes = draft, keeps_writes
        self._exchanges: list[Exchange] = []
        self._matcher = Matcher()
        # By origin, the names of the cookies that one client would hold.
        self._held: dict[str, set[str]] = {}
        self._has_many_clients = False
        # By where they lead, the redirects that ask for the same request again.
        self._hops: dict[tuple[str, str], Exchange] = {}

    def leave_out(self, call: Call, reason: str) -> None:
        # By host, since a page has hundreds.
        origin = messages.ORIGIN.match(call.url)
        about = f"from {origin[0] if origin else 'the browser'}"
        about = (
            endpoint_of(call.method, SLOT.sub("0", f"//host{messages.path_of(call.url)}"))
            if reason == REPEATS
            else about
        )
        self.draft.note(f"Left out as {reason}", about)

    def add(self, call: Call, answer: Answer, spare: str, is_test: bool) -> None:
        if not self.draft.keep(call):
            return
        self.draft.calls.pop()
        exchange = self._exchange(call, answer)
        self._watch_cookies(call, answer, is_checked=not spare)
        self._matcher.add(exchange, answer)
        is_download = is_test and any(link.exchange.may_create for link in exchange.links)
        exchange.spare = "" if is_download else spare
        if self.keeps_writes and (hop := self._hops.pop((call.method, exchange.path), None)):
            hop.spare = "redirects that the client followed"
        if answer.status in SAME_AGAIN:
            target = messages.path_of(dict(answer.headers).get("location", ""))
            self._hops[call.method, target.rstrip("/")] = exchange
        if (answer.text or "").startswith("# HELP"):
            # Prometheus' metrics, which are never the same twice.
            call.extras["compare"] = "shape"
        exchange.unique = telling_fields(exchange, answer) if self.keeps_writes else set()
        self._exchanges.append(exchange)

    def _exchange(self, call: Call, answer: Answer) -> Exchange:
        is_held_back, status = call.is_skipped, answer.status
        skip_if_write(call)
        logs_in = is_login(call)
        is_write = call.is_skipped or logs_in
        if self.keeps_writes and is_write and call.method in READS:
            call.extras["safe"] = False
        has_session = any("srf" not in name.lower() for name in answer.cookies)
        asks_again = status == 200 and _PASSWORD_INPUT.search(answer.text or "")
        is_turned_away = logs_in and bool(asks_again) and not has_session
        # To repeat a refused login could lock the account.
        is_refused = is_turned_away or (call.method not in READS and status in _REFUSED)
        is_off = not self.keeps_writes and (call.is_skipped or is_refused)
        call.extras["skip"] = is_held_back or is_off
        is_conditional = call.header("if-none-match") or call.header("if-modified-since")
        is_test = self.keeps_writes and (status != 304 or is_conditional)
        if 200 <= status < 600 and (is_test or (400 <= status < 500 and status != 429)):
            call.extras["expect"] = {"status": [Number(str(status))]}
            if "graphql" in call.sent and table(answer.body).get("errors"):
                call.extras["expect"]["graphql_errors"] = True
        if status >= 500 or status == 429:
            call.note("The service failed or was busy when it was recorded", str(status))
        path, fields = messages.path_of(call.url).rstrip("/"), _fields(call)
        operation = _FIRST_FIELD.search(call.sent.get("graphql", {}).get("query", ""))
        noun = noun_of_name(operation[1]) if operation else noun_of_path(path)
        exchange = Exchange(
            call, len(self._exchanges), status, path, noun, is_write, logs_in, fields
        )
        exchange.is_turned_away = is_turned_away
        exchange.caller = call.sent.get("auth", {}).get("basic", {}).get("username", "")
        if exchange.caller and not call.sent["auth"]["basic"]["password"][1:]:
            exchange.caller = ""
        exchange.user = next(iter(logins_of(exchange).values()), "")
        return exchange

    def _watch_cookies(self, call: Call, answer: Answer, is_checked: bool) -> None:
        """A request that lacks a cookie which was set comes from another client."""
        origin = messages.ORIGIN.match(call.url)
        held = self._held.setdefault(origin[0] if origin else "", set())
        sent = call.sent.get("cookies", {})
        if is_checked and not call.header("cookie") and not held.issubset(sent):
            self._has_many_clients = True
        held.update(name for name, value in answer.cookies.items() if value)
        held.difference_update(name for name, value in answer.cookies.items() if not value)

    def finish(self) -> int:
        """Fills the draft, and gives the number of its last calls that are clean-up steps."""
        draft, matcher, links = self.draft, self._matcher, Links()
        links.names.taken.add(RUN)
        fold(self._exchanges, matcher.used)
        kept = [exchange for exchange in self._exchanges if not exchange.spare]
        # Tests that empty the service themselves can be repeated as they are.
        leaves_data = self.keeps_writes and not any(map(_is_reset, kept))
        cleanup = cleanup_steps(kept, matcher.used, matcher.slot) if leaves_data else []
        Captures(draft, matcher.used, links).name(kept, cleanup)
        sent = [*kept, *cleanup]
        # Where no request sent a cookie, the export may have been stripped of them.
        sends_cookies = self.keeps_writes or any(e.call.sent.get("cookies") for e in kept)
        draft.has_jar = not (self._has_many_clients and sends_cookies)
        for exchange in sent:
            adopt_credential(exchange, with_cookies=not draft.has_jar)
        if self.keeps_writes:
            Passwords(draft, links).replace(sent)
        if leaves_data:
            Renamer(draft, links, matcher.index.existing).rename(sent)
        for exchange in self._exchanges:
            exchange.call.name = messages.default_name(exchange.call)
            if exchange.spare:
                self.leave_out(exchange.call, exchange.spare)
            elif leaves_data and _deletes_anothers(exchange):
                exchange.call.note(
                    "It deletes what the tests did not make, so it may work only once"
                )
        for step in cleanup:
            step.call.name = f"clean up {messages.path_of(step.call.url)}"
        draft.calls += [exchange.call for exchange in sent]
        return len(cleanup)


def _is_reset(exchange: Exchange) -> bool:
    is_bare = not exchange.fields and all(link.is_credential for link in exchange.links)
    is_named = _RESET.fullmatch(" ".join(words(exchange.path.rpartition("/")[2])))
    is_global = len(path_segments(exchange.path)) < 2 or _OF_TESTS.search(exchange.path)
    return exchange.changes and exchange.is_ok and is_bare and bool(is_named and is_global)


def _deletes_anothers(exchange: Exchange) -> bool:
    """One that names no record, such as a logout, does not."""
    is_named = any(map(str.isdigit, exchange.path.rpartition("/")[2]))
    listed = any(not (link.exchange.is_write or link.is_credential) for link in exchange.links)
    is_found = listed and RUN not in str([link.exchange.call.captures for link in exchange.links])
    is_own = has_slot(exchange.call.url) and not is_found
    return exchange.call.method == "DELETE" and exchange.is_ok and is_named and not is_own


def _fields(call: Call) -> dict[str, str]:
    """Also those inside an envelope, such as `user: {...}` or `user[email]`."""
    sent: dict[str, Any] = call.sent
    if form := sent.get("form") or sent.get("multipart"):
        own = {re.sub(r".*\[(\w+)\]$", r"\1", name): values[0] for name, values in form.items()}
    else:
        own = table(sent.get("json") or sent.get("graphql", {}).get("variables"))
    while len(inner := [value for value in own.values() if isinstance(value, dict)]) == 1:
        if any(isinstance(value, str) and name != "type" for name, value in own.items()):
            break
        own = inner[0]
    return {name: value for name, value in own.items() if isinstance(value, str)}
