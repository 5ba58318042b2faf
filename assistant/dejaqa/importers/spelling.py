"""A query or a form stays a mapping only if that sends it as the source spells and orders it.

Until credentials and captures are taken out it is always one, so that they are found by name.
"""

from __future__ import annotations

from typing import NamedTuple

from dejaqa.importers.draft import Call, Draft
from dejaqa.importers.messages import FORM, field_of
from dejaqa.importers.slots import has_slot, slots_in, url_quoted

# No client sends the others, such as a space, as they are.
_IN_URL = "!$%&'()*+,/:;=?@[\\]^`{|}"
_NUMBERS_AND_IDS = ("$uuid", "$timestamp", "$random_int")


class _Field(NamedTuple):
    name: str
    value: str
    written: str

    @property
    def encoded(self) -> str:
        return f"{url_quoted(self.name)}={url_quoted(self.value)}"


def keep_spelling(draft: Draft) -> None:
    # Slots that mean the same in an address as in `query`. A capture is encoded in both.
    plain = set(filter(draft.is_url_safe, draft.variables))
    plain.update(_NUMBERS_AND_IDS, *(call.captures for call in draft.calls))
    for call in draft.calls:
        _keep_query(call, plain | call.pasted)
        _keep_form(call)


def _fields(call: Call, key: str, bare: list[str]) -> list[_Field]:
    """In the source's order, as they are by now. One that is no `name=value` has no name."""
    left = {name: list(values) for name, values in call.sent.get(key, {}).items()}
    spelled = call.spelled.get(key, [])
    # What the address had of its own comes first.
    own = max(len(bare) - sum(field_of(written) is None for written in spelled), 0)
    found, bare = [_Field("", "", written) for written in bare[:own]], bare[own:]
    for written in spelled:
        if not (field := field_of(written)):
            found += [_Field("", "", bare.pop(0))] if bare else []
        elif left.get(field[0]):
            now = _Field(field[0], left[field[0]].pop(0), written)
            found.append(now if now.value == field[1] else now._replace(written=now.encoded))
    added = [_Field(name, value, "") for name, values in left.items() for value in values]
    added = [field._replace(written=field.encoded) for field in added]
    return found + added


def _as_mapped(fields: list[_Field]) -> list[str]:
    names = ["", *(field.name for field in fields)]
    ordered = sorted(fields, key=lambda field: names.index(field.name))
    return [field.encoded if field.name else field.written for field in ordered]


def _keep_query(call: Call, plain: set[str]) -> None:
    if "query" not in call.spelled:
        return
    address, _, bare = call.url.partition("?")
    fields = _fields(call, "query", [*filter(None, bare.split("&"))])
    fields = [field._replace(written=url_quoted(field.written, _IN_URL)) for field in fields]
    is_pasted = call.pasted.intersection(slots_in([field.value for field in fields]))
    if not is_pasted and _as_mapped(fields) == [field.written for field in fields]:
        return
    kept = [field for field in fields if not plain.issuperset(slots_in(field.value))]
    moved = [field for field in fields if field not in kept]
    if _as_mapped(kept) != [field.encoded for field in fields[len(moved) :]]:
        call.note("Query parameters that hold a variable are sent last", *(f.name for f in kept))
    call.sent["url"] = address + "?" * bool(moved) + "&".join(field.written for field in moved)
    call.sent["query"] = {}
    for field in kept:
        call.add("query", field.name, field.value)


def _keep_form(call: Call) -> None:
    """In a form, + and %20 are the same by definition."""
    fields = _fields(call, "form", []) if "form" in call.spelled else []
    if _as_mapped(fields) == [field.written.replace("+", "%20") for field in fields]:
        return
    if not any(has_slot(field.value) for field in fields):
        del call.sent["form"]
        call.sent["body"] = "&".join(field.written for field in fields)
        call.default_header("Content-Type", FORM)
    elif _as_mapped(fields) != [field.encoded for field in fields]:
        call.note("Form fields of one name are sent together, since the form holds a variable")
