"""A recorded request, and what is kept of its response. Bodies are not, so memory stays small."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dejaqa.api.cookies import values_set
from dejaqa.compare.response import read_body
from dejaqa.errors import CallError
from dejaqa.importers.draft import Call
from dejaqa.suite.request import READS

SAME_AGAIN = (307, 308)


@dataclass
class Answer:
    """A recorded response. Header names are in lower case, and `text` is None if it was lost."""

    status: int
    headers: list[tuple[str, str]]
    media: str
    text: str | None

    @cached_property
    def body(self) -> Any:
        """JSON, or XML as JSON."""
        try:
            body = read_body(self.text or "", self.media)
        except CallError:
            return None
        return body.value if body.kind == "json" else None

    @cached_property
    def cookies(self) -> dict[str, str]:
        """Those that it sets. One that it deletes is empty."""
        lines = (value for name, value in self.headers if name == "set-cookie")
        return values_set(lines, dict(self.headers).get("date", ""))


@dataclass(eq=False, slots=True)
class Exchange:
    call: Call
    # Its place in the recording.
    at: int
    status: int
    # As it was recorded, without a closing slash.
    path: str
    # The kind of record that its address names.
    noun: str
    is_write: bool
    is_login: bool
    # The texts at the top of its body, as they were recorded.
    fields: dict[str, str]
    # Why it is left out, unless a request that is kept needs a value from it.
    spare: str = ""
    # The earlier login that stands in for it.
    twin: Exchange | None = None
    # Whose credentials it sends, and whose it gets.
    caller: str = ""
    user: str = ""
    links: list[Offer] = field(default_factory=list)
    # The keys of the record that it made.
    keys: list[Offer] = field(default_factory=list)
    # A login that was answered with its form again.
    is_turned_away: bool = False
    digest: int | None = None
    # The JSONPath and the value of a field such as `status`.
    state: tuple[str, Any] | None = None
    # Those of its `fields` that must differ from record to record, as its response shows.
    unique: set[str] = field(default_factory=set)

    @property
    def is_ok(self) -> bool:
        return self.status < 400 and not self.is_turned_away

    @property
    def may_create(self) -> bool:
        is_made = self.status == 201 or (
            self.call.method == "POST" and self.status not in SAME_AGAIN
        )
        return is_made and self.is_write and self.is_ok and not self.is_login

    @property
    def changes(self) -> bool:
        return self.is_write and self.call.method not in READS and not self.is_login


@dataclass(eq=False, slots=True)
class Offer:
    """A value in a response, and the capture that would find it there again."""

    exchange: Exchange
    value: str
    source: str | dict[str, str]
    name: str
    noun: str = ""
    is_number: bool = False
    # It names the record that the response is about.
    is_own: bool = False
    is_row: bool = False
    # Only its place in a list finds it, so next time it may be another record's.
    is_by_place: bool = False
    # A form sends it back under the same name.
    is_hidden: bool = False
    is_cookie: bool = False
    is_credential: bool = False
    # The cookie that this one renews, and the first in that line.
    earlier: Offer | None = None
    first: Offer | None = None
    # The cookie of which this is the decoded value.
    encoded: Offer | None = None


def offer_named(name: str, used: list[Offer]) -> Offer:
    """The one that a slot such as `{{#3}}` stands for, until captures have their names."""
    return used[int(name[1:])]
