"""What every reader makes of its format: requests in the suite's words, still with credentials."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dejaqa.errors import UsageError
from dejaqa.suite.request import is_method
from dejaqa.suite.text import read_text

Notes = dict[str, dict[str, None]]
"""Each message, with the things that it is about."""


def add_note(notes: Notes, message: str, *subjects: str) -> None:
    notes.setdefault(message, {}).update(dict.fromkeys(subjects))


@dataclass(eq=False)
class Call:
    """`sent` holds the keys whose values are templates, and `extras` the others."""

    name: str
    method: str
    sent: dict[str, Any] = field(default_factory=dict)
    extras: dict[str, Any] = field(default_factory=dict)
    # What identifies it in the source. By default, its method and address.
    origin: str = ""
    # Variables that get a new value from here on.
    before: dict[str, str] = field(default_factory=dict)
    # Its scripts, each with whether it runs before the request.
    scripts: list[tuple[str, bool]] = field(default_factory=list)
    # The slots that its address takes unescaped, and the captures that keep their type in JSON.
    pasted: set[str] = field(default_factory=set)
    typed: set[str] = field(default_factory=set)
    captures: dict[str, Any] = field(default_factory=dict)
    notes: Notes = field(default_factory=dict)
    # The pieces of its query and its form, as they stand on the wire.
    spelled: dict[str, list[str]] = field(default_factory=dict)
    # Whose credentials it sends, as the name for their profile.
    user: str = ""
    # Whether a lone slot in its JSON is meant to take the type of its value.
    is_typed: bool = False

    @property
    def url(self) -> str:
        return str(self.sent.get("url", ""))

    @property
    def is_skipped(self) -> bool:
        return bool(self.extras.get("skip"))

    def note(self, message: str, *subjects: str) -> None:
        add_note(self.notes, message, *subjects)

    def header_name(self, name: str) -> str | None:
        """As the source spells it."""
        return next((n for n in self.sent.get("headers", {}) if n.lower() == name.lower()), None)

    def header(self, name: str) -> str | None:
        found = self.header_name(name)
        return None if found is None else str(self.sent["headers"][found])

    def drop_header(self, name: str) -> None:
        self.sent.get("headers", {}).pop(self.header_name(name), None)

    def default_header(self, name: str, value: str) -> None:
        if value and self.header(name) is None:
            self.sent.setdefault("headers", {})[name] = value

    def add(self, key: str, name: str, value: Any) -> None:
        """One more value for a name in the query, a form or a multipart body."""
        self.sent.setdefault(key, {}).setdefault(name, []).append(value)

    def configure(self, **settings: Any) -> None:
        """Adds to its auth profile."""
        self.sent.setdefault("auth", {}).update(settings)


@dataclass
class Draft:
    source: Path
    output: Path
    # Where the source was fetched from, if it was. Then it may name no file on this machine.
    url: str = field(default="", kw_only=True)
    format: str = ""
    calls: list[Call] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    environments: dict[str, dict[str, str]] = field(default_factory=dict)
    # The environment files that come with the source, as they are written.
    given: dict[str, dict[str, str]] = field(default_factory=dict)
    # Whether its tool sends one request at a time, each with the cookies of those before.
    is_sequential: bool = False
    # The variables that the source marks as secret.
    private: set[str] = field(default_factory=set)
    # Credentials that are not sent, and must not show in a name or a note either.
    seen_secrets: set[str] = field(default_factory=set)
    # Wrong credentials that the import has made up, which are no secret.
    made_up: set[str] = field(default_factory=set)
    # False where its requests come from several clients, and each states its cookies.
    has_jar: bool = True
    notes: Notes = field(default_factory=dict)

    def note(self, message: str, *subjects: str) -> None:
        add_note(self.notes, message, *subjects)

    def is_url_safe(self, variable: str) -> bool:
        """Whether encoding would change its value in no environment."""
        everywhere = (self.variables, *self.environments.values())
        return all(re.fullmatch(r"[\w.~-]*", values.get(variable, "")) for values in everywhere)

    def keep(self, call: Call) -> bool:
        call.method = call.method.strip().upper()
        if not is_method(call.method) or call.method in ("WEBSOCKET", "GRPC"):
            self.note("Left out, since dejaqa does not send that method", call.name)
        elif not call.url:
            self.note("Left out, since there is no URL", call.name)
        elif "://" in call.url[:12] and not call.url.lower().startswith(("http", "{{")):
            self.note("Left out, since dejaqa sends only HTTP", call.name)
        else:
            self.calls.append(call)
            return True
        return False

    def file(self, call: Call, name: str) -> str:
        """A file that the source names, as the suite must name it."""
        if self.url:
            call.extras["skip"] = True
            call.note("Skipped, since a fetched source has it send a file of this machine", name)
        if "{{" in name:
            return name
        path = self.source.parent / name
        found = name if Path(name).is_absolute() else os.path.relpath(path, self.output.parent)
        if not os.path.isfile(path):  # noqa: PTH113 (it is False for a name that is no path)
            call.note(f"Needs the file {found}, which is not there")
        return found

    def text_of(self, name: str) -> str | None:
        """That of a file that the source names, if it can be read."""
        try:
            return None if self.url else read_text(self.source.parent / name)
        except (UsageError, ValueError):
            return None
