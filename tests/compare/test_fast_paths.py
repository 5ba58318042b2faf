"""Each short cut gives what the long way gives."""

import copy
import json
import re
from dataclasses import replace
from datetime import datetime, timedelta
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare import formats, sharing, times
from dejaqa.compare.acceptance import accept
from dejaqa.compare.baseline import Variant, make_variants
from dejaqa.compare.formats import format_of, steady_words
from dejaqa.compare.judge import judge
from dejaqa.compare.observer import Observer
from dejaqa.compare.pairing import identities, identity
from dejaqa.compare.patterns import Literals
from dejaqa.compare.profile import Facts
from dejaqa.compare.rules import Marks, Rules
from dejaqa.compare.shapes import gist_of, shape_of, spots
from dejaqa.compare.values import dump, quote, type_of
from dejaqa.compare.walk import Walk
from dejaqa.findings import Muted
from support.bodies import NOW, UUID_A, UUID_B, response

keys = st.sampled_from(["id", "name", "type", "items", "a b", "data", "17", UUID_A, "2031-05-04"])
scalars = st.sampled_from(
    [None, True, 0, 1, 2.5, "", "a", "b", UUID_A, UUID_B, "2031-05-04T10:00:00Z", "<redacted>"]
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=15,
)
paths = st.lists(
    st.sampled_from(["$", "$.data", "$..id", "$..items", "$.*.*", "$..[?@.id == 1]"]), max_size=1
).map(tuple)
rules = st.builds(
    Rules, st.booleans(), ignore=paths, optional=paths, nullable=paths, exact=paths, ordered=paths
)


@st.composite
def near_copies(draw, count):
    """Bodies that are mostly the same, since only what is the same is skipped."""
    original = draw(st.dictionaries(keys, values, min_size=2, max_size=5))
    if draw(st.booleans()):
        original = {"items": [json.loads(json.dumps(original | {"id": n})) for n in range(3)]}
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
    names = "variant", "findings", "muted", "sightings", "matched", "ids", "replaced_ids"
    return {name: getattr(comparison, name) for name in names}


def assert_same_both_ways(variants, new, rules, sightings=()):
    with (
        patch("dejaqa.compare.walk.is_steady_scalar", lambda *_: False),
        patch("dejaqa.compare.scalars.is_tick", lambda *_: False),
    ):
        thorough = judge(variants, new, rules, sightings)
    unparsed = [Variant(list(map(replace, v.samples)), v.carried) for v in variants]
    with patch.object(sharing, "_LARGE", 0):
        assert told(judge(unparsed, replace(new), rules, sightings, skim=True)) == told(thorough)
    return thorough


@given(near_copies(6), rules, st.booleans())
def test_skipping_what_is_unchanged_changes_no_report(bodies, rules, is_accepted):
    *samples, accepted, sighted, new = bodies
    variants = make_variants(samples)
    if is_accepted:
        variants = accept(variants, accepted, rules).variants
    sightings = assert_same_both_ways(variants, sighted, rules).sightings
    assert_same_both_ways(variants, new, rules, sightings)


@st.composite
def stamped_rows(draw):
    """Samples and a response, whose rows mostly differ only in a time."""
    step, count = draw(st.sampled_from([1, 300, 3600, 90_000])), draw(st.integers(2, 6))
    name = draw(st.sampled_from(["seen_at", "created_at", "started", "updated_at", "trace_id"]))
    ages = draw(st.lists(st.sampled_from([0, 0, 30, -600, 80_000]), min_size=count, max_size=count))
    key, zone = draw(st.sampled_from(["id", "name"])), draw(st.sampled_from(["Z", "", "+02:00"]))
    oddities = st.sampled_from(
        [{}] * 12 + [{"n": 2}, {"new": 1}, {"hash": UUID_B}, {name: "2031-05-04T07:00:07Z"}]
    )

    def listing(number, oddities):
        at = NOW + timedelta(seconds=number * step)
        times = [f"{at - timedelta(seconds=age):%Y-%m-%dT%H:%M:%S}{zone}" for age in ages]
        rows = [
            {key: f"r{n}", name: time, "n": 1, "hash": UUID_A} | draw(oddities)
            for n, time in enumerate(times)
        ]
        build = draw(st.sampled_from([UUID_A, UUID_B])) if number == 3 else UUID_A
        return response({"rows": draw(st.permutations(rows)), "build": build}, at=at)

    samples = [listing(number, st.just({})) for number in range(draw(st.integers(0, 2)), 3)]
    return samples, listing(3, oddities)


@given(stamped_rows(), st.booleans())
def test_skipping_noise_that_an_earlier_member_has_shown_changes_no_report(bodies, is_shape):
    samples, new = bodies
    assert_same_both_ways(make_variants(samples), new, Rules(is_shape))


def test_only_the_first_of_the_members_with_the_same_noise_is_walked():
    def listing(minute, price):
        at = NOW + timedelta(minutes=minute)
        rows = [{"id": n, "price": 5, "seen": at.isoformat()} for n in range(50)]
        return response([*rows[:-1], rows[-1] | {"price": price}], at=at)

    with patch.object(Walk, "visit", autospec=True, side_effect=Walk.visit) as visit:
        found = judge([Variant([listing(0, 5)])], listing(1, 6), Rules(), skim=True).findings
    assert [(f.path, f.count) for f in found] == [("$[*].price", 1)]
    assert visit.call_count < 10


@given(st.lists(scalars | st.sampled_from([-1, 10**9 + 7, 10**20, "2031-05-04T10:00:01+02:00"])))
def test_a_column_shows_what_its_values_show_one_by_one(column):
    def shown(values):
        profile = Variant([response([{"v": v} for v in values])]).learn(Marks(Rules()))
        facts = profile.members.fields["v"].facts if values else Facts()
        return {(n, fact) for n in ("formats", "zones", "scales") for fact in getattr(facts, n)}

    assert shown(column) == set().union(*(shown([value]) for value in column))


sparse_rows = st.lists(
    st.dictionaries(st.sampled_from("abcdefgh"), st.integers(0, 1), max_size=2),
    min_size=4,
    max_size=6,
)


@given(sparse_rows, sparse_rows, sparse_rows, st.booleans(), st.booleans())
def test_looking_once_at_what_members_may_lack_changes_no_report(first, second, new, tag, is_shape):
    def listing(rows):
        tags = [{"type": "xy"[n % 2]} if tag else {} for n in range(len(rows))]
        return response([{"id": n, **tags[n], **row} for n, row in enumerate(rows)])

    variants, rules = make_variants([listing(first), listing(second)]), Rules(is_shape)
    thorough = told(judge(variants, listing(new), rules))
    with patch("dejaqa.compare.walk.MANY_FIELDS", -9), patch("dejaqa.compare.learn.MANY_FIELDS", 0):
        assert told(judge(variants, listing(new), rules, skim=True)) == thorough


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


def test_what_is_carried_below_a_field_outlives_its_turning_null():
    variants = make_variants([response({"rows": [{"id": 1, "n": n}]}) for n in (1, 2)])
    for _ in range(2):
        variants = accept(variants, response({"rows": None}), Rules(nullable=("$.rows",))).variants
    assert variants[0].carried.paths["$.rows[*].n"].varies


def test_only_what_changed_is_learned():
    bodies = [
        response({"user": {"id": 1}, "rows": [{"id": 1, "tags": ["a"], "n": n}]}) for n in range(3)
    ]
    with patch.object(
        Observer, "described", autospec=True, side_effect=Observer.described
    ) as learn:
        assert judge(make_variants(bodies[:2]), bodies[2], Rules(), skim=True).is_clean
    paths = [call.args[2] for call in learn.call_args_list]
    assert paths == ["$", "$.rows", "$.rows[*]", "$.rows[*].n"]


def test_members_that_were_left_out_are_still_counted():
    def orders(last, **more):
        lines = [[{"id": 1, "n": 1}], [{"id": 2, "n": 1}], [{"id": 3, "n": last}]]
        rows = [{"id": at, "lines": own} for at, own in enumerate(lines)]
        return response([*rows[:2], rows[2] | more])

    variants = make_variants([orders(1)])
    (finding,) = assert_same_both_ways(variants, orders(2), Rules()).findings
    assert "in 1 of 3 members" in finding.message
    (sighting,) = assert_same_both_ways(variants, orders(1, note="x"), Rules()).sightings
    assert sighting.members == ("id=2",)


def test_a_filter_selects_no_part_that_another_sample_shares():
    def job(state):
        return response([{"id": 1, "state": state, "login": {"token": "<redacted>"}}])

    variants = [Variant([job("running"), job("done")])]
    rules = Rules(exact=("$[?@.state == 'running'].login.token",))
    muted = assert_same_both_ways(variants, job("failed"), rules).muted
    assert Muted("$[*].login.token", "secret") in muted


@given(near_copies(3))
def test_bodies_that_share_their_parts_read_as_before(bodies):
    with patch.object(sharing, "_LARGE", 0):
        shared = sharing.parsed_alike(bodies)
    assert [dump(r.body.value) for r in shared] == [dump(r.body.value) for r in bodies]


@given(
    near_copies(2),
    st.sampled_from([None, 1]),
    st.integers(0, 200),
    st.text(' ,:"[]{}1', max_size=2),
    st.booleans(),
)
def test_a_text_that_is_read_in_parts_is_valid_only_if_it_is_so_whole(
    bodies, indent, at, mark, cuts
):
    text = json.dumps(json.loads(bodies[0].text), indent=indent)
    at %= len(text) + 1
    broken = response(text[:at] + mark + text[at + cuts :])
    with patch.object(sharing, "_LARGE", 0):
        (shared,) = sharing.parsed_alike([broken], bodies[1])
    assert (shared.body, dump(shared.body.value)) == (broken.body, dump(broken.body.value))


def test_only_what_is_written_alike_is_shared():
    texts = ['{"a":[{"x":1}],"c":{"p":1,"q":2}}'] * 2
    texts[0] = texts[0].replace('"p":1,"q":2', '"q":2,"p":1')
    with patch.object(sharing, "_LARGE", 0):
        one, other = (r.body.value for r in sharing.parsed_alike(list(map(response, texts))))
    assert one["a"] is other["a"]
    assert [dump(one), dump(other)] == texts


@given(st.lists(values | st.fixed_dictionaries({"id": scalars | st.just(2.0)}), max_size=5))
def test_the_identities_of_a_list_are_those_of_its_members(members):
    members, key = response(members).body.value, (("id",),)
    assert identities(members, key) == [identity(member, key) for member in members]


@given(st.from_regex(times.ISO.pattern, fullmatch=True) | st.datetimes().map(datetime.isoformat))
def test_an_iso_time_reads_as_by_the_table_of_spellings(text):
    def read():
        moments, zone = times.readings.__wrapped__(text), times.zone_of.__wrapped__(text)
        return format_of(text), steady_words(text), times.parse_time(text), moments, zone

    never = re.compile("(?!)")
    with patch.object(times, "ISO", never), patch.object(formats, "ISO", never):
        thorough = read()
    assert read() == thorough


@given(st.lists(st.text("abc", min_size=1, max_size=3)), st.text("abcd"))
def test_literals_are_found_wherever_they_stand(literals, text):
    expected = {at for at in range(len(text)) if text.startswith(tuple(literals), at)}
    assert set(Literals(literals).positions(text)) == expected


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
