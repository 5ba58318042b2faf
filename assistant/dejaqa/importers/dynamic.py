"""The slots of Postman and .http files, as a suite spells them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from dejaqa.importers.draft import Draft
from dejaqa.importers.slots import replace_slots, slot, slots_in, variable_name
from dejaqa.suite.templates import ENV

_SAME = {
    **dict.fromkeys(("$guid", "$uuid", "$randomUUID", "$random.uuid"), "$uuid"),
    **dict.fromkeys(("$isoTimestamp", "$datetime iso8601"), "$now"),
    "$timestamp": "$timestamp",
}
_FROM_ENVIRONMENT = re.compile(r"\$(?:processEnv\s+|dotenv\s+|env\.)([A-Za-z_]\w*)")
_RANGE = re.compile(r"\$random(?:Int|\.integer)\W+?(-?\d+)")
_STAND_INS = [
    (r"email", "user{{$random_int}}@example.com"),
    (r"timestamp", "{{$timestamp}}"),
    (r"date", "{{$now}}"),
    (r"boolean", "true"),
    (r"int|float|price|number", "1"),
    (r"url", "https://example.com/"),
]


def translate_slots(draft: Draft) -> None:
    def translated(values: dict[str, str], note: Callable[[str], None]) -> dict[str, str]:
        return {
            variable_name(name): replace_slots(value, partial(translate_slot, note))
            for name, value in values.items()
        }

    draft.variables = translated(draft.variables, draft.note)
    draft.environments = {n: translated(v, draft.note) for n, v in draft.environments.items()}
    draft.private = set(map(variable_name, draft.private))
    for call in draft.calls:
        call.sent = replace_slots(call.sent, partial(translate_slot, call.note))
        call.before = translated(call.before, call.note)


def paste_query_variables(draft: Draft) -> None:
    """These tools put a value into a query as it is, where a suite's `query` encodes it."""
    for call in draft.calls:
        call.pasted.update(n for n in slots_in(call.sent.get("query")) if not draft.is_url_safe(n))


def translate_slot(note: Callable[[str], None], name: str) -> str:
    if not name.startswith("$"):
        return slot(variable_name(name))
    if name in _SAME:
        return slot(_SAME[name])
    if found := _FROM_ENVIRONMENT.fullmatch(name):
        return slot(ENV + found[1])
    if not re.match(r"\$(random|timestamp|datetime|localDatetime)", name):
        return slot(variable_name(re.sub(r"\W+", " ", name)))
    lowest = _RANGE.match(name)
    kinds = (text for kind, text in _STAND_INS if re.search(kind, name, re.IGNORECASE))
    stand_in = lowest[1] if lowest else next(kinds, "sample{{$random_int}}")
    note(f"{slot(name)} has no counterpart, so {stand_in} is sent")
    return stand_in
