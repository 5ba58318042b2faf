import json
from pathlib import Path

import pytest

from dejaqa.errors import SuiteError
from dejaqa.suite.loader import load_suite, parse_suite

HEAD = "name: shop\nbase_url: http://127.0.0.1:1\nrequests:\n  - name: profile\n    path: /p\n"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (
            "    header: {}",
            'shop.yaml:6: unknown key "header" in request "profile". Did you mean "headers"?',
        ),
        (
            "reqests: []",
            'shop.yaml:6: unknown key "reqests" in the suite. Did you mean "requests"?',
        ),
        ("    path: /q", 'shop.yaml:6: "path" is also on line 5'),
        ("  - {name: profile, path: /q}", 'shop.yaml:6: the name "profile" is also on line 4'),
        ("  - path: /q", 'shop.yaml:6: request 2 has no "name"'),
        ("  - name: q", 'shop.yaml:6: request "q": give it either a "path"'),
        ("  - {name: , path: /q}", 'shop.yaml:6: request 2 has no "name"'),
        ("    auth: admin", 'shop.yaml:4: there is no auth profile "admin"'),
        (
            "    auth: {basic: {user: a}}",
            '"user" in "auth.basic" of request "profile". Did you mean "username"?',
        ),
        ("    params: {a: 1}", 'Did you mean "query"?'),
        ("    expect: {$.a: 1}", 'Write it as values: {"$.a": ...}'),
        (
            "    known: [{path: $.a, until: 2027-01-31}]",
            '"known" in request "profile" has no "ticket"',
        ),
        ("    known: {path: $.a, ticket: A-1, until: 31/01/2027}", "is no date"),
        ('    query: {a: "{{$guid}}"}', "The generated values are $uuid"),
        ("rate_limit: fast", '"fast" is no rate'),
        ("    method: PSOT", 'Did you mean "POST"?'),
        ("    ignore: [motd]", 'Write it like "$.motd"'),
        ("    ignore: [$.a[*].b]", "Put paths in quotes"),
        ("    tolerance: {$.a: lots}", '"lots" is no tolerance'),
        ("    timeout: soon", '"timeout" in request "profile" must be a number'),
        ("    compare: shapes", "'values' or 'shape'"),
        (
            "    headers: {A: {{x}}}",
            "shop.yaml:6: YAML reads this as a mapping. Put a value that starts with {{ in quotes",
        ),
        (
            '    headers: {A: "{{tokn}}"}',
            'shop.yaml:4: request "profile" uses {{tokn}}, which is not defined',
        ),
        ("    skip:\u00a0true\n    timeout: 1", "no-break space"),
        ("```", "Markdown fence"),
        ("\tskip: true", "Indent with spaces"),
        ("    json: {}\n    body: x", "more than one body"),
        ("    json: !secret x", "tag !secret"),
        ("    json: &a [*a]", "expand without end"),
        ("    json: " + "[" * 200 + "]" * 200, "nested more than"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_names_the_file_the_line_and_a_remedy(more, message):
    with pytest.raises(SuiteError) as raised:
        parse_suite(HEAD + more, Path("shop.yaml"))
    assert message in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize("content", [b"", b"- a", b"\xff\x00\xfe", b"name: [", b"a: \x01"])
def test_a_broken_suite_is_one_line_and_exit_code_2(project, content):
    Path("shop.yaml").write_bytes(content)
    ran = project.check()
    assert (ran.code, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert ran.err.startswith("shop.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_however_it_was_saved(encoding, newline):
    Path("s.yaml").write_text(HEAD.replace("profile", "资料é"), encoding=encoding, newline=newline)
    assert [request.name for request in load_suite(Path("s.yaml")).requests] == ["资料é"]


def test_a_json_suite_with_tabs_and_an_escaped_emoji():
    text = json.dumps(
        {"requests": [{"name": "😀", "path": "/", "json": {"n": "1", "m": None}}]}, indent="\t"
    )
    suite = parse_suite(text, Path("shop.json"))
    assert (suite.name, suite.requests[0].name) == ("shop", "😀")
    assert suite.requests[0].json_body == {"n": "1", "m": None}


def test_a_json_suite_with_a_broken_escape_names_its_line():
    with pytest.raises(SuiteError, match=r"shop\.json:1: not valid"):
        parse_suite(r'{"name": "\ud8zz\udczz"}', Path("shop.json"))


def test_anchors_merge_and_rules_add_up():
    suite = parse_suite(
        """
        compare: shape
        ignore: $.a
        chat: []
        requests:
          - &first {name: a, path: /a, ignore: [$.b], key: ["$.rows[*].sku"]}
          - {<<: *first, name: b, compare: values}
        """,
        Path("s.yaml"),
    )
    one, two = map(suite.rules_for, suite.requests)
    assert (one.shape, two.shape, two.ignore, two.key) == (
        True,
        False,
        ("$.a", "$.b"),
        {"$.rows": (("sku",),)},
    )


def test_an_alias_bomb_stops_at_a_limit_that_can_be_set(monkeypatch):
    levels = [f"  v{n + 1}: &v{n + 1} [{', '.join([f'*v{n}'] * 9)}]" for n in range(3)]
    Path("bomb.yaml").write_text("\n".join(["variables:", "  v0: &v0 [a]", *levels]))
    monkeypatch.setenv("DEJAQA_MAX_YAML_NODES", "500")
    with pytest.raises(SuiteError, match=r"more than 500 values.*DEJAQA_MAX_YAML_NODES"):
        load_suite(Path("bomb.yaml"))
    monkeypatch.delenv("DEJAQA_MAX_YAML_NODES")
    assert len(load_suite(Path("bomb.yaml")).variables) == 4
