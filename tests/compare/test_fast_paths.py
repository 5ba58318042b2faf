"""Each short cut gives what the long way gives."""

import copy
import json
import re
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare.acceptance import accept
from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from dejaqa.compare.shapes import gist_of, shape_of, spots
from dejaqa.compare.values import quote, type_of
from support.bodies import UUID_A, UUID_B, response

keys = st.sampled_from(["id", "name", "type", "items", "a b", "data", "17", UUID_A, "2031-05-04"])
scalars = st.sampled_from(
    [None, True, 0, 1, 2.5, "", "a", "b", UUID_A, UUID_B, "2031-05-04T10:00:00Z", "<redacted>"]
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=15,
)
paths = st.lists(st.sampled_from(["$", "$.data", "$..id", "$..items", "$.*.*"]), max_size=1).map(
    tuple
)
rules = st.builds(
    Rules, st.booleans(), ignore=paths, optional=paths, nullable=paths, exact=paths, ordered=paths
)


@st.composite
def near_copies(draw, count):
    """Bodies that are mostly the same, since only what is the same is skipped."""
    original = draw(st.dictionaries(keys, values, min_size=2, max_size=5))
    copies = [copy.deepcopy(original) for _ in range(count)]
    for body in draw(st.lists(st.sampled_from(copies), max_size=count)):
        place = draw(st.sampled_from([v for *_, v in spots(body) if isinstance(v, dict | list)]))
        if place and draw(st.booleans()):
            del place[draw(st.sampled_from(list(place))) if isinstance(place, dict) else 0]
        elif isinstance(place, dict):
            place[draw(keys)] = draw(values)
        else:
            place.append(draw(values))
    return list(map(response, copies))


def told(comparison):
    names = "variant", "findings", "muted", "sightings", "matched"
    return {name: getattr(comparison, name) for name in names}


def assert_same_both_ways(variants, new, rules, sightings=()):
    with patch("dejaqa.compare.walk.is_steady_scalar", lambda *_: False):
        thorough = judge(variants, new, rules, sightings)
    assert told(judge(variants, new, rules, sightings, skim=True)) == told(thorough)
    return thorough


@given(near_copies(6), rules, st.booleans())
def test_skipping_what_is_unchanged_changes_no_report(bodies, rules, is_accepted):
    *samples, accepted, sighted, new = bodies
    variants = make_variants(samples)
    if is_accepted:
        variants = accept(variants, accepted, rules).variants
    sightings = assert_same_both_ways(variants, sighted, rules).sightings
    assert_same_both_ways(variants, new, rules, sightings)


def test_a_watched_field_is_missed_though_the_body_is_the_baseline_again():
    variants = make_variants([response({"user": {"id": 1}})])
    sightings = judge(variants, response({"user": {"id": 1, "score": 7}}), Rules()).sightings
    found = assert_same_both_ways(variants, variants[0].latest, Rules(), sightings).findings
    assert [(f.kind, f.path) for f in found] == [("removed", "$.user.score")]


def test_an_optional_field_that_an_accept_left_out_is_still_said_to_be_muted():
    samples = [response({"user": {"id": 1, "n": 2, **more}}) for more in ({"note": "x"}, {})]
    variants = accept(make_variants(samples), samples[1], Rules()).variants
    muted = assert_same_both_ways(variants, samples[1], Rules()).muted
    assert [m.path for m in muted] == ["$.user.note"]


def test_only_what_changed_is_learned():
    bodies = [response({"data": {"id": 1}, "meta": {"n": n}}) for n in range(3)]
    profile = judge(make_variants(bodies[:2]), bodies[2], Rules(), skim=True).profile
    assert [node.path for _, node in profile.walk() if node.is_skipped] == ["$.data"]


@given(values)
def test_a_shape_holds_each_spot(value):
    body = response(json.dumps(value)).body
    assert shape_of(body) == {(path, name, type_of(v)) for path, name, v in spots(body.value)}


@given(st.text() | st.text("a1_ é٣-"))
def test_a_gist_drops_each_word_with_a_digit(text):
    assert gist_of(response(text)) == re.sub(r"\w*\d\w*", "", text)


@given(st.text())
def test_quoting_is_that_of_json(text):
    assert quote(text) == json.dumps(text, ensure_ascii=False)
