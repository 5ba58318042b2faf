"""The short cuts to personal numbers hide all that the long way hides."""

import re
from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st

from dejaqa.api.personal import numbers, pseudonyms
from dejaqa.api.personal.pseudonyms import Pseudonyms
from support.bodies import response

NUMBERS = ["4111111111111111", "4111 1111 1111 1111", "DE89370400440532013000", "078-05-1120"]
names = st.sampled_from(
    ["tax", "tax_id", "card", "cc", "passport", "number", "No", "id", "note", "", *NUMBERS[:2]]
)
pieces = st.sampled_from([*NUMBERS, "1234567", "AB 12 34 56 C", " ", "\n", "-", "a", "1"])
scalars = st.lists(pieces, max_size=3).map("".join) | st.sampled_from(
    [None, 1234567, 4111111111111111, 1.5]
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(names, values, max_size=3))
@example({"card": [{"number": 1234567}]})
@example({"passport": {"1234567": None}})
@example({"note": f"paid\n{NUMBERS[0]}"})
def test_a_body_that_is_not_walked_has_nothing_to_hide(value):
    seen, hider = response({"tax": 1, "data": value}), Pseudonyms(lambda: "key")
    with (
        patch.object(pseudonyms, "_may_change", lambda _: True),
        patch.object(numbers, "_ANY_HINT", re.compile(b"")),
    ):
        thorough = hider.response(seen, ())
    assert hider.response(seen, ()) == thorough
