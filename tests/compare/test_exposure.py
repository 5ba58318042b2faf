"""A secret or a trace that appears fails, and one that is taken out again does not."""

import base64
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.api.redaction import Redactor
from dejaqa.compare.acceptance import condense
from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from support.bodies import EPOCH, UUID_A, UUID_B, response
from support.secret_cases import LEAKS, block

HASH = "$2b$12$" + "Kq3vX9" * 9
TOKEN, FRESH = "x7Kq2Lm9Pz4Rv8Tn3Wb6", "Jd5Hs1Gf0Yc8Ue2Ai7Ko"
USER = {"id": 7, "name": "Ada"}
TRACES = {
    "python": 'Traceback (most recent call last):\n  File "/app/a.py", line 3, in f\nKeyError: 1',
    "java": "java.lang.IllegalStateException: no\n\tat com.shop.Cart.total(Cart.java:41)",
    "node": "TypeError: no\n    at total (/app/cart.js:41:7)\n    at /app/main.js:9:3",
    "dotnet": "System.Exception: no\n   at Shop.Cart.Total() in C:\\src\\Cart.cs:line 41",
    "go": "goroutine 1 [running]:\nmain.total()\n\t/app/cart.go:41 +0x1d",
    "ruby": "app/cart.rb:41:in `total'\napp/main.rb:9:in `run'",
    "php": "#0 /var/www/Cart.php(41): Cart->total()\n#1 {main}",
}


def stored(body, method="GET", coarse=False, **options):
    if isinstance(body, str):
        options["media"] = "text/html"
    live = replace(response(body, **options), method=method, is_coarse=coarse)
    return Redactor().response(live)


def found(samples, new, rules=None, coarse=False, **options):
    """The failing findings, which must be the same from the samples and from their export."""
    variants = make_variants([stored(body, coarse=coarse, **options) for body in samples])
    rules = Rules(**rules or {})
    whole, exported = (
        sorted(
            (f.kind.value, f.path)
            for f in judge(baseline, stored(new, **options), rules, skim=True).findings
            if f.fails()
        )
        for baseline in (variants, [condense(variant, rules) for variant in variants])
    )
    assert whole == exported
    return whole


def jwt(**claims):
    payload = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"eyJhbGciOiJub25lIn0.{payload}.c2ln"


LEAKED = [
    ({"password_hash": HASH}, "$.password_hash"),
    ({"stored": HASH}, "$.stored"),
    ({"hashedPassword": "5f4dcc3b5aa765d61d8327deb882cf99"}, "$.hashedPassword"),
    ({"password": "hunter2"}, "$.password"),
    ({"otp": 482913}, "$.otp"),
    ({"api_key": TOKEN}, "$.api_key"),
    ({"reset_token": TOKEN}, "$.reset_token"),
    ({"session_token": TOKEN}, "$.session_token"),
    ({"pem": block("PRIVATE KEY")}, "$.pem"),
    ({"integration": "ghp_" + "a1" * 18}, "$.integration"),
    ({"db": "postgres://app:hunter2@db/app"}, "$.db"),
    ({"secrets": {"db": "letmein"}}, "$.secrets.db"),
    ({"debug": {"stack": TRACES["node"], "pid": 4}}, "$.debug.stack"),
    ({"trace": [{"file": "/var/www/Cart.php", "line": 41, "function": "total"}]}, "$.trace"),
    ({"cause": 'duplicate key value violates unique constraint "users_pkey"'}, "$.cause"),
    *(({"cause": text}, "$.cause") for text in TRACES.values()),
    *(({"stack": text.splitlines()}, "$.stack") for text in TRACES.values()),
]


@pytest.mark.parametrize(("extra", "path"), LEAKED, ids=lambda value: str(value)[:40])
@pytest.mark.parametrize("coarse", [False, True])
def test_a_leak_fails_when_it_appears_and_passes_when_it_ends(extra, path, coarse):
    for rules in ({}, {"shape": True}, {"ignore": ("$",)}):
        assert found([USER] * 2, USER | extra, rules, coarse) == [("exposed", path)]
    assert found([USER | extra] * 2, USER | extra | {"new": 1}, coarse=coarse) == []
    # A coarse mark under an ordinary name does not tell what it hid.
    if not coarse or path not in ("$.stored", "$.pem", "$.integration"):
        for mended in ({}, dict.fromkeys(extra), dict.fromkeys(extra, "")):
            assert found([USER | extra] * 2, USER | mended, coarse=coarse) == []


def test_an_exposed_field_is_neither_added_nor_watched():
    new = stored(USER | {"account": {"password": "x"}, "plan": "free"})
    outcome = judge(make_variants([stored(USER)]), new, Rules())
    assert [(f.kind, f.path) for f in outcome.findings] == [
        ("exposed", "$.account.password"),
        ("added", "$.plan"),
    ]
    assert [sighting.name for sighting in outcome.sightings] == ["plan"]


@pytest.mark.parametrize(
    "extra",
    [
        {"next_page_token": TOKEN, "nextToken": FRESH, "cursor": jwt(at=5)},
        {"pagination": {"token": TOKEN}},
        {"csrf_token": TOKEN, "idempotency_key": UUID_A, "device_token": FRESH},
        {"token_type": "bearer", "password_changed_at": "2031-01-01", "has_password": "yes"},
        {"sha256": "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"},
        {"password": "********", "api_key": "sk_live_****4242", "secret": None},
        {"password": {"min_length": 12, "description": "strong"}},
        {"password": ["This field is required."], "errors": {"token": "expired", "secret": "bad"}},
        {"login": {"password": "Password", "forgot_password": "Help"}},
        {"properties": {"password": {"type": "string", "default": "x"}}},
        {"unsubscribe": f"https://a.test/u?token={TOKEN}"},
        {"avatar": f"https://s3.test/a?X-Amz-Credential=AKIA{'A1' * 8}&X-Amz-Signature={TOKEN}"},
        {"token": "BTC", "authorization": "approved"},
        {"caller": "server/main.go:41", "hits": [{"file": "a.py", "line": 3}], "stack": ["vue.js"]},
        {"slug": "sk-telecom-annual-report-2030"},
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_harmless_new_field_passes(extra):
    assert found([USER] * 2, USER | extra) == []


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_login_may_gain_a_token_and_must_keep_its_own(method):
    login = {"access_token": TOKEN, "expires_in": 900}
    assert found([login], login | {"refresh_token": FRESH}, method=method) == []
    assert found([login], {"expires_in": 900}, method=method) == [("removed", "$.access_token")]
    assert found([login], login | {"password": "x"}, method=method) == [("exposed", "$.password")]


def test_a_key_that_a_write_hands_out_must_stay():
    assert found([USER | {"api_key": TOKEN}], USER, method="POST") == [("removed", "$.api_key")]


def test_a_secret_does_not_excuse_the_loss_of_what_lay_beside_it():
    assert found([{"user": USER | {"password": "x"}}], {}) == [("removed", "$.user")]
    old, new = (
        {"env": f"port: {port}\npassword: {word}"} for port, word in [(1, "x1"), (2, "***")]
    )
    assert found([old], new) == [("value", "$.env")]
    assert found([old], {"env": "port: 1\npassword: ***"}) == []


def test_masking_a_leak_passes_and_unmasking_one_fails():
    assert found([{"password": "hunter2"}], {"password": "******"}) == []
    assert found([{"password": "******"}], {"password": "hunter2"}) == [("exposed", "$.password")]


def test_a_new_member_is_held_to_what_the_others_showed():
    def rows(*notes):
        return [{"id": UUID_A[:-1] + str(len(note) % 10), "note": note} for note in notes]

    samples = [rows("a"), rows("bb", "ccc")]
    assert found(samples, rows(TRACES["go"])) == [("exposed", "$[*].note")]
    assert found([rows("a", TRACES["ruby"]), *samples], rows(TRACES["go"])) == []


def test_what_was_empty_may_fill_with_its_usual_secrets_but_no_password():
    rules = {"shape": True, "nullable": ("$.api_key",)}
    old = {"hooks": [], "api_key": None}
    assert found([old], {"hooks": [{"secret": TOKEN}], "api_key": FRESH}, rules) == []
    assert found([old], old | {"hooks": [{"password": "x"}]}, rules) == [
        ("exposed", "$.hooks[*].password")
    ]


def test_a_setting_is_told_from_its_neighbours_by_its_label():
    old = [{"name": "api_key", "value": TOKEN}, {"name": "port", "value": "80"}]
    new = [*old, {"name": "db_password", "value": "hunter2"}]
    assert found([old], new, {"shape": True}) == [("exposed", "$[*].value")]


@pytest.mark.parametrize(
    "leak",
    [
        "<pre>Error: no<br> &nbsp; &nbsp;at total (/app/cart.js:41:7)</pre>",
        "<p>You’re seeing this error because you have <code>DEBUG = True</code></p>",
        '<input name="password" value="hunter2">',
        f"<td>{HASH}</td>",
    ],
)
def test_a_page_is_held_to_the_same(leak):
    page = f'<h1>Not found</h1>\n<input name="csrf_token" value="{TOKEN}">\n'
    for rules in ({}, {"shape": True}):
        assert found([page], page + leak, rules, status=404) == [("exposed", None)]
    assert found([page + leak], page, status=404) == []


def test_the_fields_that_came_with_a_trace_may_go_with_it():
    old = {"message": "no", "exception": "Oops", "line": 4, "trace": TRACES["php"].splitlines()}
    assert found([old], {"message": "no"}, status=500) == []
    assert found([old], {}, status=500) == [("removed", "$.message")]


def test_the_trace_of_a_failed_job_is_its_data():
    job = {"id": 4, "state": "FAILURE"}
    assert found([job | {"trace": TRACES["python"]}], job) == [("removed", "$.trace")]
    assert found([job], job | {"trace": TRACES["python"]}) == [("exposed", "$.trace")]


def test_a_secret_under_a_duplicate_key_is_judged():
    text = '{"a": {"x": 1, "password": "abc"}, "a": {}}'
    assert judge(
        make_variants([stored(USER)]), Redactor().response(response(text)), Rules()
    ).findings


CHANGES = [
    ({"password": {"min_length": 12}}, {"password": {"min_length": 4}}, "$.password.min_length"),
    ({"password": {"digits": 0}}, {"password": {"digits": 1}}, "$.password.digits"),
    ({"secret": {"expires_in": 900}}, {"secret": {"expires_in": 60}}, "$.secret.expires_in"),
    ({"authorization": "approved"}, {"authorization": "declined"}, "$.authorization"),
    ({"token": "BTC"}, {"token": "ETH"}, "$.token"),
    ({"apikey": "http://a.test:81/v1/apikey"}, {"apikey": "http://a.test:81/keys"}, "$.apikey"),
    ({"token": "None"}, {"token": "undefined"}, "$.token"),
    ({"a": "/go?token=null"}, {"a": "/go?token=undefined"}, "$.a"),
    ({"t": jwt(iat=5, exp=604_805)}, {"t": jwt(iat=9, exp=429)}, "$.t"),
    ({"t": jwt(exp=EPOCH + 604_799)}, {"t": jwt(exp=EPOCH + 420)}, "$.t"),
]


@pytest.mark.parametrize(("old", "new", "path"), CHANGES, ids=lambda value: str(value)[:40])
def test_data_under_a_secrets_name_is_compared_but_not_with_a_coarse_baseline(old, new, path):
    assert found([old] * 2, new, method="POST") == [("value", path)]
    assert found([old] * 2, old, coarse=True, method="POST") == []
    assert found([[old, old | {"n": 1}]], [old | {"n": 1}, old], coarse=True, method="POST") == []


def test_data_that_was_hidden_wherever_it_came_again_stays_green():
    live = {"authorization": "not_required", "note": "it is not_required"}
    old = {"authorization": "<redacted>", "note": "it is <redacted>"}
    assert found([old], live, coarse=True) == []


@pytest.mark.parametrize(
    "address",
    [
        "https://hooks.test/services/T01/B02/Zx81Kq0pLm/token",
        "https://hooks.test/correct-horse-battery",
        "https://ann:tulip@a.test/token",
        "https://a.test/token?v=tulip",
        "/mypassword",
    ],
)
def test_an_address_that_may_be_the_secret_is_hidden(address):
    assert Redactor().response(response({"secret": address})).body.value == {"secret": "<redacted>"}


def test_a_fresh_token_passes():
    for old, new in [
        (jwt(iat=5, exp=3_605), jwt(iat=9, exp=3_500)),
        (jwt(iat=5, exp=3_605), jwt(sub=1)),
        ("0jk8w...kMEw=", "n+Va1...N/iYx"),
        ("Bearer abc", f"Bearer {TOKEN}"),
        (TOKEN, "ghp_" + "a1" * 18),
    ]:
        assert found([{"token": old}], {"token": new}) == []


@pytest.mark.parametrize("word", ["hunter2", "secret", "ADMIN", "approved", "swordfish", 1234, 12])
@pytest.mark.parametrize("name", ["password", "api_key", "client_secret", "access_token"])
def test_a_weak_password_is_still_hidden(name, word):
    assert json.loads(stored({name: word}).text)[name] in ("<redacted>", 0)
    assert json.loads(stored({name: {"value": word}}).text)[name]["value"] in ("<redacted>", 0)


@pytest.mark.parametrize("void", ["undefined", "null", "None", "", "[object Object]"])
@pytest.mark.parametrize("rules", [{}, {"shape": True}])
def test_a_token_that_is_no_token_fails(void, rules):
    def link(word, token):
        return {"link": f"https://a.test/{word}/{UUID_B}?token={token}"}

    samples = [link("one", TOKEN), link("two", FRESH)]
    assert found(samples, link("six", TOKEN), rules) == []
    assert [path for _, path in found(samples, link("six", void), rules)] == ["$.link"]
    assert [path for _, path in found([{"token": TOKEN}], {"token": void}, rules)] == ["$.token"]


@pytest.mark.parametrize(("text", "media"), LEAKS)
def test_whatever_was_redacted_coarsely_stays_green(text, media):
    live = response(text, media=media)
    old = Redactor().response(replace(live, is_coarse=True))
    assert judge(make_variants([old]), Redactor().response(live), Rules()).findings == []


_VALUES = st.recursive(
    st.sampled_from([HASH, TOKEN, "", None, 12, "BTC", "null", "***", "a=", *TRACES.values()])
    | st.builds(jwt, exp=st.none() | st.floats() | st.text(max_size=2), iat=st.integers()),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["password", "token", "stack", "max", "7"]), inner)
    ),
    max_leaves=8,
)


@given(_VALUES, _VALUES, st.booleans())
def test_any_two_bodies_are_judged_and_one_equals_itself(old, new, coarse):
    found([{"a": old}], {"a": new}, coarse=coarse)
    assert found([{"a": old}], {"a": old, "b": 1}, coarse=coarse) == []
