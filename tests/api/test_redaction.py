import json

import pytest

from dejaqa.api.redaction import Redactor
from dejaqa.compare.secrets.names import is_secret_name
from support.bodies import UUID_A, UUID_B, failing, response

SECRET = "Zq81-hush-77"
JWT = "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln"


def redact(body, known=(), **options):
    return Redactor(known).response(response(body, **options))


@pytest.mark.parametrize(
    "name", ["password", "accessToken", "X-Api-Key", "client_secret", "DB_PASSWORD", "privateKey"]
)
def test_names_of_secrets(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "key",
        "author",
        "token_type",
        "max_tokens",
        "secretary",
        "adminAuth",
        "sort_key",
        "cost_per_token",
    ],
)
def test_names_that_only_look_like_it(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    "body",
    [
        {"user": {"password": SECRET}},
        {"api_keys": [SECRET]},
        {"token": {"value": SECRET}},
        {"secrets": {"db": SECRET}},
        {"refresh_tokens": [SECRET]},
        {"query": f'mutation {{ login(password: "{SECRET}") }}'},
        f"user;password\nann;{SECRET}\n",
        {"token": SECRET, "hint": f"use {SECRET} next"},
        {"token": SECRET, "by": {SECRET: 1}},
        [{"name": "Authorization", "value": SECRET}],
        {"link": f"https://a.test/?page=1&access_token={SECRET}&x=1"},
        {"link": f"https://a.test/?next=/a?token={SECRET}"},
        {"dsn": f"postgres://app:{SECRET}@db/app"},
        {"echo": f"Bearer {SECRET}"},
        {"inner": json.dumps({"password": SECRET})},
        {"config": f"user: a\npassword: {SECRET}\n"},
        f'{{"pass\\u0077ord": "{SECRET}"}}',
        f'{{"password": "{SECRET}", "password": "x"}}',
        f'{{"password": "{SECRET}", "cut',
        f"<login><password>{SECRET}</password></login>",
        f'<input name="csrf_token" type="hidden" value="{SECRET}">',
        f"access_token={SECRET}&expires_in=9",
    ],
    ids=str,
)
def test_a_secret_is_hidden(body):
    assert SECRET not in redact(body).text


def test_secrets_are_known_by_their_looks():
    shaped = [
        JWT,
        "ghp_" + "a1" * 18,
        "-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----",
    ]
    assert json.loads(redact(shaped).text) == ["<redacted:jwt>", "<redacted:key>", "<redacted:key>"]


def test_a_known_secret_is_hidden_however_it_is_encoded():
    text = redact(
        '{"a": "x p@ss/w0rd", "b": "p%40ss%2Fw0rd", "c": "p@ss\\/w0rd"}', ["p@ss/w0rd"]
    ).text
    assert "w0rd" not in text


def test_a_password_that_is_a_plain_word_hides_only_that_word():
    assert json.loads(redact({"test": "latest test"}, ["test"]).text) == {
        "test": "latest <redacted>"
    }


def test_data_is_left_byte_for_byte():
    text = (
        '{ "authorization": {"amount": 1.50}, "error": "Invalid token: expired", '
        '"has_password": true }'
    )
    assert redact(text).text == text


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("one", "two", []),
        (UUID_A, UUID_B, []),
        (123, 456, []),
        ("one", "", ["format"]),
        (JWT, "opaque", ["format"]),
        (UUID_A, "opaque", ["format"]),
        ("one", None, ["type"]),
        ("one", 5, ["type"]),
    ],
)
def test_redaction_keeps_type_emptiness_and_format(old, new, kinds):
    for shape in (False, True):
        found = failing([redact({"token": old})], redact({"token": new}), shape=shape)
        assert found == [(kind, "$.token") for kind in kinds]


def test_headers_and_urls():
    headers = {
        "set-cookie": f"a={SECRET}; Path=/\nb={SECRET}",
        "location": f"/cb?id_token={SECRET}",
    }
    hidden = redact({}, url=f"http://me:{SECRET}@a.test/x?sig={SECRET}&key=1", **headers)
    assert hidden.url == "http://<redacted>@a.test/x?sig=<redacted>&key=1"
    assert hidden.headers["set-cookie"] == "a=<redacted>; Path=/\nb=<redacted>"
    assert hidden.headers["location"] == "/cb?id_token=<redacted>"


def test_redacting_twice_changes_nothing():
    url = Redactor().url(f"http://me:{SECRET}@a.test/x?token={SECRET}&sig={SECRET}")
    assert Redactor().url(url) == url


def test_a_name_can_be_declared_no_secret(project, service):
    service["/item"] = {"token": "ether"}
    project.suite(top="exact: [$.token]")
    project.record()
    assert "not_secret" in project.check().result()["notes"][0]
    project.suite(top="not_secret: [token]")
    project.record()
    assert project.check(item={"token": "BTC"}).failing() == [("value", "$.token")]
