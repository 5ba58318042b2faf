import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.api.cookies import Jar, cookies_in
from dejaqa.importers.recording.exchanges import Answer
from support.service import Reply

ONE = ("--samples", "1")
SHOP = "https://www.shop.test/a/b"


def sent(lines, to=SHOP, setter=SHOP, date=""):
    pairs = [("date", date), *(("set-cookie", line) for line in lines)]
    jar = Jar(cookies_in(httpx.Headers(pairs, encoding="utf-8"), httpx.URL(setter)))
    return "; ".join(f"{c.name}={c.value}" for c in jar.sent_to(httpx.URL(to)))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["k=1; Path=/", "k=2; Path=/a"], "k=2; k=1"),
        (["k=1", "j=2", "k=3"], "k=3; j=2"),
        (['k={"a": [1, 2]}', 'j="x y"', "e=", "é=茶"], 'k={"a": [1, 2]}; j="x y"; e=; é=茶'),
        (["k=1; Partitioned; Priority=High; SameSite=None"], "k=1"),
        (["k=1", "k=; Max-Age=0"], ""),
        (["k=1", "k=; max-age=-1"], ""),
        (["k=1", "k=; Path=/other; Max-Age=0"], "k=1"),
        (["k=1", "k=x; Expires=Thu, 01 Jan 1970 00:00:00 GMT"], ""),
        (["k=1", "k=x; expires=Thu, 01-Jan-70 00:00:01 GMT"], ""),
        (["k=1", "k=x; expires=Mon, 01 Jan 0001 00:00:00 GMT"], ""),
        (["k=1", "k=x; expires=Wed, 31 Dec 1969 23:59:59 GMT"], ""),
        (["k=1", "k=x; expires=Sun Nov  6 08:49:37 1994"], ""),
        (["k=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT"], "k=1"),
        (
            ["k=1; Expires=Fri, 31 Dec 9999 23:59:59 GMT", "j=2; Expires=soon; Max-Age=x"],
            "k=1; j=2",
        ),
        (["k=1; Domain=other.test", "j=2; Domain=test", "i=3; Domain=hop.test"], ""),
        (["novalue", "=1"], ""),
    ],
)
def test_what_is_sent_back(lines, expected):
    assert sent(lines) == expected


@pytest.mark.parametrize(
    ("attributes", "setter", "to", "is_sent"),
    [
        ("", SHOP, "https://www.shop.test:8443/a", True),
        ("", SHOP, "https://www.shop.test/ab", False),
        ("", SHOP, "https://www.shop.test/", False),
        ("", SHOP, "https://x.www.shop.test/a", False),
        ("Domain=.SHOP.test", SHOP, "https://api.shop.test/a", True),
        ("Secure", SHOP, "http://www.shop.test/a", False),
        ("Secure", "http://[::1]/", "http://[::1]/", True),
        ("Secure; Domain=localhost", "http://localhost/", "http://localhost/", True),
        ("Secure; Domain=localhost", "http://a.localhost/", "http://b.localhost/", True),
        ("Domain=127.0.0.1", "http://127.0.0.1/", "http://127.0.0.1/", True),
        ("Domain=0.0.1", "http://127.0.0.1/", "http://127.0.0.1/", False),
        ("Domain=web", "http://web/", "http://web/", True),
    ],
)
def test_where_it_goes(attributes, setter, to, is_sent):
    assert bool(sent([f"k=1; {attributes}"], to, setter)) == is_sent


def test_a_date_is_read_by_the_servers_clock():
    lines = [
        "k=1; Expires=Tue, 02 Jan 2001 00:00:00 GMT",
        "j=2; Expires=Sun, 31 Dec 2000 00:00:00 GMT",
    ]
    assert sent(lines, date="Mon, 01 Jan 2001 00:00:00 GMT") == "k=1"


PIECES = [*"k=; -é:", "Max-Age=", "Expires=", "Domain=", "9" * 400, "0 Jan 00", "00 ", "1:1:1"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_line_gives_at_most_one_cookie(line):
    assert ";" not in sent([line], date=line)


def cookies_by_path(service):
    return {call.path: call.headers.get("cookie") for call in service.calls}


def test_a_redirect_replaces_a_stated_cookie_and_keeps_the_others(project, service):
    service["/enter"] = Reply("", 302, {"Location": "/home", "Set-Cookie": "sid=new; Secure"})
    service["/home"] = {}
    project.suite(
        "- {name: a, path: /enter, follow_redirects: true, headers: {Cookie: sid=old; x=1}}"
    )
    project.record(*ONE)
    assert cookies_by_path(service) == {"/enter": "sid=old; x=1", "/home": "sid=new; x=1"}


@pytest.mark.parametrize(
    ("first", "second", "top", "cookie"),
    [
        ("", "", "", None),
        ("", "method: POST", "", "sid=1"),
        ("", "needs: a", "", "sid=1"),
        ("", "", "concurrency: 1", "sid=1"),
        ("capture: {x: cookie.sid}", "", "", "sid=1"),
        ("follow_redirects: true", "", "", "sid=1"),
        ("headers: {Authorization: Basic YTpi}", "method: POST", "", None),
        ("headers: {Authorization: Basic YTpi}", "needs: a", "", "sid=1"),
        ("auth: none", "method: POST", "", None),
    ],
)
def test_when_a_reads_cookie_is_sent(project, service, first, second, top, cookie):
    service["/a"], service["/b"] = Reply({}, headers={"Set-Cookie": "sid=1"}), {}
    project.suite(f"- {{name: a, path: /a, {first}}}\n- {{name: b, path: /b, {second}}}", top)
    project.record(*ONE)
    assert cookies_by_path(service)["/b"] == cookie


def test_of_the_sessions_that_reads_opened_the_captured_one_is_kept(project, service):
    for name in "abcd":
        service[f"/{name}"] = Reply({"id": 1}, headers={"Set-Cookie": f"sid={name}"})
    project.suite(
        """
        - {name: a, path: /a}
        - {name: b, path: /b, capture: {cart: $.id}}
        - {name: c, path: /c}
        - {name: d, method: POST, path: /d}
        """
    )
    project.record(*ONE)
    assert cookies_by_path(service)["/d"] == "sid=b"


def test_a_stated_cookie_and_a_headers_name_go_as_written(project, service):
    service["/item"] = {}
    project.suite(
        """- {name: a, path: /item, cookies: {v: '{"a": [1,2]}'}, headers: {SOAPAction: x}}"""
    )
    project.record(*ONE)
    assert service.calls[0].headers["cookie"] == 'v={"a": [1,2]}'
    assert "SOAPAction" in service.calls[0].spelled


@pytest.mark.parametrize(
    ("attributes", "date", "value"),
    [
        ("Max-Age=19700; Path=/1970", "", "v"),
        ("Max-Age=0600", "", "v"),
        ("Max-Age = 0", "", ""),
        ("Expires=Thu, 01 Jan 1970 00:00:00 GMT", "", ""),
        ("expires=Mon, 11-Oct-1999 22:00:00 GMT", "", ""),
        ("Expires=Sat, 02 May 2020 10:00:00 GMT", "", "v"),
        ("Expires=Sat, 02 May 2020 10:00:00 GMT", "Fri, 01 May 2020 10:00:00 GMT", "v"),
        ("Expires=Thu, 30 Apr 2020 10:00:00 GMT", "Fri, 01 May 2020 10:00:00 GMT", ""),
    ],
)
def test_a_recorded_cookie_is_deleted_only_if_it_had_expired_then(attributes, date, value):
    headers = [("set-cookie", f"sid=v; {attributes}"), ("date", date)]
    assert Answer(200, headers, "", None).cookies == {"sid": value}
