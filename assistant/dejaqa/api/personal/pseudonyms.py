"""Personal data is kept as its type and a keyed hash, so that a change still shows."""

from __future__ import annotations

import hmac
import re
from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property

from dejaqa.api.bodies import utf8
from dejaqa.api.personal.numbers import hide_numbers, is_number_name, may_hold_number, shows_number
from dejaqa.api.personal.text import (
    BLANK,
    Fields,
    Hide,
    blanker,
    hide_columns,
    hide_in_text,
    is_hidden,
)
from dejaqa.compare.formats import WEAK, format_of
from dejaqa.compare.response import Response
from dejaqa.compare.rules import child_at, select
from dejaqa.compare.secrets.detector import contents
from dejaqa.compare.values import Json, Number, make_object, pairs_of, plain

KEY_VARIABLE = "DEJAQA_REDACT_KEY"
_LEAST_DIGITS = 7
_ENDINGS = ("number", "no", "num")
# A number that no rule names must show by itself that it is a hash, or it would be hashed again.
_NUMBER_MARK = "99999"
_HASH = re.compile(rf"(?<=:)\d{{4}}(?:-\d{{4}}){{3}}(?=>)|\b{_NUMBER_MARK}\d{{16}}\b")
_ANY_HASH = re.compile(rf"{_HASH.pattern}|(?<=[:,\[])1\d{{8}}(?=(?:\.1+)?[,\]}}])")


def holds_hash(text: str) -> bool:
    is_likely = "<personal:" in text or _NUMBER_MARK in text
    # Each of these starts with a literal, which a long text is searched for many times sooner.
    signs = r":\d{4}-\d{4}-", rf"{_NUMBER_MARK}\d{{16}}"
    return is_likely and any(re.search(sign, text) for sign in signs) and bool(_HASH.search(text))


def without_hashes(response: Response) -> Response:
    """What is left to compare where two responses were hashed with different keys."""
    same = _ANY_HASH.sub(lambda found: re.sub(r"\d", "1", found[0]), response.text)
    return replace(response, text=same)


class Pseudonyms:
    def __init__(self, key: Callable[[], str]) -> None:
        self._get_key = key
        # All that a rule has hidden so far.
        self.seen: set[str] = set()
        self._blank_seen: Hide | None = None

    @cached_property
    def _key(self) -> bytes:
        return utf8(self._get_key())

    @property
    def key_id(self) -> str:
        """Hashes can be compared only where this is the same."""
        return self._digits("key id")[:8]

    def fingerprint(self, secret: str) -> str:
        return _NUMBER_MARK + self._digits(secret)

    def _digits(self, text: str) -> str:
        return str(int.from_bytes(hmac.digest(self._key, utf8(text), "sha256")))[-16:]

    def response(
        self,
        response: Response,
        paths: Sequence[str],
        given: Collection[str] = (),
        done: Sequence[str] = (),
    ) -> Response:
        """A hidden text is also blanked wherever else this response repeats it, as is `given`.

        `done` are the paths that were applied to it before.
        """
        around = "\n".join([response.url, *response.headers.values()])
        if not (paths or given or may_hold_number(f"{around}\n{response.text}")):
            return response
        found, fields, text = set(given), Fields.of(tuple(paths)), response.text
        is_json = response.body.kind == "json"
        if is_json and (paths or given or _may_change(response.body.value)):
            value = self._at_paths(replace(response).body.value, paths, done, found)
            # An error's message may name a person under any key.
            in_prose = fields if response.status >= 400 else Fields()
            value = self._everywhere(value, "", in_prose, blanker(found), found)
            if paths or given or value != response.body.value:
                text = response.with_value(value).text
        elif not (is_json or response.binary):
            text = self._body_text(response, paths, blanker(found))
        blank = blanker(found)
        headers = {
            name: hide_numbers(blank(value), self._hash, name)
            for name, value in response.headers.items()
        }
        url = hide_in_text(blank(response.url), fields)
        return replace(response, text=text, url=url, headers=headers)

    def _body_text(self, response: Response, paths: Sequence[str], blank: Hide) -> str:
        text, fields = response.text, Fields.of(tuple(paths))
        is_broken = response.body.kind == "malformed" or text.lstrip().startswith(("{", "["))
        is_error = response.status >= 400 and not fields.are_recognisable
        if paths and (is_broken or is_error or "$" in paths):
            return self.whole(text)
        is_table = response.media_type.endswith(("csv", "separated-values"))
        table = hide_columns(text, is_table, fields, self._hash)
        return self.text(blank(table or text), paths)

    def text(self, text: str, paths: Sequence[str]) -> str:
        return hide_in_text(text, Fields.of(tuple(paths)), self._hash)

    def shown(self, value: Json, source: str, paths: Sequence[str]) -> Json:
        """What a suite expects at a source, which the response may lack."""
        name = re.findall(r"\w+", f"_ {source}")[-1]
        if not Fields.of(tuple(paths)).isdisjoint([name]):
            return self.value(value, set())
        return self._everywhere(value, name, Fields(), str, set())

    def whole(self, text: str) -> str:
        """For a body in which nothing says where the data is. Broken JSON stays broken."""
        if not (stripped := text.strip()) or is_hidden(stripped[1:]) or is_hidden(stripped):
            return text
        return stripped[0] * (stripped[0] in "{[<") + self._hash(text)

    def learn(self, body: Json, paths: Sequence[str]) -> None:
        """Notes what the paths select, so that `prose` blanks it."""
        if paths:
            self._at_paths(deepcopy(body), paths, (), set())

    def prose(self, text: str, paths: Sequence[str]) -> str:
        """For what is never compared, such as a transcript: also without all that rules hid."""
        self._blank_seen = self._blank_seen or blanker(self.seen)
        return hide_in_text(self._blank_seen(text), Fields.of(tuple(paths)))

    def _at_paths(
        self, body: Json, paths: Sequence[str], done: Sequence[str], found: set[str]
    ) -> Json:
        holder, document = [body], plain(body) if paths else None
        places, hidden = (
            {(id(p), key): (p, key) for path in some for p, key in select(path, holder, document)}
            for some in (paths, done)
        )
        for place, (parent, key) in places.items():
            if not hidden.pop(place, None):
                parent[key] = self.value(child_at(parent, key), found, hidden)  # type: ignore[index]
        if not found <= self.seen:
            self.seen |= found
            self._blank_seen = None
        return holder[0]

    def _everywhere(
        self, value: Json, name: str, fields: Fields, blank: Hide, found: set[str]
    ) -> Json:
        if isinstance(value, dict):
            pairs = []
            for key, child in pairs_of(value):
                hidden = self._everywhere(child, _qualified(name, key), fields, blank, found)
                pairs.append((self._field_name(key, name, found), hidden))
            return make_object(pairs)
        if isinstance(value, list):
            return [self._everywhere(child, name, fields, blank, found) for child in value]
        if isinstance(value, str):
            text = hide_numbers(blank(value), self._hash, name)
            return hide_in_text(text, fields, self._hash) if fields.names else text
        if isinstance(value, Number) and value.scale == 0 and not holds_hash(value.text):
            is_personal = hide_numbers(value.text, lambda _: BLANK, name) == BLANK
            return Number(_NUMBER_MARK + self._digits(value.text)) if is_personal else value
        return value

    def _field_name(self, name: str, parent: str, found: set[str]) -> str:
        """A plain name equals a hidden text only by chance."""
        if name in found and not name.isidentifier():
            return self._hash(name)
        return hide_numbers(name, self._hash, parent)

    def _hash(self, text: str) -> str:
        # In short groups, so that the comparison does not take the hash for a random id.
        groups = "-".join(re.findall("....", self._digits(text)))
        found = format_of(text)
        label = re.sub(r"\W+", "_", found.lower().removesuffix(" address")).strip("_")
        return f"<personal:{'text' if found in WEAK else label}:{groups}>"

    def value(self, value: Json, found: set[str], hidden: Collection[object] = ()) -> Json:
        """All of it hashed, but for the places in `hidden`. `found` gets what it held."""

        def inner(key: str | int, child: Json) -> Json:
            return child if (id(value), key) in hidden else self.value(child, found, hidden)

        if isinstance(value, dict):
            found.update(name for name in value if "@" in name[1:])
            return make_object([(n, inner(n, child)) for n, child in pairs_of(value)])
        if isinstance(value, list):
            return [inner(at, child) for at, child in enumerate(value)]
        if isinstance(value, Number):
            found.update([value.text] if len(value.text) >= _LEAST_DIGITS else [])
            digits = value.text[-16:] if holds_hash(value.text) else self._digits(value.text)
            # Nine digits, which no one takes for a Unix time, and as many places as it had.
            return Number(f"1{digits[:8]}" + ("." + "1" * value.scale if value.scale else ""))
        if not isinstance(value, str) or is_hidden(value):
            return value
        found.add(value)
        return self._hash(value)


def _may_change(value: Json) -> bool:
    """With no rule. Many bodies say "tax" or "card", and this is much quicker than a walk."""
    texts, names = contents(value)
    endings = [name for name in names if name.lower() in _ENDINGS]
    whole = [*names, *(_qualified(name, ending) for name in names for ending in endings)]
    return any(map(is_number_name, whole)) or shows_number("\n".join([*texts, *names]))


def _qualified(parent: str, key: str) -> str:
    """`card: {number: ...}` is a card number."""
    return f"{parent}_{key}" if key.lower() in _ENDINGS else key
