import itertools
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.api.personal.numbers import hide_numbers
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.compare.response import Response
from support.service import Reply

CARD, OTHER_CARD = "4111111111111111", "5555555555554444"


@pytest.mark.parametrize(
    ("name", "number"),
    [
        *(("note", n) for n in (CARD, "4111 1111 1111 1111", "5555-5555-5555-4444")),
        *(("note", n) for n in ("378282246310005", "3782 822463 10005", "6011111111111117")),
        *(("note", n) for n in ("DE89370400440532013000", "GB82 WEST 1234 5698 7654 32")),
        *(("note", n) for n in ("123-45-6789", "QQ 12 34 56 C", "390.533.447-05")),
        *(("note", n) for n in ("11010519491231002X", "RCCMNL83S18D969H", "880320-0016")),
        ("note", "756.9217.0769.85"),
        ("cardNumber", "1234567812345678"),
        ("customer_ssn", "123456789"),
        ("national_id", "12345678Z"),
        ("passport_no", "X1234567"),
        ("IBAN", "DE00123456781234567890"),
    ],
)
def test_a_personal_number_is_found(name, number):
    assert hide_numbers(number, lambda _: "#", name) == "#"
    if name == "note":
        assert hide_numbers(f"paid by {number} TODAY.", lambda _: "#") == "paid by # TODAY."


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("order_id", CARD),
        ("note", "4111111111111112"),
        ("note", f"0.{CARD}"),
        ("note", f"a{CARD}"),
        ("note", "DE00370400440532013000"),
        ("note", "1767052800000"),
        ("note", "41111111-1111-1111-1111-111111111111"),
        ("phone", "555-123-4567"),
        ("card_number", "411111******1111"),
        ("card", "visa"),
        ("card_id", "12345678"),
        ("last4", "1111"),
        ("tax", "1234567"),
    ],
)
def test_an_ordinary_value_stays(name, value):
    assert hide_numbers(value, lambda _: "#", name) == value


@pytest.mark.parametrize(
    "page",
    [
        lambda card: {"pan": card},
        lambda card: {"card": {"number": int(card)}},
        lambda card: {"rows": [{"id": 1, "note": f"paid with {card} today"}]},
        lambda card: Reply(f"id,card\n1,{card}\n", headers={"Content-Type": "text/csv"}),
        lambda card: Reply(f"<p>{card}</p>", headers={"Content-Type": "text/html"}),
        lambda card: Reply(f'<pay card="{card}"/>', headers={"Content-Type": "text/xml"}),
    ],
)
def test_a_card_is_hashed_with_no_rule_and_a_change_still_fails(project, service, page):
    service["/item"] = page(CARD)
    project.suite(f"- {{name: item, method: POST, path: /item, json: {{card: '{CARD}'}}}}")
    project.record()
    assert project.check().code == 0
    project.run("baseline", "export", "chroma_db/files")
    assert project.check("--baselines", "chroma_db/files", "--store", "fresh").code == 3
    ran = project.check(item=page(OTHER_CARD))
    assert [kind for kind, _ in ran.failing()] == ["value"]
    kept = project.stored_bytes() + ran.out.encode()
    assert (CARD.encode() in kept, OTHER_CARD.encode() in kept) == (False, False)


@pytest.mark.parametrize("spell", [str, int, "/orders/{}".format])
@pytest.mark.parametrize("is_lucky_first", [True, False])
def test_a_fresh_number_that_is_a_cards_by_chance_is_still_noise(project, spell, is_lucky_first):
    plain = ["4111111111111112", "4111111111111113"]
    numbers = [*plain, CARD, "4111111111111114"] if is_lucky_first else [*plain, *plain, CARD]
    served = itertools.cycle(numbers)
    project.start(lambda call: {"receipt": spell(next(served))})
    assert [project.check().code for _ in range(2)] == [0, 0]


PIECES = [CARD, "123-45-6789", "a@b.test", "email", "ssn", "name", *'<>/=:,; "\n{}[]', "1", "x"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
    st.sampled_from(["text/csv", "text/html", "application/json"]),
    st.sampled_from([200, 500]),
    st.sampled_from([(), ("$..email",), ("$..name", "$..email")]),
)
def test_any_text_is_hidden_once_and_for_all(body, kind, status, paths):
    pseudonyms = Pseudonyms(lambda: "key")
    live = Response(status, body, datetime.now(UTC), {"content-type": kind})
    once = pseudonyms.response(live, paths)
    assert pseudonyms.response(once, paths, done=paths) == once
