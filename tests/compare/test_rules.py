from decimal import Decimal

import pytest

from dejaqa.compare.rules import Tolerance
from support.bodies import UUID_A, UUID_B, compare, failing


def test_ignore_mutes_the_value_but_not_presence_or_type():
    rules = {"ignore": ("$.motd",)}
    assert failing([{"motd": "a"}], {"motd": ""}, **rules) == []
    assert failing([{"motd": "a"}], {}, **rules) == [("removed", "$.motd")]
    assert failing([{"motd": "a"}], {"motd": 1}, **rules) == [("type", "$.motd")]
    assert failing([{"motd": {"a": [1]}}], {"motd": {"b": 2}}, **rules) == []


def test_a_filter_limits_a_rule_to_some_members():
    old, new = ([{"id": 1, "n": a}, {"id": 2, "n": b}] for a, b in ((1, 1), (2, 1)))
    assert failing([old], new, ignore=("$[?@.id==1].n",)) == []
    assert failing([old], new, ignore=("$[?@.id==2].n",)) == [("value", "$[*].n")]


def test_ignored_members_may_come_and_go():
    old = [{"id": 1, "ad": False}, {"id": 2, "ad": True, "x": 1}]
    assert failing([old], old[:1], ignore=("$[?@.ad==true]",)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"a b": {"it's": 1}}, {"a b": {"it's": 2}}),
        ({"价格": 1, 'q"\\\n': 1}, {"价格": 2, 'q"\\\n': 2}),
        ({"l": [{"id": 1, "n": 1}]}, {"l": [{"id": 1, "n": 1.0}]}),
        ({"l": [1, 2]}, {"l": [1]}),
        ({"m": {"1.0": {"n": 1}}}, {"m": {"1.0": {"n": 2}}}),
        ({"t": [[1, "a"], [2, "b"]]}, {"t": [[1, "a"], [2, "c"]]}),
        ({"ref": UUID_A}, {"ref": ""}),
    ],
)
def test_the_path_of_a_finding_can_be_pasted_into_ignore(old, new):
    paths = tuple(path for _, path in failing([old], new))
    assert paths
    assert failing([old], new, ignore=paths) == []


def test_optional_allows_absence_alone():
    old, rules = [{"id": 1, "nick": "a"}], {"optional": ("$..nick",)}
    assert failing([old], [{"id": 1}], **rules) == []
    assert failing([old], [{"id": 5}], shape=True, **rules) == []
    assert failing([old], [{"id": 1, "nick": "b"}], **rules) == [("value", "$[*].nick")]


def test_optional_members_let_a_list_be_empty():
    assert failing([{"l": [{"id": 1}]}], {"l": []}, shape=True, optional=("$.l[*]",)) == []


def test_nullable_allows_null_alone():
    rules = {"nullable": ("$.n",)}
    assert (
        failing([{"n": 1}], {"n": None}, **rules) == failing([{"n": None}], {"n": 1}, **rules) == []
    )
    assert failing([{"n": 1}], {"n": "1"}, **rules) == [("type", "$.n")]
    assert failing([{"n": 1}], {"n": 2}, **rules) == [("value", "$.n")]


def test_exact_overrides_noise_ignore_and_shape():
    changed = [("value", "$.x")]
    assert failing([{"x": UUID_A}], {"x": UUID_B}, exact=("$.x",)) == changed
    assert failing([{"x": 1}, {"x": 2}], {"x": 3}, exact=("$.x",)) == changed
    assert failing([{"x": 1, "y": 1}], {"x": 2, "y": 2}, exact=("$.x",), ignore=("$.*",)) == changed
    assert failing([{"x": 1, "y": 1}], {"x": 2, "y": 2}, exact=("$.x",), shape=True) == changed


def test_exact_under_shape_holds_new_rows_to_a_constant():
    old, new = [{"id": 1, "unit": "EUR"}, {"id": 2, "unit": "EUR"}], [{"id": 3, "unit": "USD"}]
    assert failing([old], new, shape=True, exact=("$[*].unit",)) == [("value", "$[*].unit")]


def test_ordered():
    old = {"top": [{"id": 1}, {"id": 2}]}
    assert failing([old], old, ordered=("$.top",)) == []
    assert failing([old], {"top": old["top"][::-1]}, ordered=("$.top",)) == [("order", "$.top")]


def test_key_names_the_identity():
    old = [{"id": 1, "zone": "a", "seat": 1, "n": 5}, {"id": 2, "zone": "a", "seat": 2, "n": 6}]
    new = [old[0] | {"id": 2}, old[1] | {"id": 1}]
    assert failing([old], new, key={"$": (("zone",), ("seat",))}) == [("value", "$[*].id")]


@pytest.mark.parametrize(
    "tolerance", [Tolerance(Decimal("0.5")), Tolerance(Decimal(5), relative=True)]
)
def test_tolerance_bounds_even_a_noisy_number(tolerance):
    samples, rules = ['{"x":9.75}', '{"x":10.0}'], {"tolerance": {"$.x": tolerance}}
    assert failing(samples, '{"x":10.5}', **rules) == []
    assert failing(samples, '{"x":10.51}', **rules) == [("value", "$.x")]


def test_the_rules_that_matched_are_known():
    matched = compare([{"a": 1}], {"a": 1}, ignore=("$.a", "$.b")).matched
    assert matched == {("ignore", "$.a")}
