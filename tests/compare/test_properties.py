import copy
import json

from deepdiff import DeepDiff
from hypothesis import assume, given
from hypothesis import strategies as st

from dejaqa.compare.acceptance import accept
from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from support.bodies import UUID_A, UUID_B, compare, failing, response

names = st.sampled_from(["id", "name", "type", "items", "n", "a b", "价", "data", "__v", "url"])
plain_scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-5, 5),
    st.sampled_from([0.5, 2.25]),
    st.text("abc ", max_size=3),
)
scalars = plain_scalars | st.sampled_from([UUID_A, UUID_B, "2031-05-04T10:00:00Z", "1.5s", "12"])


def bodies(leaves=scalars, keys=names):
    def containers(inner):
        rows = st.lists(st.dictionaries(keys, inner, max_size=4), max_size=4)
        return (
            st.dictionaries(keys, inner, max_size=4)
            | rows
            | st.lists(st.text("xyz", max_size=2), max_size=4)
        )

    return st.dictionaries(
        keys, st.recursive(leaves, containers, max_leaves=20), min_size=1, max_size=4
    )


any_keys = names | st.sampled_from(["17", "1.0.0", UUID_A, "2031-05-04"])
anything = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(any_keys, inner, max_size=4),
    max_leaves=20,
).map(json.dumps)


def shuffled(value, random):
    if isinstance(value, dict):
        return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}
    if isinstance(value, list):
        return [shuffled(member, random) for member in random.sample(value, len(value))]
    return value


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from objects_in(child)


@given(
    bodies(keys=any_keys),
    st.randoms(use_true_random=False),
    st.sampled_from([None, 0, 3]),
    st.booleans(),
)
def test_a_body_never_differs_from_itself(body, random, indent, shape):
    respelled = json.dumps(shuffled(body, random), indent=indent, ensure_ascii=indent is None)
    assert compare([body, shuffled(body, random)], respelled, shape=shape).findings == []


@given(bodies(), st.data())
def test_any_one_structural_change_is_found(body, data):
    new = copy.deepcopy(body)
    parent = data.draw(st.sampled_from([found for found in objects_in(new) if found]))
    name = data.draw(st.sampled_from(list(parent)))
    fault = data.draw(st.sampled_from(["remove", "retype", "add"]))
    if fault == "remove":
        del parent[name]
    elif fault == "add":
        parent["fresh"] = 1
    else:
        others = [v for v in (None, 7, "s", False, [], {}) if type(v) is not type(parent[name])]
        parent[name] = data.draw(st.sampled_from(others))
    found = compare(
        [body, body], shuffled(new, data.draw(st.randoms(use_true_random=False)))
    ).findings
    assert any(finding.fails() or fault == "add" for finding in found)


@given(bodies(plain_scalars), bodies(plain_scalars))
def test_it_agrees_with_deepdiff_on_whether_noiseless_bodies_differ(old, new):
    options = {"threshold_to_diff_deeper": 0, "ignore_private_variables": False}
    oracle = DeepDiff(old, new, ignore_order=True, report_repetition=True, **options)
    assert bool(compare([old], new).findings) == bool(oracle)


@given(st.lists(anything, min_size=1, max_size=3), st.booleans())
def test_the_last_sample_always_passes(samples, shape):
    assert failing(samples, samples[-1], shape=shape) == []


@given(st.lists(anything, min_size=1, max_size=3), anything, st.booleans())
def test_an_accepted_response_passes(samples, new, shape):
    rules = Rules(shape=shape)
    variants = accept(make_variants([response(s) for s in samples]), response(new), rules).variants
    assert judge(variants, response(new), rules).findings == []


@given(bodies(plain_scalars), bodies(plain_scalars), st.data())
def test_accepting_one_path_never_accepts_a_field_beside_it(old, new, data):
    before = failing([old], new)
    top = sorted({path for _, path in before if path.count(".") + path.count("[") == 1})
    assume(len(top) > 1)
    chosen = data.draw(st.sampled_from(top))
    variants = accept(
        make_variants([response(old)]), response(new), Rules(), paths=[chosen]
    ).variants
    after = {finding.path for finding in judge(variants, response(new), Rules()).findings}
    assert chosen not in after
    assert set(top) - {chosen} <= after


scraps = st.sampled_from(
    [
        *(UUID_A, UUID_B, "2031-05-04T10:00:00Z", "9999-12-31T23:59:60+99:99", "0000-00-00"),
        *("31/02/2031 13:00 PM", "20310504_100941", "1935655200", "9" * 19, "7", "²", "٣"),
        *("1.5s", "10.0.0.1:40000", "999-1-1-1", "02:00:00:d2:8a:b3", "/tmp/", "q-kfzo", "a.js"),
        *('{"a":[1]}', "[", "]", "VXNlcjo1Nzc1ODY=", "quiet-meadow-7", " ", "-", "_", "/", "\n"),
    ]
)
texts = st.lists(scraps, max_size=3).map("".join)
fields = st.sampled_from(["id", "created_at", "uptime", "pid", "port", "name", "$oid", "next_run"])
numbers = st.sampled_from([0, -1, 1e308, 1935655200, 1935655200.5, 10**30, float("nan"), 40000])


@given(st.lists(fields, min_size=1, max_size=3, unique=True), st.integers(1, 3), st.data())
def test_no_text_makes_a_recogniser_raise(names, size, data):
    def rows():
        return [{name: data.draw(texts | numbers) for name in names} for _ in range(size)]

    first, new = rows(), rows()
    for samples in ([first, first], [first, rows()]):
        assert all(finding.message for finding in compare(samples, new).findings)
