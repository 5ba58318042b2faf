import random

import pytest

from support.bodies import EPOCH, UUID_A, UUID_B, UUID_C, compare, failing


def test_members_are_paired_by_identity_whatever_their_order():
    old = '[{"sku":"a","price":2},{"sku":"b","price":3}]'
    assert failing([old], '[{"sku":"b","price":3},{"sku":"a","price":2.0}]') == [
        ("precision", "$[*].price")
    ]


def test_a_lost_member_is_not_mistaken_for_a_changed_one():
    old = [{"id": "font", "value": "serif"}, {"id": "size", "value": "big"}]
    lost, changed = sorted(
        compare([old], [{"id": "size", "value": "small"}]).findings, key=lambda f: f.path
    )
    assert (lost.kind, lost.message) == ("members", "lost 1: id=font")
    assert (changed.path, changed.before, changed.after) == ("$[*].value", '"big"', '"small"')


def test_swapped_values_are_found():
    old, new = ([{"id": UUID_A, "owner": a}, {"id": UUID_B, "owner": b}] for a, b in ("xy", "yx"))
    assert failing([old], new) == [("value", "$[*].owner")]


def test_one_lost_and_one_gained_that_differ_only_in_the_key_is_a_value():
    old = [{"id": 1, "name": "a", "n": 1}, {"id": 2, "name": "b", "n": 2}]
    assert failing([old], [old[0], {"id": 9, "name": "b", "n": 2}]) == [("value", "$[*].id")]
    assert failing([old], [old[0], {"id": 9, "name": "c", "n": 2}]) == [("members", "$")]


@pytest.mark.parametrize("identity", ["id", "ordinal"])
def test_one_change_among_many_shuffled_timestamped_rows(identity):
    def rows(day):
        made = [
            {identity: n, "qty": n % 5, "seen": f"2029-01-0{day}T00:00:00Z"} for n in range(2000)
        ]
        random.Random(day).shuffle(made)
        return made

    new = rows(3)
    del new[77]["qty"]
    (finding,) = compare([rows(1), rows(2)], new).findings
    assert (finding.kind, finding.path, finding.count) == ("removed", "$[*].qty", 1)


def test_one_change_across_all_members_is_one_finding_with_a_count():
    (finding,) = compare(
        [[{"id": n, "n": n} for n in range(500)]], [{"id": n, "n": str(n)} for n in range(500)]
    ).findings
    assert (finding.kind, finding.count) == ("type", 500)
    assert "500 of 500 members" in finding.message


def test_retyped_members_are_one_finding():
    assert failing([[[1, "a"], [2, "b"]]], [{"id": 1}, {"id": 2}]) == [("type", "$[*]")]
    assert failing([[1, 2]], ["2", "1"]) == [("type", "$[*]")]


def test_scalars_are_a_multiset():
    assert failing([["a", "b", "b"]], ["b", "a", "b"]) == []
    assert failing([["a", "b", "b"]], ["a", "a", "b"]) == [("members", "$")]


def test_tuples_go_by_position():
    assert len(failing([{"coordinates": [51.5, -0.1]}], {"coordinates": [-0.1, 51.5]})) == 2
    samples = [{"point": [EPOCH, "1"]}, {"point": [EPOCH + 1, "1"]}]
    assert failing(samples, {"point": [EPOCH + 9, "1"]}) == []
    assert failing(samples, {"point": [EPOCH + 9, "0"]}) == [("value", "$.point[1]")]
    assert failing([[[1, 2], [3, 4]]], [[3, 4], [2, 1]]) == [
        ("value", "$[*][0]"),
        ("value", "$[*][1]"),
    ]


def test_a_list_that_varied_may_vary_but_not_become_empty():
    one, two = [{"id": 1, "title": "a"}], [{"id": 1, "title": "a"}, {"id": 2, "title": "b"}]
    assert failing([one, two], [{"id": n, "title": "z"} for n in (7, 8, 9)]) == []
    assert failing([one, two], [{"id": 7, "title": "z"}] * 3) == [("members", "$")]
    assert failing([one, two], []) == [("members", "$")]
    assert failing([[], two], []) == []
    assert failing([one, two], [{"id": 7}]) == [("removed", "$[*].title")]
    assert failing([one, two], [{"id": 1, "title": "changed"}]) == [("value", "$[*].title")]


def test_a_field_that_was_null_by_turns_may_be_null():
    samples = [
        [{"id": 1, "alias": a}, {"id": 2, "alias": b}] for a, b in (("x", None), (None, "y"))
    ]
    assert failing(samples, [{"id": 1, "alias": None}, {"id": 2, "alias": None}]) == []


def test_members_whose_ids_are_all_redrawn_are_still_compared():
    def users(ids, role="admin"):
        return [
            {"id": i, "name": n, "role": r}
            for i, n, r in zip(ids, "abc", (role, "x", "y"), strict=False)
        ]

    fresh = [UUID_C, UUID_C[::-1].replace("-", "")[:8] + UUID_C[8:]]
    for samples in ([users([UUID_A, UUID_B])], [users([UUID_A]), users([UUID_A, UUID_B])]):
        assert failing(samples, users(fresh)) == []
        assert failing(samples, users(fresh, "guest")) == [("value", "$[*].role")]


def test_variants_among_members_keep_their_own_fields_and_types():
    def events(*extra):
        return [
            {"id": 1, "type": "click", "x": 1, "data": 5},
            {"id": 2, "type": "key", "data": "a"},
            *extra,
        ]

    samples = [events(), events({"id": 3, "type": "key", "data": "b"})]
    assert (
        failing(
            samples,
            events({"id": 4, "type": "key", "data": "c"}, {"id": 5, "type": "new", "data": 1}),
        )
        == []
    )
    assert failing(samples, events({"id": 4, "type": "click", "data": 1})) == [
        ("removed", "$[*].x")
    ]
    assert failing(samples, events({"id": 4, "type": "key", "data": 1})) == [("type", "$[*].data")]


def test_a_map_keyed_by_ids_is_a_collection():
    samples = [{"runs": {key: {"ok": True, "ms": 1}}} for key in ("9d41ab07", "2c7e90f3")]
    assert failing(samples, {"runs": {"77aa01bc": {"ok": True, "ms": 1}}}) == []
    assert failing(samples, {"runs": {"77aa01bc": {"ok": True}}}) == [("removed", "$.runs.*.ms")]


@pytest.mark.parametrize(
    ("old", "new"), [("1.0.0", "1.1.0"), ("2020-01-01", "2020-01-02"), ("17", "18")]
)
def test_even_one_entry_makes_a_map(old, new):
    assert failing([{"by": {old: 1}}], {"by": {new: 1}}) == [("members", "$.by")]


def test_a_plain_name_beside_entries_is_a_field():
    samples = [{"sha256": "x", "1.0": "a"}, {"sha256": "x", "1.1": "a"}]
    assert failing(samples, {"1.2": "a"}) == [("removed", "$.sha256")]


def test_a_map_of_recent_days_rolls_on():
    assert failing([{"2031-05-03": 1, "2031-05-04": 2}], {"2031-05-04": 2, "2031-05-05": 0}) == []


def test_plain_keys_that_vary_are_learned_as_a_map():
    samples = [{"online": {name: {"idle": 1}}} for name in ("kim", "lee")]
    assert compare(samples, {"online": {"max": {"idle": 1}}}).findings == []
    assert failing(samples, {"online": {"max": {}}}) == [("removed", "$.online.*.idle")]
