"""What every sample showed must go on holding, even of a value that is noise."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from support.bodies import NOW, UUID_A, UUID_B, compare, failing, response

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SECOND, MINUTE = timedelta(seconds=1), timedelta(minutes=1)
VALUE = [("value", "$.at")]


def iso(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def at(moment, clock=NOW, spell=iso):
    return response({"at": spell(moment)}, at=clock)


@pytest.mark.parametrize("spell", [iso, lambda moment: int(moment.timestamp())])
@pytest.mark.parametrize("later", [MINUTE, 3 * DAY + 17 * SECOND, 40 * DAY])
@pytest.mark.parametrize(
    ("was", "now", "found"),
    [
        (7 * DAY, 7 * DAY, []),
        (7 * DAY, 7 * MINUTE, VALUE),
        (7 * DAY, 30 * DAY, VALUE),
        (15 * MINUTE, 5 * MINUTE, VALUE),
        (0 * DAY, -SECOND, []),
        (0 * DAY, 2 * HOUR, VALUE),
        (0 * DAY, -2 * HOUR, VALUE),
    ],
)
def test_a_time_keeps_its_distance_from_the_clock(spell, later, was, now, found):
    samples = [at(NOW + n * SECOND + was, NOW + n * SECOND, spell) for n in (-2, -1, 0)]
    assert failing(samples, at(NOW + later + now, NOW + later, spell)) == found


@pytest.mark.parametrize("later", [MINUTE, 3 * DAY + 17 * SECOND])
@pytest.mark.parametrize("departure", [NOW + 3 * HOUR, NOW - 6 * HOUR, NOW + 20 * DAY])
def test_a_departure_may_not_move(later, departure):
    assert failing([at(departure)] * 2, at(departure + 5 * HOUR, NOW + later)) == VALUE


def test_a_start_time_is_no_distance():
    samples = [at(NOW - 40 * SECOND, NOW + n * SECOND) for n in (0, 2)]
    assert failing(samples, at(NOW + 2 * DAY + 71 * SECOND, NOW + 9 * DAY)) == []


def test_what_was_seeded_long_before_the_recording_moves_as_its_creation_did():
    def certificate(seeded, clock, days=365):
        return response({"created": iso(seeded), "at": iso(seeded + days * DAY)}, at=clock)

    samples, later = [certificate(NOW - 5 * HOUR - 7 * SECOND, NOW)] * 2, NOW + 9 * DAY
    assert failing(samples, certificate(later, later)) == []
    assert failing(samples, certificate(later, later, days=90)) == VALUE


@pytest.mark.parametrize(
    ("was", "days", "now", "found"),
    [
        ("2031-05-04", 3, "2031-05-07", []),
        ("2031-05-18", 3, "2031-05-21", []),
        ("2031-05-18", 3, "2031-05-22", VALUE),
        ("2031-05-05", 0, "2031-05-04", VALUE),
        ("2031-06-04", 40, "2031-07-13", []),
        ("2031-06-01", 40, "2031-07-01", []),
        ("2031-05-31", 40, "2031-06-30", []),
        ("2031-06-01", 3, "2031-07-01", VALUE),
    ],
)
def test_a_date_follows_the_calendar(was, days, now, found):
    assert failing([{"at": was}] * 2, response({"at": now}, at=NOW + days * DAY)) == found


@pytest.mark.parametrize(
    ("was", "now", "is_same"),
    [("Z", "+0000", False), ("Z", "+00:00", False), ("Z", "+02:00", False), ("Z", "+01:00", True)],
)
def test_a_time_keeps_its_zone_but_for_summer_time(was, now, is_same):
    samples = [{"at": f"2031-05-04T10:00:0{n}{was}"} for n in (0, 1)]
    hour = 10 + int(now[1:3])
    found = failing(samples, {"at": f"2031-05-04T{hour}:00:02{now}"})
    assert found == ([] if is_same else [("format", "$.at")])


@pytest.mark.parametrize("fraction", [".8444219", ".5", ".236"])
def test_a_float_clock_has_no_scale(fraction):
    samples = [f'{{"at":1935655200{part}}}' for part in (".236048", ".677126")]
    assert failing(samples, f'{{"at":1935655201{fraction}}}') == []


def test_rounding_excuses_only_rounding():
    samples = ['{"kg":61.35000000000001}', '{"kg":61.349999999999994}']
    assert failing(samples, '{"kg":61.35}') == []
    assert failing(samples, '{"kg":613.5000000000001}') == [("value", "$.kg")]


def echoing(body, **captures):
    text = json.dumps(body)
    echoes = {name: str(value) for name, value in captures.items() if str(value) in text}
    return replace(response(text), echoes=echoes)


@pytest.mark.parametrize(("answer", "is_kept"), [(44, True), (7, False), (43, False)])
@pytest.mark.parametrize("spell", [int, "/orders/{}/receipt".format])
def test_what_echoed_a_capture_goes_on_echoing_it(spell, answer, is_kept):
    samples = [echoing({"order_id": spell(n)}, order=n) for n in (41, 42, 43)]
    found = failing(samples, echoing({"order_id": spell(answer)}, order=44))
    assert found == ([] if is_kept else [("value", "$.order_id")])


@pytest.mark.parametrize("name", ["id", "count", "user_id"])
def test_ids_that_count_up_side_by_side_are_no_echo(name):
    samples = [echoing({name: n}, order_id=n) for n in (1, 2, 3)]
    assert failing(samples, echoing({name: 4}, order_id=9)) == []


def test_the_row_that_a_pass_made_is_compared_with_the_row_that_the_last_made():
    def rows(order, total):
        return echoing([{"id": 1, "total": 5}, {"id": order, "total": total}], order=order)

    assert failing([rows(41, 20), rows(42, 20)], rows(43, 20)) == []
    assert failing([rows(41, 20), rows(42, 20)], rows(43, 2)) == [("value", "$[*].total")]


def test_a_list_of_fresh_ids_keeps_its_length_if_it_always_had_one():
    def codes(start, length):
        return {"codes": [f"c-{n}" for n in range(start, start + length)]}

    assert failing([codes(0, 4), codes(10, 4)], codes(20, 4)) == []
    assert failing([codes(0, 4), codes(10, 4)], codes(20, 1)) == [("members", "$.codes")]
    assert failing([codes(0, 4), codes(10, 3)], codes(20, 1)) == []
    assert failing([codes(0, 4), codes(10, 4)], codes(20, 1), shape=True) == []


def test_a_document_that_differs_each_time_keeps_its_size():
    def pdf(mark, size):
        return replace(response(f"sha256:{mark} ({size} bytes)", media="x/pdf"), binary=True)

    samples = [pdf("a", 50_000), pdf("b", 50_020)]
    assert failing(samples, pdf("c", 51_000)) == []
    assert failing(samples, pdf("c", 10)) == [("value", None)]
    texts = [{"pdf": f"{n}" * 900} for n in (1, 2)]
    assert failing(texts, {"pdf": "3" * 20}) == [("value", "$.pdf")]


def test_json_in_a_string_is_compared_as_json():
    def message(**fields):
        return {"payload": json.dumps(fields)}

    samples = [message(nonce=ref, n=17, state="sent") for ref in (UUID_A, UUID_B)]
    assert failing(samples, message(state="sent", n=17, nonce=UUID_A, extra=1)) == []
    (finding,) = compare(samples, message(nonce=UUID_A, n=18, state="sent")).findings
    assert (finding.path, finding.kind) == ("$.payload", "value")
    assert "$.n value: 17 -> 18" in finding.message
    assert failing(samples, message(nonce=UUID_A, n=17)) == [("value", "$.payload")]


def test_a_new_field_is_held_to_its_value_once_it_has_held_still(project, service):
    project.start({"id": 1})
    for run in range(4):
        assert project.check(item={"id": 1, "fee": 10, "hits": run}).code == 0
    assert project.run("baseline", "export", "files", "--suite", "shop.yaml").code == 0
    service["/item"] = {"id": 1, "fee": 90, "hits": 9}
    assert project.check().failing() == [("value", "$.fee")]
    assert project.run("status", "shop.yaml").code == 1
    assert project.check("--baselines", "files", "--store", "ci").failing() == [("value", "$.fee")]


def test_an_accepted_field_may_turn_out_to_be_an_id_that_varies(project):
    project.start({"id": 1})
    project.check(item={"id": 1, "etag": UUID_A})
    assert project.accept("item").code == 0
    assert project.check(item={"id": 1, "etag": UUID_B}).code == 0


@pytest.mark.parametrize("value", ["{{$uuid}}", "note {{$uuid}}", "{{tag}}"])
def test_a_random_value_that_was_written_must_come_back(project, service, value):
    stored, is_saving = {}, True

    def item(call):
        if call.method == "PUT" and is_saving:
            stored.update(call.json)
        return call.json if call.method == "PUT" else stored

    service["/item"] = item
    write = f'- {{name: write, method: PUT, path: /item, json: {{text: "{value}"}}}}'
    project.suite(f"{write}\n- {{name: read, path: /item}}", 'variables: {tag: "t-{{$uuid}}"}')
    project.record()
    assert project.check().code == 0
    is_saving = False
    assert project.check().failing("read") == [("value", "$.text")]
