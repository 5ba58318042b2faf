"""The script that reproduces a change is run, and what it sends is held against dejaqa's calls."""

# ruff: noqa: E501 - a suite reads best with a step on each line
import contextlib
import io
import os
import re
import subprocess
import sys
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dejaqa.api.builder import Builder
from dejaqa.api.loop import wait_for
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.runner import Conduct, Runner
from dejaqa.api.sender import Sender
from dejaqa.compare.values import dump, parse
from dejaqa.reports.script.script import OPENING, write_script
from dejaqa.suite.loader import load_suite
from dejaqa.suite.model import Suite
from dejaqa.suite.templates import literal
from support.service import Reply

SHOP = """
- {name: catalogue, path: /catalogue}
- name: create
  method: POST
  path: /orders
  json: {sku: A1, price: 19.90, note: "for {{buyer}}", card: "4111 1111 1111 1111"}
  capture: {order: $.id}
- {name: order, path: "/orders/{{order}}"}
"""
AROUND = """
variables: {buyer: "qa-{{$uuid}}"}
auth: {bearer: "{{token}}"}
setup:
  - {name: login, method: POST, path: /login, json: {user: ann, password: hunter2x9Z}, capture: {token: $.token}}
cleanup:
  - {name: delete, method: DELETE, path: "/orders/{{order}}"}
"""
SECRETS = {"QA_PASSWORD": "hunter2x9Z", "QA_CARD": "4111 1111 1111 1111"}


def run(script, *arguments, **variables):
    """With no site-packages, so that only the standard library is at hand."""
    Path("reproduce.py").write_text(script, encoding="utf-8")
    command = [os.environ.get("SCRIPT_PYTHON", sys.executable), "-IS", "reproduce.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def script_in(answer):
    return answer[answer.index(OPENING[0]) : answer.rindex("\nmain()") + 7]


@pytest.fixture
def shop(project, service):
    """Its total has gone from euros to cents. `shop.orders` are those that it holds."""
    ids, project.orders, factor = count(1001), {}, [1]

    def guarded(page):
        return lambda c: (
            page(c) if c.headers.get("authorization") == "Bearer t0k3n-Zq" else Reply({}, 401)
        )

    def order(call):
        number = int(call.path.rpartition("/")[2])
        found = project.orders.pop(number) if call.method == "DELETE" else project.orders[number]
        return {"id": number, "total": round(found["price"] * factor[0], 2)}

    def create(call):
        project.orders[number := next(ids)] = call.json
        service[f"/orders/{number}"] = guarded(order)
        return Reply({"id": number, "total": call.json["price"] * factor[0] // 1}, 201)

    service["/login"] = lambda c: (
        {"token": "t0k3n-Zq"} if c.json["password"] == "hunter2x9Z" else Reply({}, 401)
    )
    service["/orders"], service["/catalogue"] = guarded(create), []
    project.suite(SHOP, AROUND)
    project.record()
    factor[0] = 100
    assert project.check().failing("order") == [("value", "$.total")]
    service.calls.clear()
    return project


def test_the_script_of_a_bug_report_logs_in_shows_the_fault_and_cleans_up(shop, service):
    answer = shop.ask("write a bug report for order").json["answer"]
    assert not re.search("hunter2|4111|t0k3n", answer)
    script = script_in(answer)
    assert script == shop.run("reproduce", "shop.yaml", "order").out.strip()
    unset = run(script)
    assert (unset.returncode, service.calls) == (1, []) and "QA_PASSWORD" in unset.stderr
    ran = run(script, **SECRETS)
    assert '"total": 1990' in ran.stdout and "t0k3n" not in ran.stdout, ran
    assert [call.method for call in service.calls] == ["POST", "POST", "GET", "DELETE"]
    assert re.search(rb'19\.90,"note":"for qa-[\da-f-]{36}"', service.calls[1].body)
    assert shop.orders == {}


def test_what_needs_a_failed_step_is_not_sent(shop, service):
    script = shop.run("reproduce", "shop.yaml", "order").out
    ran = run(script, **SECRETS | {"QA_PASSWORD": "wrong"})
    assert [call.path for call in service.calls] == ["/login"]
    assert "login: 401" in ran.stdout and "order: not sent" in ran.stdout and not ran.stderr
    assert shop.run("reproduce", "shop.yaml", "ordre").code == 2
    for change in shop.run("report", "--format", "json").json["changes"]:
        assert (
            f'response to "{change["results"][0]}"'
            in shop.run("reproduce", "shop.yaml", change["id"]).out
        )


def test_reports_show_the_redacted_body_of_the_request(shop):
    files = [f"report.{kind}" for kind in ("json", "md", "html", "txt")]
    shop.run("report", "--verbose", *(f"--output={file}" for file in files))
    texts = [Path(file).read_text(encoding="utf-8") for file in files]
    for text in (*texts, shop.ask("write a bug report for create").json["answer"]):
        assert "19.90" in text and "A1" in text and "4111" not in text


def test_with_no_suite_file_the_script_comes_from_the_store(project, service):
    service["/item"] = {"a": 1}
    call = (f"{service.url}/item?f[x]=1", "-H", "X-Api-Key: k3y-Zq7x91", "--json", '{"q": "$(x)"}')
    project.run("record", *call)
    service["/item"] = {}
    project.run("check", *call)
    original = service.calls[-1]
    answer = project.run("ask", "write a bug report", "--format", "json").json["answer"]
    assert "k3y" not in answer
    run(script_in(answer), QA_X_API_KEY="k3y-Zq7x91")
    assert wire(service.calls[-1]) == wire(original) and service.calls[-1] is not original


def wire(call):
    """Without what says which client it is."""
    own = ("user-agent", "accept-encoding", "connection")
    headers = {name: value for name, value in call.headers.items() if name not in own}
    body = call.body
    if found := re.search("boundary=(.*)", headers.get("content-type", "")):
        body = body.replace(found[1].encode(), b"BOUNDARY")
        headers |= {"content-type": "multipart/form-data", "content-length": len(body)}
    return call.method, call.path, headers, body


def both(service, suite, reset=lambda: None, **variables):
    """What dejaqa sends for the suite's last request, and what its script does."""
    builder, sent, printed = Builder(suite, "default"), [], io.StringIO()
    runner = Runner(Sender(builder, Pseudonyms(lambda: "key")), 1)
    script = write_script(builder, suite.requests[-1], [])
    for send in (
        lambda: wait_for(
            runner.run(runner.dependencies.needed(suite.requests[-1:]), Conduct()), None
        ),
        lambda: exec(compile(script.encode(), "script", "exec"), {}),
    ):
        service.calls.clear()
        reset()
        with (
            patch.dict(os.environ, variables),
            patch("sys.argv", ["script"]),
            contextlib.redirect_stdout(printed),
        ):
            send()
        sent.append(list(map(wire, service.calls)))
    assert sent[0] == sent[1], script + printed.getvalue()
    return sent[0], script


LOGIN = (
    "- {name: in, method: POST, path: /login, capture: {csrf: cookie.csrf, t: $.t, n: header.X-N}}"
)
FLOWS = {
    "cookies and csrf": (4, "", LOGIN + """
- {name: a, method: POST, path: /item, headers: {X-CSRF: "{{csrf}}"}, cookies: {lang: "{{n}} ;"}, form: {csrf: "{{csrf}}", a: [1, b c]}, capture: {x: $.data}}
- {name: b, path: /item, auth: none, capture: {y: $.data}}
- {name: c, path: "/item?x={{x}}", query: {y: "{{y}}"}}"""),
    "a suite's header waits for its capture": (2, "headers: {X-Auth: 'Token {{t}}'}", LOGIN + "\n- {name: a, path: /item}"),
    "profiles keep their cookies apart": (3, "auth_profiles: {bob: {bearer: '{{env.PW}}'}}", LOGIN + """
- {name: a, path: /item, auth: bob, needs: in, capture: {x: '$.data[0].id'}}
- {name: b, path: "/item/{{x}}"}"""),
    "a repeat": (2, "auth: {bearer: '{{env.PW}}'}\nheaders: {X-Api-Key: '{{env.PW}}'}", "- {name: a, path: /item, also_as: [none]}"),
    "a page's input": (2, "", """
- {name: a, path: /form, capture: {x: input.csrf, y: "input.user[n]"}}
- {name: b, method: POST, path: /item, form: {x: "{{x}}", y: "{{y}}"}}"""),
    "a selector, a pattern and a whole path": (3, "", LOGIN + """
- {name: a, path: /form, capture: {x: {css: meta, attribute: content}, y: {regex: 'value=(.)'}, z: {from: cookie.csrf, decode: url}}}
- {name: b, method: POST, path: "/item/{{+x}}", form: {y: "{{y}}", z: "{{z}}"}}"""),
    "a password grant": (2, "auth: {oauth2: {token_url: /token, username: a, password: s3cr3t-Zq7, params: {resource: [b, c]}}}", "- {name: a, path: /item}"),
    "basic": (1, "auth: {basic: {username: ann, password: '{{env.PW}}'}}", "- {name: a, path: /item}"),
    "key in a header": (1, "auth: {api_key: {header: X-Key, value: '{{env.PW}}'}}", "- {name: a, path: /item}"),
    "key in the query": (1, "auth: {api_key: {query: k, value: '{{env.PW}}'}}", "- {name: a, path: '/item?k=1&b=%20'}"),
    "key in a cookie": (1, "auth: {api_key: {cookie: k, value: s3cr3t-Zq7}}", "- {name: a, path: /item}"),
    "oauth2": (4, "auth: {oauth2: {token_url: /token, client_id: q a, client_secret: '{{env.PW}}', scope: [a, b]}}", """
- {name: a, path: /item, capture: {x: '$..id'}}
- {name: b, path: "/item/{{x}}"}"""),
    "token command": (1, f"auth: {{command: ['{sys.executable}', -ISc, 'print(77)']}}", "- {name: a, path: /item}"),
    "files": (2, "", """
- {name: a, method: PUT, path: /item, body_file: a.csv}
- {name: b, method: POST, path: /item, needs: a, multipart: {f: {file: a.csv}, 'q"': [é, {value: b, filename: x.bin}]}}"""),
    "graphql": (2, "", """
- {name: a, path: /item, graphql: {query: "mutation { a }", variables: {n: 1.10}}, capture: {x: '$.data[-1]'}}
- {name: b, method: GET, path: /item, graphql: {query: "{ a }", variables: {n: "{{x}}"}}}"""),
    "a row": (1, "variables: {v: '{{w}}/x', w: [1]}", "- {name: a, method: POST, path: '/item/{{k}}/{{v}}', json: ['{{k}}', '{{w}}'], each: [{k: a/b}]}"),
    "filters": (2, "", """
- {name: a, path: /item, capture: {x: "$.data[?@.id > 1 && !(@.tag == 'x')].id", y: "$.data[?@.tag][*]", z: "$.data[1:]['no','id']"}}
- {name: b, path: "/item/{{x}}/{{y}}/{{z}}"}"""),
    "until": (3, "", "- {name: a, path: /job, until: {status: 200, values: {$.left: 0}}}"),
    "redirects": (2, "follow_redirects: true", "- {name: a, method: POST, path: /moved, json: {}}"),
    "a link": (2, "auth: {bearer: '{{env.PW}}'}", """
- {name: a, path: /item, capture: {link: $.link}}
- {name: b, path: "{{link}}"}"""),
    "a link to another host": (2, "auth: {api_key: {query: k, value: '{{env.PW}}'}}", """
- {name: a, path: /item, capture: {link: $.other}}
- {name: b, path: "{{link}}"}"""),
    "pages by link": (3, "", "- {name: a, path: /job, paginate: link}"),
    "pages by offset": (4, "", "- {name: a, path: /job, paginate: {offset: from, items: $.rows}}"),
    "pages by cursor": (3, "", "- {name: a, method: POST, path: /job, json: {a: 1}, paginate: {cursor: $.left}}"),
    "a proxy": (1, "auth: {proxy: '{{env.PROXY}}'}", "- {name: a, url: 'http://127.0.0.1:{{env.PORT}}/item'}"),
}  # fmt: skip


@pytest.mark.parametrize("flow", FLOWS)
def test_each_kind_of_step_is_sent_as_dejaqa_sends_it(project, service, flow):
    def job(_):
        left = 3 - len(service.calls)
        link = {"Link": f'</job?left={left}>; rel="next"'} if left > 0 else {}
        return Reply({"left": left, "rows": [left] * (left >= 0)}, headers=link)

    cookies = {"Set-Cookie": "sid=s1; Path=/", "set-cookie": "csrf=c%2B1; Path=/", "X-N": "7"}
    service["/login"] = Reply({"t": "t1"}, headers=cookies)
    data = [{"id": 1}, {"id": 2, "tag": "x"}, {"id": 3.50, "tag": "y"}]
    links = {
        "link": f"{service.url}/item?a=1",
        "other": service.url.replace("127.0.0.1", "localhost"),
    }
    service["/item"], service["/job"] = {"data": data, **links}, job
    service["/form"] = "<meta name=csrf content='a&amp;b'><INPUT value=7 name='user[n]'>"
    service["/moved"] = Reply("", 303, {"Location": "/item", "Set-Cookie": "a=b"})
    service["/token"] = lambda c: (
        Reply({}, 401) if "authorization" in c.headers else {"access_token": "t2"}
    )
    Path("a.csv").write_bytes(b"a,\xff\r\n")
    calls, top, requests = FLOWS[flow]
    project.suite(requests, top)
    variables = {"PW": "p w+é", "QA_API_KEY": "s3cr3t-Zq7", "QA_TOKEN": "77"}
    variables["QA_PASSWORD"] = "s3cr3t-Zq7"
    variables |= {"PROXY": service.url, "PORT": str(service.server_port)}
    sent, script = both(service, load_suite(Path("shop.yaml")), **variables)
    assert len(sent) == calls and "s3cr3t" not in script


HOSTILE = ["'", '"', "\\", "`", "$(touch x)", "{{", "}}", "%2F", "%", "#", "?", "&", "=", "+", "/", "..", " ", "é", "😀", "<", "|", ";", "{", "a", "0"]  # fmt: skip
LINE = st.lists(st.sampled_from(HOSTILE), max_size=5).map("".join)
TEXT = st.lists(st.sampled_from([*HOSTILE, "\n", "\r", "\0", "\u2028"]), max_size=5).map("".join)
NUMBERS = st.sampled_from(["1", "-0", "19.90", "1e3", "0.1", "12345678901234567890123"]).map(parse)


def templates(texts):
    slot = st.sampled_from(["", "", "{{c}}", "{{v}}"])
    return st.builds(lambda a, name, b: f"{literal(a)}-{name}{literal(b)}", texts, slot, texts)


def values(texts):
    return st.recursive(
        st.none() | st.booleans() | NUMBERS | texts,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
        max_leaves=5,
    )


FIELDS = st.dictionaries(TEXT.filter(bool), st.lists(templates(TEXT), max_size=2), max_size=2)
JSON = values(templates(TEXT) | st.sampled_from(["{{c}}", "{{v}}", "{{whole}}"]))
BODIES = {
    "json": JSON,
    "form": FIELDS,
    "multipart": FIELDS.filter(lambda f: any(f.values())),
    "body": templates(TEXT),
}
REQUESTS = st.fixed_dictionaries({
    "name": TEXT.map("coding: utf-7 {}.".format),
    "method": st.sampled_from(["GET", "POST", "PUT", "DELETE"]),
    # httpx resolves a `..` that is written in a path, and a script leaves that to the server.
    "path": templates(LINE).map("/item/{}".format).filter(lambda path: "/.." not in path),
    "query": FIELDS,
    "headers": st.dictionaries(st.sampled_from(["X-A", "accept", "Content-Type"]), templates(LINE)),
})  # fmt: skip


def test_any_request_is_the_same_on_the_wire(service):
    @example({"name": "a", "path": "/item", "headers": {"accept": "é"}}, {}, "x", "", None)
    @given(
        REQUESTS,
        st.one_of(*(v.map(lambda b, k=k: {k: b}) for k, v in BODIES.items())),
        LINE,
        LINE,
        values(TEXT),
    )
    def same(request, body, captured, variable, whole):
        service["/first"] = dump({"c": captured, "whole": whole})
        first = {"name": "first", "path": "/first", "capture": {"c": "$.c", "whole": "$.whole"}}
        fields = {"name": "s", "base_url": service.url, "variables": {"v": literal(variable)}}
        suite = Suite.model_validate(fields | {"setup": [first], "requests": [request | body]})
        sent, script = both(service, suite)
        assert (len(sent) == 2 or not captured) and "`" not in script

    same()
