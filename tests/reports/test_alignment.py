"""Whatever two bodies are, the rows hold both of them, and every finding has its mark."""

import json
from collections import Counter
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare.baseline import Variant
from dejaqa.compare.judge import judge
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Rules
from dejaqa.findings import Result, Verdict
from dejaqa.reports.html.alignment import align
from dejaqa.reports.html.rows import lines_of, marked_paths

VALUES = st.recursive(
    st.sampled_from([None, True, 1, 2, 2.5, "a", "b", ""]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["id", "a", "b.c", "", "101", "102"]), inner, max_size=4)
    ),
    max_leaves=14,
)


@st.composite
def edited(draw, value):
    choice = draw(st.integers(0, 9))
    if choice == 0:
        return draw(VALUES)
    if isinstance(value, dict):
        return {name: draw(edited(child)) for name, child in list(value.items())[choice == 1 :]}
    if isinstance(value, list):
        members = [draw(edited(child)) for child in value[choice == 1 :]]
        return draw(st.permutations(members + [draw(VALUES)] * (choice == 2)))
    return value


def response(value):
    headers = {"content-type": "application/json"}
    return Response(200, json.dumps(value), datetime(2026, 3, 2, tzinfo=UTC), headers)


def spelled(lines):
    """An empty list or object may take one line or two."""
    return Counter("".join(filter(None, lines)).replace(" ", ""))


@given(st.data(), VALUES)
def test_rows_hold_both_bodies_and_every_finding(data, value):
    old, new = response(value), response(data.draw(edited(value)))
    comparison = judge([Variant([old])], new, Rules())
    result = Result("a", Verdict.PASS, findings=comparison.findings, muted=comparison.muted)
    rows = align(result, Variant([old]), new, [])
    assert spelled(r.new for r in rows) == spelled(text for _, text in lines_of(new.body.value))
    assert spelled(text for _, text in lines_of(old.body.value)) <= spelled(r.old for r in rows)
    assert marked_paths(rows) == {finding.path for finding in comparison.findings}
    assert not [row for row in rows if row.label and row.label.text == "not reported"]
    assert all(row.label for row in rows if row.old != row.new)
