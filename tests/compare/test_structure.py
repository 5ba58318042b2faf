from dataclasses import replace

import pytest

from dejaqa.compare.values import dump, parse
from dejaqa.errors import CallError
from support.bodies import compare, failing, response


@pytest.mark.parametrize(
    "text",
    ['{"a":19.90}', "[9007199254740993,-0,1E400]", '{"k":1,"k":2}', "[NaN,-Infinity]", '"\\ud800"'],
)
def test_parsing_loses_nothing(text):
    assert dump(parse(text)) == text


def test_extreme_nesting_is_an_error_and_no_crash():
    for depth in (101, 100_000):
        with pytest.raises(CallError, match="nested"):
            parse("[" * depth + "]" * depth)


def test_the_deepest_body_allowed_compares():
    old, new = ('{"a":[' * 50 + leaf + "]}" * 50 for leaf in ("1", '"1"'))
    assert [kind for kind, _ in failing([old, old], new)] == ["type"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('{"n":4}', '{"n":4.0}', [("precision", "$.n")]),
        ('{"n":12.50}', '{"n":12.5}', [("precision", "$.n")]),
        ('{"n":4}', '{"n":4.5}', [("value", "$.n")]),
        ('{"n":4}', '{"n":5.0}', [("precision", "$.n"), ("value", "$.n")]),
        ('{"n":0.10000000000000000001}', '{"n":0.10000000000000000002}', [("value", "$.n")]),
        ('{"n":9007199254740993}', '{"n":9007199254740992}', [("value", "$.n")]),
        ('{"n":1}', '{"n":"1"}', [("type", "$.n")]),
        ('{"n":1}', '{"n":true}', [("type", "$.n")]),
        ('{"n":1}', '{"n":null}', [("type", "$.n")]),
        ('{"n":null}', "{}", [("removed", "$.n")]),
        (
            '{"__kind":"a","__rev":1}',
            '{"__kind":"b"}',
            [("removed", "$.__rev"), ("value", "$.__kind")],
        ),
        (
            '{"a":1,"b":2,"c":{"d":1}}',
            '{"c":{"d":2}}',
            [("removed", "$.a"), ("removed", "$.b"), ("value", "$.c.d")],
        ),
        ('{"avg":NaN}', '{"avg": NaN}', []),
        ('{"a":1}', '\ufeff{"a":1}', []),
        ('{"a":1}', '{"a":1,"b":2}', []),
        ('{"a":1}', '{"a":2,"a":1}', [("malformed", "$.a")]),
        ('{"a":2,"a":1}', '{"a":2,"a":1}', []),
        ('{"a":1}', '{"a":1}{"b":2}', [("malformed", None)]),
        ('{"a":1}', "", [("malformed", None)]),
        ('{"a":{"b":1,"c":2}}', '{"a":[]}', [("type", "$.a")]),
        ('{"it\'s a key":1}', "{}", [("removed", "$['it\\'s a key']")]),
    ],
)
def test_findings(old, new, expected):
    assert failing([old, old], new) == expected


def test_before_and_after_are_as_sent_and_absent_is_not_null():
    fee, gone, nulled = sorted(
        compare(['{"fee":12.50,"gone":1,"n":2}'], '{"fee":12.5,"n":null}').findings,
        key=lambda f: f.path,
    )
    assert (fee.before, fee.after) == ("12.50", "12.5")
    assert (gone.before, gone.after, nulled.after) == ("1", None, "null")


def test_malformed_says_where():
    (finding,) = compare([{"a": 1}], '{"a": 1,\n  oops}').findings
    assert "line 2, column 3" in finding.message


def test_a_changed_status_hides_the_body():
    (finding,) = compare([{"a": 1}], response({"error": "DB timeout"}, 500)).findings
    assert (finding.kind, finding.before, finding.after) == ("status", "200", "500")
    assert "DB timeout" in finding.message


def test_an_html_page_in_place_of_json_is_one_finding():
    assert failing([{"a": 1}], response("<html>", media="text/html")) == [("content_type", None)]


def test_json_under_another_content_type_is_compared_as_json():
    old, new = (response(body, media="text/plain") for body in ({"a": 1}, {}))
    assert failing([old], new) == [("removed", "$.a")]


CARD = {"method": "card", "last4": "1111", "amount": 7}
BANK = {"method": "bank", "iban": "AA11", "bic": "BB", "amount": 7}


@pytest.mark.parametrize("shape", [False, True])
@pytest.mark.parametrize("wrap", [lambda body: body, lambda body: {"data": {"payment": body}}])
def test_each_variant_keeps_its_own_fields(wrap, shape):
    samples = [wrap(CARD), wrap(BANK), wrap({"method": "cash", "amount": 7})]
    assert (
        failing(samples, wrap(CARD), shape=shape) == failing(samples, wrap(BANK), shape=shape) == []
    )
    ((kind, path),) = failing(samples, wrap({"method": "card", "amount": 7}), shape=shape)
    assert (kind, path.endswith(".last4")) == ("removed", True)


def test_statuses_are_variants():
    samples = [{"a": 1}, response({"error": "none"}, 404)]
    assert failing(samples, response({"error": "none"}, 404)) == []
    assert failing(samples, response({"error": "none"}, 200)) == [("removed", "$.a")]


def test_a_field_that_came_and_went_is_optional_but_still_typed_and_compared():
    samples = [{"a": 1, "b": 2, "promo": "x"}, {"a": 1, "b": 2, "promo": "x"}, {"a": 1, "b": 2}]
    assert failing(samples, {"a": 1, "b": 2}) == []
    assert failing(samples, {"a": 1, "b": 2, "promo": 5}) == [("type", "$.promo")]
    assert failing(samples, {"a": 1, "b": 2, "promo": "y"}) == [("value", "$.promo")]


def test_a_variant_recorded_once_borrows_the_noise_of_its_siblings():
    samples = [CARD | {"seq": 1}, CARD | {"seq": 2}, BANK | {"seq": 3}]
    assert failing(samples, BANK | {"seq": 9}) == []
    assert failing(samples, BANK | {"seq": 9, "amount": 8}) == [("value", "$.amount")]


def test_headers_and_latency_inform_without_chatter():
    def reply(server, request, vary, ms):
        headers = {"server": server, "x-request-id": request, "etag": request, "vary": vary}
        return replace(response({}, **headers), elapsed_ms=ms)

    samples = [reply("a/1", "1", "Origin, Accept", 20), reply("a/1", "1", "Origin, Accept", 30)]
    assert compare(samples, reply("a/1", "2", "Accept, Origin", 250)).findings == []
    found = compare(samples, reply("a/2", "2", "Origin, Accept", 900)).findings
    assert [(f.kind, f.severity) for f in found] == [("header", "info"), ("latency", "info")]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("/orders/18?state=b", []),
        ("/login?error=1", [("value", "header.Location")]),
        ("//a.test/orders/17", [("value", "header.Location")]),
    ],
)
def test_a_redirect_must_keep_its_target(target, expected):
    old, new = (response("", 302, location=to) for to in ("/orders/17?state=a", target))
    assert failing([old], new) == expected


def test_a_change_that_cannot_be_seen_is_explained():
    (finding,) = compare([{"name": "Zo\u00eb"}], {"name": "Zoe\u0308"}).findings
    assert "Unicode form" in finding.message
