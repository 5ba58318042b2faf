"""A leak, from the day that it appears to the day that it is mended."""

import json
from pathlib import Path

from support.service import Reply

HASH = "$2b$12$" + "Kq3vX9" * 9
USER = {"id": 7, "name": "Ada"}


def test_a_leak_is_accepted_only_by_name_and_never_stored(project):
    project.start(USER)
    ran = project.check(item=USER | {"name": "Bo", "stored": HASH})
    assert ran.failing() == [("exposed", "$.stored"), ("value", "$.name")]
    refused = project.accept("--all")
    assert (refused.code, "by name" in refused.out) == (3, True)
    assert project.accept("item", "--path", "$.name").code == 0
    assert project.check().failing() == [("exposed", "$.stored")]
    assert project.accept("item").code == 0
    assert project.check().code == 0
    assert HASH[7:] not in ran.out
    assert HASH[7:].encode() not in project.stored_bytes()


def test_accepting_another_path_does_not_take_a_leak_along(project, service):
    service["/item"] = USER | {"note": "fine"}
    project.suite(top="ignore: [$.note]")
    project.record()
    project.check(item=USER | {"name": "Bo", "note": HASH})
    assert project.accept("item", "--path", "$.name").code == 2
    assert project.accept("item", "--path", "$.note").code == 0
    assert project.check().failing() == [("value", "$.name")]


def test_a_new_status_does_not_carry_a_leak_past_accept_all(project):
    project.start(USER)
    project.check(item=Reply(USER | {"stored": HASH}, status=201))
    assert "a password hash at $.stored" in project.accept("--all").out
    assert project.check().code == 1


def test_record_warns_of_a_leak_and_its_end_passes(project):
    assert "exposes" not in project.start({"access_token": "x7Kq2Lm9Pz4Rv8Tn3Wb6"}).out
    assert "a password hash at $.stored" in project.start(USER | {"stored": HASH}).out
    mended = project.check(item=USER)
    assert (mended.code, "record again" in mended.result()["notes"][0]) == (0, True)
    project.record()
    assert project.check(item=USER | {"stored": HASH}).code == 1


def test_a_baseline_file_with_coarse_marks_stays_green(project):
    live = {"token": "BTC", "password": {"min_length": 12}, "n": 1}
    project.start(live)
    project.run("baseline", "export", "baselines")
    changed = live | {"token": "ETH"}
    assert project.check("--baselines", "baselines", item=changed).code == 1
    (file,) = Path("baselines").rglob("item.json")
    document = json.loads(file.read_text())
    del document["variants"][0]["marks"]
    document["variants"][0]["json"] |= {"token": "<redacted>", "password": {"min_length": 0}}
    file.write_text(json.dumps(document))
    old = "--baselines", "baselines", "--store", "other"
    assert project.check(*old, item=live).code == 0
    assert project.check(*old, item=live | {"n": 2}).failing() == [("value", "$.n")]
    assert project.accept("item", "--path", "$.n", "--store", "other").code == 0
    assert project.check("--store", "other").code == 0


def test_exact_compares_a_long_secret_by_a_keyed_hash(project, monkeypatch):
    key, other = "x7Kq2Lm9Pz4Rv8Tn3Wb6", "Jd5Hs1Gf0Yc8Ue2Ai7Ko"
    project.start({"api_key": key, "password": key[::-1]})
    project.suite(top="exact: [$.api_key]")
    earlier = project.check()
    assert (earlier.code, "record again" in earlier.result()["notes"][0]) == (0, True)
    project.record()
    assert project.check().result()["notes"] == []
    changed = project.check(item={"api_key": other, "password": "hunter2"})
    assert changed.failing() == [("value", "$.api_key")]
    assert key.encode() not in project.stored_bytes()
    monkeypatch.setenv("DEJAQA_REDACT_KEY", "another key that is long enough")
    assert project.check().code == 3


def test_exact_never_hashes_a_password(project, service):
    service["/item"] = {"password": "x7Kq2Lm9Pz4Rv8Tn3Wb6"}
    project.suite(top="exact: [$.password]")
    project.record()
    assert "no rule can see" in project.check().result()["notes"][0]
