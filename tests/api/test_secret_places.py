"""Each place that a secret can stand in, and the ordinary values that look like one."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.api.redaction import Redactor
from dejaqa.api.secrets import sent_secrets
from dejaqa.compare.secrets.marks import coarsened
from support.bodies import response
from support.secret_cases import ENCRYPTED, LEAKS, ORDINARY, ORDINARY_TEXTS, TEXTS, VALUES, S, block


@pytest.mark.parametrize(("text", "media"), LEAKS)
def test_the_secret_is_hidden_once_and_the_body_still_reads(text, media):
    live = response(text, media=media)
    hidden = Redactor().response(live)
    assert S in text
    assert S not in hidden.text
    assert hidden.body.kind == live.body.kind
    assert Redactor().response(hidden) == hidden


@pytest.mark.parametrize(("text", "media"), ORDINARY)
def test_an_ordinary_value_stays(text, media):
    assert Redactor().response(response(text, media=media)).text == text


@pytest.mark.parametrize("value", VALUES, ids=str)
def test_json_in_a_string_is_redacted_as_json_is(value):
    assert json.loads(Redactor().text(json.dumps(value))) == json.loads(
        coarsened(Redactor().response(response(value)).text)
    )


def test_yaml_keeps_its_other_values_and_its_comments():
    text = (
        f"db:\n  password: {S}  # rotate\n  port: 5432\n"
        f"users:\n  - private_key: |\n      {S}\n    name: ann\n    token: null # none\n"
        f"api_keys:\n- {S}\n- ''\n"
    )
    hidden = Redactor().text(text)
    assert "# rotate" in hidden
    assert yaml.safe_load(hidden) == {
        "db": {"password": "<redacted>", "port": 5432},
        "users": [{"private_key": "<redacted>", "name": "ann", "token": None}],
        "api_keys": ["<redacted>", ""],
    }


@pytest.mark.parametrize(
    ("url", "hidden"),
    [
        ("/cb?code=4%2F0Ab12Cd&state=x", "/cb?code=<redacted>&state=x"),
        ("/?to=%2Fa%3Ftoken%3Dabc%26p%3D2&q=1", "/?to=%2Fa%3Ftoken%3D<redacted>%26p%3D2&q=1"),
        (
            f"https://hooks.slack.com/services/T1/B1/{S}",
            "https://hooks.slack.com/services/<redacted>",
        ),
    ],
)
def test_an_address_loses_only_its_secret(url, hidden):
    assert Redactor().url(url) == Redactor().header("location", url) == hidden


def test_what_follows_a_token_in_a_page_stays():
    page = '<script>start("eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln", 19.99)</script>'
    assert Redactor().text(page) == '<script>start("<redacted:jwt>", 19.99)</script>'


def test_a_text_that_only_starts_like_a_table_keeps_no_secret():
    text = f'Refused, bad token\n{{"password": "{S}"}}'
    assert S not in Redactor().response(response(text, media="text/plain")).text


def test_a_graphql_query_gives_away_its_password_but_no_alias():
    query = '{ login(password: "open sesame") { id, token: access_token } }'
    assert set(sent_secrets("http://a.test", {}, {}, {"query": query}, [])) == {"open sesame"}


def test_not_secret_holds_for_every_rule():
    value = {"code": S, "tokens": {"access": S}, "tags": [["token", S], {"Key": "pass", "V": S}]}
    body = response({**value, "sent": json.dumps(value), "link": f"/cb?code={S}&state=1"})
    assert Redactor(not_secret=["code", "tokens", "token", "pass"]).response(body) == body


@pytest.mark.parametrize(
    ("live", "stored"),
    [
        (key := block("RSA PRIVATE KEY", ENCRYPTED), "<redacted>" + key.partition("Proc")[2]),
        (f"secret: |\n  {S}\nport: 1", f"secret: <redacted>\n  {S}\nport: 1"),
        (f"PASSWORD=a#{S}", f"PASSWORD=<redacted>#{S}"),
        (f'api_keys = ["{S}"]', f'api_keys = <redacted>"{S}"]'),
        (f"Cookie: token=a; s={S}", f"Cookie: token=<redacted>; s={S}"),
    ],
)
def test_a_text_that_was_stored_half_redacted_comes_out_as_the_live_one(live, stored):
    assert Redactor().text(stored) == Redactor().text(live)


@st.composite
def damaged(draw):
    text = "\n".join(
        draw(st.lists(st.sampled_from(TEXTS + ORDINARY_TEXTS), min_size=1, max_size=3))
    )
    at = draw(st.integers(0, len(text)))
    piece = draw(st.sampled_from(["", *"\"'<>{}[]:= \n\\&#%İ\ud800"]))
    return text[:at] + piece + text[at + draw(st.integers(0, 9)) :]


@given(damaged(), st.sets(st.sampled_from(["ann", "demo", "rotate in May", S])))
def test_redacting_any_text_again_changes_nothing(text, known):
    redactor = Redactor(known)
    assert redactor.text(redactor.text(text)) == redactor.text(text)


@given(st.lists(damaged(), min_size=8, max_size=12), st.sets(st.sampled_from(["demo", S])))
def test_searching_many_texts_at_once_finds_what_searching_each_does(texts, known):
    redactor = Redactor(known)
    assert redactor.value([[text] for text in texts]) == [[redactor.text(text)] for text in texts]
