"""Keys and strings that suites, stores, exported files and JSON reports hold."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from support.service import Reply


def below(schema, node, steps):
    """The parts of a JSON Schema that describe what is at those steps."""
    if not isinstance(node, dict):
        return
    if "$ref" in node:
        yield from below(schema, schema["$defs"][node["$ref"].rpartition("/")[2]], steps)
    for choice in (*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
        yield from below(schema, choice, steps)
    if not steps:
        yield node
    elif steps[0] == "*":
        for key in ("items", "additionalProperties"):
            yield from below(schema, node.get(key), steps[1:])
    else:
        yield from below(schema, node.get("properties", {}).get(steps[0]), steps[1:])


def test_a_suite_takes_the_keys_of_the_release(project, released):
    schema = project.run("schema").json
    paths = [f"{at}.{key}" for at, keys in released["suite_keys"].items() for key in keys.split()]
    assert [path for path in paths if not [*below(schema, schema, path.split(".")[1:])]] == []


def test_a_report_has_the_keys_of_the_release_and_of_the_docs(regressed, released, pages):
    ran = regressed.check()
    result = ran.result("profile")
    finding = result["findings"][0]
    parts = {"report": ran.json, "run": ran.json["run"], "result": result, "finding": finding}
    rows = re.findall(r"^\| (report|result|finding) \| (.*?) \|", pages["reports.md"], re.MULTILINE)
    assert {part for part, _ in rows} == {"report", "result", "finding"}
    for part, keys in [*rows, *released["report_keys"].items()]:
        assert set(re.findall(r"\w+", keys)) <= parts[part].keys()
    assert ran.json["version"] == 1
    assert finding["first_seen"].keys() == finding["last_good"].keys() == ran.json["run"].keys()


FORMATS = {
    "empty": "",
    "text": "green tea",
    "nil UUID": "00000000-0000-0000-0000-000000000000",
    "NaN or infinity": "NaN",
    "UUID": "3f2b8c1e-7a45-4d09-b6e3-91c0d5a7f842",
    "JWT": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
    "ISO time with a zone": "2020-05-04T10:00:07Z",
    "ISO time without a zone": "2020-05-04T10:00:07",
    "date and time": "2020-05-04 10:00:07",
    "compact time": "20200504T100007Z",
    "HTTP date": "Mon, 04 May 2020 10:00:07 GMT",
    "C time": "Mon May  4 10:00:07 2020",
    "local time": "04.05.2020 10:00",
    "date": "2020-05-04",
    "numeric string": "19.90",
    "hex string": "9f86d081884c7d65",
    "URL": "https://shop.example/a",
    "email address": "ann@example.test",
}


def test_a_baseline_file_names_formats_as_the_release_did(project):
    labels = {f"f{n}": label for n, label in enumerate(FORMATS)}
    # What is learned of a path is written out only where its samples differ.
    calls = count()
    project.start(
        lambda _: (
            {"n": (n := next(calls))}
            | {name: FORMATS[label] if n else None for name, label in labels.items()}
        )
    )
    project.run("baseline", "export", "baselines")
    (variant,) = json.loads(Path("baselines/shop/default/item.json").read_bytes())["variants"]
    learned = variant["learned"]["paths"]
    assert {name: learned[f"$.{name}"]["formats"][0] for name in labels} == labels


def test_baseline_files_are_named_as_the_release_named_them(project, service):
    service["/item"] = {}
    names = {
        "item": "item.json",
        "Item": "item.652bcc3a.json",
        "a/b c": "a_b_c.0af99a60.json",
        "订单": "3d5436ea.json",
        "user[7]": "user_7.888b736d.json",
    }
    project.suite(json.dumps([{"name": name, "path": "/item"} for name in names]))
    project.record("--env", "EU west")
    project.run("baseline", "export", "baselines", "--env", "EU west")
    (folder,) = Path("baselines/shop").iterdir()
    files = {json.loads(file.read_bytes())["name"]: file.name for file in folder.iterdir()}
    assert (folder.name, files) == ("eu_west.9708b1b4", names)


def test_values_are_muted_as_the_release_muted_them_after_a_restart(project, service):
    calls = count()

    def page(era):
        drawn = str(uuid.uuid5(uuid.NAMESPACE_URL, str(era)))
        started = datetime.now(UTC) - timedelta(minutes=50 - 43 * era)
        steady = {
            "started": started.isoformat(),
            "node": drawn,
            "build": drawn.replace("-", "")[:20],
            "took": f"1.34{era}s",
            "pid": 4100 + era,
            "peer": f"127.0.0.1:4100{era}",
            "days": ", ".join(sorted(["red", "green", "blue", "pink"], reverse=bool(era))),
            "motd": era,
            "note": None if era else "a",
            "rate": 10 + era,
        }

        def answer(_):
            n = next(calls)
            return Reply(
                steady | {"hits": n, "queue": [*"abcdefgh"][n:]} | ({} if n % 2 else {"hint": 1})
            )

        return answer

    service["/item"] = page(0)
    project.suite(
        "- {name: item, path: /item, ignore: $.motd, nullable: $.note, tolerance: {$.rate: 2}}"
    )
    project.record()
    ran = project.check(item=page(1))
    assert ran.code == 0
    assert {muted["path"]: muted["reason"] for muted in ran.result()["muted"]} == {
        "$.started": "clock",
        "$.node": "restart",
        "$.build": "restart",
        "$.took": "duration",
        "$.pid": "restart",
        "$.peer": "ephemeral port",
        "$.days": "order",
        "$.motd": "ignore rule",
        "$.note": "nullable rule",
        "$.rate": "tolerance",
        "$.hits": "varied while recording",
        "$.queue": "members varied while recording",
        "$.hint": "came and went while recording",
    }
