"""Each case is redacted as at capture, and judged from the store and from a baseline file."""

from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.api.redaction import Redactor
from dejaqa.compare.acceptance import accept, condense
from dejaqa.compare.baseline import Carried, Variant, make_variants
from dejaqa.compare.headers.links import next_link
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from dejaqa.history.records import NewVersion
from dejaqa.summary import Summary
from support.bodies import UUID_A, UUID_B, compare, response
from support.exported import as_text, from_text

CSP, HSTS, COOKIE = "content-security-policy", "strict-transport-security", "set-cookie"
ORIGIN, SAVE = "access-control-allow-origin", "content-disposition"
LOST, BROKEN, INFO, SAME = ["protection"], ["contract_header"], ["header"], []
OLD, NEW = "http://127.0.0.1:8000", "http://127.0.0.1:9000"


def reply(name, value, at=OLD, status=200, body="{}"):
    headers = {} if value is None else {name: value}
    return Redactor().response(response(body, status, url=f"{at}/x", **headers))


def exported(variants, rules):
    version = NewVersion("a", "", [condense(v, rules) for v in variants], {}, Summary())
    return from_text(as_text(version), "a").variants


def findings(samples, new, **rules):
    variants, rules = make_variants(samples), Rules(**rules)
    stored, filed = (judge(v, new, rules).findings for v in (variants, exported(variants, rules)))
    assert [(f.kind, f.path) for f in stored] == [(f.kind, f.path) for f in filed]
    return stored


def kinds(name, olds, new, **rules):
    samples = [reply(name, old) for old in (olds if isinstance(olds, list) else [olds, olds])]
    return [f.kind for f in findings(samples, reply(name, new, NEW), **rules)]


CASES = {
    CSP: [
        (
            "default-src 'self'; img-src data: a.test",
            "IMG-SRC a.test data:;default-src 'self'",
            SAME,
        ),
        ("script-src 'nonce-r4Nd0mAb12Cd34Ef' 'sha256-YQ=='", "script-src 'nonce-zz'", SAME),
        (f"connect-src {OLD} ws://localhost:8000", f"connect-src {NEW} ws://localhost:9000", SAME),
        (f"connect-src {OLD}", f"connect-src {OLD}", SAME),
        ("default-src 'self'; report-uri /a", "default-src 'self'; report-uri /b", SAME),
        ("default-src 'self'", None, LOST),
        ("default-src 'self'", "default-src 'self' 'unsafe-inline'", LOST),
        ("default-src 'self'", "default-src 'self'; script-src cdn.test", LOST),
        ("default-src 'none'", "default-src *", LOST),
        ("default-src *", "default-src * data:", LOST),
        ("default-src 'self'; frame-ancestors 'none'", "default-src 'self'", LOST),
        ("default-src *; object-src 'none'", "default-src *", LOST),
        ("script-src 'nonce-a' 'unsafe-inline'", "script-src 'unsafe-inline'", LOST),
        ("img-src *.a.test", "img-src evila.test", LOST),
        ("default-src 'self'; img-src 'self'", "default-src 'self'", INFO),
        ("img-src https: *.a.test", "img-src https://b.test c.a.test", INFO),
        ("default-src 'self'", "default-src 'self'\ndefault-src *; base-uri 'none'", INFO),
        (None, "default-src 'self'", INFO),
        (["script-src 'nonce-a'", "script-src 'nonce-b'"], None, LOST),
        (["img-src a.test", "img-src b.test"], "img-src c.test", SAME),
        (["img-src a.test", "img-src b.test"], "img-src c.test *", LOST),
    ],
    "content-security-policy-report-only": [("default-src 'self'", "default-src *", INFO)],
    "permissions-policy": [
        ("camera=(), usb=(self)", "usb=(self),camera=()", SAME),
        ("camera=(), usb=(self)", "camera=()", LOST),
        ("camera=()", "camera=*", LOST),
        ("camera=(self)", 'camera=(self "https://a.test")', LOST),
        ("camera=*", "camera=(self)", INFO),
    ],
    "cache-control": [
        ("no-store, private", "Private,No-Store", SAME),
        ("no-store", None, LOST),
        ("no-store", "private", LOST),
        ("private, max-age=60", "public, max-age=60", LOST),
        ("private", 'private="set-cookie"', LOST),
        ("private", "no-store", INFO),
        ("max-age=60", None, INFO),
        (["private, max-age=59", "private, max-age=58"], "private, max-age=3", SAME),
        (["private, max-age=59", "private, max-age=58"], "max-age=3", LOST),
        ([None, "no-store"], None, SAME),
    ],
    HSTS: [
        ("max-age=31536000; includeSubDomains", 'includesubdomains;max-age="31536000"', SAME),
        ("max-age=31536000", "max-age=86400", LOST),
        ("max-age=31536000; includeSubDomains", "max-age=31536000", LOST),
        (["max-age=99", "max-age=98"], "max-age=0", LOST),
        ("max-age=900", "max-age=1000; preload", INFO),
        ("max-age=0", None, INFO),
    ],
    "x-frame-options": [
        ("DENY", "deny\nDENY", SAME),
        ("DENY", "SAMEORIGIN", LOST),
        ("SAMEORIGIN", "ALLOW-FROM https://a.test", LOST),
        ("SAMEORIGIN", "DENY", INFO),
    ],
    "x-content-type-options": [("nosniff", None, LOST), ("nosniff", "nosniff, nosniff", SAME)],
    "referrer-policy": [
        ("no-referrer", "no-referrer, unsafe-url", LOST),
        ("origin", "no-referrer", INFO),
        ("unsafe-url", None, INFO),
    ],
    "cross-origin-opener-policy": [('same-origin; report-to="a"', "unsafe-none", LOST)],
    "cross-origin-resource-policy": [("same-origin", "same-site", LOST)],
    "cross-origin-embedder-policy": [("require-corp", None, LOST)],
    ORIGIN: [
        (OLD, NEW, SAME),
        ("https://a.test", "*", LOST),
        ("https://a.test", "https://b.test", LOST),
        ("*", None, LOST),
        ("*", "*\n*", LOST),
        (None, "*", LOST),
        ("*", "https://a.test", INFO),
    ],
    "access-control-expose-headers": [
        ("ETag, Link", "link,etag", SAME),
        ("ETag, Link", "ETag", LOST),
        ("ETag", "*", INFO),
    ],
    COOKIE: [
        (
            "sid=a1; Expires=Wed, 01 Jan 2031 00:00:00 GMT; HttpOnly\ntheme=dark",
            "theme=light; Max-Age=5\nsid=b2; httponly; Expires=Thu, 02 Jan 2031 00:00:00 GMT",
            SAME,
        ),
        ("in_5d41402abc4b2a76=1; Secure", "in_7d793037a0760186=1; Secure", SAME),
        ("sid=a; HttpOnly\ncsrf=b", "sid=a\ncsrf=b; HttpOnly", LOST),
        ("access_token=a; Secure; HttpOnly", "access_token=a; HttpOnly", LOST),
        ("sid=a; SameSite=Strict", "sid=a; SameSite=Lax", LOST),
        ("sid=a; SameSite=Lax", "sid=a", LOST),
        ("sid=a; HttpOnly\ntheme=b", "theme=b", BROKEN),
        ("sid=a; HttpOnly", None, BROKEN),
        ("sid=a; HttpOnly", 'sid=""; Max-Age=0', BROKEN),
        ("sid=; Expires=Thu, 01 Jan 1970 00:00:00 GMT", None, BROKEN),
        ("sid=a; Path=/", "sid=a; Path=/admin", BROKEN),
        ("sid=a", "sid=a; Secure\nproxy=1", INFO),
        ([None, "sid=a; HttpOnly"], None, SAME),
        ([None, "sid=a; HttpOnly"], "sid=a", LOST),
    ],
    "location": [
        ("/orders/17", "/orders/18", SAME),
        (f"{OLD}/orders/{UUID_A}", f"/orders/{UUID_B}", SAME),
        ("/f/V1StGXR8_Z5jdHi6B-myT.pdf", "/f/aq-nwrthbcxzlpokmjuye.pdf", SAME),
        ("/u/cus_NffrFeUfNV2Hib", "/u/cus_9s6XKzkNRiz8i3", SAME),
        (["/posts/red-fox", "/posts/old-owl"], "/posts/shy-elk", SAME),
        (["/posts/red-fox", "/posts/old-owl"], "/posts/undefined", BROKEN),
        (["/orders/1", "/orders/2"], "/order/3", BROKEN),
        (["/orders/1", "/orders/2"], None, BROKEN),
        ("/v1/orders/1", "/v2/orders/1", BROKEN),
        (f"{OLD}/orders/1", "http://inner.test/orders/1", BROKEN),
    ],
    "link": [
        (f"<{OLD}/a?after=17&n=2>; rel=next", f'<{NEW}/a?n=2&after=93>; rel="next"', SAME),
        ("</a?page_token=Zm9vYmFyMTIzNDU2Nzg5MA>; rel=next", "</a?page_token=x>; rel=next", SAME),
        ("</app-a.js>; rel=preload", None, INFO),
        ("</a?page=2>; rel=next, </a?page=9>; rel=last", "</a?page=9>; rel=last", BROKEN),
        ("</a?page=2>; rel=next", "</a?page=1>; rel=next", BROKEN),
        ("</a?page=2&sort=year>; rel=next", "</a?page=2>; rel=next", BROKEN),
        ("</a?cursor=abc>; rel=next", "</a?cursor=None>; rel=next", BROKEN),
        ("</a?page=8>; rel=last", "</a?page=9>; rel=last", SAME),
        ("</a>; rel=next", "/a; rel=next", BROKEN),
        ("</a>; rel=next", "</a>; rel=next\n</>; rel=first", INFO),
    ],
    SAVE: [
        ('attachment; filename="a-2030-12-31.csv"', "attachment;filename=a-2031-01-01.csv", SAME),
        ('inline; filename="Sales Dec 31st.pdf"', 'inline; filename="Sales Jan 1st.pdf"', SAME),
        (f"attachment; filename={UUID_A}.zip", f"attachment; filename={UUID_B}.zip", SAME),
        ('attachment; filename="a b.csv"', "attachment; filename*=UTF-8''a%20b.csv", SAME),
        ("attachment; filename=a.csv", "inline; filename=a.csv", BROKEN),
        ("attachment; filename=a.mp3", "attachment; filename=a.mp4", BROKEN),
        ("attachment; filename=orders.csv", "attachment; filename=export.csv", BROKEN),
        ("attachment", None, BROKEN),
    ],
    "www-authenticate": [
        ('Digest realm="a", nonce="abc"', 'Digest nonce="xyz", realm="a"', SAME),
        ("Bearer", 'Basic realm="a"', BROKEN),
        ('Bearer error="invalid_token"', "Bearer", BROKEN),
        ("Bearer", None, BROKEN),
    ],
    "allow": [
        ("GET, PUT", "PUT,GET", SAME),
        ("GET, PUT", "GET", BROKEN),
        ("GET", "GET, PUT", INFO),
    ],
    "etag": [('"a"', 'W/"b"', SAME), (['"a"', '"b"'], None, BROKEN), ([None, '"b"'], None, SAME)],
    "x-total-count": [("12", "11", BROKEN), (["1", "2"], "9", SAME), (["1", "2"], None, BROKEN)],
    "content-range": [
        ("rows 0-9/50", "rows 0-9/10", BROKEN),
        ("bytes 0-9/50", "bytes 0-9/9", SAME),
    ],
    "x-build": [("a", "b", INFO), (["a", "b"], "c", SAME), (["a", "b"], None, INFO)],
    "x-request-id": [("a", None, SAME)],
}


@pytest.mark.parametrize("name", CASES)
def test_a_header_is_judged_by_what_it_means(name):
    assert [(old, new, kinds(name, old, new)) for old, new, _ in CASES[name]] == CASES[name]


def test_an_origin_that_was_refused_must_not_be_let_in():
    old = response({}, vary="Origin")
    new = response({}, vary="Origin", **{ORIGIN: "https://evil.test"})
    assert [f.kind for f in findings([old], new)] == LOST


@pytest.mark.parametrize(("was", "now"), [("true", None), (None, "true"), ("true", "false")])
def test_credentials_must_stay_as_they_were(was, now):
    old, new = (reply("access-control-allow-credentials", value) for value in (was, now))
    old, new = (replace(r, headers=r.headers | {ORIGIN: "https://a.test"}) for r in (old, new))
    assert [f.kind for f in findings([old], new)] == LOST


def test_what_needs_tls_is_not_asked_of_plain_http():
    old = response({}, url="https://a.test/", **{HSTS: "max-age=9", COOKIE: "a=1; Secure"})
    assert not any(f.fails() for f in findings([old], reply(COOKIE, "a=1")))
    assert [f.kind for f in findings([old], reply(COOKIE, "a=1", "https://b.test"))] == LOST * 2


@pytest.mark.parametrize(
    ("rule", "name", "old", "new", "expected"),
    [
        ("ignore", CSP, "img-src a.test", "img-src *", SAME),
        ("ignore", CSP, "img-src a.test", None, LOST),
        ("optional", CSP, "img-src a.test", None, SAME),
        ("optional", CSP, "img-src a.test", "img-src *", LOST),
        ("optional", COOKIE, "a=1\nb=2; Secure", "b=2", LOST),
        ("ignore", "x-build", "a", "b", SAME),
        ("exact", "x-build", ["a", "b"], "c", BROKEN),
        ("exact", "etag", '"a"', '"b"', BROKEN),
        ("exact", "content-length", "2", "2", SAME),
        ("exact", "location", f"{OLD}/a/1", f"{NEW}/a/1", SAME),
        ("exact", "location", "/a/1", "/a/2", BROKEN),
    ],
)
def test_rules(rule, name, old, new, expected):
    assert kinds(name, old, new, **{rule: (f"header.{name.upper()}",)}) == expected


def test_the_number_of_pages_follows_a_total_that_varies():
    def page(total, pages):
        return response({}, **{"x-total": total, "x-total-pages": pages})

    outcome = judge([Variant([page("8", "1"), page("9", "1")])], page("11", "2"), Rules())
    assert outcome.findings == []
    assert [muted.path for muted in outcome.muted] == ["header.X-Total", "header.X-Total-Pages"]
    assert [f.kind for f in findings([page("9", "1")] * 2, page("9", "2"))] == BROKEN


def test_more_samples_beside_a_baseline_file_keep_its_etag():
    tagged = reply("etag", '"a"')
    more = make_variants([tagged], exported([Variant([tagged])], Rules()))
    assert [f.kind for f in judge(more, reply("etag", None), Rules()).findings] == BROKEN


def test_live_data_frees_totals_and_pages_but_no_protection():
    assert kinds("x-total-count", "12", "11", shape=True) == SAME
    assert kinds("link", "</a?page=2>; rel=next", None, shape=True) == SAME
    assert kinds("x-total-count", "12", "11", ignore=("$",)) == SAME
    assert kinds("x-total-count", "12", None, shape=True) == BROKEN
    assert kinds("cache-control", "no-store", None, shape=True) == LOST


@pytest.mark.parametrize(
    ("name", "status", "old", "new", "expected"),
    [
        ("cache-control", 200, "no-store", None, SAME),
        (COOKIE, 200, "a=1; HttpOnly", None, SAME),
        (COOKIE, 200, "a=1; HttpOnly", "a=1", LOST),
        (CSP, 200, "script-src 'nonce-a'", None, LOST),
        ("location", 201, "/posts/red-fox", "/posts/old-owl", SAME),
        ("location", 201, "/posts/1", None, BROKEN),
        ("location", 302, "/home?state=a", "/login", ["value"]),
    ],
)
def test_an_older_baseline_says_only_that_a_header_varied(name, status, old, new, expected):
    variant = Variant([reply(name, old, status=status)], Carried(headers={name}))
    found = judge([variant], reply(name, new, status=status), Rules()).findings
    assert [finding.kind for finding in found] == expected


@pytest.mark.parametrize("bodies", [("{}", "{}"), ('{"a":1}', '{"a":2}'), ("a", "a"), ("a", "b")])
def test_accepting_one_header_takes_nothing_else(bodies):
    guards = {CSP: f"img-src {OLD}", "cache-control": "no-store", "etag": '"a"'}
    old = response(bodies[0], url=OLD, **guards)
    new = response(bodies[1], url=NEW)
    for variants in ([Variant([old])], exported([Variant([old])], Rules())):
        before = {f.path for f in judge(variants, new, Rules()).findings}
        taken = accept(variants, new, Rules(), paths=["header.Cache-Control"]).variants
        after = {f.path for f in judge(taken, new, Rules()).findings}
        assert after == before - {"header.Cache-Control"} != before
        moved = response(bodies[0], url=NEW, **guards | {CSP: f"img-src {NEW}"})
        assert judge(taken, moved, Rules()).is_clean


def test_accepting_teaches_no_noise():
    weak, strong = (reply("x-frame-options", value) for value in ("SAMEORIGIN", "DENY"))
    taken = accept([Variant([weak, weak])], strong, Rules()).variants
    assert [f.kind for f in judge(taken, weak, Rules()).findings] == LOST


def test_a_variant_may_differ_in_its_headers_alone():
    weak, strong = (reply("cache-control", value) for value in (None, "no-store"))
    both = accept([Variant([weak])], strong, Rules(), also=True).variants
    assert [judge(both, new, Rules()).findings for new in (weak, strong)] == [[], []]


PIECES = st.sampled_from(
    [
        *" ;,=\n\"'<>/?&#*.:%-()0²",
        *("max-age", "default-src", "img-src", " hosts", "rel=next", "filename*", "SameSite"),
        *("a.test", "Secure", "realm", "<redacted>", OLD, "page", "'nonce-a'", "Path", "é"),
    ]
)
VALUES = st.none() | st.lists(PIECES, max_size=12).map("".join)


@given(VALUES, VALUES, VALUES)
def test_any_value_is_judged_and_a_recorded_one_passes(first, second, third):
    samples = [
        response({}, url=OLD, **({} if value is None else dict.fromkeys(CASES, value)))
        for value in (first, second, third)
    ]
    findings(samples[:2], samples[2])
    for sample in samples[:2]:
        assert not any(finding.fails() for finding in findings(samples[:2], sample))
    with suppress(ValueError):
        next_link(first or "")


@pytest.mark.parametrize(("seconds", "kinds"), [(1209599, []), (5, ["contract_header"])])
def test_a_cookie_keeps_its_lifetime(seconds, kinds):
    def login(age):
        return response({}, **{"set-cookie": f"sid=<redacted>; Max-Age={age}"})

    assert [f.kind for f in compare([login(1209600)] * 2, login(seconds)).findings] == kinds
