"""Secrets that a service shows, and those that a suite sends inside a text or expects."""

import json
from pathlib import Path

import pytest
import yaml

from support.secret_cases import LEAKS, S
from support.service import Reply

REPORTS = [f"--output=out/report.{kind}" for kind in ("txt", "json", "xml", "md", "html")]


def everything_written(project, *said):
    said = (*said, project.run("check", "shop.yaml", "--verbose", *REPORTS))
    assert said[-1].code == 1
    said = (*said, project.run("baseline", "export", "out/baselines"))
    assert said[-1].code == 0
    said = (*said, project.run("history", "--verbose", "--format", "json"))
    files = (file.read_bytes() for file in Path("out").rglob("*") if file.is_file())
    return b"".join([project.stored_bytes(), *files, *((r.out + r.err).encode() for r in said)])


def write_suite(service, requests):
    Path("out").mkdir()
    suite = {"name": "shop", "base_url": service.url, "requests": requests}
    Path("shop.yaml").write_text(yaml.safe_dump(suite))


def test_no_secret_that_a_service_shows_is_written(project, service):
    def serve(status, secret):
        for at, (text, media) in enumerate(LEAKS):
            body = text.replace(S, secret)
            service[f"/case{at}"] = Reply(body, status, {"Content-Type": media})

    write_suite(service, [{"name": f"c{at}", "path": f"/case{at}"} for at in range(len(LEAKS))])
    serve(200, S)
    recorded = project.record()
    serve(200, S.replace("Tn", "Um"))
    assert (recorded.code, project.check().code) == (0, 0)
    serve(400, S)
    assert b"hushK7" not in everything_written(project, recorded)


@pytest.mark.parametrize(
    "sent",
    [
        {"graphql": {"query": f'mutation {{ login(password: "{S}") }}'}},
        {"json": {"tags": [{"Key": "password", "Value": S}], "tokens": {"access": S}}},
        {"json": {"headers": [["X-Api-Key", S]]}},
        {"body": f"db:\n  password: {S} # new"},
        {"body_file": "login.json"},
        {"query": {"next": f"https://a.test/?token={S}"}},
        {"query": {"code": S, "state": "1"}},
        {"form": {"grant_type": "authorization_code", "code": S}},
        {"headers": {"X-Forward": f"Token {S}"}},
    ],
    ids=str,
)
def test_a_secret_inside_what_is_sent_is_hidden_in_a_bare_echo(project, service, sent):
    Path("login.json").write_text(json.dumps({"password": S}))
    write_suite(service, [{"name": "in", "method": "POST", "path": "/in", **sent}])
    service["/in"] = {"said": f"Welcome, {S}"}
    recorded = project.record()
    service["/in"] = {"said": f"Refused {S}"}
    assert S.encode() not in everything_written(project, recorded)


@pytest.mark.parametrize("later", [{}, {"token": None}, {"token": ""}, {"token": {"a": 1}}])
def test_an_expected_secret_is_not_shown_when_it_is_missing(project, service, later):
    values = {
        "$.token": S,
        "$.tokens.access": S,
        "$.rows[?@.name=='password'].value": S,
        f"$.keys[?@.token=='{S}'].id": 1,
        "header.X-Api-Key": S,
        "cookie.s": S,
        "$.state": "shipped",
    }
    write_suite(service, [{"name": "me", "path": "/me", "expect": {"values": values}}])
    body = {
        "token": S,
        "tokens": {"access": S},
        "state": "shipped",
        "rows": [{"name": "password", "value": S}],
        "keys": [{"token": S, "id": 1}],
    }
    service["/me"] = Reply(body, headers={"X-Api-Key": S, "Set-Cookie": f"s={S}"})
    recorded = project.record()
    service["/me"] = later
    written = everything_written(project, recorded)
    assert S.encode() not in written
    assert b'expected "shipped", got nothing' in written


def test_an_expected_secret_is_hidden_where_the_service_moves_it(project, service):
    write_suite(service, [{"name": "me", "path": "/me", "expect": {"values": {"$.token": S}}}])
    service["/me"] = {"token": S}
    recorded = project.record()
    service["/me"] = {"error": f"{S} was revoked"}
    assert S.encode() not in everything_written(project, recorded)
