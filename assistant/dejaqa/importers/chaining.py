"""Other tools' variables change as a run goes on. A suite's are fixed, or captured."""

from __future__ import annotations

import re
from typing import Any

from dejaqa.api.redaction import Redactor
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.importers.documents import table
from dejaqa.importers.draft import Call, Draft
from dejaqa.importers.slots import replace_slots, slot, slots_in, unused_name
from dejaqa.suite.logins import LOGIN

_SIGN_UP = re.compile(r"regist|sign.?up", re.IGNORECASE)
_DEEPEST = 20


def settle_variables(draft: Draft) -> None:
    _drop_stale_values(draft)
    _note_unused(draft)
    draft.calls = _Ordering(draft).ordered()
    _follow_assignments(draft)
    _hold_back_credentials(draft)


def reached(value: Any, variables: dict[str, str]) -> list[str]:
    """The slots in a value, and those in the variables that they name."""
    names = slots_in(value)
    for name in names:
        names += [inner for inner in slots_in(variables.get(name)) if inner not in names]
    return names


def _drop_stale_values(draft: Draft) -> None:
    """An export holds the token of its day, or a blank, where a login now captures one."""
    sure = {name for call in draft.calls for name in call.captures if _is_sure(call, name)}
    firsts = {name: call for call in reversed(draft.calls) for name in call.captures}
    for name in (name for name, first in firsts.items() if not first.is_skipped):
        for values in (draft.variables, *draft.environments.values()):
            value = values.get(name, "")
            is_secret = is_secret_name(name) or name in draft.private
            if not value or (name in sure and (is_secret or Redactor().text(value) != value)):
                draft.seen_secrets.add(values.pop(name, ""))


def _is_sure(call: Call, name: str) -> bool:
    """An optional capture may leave the variable's own value in force."""
    return not table(call.captures[name]).get("optional") or may_log_in(call)


def may_log_in(call: Call) -> bool:
    fields = [call.sent.get(key) for key in ("json", "form", "multipart")]
    has_secret = call.method == "POST" and any(Redactor().named_secrets(fields))
    return has_secret or bool(LOGIN.search(call.url.partition("?")[0]))


def _note_unused(draft: Draft) -> None:
    templates = [[call.sent, call.before] for call in draft.calls]
    everywhere = (draft.variables, *draft.environments.values())
    used = {name for values in everywhere for name in reached(templates, values)}
    if draft.calls and (unused := [name for name in draft.variables if name not in used]):
        draft.note("Variables that no request uses are left out", *unused)


def _without_auth(call: Call) -> dict[str, Any]:
    return {key: value for key, value in call.sent.items() if key != "auth"}


class _Ordering:
    """In an editor, people send the login first wherever it stands."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._placed: dict[Call, None] = {}
        self._known = set(draft.variables)
        self._providers: dict[str, Call] = {}
        for call in draft.calls:
            for name in call.captures:
                self._providers.setdefault(name, call)

    def ordered(self) -> list[Call]:
        for call in self._draft.calls:
            self._place(call, ())
        return list(self._placed)

    def _place(self, call: Call, waiting: tuple[Call, ...]) -> None:
        if call in self._placed:
            return
        self._known.update(call.before)
        for name in reached(call.sent, self._draft.variables):
            provider = self._providers.get(name)
            if name in self._known or provider is None or provider in (call, *waiting):
                continue
            is_stated = name in reached(_without_auth(call), self._draft.variables)
            if len(waiting) < _DEEPEST and (is_stated or not self._follows_sign_up(provider)):
                provider.note("Moved up, since an earlier request needs what it captures")
                self._place(provider, (*waiting, call))
        self._placed[call] = None
        self._known.update(call.captures)

    def _follows_sign_up(self, login: Call) -> bool:
        earlier = self._draft.calls[: self._draft.calls.index(login)]
        return any(
            call.method == "POST" and call not in self._placed and _SIGN_UP.search(call.url)
            for call in earlier
        )


def _follow_assignments(draft: Draft) -> None:
    """A variable that is set again gets a second name. One built on a capture is written out."""
    captured = {name for call in draft.calls for name in call.captures}
    current: dict[str, str] = {}

    def now(name: str, depth: int = 0) -> str | None:
        if name in current:
            return current[name]
        value = draft.variables.get(name)
        inner_names = (inner for inner in reached(value, draft.variables) if inner != name)
        if depth < _DEEPEST and any(inner in captured or inner in current for inner in inner_names):
            return str(replace_slots(value, lambda inner: now(inner, depth + 1)))
        return None

    def assign(values: dict[str, str]) -> None:
        for name, written in values.items():
            value = replace_slots(written, now)
            if captured.intersection(slots_in(value)):
                current[name] = value
                continue
            if (name, value) not in names:
                is_same = draft.variables.get(name) == value and name not in captured
                names[name, value] = name if is_same else _second_name(name, draft, captured)
                draft.variables[names[name, value]] = value
            current.pop(name, None)
            if names[name, value] != name:
                current[name] = slot(names[name, value])

    names: dict[tuple[str, str], str] = {}
    for call in draft.calls:
        assign(call.before)
        call.sent = replace_slots(call.sent, now)
        for name in call.captures:
            current.pop(name, None)


def _second_name(name: str, draft: Draft, captured: set[str]) -> str:
    second = unused_name(name, {*draft.variables, *captured})
    if name in draft.private:
        draft.private.add(second)
    return second


def _hold_back_credentials(draft: Draft) -> None:
    """A login inherits the auth that needs its own token."""
    pending = {name for call in draft.calls for name in call.captures} - draft.variables.keys()
    for call in draft.calls:
        auth = call.sent.get("auth", {})
        for kind in [kind for kind in auth if pending.intersection(slots_in(auth[kind]))]:
            if not call.captures.keys() & set(slots_in(auth.pop(kind))):
                call.note("Sent without credentials, since it comes before the login")
        pending.difference_update(call.captures)
