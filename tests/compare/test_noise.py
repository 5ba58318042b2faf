import random
import string
from datetime import timedelta

import pytest

from support.bodies import EPOCH, NOW, UUID_A, UUID_B, UUID_C, compare, failing, response

RECOGNISED = [
    ("at", "2031-05-04T09:59:07Z", "2031-05-04T10:00:41.123Z", "clock"),
    ("at", "Sun, 04 May 2031 09:00:00 GMT", "Sun, 04 May 2031 10:00:00 GMT", "clock"),
    ("at", "2031-05-04 09:59:07", "2031-05-04 10:03:00", "clock"),
    ("at", "04/05/2031 09:10", "04/05/2031 10:09", "clock"),
    ("at", EPOCH - 5, EPOCH, "clock"),
    ("at", EPOCH * 1000 - 5, EPOCH * 1000, "clock"),
    (
        "note",
        "made at 2031-05-04T09:59:07Z by cron",
        "made at 2031-05-04T10:01:00Z by cron",
        "clock",
    ),
    ("at", [2031, 5, 4, 9, 59], [2031, 5, 4, 10, 0, 7, 120000000], "clock"),
    ("file", "stock_20310504_095807.csv", "stock_20310504_100041.csv", "clock"),
    ("request_id", UUID_A, UUID_B, "request id"),
    ("out", "/var/tmp/tmpq_vkwzre/a.csv", "/var/tmp/tmpb40msxo_/a.csv", "temporary folder"),
    ("script", "/static/app.3f9a8b7c.js", "/static/app.d04e21aa.js", "asset name"),
    ("instance_id", UUID_A, UUID_B, "restart"),
    ("age", "1.348229108s", "2m3.675573437s", "duration"),
    ("db", "/tmp/shop/state-8ucodald/m.db", "/tmp/shop/state-r_obeid8/m.db", "temporary folder"),
    ("log", "Found 12 in 0.004 seconds", "Found 12 in 0.011 seconds", "duration"),
    ("created_ago", "1\xa0minute", "2\xa0hours, 3\xa0minutes", "clock"),
    ("key", "dump-2031-05-04T09-53-37.sql", "dump-2031-05-04T10-00-37.sql", "clock"),
    ("took", 0, 12, "duration"),
    ("uptime", "5 seconds", "2 minutes", "duration"),
    ("host", "web-7d9f8b6c5-x2k4p", "web-5c8b7d9f6-q9z7m", "pod name"),
    ("posted", "3 minutes ago", "2 hours ago", "clock"),
    ("pid", 5712, 5791, "restart"),
    ("peer", "10.0.0.1:39176", "10.0.0.1:41002", "ephemeral port"),
    ("allow", "GET, POST, PUT, HEAD", "HEAD, PUT, GET, POST", "order"),
]
DATA = [
    ("born", "1985-03-02T00:00:00Z", "1985-03-01T00:00:00Z"),
    ("born", "1985-03-02T00:00:00Z", "2031-05-04T10:00:00Z"),
    ("due", "2031-06-01", "2031-06-02"),
    ("balance", 1400000000, 1450000000),
    ("owner", "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"),
    ("link", f"/jobs/{UUID_A}/log", f"/tasks/{UUID_B}/log"),
    ("timeout", "10s", "20s"),
    ("timeout_ms", 500, 900),
    ("max_latency_ms", 500, 900),
    ("duration_ms", 215000, 187000),
    ("iban", "GB29NWBK60161331926819", "DE89370400440532013000"),
    ("sku", "AB123456", "CD654321"),
    ("phone", "15551234567", "15559876543"),
    ("handler", "getUserAccountBalance", "setBankAccountDetails"),
    ("value", "ZGF0YWJhc2UtcHJpbWFyeQ==", "Y2FjaGUtc2Vjb25kYXJ5LTE="),
    ("name", "Smith, John", "John, Smith"),
    ("processing_time", "2 days", "14 days"),
    ("processing_time", 2, 14),
    ("created_at", "2031-05-04T09:41:10Z", "2031-05-04T04:46:31Z"),
    ("max_storage", 1073741824, 1073741831),
    ("customer_id", UUID_A, UUID_B),
    ("link", f"/jobs/{UUID_A}/log", f"/jobs/{UUID_B}/log"),
    ("vin", "1HGCM82633A004352", "5YJ3E1EA7KF317000"),
    ("out", "/tmp/reports/a.csv", "/tmp/exports/a.csv"),
    ("port", 50051, 50052),
    ("uptime", 99.95, 12.01),
    ("row", "ann,bob,paid,card", "bob,ann,paid,card"),
]


@pytest.mark.parametrize(("name", "old", "new", "reason"), RECOGNISED)
def test_noise_is_recognised_though_the_samples_agree(name, old, new, reason):
    outcome = compare([{name: old}] * 2, {name: new})
    assert outcome.findings == []
    assert [(muted.path, muted.reason) for muted in outcome.muted] == [(f"$.{name}", reason)]


@pytest.mark.parametrize(("name", "old", "new"), DATA)
def test_data_is_not_taken_for_noise(name, old, new):
    assert failing([{name: old}] * 2, {name: new}) == [("value", f"$.{name}")]


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [
        ("0123456789abcdef", 12),
        ("0123456789abcdef", 40),
        (string.ascii_letters + string.digits, 24),
        (string.ascii_letters + string.digits + "-_", 32),
        (string.ascii_letters + string.digits + "+/", 43),
        (string.ascii_uppercase + "234567", 56),
        ("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 26),
    ],
)
def test_random_ids_are_nearly_always_recognised(alphabet, length):
    draw = random.Random(1).choices
    ids = [{"id": "".join(draw(alphabet, k=length))} for _ in range(600)]
    assert sum(bool(failing([a], b)) for a, b in zip(ids[::2], ids[1::2], strict=True)) <= 3


def test_the_date_header_is_the_clock():
    old, new = (
        response({"at": f"2020-01-01T00:0{n}:00Z"}, date="Wed, 01 Jan 2020 00:05:00 GMT")
        for n in (1, 2)
    )
    assert failing([old], new) == []


def test_an_expiry_that_moves_with_the_clock_is_noise_and_a_shortened_one_is_not():
    old, later = {"expires": EPOCH + 30 * 86400}, NOW + timedelta(hours=5)
    assert failing([old], response({"expires": old["expires"] + 5 * 3600}, at=later)) == []
    assert failing([old], response({"expires": EPOCH + 7 * 86400}, at=later)) == [
        ("value", "$.expires")
    ]


def test_the_base_url_may_move_but_the_rest_of_a_link_may_not():
    def moved(link):
        return response({"next": link}, url="https://new.test/x")

    old = {"next": "http://old.test:8000/items?page=2"}
    assert failing([old], moved("https://new.test/items?page=2")) == []
    assert failing([old], moved("https://new.test/items?page=3")) == [("value", "$.next")]
    assert failing([old], moved("https://elsewhere.test/items?page=2")) == [("value", "$.next")]


@pytest.mark.parametrize(
    ("samples", "new", "kinds"),
    [
        (['"r-1a"', '"r-2b"'], '"r-9z"', []),
        (['"r-1a"', '"r-2b"'], '""', ["format"]),
        (['"r-1a"', '"r-2b"'], "null", ["type"]),
        (['"r-1a"', "null"], "null", []),
        ([f'"{UUID_A}"', f'"{UUID_B}"'], '""', ["format"]),
        ([f'"{UUID_A}"', f'"{UUID_B}"'], '"17"', ["format"]),
        (['"2031-05-04T09:59:01Z"', '"2031-05-04T09:59:20Z"'], '"05/04/2031 10:00"', ["format"]),
        (['"2031-05-04T09:59:01Z"', '"2031-05-04T09:59:20Z"'], '"2031-05-04T10:00:00"', ["format"]),
        ([str(EPOCH), str(EPOCH + 1)], str(EPOCH * 1000), ["format"]),
        ([str(EPOCH), str(EPOCH + 1)], "0", ["format"]),
        (
            ['"2031-05-04T09:59:01Z"', '"2031-05-04T09:59:20Z"'],
            '"1970-01-01T00:00:00Z"',
            ["format"],
        ),
        ([f'"{UUID_A}"'], '"00000000-0000-0000-0000-000000000000"', ["format"]),
        (["5.5", "6.5"], "NaN", ["format"]),
        (['"5.5"', '"6.5"'], '"NaN"', ["format"]),
        (['"Order 17 confirmed"', '"Order 94 confirmed"'], '"Order 3 confirmed"', []),
        (['"Order 17 confirmed"', '"Order 94 confirmed"'], '"Internal error"', ["value"]),
        (['"2 items, 5 seconds"', '"3 items, 6 seconds"'], '"1 item, 2 minutes"', []),
        (['"Carpe diem"', '"Know thyself"'], '"Less is more"', []),
        (["1", "2"], "3.0", ["precision"]),
        (["1", "2"], "3.5", ["precision"]),
        (["1", "2.5"], "3.125", []),
        (["0.25", "0.125"], "1", []),
        (["0.0132", "0.0187"], "0.01491", []),
        (["12.50", "13.25"], "14.5", ["precision"]),
        (["12.34", "56.78"], "9.5", []),
        (["12.34", "56.78"], "0.30000000000000004", ["precision"]),
    ],
)
def test_learned_noise_keeps_its_type_format_and_scale(samples, new, kinds):
    assert failing([f'{{"x":{text}}}' for text in samples], f'{{"x":{new}}}') == [
        (k, "$.x") for k in kinds
    ]


def test_noise_does_not_hide_a_change_or_a_removal_beside_it():
    samples = [
        {"call": "c-1", "span": "s-1", "limit": 5},
        {"call": "c-2", "span": "s-2", "limit": 5},
    ]
    assert failing(samples, {"call": "c-3", "limit": 50}) == [
        ("removed", "$.span"),
        ("value", "$.limit"),
    ]


def test_only_the_id_in_a_sentence_is_learned():
    samples = [{"text": f"Order {order} confirmed"} for order in (UUID_A, UUID_B)]
    assert failing(samples, {"text": f"Order {UUID_C} confirmed"}) == []
    assert failing(samples, {"text": f"Order {UUID_C} failed"}) == [("value", "$.text")]


def test_a_moving_timestamp_does_not_mute_the_settings_in_its_list():
    def settings(second, mode):
        return [
            {"name": "now", "value": f"2031-05-04T10:00:0{second}Z"},
            {"name": "mode", "value": mode},
        ]

    assert failing([settings(1, "safe"), settings(2, "safe")], settings(3, "fast")) == [
        ("value", "$[*].value")
    ]


def test_noise_in_one_named_member_is_its_own_and_in_two_is_everyones():
    def rows(*values):
        return [
            {"name": name, "n": n}
            for name, n in zip(("hits", "misses", "limit"), values, strict=True)
        ]

    assert failing([rows(1, 0, 9), rows(2, 0, 9)], rows(7, 0, 9)) == []
    assert failing([rows(1, 0, 9), rows(2, 0, 9)], rows(7, 0, 0)) == [("value", "$[*].n")]
    assert failing([rows(1, 0, 9), rows(2, 1, 9)], rows(7, 5, 0)) == []
