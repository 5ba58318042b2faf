from pathlib import Path

import pytest

from dejaqa.errors import SuiteError
from dejaqa.suite.editor import add_rule
from dejaqa.suite.loader import load_suite


def names(project, request):
    project.suite(request)
    return [request.name for request in load_suite(Path("shop.yaml")).requests]


def test_rows_are_named_by_a_column_a_product_or_a_template(project):
    assert names(project, "- {name: u, path: /, each: [{id: 1, s: x}, {id: 2, s: y}]}") == [
        "u[1]",
        "u[2]",
    ]
    assert names(project, "- {name: u, path: /, each: {a: [1, 2], b: [no]}}") == [
        "u[1,no]",
        "u[2,no]",
    ]
    assert names(project, "- {name: 'u {{s}}', path: /, each: [{id: 1, s: 张}]}") == ["u 张"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("rows.csv", b'id,city\n007,S\xc3\xa3o/Paulo\n7,"a, b"\n'),
        ("rows.csv", "id;city;\r\n007;São/Paulo;\r\n;;\r\n7;a, b;\r\n".encode("utf-8-sig")),
        ("rows.csv", "sep=;\nid;city\n007;São/Paulo\n7;a, b".encode()),
        ("rows.csv", "Users, by city\n\nID;City\n007;São/Paulo\nID;City\n7;a, b".encode()),
        ("rows.csv", "id|city\r007|São/Paulo\r7|a, b".encode("utf-32-le")),
        ("rows.tsv", "id\tcity\n007\tSão/Paulo\n7\ta, b".encode("utf-16")),
        ("rows.yaml", "- {id: 007, city: São/Paulo}\n- {id: 7, city: 'a, b'}".encode()),
    ],
)
def test_a_table_in_a_file_keeps_its_text_and_types(project, service, file, content):
    Path(file).write_bytes(content)
    project.suite(
        f'- {{name: u, method: POST, path: "/{{{{city}}}}", json: "{{{{id}}}}", each: {file}}}'
    )
    project.run("record", "shop.yaml", "--samples", "1")
    assert [(c.path, c.json) for c in service.calls] == [
        ("/S%C3%A3o%2FPaulo", "007"),
        ("/a%2C%20b", 7),
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[]", "has no rows"),
        ("[{id: 1, a: 1}, {id: 1, a: 2}]", "Put the columns that tell rows apart"),
        ("[{id: 1}, {other: 2}]", "uses {{id}}, which is not defined"),
        ("open.csv", "open.csv:2: unexpected end of data"),
        ("gone.csv", "gone.csv: no such file"),
        ("short.csv", "short.csv:3: it has 1 cells"),
    ],
)
def test_a_bad_table_is_named(project, table, message):
    Path("open.csv").write_text('id,a\n1,"x\n2,y\n')
    Path("short.csv").write_text("id,a\n1,2\n3\n")
    with pytest.raises(SuiteError, match=r"shop\.yaml:5") as raised:
        names(project, f"- {{name: u, path: '/{{{{id}}}}', each: {table}}}")
    assert message in str(raised.value)


def test_a_json_table_with_an_escaped_emoji(project):
    Path("rows.json").write_text(r'[{"id": "\ud83c\udf3f"}]')
    assert names(project, "- {name: u, path: '/{{id}}', each: rows.json}") == ["u[🌿]"]


def test_a_heading_in_another_case_replaces_no_variable(project, service):
    Path("rows.csv").write_text("id,Region\n7,north\n")
    request = "- {name: u, path: '/{{region}}/{{id}}', each: rows.csv}"
    project.suite(request, top="variables: {region: eu}")
    project.record("--samples", "1")
    assert [call.path for call in service.calls] == ["/eu/7"]


def test_each_row_has_its_own_baseline_and_the_entrys_rules(project, service):
    service["/1"] = service["/2"] = {"a": 1}
    project.suite("- {name: u, path: '/{{id}}', each: {id: [1, 2]}}\n- {name: other, path: /1}")
    project.record()
    service["/2"] = {"a": 2}
    assert project.check("--only", "u").verdicts == {"u[1]": "pass", "u[2]": "regressed"}
    add_rule(Path("shop.yaml"), "u[2]", "ignore", "$.a")
    assert project.check("--only", "u[2]").verdicts == {"u[2]": "pass"}


def test_tags_select_and_leave_out(project):
    project.suite(
        """
        - {name: a, path: /a, tags: smoke}
        - {name: b, path: /b, tags: [smoke, slow]}
        - {name: c, path: /c}
        """
    )
    assert list(project.check("--tag", "smoke").verdicts) == ["a", "b"]
    assert list(project.check("--skip-tag", "slow").verdicts) == ["a", "c"]
    assert 'Did you mean "smoke"?' in project.check("--tag", "smok").err
    assert project.check("--tag", "slow", "--only", "a").code == 3
