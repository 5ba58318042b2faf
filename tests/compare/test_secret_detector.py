"""The detector says what is secret, where, and of which kind."""

import random
import string

import pytest

from dejaqa.api.redaction import Redactor
from dejaqa.compare.secrets.detector import Detector
from dejaqa.compare.secrets.formats import SecretKind
from dejaqa.compare.secrets.values import KnownSecrets
from support.bodies import response
from support.secret_cases import S, block

HASH = "$6" + f"$salt${S}"
BODY = {
    "users": [{"name": "ann", "stored": HASH, "password": "abc"}],
    "note": f"use {block('PRIVATE KEY')} or Token {S}",
}


def found(body):
    in_headers = [
        (f"header.{name}", span.kind, line[span.start : span.end])
        for name, line in body.headers.items()
        for span in Detector().in_header(name, line)
    ]
    return in_headers + [
        (".".join(secret.names), span.kind, secret.text[span.start : span.end])
        for secret in Detector().in_body(body)
        for span in secret.spans
    ]


def test_each_secret_has_a_path_a_kind_and_a_place():
    assert found(response(BODY, **{"set-cookie": "s=1; Path=/"})) == [
        ("header.set-cookie", SecretKind.COOKIE, "1"),
        ("users.stored", SecretKind.PASSWORD_HASH, HASH),
        ("users.password", SecretKind.NAMED, "abc"),
        ("note", SecretKind.PRIVATE_KEY, block("PRIVATE KEY")),
        ("note", SecretKind.CREDENTIAL, S),
    ]


def test_a_redacted_response_shows_the_same_paths():
    live = response(BODY)
    assert [s[0] for s in found(Redactor().response(live))] == [s[0] for s in found(live)]


@pytest.mark.parametrize("count", [2, 500])
def test_few_or_many_known_secrets_are_found_longest_first(count):
    known = KnownSecrets([*(f"{at:03}-hush-7" for at in range(count)), "001-hush-7b"])
    spans = Detector(known=known).in_text("x001-hush-7b 000-hush-7 000-hush-8")
    assert [span[:2] for span in spans] == [(1, 12), (13, 23)]


@pytest.mark.parametrize(
    ("letters", "size"), [(string.ascii_letters + string.digits, 30), ("0123456789abcdef", 20)]
)
def test_a_fresh_oauth_code_is_found_every_time(letters, size):
    """One that was found only now and then would differ from its own baseline."""
    chance = random.Random(1)
    for _ in range(500):
        assert Detector().in_text(f"/in?code={''.join(chance.choices(letters, k=size))}&state=1")
